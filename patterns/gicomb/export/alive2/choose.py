"""Chooses the types of a claim's pairs: plain ones, and for a wrong claim ones that show it."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice

import z3

from gicomb.export.alive2.ir import is_pointer
from gicomb.export.alive2.scene import Scene
from gicomb.prove.assignments import all_assignments, flaw
from gicomb.prove.attempts import Attempts
from gicomb.prove.claim import Claim, Types
from gicomb.prove.constants import PREDICATES
from gicomb.prove.encoding import Encoding
from gicomb.prove.flags import ClaimFlags
from gicomb.prove.obligations import Failure, Solution
from gicomb.prove.palettes import last_resort, palettes
from gicomb.smt.machine import Unsupported
from gicomb.smt.opcodes import predicate
from gicomb.smt.solver import Timeout, satisfy
from gicomb.smt.terms import FALSE, TRUE, Bool, all_of, both
from gicomb.target.flags import FLOAT_PREDICATES, INT_PREDICATES
from gicomb.target.instructions import SlotKind
from gicomb.target.llt import LLT
from gicomb.target.rows import Role

_WIDTHS = (8, 16, 32, 64, 128)
"""Narrow types come first, since Alive2 decides them soonest."""
_TRIED_FOR_A_VALUE, _TRIED_FOR_A_FAULT = 40, 2
"""For a right claim, so many assignments are searched for one at which the matched code gives more
than poison. For a wrong one, so many plain ones are tried before that of the prover's verdict."""


def right_scenes(claim: Claim, timeout: float) -> list[Scene]:
    """Gives a scene for each predicate that the claim leaves open, and one with copied flags.

    There are none if the claim fires at no types.
    """
    flags = ClaimFlags(claim, inherit=False)
    at = partial(_firing, claim, flags, timeout)
    firing = filter(None, map(at, _plainest_first(claim)))
    tried: list[Scene] = []
    for scene in islice(firing, _TRIED_FOR_A_VALUE):
        tried.append(scene)
        if scene.wish_for_a_value():
            break
    else:
        del tried[1:]
    if not tried:
        return []
    code, scenes = tried[-1].code, []
    copied = _copied_flags(claim, flags)
    for case in _predicate_cases(code):
        for wanted in ([], copied) if copied else ([],):
            if found := _firing_in(code, timeout, case):
                found.wish_for_a_value()
                found.settle(wanted)
                scenes.append(found)
    return scenes


def wrong_scene(claim: Claim, wrong_at: Types, timeout: float) -> Scene:
    """Gives a scene in which the claim is false. The prover has found one at `wrong_at`."""
    for types in islice(_plainest_first(claim), _TRIED_FOR_A_FAULT):
        with suppress(Timeout, Unsupported):
            found = Attempts(claim, False, None).at(types, timeout)
            if isinstance(found, Failure) and not (found.invalid or found.doubts):
                return _failing(found)
    found = Attempts(claim, False, None).at(wrong_at, timeout)
    assert isinstance(found, Failure)
    return _failing(found)


def _failing(failure: Failure) -> Scene:
    work = failure.obligations
    scene = Scene(work.encoding, failure.solution, work.failing_where)
    scene.keep_fault_visible()
    scene.settle()
    return scene


def _firing(claim: Claim, flags: ClaimFlags, timeout: float, types: Types) -> Scene | None:
    try:
        code = Encoding(claim, types, flags, rough=True)
        code.run_built()
        return _firing_in(code, timeout, TRUE)
    except Timeout:
        return None


def _firing_in(code: Encoding, timeout: float, case: Bool) -> Scene | None:
    premise = all_of([*code.premises, *(is_valid for _, is_valid in code.in_range), case])

    def search(condition: Bool) -> Solution | None:
        model = satisfy(both(premise, condition), timeout)
        return None if model is None else Solution(model)

    return Scene(code, found, search) if (found := search(TRUE)) else None


def _predicate_cases(code: Encoding) -> list[Bool]:
    """Lists each value of each predicate, but not the combinations of several."""
    cases = []
    for variable, kind in code.claim.kinds.items():
        if kind in PREDICATES and not z3.is_bv_value(term := code.constants.single[variable]):
            is_float = kind is SlotKind.FLOAT_PREDICATE
            names = FLOAT_PREDICATES if is_float else INT_PREDICATES
            cases += [term == predicate(name, is_float) for name in names]
    return cases or [TRUE]


def _copied_flags(claim: Claim, flags: ClaimFlags) -> list[Bool]:
    """Lists the conditions under which new instructions get the flags that the apply copies."""
    copying = (node for node in claim.built if node.flags.sources)
    given = (flag for node in copying for flag in flags.of(node).values())
    return [flag for flag in given if flag is not TRUE and flag is not FALSE]


def _plainest_first(claim: Claim) -> Iterator[Types]:
    conditions = {each for node in claim.nodes for each in node.with_role(Role.BOOL)}

    def oddness(types: Types) -> tuple[int, ...]:
        wide = sum(types[each].bits > 1 for each in conditions)
        others = [type for each, type in types.items() if each not in conditions]
        ranks = sorted(map(_rank, others), reverse=True)
        return wide, max(type.lanes for type in types.values()), *ranks

    for tried in palettes(claim, None), [last_resort(claim, None)]:
        for listed in all_assignments(claim, tried):
            yield from (each for each in sorted(listed, key=oddness) if not flaw(claim, each))


def _rank(type: LLT) -> int:
    if type.address_space is not None:
        return len(_WIDTHS) * (1 if is_pointer(type) else 2)
    return _WIDTHS.index(type.bits) if type.bits in _WIDTHS else len(_WIDTHS) + 1
