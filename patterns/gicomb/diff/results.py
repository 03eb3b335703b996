"""What running two sets of rules on the same functions has shown."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Literal, NamedTuple

Way = Literal[
    "only-old", "only-new", "code", "flags", "constants", "order", "old-fails", "new-fails"
]
"""How two sides differ on a function. With `code`, both fire and they build different code."""

Verdict = Literal["same", "order", "constants", "different", "both-fail"]
"""How a function came out. With `order` or `constants`, it differs only in that `Way`."""


class Chosen(NamedTuple):
    """The names of some rules of each side."""

    old: Collection[str]
    new: Collection[str]

    def has(self, old: Iterable[str], new: Iterable[str]) -> bool:
        """Whether one of these rules is chosen."""
        return any(rule in self.old for rule in old) or any(rule in self.new for rule in new)


class Cause(NamedTuple):
    """Two differences are of one kind if their causes are equal."""

    way: Way
    old_rules: tuple[str, ...] = ()
    new_rules: tuple[str, ...] = ()
    failure: str = ""
    """For a side that fails, the code of its diagnostic, such as `endless-rewrite`."""


class Example(NamedTuple):
    input: str
    """A MIR file of one function."""
    old: str
    """The function's body after the old rules, or else how they failed."""
    new: str
    is_reduced: bool


class Location(NamedTuple):
    input: str | None
    """The name of a given input, or None for a generated one."""
    function: str


class Kind(NamedTuple):
    cause: Cause
    functions: Sequence[Location]
    """The functions that differ in this way: given ones first, and then the smallest first."""
    example: Example


class Runs(NamedTuple):
    kinds: Sequence[Kind]
    """The kinds of difference, the commonest first."""
    given: Counter[Verdict]
    generated: Counter[Verdict]
    unfired: Sequence[str]
    """The rules that differ, and that fired only where both sides failed, or not at all."""
    skipped: Sequence[str]
    """Why files that a folder or a compilation database led to could not be used."""
