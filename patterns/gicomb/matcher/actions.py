"""What a candidate does once it has matched."""

from typing import NamedTuple, TypeAlias

import attrs

from gicomb.matcher.values import Code, Constant, Operand, Pack, Path, Temp, Type
from gicomb.rules.operands import ComparePredicate, FloatLiteral
from gicomb.target.instructions import CONSTANT_OPCODES, Instruction
from gicomb.target.llt import LLT


class CopiedFlags(NamedTuple):
    source: Path
    kept: tuple[str, ...]
    """Of `VALUE_FLAGS`, only these are copied: those with a meaning for both opcodes."""


class Flags(NamedTuple):
    """A new instruction has the root's flags, less `POISON_FLAGS` and those `withheld`; then the
    `copied` flags and those in `set` are added; then those in `cleared` are taken away."""

    copied: tuple[CopiedFlags, ...] = ()
    set: tuple[str, ...] = ()
    cleared: tuple[str, ...] = ()
    withheld: tuple[str, ...] = ()

    @property
    def sources(self) -> tuple[Path, ...]:
        """The instructions whose flags are copied."""
        return tuple(each.source for each in self.copied)


class Immediate(NamedTuple):
    value: Constant
    type: Type | None
    """The immediate is as wide as one lane of this type. With no type, it is a plain 64-bit one."""

    def __str__(self) -> str:
        return str(self.value)


@attrs.frozen(slots=False, repr=False)
class NewRegister:
    temp: Temp
    type: Type
    peers: tuple[Operand, ...] = ()
    """For a float constant, the matched registers of its format. If LLVM gives one of them a kind
    that `type` lacks, such as `bf16` for `s16`, the new register has that kind."""


@attrs.frozen(slots=False, repr=False)
class BuildConstant:
    """Defines a register as a constant as wide as its type, or as a splat if that is a vector."""

    result: Operand | Temp
    value: Constant | FloatLiteral
    is_float: bool
    """Whether the constant is a `G_FCONSTANT`. An integer `value` then gives its bits."""
    flags: Flags | None
    """These are None for a literal in a register's place, which may reuse a constant."""

    @property
    def opcode(self) -> str:
        return CONSTANT_OPCODES[self.is_float]


@attrs.frozen(slots=False, repr=False)
class Build:
    """Puts a new instruction before the root. A matched operand among `defs` is the root's."""

    instruction: Instruction
    defs: tuple[Operand | Pack | Temp, ...]
    uses: tuple[Operand | Pack | Temp | Immediate | ComparePredicate, ...]
    flags: Flags
    memory: tuple[Path, ...]
    """The matched instructions whose memory operands the new instruction gets."""


@attrs.frozen(slots=False, repr=False)
class Replace:
    """Replaces every use of a result of the root. Later reads of `old` see `new`."""

    old: Operand
    new: Operand | Temp


Action: TypeAlias = NewRegister | BuildConstant | Build | Replace


class Rewrite(NamedTuple):
    """A rewrite makes fresh match data, runs the match code, the actions and the apply code, and
    erases the root. If match or apply code returns false, the next candidate is tried."""

    match_data: tuple[tuple[str, Code], ...]
    """The name and the C++ type of each variable of match data."""
    match_code: tuple[Code, ...]
    actions: tuple[Action, ...]
    apply_code: tuple[Code, ...]
    erases_root: bool
    """Whether the matcher erases the root. An apply that is all C++ must do that itself."""

    @property
    def builds(self) -> bool:
        """Whether patterns build any instruction, as opposed to only replacing registers."""
        return any(not isinstance(action, Replace) for action in self.actions)

    @property
    def needs_kinds(self) -> bool:
        """Whether it makes a register, such as a `bf16`, that LLVM cannot have with kinds off."""
        made = (action.type for action in self.actions if isinstance(action, NewRegister))
        return any(isinstance(type, LLT) and type.needs_kind for type in made)
