"""Splits each alternative by the groups of its sets of opcodes.

The members of a group take the same operands and types, so a rule is checked and lowered once for
all of them. A set that no instruction binds has a group for each member.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import product
from math import prod
from typing import NamedTuple, TypeVar

import attrs

from gicomb.rules.alternatives import check_size, commutable
from gicomb.rules.limits import MAX_ALTERNATIVES
from gicomb.rules.opcode_sets import Members, OpcodeSet
from gicomb.rules.operand_table import OperandTable
from gicomb.rules.patterns import (
    BuiltinPattern,
    Case,
    CodeGenInstructionPattern,
    Logic,
    Pattern,
    patterns_within,
)
from gicomb.rules.reporter import Reporter
from gicomb.rules.rule import Alternative, Rule
from gicomb.source.diagnostics import Diagnostic, InputError
from gicomb.source.files import Span

P = TypeVar("P", bound=Pattern)


class _Use(NamedTuple):
    opcodes: OpcodeSet
    span: Span
    pattern: CodeGenInstructionPattern | None
    """The instruction that the set is the opcode of, or None if a condition takes the set."""


class _Choice(NamedTuple):
    leader: OpcodeSet
    groups: list[tuple[int, ...]]
    binder: _Use | None
    """The first matched instruction whose opcode is the leader or follows it."""


def split_by_sets(rule: Rule, reporter: Reporter) -> list[Alternative]:
    """Gives the rule's alternatives, each with one group of each set."""
    splitter, split = _Splitter(rule), list[Alternative]()
    for alternative in rule.alternatives:
        patterns = [*alternative.instructions, *alternative.tests, *rule.builds]
        if uses := _uses(patterns_within(patterns)):
            split += splitter.alternatives(alternative, patterns, uses)
        else:
            alternative.rank = splitter.new_rank()
            split.append(alternative)
    if len(split) > len(rule.alternatives) or (rule.commutative and splitter.made):
        orders = sum(2 ** len(commutable(each)) if rule.commutative else 1 for each in split)
        check_size(rule, orders, reporter)
    return split


def _uses(patterns: Iterable[Pattern]) -> list[_Use]:
    uses = []
    for pattern in patterns:
        if isinstance(pattern, CodeGenInstructionPattern):
            if pattern.opcodes:
                uses.append(_Use(pattern.opcodes, pattern.operator_span, pattern))
        elif isinstance(pattern, BuiltinPattern):
            named = pattern.operands[:1]
            uses += [_Use(o.value, o.span, None) for o in named if isinstance(o.value, OpcodeSet)]
    return uses


