"""Checks files, each in its own context, and works out their fixes."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from gicomb.compare.roots import Roots
from gicomb.lint.analyse import analyse
from gicomb.lint.analysis import Analysis
from gicomb.lint.fixes.apply import Texts, fix_all
from gicomb.lint.fixes.late import with_late_fixes, without_late_fixes
from gicomb.lint.fixes.vet import Surroundings, vetted
from gicomb.lint.registry import CODES
from gicomb.project.context import Context, Order, StrPath
from gicomb.project.finder import ContextFinder
from gicomb.source.diagnostics import Diagnostic, InputError
from gicomb.source.files import Reader, SourceFile, read_text
from gicomb.tablegen.records import ParseCache


class Report(NamedTuple):
    diagnostics: list[Diagnostic]
    """The findings. With `fix`, only those that remain, at their places in the fixed text."""
    fixed: dict[str, str]
    """The new content of each file that fixes change, with its own BOM and line endings."""
    fix_count: int
    originals: Mapping[str, str] = {}
    """The content that each file in `fixed` had. Write a file only if it still has that."""


def check(
    paths: StrPath | Iterable[StrPath],
    *,
    include_dirs: Sequence[StrPath] = (),
    defines: Sequence[str] = (),
    llvm: StrPath | None = None,
    order: Order | None = None,
    extended_llt: bool | None = None,
    select: Iterable[str] | None = None,
    ignore: Iterable[str] = (),
    fix: bool = False,
    unsafe_fixes: bool = False,
    costly_fixes: bool = True,
    reader: Reader = read_text,
) -> Report:
    """Finds the errors and lints of some files, or of the rule files in some folders.

    Faults in the input are in the report, and no file is written. What is not given here is taken
    from `gicomb.toml`. Raises `ValueError` for an unknown code. With `unsafe_fixes`, `fix` also
    makes the other fixes of the lints that `select` names. Without `costly_fixes`, the findings of
    `not-upstream` come without the exports that fix them.
    """
    selection, cache = CODES.choose(select, ignore), ParseCache()
    unsafe = (selection.selected or ()) if unsafe_fixes else ()
    texts = Texts(reader)
    finder = ContextFinder(
        include_dirs,
        defines,
        llvm,
        texts.read,
        cache,
        order=order,
        extended_llt=extended_llt,
        codes=CODES,
    )
    found: list[Diagnostic] = []
    groups: dict[Context, list[str]] = {}
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    for path in _rule_files(given, texts.read, found):
        try:
            context = finder.find(path)
        except InputError as error:
            found += error.diagnostics
            continue
        chosen = context.selection.overridden_by(selection)
        context = context._replace(selection=chosen)
        groups.setdefault(context, []).append(path)

    count, names = 0, dict[SourceFile, str]()
    roots = Roots(finder, texts.read, cache, known=groups)
    for context, named in groups.items():
        around = Surroundings(context, roots)
        run = partial(_analyse, named, around, fix or costly_fixes)
        analysis, made = fix_all(run, texts, around, unsafe) if fix else (run(), 0)
        left = analysis.diagnostics
        found += vetted(left if costly_fixes else without_late_fixes(left), around)
        count += made
        names |= {file: path for path, file in analysis.files.items()}
    # The root may have included a file by another path, but messages use the user's.
    for file, path in names.items():
        file.path = path
    originals = {path: texts.originals[real] for real, (path, _) in texts.fixed.items()}
    return Report(_each_once(found), dict(texts.fixed.values()), count, originals)


def _analyse(paths: Sequence[str], around: Surroundings, costly_fixes: bool) -> Analysis:
    analysis = analyse(paths, around.context, reader=around.roots.reader, cache=around.roots.cache)
    if costly_fixes:
        analysis.diagnostics = with_late_fixes(analysis.diagnostics, analysis.book, around)
    return analysis


def _rule_files(paths: Iterable[StrPath], reader: Reader, faults: list[Diagnostic]) -> list[str]:
    """Lists the files that the paths name or hold, each once and by its first path."""
    files: dict[str, str] = {}
    for path in (os.fspath(each) for each in paths):
        found = list(_below(path, reader)) if os.path.isdir(path) else [path]
        if not found:
            faults.append(Diagnostic("include", f"there are no rule files in '{path}'", None))
        for file in found:
            files.setdefault(os.path.realpath(file), file)
    return list(files.values())


def _below(top: str, reader: Reader) -> Iterator[str]:
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in sorted(os.path.normpath(os.path.join(folder, name)) for name in names):
            if path.endswith(".td") and os.path.isfile(path) and may_have_rules(path, reader):
                yield path


def may_have_rules(path: str, reader: Reader) -> bool:
    """Whether a file seems to have rules. An unreadable one counts, so that it is reported."""
    try:
        return bool(re.search(r"GICombine|GIMeaning|\((?:match|combine)\s*\(", reader(path)))
    except OSError:
        return True


def _each_once(diagnostics: list[Diagnostic]) -> list[Diagnostic]:
    """Drops repeats of a finding, which several roots may reach by different paths."""
    real = {d.span.file: "" for d in diagnostics if d.span}
    real = {file: os.path.realpath(file.path) for file in real}
    once: dict[object, Diagnostic] = {}
    for d in diagnostics:
        once.setdefault((d.code, d.message, d.span and (real[d.span.file], d.span.start)), d)
    return list(once.values())
