"""Puts the alternatives of PatFrags in place of their uses."""

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

import attrs

from gicomb.rules.operands import Expression, InstructionOperand, TypeOf
from gicomb.rules.patterns import CXXPattern, InstructionPattern, PatFragPattern, Pattern, Reference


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
    return sum(p.fragment.size if isinstance(p, PatFragPattern) else 1 for p in patterns)


def inline(
    patterns: Sequence[Pattern], scope: str = "", anchor: str | None = None
) -> Iterator[list[Inlined]]:
    """Yields the patterns of each combination of alternatives. The last PatFrag varies fastest."""
    if not any(isinstance(pattern, PatFragPattern) for pattern in patterns):
        yield [Inlined(pattern, anchor) for pattern in patterns]
        return
    options = [
        list(_inline_use(pattern, f"{scope}{position}", anchor))
        if isinstance(pattern, PatFragPattern)
        else [[Inlined(pattern, anchor)]]
        for position, pattern in enumerate(patterns)
    ]
    for parts in product(*options):
        yield [inlined for part in parts for inlined in part]


def _inline_use(use: PatFragPattern, place: str, anchor: str | None) -> Iterator[list[Inlined]]:
    fragment = use.fragment
    arguments = {p.name: a for p, a in zip(fragment.parameters, use.operands, strict=True)}
    renamer = _Renamer(arguments, f"{use.operator}{place}.")
    if fragment.root is not None:
        anchor = use.operands[fragment.root].name
    for index, alternative in enumerate(fragment.alternatives):
        chosen = Inlined(use, anchor, f"{use.operator}[{index}]")
        for inner in inline([renamer.pattern(p) for p in alternative], f"{place}_", anchor):
            yield [chosen, *inner]


class _Renamer(NamedTuple):
    """Gives a PatFrag's parameters their arguments, and its other names a scope of their own."""

    arguments: dict[str, InstructionOperand]
    scope: str

    def name(self, name: str) -> str:
        argument = self.arguments.get(name)
        return argument.name if argument and argument.name else self.scope + name

    def pattern(self, pattern: Pattern) -> Pattern:
        label = pattern.label and pattern.label._replace(name=self.scope + pattern.label.name)
        if isinstance(pattern, InstructionPattern):
            return attrs.evolve(
                pattern, label=label, operands=[*map(self.operand, pattern.operands)]
            )
        assert isinstance(pattern, CXXPattern)
        return attrs.evolve(pattern, label=label, pieces=tuple(map(self.piece, pattern.pieces)))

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
            written = attrs.evolve(written, operand=self.name(written.operand))
        if isinstance(value, Expression):
            value = Expression(value.operator, tuple(map(self.operand, value.args)))
        argument = self.arguments.get(operand.name or "")
        if argument and argument.name is None:
            return InstructionOperand(
                argument.span, None, None, argument.value, argument.type or written
            )
        name = operand.name and self.name(operand.name)
        return InstructionOperand(
            operand.span, name, operand.name_span, value, written, operand.is_def
        )
