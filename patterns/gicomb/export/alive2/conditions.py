"""The checks of a claim as assumptions.

An analysis may fail to show a truth, and the search for a constant may miss one. So where such a
test must hold, what it implies is assumed; where it must not hold, nothing is. Where a rule
depends on both outcomes of one test, the answer is a parameter.
"""

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING

from gicomb.export.alive2.builtins import (
    BOUNDS,
    CONDITIONS,
    ON_FLOATS,
    is_nan,
    is_one_value,
    mask_is_zero,
)
from gicomb.export.alive2.ir import Value, floats, truth
from gicomb.matcher import checks as c
from gicomb.matcher.values import Operand
from gicomb.prove.computed_types import MOST_BITS
from gicomb.prove.constants import float_bits
from gicomb.prove.expressions import Place
from gicomb.prove.type_tests import type_test
from gicomb.rules.builtin_rows import Asks
from gicomb.rules.integers import fits
from gicomb.rules.operands import ComparePredicate
from gicomb.target.instructions import SlotKind

if TYPE_CHECKING:
    from gicomb.export.alive2.side import Side


_ON_VALUES = (None, Asks.KNOWN_BITS, Asks.VALUE)
_ON_FLOAT_CONSTANTS = c.FloatIs | c.IsFloatConstant
_ON_CONSTANTS = c.FindsConstant | c.ConstantIs
_BOUND_ALREADY = c.ConstantIs | c.FloatIs | c.PredicateIs | c.ImmediateIs
"""A required check of these kinds makes its operand a literal."""


def _tests(checks: Iterable[c.Check], is_wanted: bool) -> Iterator[tuple[c.Check, bool]]:
    """Yields each test inside the logic of some checks, and whether the rule wants it to hold."""
    for check in checks:
        match check:
            case c.Either(cases, negated):
                yield from _tests((each for case in cases for each in case), is_wanted != negated)
            case c.InLanes(_, inner):
                yield from _tests(inner, is_wanted)
            case _:
                yield check, is_wanted


class Conditions:
    def __init__(self, side: "Side") -> None:
        self.side, self.body, self.scene = side, side.body, side.scene
        self.claim, self.code = side.claim, side.scene.code
        self._implied: list[Value] = []
        """What follows from each answer that is a parameter."""

    def required(self) -> Iterator[Value]:
        """Yields all that holds where the rule fires."""
        body, side = self.body, self.side
        for check in self.claim.open_checks:
            if not isinstance(check, _BOUND_ALREADY):
                yield self._holds(check, Place(), True)
        yield from dict.fromkeys(self._implied)
        for at, (zeros, ones) in side.inputs.masks.items():
            for lane in self._lanes(at):
                yield mask_is_zero(body, lane, zeros)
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
            case _ if isinstance(check, _ON_CONSTANTS):
                return self._constant(check, check.operand, place, is_wanted)
        return None

    def _kind(self, at: Operand) -> SlotKind:
        return self.claim.kinds[self.claim.variables[at]]

    def _constant(self, check: c.Check, at: Operand, place: Place, is_wanted: bool) -> Value:
        """Writes a test for a constant, or for its value."""
        body, variable = self.body, self.claim.variables[at]
        type, constants = self.scene.types[variable], self.code.constants
        is_float = isinstance(check, _ON_FLOAT_CONSTANTS)
        if is_float and (not type.float_format or type.address_space is not None):
            return truth(False)
        is_by_lane = isinstance(check, c.AreConstants) or variable in dict(place.lanes)
        lanes = self.side.constant(variable)
        others = [] if is_by_lane else [each for each in lanes if each is not lanes[0]]
        facts = [body.compare("eq", each, lanes[0]) for each in others]
        if variable not in constants:
            is_held = body.all_of([is_one_value(body, lane) for lane in lanes])
            facts.append(self._answer(check, Place(), is_held, is_wanted))
        value = self.side.expressions.named(at, place)
        match check:
            case c.ConstantIs(_, number):
                facts += [truth(type.bits <= 64 and fits(number, type.bits))]
                facts += [body.compare("eq", value, number)]
            case c.FloatIs(_, written):
                facts.append(body.compare("eq", value, float_bits(written, type).as_long()))
            case c.IsFloatConstant(_, True):
                facts.append(is_nan(body, body.convert(value, floats(type.element))))
        return body.all_of(facts)

    def _condition(self, condition: c.Condition, place: Place, is_wanted: bool) -> Value:
        body, meaning = self.body, CONDITIONS[condition.name]
        constants = self.side.expressions.at_widest(condition.width, condition.constants, place)
        if condition.row.asks is None:
            return meaning(body, *constants)
        if not is_wanted and self._question(condition) not in self._two_sided:
            return truth(False)
        first = [condition.subject] if isinstance(condition.subject, ComparePredicate) else []
        seen = (self._seen(at, condition) for at in condition.registers)
        facts = [meaning(body, *first, *each, *constants) for each in product(*seen)]
        return self._answer(condition, place, body.all_of(facts), is_wanted)

    def _answer(self, check: c.Check, place: Place, implied: Value, is_wanted: bool) -> Value:
        """Writes a test that may fail even where what it implies is true."""
        if (question := self._question(check)) not in self._two_sided:
            return implied if is_wanted else truth(False)
        what = check.name.removeprefix("GI").lower() if isinstance(check, c.Condition) else "found"
        answer = self.side.inputs.answer((question, place), f"is_{what}")
        self._implied.append(self.body.select(answer, implied, truth(True)))
        return answer

    def _question(self, check: c.Check) -> Hashable:
        """All tests for an integer constant in one register share one search, as do float ones."""
        if isinstance(check, _ON_CONSTANTS) and self.claim.covers(check):
            return self.claim.variables[check.operand], isinstance(check, _ON_FLOAT_CONSTANTS)
        return check

    @cached_property
    def _two_sided(self) -> set[Hashable]:
        """The questions to which the rule wants a yes in one place and a no in another."""
        asked = {(self._question(k), wanted) for k, wanted in _tests(self.claim.open_checks, True)}
        return {question for question, wanted in asked if (question, not wanted) in asked}

    def _lanes(self, at: Operand) -> list[Value]:
        return self.body.lanes(self.body.bits(self.side.register(self.claim.variables[at])))

    def _seen(self, at: Operand, condition: c.Condition) -> list[Value]:
        """What known bits show is also true of the least and the greatest value that they allow."""
        body = self.body
        if condition.name in ON_FLOATS:
            return body.lanes(self.side.register(self.claim.variables[at]))
        if condition.row.asks is Asks.VALUE or at not in self.claim.masked:
            return self._lanes(at)
        zeros, ones = self.side.inputs.known_bits(at)
        return [*self._lanes(at), ones, body.binary("xor", zeros, -1)]
