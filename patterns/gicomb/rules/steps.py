"""Takes several rules through the compiler together, one step at a time.

A processor runs one step for many rules in a row faster than all the steps for each rule in turn,
since the step's code stays in its caches.
"""

from collections.abc import Generator, Sequence
from typing import TypeAlias, TypeVar

T = TypeVar("T")

Steps: TypeAlias = Generator[None, None, T]
"""Work that yields between its steps, and returns its result."""

_TOGETHER = 64
"""So many jobs are under way at once. The data of many more would not stay in the caches."""


def in_lockstep(jobs: Sequence[Steps[T]]) -> list[T]:
    """Makes the first step of every job, then the second, and so on. Gives the results in order."""
    results: dict[Steps[T], T] = {}
    for start in range(0, len(jobs), _TOGETHER):
        while waiting := [job for job in jobs[start : start + _TOGETHER] if job not in results]:
            for job in waiting:
                try:
                    next(job)
                except StopIteration as end:
                    results[job] = end.value
    return [results[job] for job in jobs]


def alone(job: Steps[T]) -> T:
    return in_lockstep([job])[0]