class _Splitter:
    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.made = 0
        """The alternatives and cases that have been made, which count towards the limit."""
        self._rank = 0
        self._uses: list[_Use] = []

    def new_rank(self) -> int:
        self._rank += 1
        return self._rank

    def alternatives(
        self, whole: Alternative, patterns: list[Pattern], uses: list[_Use]
    ) -> Iterator[Alternative]:
        self._uses = uses
        choices = self._choices(patterns, whole.instructions, {})
        # Members that are tried in turn vary slowest, as they are what orders the alternatives.
        choices.sort(key=lambda choice: choice.binder is not None)
        ranks: dict[Hashable, int] = {}
        for members in self._combinations(choices):
            tried = tuple(members[each.leader] for each in choices if not each.binder)
            ranks[tried] = ranks.get(tried) or self.new_rank()
            new = {p: self._narrowed(p, members) for p in patterns}
            instructions = [self._cast(new, p) for p in whole.instructions]
            yield attrs.evolve(
                whole,
                choices=(*whole.choices, *_names(choices, members, whole.root)),
                root=instructions[0] if instructions else whole.root,
                instructions=instructions,
                table=OperandTable(instructions),
                labels={name: new.get(p, p) for name, p in whole.labels.items()},
                tests=[new[test] for test in whole.tests],
                rank=ranks[tried],
                builds=[self._cast(new, p) for p in whole.builds],
                members=members,
                scopes={},
                loops={},
                new_packs={},
                types={},
                peers={},
            )

    @staticmethod
    def _cast(new: dict[Pattern, Pattern], old: P) -> P:
        found = new[old]
        assert isinstance(found, type(old))
        return found

    def _choices(
        self, patterns: Sequence[Pattern], matched: Sequence[Pattern], outer: Members
    ) -> list[_Choice]:
        """Finds the groups of the sets that some patterns use, and no enclosing list does."""
        own = [use for use in _uses(patterns) if use.opcodes.leader not in outer]
        choices = []
        for leader in dict.fromkeys(use.opcodes.leader for use in own):
            family = [use for use in own if use.opcodes.leader is leader]
            binders = [use for use in family if use.pattern in matched]
            if not binders and all(use.opcodes is not leader for use in family):
                message = f"'{family[0].opcodes}' follows '{leader}', which nothing here chooses"
                help = f"match an instruction whose opcode is '{leader}'"
                raise InputError(Diagnostic("bad-set", message, family[0].span, help=help))
            # An opcode that repeats in a matched set does not tell which position it has.
            tells = all(len({*use.opcodes.members}) == len(leader.members) for use in binders)
            apart: list[tuple[int, ...]] = [(position,) for position in range(len(leader.members))]
            groups = self._groups(leader) if binders and tells else apart
            choices.append(_Choice(leader, groups, binders[0] if binders else None))
        return choices

    def _groups(self, leader: OpcodeSet) -> list[tuple[int, ...]]:
        patterns = [use.pattern for use in self._uses if use.pattern]
        sets = {p.opcodes for p in patterns if p.opcodes and p.opcodes.leader is leader}
        traits: list[Sequence[Hashable]] = [each.forms for each in sets]
        if self.rule.commutative:
            traits += [[member.commutable for member in each.members] for each in sets]
        built = (p for p in self.rule.builds if isinstance(p, CodeGenInstructionPattern))
        if any(p.flags and (p.flags.copied or p.flags.shared) for p in built):
            traits += [[member.row.flags for member in each.members] for each in sets]
        groups: dict[Hashable, list[int]] = {}
        for position, key in enumerate(zip(*traits, strict=True)):
            groups.setdefault(key, []).append(position)
        return [tuple(group) for group in groups.values()]

    def _combinations(self, choices: list[_Choice]) -> Iterator[Members]:
        self.made += prod(len(choice.groups) for choice in choices)
        if self.made > MAX_ALTERNATIVES:
            message = f"with its sets of opcodes, '{self.rule.name}' is past the limit"
            message += f" of {MAX_ALTERNATIVES:,} alternatives"
            raise InputError(Diagnostic("limit", message, self.rule.record.span))
        for groups in product(*(choice.groups for choice in choices)):
            yield {choice.leader: group for choice, group in zip(choices, groups, strict=True)}

    def _narrowed(self, pattern: Pattern, members: Members) -> Pattern:
        """Gives a pattern the first opcode of its group, and splits the cases of a test."""
        if isinstance(pattern, CodeGenInstructionPattern) and pattern.opcodes:
            first = pattern.opcodes.members[members[pattern.opcodes.leader][0]]
            name = pattern.operator if pattern.resize else first.name
            slots = first.slots(len(pattern.operands))
            return attrs.evolve(pattern, operator=name, instruction=first, slots=slots)
        if not isinstance(pattern, Logic) or not _uses(patterns_within([pattern])):
            return pattern
        cases = [
            Case([self._narrowed(each, {**members, **own}) for each in inner], own)
            for inner, _ in pattern.cases
            for own in self._combinations(self._choices(inner, inner, members))
        ]
        return Logic(pattern.span, pattern.label, [], pattern.connective, cases)


def _names(choices: list[_Choice], members: Members, root: Pattern) -> Iterator[str]:
    """Names the groups that tell candidates apart. The root's opcode does that by itself."""
    for leader, groups, binder in choices:
        if len(groups) > 1 and not (binder and binder.pattern is root):
            opcodes = binder.opcodes if binder else leader
            yield "|".join(opcodes.members[position].name for position in members[leader])
