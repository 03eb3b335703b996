"""Replaces each use of a PatFrag by one of its alternatives, under the names of the user."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

import attrs

from gicomb.rules.operands import Compound, Conditional, InstructionOperand, TypeOf
from gicomb.rules.patterns import (
    Case,
    CXXPattern,
    FormPattern,
    InstructionPattern,
    Logic,
    OperandTest,
    PatFragPattern,
    Pattern,
    Reference,
    patterns_within,
)


class Inlined(NamedTuple):
    """A pattern whose names have been changed to those of the rule that it is inlined into."""

    pattern: Pattern
    anchor: str | None = None
    """The root operand of the PatFrag that the pattern came from, if that PatFrag has a root."""
    choice: str | None = None
    """If the pattern is a use of a PatFrag, this names the alternative that follows it."""


def count_alternatives(patterns: Sequence[Pattern]) -> int:
    return prod(p.fragment.count for p in patterns if isinstance(p, PatFragPattern))


def count_patterns(patterns: Sequence[Pattern]) -> int:
    """Counts the patterns of the largest alternative."""
    return sum(map(_size, patterns))


def _size(pattern: Pattern) -> int:
    if isinstance(pattern, Logic):
        return sum(count_alternatives(each) * count_patterns(each) for each, _ in pattern.cases)
    return pattern.fragment.size if isinstance(pattern, PatFragPattern) else 1


def inline(
    patterns: Sequence[Pattern], scope: str = "", anchor: str | None = None
) -> Iterator[list[Inlined]]:
    """Yields the patterns of each combination of alternatives. The last PatFrag varies fastest."""
    if not _uses_fragment(patterns):
        yield [Inlined(pattern, anchor) for pattern in patterns]
        return
    options = [
        list(_inline_use(pattern, f"{scope}{position}", anchor))
        if isinstance(pattern, PatFragPattern)
        else [[Inlined(_inline_test(pattern, f"{scope}{position}_"), anchor)]]
        for position, pattern in enumerate(patterns)
    ]
    for parts in product(*options):
        yield [inlined for part in parts for inlined in part]


def _uses_fragment(patterns: Sequence[Pattern]) -> bool:
    return PatFragPattern in map(type, patterns_within(patterns))


def _inline_test(test: Pattern, scope: str) -> Pattern:
    """Within a test, the alternatives of a PatFrag become cases, and not candidates."""
    if not isinstance(test, Logic) or not _uses_fragment([test]):
        return test
    cases = [
        Case([p for item in inlined for p in _in_test(item.pattern)])
        for case in test.cases
        for inlined in inline(case.patterns, scope)
    ]
    return Logic(test.span, test.label, [], test.connective, cases)


def _in_test(pattern: Pattern) -> list[Pattern]:
    """Of a use of a PatFrag, only the types on its arguments remain."""
    if not isinstance(pattern, PatFragPattern):
        return [pattern]
    typed = (o for o in pattern.operands if o.name and o.type and o.value is None)
    return [OperandTest(operand.span, None, [operand]) for operand in typed]


def _inline_use(use: PatFragPattern, place: str, anchor: str | None) -> Iterator[list[Inlined]]:
    fragment = use.fragment
    arguments = {p.name: a for p, a in zip(fragment.parameters, use.operands, strict=True)}
    renamer = _Renamer(arguments, f"{use.operator}{place}.")
    if fragment.root is not None:
        anchor = use.operands[fragment.root].name
    valued = (each for each in use.operands if each.name and each.value is not None)
    tests = [Inlined(OperandTest(each.span, None, [each]), anchor) for each in valued]
    for index, alternative in enumerate(fragment.alternatives):
        chosen = Inlined(use, anchor, f"{use.operator}[{index}]")
        for inner in inline([renamer.pattern(p) for p in alternative], f"{place}_", anchor):
            yield [chosen, *inner, *tests]


class _Renamer(NamedTuple):
    """Gives a PatFrag's parameters their arguments, and its other names a scope of their own."""

    arguments: dict[str, InstructionOperand]
    scope: str

    def name(self, name: str) -> str:
        argument = self.arguments.get(name)
        return argument.name if argument and argument.name else self.scope + name

    def pattern(self, pattern: Pattern) -> Pattern:
        label = pattern.label and pattern.label._replace(name=self.scope + pattern.label.name)
        if isinstance(pattern, Logic):
            return self.test(pattern)
        if isinstance(pattern, InstructionPattern | FormPattern):
            operands = [*map(self.operand, pattern.operands)]
            return attrs.evolve(pattern, label=label, operands=operands)
        assert isinstance(pattern, CXXPattern)
        return attrs.evolve(pattern, label=label, pieces=tuple(map(self.piece, pattern.pieces)))

    def test(self, test: Logic) -> Logic:
        cases = [Case([*map(self.pattern, case.patterns)]) for case in test.cases]
        return Logic(test.span, None, [], test.connective, cases)

    def piece(self, piece: str | Reference) -> str | Reference:
        if isinstance(piece, str):
            return piece
        argument = self.arguments.get(piece.name)
        if argument and argument.name is None:
            return str(argument.value)
        return Reference(self.name(piece.name), piece.span)

    def operand(self, operand: InstructionOperand) -> InstructionOperand:
        value, written = operand.value, operand.type
        if isinstance(written, TypeOf):
            computed = written.computed and self.operand(written.computed)
            written = attrs.evolve(written, operand=self.name(written.operand), computed=computed)
        if isinstance(value, Compound):
            value = value._replace(args=tuple(map(self.operand, value.args)))
        if isinstance(value, Conditional):
            value = value._replace(test=self.test(value.test))
        argument = self.arguments.get(operand.name or "")
        if argument and argument.name is None:
            return InstructionOperand(
                argument.span, None, None, argument.value, argument.type or written
            )
        name = operand.name and self.name(operand.name)
        return InstructionOperand(
            operand.span, name, operand.name_span, value, written, operand.is_def
        )
