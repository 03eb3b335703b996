"""Groups the functions that differ by their causes, and ranks the groups."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import partial

from gicomb.diff.comparison import Compared, Pair
from gicomb.diff.reduction import Case, example_of
from gicomb.diff.results import Cause, Chosen, Kind, Location, Verdict
from gicomb.workers import parallel_map

_MOST_CASES = 8
"""Only this many of the smallest functions of a kind are sent to the process that reduces it."""


def ranked_cases(
    programs: Iterable[Compared], chosen: Chosen | None = None
) -> dict[Cause, list[Case]]:
    """Gives the functions of each cause that has a chosen rule, the commonest cause first."""
    cases = defaultdict[Cause, list[Case]](list)
    for compared in programs:
        for difference in compared.differences:
            cause = difference.cause
            if not chosen or chosen.has(cause.old_rules, cause.new_rules):
                cases[cause].append(Case(compared, difference))
    for each in cases.values():
        each.sort(key=lambda case: (case.compared.name is None, case.size))
    return dict(sorted(cases.items(), key=lambda item: (-len(item[1]), item[0])))


def kinds_of(
    pair: Pair, groups: Collection[Sequence[Case]], reduce: bool, jobs: int | None
) -> list[Kind]:
    """Finds an example for each group of cases with one cause."""
    smallest = [sorted(cases, key=lambda case: case.size)[:_MOST_CASES] for cases in groups]
    with parallel_map(jobs, len(groups) * reduce) as run:
        examples = list(run(partial(example_of, pair, reduce=reduce), smallest))
    return [
        Kind(cases[0].difference.cause, [Location(c.compared.name, c.name) for c in cases], example)
        for cases, example in zip(groups, examples, strict=True)
    ]


def verdicts_of(programs: Iterable[Compared]) -> Counter[Verdict]:
    return sum((compared.verdicts for compared in programs), Counter[Verdict]())
