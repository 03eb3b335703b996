"""One client's session: the files' life cycle, and what the handler of a request is given."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from json import JSONDecodeError
from typing import Any, NamedTuple, TypeVar, cast

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import lsp_method

import gicomb
from gicomb.lsp.documents import Document, Documents, Requests
from gicomb.lsp.inputs import Settings
from gicomb.lsp.protocol import CheckedProtocol
from gicomb.lsp.view import View
from gicomb.lsp.wire import Wire, path_of
from gicomb.lsp.worker import Job, Refusal, Worker, WorkerFailed
from gicomb.source.files import SourceFile

T = TypeVar("T")


class _Protocol(CheckedProtocol):
    """Keeps pygls from holding copies of the files. Its own handlers also leak a future each."""

    _server: "Session"

    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        ls, item = self._server, params.text_document
        file = SourceFile(path_of(item.uri), ls.wire.positions.normalise(item.text))
        newline = "\r\n" if "\r\n" in item.text else "\n"
        ls.documents.open(Document(item.uri, file, item.version, newline))

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        ls = self._server
        if document := ls.documents.by_uri.get(params.text_document.uri):
            for change in params.content_changes:
                document.file = ls.wire.positions.apply(document.file, change)
            document.version = params.text_document.version
            ls.documents.changed(document)

    @lsp_method(types.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        ls = self._server
        if document := ls.documents.by_uri.get(params.text_document.uri):
            ls.documents.close(document)
            ls.text_document_publish_diagnostics(types.PublishDiagnosticsParams(document.uri, []))


class Session(LanguageServer):
    def __init__(self, settings: Settings, worker: Worker) -> None:
        super().__init__("gicomb", gicomb.__version__, protocol_cls=_Protocol)
        self.documents = Documents(settings, worker, self.publish)
        self.wire = Wire(self.documents)
        self.searcher = Worker()
        """Searches of the workspace have their own worker, so that they never delay a check."""
        self.checked = cast(CheckedProtocol, self.protocol)

    def report_server_error(self, error: Exception, source: Any) -> None:
        """pygls calls this with `JsonRpcException` as the source if it cannot take in a message."""
        is_unreadable = isinstance(error, JSONDecodeError | UnicodeDecodeError | RecursionError)
        if source is JsonRpcException and is_unreadable:
            self.checked.send_error(None, types.ErrorCodes.ParseError, "the message is not JSON")
        else:
            super().report_server_error(error, source)

    def publish(self, document: Document) -> None:
        """Sends diagnostics once for each version, and again only if they have changed."""
        findings = [*(document.diagnostics or ()), *document.verdicts.values()]
        diagnostics = [self.wire.diagnostic(each, document) for each in findings]
        message = types.PublishDiagnosticsParams(document.uri, diagnostics, document.version)
        if message != document.published:
            document.published = message
            self.text_document_publish_diagnostics(message)

    @contextmanager
    def request(self, uri: str, params: Any) -> Iterator["Request"]:
        """Surrounds the handling of a request about a file, and turns its failures into replies."""
        try:
            document = self.documents.by_uri.get(uri) or self.documents.closed(uri, path_of(uri))
            with _until_stale(document.requests):
                yield Request(self, document, params)
        except (Refusal, WorkerFailed) as reason:
            raise JsonRpcException(str(reason), types.LSPErrorCodes.RequestFailed.value) from None


class Request(NamedTuple):
    """A request about a file. If the file's text changes, it ends at its next `await`."""

    ls: Session
    document: Document
    params: Any

    @property
    def offset(self) -> int:
        return self.ls.wire.positions.offset(self.document.file, self.params.position)

    def view(self) -> View:
        return self.document.view(self.ls.documents.texts)

    async def checked(self, patience: float) -> None:
        await asyncio.wait([self.document.checking], timeout=patience)

    async def delegate(self, worker: Worker, job: Job[T]) -> T:
        """Runs a job in a worker. An edit to any open file makes it stale, and stops it."""
        with _until_stale(self.ls.documents.delegated):
            return await worker.run(job, self.ls.documents.texts.unsaved)


@contextmanager
def _until_stale(requests: Requests) -> Iterator[None]:
    """Lists the running request in `requests`. One that is cancelled from there is stale."""
    task = asyncio.current_task()
    assert task
    requests.add(task)
    try:
        yield
    except asyncio.CancelledError:
        if task in requests:
            raise
        code = types.LSPErrorCodes.ContentModified.value
        raise JsonRpcException("the text has changed", code) from None
    finally:
        requests.discard(task)
