"""One client's session: the state that every handler shares, and the files' life cycle."""

import asyncio
import os
from collections.abc import Callable
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

import gicomb
from gicomb.lsp.documents import Document, Documents, TooSlow
from gicomb.lsp.inputs import Settings
from gicomb.lsp.search import Query
from gicomb.lsp.view import View
from gicomb.lsp.wire import Wire, path_of
from gicomb.lsp.worker import Job, Refusal, Worker, WorkerFailed
from gicomb.source.diagnostics import InputError
from gicomb.source.files import SourceFile

T = TypeVar("T")


def refused(reason: object) -> JsonRpcException:
    return JsonRpcException(str(reason), types.LSPErrorCodes.RequestFailed.value)


def stale() -> JsonRpcException:
    return JsonRpcException("the text has changed", types.LSPErrorCodes.ContentModified.value)


class _Protocol(LanguageServerProtocol):
    """Keeps pygls from holding copies of the files. Its own handlers also leak a future each."""

    _server: "Session"

    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        self._server.did_open(params.text_document)

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        self._server.did_change(params)

    @lsp_method(types.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self._server.did_close(params.text_document.uri)


class Session(LanguageServer):
    def __init__(self, settings: Settings, worker: Worker) -> None:
        super().__init__("gicomb", gicomb.__version__, protocol_cls=_Protocol)
        self.documents = Documents(settings, worker, self.publish)
        self.wire = Wire(self.documents)
        self.searcher = Worker()
        """Searches of the workspace have their own worker, so that they never delay a check."""
        self.was_shut_down = False
        self._delegated: set[asyncio.Future[Any]] = set()
        self._published: dict[str, tuple[int, list[types.Diagnostic]]] = {}

    def did_open(self, item: types.TextDocumentItem) -> None:
        file = SourceFile(path_of(item.uri), self.wire.positions.normalise(item.text))
        newline = "\r\n" if "\r\n" in item.text else "\n"
        self._published.pop(item.uri, None)
        self.documents.open(Document(item.uri, file, item.version, newline))

    def did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        if document := self.documents.by_uri.get(params.text_document.uri):
            for change in params.content_changes:
                document.file = self.wire.positions.apply(document.file, change)
            document.version = params.text_document.version
            self.documents.changed(document)
            while self._delegated:
                self._delegated.pop().cancel()

    def did_close(self, uri: str) -> None:
        if document := self.documents.by_uri.get(uri):
            self.documents.close(document)
            self._published.pop(uri, None)
            self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))

    def publish(self, document: Document) -> None:
        """Sends diagnostics once for each version, and again only if they have changed."""
        findings = [*(document.diagnostics or ()), *document.verdicts.values()]
        diagnostics = [self.wire.diagnostic(each, document) for each in findings]
        if self._published.get(document.uri) != (document.version, diagnostics):
            self._published[document.uri] = document.version, diagnostics
            self.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(document.uri, diagnostics, document.version)
            )

    def document(self, uri: str) -> Document:
        if uri not in self.documents.by_uri:
            raise refused(f"{uri} is not open")
        return self.documents.by_uri[uri]

    def offset(self, document: Document, position: types.Position) -> int:
        return self.wire.positions.offset(document.file, position)

    def answer(self, document: Document, work: Callable[[View], T]) -> T | None:
        """Does a request's work here. Gives None if the input is too faulty or too costly."""
        try:
            return work(self.documents.view(document))
        except Refusal as refusal:
            raise refused(refusal) from None
        except InputError:
            return None
        except TooSlow:
            document.view = None  # Its records were left half evaluated.
            return None

    def query(self, document: Document, position: types.Position) -> Query:
        folders = [path_of(uri) for uri in self.workspace.folders]
        folders = folders or [*filter(None, [self.workspace.root_path])]
        return Query(
            document.file.path,
            self.offset(document, position),
            document.context,
            self.documents.settings,
            tuple(filter(os.path.isdir, folders)),
        )

    async def delegate(self, worker: Worker, job: Job[T]) -> T:
        """Runs a job in a worker. An edit to any open file makes it stale, and stops it."""
        running = asyncio.ensure_future(worker.run(job, self.documents.texts.unsaved))
        self._delegated.add(running)
        try:
            await asyncio.wait([running])
            if running not in self._delegated:
                raise stale()
            return running.result()
        except (Refusal, WorkerFailed) as reason:
            raise refused(reason) from None
        finally:
            self._delegated.discard(running)
            running.cancel()

    async def checked(self, document: Document, patience: float) -> None:
        if document.checking:
            await asyncio.wait([document.checking], timeout=patience)
