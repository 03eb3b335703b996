"""The bytes that a load or a store reaches, as Z3 terms."""

from typing import NamedTuple

from gicomb.prove.memory_use import MemoryUse
from gicomb.smt import terms
from gicomb.smt.opcodes.accesses import in_whole_bytes, size_of
from gicomb.smt.terms import FALSE, Bits, Bool, both
from gicomb.smt.widths import identity
from gicomb.target.llt import LLT


class Reach(NamedTuple):
    """An access at one assignment of types."""

    use: MemoryUse
    type: LLT
    """The type of its register."""
    size: Bits
    offset: Bits

    @property
    def is_valid(self) -> Bool:
        """Whether the machine verifier accepts the size."""
        if self.use.extends:
            return both(self.size != 0, terms.below(self.size, size_of(self.type)))
        return both(self.size != 0, terms.at_most(self.size, in_whole_bytes(size_of(self.type))))

    @property
    def extends_lanes(self) -> bool:
        return bool(self.type.lanes) and self.use.extends

    @property
    def is_partial_vector(self) -> Bool:
        """Whether it is a plain load or store that is narrower than its vector. LLVM's manual has
        that reach the first lanes, and LLVM's legalizer a part of each lane."""
        is_plain_vector = self.type.lanes and not self.use.extends
        return self.size != size_of(self.type) if is_plain_vector else FALSE

    def is_by_lane(self, source: "Reach") -> bool:
        """Whether each of its lanes has the memory of that lane of a matched access."""
        return not self.use.part and self.type.lanes == source.type.lanes

    def is_like(self, other: "Reach") -> bool:
        """Whether at one size, both have the same bits of their registers in memory."""
        one, another = (
            (each.type.lanes, identity(each.type.bits), each.extends_lanes)
            for each in (self, other)
        )
        return one == another
