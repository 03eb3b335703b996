"""The requests that tell about the text: hover, completion, signatures, symbols and hints."""

import asyncio
from functools import partial

from lsprotocol import types

from gicomb.lsp.completion import complete
from gicomb.lsp.hover import describe, hover
from gicomb.lsp.operand_types import inferred
from gicomb.lsp.session import Session, stale
from gicomb.lsp.signatures import position_at, signature_named, signature_of
from gicomb.lsp.view import View
from gicomb.lsp.wire import clean
from gicomb.tablegen.navigation import Heading, Symbol, flattened

_ORDER_WAIT = 0.3
"""Seconds that hover on a rule waits for its place in the order to be worked out again."""
_RULES_AT_ONCE = 10
_KINDS = {
    "GICombineGroup": types.SymbolKind.Namespace,
    "GICombiner": types.SymbolKind.Module,
    "GICombinePatFrag": types.SymbolKind.Method,
    "GIDefMatchData": types.SymbolKind.Struct,
    "class": types.SymbolKind.Class,
    "multiclass": types.SymbolKind.Class,
    "deftype": types.SymbolKind.Class,
    "defvar": types.SymbolKind.Variable,
    "defset": types.SymbolKind.Variable,
}


async def on_hover(ls: Session, params: types.HoverParams) -> types.Hover | None:
    document = ls.document(params.text_document.uri)
    offset, stamp = ls.offset(document, params.position), document.stamp

    def is_rule(view: View) -> bool:
        found = view.reference(offset)
        record = view.record(found.span.text) if found else None
        return record is not None and record.is_a("GICombineRule")

    if ls.answer(document, is_rule):
        await ls.checked(document, _ORDER_WAIT)
        if document.stamp != stamp:
            raise stale()
    settled = document.checking is None or document.checking.done()
    standings = document.report.standings if document.report and settled else {}
    found = ls.answer(document, lambda view: hover(view, offset, standings))
    if not found:
        return None
    text = ls.wire.markup(found[1], "text_document.hover.content_format")
    return types.Hover(text, ls.wire.positions.range(found[0]))


def on_completion(ls: Session, params: types.CompletionParams) -> types.CompletionList | None:
    document = ls.document(params.text_document.uri)
    found = ls.answer(document, partial(complete, offset=ls.offset(document, params.position)))
    if not found:
        return None
    replaced, offers = ls.wire.positions.range(found[0]), found[1]
    items = [
        types.CompletionItem(
            label=text,
            kind=types.CompletionItemKind[kind],
            sort_text=f"{rank:05}",
            text_edit=types.TextEdit(replaced, text),
            data=document.uri if kind != "Variable" else None,
        )
        for rank, (text, kind) in enumerate(offers)
    ]
    # More names are offered once there is a prefix to look them up by.
    return types.CompletionList(is_incomplete="$" not in found[0].text, items=items)


def on_resolve(ls: Session, item: types.CompletionItem) -> types.CompletionItem:
    def fill(view: View) -> None:
        if record := view.record(item.label):
            form = signature_named(view, item.label)
            item.detail = form.label if form else None
            text = describe(view, Symbol("def", record.name, record.span), {})
            formats = "text_document.completion.completion_item.documentation_format"
            item.documentation = ls.wire.markup(text, formats)

    if isinstance(item.data, str) and item.data in ls.documents.by_uri:
        ls.answer(ls.document(item.data), fill)
    return item


