"""Diagnostics as text for people, in the layout that compilers use."""

import unicodedata

from gicomb.source.diagnostics import Diagnostic
from gicomb.source.files import Span

_COLOURS = {"error": "1;31", "warning": "1;35", "hint": "1;34", "note": "1;36", "help": "1;32"}
_CONTEXT = 100
"""Characters shown on each side of the start of a span, where a line is very long."""


def render(diagnostic: Diagnostic, colour: bool = False) -> str:
    """The message, the source line with the span underlined, the notes and the help."""

    def paint(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour else text

    def entry(kind: str, message: str, span: Span | None) -> list[str]:
        place = paint(printable(str(span)) if span else "gicomb", "1")
        lines = [f"{place}: {paint(kind + ':', _COLOURS[kind])} {paint(printable(message), '1')}"]
        if span:
            text, indent, width = _excerpt(span)
            marker = paint("^" + "~" * (width - 1), _COLOURS[kind])
            lines += [f"{span.line:5} | {text}", f"      | {' ' * indent}{marker}"]
        return lines

    def aside(kind: str, message: str) -> list[str]:
        return [f"      = {paint(kind + ':', _COLOURS[kind])} {printable(message)}"]

    lines = entry(diagnostic.severity, f"{diagnostic.message} [{diagnostic.code}]", diagnostic.span)
    if diagnostic.help:
        lines += aside("help", diagnostic.help)
    for message, span in diagnostic.notes:
        lines += entry("note", message, span) if span else aside("note", message)
    return "\n".join(lines) + "\n"


def printable(text: str) -> str:
    """`text` with nothing left in it that a terminal would act on or could not show."""
    return "".join(
        c if c.isprintable() else " " if c in "\t\n\xa0" else "\N{REPLACEMENT CHARACTER}"
        for c in text
    )


def _excerpt(span: Span) -> tuple[str, int, int]:
    """The first line of a span, and the indent and width of its underline in screen cells."""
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
