"""From a file's name to its rules: the first steps of every command."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gicomb.project.context import Context, Order, StrPath, search_path
from gicomb.rules.rule import Combiner
from gicomb.rules.rulebook import RuleBook
from gicomb.source.diagnostics import Diagnostic, Diagnostics
from gicomb.source.files import Reader, SourceFile, read_text
from gicomb.source.spelling import closest
from gicomb.tablegen.records import ParseCache, load
from gicomb.tablegen.values import Record


class RuleFile(NamedTuple):
    """A file that a user named, read in the root that includes it."""

    book: RuleBook
    file: SourceFile
    context: Context


def open_book(
    context: Context,
    *,
    reader: Reader = read_text,
    cache: ParseCache | None = None,
    exhaustive: bool = True,
    checkpoint: Callable[[], None] | None = None,
) -> RuleBook:
    """Loads a context, and reads no rule yet.

    Raises `InputError` if a file cannot be read. Later faults collect in the book's `diagnostics`.
    """
    diagnostics = Diagnostics()
    records = load(
        context.root,
        include_dirs=context.include_dirs,
        defines=context.defines,
        diagnostics=diagnostics,
        reader=context.reading(reader),
        cache=cache,
        exhaustive=exhaustive,
        checkpoint=checkpoint,
    )
    return RuleBook(records, diagnostics, context.extended_llt)


def open_rules(
    path: StrPath,
    include_dirs: Sequence[StrPath] = (),
    defines: Sequence[str] = (),
    llvm: StrPath | None = None,
    reader: Reader = read_text,
    *,
    extended_llt: bool = False,
) -> RuleBook:
    """Opens a root with exactly these settings, as a build does."""
    context = Context(os.fspath(path), search_path(include_dirs, llvm), tuple(defines))
    return open_book(context._replace(extended_llt=extended_llt), reader=reader)


def open_in_project(
    path: StrPath,
    include_dirs: Sequence[StrPath] = (),
    defines: Sequence[str] = (),
    llvm: StrPath | None = None,
    reader: Reader = read_text,
    order: Order | None = None,
    *,
    extended_llt: bool | None = None,
    as_root: bool = False,
) -> RuleFile:
    """Opens a file with the settings of its project, and in its root unless `as_root` is set."""
    from gicomb.project.finder import ContextFinder  # A build step has no use for it.

    path, cache = os.fspath(path), ParseCache()

    def nearby(name: str) -> str:  # The search for a root meets files that `reader` may not know.
        return reader(name) if name == path else read_text(name)

    finder = ContextFinder(
        include_dirs, defines, llvm, nearby, cache, order=order, extended_llt=extended_llt
    )
    context = finder.rooted_at(path, os.path.abspath(path)) if as_root else finder.find(path)
    book = open_book(context, reader=reader, cache=cache)
    return RuleFile(book, file_named(path, book.records.files) or book.records.root, context)


def file_named(path: str, files: Sequence[SourceFile]) -> SourceFile | None:
    """Finds a file that the preprocessor may have reached by another path than the user did."""
    if same := next((file for file in files if file.path == path), None):
        return same
    real = os.path.realpath(path)
    likely = sorted(files, key=lambda file: not file.path.endswith(os.path.basename(real)))
    return next((file for file in likely if os.path.realpath(file.path) == real), None)


def read_combiners(
    book: RuleBook, names: Sequence[str] | None, file: SourceFile | None = None
) -> list[Combiner]:
    """Reads the named combiners, and raises all the errors that they reach.

    With no names it reads the only combiner of the whole input, or else the only one in `file`.
    """
    if isinstance(names, str):
        names = [names]
    records = [_find(book, name, file) for name in names or ()] or [_find(book, None, file)]
    combiners = [book.combiner(record) for record in records if record]
    book.diagnostics.raise_errors()
    return [combiner for combiner in combiners if combiner]


def _find(book: RuleBook, name: str | None, file: SourceFile | None) -> Record | None:
    records = book.records
    record = records.lookup(name) if name else None
    if record and record.is_a("GICombiner"):
        return record
    found = records.derived_from("GICombiner") if records.has_class("GICombiner") else []
    likely = [combiner for combiner in found if combiner.span.file is file] or found
    if name is None and len(likely) == 1:
        return likely[0]
    if not found and book.diagnostics.error_count:
        return None  # Its definition may be what has the error.

    names, path = [combiner.name for combiner in found], (file or records.root).path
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
