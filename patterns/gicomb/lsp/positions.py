"""Converts between the protocol's lines and code units, and offsets into a file's text."""

from typing import NamedTuple

from lsprotocol import types

from gicomb.source.files import SourceFile, Span

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions(NamedTuple):
    """pygls has such a codec too, but it ends lines at form feeds and U+2028, as no editor does."""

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
