"""Turns a failure of the grammar into a `Fault`: a message and the text that it points at."""

import unicodedata

import pyparsing as pp

from gicomb.tablegen import limits
from gicomb.tablegen.syntax.tokens import tokenize
from gicomb.tablegen.syntax.tree import Fault

_OPENING, _CLOSING = frozenset("([{<"), frozenset(")]}>")


class Refusal(pp.ParseSyntaxException):
    """Raised for text that fits the grammar and is still wrong. Its message is complete."""

    def __init__(self, at: int, message: str) -> None:
        super().__init__("", at, message)


def describe(text: str, error: pp.ParseBaseException, trailing: bool) -> Fault:
    """Points at the token where a parse stopped, and adds it to pyparsing's "Expected ...".

    `text` has no comments but an unclosed one. `trailing` is as in `Fault`.
    """
    message = error.msg[0].lower() + error.msg[1:]
    token = next(tokenize(text, error.loc), None)
    if token is None:
        end = len(text.rstrip())
        return Fault(f"{message} after this", max(0, end - 1), end)
    # A literal or a comment may be long, so only its opening is shown.
    found = token.text[: {"string": 1, "code": 2, "comment": 2}.get(token.kind)]
    if isinstance(error, Refusal):
        pass
    elif found == "/*":
        message = "this comment has no closing '*/'"
    elif not (found.isascii() and found.isprintable()):
        message = f"{_character(found)} cannot stand outside a string or comment"
    elif trailing and found == ";" and text[: token.start].rstrip().endswith("}"):
        return Fault("no ';' follows a body in braces", token.start, token.end)
    else:
        message += f", found '{found}'"
    return Fault(message, token.start, token.start + len(found), trailing=trailing)


def _character(character: str) -> str:
    number = ord(character)
    if 0xDC80 <= number <= 0xDCFF:
        return f"the byte 0x{number - 0xDC00:02X}"
    return f"the {unicodedata.name(character, 'character').lower()} (U+{number:04X})"


def too_deep(text: str) -> Fault | None:
    """The fault at the first bracket that is nested past the limit, if there is one."""
    if len(text) <= limits.NESTING or sum(map(text.count, _OPENING)) <= limits.NESTING:
        return None
    depth = 0
    for token in tokenize(text):
        depth += (token.text in _OPENING) - (token.text in _CLOSING)
        if depth > limits.NESTING:
            message = f"the nesting of brackets is over the limit of {limits.NESTING}"
            return Fault(message, token.start, token.end, "limit")
    return None
