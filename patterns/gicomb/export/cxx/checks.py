"""Writes each kind of check."""

from collections.abc import Iterable
from typing import assert_never

from gicomb.codegen.environment import string_literal
from gicomb.export.cxx import constants, flags, operands, text, types
from gicomb.export.cxx.conditions import condition
from gicomb.export.cxx.scope import Scope
from gicomb.matcher import checks as c
from gicomb.matcher.values import ROOT, Operand, Pack, Path, PredicateFrom, TypeFrom
from gicomb.matcher.values import operand_leading_to as leading_to
from gicomb.target.instructions import SlotKind


def require(scope: Scope, check: c.Check) -> None:
    if check not in scope.facts.passed:
        scope.require(_test(scope, check))
        scope.facts.learn(check)


def all_hold(scope: Scope, checks: Iterable[c.Check]) -> str:
    """Gives an expression for whether some checks hold. What they find stays within it."""
    inner = scope.inner()
    inner.trusts = False
    for check in checks:
        require(inner, check)
    return inner.as_test("Matches")


def _test(scope: Scope, check: c.Check) -> str:
    """Gives what is left to test of a check, once any statements that it needs are written."""
    match check:
        case c.OpcodeIs(path, name, namespace):
            is_generic = namespace == "TargetOpcode"
            spelt = operands.generic(scope, name) if is_generic else f"{namespace}::{name}"
            return _has_opcode(scope, path, [spelt.removeprefix("::")])
        case c.OpcodeIn(path, opcodes):
            return _has_opcode(scope, path, [operands.opcode(scope, each) for each in opcodes])
        case c.OpcodeFollows(path, chosen):
            return _has_opcode(scope, path, [text.operand(operands.opcode(scope, chosen))])
        case c.OperandCount(path, fewest, most):
            return _has_count(scope, path, fewest, most)
        case c.IntrinsicIs(place, intrinsic):
            own = operands.operand(scope, place)
            return f"{own}.isIntrinsicID() && {own}.getIntrinsicID() == Intrinsic::{intrinsic}"
        case c.FlagsAre(path, given, cleared):
            return flags.are(scope, path, given, cleared)
        case c.TypeIs(place, llt):
            return f"{text.operand(types.llt(scope, TypeFrom(place)))} == {scope.job.spell(llt)}"
        case c.ShapeIs(place, shapes):
            return types.has_shape(scope, TypeFrom(place), shapes)
        case c.SameType(one, other):
            if other in scope.facts.peers(one):
                return types.is_valid(scope, TypeFrom(one))
            both = (text.operand(types.llt(scope, TypeFrom(each))) for each in (one, other))
            return text.all_of((types.is_valid(scope, TypeFrom(one)), " == ".join(both)))
        case c.IsConstant(place) | c.AreConstants(place):
            if not constants.is_only_compared(scope, place):
                constants.find(scope, place, isinstance(check, c.IsConstant))
            return "true"
        case c.IsFloatConstant(place, is_nan):
            found = constants.float_of(scope, place)
            return f"{found}->isNaN()" if is_nan else "true"
        case c.FloatIs(place, number):
            found = constants.float_of(scope, place)
            wanted = (
                f"APFloat({found}->getValueAPF().getSemantics(), {string_literal(number.text)})"
            )
            return f"{found}->isExactlyValue({wanted})"
        case c.ConstantIs(place, value):
            return _constant_is(scope, place, value)
        case c.ImmediateIs(place, value):
            return _immediate_is(scope, place, value)
        case c.PredicateIs(place, wanted) | c.PredicateFollows(place, wanted):
            return _has_predicate(scope, place, [operands.predicate(scope, wanted)])
        case c.PredicateIn(place, predicates):
            return _has_predicate(scope, place, [*map(scope.job.spell, predicates)])
        case c.TypeExists(type):
            return types.exists(scope, type)
        case c.SameOperand(one, other):
            return _same(scope, one, other)
        case c.Condition():
            return condition(scope, check)
        case c.Either(cases, is_negated):
            either = text.any_of([all_hold(scope, case) for case in cases])
            return text.negated(either) if is_negated else either
        case c.InElements(packs, checks, some):
            return _in_each(scope, packs, operands.length(scope, packs[0]), checks, some)
        case c.InLanes(places, checks, some):
            return _in_lanes(scope, places, checks, some)
        case _:
            assert_never(check)


