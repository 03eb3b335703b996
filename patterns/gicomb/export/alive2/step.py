"""One generic instruction as it is written in IR, with what IR leaves to a target."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

from gicomb.export.alive2.body import Body
from gicomb.export.alive2.ir import Value, integers, literal, undef
from gicomb.target.facts import Fact, boolean_facts
from gicomb.target.llt import LLT


class Step(NamedTuple):
    body: Body
    opcode: str
    types: Sequence[LLT]
    """The types of the results in IR."""
    flags: str
    """The instruction's flags as IR spells them, each after a space."""
    holds: Callable[[Fact], bool]
    """Says what the target is like."""
    is_folded: bool = False
    """Whether the matcher computes the result, and so takes 0 for each undefined bit."""

    @property
    def type(self) -> LLT:
        return self.types[0]

    def any_extend(self, a: Value, bits: int) -> Value:
        wide = self.body.resize(a, bits)
        if wide is a or self.is_folded:
            return wide
        high = self.body.binary("and", undef(wide.type), -1 << a.type.bits)
        return self.body.binary("or", wide, high)

    def boolean(self, condition: Value, type: LLT, from_floats: bool = False) -> Value:
        """Widens an `i1` to what a comparison gives on the target."""
        masks, bit_0 = boolean_facts(bool(type.lanes), from_floats)
        if type.bits == 1:
            return condition
        if self._defines_only(bit_0):
            return self.any_extend(condition, type.bits)
        return self.body.resize(condition, type.bits, signed=self.holds(masks))

    def is_true(self, a: Value) -> Value:
        """Narrows a condition to an `i1`, as the target tests it."""
        if a.type.bits == 1 or self.holds(Fact.TESTS_LOWEST_BIT):
            return self.body.resize(a, 1)
        return self.body.compare("ne", a, literal(integers(a.type), 0))

    def is_bit_mask(self, condition: Value) -> bool:
        """Whether the target selects each bit on its own by this condition."""
        if not condition.type.lanes or condition.type.bits == 1:
            return False
        facts = Fact.SELECTS_BY_MASK, Fact.VECTOR_MASKS
        return all(map(self.holds, facts)) and not self._defines_only(Fact.VECTOR_BIT_0)

    def _defines_only(self, bit_0: Fact) -> bool:
        return self.holds(bit_0) and self.holds(Fact.TESTS_LOWEST_BIT)


Counterpart: TypeAlias = Callable[..., Value | Sequence[Value]]
"""Writes an opcode, from a `Step` and its operands, and gives its results. A register or a number
comes as a `Value`, a predicate as its name, and a mask as its entries."""
