"""The assembly of each function, in a form in which two compiles can be compared."""

import re
from collections.abc import Mapping, Sequence
from difflib import unified_diff

_FUNCTION = re.compile(r"-- Begin function ([^\n]*)\n(.*?)^[^\n]*-- End function$", re.M | re.S)
_COMMENT = re.compile(r"(?:^|\s)\s*(?://|#+|;+|@)(?:\s.*)?$")
_BOOKKEEPING = re.compile(
    r"\s*\.(cfi_\w+|loc|file|loh|p2align|type|size|globl|weak\w*|hidden|section|text)\b"
    r"|\.?L(func_begin|func_end|tmp|loh)\d+:"
)
_COUNTED_LABEL = re.compile(r"\b(L(?:tmp|pcrel_hi|func_begin|BB|CPI|JTI))\d+")
"""The first number in such a label counts what comes before it in the whole module."""


def functions_in(assembly: str) -> dict[str, list[str]]:
    """Gives the instructions, labels and constants of each function that llc has printed."""
    return {name: _code(text) for name, text in _FUNCTION.findall(assembly)}


def code_of(functions: Mapping[str, list[str]], name: str) -> list[str] | None:
    """A name that starts with the byte 1 is not mangled, and the assembly leaves that byte out."""
    return functions.get(name.removeprefix("\x01"))


def _code(text: str) -> list[str]:
    lines = (_COMMENT.sub("", line).rstrip() for line in text.split("\n"))
    kept = (line for line in lines if line and not _BOOKKEEPING.match(line))
    return [_COUNTED_LABEL.sub(r"\1", line).expandtabs() for line in kept]


def difference(before: Sequence[str], after: Sequence[str]) -> list[str]:
    """Gives the hunks of a unified diff."""
    return list(unified_diff(before, after, lineterm=""))[2:]
