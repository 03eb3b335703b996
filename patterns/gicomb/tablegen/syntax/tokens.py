"""Where comments, strings and code blocks end: all that a text search must know of TableGen."""

import re

STRING = r'"[^"\\\n]*(?:\\.[^"\\\n]*)*'
"""A string literal up to its closing quote."""
WORD_CHARACTERS = frozenset("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789")
TRIVIA_START = frozenset(" \t\n\r\f/")

_SPACE = re.compile(r"[ \t\n\r\f]*+(?://.*+[ \t\n\r\f]*+)*").match
_LINE = re.compile(rf'(?:[^"/]+|{STRING}"|/(?!/))*').match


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
