"""Finds the files to compile, in folders and in compilation databases too."""

import json
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gicomb.project.context import StrPath
from gicomb.source.diagnostics import Diagnostic, InputError
from gicomb.source.files import read_text

DATABASE = "compile_commands.json"
_C = frozenset((".c", ".i", ".C", ".cc", ".CC", ".cp", ".cpp", ".CPP", ".cxx", ".c++", ".ii"))
_IR = frozenset((".ll", ".bc"))
_LAUNCHERS = frozenset(("ccache", "sccache", "distcc", "icecc"))
_WRITES_WITH_VALUE = frozenset(
    ("-o", "--output", "-MF", "-MT", "-MQ", "-MJ", "--serialize-diagnostics")
) | {"-serialize-diagnostics"}
_FOR_ANOTHER_TOOL = frozenset(("-mllvm", "-Xclang", "-Xassembler", "-Xlinker", "-Xpreprocessor"))
_WRITES = re.compile(
    r"-(c|S|E|M|MM|MD|MMD|MP|MG|M[FTQJ].+|o.+|Wp,-M.*|-?save-temps.*|gsplit-dwarf.*|ftime-trace.*"
    r"|flto.*|-coverage|ftest-coverage|fstack-usage|fsave-optimization-record.*|-output=.*"
    r"|foptimization-record-.*|fmodule-output.*|fproc-stat-report.*|-?save-stats.*|-)"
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
    elif path.suffix.lower() == ".json":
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
            words = [*_expanded(words, folder)]
            if any(b"\0" in os.fsencode(word) for word in (folder, file, *words)):
                raise ValueError("a command has a null character")
            if file.suffix in _C and {"c-header", "c++-header"}.isdisjoint(words):
                name = os.path.relpath(file) if file.is_relative_to(Path.cwd()) else str(file)
                yield Source(name, file, _flags(words, folder, file), str(folder))
    except KeyError as error:
        raise _error(f"'{path}' has a command with no {error}") from None
    except (ValueError, TypeError, AttributeError, IndexError, RecursionError) as error:
        raise _error(f"'{path}' is not a compilation database: {error}") from None


def _expanded(words: Iterable[str], folder: Path, within: Sequence[Path] = ()) -> Iterator[str]:
    """Puts the words of each response file in its place. clang will report one that is unfit."""
    for word in words:
        path, inside = folder / word[1:], None
        if word.startswith("@") and path not in within:
            with suppress(OSError, ValueError):
                inside = shlex.split(read_text(str(path)))
        yield from [word] if inside is None else _expanded(inside, folder, [*within, path])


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
        elif word in _FOR_ANOTHER_TOOL:
            flags += [word, next(rest, "")]
            # CMake also includes the header itself, and its compiled form fits only one clang.
            if flags[-4:-1] == ["-Xclang", "-include-pch", "-Xclang"]:
                del flags[-4:]
        elif not _WRITES.fullmatch(word) and not _is_file(word, folder, file):
            flags.append(word)
    return tuple(flags)


def _is_file(word: str, folder: Path, file: Path) -> bool:
    return word.endswith(file.name) and os.path.realpath(folder / word) == os.path.realpath(file)


def _error(message: str) -> InputError:
    return InputError(Diagnostic("command", message, None))
