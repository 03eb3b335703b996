"""Holds the open files, and decides when each is checked.

After an edit, a quick pass in this process checks the statements that changed. Then the worker
checks the whole file: it runs the lints that compare rules, and proves that no loop defines an
unknown name. Every edit cancels the checks that it makes stale, so any result is for the current
text.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from gicomb.lint.incremental import Snapshot
from gicomb.lsp.inputs import Settings, Texts
from gicomb.lsp.report import Report, check
from gicomb.lsp.view import View, open_view
from gicomb.lsp.worker import Checkpoint, Refusal, Worker, WorkerFailed
from gicomb.project.context import Context, search_path
from gicomb.project.finder import ContextFinder
from gicomb.source.diagnostics import Diagnostic, InputError
from gicomb.source.files import SourceFile
from gicomb.source.render import render
from gicomb.source.wording import reason

# These times are in seconds.
_BURST = 0.001
"""A pass waits this long, so that it sees the edits that are already on their way."""
_INSTANT = 0.02
"""A whole check that takes less is not worth a quick pass before it."""
_PAUSE = 0.06
"""Typing must stop for this long before a costlier whole check starts."""
_PROOF = 0.25
"""A file's first findings wait this long for the proof that its unknown names are unknown."""
_QUICK_LIMIT, _REQUEST_LIMIT = 0.3, 1.5
"""A quick pass, and a request, may hold up the next message for at most this long."""


class TooSlow(Exception):
    """Work in the server's own process ran past its limit."""


NO_ANSWER = InputError, TooSlow
"""A request that meets one of these gets an empty reply: its input is too faulty or too costly."""
Requests = set[asyncio.Task[object]]
"""The tasks of some requests. One that has gone stale is taken out, and then cancelled."""


class Document:
    checking: asyncio.Task[None]
    """The latest check, which starts when the file is opened."""

    def __init__(self, uri: str, file: SourceFile, version: int, newline: str) -> None:
        self.uri, self.file, self.version, self.newline = uri, file, version, newline
        self.context = Context(file.path)
        self.setup_faults: list[Diagnostic] = []
        self.diagnostics: list[Diagnostic] | None = None
        """This is None until the current text has been checked."""
        self.verdicts: dict[str, Diagnostic] = {}
        self.report: Report | None = None
        """The result of the last whole check, which may have seen an older text."""
        self.snapshot: Snapshot | None = None
        self.is_instant = False
        """Whether the last whole check ran to its end, and within `_INSTANT`."""
        self.published: object = None
        """The last message that gave the client this file's diagnostics."""
        self.requests: Requests = set()
        self._view: View | None = None
        self._deadline = 0.0

    def view(self, texts: Texts) -> View:
        """Starts the clock for a request, which `TooSlow` may then end."""
        checkpoint = self.limit(_REQUEST_LIMIT)
        if self._view is None:
            path = self.file.path
            self._view = open_view(path, self.context, texts, checkpoint, exhaustive=False)
        return self._view

    def limit(self, seconds: float) -> Checkpoint:
        """Gives a checkpoint that raises `TooSlow` once this much more CPU time has passed."""
        self._deadline = time.thread_time() + seconds
        return self._checkpoint

    def _checkpoint(self) -> None:
        if time.thread_time() > self._deadline:
            self._view = None  # The view's records are left half evaluated.
            raise TooSlow

    def invalidate(self) -> None:
        """Drops the results for the old text, and stops the check and the requests that use it."""
        self._view = self.diagnostics = None
        self.verdicts = {}
        self.checking.cancel()
        _cancel(self.requests)


