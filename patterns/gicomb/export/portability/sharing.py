"""Finds the checks that llvm-tblgen's matcher would run before the instruction that they read.

It takes the tests on a root out of neighbouring rules as far as they start alike: once for all the
rules of an opcode, and once more for each run of them. What it takes out runs before any other
instruction has been found.
"""

from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from gicomb.export.portability.rows import Difference, Row
from gicomb.matcher import checks as c
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.values import ROOT, Code, Local, Operand, Pack, Path
from gicomb.source.files import Span


class _Test(NamedTuple):
    key: Hashable
    """Two tests are taken for one if their keys are equal."""
    early: Span | None = None
    """The text of the test, if it reads another instruction than the root."""


def early_checks(ordered: Sequence[Candidate]) -> Iterator[tuple[Candidate, Difference]]:
    """Takes the candidates of one root opcode, in the order that they are tried."""
    tests = [(candidate, _tests(candidate)) for candidate in ordered]
    if not any(test.early for _, own in tests for test in own):
        return
    common = _common([own for _, own in tests])
    runs = groupby(tests, lambda each: each[1][common].key if each[1][common:] else object())
    for run in (list(members) for _, members in runs):
        shared = max(common, _common([own for _, own in run]))
        for candidate, own in run:
            if span := next((test.early for test in own[:shared] if test.early), None):
                others = [each for each, _ in (run if run[1:] else tests) if each is not candidate]
                other = min(others, key=lambda each: each.rule is candidate.rule)
                reason = (
                    f"this check is shared with '{other.title}', "
                    "and so runs before the instruction that it reads is found"
                )
                yield candidate, Difference(Row.EARLY_CHECK, span, reason)


def _common(lists: list[list[_Test]]) -> int:
    """Counts the tests that several lists all start with."""
    columns = zip(*lists, strict=False) if len(lists) > 1 else ()
    alike = [len({test.key for test in column}) == 1 for column in columns]
    return [*alike, False].index(False)


def _tests(candidate: Candidate) -> list[_Test]:
    """Gives the tests on the root, apart from its opcode, in llvm-tblgen's order."""
    numbers = {path: number for number, path in enumerate(candidate.matched)} | {ROOT: 0}
    leading: list[_Test] = []
    flags: list[_Test] = []
    on_operands: list[tuple[int, _Test]] = []
    for check, span in candidate.checks.items():
        match check:
            case c.OperandCount(()) | c.IntrinsicIs(Operand(())) | c.TypeIs(Operand(())):
                leading.append(_Test(check))
            case c.FlagsAre(()):
                flags.append(_Test(check))
            case c.ConstantIs(Operand((), at)) | c.ImmediateIs(Operand((), at)):
                on_operands.append((at, _Test(check)))
            case c.SameOperand(Operand((), at), other):
                name = next(n for n, place in candidate.bindings.items() if place == other)
                early = span if other.instruction != ROOT else None
                on_operands.append((at, _Test((at, name, other[1]), early)))
    guards = (guard for guard, _ in candidate.guards if isinstance(guard, c.UserPredicate))
    predicates = [_predicate(guard.code, numbers) for guard in guards]
    ordered = sorted(on_operands, key=lambda each: each[0])
    return [*leading, *flags, *predicates, *(test for _, test in ordered)]


def _predicate(code: Code, numbers: dict[Path, int]) -> _Test:
    words: list[object] = []
    is_early = False
    for piece in code.pieces:
        if isinstance(piece, Operand | Pack):
            words.append((numbers[piece.instruction], piece[1]))
            is_early |= piece.instruction != ROOT
        elif isinstance(piece, Local) and isinstance(path := piece[1], tuple):
            words.append(numbers[path])
            is_early |= path != ROOT
        else:
            words.append(str(piece))
    return _Test("".join(map(str, words)).strip(), code.span if is_early else None)
