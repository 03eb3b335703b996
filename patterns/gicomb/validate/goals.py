"""What it means for new effects to refine old ones, as terms."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import z3

from gicomb.smt.opcodes import Machine, Value, refines
from gicomb.smt.terms import FALSE, Bits, Bool, all_of, any_of, both, either, negate
from gicomb.validate.encoding import Encoding
from gicomb.validate.function_pair import Open, Pair
from gicomb.validate.value_graph import BYTE, Effect, Hazard, Node


class Side(NamedTuple):
    """The old code or the new."""

    encoding: Encoding
    machine: Machine

    def observe(self, node: Node, addresses: Sequence[Bits]) -> list[Value]:
        """Memory is seen at `addresses`."""
        if node.is_memory:
            return [Value(BYTE, tuple(map(self.encoding.memories[node], addresses)))]
        return [self.machine.read(value) for value in self.encoding.values[node]]

    def reaches(self, point: Effect | Hazard) -> Bool:
        return self.encoding.truth(point.guard)

    def fails(self, hazard: Hazard) -> Bool:
        return both(self.reaches(hazard), self.encoding.undefined_behaviour.get(hazard.node, FALSE))


class Comparison(NamedTuple):
    label: str
    old: Value
    new: Value


class Goal(NamedTuple):
    holds: Bool
    about: Effect | Hazard
    is_new: bool
    comparisons: Sequence[tuple[Bool, Comparison]] = ()
    """Each with when the new code is there to be compared."""


def any_address(encoding: Encoding) -> Bits:
    return z3.BitVec("some address", encoding.environment.layout.pointer().bits)


def counterparts(effect: Effect, effects: Sequence[Effect]) -> list[Effect]:
    """No path has two of them. Which block an effect is in cannot be seen from outside."""
    return [other for other in effects if other.key == effect.key]


def roots(pair: Pair, left: Open) -> tuple[list[Node], list[Node]]:
    """The old and the new nodes that `goals` needs."""
    olds = [*left.old, *(e for new in left.new for e in counterparts(new, pair.old.effects))]
    news = [*left.new, *(e for old in left.old for e in counterparts(old, pair.new.effects))]
    old, new = ([n for e in side for n in (e.guard, *e.args.values())] for side in (olds, news))
    return old, new + [node for hazard in left.hazards for node in hazard[:2]]


def goals(
    pair: Pair, left: Open, old: Side, new: Side, addresses: Sequence[Bits]
) -> Iterator[Goal]:
    """If all hold, the two sides have the same effects, turn for turn, or the old one fails."""
    for hazard in left.hazards:
        yield Goal(negate(new.fails(hazard)), hazard, True)
    for effect in left.old:
        ways, comparisons = [], []
        for other in counterparts(effect, pair.new.effects):
            compared = [
                Comparison(label, was, now)
                for label, a, b in arguments(effect, other)
                for was, now in zip(
                    old.observe(a, addresses), new.observe(b, addresses), strict=True
                )
            ]
            ways.append(both(new.reaches(other), all_of(refines(c.new, c.old) for c in compared)))
            comparisons += [(new.reaches(other), comparison) for comparison in compared]
        yield Goal(either(negate(old.reaches(effect)), *ways), effect, False, comparisons)
    for effect in left.new:
        expected = any_of(map(old.reaches, counterparts(effect, pair.old.effects)))
        yield Goal(either(negate(new.reaches(effect)), expected), effect, True)


def arguments(old: Effect, new: Effect) -> list[tuple[str, Node, Node]]:
    """A loop's phis go by name, and other operands by position."""
    if old.is_loop_edge:
        return [(label, old.args[label], node) for label, node in new.args.items()]
    return [(*a, b) for a, b in zip(old.args.items(), new.args.values(), strict=True)]
