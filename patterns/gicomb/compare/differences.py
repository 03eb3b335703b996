"""The ways in which the behaviour of one version of an input differs from that of another."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from typing import NamedTuple

from gicomb.compare.behaviour import Behaviour, ListBehaviour, RuleBehaviour


class Change(Enum):
    """Each value is how a message says it."""

    NEW_ERROR = "there would be a new error ({detail})"
    REMOVED = "'{name}' would be gone"
    ADDED = "'{name}' would be new"
    WIDENED = "'{name}' would match in more ways"
    TESTS = "'{name}' would match other instructions"
    ACTIONS = "'{name}' would build other instructions"
    CODE = "the C++ of '{name}' would change"
    UNLISTED = "'{name}' would no longer be in '{detail}'"
    LISTED = "'{name}' would be added to '{detail}'"
    TRIED_EARLIER = "'{name}' would be tried before '{detail}'"
    TRIED_LATER = "'{name}' would be tried after '{detail}'"
    NUMBERED_EARLIER = "'{name}' would be numbered before '{detail}'"


class Difference(NamedTuple):
    change: Change
    name: str
    """The rule or list, by its old name if it had one."""
    detail: str = ""
    """The other rule or list that takes part, or the message of an error."""

    def __str__(self) -> str:
        return self.change.value.format(name=self.name, detail=self.detail)


def differences(
    old: Behaviour, new: Behaviour, renamed: Mapping[str, str] = {}
) -> Iterator[Difference]:
    """Gives new errors, then changes of rules, then changes of lists.

    `renamed` maps the old names of records to their new ones.
    """
    old_names = {after: before for before, after in renamed.items()}
    new = _with_names(new, old_names)
    known = Counter((error.code, error.rule) for error in old.errors)
    for error in new.errors:
        known[error.code, error.rule] -= 1
        if known[error.code, error.rule] < 0:
            yield Difference(Change.NEW_ERROR, error.rule or "", error.message)

    for before, after in (old.rules, new.rules), (old.lists, new.lists):
        yield from (Difference(Change.REMOVED, name) for name in before if name not in after)
        yield from (Difference(Change.ADDED, name) for name in after if name not in before)

    survivors: dict[tuple[str, int], tuple[str, int]] = {}
    for name, rule in old.rules.items():
        if changed := new.rules.get(name):
            pairs = _paired(rule, changed)
            survivors |= {(name, after): (name, before) for before, after in pairs.items()}
            yield from (Difference(change, name) for change in _changes(rule, changed, pairs))
    for name, listing in old.lists.items():
        if name in new.lists:
            yield from _of_list(name, listing, new.lists[name], survivors)


def _with_names(behaviour: Behaviour, names: Mapping[str, str]) -> Behaviour:
    def named(name: str) -> str:
        return names.get(name, name)

    def listing(old: ListBehaviour) -> ListBehaviour:
        tried = {opcode: [(named(n), i) for n, i in each] for opcode, each in old.tried.items()}
        return ListBehaviour(old.cxx_names, [*map(named, old.rules)], tried)

    return Behaviour(
        {named(name): rule for name, rule in behaviour.rules.items()},
        {named(name): listing(each) for name, each in behaviour.lists.items()},
        [error._replace(rule=error.rule and named(error.rule)) for error in behaviour.errors],
    )


def _paired(old: RuleBehaviour, new: RuleBehaviour) -> dict[int, int]:
    """Maps the index of each old candidate to that of the new one which takes its place."""
    if len(old.forms) == len(new.forms):
        return {index: index for index in range(len(old.forms))}
    places = {form: index for index, form in reversed([*enumerate(new.forms)])}
    return {index: places[form] for index, form in enumerate(old.forms) if form in places}


def _changes(old: RuleBehaviour, new: RuleBehaviour, pairs: dict[int, int]) -> Iterator[Change]:
    if len(old.forms) != len(new.forms):
        grew = len(pairs) == len(old.forms) < len(new.forms)
        yield Change.WIDENED if grew else Change.TESTS
        return
    parts = zip(zip(*old.forms, strict=True), zip(*new.forms, strict=True), strict=True)
    changes = Change.TESTS, Change.ACTIONS, Change.CODE
    yield from (change for change, (a, b) in zip(changes, parts, strict=True) if a != b)


def _of_list(
    name: str,
    old: ListBehaviour,
    new: ListBehaviour,
    survivors: Mapping[tuple[str, int], tuple[str, int]],
) -> Iterator[Difference]:
    if old.cxx_names != new.cxx_names:
        yield Difference(Change.CODE, name)
    before, after = set(old.rules), set(new.rules)
    yield from (Difference(Change.UNLISTED, r, name) for r in old.rules if r not in after)
    yield from (Difference(Change.LISTED, r, name) for r in new.rules if r not in before)
    for opcode, tried in old.tried.items():
        now = [survivors[each] for each in new.tried.get(opcode, ()) if each in survivors]
        for first, second in _overtakings(tried, now):
            yield Difference(Change.TRIED_EARLIER, first, second)
    for first, second in _overtakings([(r, 0) for r in old.rules], [(r, 0) for r in new.rules]):
        yield Difference(Change.NUMBERED_EARLIER, first, second)


def _overtakings(
    old: Sequence[tuple[str, int]], new: Sequence[tuple[str, int]]
) -> Iterator[tuple[str, str]]:
    """Gives the rules of each pair of items that have changed places, the new leader first.

    This is an insertion sort, so it takes time for each pair that it gives, and none for others.
    """
    ranks = {item: rank for rank, item in enumerate(old)}
    done: list[tuple[str, int]] = []
    for item in (each for each in new if each in ranks):
        place = len(done)
        while place and ranks[done[place - 1]] > ranks[item]:
            place -= 1
            yield done[place][0], item[0]
        done.insert(place, item)
