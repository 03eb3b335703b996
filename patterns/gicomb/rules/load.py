"""From a file's name to its rules: the first steps of every command."""

import os
from collections.abc import Sequence
from typing import TypeAlias

from gicomb import include_dir
from gicomb.rules.rule import Combiner
from gicomb.rules.rulebook import RuleBook
from gicomb.source.diagnostics import Diagnostic, Diagnostics, InputError
from gicomb.source.files import Reader, read_text
from gicomb.source.spelling import closest
from gicomb.tablegen.records import load
from gicomb.tablegen.values import Record

StrPath: TypeAlias = str | os.PathLike[str]


def search_path(include_dirs: Sequence[StrPath], llvm: StrPath | None) -> list[str]:
    """The user's folders, then the headers of an LLVM install, then gicomb's own files."""
    headers = [os.path.join(llvm, "include")] if llvm is not None else []
    if headers and not os.path.isdir(os.path.join(headers[0], "llvm")):
        message = f"'{llvm}' is not an LLVM install: it has no include/llvm"
        help = "give the folder that 'llvm-config --prefix' prints, with LLVM's headers installed"
        raise InputError(Diagnostic("include", message, None, help=help))
    return [*(os.fspath(folder) for folder in include_dirs), *headers, include_dir()]


def open_rules(
    path: StrPath,
    include_dirs: Sequence[StrPath] = (),
    defines: Sequence[str] = (),
    llvm: StrPath | None = None,
    reader: Reader = read_text,
) -> RuleBook:
    """Raises `InputError` if the file cannot be read. Later faults collect in its `diagnostics`."""
    diagnostics = Diagnostics()
    records = load(
        os.fspath(path),
        include_dirs=search_path(include_dirs, llvm),
        defines=defines,
        diagnostics=diagnostics,
        reader=reader,
    )
    return RuleBook(records, diagnostics)


def read_combiners(book: RuleBook, names: Sequence[str] | None) -> list[Combiner]:
    """The named combiners, or else the file's only one. Raises all errors that they reach."""
    if isinstance(names, str):
        names = [names]
    records = [_find(book, name) for name in names] if names else [_find(book, None)]
    combiners = [book.combiner(record) for record in records if record]
    book.diagnostics.raise_errors()
    return [combiner for combiner in combiners if combiner]


def _find(book: RuleBook, name: str | None) -> Record | None:
    records = book.records
    record = records.lookup(name) if name else None
    if record and record.is_a("GICombiner"):
        return record
    found = records.derived_from("GICombiner") if records.has_class("GICombiner") else []
    if name is None and len(found) == 1:
        return found[0]
    if not found and book.diagnostics.error_count:
        return None  # Its definition may be what has the error.

    names, path = [combiner.name for combiner in found], records.root.path
    help = f"its combiners are {', '.join(names)}"
    if not found:
        help = 'define one like def C : GICombiner<"CImpl", [rule, ...]>;'
    elif name and (guess := closest(name, names)):
        help = f"did you mean '{guess}'?"
    if record:
        message = f"'{name}' is not a GICombiner"
    elif name or not found:
        message = f"'{path}' has no combiner" + (f" named '{name}'" if name else "")
    else:
        message = f"'{path}' has several combiners, so one must be named"
    book.diagnostics.add(
        Diagnostic("bad-combiner", message, record.span if record else None, help=help)
    )
    return None
