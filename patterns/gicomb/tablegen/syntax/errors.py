"""Words for a statement that does not parse. Good input never loads this module."""

import re
import unicodedata

from gicomb.tablegen import limits
from gicomb.tablegen.syntax.tokens import STRING, comment_end
from gicomb.tablegen.syntax.tree import Fault

_TOKEN = re.compile(r"[$!]?\w+|\[\{|/\*|.", re.ASCII | re.DOTALL)
_BRACKET = re.compile(rf"{STRING}\"?|//.*|/\*|\[\{{(?s:.*?)(?:\}}\]|\Z)|[][(){{}}<>]")


def describe(text: str, at: int, message: str, complete: bool) -> Fault:
    """The fault at `at`. Unless the message is `complete`, it goes on to say what was found."""
    token = _TOKEN.match(text, at)
    if token is None:
        end = len(text.rstrip())
        return Fault(message if complete else f"{message} after this", max(0, end - 1), end)
    found = token[0]
    if complete:
        pass
    elif found == "/*":
        message = "this comment has no closing '*/'"
    elif not (found.isascii() and found.isprintable()):
        message = f"{_character(found)} cannot stand outside a string or comment"
    else:
        message += f", found '{found}'"
    return Fault(message, at, token.end())


def trailing_text(text: str, at: int) -> Fault:
    """The fault of a statement that is complete at `at`, where its text goes on."""
    if text[at] == ";" and text[:at].rstrip().endswith("}"):
        return Fault("no ';' follows a body in braces", at, at + 1)
    fault = describe(text, at, "expected the end of the statement", complete=False)
    return fault._replace(trailing=True)


def _character(character: str) -> str:
    number = ord(character)
    if 0xDC80 <= number <= 0xDCFF:
        return f"the byte 0x{number - 0xDC00:02X}"
    return f"the {unicodedata.name(character, 'character').lower()} (U+{number:04X})"


def too_deep(text: str) -> Fault | None:
    """A fault at the first bracket that is nested past the limit."""
    at = depth = 0
    while at >= 0 and (found := _BRACKET.search(text, at)):
        at = comment_end(text, found.start()) if found[0] == "/*" else found.end()
        depth += (found[0] in ("(", "[", "{", "<")) - (found[0] in (")", "]", "}", ">"))
        if depth > limits.NESTING:
            message = f"the nesting of brackets is over the limit of {limits.NESTING}"
            return Fault(message, found.start(), at, "limit")
    return None
