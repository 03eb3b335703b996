"""Chooses one plain shape of a candidate: a member of each set, a case of each `Either`, and so on.

What the shape cannot show, such as a condition on its constants, is left as a wish.
"""

from functools import lru_cache
from itertools import count, product
from typing import NamedTuple

import attrs

from gicomb.fuzz.draws import Draws
from gicomb.matcher import checks as c
from gicomb.matcher.actions import Rewrite
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.instances import instances, needs_unrolling, unrolled
from gicomb.matcher.lowered import outlines, without_source
from gicomb.matcher.values import Operand
from gicomb.simulate.graph import Node, Value, node_at
from gicomb.simulate.sketch import sketch
from gicomb.simulate.variants import with_case
from gicomb.simulate.witness import in_order
from gicomb.source.files import Span

_PACK_LENGTHS = (2, 4, 2, 3, 8)
_MISSES = 0.08
"""The share of the inputs that have something which the rule asks them not to have."""
_WISHES = c.Condition | c.Either | c.InLanes | c.InElements | c.TypeExists
_NO_REWRITE = Rewrite((), (), (), (), True)


class Shape(NamedTuple):
    nodes: list[Node]
    """The instructions that the rule matches. The root is the last."""
    wishes: list[c.Check]
    uneven: set[Value]
    """The constants whose lanes may differ."""
    floats: dict[Value, bool]
    """The float constants, each with whether it must be a NaN."""

    def value_at(self, operand: Operand) -> Value | None:
        """Finds an operand, unless it is on an instruction that only a wish speaks of."""
        node = node_at(self.nodes[-1], operand.instruction)
        return node[operand.position] if node and operand.position < len(node) else None


def draw_shape(candidate: Candidate, draws: Draws) -> Shape:
    """Raises `Unfit` or `Conflict` if no input has the shape that was drawn."""
    may_miss = True
    for step in count():
        groups = _narrower(candidate)
        if groups is None and may_miss:
            may_miss, misses = False, _misses(candidate)
            groups = [misses] if misses and draws.chance("shape/miss", _MISSES) else None
        if groups is None:
            break
        candidate = draws.pick(f"shape/{step}/member", draws.pick(f"shape/{step}/group", groups))
    return _shape(candidate)


@lru_cache(maxsize=1 << 10)
def _narrower(candidate: Candidate) -> list[list[Candidate]] | None:
    """Gives the candidates that one more choice leads to, in groups that are equally likely."""
    chosen = list(instances(candidate))
    if [each.checks for each in chosen] != [candidate.checks]:
        return [chosen]
    if needs_unrolling(chosen[0]) and (groups := _with_counts(chosen[0])) is not None:
        return groups
    for check in candidate.checks:
        if isinstance(check, c.Either) and not check.negated:
            return [[with_case(candidate, check, case) for case in check.cases]]
    return None


def _with_counts(candidate: Candidate) -> list[list[Candidate]] | None:
    """Unrolls the packs, with a group for each choice of lengths. None means that none unrolls."""
    options = {}
    for path, (instruction, fewest, most, _) in outlines(without_source(candidate)).items():
        counts = (max(fewest, instruction.arity - 1 + n) for n in _PACK_LENGTHS)
        options[path] = [fewest] if fewest == most else [min(n, most or n) for n in counts]
    made = {
        counts: list(unrolled(candidate, dict(zip(options, counts, strict=True))))
        for counts in {*product(*options.values())}
    }
    groups = [made[counts] for counts in product(*options.values()) if made[counts]]
    is_stuck = groups and all(each.checks == candidate.checks for group in groups for each in group)
    return None if is_stuck and needs_unrolling(groups[0][0]) else groups


@lru_cache(maxsize=1 << 10)
def _misses(candidate: Candidate) -> list[Candidate]:
    """Gives a candidate for each thing that a `not` forbids, which asks for that thing instead."""
    negated = (check for check in candidate.checks if isinstance(check, c.Either))
    return [with_case(candidate, check, case) for check in negated for case in check.cases]


@lru_cache(maxsize=1 << 10)
def _shape(candidate: Candidate) -> Shape:
    """The inputs of one shape share its graph, since nothing here changes that."""
    sketched: dict[c.Check, Span] = {
        c.IsConstant(check.operand) if isinstance(check, c.AreConstants) else check: span
        for check, span in candidate.checks.items()
        if not isinstance(check, _WISHES | c.IsFloatConstant)
    }
    guards = [each for each in candidate.guards if isinstance(each[0], c.CanReplace)]
    graph = sketch(attrs.evolve(candidate, checks=sketched, guards=guards, rewrite=_NO_REWRITE))
    shape = Shape(in_order(graph.root), [], set(), {})
    for check in candidate.checks:
        match check:
            case c.AreConstants(operand) if value := shape.value_at(operand):
                shape.uneven.add(value)
            case c.IsFloatConstant(operand, is_nan) if value := shape.value_at(operand):
                shape.floats[value] = is_nan or shape.floats.get(value, False)
            case _ if isinstance(check, _WISHES):
                shape.wishes.append(check)
    return shape
