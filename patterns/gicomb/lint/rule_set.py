"""One combiner or group, as the lints that compare rules see it."""

from collections.abc import Callable, Collection
from functools import cached_property

from gicomb.matcher.candidate import Candidate
from gicomb.rules.rule import Rule
from gicomb.simulate.budget import for_checks
from gicomb.simulate.graph import Conflict, Graph
from gicomb.simulate.index import Index
from gicomb.simulate.sketch import sketch
from gicomb.tablegen.values import Record


class Listing:
    def __init__(
        self,
        record: Record,
        rules: list[Rule],
        ordered: dict[str, list[Candidate]],
        checked: Collection[Rule],
        checkpoint: Callable[[], None],
    ) -> None:
        self.record, self.ordered, self.checkpoint = record, ordered, checkpoint
        self.numbers = {rule: number for number, rule in enumerate(rules)}
        self.checked = checked
        """The rules of the files that are being checked. Each finding is placed at one."""
        self.commute_budget = for_checks()
        self._graphs: dict[Candidate, Graph | None] = {}

    @cached_property
    def indexes(self) -> dict[str, Index]:
        return {opcode: Index(candidates) for opcode, candidates in self.ordered.items()}

    def graph(self, candidate: Candidate) -> Graph | None:
        """Its inputs, or None if it may have none. It is shared, so must be left as it is."""
        if candidate not in self._graphs:
            self.checkpoint()
            try:
                possible = not candidate.alternative.impossible
                self._graphs[candidate] = sketch(candidate) if possible else None
            except Conflict:
                self._graphs[candidate] = None
        return self._graphs[candidate]
