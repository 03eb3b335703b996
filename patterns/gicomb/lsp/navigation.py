"""The requests that follow a name: definition, references, highlights and rename."""

import os
from functools import partial

from lsprotocol import types

from gicomb.lsp.operands import definition, operand_at
from gicomb.lsp.rename import rename, target
from gicomb.lsp.search import belongs_to_rules, references, uses_in
from gicomb.lsp.session import Session
from gicomb.lsp.view import View
from gicomb.source.diagnostics import Edit
from gicomb.source.files import Span


def _places(view: View, offset: int, with_uses: bool = True) -> list[Span]:
    """Finds every place of the name at a cursor in this input, its definition first."""
    if mention := view.mention_at(offset):
        mentions = operand_at(view, mention).mentions
        spans = [each.span for each in (definition(view, mentions), *mentions)]
    elif (found := view.reference(offset)) and found.symbol:
        spans = [found.symbol.span, *(uses_in(view, found.symbol) if with_uses else ())]
    else:
        spans = []
    return list(dict.fromkeys(spans))


def on_definition(ls: Session, params: types.DefinitionParams) -> types.Location | None:
    document = ls.document(params.text_document.uri)
    offset = ls.offset(document, params.position)

    def find(view: View) -> Span | None:
        statement = view.statement_at(offset)
        if statement and (file := statement.included):
            return Span(file, 0, 0) if os.path.exists(file.path) else None
        return next(iter(_places(view, offset, with_uses=False)), None)

    span = ls.answer(document, find)
    return ls.wire.location(span) if span else None


async def on_references(ls: Session, params: types.ReferenceParams) -> list[types.Location]:
    document = ls.document(params.text_document.uri)
    query = ls.query(document, params.position)

    def nearby(view: View) -> list[Span] | None:
        """Gives the places in this input, or None if other inputs may have uses too."""
        found = view.reference(query.offset)
        if found and found.symbol and belongs_to_rules(view, found.symbol):
            return None
        return _places(view, query.offset)

    spans = ls.answer(document, nearby)
    if spans is None:
        spans = await ls.delegate(ls.searcher, partial(references, query))
    wanted = spans[0 if params.context.include_declaration else 1 :]
    return [ls.wire.location(s) for s in sorted(wanted, key=lambda s: (s.file.path, s.start))]


def on_highlight(
    ls: Session, params: types.DocumentHighlightParams
) -> list[types.DocumentHighlight]:
    document, kinds = ls.document(params.text_document.uri), types.DocumentHighlightKind
    spans = ls.answer(document, partial(_places, offset=ls.offset(document, params.position)))
    return [
        types.DocumentHighlight(ls.wire.positions.range(span), kinds.Read if rank else kinds.Write)
        for rank, span in enumerate(spans or ())
        if ls.wire.is_in(span, document)
    ]


def on_prepare_rename(ls: Session, params: types.PrepareRenameParams) -> types.Range | None:
    document = ls.document(params.text_document.uri)
    offset = ls.offset(document, params.position)

    def name(view: View) -> Span | None:
        target(view, offset)
        found = view.mention_at(offset) or view.reference(offset)
        return found.span if found else None

    span = ls.answer(document, name)
    return ls.wire.positions.range(span) if span else None


async def on_rename(ls: Session, params: types.RenameParams) -> types.WorkspaceEdit:
    query = ls.query(ls.document(params.text_document.uri), params.position)
    spans, name = await ls.delegate(ls.searcher, partial(rename, query, params.new_name))
    return ls.wire.edits(Edit(span, name) for span in sorted(spans, key=lambda span: span.start))
