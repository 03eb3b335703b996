"""The few points that `ranges` tries give the answer that all numbers do."""

from hypothesis import given
from hypothesis import strategies as st

from gicomb.rules.builtins import BUILTINS
from gicomb.rules.integers import truncated
from gicomb.simulate.facts import Fact
from gicomb.simulate.graph import SOME_CONSTANT, Value
from gicomb.simulate.ranges import can_hold, follows
from gicomb.target.llt import LLT

COMPARISONS = sorted(name for name, row in BUILTINS.items() if row.outcomes)
BOUNDS = st.tuples(st.sampled_from(COMPARISONS), st.integers(-9, 9), st.booleans())


@given(st.lists(BOUNDS, min_size=1, max_size=4), st.none() | st.integers(1, 8))
def test_against_every_number(bounds, known):
    value = Value(known and LLT(known), SOME_CONSTANT)
    facts = [
        Fact(name, (), (n, value) if swap else (value, n), (value,)) for name, n, swap in bounds
    ]
    answers = [
        [
            BUILTINS[f.name].holds(
                bits, *(number if c is value else truncated(c, bits) for c in f.constants)
            )
            for f in facts
        ]
        for bits in ([known] if known else range(1, 9))
        for number in range(1 << bits)
    ]
    assert can_hold(value, facts) == any(map(all, answers))
    assert follows(facts[0], facts[1:]) == all(first or not all(rest) for first, *rest in answers)
