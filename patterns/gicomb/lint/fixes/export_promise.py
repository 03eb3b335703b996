"""What may change when a rule is replaced by an export that has C++, and so cannot be compared.

The rule's own form may change, and it may become a group. Its place among the other rules may not.
"""

from collections.abc import Iterator, Sequence
from functools import cache

from gicomb.compare.behaviour import Behaviour
from gicomb.compare.differences import Change, Difference
from gicomb.compare.rehearsal import Outcome
from gicomb.export.tablegen.overlap import Demands
from gicomb.matcher.candidate import Candidate
from gicomb.source.diagnostics import Diagnostic

_OF_ORDER = (Change.TRIED_EARLIER, Change.NUMBERED_EARLIER)


class Exports:
    """The rules that some fixes replace, in one build."""

    def __init__(self, findings: Sequence[Diagnostic], outcome: Outcome) -> None:
        self._old, self._new = outcome.old, outcome.new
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
        """Gives each rule that would be tried before one that it never was, if both may match."""
        for name, listing in self._old.lists.items():
            after = self._new.lists.get(name)
            for opcode, tried in listing.tried.items() if after else ():
                assert after
                now = [self._owners.get(rule, rule) for rule, _ in after.tried.get(opcode, ())]
                yield from self._moves(_candidates(self._old, tried), now)

    def _moves(self, before: list[tuple[str, Candidate]], now: list[str]) -> Iterator[Difference]:
        first = {name: place for place, name in reversed([*enumerate(now)])}
        last = {name: place for place, name in enumerate(now)}
        if self._owners.keys().isdisjoint(first):
            return
        were_mixed = set[tuple[str, str]]()
        overtaken = dict[tuple[str, str], None]()
        for place, (early, one) in enumerate(before):
            for late, other in before[place + 1 :]:
                if early == late or not (early in self._owners or late in self._owners):
                    continue
                were_mixed.add((early, late))
                is_passed = first.get(late, len(now)) < last.get(early, -1)
                if is_passed and not self._demands(one).excludes(self._demands(other)):
                    overtaken[late, early] = None
        for late, early in overtaken:
            # Rules whose alternatives take turns, and still do, have kept their places.
            if not ((late, early) in were_mixed and first[early] < last[late]):
                yield Difference(Change.TRIED_EARLIER, late, early)


def _candidates(behaviour: Behaviour, tried: list[tuple[str, int]]) -> list[tuple[str, Candidate]]:
    return [(name, behaviour.rules[name].candidates[index]) for name, index in tried]
