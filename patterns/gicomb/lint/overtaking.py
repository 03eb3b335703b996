"""Finds rules that are tried before an earlier-listed one on some input, and what that changes.

What C++ accepts and builds is never known. So an order is known to matter in just two cases: both
rules are patterns, and running all the rules in each order ends in different code; or the rule that
is tried first cannot refuse, and leaves the other no input at all.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby, islice, product
from typing import NamedTuple

from gicomb.lint.rule_set import RuleSet, depends_on_target
from gicomb.matcher.candidate import Candidate
from gicomb.rules.rule import Rule
from gicomb.simulate.budget import Budget, for_checks
from gicomb.simulate.covering import covers
from gicomb.simulate.graph import Conflict, Graph, unify
from gicomb.simulate.holds import can_rewrite, has_code, matches
from gicomb.simulate.index import Index
from gicomb.simulate.outcome import Outcome, Trials
from gicomb.simulate.sketch import sketch
from gicomb.simulate.unknowns import Undecided
from gicomb.simulate.variants import examples
from gicomb.simulate.witness import close
from gicomb.simulate.worklist import cannot_refuse, fires_with

_MOST_PAIRS, _MOST_WITNESSES = 36, 2
"""For two candidates, the most pairs of their variants to compare, and to seek an input for."""


class Difference(NamedTuple):
    """What becomes of one input in each order."""

    as_tried: Outcome
    as_listed: Outcome
    passed: list[Rule]
    """The rules with C++ or predicates that are asked first, and are taken to refuse the input."""


class Overtaking(NamedTuple):
    first: Candidate
    """The candidate that is tried first, although it is listed second."""
    second: Candidate
    input: Graph
    """An input that passes the checks of both."""
    difference: Difference | None = None
    takes_all: bool = False
    """Whether `first` is sure to fire on every input of `second`."""

    @property
    def matters(self) -> bool:
        return self.takes_all or self.difference is not None


def known_to_matter(rule_set: RuleSet) -> Iterator[Overtaking]:
    """Gives one example for each rule that is known to change a result by overtaking another."""
    pairs, runs, checks = Budget(24, 2_000), Budget(1, 100), for_checks()
    done, tried = set[Rule](), dict[Rule, int]()
    for index in rule_set.indexes.values():
        patterns = index.where(not has_code(c) for c in index.candidates)
        for first, passed in _passed_over(rule_set, index):
            rule, is_pattern = first.rule, not has_code(first)
            if rule in done or not (is_pattern or _always_fires(first)):
                continue
            # A pattern that takes all of another rule's inputs shadows it, which has its own lint.
            among = passed & patterns if is_pattern else passed
            for second in pairs.limit(_likely(rule_set, index, first, among)):
                if not is_pattern:
                    example = _taking_all(rule_set, first, second)
                elif not (both := common_input(first, second)):
                    continue
                elif runs.allows(tried.setdefault(rule, 0)):
                    tried[rule] += 1
                    example = _in_both_orders(rule_set, first, second, both, checks)
                else:
                    done.add(rule)
                    break
                if example:
                    done.add(rule)
                    yield example
                    break


def overlapping(rule_set: RuleSet, apart_from: set[Rule]) -> Iterator[Overtaking]:
    """Gives one example for each other rule that overtakes one whose patterns overlap its own."""
    found, budget = set(apart_from), Budget(24, 2_000)
    for index in rule_set.indexes.values():
        for first, passed in _passed_over(rule_set, index):
            if first.rule not in found:
                for second in budget.limit(_likely(rule_set, index, first, passed)):
                    if both := common_input(first, second):
                        found.add(first.rule)
                        yield Overtaking(first, second, both)
                        break


def _passed_over(rule_set: RuleSet, index: Index) -> Iterator[tuple[Candidate, int]]:
    """Yields candidates, each with the set of those that are listed before it and tried after it.

    Shadowed candidates are left out, and so are pairs that have no rule of the checked files.
    """
    checked = index.where(c.rule in rule_set.checked for c in index.candidates)
    alive = [(p, c) for p, c in enumerate(index.candidates) if c not in rule_set.shadows]
    alive.sort(key=lambda item: rule_set.numbers[item[1].rule])
    listed_before = 0
    for rule, own in groupby(alive, key=lambda item: item[1].rule):
        among = listed_before if rule in rule_set.checked else listed_before & checked
        for position, candidate in own:
            listed_before |= 1 << position
            if passed := among >> position << position:
                yield candidate, passed


def _likely(rule_set: RuleSet, index: Index, first: Candidate, among: int) -> Iterator[Candidate]:
    """Yields the candidates of a set that may have an input in common with `first`."""
    possible = 0
    for graph in filter(None, map(rule_set.graph, examples(first))):
        possible |= index.possible(graph, graph.root, among)
    return index.each(possible)


def common_input(a: Candidate, b: Candidate) -> Graph | None:
    """Gives an input that passes the checks of both candidates, if one is found."""
    if a.alternative.impossible or b.alternative.impossible:
        return None
    for graph in islice(_overlaps(a, b), _MOST_WITNESSES):
        with suppress(Conflict, Undecided):
            close(graph)
            root = graph.root
            if all(matches(c, graph, root) and can_rewrite(c, graph, root) for c in (a, b)):
                return graph
    return None


def _overlaps(a: Candidate, b: Candidate) -> Iterator[Graph]:
    for one, two in islice(product(examples(a), examples(b)), _MOST_PAIRS):
        with suppress(Conflict):
            graph, other = sketch(one), sketch(two)
            unify(graph.root, other.root)
            graph.tests += [test._replace(root=graph.root) for test in other.tests]
            graph.given = {**one.checks, **two.checks}
            yield graph


def _always_fires(candidate: Candidate) -> bool:
    return cannot_refuse(candidate) and not depends_on_target(candidate)


def _taking_all(rule_set: RuleSet, first: Candidate, second: Candidate) -> Overtaking | None:
    def takes(instance: Candidate) -> bool:
        graph = rule_set.graph(instance)
        return bool(graph and matches(first, graph, graph.root) and covers(first, instance, graph))

    if (parts := rule_set.instances(second)) and all(map(takes, parts)):
        both = common_input(first, second)
        return Overtaking(first, second, both, takes_all=True) if both else None
    return None


def _in_both_orders(
    rule_set: RuleSet, first: Candidate, second: Candidate, both: Graph, budget: Budget
) -> Overtaking | None:
    """Runs all the rules on an input. Gives an example if the two orders end in different code."""
    rule_set.checkpoint()
    fewer, more = sorted((set(first.rule.predicates), set(second.rule.predicates)), key=len)
    if not fewer <= more:  # It may be that no subtarget has both rules.
        return None
    with suppress(Undecided):
        # An input that a third rule takes first shows nothing, and is not worth two runs.
        root, index = both.root, rule_set.indexes[both.root.opcode]
        matching = index.matching(both, root, index.everything, budget)
        sure = (c.rule for c in matching if fires_with(c, more) and can_rewrite(c, both, root))
        if next(sure, None) is not first.rule:
            return None
        trials = Trials(both, more, budget)
        tried, listed = trials.run(rule_set.indexes), trials.run(rule_set.indexes_as_listed)
        may_differ = any(step.needs_plain_builder for step in tried.steps + listed.steps)
        if tried.form != listed.form and not may_differ:
            example = _parting(both, tried, listed)
            if example and example.first.rule is first.rule and _is_reportable(rule_set, example):
                return example
    return None


def _parting(both: Graph, tried: Outcome, listed: Outcome) -> Overtaking | None:
    """Blames the rules at which two runs part. They need not be those that the input is for."""
    passed: list[Rule] = []
    for ours, theirs in zip(tried.steps, listed.steps, strict=False):
        passed += ours.passed + theirs.passed
        if ours.candidate is not theirs.candidate:
            difference = Difference(tried, listed, list(dict.fromkeys(passed)))
            return Overtaking(ours.candidate, theirs.candidate, both, difference)
    return None


def _is_reportable(rule_set: RuleSet, example: Overtaking) -> bool:
    """The alternatives of one rule are in no list, and a shadowed rule has a lint of its own."""
    rules = {example.first.rule, example.second.rule}
    is_checked = not rules.isdisjoint(rule_set.checked)
    return len(rules) == 2 and is_checked and example.second not in rule_set.shadows
