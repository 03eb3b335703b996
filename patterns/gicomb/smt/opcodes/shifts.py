"""Shifts, rotates, bit fields and bit counts."""

from functools import partial

from gicomb.smt import terms
from gicomb.smt.machine import Meaning, Step, plain
from gicomb.smt.terms import Bits
from gicomb.smt.widths import most


def _amount(step: Step, amount: Bits) -> Bits:
    step.poison.append(terms.at_least(amount, step.width))
    # The other bits are 0 unless the lane is poison, and a solver is quicker without them.
    size = max(1, (most(step.width) - 1).bit_length())
    return terms.resize(terms.resize(amount, size), step.width)


def _shift_left(step: Step, a: Bits, amount: Bits) -> Bits:
    by = _amount(step, amount)
    step.promises("NoUWrap", lambda: terms.logical_shift(a << by, by) != a)
    step.promises("NoSWrap", lambda: (a << by) >> by != a)
    return a << by


def _shift_right(signed: bool, step: Step, a: Bits, amount: Bits) -> Bits:
    by = _amount(step, amount)
    step.promises("IsExact", lambda: terms.shift_right(signed, a, by) << by != a)
    return terms.shift_right(signed, a, by)


def _shift_saturating(signed: bool, step: Step, a: Bits, amount: Bits) -> Bits:
    by = _amount(step, amount)
    low, high = terms.extremes(step.width, signed)
    nearest = terms.pick(terms.is_negative(a), low, high) if signed else high
    return terms.pick(terms.shift_right(signed, a << by, by) == a, a << by, nearest)


def _funnel(left: bool, step: Step, high: Bits, low: Bits, amount: Bits) -> Bits:
    size = max(most(amount.size()), most(step.width).bit_length())
    turn = terms.unsigned_remainder(terms.resize(amount, size), terms.number(step.width, size))
    by, width = terms.resize(turn, step.width), terms.number(step.width, step.width)
    if left:
        return high << by | terms.logical_shift(low, width - by)
    return high << width - by | terms.logical_shift(low, by)


def _field(signed: bool, step: Step, a: Bits, start: Bits, length: Bits) -> Bits:
    wide = max(most(start.size()), most(length.size())) + 1
    end = terms.resize(start, wide) + terms.resize(length, wide)
    step.poison += [length == 0, terms.at_least(end, step.width + 1)]
    width = terms.number(step.width, step.width)
    at_top = a << width - terms.resize(end, step.width)
    return terms.shift_right(signed, at_top, width - terms.resize(length, step.width))


def _zeros(leading: bool, needs_a_one: bool, step: Step, a: Bits) -> Bits:
    if needs_a_one:
        step.poison.append(a == 0)
    return terms.count_zeros(a, step.width, leading)


def _spare_signs(step: Step, a: Bits) -> Bits:
    """Counts the bits below the sign bit that equal it, up to the first that does not."""
    return terms.count_zeros(terms.pick(terms.is_negative(a), ~a, a), step.width, True) - 1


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
    "G_CTLZ_ZERO_POISON": partial(_zeros, True, True),
    "G_CTTZ_ZERO_POISON": partial(_zeros, False, True),
    "G_CTLS": _spare_signs,
    "G_CTPOP": lambda step, a: terms.count_ones(a, step.width),
    "G_BSWAP": plain(partial(terms.reverse, unit=8)),
    "G_BITREVERSE": plain(terms.reverse),
    "G_USHLSAT": partial(_shift_saturating, False),
    "G_SSHLSAT": partial(_shift_saturating, True),
    "G_UBFX": partial(_field, False),
    "G_SBFX": partial(_field, True),
}
