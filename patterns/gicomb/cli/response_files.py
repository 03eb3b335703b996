"""Reads the `@file` arguments of LLVM's tools."""

import os
import re
from collections.abc import Iterable, Iterator

from gicomb.cli.console import UsageError
from gicomb.source.files import read_text

MAX_RESPONSE_DEPTH = 16


def expand(words: Iterable[str], within: tuple[str, ...] = ()) -> Iterator[str]:
    """Replaces each `@file` by its words. As in LLVM, `@name` stays if there is no such file."""
    for word in words:
        path = word[1:]
        if not word.startswith("@") or not os.path.exists(path):
            yield word
            continue
        if (real := os.path.realpath(path)) in within:
            raise UsageError(f"the response file '{path}' includes itself")
        if len(within) == MAX_RESPONSE_DEPTH:
            raise UsageError(f"response files nest deeper than the limit of {MAX_RESPONSE_DEPTH}")
        yield from expand(_split(read_text(path)), (*within, real))


def _split(text: str) -> Iterator[str]:
    """Words end at spaces outside quotes. A backslash escapes anywhere, even in single quotes."""
    word = ""
    pieces = r"""(?s)([ \t\n]+)|(["'])((?:\\.|.)*?)(?:\2|\Z)|\\.|[^ \t\n"'\\]+|."""
    for piece in re.finditer(pieces, text):
        if not piece[1]:
            word += re.sub(r"(?s)\\(.)", r"\1", piece[3] if piece[2] else piece[0])
        elif word:
            yield word
            word = ""
    if word:
        yield word
