"""The compiler as a pipeline: read, check, lower, order, arrange, write."""

from collections.abc import Sequence
from functools import cache
from typing import Literal, NamedTuple

from gicomb.codegen.generate import Generator, Matcher
from gicomb.matcher.lower import lower
from gicomb.matcher.order import Order, order_candidates
from gicomb.matcher.tree import build_trees
from gicomb.rules.load import StrPath, open_rules, read_combiners
from gicomb.source.diagnostics import Diagnostic, InputError
from gicomb.source.files import Reader, read_text
from gicomb.tablegen.stack import deep_stack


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
    subtarget_class: str | None = None,
    reader: Reader = read_text,
) -> Compilation:
    """Compiles the named combiners of a file, or its only one, from one read of it.

    `llvm` is the prefix of an install whose headers are searched after `include_dirs`.
    `subtarget_class` is what rule predicates call `Subtarget`; by default, `<Target>Subtarget`.
    """
    if subtarget_class and not all(
        n.isidentifier() for n in subtarget_class.removeprefix("::").split("::")
    ):
        message = f"the subtarget class '{subtarget_class}' is not a C++ name"
        raise InputError(Diagnostic("bad-combiner", message, None))
    book = open_rules(path, include_dirs, defines, llvm, reader)
    generator, lowered, matchers = Generator(), cache(lower), []
    for combiner in read_combiners(book, combiners):
        if not subtarget_class and any(rule.predicates for rule in combiner.rules):
            subtarget_class = book.target.subtarget_class()
        ordered = order_candidates(map(lowered, combiner.rules), order)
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
    order: Order = "llvm",
    reader: Reader = read_text,
) -> str:
    """What a stage made: text for people, or for `records` the JSON of `llvm-tblgen -dump-json`."""
    from gicomb.matcher.dump import dump_order, dump_rules, dump_tree
    from gicomb.tablegen.evaluate.dump import dump_json

    book = open_rules(path, include_dirs, defines, llvm, reader)
    if stage == "records":
        text = dump_json(book.records)
        book.diagnostics.raise_errors()
        return text
    lines: list[str] = []
    for combiner in read_combiners(book, combiners):
        lines.append(f"combiner {combiner.name}")
        if stage == "rules":
            lines += dump_rules(combiner)
        else:
            lines += {"order": dump_order, "tree": dump_tree}[stage](combiner, order)
    return "\n".join(lines) + "\n"
