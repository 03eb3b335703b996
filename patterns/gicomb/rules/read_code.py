"""Splits the user's C++ at its `${name}` expansions."""

import re
from collections.abc import Iterable

from gicomb.rules.patterns import CXXPattern, Reference
from gicomb.rules.reporter import Reporter
from gicomb.source.files import Span
from gicomb.tablegen.values import text_span

_SPECIAL = re.compile(r"\\([\\$])|\$(?:\{(\w+)\}|(\{)|(\w+))")
_PROSE = (
    r"""(?s)//[^\n]*|/\*.*?(?:\*/|\Z)|\bR"([^\s()]{0,16})\(.*?(?:\)\1"|\Z)"""
    r"""|"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)'"""
)


def with_filler(pieces: Iterable[object], filler: str) -> str:
    """Joins the pieces of some C++, with `filler` in the place of each `${name}`."""
    return "".join(piece if isinstance(piece, str) else filler for piece in pieces)


def without_prose(code: str) -> str:
    """Returns C++ with its comments and its string and character literals blanked out."""
    return re.sub(_PROSE, lambda found: " " * len(found[0]), code)


def read_code(code: str, span: Span, label: Reference | None, reporter: Reporter) -> CXXPattern:
    pieces: list[str | Reference] = []
    bare, done, live = [], 0, ""
    for found in _SPECIAL.finditer(code):
        (start, end), (escaped, name, opened, word) = found.span(), found.groups()
        place = text_span(code, start, end) or span
        if word:
            live = live or without_prose(code)
            before = live[start - 1 : start]
            if live[start] == "$" and not (before.isalnum() or before == "_"):
                bare.append(Reference(word, place))
        elif opened:
            message = "'${' is not followed by a name and '}'"
            reporter.error("bad-expansion", message, place, help="write '\\$' for a dollar sign")
        else:
            pieces.append(code[done:start])
            pieces.append(escaped or Reference(name, place))
            done = end
    pieces.append(code[done:])
    return CXXPattern(text_span(code, 0, len(code)) or span, label, tuple(pieces), tuple(bare))
