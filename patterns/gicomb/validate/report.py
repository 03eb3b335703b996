"""The verdicts on functions, as text for people."""

from collections.abc import Iterator, Sequence
from typing import get_args

from gicomb.mir.regions import Region
from gicomb.prove.report import entry, labelled, tally, value_json, value_text
from gicomb.prove.verdicts import Shown
from gicomb.validate.bisection import Checked, Site
from gicomb.validate.reduce_input import Miscompile
from gicomb.validate.refinement import Verdict
from gicomb.validate.refute import Counterexample

_MOST_LINES = 60


def function_text(checked: Checked, colour: bool = False) -> str:
    result, found = checked.result, checked.miscompile
    details = list(_nested(checked.sites))
    suspects = ", ".join(checked.suspects)
    if found:
        regions = next((site.regions for site in checked.sites if site.block == checked.block), ())
        where = f"bb.{checked.block}" + (f" ({', '.join(map(str, regions))})" if regions else "")
        title = f"{checked.name}: rule '{found.rule}' is wrong"
        title += "" if checked.block is None else f", in {where}"
        details += explain(found)
    elif result.counterexample:
        title = f"{checked.name}: one of these rules is wrong: {suspects}"
        details += _counterexample(result.counterexample)
    else:
        title = checked.name + (f": {result.reason}" if result.reason else "")
        title += f" (after {suspects})" if suspects else ""
    return entry(result.verdict, title, details, colour)


def function_data(checked: Checked) -> dict[str, object]:
    """Gives the verdict on a function, for JSON."""
    result, found = checked.result, checked.miscompile
    counterexample = found.counterexample if found else result.counterexample
    return {
        "verdict": result.verdict,
        "reason": result.reason or None,
        "suspects": [found.rule] if found else checked.suspects,
        "counterexample": counterexample and counterexample_data(counterexample),
        "input": found and found.file,
    }


def counterexample_data(found: Counterexample) -> dict[str, object]:
    before, after = found.difference or (None, None)
    return {
        "fault": found.complaint,
        "operands": [*map(value_json, found.inputs)],
        "before": before and value_json(before),
        "after": after and value_json(after),
        "notes": found.notes,
    }


def summary(all_checked: Sequence[Checked]) -> str:
    verdicts = [checked.result.verdict for checked in all_checked]
    return tally("changed function", verdicts, get_args(Verdict))


def _nested(sites: Sequence[Site]) -> Iterator[str]:
    """Lists the blocks in which rules fired, each under the loops and conditionals around it."""
    first: dict[tuple[Region, ...], int] = {}

    def place(site: Site) -> list[int]:
        """Sorts each region by its first block, so that all the blocks in it stay together."""
        around = (site.regions[: depth + 1] for depth in range(len(site.regions)))
        return [*(first.setdefault(regions, site.block) for regions in around), site.block]

    previous: tuple[Region, ...] = ()
    for site in sorted(sites, key=place):
        for depth, region in enumerate(site.regions):
            if site.regions[: depth + 1] != previous[: depth + 1]:
                yield f"{'  ' * depth}{region}"
        previous = site.regions
        rules = (rule + f" ({count} times)" * (count > 1) for rule, count in site.rules.items())
        yield f"{'  ' * len(site.regions)}bb.{site.block}: {', '.join(rules)}"


def explain(found: Miscompile) -> list[str]:
    return [
        *labelled("removed", found.before.lines_not_in(found.after)),
        *labelled("added", found.after.lines_not_in(found.before)),
        *_counterexample(found.counterexample),
        *input_lines(found.file or ""),
    ]


def input_lines(file: str) -> Iterator[str]:
    lines = file.splitlines()
    if len(lines) > _MOST_LINES:
        lines = [f"{len(lines):,} lines, which --write-inputs saves"]
    return labelled("input", lines)


def _counterexample(found: Counterexample) -> Iterator[str]:
    yield from labelled("fault", [found.complaint])
    yield from labelled("with", map(_value, found.inputs))
    for title, shown in zip(("before", "after"), found.difference or (), strict=False):
        yield from labelled(title, [_value(shown)])
    yield from labelled("note", found.notes)


def _value(shown: Shown) -> str:
    return f"{shown.name} = {value_text(shown)}"
