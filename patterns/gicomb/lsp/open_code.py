"""Reports a `[{` that has no `}]` yet, and so runs on to the end of a later rule's C++.

That may be legal TableGen, in which the rules between vanish. In unsaved text it is surely a slip.
"""

from gicomb.source.diagnostics import Diagnostic
from gicomb.source.files import Span


def without(text: str, blocks: list[range]) -> str:
    """Spoils each block's `[{`, so that the next definition starts afresh. No offset moves."""
    for block in blocks:
        text = f"{text[: block.start]}[?{text[block.start + 2 :]}"
    return text


def explained(found: list[Diagnostic], blocks: dict[str, list[range]]) -> list[Diagnostic]:
    """Replaces the syntax errors that `without` caused by their cause. `blocks` is by path."""

    def cause(error: Diagnostic) -> Diagnostic:
        span = error.span
        if error.code == "syntax" and span:
            for block in blocks.get(span.file.path, ()):
                if span.start in block:
                    opening = Span(span.file, block.start, block.start + 2)
                    return Diagnostic("syntax", "this '[{' is never closed", opening)
        return error

    return list(dict.fromkeys(map(cause, found)))
