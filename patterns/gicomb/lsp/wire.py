"""Converts places, diagnostics and edits to the protocol's types, as the client supports them."""

import os
import re
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote, unquote, urlsplit

from lsprotocol import types
from pygls import uris

from gicomb.lsp.documents import Document, Documents
from gicomb.source.diagnostics import Diagnostic, Edit, Note
from gicomb.source.files import ERRORS, SourceFile, Span

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
_FIRST_KINDS = range(1, 19)
"""A client that lists no kinds of symbol or of completion knows only those with these numbers."""
_FENCED_OR_MARKED = re.compile(r"(?ms)^(```+)\w*\n(.*?)\n\1$|`([^`\n]*)`|\*\*([^*\n]+)\*\*")

Kind = TypeVar("Kind", types.SymbolKind, types.CompletionItemKind)


def path_of(uri: str) -> str:
    """Gives the path of a URI. An unnamed buffer gets a path at which no file exists."""
    path = uris.to_fs_path(uri) if uri.startswith("file:") else None
    if path and "\N{REPLACEMENT CHARACTER}" in path and os.name == "posix":
        return unquote(urlsplit(uri).path, errors=ERRORS)  # pygls takes every name for UTF-8.
    return path or os.path.abspath(re.sub(r"\W", "_", uri))


def uri_of(path: str) -> str:
    path = os.path.abspath(path)
    if clean(path) != path:
        return "file://" + quote(path, errors=ERRORS)
    return uris.from_fs_path(path) or ""


def plain(markdown: str) -> str:
    """Removes the marks of the Markdown that this server writes: code and bold text."""
    return clean(_FENCED_OR_MARKED.sub(lambda found: found[found.lastindex or 0], markdown))


def clean(text: str) -> str:
    """Replaces the bytes of a file that are not UTF-8, since JSON cannot hold them."""
    return text.encode(errors="replace").decode()


class Positions(NamedTuple):
    """Converts between the protocol's lines and code units, and offsets into a file's text.

    pygls has such a codec too, but it ends lines at form feeds and U+2028, as no editor does.
    """

    encoding: str = "utf-16"

    def units(self, text: str) -> int:
        if text.isascii():
            return len(text)
        codec, size = _CODECS[self.encoding]
        return len(text.encode(codec, "surrogatepass")) // size

    def offset(self, file: SourceFile, position: types.Position) -> int:
        """A position past the end of its line, or of the file, means that end."""
        if position.line >= len(file.line_starts):
            return len(file.text)
        offset, left = file.line_starts[position.line], position.character
        for character in file.line_text(position.line + 1):
            if (left := left - self.units(character)) < 0:
                break
            offset += 1
        return offset

    def span(self, file: SourceFile, range: types.Range) -> Span:
        return Span(file, *sorted((self.offset(file, range.start), self.offset(file, range.end))))

    def position(self, file: SourceFile, offset: int) -> types.Position:
        line, column = file.position(offset)
        return types.Position(line - 1, self.units(file.text[offset - column + 1 : offset]))

    def range(self, span: Span) -> types.Range:
        file, start, end = span
        return types.Range(self.position(file, start), self.position(file, end))

    def normalise(self, text: str) -> str:
        """Gives an editor's text as `read_text` would give it, with every position unchanged."""
        if text.startswith("\ufeff"):
            text = " " * self.units("\ufeff") + text[1:]
        return text.replace("\r\n", "\n").replace("\r", "\n")

    def apply(self, file: SourceFile, change: types.TextDocumentContentChangeEvent) -> SourceFile:
        text = self.normalise(change.text)
        if isinstance(change, types.TextDocumentContentChangePartial):
            _, start, end = self.span(file, change.range)
            text = file.text[:start] + text + file.text[end:]
        return SourceFile(file.path, text)


