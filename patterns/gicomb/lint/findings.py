"""What the lints share: making a finding, and telling whether a record alone uses some text."""

from collections.abc import Iterable, Iterator

from gicomb.rules.patterns import CXXPattern, Pattern
from gicomb.source.diagnostics import Diagnostic, Fix, Note, Severity
from gicomb.source.files import Span
from gicomb.tablegen.navigation import tokens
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
    optional: bool = False,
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
        code, message, span, notes, help, None if origin else fix, severity, record.name, optional
    )


def made_at(record: Record) -> Span:
    """Gives the name at a record's `def`, or the outermost `defm` that led to the record."""
    return (record.defm_spans or [record.span])[-1]


def is_own(record: Record, span: Span) -> bool:
    """Whether a span is the text of this record alone, and not of a class, multiclass or loop."""
    return record.extent.contains(span) and not record.origin


def names_in_code(patterns: Iterable[Pattern]) -> Iterator[str]:
    """Gives the names that C++ uses, including those that it writes without their braces."""
    for pattern in patterns:
        if isinstance(pattern, CXXPattern):
            yield from (reference.name for reference in (*pattern.references, *pattern.bare))


def is_only_use(record: Record, name: str, declaration: Span) -> bool:
    """Whether nothing out of sight can use a name, such as text that an `#ifdef` hides."""
    text = record.extent.text
    uses = [at for at in tokens.whole_words(text, name) if text.endswith(("$", "${"), 0, at)]
    hidden = len(uses) > 1 and tokens.has_conditional(text)
    return is_own(record, declaration) and not hidden
