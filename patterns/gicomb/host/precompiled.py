"""The cache of precompiled headers.

LLVM's headers take most of a plugin's build, so they are compiled once for each user, compiler
and set of flags. What the cache holds ends up as code that runs, so a folder that another user
could write to is never used.
"""

import hashlib
import json
import os
import re
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from gicomb.cleanup import scratch_folder
from gicomb.host.errors import SetupError
from gicomb.host.toolchain import Compiler
from gicomb.source.files import read_text

_KEPT_ENTRIES = 8
"""Older entries are removed: each takes from 60 MB with clang++ to several hundred with g++."""
_IN_USE_SECONDS = 3600
"""An entry that was asked for this recently is never removed, since a build may be reading it."""

_SEARCH_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX")
HEADER = "gicomb-host.h"
_PARTIAL = "partial"
"""In an entry, the name of all that belongs to an unfinished build starts with this."""


def cache_folder() -> Path | None:
    """This user's cache, made if need be, or None if there is no safe one."""
    base = os.environ.get("XDG_CACHE_HOME", "")
    if not os.path.isabs(base):
        base = os.path.expanduser("~/.cache")
    folder = Path(base, "gicomb", "headers")
    try:
        if not folder.is_absolute():
            return None
        for level in folder.parent, folder:
            level.mkdir(mode=0o700, parents=True, exist_ok=True)
            status = level.stat()
            if status.st_uid != os.geteuid() or status.st_mode & 0o022:
                return None
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


def precompiled_flags(
    text: str, compiler: Compiler, flags: Sequence[str], cache: Path
) -> list[str]:
    """The flags that put `text`, precompiled, before a source file."""
    entry = cache / _key(text, compiler, flags)
    header = entry / HEADER
    compiled = entry / f"{HEADER}.{'pch' if compiler.is_clang else 'gch'}"
    for other in {partial.parent for partial in cache.glob(f"*/{_PARTIAL}*")}:
        with suppress(OSError), _locked(other, wait=False):
            _remove_partial_files(other)
    entry.mkdir(exist_ok=True)
    with _locked(entry):  # A second process waits here, and then finds the entry built.
        _remove_partial_files(entry)
        os.utime(entry)
        if not _is_current(entry):
            _evict(cache)
            header.write_text(text)
            _precompile(header, compiled, compiler, flags)
    return ["-include-pch", str(compiled)] if compiler.is_clang else ["-include", str(header)]


@contextmanager
def _locked(entry: Path, wait: bool = True) -> Iterator[None]:
    """Without `wait`, this raises `OSError` if the entry is in use. A lock dies with its holder."""
    import fcntl  # Windows has no such module, and `gicomb verify` imports this one.

    with open(entry / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield


def _remove_partial_files(entry: Path) -> None:
    """Removes what a killed build left. The caller holds the lock, so no build is under way."""
    for partial in entry.glob(f"{_PARTIAL}*"):
        if partial.is_dir():
            shutil.rmtree(partial, ignore_errors=True)
        else:
            partial.unlink(missing_ok=True)


def _key(text: str, compiler: Compiler, flags: Sequence[str]) -> str:
    """Hashes all that the precompiled header depends on but its input files, which have stamps."""
    program = os.path.realpath(shutil.which(compiler.command[0]) or compiler.command[0])
    search = [os.environ.get(name, "") for name in _SEARCH_VARIABLES]
    # A relative path means another file in another folder, so the folder then counts too.
    relative = any(re.match(r"(-I|-isystem|-iquote)[^/]|[^-/]", word) for word in [*flags, *search])
    facts = [HEADER, text, compiler, _stamps([program]), flags, search, relative and os.getcwd()]
    return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:32]


def _stamps(paths: Iterable[str]) -> dict[str, list[int]]:
    return {path: [(s := os.stat(path)).st_size, s.st_mtime_ns] for path in paths}


def _is_current(entry: Path) -> bool:
    """Whether the precompiled header, and every file that went into it, is unchanged."""
    try:
        recorded = json.loads((entry / "stamps.json").read_bytes())
        return bool(recorded) and recorded == _stamps(recorded)
    except (OSError, ValueError):
        return False


def _precompile(header: Path, compiled: Path, compiler: Compiler, flags: Sequence[str]) -> None:
    """The stamps are written last, so an entry that was cut short is never current."""
    stamps = header.with_name("stamps.json")
    stamps.unlink(missing_ok=True)
    # Each build has its own folder, since the compiler of a killed build may still be writing.
    with scratch_folder(f"{_PARTIAL}-", header.parent) as folder:
        partial, depfile = folder / compiled.name, folder / "inputs.d"
        command = [*flags, "-x", "c++-header", str(header), "-o", str(partial)]
        if compiler.is_clang:
            command.append("-fpch-instantiate-templates")
        done = compiler.run([*command, "-MD", "-MT", "header", "-MF", depfile])
        if done.status:
            raise SetupError(f"'{compiler.command[0]}' cannot compile LLVM's headers", done.stderr)
        partial.replace(compiled)
        words = re.findall(r"(?:\\.|[^\s\\])+", read_text(str(depfile)).removeprefix("header:"))
    inputs = [re.sub(r"\\([ #])|\$(\$)", r"\1\2", word) for word in words]
    stamps.write_text(json.dumps(_stamps([*filter(os.path.exists, inputs), str(compiled)])))


def _evict(cache: Path) -> None:
    with suppress(OSError):  # Another process may be doing the same.
        used = sorted(((entry.stat().st_mtime, entry) for entry in cache.iterdir()), reverse=True)
        for when, entry in used[_KEPT_ENTRIES:]:
            if time.time() - when > _IN_USE_SECONDS:
                shutil.rmtree(entry)
