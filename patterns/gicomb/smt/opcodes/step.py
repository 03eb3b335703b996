"""The form of an entry in the table of opcodes, and what an entry is given."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from gicomb.smt.machine import Machine, Value
from gicomb.smt.terms import FALSE, Bits, Bool, both, truth
from gicomb.target.llt import LLT

Argument: TypeAlias = Value | int | Bits | tuple[int | Bits, ...]
"""A register; an immediate, as an int or as 64 bits; the bits of the constant on a `G_CONSTANT` or
`G_FCONSTANT`; a `predicate`; or a shuffle mask, as a tuple of immediates."""

Flags: TypeAlias = Mapping[str, Bool | bool]
"""By their names in C++, such as `NoSWrap`. One that is missing is not set."""

FLOAT_FORMATS = {16: (5, 11), 32: (8, 24), 64: (11, 53), 128: (15, 113)}
"""For each width, the bits of the exponent and of the significand."""

WRAP = ("NoUWrap", "NoSWrap")
FAST_MATH = ("FmNoNans", "FmNoInfs", "FmNsz")


class Unsupported(Exception):
    """The model does not cover something. The message says what."""


class Step:
    """One instruction as it runs."""

    def __init__(self, machine: Machine, opcode: str, types: Sequence[LLT], flags: Flags) -> None:
        self.machine = machine
        self.opcode = opcode
        self.types = types
        """Those of its results."""
        self.width = types[0].bits
        self.flags = flags
        self.undefined_behaviour: list[Bool] = []
        self.required: list[Bool] = []
        """What valid MIR requires of its immediates."""
        self.poison: list[Bool] = []
        """For a lanewise entry, what makes this lane poison. It starts with each operand's."""

    def flag(self, name: str) -> Bool:
        return truth(self.flags.get(name, False))

    def promises(self, flag: str, is_broken: Callable[[], Bool]) -> None:
        """The lane is poison if the flag is set and what it states is false."""
        if self.flag(flag) is not FALSE:
            self.poison.append(both(self.flag(flag), is_broken()))


class Semantics(NamedTuple):
    run: Callable[..., Any]
    """Takes a `Step` and the operands. A lanewise entry gets and gives the bits of one lane; any
    other gets each `Value`, and gives the lanes of all its results in one sequence."""
    kinds: str
    """A letter for each result, a colon, and one for each operand; the last on a side repeats.

    `i` is an integer, `f` a floating-point number, `a` any register and `#` no register.
    """
    flags: tuple[str, ...] = ()
    """Those that change its meaning."""
    lanewise: bool = True
    """Whether each lane of a result follows from that lane of the operands alone."""
    undefined: bool = False
    """Whether each use of the result makes its choices afresh."""

    def kind(self, is_result: bool, index: int) -> str:
        letters = self.kinds.split(":")[not is_result]
        return letters[min(index, len(letters) - 1)]


def plain(op: Callable[..., Bits]) -> Semantics:
    """The entry for a function of integers that has no flags and makes no poison."""
    return Semantics(lambda _, *operands: op(*operands), "i:i")


def fits(kind: str, type: LLT) -> bool:
    """Whether a register of this type can hold that kind of value."""
    is_number = type.address_space is None
    return kind == "a" or (is_number and (kind != "f" or type.bits in FLOAT_FORMATS))
