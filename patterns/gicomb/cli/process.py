"""How a command's process ends: failures become messages and exit statuses."""

import io
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from gicomb.cli.console import CommandError, report
from gicomb.cli.output import STDOUT, writing
from gicomb.source.diagnostics import InputError
from gicomb.source.files import ERRORS
from gicomb.source.wording import reason

INTERRUPTED = 130
BROKEN_PIPE = 141
"""These are the statuses that a shell reports for a process that SIGINT or SIGPIPE ended."""


def status_of(job: Callable[[], int], failure: int = 1) -> int:
    """Runs a job, and gives its exit status. If an error stops it, that is `failure`."""
    _prepare_streams()
    try:
        try:
            return job()
        finally:
            with writing(STDOUT):
                sys.stdout.flush()
    except SystemExit as request:
        return int(request.code or 0)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return BROKEN_PIPE
    except InputError as error:
        diagnostics = error.diagnostics
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        diagnostics = CommandError(place + reason(error), code="io").diagnostics
    except MemoryError:
        diagnostics = CommandError("out of memory", code="limit").diagnostics
    with suppress(OSError):
        report(diagnostics)
    return failure


def _prepare_streams() -> None:
    # Under PYTHONUNBUFFERED a write may be cut short with no error. A buffer writes all, or raises.
    raw = getattr(sys.stdout, "buffer", None)
    if sys.stdout is sys.__stdout__ and isinstance(raw, io.FileIO):
        buffer = io.BufferedWriter(io.FileIO(raw.fileno(), "w", closefd=False))
        sys.stdout = io.TextIOWrapper(buffer, line_buffering=True)
    for name in "stdout", "stderr":
        if getattr(sys, name) is None:  # The parent process closed this stream.
            setattr(sys, name, io.TextIOWrapper(io.BytesIO(), errors="replace"))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors=ERRORS)


def leave(status: int, *, teardown: bool) -> NoReturn:
    """Ends the process. `status_of` has flushed standard output, or reported that it cannot."""
    for stream in sys.stdout, sys.stderr:
        try:
            stream.flush()
        except OSError:
            teardown = False  # Python would try again, complain, and change the status to 120.
    if status == INTERRUPTED and os.name == "posix":
        # A shell stops its own loop only if the child really died of the signal.
        if teardown:
            # Python shuts down in order after an uncaught interrupt, and then dies of SIGINT.
            sys.excepthook = lambda *_: None
            raise KeyboardInterrupt
        import signal

        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)
    if teardown:
        sys.exit(status)
    os._exit(status)
