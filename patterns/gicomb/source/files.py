"""Source text, and places in it."""

import os
from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from io import TextIOWrapper
from itertools import accumulate, count
from operator import add
from typing import NamedTuple

MAX_FILE_SIZE = 64 << 20
"""An input file has at most this many characters. LLVM's largest `.td` has about 1 million."""

ERRORS = "surrogateescape"
"""The codec error handler for all text: bytes that are not UTF-8 pass through unchanged."""

Reader = Callable[[str], str]
"""Gives the text at a path, or raises `OSError`. An editor passes one that sees unsaved text."""


def read_text(path: str | int) -> str:
    """Reads a file or descriptor, with no BOM and with `\\n` for every line ending."""
    with open(path, "rb", closefd=isinstance(path, str)) as stream:
        # A text stream is slower, so it is used only to bound a read whose size is in doubt.
        if 0 < os.fstat(stream.fileno()).st_size <= MAX_FILE_SIZE:
            text = stream.read().decode("utf-8", ERRORS).removeprefix("\ufeff")
            text = text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
        else:
            with TextIOWrapper(stream, "utf-8-sig", ERRORS) as decoded:
                text = decoded.read(MAX_FILE_SIZE + 1)
    if len(text) > MAX_FILE_SIZE:
        raise OSError(0, f"it is larger than the limit of {MAX_FILE_SIZE >> 20} MiB", path)
    require_utf8(text, path)
    return text


class EncodingError(OSError):
    """A file is in UTF-16 or UTF-32, in which no search would find a word."""


def require_utf8(text: str, path: str | int) -> None:
    """Refuses text, decoded with `ERRORS`, that has the NULs or the BOM of a wider encoding."""
    nul = text.find("\0")
    near = text[nul + 1 : nul + 3] if nul >= 0 else ""
    if "\0" in near or text.startswith(("\udcff\udcfe", "\udcfe\udcff")):
        raise EncodingError(0, "it is UTF-16 or UTF-32, or is not text; save it as UTF-8", path)
    if nul >= 0:
        line = text.count("\n", 0, nul) + 1
        raise EncodingError(0, f"line {line} has a NUL byte; remove it", path)


class SourceFile:
    """One file's text. Files compare by identity."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self._has_placed = False

    def __repr__(self) -> str:
        return f"SourceFile({self.path!r})"

    @cached_property
    def line_starts(self) -> list[int]:
        """The offset at which each line starts."""
        lengths = map(len, self.text.split("\n")[:-1])
        return [0, *map(add, accumulate(lengths), count(1))]

    @cached_property
    def checksum(self) -> int:
        """A number that stands for the text, and is the same in every process."""
        from zlib import crc32

        return crc32(self.text.encode(errors="surrogatepass"))

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of an offset, in characters, both counted from 1."""
        if not self._has_placed:  # For one place, counting lines costs less than indexing them.
            self._has_placed = True
            return self.text.count("\n", 0, offset) + 1, offset - self.text.rfind("\n", 0, offset)
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def line_text(self, line: int) -> str:
        """A line, counted from 1, without its newline."""
        start = self.line_starts[line - 1]
        end = self.text.find("\n", start)
        return self.text[start:] if end < 0 else self.text[start:end]


class Span(NamedTuple):
    """The characters `start` up to, but not including, `end` of a file."""

    file: SourceFile
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.file.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.file.position(self.start)[0]

    def contains(self, other: "Span") -> bool:
        return self.file is other.file and self.start <= other.start and other.end <= self.end

    def __str__(self) -> str:
        line, column = self.file.position(self.start)
        return f"{self.file.path}:{line}:{column}"
