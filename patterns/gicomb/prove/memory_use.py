"""How an instruction of a claim uses memory."""

from typing import NamedTuple

from gicomb.matcher.values import Constant, Operand, Path, Temp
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
