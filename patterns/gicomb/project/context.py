"""Finds how a file is built: which root includes it, with which folders and macros."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache as memoised
from typing import NamedTuple

from gicomb.lint.selection import Selection
from gicomb.matcher.order import Order
from gicomb.project.config import Config, read_compile_commands, read_config
from gicomb.rules.load import StrPath, search_path
from gicomb.rules.rulebook import RuleBook
from gicomb.source.diagnostics import Diagnostic, Diagnostics, InputError
from gicomb.source.files import Reader, SourceFile, read_text
from gicomb.tablegen.records import ParseCache, load
from gicomb.tablegen.syntax.preprocess import Preprocessor

CONFIG, COMPILE_COMMANDS = CONFIG_NAMES = ("gicomb.toml", "tablegen_compile_commands.yml")

_TARGET_TD = "llvm/Target/Target.td"
_MADE_UP_ROOT = "<llvm headers>"
_BUILD_FOLDERS = ("build", "cmake-build")


class Context(NamedTuple):
    root: str
    include_dirs: tuple[str, ...] = ()
    """The whole search path."""
    defines: tuple[str, ...] = ()
    order: Order = "llvm"
    selection: Selection = Selection()
    root_text: str | None = None
    """The text of a root that is no file. LLVM's own headers are checked in one."""
    shared: bool = False
    """Whether other roots include the file too."""
    in_llvm: bool = False
    """Whether the file is part of LLVM, whose build cannot find gicomb's includes."""


def open_book(
    context: Context,
    *,
    reader: Reader = read_text,
    cache: ParseCache | None = None,
    exhaustive: bool = True,
    checkpoint: Callable[[], None] | None = None,
) -> RuleBook:
    """Loads a context, and reads no rule yet. Raises `InputError` if the preprocessor fails."""
    diagnostics = Diagnostics()
    records = load(
        context.root,
        include_dirs=context.include_dirs,
        defines=context.defines,
        diagnostics=diagnostics,
        reader=_with_root(context, reader),
        cache=cache,
        exhaustive=exhaustive,
        checkpoint=checkpoint,
    )
    return RuleBook(records, diagnostics)


