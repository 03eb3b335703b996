"""Finds how a file is built: which root includes it, with which folders and macros."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache as memoised
from functools import partial

from gicomb.project import llvm_tree
from gicomb.project.compile_commands import COMPILE_COMMANDS, read_compile_commands
from gicomb.project.config import CONFIG, Config, find_config, nearest_folder_with
from gicomb.project.context import Context, Order, StrPath, search_path
from gicomb.source.catalogue import Catalogue, UnknownCode
from gicomb.source.diagnostics import Selection
from gicomb.source.files import Reader, SourceFile, read_text
from gicomb.tablegen.navigation import included_files, tokens
from gicomb.tablegen.records import ParseCache

CONFIG_NAMES = (
    CONFIG,
    COMPILE_COMMANDS,
    llvm_tree.CMAKE_LISTS,
    llvm_tree.CMAKE_CACHE,
    *map(os.path.basename, llvm_tree.VERSION_FILES),
)
"""A change to a file with one of these names can change any file's context."""

_TARGET_TD = "llvm/Target/Target.td"
_MADE_UP_ROOT = "<llvm headers>"
_BUILD_FOLDERS = ("build", "cmake-build")


class ContextFinder:
    """Finds the contexts of files, and reads each folder and each file of settings once.

    The folders, macros, LLVM and settings that it is given come before those that it finds. `codes`
    gives `select` and `ignore` their meaning; a caller that reports no lints leaves it out.
    """

    def __init__(
        self,
        include_dirs: Sequence[StrPath] = (),
        defines: Sequence[str] = (),
        llvm: StrPath | None = None,
        reader: Reader = read_text,
        cache: ParseCache | None = None,
        *,
        order: Order | None = None,
        extended_llt: bool | None = None,
        codes: Catalogue | None = None,
    ) -> None:
        self._include_dirs = [os.fspath(folder) for folder in include_dirs]
        self._defines, self._llvm, self._reader = tuple(defines), llvm, reader
        self._order, self._extended_llt, self._codes = order, extended_llt, codes
        self._cache = cache or ParseCache()
        self._config = memoised(partial(find_config, reader=reader))
        self._commands = memoised(self._find_commands)
        self._includes = memoised(self._find_includes)
        self._files = memoised(self._preprocess)
        self._release, self._turned_on = memoised(self._find_release), memoised(self._find_lints)

    def find(self, path: str) -> Context:
        """Gives a file's context. Raises `InputError` for a fault in a `gicomb.toml`."""
        folder = os.path.dirname(os.path.abspath(path))
        config = self._config(folder)
        commands = self._commands(folder, config.compile_commands)
        headers = nearest_folder_with(_TARGET_TD, folder)
        context = partial(self.rooted_at, path)
        alone = context(os.path.abspath(path))
        real = os.path.realpath(path)
        if headers and _is_below(folder, os.path.join(headers, "llvm")):
            return self._header_context(path, _spelled_like(path, headers), alone)
        if any(os.path.realpath(r) == real for r in config.roots) or real in commands:
            return context(real) if real in commands else alone
        for roots in self._known_roots(path):
            including = (c for c in map(context, roots) if self._reaches(c, real))
            if first := next(including, None):
                if self._stands_alone(alone):
                    break
                return first._replace(shared=next(including, None) is not None)
        return alone

    def possible_roots(self, path: str) -> list[Context]:
        """Gives the context of each known root that may include a file, under some macros."""
        roots = dict.fromkeys(root for each in self._known_roots(path) for root in each)
        return [self.rooted_at(path, root) for root in roots]

    def _known_roots(self, path: str) -> tuple[Iterable[str], ...]:
        """Gives the roots that are configured, those that are built, and those that are near."""
        folder, real = os.path.dirname(os.path.abspath(path)), os.path.realpath(path)
        config = self._config(folder)
        commands = self._commands(folder, config.compile_commands)
        built = [r for r, dirs in commands.items() if _may_reach(real, os.path.dirname(r), *dirs)]
        built.sort(key=lambda root: not _is_below(real, os.path.dirname(root)))
        return config.roots, built, self._outermost_includers(real)

    def rooted_at(self, path: str, root: str) -> Context:
        """Gives the context that a file would have if `root`, an absolute path, were its root."""
        folder = os.path.dirname(os.path.abspath(path))
        config = self._config(folder)
        built_with = self._commands(folder, config.compile_commands).get(root, ())
        found = [*config.include_dirs, *built_with, os.path.dirname(root)]
        llvm = self._llvm or config.llvm
        tree = nearest_folder_with(f"include/{_TARGET_TD}", folder)
        if tree and not llvm:
            found += [os.path.join(tree, "include"), os.path.join(tree, "lib", "Target")]
        # "." would only put "./" before the names that the working directory gives anyway.
        found = [f for each in found if (f := _spelled_like(path, each)) != os.curdir]
        folders = tuple(dict.fromkeys(search_path([*self._include_dirs, *found], llvm)))
        prefix = os.fspath(llvm) if llvm else None
        return Context(
            path if root == os.path.abspath(path) else _spelled_like(path, root),
            folders,
            self._defines + config.defines,
            self._order or config.order or "llvm",
            self._selection(config)._replace(turned_on=self._turned_on(tree, folder, prefix)),
            in_llvm=tree is not None and _is_below(folder, os.path.join(tree, "lib")),
            extended_llt=config.extended_llt if self._extended_llt is None else self._extended_llt,
            llvm=prefix,
            release=self._release(prefix, tree, folders),
        )

    def _find_release(
        self, llvm: str | None, tree: str | None, folders: Sequence[str]
    ) -> int | None:
        prefix = llvm or tree
        stated = llvm_tree.release_at(prefix, self._read) if prefix else None
        return stated or llvm_tree.release_of_headers(folders, self._read)

    def _find_lints(self, tree: str | None, folder: str, llvm: str | None) -> frozenset[str]:
        """Gives the lints that are on in a folder because llvm-tblgen reads its rules."""
        if self._codes is None or tree is None:
            return frozenset()
        if not any(_is_below(folder, os.path.join(tree, each)) for each in ("lib", "include")):
            return frozenset()
        builds = [
            os.path.join(above, name)
            for above in (tree, os.path.dirname(tree))
            for name in _list(above)
            if name.startswith(_BUILD_FOLDERS)
        ]
        builds += filter(None, (llvm, self._config(folder).compile_commands))
        if not llvm_tree.needs_stock_tblgen(tree, folder, builds, self._read):
            return frozenset()
        return frozenset(entry.name for entry in self._codes.values() if entry.is_on_in_llvm)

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
        """Whether a file, with its own includes, has a combiner and all that one needs."""
        files = self._files(context)
        if not any(tokens.find_tokens(f.text, s, "GICombiner", "<") for f in files for s in ":,"):
            return False
        return any(tokens.find_tokens(file.text, "class", "Instruction") for file in files)

    def _preprocess(self, context: Context) -> list[SourceFile]:
        reader = context.reading(self._reader)
        return included_files(
            context.root, context.include_dirs, context.defines, reader, self._cache
        )

    def _outermost_includers(self, real: str) -> Iterator[str]:
        """Finds the roots, in a file's folder and the one above, that seem to include it."""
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
        """Maps the base name of each included file to the files of a folder that include it."""
        includers: dict[str, list[str]] = {}
        for name in _list(folder):
            if name.endswith(".td") and (file := self._read(os.path.join(folder, name))):
                for end in tokens.find_tokens(file.text, "include"):
                    path = next(tokens.tokenize(file.text, end), None)
                    if path and path.kind == "string":
                        included = os.path.basename(path.text.strip('"'))
                        includers.setdefault(included, []).append(file.path)
        return includers

    def _selection(self, config: Config) -> Selection:
        if self._codes is None:
            return Selection()
        try:
            return self._codes.choose(config.select, config.ignore)
        except UnknownCode as error:
            raise config.fault(error.option, str(error), error.help) from None

    def _find_commands(self, folder: str, named: str | None) -> dict[str, tuple[str, ...]]:
        """Reads the nearest compile commands, from a folder above or from a build folder in one."""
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


def _spelled_like(path: str, other: str) -> str:
    """Makes `other` relative if `path` is, so that messages name files as the user does."""
    return other if os.path.isabs(path) else os.path.relpath(other)


def _list(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []


def _is_below(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def _may_reach(real: str, *folders: str) -> bool:
    return any(_is_below(real, folder) for folder in folders)
