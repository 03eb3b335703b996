"""Tells whether a rule's def can give way to other text, with nothing else lost or changed."""

from itertools import pairwise

from gicomb.rules.language import RULE_FIELDS
from gicomb.source.files import SourceFile, Span
from gicomb.tablegen.navigation import Navigator, Statement, tokens, uses
from gicomb.tablegen.records import Records
from gicomb.tablegen.values import Record


def why_irreplaceable(record: Record, records: Records, text: str | None) -> str | None:
    """Gives what is in the way. With no `text`, that is only what is in the way of any text."""
    statement = Navigator(record.extent.file, records).statement_at(record.extent.start)
    if record.origin or not statement or not statement.stands_alone:
        return "the rule is made by a multiclass, a foreach or an if"
    if record.anonymous or statement.kind != "def" or record.span.text != record.name:
        return "the rule has no def with its name"
    if text is None:
        return _would_be_lost(record, statement)
    is_one = len(Navigator(SourceFile("", text), None).outline()) == 1
    if statement.parent and not is_one:
        return f"the '{statement.parent.kind}' around it would not suit the defs that it becomes"
    symbol = statement.symbol()
    for use in uses(records, symbol).spans if symbol else ():
        if use != record.span and not _only_lists(use, records, is_one):
            return f"line {use.line} of '{use.file.path}' does more with the rule than list it"
    return None


def _would_be_lost(record: Record, statement: Statement) -> str | None:
    file, start, end = record.extent
    if tokens.has_conditional(record.extent.text):
        return "a macro chooses a part of the def"
    fields = {field for name in record.classes for field in record.class_fields(name)}
    if own := sorted(fields - RULE_FIELDS):
        return f"the export would lack the field '{own[0]}'"
    body_start = max((parent.end for parent in statement.parents()), default=start)
    body = [each for each in tokens.tokenize(file.text, body_start, end) if each.kind != "comment"]
    for before, word in pairwise(body):
        if (before is body[0] or before.text == ";") and word.text not in ("let", "}"):
            return "the export would lack what the body of the def declares"
    return None


def _only_lists(use: Span, records: Records, stays_a_rule: bool) -> bool:
    """A field of the rule would change. If it becomes a group, only a group is sure to take it."""
    if use.file.text.startswith(".", tokens.skip(use.file.text, use.end)):
        return False
    if stays_a_rule:
        return True
    statement = Navigator(use.file, records).statement_at(use.start)
    made = statement.records() if statement else []
    return bool(made) and all(each.is_a("GICombineGroup") for each in made)
