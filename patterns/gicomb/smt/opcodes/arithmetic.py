"""The numbers that floating-point arithmetic gives, before NaN payloads and flags are added.

On a `rough` machine an operation is left as any function, so a proof holds for the real one if that
obeys what is built in here. It does. A NaN operand gives a NaN; a - b is a + -b; sums and products
commute; a `G_FMAD` is a product and then a sum; and since rounding to nearest is symmetric, the
sign of a product or a quotient can be set apart.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import z3

from gicomb.smt.machine import Step
from gicomb.smt.opcodes.ieee import Float, from_value, sort_of
from gicomb.smt.opcodes.integers import greatest, least
from gicomb.smt.terms import Bits, Bool, Term, any_of, extract, join, number, pick, resize
from gicomb.target.llt import FloatFormat


class Rounded(NamedTuple):
    number: Float
    """Its bits mean nothing if the result is a NaN."""
    is_nan: Bool


def _to_integral(mode: Callable[[], Term]) -> Callable[..., Term]:
    return lambda _, a: z3.fpRoundToIntegral(mode(), a)


OPERATIONS: dict[str, Callable[..., Term]] = {
    "G_FADD": z3.fpAdd,
    "G_FSUB": z3.fpSub,
    "G_FMUL": z3.fpMul,
    "G_FDIV": z3.fpDiv,
    "G_FSQRT": z3.fpSqrt,
    "G_FMA": z3.fpFMA,
    "G_FMAD": lambda mode, a, b, c: z3.fpAdd(mode, z3.fpMul(mode, a, b), c),
    "G_FCEIL": _to_integral(z3.RTP),
    "G_FFLOOR": _to_integral(z3.RTN),
    "G_FRINT": _to_integral(z3.RNE),
    "G_FNEARBYINT": _to_integral(z3.RNE),
    "G_INTRINSIC_ROUNDEVEN": _to_integral(z3.RNE),
    "G_INTRINSIC_ROUND": _to_integral(z3.RNA),
    "G_INTRINSIC_TRUNC": _to_integral(z3.RTZ),
}
"""Each operation takes a rounding mode, and then its operands in Z3's theory of floats."""
_COMMUTE = ("G_FADD", "G_FMUL", "G_FMA", "G_FMAD")
"""The first two operands of these can change places."""


def result_of(step: Step, opcode: str, operands: Sequence[Float]) -> Rounded:
    """Computes one of the `OPERATIONS` in the format of the step's result."""
    if step.machine.rough:
        return _roughly(step, opcode, operands)
    ordered = list(operands)
    if opcode in _COMMUTE:  # Both orders give one term, which a solver could take hours to see.
        ordered[:2] = sorted(ordered[:2], key=lambda each: each.bits.get_id())
    value = OPERATIONS[opcode](z3.RNE(), *(each.value for each in ordered))
    return Rounded(from_value(step.format, value), z3.fpIsNaN(value))


def _roughly(step: Step, opcode: str, operands: Sequence[Float]) -> Rounded:
    if opcode == "G_FSUB":
        return _roughly(step, "G_FADD", [operands[0], operands[1].negated()])
    if opcode == "G_FMAD":
        product = _roughly(step, "G_FMUL", operands[:2])
        total = _roughly(step, "G_FADD", [product.number, operands[2]])
        return Rounded(total.number, any_of([product.is_nan, total.is_nan]))
    words, sign = [each.packed for each in operands], number(0, 1)
    if opcode in ("G_FMUL", "G_FDIV", "G_FMA"):
        words[:2] = (each.with_sign(number(0, 1)).packed for each in operands[:2])
        sign = operands[0].sign ^ operands[1].sign
    if opcode in _COMMUTE:
        words[:2] = least(False, *words[:2]), greatest(False, *words[:2])
    if opcode == "G_FMA":  # The sign is that of the product, and not of the result.
        result = some_function(step, opcode, [*words, sign])
    else:
        result = some_function(step, opcode, words)
        result = result.with_sign(result.sign ^ sign)
    return Rounded(result, any_of(each.is_nan for each in (result, *operands)))


def some_function(step: Step, name: str, operands: Sequence[Bits]) -> Float:
    """Formats of one width have the same sort, so the name must tell their functions apart."""
    sorts = [operand.sort() for operand in operands]
    function = z3.Function(f"{name} {step.format.kind}", *sorts, sorts[0])
    return Float.from_packed(step.format, function(*operands))


def converted(a: Float, format: FloatFormat) -> Float:
    """Rounds a number that is no NaN to a format. Its sign is set apart, so that a conversion and
    a negation give one term in either order."""
    if a.format == format:
        return a
    if a.format.bits < format.bits:
        return Float.from_packed(format, join([*_widened(a, format), a.sign]))
    size = z3.fpFPToFP(z3.RNE(), a.with_sign(number(0, 1)).value, sort_of(format))
    return from_value(format, size).with_sign(a.sign)


def _widened(a: Float, format: FloatFormat) -> tuple[Bits, Bits]:
    """Gives the fraction and the exponent. Z3's own conversion would slow every rough query."""
    size, old, new = a.fraction_bits, a.format.exponent_bits, format.exponent_bits
    fraction, exponent = resize(a.packed, size), resize(extract(a.packed, size, old), new)
    if old < new:
        # A denormal becomes normal: it moves up until its highest one bit is the leading bit.
        bias = (1 << new - 1) - (1 << old - 1)
        moved, lowered = resize(fraction, size + 1), number(bias + 1, new)
        for places in (1 << n for n in reversed(range(size.bit_length()))):
            kept = size + 1 - places
            has_room = extract(moved, kept, places) == 0
            moved = pick(has_room, join([number(0, places), resize(moved, kept)]), moved)
            lowered = pick(has_room, lowered - places, lowered)
        normal = pick(exponent == (1 << old) - 1, number(-1, new), exponent + bias)
        fraction = pick(exponent == 0, resize(moved, size), fraction)
        exponent = pick(exponent == 0, pick(a.is_zero, exponent, lowered), normal)
    return join([number(0, format.precision - a.format.precision), fraction]), exponent
