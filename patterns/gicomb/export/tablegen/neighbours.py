"""Keeps rules with one root opcode from disturbing one another in llvm-tblgen's matcher.

llvm-tblgen moves a check on the root that two rules in a row share to before both, where the
instructions that it reads have not been found. It takes two repeated names for one check if they
are spelt the same and have the same positions, whichever instructions they are in.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, pairwise
from typing import NamedTuple

from gicomb.export.results import Unsayable
from gicomb.export.tablegen.forms import Form
from gicomb.export.tablegen.plan import Plan
from gicomb.export.tablegen.rule_set import RuleSet
from gicomb.matcher import checks as c
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.order import order_candidates
from gicomb.matcher.values import ROOT, Code, Operand
from gicomb.rules.read_code import without_prose
from gicomb.rules.rule import Rule

_MOVES_BUILDER = re.compile(r"\bset(?:InsertPt|Instr|InstrAndDebugLoc|MBB)\s*\(")


class _Tie(NamedTuple):
    """A repeated name on the root, as llvm-tblgen compares it with another rule's."""

    opcode: str
    position: int
    first_position: int
    name: str


def keep_apart(rules: RuleSet) -> None:
    """Changes the plans that the rules around them call for."""
    movers = {
        candidate.root.opcode
        for candidates in rules.candidates.values()
        for candidate in candidates
        if any(_MOVES_BUILDER.search(without_prose(_text(code))) for code in _code(candidate))
    }
    sharers = defaultdict[object, set[Rule]](set)
    for rule, candidates in rules.candidates.items():
        for key in (key for each in candidates for key in _predicates(each)):
            sharers[key].add(rule)
    for rule, forms in list(rules.forms.items()):
        candidates = rules.candidates[rule]
        plan = rules.plans[rule]._replace(
            ties_in_code=_shares_with_itself(forms),
            builds_in_code=any(each.root.opcode in movers for each in candidates),
            marks_code=any(len(sharers[k]) > 1 for each in candidates for k in _predicates(each)),
        )
        _change(rules, rule, plan)
    _rename_ties(rules)


def _change(rules: RuleSet, rule: Rule, plan: Plan) -> None:
    try:
        if plan != rules.plans[rule]:
            rules.replan(rule, plan)
    except Unsayable as error:
        rules.refuse(rule, error)


def _code(candidate: Candidate) -> list[Code]:
    """Gives the C++ that may run, and then leave the instruction to the next rule."""
    predicates = (g.code for g, _ in candidate.guards if isinstance(g, c.UserPredicate))
    return [*predicates, *candidate.rewrite.match_code, *candidate.rewrite.apply_code]


def _text(code: Code) -> str:
    return "".join(piece if isinstance(piece, str) else "$" for piece in code.pieces).strip()


def _predicates(candidate: Candidate) -> Iterator[object]:
    for guard, _ in candidate.guards:
        if isinstance(guard, c.UserPredicate):
            yield candidate.root.opcode, _text(guard.code)


def _ties(form: Form) -> dict[_Tie, bool]:
    """Gives each tie of a form, and whether its first operand is in another instruction."""
    opcode, names = form.candidate.root.opcode, form.match.operands
    return {
        _Tie(opcode, place.position, first.position, names[first]): first.instruction != ROOT
        for place, first, _ in form.match.ties
    }


def _shares_with_itself(forms: list[Form]) -> bool:
    """No other rule can bring two forms together that their own rule's keep apart."""
    ties = {form.ranked: _ties(form) for form in forms}
    if not any(map(any, (each.values() for each in ties.values()))):
        return False
    return any(
        tie in ties[other] and (is_inner or ties[other][tie])
        for tried in order_candidates([[*ties]]).values()
        for one, other in pairwise(tried)
        for tie, is_inner in ties[one].items()
    )


def _rename_ties(rules: RuleSet) -> None:
    taken: dict[_Tie, bool] = {}
    for candidate in (each for rule in rules.neighbours for each in rules.candidates[rule]):
        for written, _, place in candidate.matched[ROOT].operands if candidate.matched else ():
            first = candidate.bindings.get(written.name or "", place)
            if isinstance(place, Operand) and isinstance(first, Operand) and first != place:
                tie = _Tie(
                    candidate.root.opcode, place.position, first.position, written.name or ""
                )
                taken[tie] = taken.get(tie, False) or first.instruction != ROOT
    for rule in list(rules.forms):
        for number in count(2):
            clashes = [
                name
                for form in rules.forms.get(rule, ())
                for (tie, is_inner), (*_, name) in zip(
                    _ties(form).items(), form.match.ties, strict=True
                )
                if tie in taken and (is_inner or taken[tie])
            ]
            if not clashes:
                break
            plan = rules.plans[rule]
            renamed = {**plan.renamed, **dict.fromkeys(clashes, number)}
            _change(rules, rule, plan._replace(renamed=renamed))
        for form in rules.forms.get(rule, ()):
            taken |= {tie: taken.get(tie, False) or inner for tie, inner in _ties(form).items()}
