"""Pools of worker processes that never outlive their work.

A job and its items travel as pickles, so a pool works under every start method.
"""

import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import Pipe, parent_process
from multiprocessing.connection import Connection, wait
from operator import length_hint
from threading import Thread
from typing import Any, TypeVar

from gicomb.source.diagnostics import Diagnostic, InputError

R = TypeVar("R")

_CHUNKS_PER_WORKER = 32
"""A job is pickled once for each chunk of items, and it may hold a whole input file."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def process_pool(count: int) -> Iterator[ProcessPoolExecutor]:
    """The workers end at once, even in a solver query, if the block raises or this process dies."""
    stop, announce = Pipe(duplex=False)
    pool = ProcessPoolExecutor(count, None, _start, (stop, sys.getrecursionlimit()))
    try:
        yield pool
    except BrokenExecutor:
        message = "a process of the prover was ended, perhaps for lack of memory"
        raise InputError(Diagnostic("limit", message, None)) from None
    except BaseException:
        announce.send(None)
        raise
    finally:
        pool.shutdown(cancel_futures=True)
        stop.close()
        announce.close()


@contextmanager
def parallel_map(
    jobs: int | None, most: int
) -> Iterator[Callable[[Callable[[Any], R], Iterable[Any]], Iterator[R]]]:
    """Gives a `map` over `jobs` processes, or else one for each core, but at most `most`."""
    if (count := min(jobs or cores(), most)) < 2:
        yield map
        return
    with process_pool(count) as pool:
        chunks = count * _CHUNKS_PER_WORKER
        yield lambda job, items: pool.map(job, items, chunksize=1 + length_hint(items) // chunks)


def end_with_parent(*signals: Connection) -> None:
    """Has this worker process end as soon as its parent does, or one of `signals` is readable."""
    parent = parent_process()
    assert parent is not None

    def watch() -> None:
        wait([parent.sentinel, *signals])
        os._exit(1)

    Thread(target=watch, daemon=True).start()


def _start(stop: Connection, recursion_limit: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # An interrupt ends a worker with no traceback.
    sys.setrecursionlimit(recursion_limit)
    end_with_parent(stop)
