"""The random choices that make one input, kept so that it can be varied a little."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")


class Unfit(Exception):
    """The choices so far lead to no valid instruction."""


class Draws:
    """A source of random choices, each with a key that says where in the input it is made.

    Keys do not depend on the order of choices, so forgetting some leaves the others in force: the
    same tree with another constant, or the same constants at another type.
    """

    def __init__(self, random: Random, kept: Mapping[str, float]) -> None:
        self._random = random
        self._kept = kept
        self.made: dict[str, float] = {}

    def fraction(self, key: str) -> float:
        if key not in self.made:
            self.made[key] = self._kept[key] if key in self._kept else self._random.random()
        return self.made[key]

    def chance(self, key: str, probability: float) -> bool:
        return self.fraction(key) < probability

    def between(self, key: str, low: int, high: int) -> int:
        """Draws an integer from `low` to `high`, both included."""
        return low + int(self.fraction(key) * (high - low + 1))

    def bits(self, key: str, count: int) -> int:
        return Random(self.fraction(key)).getrandbits(count)

    def pick(self, key: str, options: Sequence[T]) -> T:
        if not options:
            raise Unfit
        return options[int(self.fraction(key) * len(options))]

    def weighted(self, key: str, weights: Mapping[T, float]) -> T:
        rest = self.fraction(key) * sum(weights.values())
        for option, weight in weights.items():
            rest -= weight
            if rest < 0:
                return option
        raise Unfit


def forget_some(made: Mapping[str, float], random: Random) -> dict[str, float]:
    """Drops choices all over an input, or all those of one subtree, or those of its types."""
    way = random.random()
    if way < 0.5:
        rate = random.choice((0.05, 0.1, 0.25))
        return {key: value for key, value in made.items() if random.random() > rate}
    if way < 0.6:
        subtree = random.choice(list(made)).rpartition("/")[0]
        return {key: value for key, value in made.items() if not key.startswith(subtree)}
    topic = random.choice(("type", "type", "constant", "constant", "flag"))
    return {k: v for k, v in made.items() if topic not in k or random.random() < 0.3}
