"""Finds the constants that operands hold, and what the known-bits analysis says of registers.

A constant is a `G_CONSTANT` behind copies and casts, or a `G_BUILD_VECTOR` of those. gicomb's
matcher also finds one in other kinds of vectors. LLVM's helpers for that can give a wrong value,
and an exact search is too long for a patch, so there an exported rule does not fire.
"""

from gicomb.export.cxx import lambdas, operands, tables, text, types
from gicomb.export.cxx.scope import Scope
from gicomb.matcher import checks as c
from gicomb.matcher.actions import Build, Replace
from gicomb.matcher.reads import reads, values_read
from gicomb.matcher.values import Operand, TypeFrom
from gicomb.target.instructions import CONSTANT_OPCODES, SlotKind
from gicomb.target.llt import POINTER, SCALAR, VECTORS
from gicomb.target.rows import Role, Trait

_STOP_POISON = ("G_SELECT", "G_FREEZE", "G_PHI")
"""These can hide the poison of a source, as can an opcode that moves only some lanes."""
_SPLAT_TESTS = {0: "isBuildVectorAllZeros", -1: "isBuildVectorAllOnes"}
_IMMEDIATES = {
    SlotKind.IMMEDIATE: "APInt(64, {0}.getImm(), /*isSigned=*/true)",
    SlotKind.INT_CONSTANT: "{0}.getCImm()->getValue()",
    SlotKind.FLOAT_CONSTANT: "{0}.getFPImm()->getValueAPF().bitcastToAPInt()",
}


def _may_look_through(scope: Scope) -> bool:
    """Whether a constant may be sought behind casts and hints, which could make it poison.

    To take poison for a number is harmless, unless the match hides it and the rewrite reads it.
    """
    candidate = scope.job.candidate
    patterns = (each.pattern for each in candidate.matched.values())
    opcodes = (o for p in patterns for o in (p.opcodes.members if p.opcodes else (p.instruction,)))
    if not any(each.opcode in _STOP_POISON or Trait.MOVES in each.row.traits for each in opcodes):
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


def _is_scalar(scope: Scope, place: Operand) -> bool:
    return scope.facts.is_typed(place) and scope.facts.shapes(TypeFrom(place)) == SCALAR


def is_only_compared(scope: Scope, place: Operand) -> bool:
    """Whether all that a candidate does with a register is to require that it equals a literal."""
    candidate = scope.job.candidate
    steps = (
        *candidate.checks,
        *(guard for guard, _ in candidate.guards),
        *candidate.rewrite.actions,
    )
    readers = [type(step) for step in steps if place in values_read(step)]
    return readers == [c.ConstantIs] and scope.facts.is_typed(place) and place not in scope.elements


def equals_literal(scope: Scope, place: Operand, value: int) -> str | None:
    """Tests a register that `is_only_compared`, if that can be done without a variable."""
    if not _may_look_through(scope):
        return None
    register, shapes = operands.register(scope, place), scope.facts.shapes(TypeFrom(place))
    is_read = any(place in reads(action) for action in scope.job.candidate.rewrite.actions)
    is_number = not shapes & POINTER or scope.facts.has_role(place, Role.INT, Role.AMOUNT)
    # These helpers take undefined bits for the wanted ones, and a pointer for its integer.
    if value in _SPLAT_TESTS and (is_number or not value) and not is_read:
        scalar = f"isOperandImmEqual({operands.operand(scope, place)}, {value}, MRI)"
        vector = f"{_SPLAT_TESTS[value]}(*MRI.getVRegDef({register}), MRI)"
        return text.any_of([scalar] * bool(shapes & ~VECTORS) + [vector] * bool(shapes & VECTORS))
    if value >= 0 and not _is_scalar(scope, place):
        return f"{lambdas.declared(scope, 'GetSplat')}({register}) == {value}u"
    return None


