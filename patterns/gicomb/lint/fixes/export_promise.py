"""What may change when a rule is replaced by an export that has C++, and so cannot be compared.

The rule's own form may change, and it may become a group. Its place among the other rules may not.
"""

from collections.abc import Iterator, Sequence
from functools import cache

from gicomb.compare.behaviour import ListBehaviour, RuleBehaviour, order_tried
from gicomb.compare.differences import Change, Difference
from gicomb.compare.rehearsal import Outcome
from gicomb.export.tablegen.overlap import Demands
from gicomb.matcher.candidate import Candidate
from gicomb.source.diagnostics import Diagnostic

_OF_ORDER = (Change.TRIED_EARLIER, Change.NUMBERED_EARLIER)
_Tried = dict[str, list[tuple[str, int]]]
"""For each root opcode, the rule and the index of each candidate, as they are tried."""


class Exports:
    """The rules that some fixes replace, in one build."""

    def __init__(self, findings: Sequence[Diagnostic], outcome: Outcome) -> None:
        self._old, self._new = outcome.old, outcome.new
        self._order = outcome.build.context.order
        texts = {d.rule: d.fix.edits[-1].text for d in findings if d.rule and d.fix}
        self._owners = {name: name for name in texts if name in self._old.rules}
        """Maps each name that a replaced rule has, or gives to one of its parts, to the rule."""
        for name in self._new.rules.keys() - self._old.rules.keys():
            statement = self._new.rules[name].candidates[0].rule.record.extent.text
            if owner := next((rule for rule, text in texts.items() if statement in text), None):
                self._owners[name] = owner
        self._demands = cache(lambda candidate: Demands(candidate, {}))

    def covers(self, difference: Difference) -> bool:
        """Whether a difference is promised, or is one of order that `moves` looks into."""
        change, name, other = difference
        if change in _OF_ORDER:
            return name in self._owners or other in self._owners
        return change is not Change.NEW_ERROR and name in self._owners

    def moves(self) -> Iterator[Difference]:
        """Gives each replaced rule that would change places with one that may match its input.

        A user may take one fix and leave the rest, so each is also tried alone.
        """
        replaced = set(self._owners.values())
        for name, listing in self._old.lists.items():
            if not (after := self._new.lists.get(name)):
                continue
            for rule in listing.rules if len(replaced) > 1 else ():
                if rule in replaced:
                    yield from self._moves({rule}, *self._alone(rule, listing, after))
            yield from self._moves(replaced, listing.tried, after.tried)

    def _alone(self, rule: str, old: ListBehaviour, new: ListBehaviour) -> tuple[_Tried, _Tried]:
        """Orders the rules that share a root opcode with one, before and after it is replaced."""
        opcodes = {each.root.opcode for each in self._old.rules[rule].candidates}
        near = {name for opcode in opcodes for name, _ in old.tried[opcode]}
        before = {name: self._old.rules[name] for name in old.rules if name in near}
        parts = [n for n in new.rules if self._owners.get(n) == rule and n in self._new.rules]
        after: dict[str, RuleBehaviour] = {}
        for name, kept in before.items():
            after |= {n: self._new.rules[n] for n in parts} if name == rule else {name: kept}
        return order_tried(before, self._order), order_tried(after, self._order)

    def _moves(self, replaced: set[str], old: _Tried, new: _Tried) -> Iterator[Difference]:
        for opcode, tried in old.items():
            now = [self._owners.get(name, name) for name, _ in new.get(opcode, ())]
            if replaced.isdisjoint(now):
                continue
            before = [(name, self._old.rules[name].candidates[index]) for name, index in tried]
            for late, early in self._overtakings(replaced, before, now):
                if late in replaced:
                    yield Difference(Change.TRIED_EARLIER, late, early)
                else:
                    yield Difference(Change.TRIED_LATER, early, late)

    def _overtakings(
        self, replaced: set[str], before: list[tuple[str, Candidate]], now: list[str]
    ) -> Iterator[tuple[str, str]]:
        first = {name: place for place, name in reversed([*enumerate(now)])}
        last = {name: place for place, name in enumerate(now)}
        overtaken = dict[tuple[str, str], None]()
        for place, (early, one) in enumerate(before):
            for late, other in before[place + 1 :]:
                if early == late or not (early in replaced or late in replaced):
                    continue
                is_passed = first.get(late, len(now)) < last.get(early, -1)
                if is_passed and not self._demands(one).excludes(self._demands(other)):
                    overtaken[late, early] = None
        for pair in overtaken:
            # Two rules whose alternatives take turns, just as they did, have kept their places.
            if [name for name, _ in before if name in pair] != [n for n in now if n in pair]:
                yield pair
