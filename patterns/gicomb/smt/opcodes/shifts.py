"""Shifts, rotates, bit fields and bit counts."""

from functools import partial

import z3

from gicomb.smt.machine import Meaning, Step, plain
from gicomb.smt.terms import (
    Bits,
    at_least,
    count_ones,
    count_zeros,
    is_negative,
    limits,
    number,
    pick,
    resize,
    reverse,
    shift_right,
)


def _amount(step: Step, amount: Bits) -> Bits:
    step.poison.append(at_least(amount, step.width))
    # The other bits are 0 unless the lane is poison, and a solver is quicker without them.
    return resize(resize(amount, max(1, (step.width - 1).bit_length())), step.width)


def _shift_left(step: Step, a: Bits, amount: Bits) -> Bits:
    by = _amount(step, amount)
    step.promises("NoUWrap", lambda: z3.LShR(a << by, by) != a)
    step.promises("NoSWrap", lambda: (a << by) >> by != a)
    return a << by


def _shift_right(signed: bool, step: Step, a: Bits, amount: Bits) -> Bits:
    by = _amount(step, amount)
    step.promises("IsExact", lambda: shift_right(signed, a, by) << by != a)
    return shift_right(signed, a, by)


def _shift_saturating(signed: bool, step: Step, a: Bits, amount: Bits) -> Bits:
    by = _amount(step, amount)
    low, high = (number(limit, step.width) for limit in limits(step.width, signed))
    nearest = pick(is_negative(a), low, high) if signed else high
    return pick(shift_right(signed, a << by, by) == a, a << by, nearest)


def _funnel(left: bool, step: Step, high: Bits, low: Bits, amount: Bits) -> Bits:
    width = step.width
    by = resize(z3.URem(resize(amount, max(amount.size(), width.bit_length())), width), width)
    if left:
        return high << by | z3.LShR(low, width - by)
    return high << width - by | z3.LShR(low, by)


def _field(signed: bool, step: Step, a: Bits, start: Bits, length: Bits) -> Bits:
    wide = max(start.size(), length.size()) + 1
    end = resize(start, wide) + resize(length, wide)
    step.poison += [length == 0, at_least(end, step.width + 1)]
    at_top = a << step.width - resize(end, step.width)
    return shift_right(signed, at_top, step.width - resize(length, step.width))


def _zeros(leading: bool, needs_a_one: bool, step: Step, a: Bits) -> Bits:
    if needs_a_one:
        step.poison.append(a == 0)
    return count_zeros(a, step.width, leading)


SHIFTS: dict[str, Meaning] = {
    "G_SHL": _shift_left,
    "G_LSHR": partial(_shift_right, False),
    "G_ASHR": partial(_shift_right, True),
    "G_FSHL": partial(_funnel, True),
    "G_FSHR": partial(_funnel, False),
    "G_ROTL": lambda step, a, by: _funnel(True, step, a, a, by),
    "G_ROTR": lambda step, a, by: _funnel(False, step, a, a, by),
    "G_CTLZ": partial(_zeros, True, False),
    "G_CTTZ": partial(_zeros, False, False),
    "G_CTLZ_ZERO_UNDEF": partial(_zeros, True, True),
    "G_CTTZ_ZERO_UNDEF": partial(_zeros, False, True),
    "G_CTPOP": lambda step, a: count_ones(a, step.width),
    "G_BSWAP": plain(partial(reverse, unit=8)),
    "G_BITREVERSE": plain(reverse),
    "G_USHLSAT": partial(_shift_saturating, False),
    "G_SSHLSAT": partial(_shift_saturating, True),
    "G_UBFX": partial(_field, False),
    "G_SBFX": partial(_field, True),
}
