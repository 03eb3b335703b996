"""Whether one candidate is sure to get as far as its rewrite on every input that another does.

A sketch has one value for all the operands that the matcher calls the same, and for the result of
their def. In MIR, copies and hints may stand between those, and checks differ in which of them they
look through. A def is found past every hint, a scalar constant past none, uses are counted at each
copy, and a hint adds known bits. So what a check finds at one operand says nothing of another.
"""

from collections.abc import Iterable, Iterator

from gicomb.matcher import checks as c
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.values import Element, Operand, Pack
from gicomb.rules.builtin_rows import Asks
from gicomb.simulate.facts import fact_of, in_every_lane, in_one_lane
from gicomb.simulate.graph import Graph, Node, matched_at
from gicomb.simulate.holds import can_rewrite

_LIMITS = c.SameBlock | c.Available | c.SimpleAccess | c.SuitsMemory | c.OffsetFits | c.Folds
"""The guards that test what a sketch leaves out: blocks, memory, the layout and exact values."""
_SEARCHES: dict[type, tuple[type, ...]] = {
    c.IsConstant: (c.IsConstant, c.AreConstants),
    c.AreConstants: (c.AreConstants,),
    c.FloatIs: (c.FloatIs,),
    c.IsFloatConstant: (c.FloatIs,),
}
"""The searches for a constant that succeed at an operand if it passes each kind of check."""


def covers(wide: Candidate, narrow: Candidate, graph: Graph) -> bool:
    """`graph` is the sketch of the instance `narrow`, and the checks of `wide` must hold of it.

    C++, subtarget predicates and the legalizer are left to the caller.
    """
    if not can_rewrite(wide, graph, graph.root):
        return False
    asked: list[c.Check | c.Guard] = [guard for guard, _ in wide.guards]
    for check in wide.checks:
        if check not in graph.given:
            asked += [check, *in_one_lane(check)] if isinstance(check, c.InLanes) else [check]
    offered = in_every_lane([*narrow.checks, *(guard for guard, _ in narrow.guards)])
    return set(_needs(asked, graph.root)).issubset(_needs(offered, graph.root))


def _needs(tests: Iterable[c.Check | c.Guard], root: Node) -> Iterator[object]:
    """Yields what some tests require of an input that the values of a sketch do not show."""

    def place(at: Operand | Pack | Element) -> tuple[Node, int]:
        pack = at.pack if isinstance(at, Element) else at
        operand = pack.first if isinstance(pack, Pack) else pack
        return matched_at(root, operand.instruction), operand.position

    def typed(*operands: Operand | Pack | Element) -> Iterator[object]:
        # Only a generic opcode rules out a copy that has a register class and no type.
        for node, position in map(place, operands):
            if node.opcode == "COPY" or not (node.instruction and node.instruction.checked):
                yield c.TypeIs, node, position

    for test in tests:
        match test:
            case c.IsConstant(at) | c.AreConstants(at) | c.FloatIs(at) | c.IsFloatConstant(at):
                node, position = place(at)
                yield from typed(at) if node[position].is_register else ()
                yield from ((kind, node, position) for kind in _SEARCHES[type(test)])
            case c.TypeIs(operand) | c.ShapeIs(operand):
                yield from typed(operand)
            case c.SameType(one, other) | c.CanReplace(one, other):
                yield from typed(one, other)
            case c.InLanes(operands):
                types = frozenset(node[position].type for node, position in map(place, operands))
                yield from [(c.InLanes, types)] * (len(types) > 1)
            case c.Condition(_, registers) if registers and test.row.asks is not Asks.WIDTH:
                yield fact_of(test, root) or test.name, *map(place, registers)
            case c.Condition(_, registers):
                yield from typed(*registers)
            case _ if isinstance(test, _LIMITS):
                yield test
