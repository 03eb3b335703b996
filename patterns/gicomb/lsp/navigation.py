"""The requests that follow a name: definition, references, highlights and rename."""

import os
from contextlib import suppress
from functools import partial

from lsprotocol import types

from gicomb.lsp.documents import NO_ANSWER
from gicomb.lsp.operands import definition, operand_at
from gicomb.lsp.rename import rename, target
from gicomb.lsp.search import Query, belongs_to_rules, references, uses_in
from gicomb.lsp.session import Request
from gicomb.lsp.view import View
from gicomb.lsp.wire import path_of
from gicomb.source.files import Span


def _places(view: View, offset: int, with_uses: bool = True) -> list[Span]:
    """Finds every place of the name at a cursor in this input, its definition first."""
    spans = []
    if mention := view.mention_at(offset):
        mentions = operand_at(view, mention).mentions
        spans = [each.span for each in (definition(view, mentions), *mentions)]
    elif symbol := view.symbol_at(offset):
        spans = [symbol.span, *(uses_in(view, symbol) if with_uses else ())]
    return list(dict.fromkeys(spans))


def _query(request: Request) -> Query:
    ls, document, _ = request
    folders = [*map(path_of, ls.workspace.folders)] or [*filter(None, [ls.workspace.root_path])]
    existing = [*filter(os.path.isdir, folders)]
    return Query(
        document.file.path, request.offset, document.context, ls.documents.settings, existing
    )


def on_definition(request: Request) -> types.Location | None:
    view, location = request.view(), request.ls.wire.location
    statement = view.statement_at(request.offset)
    if statement and (file := statement.included):
        return location(Span(file, 0, 0)) if os.path.exists(file.path) else None
    return next(map(location, _places(view, request.offset, with_uses=False)), None)


async def on_references(request: Request) -> list[types.Location]:
    """A worker searches if other inputs may have uses too, or if this input is too costly."""
    ls, spans = request.ls, None
    with suppress(*NO_ANSWER):
        symbol = (view := request.view()).symbol_at(request.offset)
        if not symbol or not belongs_to_rules(view, symbol):
            spans = _places(view, request.offset)
    if spans is None:
        spans = await request.delegate(ls.searcher, partial(references, _query(request)))
    wanted = spans[0 if request.params.context.include_declaration else 1 :]
    return [ls.wire.location(s) for s in sorted(wanted, key=lambda s: (s.file.path, s.start))]


def on_highlight(request: Request) -> list[types.DocumentHighlight]:
    wire, kinds = request.ls.wire, types.DocumentHighlightKind
    return [
        types.DocumentHighlight(wire.positions.range(span), kinds.Read if rank else kinds.Write)
        for rank, span in enumerate(_places(request.view(), request.offset))
        if wire.is_in(span, request.document)
    ]


def on_prepare_rename(request: Request) -> types.Range:
    span, _ = target(request.view(), request.offset)
    return request.ls.wire.positions.range(span)


async def on_rename(request: Request) -> types.WorkspaceEdit:
    ls, job = request.ls, partial(rename, _query(request), request.params.new_name)
    return ls.wire.edits(await request.delegate(ls.searcher, job))
