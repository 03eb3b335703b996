"""The search for valid types lists just what trying every combination finds."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gicomb.target import relations
from gicomb.target.llt import LLT
from gicomb.target.opcodes import OPCODES
from gicomb.target.requirements import Relation, SearchTooLong, bind, valid_types, why_invalid
from tests.target.samples import TYPES

RELATIONS = [each for each in vars(relations).values() if isinstance(each, Relation)]
SMALL = [LLT(8), LLT(16), LLT(32), LLT(64, address_space=0), LLT(8, 2), LLT(16, 2), LLT(8, 4)]


def brute_force(requirements, options):
    choices = (dict(zip(options, types, strict=True)) for types in product(*options.values()))
    return [
        types
        for types in choices
        if all(r.relation.holds(types[r.a], types[r.b], r.repeats) for r in requirements)
    ]


@st.composite
def problems(draw):
    """Variables with their options, and both whole rows and single relations on them."""
    pool = draw(st.sampled_from([SMALL, SMALL, TYPES]))
    domain = st.lists(st.sampled_from(pool), max_size=7, unique=True) | st.just(SMALL)
    options = draw(st.dictionaries(st.sampled_from("abcd"), domain))
    if not options:
        return [], options
    variable, requirements = st.sampled_from(list(options)), []
    for _ in range(draw(st.integers(0, 3))):
        column = draw(
            st.sampled_from([row.meaningful for row in OPCODES.values()])
            | st.sampled_from([[relation(0, 1)] for relation in RELATIONS])
        )
        variables = {index: draw(variable) for index in range(3)}
        requirements += bind(column, variables, draw(st.sampled_from([None, 1, 2, 4])))
    return requirements, options


@settings(max_examples=300)
@given(problems())
def test_the_search_lists_what_brute_force_does_and_in_its_order(problem):
    assert list(valid_types(*problem)) == brute_force(*problem)


@given(problems())
def test_there_is_a_reason_for_just_the_types_that_are_not_listed(problem):
    requirements, options = problem
    unexplained = [t for t in brute_force([], options) if why_invalid(requirements, t) is None]
    assert unexplained == list(valid_types(*problem))


@given(problems(), st.integers(0, 40))
def test_a_search_that_is_cut_short_says_so(problem, steps):
    found, expected = [], brute_force(*problem)
    try:
        for types in valid_types(*problem, steps):
            found.append(types)
    except SearchTooLong:
        expected = expected[: len(found)]
    assert found == expected


def test_a_hopeless_search_stops_at_its_limit():
    options = dict.fromkeys(range(30), SMALL)
    with pytest.raises(SearchTooLong):
        next(valid_types([relations.WIDER(28, 29), relations.WIDER(29, 28)], options, 1000))


def test_many_variables_need_no_deep_stack():
    chain = [relations.LANES(n, n + 1) for n in range(4999)]
    assert set(next(valid_types(chain, dict.fromkeys(range(5000), SMALL))).values()) == {SMALL[0]}


def test_a_reason_names_both_types():
    reason = why_invalid(OPCODES["G_ZEXT"].required, {0: LLT(8), 1: LLT(16)})
    assert reason == "s8 to be wider than s16"
