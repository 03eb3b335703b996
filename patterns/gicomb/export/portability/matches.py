"""Finds the parts of a match that llvm-tblgen's matcher tests wrongly, or not at all."""

from collections.abc import Iterator

from gicomb.export.portability.facts import has_effects, hides_effects
from gicomb.export.portability.own_tests import may_test_instruction
from gicomb.export.portability.rows import Difference, Row
from gicomb.matcher.candidate import Candidate, Matched
from gicomb.matcher.values import ROOT
from gicomb.rules.check_names import operands_of
from gicomb.rules.integers import fits
from gicomb.rules.operands import InstructionOperand, ValueType
from gicomb.rules.patterns import CodeGenInstructionPattern, PatFragPattern
from gicomb.rules.rule import Rule
from gicomb.rules.stock.graph import walks
from gicomb.rules.stock.types import written_types
from gicomb.target.instructions import REGISTER_KINDS, SlotKind
from gicomb.target.llt import LLT, POINTERS

_NARROWEST = 8
"""A literal is held against this width. Against one bit, nearly every literal is too wide."""


def in_patterns(rule: Rule) -> Iterator[Difference]:
    """Looks at the patterns as they are written, before any PatFrag is expanded."""
    written, lists = written_types(rule.match + rule.apply), [rule.match + rule.apply]
    for use in rule.match:
        if isinstance(use, PatFragPattern):
            lists += use.fragment.alternatives
            names = (each.name for each in use.fragment.parameters)
            arguments = dict(zip(names, use.operands, strict=True))
            for operand in (o for each in use.fragment.alternatives for o in operands_of(each)):
                if given := arguments.get(operand.name or ""):
                    yield from _on_parameter(operand, given.type or written.get(given.name))
    for operand in (each for patterns in lists for each in operands_of(patterns)):
        if isinstance(type := operand.type, ValueType) and type.llt.shape & POINTERS:
            yield Difference(Row.POINTER_TYPE, type.span, "this pointer type is taken for a scalar")
    for walk in walks(rule):
        for operand in walk.repeats:
            if operand.value is not None:
                reason = f"this literal is not checked, as ${operand.name} was met before"
                yield Difference(Row.REPEATED_LITERAL, operand.span, reason)
    for pattern in (each for patterns in lists for each in patterns):
        if isinstance(pattern, CodeGenInstructionPattern) and hides_effects(pattern.instruction):
            reason = f"'{pattern.operator}' gets an opcode with no side effects, which MIR refuses"
            yield Difference(Row.INTRINSIC_OPCODE, pattern.operator_span, reason)


def _on_parameter(operand: InstructionOperand, checked: object) -> Iterator[Difference]:
    if operand.type and operand.type != checked:
        reason = f"the type of the parameter ${operand.name} is not checked"
        yield Difference(Row.PARAMETER_TYPE, operand.type.span, reason)
    if operand.value is not None:
        reason = f"a literal on the parameter ${operand.name} is not checked"
        yield Difference(Row.REPEATED_LITERAL, operand.span, reason)


def in_match(candidate: Candidate) -> Iterator[Difference]:
    patterns = [each.pattern for each in candidate.matched.values()]
    for pattern in [each for each in patterns if each.instruction.intrinsic][1:]:
        reason = f"any intrinsic is taken for '{pattern.operator}', as it is not the rule's first"
        yield Difference(Row.SECOND_INTRINSIC, pattern.operator_span, reason)
    for pattern in [each for each in patterns[1:] if has_effects(each.instruction)][1:2]:
        reason = "if this and another instruction cannot be folded, the next rule is skipped too"
        yield Difference(Row.SKIPPED_RULE, pattern.operator_span, reason)
    for path, matched in candidate.matched.items():
        yield from _literals(candidate, matched)
        if path != ROOT and len(results := matched.pattern.defs) > 1:
            use = next(p for p in candidate.matched[path[:-1]].operands if p.place[1] == path[-1])
            if use.written.name == results[0].name and not may_test_instruction(candidate, path):
                reason = f"this also matches a use of another result of {matched.pattern.operator}"
                yield Difference(Row.OTHER_RESULT, use.written.span, reason)


def _literals(candidate: Candidate, matched: Matched) -> Iterator[Difference]:
    types, name = candidate.alternative.types, matched.pattern.instruction.name
    for operand, slot, _ in matched.operands:
        if not isinstance(value := operand.value, int):
            continue
        span = operand.span
        if slot.kind in REGISTER_KINDS:
            is_register = slot.kind is SlotKind.REGISTER or slot.type_index is not None
            is_open = not isinstance(types.get(operand.key), LLT) and not operand.type
            if is_register and is_open and not fits(value, _NARROWEST):
                reason = f"{value} also matches by its low bits, in a type that it does not fit"
                yield Difference(Row.WIDE_LITERAL, span, reason)
        elif name != "G_CONSTANT":
            yield Difference(Row.MATCHED_IMMEDIATE, span, "a literal never matches an immediate")
        elif operand.type:
            yield Difference(Row.MATCHED_CONSTANT, span, "a typed literal never matches here")
        elif value < 0:
            result = types.get(matched.pattern.operands[0].key)
            if not (isinstance(result, LLT) and result.bits == 64):
                yield Difference(Row.MATCHED_CONSTANT, span, f"{value} matches only at 64 bits")
