"""The form of an opcode's meaning, and what a meaning is given."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from gicomb.smt.machine import Machine, Value
from gicomb.smt.terms import FALSE, Bits, Bool, both, truth
from gicomb.target.llt import LLT

Argument: TypeAlias = Value | int | Bits | tuple[int | Bits, ...]
"""A register; an immediate, as an int or as 64 bits; the bits of the constant on a `G_CONSTANT` or
`G_FCONSTANT`; a `predicate`; or a shuffle mask, as a tuple of immediates."""

Flags: TypeAlias = Mapping[str, Bool | bool]
"""Flags by their names in C++, such as `NoSWrap`. A flag that is missing is not set."""


class Unsupported(Exception):
    """The model does not cover something. The message says what."""


class Step:
    """One instruction as it runs."""

    def __init__(self, machine: Machine, opcode: str, types: Sequence[LLT], flags: Flags) -> None:
        self.machine = machine
        self.opcode = opcode
        self.types = types
        """The types of the results."""
        self.width = types[0].bits
        self.flags = flags
        self.undefined_behaviour: list[Bool] = []
        self.required: list[Bool] = []
        """What valid MIR requires of the immediates."""
        self.poison: list[Bool] = []
        """What makes the current lane poison. The list starts with the poison of each operand."""
        self.is_undefined = False
        """Whether each use of the result makes the instruction's choices afresh."""

    def undefined(self, width: int) -> Bits:
        """Gives bits that may differ between the uses of the result."""
        self.is_undefined = True
        return self.machine.choose(width)

    def flag(self, name: str) -> Bool:
        return truth(self.flags.get(name, False))

    def promises(self, flag: str, is_broken: Callable[[], Bool]) -> None:
        """The lane is poison if the flag is set and what it states is false."""
        if self.flag(flag) is not FALSE:
            self.poison.append(both(self.flag(flag), is_broken()))


Meaning: TypeAlias = Callable[..., Any]
"""What an opcode computes from a `Step` and the operands. A lanewise meaning gets and gives the
bits of one lane. Any other gets each `Value`, and gives the lanes of all its results in order."""


def plain(op: Callable[..., Bits]) -> Meaning:
    """Makes the meaning of a function that has no flags and makes no poison."""
    return lambda _, *operands: op(*operands)
