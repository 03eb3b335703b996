"""Runs other programs."""

import os
import re
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gicomb.host.errors import SetupError
from gicomb.source.files import ERRORS

_GRACE = 10
"""A program that was aborted has this many seconds to print its stack."""


class Finished(NamedTuple):
    status: int
    """The exit status, or minus the number of the signal that ended the program."""
    stdout: str
    stderr: str
    timed_out: bool

    @property
    def complaint(self) -> str:
        """What one of LLVM's programs wrote to standard error before any dump of its stack."""
        return re.split(r"(?m)^(?:PLEASE submit a bug report|Stack dump)", self.stderr)[0]


def execute(
    command: Sequence[str | Path],
    *,
    stdin: str | None = None,
    timeout: float | None = None,
    environment: Mapping[str, str] | None = None,
    pass_fds: Sequence[int] = (),
) -> Finished:
    """Runs a command to its end, with `environment` added to this process's.

    A command that runs out of time is aborted before it is killed, so that llc prints its stack.
    """
    try:
        child = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL if stdin is None else subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors=ERRORS,
            env={**os.environ, **(environment or {})},
            pass_fds=pass_fds,
        )
    except OSError as error:
        raise SetupError(f"cannot run '{command[0]}': {error.strerror}") from None
    with child:
        try:
            try:
                stdout, stderr = child.communicate(stdin, timeout)
                return Finished(child.returncode, stdout, stderr, False)
            except subprocess.TimeoutExpired:
                child.send_signal(signal.SIGABRT)
                return Finished(-signal.SIGABRT, *child.communicate(timeout=_GRACE), True)
        except subprocess.TimeoutExpired:
            return Finished(-signal.SIGKILL, "", "", True)
        finally:
            child.kill()
