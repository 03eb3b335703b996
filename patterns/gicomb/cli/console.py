"""What the commands say to the user."""

import os
import sys
from collections.abc import Iterable
from typing import TextIO

from gicomb.source.diagnostics import Diagnostic, InputError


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