def find(scope: Scope, place: Operand, is_splat: bool) -> None:
    """Requires that an operand is an integer constant, and keeps its value."""
    kind, single = scope.facts.kind(place), _key(scope, "value", place)
    if kind in _IMMEDIATES or kind is SlotKind.OTHER or scope.find(single):
        return
    is_scalar, lanes = _is_scalar(scope, place), scope.find(_key(scope, "lanes", place))
    if not lanes and (is_splat or is_scalar) and _may_look_through(scope):
        if is_scalar:
            lookup = f"getIConstantVRegValWithLookThrough({operands.register(scope, place)}, MRI)"
        else:
            lookup = _lookup(scope, place, "GetSplat", "std::nullopt", "std::optional<APInt>({})")
        scope.require(name := _keep(scope, place, "auto", lookup))
        scope.known[single] = f"{name}->Value" if is_scalar else f"*{name}"
        return
    if not lanes:
        function = "GetLanes" if _may_look_through(scope) else "GetDefinedLanes"
        held = "SmallVector<APInt>"
        lookup = _lookup(scope, place, function, f"{held}()", f"{held}(1, {{}})")
        lanes = scope.known[_key(scope, "lanes", place)] = _keep(scope, place, held, lookup)
        scope.require(f"!{lanes}.empty()")
    if is_splat or is_scalar:
        scope.require("true" if is_scalar else f"all_equal({lanes})")
        scope.known[single] = f"{lanes}[0]"


def _lookup(scope: Scope, place: Operand, function: str, nothing: str, immediate: str) -> str:
    lookup = f"{lambdas.declared(scope, function)}({operands.register(scope, place)})"
    lookup = text.chosen(types.is_valid(scope, TypeFrom(place)), lookup, nothing)
    if scope.facts.kind(place) is not SlotKind.ANY:
        return lookup
    own = operands.operand(scope, place)
    number = immediate.format(_IMMEDIATES[SlotKind.IMMEDIATE].format(own))
    return text.chosen(f"{own}.isImm()", number, lookup)


def _keep(scope: Scope, place: Operand, type: str, lookup: str) -> str:
    title = operands.title(scope, place)
    return scope.local(lookup, type, title, lambda _: lookup, "Cst", may_move=False)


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
    def read(scope: Scope) -> str:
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
    if name := scope.find(key := _key(scope, "float", place)):
        return name
    # Without kinds, a rule is proved for the usual format of each width alone.
    others = () if scope.job.candidate.rule.extended_llt else ("BFloat", "PPC_FP128")
    if scope.facts.kind(place) is SlotKind.FLOAT_CONSTANT:
        lookup = f"{operands.operand(scope, place)}.getFPImm()"
    elif _is_scalar(scope, place):
        source = f"getSrcRegIgnoringCopies({operands.register(scope, place)}, MRI)"
        lookup = f"getConstantFPVRegVal({source}, MRI)"
    else:
        lookup = f"{lambdas.declared(scope, 'GetFPSplat')}({operands.register(scope, place)})"
        lookup, others = text.chosen(types.is_valid(scope, TypeFrom(place)), lookup, "nullptr"), ()
    name = scope.known[key] = _keep(scope, place, "const ConstantFP *", lookup)
    scope.require(text.all_of((name, *(f"!{name}->getType()->is{each}Ty()" for each in others))))
    return name


def can_analyse(scope: Scope, place: Operand) -> str:
    """A pass need not have the analysis, and that of older releases fails on some vectors."""
    tests = [tables.filled(scope, "{Analysis}"), types.is_valid(scope, TypeFrom(place))]
    if scope.job.release < 20:
        tests.append(text.negated(types.is_scalable(scope, TypeFrom(place))))
    elif scope.job.release < 22:
        function = lambdas.declared(scope, "MayConfuseLanes")
        tests.append(f"!{function}({operands.register(scope, place)})")
    return text.all_of(tests)


def known_bits(scope: Scope, place: Operand) -> str:
    def analyse(scope: Scope) -> str:
        asked = tables.filled(
            scope, "{Analysis}->getKnownBits({0})", lambda: operands.register(scope, place)
        )
        nothing = f"KnownBits({types.bits(scope, types.width_of(scope, place))})"
        return text.chosen(can_analyse(scope, place), asked, nothing)

    key, title = _key(scope, "known", place), f"Known {operands.title(scope, place)}"
    return scope.home(place).local(key, "KnownBits", title, analyse, may_move=False)
