"""The model of MIR: instructions, blocks, functions and modules. Equality ignores their spans."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import attrs

from gicomb.mir.layout import DataLayout
from gicomb.mir.operands import BlockRef, MemoryOperand, Operand, Register
from gicomb.source.files import Span
from gicomb.target.llt import LLT


@attrs.define
class Instruction:
    defs: tuple[Register, ...]
    """The registers before the `=`."""
    opcode: str
    operands: tuple[Operand, ...] = ()
    flags: tuple[str, ...] = ()
    """The flags as MIR spells them: `nsw`, `nnan`, `frame-setup`."""
    attachments: tuple[str, ...] = ()
    """The items after the operands, such as `debug-location !7`."""
    memory: tuple[MemoryOperand, ...] = ()
    bundle: str = ""
    """This is `{` on the instruction that opens a bundle, and `}` on the last one in it."""
    span: Span | None = attrs.field(default=None, eq=False, repr=False)

    @property
    def is_phi(self) -> bool:
        return self.opcode in ("G_PHI", "PHI")

    @property
    def is_debug(self) -> bool:
        return self.opcode.startswith("DBG_")

    @property
    def identity(self) -> tuple[str, ...]:
        """The opcode and the results, which stay the same when a rule only edits operands."""
        return self.opcode, *(register.name for register in self.defs)

    @property
    def written(self) -> list[Register]:
        """All the registers that the instruction defines, implicit ones included."""
        return [*self.defs, *(o for o in self.operands if type(o) is Register and o.is_written)]

    @property
    def read(self) -> list[Register]:
        return [o for o in self.operands if type(o) is Register and not o.is_written]

    @property
    def targets(self) -> list[int]:
        """The numbers of the blocks that the instruction names."""
        return [o.number for o in self.operands if type(o) is BlockRef]

    @property
    def incoming(self) -> list[tuple[Register, int]]:
        """The values of a phi, each with the number of the block that it comes from."""
        return list(zip(self.read, self.targets, strict=False))

    def __str__(self) -> str:
        text = f"{', '.join(map(str, self.defs))} = " if self.defs else ""
        text += " ".join([*self.flags, self.opcode])
        if self.operands or self.attachments:
            text += " " + ", ".join([*map(str, self.operands), *self.attachments])
        return text + (f" :: {', '.join(map(str, self.memory))}" if self.memory else "")


class Successor(NamedTuple):
    block: int
    weight: int | None = None


@attrs.define
class Block:
    number: int
    name: str = ""
    """The name of the IR block that this was translated from."""
    attributes: str = ""
    """The text in parentheses after the name, such as `landing-pad, align 16`."""
    successors: list[Successor] | None = None
    """This is None where the successors must be inferred from the branches."""
    live_ins: list[str] = attrs.Factory(list)
    instructions: list[Instruction] = attrs.Factory(list)
    span: Span | None = attrs.field(default=None, eq=False, repr=False)

    @property
    def is_landing_pad(self) -> bool:
        return "landing-pad" in self.attributes


class Definition(NamedTuple):
    block: Block
    position: int

    @property
    def instruction(self) -> Instruction:
        return self.block.instructions[self.position]


@attrs.define(slots=False)
class Function:
    """The blocks of a function must not change once `definitions` or `types` has been read."""

    name: str
    blocks: list[Block]
    properties: dict[str, str] = attrs.Factory(dict)
    """The YAML of each key but `name` and `body`, such as `legalized` and `stack`."""
    comments: tuple[str, ...] = attrs.field(default=(), eq=False)
    """Lines to print above the function. The reader keeps none."""

    def is_marked(self, key: str) -> bool:
        """Whether a property such as `legalized` is true."""
        return self.properties.get(key, "").split()[1:2] == ["true"]

    @property
    def instructions(self) -> Iterator[Instruction]:
        return (instruction for block in self.blocks for instruction in block.instructions)

    def instructions_not_in(self, other: "Function") -> list[Instruction]:
        kept = {*map(str, other.instructions)}
        return [each for each in self.instructions if str(each) not in kept]

    def lines_not_in(self, other: "Function") -> list[str]:
        """Gives the text of each instruction that the other function does not have."""
        return [*map(str, self.instructions_not_in(other))]

    @cached_property
    def definitions(self) -> dict[str, Definition]:
        """Where each virtual register is defined, whether that is before or after its uses."""
        return {
            register.name: Definition(block, position)
            for block in self.blocks
            for position, instruction in enumerate(block.instructions)
            for register in instruction.written
            if register.is_virtual
        }

    @cached_property
    def types(self) -> dict[str, LLT]:
        """The type of each virtual register that has one."""
        return {
            operand.name: operand.type
            for instruction in self.instructions
            for operand in instruction.defs + instruction.operands
            if type(operand) is Register and operand.type
        }


@attrs.define
class Module:
    ir: str | None
    """The LLVM IR that the functions belong to."""
    functions: list[Function]
    layout: DataLayout = DataLayout()  # noqa: RUF009 (immutable)
    triple: str = ""
