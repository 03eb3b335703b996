"""Which proved rewrites could have been wrong."""

import pytest

from gicomb.validate.evidence import is_evidence
from gicomb.validate.refinement import check_refinement
from tests.validate.test_refinement import ENVIRONMENT, functions

CONSTANTS = [f"%c{n}:_(s8) = G_CONSTANT i8 {n}" for n in (0, 1, 9, 100)]
START = [*CONSTANTS, "%u:_(s8) = G_IMPLICIT_DEF", "%l:_(s32) = G_LOAD %q(p0) :: (load (s32))"]


@pytest.mark.parametrize(
    ("old", "new", "rest", "counts"),
    [
        ("G_ADD %x, %c0", "COPY %x", [], True),
        ("G_ADD %c1, %x", "G_ADD %x, %c1", [], True),
        ("G_AND %u, %x", "COPY %c0", [], True),
        ("exact G_UDIV %x, %c100", "G_UDIV %x, %c100", [], True),
        ("G_ADD %x, %u", "COPY %c1", [], False),
        ("G_FREEZE %u", "COPY %c1", [], False),
        ("G_SHL %x, %c9", "COPY %c1", [], False),
        ("nuw G_MUL %c100, %c9", "G_MYSTERY %x", [], False),
        ("G_UDIV %x, %c0", "COPY %c1", [], False),
        ("G_ADD %x, %c0", "COPY %x", ["%z:_(s8) = G_UDIV %x, %c0", "RET %r, %z"], False),
        ("G_ADD %x, %y", "COPY %x", ["%z:_(s8) = G_AND %r, %c0", "RET %z"], False),
        ("G_ADD %x, %y", "COPY %x", ["RET %x"], False),
        ("G_ADD %x, %c0", "COPY %x", ["G_STORE %r, %p(p0) :: (store (s8))", "RET"], True),
        ("nuw G_TRUNC %l", "G_TRUNC %l", [], True),
    ],
)
def test_evidence(old, new, rest, counts):
    sides = ([*START, f"%r:_(s8) = {each}", *(rest or ["RET %r"])] for each in (old, new))
    before, after = functions(*sides)
    assert check_refinement(before, after, ENVIRONMENT).verdict == "proved"
    assert is_evidence(before, after, ENVIRONMENT) == counts


def test_doubling_undefined_values_ends_with_no_evidence():
    chain = [f"%u{n + 1}:_(s8) = G_ADD %u{n}, %u{n}" for n in range(40)]
    start = [*START, "%u0:_(s8) = G_IMPLICIT_DEF", *chain]
    sides = ([*start, f"%r:_(s8) = {each}", "RET %r"] for each in ("G_ADD %u40, %c0", "COPY %u40"))
    assert not is_evidence(*functions(*sides), ENVIRONMENT)
