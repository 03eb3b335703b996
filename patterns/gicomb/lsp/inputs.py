"""Loads the input that an open file is a part of."""

from typing import NamedTuple

from gicomb.lint.registry import CODES
from gicomb.lsp.texts import Texts
from gicomb.lsp.view import View
from gicomb.lsp.worker import Checkpoint
from gicomb.project.context import Context
from gicomb.project.finder import ContextFinder
from gicomb.rules.load import open_book
from gicomb.source.diagnostics import InputError
from gicomb.source.files import SourceFile


class Settings(NamedTuple):
    """The server's command line."""

    include_dirs: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    llvm: str | None = None

    def finder(self, texts: Texts) -> ContextFinder:
        return ContextFinder(
            self.include_dirs, self.defines, self.llvm, texts.read, texts.cache, codes=CODES
        )


def open_view(
    path: str, context: Context, texts: Texts, checkpoint: Checkpoint, *, exhaustive: bool
) -> View:
    try:
        book = open_book(
            context,
            reader=texts.read,
            cache=texts.cache,
            exhaustive=exhaustive,
            checkpoint=checkpoint,
        )
    except InputError:
        book = None
    for file in book.records.files if book else ():
        if texts.real(file.path) == texts.real(path):
            return View(file, book)
    return View(SourceFile(path, texts.read(path)), None)
