"""Finds rules that rewrite each other, or themselves, without end.

A rule is only ever blamed once it has been run on an input and seen to go round. The inputs that
are tried are its most general one, and that narrowed so that another rule matches what it builds.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import groupby, islice
from typing import NamedTuple

from gicomb.lint.findings import finding
from gicomb.lint.graph import Conflict, Graph, Node, unify
from gicomb.lint.holds import Undecided, can_replace, has_code, matches
from gicomb.lint.index import Index
from gicomb.lint.listing import Listing
from gicomb.lint.printer import as_mir, in_one_line
from gicomb.lint.rewriting import Rewriting
from gicomb.lint.simulate import Simulation, Step
from gicomb.lint.sketch import sketch
from gicomb.lint.witness import close
from gicomb.matcher.actions import Build, BuildConstant
from gicomb.matcher.candidate import Candidate
from gicomb.source.diagnostics import Diagnostic, Note

_STARTS = 32
"""How many candidates of one rule start a run."""
_SPLATS = ("G_BUILD_VECTOR", "G_SPLAT_VECTOR")
_TRIED = 4
_LONG_RUN = 16
_STEPS_SHOWN = 12


class Cycle(NamedTuple):
    start: list[str]
    """The input, as MIR."""
    steps: list[Step]


def find_cycles(listing: Listing) -> Iterator[Cycle]:
    suspects = suspects_of(listing.ordered)
    if not any(candidate.rule in listing.checked for candidate in suspects):
        return
    indexes = listing.indexes
    followers = {o: i.where(c in suspects for c in i.candidates) for o, i in indexes.items()}
    done: set[Candidate] = set()
    found = set()
    by_rule = groupby(sorted(suspects, key=lambda c: listing.numbers[c.rule]), lambda c: c.rule)
    for candidate in (c for _, own in by_rule for c in islice(own, _STARTS)):
        listing.checkpoint()
        for graph in () if candidate in done else _inputs(candidate, indexes, followers):
            cycle, fired = run_from(candidate, graph, indexes)
            # The rules of a long run would each start most of it again.
            if len(fired) > _LONG_RUN:
                done.update(step.candidate for step in fired)
            if cycle:
                done.update(step.candidate for step in cycle.steps)
                rules = frozenset(step.candidate.rule for step in cycle.steps)
                if rules not in found:
                    found.add(rules)
                    yield cycle
            if candidate in done or not fired:
                break


def suspects_of(ordered: Mapping[str, list[Candidate]]) -> dict[Candidate, None]:
    """The candidates with no C++ whose root opcode comes back from one that they build.

    Each firing erases its root, so an endless run must keep building roots of this kind.
    """
    builds = {
        candidate: _opcodes_built(candidate)
        for candidates in ordered.values()
        for candidate in candidates
        if not has_code(candidate) and not candidate.alternative.impossible
    }
    leads_to: dict[str, set[str]] = {}
    for candidate, opcodes in builds.items():
        leads_to.setdefault(candidate.root.opcode, set()).update(opcodes)
    reached = {}
    for opcode in leads_to:
        pending, seen = [opcode], {opcode}
        for each in pending:
            new = leads_to.get(each, seen) - seen
            seen |= new
            pending += new
        reached[opcode] = seen
    return {
        candidate: None
        for candidate, opcodes in builds.items()
        if any(candidate.root.opcode in reached.get(opcode, ()) for opcode in opcodes)
    }


def _opcodes_built(candidate: Candidate) -> set[str]:
    opcodes = set()
    for action in candidate.rewrite.actions:
        if isinstance(action, Build):
            opcodes.add(action.instruction.opcode)
        elif isinstance(action, BuildConstant):
            opcodes |= {"G_FCONSTANT" if action.is_float else "G_CONSTANT", *_SPLATS}
    return opcodes


def _inputs(
    candidate: Candidate, indexes: Mapping[str, Index], suspects: Mapping[str, int]
) -> Iterator[Graph]:
    """Those that are worth a run. Some rule of a cycle leaves as much as it matches, and only such
    a rule's input is narrowed."""
    try:
        graph = sketch(candidate)
        built = Rewriting(candidate, graph, graph.root).built
    except (Conflict, Undecided):
        return
    following = []
    for place, node in enumerate(built if _size(built) >= len(candidate.matched) else ()):
        if index := indexes.get(node.opcode):
            likely = islice(index.each(index.possible(graph, node, suspects[node.opcode])), _TRIED)
            following += [(place, other) for other in likely if not matches(other, graph, node)]
    if _go_on(graph, built, indexes):
        yield graph
    for place, other in following[-_TRIED:]:
        with suppress(Conflict, Undecided):
            graph = sketch(candidate)
            node = Rewriting(candidate, graph, graph.root).built[place]
            unify(node, sketch(other).root)
            if _go_on(graph, Rewriting(other, graph, node.find()).built, indexes):
                yield graph


def _size(built: list[Node]) -> int:
    """How many instructions these are, with the matched ones that they still use."""
    found = dict.fromkeys(built)
    pending = list(found)
    for node in pending:
        new = [v.source for v in node.uses if v.source and v.source not in found]
        found.update(dict.fromkeys(new))
        pending += new
    return len(found)


def _go_on(graph: Graph, built: list[Node], indexes: Mapping[str, Index]) -> bool:
    """Whether a rule may fire on one of these new instructions."""
    return any(
        node.opcode == "COPY" or (node.opcode in indexes and indexes[node.opcode].fits(graph, node))
        for node in built
    )


def run_from(
    candidate: Candidate, graph: Graph, indexes: Mapping[str, Index]
) -> tuple[Cycle | None, list[Step]]:
    """Runs the rules on one of a graph's inputs. Gives the cycle, if any, and all the steps."""
    steps: list[Step] = []
    with suppress(Conflict, Undecided):
        close(graph)
        root = graph.root
        if matches(candidate, graph, root) and can_replace(candidate, graph, root):
            start = as_mir(graph)
            simulation = Simulation(graph, indexes, candidate.rule.predicates)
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
