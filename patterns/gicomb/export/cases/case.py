"""What the search for a rule's test cases gives, as plain data."""

from typing import NamedTuple

from gicomb.mir.function import Function
from gicomb.source.diagnostics import Diagnostic
from gicomb.source.files import Span


class Case(NamedTuple):
    rule: str
    function: Function
    purpose: str
    """One line that says what the function is for."""
    fires: bool | None
    """Whether the rule fires if it runs alone. None means that the target or C++ decides."""

    @property
    def name(self) -> str:
        return self.function.name


class Gap(NamedTuple):
    """A part of a rule that no case tests, and that is not proved needless."""

    rule: str
    what: str
    reason: str
    span: Span | None


class Suite(NamedTuple):
    cases: list[Case]
    gaps: list[Gap]
    diagnostics: list[Diagnostic]
    """A warning for each needless check, and an error for each rule that has no case."""
    covered: int = 0
    """The number of checks and guards that have a case in which just that one fails."""
