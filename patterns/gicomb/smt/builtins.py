"""The meaning on Z3 of each operator and condition in `rules/builtins.py`."""

import operator
from collections.abc import Callable
from functools import partial

from gicomb.smt import terms
from gicomb.smt.opcodes.integers import COMPARISONS, greatest, least
from gicomb.smt.terms import Bits, Bool, Size, both, count_ones, count_zeros, number, resize
from gicomb.smt.widths import most


def _highest_bit(a: Bits, width: Size) -> Bits:
    size = most(a.size())
    return number(size - 1, width) - count_zeros(resize(a, size), width, leading=True)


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
    "GIWidthOf": lambda a, width: number(a.size(), width),
}
"""The other operators. Each takes an operand at its own width, and the width of its result."""

CONDITIONS: dict[str, Callable[..., Bool]] = {
    "GINonNegative": lambda reg: terms.negate(terms.is_negative(reg)),
    "GIMaskIsZero": lambda reg, mask: reg & mask == 0,
    "GIIsPowerOf2": lambda a: both(a != 0, a & a - 1 == 0),
    "GIIsAllOnes": lambda a: a == -1,
    "GIIsLowMask": lambda a: both(a != 0, a & a + 1 == 0),
    **{f"GI{name.capitalize()}": test for name, test in COMPARISONS.items()},
}
"""What each condition implies for one lane of each of its registers, and for its constants.

A condition on widths or uses says nothing of values, so the prover uses its concrete meaning.
"""
