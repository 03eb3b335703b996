"""Renders the decision tree of one root opcode."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import Any, NamedTuple

from gicomb.codegen.environment import comment
from gicomb.codegen.expressions import Expressions
from gicomb.codegen.functions import Call, Functions
from gicomb.matcher.actions import Rewrite
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.checks import (
    AreConstants,
    Check,
    Condition,
    Either,
    FindsOpcode,
    Guard,
    InElements,
    InLanes,
    IsConstant,
    IsFloatConstant,
    OperandCount,
    TypeExists,
    TypeIs,
    UserPredicate,
)
from gicomb.matcher.tree import Attempt, Node, Switch, Test
from gicomb.matcher.values import ROOT
from gicomb.rules.rule import Rule

_Quick = FindsOpcode | IsConstant | AreConstants | IsFloatConstant | OperandCount
"""The checks that most instructions fail, and that take less code than they would save time."""
_Computing = Condition | Either | InLanes | InElements | TypeExists
_FEWEST_OUT_OF_LINE = 3
"""Fewer tests than this take less code than a function does."""


class Gate(NamedTuple):
    """The tests that enable a rule, which all of its candidates share."""

    number: int
    place: str
    features: tuple[str, ...]
    """The members that say whether the subtarget has its predicates."""


class Context(NamedTuple):
    """What the trees of one combiner have in common."""

    cxx: Expressions
    statements: dict[str, Any]
    functions: Functions
    gates: dict[Rule, Gate]
    shared: set[Rule]
    """The rules whose candidates are tried by functions, as each stands in several trees."""
    calls: dict[object, tuple[Call, bool]]
    """The call for each of their lowered forms, and whether that runs any C++ of the user's."""


def rules_with_root_sets(trees: Iterable[list[Node]]) -> set[Rule]:
    """Finds the rules with patterns of which one lowered form serves several root opcodes."""
    candidates = [each for nodes in trees for each in _candidates(nodes) if each.matched]
    uses = Counter(id(each.rewrite) for each in candidates)
    return {each.rule for each in candidates if uses[id(each.rewrite)] > 1}


def _candidates(nodes: list[Node]) -> Iterator[Candidate]:
    for node in nodes:
        if isinstance(node, Attempt):
            yield node.candidate
        else:
            for body in node.cases.values() if isinstance(node, Switch) else [node.body]:
                yield from _candidates(body)


