"""What rules make of a concrete input once they have stopped, in a form that can be compared."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from gicomb.rules.integers import truncated
from gicomb.simulate.budget import Budget
from gicomb.simulate.constants import bits_of
from gicomb.simulate.graph import Graph, Node, Value, past_copies
from gicomb.simulate.index import Index
from gicomb.simulate.unknowns import Undecided
from gicomb.simulate.worklist import Simulation, Step
from gicomb.target.target import Predicate


class Outcome(NamedTuple):
    steps: list[Step]
    form: tuple[int, ...]
    """Two outcomes of one `Trials` have equal forms if they compute their results in the same way.

    Copies, the sharing of equal instructions and the order of commutative operands do not count.
    """
    built: list[Node]
    """The new instructions that are left."""
    outputs: list[Value]
    """The values that have taken the place of the root's results."""


class Trials:
    """Runs rules on one closed graph several times, and puts the graph back after each run."""

    def __init__(self, graph: Graph, predicates: Collection[Predicate], budget: Budget) -> None:
        assert graph.program is not None
        self._graph, self._predicates, self._budget = graph, predicates, budget
        self._program = graph.program
        self._operands = {node: list(node) for node in graph.program}
        self._outputs = graph.outputs
        self._numbers: dict[object, int] = {}

    def run(self, indexes: Mapping[str, Index]) -> Outcome:
        """Raises `Undecided` if the rules do not stop, or if C++ may rewrite what they build."""
        simulation = Simulation(self._graph, indexes, self._predicates, self._budget)
        try:
            simulation.run()
            if not simulation.has_settled or simulation.may_go_on:
                raise Undecided
            return self._outcome(simulation)
        finally:
            self._program[:], self._graph.outputs = self._operands, self._outputs
            for node, operands in self._operands.items():
                for position, value in enumerate(operands):
                    node.replace(position, value)

    def _outcome(self, simulation: Simulation) -> Outcome:
        """Numbers the values as value numbering does, so that shared operands cost no more."""
        forms: dict[Node, int] = {}

        def number(key: object) -> int:
            return self._numbers.setdefault(key, len(self._numbers))

        def form_of(value: Value) -> int:
            value = past_copies(value, self._graph)
            if source := value.source:
                return number((forms[source], source.results.index(value), value.type.llt))
            if isinstance(value.literal, int):
                return number(truncated(value.literal, bits_of(value)))
            return number(value if value.literal is None else value.literal)

        for node in self._program:
            uses = [*map(form_of, node.uses)]
            if node.instruction and node.instruction.commutable:
                first = int(node.instruction.intrinsic is not None)
                uses[first : first + 2] = sorted(uses[first : first + 2])
            forms[node] = number((node.opcode, node.flags, *uses))
        effects = (forms[node] for node in self._program if not node.defs)
        new = [node for node in self._program if node not in self._operands]
        form = (*map(form_of, self._graph.outputs), *effects)
        return Outcome(simulation.steps, form, new, self._graph.outputs)
