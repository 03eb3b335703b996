"""The code actions that export a rule, and the command that does the work once one is chosen."""

import asyncio
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from gicomb.lsp.action_forms import Action
from gicomb.lsp.documents import Document
from gicomb.lsp.exports import file_text, replacement
from gicomb.lsp.session import Request, Session
from gicomb.lsp.wire import clean, uri_of
from gicomb.lsp.worker import Refusal, Worker, WorkerFailed
from gicomb.rules.rule import Rule
from gicomb.rules.stock.refusals import refusals
from gicomb.source.files import ERRORS
from gicomb.source.wording import reason
from gicomb.target.releases import DEFAULT_RELEASE

if TYPE_CHECKING:
    from gicomb.export.driver import Format

EXPORT = "gicomb.export"
_IN_PLACE = "replace"
_SUFFIXES = {"tablegen": ".upstream.td", "test": ".mir", "alive2": ".ll"}
_REWRITE = types.CodeActionKind.RefactorRewrite
_LONGEST_STEM = 100
_PATIENCE = 2
"""A worker has this many seconds to end its own children, before it is killed."""

_Offer = tuple[types.CodeActionKind, types.Command]


async def export_actions(request: Request, rules: Sequence[Rule]) -> list[Action]:
    """Offers each export that could suit the rules at the cursor. None is worked out yet.

    The exception is for a client that takes no edit from a command: its action has the edit.
    """
    ls, document, params = request
    only, offered = params.context.only, list[Action]()
    for kind, command in _commands(document, rules):
        if only and not any(f"{_text(kind)}.".startswith(f"{_text(each)}.") for each in only):
            continue
        action = types.CodeAction(title=command.title, kind=kind, command=command)
        if kind == _REWRITE and not ls.wire.client_has("workspace.apply_edit"):
            with suppress(Refusal):
                action.command, action.edit = None, await _edit(request, rules[0].name)
                offered.append(action)
        else:
            # Some clients misread an action that holds a command. They get the bare command,
            # unless they asked for certain kinds, as a bare command has no kind.
            offered.append(action if only else command)
    return offered


def _text(kind: object) -> str:
    return str(getattr(kind, "value", kind))


def _commands(document: Document, rules: Sequence[Rule]) -> Iterator[_Offer]:
    def offer(to: str, title: str) -> _Offer:
        arguments = [document.uri, to, *(rule.name for rule in rules)]
        kind = _REWRITE if to == _IN_PLACE else types.CodeActionKind.Refactor
        return kind, types.Command(title=title, command=EXPORT, arguments=arguments)

    if not rules:
        return
    these = "this rule" if len(rules) == 1 else f"these {len(rules)} rules"
    has_patterns = not all(rule.has_apply_code for rule in rules)
    release = document.context.release or DEFAULT_RELEASE
    if has_patterns or any(refusals(rule, release) for rule in rules):
        yield offer("tablegen", f"export {these} for llvm-tblgen")
        if len(rules) == 1 and not rules[0].record.origin:
            yield offer(_IN_PLACE, "replace this rule with its export")
    if has_patterns or document.context.llvm:
        yield offer("test", f"export {these} as a MIR test")
    if has_patterns:
        yield offer("alive2", f"export {these} for Alive2")


async def on_export(ls: Session, *arguments: Any) -> str | None:
    """Takes a file's URI, a format and the names of rules. Gives the URI of the file with the
    export. After a failure, which is shown to the user, it gives None."""
    are_words = len(arguments) >= 3 and all(isinstance(each, str) for each in arguments)
    if not are_words or not (arguments[1] in _SUFFIXES or arguments[1:-1] == (_IN_PLACE,)):
        raise JsonRpcInvalidParams(
            f"{EXPORT} takes a file's URI, then 'tablegen', 'test' or 'alive2' and the names of "
            f"rules, or '{_IN_PLACE}' and the name of one"
        )
    uri, to, *names = arguments
    try:
        with ls.request(uri, names) as request:
            document = request.document
            if document.setup_faults:
                raise Refusal(document.setup_faults[0].message)
            edit = await _edit(request, names[0]) if to == _IN_PLACE else None
        # From here on, a change of the text stops nothing. The export itself may be that change.
        if edit:
            await _apply(ls, edit, f"export '{names[0]}'")
        return document.uri if edit else await _write(ls, document, to, names)
    except (JsonRpcException, Refusal, WorkerFailed) as error:
        why = error.message if isinstance(error, JsonRpcException) else str(error)
        _show(ls, types.MessageType.Error, f"nothing was exported: {why}")
        return None


async def _edit(request: Request, name: str) -> types.WorkspaceEdit:
    ls, document, _ = request
    job = partial(replacement, document.file.path, document.context, ls.documents.settings, name)
    return ls.wire.edits((await request.delegate(ls.searcher, job)).edits)


async def _apply(ls: Session, edit: types.WorkspaceEdit, label: str) -> None:
    if not ls.wire.client_has("workspace.apply_edit"):
        raise Refusal("this editor takes no edit from a command")
    reply = await ls.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit, label))
    if not reply.applied:
        raise Refusal(reply.failure_reason or "the editor did not apply the edit")


async def _write(ls: Session, document: Document, to: "Format", names: list[str]) -> str:
    if not document.uri.startswith("file:"):
        raise Refusal("save the file first, as the export is put beside it")
    worker = Worker()
    try:
        job = partial(file_text, document.file.path, document.context, to, names)
        text, warnings = await worker.run(job, ls.documents.texts.unsaved)
    finally:
        await asyncio.to_thread(worker.stop, _PATIENCE)
    path = _create(os.path.dirname(document.file.path), names[0], _SUFFIXES[to], text)
    for warning in warnings:
        _show(ls, types.MessageType.Warning, warning)
    if ls.wire.client_has("window.show_document.support"):
        with suppress(JsonRpcException):
            params = types.ShowDocumentParams(uri_of(path), take_focus=True)
            if (await ls.window_show_document_async(params)).success:
                return uri_of(path)
    _show(ls, types.MessageType.Info, f"the export is in '{path}'")
    return uri_of(path)


def _create(folder: str, name: str, suffix: str, text: str) -> str:
    """Writes a file under the first name that is free, and gives its path."""
    stem = "".join(c if c.isascii() and c.isalnum() else "_" for c in name[:_LONGEST_STEM])
    for number in count(1):
        path = os.path.join(folder, f"{stem}{f'-{number}' * (number > 1)}{suffix}")
        try:
            with open(path, "x", encoding="utf-8", errors=ERRORS, newline="") as stream:
                stream.write(text)
            break
        except FileExistsError:
            continue
        except OSError as error:
            raise Refusal(f"cannot write '{path}': {reason(error)}") from None
    return path


def _show(ls: Session, kind: types.MessageType, text: str) -> None:
    ls.window_show_message(types.ShowMessageParams(kind, clean(text)))
