"""pyparsing elements for a grammar that needs no backtracking.

They differ from the stock ones in three ways, which together make a parse 40 times faster. A
token takes the space and comments after it. A choice looks at the next character. And each
element gives its parent one value, a syntax node, in place of a `ParseResults`.

The text must end with `END`, which no token or comment can take, so that there is always a next
character.
"""

import re
from collections.abc import Callable, Iterable
from typing import Any

import pyparsing as pp

from gicomb.tablegen.syntax.tokens import TRIVIA_START, WORD_CHARACTERS, skip

END = "\n\0"
Parsed = tuple[int, Any]


class Element(pp.ParserElement):
    """`a + b` is a sequence, `a | b` a choice, and `a >> build` makes a value of a sequence."""

    first: frozenset[str]
    """The characters that it can start with."""
    valued = True

    def __init__(self, expected: str, first: Iterable[str]) -> None:
        super().__init__()
        self.expected, self.first = expected, frozenset(first)
        self.parse_with_tabs()

    def starts(self, text: str, at: int) -> bool:
        """Whether it must be what comes next, given that the next character is in `first`."""
        return True

    def fail(self, text: str, at: int) -> pp.ParseException:
        return pp.ParseException(text, at, f"expected {self.expected}", self)

    def _generateDefaultName(self) -> str:
        return self.expected

    def __add__(self, other: "Element | str") -> "Sequence":
        return Sequence([self, _element(other)])

    def __radd__(self, other: str) -> "Sequence":
        return Symbol(other) + self

    def __or__(self, other: "Element") -> "Choice":
        return Choice(f"{self.expected} or {other.expected}", self, other)

    def __rshift__(self, build: Callable[..., Any]) -> "Sequence":
        return Sequence([self], build)


class Symbol(Element):
    """Punctuation or a keyword. If `valued`, its value is the offset of its end."""

    def __init__(self, symbol: str, valued: bool = False, unless: str = "") -> None:
        super().__init__(f"'{symbol}'", symbol[0])
        self.symbol, self.valued = symbol, valued
        self.unless = WORD_CHARACTERS if symbol.isalpha() else frozenset(unless)

    def starts(self, text: str, at: int) -> bool:
        return text.startswith(self.symbol, at) and text[at + len(self.symbol)] not in self.unless

    def parseImpl(self, text: str, at: int, do_actions: bool = True) -> Parsed:
        end = at + len(self.symbol)
        if text[at:end] != self.symbol or text[end] in self.unless:
            raise self.fail(text, at)
        return skip(text, end) if text[end] in TRIVIA_START else end, end


class Token(Element):
    """A regular expression. `build` takes its start, its one group and its end.

    To refuse a match, `build` raises `ValueError`: bare, or with a message and an offset.
    """

    def __init__(
        self, expected: str, first: Iterable[str], pattern: str, build: Callable[..., Any]
    ) -> None:
        super().__init__(expected, first)
        self.match = re.compile(f"(?:{pattern})()[ \n]*+", re.ASCII).match
        self.build = build

    def starts(self, text: str, at: int) -> bool:
        return self.match(text, at) is not None

    def parseImpl(self, text: str, at: int, do_actions: bool = True) -> Parsed:
        found = self.match(text, at)
        if found is None:
            raise self.fail(text, at)
        try:
            value = self.build(at, found[1], found.end(2))
        except ValueError as error:
            if not error.args:
                raise self.fail(text, at) from None
            raise pp.ParseFatalException(text, error.args[1], error.args[0], self) from None
        at = found.end()
        return skip(text, at) if text[at] in TRIVIA_START else at, value


class Sequence(Element):
    """Its value is `build(start, *values)`; with no `build`, its only value or a tuple of them."""

    def __init__(self, parts: list[Element], build: Callable[..., Any] | None = None) -> None:
        lead = next(part for part in parts if not isinstance(part, Opt))
        optional = parts[: parts.index(lead)] if parts[0] is not lead else ()
        super().__init__(lead.expected, lead.first.union(*(part.first for part in optional)))
        self.parts, self.build = parts, build
        self.certain = isinstance(parts[0], Opt) or bool(_step(parts[0])[0])
        self.steps = [_step(part) for part in parts]

    def starts(self, text: str, at: int) -> bool:
        return self.certain or self.parts[0].starts(text, at)

    def __add__(self, other: Element | str) -> "Sequence":
        return Sequence([*([self] if self.build else self.parts), _element(other)])

    def __rshift__(self, build: Callable[..., Any]) -> "Sequence":
        return Sequence(self.parts, build)

    def parseImpl(self, text: str, at: int, do_actions: bool = True) -> Parsed:
        values: list[Any] = [at]
        for punctuation, optional, parse, valued in self.steps:
            value: Any
            if text[at] == punctuation:
                value = at = at + 1
                if text[at] in TRIVIA_START:
                    at += text[at] == " "
                    if text[at] in TRIVIA_START:
                        at = skip(text, at)
            elif optional and text[at] not in optional:
                value = None
            else:
                at, value = parse(text, at)
            if valued:
                values.append(value)
        if self.build:
            return at, self.build(*values)
        return at, values[1] if len(values) == 2 else tuple(values[1:])


