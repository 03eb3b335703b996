"""The grammar's terminals: a pyparsing element for each token, and the node that it makes."""

import re
from collections.abc import Callable
from typing import Any

import pyparsing as pp

from gicomb.tablegen.syntax import tokens
from gicomb.tablegen.syntax.errors import Refusal
from gicomb.tablegen.syntax.tokens import KEYWORDS, NUMBER, OPERATOR, SIMPLE_TYPES, VARIABLE, WORD
from gicomb.tablegen.syntax.tree import Literal, Name, Node, String, Type
from gicomb.tablegen.values import UNSET, Bits, wrap

Match = re.Match[str]

BLANKS = "".join(tokens.TRIVIA_START - {"/"})
"""Each element is told to skip these, since another user of pyparsing may change the default."""
_ESCAPES = {"\\": "\\", "'": "'", '"': '"', "t": "\t", "n": "\n"}
_COMMENT_OR_LITERAL = re.compile(rf'({tokens.LINE_COMMENT}|/\*)|{tokens.STRING}"?|{tokens.CODE}')


def blank_comments(text: str) -> str:
    """Puts spaces in place of comments. Block comments nest, so no terminal could skip them."""
    if "/" not in text:
        return text
    kept, start, at = list[str](), 0, 0
    last = max(text.rfind("//"), text.rfind("/*"))
    while at <= last and (found := _COMMENT_OR_LITERAL.search(text, at)):
        at = tokens.comment_end(text, found.start()) if found[0] == "/*" else found.end()
        if at < 0:
            break
        if found[1]:
            kept += text[start : found.start()], " " * (at - found.start())
            start = at
    return "".join([*kept, text[start:]])


def _regex(pattern: str, as_match: bool = False) -> pp.ParserElement:
    element = pp.Regex(pattern, re.ASCII, as_match=as_match)
    element.mayReturnEmpty = False  # To find that out, pyparsing would compile unused patterns too.
    return element


def token(name: str, pattern: str, build: Callable[[Match], Any] | None = None) -> pp.ParserElement:
    """A terminal whose value is its `re.Match`, or what `build` makes of that.

    `name` is what an error says was expected. If `build` gives a list, each item is a value.
    """
    element = _regex(pattern, as_match=True).set_name(name)
    if build:
        element.set_parse_action(lambda _, __, found: build(found[0]))
    return element.set_whitespace_chars(BLANKS)


def symbol(text: str, unless: str = "") -> pp.ParserElement:
    """Punctuation or a keyword that `unless` does not follow. Its value is its text."""
    boundary = r"\b" if text[-1].isalpha() else unless and f"(?!{re.escape(unless)})"
    element = _regex(re.escape(text) + boundary) if boundary else pp.Literal(text)
    return element.set_name(f"'{text}'").set_whitespace_chars(BLANKS)


def name_in(found: Match, group: int = 0) -> Name:
    start, end = found.span(group)
    if (text := found[group]) in KEYWORDS:
        raise pp.ParseException("", start, "Expected a name")
    return Name(start, text, end)


def type_in(found: Match, group: int = 0) -> Type:
    text, (start, end) = found[group], found.span(group)
    if text in SIMPLE_TYPES:
        return Type(start, "string" if text == "code" else text, end)
    if text in KEYWORDS:
        raise pp.ParseException("", start, "Expected a type")
    return Type(start, "class", end, text)


def _without_sigil(found: Match) -> Name:
    return Name(found.start(), found[0][1:], found.end())


def _word(start: int, text: str, end: int) -> Node:
    if text not in KEYWORDS:
        return Name(start, text, end)
    if text not in ("true", "false"):
        raise pp.ParseSyntaxException("", start, "Expected a value")
    return Literal(start, int(text == "true"), end)


def _number(start: int, text: str, end: int) -> Literal:
    base = {"0x": 16, "0b": 2}.get(text[:2], 10)
    digits = text[2:] if base != 10 else text.lstrip("+-")
    significant = digits.lstrip("0") or "0"
    value = int(significant, base) if len(significant) <= 64 else 1 << 64
    if value > (1 << 63 if text[0] == "-" else (1 << 64) - 1):
        raise Refusal(start, "this number does not fit in 64 bits")
    if base == 2:
        return Literal(start, Bits([int(digit) for digit in reversed(digits)]), end)
    return Literal(start, wrap(-value if text[0] == "-" else value), end)


def _string(start: int, text: str, end: int) -> String:
    parts, runs, length, at = [], [], 0, 1
    while True:
        escape = text.find("\\", at)
        stop = len(text) - 1 if escape < 0 else escape
        parts.append(text[at:stop])
        runs.append((length, length := length + stop - at, start + at, start + stop))
        if escape < 0:
            return String(start, "".join(parts), runs, end)
        if text[escape + 1] not in _ESCAPES:
            raise Refusal(start + escape, "a string's escapes are \\\\, \\', \\\", \\t and \\n")
        at = escape + 2
        parts.append(_ESCAPES[text[escape + 1]])
        runs.append((length, length := length + 1, start + escape, start + at))


_STRING, _CODE, _UNSET = f'{tokens.STRING}"', rf"{tokens.CODE}\}}\]", r"\?"
ATOMS: dict[str, Callable[[int, str, int], Node]] = {
    NUMBER: _number,
    WORD: _word,
    _STRING: _string,
    _CODE: lambda start, text, end: String(start, text[2:-2], (), end),
    _UNSET: lambda start, _, end: Literal(start, UNSET, end),
}
"""The values of one token: each one's pattern, and what makes its node of `start, text, end`."""


def _atom(name: str, pattern: str, opening: str = "", unclosed: str = "") -> pp.ParserElement:
    """One of the `ATOMS`. Where only its `opening` matches, the error is `unclosed`."""

    def build(found: Match) -> Node:
        if not found[1]:
            raise Refusal(found.start(), unclosed)
        return ATOMS[pattern](found.start(), found[0], found.end())

    return token(name, f"({pattern})" + (opening and f"|{re.escape(opening)}"), build)


number = _atom("a number", NUMBER)
word = _atom("a value", WORD)
string = _atom("a string", _STRING, '"', "this string is not closed on its line")
code = _atom("code", _CODE, "[{", "this code block has no closing '}]'")
unset = _atom("'?'", _UNSET)
identifier = token("a name", WORD, name_in)
let_mode = token("a name", rf"(?:{'|'.join(tokens.LET_MODES)})(?={tokens.BLANK}+{WORD})", name_in)
template_opening = token("a name", rf"({WORD}){tokens.BLANK}*<", lambda found: name_in(found, 1))
named_type = token("a type", WORD, type_in)
variable = token("a '$name'", VARIABLE, _without_sigil)
bare_variable = token("a '$name'", VARIABLE, lambda found: (None, _without_sigil(found)))
operator = token("an operator", OPERATOR, _without_sigil)
