"""Says on Z3 which bits of a result are known, given those of its instruction's operands.

This guides the search when a rule asks an analysis about a result that it also matches. LLVM may
know more or less than this, so llc has the last word on such a case.
"""

from collections.abc import Callable
from typing import TypeAlias

from gicomb.smt import terms
from gicomb.smt.terms import Bits, number, resize

Masks: TypeAlias = tuple[Bits, Bits]
"""The bits that are known to be 0, and those that are known to be 1."""


def _inverted(a: Masks) -> Masks:
    return a[1], a[0]


def _sum(a: Masks, b: Masks) -> Masks:
    """A carry is known if it is the same in the least sum as in the greatest."""
    least, greatest = a[1] + b[1], ~a[0] + ~b[0]
    carry_varies = (least ^ a[1] ^ b[1]) ^ (greatest ^ a[0] ^ b[0])
    known = (a[0] | a[1]) & (b[0] | b[1]) & ~carry_varies
    return ~least & known, least & known


def _product(a: Masks, b: Masks) -> Masks:
    """The low zeros of the factors add up."""
    lowest = (a[0] + 1 & ~a[0]) * (b[0] + 1 & ~b[0])
    return lowest - 1, number(0, lowest.size())


def _shift(move: Callable[[Bits, Bits], Bits]) -> Callable[[int, Masks, Masks], Masks]:
    def shifted(bits: int, a: Masks, amount: Masks) -> Masks:
        is_known = terms.both(
            amount[0] | amount[1] == -1, terms.negate(terms.at_least(amount[1], bits))
        )
        by, nothing = resize(amount[1], bits), number(0, bits)
        zeros, ones = ~move(~a[0], by), move(a[1], by)
        return terms.pick(is_known, zeros, nothing), terms.pick(is_known, ones, nothing)

    return shifted


TRANSFERS: dict[str, Callable[..., Masks]] = {
    "G_AND": lambda _, a, b: (a[0] | b[0], a[1] & b[1]),
    "G_OR": lambda _, a, b: (a[0] & b[0], a[1] | b[1]),
    "G_XOR": lambda _, a, b: (a[0] & b[0] | a[1] & b[1], a[0] & b[1] | a[1] & b[0]),
    "G_ADD": lambda _, a, b: _sum(a, b),
    "G_SUB": lambda _, a, b: _inverted(_sum(_inverted(a), b)),
    "G_MUL": lambda _, a, b: _product(a, b),
    "G_SHL": _shift(lambda a, by: a << by),
    "G_LSHR": _shift(terms.logical_shift),
    "G_ASHR": _shift(lambda a, by: a >> by),
    "G_ZEXT": lambda bits, a: (~resize(~a[0], bits), resize(a[1], bits)),
    "G_SEXT": lambda bits, a: (resize(a[0], bits, True), resize(a[1], bits, True)),
    **dict.fromkeys(
        ("G_TRUNC", "G_ANYEXT"), lambda bits, a: (resize(a[0], bits), resize(a[1], bits))
    ),
    "G_SELECT": lambda _, __, a, b: (a[0] & b[0], a[1] & b[1]),
    **dict.fromkeys(
        ("G_UMIN", "G_UMAX", "G_SMIN", "G_SMAX"), lambda _, a, b: (a[0] & b[0], a[1] & b[1])
    ),
}
"""Each takes the width of the result, and then the masks of each operand."""
