"""How specific llvm-tblgen takes a candidate to be. Rule sets depend on the order this gives."""

from collections.abc import Collection
from enum import IntEnum
from typing import Any, TypeAlias

from gicomb.matcher.candidate import Candidate, Placed
from gicomb.matcher.checks import OpcodeFollows, OpcodeIn, UserPredicate
from gicomb.matcher.values import ROOT, Pack, Path
from gicomb.rules.operands import AnyConstant, AnyFloat, ComparePredicate, TypeOf
from gicomb.rules.patterns import CodeGenInstructionPattern
from gicomb.rules.rule import Rule
from gicomb.target.instructions import REGISTER_KINDS, SlotKind

Priority: TypeAlias = tuple[int, str, "InstructionTests", tuple[Any, ...]]
"""A lower priority is more specific. It holds an instruction's operand count, negated; its opcode;
the tests on it; and for each operand the number of its tests, negated, and those tests."""


class OnOperand(IntEnum):
    """The tests on an operand, the strongest first."""

    REPEATED_NAME = 0
    INTRINSIC_OR_PREDICATE = 1
    INSTRUCTION = 2
    LITERAL = 3
    IMMEDIATE = 4
    ANY_CONSTANT = 5
    TYPE = 6
    TYPE_IS_READ = 7


class OnInstruction(IntEnum):
    PACK_BOUND = 0
    CODE = 1
    FLAGS = 2


class InstructionTests(tuple[OnInstruction, ...]):
    """Two lists are compared only as far as the shorter goes, so ties are not transitive."""

    __slots__ = ()

    def __eq__(self, other: Any) -> bool:
        return all(a == b for a, b in zip(self, other, strict=False))

    __hash__ = None  # type: ignore[assignment]


_PREDICATES = (SlotKind.INT_PREDICATE, SlotKind.FLOAT_PREDICATE)
_NO_TESTS = InstructionTests()
"""Tuples skip items that are identical, so sharing this saves most calls of `__eq__`."""


def is_listed(candidate: Candidate) -> bool:
    """Whether a candidate goes before those with ranked patterns, in the order of the list."""
    return not candidate.matched or candidate.rule.record.is_a("GIListed")


def priority(candidate: Candidate, types_read: Collection[str]) -> Priority:
    """Ranks a candidate. `types_read` is the result of `types_read_by` for its rule.

    Conditions and logic do not count, so rules that differ only in those keep their listed order.
    """
    code = [OnInstruction.CODE for guard, _ in candidate.guards if isinstance(guard, UserPredicate)]

    if is_listed(candidate):
        return 0, candidate.root.opcode, InstructionTests(code) if code else _NO_TESTS, ()

    # The root's opcode is the candidate's own. An inner set sorts after any single opcode.
    opcodes = {ROOT: candidate.root.opcode}
    for check in candidate.checks:
        if isinstance(check, OpcodeIn | OpcodeFollows):
            opcodes.setdefault(check.instruction, "one of a set")

    def of_instruction(path: Path) -> Priority:
        pattern, placed = candidate.matched[path]
        flags, tests = pattern.flags, []
        if flags:
            tests += [OnInstruction.FLAGS] * (bool(flags.set) + bool(flags.cleared))
        for written, _, place in placed:
            if isinstance(place, Pack) and (pack := candidate.alternative.pack(written.name)):
                tests += [OnInstruction.PACK_BOUND] * (2 if pack.most else 1)
        if path == ROOT:
            tests += code
        operands = [(-len(found), *found) for found in map(on_operand, placed)]
        if pattern.instruction.intrinsic:
            operands.insert(0, (-1, (OnOperand.INTRINSIC_OR_PREDICATE,)))
        on_it = InstructionTests(tests) if tests else _NO_TESTS
        return -len(operands), opcodes.get(path, pattern.instruction.opcode), on_it, tuple(operands)

    def on_operand(placed: Placed) -> list[tuple[Any, ...]]:
        (written, slot, place), name = placed, placed.written.name
        if isinstance(place, Pack):
            return []
        if name is not None and candidate.bindings[name] != place:
            return [(OnOperand.REPEATED_NAME,)]
        tests: list[tuple[Any, ...]] = []
        if isinstance(written.value, (AnyConstant, AnyFloat)):
            tests.append((OnOperand.ANY_CONSTANT, ()))
        elif isinstance(written.value, ComparePredicate) or (
            written.value is not None and slot.kind in _PREDICATES
        ):
            tests.append((OnOperand.INTRINSIC_OR_PREDICATE,))
        elif written.value is not None:
            on_constant = slot.kind in (SlotKind.INT_CONSTANT, SlotKind.FLOAT_CONSTANT)
            tests.append((OnOperand.IMMEDIATE if on_constant else OnOperand.LITERAL,))
        if written.type or name in candidate.alternative.annotations:
            tests.append((OnOperand.TYPE,))
        if place.definition in candidate.matched:
            nested = of_instruction(place.definition)
            rank = OnOperand.ANY_CONSTANT if nested[1] == "G_CONSTANT" else OnOperand.INSTRUCTION
            tests.append((rank, nested))
        if name in types_read:
            tests.append((OnOperand.TYPE_IS_READ,))
        return tests

    return of_instruction(ROOT)


def types_read_by(rule: Rule) -> set[str]:
    """The operands whose types llvm-tblgen saves for the apply. It counts that as a test on them.

    For a temporary or literal with no written type, it looks among the names that opcodes give the
    same type, and takes the first that the match defines, or else the first that it uses.
    """
    built = [p for p in rule.apply if isinstance(p, CodeGenInstructionPattern)]
    table = rule.match_table
    if rule.record.is_a("GIListed") or all(o.name in table for p in built for o in p.operands):
        return set()
    alike = _names_of_one_type(rule)

    def source(name: str | None) -> str | None:
        names = alike.get(name or "", ())
        return next((n for pool in (table.defs, table) for n in names if n in pool), None)

    read: set[str | None] = set()
    for pattern in built:
        given = pattern.with_slots
        for operand, slot in given:
            if operand.name in table or (operand.name and not operand.is_def):
                continue
            written = rule.alternatives[0].annotations.get(operand.name or "", [operand.type])[0]
            if written:
                read.add(written.operand if isinstance(written, TypeOf) else None)
            elif operand.name:
                read.add(source(operand.name))
            elif slot.type_index is not None:
                sources = (source(o.name) for o, s in given if s.type_index == slot.type_index)
                read.add(next(filter(None, sources), None))
    return set(filter(None, read))


def _names_of_one_type(rule: Rule) -> dict[str, list[str]]:
    alike: dict[str, list[str]] = {}
    for pattern in rule.match + rule.apply:
        if not isinstance(pattern, CodeGenInstructionPattern):
            continue
        if pattern.instruction.intrinsic or pattern.operator == "COPY":
            continue
        by_index: dict[int, list[str]] = {}
        for operand, slot in pattern.with_slots:
            if operand.name and slot.type_index is not None and slot.kind in REGISTER_KINDS:
                by_index.setdefault(slot.type_index, []).append(operand.name)
        for first, *others in by_index.values():
            names = alike.setdefault(first, [first])
            for other in others:
                if (more := alike.get(other, [other])) is not names:
                    names += more
                    alike.update(dict.fromkeys(more, names))
    return alike
