"""Splits an instance of a candidate into forms whose operands are all known, one for each claim."""

from collections.abc import Collection, Iterator
from itertools import combinations, product
from math import prod

from gicomb.matcher import checks as c
from gicomb.matcher.instances import unrolled
from gicomb.matcher.lowered import Layout, Lowered, Outline, Unestablished, outlines
from gicomb.matcher.reads import path_of, reads
from gicomb.matcher.values import Element, Length, Operand, Pack, Path, leaves_of
from gicomb.prove.forms import all_in
from gicomb.smt.machine import Unsupported
from gicomb.target.instructions import SlotKind

LONGEST_PACK = 4
"""Packs are tried up to this length, or at their shortest if that is more."""
_MOST_CLAIMS = 256
_MOST_OPERANDS = 257
_MOST_SPLITS = 4


def outlines_of(lowered: Lowered) -> dict[Path, Outline]:
    try:
        return outlines(lowered)
    except Unestablished as error:
        raise Unsupported(str(error)) from None


def laid_out(lowered: Lowered, lanes: Collection[int]) -> Iterator[tuple[Lowered, dict[Path, int]]]:
    """Yields a form with no loops for each choice of operand counts, and the counts of its own."""
    matched = outlines_of(lowered)
    lengths = {*lanes, *_lengths_near_literals(lowered)}
    counts = [_counts(lowered, path, outline, lengths) for path, outline in matched.items()]
    for each in _combinations(counts):
        chosen = dict(zip(matched, each, strict=True))
        for plain in unrolled(lowered, chosen):
            found = {path: o for path, o in outlines_of(plain).items() if path not in chosen}
            more = [_counts(plain, path, outline, ()) for path, outline in found.items()]
            for rest in _combinations(more):
                yield plain, chosen | dict(zip(found, rest, strict=True))


def _combinations(counts: list[list[int]]) -> Iterator[tuple[int, ...]]:
    if prod(map(len, counts)) > _MOST_CLAIMS:
        raise Unsupported(f"its packs have more than {_MOST_CLAIMS} combinations of lengths")
    return product(*counts)


def _lengths_near_literals(lowered: Lowered) -> set[int]:
    """A rule that compares or masks a length or an index with 7 may be right up to 8 operands."""
    read = [element.at for element in all_in(lowered.steps, Element)]
    names = set(all_in(tuple(read), Operand))
    for condition in all_in(lowered.checks, c.Condition):
        if all_in(condition, Length) or names.intersection(condition.width):
            read += condition.constants
    literals = (n for each in read for n in leaves_of(each) if isinstance(n, int))
    return {n + step for n in literals for step in (0, 1, 2) if 0 < n + step < _MOST_OPERANDS}


def _counts(lowered: Lowered, path: Path, outline: Outline, lanes: Collection[int]) -> list[int]:
    """Returns the operand counts to try: those with short packs, and a source for each lane."""
    instruction, fewest, most, is_counted = outline
    if not is_counted:
        raise Unsupported(f"no check establishes how many operands its {instruction.name} has")
    if fewest > _MOST_OPERANDS:
        raise Unsupported(f"its {instruction.name} has more than {_MOST_OPERANDS} operands")
    if fewest == most:
        return [fewest]
    places = [read for step in lowered.steps for read in reads(step) if path_of(read) == path]
    # The pack begins where a step says, or else past the operands that are read one by one.
    read_alone = max((at.position + 1 for at in places if isinstance(at, Operand)), default=0)
    others = next(
        (at.start + at.are_defs * len(instruction.uses) for at in places if isinstance(at, Pack)),
        min(fewest - 1, max(instruction.arity - 1, read_alone)),
    )
    tried = {
        fewest,
        *range(others + LONGEST_PACK + 1),
        *(n + k for n in lanes for k in (1, others)),
    }
    return [count for count in sorted(tried) if fewest <= count and (most is None or count <= most)]


def compared_registers(lowered: Lowered, layout: Layout) -> list[c.SameOperand]:
    """Lists the tests inside logic of whether two matched registers are one.

    Equal values would not do for a true answer, since each read of an undefined register may see
    another value. So the registers are one variable in one claim, and two in another.
    """

    def is_register(at: Operand | Pack) -> bool:
        return at in layout.first and layout.slots[layout.first[at]].kind is SlotKind.REGISTER

    tests = dict.fromkeys(all_in(lowered.checks, c.SameOperand))
    nested = (k for k in tests if k not in lowered.checks)
    return [k for k in nested if is_register(k.operand) and is_register(k.other)][:_MOST_SPLITS]


def subsets(tests: list[c.SameOperand]) -> Iterator[tuple[c.SameOperand, ...]]:
    return (chosen for size in range(len(tests) + 1) for chosen in combinations(tests, size))
