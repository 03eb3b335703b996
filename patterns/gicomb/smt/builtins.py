"""The meaning on Z3 of each operator and condition in `rules/builtins.py`."""

import operator
from collections.abc import Callable, Sequence
from functools import partial

from gicomb.smt import terms
from gicomb.smt.machine import Machine, Unsupported, Value
from gicomb.smt.opcodes import refines
from gicomb.smt.opcodes.double_double import NO_MODEL
from gicomb.smt.opcodes.ieee import Float
from gicomb.smt.opcodes.integers import COMPARISONS, greatest, least
from gicomb.smt.terms import Bits, Bool, Size, both, count_ones, count_zeros, number, resize
from gicomb.smt.widths import most
from gicomb.target.facts import Fact
from gicomb.target.llt import LLT, Kind


def _highest_bit(a: Bits, width: Size) -> Bits:
    size = most(a.size())
    return number(size - 1, width) - count_zeros(resize(a, size), width, leading=True)


def _sign(like: Bits) -> Bits:
    return terms.extremes(like.size(), signed=True)[0]


def _has_sign_bits(a: Bits, count: Bits) -> Bool:
    top = ~terms.logical_shift(number(-1, a.size()), count)
    return terms.either(a & top == 0, ~a & top == 0)


def _is_power_of_2(a: Bits) -> Bool:
    return both(a != 0, a & a - 1 == 0)


def is_nan(type: LLT, bits: Bits) -> Bool:
    if type.kind is Kind.PPCF128:
        raise Unsupported(NO_MODEL)
    return Float(type.float_format, bits).is_nan if type.float_format else terms.FALSE


def _unless_poison(test: Callable[[LLT, Bits], Bool]) -> Callable[[Sequence[Value]], Bool]:
    return lambda seen: terms.all_of(
        terms.either(poison, test(value.type, bits))
        for value in seen
        for bits, poison in value.lanes
    )


def _never_poison(seen: Sequence[Value]) -> Bool:
    return terms.negate(terms.any_of(lane.poison for value in seen for lane in value.lanes))


def _one_value(seen: Sequence[Value]) -> Bool:
    return both(_never_poison(seen), *(refines(value, seen[0]) for value in seen[1:]))


OPERATORS: dict[str, Callable[..., Bits]] = {
    "GIAdd": operator.add,
    "GISub": operator.sub,
    "GIMul": operator.mul,
    "GIUDiv": terms.unsigned_quotient,
    "GIURem": terms.unsigned_remainder,
    "GIAnd": operator.and_,
    "GIOr": operator.or_,
    "GIXor": operator.xor,
    "GIShl": operator.lshift,
    "GILShr": terms.logical_shift,
    "GIAShr": operator.rshift,
    "GIUMin": partial(least, False),
    "GIUMax": partial(greatest, False),
    "GISMin": partial(least, True),
    "GISMax": partial(greatest, True),
    "GINot": operator.invert,
    "GINeg": operator.neg,
}
"""The operators that read `VALUES`. Each takes operands that are as wide as its result."""

RESIZING: dict[str, Callable[[Bits, Size], Bits]] = {
    "GILog2": _highest_bit,
    "GICtlz": partial(count_zeros, leading=True),
    "GICttz": partial(count_zeros, leading=False),
    "GICtpop": count_ones,
    "GISExt": partial(resize, signed=True),
    "GIZExt": resize,
}
"""The operators that take an operand at its own width, and then the width of their result."""

MEASURES: dict[str, Callable[[LLT], Size]] = {
    "GIWidthOf": lambda type: type.bits,
    "GILanesOf": lambda type: type.lanes or 1,
    "GISizeOf": lambda type: type.size if type.lanes > 1 else type.bits,
}
"""The operators that read only a type, whose width may be unknown."""

KNOWN_BITS: dict[str, Callable[[Bits, Bits], Bits]] = {
    "GIKnownZeros": lambda zeros, _: zeros,
    "GIKnownOnes": lambda _, ones: ones,
    "GIKnownUMax": lambda zeros, _: ~zeros,
    "GIKnownSMin": lambda zeros, ones: ones | _sign(ones) & ~zeros,
    "GIKnownSMax": lambda zeros, ones: ~_sign(ones) & ~zeros | _sign(ones) & ones,
}
"""The operators on the known zeros and the known ones of a register."""

BOUNDS: dict[str, Callable[[Bits, Bits], Bool]] = {"GISignBits": _has_sign_bits}
"""What the result of each operator that reads a `VALUE` implies for one lane of its register."""

TRUTHS: dict[str, Callable[[Machine, LLT], Bits]] = {
    "GITrue": lambda machine, type: machine.boolean(terms.TRUE, type),
    "GIFloatTrue": lambda machine, type: machine.boolean(terms.TRUE, type, from_floats=True),
}
"""The operators that ask the target. Each takes the type of its place."""

COUNTS_LANES = frozenset({"GIWithLanes"})
"""The type operators whose number gives the lanes. That of any other gives the width."""

CONDITIONS: dict[str, Callable[..., Bool]] = {
    "GINonNegative": lambda reg: terms.negate(terms.is_negative(reg)),
    "GIMaskIsZero": lambda reg, mask: reg & mask == 0,
    "GIIsPowerOf2": _is_power_of_2,
    "GIAlways": lambda predicate, a, b: COMPARISONS[predicate.name](a, b),
    "GIIsAllOnes": lambda a: a == -1,
    "GIIsLowMask": lambda a: both(a != 0, a & a + 1 == 0),
    **{f"GI{name.capitalize()}": test for name, test in COMPARISONS.items()},
}
"""What each condition implies for one lane of each of its registers, and for its constants.

A predicate comes first. A condition on types has only its concrete meaning.
"""

ANALYSES: dict[str, Callable[[Sequence[Value]], Bool]] = {
    "GINonZero": _unless_poison(lambda _, bits: bits != 0),
    "GIKnownPowerOf2": _unless_poison(lambda _, bits: _is_power_of_2(bits)),
    "GINeverNaN": _unless_poison(lambda type, bits: terms.negate(is_nan(type, bits))),
    "GINeverPoison": _never_poison,
    "GINeverUndefOrPoison": _one_value,
}
"""What each condition that asks about a `VALUE` implies for all that reads of its register see."""

HOOKS: dict[str, Callable[[Machine], Bool]] = {
    "GIIsLittleEndian": lambda machine: terms.negate(machine.fact(Fact.BIG_ENDIAN)),
}
"""The hooks whose answer bears on what instructions compute. Any other may give either answer."""

BY_LENGTH = frozenset({"GIIsLowMask"})
"""The conditions which say that a word is a run of ones that starts at bit 0."""

COUNTS_OF_RUN: dict[str, Callable[[Bits, Bits], Bits]] = {
    "GICtpop": lambda length, _: length,
    "GICtlz": lambda length, width: width - length,
    "GILog2": lambda length, _: length - 1,
}
"""What each operator gives for such a run, from its length and the width of its word."""
