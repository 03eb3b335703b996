"""The meaning on Z3 of each operator and condition in `rules/builtins.py`."""

import operator
from collections.abc import Callable
from functools import partial

import z3

from gicomb.smt.opcodes.integers import COMPARISONS, greatest, least
from gicomb.smt.terms import Bits, Bool, both, count_ones, count_zeros, number, resize

OPERATORS: dict[str, Callable[..., Bits]] = {
    "GIAdd": operator.add,
    "GISub": operator.sub,
    "GIMul": operator.mul,
    "GIUDiv": z3.UDiv,
    "GIURem": z3.URem,
    "GIAnd": operator.and_,
    "GIOr": operator.or_,
    "GIXor": operator.xor,
    "GIShl": operator.lshift,
    "GILShr": z3.LShR,
    "GIAShr": operator.rshift,
    "GIUMin": partial(least, False),
    "GIUMax": partial(greatest, False),
    "GISMin": partial(least, True),
    "GISMax": partial(greatest, True),
    "GINot": operator.invert,
    "GINeg": operator.neg,
}
"""The operators that read `VALUES`. Each takes operands that are as wide as its result."""

RESIZING: dict[str, Callable[[Bits, int], Bits]] = {
    "GILog2": lambda a, width: a.size() - 1 - count_zeros(a, width, leading=True),
    "GICtlz": partial(count_zeros, leading=True),
    "GICttz": partial(count_zeros, leading=False),
    "GICtpop": count_ones,
    "GISExt": partial(resize, signed=True),
    "GIWidthOf": lambda a, width: number(a.size(), width),
}
"""The other operators. Each takes an operand at its own width, and the width of its result."""

CONDITIONS: dict[str, Callable[..., Bool]] = {
    "GINonNegative": lambda reg: reg & 1 << reg.size() - 1 == 0,
    "GIMaskIsZero": lambda reg, mask: reg & mask == 0,
    "GIIsPowerOf2": lambda a: both(a != 0, a & a - 1 == 0),
    "GIIsAllOnes": lambda a: a == -1,
    "GIIsLowMask": lambda a: both(a != 0, a & a + 1 == 0),
    **{f"GI{name.capitalize()}": test for name, test in COMPARISONS.items()},
}
"""What each condition implies for one lane of each of its registers, and for its constants.

A condition on widths or uses says nothing of values, so the prover uses its concrete meaning.
"""
