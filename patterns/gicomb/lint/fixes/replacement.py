"""Puts other text in the place of a rule's def, if nothing else is lost or changed by that."""

import re
import textwrap
from itertools import pairwise

from gicomb.lint.fixes.edits import comments_in
from gicomb.lint.suppress import ignored_around, ignoring
from gicomb.rules.language import RULE_FIELDS
from gicomb.source.diagnostics import Edit
from gicomb.source.files import SourceFile, Span
from gicomb.tablegen.navigation import Navigator, Statement, tokens, uses
from gicomb.tablegen.records import Records
from gicomb.tablegen.values import Record


def replacement_of(record: Record, records: Records, text: str) -> Edit | str:
    """Gives the edit that puts some defs in the place of a rule, or else what is in the way.

    The comment above the def stays where it is, and those inside the def move up to join it.
    """
    statement = Navigator(record.extent.file, records).statement_at(record.extent.start)
    if record.origin or not statement or not statement.stands_alone:
        return "the rule is made by a multiclass, a foreach or an if"
    if record.anonymous or statement.kind != "def" or record.span.text != record.name:
        return "the rule has no def with its name"
    whole = _with_own_lets(statement)
    if tokens.has_conditional(whole.extent.text):
        return "a macro chooses a part of the def"
    if reason := _would_be_lost(record, statement):
        return reason
    starts = [each.extent.start for each in Navigator(SourceFile("", text), None).outline()]
    is_one = len(starts) == 1
    if whole.parent and not is_one:
        return f"the '{whole.parent.kind}' around it would not suit the defs that it becomes"
    symbol = statement.symbol()
    for use in uses(records, symbol).spans if symbol else ():
        if use != record.span and not _only_lists(use, records, is_one):
            return f"line {use.line} of '{use.file.path}' does more with the rule than list it"
    text = comments_in(whole.extent) + _still_silenced(text, starts, whole.extent)
    return Edit(whole.extent, _indented_like(text, whole.extent))


def _still_silenced(text: str, starts: list[int], old: Span) -> str:
    """Repeats the suppressions of the old def above each new statement that they would not cover.

    Those above the def, or that move there, cover only the first statement.
    """
    before, after = ignored_around(old)
    for start in reversed(starts):
        covered = before if start == starts[0] else []
        if words := [word for word in dict.fromkeys(before + after) if word not in covered]:
            text = text[:start] + ignoring(words) + text[start:]
    return text


def _indented_like(text: str, old: Span) -> str:
    """Spaces would change C++ that has a raw string or a continued line, so that is left alone."""
    margin = old.file.text[old.file.text.rfind("\n", 0, old.start) + 1 : old.start]
    if margin.strip() or re.search(r'R"|\\$', text, re.M):
        return text
    return textwrap.indent(text, margin).removeprefix(margin)


def _with_own_lets(statement: Statement) -> Statement:
    """Widens a def to each `let` with no braces around it, whose fields the export sets itself."""
    while (parent := statement.parent) and parent.extent.end == statement.extent.end:
        statement = parent
    return statement


def _would_be_lost(record: Record, statement: Statement) -> str | None:
    """Tells what the def has, besides the fields of a rule, that its export would lack."""
    file, start, end = record.extent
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
    """Whether a use of the rule's name would mean the same after the rule is replaced.

    One that reads a field would not. If the rule becomes a group, only a group is sure to take it.
    """
    if use.file.text.startswith(".", tokens.skip(use.file.text, use.end)):
        return False
    if stays_a_rule:
        return True
    statement = Navigator(use.file, records).statement_at(use.start)
    made = statement.records() if statement else []
    return bool(made) and all(each.is_a("GICombineGroup") for each in made)
