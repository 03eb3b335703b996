"""Breaks a C++ statement into lines, much as clang-format would."""

import re
from collections.abc import Sequence
from functools import lru_cache

from gicomb.export.cxx.text import OPPOSITES, outside, split

COLUMNS = 76
"""The code stands in a def at an indent of 4, and LLVM's lines have 80 columns."""

_BREAKS = (" = ", " ? ", " || ", " && ", " | ", " ^ ", " & ", *OPPOSITES, " + ", " - ", " * ")
"""The places at which a line may break, the loosest operator first."""
_BRACES = re.compile(r"(\} )?(.*?)( \{)?")
_LAMBDA = re.compile(r"(\[&?\]\([^()]*\) \{) (return [^;]*;) (\};?)")


def wrapped(statement: str, indent: int) -> list[str]:
    """The statement may start with the end of one block, and end with the start of another."""
    parts = _BRACES.fullmatch(statement)
    assert parts
    before, code, after = parts.groups("")
    laid_out = _laid_out(code, indent + len(before), indent, len(after))
    return f"{' ' * indent}{before}{laid_out}{after}".split("\n")


@lru_cache(4096)
def _laid_out(text: str, column: int, indent: int, after: int) -> str:
    """Lays out text that starts at a column, on a line with this indent, before `after` more."""
    if column + len(text) + after <= COLUMNS:
        return text
    if found := _LAMBDA.fullmatch(text):
        head, body, tail = found.groups()
        inner = _laid_out(body, indent + 2, indent + 2, 0)
        return f"{head}\n{' ' * (indent + 2)}{inner}\n{' ' * indent}{tail}"
    top = outside(text)
    if "; " in top:
        return _filled(split(text, "; "), ";", column, after)
    if ", " in re.sub(r"<\S[^<>]*>", "", top):
        return _filled(split(text, ", "), ",", column, after)
    operator = next((each for each in _BREAKS if each in top), None)
    start = column + len("return ") * text.startswith("return ")
    if operator == " = ":
        left, right = text[: (at := top.index(operator)) + 2], text[at + 3 :]
        beside = " " + _laid_out(right, column + len(left) + 1, indent, after)
        if _LAMBDA.fullmatch(right):
            return left + beside
        below = "\n" + " " * (indent + 4) + _laid_out(right, indent + 4, indent + 4, after)
        return left + _best((beside, below), column + len(left), after)
    if operator == " ? ":
        first, second = top.index(" ? "), top.index(" : ", top.index(" ? "))
        arms, at = (text[first + 3 : second], text[second + 3 :]), start + 4
        then, otherwise = (_laid_out(arm, at + 2, at + 2, after) for arm in arms)
        test = _laid_out(text[:first], column, indent, 0)
        return f"{test}\n{' ' * at}? {then}\n{' ' * at}: {otherwise}"
    if operator:
        start += 4 * (operator in OPPOSITES)
        return _filled(split(text, operator), operator.rstrip(), column, after, start)
    return _in_brackets(text, column, indent, after)


def _best(layouts: Sequence[str], column: int, after: int) -> str:
    """Prefers a layout that fits, and then one with few breaks, at no great depth of brackets."""

    def cost(layout: str) -> tuple[int, int]:
        lines = (" " * column + layout + " " * after).split("\n")
        depth = breaks = 0
        for line in lines[:-1]:
            depth += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
            breaks += 3 + depth + line.endswith("(")
        return sum(max(0, len(line) - COLUMNS) for line in lines), breaks

    return min(layouts, key=cost)


def _filled(parts: list[str], mark: str, column: int, after: int, start: int = 0) -> str:
    """Puts as many parts on each line as fit."""
    text, at, start = "", column, start or column
    for number, part in enumerate(parts):
        tail = mark if number < len(parts) - 1 else ""
        room = len(tail) or after
        if number:
            is_beside = at + 1 + len(part) + room <= COLUMNS
            text += " " if is_beside else "\n" + " " * start
            at = at + 1 if is_beside else start
        piece = _laid_out(part, at, start, room)
        text += piece + tail
        at = COLUMNS if "\n" in piece else at + len(piece + tail)
    return text


def _in_brackets(text: str, column: int, indent: int, after: int) -> str:
    """Breaks within a pair of brackets, or before each call in a chain of them."""
    top, layouts, margin = outside(text), [], " " * (indent + 4)
    for found in re.finditer(r"(?<!\$)[({](_+)[)}]", top):
        start, end = found.span(1)
        head, inner, tail = text[:start], text[start:end], text[end:]
        room = len(tail) + after
        layouts.append(head + _laid_out(inner, column + start, column + start, room) + tail)
        if start > 1 and text[start - 2] not in " !":
            below = _laid_out(inner, indent + 4, indent + 4, room)
            layouts.append(f"{head}\n{margin}{below}{tail}")
    cuts = [found.start() + 1 for found in re.finditer(r"\)(\.|->)", top)]
    for first in range(len(cuts)):
        ends = [*cuts[first + 1 :], len(text)]
        calls = (text[a:b] for a, b in zip(cuts[first:], ends, strict=True))
        lines = (_laid_out(call, indent + 4, indent + 4, after) for call in calls)
        head = _laid_out(text[: cuts[first]], column, indent, 0)
        layouts.append(f"\n{margin}".join((head, *lines)))
    return _best(layouts or [text], column, after)
