"""Splits the user's C++ at its `${name}` expansions."""

import re

from gicomb.rules.patterns import CXXPattern, Reference
from gicomb.rules.reporter import Reporter
from gicomb.source.files import Span
from gicomb.tablegen.values import text_span

_SPECIAL = re.compile(r"\\(?P<escaped>[\\$])|\$(?:\{(?P<name>\w+)\}|(?P<open>\{)|(?P<bare>\w+))")


def read_code(code: str, span: Span, label: Reference | None, reporter: Reporter) -> CXXPattern:
    pieces: list[str | Reference] = []
    bare, done = [], 0
    for found in _SPECIAL.finditer(code):
        place = text_span(code, *found.span()) or span
        if found["bare"]:
            bare.append(Reference(found["bare"], place))
        elif found["open"]:
            message = "'${' is not followed by a name and '}'"
            reporter.error("bad-expansion", message, place, help="write '\\$' for a dollar sign")
        else:
            pieces.append(code[done : found.start()])
            pieces.append(found["escaped"] or Reference(found["name"], place))
            done = found.end()
    pieces.append(code[done:])
    return CXXPattern(text_span(code, 0, len(code)) or span, label, tuple(pieces), tuple(bare))
