"""Arranges ordered candidates as a decision tree.

The nodes of a list are tried in turn until a candidate fires. Only consecutive candidates share a
check, so their order is kept, except between the cases of a switch, which exclude each other.
"""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from gicomb.matcher.candidate import Candidate
from gicomb.matcher.checks import Check, subject
from gicomb.target.instructions import Instruction

_MAX_DEPTH = 48
"""Deeper nodes share no checks, which keeps the C++ within compilers' limits on nesting."""


class Attempt(NamedTuple):
    """If the checks that are left hold and the rule is enabled, runs its guards and its rewrite."""

    checks: tuple[Check, ...]
    candidate: Candidate


class Test(NamedTuple):
    """Tries `body` if all the checks hold."""

    checks: tuple[Check, ...]
    body: "list[Node]"


class Switch(NamedTuple):
    """Tries the body of the check that holds, if one does. The checks have one subject."""

    cases: "dict[Check, list[Node]]"


Node: TypeAlias = Attempt | Test | Switch


class _Pending(NamedTuple):
    checks: dict[object, Check]
    """The candidate's checks that no enclosing node has made, keyed by subject."""
    candidate: Candidate


def build_trees(ordered: Iterable[list[Candidate]]) -> dict[Instruction, list[Node]]:
    """Builds a tree for the candidates of each root opcode."""
    return {candidates[0].root: build_tree(candidates) for candidates in ordered}


def build_tree(candidates: list[Candidate]) -> list[Node]:
    """Builds the tree for the candidates of one root opcode."""
    pending = []
    for candidate in candidates:
        checks: dict[object, Check] = {}
        for check in candidate.checks:
            key = subject(check)
            checks[check if key in checks else key] = check
        pending.append(_Pending(checks, candidate))
    return _arrange(pending, 0)


def _arrange(pending: list[_Pending], depth: int) -> list[Node]:
    """Splits the candidates into runs that share the next check of the run's first.

    That check may be evaluated here, since all before it in that candidate hold. So it is safe to
    make for the others too, wherever it comes in their lists.
    """
    nodes: list[Node] = []
    start = 0
    while start < len(pending):
        checks, candidate = pending[start]
        key, end = next(iter(checks), None), start + 1
        while end < len(pending) and key in pending[end].checks and depth < _MAX_DEPTH:
            end += 1
        if end == start + 1:
            nodes.append(Attempt(tuple(checks.values()), candidate))
        else:
            nodes.append(_share(pending[start:end], key, depth + 1))
        start = end
    return nodes


def _share(run: list[_Pending], key: object, depth: int) -> Node:
    cases: dict[Check, list[_Pending]] = {}
    for item in run:
        cases.setdefault(item.checks.pop(key), []).append(item)
    if len(cases) > 1:
        return Switch({check: _arrange(items, depth) for check, items in cases.items()})
    shared = list(cases)
    for following, check in list(run[0].checks.items()):
        if any(item.checks.get(following) != check for item in run):
            break
        shared.append(check)
        for item in run:
            del item.checks[following]
    return Test(tuple(shared), _arrange(run, depth))
