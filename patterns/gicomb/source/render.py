"""Diagnostics as text for people, in the layout that compilers use."""

import unicodedata

from gicomb.source.diagnostics import Diagnostic
from gicomb.source.files import Span
from gicomb.source.wording import Style, paint

_CONTEXT = 100
"""On a very long line, this many characters are shown on each side of the start of a span."""


def render(diagnostic: Diagnostic, colour: bool = False) -> str:
    """Writes the message, the source line with the span underlined, the help and the notes."""
    message = f"{diagnostic.message} [{diagnostic.code}]"
    text = _entry(diagnostic.severity, message, diagnostic.span, colour)
    if diagnostic.help:
        text += _aside("help", diagnostic.help, colour)
    return text + "".join(render_note(*note, colour) for note in diagnostic.notes)


def render_note(message: str, span: Span | None, colour: bool = False) -> str:
    return _entry("note", message, span, colour) if span else _aside("note", message, colour)


def _entry(kind: Style, message: str, span: Span | None, colour: bool) -> str:
    place = paint(printable(str(span)) if span else "gicomb", "bold", colour)
    label = paint(f"{kind}:", kind, colour)
    text = f"{place}: {label} {paint(printable(message), 'bold', colour)}\n"
    if span:
        line, indent, width = _excerpt(span)
        marker = paint("^" + "~" * (width - 1), kind, colour)
        gutter = " " * max(5, len(str(span.line)))
        text += f"{span.line:5} | {line}\n{gutter} | {' ' * indent}{marker}\n"
    return text


def _aside(kind: Style, message: str, colour: bool) -> str:
    return f"      = {paint(f'{kind}:', kind, colour)} {printable(message)}\n"


def printable(text: str) -> str:
    """Replaces each character that a terminal would act on or could not show."""
    return "".join(
        c if c.isprintable() else " " if c in "\t\n\xa0" else "\N{REPLACEMENT CHARACTER}"
        for c in text
    )


def _excerpt(span: Span) -> tuple[str, int, int]:
    """Gives the first line of a span, and the indent and width of its underline in screen cells."""
    line, column = span.file.position(span.start)
    text = span.file.line_text(line)
    before, rest = text[: column - 1], text[column - 1 :]
    if len(before) > _CONTEXT:
        before = "..." + before[-_CONTEXT:]
    if len(rest) > _CONTEXT:
        rest = rest[:_CONTEXT] + "..."
    before, rest = printable(before.expandtabs(4)), printable(rest)
    return before + rest, _cells(before), max(1, _cells(rest[: span.end - span.start]))


def _cells(text: str) -> int:
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    )
