"""Reports findings about one rule or PatFrag."""

from collections.abc import Iterable
from typing import Any, Self

from gicomb.source.diagnostics import Diagnostic, Diagnostics, Edit, Fix, InputError, Note
from gicomb.source.files import Span
from gicomb.source.spelling import closest
from gicomb.tablegen.values import Record


class Reporter:
    """Names the record in each finding, and says which `def` led to text outside it.

    In a `with` statement, it stops an `InputError` and reports that too.
    """

    def __init__(self, diagnostics: Diagnostics, record: Record) -> None:
        self.diagnostics = diagnostics
        self.record = record
        self.failed = False
        """Whether the record has an error, even one that was reported elsewhere."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: object) -> bool:
        for diagnostic in error.diagnostics if isinstance(error, InputError) else ():
            self.add(diagnostic)
        return isinstance(error, InputError)

    def error(self, code: str, message: str, span: Span, *notes: Note, **more: Any) -> None:
        """Reports an error. `more` has further fields of the `Diagnostic`, such as its `help`."""
        self.add(Diagnostic(code, message, span, notes, **more))

    def warning(self, code: str, message: str, span: Span, *notes: Note, **more: Any) -> None:
        self.add(Diagnostic(code, message, span, notes, severity="warning", **more))

    def add(self, diagnostic: Diagnostic) -> None:
        record, notes = self.record, diagnostic.notes
        if diagnostic.span and not record.extent.contains(diagnostic.span):
            notes += (Note(f"as part of '{record.name}', which is defined here", record.span),)
        self.failed |= diagnostic.severity == "error"
        self.diagnostics.add(diagnostic._replace(notes=notes + record.origin, rule=record.name))

    def misspelt(
        self, code: str, message: str, span: Span, name: str, known: Iterable[str], form: str = "{}"
    ) -> None:
        """Reports an error, and suggests the closest of `known`, written as in `form`."""
        help = fix = None
        if guess := closest(name, known):
            written = form.format(guess)
            help = f"did you mean '{written}'?"
            if span.text and form.format(name).endswith(span.text):
                fix = Fix(f"change to '{written}'", (Edit(span, written),))
        self.error(code, message, span, help=help, fix=fix)
