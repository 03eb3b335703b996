"""Keeps rules with one root opcode from disturbing one another in llvm-tblgen's matcher.

llvm-tblgen moves a check on the root that two rules in a row share to before both, where the
instructions that it reads have not been found. It takes two repeated names for one check if they
are spelt the same and have the same positions, whichever instructions they are in. An export will
stand beside rules that it has never seen, so such a name is made from that of its rule.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from gicomb.export.portability.facts import MOVES_BUILDER
from gicomb.export.results import Unsayable
from gicomb.export.tablegen.forms import Form
from gicomb.export.tablegen.names import identifier
from gicomb.export.tablegen.plan import Plan
from gicomb.export.tablegen.rule_set import RuleSet
from gicomb.matcher import checks as c
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.order import order_candidates
from gicomb.matcher.values import ROOT
from gicomb.rules.read_code import with_filler, without_prose
from gicomb.rules.rule import Rule
from gicomb.tablegen.records import Records


class _Tie(NamedTuple):
    """A repeated name on the root, as llvm-tblgen compares it with another rule's."""

    opcode: str
    position: int
    first_position: int
    name: str


def keep_apart(rules: RuleSet) -> None:
    """Moves to C++ what a pattern would get wrong because of another form or another rule."""
    movers = {
        candidate.root.opcode
        for candidates in rules.candidates.values()
        for candidate in candidates
        if any(MOVES_BUILDER.search(without_prose(code)) for code in _code(candidate))
    }
    for rule, forms in list(rules.forms.items()):
        plan = rules.plans[rule]._replace(
            ties_in_code=_shares_with_itself(forms),
            builds_in_code=any(each.root.opcode in movers for each in rules.candidates[rule]),
        )
        _change(rules, rule, plan)


def rename_ties(rules: RuleSet, records: Records) -> None:
    """Adds the rule's initials to each name that its root repeats from another instruction.

    It gets its whole name if a rule of its file has those initials too, exported or not.
    """
    tied = {
        rule: [name for f in forms for _, first, name in f.match.ties if first.instruction != ROOT]
        for rule, forms in rules.forms.items()
    }
    files = {rule.record.span.file for rule, names in tied.items() if names}
    near = records.derived_from("GICombineRule", files) if files else ()
    counts = Counter(map(_initials, {each.name for each in (*near, *tied)}))
    for rule, names in tied.items():
        initials = _initials(rule.name)
        suffix = initials if counts[initials] == 1 and initials[1:] else identifier(rule.name)
        _change(rules, rule, rules.plans[rule]._replace(renamed=dict.fromkeys(names, suffix)))


def _initials(name: str) -> str:
    return "".join(re.findall(r"(?<![A-Za-z])[a-z]|[A-Z0-9]", name)).lower()


def _change(rules: RuleSet, rule: Rule, plan: Plan) -> None:
    try:
        if plan != rules.plans[rule]:
            rules.replan(rule, plan)
    except Unsayable as error:
        rules.refuse(rule, error)


def _code(candidate: Candidate) -> Iterator[str]:
    """Yields the C++ that may run, and then leave the instruction to the next rule."""
    predicates = (g.code for g, _ in candidate.guards if isinstance(g, c.UserPredicate))
    for code in (*predicates, *candidate.rewrite.match_code, *candidate.rewrite.apply_code):
        yield with_filler(code.pieces, "$")


def _ties(form: Form) -> dict[_Tie, bool]:
    """Gives each tie of a form, and whether its first operand is in another instruction."""
    opcode, names = form.candidate.root.opcode, form.match.operands
    return {
        _Tie(opcode, place.position, first.position, names[first]): first.instruction != ROOT
        for place, first, _ in form.match.ties
    }


def _shares_with_itself(forms: list[Form]) -> bool:
    """Whether two forms of one rule that are tried in a row would share a tie.

    Other rules can only come between two forms, so those that are apart here stay apart.
    """
    ties = {form.ranked: _ties(form) for form in forms}
    if not any(map(any, (each.values() for each in ties.values()))):
        return False
    return any(
        tie in ties[other] and (is_inner or ties[other][tie])
        for tried in order_candidates([[*ties]]).values()
        for one, other in pairwise(tried)
        for tie, is_inner in ties[one].items()
    )
