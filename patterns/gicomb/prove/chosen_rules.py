"""Finds the rules that a request to verify names, or implies by naming none."""

from collections.abc import Sequence

from gicomb.rules.load import read_combiners
from gicomb.rules.rule import Rule
from gicomb.rules.rulebook import RuleBook
from gicomb.source.diagnostics import Diagnostic
from gicomb.source.files import SourceFile
from gicomb.source.spelling import closest
from gicomb.tablegen.values import Record


def chosen_rules(
    book: RuleBook,
    names: Sequence[str] | None,
    combiners: Sequence[str] | None = None,
    file: SourceFile | None = None,
) -> list[Rule]:
    """Returns the rules of the named rules, groups and combiners. Raises all errors in them.

    With no names: the rules that the file defines and those that its combiners and groups list; or,
    if it has none of these, every rule that it includes. The file is the root unless given.
    """
    records = book.records
    names = [names] if isinstance(names, str) else names
    roots = [combiner.record for combiner in read_combiners(book, combiners)] if combiners else []
    roots += filter(None, (_named(book, name) for name in names or ()))
    if not names and not combiners:
        everything = _rules_and_groups(book)
        roots = [each for each in everything if each.span.file is (file or records.root)]
        roots = roots or [each for each in everything if each.is_a("GICombineRule")]
        if not roots and not book.diagnostics.error_count:
            message = f"'{records.root.path}' has no rules"
            book.diagnostics.add(Diagnostic("unknown-name", message, None))
    done = set[Record]()
    listed = ([r] if r.is_a("GICombineRule") else book.listed_rules(r, done) for r in roots)
    rules = [book.rule(record) for record in dict.fromkeys(r for each in listed for r in each)]
    book.diagnostics.raise_errors()
    return [rule for rule in rules if rule]


def _rules_and_groups(book: RuleBook) -> list[Record]:
    return book.records.derived_from("GICombine") if book.records.has_class("GICombine") else []


def _named(book: RuleBook, name: str) -> Record | None:
    record = book.records.lookup(name)
    if record and record.is_a("GICombine"):
        return record
    if not book.diagnostics.error_count:
        guess = closest(name, [each.name for each in _rules_and_groups(book)])
        message = f"'{book.records.root.path}' has no rule named '{name}'"
        help = f"did you mean '{guess}'?" if guess else None
        book.diagnostics.add(Diagnostic("unknown-name", message, None, help=help))
    return None
