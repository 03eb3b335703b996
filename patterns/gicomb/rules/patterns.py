"""The Pattern hierarchy: everything that can stand in a `match`, an `apply` or a PatFrag."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import attrs

from gicomb.rules.builtins import Builtin
from gicomb.rules.operands import InstructionOperand, dag_text
from gicomb.source.files import Span
from gicomb.tablegen.values import Record
from gicomb.target.instructions import Instruction, Slot


class Reference(NamedTuple):
    """A name, and where it is written, with its `$` or `${ }`."""

    name: str
    span: Span


@attrs.define(eq=False, repr=False, slots=False)
class Pattern:
    span: Span
    label: Reference | None
    """The `:$name` that is written after the pattern. A pattern's `str` leaves it out."""


@attrs.define(eq=False, repr=False, slots=False)
class AnyOpcodePattern(Pattern):
    """`(wip_match_opcode G_ADD, G_SUB)`."""

    instructions: dict[Instruction, Span]

    def __str__(self) -> str:
        return dag_text("wip_match_opcode", (each.name for each in self.instructions))


@attrs.define(eq=False, repr=False, slots=False)
class CXXPattern(Pattern):
    """The user's C++. `span` is the text between its brackets or quotes."""

    pieces: tuple[str | Reference, ...]
    """The code as plain text, with its escapes resolved, between references for each `${name}`."""
    bare: tuple[Reference, ...] = ()
    """Each `$name` without braces. The C++ gets it unchanged, which may be a mistake."""

    @property
    def references(self) -> Iterator[Reference]:
        return (piece for piece in self.pieces if isinstance(piece, Reference))

    def __str__(self) -> str:
        code = "".join(p if isinstance(p, str) else f"${{{p.name}}}" for p in self.pieces)
        return f"[{{ {' '.join(code.split())} }}]"


@attrs.define(eq=False, repr=False, slots=False)
class MIFlagsInfo:
    """`(MIFlags $copied, Set, (not Cleared))`. Flags go by their names in `MachineInstr`."""

    span: Span
    set: dict[str, Span] = attrs.Factory(dict)
    cleared: dict[str, Span] = attrs.Factory(dict)
    copied: list[Reference] = attrs.Factory(list)

    def __str__(self) -> str:
        cleared = [dag_text("not", self.cleared)] if self.cleared else []
        return dag_text("MIFlags", [*(f"${c.name}" for c in self.copied), *self.set, *cleared])


@attrs.define(eq=False, repr=False, slots=False)
class InstructionPattern(Pattern):
    """`(operator defs..., uses...)`."""

    operator: str
    operator_span: Span
    operands: list[InstructionOperand]

    @property
    def defs(self) -> list[InstructionOperand]:
        return [operand for operand in self.operands if operand.is_def]

    def __str__(self) -> str:
        return dag_text(self.operator, self.operands)


@attrs.define(eq=False, repr=False, slots=False)
class CodeGenInstructionPattern(InstructionPattern):
    """An instruction or an intrinsic."""

    instruction: Instruction
    slots: tuple[Slot, ...]
    """What each of `operands` holds."""
    flags: MIFlagsInfo | None = None
    with_slots: list[tuple[InstructionOperand, Slot]] = attrs.field(init=False)
    """Each operand with its slot. A wrong count of operands is reported before this is read."""

    def __attrs_post_init__(self) -> None:
        self.with_slots = [*zip(self.operands, self.slots, strict=False)]

    def __str__(self) -> str:
        return dag_text(self.operator, [*self.operands, *filter(None, [self.flags])])


@attrs.define(eq=False, repr=False, slots=False)
class BuiltinPattern(InstructionPattern):
    builtin: Builtin


class Parameter(NamedTuple):
    name: str
    kind: Literal["root", "gi_mo", "gi_imm"]
    is_out: bool
    span: Span


@attrs.define(eq=False, repr=False, slots=False)
class PatFrag:
    """A `GICombinePatFrag` that has no errors."""

    record: Record
    parameters: tuple[Parameter, ...]
    """The parameters in `outs`, followed by those in `ins`."""
    alternatives: list[list[Pattern]]
    count: int
    """The number of alternatives once the PatFrags inside this one are expanded."""
    size: int
    """The number of patterns in the largest expanded alternative."""
    root: int | None
    """The position of the `root` parameter, or None if the PatFrag holds only conditions."""


@attrs.define(eq=False, repr=False, slots=False)
class PatFragPattern(InstructionPattern):
    """A use of a PatFrag."""

    fragment: PatFrag
