"""Reports findings about one rule or PatFrag."""

from collections.abc import Iterable

from gicomb.source.diagnostics import Diagnostic, Diagnostics, Edit, Fix, Note, Severity
from gicomb.source.files import Span
from gicomb.source.spelling import closest
from gicomb.tablegen.values import Record


class Reporter:
    """Names the record in each finding, and says which `def` led to text outside it."""

    def __init__(self, diagnostics: Diagnostics, record: Record) -> None:
        self.diagnostics = diagnostics
        self.record = record
        self.failed = False
        """Whether the record has an error, even one that was reported elsewhere."""

    def error(
        self,
        code: str,
        message: str,
        span: Span,
        *notes: Note,
        help: str | None = None,
        fix: Fix | None = None,
    ) -> None:
        self.add(Diagnostic(code, message, span, notes, help, fix))

    def warning(
        self,
        code: str,
        message: str,
        span: Span,
        *notes: Note,
        help: str | None = None,
        fix: Fix | None = None,
    ) -> None:
        self.add(Diagnostic(code, message, span, notes, help, fix), "warning")

    def add(self, diagnostic: Diagnostic, severity: Severity | None = None) -> None:
        record, notes = self.record, diagnostic.notes
        if diagnostic.span and not record.extent.contains(diagnostic.span):
            notes += (Note(f"as part of '{record.name}', which is defined here", record.span),)
        severity = severity or diagnostic.severity
        self.failed |= severity == "error"
        self.diagnostics.add(
            diagnostic._replace(notes=notes + record.origin, rule=record.name, severity=severity)
        )

    def misspelt(
        self, code: str, message: str, span: Span, name: str, known: Iterable[str], form: str = "{}"
    ) -> None:
        """Reports an error, and suggests the closest of `known`, written as in `form`."""
        guess = closest(name, known)
        if guess is None:
            self.error(code, message, span)
            return
        written = form.format(guess)
        fix = Fix(f"change to '{written}'", (Edit(span, written),))
        editable = span.text != "" and form.format(name).endswith(span.text)
        self.error(
            code, message, span, help=f"did you mean '{written}'?", fix=fix if editable else None
        )