class TreeWriter:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.render = context.cxx.render
        self.locals: list[str] = []
        """The declarations that the tree needs, beyond those of its lookups."""
        self.runs_user_code = False

    def block(self, nodes: list[Node], pad: str, found: set[object]) -> str:
        """Renders nodes in turn. `found` has the lookups that every path to them has made."""
        found, parts = set(found), []
        for node in nodes:
            match node:
                case Attempt():
                    parts.append(self._attempt(node, pad, set(found)))
                case Test(checks, body):
                    inside = set(found)
                    conditions = self.conditions(checks, inside)
                    test = self.context.statements["test"]
                    parts.append(test(pad, conditions, self.block(body, pad + "  ", inside)))
                case Switch():
                    parts.append(self._switch(node, pad, found))
            # Whatever happens in a node, its first check is made.
            if not isinstance(node, Switch) and node.checks:
                self._look_up(node.checks[0], found)
        return "\n".join(parts)

    def _look_up(self, check: Check, found: set[object]) -> bool | None:
        """Records a check's lookup. Returns whether it was made before, or None if it has none."""
        key = check.instruction if isinstance(check, FindsOpcode) else check
        if key == ROOT or (key is check and not isinstance(check, IsConstant)):
            return None
        if key in found:
            return True
        found.add(key)
        return False

    def conditions(self, checks: Iterable[Check], found: set[object]) -> list[str]:
        return [
            self.render(check)
            if (made := self._look_up(check, found)) is None
            else self.render(check, made)
            for check in checks
        ]

    def _switch(self, node: Switch, pad: str, found: set[object]) -> str:
        first = next(iter(node.cases))
        tested = self.render(first, self._look_up(first, found), part="_subject")
        cases = [
            (self.render(check, part="_label"), self.block(body, pad + "  ", found))
            for check, body in node.cases.items()
        ]
        macro = self.context.statements["type_switch" if isinstance(first, TypeIs) else "switch"]
        return str(macro(pad, tested, cases))

    def _attempt(self, node: Attempt, pad: str, found: set[object]) -> str:
        candidate = node.candidate
        checks, tail = self.tests(node, found)
        gate, attempt = self.context.gates[candidate.rule], self.context.statements["attempt"]
        title = comment(candidate.title)
        return str(attempt(pad, title, checks, gate, self.is_gated(candidate), tail))

    def tests(self, node: Attempt, found: set[object]) -> tuple[list[str], list[str]]:
        """Gives the tests that come before a rule's `Gate`, and those that come after it."""
        checks, candidate = node
        if candidate.rule in self.context.shared:
            quick = [check for check in checks[:1] if isinstance(check, _Quick)]
            return self.conditions(quick, found), [self._shared(candidate)]
        # The builder's work dwarfs the last tests of a rule that reuses, so they go out of line.
        if candidate.rewrite.reuses and not _has_code(candidate):
            early = [*takewhile(_is_plain, checks)] if len(candidate.matched) > 1 else checks
            if len(checks) - len(early) + len(candidate.guards) >= _FEWEST_OUT_OF_LINE:
                first = self.conditions(early, found)
                call = self._function(candidate, checks[len(early) :], found, is_rare=True)
                return first, [self.render(call)]
        return self.inline_tests(node, found)

    def inline_tests(self, node: Attempt, found: set[object]) -> tuple[list[str], list[str]]:
        return self.conditions(node.checks, found), self.tail(node.candidate, found)

    def _shared(self, candidate: Candidate) -> str:
        """Calls the one function that makes all of a candidate's tests, in every tree."""
        calls = self.context.calls
        key = id(candidate.checks), id(candidate.guards), id(candidate.rewrite)
        if key not in calls:
            is_rare = candidate.rewrite.reuses and len(candidate.matched) > 1
            call = self._function(candidate, candidate.checks, None, is_rare)
            calls[key] = call, _has_code(candidate)
        self.runs_user_code |= calls[key][1]
        return self.render(calls[key][0])

    def _function(
        self,
        candidate: Candidate,
        checks: Iterable[Check],
        found: set[object] | None,
        is_rare: bool,
    ) -> Call:
        """With no lookups `found`, the function makes them all itself."""
        starts_afresh, found = found is None, found or set()
        with self.context.cxx.function() as needs:
            tests = [*self.conditions(checks, found), *self.tail(candidate, found)]
        return self.context.functions.attempt(candidate, tests, needs, starts_afresh, is_rare)

    def is_gated(self, candidate: Candidate) -> bool:
        """Whether the rule's `Gate` is tested between this candidate's checks and its guards."""
        return True

    def tail(self, candidate: Candidate, found: set[object]) -> list[str]:
        guards = [self.guard(guard, candidate) for guard, _ in candidate.guards]
        return [*guards, self.rewrite(candidate.rewrite, candidate)]

    def guard(self, guard: Guard, candidate: Candidate) -> str:
        if not isinstance(guard, UserPredicate):
            return self.render(guard)
        self.runs_user_code = True
        return self.context.functions.call(guard.code, candidate)

    def rewrite(self, rewrite: Rewrite, candidate: Candidate) -> str:
        self.runs_user_code |= bool(rewrite.match_code or rewrite.apply_code)
        return self.context.functions.call(rewrite, candidate)


def _is_plain(check: Check) -> bool:
    return not isinstance(check, _Computing)


def _has_code(candidate: Candidate) -> bool:
    rewrite, guards = candidate.rewrite, candidate.guards
    is_guarded = any(isinstance(guard, UserPredicate) for guard, _ in guards)
    return is_guarded or bool(rewrite.match_code or rewrite.apply_code)
