"""Changes the user's own files: all of them or none, and never over an edit that was not read.

A file is swapped with a complete new one, and the one that comes out is then compared with what was
read. So there is no moment between the comparison and the change in which an edit could be lost.
Where a new file could not be the same file, as with hard links, the old one is written in place.
"""

import os
import shutil
import signal
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import FileIO
from pathlib import Path
from typing import NamedTuple

from gicomb.cli.console import CommandError
from gicomb.cli.file_locks import Lease, exchange
from gicomb.lint.fixes.apply import CHANGED
from gicomb.source.wording import reason


class Rewrite(NamedTuple):
    path: str
    old: bytes
    new: bytes


def rewrite_files(rewrites: Iterable[Rewrite]) -> None:
    """Raises `CommandError` if any file cannot be changed, after putting back those that were."""
    with _signals_deferred(), ExitStack() as cleanup:
        files: dict[tuple[int, int], _File] = {}
        try:
            for rewrite in rewrites:
                path, status = rewrite.path, os.stat(rewrite.path)
                if twin := files.get(key := (status.st_dev, status.st_ino)):
                    if twin.rewrite[1:] != rewrite[1:]:
                        raise OSError(0, f"it is also '{twin.rewrite.path}', which has other fixes")
                else:
                    files[key] = _File(rewrite, cleanup)
            for step in _File.commit, _File.confirm:
                for file in files.values():
                    path = file.rewrite.path
                    step(file)
        except BaseException as error:
            kept = [copy for file in files.values() if (copy := file.undo())]
            if not isinstance(error, OSError):
                raise
            help = "; ".join(kept) or "no file was changed"
            message = f"cannot fix '{path}': {reason(error)}"
            raise CommandError(message, help=help, code="io") from None


class _File:
    """One file that is being changed. Until it is cleaned up, a spare file has its other text."""

    def __init__(self, rewrite: Rewrite, cleanup: ExitStack) -> None:
        self.rewrite, self._cleanup = rewrite, cleanup
        self._real = os.path.realpath(rewrite.path)
        self._is_swapped = self._is_overwritten = self._is_torn = self._keeps_spare = False
        self._spare = self._make_spare()
        self._open("r")
        self._can_swap = self._make_spare_alike()
        if self._can_swap:
            _write_whole(self._spare, rewrite.new)
        else:
            self._prepare_in_place()

    def _make_spare(self) -> str:
        try:
            handle, spare = tempfile.mkstemp(prefix=".gicomb-", dir=os.path.dirname(self._real))
        except PermissionError:
            handle, spare = tempfile.mkstemp(prefix="gicomb-")
        os.close(handle)
        self._cleanup.callback(self._remove_spare)
        return spare

    def _remove_spare(self) -> None:
        if not self._keeps_spare:
            with suppress(OSError):
                os.unlink(self._spare)

    def _open(self, mode: str) -> None:
        self._stream = self._cleanup.enter_context(FileIO(self._real, mode))
        self._lease = Lease(self._stream.fileno(), is_writing=mode != "r")
        self._expect(self.rewrite.old)

    def _make_spare_alike(self) -> bool:
        """Gives the spare the file's owner, mode and attributes, if it can stand for the file."""
        own, spare = os.fstat(self._stream.fileno()), os.stat(self._spare)
        if own.st_nlink > 1 or os.path.dirname(self._spare) != os.path.dirname(self._real):
            return False
        try:
            if (own.st_uid, own.st_gid) != (spare.st_uid, spare.st_gid):
                shutil.chown(self._spare, own.st_uid, own.st_gid)
            shutil.copystat(self._real, self._spare)
        except OSError:
            return False
        return True

    def _prepare_in_place(self) -> None:
        _write_whole(self._spare, self.rewrite.old)
        self._stream.close()
        self._open("r+")

    def commit(self) -> None:
        self._expect(self.rewrite.old)
        if self._can_swap:
            self._is_swapped = exchange(self._spare, self._real)
            if self._is_swapped:
                return
            self._prepare_in_place()
        self._is_overwritten = True
        self._overwrite(self.rewrite.new)

    def confirm(self) -> None:
        """Raises `OSError` if an edit came before the change, or during it."""
        path, old, new = self.rewrite
        if not self._is_swapped:
            self._expect(new)
        elif not self._is_at(self._spare) or self._content() != old or _read(path) != new:
            raise OSError(0, CHANGED)
        elif self._lease.was_denied:
            # What that program writes would go to the file that was swapped out, and be lost.
            raise OSError(0, "another program has it open")
        if self._lease.has_waiting_writer:
            raise OSError(0, CHANGED)

    def undo(self) -> str | None:
        """Takes the change back, unless an edit has followed it. Says where any kept text is."""
        _, old, new = self.rewrite
        try:
            if self._is_swapped:
                if _read(self._real) == new:
                    exchange(self._spare, self._real)
                    if _read(self._spare) != new:  # An edit came just now, and is the latest text.
                        exchange(self._spare, self._real)
                self._keeps_spare = _read(self._spare) not in (old, new)
            elif self._is_overwritten and (self._is_torn or self._content() == new):
                self._overwrite(old)
        except OSError:
            self._keeps_spare = True
        kept = f"an earlier text of '{self.rewrite.path}' is in '{self._spare}'"
        return kept if self._keeps_spare else None

    def _overwrite(self, data: bytes) -> None:
        """The file grows first, so that a full disk is met before any of its text is lost."""
        self._is_torn = True
        size = min(len(data), os.fstat(self._stream.fileno()).st_size)
        for start, end in (size, len(data)), (0, size):
            self._stream.seek(start)
            while start < end:
                start += self._stream.write(data[start:end])
        self._stream.truncate(len(data))
        os.fsync(self._stream.fileno())
        self._is_torn = False

    def _expect(self, data: bytes) -> None:
        if not self._is_at(self.rewrite.path) or self._content() != data:
            raise OSError(0, CHANGED)

    def _is_at(self, path: str) -> bool:
        return os.path.samestat(os.fstat(self._stream.fileno()), os.stat(path))

    def _content(self) -> bytes:
        self._stream.seek(0)
        return self._stream.readall()


def _write_whole(path: str, data: bytes) -> None:
    with open(path, "wb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())


def _read(path: str) -> bytes:
    return Path(path).read_bytes()


@contextmanager
def _signals_deferred() -> Iterator[None]:
    """Holds back the signals that end a process, where the system can."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    ending = signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT
    before = signal.pthread_sigmask(signal.SIG_BLOCK, ending)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
