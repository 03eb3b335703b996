"""States, as Z3 terms, that the new code's effects refine the old code's."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import z3

from gicomb.smt.machine import Machine, Unsupported, Value
from gicomb.smt.opcodes import refines
from gicomb.smt.terms import FALSE, Bits, Bool, all_of, any_of, both, either, negate
from gicomb.validate.encoding import Encoding
from gicomb.validate.function_pair import Pair, Unproved
from gicomb.validate.value_graph import BYTE, Effect, Hazard, Node

_MOST_CHOICES = 2000


def limit_choices(machine: Machine) -> None:
    """Raises `Unsupported` before the choices explode: reading a value twice doubles its own."""
    if len(machine.choices) > _MOST_CHOICES:
        raise Unsupported("too many values are undefined")


class Side(NamedTuple):
    """The encoding of the old code or of the new, with the machine that makes its choices."""

    encoding: Encoding
    machine: Machine

    def observe(self, node: Node, addresses: Sequence[Bits]) -> list[Value]:
        """Gives what one use of a node sees. For memory, that is the bytes at `addresses`."""
        if node.is_memory:
            return [Value(BYTE, tuple(map(self.encoding.memories[node], addresses)))]
        return [self.machine.read(value) for value in self.encoding.values[node]]

    def reaches(self, point: Effect | Hazard) -> Bool:
        return self.encoding.truth(point.guard)

    def fails(self, hazard: Hazard) -> Bool:
        return both(self.reaches(hazard), self.encoding.undefined_behaviour.get(hazard.node, FALSE))


class Comparison(NamedTuple):
    is_made: Bool
    """The condition that the new code reaches the effect whose argument is compared."""
    label: str
    old: Value
    new: Value


class Goal(NamedTuple):
    holds: Bool
    about: Effect | Hazard
    is_new: bool
    comparisons: Sequence[Comparison] = ()


def any_address(encoding: Encoding) -> Bits:
    return z3.BitVec("some address", encoding.environment.layout.pointer().bits)


def counterparts(effect: Effect, effects: Sequence[Effect]) -> list[Effect]:
    """Gives the effects that an observer cannot tell from this one. No path has two of them."""
    return [other for other in effects if other.key == effect.key]


def roots(pair: Pair, left: Unproved) -> tuple[list[Node], list[Node]]:
    """Gives the old and the new nodes that `goals` needs."""
    olds = [*left.old, *(e for new in left.new for e in counterparts(new, pair.old.effects))]
    news = [*left.new, *(e for old in left.old for e in counterparts(old, pair.new.effects))]
    old, new = ([n for e in side for n in (e.guard, *e.args.values())] for side in (olds, news))
    return old, new + [node for hazard in left.hazards for node in hazard[:2]]


def goals(
    pair: Pair, left: Unproved, old: Side, new: Side, addresses: Sequence[Bits]
) -> Iterator[Goal]:
    """If all the goals hold, both sides have the same effects in the same order."""
    for hazard in left.hazards:
        yield Goal(negate(new.fails(hazard)), hazard, True)
    for effect in left.old:
        ways, comparisons = [], []
        for other in counterparts(effect, pair.new.effects):
            is_made = new.reaches(other)
            compared = [
                Comparison(is_made, label, *values)
                for label, a, b in arguments(effect, other)
                for values in zip(old.observe(a, addresses), new.observe(b, addresses), strict=True)
            ]
            ways.append(both(is_made, all_of(refines(c.new, c.old) for c in compared)))
            comparisons += compared
        yield Goal(either(negate(old.reaches(effect)), *ways), effect, False, comparisons)
    for effect in left.new:
        expected = any_of(map(old.reaches, counterparts(effect, pair.old.effects)))
        yield Goal(either(negate(new.reaches(effect)), expected), effect, True)


def arguments(old: Effect, new: Effect) -> list[tuple[str, Node, Node]]:
    """Pairs the arguments of two effects: a loop's phis by name, and others by position."""
    if old.is_loop_edge:
        return [(label, old.args[label], node) for label, node in new.args.items()]
    return [(*a, b) for a, b in zip(old.args.items(), new.args.values(), strict=True)]
