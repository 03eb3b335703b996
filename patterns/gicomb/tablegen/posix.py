"""POSIX extended regular expressions, and the order of names, for `!match` and `!instances`."""

import re
import string
from collections.abc import Callable

from gicomb.tablegen.scopes import Scope
from gicomb.tablegen.syntax import Node

_CLASSES = {
    "alpha": "A-Za-z",
    "alnum": "A-Za-z0-9",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": re.escape(string.punctuation),
    "space": r"\s",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}
_TOKEN = re.compile(r"\[(\^?)(\]?(?:\[:\w+:\]|[^]])*)\]|\\(.)|\$|\(\?|[*+?}][*+?]", re.DOTALL)


def matcher(pattern: str, node: Node, scope: Scope) -> Callable[[str], bool]:
    """Tells whether `pattern` matches anywhere in a string."""
    try:
        compiled = re.compile(_TOKEN.sub(_translate, pattern), re.ASCII | re.DOTALL)
    except (re.error, KeyError, OverflowError):
        compiled = None
    if compiled is None or not pattern:
        raise scope.site.error("bad-value", f"'{pattern}' is not a regular expression", node)
    return lambda text: compiled.search(text) is not None


def _translate(token: re.Match[str]) -> str:
    if token[2] is not None:
        members = re.sub(
            r"\[:(\w+):\]|[^-]", lambda m: _CLASSES[m[1]] if m[1] else re.escape(m[0]), token[2]
        )
        return f"[{token[1]}{members}]"
    if token[3]:
        return token[0] if token[3] in "123456789" else re.escape(token[3])
    if token[0] == "$":
        return r"\Z"
    raise re.error("nothing to repeat")


def record_order(name: str) -> list[tuple[str, int, str]]:
    """Orders names as text, but runs of digits as numbers."""
    return [
        ("0", len(part), part) if part.isdigit() else (part, 0, "")
        for part in re.findall(r"[0-9]+|.", name, re.DOTALL)
    ]
