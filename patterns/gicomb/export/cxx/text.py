"""Joins and negates C++ expressions, in which a space is on each side of every operator."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from string import Formatter

OPPOSITES = {" == ": " != ", " != ": " == ", " < ": " >= ", " >= ": " < "}
OPPOSITES |= {" > ": " <= ", " <= ": " > "}
_OPPOSITE_METHODS = {"lt": "ge", "ge": "lt", "gt": "le", "le": "gt"}
_ORDER_METHOD = re.compile(r"!?[^ !]*\.[us]([lg][te])\(_*\)")
_DEREFERENCED = re.compile(r"(?<![\w>])\(\*(\w+)\)\.")


@lru_cache(4096)
def outside(text: str) -> str:
    """Gives the text with all that is within brackets blanked out."""
    depth, kept = 0, []
    for character in text:
        depth -= character in ")]}"
        kept.append("_" if depth else character)
        depth += character in "([{"
    return "".join(kept)


def split(text: str, operator: str) -> list[str]:
    parts, start = [], 0
    for part in outside(text).split(operator):
        parts.append(text[start : start + len(part)])
        start += len(part) + len(operator)
    return parts


def operand(text: str) -> str:
    """Makes an expression fit to stand beside any binary operator."""
    return f"({text})" if " " in outside(text) else text


def compared(text: str) -> str:
    """Makes an expression fit to stand beside a comparison."""
    return operand(text) if " " in re.sub(r" [-+*] ", "", outside(text)) else text


def receiver(text: str) -> str:
    """Makes an expression fit to stand before a dot."""
    return f"({text})" if text[0] in "*~-!" else operand(text)


def integer(value: int) -> str:
    return "INT64_MIN" if value == -1 << 63 else f"{value:#x}" if value > 4096 else str(value)


def with_arrows(text: str) -> str:
    """Turns each `(*Name).` into `Name->`."""
    return _DEREFERENCED.sub(r"\1->", text)


_PLACES: dict[str, Callable[[str], str]] = {"": str, "o": operand, "c": compared, "r": receiver}


class _Filler(Formatter):
    def format_field(self, value: object, format_spec: str) -> str:
        return _PLACES[format_spec](str(value))


fill = _Filler().format
"""Fills a form, in which `{0:o}` is an `operand`, `{0:c}` `compared` and `{0:r}` a `receiver`."""


def _terms(text: str, operator: str) -> list[str]:
    """Splits an expression at `&&` or `||`, if that is its loosest operator."""
    text = _bare(text)
    is_looser = " ? " in outside(text) or (operator == " && " and " || " in outside(text))
    return [text] if is_looser else [*map(_bare, split(text, operator))]


def conjuncts(text: str) -> list[str]:
    return _terms(text, " && ")


def _joined(operator: str, other: str, parts: Iterable[str], unit: str) -> str:
    terms = (term for part in parts for term in _terms(part, operator))
    kept = [term for term in dict.fromkeys(terms) if term != unit]
    if negated(unit) in kept:
        return negated(unit)
    if len(kept) < 2:
        return kept[0] if kept else unit
    return operator.join(
        f"({t})" if " ? " in outside(t) or other in outside(t) else t for t in kept
    )


def all_of(parts: Iterable[str]) -> str:
    return _joined(" && ", " || ", parts, "true")


def any_of(parts: Iterable[str]) -> str:
    return _joined(" || ", " && ", parts, "false")


def simplified(text: str) -> str:
    """Takes each `true` and `false` out of the terms of `&&` and `||`."""
    return any_of(all_of(conjuncts(term)) for term in _terms(text, " || "))


def _bare(text: str) -> str:
    is_wrapped = outside(text) == f"({'_' * (len(text) - 2)})"
    return text[1:-1] if is_wrapped else text


def negated(text: str) -> str:
    text = _bare(text)
    top = outside(text)
    if text in ("true", "false"):
        return "false" if text == "true" else "true"
    if " ? " in top:
        return f"!({text})"
    for operator, join in ((" || ", all_of), (" && ", any_of)):
        if operator in top:
            return join(map(negated, split(text, operator)))
    for operator, opposite in OPPOSITES.items():
        if operator in top:
            return opposite.join(split(text, operator))
    if text[0] == "!":
        return _bare(text[1:])
    if found := _ORDER_METHOD.fullmatch(top):
        return text[: found.start(1)] + _OPPOSITE_METHODS[found[1]] + text[found.end(1) :]
    return f"!{operand(text)}"


def chosen(test: str, then: str, otherwise: str) -> str:
    """Writes a conditional expression, unless its test is known."""
    if test in ("true", "false") or then == otherwise:
        return otherwise if test == "false" else then
    test, then = (f"({each})" if " ? " in outside(each) else each for each in (test, then))
    return f"{test} ? {then} : {otherwise}"


def among(subject: str, members: Sequence[str]) -> str:
    if len(members) < 3:
        return any_of(f"{subject} == {member}" for member in members)
    return f"is_contained({{{', '.join(members)}}}, {subject})"
