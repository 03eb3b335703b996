"""Ties each use of a name to its def."""

from collections.abc import Iterable
from typing import NamedTuple

from gicomb.rules.builtin_rows import BuiltinKind
from gicomb.rules.operands import InstructionOperand, shown
from gicomb.rules.patterns import BuiltinPattern, InstructionPattern, Pattern
from gicomb.rules.reporter import Reporter
from gicomb.source.diagnostics import Note


class Occurrence(NamedTuple):
    pattern: InstructionPattern
    operand: InstructionOperand


class OperandTable:
    """The named operands of one list of patterns. Conditions read names, but bind none."""

    def __init__(self, patterns: Iterable[Pattern]) -> None:
        self.occurrences: dict[str, list[Occurrence]] = {}
        self.defs: dict[str, Occurrence] = {}
        """The first def of each name that has one."""
        for pattern in patterns:
            if not isinstance(pattern, InstructionPattern) or is_condition(pattern):
                continue
            for operand in pattern.operands:
                if operand.name is not None:
                    found = Occurrence(pattern, operand)
                    self.occurrences.setdefault(operand.name, []).append(found)
                    if operand.is_def:
                        self.defs.setdefault(operand.name, found)

    def __contains__(self, name: object) -> bool:
        return name in self.occurrences

    @property
    def live_ins(self) -> list[str]:
        """The names that these patterns use and do not define."""
        return [name for name in self.occurrences if name not in self.defs]

    def check_defs(self, reporter: Reporter) -> None:
        """Reports each name with two defs, or with a def and a literal."""
        for name, (_, first) in self.defs.items():
            for _, operand in self.occurrences[name]:
                if operand.is_def and operand is not first:
                    message = f"{shown(name)} is defined twice"
                elif operand.value is not None:
                    message = f"{shown(name)} names a literal, so no instruction can define it"
                else:
                    continue
                note = Note("it is defined here", first.span)
                reporter.error("redefinition", message, operand.name_span or operand.span, note)


def is_condition(pattern: Pattern) -> bool:
    return isinstance(pattern, BuiltinPattern) and pattern.builtin.kind is BuiltinKind.CONDITION
