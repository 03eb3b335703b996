"""Room on Python's stack for input that is deep but within the limits."""

import sys
from _thread import allocate_lock, get_ident
from collections.abc import Callable
from contextlib import ContextDecorator
from typing import TypeVar

T = TypeVar("T")

_FRAMES = 40_000
"""This many frames hold `limits.DEPTH`. A call between Python functions uses no C stack."""


class _DeepStack(ContextDecorator):
    """Raises the recursion limit while any thread is inside, and then puts it back.

    The process has one recursion limit, so it has one instance of this class.
    """

    def __init__(self) -> None:
        self._lock = allocate_lock()
        self._before = 0
        self.users: list[int] = []
        """The threads that are inside, each as often as it has entered."""

    def call(self, work: Callable[..., T], *arguments: object) -> T:
        """Calls `work` inside. That takes no lock in a thread that is inside already."""
        if get_ident() in self.users:
            return work(*arguments)
        with self:
            return work(*arguments)

    def __enter__(self) -> None:
        with self._lock:
            if not self.users:
                self._before = sys.getrecursionlimit()
                sys.setrecursionlimit(max(self._before, _FRAMES))
            self.users.append(get_ident())

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        with self._lock:
            self.users.remove(get_ident())
            if not self.users:
                sys.setrecursionlimit(self._before)


deep_stack = _DeepStack()
