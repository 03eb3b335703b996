"""Runs rules from one input of a candidate, and reports a cycle if they go round one."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from gicomb.matcher.candidate import Candidate
from gicomb.mir.function import Instruction
from gicomb.simulate.budget import Budget
from gicomb.simulate.example import as_mir
from gicomb.simulate.graph import Conflict, Graph
from gicomb.simulate.holds import Undecided, can_replace, matches
from gicomb.simulate.index import Index
from gicomb.simulate.witness import close
from gicomb.simulate.worklist import Simulation, Step
from gicomb.target.llt import LLT


class Cycle(NamedTuple):
    start: list[Instruction]
    """The input, as MIR."""
    steps: list[Step]


def run_from(
    candidate: Candidate,
    graph: Graph,
    indexes: Mapping[str, Index],
    budget: Budget,
    preferred: tuple[LLT, int] | None = None,
) -> tuple[Cycle | None, list[Step]]:
    """Runs the rules on one of a graph's inputs. Gives the cycle, if any, and all the steps."""
    steps: list[Step] = []
    with suppress(Conflict, Undecided):
        close(graph, preferred)
        root = graph.root
        if matches(candidate, graph, root) and can_replace(candidate, graph, root):
            start = as_mir(graph)
            simulation = Simulation(graph, indexes, candidate.rule.predicates, budget)
            steps = simulation.steps
            if period := simulation.run():
                return Cycle(start, period), steps
    return None, steps
