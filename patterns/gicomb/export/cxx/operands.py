"""Names matched instructions, operands, registers and their types in C++."""

from textwrap import dedent

from gicomb.codegen.forms import opcodes_of
from gicomb.export.cxx import text
from gicomb.export.cxx.scope import Scope
from gicomb.export.results import Unsayable
from gicomb.matcher.actions import Resized
from gicomb.matcher.values import (
    ROOT,
    Chosen,
    Code,
    Local,
    Operand,
    Pack,
    Path,
    PredicateFrom,
    Temp,
    operand_leading_to,
)
from gicomb.rules.operands import ComparePredicate
from gicomb.target.instructions import Instruction, SlotKind
from gicomb.target.releases import name_in

RESULT = Operand(ROOT, 0)


def _methods(names: str) -> dict[str, str]:
    return {f"G_{name.upper()}": f"build{name}" for name in names.split()}


BUILD_METHODS = _methods("Add Sub Mul Shl LShr AShr FAdd FSub FMul FDiv FNeg FAbs FMA Select Or")
"""The builder's own methods that take a result, sources and flags, in every release."""
FLAGLESS_BUILD_METHODS = {
    "COPY": "buildCopy",
    "G_IMPLICIT_DEF": "buildUndef",
    "G_PTR_ADD": "buildPtrAdd",
    **_methods("And Xor SMin SMax UMin UMax Abs ZExt SExt AnyExt Trunc Freeze ICmp FCmp"),
    **_methods("PtrToInt IntToPtr CTPOP CTLZ CTTZ BSwap FPExt FPTrunc UMulH SMulH"),
}


def title(scope: Scope, place: Operand | Pack) -> str:
    """Gives the word after which the variables for an operand are named."""
    titles = scope.job.titles
    if isinstance(place, Operand) and place in scope.elements:
        return "Elt"
    name = titles.get(place) or next(
        (name for at, name in titles.items() if isinstance(at, Pack) and at.first == place), ""
    )
    if name.isidentifier() and not name.startswith("_"):
        return name
    source = (
        scope.job.candidate.matched.get(place.definition) if isinstance(place, Operand) else None
    )
    if source and not source.pattern.opcodes:
        return opcode_title(source.pattern.instruction)
    return "Dst" if place == RESULT else "Src"


def opcode_title(instruction: Instruction) -> str:
    """Gives a word for a variable that holds such an instruction."""
    method = BUILD_METHODS.get(instruction.name) or FLAGLESS_BUILD_METHODS.get(instruction.name)
    return method.removeprefix("build") if method else instruction.name.removeprefix("G_").title()


def instruction(scope: Scope, path: Path) -> str:
    """Gives a `MachineInstr *`. If no check has found the instruction yet, it may be null."""
    if path in scope.job.names.labels:
        return scope.job.expansion(scope.job.names.labels[path])
    place = operand_leading_to(path)
    home = scope.home(place)
    scope.homes.setdefault(path, home)

    def find(scope: Scope) -> str:
        lookup = f"getDefIgnoringCopies({register(scope, place)}, MRI)"
        return text.chosen(is_virtual(scope, place), lookup, "nullptr")

    return home.local(
        ("def", path), "MachineInstr *", f"{title(scope, place)} MI", find, may_move=False
    )


def operand(scope: Scope, place: Operand) -> str:
    index = scope.elements.get(place)
    if not index and place in scope.job.names.operands:
        return scope.job.expansion(scope.job.names.operands[place])
    if place.position < 0:
        position = f"{instruction(scope, place.instruction)}->getNumOperands() - {-place.position}"
    else:
        position = offset(index or "0", place.position)
    return f"{instruction(scope, place.instruction)}->getOperand({position})"


def offset(index: str, start: int) -> str:
    if index.isdigit():
        return str(int(index) + start)
    return f"{text.operand(index)} + {start}" if start else index


def register(scope: Scope, place: Operand) -> str:
    def read(scope: Scope) -> str:
        return f"{operand(scope, place)}.getReg()"

    if scope.home(place).facts.kind(place) is not SlotKind.REGISTER:
        return read(scope)
    key = ("register", place, scope.elements.get(place))
    # The plain name is kept for the value of a constant.
    name = title(scope, place) + " Reg" * (place in scope.job.constants)
    return scope.home(place).local(
        key, "Register", name, read, "Reg", is_early=scope.is_register_at_once(place)
    )


