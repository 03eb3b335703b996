"""Runs other programs."""

import os
import re
import signal
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from gicomb.cleanup import held
from gicomb.host.errors import SetupError
from gicomb.source.files import ERRORS

_GRACE = 10
"""A program that was aborted has this many seconds to print its stack."""

QUICK_CRASHES = {"LLVM_DISABLE_SYMBOLIZATION": "1"}
"""In this environment, an LLVM program that crashes does not spend seconds on naming its frames."""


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
    folder: str | None = None,
) -> Finished:
    """Runs a command to its end, with `environment` added to this process's.

    A command that runs out of time is aborted before it is killed, so that llc prints its stack.
    One that is cut short is killed with all that it started, such as a compiler's linker.
    """

    def start() -> subprocess.Popen[str]:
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
                cwd=folder,
                process_group=0,
            )
        except OSError as error:
            raise SetupError(f"cannot run '{command[0]}': {error.strerror}") from None
        return pipes.enter_context(child)

    with ExitStack() as pipes, held(start, _kill) as child:
        with suppress(subprocess.TimeoutExpired):
            stdout, stderr = child.communicate(stdin, timeout)
            return Finished(child.returncode, stdout, stderr, False)
        child.send_signal(signal.SIGABRT)
        with suppress(subprocess.TimeoutExpired):
            return Finished(-signal.SIGABRT, *child.communicate(timeout=_GRACE), True)
        return Finished(-signal.SIGKILL, "", "", True)


def _kill(child: subprocess.Popen[str]) -> None:
    """Kills a child's process group. Until the child is reaped, no other group has its number."""
    if child.returncode is None:
        with suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
            # `child.wait` takes a lock, which the code that a signal interrupted may hold.
            os.waitpid(child.pid, 0)
        child.returncode = -signal.SIGKILL
