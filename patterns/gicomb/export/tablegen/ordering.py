"""Makes llvm-tblgen try the exported rules in the order that gicomb tries the originals in.

llvm-tblgen ranks a rule by its patterns, so a check that moves to C++ can change its place. That
matters only between two candidates that may match one input.
"""

from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from gicomb.export.portability.facts import may_give_up
from gicomb.export.results import Unsayable
from gicomb.export.tablegen.overlap import Demands
from gicomb.export.tablegen.plan import Depth, Plan
from gicomb.export.tablegen.rule_set import RuleSet
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.order import by_priority, order_candidates
from gicomb.matcher.priority import priority, types_read_by
from gicomb.rules.read_code import with_filler
from gicomb.rules.rule import Rule
from gicomb.source.diagnostics import Diagnostic


class Inversion(NamedTuple):
    """gicomb tries `first` before `second`, and llvm-tblgen would try it after."""

    first: Candidate
    second: Candidate


def keep_order(rules: RuleSet) -> list[Diagnostic]:
    """Changes plans until no inversion is left. Each change is for good, so this ends.

    Gives a warning for each rule that cannot keep its place beside one that is not exported.
    """
    orders = _Orders(rules)
    opcodes = dict.fromkeys(op for rule in rules.forms for op in orders.opcodes(rule))
    while found := orders.inversions(opcodes):
        changed: set[Rule] = set()
        for inversion in found:
            if changed.isdisjoint(pair := [each.rule for each in inversion]):
                _undo(orders, inversion)
                changed.update(pair if inversion not in orders.accepted else ())
        opcodes = dict.fromkeys(each.first.root.opcode for each in found)
        opcodes |= dict.fromkeys(
            op for r in rules.forms if r in changed for op in orders.opcodes(r)
        )
    warnings: dict[tuple[Rule, Rule], Diagnostic] = {}
    left, orders.accepted = orders.accepted, {}
    for inversion in orders.inversions(dict.fromkeys(each.first.root.opcode for each in left)):
        own = next(each.rule for each in inversion if each.rule in rules.plans)
        warning = _misplaced(rules, inversion).diagnostic(own.name, own.record.span, "warning")
        warnings.setdefault((inversion.first.rule, inversion.second.rule), warning)
    return [*warnings.values()]


def _undo(orders: "_Orders", inversion: Inversion) -> None:
    rules, (first, second) = orders.rules, inversion
    are_ours = first.rule in rules.plans and second.rule in rules.plans
    can_yield = _can_yield(rules, inversion)
    # In the listed order, the rules that a move overtakes can make the same move.
    if move := _best_move(
        orders, inversion, are_ours and (rules.order == "listed" or not can_yield)
    ):
        with suppress(Unsayable):
            rules.replan(*move)
            return
    if can_yield:
        plan = rules.plans[second.rule]
        yields = {**plan.yields_to, second: (*plan.yields_to.get(second, ()), first)}
        with suppress(Unsayable):
            rules.replan(second.rule, plan._replace(yields_to=yields))
            return
    if are_ours:
        rules.refuse(second.rule, _misplaced(rules, inversion))
    else:
        orders.accepted[inversion] = None


def _best_move(orders: "_Orders", inversion: Inversion, must: bool) -> tuple[Rule, Plan] | None:
    """Finds the change that leaves the fewest inversions. Unless it `must`, that is fewer."""
    rules = orders.rules
    pair = {each.rule for each in inversion}
    opcodes = dict.fromkeys(op for each in inversion for op in orders.opcodes(each.rule))
    now, best = set(orders.inversions(opcodes, pair)), None
    least: tuple[int, int] | None = None
    for rule, plan in _moves(rules, inversion):
        before = rules.plans[rule], rules.forms[rule]
        try:
            rules.replan(rule, plan, is_trial=True)
        except Unsayable:
            continue
        left = orders.inversions(opcodes, pair)
        rules.plans[rule], rules.forms[rule] = before
        cost = sum(not _can_yield(rules, each) for each in left), len(left)
        new = [each for each in left if each not in now]
        is_better = len(left) < len(now) and all(_is_ours_to_undo(rules, each) for each in new)
        is_allowed = inversion not in left and (must or is_better)
        if is_allowed and (least is None or cost < least):
            best, least = (rule, plan), cost
            if not left:
                break
    return best


