"""Finds the constants that operands hold, and what the known-bits analysis says of registers.

LLVM's helpers for splats give a lane's value from before its casts, and pass over undefined bits.
So the lanes of a vector are looked up one by one, by a lambda.
"""

from functools import cache
from typing import Any

from gicomb.codegen.environment import environment
from gicomb.export.cxx import operands, tables, text, types
from gicomb.export.cxx.scope import Scope
from gicomb.matcher import checks as c
from gicomb.matcher.actions import Build, Replace
from gicomb.matcher.values import Operand, TypeFrom
from gicomb.target.instructions import CONSTANT_OPCODES, SlotKind
from gicomb.target.llt import SCALAR

_STOP_POISON = ("G_SELECT", "G_FREEZE", "G_PHI")
_IMMEDIATES = {
    SlotKind.IMMEDIATE: "APInt(64, {0}.getImm(), /*isSigned=*/true)",
    SlotKind.INT_CONSTANT: "{0}.getCImm()->getValue()",
    SlotKind.FLOAT_CONSTANT: "{0}.getFPImm()->getValueAPF().bitcastToAPInt()",
}


@cache
def _lambdas() -> Any:
    return environment().get_template("export_lambdas.cpp.j2").module


def helper(scope: Scope, name: str, *options: object) -> str:
    """Declares one of the lambdas of `export_lambdas.cpp.j2`, unless that has been done."""
    top = scope.top
    if name not in top.known:
        top.known[name] = scope.job.identifier(name)
        top.verbatim(str(getattr(_lambdas(), name)(top.known[name], *options)).strip())
    return top.known[name]


def _passes_casts(scope: Scope) -> bool:
    """Whether a constant may be sought behind casts, whose flags could make it poison.

    To take poison for a number is harmless, unless the match hides it and the rewrite reads it.
    """
    candidate = scope.job.candidate
    if all(each.pattern.operator not in _STOP_POISON for each in candidate.matched.values()):
        return True
    found = (k for k in candidate.checks if isinstance(k, c.IsConstant | c.AreConstants))
    ways = {k.operand.definition[:n] for k in found for n in range(len(k.operand.definition) + 1)}
    read: list[object] = []
    for action in candidate.rewrite.single_actions:
        read += action.uses if isinstance(action, Build) and not action.folded else ()
        read += [action.new] if isinstance(action, Replace) else ()
    return not any(isinstance(each, Operand) and each.definition in ways for each in read)


def _key(scope: Scope, what: str, place: Operand) -> object:
    return what, place, scope.elements.get(place)


def find(scope: Scope, place: Operand, is_splat: bool) -> None:
    """Requires that an operand is an integer constant, and keeps its value."""
    kind, title = scope.facts.kind(place), operands.title(scope, place)
    if kind in _IMMEDIATES or kind is SlotKind.OTHER or scope.find(_key(scope, "value", place)):
        return
    is_scalar = scope.facts.is_typed(place) and scope.facts.shapes(TypeFrom(place)) == SCALAR
    if is_scalar and _passes_casts(scope):
        lookup = f"getIConstantVRegValWithLookThrough({operands.register(scope, place)}, MRI)"
        name = scope.declare("auto", title, lookup, "Cst")
        scope.require(name)
        scope.known[_key(scope, "value", place)] = f"{name}->Value"
        return
    if not (name := scope.find(_key(scope, "lanes", place)) or ""):
        function = helper(scope, "GetLanes", scope.job.release >= 19, _passes_casts(scope))
        lookup, empty = f"{function}({operands.register(scope, place)})", "SmallVector<APInt>()"
        lookup = text.chosen(types.is_valid(scope, TypeFrom(place)), lookup, empty)
        if kind is SlotKind.ANY:
            own = operands.operand(scope, place)
            one = f"SmallVector<APInt>(1, {_IMMEDIATES[SlotKind.IMMEDIATE].format(own)})"
            lookup = text.chosen(f"{operands.operand(scope, place)}.isImm()", one, lookup)
        name = scope.known[_key(scope, "lanes", place)] = scope.declare(
            "auto", title, lookup, "Cst"
        )
        scope.require(f"!{name}.empty()")
    if is_splat:
        scope.require("true" if is_scalar else f"all_equal({name})")
        scope.known[_key(scope, "value", place)] = f"{name}[0]"