class ContextFinder:
    """What is given here comes before what is found. It reads each folder and setting once."""

    def __init__(
        self,
        include_dirs: Sequence[StrPath] = (),
        defines: Sequence[str] = (),
        llvm: StrPath | None = None,
        reader: Reader = read_text,
        cache: ParseCache | None = None,
    ) -> None:
        self._include_dirs = [os.fspath(folder) for folder in include_dirs]
        self._defines, self._llvm, self._reader = tuple(defines), llvm, reader
        self._cache = cache or ParseCache()
        self._config = memoised(self._find_config)
        self._commands = memoised(self._find_commands)
        self._includes = memoised(self._find_includes)
        self._files = memoised(self._preprocess)

    def find(self, path: str) -> Context:
        """Raises `InputError` for a fault in a `gicomb.toml`."""
        folder = os.path.dirname(os.path.abspath(path))
        config = self._config(folder)
        commands = self._commands(folder, config.compile_commands)
        headers = _holder(folder, _TARGET_TD)
        tree = _holder(folder, f"include/{_TARGET_TD}")

        def spelled(other: str) -> str:
            """Paths are relative if `path` is, so that messages name files as the user does."""
            return other if os.path.isabs(path) else os.path.relpath(other)

        def context(root: str) -> Context:
            found = [*config.include_dirs, *commands.get(root, ()), os.path.dirname(root)]
            if tree and not self._llvm and not config.llvm:
                found += [os.path.join(tree, "include"), os.path.join(tree, "lib", "Target")]
            # "." would only put "./" before the names that the working directory gives anyway.
            folders = [*self._include_dirs, *(f for f in map(spelled, found) if f != os.curdir)]
            return Context(
                path if root == os.path.abspath(path) else spelled(root),
                tuple(dict.fromkeys(search_path(folders, self._llvm or config.llvm))),
                self._defines + config.defines,
                config.order,
                config.selection,
                in_llvm=bool(tree) and _is_below(folder, os.path.join(tree or "", "lib")),
            )

        alone = context(os.path.abspath(path))
        real = os.path.realpath(path)
        if headers and _is_below(folder, os.path.join(headers, "llvm")):
            return self._header_context(path, spelled(headers), alone)
        if any(os.path.realpath(r) == real for r in config.roots) or real in commands:
            return context(real) if real in commands else alone
        built = [r for r, dirs in commands.items() if _may_reach(real, os.path.dirname(r), *dirs)]
        built.sort(key=lambda root: not _is_below(real, os.path.dirname(root)))
        for roots in (config.roots, built, self._outermost_includers(real)):
            including = (c for c in map(context, roots) if self._reaches(c, real))
            if first := next(including, None):
                if self._stands_alone(alone):
                    break
                return first._replace(shared=next(including, None) is not None)
        return alone

    def _header_context(self, path: str, headers: str, alone: Context) -> Context:
        """A header is read after `Target.td`, as every target reads it."""
        name = os.path.relpath(path, headers).replace(os.sep, "/")
        context = alone._replace(
            root=_MADE_UP_ROOT,
            include_dirs=(headers, *alone.include_dirs),
            root_text=f'include "{_TARGET_TD}"\n',
            shared=True,
            in_llvm=True,
        )
        if self._reaches(context, os.path.realpath(path)):
            return context
        return context._replace(root_text=f'{context.root_text}include "{name}"\n')

    def _reaches(self, context: Context, real: str) -> bool:
        name = os.path.basename(real)
        files = self._files(context)
        return any(f.path.endswith(name) and os.path.realpath(f.path) == real for f in files)

    def _stands_alone(self, context: Context) -> bool:
        """Whether a file has a combiner, and all that one needs."""
        files = self._files(context)
        if not files or not re.search(r":\s*GICombiner\s*<", files[0].text):
            return False
        return any(re.search(r"class\s+Instruction\b", file.text) for file in files)

    def _preprocess(self, context: Context) -> list[SourceFile]:
        """The files of a context; if one has a fault, those that were read before it."""
        reader, files = _with_root(context, self._reader), []
        with suppress(InputError):
            preprocessor = Preprocessor(context.include_dirs, context.defines, reader, self._cache)
            with suppress(InputError):
                preprocessor.run(context.root)
            files = preprocessor.files
        return files

    def _outermost_includers(self, real: str) -> Iterator[str]:
        """The files in this folder and the one above that seem to lead to a file, from the top."""
        folder = os.path.dirname(real)
        near = self._includes(folder), self._includes(os.path.dirname(folder))
        chain = [real]
        for file in chain:
            includers = [
                p for each in near for p in each.get(os.path.basename(file), ()) if p != file
            ]
            chain += [path for path in includers if path not in chain]
        yield from (
            file
            for file in chain[1:]
            if not any(p != file for each in near for p in each.get(os.path.basename(file), ()))
        )

    def _find_includes(self, folder: str) -> dict[str, list[str]]:
        """For the last part of each name that is included, the files of a folder that do so."""
        includers: dict[str, list[str]] = {}
        for name in _list(folder):
            if name.endswith(".td") and (file := self._read(os.path.join(folder, name))):
                for found in re.finditer(r'include\s*"([^"\n]*)"', file.text):
                    line = file.text.rfind("\n", 0, found.start()) + 1
                    if "//" not in file.text[line : found.start()]:
                        includers.setdefault(os.path.basename(found[1]), []).append(file.path)
        return includers

    def _find_config(self, folder: str) -> Config:
        holder = _holder(folder, CONFIG)
        if holder is None:
            return Config()
        path = os.path.join(holder, CONFIG)
        try:
            return read_config(SourceFile(path, self._reader(path)))
        except OSError as error:
            message = f"cannot read '{path}': {(error.strerror or str(error)).lower()}"
            raise InputError(Diagnostic("bad-config", message, None)) from None

    def _find_commands(self, folder: str, named: str | None) -> dict[str, tuple[str, ...]]:
        """The nearest list of compile commands: in a folder above, or in a build folder there."""
        if named:
            paths = [named, os.path.join(named, COMPILE_COMMANDS)]
        else:
            builds = [name for name in _list(folder) if name.startswith(_BUILD_FOLDERS)]
            paths = [os.path.join(folder, build, COMPILE_COMMANDS) for build in ("", *builds)]
        if file := next(filter(None, map(self._read, paths)), None):
            return {os.path.realpath(r): dirs for r, dirs in read_compile_commands(file).items()}
        above = os.path.dirname(folder)
        return {} if named or above == folder else self._commands(above, None)

    def _read(self, path: str) -> SourceFile | None:
        with suppress(OSError):
            if os.path.isfile(path):
                return SourceFile(path, self._reader(path))
        return None


def _with_root(context: Context, reader: Reader) -> Reader:
    root, text = context.root, context.root_text
    return reader if text is None else lambda path: text if path == root else reader(path)


def _holder(folder: str, name: str) -> str | None:
    """The nearest of a folder and those above it that has a file of this name."""
    while not os.path.isfile(os.path.join(folder, name)):
        if (above := os.path.dirname(folder)) == folder:
            return None
        folder = above
    return folder


def _list(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def _is_below(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def _may_reach(real: str, *folders: str) -> bool:
    return any(_is_below(real, folder) for folder in folders)
