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
    """Makes a finding about a record, at `span` or else where the record is made.

    The fix is dropped if the text is that of a class, multiclass or loop, which others share.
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
    """Gives the name at a record's `def`, or the outermost `defm` that led to the record."""
    return (record.defm_spans or [record.span])[-1]


def is_own(record: Record, span: Span) -> bool:
    """Whether a span is the text of this record alone, and not of a class, multiclass or loop."""
    return record.extent.contains(span) and not record.origin
