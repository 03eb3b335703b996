"""What every format of export gives."""

from collections.abc import Sequence
from typing import NamedTuple

from gicomb.source.diagnostics import Diagnostic, Severity
from gicomb.source.files import Span


class Written(NamedTuple):
    """The text for the rules that a format can say, and the findings about all of them."""

    text: str
    diagnostics: Sequence[Diagnostic] = ()
    """Each rule that the text lacks has an error here, whose `rule` names it."""


class Unsayable(Exception):
    """A format has no way to say a part of a rule. The span is that part's, if it is known."""

    def __init__(self, message: str, span: Span | None = None, help: str | None = None) -> None:
        super().__init__(message, span, help)
        self.message, self.span, self.help = message, span, help

    def diagnostic(self, rule: str, otherwise: Span, severity: Severity = "error") -> Diagnostic:
        span = self.span or otherwise
        return Diagnostic("cannot-export", self.message, span, (), self.help, None, severity, rule)
