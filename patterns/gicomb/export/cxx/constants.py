"""Finds the constants that operands hold, and what the known-bits analysis says of registers.

A constant is a `G_CONSTANT` behind typed copies and hints, or a `G_BUILD_VECTOR` of those. gicomb's
matcher also finds one behind casts and in other kinds of vectors, where an exported rule does not
fire. LLVM's helpers that look so far can give a wrong value: they take a subregister for its whole
source, and read a lane from before its casts. An exact search is too long for a patch.
"""

from collections.abc import Iterator

from gicomb.export.cxx import lambdas, operands, tables, text, types
from gicomb.export.cxx.facts import matched_opcodes
from gicomb.export.cxx.scope import Scope
from gicomb.matcher import checks as c
from gicomb.matcher.actions import Build, Replace, Rewrite
from gicomb.matcher.reads import values_read
from gicomb.matcher.values import Element, Operand, Pack, TypeFrom
from gicomb.target.instructions import CONSTANT_OPCODES, SlotKind
from gicomb.target.llt import SCALAR
from gicomb.target.rows import Trait

_STOP_POISON = ("G_SELECT", "G_FREEZE", "G_PHI")
"""These can hide the poison of a source, as can an opcode that moves only some lanes."""
_LANE_TESTS = {
    0: ("zero", "Lane->isNullValue()"),
    1: ("one", "Lane->isOneValue()"),
    -1: ("all ones", "Lane->isAllOnesValue()"),
}
_IMMEDIATES = {
    SlotKind.IMMEDIATE: "APInt(64, {0}.getImm(), /*isSigned=*/true)",
    SlotKind.INT_CONSTANT: "{0}.getCImm()->getValue()",
    SlotKind.FLOAT_CONSTANT: "{0}.getFPImm()->getValueAPF().bitcastToAPInt()",
}


def _is_not_poison(scope: Scope, place: Operand) -> str:
    """Tests that a constant which has been found is behind no hint, where that matters.

    To take poison for a number is harmless, unless the match hides it and the rewrite reads it.
    """
    candidate = scope.job.candidate
    opcodes = matched_opcodes(candidate)
    may_hide = any(o.opcode in _STOP_POISON or Trait.MOVES in o.row.traits for o in opcodes)
    read = (each.definition for each in _registers_read(candidate.rewrite))
    if not may_hide or not any(place.definition[: len(path)] == path for path in read):
        return "true"
    is_plain = f"{lambdas.declared(scope, 'HasNoHint')}({operands.register(scope, place)})"
    return text.any_of((text.negated(operands.is_register(scope, place)), is_plain))


def _registers_read(rewrite: Rewrite) -> Iterator[Operand]:
    """Yields the matched operands that new code uses. The first of a pack stands for all of it."""
    for action in rewrite.single_actions:
        uses = action.uses if isinstance(action, Build) and not action.folded else ()
        for use in (action.new,) if isinstance(action, Replace) else uses:
            place = use.pack if isinstance(use, Element) else use
            if isinstance(place, Operand | Pack):
                yield place.first if isinstance(place, Pack) else place


def _key(scope: Scope, what: str, place: Operand) -> object:
    return what, place, scope.elements.get(place)


def _is_scalar(scope: Scope, place: Operand) -> bool:
    return scope.facts.is_typed(place) and scope.facts.shapes(TypeFrom(place)) == SCALAR


def is_only_compared(scope: Scope, place: Operand) -> bool:
    """Whether a register is only compared with a literal, so that its value need not be kept."""
    candidate = scope.job.candidate
    guards = (guard for guard, _ in candidate.guards)
    steps = (*candidate.checks, *guards, *candidate.rewrite.actions)
    readers = [type(step) for step in steps if place in values_read(step)]
    return readers == [c.ConstantIs] and scope.facts.is_typed(place) and place not in scope.elements


def equals(found: str, value: int) -> str:
    """Compares an `APInt` with a literal, which must fit its width."""
    form = "{:r}.trySExtValue() == {}" if value < 0 else "{:c} == {}"
    return text.fill(tables.EQUAL_TO.get(value, form), found, text.integer(value))


def holds_literal(scope: Scope, place: Operand, value: int) -> str:
    """Tests a register that `is_only_compared`."""
    word = "literal" if abs(value) > 9999 else str(value).replace("-", "minus ")
    word, test = _LANE_TESTS.get(value, (word, equals("Lane->getUniqueInteger()", value)))
    code = f"[](auto *Lane) {{ return {test}; }}"
    name = scope.top.local(
        code, "auto", f"Is {word}", lambda _: code, is_early=True, may_move=False
    )
    matches = f"matchUnaryPredicate(MRI, {operands.register(scope, place)}, {name})"
    return text.all_of((matches, _is_not_poison(scope, place)))


def find(scope: Scope, place: Operand, is_splat: bool) -> None:
    """Requires that an operand is an integer constant, and keeps its value."""
    kind, single = scope.facts.kind(place), _key(scope, "value", place)
    if kind in _IMMEDIATES or kind is SlotKind.OTHER or scope.find(single):
        return
    is_scalar, lanes = _is_scalar(scope, place), scope.find(_key(scope, "lanes", place))
    if not lanes and (is_splat or is_scalar):
        if is_scalar:
            lookup = f"getIConstantVRegVal({_source(scope, place)}, MRI)"
        else:
            lookup = _lookup(scope, place, "GetSplat", "std::nullopt", "std::optional<APInt>({})")
        name = _keep(scope, place, "auto", lookup)
        scope.require(text.all_of((name, _is_not_poison(scope, place))))
        scope.known[single] = f"*{name}"
        return
    if not lanes:
        held = "SmallVector<APInt>"
        lookup = _lookup(scope, place, "GetLanes", f"{held}()", f"{held}(1, {{}})")
        lanes = scope.known[_key(scope, "lanes", place)] = _keep(scope, place, held, lookup)
        scope.require(text.all_of((f"!{lanes}.empty()", _is_not_poison(scope, place))))
    if is_splat or is_scalar:
        scope.require("true" if is_scalar else f"all_equal({lanes})")
        scope.known[single] = f"{lanes}[0]"


def _source(scope: Scope, place: Operand) -> str:
    return f"getSrcRegIgnoringCopies({operands.register(scope, place)}, MRI)"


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
        lookup = f"getConstantFPVRegVal({_source(scope, place)}, MRI)"
    else:
        lookup = f"{lambdas.declared(scope, 'GetFPSplat')}({operands.register(scope, place)})"
        lookup, others = text.chosen(types.is_valid(scope, TypeFrom(place)), lookup, "nullptr"), ()
    name = scope.known[key] = _keep(scope, place, "const ConstantFP *", lookup)
    scope.require(text.all_of((name, *(f"!{name}->getType()->is{each}Ty()" for each in others))))
    if scope.facts.kind(place) is not SlotKind.FLOAT_CONSTANT:
        scope.require(_is_not_poison(scope, place))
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