class Choice(Element):
    """The first alternative that starts here. `<<=` adds one later, for a recursive rule."""

    def __init__(self, expected: str, *alternatives: Element, first: Iterable[str] = ()) -> None:
        super().__init__(expected, first)
        self.table: dict[str, list[Element]] = {}
        for alternative in alternatives:
            self <<= alternative

    def __ilshift__(self, alternative: Element) -> "Choice":
        self.first |= alternative.first
        for character in alternative.first:
            self.table.setdefault(character, []).append(alternative)
        return self

    def starts(self, text: str, at: int) -> bool:
        return any(each.starts(text, at) for each in self.table[text[at]])

    def parseImpl(self, text: str, at: int, do_actions: bool = True) -> Parsed:
        alternatives = self.table.get(text[at])
        if alternatives is None:
            raise self.fail(text, at)
        if len(alternatives) > 1:
            for alternative in alternatives[:-1]:
                if alternative.starts(text, at):
                    return alternative.parseImpl(text, at)
        return alternatives[-1].parseImpl(text, at)


class Suffixed(Element):
    """An operand and any number of suffixes. A suffix's value is a function of what precedes it."""

    def __init__(self, operand: Choice, suffixes: Choice) -> None:
        super().__init__(operand.expected, operand.first)
        self.operand, self.operands, self.suffixes = operand, operand.table, suffixes.table

    def parseImpl(self, text: str, at: int, do_actions: bool = True) -> Parsed:
        only = self.operands.get(text[at], ())
        at, value = (only[0] if len(only) == 1 else self.operand).parseImpl(text, at)
        while (suffix := self.suffixes.get(text[at])) and suffix[0].starts(text, at):
            end, apply = suffix[0].parseImpl(text, at)
            if (longer := apply(value)) is None:
                break
            at, value = end, longer
        return at, value


class Opt(Element):
    """An element if it starts here, and otherwise `None`."""

    def __init__(self, element: Element) -> None:
        super().__init__(element.expected, element.first)
        self.element = element

    def parseImpl(self, text: str, at: int, do_actions: bool = True) -> Parsed:
        if text[at] in self.first and self.element.starts(text, at):
            return self.element.parseImpl(text, at)
        return at, None


class Many(Element):
    """A list of elements: up to the character `until`, or else for as long as one starts."""

    def __init__(self, element: Element, until: str = "") -> None:
        super().__init__(element.expected, element.first)
        self.element, self.until = element, until

    def parseImpl(self, text: str, at: int, do_actions: bool = True) -> Parsed:
        values = []
        while text[at] != self.until if self.until else text[at] in self.first:
            at, value = self.element.parseImpl(text, at)
            values.append(value)
        return at, values


class Commas(Element):
    """A list of elements with commas between them.

    With `close`, that character must come next, and the list may be `empty` or have a `trailing`
    comma.
    """

    def __init__(
        self, element: Element, close: str = "", empty: bool = False, trailing: bool = False
    ) -> None:
        super().__init__(element.expected, element.first)
        self.parse = element.parseImpl
        self.close, self.empty, self.trailing = close, empty, trailing

    def parseImpl(self, text: str, at: int, do_actions: bool = True) -> Parsed:
        values: list[Any] = []
        if self.empty and text[at] == self.close:
            return at, values
        parse = self.parse
        while True:
            at, value = parse(text, at)
            values.append(value)
            if text[at] != ",":
                break
            at += 2 if text[at + 1] == " " else 1
            if text[at] in TRIVIA_START:
                at = skip(text, at)
            if self.trailing and text[at] == self.close:
                break
        if self.close and text[at] != self.close:
            raise pp.ParseException(text, at, f"expected ',' or '{self.close}'", self)
        return at, values


def _step(part: Element) -> tuple[str, frozenset[str] | None, Callable[..., Parsed], bool]:
    """A part of a sequence, with what lets the commonest cases be settled without a call."""
    symbol = part.symbol if isinstance(part, Symbol) and not part.unless else ""
    optional = part.first if isinstance(part, Opt) else None
    return symbol if len(symbol) == 1 else "", optional, part.parseImpl, part.valued


def _element(part: Element | str) -> Element:
    return Symbol(part) if isinstance(part, str) else part
