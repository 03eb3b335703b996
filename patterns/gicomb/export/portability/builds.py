"""Finds the applies that llvm-tblgen's matcher builds wrongly, or builds where it should not."""

from collections.abc import Iterator

from gicomb.export.portability.own_tests import (
    may_test_instruction,
    may_test_offsets,
    may_test_operand,
)
from gicomb.export.portability.rows import Difference, Row
from gicomb.matcher import checks as c
from gicomb.matcher.assumptions import takes_offset
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.values import ROOT
from gicomb.rules.operands import InstructionOperand, ValueType
from gicomb.rules.patterns import CodeGenInstructionPattern
from gicomb.rules.stock.types import StockTypes
from gicomb.source.files import Span
from gicomb.target.instructions import SlotKind
from gicomb.target.llt import ANY_SHAPE, LLT, VECTORS
from gicomb.target.rows import Trait


def in_builds(candidate: Candidate, types: StockTypes) -> Iterator[Difference]:
    root, built = candidate.matched[ROOT].pattern, candidate.alternative.built
    for pattern in built:
        span = pattern.operator_span
        yield from _literals(candidate, pattern, types)
        if Trait.HINT in pattern.instruction.row.traits:
            reason = (
                "this hint may get another bank or class than its operand, which is invalid MIR"
            )
            yield Difference(Row.NEW_HINT, span, reason)
        if root.operator == "G_PHI" != pattern.operator:
            yield Difference(Row.AMONG_PHIS, span, "this is built among the block's phis")


def _literals(
    candidate: Candidate, pattern: CodeGenInstructionPattern, types: StockTypes
) -> Iterator[Difference]:
    name = pattern.instruction.name
    for operand, slot in pattern.with_slots:
        if operand.value is None:
            continue
        is_typed, span = types.of(pattern, operand) is not None, operand.span
        is_register = slot.kind is SlotKind.REGISTER or (
            slot.kind is SlotKind.ANY and operand in candidate.alternative.types
        )
        if name == "G_CONSTANT":
            if not _is_of_one_width(candidate, pattern, types):
                reason = "this is invalid MIR unless the result is a scalar of the literal's type"
                yield Difference(Row.VECTOR_CONSTANT, span, reason)
        elif is_register and not is_typed:
            reason = "this literal gets no type, so it is built as an immediate, not a register"
            yield Difference(Row.BUILT_REGISTER, span, reason)
        elif not is_register and is_typed:
            yield Difference(Row.BUILT_IMMEDIATE, span, "this is built as a register")
        elif slot.kind in (SlotKind.FLOAT_CONSTANT, SlotKind.INT_CONSTANT):
            reason = f"this is built as a plain immediate, which is invalid on {name}"
            yield Difference(Row.BUILT_IMMEDIATE, span, reason)


def _is_of_one_width(
    candidate: Candidate, constant: CodeGenInstructionPattern, types: StockTypes
) -> bool:
    """Whether a new `G_CONSTANT` is sure to be a scalar as wide as its literal."""
    result, literal = constant.operands
    if not isinstance(literal.type, ValueType) or literal.type.llt.shape & VECTORS:
        return not isinstance(literal.type, ValueType) and _is_single(candidate, result, types)
    written = (types.written.get(name) for name in types.alike(result.name))
    return literal.type in written


def _is_single(candidate: Candidate, result: InstructionOperand, types: StockTypes) -> bool:
    known = candidate.alternative.types.get(result.key)
    if isinstance(known, LLT):
        return not known.shape & VECTORS
    return any(
        each.relation.shapes and not each.relation.shapes & VECTORS and each.a == slot.type_index
        for matched, _ in candidate.matched.values()
        for operand, slot in matched.with_slots
        if operand.name in types.alike(result.name)
        for each in matched.instruction.row.required
    )


def in_guards(candidate: Candidate, types: StockTypes) -> Iterator[Difference]:
    """Finds the tests that gicomb adds to a rule, where an input can fail them."""
    built = {pattern.span: pattern for pattern in candidate.alternative.built}
    for guard, span in candidate.guards:
        if _may_be_tested(candidate, guard):
            continue
        match guard:
            case c.SimpleAccess():
                reason = "this is repeated or dropped even if it is volatile or atomic"
                yield Difference(Row.VOLATILE_ACCESS, span, reason)
            case c.Available():
                reason = "this is read even where it is defined on only one path to a G_PHI"
                yield Difference(Row.UNAVAILABLE, span, reason)
            case c.SuitsMemory() if not _repeats_a_match(candidate, built[span], types):
                reason = "this gets the matched memory operands even if they do not suit it"
                yield Difference(Row.MEMORY_OPERANDS, built[span].operator_span, reason)
            case c.OffsetFits(pointer, offset) if pointer == offset:
                reason = "this is taken for the whole address of a pointer wider than its offsets"
                yield Difference(Row.WIDE_POINTER, _operator(span, built), reason)
            case c.OffsetFits() if not _repeats_a_match(candidate, built[span], types):
                reason = "this is built even with an offset of the wrong width for its pointer"
                yield Difference(Row.WIDE_POINTER, built[span].operator_span, reason)
    if not candidate.root.record.is_a("GenericInstruction") and not candidate.root.intrinsic:
        typed = {check.operand for check in candidate.checks if isinstance(check, c.TypeIs)}
        for check, span in candidate.checks.items():
            if not isinstance(check, c.ShapeIs) or check.operand in typed:
                continue
            if check.shapes == ANY_SHAPE and not _may_be_tested(candidate, check):
                reason = "this may be a physical register, which a generic opcode cannot take"
                yield Difference(Row.UNAVAILABLE, span, reason)


def _may_be_tested(candidate: Candidate, test: c.Check | c.Guard) -> bool:
    match test:
        case c.SimpleAccess(path):
            return may_test_instruction(candidate, path)
        case c.SuitsMemory():
            return any(may_test_instruction(candidate, path) for path in test.memory)
        case c.Available(operand) | c.ShapeIs(operand):
            return may_test_operand(candidate, operand)
        case c.OffsetFits():
            return may_test_offsets(candidate)
    return False


def _repeats_a_match(
    candidate: Candidate, new: CodeGenInstructionPattern, types: StockTypes
) -> bool:
    """Whether a valid instruction of the match shows that the new one is valid too."""

    def have_one_type(old: InstructionOperand, own: InstructionOperand) -> bool:
        known = candidate.alternative.types
        if isinstance(llt := known.get(old.key), LLT) and llt == known.get(own.key):
            return True
        source = own.name or getattr(types.of(new, own), "operand", None)
        return old.name is not None and old.name in types.alike(source)

    matched = [each.pattern for each in candidate.matched.values()]
    if takes_offset(new.instruction):
        alike, compared = [each for each in matched if takes_offset(each.instruction)], (0, -1)
    else:
        accesses = [each for each in matched if each.instruction.accesses_memory]
        is_same = len(accesses) == 1 and accesses[0].instruction is new.instruction
        alike, compared = accesses * is_same, (0, 0)
    return any(
        all(have_one_type(old.operands[at], new.operands[at]) for at in compared) for old in alike
    )


def _operator(span: Span, built: dict[Span, CodeGenInstructionPattern]) -> Span:
    return built[span].operator_span if span in built else span