def varies(scope: Scope, place: Operand) -> bool:
    """Whether the lanes of a constant that has been found may differ."""
    found = scope.find(_key(scope, "lanes", place))
    return bool(found) and not scope.find(_key(scope, "value", place))


def _on_instruction(scope: Scope, place: Operand) -> str | None:
    """Reads an immediate, or a register whose def is known to be a constant."""
    kinds = {slot.kind for slot in scope.facts.slots(place)}
    if kinds <= _IMMEDIATES.keys():
        forms = [
            _IMMEDIATES[kind].format(operands.operand(scope, place))
            for kind in _IMMEDIATES
            if kind in kinds
        ]
        if len(forms) == 1:
            return forms[0]
        return text.chosen(f"{operands.operand(scope, place)}.isCImm()", *forms[-2:])
    opcodes = scope.facts.opcodes.get(place.definition)
    if opcodes and all(each.opcode in CONSTANT_OPCODES for each in opcodes):
        return _on_instruction(scope, Operand(place.definition, 1))
    return None


def _mask(scope: Scope, place: Operand) -> str:
    def read() -> str:
        return f"{operands.operand(scope, place)}.getShuffleMask()"

    return scope.home(place).local(("mask", place), "ArrayRef<int>", "Mask", read)


def value(scope: Scope, place: Operand, lane: str) -> str:
    """Gives an `APInt`, as wide as the operand, for one lane of a constant or a mask."""
    if scope.facts.kind(place) is SlotKind.OTHER:
        return f"APInt(64, {_mask(scope, place)}[{lane}], /*isSigned=*/true)"
    if found := scope.find(_key(scope, "value", place)):
        return found
    if found := scope.find(_key(scope, "lanes", place)):
        return f"{found}[{lane}]"
    if found := scope.find(_key(scope, "float", place)):
        return f"{found}->getValueAPF().bitcastToAPInt()"
    if found := _on_instruction(scope, place):
        return found
    find(scope, place, is_splat=False)
    return value(scope, place, lane)


def lane_count(scope: Scope, place: Operand) -> str:
    if scope.facts.kind(place) is SlotKind.OTHER:
        return f"{_mask(scope, place)}.size()"
    if found := scope.find(_key(scope, "lanes", place)):
        return f"{found}.size()"
    return types.lanes(scope, TypeFrom(place))


def float_of(scope: Scope, place: Operand) -> str:
    """Requires that an operand is a float constant or a splat, and gives its `ConstantFP *`."""
    if not (name := scope.find(key := _key(scope, "float", place))):
        if scope.facts.kind(place) is SlotKind.FLOAT_CONSTANT:
            lookup = f"{operands.operand(scope, place)}.getFPImm()"
        else:
            if scope.facts.is_typed(place) and scope.facts.shapes(TypeFrom(place)) == SCALAR:
                form = "getConstantFPVRegVal(getSrcRegIgnoringCopies({}, MRI), MRI)"
            else:
                form = helper(scope, "GetFPSplat", scope.job.release >= 19) + "({})"
            lookup = form.format(operands.register(scope, place))
            lookup = text.chosen(types.is_valid(scope, TypeFrom(place)), lookup, "nullptr")
        title = operands.title(scope, place)
        name = scope.known[key] = scope.declare("const ConstantFP *", title, lookup, "Cst")
        # A rule is proved for the usual format of each width alone.
        others = (f"!{name}->getType()->is{format}Ty()" for format in ("BFloat", "PPC_FP128"))
        scope.require(text.all_of((name, *others)))
    return name


def can_analyse(scope: Scope, place: Operand) -> str:
    """A pass need not have the analysis, and old releases cannot analyse a scalable vector."""
    tests = [tables.filled(scope, "{Analysis}"), types.is_valid(scope, TypeFrom(place))]
    if scope.job.release < 20:
        tests.append(text.negated(types.is_scalable(scope, TypeFrom(place))))
    return text.all_of(tests)


def known_bits(scope: Scope, place: Operand) -> str:
    def analyse() -> str:
        asked = tables.filled(
            scope, "{Analysis}->getKnownBits({0})", lambda: operands.register(scope, place)
        )
        nothing = f"KnownBits({types.bits(scope, types.width_of(scope, place))})"
        return text.chosen(can_analyse(scope, place), asked, nothing)

    key, title = _key(scope, "known", place), f"Known {operands.title(scope, place)}"
    scope.job.reads[key, scope.top.trusts] += 1  # It must be asked before anything is built.
    return scope.home(place).local(key, "KnownBits", title, analyse)
