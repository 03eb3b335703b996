"""All the ways in which a file can be built: in each of its roots, with each set of macros."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from gicomb.compare.conditionals import conditionals
from gicomb.project.config import nearest_folder_with
from gicomb.project.context import Context
from gicomb.source.files import Reader, SourceFile
from gicomb.tablegen.navigation import included_files
from gicomb.tablegen.records import ParseCache

MAX_SETTINGS = 256
"""The most settings of the macros that are tried in one root. That is all those of 8 macros."""


class Unverifiable(Exception):
    """Not every build of some files can be examined. The message, for the user, says why."""


class Build(NamedTuple):
    context: Context
    files: list[SourceFile]
    """The files that it reads, up to any fault in an include or a directive."""
    is_given: bool
    """Whether it has just the macros that its root is known to be built with."""
    label: str
    """Sets it apart from the user's own build in a message: ` in a.td with -DX`, or nothing."""


def builds_of(
    paths: Collection[str],
    roots: Iterable[Context],
    reader: Reader,
    cache: ParseCache,
    checkpoint: Callable[[], None],
) -> list[Build]:
    """Gives the builds that read any of some real paths. The first root is the user's own."""
    builds = []
    for number, root in enumerate(roots):
        for context, files in _settings(root, reader, cache, checkpoint):
            if any(os.path.realpath(file.path) in paths for file in files):
                label = f" in {os.path.basename(root.root)}" * bool(number)
                flags = _flags(root, context)
                builds.append(Build(context, files, not flags, label + flags))
    return builds


def _settings(
    root: Context,
    reader: Reader,
    cache: ParseCache,
    checkpoint: Callable[[], None],
) -> Iterator[tuple[Context, list[SourceFile]]]:
    """Gives a root with each setting of its macros, the given one first.

    A setting may bring in files that test more macros, so the macros are found along the way.
    """
    settings, macros = [frozenset(root.defines)], list[str]()
    for setting in settings:
        checkpoint()
        context = root._replace(defines=tuple(sorted(setting)))
        files = included_files(
            root.root, root.include_dirs, context.defines, root.reading(reader), cache
        )
        yield context, files
        for macro in sorted({m for file in files for m in _macros(file)}.difference(macros)):
            macros.append(macro)
            if 2 * len(settings) > MAX_SETTINGS:
                raise Unverifiable(
                    f"the macros that {os.path.basename(root.root)} and its includes test "
                    f"have more than the limit of {MAX_SETTINGS} settings"
                )
            settings += [each ^ {macro} for each in settings]


def _macros(file: SourceFile) -> frozenset[str]:
    """LLVM's headers that hold no rules test macros only for LLVM's own tests of TableGen."""
    macros = conditionals(file.text).macros
    if macros and "GICombine" not in file.text:
        folder = os.path.dirname(os.path.abspath(file.path))
        headers = nearest_folder_with("llvm/Target/Target.td", folder)
        if headers and os.path.join(folder, "").startswith(os.path.join(headers, "llvm", "")):
            return frozenset()
    return macros


def _flags(given: Context, other: Context) -> str:
    before, after = set(given.defines), set(other.defines)
    parts = ("with", after - before), ("without", before - after)
    return " and".join(
        f" {word} {' '.join(f'-D{macro}' for macro in sorted(macros))}"
        for word, macros in parts
        if macros
    )
