"""The rules to export, the lists that they are in, and the plan for each."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from gicomb.export.results import Unsayable
from gicomb.export.tablegen.forms import Form, forms_of
from gicomb.export.tablegen.plan import Depth, Plan
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.lower import lower_all
from gicomb.matcher.order import order_candidates
from gicomb.project.context import Order
from gicomb.rules.rule import Rule
from gicomb.rules.rulebook import RuleBook
from gicomb.rules.stock.refusals import uses_extension
from gicomb.source.diagnostics import Diagnostic, Diagnostics
from gicomb.tablegen.values import Record


class RuleSet:
    def __init__(self, rules: Sequence[Rule], book: RuleBook, release: int, order: Order) -> None:
        self.release, self.order = release, order
        self.candidates = lower_all(rules)
        """The candidates of the exported rules, and of the others that stand beside them."""
        self.plans: dict[Rule, Plan] = {}
        self.forms: dict[Rule, list[Form]] = {}
        self.refused: dict[Rule, Unsayable] = {}
        self.warnings: list[Diagnostic] = []
        for rule in rules:
            depth = Depth.OPCODE if rule.record.is_a("GIListed") else Depth.ALL
            try:
                self.replan(rule, Plan(depth))
            except Unsayable as error:
                self.refused[rule] = error

        combiners = _combiners(book)
        own = {rule.record: rule for rule in self.forms}
        roots = {each.root.opcode for rule in self.forms for each in self.candidates[rule]}
        listings = [each for each in combiners.listings if not own.keys().isdisjoint(each)]
        others = [r for each in listings for r in each if r not in own]
        refused = {rule.record for rule in self.refused}
        near = {
            record: candidates
            for record, candidates in combiners.stock_rules(others).items()
            if record not in refused and any(each.root.opcode in roots for each in candidates)
        }
        neighbours = {record: candidates[0].rule for record, candidates in near.items()}
        self.candidates |= {neighbours[record]: each for record, each in near.items()}
        known = own | neighbours
        self.lists = [[known[r] for r in each if r in known] for each in listings]
        """The orders in which the rules may be listed."""
        if not any(own.keys() <= set(each) for each in listings):
            self.lists.append([*self.forms])

    def replan(self, rule: Rule, plan: Plan, is_trial: bool = False) -> None:
        """Raises `Unsayable`, and then changes nothing. A trial may miss a fault in the C++."""
        candidates = self.candidates[rule]
        if plan.as_tried:
            by_opcode = order_candidates([candidates], self.order)
            candidates = [each for tried in by_opcode.values() for each in tried]
        forms = forms_of(candidates, plan, self.release)
        for form in () if is_trial else forms:
            _ = form.code
        self.forms[rule], self.plans[rule] = forms, plan

    def refuse(self, rule: Rule, error: Unsayable) -> None:
        self.refused[rule] = error
        del self.forms[rule], self.plans[rule]
        self.lists = [[other for other in each if other is not rule] for each in self.lists]


class _Combiners:
    """The combiners of a book. They are read apart from it, since their faults are not ours."""

    def __init__(self, book: RuleBook) -> None:
        records = book.records
        self._book = RuleBook(records, Diagnostics(), book.target.extended_llt)
        found = records.derived_from("GICombiner") if records.has_class("GICombiner") else ()
        self.listings = [self._book.listed_rules(each) for each in found]
        self._lowered: dict[Record, list[Candidate]] = {}

    def stock_rules(self, records: Sequence[Record]) -> dict[Record, list[Candidate]]:
        """Gives the candidates of those rules that llvm-tblgen can be given as they are."""
        new = [record for record in dict.fromkeys(records) if record not in self._lowered]
        self._lowered |= {record: [] for record in new}
        rules = [rule for rule in map(self._book.rule, new) if rule and not uses_extension(rule)]
        self._lowered |= {rule.record: lowered for rule, lowered in lower_all(rules).items()}
        return {record: self._lowered[record] for record in records if self._lowered[record]}


_READ: WeakKeyDictionary[RuleBook, _Combiners] = WeakKeyDictionary()
"""The lint exports the rules of one book one at a time."""


def _combiners(book: RuleBook) -> _Combiners:
    if book not in _READ:
        _READ[book] = _Combiners(book)
    return _READ[book]
