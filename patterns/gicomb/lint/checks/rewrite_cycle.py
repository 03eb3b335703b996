"""Finds rules that rewrite each other, or themselves, without end.

A rule is only ever blamed once it has been run on an input and seen to go round.
"""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import groupby, islice
from typing import NamedTuple

from gicomb.lint.findings import finding
from gicomb.lint.rule_set import Listing
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.checks import Condition, ConstantIs, ImmediateIs, TypeIs
from gicomb.simulate.budget import Budget, for_checks
from gicomb.simulate.chains import Chains, input_of, suspects_of
from gicomb.simulate.graph import Conflict, Graph
from gicomb.simulate.holds import Undecided, can_replace, matches
from gicomb.simulate.index import Index
from gicomb.simulate.printer import as_mir, in_one_line
from gicomb.simulate.witness import UNUSUAL, close
from gicomb.simulate.worklist import Simulation, Step
from gicomb.source.diagnostics import Diagnostic, Note
from gicomb.target.llt import LLT

_STARTS = 32
"""How many candidates of one rule start a run."""
_LONG_RUN = 16
_STEPS_SHOWN = 12


class Cycle(NamedTuple):
    start: list[str]
    """The input, as MIR."""
    steps: list[Step]


def find_cycles(listing: Listing, shadowed: Collection[Candidate] = ()) -> Iterator[Cycle]:
    suspects = {c: None for c in suspects_of(listing.ordered) if c not in shadowed}
    if not any(candidate.rule in listing.checked for candidate in suspects):
        return
    indexes, budget = listing.indexes, for_checks()
    chains = Chains(indexes, suspects)
    done: set[Candidate] = set()
    found = set()
    by_rule = groupby(sorted(suspects, key=lambda c: listing.numbers[c.rule]), lambda c: c.rule)
    for candidate in (c for _, own in by_rule for c in islice(own, _STARTS)):
        listing.checkpoint()
        for chain, graph in () if candidate in done else chains.starting_at(candidate):
            listing.checkpoint()
            cycle, fired = run_from(candidate, graph, indexes, budget)
            meant = {candidate, *(other for _, other in chain)}
            for preferred in UNUSUAL:
                if cycle or not any(map(_is_special_case, {s.candidate for s in fired} - meant)):
                    break
                graph, _ = input_of(candidate, chain)
                cycle, fired = run_from(candidate, graph, indexes, budget, preferred)
            # The rules of a long run would each start most of it again.
            if len(fired) > _LONG_RUN:
                done.update(step.candidate for step in fired)
            if cycle:
                done.update(step.candidate for step in cycle.steps)
                rules = frozenset(step.candidate.rule for step in cycle.steps)
                if rules not in found:
                    found.add(rules)
                    yield cycle
            if candidate in done:
                break


def _is_special_case(candidate: Candidate) -> bool:
    """Whether it may have fired only because of the type or constant that was chosen."""
    return any(
        isinstance(c, ConstantIs | ImmediateIs | Condition | TypeIs) for c in candidate.checks
    )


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


def report_cycle(listing: Listing, cycle: Cycle) -> Iterator[Diagnostic]:
    steps = cycle.steps
    rules = [step.candidate.rule for step in steps]
    ours = [rule for rule in rules if rule in listing.checked]
    if not ours:
        return
    first = rules.index(min(ours, key=listing.numbers.__getitem__))
    steps, rules = steps[first:] + steps[:first], rules[first:] + rules[:first]
    names = [f"'{rule.name}'" for rule in dict.fromkeys(rules)]
    if len(names) == 1:
        message = f"{names[0]} matches its own result, and rewrites it without end"
    else:
        circle = " -> ".join(rule.name for rule in [*rules, rules[0]])
        message = (
            f"{', '.join(names[:-1])} and {names[-1]} rewrite each other without end: {circle}"
        )

    notes = []
    for step in steps[:_STEPS_SHOWN]:
        candidate = step.candidate
        built = [node.opcode for node in step.built if node.instruction] or ["an existing value"]
        text = f"'{candidate.title}' turns {candidate.root.name} into {' and '.join(built)}"
        notes.append(Note(text, candidate.alternative.root.span))
    notes.append(Note(f"one input that never settles is {in_one_line(cycle.start)}"))
    if passed := [f"'{r.name}'" for r in dict.fromkeys(r for s in steps for r in s.passed)]:
        shown = ", ".join(passed[:3]) + f" and {len(passed) - 3} more" * (len(passed) > 3)
        notes.append(
            Note(f"it ends only if C++ or a predicate lets one of these fire first: {shown}")
        )
    if any(step.is_dead for step in steps):
        notes.append(Note("it goes through dead code, which a pass with ObserverLevel::DCE erases"))
    help = "choose one form as canonical, and rewrite only towards it"
    yield finding("rewrite-cycle", message, rules[0].record, None, notes, help=help)
