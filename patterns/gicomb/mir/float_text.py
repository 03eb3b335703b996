"""The spellings of a floating-point constant in MIR.

LLVM 23 prints some that earlier releases do not read, and a few, such as `+inf`, that it does not
read back itself. So all are read here, and only those that every release reads are written.
"""

import math
import re
import struct

from gicomb.mir import floats
from gicomb.target.llt import FloatFormat

_DECIMAL = re.compile(r"[-+]?(\d{1,999}\.?\d{0,999})(?:[eE][-+]?\d{1,4})?")
_NOT_FINITE = re.compile(r"([-+])(?:(inf)|qnan|(s?)nan\((0x[0-9A-Fa-f]+)\))")


def read_float(text: str, format: FloatFormat) -> int:
    """Gives the bits. Raises `ValueError` for a number that the format cannot hold."""
    bits: int | None = None
    if text.startswith("f0x"):
        bits = int(text[3:], 16) if len(text) == 3 + format.bits // 4 else None
    elif format.hex_prefix and text.startswith(f"0x{format.hex_prefix}"):
        bits = _in_written_order(int(text[3:], 16), format)
    elif text.startswith("0x") and not int(text, 16) >> 64:
        bits = floats.from_double(int(text, 16), format)
    elif found := _NOT_FINITE.fullmatch(text):
        bits = _not_finite(format, *found.groups())
    elif found := _DECIMAL.fullmatch(text):
        bits = _decimal(text.removeprefix("+"), not found[1].strip("0."), format)
    if bits is None or bits >> format.bits:
        raise ValueError
    return bits


def write_float(bits: int, format: FloatFormat) -> str:
    if format.hex_prefix:
        return f"0x{format.hex_prefix}{_in_written_order(bits, format):0{format.bits // 4}X}"
    value = python_float(bits, format)
    if value is not None and math.isfinite(value) and float(f"{value:e}") == value:
        return f"{value:e}"
    return f"0x{floats.to_double(bits, format):X}"


def python_float(bits: int, format: FloatFormat) -> float | None:
    """Gives the value, or None for a format that is more precise than a double."""
    double = floats.to_double(bits, format)
    return None if double is None else struct.unpack(">d", double.to_bytes(8))[0]


def _in_written_order(bits: int, format: FloatFormat) -> int:
    """After `0xL` and `0xM`, the low 64 bits come first."""
    return bits >> 64 | bits % (1 << 64) << 64 if format.bits == 128 and not bits >> 128 else bits


def _not_finite(
    format: FloatFormat, sign: str, infinite: str | None, signals: str | None, digits: str | None
) -> int | None:
    quiet, payload = floats.quiet_bit(format), int(digits or "0", 16)
    if payload >= quiet or (signals and not payload):
        return None
    return floats.not_finite(sign == "-", payload | (0 if infinite or signals else quiet), format)


def _decimal(text: str, is_zero: bool, format: FloatFormat) -> int | None:
    """LLVM 23 rounds a decimal to the format, unless it becomes zero or infinite."""
    bits, sign = floats.nearest(text, format), "-" * text.startswith("-")
    is_lost = bits in (floats.nearest(sign + limit, format) for limit in ("0", "inf"))
    return None if is_lost and not is_zero else bits
