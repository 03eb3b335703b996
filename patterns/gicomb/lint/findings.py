"""Makes the diagnostics of lints."""

from collections.abc import Iterable

from gicomb.source.diagnostics import Diagnostic, Fix, Note, Severity
from gicomb.source.files import Span
from gicomb.tablegen.values import Record


def finding(
    code: str,
    message: str,
    record: Record,
    span: Span | None = None,
    notes: Iterable[Note] = (),
    *,
    help: str | None = None,
    fix: Fix | None = None,
    severity: Severity = "warning",
) -> Diagnostic:
    """A finding about a record: at `span`, or else where it is made.

    Text that is not the record's alone may make others too, so no fix may change it.
    """
    notes, origin = tuple(notes), record.origin
    if span is None:
        span = made_at(record)
    else:
        if not record.extent.contains(span):
            notes += (Note(f"as part of '{record.name}', which is defined here", record.span),)
            fix = None
        notes += origin
    return Diagnostic(
        code, message, span, notes, help, None if origin else fix, severity, record.name
    )


def made_at(record: Record) -> Span:
    """The name at a record's `def`, or the `defm` that made it from a multiclass elsewhere."""
    outside = (span for text, span in reversed(record.origin) if span and "multiclass" in text)
    return next(outside, record.span)


def is_own(record: Record, span: Span) -> bool:
    """Whether a span is the text of this record alone, and not of a class, multiclass or loop."""
    return record.extent.contains(span) and not record.origin
