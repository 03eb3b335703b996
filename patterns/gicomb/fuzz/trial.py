"""Tries a rule's wishes on the types and numbers that are planned for an input.

A wish is a check that the shape of the input does not settle, such as a condition on a constant.
A trial only steers the generator. Whether the rule fires is for its real matcher to say.
"""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import NamedTuple

from gicomb.fuzz.shapes import Shape
from gicomb.matcher import checks as c
from gicomb.matcher import values as v
from gicomb.matcher.values import Constant, Operand, Path
from gicomb.rules.builtin_rows import Asks, Operator, Reads, RegisterFacts
from gicomb.rules.builtins import ACCESS_BITS
from gicomb.rules.integers import truncated
from gicomb.rules.operands import ComparePredicate
from gicomb.simulate.analyses import facts_of_numbers
from gicomb.simulate.evaluator import Evaluator
from gicomb.simulate.graph import Value
from gicomb.simulate.unknowns import Absent, Undecided
from gicomb.target.instructions import Instruction
from gicomb.target.llt import LLT
from gicomb.target.opcodes import row_of
from gicomb.target.rows import Trait


class Known(NamedTuple):
    """The bits of a register that an analysis is to find."""

    zeros: int
    ones: int


class Trial(Evaluator):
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
        self.lane = None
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

    def fails(self, wish: c.Check) -> bool:
        """A wish does not fail if it depends on the target, or on what is left to chance."""
        try:
            return not self.holds(wish)
        except Undecided:
            return False

    def holds(self, check: c.Check) -> bool:
        match check:
            case c.Condition() | c.TypeExists() | c.Either() | c.InLanes():
                try:
                    return self.is_true(check)
                except Absent:
                    return False
            case c.TypeIs(at, llt):
                return llt.accepts(self._type_at(at))
            case c.ShapeIs(at, shapes):
                return bool(self._type_at(at).shape & shapes)
            case c.SameType(one, other):
                return self._type_at(one) == self._type_at(other)
            case c.ConstantIs(at, number):
                return self._lanes(at) == [truncated(number, self.bits(at))]
        raise Undecided

    def number(self, constant: Constant, bits: int) -> int:
        self.seen.append(number := super().number(constant, bits))
        return number

    def _type_at(self, operand: Operand) -> LLT:
        if not (value := self.value(operand)) or value not in self.types:
            raise Undecided
        return self.types[value]

    def type_from(self, type: v.TypeFrom) -> LLT:
        return self._type_at(type.operand).derive(type.how)

    def bits(self, operand: Operand) -> int:
        return self._type_at(operand).bits

    def _lanes(self, operand: Operand) -> list[int]:
        """Gives one number for a splat."""
        value = self.value(operand)
        if value and isinstance(lanes := self.plan.get(value), list):
            return lanes
        if value and isinstance(value.literal, int):
            return [truncated(value.literal, self.bits(operand))]
        raise Undecided

    def lane_of(self, operand: Operand, lane: int | None) -> int:
        lanes = self._lanes(operand)
        if not lane or len(lanes) == 1:
            return lanes[0]
        if lane >= len(lanes):
            raise Absent
        return lanes[lane]

    def in_lanes(self, operands: Iterable[Operand]) -> "list[Trial]":
        count = max((len(self._lanes(each)) for each in operands), default=1)
        trials = [copy(self) for _ in range(count)]
        for lane, trial in enumerate(trials):
            trial.lane = lane
        return trials

    def known_bits(self, operand: Operand) -> RegisterFacts:
        bits, value = self.bits(operand), self.value(operand)
        if value and isinstance(known := self.plan.get(value), Known):
            return RegisterFacts(bits, zeros=known.zeros, ones=known.ones)
        return facts_of_numbers(bits, self._lanes(operand))

    def subject(self, condition: c.Condition) -> tuple[Instruction | ComparePredicate, ...]:
        if isinstance(condition.subject, v.Chosen | v.PredicateFrom):
            raise Undecided
        return () if condition.subject is None else (condition.subject,)

    def asked_truth(self, condition: c.Condition) -> bool:
        if condition.row.asks is Asks.TARGET and self._is_native:
            made = (self.type(each) for each in condition.types if isinstance(each, v.ComputedType))
            if any(each.bits.bit_count() > 1 for each in made):
                return False
        raise Undecided

    def asked_number(self, row: Operator, operands: Sequence[Operand], bits: int) -> int:
        if row.reads is Reads.VALUE:
            return sign_bits(self.known_bits(operands[0]))
        if row is ACCESS_BITS and operands[0].instruction in self._accesses:
            return self._accesses[operands[0].instruction]
        raise Undecided


def sign_bits(facts: RegisterFacts) -> int:
    """Counts the top bits that are known to be alike."""
    others = (truncated(~mask, facts.bits).bit_length() for mask in (facts.zeros, facts.ones))
    return max(1, facts.bits - min(others))
