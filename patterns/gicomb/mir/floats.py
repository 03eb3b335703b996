"""Conversions between numbers and their bits, in each floating-point format.

The bits are those that `APFloat::bitcastToAPInt` gives.
"""

from fractions import Fraction

from gicomb.target.llt import FORMATS, FloatFormat, Kind

DOUBLE = FORMATS[Kind.F64]


def nearest(literal: str, format: FloatFormat) -> int:
    """Gives the bits of the number nearest to a `GIFloat` literal. A tie goes to the even one."""
    text = literal.removeprefix("-")
    is_negative = text != literal
    if text == "inf":
        return not_finite(is_negative, 0, format)
    if text.startswith("0x"):
        digits, _, power = text[2:].partition("p")
        whole, _, part = digits.partition(".")
        size = int(whole + part, 16) * Fraction(2) ** (int(power) - 4 * len(part))
    else:
        size = Fraction(text)
    if format.kind is Kind.PPCF128:
        return _two_doubles(is_negative, size)
    return _encode(is_negative, size, format)


def not_finite(is_negative: bool, fraction: int, format: FloatFormat) -> int:
    """Gives the NaN that has this fraction, or for 0 an infinity."""
    format = _leading(format)
    return _join(is_negative, _top(format), fraction, format)


def quiet_bit(format: FloatFormat) -> int:
    """Gives the bit of the fraction that is set in a quiet NaN. The payload is below it."""
    return 1 << _leading(format).precision - 2


def to_double(bits: int, format: FloatFormat) -> int | None:
    """Gives the double with the same value or NaN payload, for a format that always has one."""
    if format.precision > DOUBLE.precision:
        return None
    is_negative, exponent, fraction = _split(bits, format)
    if exponent == _top(format):
        return not_finite(is_negative, fraction << DOUBLE.precision - format.precision, DOUBLE)
    return _encode(is_negative, _size(bits, format), DOUBLE)


def from_double(double: int, format: FloatFormat) -> int | None:
    """Undoes `to_double`. Gives None if the format does not hold this very value."""
    if format.precision > DOUBLE.precision:
        return None
    is_negative, exponent, fraction = _split(double, DOUBLE)
    if exponent == _top(DOUBLE):
        bits = not_finite(is_negative, fraction >> DOUBLE.precision - format.precision, format)
    else:
        bits = _encode(is_negative, _size(double, DOUBLE), format)
    return bits if to_double(bits, format) == double else None


def _leading(format: FloatFormat) -> FloatFormat:
    """A `ppc_fp128` is the sum of two doubles. The larger is in the low bits, and has its class."""
    return DOUBLE if format.kind is Kind.PPCF128 else format


def _top(format: FloatFormat) -> int:
    """Gives the exponent of infinities and NaNs."""
    return (1 << format.exponent_bits) - 1


def _finest(format: FloatFormat) -> int:
    """Gives the power of two of the smallest denormal."""
    return 2 - (_top(format) >> 1) - format.precision


def _join(is_negative: bool, exponent: int, fraction: int, format: FloatFormat) -> int:
    if format.kind is Kind.F80 and exponent:  # This format stores the leading one.
        fraction |= 1 << format.precision - 1
    high = is_negative << format.exponent_bits | exponent
    return high << format.bits - format.exponent_bits - 1 | fraction


def _split(bits: int, format: FloatFormat) -> tuple[bool, int, int]:
    """Gives the sign, the exponent and the fraction, in a regular format."""
    high, fraction = divmod(bits, 1 << format.precision - 1)
    return high > _top(format), high & _top(format), fraction


def _size(bits: int, format: FloatFormat) -> Fraction:
    """Gives the absolute value of a finite number in a regular format."""
    _, exponent, fraction = _split(bits, format)
    significand = fraction | bool(exponent) << format.precision - 1
    return significand * Fraction(2) ** (_finest(format) + max(exponent - 1, 0))


def _rounded(size: Fraction, precision: int, finest: int) -> tuple[int, int]:
    """Gives a significand, and the power of two that it is to be multiplied by."""
    power = size.numerator.bit_length() - size.denominator.bit_length()
    power += (size >= Fraction(2) ** power) - precision
    power = max(finest, power) if size else finest
    return round(size / Fraction(2) ** power), power


def _encode(is_negative: bool, size: Fraction, format: FloatFormat) -> int:
    significand, power = _rounded(size, format.precision, _finest(format))
    # The leading bit of a normal number, and a carry out of rounding, add to the exponent.
    carry, fraction = divmod(significand, 1 << format.precision - 1)
    exponent = power - _finest(format) + carry
    if exponent >= _top(format):
        return not_finite(is_negative, 0, format)
    return _join(is_negative, exponent, fraction, format)


def _two_doubles(is_negative: bool, size: Fraction) -> int:
    """LLVM rounds to the precision of the pair, and then takes the nearest double and the rest."""
    significand, power = _rounded(size, FORMATS[Kind.PPCF128].precision, _finest(DOUBLE))
    size = significand * Fraction(2) ** power
    first = _encode(is_negative, size, DOUBLE)
    if first == not_finite(is_negative, 0, DOUBLE) or not (rest := size - _size(first, DOUBLE)):
        return first
    return _encode(is_negative != (rest < 0), abs(rest), DOUBLE) << DOUBLE.bits | first
