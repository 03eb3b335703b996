"""A `[{` that has no `}]` yet, and so runs on to the end of a later rule's C++.

That may be legal TableGen, in which the rules between vanish. No C++ holds a line that starts a
`def` and then another `[{`, so the editor reads such a block as the slip that it is.
"""

import re
from collections.abc import Iterator

from gicomb.source.diagnostics import Diagnostic
from gicomb.source.files import Span

_DEF = re.compile(r"\n[ \t]*def +\w+ *:")


def open_blocks(text: str) -> Iterator[range]:
    """From each such `[{` to the `def` that follows it."""
    start = text.find("[{")
    while start >= 0 and (end := text.find("}]", start)) >= 0:
        inner = text.find("[{", start + 2, end)
        if inner >= 0 and (found := _DEF.search(text, start, inner)):
            yield range(start, found.end())
        start = inner if inner >= 0 else text.find("[{", end)


def without(text: str, blocks: list[range]) -> str:
    """Makes each a syntax error, at which the next `def` starts afresh. Nothing moves, and one
    that is in a comment or a string stays harmless."""
    for block in blocks:
        text = f"{text[: block.start]}[?{text[block.start + 2 :]}"
    return text


def explained(found: list[Diagnostic], blocks: dict[str, list[range]]) -> list[Diagnostic]:
    """Puts the cause in place of those syntax errors. `blocks` is by path."""

    def cause(error: Diagnostic) -> Diagnostic:
        span = error.span
        if error.code == "syntax" and span:
            for block in blocks.get(span.file.path, ()):
                if span.start in block:
                    opening = Span(span.file, block.start, block.start + 2)
                    return Diagnostic("syntax", "this '[{' is never closed", opening)
        return error

    return list(dict.fromkeys(map(cause, found)))
