"""A second process for slow work, so that none of it can hold up a reply.

Jobs and their results travel as pickles, between two processes of this package and nothing else.
Nothing here imports pygls, which takes longer to load than a whole analysis takes to run.
"""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, BinaryIO, NoReturn, TypeVar

if TYPE_CHECKING:
    from gicomb.lsp.texts import Texts

T = TypeVar("T")
Checkpoint = Callable[[], None]
Job = Callable[["Texts", Checkpoint], T]
"""Must pickle: a `functools.partial` of a module's function."""


class Refusal(Exception):
    """A request that cannot be met. The message, which is for the user, says why."""


class WorkerFailed(Exception):
    """The process died, or a job met a fault in gicomb."""


class _Cancelled(Exception):
    pass


class Worker:
    """Runs jobs in order. Its process starts with the first, and again after a failure."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._sender, self._receiver = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._jobs = 0

    def start(self, *modules: str) -> subprocess.Popen[bytes]:
        """`modules` are loaded while it waits for its first job."""
        if self._process is None or self._process.poll() is not None:
            # Without -P, a file in the user's working directory could stand in for a module.
            command = [sys.executable, "-P", "-c", f"import {__name__} as w; w.serve()", *modules]
            self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        return self._process

    async def run(self, job: Job[T], unsaved: dict[str, str]) -> T:
        """Cancelling this stops the job at its next checkpoint."""
        import asyncio

        process, self._jobs = self.start(), self._jobs + 1
        number = self._jobs
        self._sender.submit(_send, process, (number, pickle.dumps((job, unsaved))))
        # Every job gets one reply, wanted or not, so replies and receivers stay in step.
        reply: Future[Any] = self._receiver.submit(_receive, process)
        try:
            result: T | Exception = await asyncio.shield(asyncio.wrap_future(reply))
        except asyncio.CancelledError:
            self._sender.submit(_send, process, (number, None))
            raise
        if isinstance(result, Exception):
            raise result
        return result

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            process.wait()


def _send(process: subprocess.Popen[bytes], message: tuple[int, bytes | None]) -> None:
    assert process.stdin
    with suppress(OSError):  # The receiver reports a process that has gone.
        process.stdin.write(pickle.dumps(message))
        process.stdin.flush()


def _receive(process: subprocess.Popen[bytes]) -> object:
    assert process.stdout
    try:
        return pickle.load(process.stdout)
    except (EOFError, pickle.UnpicklingError):
        return WorkerFailed(f"its worker process ended with status {process.wait()}")


def serve() -> NoReturn:
    """The worker's side. It ends as soon as the server does, even in the middle of a job."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    jobs: SimpleQueue[tuple[int, bytes]] = SimpleQueue()
    wanted: set[int] = set()
    threading.Thread(target=_listen, args=(sys.stdin.buffer, jobs, wanted), daemon=True).start()

    # A job's garbage is all in cycles, so collecting between jobs frees it, and sooner.
    gc.disable()
    for module in sys.argv[1:]:
        import_module(module)
    from gicomb.lsp.texts import Texts

    gc.freeze()
    texts = Texts()

    def checkpoint() -> None:
        if number not in wanted:
            raise _Cancelled

    while True:
        number, message = jobs.get()
        replies.write(_attempt(message, texts, checkpoint))
        replies.flush()
        wanted.discard(number)
        gc.collect(1 if number % 64 else 2)


def _listen(stream: BinaryIO, jobs: SimpleQueue[tuple[int, bytes]], wanted: set[int]) -> NoReturn:
    try:
        while True:
            number, message = pickle.load(stream)
            if message is None:
                wanted.discard(number)
            else:
                wanted.add(number)
                jobs.put((number, message))
    finally:
        os._exit(0)


def _attempt(message: bytes, texts: "Texts", checkpoint: Checkpoint) -> bytes:
    result: object
    try:
        checkpoint()
        texts.forget_links()
        job, texts.unsaved = pickle.loads(message)
        return pickle.dumps(job(texts, checkpoint))
    except _Cancelled:
        result = None
    except Refusal as refusal:
        result = refusal
    except Exception as error:
        import traceback

        traceback.print_exc()
        result = WorkerFailed(f"{type(error).__name__}: {error}")
    return pickle.dumps(result)
