"""The rules of one combiner or group, as the lints that compare rules see them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property

from gicomb.lint.analysis import Analysis
from gicomb.lint.findings import made_at
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.checks import Legal
from gicomb.matcher.order import order_candidates
from gicomb.rules.rule import Rule
from gicomb.simulate.budget import for_checks
from gicomb.simulate.covering import covers
from gicomb.simulate.graph import Conflict, Graph
from gicomb.simulate.holds import Undecided, has_code
from gicomb.simulate.index import Index
from gicomb.simulate.sketch import sketch
from gicomb.tablegen.values import Record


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
        self.graph = cache(self._graph)

    @cached_property
    def indexes(self) -> dict[str, Index]:
        return {opcode: Index(candidates) for opcode, candidates in self.ordered.items()}

    @cached_property
    def indexes_as_listed(self) -> dict[str, Index]:
        """The indexes that `--order=listed` would give."""
        ordered = order_candidates(map(self.analysis.candidates, self.numbers), "listed")
        return {opcode: Index(candidates) for opcode, candidates in ordered.items()}

    def _graph(self, candidate: Candidate) -> Graph | None:
        """Gives the graph of a candidate's inputs, or None if it may have none.

        All lints share the graph, so they must leave it as they found it.
        """
        self.checkpoint()
        with suppress(Conflict):
            return None if candidate.alternative.impossible else sketch(candidate)
        return None

    @cached_property
    def shadows(self) -> dict[Candidate, Candidate]:
        """Maps each shadowed candidate to an earlier one that fires on all of its inputs."""
        shadows, budget = {}, for_checks()
        for index in self.indexes.values():
            decisive = index.where(map(_fires_if_it_matches, index.candidates))
            for position, candidate in enumerate(index.candidates):
                earlier = decisive & ((1 << position) - 1)
                if not earlier or not (graph := self.graph(candidate)):
                    continue
                with suppress(Undecided):
                    for other in index.matching(graph, graph.root, earlier, budget):
                        if covers(other, candidate, graph):
                            shadows[candidate] = other
                            break
        return shadows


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
