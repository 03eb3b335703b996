"""A rule as the search for its cases sees it: plain data, which can go to another process."""

import io
import pickle
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import attrs

from gicomb.export.cases.conventions import Convention
from gicomb.fuzz.opcodes import relatives
from gicomb.matcher import checks as c
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.reads import parts_of, values_read
from gicomb.matcher.values import Operand, Pack, Path
from gicomb.mir.intrinsics import llvm_name
from gicomb.rules.patterns import BuiltinPattern, Logic, SameTest
from gicomb.rules.rule import Rule
from gicomb.source.files import Span
from gicomb.tablegen.values import Record
from gicomb.target.instructions import Instruction
from gicomb.target.opcodes import OPCODES, row_of
from gicomb.target.rows import Row, Trait
from gicomb.target.target import Target

_MOST_SIBLINGS = 3
_REMOVABLE = BuiltinPattern | Logic | SameTest


@attrs.frozen(slots=False)
class Fails:
    """A guard does not pass. A check is negated by an `Either`."""

    guard: c.Guard


Test: TypeAlias = c.Check | c.Guard | Fails


class Form(NamedTuple):
    """One candidate."""

    root: Instruction
    tests: tuple[Test, ...]
    """Its checks, and then its guards. C++ that may refuse the rewrite counts as a guard."""
    places: tuple[int, ...]
    """For each test, the position of its source text among the rule's spans."""
    written: frozenset[int]
    """The positions of the conditions and types that the author wrote, and so can remove."""
    serves: Mapping[int, int]
    """For each check that only makes sure that a written one can be computed, that one."""
    matched: Mapping[Path, Instruction]
    names: Mapping[Operand | Pack, str]
    choices: tuple[str, ...]
    commuted: tuple[str, ...]
    """The opcodes whose operands are exchanged."""
    computes: bool
    """Whether its rewrite reads a matched constant."""


@attrs.frozen(slots=False)
class Problem:
    rule: str
    forms: Sequence[Form]
    instructions: Mapping[str, Instruction]
    """The instructions that the rule names, by opcode."""
    siblings: Mapping[str, Sequence[Instruction]]
    """For each of those, some others that take the same operands."""
    intrinsics: Mapping[str, str]
    """The name in IR of each intrinsic."""
    extended_llt: bool
    has_predicates: bool
    convention: Convention
    release: int
    is_legalized: bool
    """Whether the pass takes only functions that are legalized."""

    def __reduce__(self) -> tuple[Any, ...]:
        _WithoutSource(stream := io.BytesIO()).dump(attrs.astuple(self, recurse=False))
        return _unpacked, (stream.getvalue(),)


def _unpacked(data: bytes) -> Problem:
    return Problem(*pickle.loads(data))


class _WithoutSource(pickle.Pickler):
    """Leaves out records and spans, which hold the whole input, and sends a row as its opcode."""

    def reducer_override(self, part: object) -> Any:
        if isinstance(part, Row):
            return row_of, (next((name for name, row in OPCODES.items() if row is part), ""),)
        return (type(None), ()) if isinstance(part, Record | Span) else NotImplemented


def read_problem(
    rule: Rule,
    candidates: Sequence[Candidate],
    target: Target,
    convention: Convention,
    release: int,
    is_legalized: bool,
) -> tuple[Problem, list[Span]]:
    """Gives the problem, and the spans that its forms refer to."""
    spans: dict[Span, int] = {}
    forms = [_form(each, spans) for each in candidates]
    named = [
        instruction
        for form, candidate in zip(forms, candidates, strict=True)
        for instruction in (form.root, *form.matched.values(), *candidate.tested)
    ]
    for test in (test for form in forms for test in form.tests):
        named += test.opcodes if isinstance(test, c.OpcodeIn) else ()
        named += (each for _, each in test.opcode.table) if type(test) is c.OpcodeFollows else ()
    instructions = {each.opcode: each for each in named}
    problem = Problem(
        rule.name,
        forms,
        instructions,
        {opcode: _siblings(each, target) for opcode, each in instructions.items()},
        {each.intrinsic: llvm_name(each.record) for each in named if each.intrinsic},
        rule.extended_llt,
        bool(rule.predicates),
        convention,
        release,
        is_legalized,
    )
    return problem, [*spans]


