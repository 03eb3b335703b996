"""Worker processes that never outlive their work."""

import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import Pipe, get_context, parent_process
from multiprocessing.connection import Connection, wait
from threading import Thread

from gicomb.source.diagnostics import Diagnostic, InputError


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def process_pool(
    count: int, prepare: Callable[[], object] | None = None, method: str | None = None
) -> Iterator[ProcessPoolExecutor]:
    """Its workers end at once, even in a query, if the block raises or this process dies.

    Each runs `prepare` first. `method` is that of `multiprocessing.get_context`.
    """
    stop, announce = Pipe(duplex=False)
    pool = ProcessPoolExecutor(count, get_context(method), _start, (stop, prepare))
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


def _start(stop: Connection, prepare: Callable[[], object] | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # It dies without a traceback.
    Thread(target=_end_with, args=(stop,), daemon=True).start()
    if prepare:
        prepare()


def _end_with(stop: Connection) -> None:
    parent = parent_process()
    assert parent is not None
    wait([stop, parent.sentinel])
    os._exit(1)