def is_register(scope: Scope, place: Operand) -> str:
    is_sure = scope.facts.kind(place) is SlotKind.REGISTER or scope.facts.is_typed(place)
    return "true" if is_sure else f"{operand(scope, place)}.isReg()"


def is_virtual(scope: Scope, place: Operand) -> str:
    if scope.facts.is_typed(place):
        return "true"
    return text.all_of((is_register(scope, place), f"{register(scope, place)}.isVirtual()"))


def length(scope: Scope, pack: Pack) -> str:
    def count(scope: Scope) -> str:
        which = "getNumExplicitDefs" if pack.are_defs else "getNumOperands"
        total = f"{instruction(scope, pack.instruction)}->{which}()"
        return f"{total} - {pack.start}" if pack.start else total

    return scope.home(pack).local(("length", pack), "unsigned", f"Num {title(scope, pack)}", count)


def operands(scope: Scope, place: Operand | Pack) -> str:
    """Gives an `ArrayRef<MachineOperand>`."""
    if isinstance(place, Operand):
        return f"ArrayRef<MachineOperand>({operand(scope, place)})"
    first = f"&{instruction(scope, place.instruction)}->getOperand({place.start})"
    return f"ArrayRef<MachineOperand>({first}, {length(scope, place)})"


def generic(scope: Scope, name: str) -> str:
    if not (own := name_in(scope.job.release, name)):
        raise Unsayable(f"LLVM {scope.job.release} has no {name}")
    return f"TargetOpcode::{own}"


def opcode(scope: Scope, given: Instruction | Chosen) -> str:
    if isinstance(given, Instruction):
        return generic(scope, given.opcode) if given.checked else scope.job.spell(given)

    def own() -> str:
        return opcode_at(scope, given.source)

    def choose(scope: Scope) -> str:
        *others, (_, last) = given.table
        choice = opcode(scope, last)
        for matched, result in reversed(others):
            if result is not last:
                test = f"{own()} == {opcode(scope, matched)}"
                choice = text.chosen(test, opcode(scope, result), choice)
        return choice

    if all(matched is result for matched, result in given.table):
        return own()
    return scope.homes.get(given.source, scope.top).local(given, "unsigned", "NewOpc", choose)


def opcode_at(scope: Scope, path: Path) -> str:
    name = f"{title(scope, operand_leading_to(path))} Opc" if path else "Opc"
    return scope.homes.get(path, scope.top).local(
        ("opcode", path),
        "unsigned",
        name,
        lambda _: f"{instruction(scope, path)}->getOpcode()",
        is_early=path in scope.job.names.labels,
    )


def predicate(scope: Scope, given: ComparePredicate | PredicateFrom) -> str:
    if isinstance(given, ComparePredicate):
        return scope.job.spell(given)
    place = given.operand
    found = scope.home(place).local(
        ("predicate", place),
        "auto",
        "Pred",
        lambda _: f"CmpInst::Predicate({operand(scope, place)}.getPredicate())",
        is_early=scope.is_given(place),
    )
    found = f"CmpInst::getSwappedPredicate({found})" if given.swapped else found
    return f"CmpInst::getInversePredicate({found})" if given.inverted else found


def has_property(scope: Scope, name: str) -> str:
    """Tests a property of the function, such as `Legalized`."""
    if scope.job.release >= 21:
        return f"MF.getProperties().has{name}()"
    return f"MF.getProperties().hasProperty(MachineFunctionProperties::Property::{name})"


def may_give(choice: Instruction | Chosen | Resized, *names: str) -> bool:
    return any(each.opcode in names for each in opcodes_of(choice))


def user_code(scope: Scope, code: Code) -> str:
    """Writes the user's C++ again, with what each `${name}` stands for here."""
    written = []
    for piece in code.pieces:
        match piece:
            case str():
                written.append(piece.replace("\\", "\\\\").replace("$", "\\$"))
            case Operand():
                written.append(operand(scope, piece))
            case Pack():
                written.append(operands(scope, piece))
            case Local("data", name):
                written.append(scope.job.expansion(str(name)))
            case Local("instruction", tuple() as path):
                written.append(instruction(scope, path))
            case Temp() | Local():
                written.append(scope.find(("made", piece)) or "")
    first, _, rest = "".join(written).partition("\n")
    whole = f"{first.strip()}\n{dedent(rest)}".strip()
    # A comment that ends in a backslash takes in the next line, so it is given one to take.
    return whole + "\n//" * whole.endswith("\\")
