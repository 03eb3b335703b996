"""Adds diffs of the assembly to the functions that a reader will look at first."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gicomb.host.assembly import code_of, difference
from gicomb.measure.baseline import Baseline
from gicomb.measure.compiles import Compiles, Variant
from gicomb.measure.measurement import Change, Measurement, RuleEffect
from gicomb.measure.units import Unit

_EACH_WAY = 2
"""A rule shows this many of the functions that it helps most, and as many that it hurts most."""
_MOST_LINES = 400
_DAG = Variant("selection_dag")


class Comparison(NamedTuple):
    """Some functions to compile in another way, and with all the rules."""

    compiles: Compiles
    unit: Unit
    other: Variant
    names: Sequence[str]


def comparisons(measured: Measurement, baselines: Mapping[str, Baseline]) -> list[Comparison]:
    wanted: dict[tuple[str, Variant], list[str]] = defaultdict(list)
    for number, effect in enumerate(measured.rules):
        for change in _extremes(effect):
            wanted[change.input, Variant("after", (number,))].append(change.function)
    for change in measured.losses:
        wanted[change.input, _DAG].append(change.function)
    return [
        Comparison(baselines[name].compiles, baselines[name].unit, other, names)
        for (name, other), names in wanted.items()
    ]


def _extremes(effect: RuleEffect) -> Iterator[Change]:
    yield from (change for change in effect.changes[:_EACH_WAY] if change.bytes < 0)
    yield from (change for change in effect.changes[-_EACH_WAY:] if change.bytes > 0)


def compare(comparison: Comparison) -> list[list[str]]:
    """Gives the diff of each function. This runs in a worker process."""
    compiles, unit, other, names = comparison
    old, new = (compiles.to_assembly(unit, variant, names) for variant in (other, Variant("after")))
    diffs = (difference(code_of(old, name) or [], code_of(new, name) or []) for name in names)
    return [
        lines[:_MOST_LINES] + [f"@@ {more:,} more lines @@"] * (more > 0)
        for lines in diffs
        for more in [len(lines) - _MOST_LINES]
    ]


def with_diffs(
    measured: Measurement, done: Sequence[tuple[Comparison, list[list[str]]]]
) -> Measurement:
    diffs = {
        (each.other, each.unit.name, name): lines
        for each, found in done
        for name, lines in zip(each.names, found, strict=True)
    }

    def shown(changes: Sequence[Change], other: Variant) -> list[Change]:
        return [c._replace(diff=diffs.get((other, c.input, c.function), ())) for c in changes]

    rules = [
        effect._replace(changes=shown(effect.changes, Variant("after", (number,))))
        for number, effect in enumerate(measured.rules)
    ]
    return measured._replace(rules=rules, losses=shown(measured.losses, _DAG))
