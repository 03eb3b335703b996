"""Cuts a file that llc printed into the text of each function.

llc's layout is fixed, so this needs no YAML library, and `gicomb try` needs no extra.
"""

import re
from typing import NamedTuple

_FUNCTION = re.compile(r"^---\nname: +([^\n]*)\n.*?^body: +\|[^\n]*\n(.*?)^\.\.\.$", re.M | re.S)


class FunctionText(NamedTuple):
    name: str
    body: str
    """The blocks as llc prints them, with addresses masked so that two runs compare equal."""


def split_functions(text: str) -> tuple[FunctionText, ...]:
    return tuple(
        FunctionText(_unquoted(name), re.sub(r"<0x[0-9a-f]+>", "<address>", body))
        for name, body in _FUNCTION.findall(text)
    )


def _unquoted(scalar: str) -> str:
    return scalar[1:-1].replace("''", "'") if scalar.startswith(("'", '"')) else scalar
