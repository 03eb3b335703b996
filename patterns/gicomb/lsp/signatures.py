"""The arguments of a dag's operator or of a class, for hover, completion and signature help."""

import re
from string import ascii_lowercase
from typing import NamedTuple

from gicomb.lsp.forms import FORMS, Place
from gicomb.lsp.mentions import argument_index, is_nested
from gicomb.lsp.view import View
from gicomb.rules.builtin_rows import BuiltinKind, Takes
from gicomb.rules.builtins import BUILTINS, CONSTANT_OPERATORS, TYPE_OPERATORS
from gicomb.source.diagnostics import InputError
from gicomb.tablegen.navigation import Group, tokens
from gicomb.tablegen.values import Dag, Record
from gicomb.target.fields import field, is_def
from gicomb.target.instructions import Instruction, Slot, SlotKind
from gicomb.target.llt import ANY_SHAPE, describe_shapes


class Argument(NamedTuple):
    label: str
    about: str = ""
    is_def: bool = False
    holds: SlotKind | None = None
    place: Place = Place.OPERAND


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


_PLACES = {
    Takes.DEF: Place.NAME,
    Takes.REGISTER: Place.OPERAND,
    Takes.CONSTANT: Place.CONSTANT,
    Takes.INSTRUCTION: Place.INSTRUCTION,
    Takes.TYPE: Place.TYPE,
    Takes.TYPES: Place.TYPE,
    Takes.OPCODE: Place.OPCODE,
    Takes.PREDICATE: Place.PREDICATE,
}
_RESIZE = Signature(
    "GIResize",
    [Argument("$dst", "a result", True), Argument("$src", "a register")],
    "the extension, a G_TRUNC or a COPY, as the widths require",
)


def signature_named(view: View, name: str) -> Signature | None:
    """Gives the signature of an instruction, a set, a PatFrag, a builtin, an operator or a form."""
    if row := BUILTINS.get(name) or TYPE_OPERATORS.get(name):
        return _listing(name, [_taken(*each) for each in row.signature], row.summary)
    if operator := CONSTANT_OPERATORS.get(name):
        is_named = operator.takes_name and operator.takes in (Takes.CONSTANT, Takes.REGISTER)
        place = Place.NAME if is_named else _PLACES[operator.takes]
        arguments = [_at(f"${letter}", place) for letter in ascii_lowercase[: operator.arity]]
        return Signature(name, arguments, operator.summary)
    if form := FORMS.get(name):
        return _listing(name, [_at(*each) for each in form.arguments.items()], form.summary)
    record = view.record(name)
    try:
        if record and record.is_a("GIOpcodeSet"):
            return _set(view, name, record)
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
    form = whole_signature(view, group) if group.is_dag else None
    if not form or group.head in FORMS or not is_nested(group):
        return form
    # `GIHasOneUse` may also stand around a whole pattern.
    around = BUILTINS.get(group.parent.head) if group.parent else None
    is_whole = form.repeated is None and argument_index(group, group.end) + 1 == len(form.arguments)
    return form if around and around.sole_use and is_whole else form.nested()


def whole_signature(view: View, dag: Group) -> Signature | None:
    """Gives the signature of a dag's operator, which may be a class with its arguments."""
    if dag.head == _RESIZE.name:
        return _RESIZE
    if arguments := operator_arguments(dag):
        words = re.findall(tokens.WORD, view.file.text[arguments.start : arguments.end])
        members = [word for word in words if view.is_a(word, "Instruction", "Intrinsic")]
        first = signature_named(view, members[0]) if members else None
        return first and first._replace(name=dag.head, summary=f"one of {', '.join(members)}")
    if dag.parent and dag.parent.head == "MIFlags" and dag.head == "not":
        return _listing(dag.head, [Argument("flags...", place=Place.FLAGS)], "flags that are clear")
    return signature_named(view, dag.head)


def operator_arguments(dag: Group) -> Group | None:
    """Finds the angle brackets in `(Class<...> ...)`."""
    first = next(iter(dag.children), None)
    is_operator = first and first.bracket == "<" and first.head == dag.head
    return first if is_operator and first and first.start <= dag.head_end + 1 else None


def _at(label: str, place: Place) -> Argument:
    return Argument(label, place.value, place is Place.NEW_NAME, place=place)


def _taken(name: str, takes: Takes) -> Argument:
    argument = _at(f"${name}" + "..." * (takes is Takes.TYPES), _PLACES[takes])
    if takes is Takes.DEF:
        return argument._replace(about="a result of the root", is_def=True)
    return argument._replace(holds=SlotKind.INT_PREDICATE if takes is Takes.PREDICATE else None)


def _listing(name: str, arguments: list[Argument], summary: str) -> Signature:
    repeated = (n for n, argument in enumerate(arguments) if argument.label.endswith("..."))
    return Signature(name, arguments, summary, next(repeated, None))


def _set(view: View, name: str, record: Record) -> Signature | None:
    """The first member stands for all."""
    members = [each for each in field(record, "Opcodes", list) if isinstance(each, Record)]
    first = view.book.target.instruction(members[0]) if view.book and members else None
    summary = f"one of {', '.join(member.name for member in members)}"
    if record.has("Leader") and isinstance(leader := record.get("Leader"), Record):
        summary += "" if leader.anonymous else f", in step with `{leader.name}`"
    return _instruction(first)._replace(name=name, summary=summary) if first else None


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
    is_predicate = slot.kind in (SlotKind.INT_PREDICATE, SlotKind.FLOAT_PREDICATE)
    place = Place.PREDICATE if is_predicate else Place.OPERAND
    return Argument(f"${slot.name}", ", ".join(about), defines, slot.kind, place)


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
