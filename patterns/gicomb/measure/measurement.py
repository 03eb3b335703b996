"""The result of measuring rules. All sizes are bytes of code."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Trouble = Literal["fallback", "endless", "timeout", "crash"]
Build = Literal["before", "after", "selection_dag"]
"""GlobalISel without the rules, GlobalISel with them, and the other instruction selector."""


class Change(NamedTuple):
    """How much larger one function is in one compile than in another."""

    input: str
    function: str
    bytes: int
    size: int
    """The function's size with all the rules."""
    diff: Sequence[str] = ()
    """The hunks of a diff of its assembly, if examples were asked for and it is one."""


class RuleEffect(NamedTuple):
    rule: str
    fired: int
    """Its firings in the functions that count. For a pass of llc's own, the functions."""
    bytes: int
    """The size with all rules, less the size with this one off."""
    changes: Sequence[Change]
    """The functions whose size it changes, from its best to its worst."""
    needed_by: int
    """The functions that GlobalISel cannot compile without it. They are not in its `bytes`."""

    @property
    def smaller(self) -> int:
        return sum(change.bytes < 0 for change in self.changes)

    @property
    def larger(self) -> int:
        return sum(change.bytes > 0 for change in self.changes)


class SetApart(NamedTuple):
    """A function that is in no total."""

    input: str
    function: str
    trouble: Trouble
    build: Build
    """The first compile that had this trouble. If that is `after`, the rules are its cause."""
    rules: tuple[str, ...] = ()
    """The rules at fault."""
    detail: str = ""
    """What llc said."""


class Skipped(NamedTuple):
    """An input of a folder or of a compilation database that could not be compiled."""

    input: str
    message: str
    detail: str


class Measurement(NamedTuple):
    before: int
    after: int
    selection_dag: int
    combiner_seconds: float
    """The time in the rules' pass."""
    compile_seconds: float
    """The time in all passes of the same compiles."""
    inputs: int
    functions: int
    rules: Sequence[RuleEffect]
    """Every rule, in the order of the combiner's list."""
    never_fired: Sequence[str]
    losses: Sequence[Change]
    """The functions that are larger than SelectionDAG's by most, the worst first."""
    apart: Sequence[SetApart]
    skipped: Sequence[Skipped]
    counts_firings: bool
    """Whether `RuleEffect.fired` counts firings, and not functions."""

    @property
    def fired(self) -> list[RuleEffect]:
        """The rules that fired, from the one that saves most."""
        return sorted((each for each in self.rules if each.fired), key=lambda each: each.bytes)

    @property
    def fired_only_apart(self) -> list[str]:
        """The rules that fired, but in no function that counts."""
        idle = set(self.never_fired)
        return [each.rule for each in self.rules if not each.fired and each.rule not in idle]

    @property
    def has_faults(self) -> bool:
        """Whether the rules made a function fall back, loop or crash."""
        return any(each.build == "after" for each in self.apart)
