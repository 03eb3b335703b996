"""Finds the functions that meet a goal, and has the simulator confirm each."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from gicomb.export.cases.choosing import GaveUp, choose
from gicomb.export.cases.deciding import decide, fires, site_of
from gicomb.export.cases.draft import Draft, Taste
from gicomb.export.cases.finishing import finish
from gicomb.export.cases.formulas import Formulas
from gicomb.export.cases.functions import function_of
from gicomb.export.cases.openings import open_up
from gicomb.export.cases.problem import Form, Problem, Test
from gicomb.export.cases.shapes import shapes
from gicomb.export.cases.typings import typings
from gicomb.mir.function import Function
from gicomb.simulate.graph import Conflict
from gicomb.simulate.unknowns import Undecided
from gicomb.smt.terms import FALSE, all_of, any_of, negate
from gicomb.target.llt import LLT

_MOST_TYPINGS, _MOST_DRAFTS = 16, 48
"""The most drafts that are solved for one shape, and for all the shapes of some tests."""


class Found(NamedTuple):
    function: Function
    fires: bool | None
    lead: LLT | None
    """The type of the root's first register. The target may answer alike in other cases of it."""


def solve(
    problem: Problem,
    form: Form,
    tests: Sequence[Test],
    should_fire: bool,
    taste: Taste = Taste.PLAIN,
    lead: LLT | None = None,
) -> Iterator[Found]:
    """Yields inputs that pass the tests, and on which the rule may do as it should, best first."""
    left = _MOST_DRAFTS
    for shaper in shapes(problem, form, tests, taste):
        for _, typing in zip(
            range(_MOST_TYPINGS), typings(shaper.draft(), tests, lead), strict=False
        ):
            with suppress(Conflict, GaveUp):
                open_up(draft := shaper.draft(), typing, tests)
                if _is_solved(draft, form, tests, should_fire):
                    finish(draft)
                    verdict = fires(draft)
                    if verdict in (None, should_fire) and _passes(draft, tests):
                        yield Found(function_of(draft, form), verdict, next(iter(typing), None))
            if not (left := left - 1):
                return


def _is_solved(draft: Draft, form: Form, tests: Sequence[Test], should_fire: bool) -> bool:
    formulas = Formulas(draft)
    if (own := formulas.all_hold(tests, site_of(draft))) is FALSE:
        return False
    # No other candidate may fire where this one should not, nor should one fire before it.
    forms = draft.problem.forms
    earlier = forms[: next(at for at, each in enumerate(forms) if each is form)]
    rivals = [
        formulas.all_hold(other.tests, site_of(draft, node))
        for node in draft.nodes
        for other in (earlier if should_fire and node is draft.root else forms)
        if other.root.opcode == node.opcode and (other is not form or node is not draft.root)
    ]
    alone = negate(any_of(rivals))
    if should_fire:
        return choose(formulas, own, [] if alone is FALSE else [alone])
    return choose(formulas, all_of([own, alone]), [])


def _passes(draft: Draft, tests: Sequence[Test]) -> bool:
    """A test that cannot be evaluated, because one before it fails, does not count."""
    site = site_of(draft)
    for test in tests:
        with suppress(Undecided):
            if not decide(test, site):
                return False
    return True
