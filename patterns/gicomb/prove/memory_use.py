"""How an instruction of a claim uses memory."""

from typing import NamedTuple

from gicomb.matcher.values import Constant, Operand, Path, Temp
from gicomb.smt import terms
from gicomb.smt.opcodes.accesses import in_whole_bytes, size_of
from gicomb.smt.terms import FALSE, Bits, Bool, both
from gicomb.smt.widths import identity
from gicomb.target.llt import LLT
from gicomb.target.opcodes import OPCODES
from gicomb.target.rows import Trait


class Source(NamedTuple):
    """The memory operand of a matched load or store."""

    path: Path
    address: Operand
    contents: Operand
    """A variable with the type of the access's register. For a load it is one more input, which is
    what memory holds. For a store it is the root's result, which is what memory then holds."""
    is_simple: bool
    """Whether a guard shows that the access is neither volatile nor atomic."""
    is_current: bool
    """Whether memory is the same at the access as it is just before the root."""
    twins: tuple[Operand, ...] = ()
    """The `contents` of the earlier loads that read the same memory through the same register."""


class MemoryUse(NamedTuple):
    """A matched or built load or store."""

    opcode: str
    register: Operand | Temp
    address: Operand | Temp
    source: Source
    part: tuple[Constant, Constant] | None = None
    """If it has only a part of the memory operand, these are its bits and its offset in bytes."""
    is_suited: bool = True
    """Whether it is matched, or a guard shows that its size is valid."""

    @property
    def is_store(self) -> bool:
        return Trait.STORE in OPCODES[self.opcode].traits

    @property
    def extends(self) -> bool:
        return Trait.EXTENDS in OPCODES[self.opcode].traits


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
