"""Lowers the values and the types that are written on the operands of a match."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from gicomb.matcher import checks as c
from gicomb.matcher.candidate import Matched, Placed
from gicomb.matcher.lower_level import Stage
from gicomb.matcher.lower_values import ValueLowering, is_scalable
from gicomb.matcher.values import (
    Computed,
    Operand,
    Pack,
    PredicateFrom,
    TypeFrom,
)
from gicomb.rules.builtins import EQUALS, SAME_TYPE
from gicomb.rules.integers import fits, truncated
from gicomb.rules.operands import (
    AnyConstant,
    AnyFloat,
    ComparePredicate,
    DerivedPredicate,
    Expression,
    FloatLiteral,
    InstructionOperand,
    Lanes,
    PatternType,
    PredicateSet,
    TypeClass,
    TypeOf,
    ValueType,
)
from gicomb.rules.patterns import (
    BuiltinPattern,
    OperandTest,
    Pattern,
)
from gicomb.target.instructions import REGISTER_KINDS, SlotKind
from gicomb.target.llt import ANY_SHAPE, LLT

if TYPE_CHECKING:
    from gicomb.matcher.lower_match import MatchLowering

_CONSTANTS = (SlotKind.INT_CONSTANT, SlotKind.FLOAT_CONSTANT)


def lower_operands(
    level: "MatchLowering", matched: Iterable[Matched], tests: Sequence[Pattern]
) -> None:
    """Adds the checks that may read any name, now that all are bound."""
    annotations = level.alternative.annotations
    for each in matched:
        for placed in each.operands:
            written, _, place = placed
            if written.type or written.name in annotations:
                _types(level, placed)
            if isinstance(written.value, DerivedPredicate) and isinstance(place, Operand):
                _follows(level, written, place)
    for test in tests:
        if level.parent and isinstance(test, OperandTest | BuiltinPattern):
            for operand in test.operands:
                if operand.name and operand.type:
                    _type(level, level.operand(operand.name), operand.type)
        if isinstance(test, OperandTest) and (operand := test.operands[0]).value is not None:
            kind, _ = level.scope.kinds.get(operand.name or "", (SlotKind.ANY, None))
            lower_value(level, operand, kind, level.operand(operand.name))
            if isinstance(operand.value, DerivedPredicate):
                _follows(level, operand, level.operand(operand.name))


def _follows(level: "MatchLowering", written: InstructionOperand, place: Operand) -> None:
    predicate = ValueLowering(level).predicate(written)
    assert isinstance(predicate, PredicateFrom)
    level.require(c.PredicateFollows(place, predicate), written.span)


def lower_value(
    level: "MatchLowering", written: InstructionOperand, kind: SlotKind, place: Operand
) -> None:
    value, span = written.value, written.span
    if kind in REGISTER_KINDS and isinstance(value, int | AnyConstant | Expression):
        lanes = value.lanes if isinstance(value, AnyConstant) else Lanes.GISplat
        lanes = level.scope.constants.get(written.name or "", lanes)
        level.require_constant(written.key, place, span, lanes)
    match value:
        case int() if kind in REGISTER_KINDS:
            # Where the rule fixes a type that its literal does not fit, the low bits count.
            is_local = written.name is not None and written.name not in level.alternative.table
            known = None if is_local else level.alternative.types.get(written.key)
            if isinstance(known, LLT) and not fits(value, known.bits):
                value = truncated(value, known.bits)
            level.require(c.ConstantIs(place, value), span)
        case int():
            level.require(c.ImmediateIs(place, value), span)
        case FloatLiteral():
            level.require(c.FloatIs(place, value), span)
        case AnyFloat():
            level.require(c.IsFloatConstant(place, value.is_nan), span)
        case ComparePredicate():
            level.require(c.PredicateIs(place, value), span)
        case PredicateSet(members):
            level.require(c.PredicateIn(place, members), span)
        case Expression(operator):  # This is the target's `true`.
            is_true = c.Condition(EQUALS.name, (), (place, Computed(operator.name, ())), (place,))
            level.require(is_true, span, Stage.CONDITION)


def _types(level: "MatchLowering", placed: Placed) -> None:
    written, slot, place = placed
    if written.name is None or level.parent:
        types = [written.type] if written.type else []
        place = level.bindings.get(written.name or "", place)
    else:
        first = level.bindings[written.name] == place
        types = level.alternative.annotations.get(written.name, []) if first else []
    for each in types:
        if slot.kind in _CONSTANTS:  # Such an immediate has the type of the result.
            _type(level, Operand(place.instruction, 0), each)
        elif slot.kind in REGISTER_KINDS:
            _type(level, place.first if isinstance(place, Pack) else place, each)


def _type(level: "MatchLowering", operand: Operand, written: PatternType) -> None:
    match written:
        case ValueType(span, llt):
            level.require(c.TypeIs(operand, llt), span)
        case TypeClass(span, shapes, _, only_scalable):
            level.require(c.ShapeIs(operand, shapes), span)
            if only_scalable:
                level.require(is_scalable(TypeFrom(operand)), span, Stage.CONDITION)
        case TypeOf(span, computed=InstructionOperand() as computed):
            values = ValueLowering(level)
            types = TypeFrom(operand), values.type(computed)
            level.require(c.ShapeIs(operand, ANY_SHAPE), span)
            level.require(c.Condition(SAME_TYPE.name, (), (), (), types), span, values.stage)
        case TypeOf(span, name) if level.operand(name) != operand:
            level.require(c.SameType(operand, level.operand(name)), span)
