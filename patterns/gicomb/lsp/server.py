"""Ties the protocol's methods to their handlers, and serves one client."""

import logging
from collections.abc import Callable
from typing import Any, BinaryIO

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from gicomb.lsp import actions, assistance, navigation
from gicomb.lsp.inputs import Settings
from gicomb.lsp.positions import Positions
from gicomb.lsp.session import Session
from gicomb.lsp.wire import path_of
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


def _shutdown(ls: Session, _: object) -> None:
    ls.was_shut_down = True


def _saved(ls: Session, params: types.DidSaveTextDocumentParams) -> None:
    ls.documents.disk_changed([path_of(params.text_document.uri)])


def _files_changed(ls: Session, params: types.DidChangeWatchedFilesParams) -> None:
    ls.documents.disk_changed([path_of(change.uri) for change in params.changes])


async def _settled(ls: Session, _: object) -> None:
    await ls.documents.settled()


_FEATURES: list[tuple[str, Callable[..., Any], object]] = [
    (types.INITIALIZE, _initialize, None),
    (types.INITIALIZED, _initialized, None),
    (types.SHUTDOWN, _shutdown, None),
    (types.TEXT_DOCUMENT_DID_SAVE, _saved, None),
    (types.WORKSPACE_DID_CHANGE_WATCHED_FILES, _files_changed, None),
    (SETTLED, _settled, None),
    (types.TEXT_DOCUMENT_HOVER, assistance.on_hover, None),
    (
        types.TEXT_DOCUMENT_COMPLETION,
        assistance.on_completion,
        types.CompletionOptions(trigger_characters=["(", "$", "{", '"'], resolve_provider=True),
    ),
    (types.COMPLETION_ITEM_RESOLVE, assistance.on_resolve, None),
    (
        types.TEXT_DOCUMENT_SIGNATURE_HELP,
        assistance.on_signature_help,
        types.SignatureHelpOptions(trigger_characters=[" ", ",", "<"]),
    ),
    (types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, assistance.on_document_symbols, None),
    (types.WORKSPACE_SYMBOL, assistance.on_workspace_symbols, None),
    (types.TEXT_DOCUMENT_INLAY_HINT, assistance.on_inlay_hints, None),
    (types.TEXT_DOCUMENT_DEFINITION, navigation.on_definition, None),
    (types.TEXT_DOCUMENT_REFERENCES, navigation.on_references, None),
    (types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT, navigation.on_highlight, None),
    (types.TEXT_DOCUMENT_PREPARE_RENAME, navigation.on_prepare_rename, None),
    (types.TEXT_DOCUMENT_RENAME, navigation.on_rename, None),
    (types.TEXT_DOCUMENT_CODE_ACTION, actions.on_code_action, None),
    (types.TEXT_DOCUMENT_CODE_LENS, actions.on_code_lens, None),
]


def serve(settings: Settings, worker: Worker, replies: BinaryIO) -> int:
    """Serves standard input until the client leaves, and gives the exit status."""
    session = Session(settings, worker)
    for method, handler, options in _FEATURES:
        session.feature(method, options)(handler)
    session.command(actions.VERIFY)(actions.on_verify)
    logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_fault)
    try:
        session.start_io(stdout=replies)
    finally:
        session.searcher.stop()
    return 0 if session.was_shut_down else 1


def _is_fault(record: logging.LogRecord) -> bool:
    """pygls logs a traceback for every error reply, and a warning for every late cancellation."""
    error = record.exc_info[1] if record.exc_info else None
    return record.levelno >= logging.ERROR and type(error) is not JsonRpcException
