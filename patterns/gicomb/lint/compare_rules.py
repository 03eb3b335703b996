"""Runs the lints that compare rules, on each combiner and outermost group."""

from collections.abc import Iterator

from gicomb.lint.analysis import Analysis
from gicomb.lint.checks.rewrite_cycle import find_cycles, report_cycle
from gicomb.lint.checks.rule_order import find_overtaking, report_overtaking
from gicomb.lint.checks.shadowed_rule import find_shadows, report_shadows
from gicomb.lint.checks.uncovered_commute import missed_orders, report_orders
from gicomb.lint.checks.unused_records import find_unused
from gicomb.lint.findings import made_at
from gicomb.lint.fixes.commutative import CommuteFixes
from gicomb.lint.rule_set import Listing
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.order import order_candidates
from gicomb.rules.rule import Rule
from gicomb.simulate.chains import suspects_of
from gicomb.source.diagnostics import Diagnostic
from gicomb.tablegen.values import Record


def lint_lists(analysis: Analysis) -> Iterator[Diagnostic]:
    """What holds in several lists is reported for the first."""
    yield from find_unused(analysis)
    fixes, reported = CommuteFixes(analysis), set[object]()
    for listing in listings(analysis):
        found = list(_lint(analysis, listing, fixes))
        keys = [(d.code, d.rule, d.span) for d in found]
        yield from (d for d, key in zip(found, keys, strict=True) if key not in reported)
        reported.update(keys)


def listings(analysis: Analysis) -> Iterator[Listing]:
    """The lists that have a rule of the checked files. A rule that is in none is one by itself."""
    files = set(analysis.files.values())

    def listing(record: Record, rules: list[Rule], ordered: dict[str, list[Candidate]]) -> Listing:
        checked = {rule for rule in rules if made_at(rule.record).file in files}
        return Listing(record, rules, ordered, checked, analysis.checkpoint)

    listed: set[Record] = set()
    for group in analysis.lists():
        records = analysis.listed(group)
        listed.update(records)
        if any(made_at(record).file in files for record in records):
            yield listing(group, analysis.rules_of(group), analysis.ordered(group))
    for record in analysis.defined:
        if (
            record.is_a("GICombineRule")
            and record not in listed
            and (rule := analysis.rule(record))
        ):
            ordered = order_candidates([analysis.candidates(rule)], analysis.context.order)
            yield listing(record, [rule], ordered)


def _lint(analysis: Analysis, listing: Listing, fixes: CommuteFixes) -> Iterator[Diagnostic]:
    wants = analysis.context.selection.wants
    shadows = find_shadows(listing)
    yield from report_shadows(listing, shadows)
    if wants("rule-order"):
        yield from report_overtaking(listing, find_overtaking(listing, shadows))
    if wants("rewrite-cycle"):
        for cycle in find_cycles(listing, shadows):
            yield from report_cycle(listing, cycle)
    if wants("uncovered-commute"):
        may_loop = {candidate.rule for candidate in suspects_of(listing.ordered)}
        for rule in listing.numbers:
            candidates = analysis.candidates(rule)
            alive = rule in listing.checked and not all(c in shadows for c in candidates)
            if alive and (missed := missed_orders(listing, candidates)):
                yield from report_orders(rule, missed, fixes.fix(rule, rule in may_loop))
