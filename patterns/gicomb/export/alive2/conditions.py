"""The checks of a claim as assumptions.

An analysis may fail to show a truth, and the search for a constant may miss one. So where such a
test must hold, what it implies is assumed; where it must not hold, nothing is.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import product
from typing import TYPE_CHECKING

from gicomb.export.alive2.body import Body
from gicomb.export.alive2.ir import Value, floats, integers, literal, truth
from gicomb.matcher import checks as c
from gicomb.matcher.values import Operand
from gicomb.prove.computed_types import MOST_BITS
from gicomb.prove.constants import float_bits
from gicomb.prove.expressions import Place
from gicomb.prove.type_tests import type_test
from gicomb.rules.builtin_rows import Asks
from gicomb.rules.integers import fits
from gicomb.rules.operands import ComparePredicate
from gicomb.target.flags import INT_PREDICATES
from gicomb.target.instructions import SlotKind

if TYPE_CHECKING:
    from gicomb.export.alive2.side import Side


def _compare(name: str, body: Body, a: Value, b: Value) -> Value:
    return body.compare(name, a, b)


def _is_power_of_2(body: Body, a: Value) -> Value:
    if a.number is not None:
        return truth(a.number.bit_count() == 1)
    return body.compare("eq", body.call("ctpop", a), 1)


def _mask_is_zero(body: Body, a: Value, mask: Value) -> Value:
    return body.compare("eq", body.binary("and", a, mask), 0)


def _is_low_mask(body: Body, a: Value) -> Value:
    is_a_run = _mask_is_zero(body, a, body.binary("add", a, 1))
    return body.all_of([body.compare("ne", a, 0), is_a_run])


def _is_nan(body: Body, a: Value) -> Value:
    if not a.type.float_format:
        return truth(False)
    number = body.convert(a, floats(a.type))
    return body.binary("fcmp uno", number, literal(number.type, 0), integers(a.type, 1))


def is_one_value(body: Body, a: Value) -> Value:
    """This is poison for poison, and may be false for a value that is undefined."""
    return body.compare("eq", a, a)


def _has_sign_bits(body: Body, a: Value, count: Value) -> Value:
    spare = body.binary("sub", count, 1)
    return body.compare("eq", body.binary("ashr", body.binary("shl", a, spare), spare), a)


CONDITIONS: dict[str, Callable[..., Value]] = {
    **{f"GI{name.capitalize()}": partial(_compare, name) for name in INT_PREDICATES},
    "GIIsPowerOf2": _is_power_of_2,
    "GIIsAllOnes": lambda body, a: body.compare("eq", a, -1),
    "GIIsLowMask": _is_low_mask,
    "GINonNegative": lambda body, a: body.compare("sge", a, 0),
    "GIMaskIsZero": _mask_is_zero,
    "GIAlways": lambda body, predicate, a, b: body.compare(predicate.name, a, b),
    "GINonZero": lambda body, a: body.compare("ne", a, 0),
    "GIKnownPowerOf2": _is_power_of_2,
    "GINeverNaN": lambda body, a: body.negate(_is_nan(body, a)),
    "GINeverPoison": lambda body, a: body.compare("eq", body.binary("and", a, 0), 0),
    "GINeverUndefOrPoison": is_one_value,
}
"""What each condition on values says of its constants and of one lane of each of its registers."""

BOUNDS: dict[str, Callable[[Body, Value, Value], Value]] = {"GISignBits": _has_sign_bits}
"""What the result of each operator that asks an analysis says of one lane of its register."""

_ON_FLOATS = ("GINeverNaN",)
"""These conditions get a lane in its own type. All others get its bits."""
_ON_VALUES = (None, Asks.KNOWN_BITS, Asks.VALUE)
_BOUND_ALREADY = c.ConstantIs | c.FloatIs | c.PredicateIs | c.ImmediateIs
"""A required check of these kinds makes its operand a literal."""


class Conditions:
    def __init__(self, side: "Side") -> None:
        self.side, self.body, self.scene = side, side.body, side.scene
        self.claim, self.code = side.claim, side.scene.code

    def required(self) -> Iterator[Value]:
        """Yields all that holds where the rule fires."""
        body, side = self.body, self.side
        for check in self.claim.open_checks:
            if not isinstance(check, _BOUND_ALREADY):
                yield self._holds(check, Place(), True)
        for at, (zeros, ones) in side.inputs.masks.items():
            for lane in self._lanes(at):
                yield _mask_is_zero(body, lane, zeros)
                yield body.compare("eq", body.binary("and", lane, ones), ones)
        for (operator, at), count in side.inputs.bounds.items():
            yield body.compare("ult", body.binary("sub", count, 1), count.type.bits)
            yield from (BOUNDS[operator](body, lane, count) for lane in self._lanes(at))

    def all_hold(self, checks: Iterable[c.Check], place: Place, is_wanted: bool = True) -> Value:
        return self.body.all_of([self._holds(check, place, is_wanted) for check in checks])

    def _holds(self, check: c.Check, place: Place, is_wanted: bool) -> Value:
        """`is_wanted` is false under an odd number of negations."""
        body, claim = self.body, self.claim
        match check:
            case c.Either(cases, negated):
                some = body.any_of([self.all_hold(k, place, is_wanted != negated) for k in cases])
                return body.negate(some) if negated else some
            case c.InLanes(operands, checks, some_lane) if operands and claim.covers(operands):
                variables = [claim.variables[at] for at in operands]
                counts = {len(self.code.constants.lanes(each)) for each in variables}
                if len(counts) > 1:
                    return truth(False)
                places = (place.in_lane(variables, lane) for lane in range(counts.pop()))
                each = [self.all_hold(checks, at, is_wanted) for at in places]
                return body.any_of(each) if some_lane else body.all_of(each)
        reads_values = claim.covers(check) and not type_test(check)
        if reads_values and (found := self._on_values(check, place, is_wanted)):
            return found
        if check in claim.checks:
            return truth(True)
        return truth(self.scene.solution.holds(self.code.conditions.holds(check, place)))

    def _on_values(self, check: c.Check, place: Place, is_wanted: bool) -> Value | None:
        """Writes a check that depends on values. The scene has settled any other."""
        body, read = self.body, self.side.expressions
        match check:
            case c.Condition() if check.row.asks in _ON_VALUES:
                return self._condition(check, place, is_wanted)
            case c.TypeExists(type) if type.amount is not None and type not in self.claim.computed:
                size = read.amount(type.amount, place)
                size = body.resize(size, max(size.type.bits, MOST_BITS.bit_length()))
                return body.all_of(
                    [body.compare("ne", size, 0), body.compare("ult", size, MOST_BITS)]
                )
            case c.ImmediateIs(at, value) if self._kind(at) is SlotKind.IMMEDIATE:
                return body.compare("eq", read.named(at, place), value)
            case c.SameOperand(Operand() as a, Operand() as b):
                if self._kind(a) is self._kind(b) is SlotKind.IMMEDIATE:
                    return body.compare("eq", read.named(a, place), read.named(b, place))
            case (
                c.IsConstant()
                | c.AreConstants()
                | c.IsFloatConstant()
                | c.ConstantIs()
                | c.FloatIs()
            ):
                return self._constant(check, check.operand, place, is_wanted)
        return None

    def _kind(self, at: Operand) -> SlotKind:
        return self.claim.kinds[self.claim.variables[at]]

    def _constant(self, check: c.Check, at: Operand, place: Place, is_wanted: bool) -> Value:
        """Writes a test for a constant, or for its value."""
        body, variable = self.body, self.claim.variables[at]
        type, constants = self.scene.types[variable], self.code.constants
        is_float = isinstance(check, c.FloatIs | c.IsFloatConstant)
        if is_float and (not type.float_format or type.address_space is not None):
            return truth(False)
        is_by_lane = isinstance(check, c.AreConstants) or variable in dict(place.lanes)
        lanes = self.side.constant(variable)
        others = [] if is_by_lane else [each for each in lanes if each is not lanes[0]]
        facts = [body.compare("eq", each, lanes[0]) for each in others]
        if variable not in constants:
            facts += [is_one_value(body, lane) for lane in lanes] if is_wanted else [truth(False)]
        value = self.side.expressions.named(at, place)
        match check:
            case c.ConstantIs(_, number):
                facts += [truth(type.bits <= 64 and fits(number, type.bits))]
                facts += [body.compare("eq", value, number)]
            case c.FloatIs(_, written):
                facts.append(body.compare("eq", value, float_bits(written, type).as_long()))
            case c.IsFloatConstant(_, True):
                facts.append(_is_nan(body, body.convert(value, floats(type.element))))
        return body.all_of(facts)

    def _condition(self, condition: c.Condition, place: Place, is_wanted: bool) -> Value:
        body, meaning = self.body, CONDITIONS[condition.name]
        constants = self.side.expressions.at_widest(condition.width, condition.constants, place)
        if condition.row.asks is None:
            return meaning(body, *constants)
        if not is_wanted:
            return truth(False)
        first = [condition.subject] if isinstance(condition.subject, ComparePredicate) else []
        seen = (self._seen(at, condition) for at in condition.registers)
        return body.all_of([meaning(body, *first, *each, *constants) for each in product(*seen)])

    def _lanes(self, at: Operand) -> list[Value]:
        return self.body.lanes(self.body.bits(self.side.register(self.claim.variables[at])))

    def _seen(self, at: Operand, condition: c.Condition) -> list[Value]:
        """What known bits show is also true of the least and the greatest value that they allow."""
        body = self.body
        if condition.name in _ON_FLOATS:
            return body.lanes(self.side.register(self.claim.variables[at]))
        if condition.row.asks is Asks.VALUE or at not in self.claim.masked:
            return self._lanes(at)
        zeros, ones = self.side.inputs.known_bits(at)
        return [*self._lanes(at), ones, body.binary("xor", zeros, -1)]
