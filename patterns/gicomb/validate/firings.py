"""Runs functions in llc, and recovers their states before and after single firings."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from gicomb.host import Llc, Program, ProgramError, Rewrite, RuleFailure
from gicomb.mir.builder import standalone
from gicomb.mir.function import Function
from gicomb.mir.reader import BodyReader
from gicomb.source.files import SourceFile, Span


def read_body(reader: BodyReader, body: str, properties: dict[str, str]) -> Function:
    """Reads one state of a function, as llc printed it."""
    blocks = reader.read(Span(SourceFile("<llc's output>", body), 0, len(body)))
    return Function("f", blocks, properties)


def load_valid(
    llc: Llc, functions: Sequence[Function], triple: str, start: int = 0
) -> Iterator[tuple[Program, slice]]:
    """Gives programs that hold all the functions that llc accepts, each with its part of them."""
    try:
        program = llc.read(standalone(functions, triple)) if functions else None
    except ProgramError:
        program = None
    if program:
        yield program, slice(start, start + len(functions))
    elif half := len(functions) // 2:
        yield from load_valid(llc, functions[:half], triple, start)
        yield from load_valid(llc, functions[half:], triple, start + half)


def attempts(
    llc: Llc, program: Program, only: Collection[int], stop_after: int | None = None
) -> Iterator[Sequence[Rewrite] | RuleFailure]:
    """Runs some functions, and after each failure runs them again without the one that failed."""
    left = set(only)
    while left:
        yield (done := llc.run(program, left, stop_after))
        if not isinstance(done, RuleFailure) or done.function not in left:
            return
        left.remove(done.function)


class Firing(NamedTuple):
    """A function's body before one firing, and after it and the removal of what it left dead."""

    function: int
    rule: str
    bodies: tuple[str, str]


def replay(
    llc: Llc, program: Program, rewrites: Sequence[Rewrite], wanted: Collection[tuple[int, int]]
) -> Iterator[Firing]:
    """Each item of `wanted` is a function's index and a position among that function's firings."""
    states = {(index, 0): rewrites[index].before for index, _ in wanted}
    states |= {(index, len(rewrites[index].firings)): rewrites[index].after for index, _ in wanted}
    needed = {(index, position + more) for index, position in wanted for more in (0, 1)} - {*states}
    for count in sorted({count for _, count in needed}):
        only = {index for index, each in needed if each == count}
        # llc does not print a state that is invalid until a later firing repairs it.
        for done in attempts(llc, program, only, count):
            if isinstance(done, RuleFailure):
                only.discard(done.function)
            else:
                states |= {(index, count): done[index].after for index in only}
    for index, position in sorted(wanted):
        if (index, position) in states and (index, position + 1) in states:
            rule = rewrites[index].firings[position]
            yield Firing(index, rule, (states[index, position], states[index, position + 1]))
