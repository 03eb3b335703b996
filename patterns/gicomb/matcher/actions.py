"""What a candidate does once it has matched."""

from typing import NamedTuple, TypeAlias

import attrs

from gicomb.matcher.values import (
    Chosen,
    Code,
    Constant,
    Element,
    Operand,
    Pack,
    Path,
    PredicateFrom,
    Temp,
    TempPack,
    Type,
)
from gicomb.rules.operands import ComparePredicate, FloatLiteral
from gicomb.target.instructions import CONSTANT_OPCODES, Instruction
from gicomb.target.llt import LLT


class CopiedFlags(NamedTuple):
    source: Path
    kept: tuple[str, ...]
    """Of `VALUE_FLAGS`, only these are copied: those with a meaning for both opcodes."""


class Flags(NamedTuple):
    """A new instruction has the root's flags, less `POISON_FLAGS` and those `withheld`; then the
    `copied` and `shared` flags and those in `set` are added; then those in `cleared` are taken
    away."""

    copied: tuple[CopiedFlags, ...] = ()
    set: tuple[str, ...] = ()
    cleared: tuple[str, ...] = ()
    withheld: tuple[str, ...] = ()
    shared: tuple[tuple[CopiedFlags, ...], ...] = ()
    """Each group gives the flags that every instruction in it would give if it were copied."""
    inherits: bool = True
    """If this is false, nothing comes from the root unasked."""

    @property
    def copies(self) -> list[CopiedFlags]:
        """Those that are `copied`, and those of each `shared` group."""
        return [each for group in (self.copied, *self.shared) for each in group]

    @property
    def sources(self) -> tuple[Path, ...]:
        """The instructions whose flags are copied."""
        return tuple(each.source for each in self.copies)


class Immediate(NamedTuple):
    value: Constant
    type: Type | None
    """The immediate is as wide as one lane of this type. With no type, it is a plain 64-bit one."""

    def __str__(self) -> str:
        return str(self.value)


@attrs.frozen(slots=False)
class Mask:
    """A shuffle's mask with an entry for each lane of the result, computed at 64 bits.

    An entry that names no lane of the sources becomes -1.
    """

    value: Constant
    lanes: tuple[Operand, ...]
    """The masks and constants that `value` reads lane by lane. Each has the result's lanes."""


class Resized(NamedTuple):
    """The opcode that changes the width of a lane: an extension, a `G_TRUNC` or a `COPY`.

    Of the flags that are set or copied, it gets those that have a meaning for that opcode.
    """

    extension: Instruction | Chosen
    truncation: Instruction
    copy: Instruction
    result: Type
    source: Type


@attrs.frozen(slots=False)
class Access:
    """A part of the memory that a matched load or store reaches. Checks show that it is within."""

    source: Path
    bits: Constant
    offset: Constant
    """The bytes from the start of the matched access. Both numbers are computed at 64 bits."""


Use: TypeAlias = (
    Operand | Pack | Element | Temp | TempPack | Immediate | Mask | ComparePredicate | PredicateFrom
)


@attrs.frozen(slots=False, repr=False)
class NewRegister:
    temp: Temp
    type: Type
    peers: tuple[Operand, ...] = ()
    """For a float constant, the matched registers of its format. If LLVM gives one of them a kind
    that `type` lacks, such as `bf16` for `s16`, the new register has that kind."""
    name: str | None = attrs.field(default=None, eq=False)
    """The rule's name for the register. It is only for people to read."""


@attrs.frozen(slots=False, repr=False)
class BuildConstant:
    """Defines a register as a constant as wide as its type, or as a splat if that is a vector."""

    result: Operand | Temp
    value: Constant | FloatLiteral
    is_float: bool
    """Whether the constant is a `G_FCONSTANT`. An integer `value` then gives its bits."""
    flags: Flags | None
    """These are None for a literal in a register's place, which may reuse a constant."""
    lanes: tuple[Operand, ...] = ()
    """The constants and masks that `value` reads lane by lane. Each has the result's lanes."""
    by_lane: bool = False
    """Whether the lanes of the result may differ, as `lanes` or `GIIndex` makes them."""

    @property
    def opcode(self) -> str:
        return CONSTANT_OPCODES[self.is_float]


@attrs.frozen(slots=False, repr=False, cache_hash=True)
class Build:
    """Puts a new instruction before the root. A matched operand among `defs` is the root's."""

    instruction: Instruction
    """The opcode. If there is a `choice`, this is one of those that it may give."""
    defs: tuple[Operand | Pack | Temp | TempPack, ...]
    uses: tuple[Use, ...]
    flags: Flags
    memory: tuple[Path, ...]
    """The matched instructions whose memory operands the new instruction gets."""
    choice: Chosen | Resized | None = None
    access: Access | None = None
    """If this is given, it is the only memory operand, and `memory` is empty."""
    folded: bool = False
    """Whether the constants that the instruction would give are built in its place. Each register
    in `uses` is then a matched constant, and a `Folds` guard has passed."""


@attrs.frozen(slots=False, repr=False)
class Replace:
    """Replaces every use of a result of the root. Later reads of `old` see `new`."""

    old: Operand
    new: Operand | Element | Temp


@attrs.frozen(slots=False, repr=False)
class ForEach:
    """Runs the actions once for each element of some packs, which have one length.

    In the actions, the `first` operand of each pack stands for its element, and a register that an
    earlier `ForEach` made stands for the one that it made for that element. Loops do not nest.
    """

    packs: tuple[Pack, ...]
    actions: "tuple[Action, ...]"


Action: TypeAlias = NewRegister | BuildConstant | Build | Replace | ForEach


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
    reuses: bool = False
    """Whether instructions are built in their written order through the pass's builder, which may
    fold one on constants or give an equal one that the block has already."""

    @property
    def single_actions(self) -> list[Action]:
        """The actions, with each `ForEach` replaced by one round of it."""
        single: list[Action] = []
        for action in self.actions:
            single += action.actions if isinstance(action, ForEach) else (action,)
        return single

    @property
    def builds(self) -> bool:
        """Whether patterns build any instruction, as opposed to only replacing registers."""
        return not {Replace}.issuperset(map(type, self.single_actions))

    @property
    def needs_kinds(self) -> bool:
        """Whether it makes a register, such as a `bf16`, that LLVM cannot have with kinds off."""
        made = (action.type for action in self.single_actions if isinstance(action, NewRegister))
        return any(isinstance(type, LLT) and type.needs_kind for type in made)
