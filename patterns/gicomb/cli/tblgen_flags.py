"""Reads a command line as LLVM's tools do, which argparse cannot.

An option has one dash or two. Its value follows `=` or is the next word, except that a switch takes
one only after `=`, and `-I` and `-D` also take one that is joined on. `@file` stands for its words.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gicomb.cli.console import UsageError
from gicomb.source.files import read_text

MAX_RESPONSE_DEPTH = 16

VALUED = frozenset(
    {"I", "D", "o", "d", "combiners", "gisel-subtarget-class", "llvm-tblgen", "llvm", "order"}
    | {"gisel-coverage-file"}
)
_TRUTH = {"": True, "1": True, "true": True, "0": False, "false": False}


class Option(NamedTuple):
    name: str
    """The name has no dashes. It is empty for a word that is not an option."""
    value: str
    words: tuple[str, ...]
    """The option and its value, as they were written on the command line."""

    def is_on(self) -> bool:
        if (truth := _TRUTH.get(self.value.lower())) is None:
            raise UsageError(f"-{self.name} takes 0, 1, true or false, not '{self.value}'")
        return truth


def parse(argv: Sequence[str]) -> list[Option]:
    """Gives the options and other words in order. An option not in `VALUED` is a switch."""
    options = []
    words = _expand(argv)
    for word in words:
        name, equals, value = word.removeprefix("-").removeprefix("-").partition("=")
        if word == "--":
            options.append(Option("--", "", (word,)))
            options += [Option("", rest, (rest,)) for rest in words]
        elif word == "-" or not word.startswith("-"):
            options.append(Option("", word, (word,)))
        elif name in VALUED and not equals:
            if (following := next(words, None)) is None:
                raise UsageError(f"{word} needs a value")
            options.append(Option(name, following, (word, following)))
        elif name not in VALUED and name.startswith(("I", "D")):
            options.append(Option(name[0], name[1:] + equals + value, (word,)))
        else:
            options.append(Option(name or word, value, (word,)))
    return options


def _expand(words: Iterable[str], within: tuple[str, ...] = ()) -> Iterator[str]:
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
        yield from _expand(_split(read_text(path)), (*within, real))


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
