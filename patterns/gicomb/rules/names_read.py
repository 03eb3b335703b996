"""Lists the names that a pattern reads without binding them."""

from collections.abc import Iterator
from typing import NamedTuple

from gicomb.rules.builtin_rows import Operator, Takes
from gicomb.rules.operand_table import is_condition
from gicomb.rules.operands import Compound, Conditional, Expression, InstructionOperand, TypeOf
from gicomb.rules.patterns import (
    BuiltinPattern,
    CodeGenInstructionPattern,
    FlagsTest,
    FormPattern,
    InstructionPattern,
    LetPattern,
    Logic,
    Pattern,
)
from gicomb.source.files import Span


class Read(NamedTuple):
    name: str
    span: Span
    takes: Takes
    operator: Operator | None = None
    """The operator of constant expressions that the name is an operand of, if there is one."""


def reads(pattern: Pattern, into_loops: bool = True) -> Iterator[Read]:
    """Yields each name that is read. Inside a test, that includes the operands of instructions.

    Unless `into_loops`, what a `GIEach` or a `GIAny` holds is left out.
    """
    if isinstance(pattern, InstructionPattern) and not is_condition(pattern):
        for operand in pattern.operands:
            if operand.type or operand.value is not None:
                yield from _within(operand)
        if isinstance(pattern, CodeGenInstructionPattern) and pattern.access:
            yield from _within(pattern.access)
    elif isinstance(pattern, BuiltinPattern):
        for operand, takes in pattern.arguments:
            yield from _named(operand, takes)
    elif isinstance(pattern, Logic):
        for case in pattern.cases if into_loops or not pattern.connective.loops else ():
            for inner in case.patterns:
                yield from mentions(inner, into_loops)
    elif isinstance(pattern, FormPattern):
        takes = _TAKES.get(type(pattern), Takes.REGISTER)
        for operand in pattern.operands:
            yield from _named(operand, takes)


def mentions(pattern: Pattern, into_loops: bool = True) -> Iterator[Read]:
    """Yields what `reads` does, and the named operands of an instruction."""
    if isinstance(pattern, InstructionPattern) and not is_condition(pattern):
        yield from (Read(o.name, o.span, Takes.REGISTER) for o in pattern.operands if o.name)
    yield from reads(pattern, into_loops)


def names_in(operand: InstructionOperand) -> Iterator[str]:
    return (use.name for use in _named(operand, Takes.CONSTANT))


_TAKES: dict[type, Takes] = {FlagsTest: Takes.INSTRUCTION, LetPattern: Takes.CONSTANT}


def _named(
    operand: InstructionOperand, takes: Takes, operator: Operator | None = None
) -> Iterator[Read]:
    if operand.name:
        yield Read(operand.name, operand.name_span or operand.span, takes, operator)
    if operand.type or operand.value is not None:
        yield from _within(operand)


def _within(operand: InstructionOperand) -> Iterator[Read]:
    written, value = operand.type, operand.value
    if isinstance(written, TypeOf):
        if written.computed:
            yield from _within(written.computed)
        else:
            yield Read(written.operand, written.operand_span, Takes.TYPE)
    if isinstance(value, Compound):
        if isinstance(value, Conditional):
            yield from reads(value.test)
        operator = value.operator if isinstance(value, Expression) else None
        for arg, takes in zip(value.args, value.signature, strict=True):
            yield from _named(arg, takes, operator)
