"""Pools of worker processes that never outlive their work, and leave no child behind.

A job and its items travel as pickles, so a pool works under every start method.
"""

import os
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import islice
from multiprocessing import Pipe, parent_process
from multiprocessing.connection import Connection, wait
from operator import length_hint
from threading import Lock, Thread
from types import ModuleType
from typing import Any, TypeVar

from gicomb.cleanup import release_for_good
from gicomb.source.diagnostics import Diagnostic, InputError

R = TypeVar("R")

_CHUNKS_PER_WORKER = 32
"""A job is pickled once for each chunk of items, and it may hold a whole input file."""
_MOST_ON_WINDOWS = 61
"""`ProcessPoolExecutor` refuses more workers than this on Windows."""
_starting = Lock()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ending_signals() -> list[signal.Signals]:
    """The signals that ask a process to end, less any that it was told to ignore, as by `nohup`."""
    known = (each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP"))
    return [each for each in known if signal.getsignal(each) != signal.SIG_IGN]


@contextmanager
def parallel_map(
    jobs: int | None, most: int
) -> Iterator[Callable[[Callable[[Any], R], Iterable[Any]], Iterator[R]]]:
    """Gives a `map` over `jobs` processes, or else one for each core, but at most `most`.

    The workers end at once, even in a solver query, if the block raises or this process dies.
    """
    count = min(jobs or cores(), most, _MOST_ON_WINDOWS if sys.platform == "win32" else most)
    if count < 2:
        yield map
        return
    stop, announce = Pipe(duplex=False)
    pool = ProcessPoolExecutor(count, None, _start, (stop, sys.getrecursionlimit()))
    try:
        yield partial(_map, pool, count * _CHUNKS_PER_WORKER)
    except BaseException as error:
        announce.send(None)
        if not isinstance(error, BrokenExecutor):
            raise
        message = "a worker process was ended, perhaps for lack of memory"
        raise InputError(Diagnostic("limit", message, None)) from None
    finally:
        pool.shutdown(cancel_futures=True)
        stop.close()
        announce.close()


def _map(
    pool: ProcessPoolExecutor, parts: int, job: Callable[[Any], R], items: Iterable[Any]
) -> Iterator[R]:
    """Unlike `pool.map`, this cancels no future, which would crash a pool whose workers end."""
    size, rest = 1 + length_hint(items) // parts, iter(items)
    chunks = list(iter(lambda: list(islice(rest, size)), []))
    with _main_module_hidden():  # A pool starts its workers as work is submitted.
        futures = deque(pool.submit(_run_chunk, job, chunk) for chunk in chunks)
    return (result for _ in chunks for result in futures.popleft().result())


@contextmanager
def _main_module_hidden() -> Iterator[None]:
    """Keeps a worker that is not forked from running the caller's script again.

    `multiprocessing` does that in case the script defines the job, and all jobs are gicomb's own.
    So a script that calls gicomb needs no `if __name__ == "__main__"`.
    """
    with _starting:
        main = sys.modules["__main__"]
        try:
            sys.modules["__main__"] = ModuleType("__main__")
            yield
        finally:
            sys.modules["__main__"] = main


def _run_chunk(job: Callable[[Any], R], items: list[Any]) -> list[R]:
    return [job(item) for item in items]


def end_with_parent(*requests: Connection) -> None:
    """Has this worker process end as soon as its parent does, or one of `requests` is readable."""
    parent = parent_process()
    assert parent is not None

    def watch() -> None:
        try:
            wait([parent.sentinel, *requests])
            release_for_good()
        finally:
            os._exit(1)

    Thread(target=watch, daemon=True).start()


def _start(stop: Connection, recursion_limit: int) -> None:
    """This is the entry point of a worker's process."""
    signalled, tell = Pipe(duplex=False)
    for number in ending_signals():
        signal.signal(number, lambda *_: tell.send(None))
    sys.setrecursionlimit(recursion_limit)
    end_with_parent(stop, signalled)
