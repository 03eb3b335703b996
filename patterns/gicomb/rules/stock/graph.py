"""Finds the matches whose graph llvm-tblgen cannot follow.

It takes a match for a tree. It goes from the root to the def of each use, depth first, and a name
that it meets again is only compared with the first. A PatFrag sees no def outside itself.
"""

from collections.abc import Iterator, Mapping
from itertools import product

from gicomb.rules.operand_table import OperandTable
from gicomb.rules.operands import InstructionOperand
from gicomb.rules.patterns import (
    CodeGenInstructionPattern,
    CXXPattern,
    InstructionPattern,
    PatFragPattern,
    Pattern,
)
from gicomb.rules.rule import Rule
from gicomb.rules.stock.refusal import Cause, Refusal
from gicomb.source.files import Span

_Name = str | tuple[PatFragPattern, str]
"""A name of the rule's, or one that is local to a use of a PatFrag."""


def refused_graph(rule: Rule) -> Iterator[Refusal]:
    for walk in walks(rule):
        yield from walk.refusals
    labelled = {each.label.name: each for each in rule.match if each.label}
    for pattern in rule.apply:
        if isinstance(pattern, CodeGenInstructionPattern) and pattern.flags:
            for name, span in pattern.flags.copied:
                if isinstance(labelled.get(name), PatFragPattern):
                    yield Refusal(Cause.LIMIT, span, "it cannot copy the flags of a PatFrag")


def walks(rule: Rule) -> Iterator["Walk"]:
    """Follows each choice of alternatives of a rule that uses no extension."""
    uses = [each for each in rule.match if isinstance(each, PatFragPattern)]
    for chosen in product(*(use.fragment.alternatives for use in uses)):
        yield Walk(rule, dict(zip(uses, chosen, strict=True)))


class Walk:
    def __init__(self, rule: Rule, chosen: Mapping[PatFragPattern, list[Pattern]]) -> None:
        self.rule, self._chosen = rule, chosen
        self.refusals: list[Refusal] = []
        self.repeats: list[InstructionOperand] = []
        """The uses that are only compared with an earlier operand of their name."""
        self._met: set[_Name] = set()
        self._labels = {rule.root.label.name} if rule.root.label else set()
        self._done: set[Pattern] = set()
        self._visit(rule.root)
        for pattern in rule.match:
            if isinstance(pattern, PatFragPattern) and pattern.fragment.root is None:
                self._visit(pattern)
        if not self.refusals:
            self._check_all_reached()
        if not self.refusals:
            self._check_code()

    def _visit(self, pattern: Pattern) -> None:
        if pattern in self._done:
            return
        self._done.add(pattern)
        if isinstance(pattern, PatFragPattern):
            self._enter(pattern)
        elif isinstance(pattern, CodeGenInstructionPattern):
            if pattern.label:
                self._labels.add(pattern.label.name)
            for operand in pattern.operands:
                if source := self._meet(operand, operand.name, self.rule.match_table):
                    self._visit(source)

    def _meet(
        self, operand: InstructionOperand, name: _Name | None, table: OperandTable
    ) -> InstructionPattern | None:
        """Notes an operand, and gives the pattern to go on to, if there is one."""
        if name is None:
            return None
        is_repeat = name in self._met
        self._met.add(name)
        if operand.is_def:
            return None
        source = table.defs.get(operand.name or "")
        if is_repeat and source:
            again = "a matched result can be used only once"
            if len(source.pattern.defs) > 1:
                again = "only one use can lead to a matched instruction, whichever result it reads"
            self._refuse(operand.name_span or operand.span, again)
        elif is_repeat:
            self.repeats.append(operand)
        return source.pattern if source else None

    def _enter(self, use: PatFragPattern) -> None:
        fragment, table = use.fragment, OperandTable(self._chosen[use])
        arguments = {p.name: a for p, a in zip(fragment.parameters, use.operands, strict=True)}
        for parameter, argument in arguments.items():
            name = argument.name
            if name is not None and argument.value is not None:
                self._refuse(argument.span, "an argument of a PatFrag cannot be a named literal")
            elif name and parameter not in table and not self._knows(name):
                reason = f"${name} is not matched before this PatFrag, which does not match it"
                self._refuse(argument.span, reason)
        done: set[Pattern] = set()

        def visit(pattern: InstructionPattern) -> None:
            done.add(pattern)
            for operand in pattern.operands:
                given = arguments.get(operand.name or "")
                name: _Name | None = given.name if given else operand.name and (use, operand.name)
                if (source := self._meet(operand, name, table)) and source not in done:
                    visit(source)

        if fragment.root is not None:
            visit(table.defs[fragment.parameters[fragment.root].name].pattern)

    def _knows(self, name: str) -> bool:
        return name in self._met or name in self._labels

    def _check_all_reached(self) -> None:
        left = (p for p in self.rule.match if isinstance(p, InstructionPattern))
        for pattern in [each for each in left if each not in self._done][:1]:
            reason = "it does not look for the def of a PatFrag's input outside the PatFrag"
            self._refuse(next((d.span for d in pattern.defs), pattern.operator_span), reason)

    def _check_code(self) -> None:
        fragments = {p.label.name for p in self._chosen if p.label}
        for pattern in (*self.rule.match, *self.rule.apply):
            for name, span in pattern.references if isinstance(pattern, CXXPattern) else ():
                if name in fragments and not self._knows(name):
                    self._refuse(span, "C++ can name a PatFrag's instruction only at the root")

    def _refuse(self, span: Span, reason: str) -> None:
        self.refusals.append(Refusal(Cause.LIMIT, span, reason))
