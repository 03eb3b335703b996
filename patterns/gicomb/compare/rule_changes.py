"""Compares two lists of rules, which may come from different inputs and have different names."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from gicomb.compare.behaviour import (
    Behaviour,
    ListBehaviour,
    RuleBehaviour,
    order_tried,
    rule_behaviour,
)
from gicomb.compare.differences import Change, differences
from gicomb.compare.steps import changed_steps
from gicomb.project.context import Order
from gicomb.rules.rule import Rule

How = Literal["removed", "added", "changed", "moved", "renamed"]
_Rules = Mapping[str, RuleBehaviour]


class RuleChange(NamedTuple):
    how: How
    old: str | None
    """The rule's name among the old rules. This is None for one that was added."""
    new: str | None
    """The rule's name among the new rules. This is None for one that was removed."""
    hunks: Sequence[tuple[str, ...]] = ()
    """The steps that a changed rule lost and gained. With none, its candidates changed order."""
    before: tuple[str, ...] = ()
    """The new names of the rules that a moved rule was tried after, and is now tried before."""
    after: tuple[str, ...] = ()
    """The new names of the rules that a moved rule was tried before, and is now tried after."""


class RuleChanges(NamedTuple):
    changes: list[RuleChange]
    alike: dict[str, str]
    """The new name of each old rule whose lowered form has not changed."""


def rule_changes(
    old_rules: Iterable[Rule], new_rules: Iterable[Rule], old_order: Order, new_order: Order
) -> RuleChanges:
    old, new = ({r.name: rule_behaviour(r) for r in rules} for rules in (old_rules, new_rules))
    partners = _partners(old, new)
    # An old rule goes by its partner's name. No name has a NUL, so the others cannot clash.
    renamed = {partners.get(name, f"\0{name}"): rule for name, rule in old.items()}
    found = differences(_listed(renamed, old_order), _listed(new, new_order))
    overtakings = [(d.name, d.detail) for d in found if d.change is Change.TRIED_EARLIER]
    # A rule has changed if its own candidates are tried in another order, as `GIListed` may do.
    reordered = {first for first, second in overtakings if first == second}
    alike = {
        a: b for a, b in partners.items() if old[a].forms == new[b].forms and b not in reordered
    }
    taken = set(partners.values())
    changes = [RuleChange("removed", name, None) for name in old if name not in partners]
    changes += [RuleChange("added", None, name) for name in new if name not in taken]
    for name in (name for name in old if name in partners and name not in alike):
        hunks = changed_steps(old[name], new[partners[name]])
        changes.append(RuleChange("changed", name, partners[name], hunks))
    changes += _moves(overtakings, {b: a for a, b in partners.items()})
    changes += [
        RuleChange("renamed", name, alike[name])
        for name, rule in old.items()
        if alike.get(name, name) != name and not rule.candidates[0].rule.record.anonymous
    ]
    return RuleChanges(changes, alike)


def _partners(old: _Rules, new: _Rules) -> dict[str, str]:
    """Pairs rules that have the same name and form, then the same form, then the same name."""
    keys: list[Callable[[str, RuleBehaviour], Hashable]] = [
        lambda name, rule: (name, *rule.forms),
        lambda _, rule: tuple(rule.forms),
        lambda name, _: name,
    ]
    partners: dict[str, str] = {}
    for key in keys:
        free, taken = defaultdict[Hashable, list[str]](list), set(partners.values())
        for name in (name for name in reversed([*new]) if name not in taken):
            free[key(name, new[name])].append(name)
        for name, rule in old.items():
            if name not in partners and (names := free.get(key(name, rule))):
                partners[name] = names.pop()
    return partners


def _listed(rules: _Rules, order: Order) -> Behaviour:
    """Makes one list of the rules. It omits their numbers, which change nothing in a match."""
    return Behaviour(dict(rules), {"": ListBehaviour((), [], order_tried(rules, order))}, [])


def _moves(
    overtakings: Iterable[tuple[str, str]], old_names: Mapping[str, str]
) -> Iterator[RuleChange]:
    """Gives each pair under its rule that is in more pairs, so a long move is one entry."""
    before, after = (defaultdict[str, set[str]](set) for _ in range(2))
    for first, second in overtakings:
        before[first].add(second)
        after[second].add(first)
    told = set[str]()
    for name in sorted(before | after, key=lambda name: -len(before[name]) - len(after[name])):
        told.add(name)
        passed = [tuple(sorted(side[name] - told)) for side in (before, after)]
        if any(passed):
            yield RuleChange("moved", old_names[name], name, (), *passed)
