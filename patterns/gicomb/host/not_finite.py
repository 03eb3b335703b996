"""Respells infinities and NaNs. llc 23 prints MIR for them, such as `+inf`, that it cannot read."""

import re

from gicomb.mir.float_text import read_float, write_float
from gicomb.target.llt import FORMATS

_BY_NAME = {format.ir_name: format for format in FORMATS.values()}
_STRING_OR_CONSTANT = re.compile(
    rf'"[^"\n]*"|\b({"|".join(_BY_NAME)}) ([-+](?:inf\b|qnan\b|s?nan\(0x\w+\)))'
)


def with_readable_floats(mir: str) -> str:
    """Writes each in hexadecimal, which means the same in the MIR and in the IR at its head."""
    return _STRING_OR_CONSTANT.sub(_respelt, mir)


def _respelt(found: re.Match[str]) -> str:
    if not found[1]:
        return found[0]
    format = _BY_NAME[found[1]]
    try:
        return f"{found[1]} {write_float(read_float(found[2], format), format)}"
    except ValueError:  # llc then reports the constant, with its line.
        return found[0]
