"""The instances of a compact form do just what it does, and the walks over it miss nothing."""

import random
import typing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gicomb.matcher import actions as a
from gicomb.matcher import checks as c
from gicomb.matcher import values as v
from gicomb.matcher.describe import describe_step
from gicomb.matcher.instances import instances, unrolled
from gicomb.matcher.lowered import Unestablished, outlines
from gicomb.matcher.reads import PATH_FIELDS, PATHS_FIELD, parts_of
from gicomb.matcher.substitution import with_operands
from gicomb.rules.operands import ComparePredicate
from gicomb.target.flags import FLOAT_PREDICATES
from tests.matcher.compact_forms import BINARY, Input, random_form

COMPACT = (
    *(c.OpcodeFollows, v.Chosen, a.Resized, c.PredicateFollows, v.PredicateFrom),
    *(c.InElements, a.ForEach, v.Element, v.TempPack, v.Length),
)


@given(st.integers(0, 2**32).map(random.Random))
@settings(max_examples=40, deadline=None)
def test_one_instance_does_what_the_compact_form_does(rng):
    form = random_form(rng)
    inputs = [Input(rng) for _ in range(30)]
    counts = max(inputs, key=lambda each: each.run(form) is not None).counts
    made = [each for chosen in instances(form) for each in unrolled(chosen, counts)]
    for each in inputs:
        each.counts = counts
        fired = [result for instance in made if (result := each.run(instance)) is not None]
        assert fired == [*filter(None, [each.run(form)])]
    for instance in made[:5]:
        assert not any(isinstance(part, COMPACT) for part in parts_of(instance.steps))
        assert not any(isinstance(k, c.OpcodeIn | c.PredicateIn) for k in instance.checks)
        assert outlines(instance).keys() >= outlines(form).keys()
        assert next(instances(instance)) is next(unrolled(instance, counts)) is instance
    assert all(" at 0x" not in describe_step(step) for step in form.steps)


def test_what_a_case_establishes_is_not_known_after_it():
    form = random_form(random.Random(0))
    found, read = c.OpcodeIs((1, 2), BINARY[0].name, ""), c.IsConstant(v.Operand((1, 2), 1))
    assert outlines(form._replace(checks=(*form.checks[:8], c.Either(((found, read),)))))
    with pytest.raises(Unestablished, match="opcode of"):
        outlines(form._replace(checks=(*form.checks[:8], c.Either(((found,),)), read)))


@pytest.mark.parametrize("name", FLOAT_PREDICATES)
def test_float_predicates_are_transformed_by_their_outcomes(name):
    def outcomes(name):
        whole = {"false": "", "true": "<=>?", "ord": "<=>", "uno": "?"}
        ordered = {"eq": "=", "ne": "<>", "gt": ">", "ge": ">=", "lt": "<", "le": "<="}
        return set(whole[name] if name in whole else ordered[name[1:]] + "?" * (name[0] == "u"))

    def transformed(**how):
        source = v.PredicateFrom(v.Operand((), 1), True, **how)
        return outcomes(source.applied_to(ComparePredicate(True, name)).name)

    assert transformed(inverted=True) == set("<=>?") - outcomes(name)
    assert transformed(swapped=True) == {{"<": ">", ">": "<"}.get(x, x) for x in outcomes(name)}


def test_the_walk_knows_every_field_that_holds_a_path():
    classes = {k for m in (a, c, v) for k in vars(m).values() if isinstance(k, type)}
    for each in (k for k in classes if k.__module__.startswith("gicomb.matcher")):
        for name, hint in typing.get_type_hints(each, localns=vars(c) | vars(a)).items():
            if hint == v.Path:
                assert name in PATH_FIELDS, each
            assert (hint == tuple[v.Path, ...]) == (name == PATHS_FIELD), each


def test_literals_are_not_taken_for_a_path():
    first, second = v.Operand((1,), 1), v.Operand((1,), 2)
    check = c.Condition("GIEq", (v.Operand((1, 1), 0),), (1, 1), ())
    assert with_operands(check, {first: second}) == c.Condition(
        "GIEq", (v.Operand((1, 2), 0),), (1, 1), ()
    )


def test_different_values_with_the_same_fields_differ():
    at = v.Operand((), 1)
    assert a.Access((), 8, 0) != v.Pack((), 8, False)
    assert a.Mask(at, (at, at)) != v.LaneOf(at, v.LaneOf(at, at))
