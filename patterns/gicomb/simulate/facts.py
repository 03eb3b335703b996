"""Conditions restated on the values of an open graph, so that those of two rules compare."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from gicomb.matcher import checks as c
from gicomb.matcher.reads import reads
from gicomb.matcher.values import Computed, Constant, Operand, Pack
from gicomb.rules.builtin_rows import Reads
from gicomb.simulate.graph import Graph, Node, Value, value_at

LOGIC = c.Either | c.InLanes | c.InElements
"""The checks that hold others."""
_PLAIN = (Reads.VALUES, Reads.OWN_WIDTH, Reads.NAMED_VALUE, Reads.NAMED_WIDTH)

Term: TypeAlias = "int | Value | tuple[str, tuple[Term, ...]]"
"""A `Constant` with a value in place of each operand. A tuple is an operator and its arguments."""


class Fact(NamedTuple):
    """A `Condition`, on the values of a graph."""

    name: str
    registers: tuple[Value, ...]
    constants: tuple[Term, ...]
    width: tuple[Value, ...]


class _NoFact(Exception):
    pass


def fact_of(check: object, root: Node) -> Fact | None:
    """Restates a condition, if it is on the graph's registers, constants and widths alone."""
    if not isinstance(check, c.Condition) or check.types or check.subject is not None:
        return None

    def at(operand: Operand) -> Value:
        if (value := value_at(root, operand)) is None:
            raise _NoFact
        return value

    def term_of(constant: Constant) -> Term:
        match constant:
            case int():
                return constant
            case Operand():
                return at(constant)
            case Computed(name, args) if constant.row.reads in _PLAIN:
                return name, tuple(map(term_of, args))
        raise _NoFact

    try:
        registers, width = tuple(map(at, check.registers)), tuple(map(at, check.width))
        return Fact(check.name, registers, tuple(map(term_of, check.constants)), width)
    except _NoFact:
        return None


def in_every_lane(checks: Iterable[c.Check | c.Guard]) -> Iterator[c.Check | c.Guard]:
    """Yields the checks, each followed by those that it asks of every lane."""
    for check in checks:
        yield check
        if isinstance(check, c.InLanes) and not check.some:
            yield from in_one_lane(check)


def in_one_lane(lanes: c.InLanes) -> tuple[c.Check, ...]:
    """Gives the checks for a lane. That a lane is a constant does not make its vector a splat."""

    def within(checks: tuple[c.Check, ...]) -> tuple[c.Check, ...]:
        return tuple(
            c.Either(tuple(map(within, k.cases)), k.negated) if isinstance(k, c.Either) else k
            for k in checks
            if not (isinstance(k, c.IsConstant) and k.operand in lanes.operands)
        )

    return within(lanes.checks)


def outline(condition: c.Condition) -> object:
    """Returns a condition without its operands."""

    def without_operands(term: object) -> object:
        if isinstance(term, tuple) and not isinstance(term, Operand):
            return tuple(map(without_operands, term))
        return term if isinstance(term, int | str) else None

    return condition.name, without_operands(condition.constants)


def values_of(check: c.Check | c.Guard, root: Node, graph: Graph | None = None) -> list[Value]:
    """Lists the values of a graph that a check reads. A pack counts as its first."""
    places = (read for read in reads(check) if isinstance(read, Operand | Pack))
    found = (value_at(root, p.first if isinstance(p, Pack) else p, graph) for p in places)
    return [value for value in found if value]
