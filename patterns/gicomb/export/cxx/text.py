"""Joins, negates and wraps C++ expressions, in which a space is on each side of every operator."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from string import Formatter

COLUMNS = 76
"""The code stands in a def at an indent of 4, and LLVM's lines have 80 columns."""

_OPPOSITES = {" == ": " != ", " != ": " == ", " < ": " >= ", " >= ": " < "}
_OPPOSITES |= {" > ": " <= ", " <= ": " > "}
_BREAKS = (" = ", " ? ", " || ", " && ", *_OPPOSITES, " | ", " ^ ", " & ", " + ", " - ", " * ")
"""The places at which a line may break, the loosest operator first."""


@lru_cache(4096)
def _outside(text: str) -> str:
    """Gives the text with all that is within brackets blanked out."""
    depth, kept = 0, []
    for character in text:
        depth -= character in ")]}"
        kept.append("_" if depth else character)
        depth += character in "([{"
    return "".join(kept)


def _split(text: str, operator: str) -> list[str]:
    parts, start = [], 0
    for part in _outside(text).split(operator):
        parts.append(text[start : start + len(part)])
        start += len(part) + len(operator)
    return parts


def operand(text: str) -> str:
    """Makes an expression fit to stand beside a binary operator."""
    return f"({text})" if " " in _outside(text) else text


def receiver(text: str) -> str:
    """Makes an expression fit to stand before a dot."""
    return f"({text})" if text[0] in "*~-!" else operand(text)


class _Filler(Formatter):
    def format_field(self, value: object, format_spec: str) -> str:
        return {"": str, "o": operand, "r": receiver}[format_spec](str(value))


fill = _Filler().format
"""Fills a form from a table, in which `{0:o}` is an `operand` and `{0:r}` is a `receiver`."""


def _joined(operator: str, looser: Sequence[str], parts: Iterable[str], unit: str) -> str:
    kept = [part for part in dict.fromkeys(parts) if part != unit]
    if negated(unit) in kept:
        return negated(unit)
    if len(kept) < 2:
        return kept[0] if kept else unit
    return operator.join(f"({p})" if any(o in _outside(p) for o in looser) else p for p in kept)


def all_of(parts: Iterable[str]) -> str:
    return _joined(" && ", (" ? ", " || "), parts, "true")


def any_of(parts: Iterable[str]) -> str:
    return _joined(" || ", (" ? ", " && "), parts, "false")


def _bare(text: str) -> str:
    is_wrapped = _outside(text) == f"({'_' * (len(text) - 2)})"
    return text[1:-1] if is_wrapped else text


def negated(text: str) -> str:
    text = _bare(text)
    outside = _outside(text)
    if text in ("true", "false"):
        return "false" if text == "true" else "true"
    if " ? " in outside:
        return f"!({text})"
    for operator, join in ((" || ", all_of), (" && ", any_of)):
        if operator in outside:
            return join(map(negated, _split(text, operator)))
    for operator, opposite in _OPPOSITES.items():
        if operator in outside:
            return opposite.join(_split(text, operator))
    return _bare(text[1:]) if text[0] == "!" else f"!{operand(text)}"


def chosen(test: str, then: str, otherwise: str) -> str:
    """Writes a conditional expression, unless its test is known."""
    if test in ("true", "false") or then == otherwise:
        return otherwise if test == "false" else then
    test, then = (f"({each})" if " ? " in _outside(each) else each for each in (test, then))
    return f"{test} ? {then} : {otherwise}"


def among(subject: str, members: Sequence[str]) -> str:
    if len(members) < 3:
        return any_of(f"{subject} == {member}" for member in members)
    return f"is_contained({{{', '.join(members)}}}, {subject})"


def wrapped(statement: str, indent: int) -> list[str]:
    """Breaks a statement into lines, much as clang-format would."""
    return (" " * indent + _laid_out(statement, indent, indent, 0)).split("\n")


def _fits(text: str, column: int, after: int) -> bool:
    lines = (" " * column + text + " " * after).split("\n")
    return max(map(len, lines)) <= COLUMNS


@lru_cache(4096)
def _laid_out(text: str, column: int, indent: int, after: int) -> str:
    """Lays out text that starts at a column, on a line with this indent, before `after` more."""
    if column + len(text) + after <= COLUMNS:
        return text
    outside = _outside(text)
    if ", " in outside and "<" not in outside.replace(" < ", "").replace(" <= ", ""):
        return _filled(_split(text, ", "), ",", column, after)
    operator = next((each for each in _BREAKS if each in outside), None)
    start = column + 7 * text.startswith("return ")
    if operator == " = ":
        left, right = text[: (at := outside.index(operator)) + 2], text[at + 3 :]
        beside = " " + _laid_out(right, column + len(left) + 1, indent, after)
        below = "\n" + " " * (indent + 4) + _laid_out(right, indent + 4, indent + 4, after)
        return left + _best((beside, below), column + len(left), after)
    if operator == " ? ":
        first, second = outside.index(" ? "), outside.index(" : ", outside.index(" ? "))
        arms, at = (text[first + 3 : second], text[second + 3 :]), start + 4
        then, otherwise = (_laid_out(arm, at + 2, at + 2, after) for arm in arms)
        test = _laid_out(text[:first], column, indent, 0)
        return f"{test}\n{' ' * at}? {then}\n{' ' * at}: {otherwise}"
    if operator:
        return _filled(_split(text, operator), operator.rstrip(), column, after, start)
    return _in_brackets(text, column, indent, after)


def _best(layouts: Sequence[str], column: int, after: int) -> str:
    return min(layouts, key=lambda each: (not _fits(each, column, after), each.count("\n")))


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
    """Breaks within a pair of brackets, or before a call in a chain of them."""
    outside, layouts = _outside(text), [text]
    for at, character in enumerate(outside):
        if character in "({" and outside[at + 1] == "_" and text[at - 1 : at] != "$":
            end = len(outside) - len(outside[at + 1 :].lstrip("_"))
            head, inner, tail = text[: at + 1], text[at + 1 : end], text[end:]
            room = len(tail) + after
            layouts.append(head + _laid_out(inner, column + len(head), indent, room) + tail)
            if at and text[at - 1] not in " !":
                below = _laid_out(inner, indent + 4, indent + 4, room)
                layouts.append(f"{head}\n{' ' * (indent + 4)}{below}{tail}")
    first, *calls = _split(text, ").")
    if calls:
        pieces = [f".{call})" for call in calls[:-1]] + [f".{calls[-1]}"]
        lines = (_laid_out(piece, indent + 4, indent + 4, after) for piece in pieces)
        below = "".join(f"\n{' ' * (indent + 4)}{line}" for line in lines)
        layouts.append(_laid_out(f"{first})", column, indent, 0) + below)
    return _best(layouts[1:] or layouts, column, after)
