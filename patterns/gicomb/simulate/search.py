"""Chooses the constants, predicates and masks of a witness, and the answers that it assumes."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import permutations
from typing import NamedTuple, TypeVar

from gicomb.matcher import checks as c
from gicomb.matcher.reads import parts_of
from gicomb.matcher.values import Computed, Measure, Operand, leaves_of
from gicomb.rules.operands import ComparePredicate, FloatLiteral
from gicomb.simulate.constants import bits_of
from gicomb.simulate.facts import values_of
from gicomb.simulate.graph import (
    NAN,
    SOME_CONSTANT,
    SOME_FLOAT,
    Graph,
    Lanes,
    Literal,
    Node,
    Test,
    Value,
)
from gicomb.simulate.holds import passes, scope_of
from gicomb.simulate.unknowns import Unanswered, Undecided
from gicomb.target.flags import FLOAT_PREDICATES, INT_PREDICATES
from gicomb.target.instructions import SlotKind

T = TypeVar("T")

_STEPS, _STEPS_IN_ALL = 200, 300
"""The most choices that are tried with one choice of types, and with all of them."""
_MOST_SEEDS = 8
_NUMBERS = (5, 3, 4, 2, 7, 1, 8, 0, -1, -2)
_FLOATS = (*map(FloatLiteral, ("1.5", "3.0", "0.0", "-0.0")), NAN)
_PREDICATES = {
    SlotKind.INT_PREDICATE: [ComparePredicate(False, name) for name in ("ult", *INT_PREDICATES)],
    SlotKind.FLOAT_PREDICATE: [ComparePredicate(True, name) for name in ("olt", *FLOAT_PREDICATES)],
}


class _Free(NamedTuple):
    """An operand whose literal is open."""

    value: Value
    unchosen: Literal | None
    node: Node
    kind: SlotKind
    rank: int
    """The number of open integers before it. Neighbours start with different numbers."""


def is_passed(test: Test, graph: Graph) -> bool:
    return passes(test.check, scope_of(graph, test.root))


class Search:
    """A search with backtracking. A test that fails while others are undecided ends a branch."""

    def __init__(self, graph: Graph, preferred: Sequence[int]) -> None:
        self._graph, self._preferred, self._steps, self._last = graph, preferred, 0, 0
        free: dict[Value, _Free] = {}
        for node in graph.program or ():
            for value, slot in zip(node, node.slots, strict=True):
                is_open = value.literal is None and (
                    slot.kind in _PREDICATES or _is_mask(node, value)
                )
                if is_open or value.literal is SOME_CONSTANT or value.literal is SOME_FLOAT:
                    rank = sum(each.unchosen is SOME_CONSTANT for each in free.values())
                    free.setdefault(value, _Free(value, value.literal, node, slot.kind, rank))
        # The tests that read the fewest open operands are decided first.
        reads = [[v for v in _read_by(test, graph) if v in free] for test in graph.tests]
        tested = dict.fromkeys(value for values in sorted(reads, key=len) for value in values)
        self._tested = [free[value] for value in tested]
        self._others = [each for each in free.values() if each.value not in tested]

    def succeeds(self) -> bool:
        """Searches with the types that the graph has now. It may be asked again with others."""
        self._last = min(self._steps + _STEPS, _STEPS_IN_ALL)
        for free in self._others:
            free.value.literal = next(self._options(free), None)
        return all(free.value.literal is not None for free in self._others) and self._choose(
            0, self._graph.tests
        )

    def _choose(self, done: int, tests: Sequence[Test]) -> bool:
        """A test that has passed stays so, whatever else is chosen."""
        doubt, left = None, []
        for test in tests:
            try:
                if not is_passed(test, self._graph):
                    return False
            except Undecided as error:
                doubt = doubt if isinstance(doubt, Unanswered) else error
                left.append(test)
        if done < len(self._tested):
            free = self._tested[done]
            for literal in self._limited(self._options(free)):
                free.value.literal = literal
                if self._choose(done + 1, left):
                    return True
            free.value.literal = free.unchosen
        elif isinstance(doubt, Unanswered):
            for option in self._limited(doubt.options):
                self._graph.assumed[doubt.question] = option
                if self._choose(done, left):
                    return True
                del self._graph.assumed[doubt.question]
        else:
            return doubt is None
        return False

    def _limited(self, options: Iterable[T]) -> Iterator[T]:
        seen = set()
        for option in options:
            if self._steps >= self._last:
                return
            if option not in seen:
                seen.add(option)
                self._steps += 1
                yield option

    def _options(self, free: _Free) -> Iterator[Literal]:
        if free.kind in _PREDICATES:
            yield from _PREDICATES[free.kind]
        elif free.unchosen is SOME_FLOAT:
            yield from _FLOATS
            yield from (part.value for part in self._parts if isinstance(part, c.FloatIs))
        elif _is_mask(free.node, free.value):
            yield from _masks(free.node)
        elif free.kind is SlotKind.IMMEDIATE and (allowed := _immediates(free.node)) is not None:
            yield from (number for number in self._numbers(free) if number in allowed)
        else:
            yield from self._numbers(free)
            llt = free.value.type.llt
            if llt and llt.lanes and not llt.scalable and not self._is_splat(free.value):
                yield Lanes(tuple(range(llt.lanes)))
                for first, rest in permutations((1, 0, 4, -1), 2):
                    yield Lanes((first, *[rest] * (llt.lanes - 1)))

    def _numbers(self, free: _Free) -> Iterator[int]:
        """Yields usual numbers, then those near what the tests name, and what they compute."""
        turn, bits = free.rank % 4, bits_of(free.value)
        yield from (*self._preferred, *_NUMBERS[turn:])
        parts = self._parts
        terms = [k for part in parts if isinstance(part, c.Condition) for k in part.constants]
        terms += [part.value for part in parts if isinstance(part, c.ConstantIs | c.ImmediateIs)]
        literals = (n for term in terms for n in leaves_of(term) if isinstance(n, int))
        yield from (n + step for n in literals for step in (0, -1, 1))
        yield from _NUMBERS[:turn]
        seeds = [*dict.fromkeys(self._computed(bits))][:_MOST_SEEDS]
        yield from (n + step for n in (*seeds, 1 << bits - 1) for step in (0, -1, 1))
        yield from (number for n in seeds for number in (-n, ~n))
        yield from (a - b for a, b in permutations(seeds, 2))

    def _computed(self, bits: int) -> Iterator[int]:
        """Yields the values of the constants and expressions that are known by now."""
        for check, root in self._graph.tests:
            for part in parts_of(check):
                if isinstance(part, Computed | Operand | Measure):
                    with suppress(Undecided):
                        yield scope_of(self._graph, root).number(part, bits)

    @cached_property
    def _parts(self) -> list[object]:
        return parts_of(tuple(check for check, _ in self._graph.tests))

    def _is_splat(self, value: Value) -> bool:
        graph = self._graph
        splats = (check for check in graph.given if isinstance(check, c.IsConstant))
        return any(value in values_of(check, graph.root, graph) for check in splats)


def _read_by(test: Test, graph: Graph) -> dict[Value, None]:
    """A constant's literal may be on the instruction that defines it."""
    values = values_of(*test, graph)
    return dict.fromkeys([*values, *(use for v in values if v.source for use in v.source.uses)])


def _is_mask(node: Node, value: Value) -> bool:
    return node.opcode == "G_SHUFFLE_VECTOR" and value is node[-1]


def _masks(shuffle: Node) -> Iterator[Lanes]:
    result, source = shuffle[0].type.llt, shuffle[1].type.llt
    assert result and source
    lanes, each = range(result.lanes or 1), source.lanes or 1
    for entries in (
        [(n + n % 2 * each) % (2 * each) for n in lanes],
        [n % each for n in lanes],
        [each + n % each for n in lanes],
        [-1 if n % 2 else each + n % each for n in lanes],
        [n % each if n % 2 else -1 for n in lanes],
        [each - 1 - n % each for n in lanes],
        *([entry] * len(lanes) for entry in (-1, 0, 1, each)),
    ):
        yield Lanes(tuple(entries))


def _immediates(node: Node) -> range | None:
    """The numbers that the verifier allows as an instruction's immediate, if it bounds them."""
    if not node.instruction or not (most := node.instruction.row.most):
        return None
    slots = zip(node, node.slots, strict=True)
    types = {s.type_index: v.type.llt for v, s in slots if s.type_index is not None and v.type.llt}
    return range(node.instruction.row.least, most(types) + 1)
