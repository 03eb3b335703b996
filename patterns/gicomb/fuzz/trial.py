"""Tries a rule's wishes on the types and numbers that are planned for an input.

This only steers the generator. Whether the rule fires is for its real matcher to say.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from gicomb.fuzz.shapes import Shape
from gicomb.matcher import checks as c
from gicomb.matcher import values as v
from gicomb.matcher.values import Constant, Operand, Path
from gicomb.rules.builtin_rows import Asks, Reads, RegisterFacts
from gicomb.rules.builtins import ACCESS_BITS
from gicomb.rules.integers import truncated
from gicomb.simulate.graph import Value
from gicomb.target.llt import LLT
from gicomb.target.opcodes import row_of
from gicomb.target.rows import Trait

_DECIDED = (None, Asks.WIDTH, Asks.TYPES, Asks.KNOWN_BITS)


class Known(NamedTuple):
    """The bits of a register that an analysis is to find."""

    zeros: int
    ones: int


class _Unknown(Exception):
    """The plan does not say."""


class _Fails(Exception):
    """An index is out of range, or there is no such type."""


class Trial:
    def __init__(
        self,
        shape: Shape,
        types: Mapping[Value, LLT],
        accesses: Mapping[Path, int],
        is_native: bool,
    ) -> None:
        """`accesses` has the bits that each load or store moves. In a native input, the target is
        taken to refuse a computed type of an odd width."""
        self.shape, self.types, self._accesses, self._is_native = shape, types, accesses, is_native
        self.plan: dict[Value, list[int] | Known] = {}
        """The lanes of each constant, immediate and mask, and the known bits of other registers."""
        self.seen: list[int] = []
        """Every number that has been computed. They are good guesses for the constants."""
        self._values: dict[Operand, Value | None] = {}

    def value(self, operand: Operand) -> Value | None:
        """Finds an operand. The result of a `G_CONSTANT` stands for its immediate."""
        if operand not in self._values:
            value = self.shape.value_at(operand)
            source = value and value.source
            is_constant = source and Trait.CONSTANT in row_of(source.opcode).traits
            self._values[operand] = source[1] if source and is_constant else value
        return self._values[operand]

    def holds(self, check: c.Check, lane: int = 0) -> bool | None:
        """Gives None if that depends on the target, or on what the plan leaves to chance."""
        try:
            return self._holds(check, lane)
        except _Unknown:
            return None
        except _Fails:
            return False

    def _all_hold(self, checks: Iterable[c.Check], lane: int) -> bool | None:
        result: bool | None = True
        for check in checks:
            if (holds := self.holds(check, lane)) is False:
                return False
            result = result and holds
        return result

    def _holds(self, check: c.Check, lane: int) -> bool | None:
        match check:
            case c.Condition(_, registers, constants, width, types, subject):
                if check.row.asks is Asks.TARGET and self._is_native:
                    made = (self._type(each) for each in types if isinstance(each, v.ComputedType))
                    return False if any(each.bits.bit_count() > 1 for each in made) else None
                if check.row.asks not in _DECIDED:
                    return None
                bits, wants_bits = self._widest(width, 64), check.row.asks is Asks.KNOWN_BITS
                facts = [
                    self._facts(at) if wants_bits else RegisterFacts(self._widest([at], 64))
                    for at in registers
                ]
                numbers = [self._number(each, bits, lane) for each in constants]
                given = (*filter(None, [subject]), *facts, *map(self._type, types), *numbers)
                return check.row.holds(bits, *given)
            case c.Either(cases, negated):
                found = {self._all_hold(case, lane) for case in cases}
                return None if None in found and True not in found else (True in found) != negated
            case c.InLanes(operands, checks, some):
                lanes = max(len(self._lanes(each)) for each in operands)
                found = {self._all_hold(checks, each) for each in range(lanes)}
                return some if some in found else None if None in found else not some
            case c.TypeExists(computed):
                return bool(self._type(computed))
            case c.TypeIs(at, llt):
                return llt.accepts(self._type(v.TypeFrom(at)))
            case c.ShapeIs(at, shapes):
                return bool(self._type(v.TypeFrom(at)).shape & shapes)
            case c.SameType(one, other):
                return self._type(v.TypeFrom(one)) == self._type(v.TypeFrom(other))
            case c.ConstantIs(at, number):
                return self._lanes(at) == [truncated(number, self._widest([at], 64))]
        return None

    def _type(self, type: v.Type) -> LLT:
        match type:
            case v.TypeFrom(operand, how):
                if not (value := self.value(operand)) or value not in self.types:
                    raise _Unknown
                return self.types[value].derive(how)
            case v.ComputedType(_, source, amount):
                if not type.row.compute or source is None:
                    raise _Unknown
                amounts = [] if amount is None else [self._index(amount)]
                if not (made := type.row.compute(self._type(source), *amounts)):
                    raise _Fails
                return made
        return type

    def _widest(self, operands: Iterable[Operand], otherwise: int) -> int:
        return max((self._type(v.TypeFrom(each)).bits for each in operands), default=otherwise)

    def _lanes(self, operand: Operand) -> list[int]:
        value = self.value(operand)
        if value and isinstance(lanes := self.plan.get(value), list):
            return lanes
        if value and isinstance(value.literal, int):
            return [truncated(value.literal, self._widest([operand], 64))]
        raise _Unknown

    def _facts(self, operand: Operand) -> RegisterFacts:
        bits, value = self._widest([operand], 64), self.value(operand)
        if value and isinstance(known := self.plan.get(value), Known):
            return RegisterFacts(bits, zeros=known.zeros, ones=known.ones)
        zeros = ones = truncated(-1, bits)
        for number in self._lanes(operand):
            zeros, ones = zeros & ~number, ones & number
        return RegisterFacts(bits, zeros=zeros, ones=ones)

    def _index(self, constant: Constant) -> int:
        return self._number(constant, self._widest(v.widths_of(constant), 64), 0)

    def _number(self, constant: Constant, bits: int, lane: int) -> int:
        match constant:
            case int():
                number = constant
            case Operand():
                lanes = self._lanes(constant)
                number = lanes[lane % len(lanes)]
            case v.LaneOf(operand, at):
                lanes, index = self._lanes(operand), self._index(at)
                if index >= max(len(lanes), self._type(v.TypeFrom(operand)).lanes):
                    raise _Fails
                number = lanes[index % len(lanes)]
            case v.Choice(checks, then, otherwise):
                if (holds := self._all_hold(checks, lane)) is None:
                    raise _Unknown
                number = self._number(then if holds else otherwise, bits, lane)
            case v.Measure(_, type):
                found = self._type(type)
                is_whole = constant.row.reads is Reads.NAMED_TYPE
                number = constant.row.compute(found if is_whole else found.bits)
            case v.Computed():
                number = self._computed(constant, bits, lane)
            case _:
                raise _Unknown
        self.seen.append(truncated(number, bits))
        return self.seen[-1]

    def _computed(self, constant: v.Computed, bits: int, lane: int) -> int:
        row, names = constant.row, list(v.operands_in(constant))
        match row.reads:
            case Reads.VALUES | Reads.OWN_WIDTH | Reads.NAMED_VALUE:
                own = bits if row.reads is Reads.VALUES else self._widest(names, bits)
                return row.compute(own, *(self._number(x, own, lane) for x in constant.args))
            case Reads.NAMED_WIDTH | Reads.NAMED_TYPE:
                return self._number(v.Measure(row.name, v.TypeFrom(names[0])), bits, lane)
            case Reads.KNOWN_BITS:
                facts = self._facts(names[0])
                return truncated(row.compute(facts.bits, facts), facts.bits)
            case Reads.VALUE:
                return sign_bits(self._facts(names[0]))
            case Reads.LANE:
                return row.compute(bits, lane)
            case Reads.ACCESS if row is ACCESS_BITS and names[0].instruction in self._accesses:
                return self._accesses[names[0].instruction]
        raise _Unknown


def sign_bits(facts: RegisterFacts) -> int:
    """Counts the top bits that are known to be alike."""
    others = (truncated(~mask, facts.bits).bit_length() for mask in (facts.zeros, facts.ones))
    return max(1, facts.bits - min(others))
