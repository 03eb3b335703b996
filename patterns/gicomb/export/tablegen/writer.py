"""Writes rules as defs that a release's own llvm-tblgen accepts, and runs as gicomb would."""

from collections.abc import Sequence

from gicomb.export.results import Written
from gicomb.export.tablegen.comments import as_comment, leading_comment
from gicomb.export.tablegen.defs import RuleWriter, group_lines
from gicomb.export.tablegen.neighbours import keep_apart
from gicomb.export.tablegen.ordering import keep_order
from gicomb.export.tablegen.records import Declarations, quoted, record_name
from gicomb.export.tablegen.rule_set import RuleSet
from gicomb.project.context import Order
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
    groups: Sequence[Record] = (),
) -> Written:
    """Gives text to include after `Combine.td`. `rules` are in the order that they are listed in.

    Those of the `groups` whose members are all written are written too.
    """
    rule_set = RuleSet([*dict.fromkeys(rules)], book, release, order)
    keep_apart(rule_set)
    keep_order(rule_set)
    declarations = Declarations(book)
    written = [rule for rule in dict.fromkeys(rules) if rule in rule_set.forms]
    parts = [RuleWriter(rule, rule_set.forms[rule], declarations).text() for rule in written]
    parts += _groups(groups, {rule.record for rule in written})
    headers = {h for rule in written for form in rule_set.forms[rule] for h in form.code.headers}
    needs = as_comment(
        ["The combiner's C++ file must include:", *(f"  {h}" for h in sorted(headers))]
    )
    parts = [needs if headers else [], declarations.lines, *parts]
    refused = rule_set.refused
    errors = [refused[r].diagnostic(r.name, r.record.span) for r in rules if r in refused]
    return Written("\n".join("".join(f"{line}\n" for line in p) for p in parts if p), errors)


def _groups(groups: Sequence[Record], written: set[Record]) -> list[list[str]]:
    parts = []
    for group in groups:
        members = group.get("Rules")
        if group.is_a("GICombiner") or not isinstance(members, list):
            continue
        records = [each for each in members if isinstance(each, Record) and each in written]
        if records and len(records) == len(members):
            written.add(group)
            lines = group_lines(record_name(group), [*map(_reference, records)])
            parts.append([*leading_comment(group), *lines])
    return parts


def _reference(record: Record) -> str:
    is_plain = record_name(record) == record.name
    return record.name if is_plain else f"!cast<GICombine>({quoted(record.name)})"
