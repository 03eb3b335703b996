"""The arguments of a dag's operator or of a class, for hover, completion and signature help."""

from string import ascii_lowercase
from typing import NamedTuple

from gicomb.lsp.mentions import argument_index, is_nested
from gicomb.lsp.view import View
from gicomb.rules.builtins import BUILTINS, CONSTANT_OPERATORS, BuiltinKind, Takes
from gicomb.source.diagnostics import InputError
from gicomb.tablegen.navigation import Group
from gicomb.tablegen.values import Dag, Record
from gicomb.target.fields import field, is_def
from gicomb.target.instructions import Instruction, Slot, SlotKind
from gicomb.target.llt import ANY_SHAPE, describe_shapes


class Argument(NamedTuple):
    label: str
    about: str = ""
    is_def: bool = False
    holds: SlotKind | None = None


class Signature(NamedTuple):
    name: str
    arguments: list[Argument]
    summary: str = ""
    repeated: int | None = None
    """The position of the argument that stands for any number of them."""
    brackets: str = "()"

    @property
    def opening(self) -> str:
        if self.brackets == "<>":
            return f"{self.name}<"
        return f"({self.name} " if self.arguments else f"({self.name}"

    @property
    def label(self) -> str:
        return self.opening + ", ".join(each.label for each in self.arguments) + self.brackets[1]

    def nested(self) -> "Signature":
        """Gives the signature as an operand of another pattern, where the result is left out."""
        if not self.arguments or not self.arguments[0].is_def:
            return self
        repeated = self.repeated - 1 if self.repeated else None
        return self._replace(arguments=self.arguments[1:], repeated=repeated)

    def position(self, group: Group, offset: int) -> int | None:
        """Gives the index of the argument that is written at an offset of a group."""
        written, count = argument_index(group, offset), argument_index(group, group.end) + 1
        if self.repeated is not None and written >= self.repeated:
            from_end = len(self.arguments) - (max(count, len(self.arguments) - 1) - written)
            return max(self.repeated, min(from_end, len(self.arguments) - 1))
        return written if written < len(self.arguments) else None


_TAKES = {
    Takes.DEF: "a result of the root",
    Takes.REGISTER: "a register",
    Takes.CONSTANT: "a literal, a matched constant or an expression",
}
_LISTS = {
    "wip_match_opcode": ("opcodes...", "matches any of these opcodes, whatever its operands"),
    "MIFlags": ("flags...", "each is a flag, `(not flags...)`, or in an apply `$inst` to copy"),
}


def signature_named(view: View, name: str) -> Signature | None:
    """Gives the signature of an instruction, intrinsic, PatFrag, builtin or constant operator."""
    if builtin := BUILTINS.get(name):
        arguments = [Argument(f"${n}", _TAKES[t], t is Takes.DEF) for n, t in builtin.signature]
        return Signature(name, arguments, builtin.summary)
    if operator := CONSTANT_OPERATORS.get(name):
        about = "a matched operand" if operator.takes_name else _TAKES[Takes.CONSTANT]
        arguments = [Argument(f"${letter}", about) for letter in ascii_lowercase[: operator.arity]]
        return Signature(name, arguments, operator.summary)
    if name in _LISTS:
        return Signature(name, [Argument(_LISTS[name][0])], _LISTS[name][1], 0)
    record = view.record(name)
    try:
        if record and view.book and (instruction := view.book.target.instruction(record)):
            return _instruction(instruction)
        return _fragment(record) if record and record.is_a("GICombinePatFrag") else None
    except InputError:
        return None


def signature_of(view: View, group: Group) -> Signature | None:
    """Gives the signature of a dag, nested or not, or of the template arguments of a class."""
    if group.bracket == "<":
        if not (statement := view.class_named(group.head)) or not statement.parses():
            return None
        return Signature(group.head, [*map(Argument, statement.parameters())], brackets="<>")
    form = signature_named(view, group.head) if group.is_dag else None
    return form.nested() if form and is_nested(group) else form


def argument_at(view: View, group: Group, offset: int) -> Argument | None:
    form = signature_of(view, group)
    position = form.position(group, offset) if form else None
    return form.arguments[position] if form and position is not None else None


def replaces_register(group: Group) -> bool:
    return group.head in BUILTINS and BUILTINS[group.head].kind is BuiltinKind.REPLACE_REG


def _instruction(instruction: Instruction) -> Signature:
    arguments = [_slot(slot, True) for slot in instruction.defs]
    arguments += [_slot(slot, False) for slot in instruction.uses]
    repeated = None
    if instruction.extra:
        repeated = len(instruction.defs) if instruction.variadic_defs else len(arguments)
        more = _slot(instruction.extra, instruction.variadic_defs)
        arguments.insert(repeated, more._replace(label="..."))
    traits = {
        f"an intrinsic, carried by {instruction.opcode}": instruction.intrinsic,
        "commutable": instruction.commutable,
        "accesses memory": instruction.accesses_memory,
    }
    return Signature(instruction.name, arguments, "; ".join(filter(traits.get, traits)), repeated)


def _slot(slot: Slot, defines: bool) -> Argument:
    about = ["a result" if defines else slot.kind.value]
    if slot.type:
        about.append(f"`{slot.type}`")
    elif slot.type_index is not None:
        about.append(f"of type {slot.type_index}")
    if slot.shapes != ANY_SHAPE:
        about.append(describe_shapes(slot.shapes))
    return Argument(f"${slot.name}", ", ".join(about), defines, slot.kind)


def _fragment(record: Record) -> Signature:
    """Reads only the record, so that a PatFrag with an error in its patterns has a signature."""
    arguments = []
    for side, is_out in ("OutOperands", True), ("InOperands", False):
        for arg in field(record, side, Dag).args:
            about = "a result" if is_out else "an operand"
            if is_def(arg.value, "root") or is_def(arg.value, "gi_imm"):
                about = "the root" if is_out else "an integer"
            arguments.append(Argument(f"${arg.name}", about, is_out))
    return Signature(record.name, arguments, "a PatFrag")
