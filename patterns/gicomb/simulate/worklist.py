"""Runs rules on a concrete input as LLVM's combiner does, to see whether they ever stop.

The combiner tries each instruction from the top. What a rewrite builds or changes is tried next,
the last first. Then there are two modes:

- Fixed point, LLVM's default: if anything fired, it erases what is dead and starts again.
- Single pass, which most targets use: each firing at once erases what it left dead, and has the
  neighbours of the change tried again. The function is gone over only once.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import NamedTuple

from gicomb.matcher.candidate import Candidate
from gicomb.matcher.checks import FindsOpcode, UserPredicate
from gicomb.mir.function import Instruction
from gicomb.rules.rule import Rule
from gicomb.simulate.budget import Budget
from gicomb.simulate.constants import literal_of
from gicomb.simulate.example import Names, as_mir, assumptions
from gicomb.simulate.graph import Conflict, Graph, Node, Value, matched_at
from gicomb.simulate.holds import can_rewrite, has_code, matches
from gicomb.simulate.index import Index
from gicomb.simulate.rewriting import Rewriting
from gicomb.simulate.unknowns import Undecided
from gicomb.simulate.witness import close
from gicomb.target.fields import is_set
from gicomb.target.llt import LLT
from gicomb.target.target import Predicate

_MOST_STEPS = 300
_MOST_INSTRUCTIONS = 600
_PERIODS = 3


class Step(NamedTuple):
    candidate: Candidate
    matched: list[Node]
    built: list[Node]
    literals: tuple[object, ...]
    """The constant values of the operands of the matched instructions."""
    passed: list[Rule]
    """Rules that matched and were tried first. Their C++ or predicates are taken to say no."""
    needs_plain_builder: bool
    """Whether a builder with CSE might have folded a new instruction, or reused an old one."""


class Cycle(NamedTuple):
    start: list[Instruction]
    """The input, as MIR."""
    steps: list[Step]
    """The steps that repeat for ever."""
    single_pass: bool
    """The mode in which they do."""
    assumed: list[str]
    """What the target, the analyses and the rest of the function were taken to say, in words."""
    in_both_modes: bool = False
    """Whether the other mode does not stop on this input either."""


def run_from(
    candidate: Candidate,
    graph: Graph,
    indexes: Mapping[str, Index],
    budget: Budget,
    preferred: tuple[LLT, int] | None = None,
    single_pass: bool = False,
) -> tuple[Cycle | None, list[Step]]:
    """Runs the rules on one of a graph's inputs. Gives the cycle, if any, and all the steps."""
    steps: list[Step] = []
    with suppress(Conflict, Undecided):
        close(graph, preferred)
        root = graph.root
        if matches(candidate, graph, root) and can_rewrite(candidate, graph, root):
            names = Names()
            start = as_mir(graph, names)
            simulation = Simulation(graph, indexes, candidate.rule.predicates, budget)
            steps = simulation.steps
            if period := simulation.run(single_pass):
                return Cycle(start, period, single_pass, assumptions(graph, names)), steps
    return None, steps


