"""The constants of random inputs, most of them at the edges where rules go wrong."""

import math
from collections.abc import Sequence

from gicomb.fuzz.draws import Draws, Unfit
from gicomb.mir import floats
from gicomb.mir.operands import FloatConstant

_NUMBERS: tuple[float, ...] = (0.0, -0.0, 1.0, -1.0) * 3 + (2.0, 0.5, -2.0, 3.0, 0.1, 65504.0, 6e-8)
_NUMBERS += (math.inf, -math.inf, math.nan, math.nan)


def integer(
    draws: Draws, key: str, bits: int, limit: int | None, seen: Sequence[int], hinted: Sequence[int]
) -> int:
    """Draws an integer. `limit` is what a shift amount or a lane's index should be below.

    Many rules want two constants that fit together, so some are made from those `seen` so far.
    """
    key += "/constant"
    ways = {"edge": 5, "small": 2, "power": 3, "mask": 3, "random": 1, "related": 5 * bool(seen)}
    if limit:
        ways = {"inside": 8, "limit": 4, "edge": 1, "related": 4 * bool(seen)}
    span = limit or bits
    k = draws.between(f"{key}/bit", 0, span - 1)
    match draws.weighted(f"{key}/way", {**ways, "hinted": 2 * bool(hinted)}):
        case "edge":
            top = 1 << bits - 1
            options = [0, 0, 0, 1, 1, -1, -1, -1, 2, -2, top, top - 1, top + 1]
        case "small":
            options = [*range(-4, 11), bits - 1, bits]
        case "power":
            options = [1 << k] * 4 + [-(1 << k), (1 << k) + 1]
        case "mask":
            k = draws.pick(f"{key}/whole", [k + 1, k + 1, *(n for n in (7, 8, 15, 16) if n < bits)])
            low = (1 << k) - 1
            options = [low, low, low, ~low, low << draws.between(f"{key}/at", 0, bits - 1)]
        case "inside":
            options = [k, k, k, 1, span // 2, 8 % span]
        case "limit":
            options = [0, 0, span - 1, span - 1, span, span + 1, span + k]
        case "related":
            c = draws.pick(f"{key}/like", seen)
            options = [c, c, c, span - c, span - c, c + 1, c - 1]
            if not limit:
                options += [~c, ~c, -c, (1 << c % bits) - 1, 1 << c % bits, -1 << c % bits]
                options += [((1 << bits) - 1) >> c % bits, (1 << c % bits >> 1) - 1]
        case "hinted":
            c = draws.pick(f"{key}/hint", hinted)
            options = [c, c, c, c + 1, c - 1, -c]
        case _:
            options = [draws.bits(f"{key}/bits", bits)]
    return draws.pick(f"{key}/value", options)


def floating(draws: Draws, key: str, bits: int, value: float | None = None) -> FloatConstant:
    if bits not in floats.CODES:
        raise Unfit
    if value is None:
        value = draws.pick(f"{key}/constant/float", _NUMBERS)
    try:
        return FloatConstant.of(bits, floats.pack(value, bits))
    except OverflowError:
        raise Unfit from None
