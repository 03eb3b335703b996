"""Finds the files to compile, in folders and in compilation databases too."""

import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from gicomb.project.context import StrPath
from gicomb.source.diagnostics import Diagnostic, InputError
from gicomb.source.files import read_text

DATABASE = "compile_commands.json"
_C = frozenset((".c", ".i", ".C", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".ii"))
_IR = frozenset((".ll", ".bc"))
_LAUNCHERS = frozenset(("ccache", "sccache", "distcc", "icecc"))
_WRITES_WITH_VALUE = frozenset(
    ("-o", "-MF", "-MT", "-MQ", "-MJ", "--serialize-diagnostics", "-serialize-diagnostics")
)
_WRITES = re.compile(
    r"-(c|S|E|M|MM|MD|MMD|MP|MG|M[FTQJ].+|o.+|Wp,-M.*|-?save-temps.*|gsplit-dwarf.*|ftime-trace.*"
    r"|flto.*|-coverage|ftest-coverage|fstack-usage|fsave-optimization-record.*|-)"
)
"""These flags choose what a compiler writes. A measurement must leave the user's build alone."""
_CROSS_COMPILER = re.compile(r"(\w+-[-\w]+?)-(?:gcc|g\+\+|cc|c\+\+|clang|clang\+\+)(?:-[\d.]+)?")


class Source(NamedTuple):
    name: str
    """What reports call it."""
    path: Path
    clang_flags: tuple[str, ...] | None
    """The flags for a file of C or C++, and None for IR."""
    folder: str | None = None
    """The folder in which clang is to run."""
    is_named: bool = False
    """Whether the user named this very file, so that a fault in it is an error."""


def find_sources(paths: Iterable[StrPath]) -> list[Source]:
    """Gives each file once. A folder that has a compilation database stands for that.

    Raises `InputError` or `OSError`.
    """
    found: dict[object, Source] = {}
    for path in map(Path, paths):
        sources = list(_sources_in(path))
        if not sources:
            raise _error(f"'{path}' has no C, C++, IR or bitcode files")
        for source in sources:
            found.setdefault((os.path.realpath(source.path), source.clang_flags), source)
    names: dict[str, int] = {}
    for key, source in found.items():  # A database may build one file in several ways.
        names[source.name] = count = names.get(source.name, 0) + 1
        found[key] = source._replace(name=source.name + f" ({count})" * (count > 1))
    return list(found.values())


def _sources_in(path: Path) -> Iterator[Source]:
    if (path / DATABASE).is_file():
        yield from _database(path / DATABASE)
    elif path.is_dir():
        for folder, below, files in os.walk(path):
            below[:] = sorted(name for name in below if not name.startswith("."))
            each = (Path(folder, name) for name in sorted(files) if not name.startswith("."))
            yield from (_file(file) for file in each if file.suffix in _C | _IR)
    elif path.suffix == ".json":
        yield from _database(path)
    else:
        path.stat()
        yield _file(path)._replace(is_named=True)


def _file(path: Path) -> Source:
    return Source(str(path), path, ("-O2",) if path.suffix in _C else None)


def _database(path: Path) -> Iterator[Source]:
    try:
        entries = json.loads(read_text(str(path)))
        if not isinstance(entries, list):
            raise TypeError("it is not a list of commands")
        for entry in entries:
            folder = path.parent / entry["directory"]
            file = Path(os.path.abspath(folder / entry["file"]))
            words = entry.get("arguments") or shlex.split(entry["command"])
            if file.suffix in _C:
                name = os.path.relpath(file) if file.is_relative_to(Path.cwd()) else str(file)
                yield Source(name, file, _flags(words, folder, file), str(folder))
    except KeyError as error:
        raise _error(f"'{path}' has a command with no {error}") from None
    except (ValueError, TypeError, AttributeError, IndexError, RecursionError) as error:
        raise _error(f"'{path}' is not a compilation database: {error}") from None


def _flags(words: Sequence[str], folder: Path, file: Path) -> tuple[str, ...]:
    """Gives the flags of a command that say how to read and optimize its file."""
    start = 1 if Path(words[0]).name in _LAUNCHERS else 0
    compiler, rest = Path(words[start]).name, iter(words[start + 1 :])
    flags = ["--driver-mode=g++"] if "++" in compiler else []
    if cross := _CROSS_COMPILER.fullmatch(compiler):
        flags.append(f"--target={cross[1]}")
    for word in rest:
        if word in _WRITES_WITH_VALUE:
            next(rest, None)
        elif not _WRITES.fullmatch(word) and Path(os.path.abspath(folder / word)) != file:
            flags.append(word)
    return tuple(flags)


def _error(message: str) -> InputError:
    return InputError(Diagnostic("command", message, None))
