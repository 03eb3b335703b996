"""The table of builtins: the actions, conditions and operators of the rule language.

A row has all that gicomb knows of a builtin, except its C++ (`extensions.cpp.j2`) and its meaning
on Z3 (`smt/builtins.py`). Other code reads a row's traits and never tests its name.
`docs/extensions.md` has the recipe for adding one.
"""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import NamedTuple

from gicomb.rules import integers
from gicomb.rules.integers import EQUAL, SIGNED_ABOVE, SIGNED_BELOW, UNSIGNED_ABOVE, UNSIGNED_BELOW


class BuiltinKind(Enum):
    REPLACE_REG = auto()
    ERASE_ROOT = auto()
    CONDITION = auto()
    """A condition has no effects and stands in a match. The other kinds stand in an apply."""


class Takes(Enum):
    DEF = auto()
    REGISTER = auto()
    CONSTANT = auto()
    """The argument is a literal, the name of a matched constant, or an expression."""


class Asks(Enum):
    """What a condition asks about its registers. Only `KNOWN_BITS` bears on their values."""

    WIDTH = auto()
    USES = auto()
    KNOWN_BITS = auto()


class RegisterFacts(NamedTuple):
    """What a condition can learn about a register. It reads `bits`, and what its `Asks` names."""

    bits: int
    """The width of the register, or of one lane of it."""
    uses: int = 0
    zeros: int = 0
    """The mask of the bits that are known to be 0 in every lane. `ones` is its counterpart."""
    ones: int = 0


class Builtin(NamedTuple):
    """A pattern that is no instruction. The fields from `holds` to `wider` are for conditions."""

    name: str
    signature: tuple[tuple[str, Takes], ...]
    summary: str
    holds: Callable[..., bool] = bool
    """The concrete meaning. It takes the width of the constants, then the `RegisterFacts` of each
    register, then each constant as an unsigned number."""
    asks: Asks | None = None
    outcomes: int = 0
    """If the condition compares two constants, these are the outcomes for which it holds."""
    is_signed: bool = False
    """Whether it reads its constants as signed, so that a narrower one is sign-extended."""
    solutions: Callable[[int], Iterable[int]] | None = None
    """If it holds for few values of its one constant, this lists them for a width."""
    sole_use: bool = False
    """Whether it holds only if its register has exactly one use."""
    wider: bool = False
    """Whether it holds only if its first register has wider lanes than its second."""
    kind: BuiltinKind = BuiltinKind.CONDITION


class Reads(Enum):
    """How an operator reads its operands."""

    VALUES = auto()
    """The operands are computed at the width of the result."""
    OWN_WIDTH = auto()
    """The operand is computed at the width of the widest name in it, if it has a name."""
    NAMED_VALUE = auto()
    """The operand is the name of a constant, which is read at its own width."""
    NAMED_WIDTH = auto()
    """The operand is the name of any register, and its value is not read."""


class Operator(NamedTuple):
    """An operator of constant expressions."""

    name: str
    arity: int
    summary: str
    compute: Callable[..., int]
    """The concrete meaning. It takes the width of the operands, then each value that it reads as
    an unsigned number. The caller truncates the result, which may be negative."""
    reads: Reads = Reads.VALUES

    @property
    def takes_name(self) -> bool:
        return self.reads in (Reads.NAMED_VALUE, Reads.NAMED_WIDTH)


_REGISTER = (("reg", Takes.REGISTER),)
_VALUE = (("value", Takes.CONSTANT),)


def _comparison(name: str, summary: str, outcomes: int) -> Builtin:
    return Builtin(
        name,
        (("a", Takes.CONSTANT), ("b", Takes.CONSTANT)),
        summary,
        lambda bits, a, b: bool(outcomes & integers.outcome(a, b, bits)),
        outcomes=outcomes,
        is_signed=outcomes & ~EQUAL in (SIGNED_BELOW, SIGNED_ABOVE),
    )


