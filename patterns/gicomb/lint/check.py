"""Checks files, each in its own context, and works out their fixes."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from gicomb.lint.analysis import analyse
from gicomb.lint.context import Context, ContextFinder
from gicomb.lint.fixes import apply_edits, as_read, compatible, read_saved
from gicomb.lint.selection import choose
from gicomb.matcher.order import Order
from gicomb.rules.load import StrPath
from gicomb.source.diagnostics import Diagnostic, InputError
from gicomb.source.files import Reader, SourceFile, read_text
from gicomb.tablegen.records import ParseCache

_FIX_ROUNDS = 8


class Report(NamedTuple):
    diagnostics: list[Diagnostic]
    """With `fix`, those that are left, at their places in the fixed text."""
    fixed: dict[str, str]
    """The new content of each file that fixes change, with its own BOM and line endings."""
    fix_count: int


def check(
    paths: StrPath | Iterable[StrPath],
    *,
    include_dirs: Sequence[StrPath] = (),
    defines: Sequence[str] = (),
    llvm: StrPath | None = None,
    order: Order | None = None,
    select: Iterable[str] | None = None,
    ignore: Iterable[str] = (),
    fix: bool = False,
    reader: Reader = read_text,
) -> Report:
    """The errors and lints of some files, or of the rule files in some folders.

    Faults in the input are in the report, and no file is written. What is not given here is taken
    from `gicomb.toml`. Raises `ValueError` for an unknown code.
    """
    selection, cache = choose(select, ignore), ParseCache()
    texts = _Texts(reader)
    finder = ContextFinder(include_dirs, defines, llvm, texts.read, cache)
    found: list[Diagnostic] = []
    groups: dict[Context, list[str]] = {}
    for path in _rule_files([paths] if isinstance(paths, str | os.PathLike) else paths, texts.read):
        try:
            context = finder.find(path)
        except InputError as error:
            found += error.diagnostics
            continue
        chosen = context.selection.overridden_by(selection)
        context = context._replace(order=order or context.order, selection=chosen)
        groups.setdefault(context, []).append(path)

    count = 0
    for context, named in groups.items():
        analysis = analyse(named, context, reader=texts.read, cache=cache)
        for _ in range(_FIX_ROUNDS if fix else 0):
            before = dict(texts.fixed)
            made = sum(texts.fix(*each, analysis.diagnostics) for each in analysis.files.items())
            if not made:
                break
            after = analyse(named, context, reader=texts.read, cache=cache)
            if _errors(after.diagnostics) > _errors(analysis.diagnostics):
                texts.fixed = before
                break
            analysis, count = after, count + made
        found += analysis.diagnostics
    return Report(_each_once(found), dict(texts.fixed.values()), count)


class _Texts:
    """Reads each file once, and then gives it as it has been fixed."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._read: dict[str, str] = {}
        self.fixed: dict[str, tuple[str, str]] = {}
        """By real path: the path that named the file, and its new content."""

    def read(self, path: str) -> str:
        if self.fixed and (changed := self.fixed.get(os.path.realpath(path))):
            return as_read(changed[1])
        if path not in self._read:
            self._read[path] = self._reader(path)
        return self._read[path]

    def fix(self, path: str, file: SourceFile, diagnostics: list[Diagnostic]) -> int:
        """Applies the safe fixes that are all in one file. Gives their number."""
        fixes = (d.fix for d in diagnostics if d.fix and d.fix.safe)
        edits, count = compatible(f for f in fixes if all(e.span.file is file for e in f.edits))
        if edits:
            real = os.path.realpath(path)
            saved = self.fixed[real][1] if real in self.fixed else read_saved(path)
            if as_read(saved) != file.text:
                raise OSError(0, "it has changed since it was read, so it is not fixed", path)
            self.fixed[real] = path, apply_edits(saved, edits)
        return count


def _rule_files(paths: Iterable[StrPath], reader: Reader) -> Iterator[str]:
    seen = set()
    for path in (os.fspath(each) for each in paths):
        for file in _below(path, reader) if os.path.isdir(path) else [path]:
            if (real := os.path.realpath(file)) not in seen:
                seen.add(real)
                yield file


def _below(top: str, reader: Reader) -> Iterator[str]:
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in sorted(os.path.normpath(os.path.join(folder, name)) for name in names):
            if path.endswith(".td") and os.path.isfile(path) and "GICombine" in reader(path):
                yield path


def _errors(diagnostics: list[Diagnostic]) -> int:
    return sum(diagnostic.severity == "error" for diagnostic in diagnostics)


def _each_once(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    """Several contexts may reach one error, each by a path of its own."""
    real = {d.span.file: "" for d in diagnostics if d.span}
    real = {file: os.path.realpath(file.path) for file in real}
    once: dict[object, Diagnostic] = {}
    for d in diagnostics:
        once.setdefault((d.code, d.message, d.span and (real[d.span.file], d.span.start)), d)
    return list(once.values())