class Wire:
    def __init__(self, documents: Documents) -> None:
        self._documents = documents
        self.positions = Positions()
        self.capabilities = types.ClientCapabilities()

    def client_has(self, capability: str) -> Any:
        found: Any = self.capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return found

    def is_in(self, span: Span | None, document: Document) -> bool:
        real = self._documents.texts.real
        return span is not None and real(span.file.path) == real(document.file.path)

    def _document_of(self, span: Span) -> Document | None:
        return next((d for d in self._documents.by_uri.values() if self.is_in(span, d)), None)

    def location(self, span: Span) -> types.Location:
        document = self._document_of(span)
        uri = document.uri if document else uri_of(span.file.path)
        return types.Location(uri, self.positions.range(span))

    def markup(self, text: str, formats: str) -> types.MarkupContent:
        """`formats` names the capability that lists what the client can show, best first."""
        known = (each for each in self.client_has(formats) or () if each in [*types.MarkupKind])
        if next(known, None) == types.MarkupKind.Markdown:
            return types.MarkupContent(types.MarkupKind.Markdown, clean(text))
        return types.MarkupContent(types.MarkupKind.PlainText, plain(text))

    def kind(self, wanted: Kind, otherwise: Kind, kinds: str) -> Kind:
        """`kinds` names the capability whose value set lists the kinds that the client knows."""
        known = self.client_has(f"{kinds}.value_set") or ()
        return wanted if wanted.value in _FIRST_KINDS or wanted in known else otherwise

    def anchor(self, diagnostic: Diagnostic, document: Document) -> Span:
        """Places a finding in a file. One in another file shows at a use or at its `include`."""
        for span in (diagnostic.span, *(note.span for note in diagnostic.notes)):
            if span and self.is_in(span, document):
                return span
        file = document.file
        name = re.escape(os.path.basename(diagnostic.span.file.path)) if diagnostic.span else ""
        for pattern in rf'(?m)^include\s*"[^"\n]*{name}"', r'(?m)^include\s*"[^"\n]*"':
            if found := re.search(pattern, file.text):
                return Span(file, *found.span())
        return Span(file, 0, len(file.line_text(1)))

    def diagnostic(self, found: Diagnostic, document: Document) -> types.Diagnostic:
        message, notes = found.message, found.notes
        if found.span and not self.is_in(found.span, document):
            message = f"in {os.path.basename(found.span.file.path)}:{found.span.line}: {message}"
            notes = (Note("it is here", found.span), *notes)
        linked = self.client_has("text_document.publish_diagnostics.related_information")
        lines = [message, *([f"help: {found.help}"] if found.help else [])]
        for text, span in notes:
            if not span:
                lines.append(f"note: {text}")
            elif not linked:
                lines.append(f"note: {text} ({os.path.basename(span.file.path)}:{span.line})")
        related = [
            types.DiagnosticRelatedInformation(self.location(span), clean(text))
            for text, span in notes
            if span and linked
        ]
        is_information = found.code == "verdict" and found.severity == "hint"
        severity = "Information" if is_information else found.severity.title()
        unused = types.DiagnosticTag.Unnecessary
        tags = self.client_has("text_document.publish_diagnostics.tag_support.value_set") or ()
        return types.Diagnostic(
            range=self.positions.range(self.anchor(found, document)),
            message=clean("\n".join(lines)),
            severity=types.DiagnosticSeverity[severity],
            code=found.code,
            source="gicomb",
            tags=[unused] if found.code.startswith("unused-") and unused in tags else None,
            related_information=related or None,
        )

    def edits(self, edits: Iterable[Edit]) -> types.WorkspaceEdit:
        """Adds versions if the client takes them, so that it refuses edits to changed text."""
        changes: dict[str, list[types.TextEdit]] = {}
        for span, text in edits:
            document, location = self._document_of(span), self.location(span)
            text = text.replace("\n", document.newline) if document else text
            changes.setdefault(location.uri, []).append(types.TextEdit(location.range, text))
        if not self.client_has("workspace.workspace_edit.document_changes"):
            return types.WorkspaceEdit(changes=changes)
        versions = {uri: document.version for uri, document in self._documents.by_uri.items()}
        named = types.OptionalVersionedTextDocumentIdentifier
        return types.WorkspaceEdit(
            document_changes=[
                types.TextDocumentEdit(named(uri=uri, version=versions.get(uri)), each)
                for uri, each in changes.items()
            ]
        )