# Lowering writes conditions of its own with the rows that are given a name here.
_BUILTINS = (
    Builtin(
        "GIReplaceReg",
        (("old", Takes.DEF), ("new", Takes.REGISTER)),
        "replaces every use of a result of the root",
        kind=BuiltinKind.REPLACE_REG,
    ),
    Builtin("GIEraseRoot", (), "erases a root that has no result", kind=BuiltinKind.ERASE_ROOT),
    Builtin(
        "GIHasOneUse",
        _REGISTER,
        "reg has one use, apart from debug uses",
        lambda _, reg: reg.uses == 1,
        Asks.USES,
        sole_use=True,
    ),
    Builtin(
        "GIWiderThan",
        (("a", Takes.REGISTER), ("b", Takes.REGISTER)),
        "a, or each lane of it, is wider",
        lambda _, a, b: a.bits > b.bits,
        Asks.WIDTH,
        wider=True,
    ),
    Builtin(
        "GINonNegative",
        _REGISTER,
        "the sign bit of reg is known to be 0",
        lambda _, reg: reg.zeros >> reg.bits - 1 == 1,
        Asks.KNOWN_BITS,
    ),
    Builtin(
        "GIMaskIsZero",
        (*_REGISTER, ("mask", Takes.CONSTANT)),
        "those bits of reg are known to be 0",
        lambda _, reg, mask: reg.zeros & mask == mask,
        Asks.KNOWN_BITS,
    ),
    Builtin(
        "GIIsPowerOf2",
        _VALUE,
        "exactly one bit of value is set",
        lambda _, value: value.bit_count() == 1,
        solutions=lambda bits: (1 << n for n in range(bits)),
    ),
    Builtin(
        "GIIsAllOnes",
        _VALUE,
        "every bit of value is set",
        lambda bits, value: value.bit_count() == bits,
    ),
    Builtin(
        "GIIsLowMask",
        _VALUE,
        "value is one less than a power of 2, and not 0",
        lambda _, value: value != 0 and value & value + 1 == 0,
        solutions=lambda bits: ((2 << n) - 1 for n in range(bits)),
    ),
    _comparison("GIEq", "a == b", EQUAL),
    _comparison("GINe", "a != b", UNSIGNED_BELOW | UNSIGNED_ABOVE),
    _comparison("GIUlt", "a < b, unsigned", UNSIGNED_BELOW),
    _comparison("GIUle", "a <= b, unsigned", UNSIGNED_BELOW | EQUAL),
    _comparison("GIUgt", "a > b, unsigned", UNSIGNED_ABOVE),
    AT_LEAST := _comparison("GIUge", "a >= b, unsigned", UNSIGNED_ABOVE | EQUAL),
    _comparison("GISlt", "a < b, signed", SIGNED_BELOW),
    _comparison("GISle", "a <= b, signed", SIGNED_BELOW | EQUAL),
    _comparison("GISgt", "a > b, signed", SIGNED_ABOVE),
    _comparison("GISge", "a >= b, signed", SIGNED_ABOVE | EQUAL),
)

_OPERATORS = (
    Operator("GIAdd", 2, "a + b, which wraps", lambda _, a, b: a + b),
    Operator("GISub", 2, "a - b, which wraps", lambda _, a, b: a - b),
    Operator("GIMul", 2, "a * b, which wraps", lambda _, a, b: a * b),
    Operator(
        "GIUDiv", 2, "a / b, unsigned; all ones if b is 0", lambda _, a, b: a // b if b else -1
    ),
    Operator("GIURem", 2, "a % b, unsigned; a if b is 0", lambda _, a, b: a % b if b else a),
    Operator("GIAnd", 2, "a & b", lambda _, a, b: a & b),
    Operator("GIOr", 2, "a | b", lambda _, a, b: a | b),
    Operator("GIXor", 2, "a ^ b", lambda _, a, b: a ^ b),
    Operator("GIShl", 2, "a << b; 0 if b is the width or more", lambda n, a, b: a << min(b, n)),
    Operator("GILShr", 2, "a >> b, filled with zeros", lambda _, a, b: a >> b),
    Operator(
        "GIAShr", 2, "a >> b, filled with the sign", lambda n, a, b: integers.signed(a, n) >> b
    ),
    Operator("GIUMin", 2, "the lesser of a and b, unsigned", lambda _, a, b: min(a, b)),
    MAXIMUM := Operator("GIUMax", 2, "the greater of a and b, unsigned", lambda _, a, b: max(a, b)),
    Operator(
        "GISMin",
        2,
        "the lesser of a and b, signed",
        lambda bits, a, b: min(integers.signed(a, bits), integers.signed(b, bits)),
    ),
    Operator(
        "GISMax",
        2,
        "the greater of a and b, signed",
        lambda bits, a, b: max(integers.signed(a, bits), integers.signed(b, bits)),
    ),
    Operator("GINot", 1, "~a", lambda _, a: ~a),
    Operator("GINeg", 1, "-a, which wraps", lambda _, a: -a),
    Operator(
        "GILog2",
        1,
        "the position of the highest set bit of a; -1 if a is 0",
        lambda _, a: a.bit_length() - 1,
        Reads.OWN_WIDTH,
    ),
    Operator(
        "GICtlz",
        1,
        "the number of leading zeros of a",
        lambda bits, a: bits - a.bit_length(),
        Reads.OWN_WIDTH,
    ),
    Operator(
        "GICttz",
        1,
        "the number of trailing zeros of a",
        lambda bits, a: (a & -a).bit_length() - 1 if a else bits,
        Reads.OWN_WIDTH,
    ),
    Operator(
        "GICtpop", 1, "the number of set bits of a", lambda _, a: a.bit_count(), Reads.OWN_WIDTH
    ),
    SIGN_EXTEND := Operator(
        "GISExt",
        1,
        "a matched constant, sign-extended to the width of the expression",
        lambda bits, a: integers.signed(a, bits),
        Reads.NAMED_VALUE,
    ),
    WIDTH_OF := Operator(
        "GIWidthOf",
        1,
        "the bits of a matched register, or of one lane of it",
        lambda bits: bits,
        Reads.NAMED_WIDTH,
    ),
)

BUILTINS = {row.name: row for row in _BUILTINS}
CONSTANT_OPERATORS = {row.name: row for row in _OPERATORS}

CONSTANT_BUILDERS = {
    "GIReplaceRegWithConstant": "G_CONSTANT",
    "GIReplaceRegWithFConstant": "G_FCONSTANT",
}
"""Builtins that are read as the instruction which does the same. Only LLVM defines them."""
