"""Searches for the constants, masks and known bits at which a rule's wishes come true.

Random ones would seldom do: a rule may want two bounds that fit a width, and a mask to suit them.
"""

from collections.abc import Mapping
from random import Random
from typing import NamedTuple

from gicomb.fuzz.draws import Unfit
from gicomb.fuzz.trial import Known, Trial
from gicomb.matcher.checks import Check
from gicomb.matcher.reads import reads
from gicomb.matcher.values import Operand
from gicomb.rules.integers import truncated
from gicomb.simulate.graph import Value

_STEPS = 150
_NEAR_MISSES = 0.12
"""The share of the plans in which one number is then put off by one."""


class Cell(NamedTuple):
    """A part of an input that the search may choose."""

    bits: int
    lanes: int = 1
    """How many lanes may differ. With none, it is the known bits of a register that are chosen."""
    allowed: range | None = None
    """The only numbers that are valid, if not all are."""


def aim(trial: Trial, cells: Mapping[Value, Cell], random: Random) -> None:
    """Fills in `trial.plan`. Raises `Unfit` if a wish fails that no cell bears on."""
    wishes, plan = trial.shape.wishes, trial.plan
    read: dict[Check, list[Value]] = {}
    for wish in wishes:
        values = (trial.value(each) for each in reads(wish) if isinstance(each, Operand))
        read[wish] = [value for value in dict.fromkeys(values) if value and value in cells]
    plan.update((value, _guess(cell, [], random)) for value, cell in cells.items())

    def failing() -> list[Check]:
        return [*filter(trial.fails, wishes)]

    failed = failing()
    if not all(read[wish] for wish in failed):
        raise Unfit
    for _ in range(_STEPS):
        if not failed:
            break
        wish, trial.seen = random.choice(failed), []
        trial.fails(wish)  # This fills `seen` with the numbers that the wish computes.
        value = random.choice(read[wish])
        old, plan[value] = plan[value], _guess(cells[value], trial.seen, random)
        if len(now := failing()) <= len(failed) or random.random() < 0.1:
            failed = now
        else:
            plan[value] = old
    if failed and random.random() < 0.8:
        raise Unfit  # These types are unlikely to allow what the rule wants.

    # So far every constant is a splat. Each lane now takes another number where that does no harm.
    for value, cell in cells.items():
        lanes = plan[value]
        if cell.lanes > 1 and isinstance(lanes, list) and random.random() < 0.8:
            for lane in [*range(cell.lanes)] * 3:
                before, lanes[lane] = lanes[lane], _number(cell, lanes, random)
                if len(failing()) > len(failed):
                    lanes[lane] = before
    if cells and random.random() < _NEAR_MISSES:
        value = random.choice([*cells])
        plan[value] = _nudged(plan[value], cells[value], random)


def _guess(cell: Cell, seen: list[int], random: Random) -> list[int] | Known:
    number = _number(cell, seen, random)
    if cell.lanes:
        return [number] * cell.lanes
    top = truncated(-1 << max(0, cell.bits - random.choice((1, 2, 2, 3))), cell.bits)
    known = random.choice((top, top, *(_number(cell, seen, random) for _ in range(4))))
    number = random.choice((0, 0, -1, number, random.getrandbits(cell.bits)))
    return Known(known & ~number, known & number)


def _number(cell: Cell, seen: list[int], random: Random) -> int:
    bits, choice = cell.bits, random.choice
    if seen and random.random() < 0.5:
        like = choice(seen)
        number = choice((like, like, like, like + 1, like - 1, ~like, -like, bits - like))
    else:
        k = min(choice((random.randrange(bits),) * 3 + (8, 16, 32)), bits - 1)
        edges = 0, 1, -1, 2, 1 << bits - 1, (1 << bits - 1) - 1, bits
        powers = 1 << k, -1 << k, (1 << k) - 1, (2 << k) - 1
        number = choice(
            (choice(edges), choice(powers), choice(powers), k, random.getrandbits(bits))
        )
    if cell.allowed and number not in cell.allowed:
        number = random.randrange(cell.allowed.start, cell.allowed.stop)
    return truncated(number, bits)


def _nudged(planned: list[int] | Known, cell: Cell, random: Random) -> list[int] | Known:
    if isinstance(planned, Known):
        known = planned.zeros | planned.ones
        lost = random.choice((known & -known, 1 << known.bit_length() >> 1))
        return Known(planned.zeros & ~lost, planned.ones & ~lost)
    lanes, lane = [*planned], random.randrange(len(planned))
    number = truncated(lanes[lane] + random.choice((1, -1)), cell.bits)
    if not cell.allowed or number in cell.allowed:
        lanes[lane] = number
    return lanes
