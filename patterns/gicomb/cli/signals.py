"""Ends a command that has children or scratch files, when a signal asks it to."""

import _thread
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gicomb.cleanup import release_all
from gicomb.workers import ending_signals

_RETRY = 0.01
"""A signal that came at a bad moment is sent again after this many seconds."""
_PATIENCE = 3
"""Once the children and scratch files are gone, the stack has this many seconds to unwind."""


class _Stopped(BaseException):
    """This unwinds the stack after a signal."""


@contextmanager
def ending_cleanly() -> Iterator[None]:
    """After SIGINT, SIGTERM or SIGHUP, this cleans up and raises `SystemExit(128 + signal)`."""
    if threading.current_thread() is not threading.main_thread():
        yield  # Only the main thread may handle signals.
        return
    ending = _Ending()
    before = {number: signal.getsignal(number) for number in ending_signals()}
    try:
        sys.unraisablehook = ending.on_lost_exception
        for number in before:
            signal.signal(number, ending.on_signal)
        yield
    finally:
        ending.is_over = True
        sys.unraisablehook = ending.usual_hook
        for number, handler in before.items():
            # A second signal must not cut short the exit, in which multiprocessing cleans up.
            signal.signal(number, signal.SIG_IGN if ending.number else handler)
        if ending.number:
            # This replaces any other exception: ctypes turns `_Stopped` into an error of its own.
            raise SystemExit(128 + ending.number)


class _Ending:
    """The handler cleans up before it raises, so nothing depends on where the exception lands."""

    def __init__(self) -> None:
        self.usual_hook = sys.unraisablehook
        self.number = 0
        """The first signal that came."""
        self.is_over = False
        self._is_unwinding = False
        self._deadline = float("inf")
        self._process = os.getpid()

    def on_signal(self, number: int, frame: object) -> None:
        if os.getpid() != self._process:  # This is a worker that has only just been forked.
            os._exit(1)
        if not self.number:
            self.number = number
            _thread.start_new_thread(self._insist, ())  # `threading` takes locks that may be held.
        if not self._is_unwinding and not self.is_over and release_all():
            self._is_unwinding, self._deadline = True, time.monotonic() + _PATIENCE
            raise _Stopped

    def on_lost_exception(self, lost: Any) -> None:
        """Python drops an exception that is raised in a `__del__`, and each term of Z3 has one."""
        if self.number:
            self._is_unwinding = False
        else:
            self.usual_hook(lost)

    def _insist(self) -> None:
        """Repeats the signal until it takes effect. This runs in a thread of its own."""
        while not self.is_over:
            if time.monotonic() > self._deadline and release_all():
                os._exit(128 + self.number)
            if not self._is_unwinding and hasattr(signal, "pthread_kill"):
                signal.pthread_kill(threading.main_thread().ident or 0, self.number)
            elif not self._is_unwinding:
                signal.raise_signal(self.number)
            time.sleep(_RETRY)
