"""Where inputs come from: the editor or else the disk, and the folders of the command line."""

import os
import stat
import time
from functools import lru_cache
from typing import NamedTuple

from gicomb.lint.registry import CODES
from gicomb.project.finder import ContextFinder
from gicomb.source.files import EncodingError, read_text, require_utf8
from gicomb.tablegen.records import ParseCache

_MOST_FILES = 2_000
_TICK = 2
"""The coarsest file systems give one time stamp to all the changes within this many seconds."""


class Texts:
    """The caches that one process keeps between analyses. Each has a bound on its size."""

    def __init__(self) -> None:
        self.unsaved: dict[str, str] = {}
        """The text of each open file, by its real path."""
        self.cache = ParseCache()
        self.real = lru_cache(10 * _MOST_FILES)(os.path.realpath)
        """Gives the real path of a file, however an `include` or an editor spells it."""
        self._disk: dict[str, tuple[tuple[int, ...] | None, str]] = {}
        """Each file's text, after its stamp if any later change is sure to alter that."""

    def read(self, path: str) -> str:
        real = self.real(path)
        if real not in self.unsaved:
            return self._read_saved(path, real)
        # An editor may decode a file that a build cannot read.
        try:
            self._read_saved(path, real)
        except OSError as error:
            if isinstance(error, EncodingError):
                raise
        require_utf8(self.unsaved[real], path)
        return self.unsaved[real]

    def _read_saved(self, path: str, real: str) -> str:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode) and not stat.S_ISDIR(status.st_mode):
            # Reading a pipe may never end, and one pipe carries the protocol.
            raise OSError(0, "it is not a regular file", path)
        # `st_ctime` shows a change that keeps `st_mtime`, but on Windows it is the file's birth.
        stamp = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        known = self._disk.get(real)
        if known is None or known[0] != stamp:
            if len(self._disk) > _MOST_FILES:
                self._disk.clear()
            is_settled = abs(time.time() - max(status.st_mtime, status.st_ctime)) > _TICK
            known = self._disk[real] = stamp if is_settled else None, read_text(path)
        return known[1]


class Settings(NamedTuple):
    """The server's command line."""

    include_dirs: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    llvm: str | None = None
    extended_llt: bool | None = None

    def finder(self, texts: Texts) -> ContextFinder:
        return ContextFinder(
            self.include_dirs,
            self.defines,
            self.llvm,
            texts.read,
            texts.cache,
            extended_llt=self.extended_llt,
            codes=CODES,
        )
