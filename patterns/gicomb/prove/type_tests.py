"""Restates the checks that read nothing but types as relations between at most two types.

Such a check narrows the assignments that are tried, where a rule requires it. Elsewhere its answer
is exact, also at unknown widths.
"""

from functools import cache, lru_cache
from typing import NamedTuple

from gicomb.matcher import checks as c
from gicomb.matcher.values import Type, TypeFrom
from gicomb.rules.builtin_rows import Asks, RegisterFacts
from gicomb.rules.builtins import BUILTINS
from gicomb.rules.integers import fits
from gicomb.target import relations
from gicomb.target.llt import LLT
from gicomb.target.requirements import Relation

SAME_TYPE = Relation("be {}", lambda a, b, _: a.agrees_with(b))
IDENTICAL = Relation("be {}", lambda a, b, _: a == b)
"""Unlike `SAME_TYPE`, this tells a type with a kind from one without."""


class TypeTest(NamedTuple):
    relation: Relation
    a: Type
    b: Type


@lru_cache(4096)
def type_test(check: c.Check) -> TypeTest | None:
    """Returns None if a check reads more than types, or more than two of them."""
    match check:
        case c.TypeIs(at, wanted):
            return TypeTest(_accepted_as(wanted), TypeFrom(at), TypeFrom(at))
        case c.ShapeIs(at, shapes):
            return TypeTest(_has_shape(shapes), TypeFrom(at), TypeFrom(at))
        case c.SameType(one, other):
            return TypeTest(SAME_TYPE, TypeFrom(one), TypeFrom(other))
        case c.Condition() if check.row.asks in (Asks.WIDTH, Asks.TYPES):
            read = (*map(TypeFrom, check.registers), *check.types)
            return TypeTest(_condition(check.name), read[0], read[-1])
        case c.Either(cases, negated):
            return _combined(cases, negated)
    return None


def _combined(cases: tuple[tuple[c.Check, ...], ...], negated: bool) -> TypeTest | None:
    tests = [[test for check in case if (test := type_test(check))] for case in cases]
    read = list(dict.fromkeys(type for case in tests for test in case for type in test[1:]))
    if [*map(len, tests)] != [*map(len, cases)] or len(read) not in (1, 2):
        return None
    numbered = (tuple((r, read.index(a), read.index(b)) for r, a, b in case) for case in tests)
    return TypeTest(_either(tuple(numbered), negated), read[0], read[-1])


# Relations are made once, since the tables of their answers are kept by their identity.
_has_shape = cache(relations.has_shape)


@lru_cache(1024)
def _either(cases: tuple[tuple[tuple[Relation, int, int], ...], ...], negated: bool) -> Relation:
    def holds(a: LLT, b: LLT, _: object) -> bool:
        pair = a, b
        met = (all(r.holds(pair[m], pair[n], None) for r, m, n in case) for case in cases)
        return any(met) != negated

    return Relation("pass a test with {}", holds)


@lru_cache(1024)
def can_be(literal: int) -> Relation:
    """The matcher compares a literal only with constants of at most 64 bits that it fits."""
    return Relation(f"hold {literal}", lambda a, *_: a.bits <= 64 and fits(literal, a.bits))


@lru_cache(1024)
def _accepted_as(wanted: LLT) -> Relation:
    return Relation(f"be {wanted}", lambda a, *_: wanted.accepts(a))


@cache
def _condition(name: str) -> Relation:
    row = BUILTINS[name]

    def holds(a: LLT, b: LLT, _: object) -> bool:
        given = (a, b)[: len(row.signature)]
        if row.asks is Asks.WIDTH:
            return row.holds(64, *(RegisterFacts(type.bits) for type in given))
        return row.holds(64, *given)

    return Relation(row.summary, holds)
