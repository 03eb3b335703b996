"""The fix that puts a rule's export for llvm-tblgen in the place of its def."""

from collections.abc import Iterable, Sequence

from gicomb.compare.behaviour import rule_behaviour
from gicomb.compare.rehearsal import edited_reader
from gicomb.export.portability.differences import differences
from gicomb.export.tablegen.writer import write_tablegen
from gicomb.lint.fixes.replacement import replacement_of
from gicomb.lint.fixes.vet import Surroundings
from gicomb.matcher.lower import lower
from gicomb.project.context import Context
from gicomb.rules.load import open_book
from gicomb.rules.rule import Rule
from gicomb.rules.rulebook import RuleBook
from gicomb.rules.stock.refusals import refusals
from gicomb.source.diagnostics import Diagnostics, Edit, Fix, InputError
from gicomb.tablegen.records import deep_stack
from gicomb.target.releases import DEFAULT_RELEASE


@deep_stack
def export_fixes(
    rules: Iterable[Rule], book: RuleBook, around: Surroundings
) -> dict[Rule, Fix | str]:
    """Gives each rule's fix, or else the reason why it has none. No fix has been vetted yet.

    The exports are read back. One is safe only if it lowers to just what the rule did, which
    cannot be said of C++.
    """
    context, roots, checkpoint = around
    release = context.release or DEFAULT_RELEASE
    found: dict[Rule, Fix | str] = {}
    edits: dict[Rule, Edit] = {}
    for rule in rules:
        checkpoint()
        if isinstance(edit := _edit(rule, book, context, release), Edit):
            edits[rule] = edit
        else:
            found[rule] = edit
    if not edits:
        return found
    edited = edited_reader(edits.values(), roots.reader)
    after = open_book(context, reader=edited, cache=roots.cache, checkpoint=checkpoint)
    for rule, edit in edits.items():
        checkpoint()
        made = _read_back(rule.name, after)
        if fault := _fault(made, release):
            found[rule] = fault
        else:
            is_same = [rule_behaviour(each).forms for each in made] == [rule_behaviour(rule).forms]
            title = f"replace '{rule.name}' with its export for llvm-tblgen {release}"
            found[rule] = Fix(title, (edit,), safe=is_same and made[0].name == rule.name)
    return found


def _edit(rule: Rule, book: RuleBook, context: Context, release: int) -> Edit | str:
    text, diagnostics = write_tablegen([rule], book, release, context.order, in_place=True)
    if errors := [each for each in diagnostics if each.severity == "error"]:
        return errors[0].message
    return replacement_of(rule.record, book.records, text.strip("\n"))


def _read_back(name: str, book: RuleBook) -> Sequence[Rule]:
    """Gives the rules that have a name, or that its group lists; after an error, none."""
    try:
        record = book.records.lookup(name)
    except InputError:
        return []
    apart = RuleBook(book.records, Diagnostics(), book.target.extended_llt)
    is_group = record is not None and record.is_a("GICombineGroup")
    records = apart.listed_rules(record) if record and is_group else filter(None, [record])
    rules = [*filter(None, map(apart.rule, records))]
    return [] if apart.diagnostics.error_count else rules


def _fault(made: Sequence[Rule], release: int) -> str | None:
    if not made:
        return "its export would have errors in this place"
    for rule in made:
        if left := refusals(rule, release) or differences(rule, lower(rule), release):
            return f"in its export too, {left[0].reason}"
    return None