def _form(candidate: Candidate, spans: dict[Span, int]) -> Form:
    rewrite, choices = candidate.rewrite, candidate.alternative.choices
    written = _written(candidate)
    tests: list[tuple[Test, Span]] = [*_placed(candidate, written), *candidate.guards]
    code = (*rewrite.match_code, *rewrite.apply_code)
    tests += [(c.UserPredicate(each), each.span) for each in code[:1]]
    names: dict[Operand | Pack, str] = {}
    for name, place in sorted(candidate.bindings.items(), key=lambda each: "." in each[0]):
        if (own := name.rpartition(".")[2]).isidentifier() and not own.startswith("__"):
            names.setdefault(place, own)
    return Form(
        candidate.root,
        tuple(test for test, _ in tests),
        tuple(spans.setdefault(span, len(spans)) for _, span in tests),
        written,
        _served([span for _, span in tests], written),
        {path: each.pattern.instruction for path, each in candidate.matched.items()},
        names,
        choices,
        tuple(each.split()[0] for each in candidate.variant[len(choices) :]),
        any(any(values_read(action)) for action in rewrite.actions),
    )


def _placed(candidate: Candidate, written: frozenset[int]) -> list[tuple[Test, Span]]:
    """Pairs each check with its span. One that lowering moved out of a `not` gets that `not`'s."""
    placed = [*candidate.checks.items()]
    logic = {each.span for each in candidate.alternative.tests if isinstance(each, Logic)}
    wholes = [placed[at][1] for at in sorted(written) if placed[at][1] in logic]
    return [(k, next((w for w in wholes if w.contains(span)), span)) for k, span in placed]


def _written(candidate: Candidate) -> frozenset[int]:
    """Lowering puts checks of its own in front of a test, and gives them the same span."""
    alternative = candidate.alternative
    tests = {each.span: each for each in alternative.tests if isinstance(each, _REMOVABLE)}
    typed = (placed.written for each in candidate.matched.values() for placed in each.operands)
    types = {each.type.span for each in typed if each.type}
    found, last = set[int](), dict[Span, int]()
    for position, (check, span) in enumerate(candidate.checks.items()):
        test = tests.get(span)
        if isinstance(test, BuiltinPattern):
            names = (part.name for part in parts_of(check) if isinstance(part, c.Condition))
            is_own = test.builtin.name in names
        elif test:
            is_own = isinstance(check, c.Either | c.InLanes | c.InElements | c.SameOperand)
        else:
            is_own = span in types and isinstance(check, c.TypeIs | c.ShapeIs | c.SameType)
        last |= {span: position} if is_own else {}
        found |= {position} if is_own and not is_of_sizes(check) else set()
    return frozenset(found.union(last.values()))


def is_of_sizes(check: Test) -> bool:
    """Whether a test has conditions, and they read no value, but only types and lengths."""
    conditions = [part for part in parts_of(check) if isinstance(part, c.Condition)]
    return bool(conditions) and not any(each.width or each.registers for each in conditions)


def _served(spans: Sequence[Span], written: frozenset[int]) -> dict[int, int]:
    return {
        position: own
        for own in sorted(written, reverse=True)
        for position in range(own)
        if spans[position] == spans[own] and position not in written
    }


def _siblings(instruction: Instruction, target: Target) -> list[Instruction]:
    """Finds opcodes that can stand where this one does, those of its own family first."""
    row, found = instruction.row, list[Instruction]()
    if instruction.opcode not in OPCODES or instruction.intrinsic or not instruction.uses:
        return found
    alike = [name for name, other in OPCODES.items() if other is row]
    alike += (name for name, other in OPCODES.items() if other.signature == row.signature)
    for name in dict.fromkeys((*relatives(instruction.opcode), *alike)):
        other = row_of(name)
        fits = other.signature == row.signature and _are_alike(row, other)
        if fits and name not in (instruction.opcode, "COPY") and len(found) < _MOST_SIBLINGS:
            record = target.records.lookup(name)
            found += filter(None, [target.instruction(record) if record else None])
    return found


def _are_alike(one: Row, other: Row) -> bool:
    """Matching looks through a hint, and an access needs a memory operand of its own kind."""
    special = {Trait.HINT, Trait.LOAD, Trait.STORE, Trait.ACCESS, Trait.BLOCK, Trait.CONSTANT}
    return special.intersection(one.traits) == special.intersection(other.traits)
