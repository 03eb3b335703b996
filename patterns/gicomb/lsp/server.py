"""Ties the protocol's methods to their handlers, and serves one client."""

import logging
from collections.abc import Callable
from contextlib import suppress
from inspect import isawaitable
from typing import Any, BinaryIO

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInternalError, JsonRpcInvalidParams

from gicomb.lsp import action_forms, actions, assistance, export_actions, navigation
from gicomb.lsp.documents import NO_ANSWER
from gicomb.lsp.inputs import Settings
from gicomb.lsp.protocol import Phase
from gicomb.lsp.session import Request, Session
from gicomb.lsp.wire import Positions, path_of
from gicomb.lsp.worker import Worker
from gicomb.project.finder import CONFIG_NAMES

SETTLED = "gicomb/settled"
"""This request is for scripts. Its reply comes once every open file's diagnostics are complete."""


def _initialize(ls: Session, params: types.InitializeParams) -> None:
    ls.wire.capabilities = params.capabilities
    encoding = ls.workspace.position_encoding or "utf-16"
    ls.wire.positions = Positions(getattr(encoding, "value", encoding))


def _initialized(ls: Session, _: object) -> None:
    if ls.wire.client_has("workspace.did_change_watched_files.dynamic_registration"):
        watchers = [{"globPattern": f"**/{name}"} for name in ("*.td", *CONFIG_NAMES)]
        method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
        registration = types.Registration("files", method, {"watchers": watchers})
        ls.client_register_capability(types.RegistrationParams([registration]))


def _saved(ls: Session, params: types.DidSaveTextDocumentParams) -> None:
    ls.documents.disk_changed([path_of(params.text_document.uri)])


def _files_changed(ls: Session, params: types.DidChangeWatchedFilesParams) -> None:
    ls.documents.disk_changed([path_of(change.uri) for change in params.changes])


async def _settled(ls: Session, _: object) -> None:
    await ls.documents.settled()


async def _code_actions(request: Request) -> list[action_forms.Action]:
    return [*action_forms.as_client_takes(request.ls, await actions.on_code_action(request))]


async def _verify(ls: Session, *arguments: Any) -> object:
    if not arguments or not all(isinstance(each, str) for each in arguments):
        raise JsonRpcInvalidParams(f"{actions.VERIFY} takes a file's URI and the names of rules")
    return await actions.on_verify(ls, *arguments)


def _about_a_file(handler: Callable[[Request], object]) -> Callable[..., object]:
    """Makes a handler for pygls. It replies null if the input is too faulty or too costly."""

    async def answer(ls: Session, params: Any) -> object:
        with ls.request(params.text_document.uri, params) as request, suppress(*NO_ANSWER):
            return await reply if isawaitable(reply := handler(request)) else reply
        return None

    return answer


_HANDLERS: dict[str, Callable[..., object]] = {
    types.INITIALIZE: _initialize,
    types.INITIALIZED: _initialized,
    types.TEXT_DOCUMENT_DID_SAVE: _saved,
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES: _files_changed,
    SETTLED: _settled,
    types.COMPLETION_ITEM_RESOLVE: assistance.on_resolve,
    types.WORKSPACE_SYMBOL: assistance.on_workspace_symbols,
    types.TEXT_DOCUMENT_HOVER: _about_a_file(assistance.on_hover),
    types.TEXT_DOCUMENT_COMPLETION: _about_a_file(assistance.on_completion),
    types.TEXT_DOCUMENT_SIGNATURE_HELP: _about_a_file(assistance.on_signature_help),
    types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: _about_a_file(assistance.on_document_symbols),
    types.TEXT_DOCUMENT_INLAY_HINT: _about_a_file(assistance.on_inlay_hints),
    types.TEXT_DOCUMENT_DEFINITION: _about_a_file(navigation.on_definition),
    types.TEXT_DOCUMENT_REFERENCES: _about_a_file(navigation.on_references),
    types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT: _about_a_file(navigation.on_highlight),
    types.TEXT_DOCUMENT_PREPARE_RENAME: _about_a_file(navigation.on_prepare_rename),
    types.TEXT_DOCUMENT_RENAME: _about_a_file(navigation.on_rename),
    types.TEXT_DOCUMENT_CODE_ACTION: _about_a_file(_code_actions),
    types.TEXT_DOCUMENT_CODE_LENS: _about_a_file(actions.on_code_lens),
}
_OPTIONS = {
    types.TEXT_DOCUMENT_COMPLETION: types.CompletionOptions(
        ["(", "$", "{", '"'], resolve_provider=True
    ),
    types.TEXT_DOCUMENT_SIGNATURE_HELP: types.SignatureHelpOptions([" ", ",", "<"]),
}


def serve(settings: Settings, worker: Worker, replies: BinaryIO) -> int:
    """Serves standard input until the client leaves, and gives the exit status."""
    session = Session(settings, worker)
    for method, handler in _HANDLERS.items():
        session.feature(method, _OPTIONS.get(method))(handler)
    session.command(actions.VERIFY)(_verify)
    session.command(export_actions.EXPORT)(export_actions.on_export)
    session.command(action_forms.APPLY_EDIT)(action_forms.on_apply_edit)
    logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_fault)
    try:
        session.start_io(stdout=replies)
    finally:
        session.searcher.stop()
    return 0 if session.checked.phase is Phase.SHUT_DOWN else 1


def _is_fault(record: logging.LogRecord) -> bool:
    """pygls logs a traceback for every error reply, and a warning for every late cancellation."""
    error = record.exc_info[1] if record.exc_info else None
    is_reply = isinstance(error, JsonRpcException) and not isinstance(error, JsonRpcInternalError)
    return record.levelno >= logging.ERROR and not is_reply
