"""The requests that tell about the text: hover, completion, signatures, symbols and hints."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from lsprotocol import types

from gicomb.lsp.completion import complete
from gicomb.lsp.documents import NO_ANSWER
from gicomb.lsp.hover import describe, hover
from gicomb.lsp.operand_types import inferred
from gicomb.lsp.session import Request, Session
from gicomb.lsp.signatures import signature_named, signature_of
from gicomb.lsp.wire import clean, plain
from gicomb.tablegen.navigation import Heading, Symbol, flattened

_ORDER_WAIT = 0.3
"""Hover on a rule waits this many seconds for its place in the order to be worked out again."""
_RULES_AT_ONCE = 10
_KINDS = {
    "GICombineGroup": types.SymbolKind.Namespace,
    "GICombiner": types.SymbolKind.Module,
    "GICombinePatFrag": types.SymbolKind.Method,
    "GIDefMatchData": types.SymbolKind.Struct,
    "GIOneOf": types.SymbolKind.Enum,
    "GIInStep": types.SymbolKind.Enum,
    "class": types.SymbolKind.Class,
    "multiclass": types.SymbolKind.Class,
    "deftype": types.SymbolKind.Class,
    "defvar": types.SymbolKind.Variable,
    "defset": types.SymbolKind.Variable,
}


async def on_hover(request: Request) -> types.Hover | None:
    ls, document, _ = request
    symbol = (view := request.view()).symbol_at(request.offset)
    if symbol and view.is_a(symbol.name, "GICombineRule"):
        await request.checked(_ORDER_WAIT)
    standings = document.report.standings if document.report and document.checking.done() else {}
    if not (found := hover(request.view(), request.offset, standings)):
        return None
    text = ls.wire.markup(found[1], "text_document.hover.content_format")
    return types.Hover(text, ls.wire.positions.range(found[0]))


def on_completion(request: Request) -> types.CompletionList:
    typed, offers = complete(request.view(), request.offset)
    replaced = request.ls.wire.positions.range(typed)
    kinds, known = types.CompletionItemKind, "text_document.completion.completion_item_kind"
    items = [
        types.CompletionItem(
            label=text,
            kind=request.ls.wire.kind(kinds[kind], kinds.Value, known),
            sort_text=f"{rank:05}",
            text_edit=types.TextEdit(replaced, text),
            data=request.document.uri if kind != "Variable" else None,
        )
        for rank, (text, kind) in enumerate(offers)
    ]
    # More names are offered once there is a prefix to look them up by.
    return types.CompletionList(is_incomplete="$" not in typed.text, items=items)


def on_resolve(ls: Session, item: types.CompletionItem) -> types.CompletionItem:
    document = ls.documents.by_uri.get(str(item.data))
    with suppress(*NO_ANSWER):
        if document and (record := (view := document.view(ls.documents.texts)).record(item.label)):
            form = signature_named(view, item.label)
            item.detail = form.label if form else None
            text = describe(view, Symbol("def", record.name, record.span), {})
            formats = "text_document.completion.completion_item.documentation_format"
            marked = ls.wire.markup(text, formats)
            item.documentation = marked if ls.wire.client_has(formats) else marked.value
    return item


def on_signature_help(request: Request) -> types.SignatureHelp | None:
    view, offset, wire = request.view(), request.offset, request.ls.wire
    for group in view.brackets(offset).group_at(offset).outwards():
        if form := signature_of(view, group):
            break
    else:
        return None
    by_offsets = wire.client_has(
        "text_document.signature_help.signature_information.parameter_information"
        ".label_offset_support"
    )
    parameters, start = [], wire.positions.units(form.opening)
    for label, about, *_ in form.arguments:
        end = start + wire.positions.units(label)
        place = (start, end) if by_offsets else clean(label)
        parameters.append(types.ParameterInformation(place, plain(about) or None))
        start = end + len(", ")
    active = form.position(group, offset)
    shown = types.SignatureInformation(clean(form.label), plain(form.summary) or None, parameters)
    return types.SignatureHelp([shown], 0, len(parameters) if active is None else active)


def _kind(ls: Session, item: Heading, request: str) -> types.SymbolKind:
    """`request` names the capabilities of the request that is being answered."""
    kind = _KINDS.get(item.keyword) or _KINDS.get(item.parent, types.SymbolKind.Function)
    return ls.wire.kind(kind, types.SymbolKind.Class, f"{request}.symbol_kind")


def _information(ls: Session, items: list[Heading], request: str) -> list[types.SymbolInformation]:
    return [
        types.SymbolInformation(
            ls.wire.location(item.name), clean(item.name.text), _kind(ls, item, request)
        )
        for item in items
    ]


def on_document_symbols(request: Request) -> Sequence[object]:
    ls, items = request.ls, request.view().outline()
    capabilities = "text_document.document_symbol"

    def symbol(item: Heading) -> types.DocumentSymbol:
        return types.DocumentSymbol(
            name=clean(item.name.text),
            kind=_kind(ls, item, capabilities),
            range=ls.wire.positions.range(item.extent),
            selection_range=ls.wire.positions.range(item.name),
            detail=item.parent or item.keyword,
            children=[*map(symbol, item.children)],
        )

    if ls.wire.client_has(f"{capabilities}.hierarchical_document_symbol_support"):
        return [*map(symbol, items)]
    return _information(ls, flattened(items), capabilities)


def on_workspace_symbols(
    ls: Session, params: types.WorkspaceSymbolParams
) -> list[types.SymbolInformation]:
    """Searches the files of rules that the open files are checked with."""
    found: dict[str, list[Heading]] = {}
    for document in ls.documents.by_uri.values():
        with suppress(*NO_ANSWER):
            view = document.view(ls.documents.texts)
            for file in view.files or [view.file]:
                real = ls.documents.texts.real(file.path)
                if real not in found and "GICombine" in file.text:
                    found[real] = flattened(view.of(file).outline())
    items = (item for each in found.values() for item in each)
    fitting = [item for item in items if _fits(params.query, item.name.text)]
    return _information(ls, fitting, "workspace.symbol")


def _fits(query: str, name: str) -> bool:
    """Whether the letters of a query are in a name, in order."""
    letters = iter(name.lower())
    return all(letter in letters for letter in query.lower())


async def on_inlay_hints(request: Request) -> list[types.InlayHint]:
    positions, hints = request.ls.wire.positions, {}
    file, start, end = positions.span(request.document.file, request.params.range)
    extents = (each.extent for each in request.view().statements() if each.kind == "def")
    shown = (each for each in extents if each.start <= end and start <= each.end)
    with_operands = [each for each in shown if "$" in each.text and "wip_match" not in each.text]
    for first in range(0, len(with_operands), _RULES_AT_ONCE):
        # Some editors ask for a whole file after every edit. The next edit must not wait for that.
        await asyncio.sleep(0.001 if first else 0)
        with suppress(*NO_ANSWER):
            view = request.view()
            for extent in with_operands[first : first + _RULES_AT_ONCE]:
                hints.update(inferred(view.rules(view.records_at(extent.start))))
    return [
        types.InlayHint(positions.position(file, offset), f": {text}", types.InlayHintKind.Type)
        for offset, text in sorted(hints.items())
        if start <= offset <= end
    ]
