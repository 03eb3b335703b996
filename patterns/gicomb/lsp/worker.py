"""A second process for slow work, so that none of it can hold up a reply.

The server imports this file before it starts its first worker, and so does each worker. It loads
neither pygls nor asyncio, which would delay the first diagnostics.
"""

import gc
import pickle
import signal
import traceback
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from ctypes import c_longlong
from importlib import import_module
from multiprocessing import active_children, get_context
from multiprocessing.process import BaseProcess
from threading import Timer
from typing import TYPE_CHECKING, TypeVar, cast

from gicomb.workers import end_with_parent

if TYPE_CHECKING:
    from asyncio import Lock

    from gicomb.lsp.texts import Texts

T = TypeVar("T")
Checkpoint = Callable[[], None]
"""A job calls this often. It raises once the job's result is no longer wanted."""
Job = Callable[["Texts", Checkpoint], T]
"""A job must pickle, as a `functools.partial` of a module's function does."""

_SPAWN = get_context("spawn")
"""The server has threads, so it must not fork."""
_GRACE = 0.25
"""A worker that is told to stop has this many seconds to finish sending a reply."""
_WATCH = 1.0
"""The process is polled this often, since an executor misses a death in the middle of a reply."""


class Refusal(Exception):
    """A request cannot be met. The message, which is for the user, says why."""


class WorkerFailed(Exception):
    """The process died, or a job met a fault in gicomb."""


class _Cancelled(Exception):
    pass


class Worker:
    """Runs jobs in order. Its process starts with the first job, and again after it has died."""

    def __init__(self) -> None:
        self._running: tuple[ProcessPoolExecutor, BaseProcess] | None = None
        self._turn: Lock | None = None
        self._jobs = 0
        self._wanted = _SPAWN.RawValue(c_longlong)
        """The number of the job whose result is awaited, in memory that the process shares."""

    def start(self, *modules: str) -> BaseProcess:
        """The process imports `modules` while it waits for its first job."""
        if self._running is None or not self._running[1].is_alive():
            others = active_children()
            executor = ProcessPoolExecutor(1, _SPAWN, _initialize, (self._wanted, modules))
            executor.submit(int)  # An executor starts its process only once it has work.
            self._running = executor, next(p for p in active_children() if p not in others)
        return self._running[1]

    async def run(self, job: Job[T], unsaved: dict[str, str]) -> T:
        """Cancelling this stops the job at its next checkpoint."""
        import asyncio

        unsaved, self._turn = unsaved.copy(), self._turn or asyncio.Lock()
        async with self._turn:
            process = self.start()
            assert self._running
            self._wanted.value = self._jobs = self._jobs + 1
            with suppress(BrokenExecutor):
                reply = asyncio.wrap_future(self._running[0].submit(_run, self._jobs, job, unsaved))
                try:
                    while process.is_alive():
                        await asyncio.wait([reply], timeout=_WATCH)
                        if reply.done():
                            return cast(T, pickle.loads(reply.result()))
                finally:
                    self._wanted.value = 0
                    reply.cancel()
            while process.is_alive():
                await asyncio.sleep(0.01)
            raise WorkerFailed(f"its worker process ended with status {process.exitcode}")

    def stop(self) -> None:
        """Returns once the process has ended. It is killed if its job reaches no checkpoint."""
        if self._running:
            (executor, process), self._running = self._running, None
            self._wanted.value = 0
            killer = Timer(_GRACE, process.kill)
            killer.start()
            executor.shutdown(cancel_futures=True)
            killer.cancel()


_state: tuple[c_longlong, "Texts"]
"""In a worker's process, this holds the number of the wanted job and the caches that jobs share."""


def _initialize(wanted: c_longlong, modules: tuple[str, ...]) -> None:
    """This is the entry point of a worker's process."""
    global _state
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with_parent()
    gc.disable()
    for module in modules:
        import_module(module)
    from gicomb.lsp.texts import Texts

    _state = wanted, Texts()
    # A job's garbage is all in cycles, and nearly all of it lives until the job ends.
    gc.freeze()
    gc.set_threshold(50_000, 1, 1)
    gc.enable()


def _run(number: int, job: Job[T], unsaved: dict[str, str]) -> bytes:
    """Pickles the result itself, so that one which does not pickle is reported as any fault is."""
    wanted, texts = _state

    def checkpoint() -> None:
        if wanted.value != number:
            raise _Cancelled

    try:
        checkpoint()
        texts.forget_links()
        texts.unsaved = unsaved
        result = pickle.dumps(job(texts, checkpoint))
        checkpoint()  # A result can be large, and a stale one is not worth sending.
        return result
    except (_Cancelled, Refusal):
        raise
    except Exception as error:  # An arbitrary exception may not pickle.
        traceback.print_exc()
        raise WorkerFailed(f"{type(error).__name__}: {error}") from None
