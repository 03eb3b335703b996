"""Finds the functions that meet a goal, and has the simulator confirm each."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from math import inf
from typing import NamedTuple

from gicomb.export.cases.choosing import choose
from gicomb.export.cases.deciding import decide, fires, site_of
from gicomb.export.cases.draft import Draft, Taste
from gicomb.export.cases.finishing import finish
from gicomb.export.cases.formulas import Formulas
from gicomb.export.cases.functions import function_of
from gicomb.export.cases.openings import open_up
from gicomb.export.cases.problem import Form, Problem, Test
from gicomb.export.cases.shapes import shapes
from gicomb.export.cases.solutions import GaveUp, Workspace
from gicomb.export.cases.typings import typings
from gicomb.mir.function import Function
from gicomb.simulate.graph import Conflict
from gicomb.simulate.unknowns import Undecided
from gicomb.smt.terms import FALSE, all_of, any_of, negate
from gicomb.target.llt import LLT

_MOST_TYPINGS, _MOST_DRAFTS = 16, 48
"""The most drafts that are solved for one shape, and for all the shapes of some tests."""


class Lead(NamedTuple):
    """What a case at which the rule fires was like. The target may answer alike for others."""

    type: LLT | None = None
    """The type of the root's first register."""
    is_odd: bool = False
    """Whether the types only pass the verifier, and may have no meaning."""
    hints: tuple[Test, ...] = ()
    """More tests to pass, which choose among the types that the rule computes."""
    typing: tuple[LLT, ...] = ()
    """All its types, if the function is legalized. At others the rule may not fire anyway."""


class Found(NamedTuple):
    function: Function
    fires: bool | None
    lead: Lead


class Goal(NamedTuple):
    form: Form
    tests: Sequence[Test]
    should_fire: bool
    taste: Taste
    lead: Lead


def solve(problem: Problem, goal: Goal, workspace: Workspace) -> Iterator[Found]:
    """Yields inputs that pass the tests, and on which the rule may do as it should, best first."""
    form, _, should_fire, taste, lead = goal
    tests, left, too_wide = (*goal.tests, *lead.hints), _MOST_DRAFTS, inf
    for shaper in shapes(problem, form, tests, taste):
        found = typings(shaper.draft(), tests, lead.type, lead.is_odd, lead.typing)
        for typing in islice(found, _MOST_TYPINGS):
            if (size := max((llt.size for llt in typing), default=0)) >= too_wide:
                continue
            try:
                open_up(draft := shaper.draft(), typing, tests)
                if _is_solved(workspace, draft, form, tests, should_fire):
                    finish(draft)
                    verdict = fires(draft)
                    if verdict in (None, should_fire) and _passes(draft, tests):
                        # The data layout may forbid odd types, which only llc can tell.
                        verdict = None if lead.is_odd else verdict
                        own = lead._replace(type=next(iter(typing), None))
                        own = own._replace(typing=typing if problem.is_legalized else ())
                        yield Found(function_of(draft, form), verdict, own)
            except Conflict:
                pass
            except GaveUp:
                too_wide = size
            if not (left := left - 1):
                return


def _is_solved(
    workspace: Workspace, draft: Draft, form: Form, tests: Sequence[Test], should_fire: bool
) -> bool:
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
        return choose(workspace, formulas, own, [] if alone is FALSE else [alone])
    return choose(workspace, formulas, all_of([own, alone]), [])


def _passes(draft: Draft, tests: Sequence[Test]) -> bool:
    """A test that cannot be evaluated, because one before it fails, does not count."""
    site = site_of(draft)
    for test in tests:
        with suppress(Undecided):
            if not decide(test, site):
                return False
    return True
