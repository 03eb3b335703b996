"""Lowers the tests of a match: its conditions, and the logic that joins tests."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gicomb.matcher import checks as c
from gicomb.matcher.lower_conditions import lower_condition
from gicomb.matcher.lower_level import Level, Stage
from gicomb.matcher.lower_values import compared
from gicomb.matcher.values import Length, Pack
from gicomb.rules.builtins import EQUALS
from gicomb.rules.patterns import BuiltinPattern, Connective, FlagsTest, Logic, Pattern, SameTest
from gicomb.source.files import Span

if TYPE_CHECKING:
    from gicomb.matcher.lower_match import MatchLowering

_Checks = tuple[c.Check, ...]


def lower_test(level: "MatchLowering", test: Pattern) -> None:
    """Lowers any test but an `OperandTest`, which is part of the shape."""
    match test:
        case BuiltinPattern():
            lower_condition(level, test)
        case SameTest(operands=operands):
            one, other = (level.bindings[each.name or ""] for each in operands)
            level.require(c.SameOperand(one, other), test.span)
        case FlagsTest(operands=[instruction], flags=flags):
            level.require_flags(level.path_of(instruction.name), flags)
        case Logic():
            _lower_logic(level, test)


def packs_of_one_length(level: Level, names: Sequence[str], span: Span) -> tuple[Pack, ...]:
    """Gives the packs that a loop runs over, and requires that they are equally long."""
    first, *others = packs = tuple(map(level.pack, names))
    for other in others:
        as_long = compared(EQUALS, Length(first), Length(other))
        level.require_valid(as_long, span, Stage.CONDITION, names)
    return packs


def _lower_logic(level: "MatchLowering", test: Logic) -> None:
    connective, span = test.connective, test.span
    scopes = level.alternative.scopes.get(test)
    elements = scopes[0].elements if scopes else ()
    packs = packs_of_one_length(level, elements, span) if elements else ()
    inner = [
        level.case(case, scopes[position] if scopes else None, connective is Connective.NOT)
        for position, case in enumerate(test.cases)
    ]
    stage = max(each.stage for each in inner)
    lanes = {operand: name for each in inner for operand, name in each.lanes.items()}
    cases = _flattened([tuple(each.checks()) for each in inner])
    checks: _Checks = cases[0] if len(cases) == 1 else (c.Either(cases),)
    some = connective is Connective.ANY

    if connective.loops and lanes and not packs:
        level.require(c.InLanes(tuple(lanes), checks, some), span, stage)
        return
    level.reads_index |= any(each.reads_index for each in inner)
    if packs:
        checks = (c.InElements(packs, checks, some),)
    elif connective is Connective.NOT:
        checks = (c.Either(cases, negated=True),)
    elif len(cases) == 1 and inner[0].finds_instructions:
        checks = (c.Either(cases),)  # What it finds must not be taken for a part of the match.
    elif len(inner) == 1 and not lanes:
        for check, (own_stage, own_span) in inner[0].staged.items():
            level.require(check, own_span, own_stage)
        return
    level.require_in_lanes(checks, span, stage, lanes)


def _flattened(cases: list[_Checks]) -> tuple[_Checks, ...]:
    """Replaces each case that is just a choice by the cases of that."""
    flat: list[_Checks] = []
    for case in cases:
        only = case[0] if len(case) == 1 else None
        flat += only.cases if isinstance(only, c.Either) and not only.negated else [case]
    return tuple(flat)
