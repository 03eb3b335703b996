"""The compiler as a pipeline: read, check, lower, order, arrange, write."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Literal, NamedTuple

# The reader comes first, since pyparsing loads much more slowly from deep in a chain of imports.
from gicomb.tablegen.records import deep_stack, dump_json

# isort: split
from gicomb.codegen.generate import Generator, Matcher
from gicomb.matcher.lower import lower_all
from gicomb.matcher.order import order_candidates
from gicomb.matcher.tree import build_trees
from gicomb.project.config import mismatches
from gicomb.project.context import Order, StrPath
from gicomb.rules.load import open_in_project, open_rules, read_combiners
from gicomb.rules.rule import Combiner
from gicomb.rules.rulebook import RuleBook
from gicomb.source.diagnostics import Diagnostic, InputError
from gicomb.source.files import Reader, read_text


class Compilation(NamedTuple):
    matchers: list[Matcher]
    inputs: list[str]
    """Every file that was read, the named one first."""
    warnings: list[Diagnostic]


@deep_stack
def compile(
    path: StrPath,
    combiners: Sequence[str] | None = None,
    *,
    include_dirs: Sequence[StrPath] = (),
    defines: Sequence[str] = (),
    llvm: StrPath | None = None,
    order: Order = "llvm",
    extended_llt: bool = False,
    subtarget_class: str | None = None,
    reader: Reader = read_text,
) -> Compilation:
    """Compiles the named combiners of a file, or its only one, from one read of it.

    `llvm` is the prefix of an install whose headers are searched after `include_dirs`.
    `extended_llt` gives types the kinds that LLVM 23 can tell apart, such as `i16` and `bf16`.
    `subtarget_class` is what rule predicates call `Subtarget`; by default, `<Target>Subtarget`.
    """
    if subtarget_class and not all(
        n.isidentifier() for n in subtarget_class.removeprefix("::").split("::")
    ):
        message = f"the subtarget class '{subtarget_class}' is not a C++ name"
        raise InputError(Diagnostic("bad-combiner", message, None))
    book = open_rules(path, include_dirs, defines, llvm, reader, extended_llt=extended_llt)
    book.diagnostics.extend(mismatches(os.fspath(path), order, extended_llt))
    return compile_combiners(book, read_combiners(book, combiners), order, subtarget_class)


@deep_stack
def compile_combiners(
    book: RuleBook, combiners: Sequence[Combiner], order: Order, subtarget_class: str | None = None
) -> Compilation:
    """Takes combiners that have been read and checked through the rest of the pipeline."""
    generator, matchers = Generator(book.target.extended_llt), []
    lowered = lower_all([rule for combiner in combiners for rule in combiner.rules])
    for combiner in combiners:
        if not subtarget_class and any(rule.predicates for rule in combiner.rules):
            subtarget_class = book.target.subtarget_class()
        ordered = order_candidates([lowered[rule] for rule in combiner.rules], order)
        trees = build_trees(ordered.values())
        matchers.append(generator.generate(combiner, trees, subtarget_class))
    book.diagnostics.raise_errors()
    inputs = list(dict.fromkeys(file.path for file in book.records.files))
    return Compilation(matchers, inputs, book.diagnostics.in_source_order())


@deep_stack
def dump(
    path: StrPath,
    stage: Literal["rules", "order", "tree", "records"],
    combiners: Sequence[str] | None = None,
    *,
    include_dirs: Sequence[StrPath] = (),
    defines: Sequence[str] = (),
    llvm: StrPath | None = None,
    order: Order | None = None,
    extended_llt: bool | None = None,
    reader: Reader = read_text,
) -> str:
    """Gives what a stage made: text for people, or the JSON of `llvm-tblgen -dump-json`.

    The file is read as `check` reads it, in its root and with the settings of `gicomb.toml`.
    """
    from gicomb.matcher.dump import dump_order, dump_rules, dump_tree

    open_file = partial(
        open_in_project,
        path,
        include_dirs,
        defines,
        llvm,
        cache(reader),
        order,
        extended_llt=extended_llt,
    )
    if stage == "records":
        # A file that needs no root has the records that llvm-tblgen would give for it.
        with suppress(InputError):
            return dump_json(open_file(as_root=True).book.records)
        return dump_json(open_file().book.records)
    book, file, context = open_file()
    lines: list[str] = []
    for combiner in read_combiners(book, combiners, file):
        lines.append(f"combiner {combiner.name}")
        if stage == "rules":
            lines += dump_rules(combiner)
        else:
            lines += {"order": dump_order, "tree": dump_tree}[stage](combiner, context.order)
    return "\n".join(lines) + "\n"
