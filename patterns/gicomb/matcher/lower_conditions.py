"""Lowers a condition, at a width at which it means what it seems to."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gicomb.matcher import checks as c
from gicomb.matcher.lower_level import Stage
from gicomb.matcher.lower_values import ValueLowering, compared, fits, widest
from gicomb.matcher.values import (
    OF_TYPES,
    Chosen,
    Computed,
    Constant,
    LaneOf,
    Operand,
    PredicateFrom,
    Type,
    leaves_of,
    widths_of,
)
from gicomb.rules.builtin_rows import Asks, Reads, Takes
from gicomb.rules.builtins import AT_LEAST, SIGN_EXTEND, SUBTRACT
from gicomb.rules.names_read import reads
from gicomb.rules.opcode_sets import OpcodeSet
from gicomb.rules.operands import ComparePredicate
from gicomb.rules.patterns import BuiltinPattern
from gicomb.target.instructions import Instruction

if TYPE_CHECKING:
    from gicomb.matcher.lower_match import MatchLowering

_STAGES = {Asks.TARGET: Stage.TARGET, Asks.KNOWN_BITS: Stage.ANALYSIS, Asks.VALUE: Stage.ANALYSIS}


def lower_condition(level: "MatchLowering", pattern: BuiltinPattern) -> None:
    row, values = pattern.builtin, ValueLowering(level)
    registers: list[Operand] = []
    constants: list[Constant] = []
    types: list[Type] = []
    subject: Instruction | Chosen | ComparePredicate | PredicateFrom | None = None
    stage = _STAGES.get(row.asks, Stage.CONDITION) if row.asks else Stage.CONDITION
    for operand, takes in pattern.arguments:
        match takes:
            case Takes.CONSTANT:
                constants.append(values.constant(operand))
            case Takes.TYPE | Takes.TYPES:
                types.append(values.type(operand))
            case Takes.INSTRUCTION:
                registers.append(values.instruction(operand))
            case Takes.PREDICATE:
                subject = values.predicate(operand)
            case Takes.OPCODE:
                assert isinstance(operand.value, Instruction | OpcodeSet)
                subject = level.opcode(operand.value)
            case _:
                registers.append(level.operand(operand.name))
                if stage is Stage.ANALYSIS or row.sole_use:
                    (level.used_once if row.sole_use else level.analysed).append(operand.name or "")

    width = () if not constants else tuple(registers) if registers else widths_of(*constants)
    for check in _keep_values(values, constants, width, row.is_signed) if width else ():
        names = (use.name for use in reads(pattern))
        when = values.stage if values.counts else Stage.CONDITION
        level.require_valid(check, pattern.span, when, names)
    if row.is_signed and len(width) > 1:
        constants = [
            Computed(SIGN_EXTEND.name, (k,)) if isinstance(k, Operand) else k for k in constants
        ]
    check = c.Condition(row.name, tuple(registers), tuple(constants), width, tuple(types), subject)
    level.reads_index |= values.reads_index
    level.require_in_lanes((check,), pattern.span, max(stage, values.stage), values.lanes)


def _keep_values(
    values: ValueLowering, constants: list[Constant], width: tuple[Operand, ...], signed: bool
) -> Iterator[c.Condition]:
    """Yields the checks that the width changes no number: on a byte, 256 must not become 0."""
    if not values.has_mask(width):
        leaves = (leaf for each in constants for leaf in leaves_of(each, *OF_TYPES))
        needed = max((_bits(n, signed) for n in leaves if isinstance(n, int)), default=1)
        if needed > 1:
            yield compared(AT_LEAST, widest(width), needed)
        for count in values.counts:
            yield fits(
                count, Computed(SUBTRACT.name, (widest(width), 1)) if signed else widest(width)
            )
    # Only a name can be sign-extended, so a lane or a bound of known bits must be the widest.
    for each in constants if signed and len(width) > 1 else ():
        is_bound = isinstance(each, Computed) and each.row.reads is Reads.KNOWN_BITS
        for own in widths_of(each) if is_bound or isinstance(each, LaneOf) else ():
            if others := tuple(o for o in width if not values.level.have_one_type(o, own)):
                bits = 64 if values.has_mask((own,)) else widest((own,))
                yield compared(AT_LEAST, bits, widest(others))


def _bits(literal: int, signed: bool) -> int:
    return (~literal).bit_length() + 1 if literal < 0 else literal.bit_length() + signed
