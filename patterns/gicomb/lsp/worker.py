"""A second process for slow work, so that none of it can hold up a reply.

The server imports this file before it starts its first worker, and so does each worker. It loads
neither pygls nor asyncio, for which a worker has no use.
"""

import gc
import signal
import traceback
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, ProcessPoolExecutor
from contextlib import suppress
from ctypes import c_longlong
from itertools import count
from multiprocessing import active_children, get_context
from multiprocessing.process import BaseProcess
from typing import TYPE_CHECKING, TypeVar

from gicomb.lsp.inputs import Texts
from gicomb.workers import end_with_parent

if TYPE_CHECKING:
    from asyncio import Lock

T = TypeVar("T")
Checkpoint = Callable[[], None]
"""A job calls this often. It raises once the job's result is no longer wanted."""
Job = Callable[[Texts, Checkpoint], T]
"""A job must pickle, as a `functools.partial` of a module's function does."""

_SPAWN = get_context("spawn")
"""The server has threads, so it must not fork."""
_WATCH = 0.25
"""While a job runs, its process is checked for life once in this many seconds."""


class Refusal(Exception):
    """A request cannot be met. The message, which is for the user, says why."""


class WorkerFailed(Exception):
    """The process died, or a job met a fault in gicomb."""


class Worker:
    """Runs jobs in order. Its process starts with the first job, and again after it has died.

    An executor whose process dies in the middle of a reply waits for the rest for ever. So nothing
    here waits for an executor alone, and the server exits without joining the executor's thread.
    """

    def __init__(self) -> None:
        self._running: tuple[ProcessPoolExecutor, BaseProcess] | None = None
        self._turn: Lock | None = None
        self._jobs = count(1)
        self._wanted = _SPAWN.RawValue(c_longlong)
        """The number of the job whose result is awaited, in memory that the process shares."""

    def start(self, prepare: Callable[[], object] = int) -> tuple[ProcessPoolExecutor, BaseProcess]:
        """A new process calls `prepare` while it waits for its first job."""
        if self._running is None or not self._running[1].is_alive():
            others = active_children()
            executor = ProcessPoolExecutor(1, _SPAWN, _initialize, (self._wanted, prepare))
            executor.submit(int)  # An executor starts its process only once it has work.
            self._running = executor, next(p for p in active_children() if p not in others)
        return self._running

    async def run(self, job: Job[T], unsaved: dict[str, str]) -> T:
        """Cancelling this stops the job at its next checkpoint."""
        import asyncio

        unsaved, self._turn = unsaved.copy(), self._turn or asyncio.Lock()
        async with self._turn:
            executor, process = self.start()
            self._wanted.value = number = next(self._jobs)
            with suppress(BrokenExecutor):
                reply = asyncio.wrap_future(executor.submit(_run, number, job, unsaved))
                try:
                    executor.submit(gc.collect)  # This runs once the reply is on its way.
                    while process.is_alive():
                        await asyncio.wait([reply], timeout=_WATCH)
                        if reply.done():
                            return reply.result()
                except (BrokenExecutor, Refusal):
                    raise
                except Exception as error:
                    traceback.print_exc()
                    raise WorkerFailed(f"{type(error).__name__}: {error}") from None
                finally:
                    self._wanted.value = 0
                    reply.cancel()
            while process.is_alive():
                await asyncio.sleep(0.01)
            raise WorkerFailed(f"its worker process ended with status {process.exitcode}")

    def stop(self, patience: float = 0) -> None:
        """Kills the process, whatever it is doing. Its executor then shuts itself down.

        With `patience`, the process is first asked to end, and has that many seconds to do so.
        """
        if self._running:
            if patience:
                self._running[1].terminate()
                self._running[1].join(patience)
            self._running[1].kill()
            self._running[1].join()


_state: tuple[c_longlong, Texts]
"""In a worker's process, this holds the number of the wanted job and the caches that jobs share."""


def _initialize(wanted: c_longlong, prepare: Callable[[], object]) -> None:
    """This is the entry point of a worker's process."""
    global _state
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with_parent()
    gc.disable()  # A job's objects live until the job ends, so collections run between jobs.
    _state = wanted, Texts()
    prepare()
    gc.freeze()


def _run(number: int, job: Job[T], unsaved: dict[str, str]) -> T:
    wanted, texts = _state

    def checkpoint() -> None:
        if wanted.value != number:
            raise CancelledError

    checkpoint()
    texts.real.cache_clear()
    texts.unsaved = unsaved
    result = job(texts, checkpoint)
    checkpoint()  # A result can be large, and a stale one is not worth sending.
    return result
