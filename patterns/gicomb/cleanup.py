"""Keeps a list of the child processes and scratch folders that must not outlive this process.

A `with` block alone is not enough. A signal may come between the start of a child and the block,
or during the clean-up, and a worker process ends without unwinding its stack.
"""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from tempfile import mkdtemp
from threading import Lock
from typing import TypeVar

T = TypeVar("T")

_lock = Lock()
"""This is held while a resource is made or released, so the list is true whenever it is free."""
_releases: list[Callable[[], object]] = []


@contextmanager
def held(make: Callable[[], T], release: Callable[[T], object]) -> Iterator[T]:
    """Makes a resource, and releases it once: at the end of the block, or in `release_all`."""
    with _lock:
        resource = make()
        _releases.append(entry := partial(release, resource))
    try:
        yield resource
    finally:
        with _lock:
            if entry in _releases:
                entry()
                _releases.remove(entry)


def scratch_folder(
    prefix: str = "gicomb-", parent: Path | None = None
) -> AbstractContextManager[Path]:
    """Gives a new private folder, by default among the system's temporary files."""
    remove = partial(shutil.rmtree, ignore_errors=True)
    return held(lambda: Path(mkdtemp(prefix=prefix, dir=parent)).absolute(), remove)


def release_all() -> bool:
    """Releases everything, newest first, unless the list is being changed. Says whether it did.

    This never waits for the lock, since a signal handler may have interrupted the lock's holder.
    """
    if not _lock.acquire(blocking=False):
        return False
    try:
        _release()
    finally:
        _lock.release()
    return True


def release_for_good() -> None:
    """Releases everything, and blocks any thread that would make more. The caller must exit."""
    _lock.acquire()
    _release()


def _release() -> None:
    while _releases:
        _releases.pop()()


def _forget() -> None:
    """A forked child owns none of its parent's resources."""
    global _lock
    _lock = Lock()
    _releases.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget)
