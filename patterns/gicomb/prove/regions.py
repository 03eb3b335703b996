"""Sets of assignments that differ only in the widths of their integers.

Requirements on types stay plain Python. Each is run once on all pairs of widths, and the table of
its answers is what narrows a region, and what the solver is told.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache, reduce
from itertools import groupby
from operator import or_
from typing import NamedTuple

from gicomb.prove.claim import Demand, Types
from gicomb.smt.terms import TRUE, Bool, Size, all_of, any_of, both, either, negate, truth
from gicomb.smt.widths import Width, count_of, least, most
from gicomb.target.llt import LLT
from gicomb.target.requirements import Relation

EVERY_WIDTH = range(1, 129)

_FIXED = ""
"""The name that a table has for a type whose width is not free. Its only width is 0."""


def as_set(widths: Iterable[int]) -> int:
    """Sets of widths are bit masks."""
    return sum(1 << width for width in widths)


def members(widths: int) -> list[int]:
    return [width for width in range(widths.bit_length()) if widths >> width & 1]


_ALL = as_set(EVERY_WIDTH)


def free(type: LLT, name: str) -> LLT:
    """Gives the type with a width that a region may vary."""
    return with_bits(type, Width.unknown(name, EVERY_WIDTH[0], EVERY_WIDTH[-1], TRUE))


def with_bits(type: LLT, bits: Size) -> LLT:
    return LLT(bits, *type[1:])


def name_of(type: LLT) -> str:
    bits: Size = type.bits
    return bits.names[0] if isinstance(bits, Width) else _FIXED


class Table(NamedTuple):
    """A requirement on two widths."""

    a: str
    b: str
    rows: tuple[int, ...]
    """For each width of `a`, the set of those of `b` that meet the requirement."""


def tables(demands: Iterable[Demand]) -> tuple[Table, ...]:
    """Tabulates demands on types that may be `free`. It drops those that all widths meet."""
    found = []
    for relation, a, b, repeats, _ in demands:
        first, second = name_of(a), name_of(b)
        a, b = (with_bits(type, 0) if name_of(type) else type for type in (a, b))
        if rows := _rows(relation, a, b, repeats, first == second):
            found.append(Table(first, _FIXED if first == second else second, rows))
    return tuple(dict.fromkeys(found))


def is_met(demand: Demand) -> Bool:
    """Says that a demand is met, by types whose widths may be unknown."""
    relation, a, b, repeats, _ = demand
    bounds = {name_of(t): range(least(t.bits), most(t.bits) + 1) for t in (a, b) if name_of(t)}
    if not bounds:
        return truth(relation.holds(a, b, repeats))
    widths = {_FIXED: 1} | {name: as_set(each) for name, each in bounds.items()}
    return all_of(
        _met(table.rows, *((name, widths[name]) for name in table[:2]))
        for table in tables([demand])
    )


@lru_cache(4096)
def _rows(
    relation: Relation, a: LLT, b: LLT, repeats: int | None, is_one_width: bool
) -> tuple[int, ...]:
    """A type of 0 bits is free. There are no rows if the relation always holds."""
    holds, firsts, seconds = relation.holds, _instances(a), _instances(b)
    rows = [0] * (max(firsts) + 1)
    for n, one in firsts.items():
        others = {0: seconds[n]} if is_one_width else seconds
        rows[n] = sum(1 << m for m, other in others.items() if holds(one, other, repeats))
    always = 1 if is_one_width else as_set(seconds)
    return () if all(rows[n] == always for n in firsts) else tuple(rows)


@cache
def _instances(type: LLT) -> dict[int, LLT]:
    return {0: type} if type.bits else {n: with_bits(type, n) for n in EVERY_WIDTH}


class Region(NamedTuple):
    """The assignments that give each free width one from its set, and that meet the tables."""

    shape: Types
    tables: tuple[Table, ...]
    widths: Mapping[str, int]

    @classmethod
    def of(cls, shape: Types, tables: tuple[Table, ...]) -> "Region | None":
        names = filter(None, map(name_of, shape.values()))
        return cls(shape, (), {_FIXED: 1} | dict.fromkeys(names, _ALL)).meeting(tables)

    @property
    def varying(self) -> list[str]:
        return [name for name, widths in self.widths.items() if widths.bit_count() > 1]

    def within(self, limits: Mapping[str, Iterable[int]]) -> "Region | None":
        """Gives the part with these widths, or None if it is plainly empty."""
        shared = limits.keys() & self.widths.keys()
        narrower = {name: self.widths[name] & as_set(limits[name]) for name in shared}
        return self._replace(widths={**self.widths, **narrower}).meeting(())

    def meeting(self, more: tuple[Table, ...]) -> "Region | None":
        """Adds tables, and drops each width that some table pairs with none that is left."""
        widths, before = dict(self.widths), None
        while widths != before:
            before = dict(widths)
            for a, b, rows in self.tables + more:
                possible = [n for n in members(widths[a]) if rows[n] & widths[b]]
                widths[a] = as_set(possible)
                widths[b] &= reduce(or_, (rows[n] for n in possible), 0)
        return Region(self.shape, self.tables + more, widths) if all(widths.values()) else None

    def at(self, widths: Mapping[str, Size]) -> Types:
        return {
            variable: with_bits(type, widths[name]) if (name := name_of(type)) else type
            for variable, type in self.shape.items()
        }

    def has(self, types: Types) -> bool:
        """Whether an assignment that meets the tables is in the region."""
        given: dict[str, int] = {}
        for variable, type in self.shape.items():
            found, name = types[variable], name_of(type)
            bits = given.setdefault(name, found.bits) if name else type.bits
            if found != with_bits(type, bits) or (name and not self.widths[name] >> bits & 1):
                return False
        return True

    def narrowest(self) -> Types:
        return self.at({name: members(widths)[0] for name, widths in self.widths.items()})

    def sizes(self, breaking: tuple[Table, ...] | None = None) -> dict[str, Size]:
        """Gives each width as an `int` if it has one value, and else as a `Width`.

        The solver keeps those to the region, and to where one of the tables `breaking` is not met.
        """
        same = {name: name for name in self.widths}
        for a, b, rows in self.tables:
            if b and a and all(rows[n] & self.widths[b] == 1 << n for n in members(self.widths[a])):
                same = {name: same[a] if one == same[b] else one for name, one in same.items()}
        parts = [_among(same[name], self.widths[name]) for name in self.varying]
        parts += [self._met(table, same) for table in self.tables]
        if breaking is not None:
            parts.append(negate(all_of(self._met(table, same) for table in breaking)))
        given = all_of(parts)
        sizes: dict[str, Size] = {}
        for name in dict.fromkeys(same.values()):
            first, *rest = members(self.widths[name])
            sizes[name] = Width.unknown(name, first, rest[-1], given) if rest else first
        return {name: sizes[same[name]] for name in self.widths if name}

    def may_break(self, tables: Iterable[Table]) -> bool:
        return any(
            self.widths[b] & ~rows[n] for a, b, rows in tables for n in members(self.widths[a])
        )

    def _met(self, table: Table, same: Mapping[str, str]) -> Bool:
        return _met(table.rows, *((same[name], self.widths[name]) for name in table[:2]))


@lru_cache(1024)
def _met(rows: tuple[int, ...], a: tuple[str, int], b: tuple[str, int]) -> Bool:
    """Says that two widths meet a table, given that each is in the set beside its name."""

    def is_in(name: str, possible: int, wanted: int) -> Bool:
        if possible & ~wanted == 0:
            return TRUE
        return _among(name, possible & wanted)

    by_row: dict[int, int] = {}
    for n in members(a[1]):
        by_row[rows[n] & b[1]] = by_row.get(rows[n] & b[1], 0) | 1 << n
    if a[0] == b[0]:
        return is_in(*a, as_set(n for n in members(a[1]) if rows[n] >> n & 1))
    return all_of(either(negate(is_in(*a, ns)), is_in(*b, row)) for row, ns in by_row.items())


@lru_cache(4096)
def _among(name: str, widths: int) -> Bool:
    count = count_of(name)
    return any_of(
        count == low if low == high else both(count >= low, count <= high)
        for low, high in _runs(members(widths))
    )


def _runs(numbers: list[int]) -> Iterator[tuple[int, int]]:
    for _, run in groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]):
        found = [number for _, number in run]
        yield found[0], found[-1]
