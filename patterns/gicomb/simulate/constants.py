"""Works out constant expressions and the conditions on them, as `matcher.values` defines them.

Numbers here are unsigned, and `bits` wide.
"""

import operator
from collections.abc import Callable

_EQUAL = 1
_BELOW = {"U": 2 | 4, "S": 2 | 8}
_ABOVE = {"U": 8 | 16, "S": 4 | 16}

OUTCOMES = {
    "GIEq": _EQUAL,
    "GINe": _BELOW["U"] | _ABOVE["U"],
    **{
        f"GI{sign}{name}": side[sign] | equal
        for sign in "US"
        for name, side, equal in (
            ("lt", _BELOW, 0),
            ("le", _BELOW, _EQUAL),
            ("gt", _ABOVE, 0),
            ("ge", _ABOVE, _EQUAL),
        )
    },
}
"""Two numbers stand in one of five ways: equal, or in either order as unsigned and as signed.
These are the ways in which each comparison holds, as a bit mask."""


def mirrored(outcomes: int) -> int:
    """The outcomes with the two numbers exchanged."""
    return sum(new for old, new in ((1, 1), (2, 16), (4, 8), (8, 4), (16, 2)) if outcomes & old)


def signed(value: int, bits: int) -> int:
    return value - (value >> (bits - 1) << bits)


def truncated(value: int, bits: int) -> int:
    return value & ((1 << bits) - 1)


_PLAIN: dict[str, Callable[..., int]] = {
    "GIAdd": operator.add,
    "GISub": operator.sub,
    "GIMul": operator.mul,
    "GIUDiv": lambda a, b: a // b if b else -1,
    "GIURem": lambda a, b: a % b if b else a,
    "GIAnd": operator.and_,
    "GIOr": operator.or_,
    "GIXor": operator.xor,
    "GIUMin": min,
    "GIUMax": max,
    "GINot": operator.invert,
    "GINeg": operator.neg,
    "GILog2": lambda a: a.bit_length() - 1,
    "GICtpop": int.bit_count,
}
_SIZED: dict[str, Callable[..., int]] = {
    "GIShl": lambda bits, a, b: a << min(b, bits),
    "GILShr": lambda bits, a, b: a >> min(b, bits),
    "GIAShr": lambda bits, a, b: signed(a, bits) >> min(b, bits),
    "GISMin": lambda bits, a, b: min(signed(a, bits), signed(b, bits)),
    "GISMax": lambda bits, a, b: max(signed(a, bits), signed(b, bits)),
    "GICtlz": lambda bits, a: bits - a.bit_length(),
    "GICttz": lambda bits, a: (a & -a).bit_length() - 1 if a else bits,
}


def compute(name: str, args: list[int], bits: int) -> int:
    """Any operator but those that take a name."""
    return truncated(_PLAIN[name](*args) if name in _PLAIN else _SIZED[name](bits, *args), bits)


def decide(name: str, args: list[int], bits: int) -> bool:
    """Any condition that takes only constants."""
    if name in OUTCOMES:
        a, b = args
        below = _BELOW["U"] if a < b else _ABOVE["U"]
        below &= _BELOW["S"] if signed(a, bits) < signed(b, bits) else _ABOVE["S"]
        return bool(OUTCOMES[name] & (_EQUAL if a == b else below))
    (value,) = args
    return {
        "GIIsPowerOf2": value.bit_count() == 1,
        "GIIsAllOnes": value.bit_count() == bits,
        "GIIsLowMask": value != 0 and value & (value + 1) == 0,
    }[name]