class Simulation:
    def __init__(
        self,
        graph: Graph,
        indexes: Mapping[str, Index],
        predicates: Collection[Predicate],
        budget: Budget,
    ) -> None:
        assert graph.program is not None
        self._graph, self._indexes, self._predicates = graph, indexes, predicates
        self._program, self._budget = graph.program, budget
        self._changed: set[Node] = set()
        self._seen: dict[Candidate, list[int]] = {}
        self.steps: list[Step] = []
        self.has_settled = False
        """Whether the run has ended because no rule fires any more."""
        self.may_go_on = False
        """Whether C++ or a predicate was taken to refuse an instruction that a rewrite changed."""

    def run(self, single_pass: bool = False) -> list[Step] | None:
        """Gives the steps that repeat for ever, if there are any. May raise `Undecided`."""
        waiting: dict[Node, None] = {}
        start = -1
        while len(self.steps) < _MOST_STEPS and len(self._program) < _MOST_INSTRUCTIONS:
            if not waiting:
                self._program[:] = self._live()
                if start == len(self.steps) or (single_pass and start >= 0) or not self._program:
                    self.has_settled = True
                    break
                start, waiting = len(self.steps), dict.fromkeys(reversed(self._program))
            node, _ = waiting.popitem()
            if node.opcode in self._indexes:
                touched = self._try(node)
                if touched is None:
                    continue
                if single_pass:
                    touched = self._follow_up(node, touched)
                    waiting = dict.fromkeys(filter(set(self._program).__contains__, waiting))
                waiting.update(dict.fromkeys(touched))
                if period := self._period():
                    return self.steps[-period:]
        return None

    def _follow_up(self, root: Node, touched: list[Node]) -> list[Node]:
        """Erases what a firing left dead. Gives what a single pass then adds to its worklist."""
        live = self._live()
        alive = set(live)
        dead = [node for node in reversed(self._program) if node not in alive]
        self._program[:] = live
        users: dict[Value, dict[Node, None]] = defaultdict(dict)
        for node in live:
            for value in node.uses:
                users[value][node] = None
        added: list[Node] = []
        for node in filter(alive.__contains__, reversed(touched)):
            added += [*(user for value in node.results for user in users[value]), node]
        # An instruction that has lost a use may now match, and so may its one remaining user.
        sources = {value: node for node in live for value in node.results}
        changed = (node for node in touched if node not in self.steps[-1].built)
        lost = dict.fromkeys(value for node in (*changed, root, *dead) for value in node.uses)
        for value in filter(sources.__contains__, reversed(lost)):
            added += [*users[value]] * (len(users[value]) == 1) + [sources[value]]
        return added

    def _try(self, node: Node) -> list[Node] | None:
        """Fires the first rule that applies. Gives the instructions that are new or changed."""
        graph, index = self._graph, self._indexes[node.opcode]
        passed: list[Rule] = []
        for candidate in index.matching(graph, node, index.everything, self._budget):
            if can_rewrite(candidate, graph, node):
                if fires_with(candidate, self._predicates):
                    return self._fire(candidate, node, passed)
                if _is_enabled(candidate, self._predicates) and cannot_refuse(candidate):
                    raise Undecided
                passed.append(candidate.rule)
                self.may_go_on |= node in self._changed
        return None

    def _fire(self, candidate: Candidate, root: Node, passed: list[Rule]) -> list[Node]:
        graph, program = self._graph, self._program
        paths = (check.instruction for check in candidate.checks if isinstance(check, FindsOpcode))
        matched = [root, *(matched_at(root, path, graph) for path in paths if path)]
        if any(map(_may_be_unsafe_to_fold, matched[1:])):
            raise Undecided
        literals = tuple(literal_of(value, graph) for node in matched for value in node.uses)
        rewriting = Rewriting(candidate, graph, root)
        may_reuse = candidate.rewrite.reuses and any(map(self._may_reuse, rewriting.built))
        place, touched = program.index(root), list(rewriting.built)
        program[place : place + 1] = rewriting.built
        graph.outputs = [rewriting.replaced.get(value, value) for value in graph.outputs]
        rebuilt = {value for node in rewriting.built for value in node.results}
        for user in program[place + len(rewriting.built) :]:
            for position, value in enumerate(user):
                if new := rewriting.replaced.get(value):
                    user.replace(position, new)
                    self._changed.add(user)
                    touched += [] if new in rebuilt else [user]
        self._changed.update(rewriting.built)
        self._seen.setdefault(candidate, []).append(len(self.steps))
        self.steps.append(Step(candidate, matched, rewriting.built, literals, passed, may_reuse))
        return touched

    def _may_reuse(self, new: Node) -> bool:
        """Whether all of a new instruction's registers are constants, or an old one is like it."""
        if not new.instruction or not (registers := [v for v in new.uses if v.is_register]):
            return False
        alike = (old for old in self._program if old.opcode == new.opcode)
        return all(literal_of(value, self._graph) is not None for value in registers) or any(
            [value for value in old.uses if value.is_register] == registers for old in alike
        )

    def _live(self) -> list[Node]:
        used, live = set(self._graph.outputs), []
        for node in reversed(self._program):
            if not node.defs or not used.isdisjoint(node.results):
                used.update(node.uses)
                live.append(node)
        return live[::-1]

    def _period(self) -> int | None:
        """The length of the last steps, if they have repeated and feed on their own results.

        A run that ends may repeat itself for long, but only by reaching instructions that it had
        not matched before, or by counting a constant down.
        """
        steps = self.steps
        *before, last = self._seen[steps[-1].candidate][-9:]
        for period in (last - earlier for earlier in reversed(before)):
            recent = steps[-_PERIODS * period :]
            pairs = list(zip(recent, recent[period:], strict=False))
            if len(recent) < _PERIODS * period or any(
                a.candidate is not b.candidate for a, b in pairs
            ):
                continue
            known = {node for step in recent[period:] for node in step.built}
            known.update(node for step in recent[period : 2 * period] for node in step.matched)
            if not all(node in known for step in recent[2 * period :] for node in step.matched):
                continue
            indexes = (self._indexes.get(node.opcode) for step in recent for node in step.built)
            if all(a.literals == b.literals for a, b in pairs) or not any(
                index and index.tests_values for index in indexes
            ):
                return period
        return None


def fires_with(candidate: Candidate, predicates: Collection[Predicate]) -> bool:
    """Whether a run fires a candidate that matches, on a subtarget with just these predicates."""
    return _is_enabled(candidate, predicates) and not has_code(candidate)


def _is_enabled(candidate: Candidate, predicates: Collection[Predicate]) -> bool:
    return all(each in predicates for each in candidate.rule.predicates)


def cannot_refuse(candidate: Candidate) -> bool:
    """Whether all of a candidate's C++ is an apply with no `return`."""
    code = candidate.rewrite.match_code + candidate.rewrite.apply_code
    texts = (piece for each in code for piece in each.pieces if isinstance(piece, str))
    guarded = any(isinstance(guard, UserPredicate) for guard, _ in candidate.guards)
    return not guarded and not any(re.search(r"\breturn\b", text) for text in texts)


def _may_be_unsafe_to_fold(node: Node) -> bool:
    instruction = node.instruction
    return instruction is not None and (
        instruction.accesses_memory
        or any(is_set(instruction.record, f) for f in ("hasSideEffects", "mayRaiseFPException"))
    )