def _has_opcode(scope: Scope, path: Path, opcodes: list[str]) -> str:
    tests = []
    if path != ROOT and path not in scope.facts.opcodes:
        if not scope.facts.is_typed(leading_to(path)):
            tests.append(operands.instruction(scope, path))
        own = f"{operands.instruction(scope, path)}->getOpcode()"
        scope.homes[path] = scope  # Its operands exist only once this has passed.
    else:
        own = operands.opcode_at(scope, path)
    return text.all_of((*tests, text.among(own, opcodes)))


def _has_count(scope: Scope, path: Path, fewest: int, most: int | None) -> str:
    def count() -> str:
        return f"{operands.instruction(scope, path)}->getNumOperands()"

    scope.homes[path] = scope
    if fewest == most:
        return f"{count()} == {most}"
    return text.all_of((f"{count()} >= {fewest}", f"{count()} <= {most}" if most else "true"))


def _has_predicate(scope: Scope, place: Operand, predicates: list[str]) -> str:
    if len(predicates) == 1:
        return f"{operands.operand(scope, place)}.getPredicate() == {predicates[0]}"
    return text.among(operands.predicate(scope, PredicateFrom(place, False)), predicates)


def _constant_is(scope: Scope, place: Operand, value: int) -> str:
    """A literal matches at no more than 64 bits. llvm-tblgen's own test of one says so too."""
    width = types.width_of(scope, place)
    if place in scope.job.names.literals:
        is_narrow = "true"
    elif all(isinstance(each, int) for each in width):
        is_narrow = str(types.least(width) <= 64).lower()
    else:
        is_narrow = f"{types.bits(scope, width)} <= 64"
    if constants.is_only_compared(scope, place):
        return text.all_of((is_narrow, constants.holds_literal(scope, place, value)))
    found = constants.value(scope, place, scope.lane)
    return text.all_of((is_narrow, constants.equals(found, value)))


def _immediate_is(scope: Scope, place: Operand, value: int) -> str:
    kind, wanted = scope.facts.kind(place), text.integer(value)
    if kind in (SlotKind.IMMEDIATE, SlotKind.ANY):
        is_immediate = (
            f"{operands.operand(scope, place)}.isImm()" if kind is SlotKind.ANY else "true"
        )
        return text.all_of((is_immediate, f"{operands.operand(scope, place)}.getImm() == {wanted}"))
    return constants.equals(constants.value(scope, place, "0"), value)


def _same(scope: Scope, one: Operand | Pack, other: Operand | Pack) -> str:
    if isinstance(one, Pack) and isinstance(other, Pack):
        scope.require(" == ".join(operands.length(scope, each) for each in (one, other)))
        same = (c.SameOperand(one.first, other.first),)
        return _in_each(scope, (one, other), operands.length(scope, one), same, False)
    assert isinstance(one, Operand) and isinstance(other, Operand)
    kinds = {scope.facts.kind(one), scope.facts.kind(other)}
    are_typed = "false"
    if kinds <= {SlotKind.REGISTER, SlotKind.ANY}:
        are_typed = text.all_of(types.is_valid(scope, TypeFrom(each)) for each in (one, other))
    sources = identical = ""
    if are_typed != "false":
        both = (operands.register(scope, each) for each in (one, other))
        sources = " == ".join(sorted(f"getSrcRegIgnoringCopies({each}, MRI)" for each in both))
    if are_typed != "true":
        identical = "{}.isIdenticalTo({})".format(
            *(operands.operand(scope, x) for x in (one, other))
        )
    return text.chosen(are_typed, sources, identical)


def _in_lanes(
    scope: Scope, places: tuple[Operand, ...], checks: tuple[c.Check, ...], some: bool
) -> str:
    first = places[0]
    for other in places[1:]:
        if other not in scope.facts.peers(first):
            counts = (text.operand(constants.lane_count(scope, each)) for each in (first, other))
            scope.require(" == ".join(counts))
    count = constants.lane_count(scope, first)
    if count == "1" and scope.lane == "0":
        return all_hold(scope, checks)
    return _in_each(scope, (), count, checks, some)


def _in_each(
    scope: Scope, packs: tuple[Pack, ...], count: str, checks: tuple[c.Check, ...], some: bool
) -> str:
    body, index = scope.loop(packs)
    body.trusts = False
    body.facts.passed.difference_update(checks)
    for check in checks:
        require(body, check)
    if some:
        function = body.as_function("Holds", f"unsigned {index}")
        return f"any_of(seq<unsigned>(0, {count}), {function})"
    scope.end_loop(body, index, count)
    return "true"
