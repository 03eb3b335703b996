"""The verdict on one rewrite of a function, as plain data."""

from typing import Literal, NamedTuple

from gicomb.prove.verdicts import Shown

Verdict = Literal["proved", "refuted", "unsupported", "timeout"]


class Counterexample(NamedTuple):
    complaint: str
    inputs: tuple[Shown, ...]
    difference: tuple[Shown, Shown] | None
    """The value that differs, before the rewrite and after it."""
    assumed_loops: tuple[int, ...]
    """The headers of the loops that are assumed to reach the values in `inputs`."""
    at_loop_edge: bool
    """Whether the difference shows only in the values that a loop's next iteration starts with."""


class Result(NamedTuple):
    verdict: Verdict
    reason: str = ""
    """Why the verdict is `unsupported` or `timeout`."""
    counterexample: Counterexample | None = None
    is_suspect: bool = False
    """Whether the verdict is `unsupported` because the rewrite invented an unmodelled flag."""