def _moves(rules: RuleSet, inversion: Inversion) -> Iterator[tuple[Rule, Plan]]:
    """Yields the changes that could undo an inversion, the mildest first."""
    first, second = (each.rule for each in inversion)
    early, late = rules.plans.get(first), rules.plans.get(second)
    if early and first is second and not early.as_tried:
        yield first, early._replace(as_tried=True)
    if late and not late.applies_in_code and any(f.has_predicate for f in rules.forms[second]):
        yield second, late._replace(applies_in_code=True)
    if late and late.depth is Depth.ALL and not late.ties_in_code:
        yield second, late._replace(ties_in_code=True)
    if late and late.depth is Depth.ALL:
        yield second, late._replace(depth=Depth.ROOT, as_tried=True)
    if early and early.depth is not Depth.OPCODE:
        yield first, early._replace(depth=Depth.OPCODE, as_tried=True)


def _can_yield(rules: RuleSet, inversion: Inversion) -> bool:
    """Whether the second can test for the first, whose match alone must decide that it fires."""
    first, second = inversion
    pieces = (piece for code in first.rewrite.apply_code for piece in code.pieces)
    may_refuse = may_give_up(with_filler(pieces, "_"))
    is_opaque = first.rule.predicates or first.rewrite.match_data or may_refuse
    return second.rule in rules.plans and not is_opaque


def _is_ours_to_undo(rules: RuleSet, inversion: Inversion) -> bool:
    return inversion.first.rule in rules.plans and _can_yield(rules, inversion)


def _misplaced(rules: RuleSet, inversion: Inversion) -> Unsayable:
    first, second = (each.rule for each in inversion)
    own = inversion.second if second in rules.plans else inversion.first
    return Unsayable(
        f"llvm-tblgen would try '{second.name}' before '{first.name}', and both may match",
        own.alternative.root.span,
        "make the two rules exclude each other, or give the first one GIListed",
    )


class _Orders:
    def __init__(self, rules: RuleSet) -> None:
        self.rules = rules
        self.accepted: dict[Inversion, None] = {}
        """The inversions that nothing in an exported rule can undo."""
        self._demands = cache(lambda candidate: Demands(candidate, {}))
        self._exclude = cache(Demands.excludes)
        self._priority = cache(lambda each: priority(each, types_read_by(each.rule)))
        self._lists = [
            (each, order_candidates(map(rules.candidates.__getitem__, each), rules.order))
            for each in rules.lists
        ]

    def opcodes(self, rule: Rule) -> list[str]:
        return [each.root.opcode for each in self.rules.candidates[rule]]

    def inversions(self, opcodes: Collection[str], of: Collection[Rule] = ()) -> list[Inversion]:
        """Gives the inversions at some roots: all of them, or those `of` some rules."""
        return [
            found
            for listed, tried in self._lists
            for opcode in opcodes
            for found in self._at(opcode, listed, tried.get(opcode, []), of)
            if found not in self.accepted
        ]

    def _at(
        self, opcode: str, listed: list[Rule], tried: list[Candidate], of: Collection[Rule]
    ) -> Iterator[Inversion]:
        rules, place = self.rules, {candidate: n for n, candidate in enumerate(tried)}
        present = {candidate.rule for candidate in tried}.difference(rules.refused)
        stands_for: dict[Candidate, tuple[Candidate, Demands]] = {}
        for rule in filter(present.__contains__, listed):
            if rule in rules.forms:
                stands_for |= {f.ranked: (f.candidate, f.demands) for f in rules.forms[rule]}
            else:
                stands_for |= {each: (each, self._demands(each)) for each in rules.candidates[rule]}
        ranked = [(self._priority(k), k) for k in stands_for if k.root.opcode == opcode]
        stock_order = [stands_for[each] for each in by_priority(ranked)]
        chosen = [(at, each) for at, each in enumerate(stock_order) if each[0].rule in of]
        for position, (second, demands) in enumerate(stock_order):
            plan = rules.plans.get(second.rule)
            excused = plan.yields_to.get(second, ()) if plan else ()
            if not of or second.rule in of:
                later = stock_order[position + 1 :]
            else:
                later = [each for at, each in chosen if at > position]
            for first, others in later:
                if place[first] >= place[second] or first in excused:
                    continue
                is_ours = plan is not None or first.rule in rules.plans
                if is_ours and not (_do_the_same(first, second) or self._exclude(demands, others)):
                    yield Inversion(first, second)


def _do_the_same(one: Candidate, other: Candidate) -> bool:
    rewrite = one.rewrite
    return rewrite == other.rewrite and not (rewrite.match_code or rewrite.apply_code)
