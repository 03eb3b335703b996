"""Computes the types, constants and conditions of a candidate, given what its operands hold.

`Scope` reads the operands from a graph, and the fuzzer's `Trial` from the plan of an input.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Self

from gicomb.matcher import checks as c
from gicomb.matcher import values as v
from gicomb.matcher.values import Constant, Operand
from gicomb.rules.builtin_rows import Asks, Operator, Reads, RegisterFacts
from gicomb.rules.integers import truncated
from gicomb.rules.operands import ComparePredicate
from gicomb.simulate.unknowns import Absent, Undecided, every, some
from gicomb.target.instructions import Instruction
from gicomb.target.llt import LLT

_FROM_OPERANDS = (None, Asks.WIDTH, Asks.TYPES, Asks.KNOWN_BITS)
"""The conditions that the types, the numbers and the known bits of their operands decide."""


class Evaluator(ABC):
    """Each method raises `Undecided` if the input lacks what it reads."""

    __slots__ = ()
    lane: int | None
    """The lane that constants and masks are read in."""

    @abstractmethod
    def holds(self, check: c.Check) -> bool: ...

    @abstractmethod
    def type_from(self, type: v.TypeFrom) -> LLT: ...

    @abstractmethod
    def bits(self, operand: Operand) -> int:
        """Gives the width of one lane, which is 64 for an immediate."""

    @abstractmethod
    def lane_of(self, operand: Operand, lane: int | None) -> int:
        """Gives one lane of a constant or a mask, as an unsigned number."""

    @abstractmethod
    def known_bits(self, operand: Operand) -> RegisterFacts: ...

    @abstractmethod
    def in_lanes(self, operands: Iterable[Operand]) -> Sequence[Self] | None:
        """Gives an evaluator for each lane, or None if the operands differ in their number."""

    @abstractmethod
    def subject(self, condition: c.Condition) -> tuple[Instruction | ComparePredicate, ...]:
        """Gives the opcode or the predicate that a condition asks about, if it has one."""

    @abstractmethod
    def asked_truth(self, condition: c.Condition) -> bool:
        """Decides a condition on the target, an analysis, an access or the uses of a register."""

    @abstractmethod
    def asked_number(self, row: Operator, operands: Sequence[Operand], bits: int) -> int:
        """Computes an operator that reads the target, an access or an analysis of sign bits."""

    def asked_type(self, operator: str, sources: Sequence[LLT]) -> LLT | None:
        """Gives a type that the target chooses."""
        raise Undecided

    def length(self, pack: v.Pack) -> int:
        raise Undecided

    def is_true(self, check: c.Condition | c.TypeExists | c.Either | c.InLanes) -> bool:
        """Decides a check that is made of expressions, or of other checks."""
        match check:
            case c.Condition():
                return self.meets(check)
            case c.TypeExists(type):
                return self.computed_type(type) is not None
            case c.Either(cases, negated):
                return some(lambda case: every(self.holds, case), cases) != negated
            case c.InLanes(operands, checks, is_some):
                return hold_in_each(self.in_lanes(operands), checks, is_some)

    def meets(self, condition: c.Condition) -> bool:
        asks, registers = condition.row.asks, condition.registers
        if asks not in _FROM_OPERANDS:
            return self.asked_truth(condition)
        # What holds with no bit known holds with any, so no analysis need be asked.
        if self.holds_of(condition, [RegisterFacts(self.bits(each)) for each in registers]):
            return True
        return asks is Asks.KNOWN_BITS and self.holds_of(condition, map(self.known_bits, registers))

    def holds_of(self, condition: c.Condition, registers: Iterable[RegisterFacts]) -> bool:
        bits = self.width(condition.width)
        return condition.row.holds(bits, *self.arguments(condition, registers, bits))

    def arguments(
        self, condition: c.Condition, registers: Iterable[object], bits: int
    ) -> tuple[object, ...]:
        """Gives all that a condition is applied to, with `registers` standing for its own."""
        numbers = (self.number(each, bits) for each in condition.constants)
        return *self.subject(condition), *registers, *map(self.type, condition.types), *numbers

    def type(self, type: v.Type) -> LLT:
        if isinstance(type, LLT):
            return type
        if isinstance(type, v.TypeFrom):
            return self.type_from(type)
        if (found := self.computed_type(type)) is None:
            raise Absent
        return found

    def computed_type(self, type: v.ComputedType) -> LLT | None:
        """Gives None if there is no such type."""
        sources = [] if type.source is None else [self.type(type.source)]
        if not (compute := type.row.compute):
            return self.asked_type(type.operator, sources)
        return compute(*sources, *([] if type.amount is None else [self.own_number(type.amount)]))

    def width(self, operands: Iterable[Operand], otherwise: int = 64) -> int:
        return max(map(self.bits, operands), default=otherwise)

    def own_number(self, constant: Constant) -> int:
        """Computes a constant that has no place to give it a width."""
        return self.number(constant, self.width(v.widths_of(constant)))

    def number(self, constant: Constant, bits: int) -> int:
        """Computes a constant at a width, as an unsigned number."""
        match constant:
            case int():
                found = constant
            case Operand():
                found = self.lane_of(constant, self.lane)
            case v.LaneOf(operand, at):
                found = self.lane_of(operand, self.own_number(at))
            case v.Length(pack):
                found = self.length(pack)
            case v.Measure(_, type):
                llt, row = self.type(type), constant.row
                found = row.compute(llt.bits if row.reads is Reads.NAMED_WIDTH else llt)
            case v.Choice(checks, then, otherwise):
                found = self.number(then if every(self.holds, checks) else otherwise, bits)
            case v.Computed():
                found = self._computed(constant, bits)
        return truncated(found, bits)

    def _computed(self, constant: v.Computed, bits: int) -> int:
        row, args = constant.row, constant.args
        match row.reads, args:
            case Reads.VALUES, _:
                return row.compute(bits, *(self.number(arg, bits) for arg in args))
            case Reads.OWN_WIDTH | Reads.NAMED_VALUE, _:
                own = self.width(v.operands_in(constant), bits)
                return row.compute(own, *(self.number(arg, own) for arg in args))
            case Reads.NAMED_WIDTH, (Operand() as operand,):
                return row.compute(self.bits(operand))
            case Reads.NAMED_TYPE, (Operand() as operand,):
                return row.compute(self.type(v.TypeFrom(operand)))
            case Reads.KNOWN_BITS, (Operand() as operand,):
                facts = self.known_bits(operand)
                return truncated(row.compute(facts.bits, facts), facts.bits)
            case Reads.LANE, _:
                return row.compute(bits, self.lane or 0)
        return self.asked_number(row, [*v.operands_in(constant)], bits)


def hold_in_each(
    places: Sequence[Evaluator] | None, checks: tuple[c.Check, ...], is_some: bool
) -> bool:
    """Whether checks hold in every lane or element, or in one. None is for counts that differ."""
    combine = some if is_some else every
    return places is not None and combine(lambda place: every(place.holds, checks), places)
