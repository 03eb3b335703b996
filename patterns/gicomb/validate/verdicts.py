"""What is known of one rewrite of a function."""

from typing import Literal, NamedTuple

from gicomb.prove.verdicts import Shown

Verdict = Literal["proved", "refuted", "unsupported", "timeout"]


class Counterexample(NamedTuple):
    complaint: str
    inputs: tuple[Shown, ...]
    difference: tuple[Shown, Shown] | None
    """A value before the rewrite, and after."""
    assumed_loops: tuple[int, ...]
    """The headers of loops that must get to the state in `inputs`, and may never do so."""
    at_loop_edge: bool
    """Whether the difference was seen only as what a loop's iteration starts with."""


class Result(NamedTuple):
    verdict: Verdict
    reason: str = ""
    """For `unsupported` and `timeout`."""
    counterexample: Counterexample | None = None
    is_suspect: bool = False
    """Whether it is `unsupported` for a promise that the rewrite made up."""