def on_signature_help(ls: Session, params: types.SignatureHelpParams) -> types.SignatureHelp | None:
    document = ls.document(params.text_document.uri)
    offset, units = ls.offset(document, params.position), ls.wire.positions.units
    by_offsets = ls.wire.client_has(
        "text_document.signature_help.signature_information.parameter_information"
        ".label_offset_support"
    )

    def signature(view: View) -> types.SignatureHelp | None:
        for group in view.brackets(offset).group_at(offset).outwards():
            if form := signature_of(view, group):
                break
        else:
            return None
        parameters, start = [], units(form.opening)
        for label, about, *_ in form.arguments:
            place = (start, start + units(label)) if by_offsets else clean(label)
            parameters.append(types.ParameterInformation(place, about.replace("`", "") or None))
            start += units(label) + len(", ")
        active = position_at(form, group, offset)
        shown = types.SignatureInformation(clean(form.label), form.summary or None, parameters)
        return types.SignatureHelp([shown], 0, len(parameters) if active is None else active)

    return ls.answer(document, signature)


def _kind(item: Heading) -> types.SymbolKind:
    return _KINDS.get(item.keyword) or _KINDS.get(item.parent, types.SymbolKind.Function)


def _information(ls: Session, items: list[Heading]) -> list[types.SymbolInformation]:
    return [
        types.SymbolInformation(ls.wire.location(item.name), clean(item.name.text), _kind(item))
        for item in items
    ]


def on_document_symbols(
    ls: Session, params: types.DocumentSymbolParams
) -> list[types.DocumentSymbol] | list[types.SymbolInformation]:
    def symbol(item: Heading) -> types.DocumentSymbol:
        return types.DocumentSymbol(
            name=clean(item.name.text),
            kind=_kind(item),
            range=ls.wire.positions.range(item.extent),
            selection_range=ls.wire.positions.range(item.name),
            detail=item.parent or item.keyword,
            children=[*map(symbol, item.children)],
        )

    items = ls.answer(ls.document(params.text_document.uri), View.outline) or []
    if ls.wire.client_has("text_document.document_symbol.hierarchical_document_symbol_support"):
        return [*map(symbol, items)]
    return _information(ls, flattened(items))


def on_workspace_symbols(
    ls: Session, params: types.WorkspaceSymbolParams
) -> list[types.SymbolInformation]:
    """Searches the files of rules that the open files are checked with."""
    found: dict[str, list[Heading]] = {}

    def collect(view: View) -> None:
        for file in view.book.records.files if view.book else [view.file]:
            real = ls.documents.texts.real(file.path)
            if real not in found and "GICombine" in file.text:
                found[real] = flattened(view.of(file).outline())

    for document in ls.documents.by_uri.values():
        ls.answer(document, collect)
    items = (item for each in found.values() for item in each)
    return _information(ls, [item for item in items if _fits(params.query, item.name.text)])


def _fits(query: str, name: str) -> bool:
    """Whether the letters of a query are in a name, in order."""
    letters = iter(name.lower())
    return all(letter in letters for letter in query.lower())


async def on_inlay_hints(ls: Session, params: types.InlayHintParams) -> list[types.InlayHint]:
    document = ls.document(params.text_document.uri)
    _, start, end = ls.wire.positions.span(document.file, params.range)
    stamp, hints = document.stamp, {}

    def starts(view: View) -> list[int]:
        """Gives the starts of the rules in range, but for those that have no operands to type."""
        extents = (statement.extent for statement in view.statements() if statement.kind == "def")
        shown = (each for each in extents if each.start <= end and start <= each.end)
        return [each.start for each in shown if "$" in each.text and "wip_match" not in each.text]

    def collect(offsets: list[int], view: View) -> None:
        for offset in offsets:
            hints.update(inferred(view.rules(view.statement_at(offset))))

    # Some editors ask for a whole file after every edit. The next edit must not wait for that.
    offsets = ls.answer(document, starts) or []
    for first in range(0, len(offsets), _RULES_AT_ONCE):
        await asyncio.sleep(0.001 if first else 0)
        if document.stamp != stamp:
            raise stale()
        ls.answer(document, partial(collect, offsets[first : first + _RULES_AT_ONCE]))
    position = partial(ls.wire.positions.position, document.file)
    return [
        types.InlayHint(position(offset), f": {text}", types.InlayHintKind.Type)
        for offset, text in sorted(hints.items())
        if start <= offset <= end
    ]
