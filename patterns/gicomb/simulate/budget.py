"""Bounds the work of a lint that compares rules. Past it a finding may be missed, never made up."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


class Budget:
    """Each search has a few steps of its own, and takes any more from a reserve that all share.

    So one rule may be compared with thousands, and yet the whole is linear in the number of rules.
    """

    def __init__(self, own: int, reserve: int) -> None:
        self._own, self._reserve = own, reserve

    def allows(self, steps: int) -> bool:
        """Whether a search that has taken this many steps may take another."""
        self._reserve -= steps >= self._own
        return steps < self._own or self._reserve >= 0

    def limit(self, items: Iterable[T]) -> Iterator[T]:
        for steps, item in enumerate(items):
            if not self.allows(steps):
                return
            yield item


def for_checks() -> Budget:
    """Makes the budget for matching, in which a step is one candidate that is tested."""
    return Budget(24, 25_000)
