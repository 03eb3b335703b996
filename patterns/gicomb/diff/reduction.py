"""Finds a small input that shows one kind of difference."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from textwrap import indent
from typing import NamedTuple

from attrs import evolve

from gicomb.diff.comparison import Compared, Difference, Pair, head_of
from gicomb.diff.results import Example
from gicomb.diff.side import Result
from gicomb.host import Program, Rewrite, RuleFailure
from gicomb.mir.builder import standalone
from gicomb.mir.function import Function
from gicomb.mir.printer import print_module
from gicomb.mir.reader import read_body
from gicomb.mir.split import MirText
from gicomb.source.diagnostics import InputError
from gicomb.validate import smaller_functions as smaller
from gicomb.validate.reduce_input import smallest_input

_MOST_TRIED = 3
"""A function may need its calls or its globals to show a difference, so several are tried."""


class Case(NamedTuple):
    """A function that differs, with the program that it is in."""

    compared: Compared
    difference: Difference

    @property
    def results(self) -> tuple[Result, Result]:
        index = self.difference.function
        return self.compared.old[index], self.compared.new[index]

    @property
    def name(self) -> str:
        return self.compared.program.functions[self.difference.function].name

    @property
    def size(self) -> int:
        return self.compared.program.functions[self.difference.function].body.count("\n")


def example_of(pair: Pair, cases: Sequence[Case], reduce: bool) -> Example:
    """Takes cases with one cause. Gives the smallest as it is, if none of them can be reduced."""
    cases = sorted(cases, key=lambda case: case.size)
    # Each input that still hangs would take the whole time limit.
    if reduce and cases[0].difference.cause.failure != "llc-timeout":
        for case in cases[:_MOST_TRIED]:
            with suppress(InputError):  # The function is not in SSA form, or cannot be read.
                if reduced := _reduced(pair, case):
                    return reduced
    text = MirText(cases[0].compared.program.text).only([cases[0].name])
    old, new = _shown(*cases[0].results)
    return Example(text, old, new, is_reduced=False)


def _reduced(pair: Pair, case: Case) -> Example | None:
    program = case.compared.program
    environment = pair.environment(program)

    def with_same_cause(batch: Program, _: Sequence[Function]) -> Iterator[tuple[int, Case]]:
        compared = pair.compare(None, batch, [""] * len(batch.functions))
        for each in compared.differences:
            if each.cause == case.difference.cause:
                yield each.function, Case(compared, each)

    llc = pair.old.llc(program.flags)
    if not (smallest := smallest_input(_starts(pair, case), with_same_cause, llc, environment)):
        return None
    file = print_module(standalone([evolve(smallest[0], name="reduced")], environment.triple))
    old, new = _shown(*smallest[1].results)
    return Example(file, old, new, is_reduced=True)


def _starts(pair: Pair, case: Case) -> Iterator[Function]:
    """Gives the whole function, and small pieces around the firings at which the sides part."""
    program, index = case.compared.program, case.difference.function
    module = head_of(program, program.functions[index].document)
    [function], pointer = module.functions, module.layout.pointer()
    yield (whole := smaller.detached(function, pointer))
    if case.difference.cause.failure:
        yield from smaller.edits(whole, pointer)
    sides = zip((pair.old, pair.new), case.results, case.difference.parting, strict=True)
    for side, rewrite, position in sides:
        if isinstance(rewrite, Rewrite) and position is not None:
            rewrites = [rewrite] * len(program.functions)
            for _, _, bodies in side.llc(()).replay(program, rewrites, [(index, position)]):
                before, after = (read_body(b, module.layout, function.properties) for b in bodies)
                yield from smaller.slices(before, {*before.lines_not_in(after)}, pointer)
                yield smaller.detached(before, pointer)


def _shown(old: Result, new: Result) -> tuple[str, str]:
    """Gives both results as text, with their stack objects and tables if those differ."""
    if isinstance(old, Rewrite) and isinstance(new, Rewrite) and old.objects != new.objects:
        return old.after + indent(old.objects, "    "), new.after + indent(new.objects, "    ")
    return _text_of(old), _text_of(new)


def _text_of(result: Result) -> str:
    assert result is not None
    if isinstance(result, RuleFailure):
        return "\n".join([result.summary, *result.notes, result.complaint]).rstrip() + "\n"
    return result.after
