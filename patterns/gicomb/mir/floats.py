"""The IEEE formats that scalars of each width hold, and conversions to and from their bits."""

import struct
from fractions import Fraction

from gicomb.target.llt import FLOAT_FORMATS

NAMES = {16: "half", 32: "float", 64: "double", 128: "fp128"}
"""The name in LLVM IR of the IEEE format of each width."""
CODES = {16: ">e", 32: ">f", 64: ">d"}
"""The formats that a Python float can hold, as `struct` names them."""


def pack(value: float, width: int) -> int:
    """Rounds to 16, 32 or 64 bits. Raises `OverflowError` if the value is too large."""
    return int.from_bytes(struct.pack(CODES[width], value))


def unpack(bits: int, width: int) -> float:
    value: float = struct.unpack(CODES[width], bits.to_bytes(width // 8))[0]
    return value


def nearest(literal: str, width: int) -> int:
    """Gives the bits of the number nearest to a `GIFloat` literal. A tie goes to the even one."""
    exponent_bits, precision = FLOAT_FORMATS[width]
    fraction_bits = precision - 1
    infinity = (1 << exponent_bits) - 1 << fraction_bits
    text = literal.removeprefix("-")
    sign = (text != literal) << width - 1
    if text == "inf":
        return sign | infinity
    if text.startswith("0x"):
        digits, _, power = text[2:].partition("p")
        whole, _, part = digits.partition(".")
        value = int(whole + part, 16) * Fraction(2) ** (int(power) - 4 * len(part))
    else:
        value = Fraction(text)
    if not value:
        return sign
    lowest = 2 - (1 << exponent_bits - 1)
    exponent = value.numerator.bit_length() - value.denominator.bit_length()
    exponent = max(lowest, exponent - (value < Fraction(2) ** exponent))
    significand: int = round(value / Fraction(2) ** (exponent - fraction_bits))
    # The leading bit of a normal number, and a carry out of rounding, add to the exponent.
    return sign | min(infinity, (exponent - lowest << fraction_bits) + significand)
