"""Renames an operand or a record everywhere, or refuses."""

import os
import re
from collections.abc import Iterable

from gicomb import include_dir
from gicomb.compare.builds import Unverifiable
from gicomb.lsp.inputs import Texts
from gicomb.lsp.mentions import Mention
from gicomb.lsp.operands import Namespace, all_namespaces, follow
from gicomb.lsp.rename_safety import require_harmless
from gicomb.lsp.search import Query, Search, belongs_to_rules
from gicomb.lsp.view import View
from gicomb.lsp.worker import Checkpoint, Refusal
from gicomb.source.diagnostics import Edit, InputError
from gicomb.source.files import Span
from gicomb.tablegen.navigation import Statement, Symbol, tokens

_Plan = tuple[list[View], list[Span]]
"""The inputs that a rename touches, and the places in them to change."""


def target(view: View, offset: int) -> tuple[Span, Mention | Symbol]:
    """Gives the name at the cursor and what it means, or refuses if that cannot be renamed."""
    if not view.book:
        raise Refusal("this file's includes cannot be read")
    if mention := view.mention_at(offset):
        return mention.span, mention
    found = view.reference(offset)
    if not found or not (symbol := found.symbol):
        raise Refusal("there is no operand or definition here")
    if symbol.computed:
        raise Refusal(f"the name '{symbol.name}' is put together at {symbol.span}")
    if symbol.kind == "def" and view.is_a(symbol.name, "GICombiner"):
        raise Refusal(f"the build and llc's options know the combiner '{symbol.name}' by name")
    if not belongs_to_rules(view, symbol):
        raise Refusal(f"'{symbol.name}' is not part of the rules, and C++ may know it by name")
    return found.span, symbol


def rename(query: Query, name: str, texts: Texts, checkpoint: Checkpoint) -> list[Edit]:
    """Works out, in a worker, the edits that give the name at the cursor a new spelling."""
    search = Search(query, texts, checkpoint)
    try:
        _, old = target(search.view, query.offset)
        name = name.removeprefix("$") if isinstance(old, Mention) else name
        reserved = not isinstance(old, Mention) and name in {*tokens.KEYWORDS, "NAME"}
        if reserved or not re.fullmatch(tokens.NAME, name, re.ASCII):
            raise Refusal(f"'{name}' is not a valid name")
        if name == old.name:
            return []
        inputs, spans = (
            _operand(search, old, name) if isinstance(old, Mention) else _symbol(search, old, name)
        )
        if search.unsure:
            raise Refusal(f"{search.unsure[0]} may use it, but cannot be read in full")
        spans = list({(texts.real(s.file.path), s.start): s for s in spans}.values())
        edits = [Edit(span, name) for span in sorted(spans, key=lambda span: span.start)]
        require_harmless(search, inputs, edits, name, old)
    except InputError as error:
        raise Refusal(error.diagnostics[0].message) from None
    except Unverifiable as error:
        raise Refusal(str(error)) from None
    return edits


def _operand(search: Search, mention: Mention, name: str) -> _Plan:
    view, old = search.view, mention.name
    own = follow(view, old, [mention.span], all_namespaces(view))
    if not own.namespaces:
        _require_legible(view, mention.span, old)
        raise Refusal(f"${old} is not in a rule or PatFrag that is defined in full")
    statements = [statement for m in own.mentions if (statement := view.statement_of(m.span))]
    shared = _shared_names(view, statements)
    if shared:
        _require_own(search, mention.span, f"${old}")
    # Another statement gets a record's operands only by reading its fields.
    records = [] if shared else [statement.name for statement in statements if statement.name]
    inputs = search.inputs(mention.span, {*shared, *records}, "" if shared else r"\s*\.")

    spans: list[Span] = []
    for each in inputs:
        files = {m.span.file: each.of_path(m.span.file.path) for m in own.mentions}
        starts = [m.span._replace(file=v.file) for m in own.mentions if (v := files[m.span.file])]
        spaces = all_namespaces(each)
        operand = follow(each, old, starts, spaces)
        if operand.computed:
            raise Refusal(f"the name ${old} is put together at {operand.computed[0]}")
        for record, names, _ in operand.namespaces:
            if any(reference.name == name for reference in names):
                raise Refusal(f"'{record.name}' already has a ${name}")
        for span in (m.span for m in operand.mentions):
            _require_legible(each, span, old)
            spans.append(span)
        for word in shared:
            _require_all_evaluated(each, word, old, spaces)
    return inputs, spans


def _require_all_evaluated(view: View, word: str, name: str, spaces: list[Namespace]) -> None:
    """Only a rule or PatFrag shows whether a user of a class means the class's `$name`."""
    statement = view.class_named(word) or view.global_named(word)
    if not statement or not (symbol := statement.symbol()):
        return
    evaluated = {each.span for space in spaces for each in space.names}
    for use in _sure_uses(view, symbol):
        for mention in view.mentions_around(use):
            if mention.name == name and mention.written not in evaluated:
                raise Refusal(f"${name} at {mention.written} may or may not be the same operand")


def _shared_names(view: View, statements: Iterable[Statement]) -> list[str]:
    """Gives the classes and variables through which other statements can use these statements."""
    names = []
    waiting = [statement.top for statement in statements]
    for statement in waiting:
        if statement.kind in ("class", "multiclass", "defvar") and statement.name not in names:
            if not (symbol := statement.symbol()):
                raise Refusal(f"the statement at {statement.extent} has a syntax error")
            names.append(statement.name)
            users = map(view.statement_of, view.uses(symbol).spans)
            waiting += [user.top for user in users if user]
    return names


def _require_legible(view: View, span: Span, name: str) -> None:
    statement = view.statement_of(span)
    if not statement or not statement.parses():
        place = statement.extent if statement else span
        raise Refusal(f"the statement at {place} has a syntax error")
    if statement.live_text(statement.extent).count(name) != statement.extent.text.count(name):
        raise Refusal(f"'#ifdef' hides part of the statement at {statement.extent}")


def _require_own(search: Search, definition: Span, shown: str) -> None:
    path = search.texts.real(definition.file.path)
    built_in = path.startswith(os.path.join(search.texts.real(include_dir()), ""))
    if built_in or not search.folders(path):
        raise Refusal(f"{shown} is defined in {path}, which is outside the workspace")


def _sure_uses(view: View, symbol: Symbol) -> list[Span]:
    sure, doubtful = view.uses(symbol)
    if symbol.kind == "variable":
        scope = view.statement_of(symbol.span)
        if scope and scope.kind == "defvar":
            scope = scope.parent or scope
        doubtful = [span for span in doubtful if not scope or scope.extent.contains(span)]
    if doubtful:
        raise Refusal(f"'{symbol.name}' at {doubtful[0]} may or may not be a use of it")
    return sure


def _symbol(search: Search, symbol: Symbol, name: str) -> _Plan:
    _require_own(search, symbol.span, f"'{symbol.name}'")
    inputs, spans = search.inputs_using(symbol), []
    for view in inputs:
        is_class = symbol.kind in ("class", "multiclass", "deftype")
        taken = view.class_named(name) if is_class else None
        if symbol.kind not in ("parameter", "variable", "class", "multiclass"):
            taken = taken or view.global_named(name)
        if taken or (symbol.kind in ("def", "defvar", "defset") and view.record(name)):
            raise Refusal(f"'{name}' is already defined" + (f" at {taken.extent}" if taken else ""))
        spans += _sure_uses(view, symbol)
    return inputs, spans
