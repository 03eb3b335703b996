"""The `#ifdef`s of a file: which macros they test, and which text depends on them."""

import re
from functools import lru_cache
from typing import NamedTuple

from gicomb.tablegen.navigation import tokens


class Conditionals(NamedTuple):
    """An include guard is left out, since no build defines its macro."""

    macros: frozenset[str]
    regions: tuple[range, ...]
    """The offsets from each outermost `#ifdef` or `#ifndef` to its `#endif`."""


class _Directive(NamedTuple):
    keyword: str
    macro: str | None
    start: int
    end: int


@lru_cache(256)
def conditionals(text: str) -> Conditionals:
    """Hidden text need not be TableGen, so any line that looks like a directive counts as one."""
    pattern = rf"(?a)({tokens.DIRECTIVE})[ \t]*({tokens.NAME})?"
    found = [_Directive(m[1], m[2], *m.span()) for m in re.finditer(pattern, text)]
    found = [each for each in found if _starts_line(text, each.start)]
    if _is_guarded(text, found):
        found = found[2:-1]
    macros = frozenset(d.macro for d in found if d.macro and d.keyword.startswith("#if"))
    return Conditionals(macros, _regions(found, len(text)))


def _starts_line(text: str, offset: int) -> bool:
    before = text[text.rfind("\n", 0, offset) + 1 : offset].strip()
    return not before or before.endswith("*/")


def _regions(directives: list[_Directive], end_of_text: int) -> tuple[range, ...]:
    regions, depth, start = [], 0, 0
    for each in directives:
        if each.keyword.startswith("#if"):
            depth, start = depth + 1, start if depth else each.start
        elif each.keyword == "#endif" and depth and not (depth := depth - 1):
            regions.append(range(start, each.end))
    return (*regions, *[range(start, end_of_text)] * bool(depth))


def _is_guarded(text: str, directives: list[_Directive]) -> bool:
    """Whether the whole text is in `#ifndef X`, `#define X` and `#endif`, with no `#else`."""
    if len(directives) < 3:
        return False
    test, define, *inner, close = directives
    depth = 0
    for each in inner:
        depth += each.keyword.startswith("#if") - (each.keyword == "#endif")
        if depth < 0 or (each.keyword == "#else" and not depth):
            return False
    return (
        (test.keyword, define.keyword, close.keyword) == ("#ifndef", "#define", "#endif")
        and test.macro == define.macro
        and tokens.skip(text, 0) == test.start
        and tokens.skip(text, close.end) == len(text)
    )
