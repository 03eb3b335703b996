"""Whether one candidate is sure to get as far as its rewrite on every input that another does.

A sketch has one value for all the operands that the matcher calls the same, and for the result of
their def. In MIR, copies and hints may stand between those, and checks differ in which of them they
look through. A def is found past every hint, a scalar constant past none, uses are counted at each
copy, and a hint adds known bits. So what a check finds at one operand says nothing of another.
"""

from collections.abc import Iterator

from gicomb.matcher import checks as c
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.values import Operand
from gicomb.rules.builtins import Asks
from gicomb.simulate.graph import Graph, Node, fact_of, matched_at, value_at
from gicomb.simulate.holds import can_replace

_LIMITS = c.SameBlock | c.Available | c.SimpleAccess | c.SuitsMemory
"""The guards that test what a sketch leaves out: blocks, and memory operands."""


def covers(wide: Candidate, narrow: Candidate, graph: Graph) -> bool:
    """`graph` is the sketch of `narrow`, and the checks of `wide` must hold of it.

    C++, subtarget predicates and the legalizer are left to the caller.
    """
    return can_replace(wide, graph, graph.root) and set(_needs(wide, graph)).issubset(
        _needs(narrow, graph)
    )


def _needs(candidate: Candidate, graph: Graph) -> Iterator[object]:
    """Yields what a candidate requires of its input that the values of a sketch do not show."""
    root = graph.root

    def place(operand: Operand) -> tuple[Node, int]:
        return matched_at(root, operand.instruction), operand.position

    def typed(*operands: Operand) -> Iterator[object]:
        # Only a generic opcode rules out a copy that has a register class and no type.
        for node, position in map(place, operands):
            if node.opcode == "COPY" or not (node.instruction and node.instruction.checked):
                yield c.TypeIs, node, position

    for test in (*candidate.checks, *(guard for guard, _ in candidate.guards)):
        match test:
            case c.IsConstant(operand) | c.FloatIs(operand):
                yield from typed(operand) if value_at(root, operand).is_register else ()
                yield type(test), place(operand)
            case c.TypeIs(operand) | c.ShapeIs(operand):
                yield from typed(operand)
            case c.SameType(operand, other) | c.CanReplace(operand, other):
                yield from typed(operand, other)
            case c.Condition(_, registers) if registers and test.row.asks is not Asks.WIDTH:
                yield fact_of(test, root), *map(place, registers)
            case c.Condition(_, registers):
                yield from typed(*registers)
            case _ if isinstance(test, _LIMITS):
                yield test
