"""How checks and actions refer to matched instructions, operands, types and constants."""

from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from gicomb.rules.rule import Derivation
from gicomb.source.files import Span
from gicomb.target.llt import LLT

Path: TypeAlias = tuple[int, ...]
"""A matched instruction: the operands whose defs lead to it from the root, ignoring copies.

It depends on no rule's names, so rules that look at the same instruction call it the same.
"""

ROOT: Path = ()


class Operand(NamedTuple):
    instruction: Path
    position: int
    """As in `MachineInstr::getOperand`, or -1 for the last, where a pack comes before it."""

    @property
    def definition(self) -> Path:
        return (*self.instruction, self.position)


class Pack(NamedTuple):
    """The operands from `start` on: to the end, or, for a pack of results, to the last result."""

    instruction: Path
    start: int
    are_defs: bool

    @property
    def first(self) -> Operand:
        return Operand(self.instruction, self.start)


class Temp(NamedTuple):
    """A register that a rewrite makes."""

    number: int


class TypeFrom(NamedTuple):
    operand: Operand
    how: Derivation = "same"


Type: TypeAlias = LLT | TypeFrom


class Computed(NamedTuple):
    """An operator of `OPERATORS` on constants, all at the width of the place that it stands in.

    An operand's value is zero-extended or truncated to that width, but `GISExt` sign-extends it,
    and a literal is sign-extended. Arithmetic wraps. A shift by the width or more gives 0 or the
    sign; `x / 0` has all bits set, and `x % 0` is x, as in SMT-LIB. `GILog2` rounds down and gives
    -1 for 0. `GICtlz` and `GICttz` give the width for 0. `GIWidthOf` gives the bits of one lane.

    The operand of one of `COUNTS` is instead as wide as the widest of `operands_in` it, if it has
    any. The count is then truncated or extended, and -1 stays -1.
    """

    operator: str
    args: "tuple[Constant, ...]"


Constant: TypeAlias = int | Operand | Computed
"""An integer: a literal, the value of a matched constant or immediate, or one computed."""


class Local(NamedTuple):
    """What a `${name}` may mean besides an operand or a register."""

    kind: Literal["instruction", "data", "built"]
    key: Path | str | int
    """The instruction, the name of the match data, or the position among the built instructions."""


class Code(NamedTuple):
    """The user's C++, with each `${name}` resolved for one candidate."""

    pieces: tuple[str | Operand | Pack | Temp | Local, ...]
    span: Span


def operands_in(constant: Constant) -> Iterator[Operand]:
    return (leaf for leaf in leaves_of(constant) if isinstance(leaf, Operand))


def leaves_of(constant: Constant, apart_from: str = "") -> Iterator[int | Operand]:
    """The literals and operands of a constant, but for those under one operator."""
    if not isinstance(constant, Computed):
        yield constant
    elif constant.operator != apart_from:
        for arg in constant.args:
            yield from leaves_of(arg, apart_from)