class Documents:
    def __init__(
        self, settings: Settings, worker: Worker, publish: Callable[[Document], None]
    ) -> None:
        self.settings, self.texts = settings, Texts()
        self.by_uri: dict[str, Document] = {}
        self._worker, self._publish = worker, publish
        self.delegated: Requests = set()
        """The requests that wait for a worker, whose job may read any open file."""

    def open(self, document: Document) -> None:
        if document.uri in self.by_uri:
            self.close(self.by_uri[document.uri])
        self.by_uri[document.uri] = document
        self._set_text(document, document.file.text)
        self._find_context(document, self.settings.finder(self.texts))
        document.checking = asyncio.ensure_future(self._check(document, edited=False))

    def closed(self, uri: str, path: str) -> Document:
        """Gives a file that is not open, for one request. It has no diagnostics."""
        try:
            document = Document(uri, SourceFile(path, self.texts.read(path)), 0, "\n")
        except (OSError, ValueError) as error:
            why = reason(error) if isinstance(error, OSError) else "its name is not a path"
            raise Refusal(f"{uri} is not open, and cannot be read: {why}") from None
        self._find_context(document, self.settings.finder(self.texts))
        document.checking = asyncio.ensure_future(asyncio.sleep(0))
        return document

    def close(self, document: Document) -> None:
        del self.by_uri[document.uri]
        document.invalidate()
        self._set_text(document, None)

    def changed(self, document: Document) -> None:
        self._restart(document, edited=True)
        _cancel(self.delegated)
        self._set_text(document, document.file.text)

    def disk_changed(self, paths: list[str]) -> None:
        """Any file that is saved, made or deleted may change which root another belongs to."""
        self.texts.real.cache_clear()
        finder = self.settings.finder(self.texts)
        changed = {self.texts.real(path) for path in paths} - self.texts.unsaved.keys()
        for document in self.by_uri.values():
            if self._find_context(document, finder):
                document.snapshot = None
                self._restart(document)
            elif any(_reads(document, path) for path in changed):
                self._restart(document)

    async def settled(self) -> None:
        while tasks := [d.checking for d in self.by_uri.values() if not d.checking.done()]:
            await asyncio.wait(tasks)

    def _find_context(self, document: Document, finder: ContextFinder) -> bool:
        """Sets a file's context and the faults in its settings, and says if they have changed."""
        path, before = document.file.path, (document.context, [*map(render, document.setup_faults)])
        try:
            document.context, document.setup_faults = finder.find(path), []
        except InputError as error:
            document.setup_faults = list(error.diagnostics)
            with suppress(InputError):  # The fault may be in the command line too.
                folders = search_path(self.settings.include_dirs, self.settings.llvm)
                document.context = Context(
                    path,
                    folders,
                    self.settings.defines,
                    extended_llt=bool(self.settings.extended_llt),
                )
        return before != (document.context, [*map(render, document.setup_faults)])

    def _set_text(self, document: Document, text: str | None) -> None:
        """Sets a file's unsaved text, or drops it for None, and checks the files that read it."""
        real = self.texts.real(document.file.path)
        before = self._text_at(real)
        self.texts.unsaved.pop(real, None)
        if text is not None:
            self.texts.unsaved[real] = text
        if self._text_at(real) != before:
            for other in self.by_uri.values():
                if other is not document and _reads(other, real):
                    self._restart(other)

    def _text_at(self, path: str) -> str | None:
        with suppress(OSError):
            return self.texts.read(path)
        return None

    def _restart(self, document: Document, edited: bool = False) -> None:
        document.invalidate()
        document.checking = asyncio.ensure_future(self._check(document, edited))

    async def _check(self, document: Document, edited: bool) -> None:
        try:
            if document.setup_faults:
                self._show(document, document.setup_faults)
            elif document.report is None:
                await self._first_check(document)
            else:
                # The worker takes jobs in order, so the edited file's must be sent first.
                await asyncio.sleep(_BURST if edited else 2 * _PAUSE)
                if edited and not document.is_instant:
                    self._quick_pass(document, document.report)
                    await asyncio.sleep(_PAUSE)
                self._accept(document, await self._whole(document, exhaustive=True))
        except WorkerFailed as failure:
            message = f"gicomb failed to check this file: {failure}"
            self._show(document, [Diagnostic("internal-error", message, None)])

    def _quick_pass(self, document: Document, last: Report) -> None:
        if document.snapshot is None:
            return
        path, context, limit = document.file.path, document.context, document.limit(_QUICK_LIMIT)
        try:
            report = check(path, context, document.snapshot, False, self.texts, limit)
        except TooSlow:
            return
        except Exception:  # The whole check must still follow, and will show a fault that lasts.
            logging.getLogger(__name__).exception("the quick pass failed")
            return
        document.snapshot = report.snapshot or document.snapshot
        # A pasted name that the last whole check found is most likely still defined.
        self._show(document, [d for d in report.diagnostics if _unknown(d) not in last.computed])

    async def _first_check(self, document: Document) -> None:
        report = await self._whole(document, exhaustive=False)
        if report.unproved:
            # In a saved file, a name that is hard to find is more likely made by a loop than wrong.
            certain = [d for d in report.diagnostics if not _unknown(d)]
            early = asyncio.get_running_loop().call_later(_PROOF, self._show, document, certain)
            document.report, document.snapshot = report, report.snapshot
            try:
                report = await self._whole(document, exhaustive=True)
            finally:
                early.cancel()
        self._accept(document, report)

    async def _whole(self, document: Document, exhaustive: bool) -> Report:
        job = partial(check, document.file.path, document.context, None, exhaustive)
        document.is_instant, start = False, time.monotonic()
        report = await self._worker.run(job, self.texts.unsaved)
        document.is_instant = time.monotonic() - start < _INSTANT
        return report

    def _accept(self, document: Document, report: Report) -> None:
        document.report, document.snapshot = report, report.snapshot or document.snapshot
        self._show(document, report.diagnostics)

    def _show(self, document: Document, diagnostics: list[Diagnostic]) -> None:
        document.diagnostics = diagnostics
        self._publish(document)


def _cancel(requests: Requests) -> None:
    while requests:
        requests.pop().cancel()


def _reads(document: Document, real: str) -> bool:
    """Whether a document may read a file. A check that is under way may have found new includes."""
    return not document.checking.done() or document.report is None or real in document.report.files


def _unknown(diagnostic: Diagnostic) -> str | None:
    span = diagnostic.span
    return span.text if span and diagnostic.code == "unknown-name" else None
