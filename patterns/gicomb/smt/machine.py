"""What an opcode's meaning works with: values, the machine's free choices, and one step."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import z3

from gicomb.smt.terms import (
    FALSE,
    Bits,
    Bool,
    bit,
    both,
    held,
    number,
    pick,
    substitute,
    truth,
    variable,
)
from gicomb.smt.widths import most
from gicomb.target.facts import Fact, boolean_facts
from gicomb.target.llt import LLT, FloatFormat


class Lane(NamedTuple):
    bits: Bits
    """The bits mean nothing where the lane is poison."""
    poison: Bool = FALSE


class Value(NamedTuple):
    """What a register holds. A scalar or a pointer has one lane."""

    type: LLT
    lanes: tuple[Lane, ...]
    undefs: tuple[Bits, ...] = ()
    """The choices in the value that each use makes afresh."""

    def choosing(self, choices: Sequence[Bits]) -> "Value":
        """Gives the value with these choices in place of its `undefs`."""
        if not self.undefs:
            return self
        pairs = list(zip(self.undefs, choices, strict=True))
        lanes = (Lane(*(substitute(term, *pairs) for term in lane)) for lane in self.lanes)
        return Value(self.type, tuple(lanes), tuple(choices))


def constant(type: LLT, bits: int | Bits) -> Value:
    """Gives a constant value, which for a vector is a splat."""
    lane = Lane(number(bits, type.bits) if isinstance(bits, int) else bits)
    return Value(type, (lane,) * (type.lanes or 1))


def unknown(type: LLT, name: str) -> Value:
    """Gives any value, or poison, in each lane. One name always gives the same value."""
    names = [f"{name}[{index}]" for index in range(type.lanes or 1)]
    return Value(type, tuple(Lane(variable(n, type.bits), z3.Bool(f"{n}!")) for n in names))


class Machine:
    """Collects the free choices of the instructions that run on it.

    A `Fact` is a Boolean variable that all machines share, unless `known` gives its value.
    """

    def __init__(
        self,
        name: str = "",
        known: dict[Fact, bool] | None = None,
        undef_per_use: bool = True,
        rough: bool = False,
    ) -> None:
        self.name = name
        self.known = known or {}
        self.undef_per_use = undef_per_use
        """If false, all uses of an undefined register see one value."""
        self.rough = rough
        """Whether floating-point arithmetic is left uninterpreted. A proof then holds regardless,
        and is far quicker to find; a counterexample means nothing."""
        self.choices: list[Bits] = []
        """The free choices, in the order in which they were made. A rewrite must hold for all of
        the new code's choices, and may pick those of the old."""
        self.remade: list[tuple[Bits, Bits]] = []
        """Each choice that a read has made afresh, after the one that it stands for."""
        self.facts: dict[Fact, Bool] = {}
        """The facts that an instruction consulted, and whose values are not known."""
        self.inexact: list[tuple[Bool, str]] = []
        """When, and why, a term is an uninterpreted function. A proof holds regardless; a
        counterexample that meets one of these conditions may not be real."""

    def choose(self, width: int) -> Bits:
        choice = variable(f"{self.name}?{len(self.choices)}", width)
        self.choices.append(held(choice))
        return choice

    def toss(self) -> Bool:
        return self.choose(1) == 1

    def read(self, value: Value) -> Value:
        """Gives what one use of a register sees: its undefined bits are chosen afresh."""
        fresh = [self.choose(old.size()) for old in value.undefs]
        self.remade += zip(value.undefs, fresh, strict=True)
        return value.choosing(fresh)

    def fact(self, name: Fact) -> Bool:
        if name in self.known:
            return truth(self.known[name])
        return self.facts.setdefault(name, z3.Bool(name.value))

    def boolean(self, condition: Bool, type: LLT, from_floats: bool = False) -> Bits:
        """Gives one lane of the result of a comparison, on a target that defines all its bits."""
        true = number(1, type.bits)
        if most(type.bits) > 1:
            masks, _ = boolean_facts(bool(type.lanes), from_floats)
            true = pick(self.fact(masks), number(-1, type.bits), true)
        return pick(condition, true, number(0, type.bits))

    def is_true(self, bits: Bits) -> Bool:
        if most(bits.size()) == 1:
            return bits == 1
        by_bit = self.fact(Fact.TESTS_LOWEST_BIT)
        return pick(by_bit, bit(bits, 0), bits != 0)

    def defines_only(self, bit_0: Fact) -> Bool:
        """Whether one of `BIT_0_FACTS` holds. Such a target cannot test a condition against 0."""
        holds = self.fact(bit_0)
        return FALSE if holds is FALSE else both(holds, self.fact(Fact.TESTS_LOWEST_BIT))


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
        self.operand_types: Sequence[LLT] = ()
        """The types of the operands that are registers."""
        self.by_index: Mapping[int, LLT] = {}
        """The type of each type index in the opcode's row."""
        self.flags = flags
        self.undefined_behaviour: list[Bool] = []
        self.required: list[Bool] = []
        """What valid MIR requires of the immediates."""
        self.poison: list[Bool] = []
        """What makes the current lane poison. The list starts with the poison of each operand."""
        self.is_undefined = False
        """Whether each use of the result makes the instruction's choices afresh."""

    def format_of(self, type_index: int) -> FloatFormat:
        format = self.by_index[type_index].float_format
        assert format
        return format

    @property
    def format(self) -> FloatFormat:
        """The format of a result that is a float."""
        return self.format_of(0)

    def undefined(self, width: int) -> Bits:
        """Gives bits that may differ between the uses of the result."""
        self.is_undefined = True
        return self.machine.choose(width)

    def boolean(self, condition: Bool, type: LLT, from_floats: bool = False) -> Bits:
        """Gives one lane of the result of a comparison."""
        bits = self.machine.boolean(condition, type, from_floats)
        _, bit_0 = boolean_facts(bool(type.lanes), from_floats)
        if most(type.bits) == 1 or (is_loose := self.machine.defines_only(bit_0)) is FALSE:
            return bits
        return pick(is_loose, self.undefined(type.bits) & -2 | bits & 1, bits)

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
