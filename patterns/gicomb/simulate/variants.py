"""Splits a candidate into variants, each of which has one shape and so can be sketched."""

from collections.abc import Iterator
from itertools import islice, product
from weakref import WeakKeyDictionary

import attrs

from gicomb.matcher.candidate import Candidate
from gicomb.matcher.checks import Check, Either
from gicomb.matcher.instances import instances, needs_unrolling, unrolled
from gicomb.matcher.lowered import outlines, without_source
from gicomb.simulate.sketch import fewest_operands

_MOST_EXAMPLES = 12
_MOST_COUNTS = 40
_MOST_OPERANDS = 64
_EXTRA_OPERANDS = (0, 1, 2, 6)
_EXAMPLES: WeakKeyDictionary[Candidate, list[Candidate] | None] = WeakKeyDictionary()
"""A candidate that is its own only variant has None, so that the entry does not keep it alive."""


def examples(candidate: Candidate) -> list[Candidate]:
    """Gives the first few variants, among which a lint looks for a witness."""
    if candidate not in _EXAMPLES:
        found = [*islice(variants(candidate), _MOST_EXAMPLES)]
        _EXAMPLES[candidate] = None if found == [candidate] else found
    known = _EXAMPLES[candidate]
    return [candidate] if known is None else known


def variants(candidate: Candidate) -> Iterator[Candidate]:
    """Yields each case of each instance, with a few lengths for packs that are gone over.

    The instances take turns. Each input of a variant is one of the candidate, but not the reverse.
    """
    started = []
    for instance in instances(candidate):
        started.append(rest := (k for plain in _with_lengths(instance) for k in cases(plain)))
        yield from islice(rest, 1)
    while started:
        following = [(rest, next(rest, None)) for rest in started]
        started = [rest for rest, variant in following if variant]
        yield from (variant for _, variant in following if variant)


def cases(instance: Candidate) -> Iterator[Candidate]:
    """Yields an instance for each choice of a case in each `GIAnyOf`. They have all its inputs."""
    either = next((k for k in instance.checks if isinstance(k, Either) and not k.negated), None)
    if either is None:
        yield instance
        return
    for case in either.cases:
        for chosen in instances(with_case(instance, either, case)):
            yield from cases(chosen)


def with_case(candidate: Candidate, either: Either, case: tuple[Check, ...]) -> Candidate:
    """Puts the checks of one case in the place of an `Either`."""
    checks = candidate.checks.items()
    spliced = {new: span for old, span in checks for new in (case if old is either else [old])}
    return attrs.evolve(candidate, checks=spliced)


def _with_lengths(instance: Candidate) -> Iterator[Candidate]:
    if not needs_unrolling(instance):
        yield instance
        return
    found = outlines(without_source(instance))
    options = [
        [n + more for more in _EXTRA_OPERANDS if n + more <= (found[path].most or _MOST_OPERANDS)]
        for path, n in fewest_operands(instance, found).items()
    ]
    for counts in sorted(islice(product(*options), _MOST_COUNTS), key=sum):
        yield from unrolled(instance, dict(zip(found, counts, strict=True)))
