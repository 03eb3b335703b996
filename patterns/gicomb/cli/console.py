"""What the commands say to the user."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

from gicomb.source.diagnostics import Diagnostic, InputError

_BAR = 30


class UsageError(Exception):
    """The command line is wrong."""


class CommandError(InputError):
    """A command cannot do its job, for a reason that has no place in a source file."""

    def __init__(self, message: str, *, help: str | None = None, code: str = "command") -> None:
        super().__init__(Diagnostic(code, message, None, help=help))


def use_colour(stream: TextIO) -> bool:
    """Whether the stream is a terminal or `CLICOLOR_FORCE` is set, and `NO_COLOR` is not."""
    if os.environ.get("NO_COLOR"):
        return False
    if os.environ.get("CLICOLOR_FORCE", "") not in ("", "0"):
        return True
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def report(diagnostics: Iterable[Diagnostic], stream: TextIO | None = None) -> None:
    """Prints diagnostics, by default on standard error."""
    stream = stream or sys.stderr
    for diagnostic in diagnostics:
        from gicomb.source.render import render

        stream.write(render(diagnostic, use_colour(stream)))


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """Gives a function that draws `done` of `total`, on a terminal only. The bar then goes."""

    def draw(done: int, total: int) -> None:
        if sys.stderr.isatty():
            bar = f"[{'#' * (_BAR * done // total):{_BAR}}] {done}/{total}" if total else ""
            print(f"\r{bar:{_BAR + 16}}\r", end="", file=sys.stderr, flush=True)

    try:
        yield draw
    finally:
        draw(0, 0)
