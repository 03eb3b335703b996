"""TableGen's tokens: the pattern of each kind, a tokenizer, and fast ways to skip over text.

The patterns have no capturing group and no `|` at their top level, so they can be joined freely.
Compile them with `re.ASCII`. Nothing here fails on unfinished text.
"""

import re
from collections.abc import Iterable, Iterator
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
LET_MODES = ("append", "prepend")
"""These are keywords only between `let` and a field's name."""

Kind = Literal[
    "comment", "code", "string", "variable", "operator", "number", "word", "directive", "symbol"
]

# The `re` module compiles and caches this on first use, which a compilation seldom makes.
_TOKEN = (
    rf"(?a){BLANK}*+(?:(?P<comment>{LINE_COMMENT}|/\*)|(?P<code>\[\{{)"
    rf'|(?P<string>{STRING}"?)|(?P<variable>{VARIABLE}|\$)|(?P<operator>{OPERATOR})'
    rf"|(?P<number>{NUMBER})|(?P<word>{WORD})|(?P<directive>{DIRECTIVE})|(?P<symbol>\.\.\.|.))"
)
_DEFINITION = rf"(?a)\n(?:[ \t]*def|defm|class|multiclass|foreach) +{WORD} *[:<=#]"
_SPACE = re.compile(SPACE).match
_LINE = re.compile(rf'(?:[^"/]+|{STRING}"|/(?!/))*').match


class Token(NamedTuple):
    kind: Kind
    text: str
    start: int
    end: int


def tokenize(text: str, start: int = 0, end: int | None = None) -> Iterator[Token]:
    """Gives the tokens and comments of `text[start:end]`, which cover all but its blanks.

    A string that is not closed ends with its line, a comment at `end`, and a code block where
    `open_code_end` says. A lone `$` is a variable. A character that starts no token is a symbol.
    """
    end = len(text) if end is None else end
    match, may_close = re.compile(_TOKEN).match, True
    while found := match(text, start, end):
        kind: Kind = found.lastgroup  # type: ignore[assignment]
        first, start = found.span(kind)
        if found[kind] == "/*":
            start = close if 0 <= (close := comment_end(text, first)) <= end else end
        elif kind == "code":
            may_close = may_close and (close := text.find("}]", start, end)) >= 0
            start = close + 2 if may_close else min(open_code_end(text, first, -1) or end, end)
        yield Token(kind, text[first:start], first, start)


def kinds_at(text: str, offsets: Iterable[int]) -> Iterator[Kind]:
    """Gives the kind of the token at each of some ascending offsets, reading few other lines."""
    at = 0
    kind: Kind = "symbol"
    for offset in offsets:
        if at <= offset:
            at = reach(text, at, max(at, text.rfind("\n", at, offset) + 1))
            kind = "code" if text.endswith("}]", 0, at) else "comment"
        for token in tokenize(text, at) if at <= offset else ():
            kind, at = token.kind, token.end
            if at > offset:
                break
        yield kind


def find_tokens(text: str, *wanted: str) -> list[int]:
    """Finds where these words and symbols follow one another, and gives the end of each run."""
    parts = [rf"{w}\b(?<!\w{w})" if w[0] in WORD_CHARACTERS else re.escape(w) for w in wanted]
    found = list(re.finditer(SPACE.join(parts), text, re.ASCII))
    kinds = kinds_at(text, [each.start() for each in found])
    return [each.end() for each in found if next(kinds) in ("word", "symbol")]


def has_conditional(text: str) -> bool:
    """Whether a conditional of the preprocessor starts, goes on or ends in some text."""
    starts = [found.start() for found in re.finditer(DIRECTIVE, text) if found[0] != "#define"]
    return "directive" in kinds_at(text, starts)


def open_code_blocks(text: str) -> Iterator[range]:
    """Finds the code blocks that seem to be left open, and would run on to a later block's `}]`."""
    start, at = text.find("[{"), 0
    while start >= 0 and (close := text.find("}]", start)) >= 0:
        end = open_code_end(text, start, close)
        if end and at <= start and (at := reach(text, at, start)) == start:
            yield range(start, at := end)
        start = text.find("[{", start + 2 if end else close)


def open_code_end(text: str, start: int, close: int) -> int | None:
    """Gives where the code block at `start` ends if it seems to lack its `}]`, or else None.

    `close` is the offset of the next `}]`, or -1. A block seems to be left open if a line in it
    starts a definition, and the next `}]` is either missing or follows another `[{`.
    """
    stop = text.rfind("[{", start + 2, close) if close >= 0 else len(text)
    definition = re.compile(_DEFINITION).search(text, start, stop) if stop >= 0 else None
    return definition.start() if definition else None


def skip(text: str, at: int) -> int:
    """Gives the offset of the next token, or of a comment that is never closed."""
    at = _SPACE(text, at).end()  # type: ignore[union-attr]
    while text[at : at + 2] == "/*" and (end := comment_end(text, at)) >= 0:
        at = _SPACE(text, end).end()  # type: ignore[union-attr]
    return at


def comment_end(text: str, start: int) -> int:
    """Gives the offset after the block comment at `start`, or -1. Block comments nest."""
    at, depth, close = start + 2, 1, -1
    while depth:
        if close < at and (close := text.find("*/", at)) < 0:
            return -1
        inner = text.find("/*", at, close + 1)
        at, depth = (close + 2, depth - 1) if inner < 0 else (inner + 2, depth + 1)
    return at


def reach(text: str, at: int, target: int) -> int:
    """Skips from the token boundary `at` to `target`, or past the comment or literal that holds it.

    `target` is the start of a word, a directive or a line. Only code blocks and block comments span
    lines, so this hops from one to the next, and reads only the lines on which one may open.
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


def whole_words(text: str, word: str) -> list[int]:
    """Finds a word wherever it is not part of a longer one, in comments and literals too."""
    found, at = [], -1
    sought = word[:5] if len(word) < 8 else word  # Python finds six or seven letters more slowly.
    while word and (at := text.find(sought, at + 1)) >= 0:
        end = at + len(word)
        if text[at:end] != word:
            continue
        if text[at - 1 : at] not in WORD_CHARACTERS and text[end : end + 1] not in WORD_CHARACTERS:
            found.append(at)
    return found


def follows_slashes(text: str, offset: int) -> bool:
    """Whether a `//` on its line surely puts an offset in a comment, or else in a code block."""
    line = text[text.rfind("\n", max(0, offset - 200), offset) + 1 or offset : offset]
    return "//" in line and not ('"' in line or "*/" in line or "}]" in line)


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
