"""The rules of one combiner or group, as the lints that compare rules see them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from itertools import islice

from gicomb.lint.analysis import Analysis
from gicomb.lint.findings import made_at
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.checks import Legal
from gicomb.matcher.instances import instances
from gicomb.matcher.order import order_candidates
from gicomb.rules.rule import Rule
from gicomb.simulate.budget import Budget, for_checks
from gicomb.simulate.covering import covers
from gicomb.simulate.graph import Conflict, Graph
from gicomb.simulate.holds import has_code
from gicomb.simulate.index import Index
from gicomb.simulate.sketch import sketch
from gicomb.simulate.unknowns import Undecided
from gicomb.simulate.variants import cases
from gicomb.tablegen.values import Record

_MOST_INSTANCES = 64
_MOST_CASES = 8


class RuleSet:
    def __init__(
        self,
        analysis: Analysis,
        record: Record,
        rules: list[Rule],
        ordered: dict[str, list[Candidate]],
    ) -> None:
        self.analysis, self.record, self.checkpoint = analysis, record, analysis.checkpoint
        self.ordered = ordered
        """The candidates for each root opcode, in the order that they are tried."""
        self.numbers = {rule: number for number, rule in enumerate(rules)}
        files = set(analysis.files.values())
        self.checked = {rule for rule in rules if made_at(rule.record).file in files}
        """The rules of the files that are being checked. A finding is placed at one of these."""
        self.instances, self.graph = cache(self._instances), cache(self._graph)

    @cached_property
    def indexes(self) -> dict[str, Index]:
        return {opcode: Index(candidates) for opcode, candidates in self.ordered.items()}

    @cached_property
    def indexes_as_listed(self) -> dict[str, Index]:
        """The indexes that `--order=listed` would give."""
        ordered = order_candidates(map(self.analysis.candidates, self.numbers), "listed")
        return {opcode: Index(candidates) for opcode, candidates in ordered.items()}

    def _instances(self, candidate: Candidate) -> list[Candidate] | None:
        """Gives all the instances of a candidate, or None if it has too many."""
        found = [*islice(instances(candidate), _MOST_INSTANCES + 1)]
        return found if len(found) <= _MOST_INSTANCES else None

    def _graph(self, candidate: Candidate) -> Graph | None:
        """Gives the graph of an instance's inputs, or None if it may have none.

        All lints share the graph, so they must leave it as they found it.
        """
        self.checkpoint()
        with suppress(Conflict):
            return None if candidate.alternative.impossible else sketch(candidate)
        return None

    @cached_property
    def shadows(self) -> dict[Candidate, list[Candidate]]:
        """Maps each shadowed candidate to earlier ones that between them take all its inputs."""
        shadows, budget = {}, for_checks()
        for index in self.indexes.values():
            decisive = index.where(map(_fires_if_it_matches, index.candidates))
            for position, candidate in enumerate(index.candidates):
                if earlier := decisive & ((1 << position) - 1):
                    with suppress(Undecided):
                        if winners := self._winners(candidate, index, earlier, budget):
                            shadows[candidate] = [*dict.fromkeys(winners)]
        return shadows

    def _winners(
        self, candidate: Candidate, index: Index, among: int, budget: Budget
    ) -> list[Candidate]:
        """Each instance, or else each of its cases, may be left to another candidate."""

        def winner(part: Candidate) -> Candidate | None:
            if not (graph := self.graph(part)):
                return None
            graph.given = {**candidate.checks, **part.checks}
            matching = index.matching(graph, graph.root, among, budget)
            return next((other for other in matching if covers(other, part, graph)), None)

        winners = []
        for count, instance in enumerate(instances(candidate)):
            if found := count < _MOST_INSTANCES and winner(instance):
                winners.append(found)
                continue
            parts = [*islice(cases(instance), _MOST_CASES + 1)]
            if count >= _MOST_INSTANCES or not 1 < len(parts) <= _MOST_CASES:
                return []
            for part in parts:
                if not (found := winner(part)):
                    return []
                winners.append(found)
        return winners


def _fires_if_it_matches(candidate: Candidate) -> bool:
    """Any C++ may stop a rule, since even that of an apply can return false."""
    return not (has_code(candidate) or depends_on_target(candidate))


def depends_on_target(candidate: Candidate) -> bool:
    asks_legalizer = any(isinstance(guard, Legal) for guard, _ in candidate.guards)
    return asks_legalizer or bool(candidate.rule.predicates)


def rule_sets(analysis: Analysis) -> Iterator[RuleSet]:
    """Gives the lists that have a rule of the checked files, and each unlisted rule by itself."""
    files = set(analysis.files.values())
    listed: set[Record] = set()
    for group in analysis.lists():
        records = analysis.listed(group)
        listed.update(records)
        if any(made_at(record).file in files for record in records):
            yield RuleSet(analysis, group, analysis.rules_of(group), analysis.ordered(group))
    for record in analysis.defined:
        if (
            record.is_a("GICombineRule")
            and record not in listed
            and (rule := analysis.rule(record))
        ):
            ordered = order_candidates([analysis.candidates(rule)], analysis.context.order)
            yield RuleSet(analysis, record, [rule], ordered)
