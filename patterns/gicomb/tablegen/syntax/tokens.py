"""TableGen's tokens: the pattern of each kind, a tokenizer, and fast ways to skip over text.

The patterns have no capturing group and no `|` at their top level, so they can be joined freely.
Compile them with `re.ASCII`. Nothing here fails on unfinished text.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

BLANK = r"[ \t\n\r\f]"
LINE_COMMENT = r"//.*+"
SPACE = rf"{BLANK}*+(?:{LINE_COMMENT}{BLANK}*+)*"
"""Blanks and line comments. Block comments nest, so no pattern matches one: see `comment_end`."""
NAME = r"[A-Za-z_]\w*+"
"""The name of a macro, or what follows the `$` of a variable."""
WORD = rf"\d*+{NAME}"
"""An identifier or a keyword. It may start with digits, so try `NUMBER` first."""
VARIABLE = rf"\${NAME}"
OPERATOR = r"![A-Za-z]++"
NUMBER = r"(?:0x[\da-fA-F]++|0b[01]++|[-+]?\d++\b)"
STRING = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*'
"""A string literal without its closing quote, which unfinished text may lack."""
CODE = r"\[\{[^}]*+(?:\}(?!\])[^}]*+)*"
"""A code block without its closing `}]`, which unfinished text may lack."""
DIRECTIVE = r"#(?:ifn?def|define|else|endif)(?![^\s/])"
"""The keyword of a preprocessor directive. It is a directive only at the start of a line."""

WORD_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789")
TRIVIA_START = frozenset(" \t\n\r\f/")
"""The characters with which a blank or a comment can start."""

OUTER_KEYWORDS = frozenset(
    ["class", "def", "defm", "defset", "deftype", "foreach", "if", "multiclass"]
)
"""The keywords that start a statement and cannot stand in the body of a record."""
STATEMENT_KEYWORDS = OUTER_KEYWORDS | {"assert", "defvar", "dump", "include", "let"}
SIMPLE_TYPES = frozenset(["bit", "code", "dag", "int", "string"])
KEYWORDS = (
    STATEMENT_KEYWORDS
    | SIMPLE_TYPES
    | {"bits", "else", "false", "field", "in", "list", "then", "true"}
)

Kind = Literal[
    "comment", "code", "string", "variable", "operator", "number", "word", "directive", "symbol"
]

# The `re` module compiles and caches this on first use, which a compilation seldom makes.
_TOKEN = (
    rf"(?a){BLANK}*+(?:(?P<comment>{LINE_COMMENT}|/\*)|(?P<code>{CODE}(?:\}}\])?)"
    rf'|(?P<string>{STRING}"?)|(?P<variable>{VARIABLE}|\$)|(?P<operator>{OPERATOR})'
    rf"|(?P<number>{NUMBER})|(?P<word>{WORD})|(?P<directive>{DIRECTIVE})|(?P<symbol>\.\.\.|.))"
)
_SPACE = re.compile(SPACE).match
_LINE = re.compile(rf'(?:[^"/]+|{STRING}"|/(?!/))*').match


class Token(NamedTuple):
    kind: Kind
    text: str
    start: int
    end: int


def tokenize(text: str, start: int = 0, end: int | None = None) -> Iterator[Token]:
    """Gives the tokens and comments of `text[start:end]`, which cover all but its blanks.

    A string that is not closed ends with its line, and a comment or a code block at `end`. A lone
    `$` is a variable, and a character that starts no other token is a symbol.
    """
    end = len(text) if end is None else end
    match = re.compile(_TOKEN).match
    while found := match(text, start, end):
        kind: Kind = found.lastgroup  # type: ignore[assignment]
        first, start = found.span(kind)
        if found[kind] == "/*":
            start = close if 0 <= (close := comment_end(text, first)) <= end else end
        yield Token(kind, text[first:start], first, start)


def skip(text: str, at: int) -> int:
    """The offset of the next token, or of a comment that is never closed."""
    at = _SPACE(text, at).end()  # type: ignore[union-attr]
    while text[at : at + 2] == "/*" and (end := comment_end(text, at)) >= 0:
        at = _SPACE(text, end).end()  # type: ignore[union-attr]
    return at


def comment_end(text: str, start: int) -> int:
    """The offset after the block comment at `start`, or -1. Block comments nest."""
    at, depth, close = start + 2, 1, -1
    while depth:
        if close < at and (close := text.find("*/", at)) < 0:
            return -1
        inner = text.find("/*", at, close + 1)
        at, depth = (close + 2, depth - 1) if inner < 0 else (inner + 2, depth + 1)
    return at


def reach(text: str, at: int, target: int) -> int:
    """From the token boundary `at`: `target` if no comment or literal hides it, else a later one.

    Only code blocks and block comments span lines, so this hops from one to the next, and reads
    no line but those on which one may open.
    """
    code = comment = -1
    while at < target:
        if code < at:
            code = _find(text, "[{", at, target)
        if comment < at:
            comment = _find(text, "/*", at, target)
        stop = min(code, comment)
        line = max(at, text.rfind("\n", at, stop) + 1)
        # One more character shows whether a `/` just before `stop` opens a line comment.
        opening = _LINE(text, line, stop + 1).end()  # type: ignore[union-attr]
        if opening < stop:
            string = re.compile(STRING + '"').match(text, opening)
            at = string.end() if string else _find(text, "\n", stop, len(text))
        elif stop == target:
            return target
        elif stop == comment:
            if (at := comment_end(text, stop)) < 0:
                return len(text)
        elif (at := text.find("}]", stop + 2) + 2) < 2:
            at, code = stop + 2, target
    return at


def starts_with_comment(text: str, offset: int) -> bool:
    """Whether `//` starts the line of an offset, and nothing ends there that could hide it."""
    line = text[text.rfind("\n", max(0, offset - 200), offset) + 1 or offset : offset]
    return line.lstrip(" \t").startswith("//") and "*/" not in line and "}]" not in line


def follows_statement(text: str, offset: int) -> bool:
    """Whether the token before an offset surely ends a statement."""
    lines = text[max(0, offset - 2_000) : offset].split("\n")[1:]
    for line in map(str.strip, reversed(lines)):
        if "*/" in line or "}]" in line:
            break
        if line and not line.startswith("//"):
            return "//" not in line and line[-1] in ';}"'
    return False


def _find(text: str, what: str, start: int, end: int) -> int:
    found = text.find(what, start, end)
    return end if found < 0 else found
