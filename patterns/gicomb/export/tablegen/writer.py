"""Writes rules as defs that a release's own llvm-tblgen accepts, and runs as gicomb would."""

from collections.abc import Sequence

from gicomb.export.results import Written
from gicomb.export.tablegen.comments import as_comment, comment_of, leading_comment
from gicomb.export.tablegen.defs import RuleWriter, group_lines
from gicomb.export.tablegen.neighbours import keep_apart, rename_ties
from gicomb.export.tablegen.ordering import keep_order
from gicomb.export.tablegen.records import Declarations, def_name, record_name
from gicomb.export.tablegen.rule_set import RuleSet
from gicomb.project.context import Order
from gicomb.rules.language import is_in_llvms_file
from gicomb.rules.rule import Rule
from gicomb.rules.rulebook import RuleBook
from gicomb.tablegen.records import deep_stack
from gicomb.tablegen.values import Record


@deep_stack
def write_tablegen(
    rules: Sequence[Rule],
    book: RuleBook,
    release: int,
    order: Order = "llvm",
    *,
    whole_file: bool = False,
    in_place: bool = False,
) -> Written:
    """Gives the defs of some rules, to stand after `Combine.td`.

    The rules are taken to be listed as the book's combiners list them, or else as they are given.
    A `whole_file` also names the headers that it needs, and has each of the user's groups whose
    members are all written. Defs that go `in_place` of the rules name those headers too, refer to
    the other records of their file, and lack the comment above each rule, which stays where it is.
    """
    declarations = Declarations(book, in_place)
    rule_set, writers = _planned(rules, declarations, book, release, order)
    declarations.share((k for form in each.forms for k in form.code.lambdas) for each in writers)
    parts = [[*(() if in_place else comment_of(each.rule)), *each.text()] for each in writers]
    parts.insert(0, declarations.lines)
    if whole_file or in_place:
        parts.insert(0, _headers(writers))
    if whole_file:
        parts += _groups(book, [each.rule.record for each in writers])
    refused = rule_set.refused
    errors = [refused[r].diagnostic(r.name, r.record.span) for r in rules if r in refused]
    return Written(
        "\n".join("".join(f"{line}\n" for line in p) for p in parts if p),
        [*errors, *rule_set.warnings],
    )


@deep_stack
def exported_names(
    rules: Sequence[Rule], book: RuleBook, release: int, order: Order = "llvm"
) -> dict[str, list[str]]:
    """Gives the `GICombineRule` defs that `write_tablegen` writes for each rule that it can say."""
    _, writers = _planned(rules, Declarations(book), book, release, order)
    return {each.rule.name: each.names for each in writers}


def _planned(
    rules: Sequence[Rule], declarations: Declarations, book: RuleBook, release: int, order: Order
) -> tuple[RuleSet, list[RuleWriter]]:
    rules = [*dict.fromkeys(rules)]
    rule_set = RuleSet(rules, book, release, order)
    keep_apart(rule_set)
    rule_set.warnings += keep_order(rule_set)
    rename_ties(rule_set, book.records)
    forms = rule_set.forms
    return rule_set, [RuleWriter(r, forms[r], declarations) for r in rules if r in forms]


def _headers(writers: Sequence[RuleWriter]) -> list[str]:
    headers = sorted({h for each in writers for form in each.forms for h in form.code.headers})
    lines = ["The combiner's C++ file must include:", *(f"  {each}" for each in headers)]
    return as_comment(lines) if headers else []


def _groups(book: RuleBook, rules: Sequence[Record]) -> list[list[str]]:
    parts, written = [], set(rules)
    files = {book.records.root, *(each.span.file for each in rules)}
    for group in book.records.derived_from("GICombineGroup", files) if rules else ():
        if group.is_a("GICombiner") or is_in_llvms_file(group.span):
            continue
        members = group.get("Rules")
        if not isinstance(members, list):
            continue
        records = [each for each in members if isinstance(each, Record) and each in written]
        if records and len(records) == len(members):
            written.add(group)
            lines = group_lines(record_name(group), [*map(_reference, records)])
            parts.append([*leading_comment(group), *lines])
    return parts


def _reference(record: Record) -> str:
    name = record_name(record)
    return name if name == def_name(record) else f"!cast<GICombine>({name})"
