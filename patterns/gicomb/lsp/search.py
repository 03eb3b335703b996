"""Finds the other inputs in a workspace that can see a definition.

A file of rules is often included by several roots, such as one for each target, and the one that
an open file is checked in shows only some of the uses.
"""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from gicomb.lsp.inputs import Settings, Texts
from gicomb.lsp.view import View, open_view
from gicomb.lsp.worker import Checkpoint, Refusal
from gicomb.project.context import Context
from gicomb.source.diagnostics import InputError
from gicomb.source.files import Span
from gicomb.tablegen.navigation import Symbol, flattened, tokens, uses

_MOST_FOLDERS = 100_000
_RULE_CLASSES = ("GICombine", "GICombinePatFrag", "GIDefMatchData")


class Query(NamedTuple):
    path: str
    offset: int
    context: Context
    settings: Settings
    folders: list[str]
    """The folders of the editor's workspace."""


class Input(NamedTuple):
    context: Context
    view: View
    """The view of the file that holds the definition."""


class Search:
    def __init__(self, query: Query, texts: Texts, checkpoint: Checkpoint) -> None:
        self.query, self.texts, self.checkpoint = query, texts, checkpoint
        self.view = open_view(query.path, query.context, texts, checkpoint)
        self.unsure: list[str] = []
        """Files that have the word, with no way to tell what it means there."""

    def folders(self, definition: str) -> list[str]:
        """Gives the folders that may hold users of a file; none if it is another project's."""
        real = self.texts.real
        folders = [real(folder) for folder in self.query.folders]
        if not any(_is_in(real(self.query.path), folder) for folder in folders):
            root = self.query.context.root
            folders.append(os.path.dirname(real(root if os.path.exists(root) else self.query.path)))
        if headers := _llvm_headers(real(definition)):
            targets = os.path.join(os.path.dirname(headers), "lib", "Target")
            return [*folders, headers, targets] if os.path.isdir(targets) else []
        return folders if any(_is_in(real(definition), folder) for folder in folders) else []

    def inputs(self, definition: Span, words: Collection[str], after: str = "") -> list[Input]:
        """Finds the query's input, and each that includes the definition and has one of the words.

        `after` is a regular expression that must follow the word.
        """
        found = [Input(self.query.context, self.view.of(definition.file))]
        if not words:
            return found
        wanted = re.compile(rf"\b({'|'.join(map(re.escape, words))})\b{after}").search
        covered, finder = self._files(self.view), self.query.settings.finder(self.texts)
        for path in self._candidates(self.folders(definition.file.path)):
            try:
                text = self.texts.read(path)
                if path in covered or not any(word in text for word in words):
                    continue
                if not (mention := wanted(text)):
                    continue
                context = finder.find(path)
            except (OSError, InputError):
                self.unsure.append(path)
                continue
            view = open_view(path, context, self.texts, self.checkpoint)
            covered |= self._files(view)
            if seen := view.of_path(definition.file.path):
                found.append(Input(context, seen))
            elif not _knows(view, mention[1]):
                reaches = "word" in tokens.kinds_at(text, [mention.start()])
                self.unsure += [path] * (reaches or bool(wanted(text, mention.end())))
        return found

    def _files(self, view: View) -> set[str]:
        return {self.texts.real(f.path) for f in view.files}

    def _candidates(self, folders: list[str]) -> Iterator[str]:
        paths, visited = dict.fromkeys(self.texts.unsaved), set()
        for top in folders:
            for folder, inner, names in os.walk(top):
                self.checkpoint()
                visited.add(folder)
                if len(visited) > _MOST_FOLDERS:
                    raise Refusal(f"the workspace has more than {_MOST_FOLDERS} folders to search")
                inner[:] = sorted(
                    n for n in inner if n[0] != "." and os.path.join(folder, n) not in visited
                )
                files = (os.path.join(folder, name) for name in names if name.endswith(".td"))
                paths |= dict.fromkeys(map(os.path.realpath, filter(os.path.isfile, files)))
        yield from paths

    def inputs_using(self, symbol: Symbol) -> list[Input]:
        owner = self.view.statement_of(symbol.span)
        if symbol.kind == "parameter" and owner:
            return self.inputs(symbol.span, [owner.name])  # An argument may be given by name.
        return self.inputs(symbol.span, [symbol.name] if symbol.kind != "variable" else [])


def symbol_in(view: View, symbol: Symbol) -> Symbol:
    """Gives the same symbol in another input, where `view` is of the symbol's file there."""
    return symbol._replace(span=symbol.span._replace(file=view.file))


def belongs_to_rules(view: View, symbol: Symbol) -> bool:
    """Whether a symbol is part of a set of rules, and not of LLVM or of the target."""
    if symbol.kind == "def":
        record = view.record(symbol.name)
        return record is not None and any(map(record.is_a, _RULE_CLASSES))
    language = view.class_named("GICombineRule")
    if (
        language
        and language.extent.file is symbol.span.file
        and symbol.kind in ("class", "parameter")
    ):
        owner = view.statement_of(symbol.span)
        if owner and owner.name.startswith(("GI", "MIFlag")):
            return False
    return symbol.kind != "field" and "GICombine" in symbol.span.file.text


def references(query: Query, texts: Texts, checkpoint: Checkpoint) -> list[Span]:
    """Finds, in a worker, the uses of the name at the cursor in every input, definition first."""
    search = Search(query, texts, checkpoint)
    if not (symbol := search.view.symbol_at(query.offset)):
        return []
    spans = [symbol.span]
    for _, view in search.inputs_using(symbol):
        spans += uses_in(view, symbol_in(view, symbol))
    return list({(texts.real(span.file.path), span.start): span for span in spans}.values())


def uses_in(view: View, symbol: Symbol) -> list[Span]:
    """Finds the uses of a symbol in one input, with doubtful ones such as in a half-typed rule."""
    if not view.book:
        return []
    sure, doubtful = uses(view.book.records, symbol)
    return sure + (doubtful if symbol.kind not in ("parameter", "variable", "field") else [])


def _llvm_headers(path: str) -> str | None:
    """Gives the include folder of the LLVM, installed or not, that a file is a header of."""
    for folder in Path(path).parents:
        if folder.name == "llvm" and (folder / "Target" / "Target.td").is_file():
            return str(folder.parent)
    return None


def _knows(view: View, word: str) -> bool:
    """Whether a word has a meaning of its own in an input, or in its file if that does not load."""
    defined = (each.name.text for each in flattened(view.outline()))
    return bool(word in defined or view.record(word) or view.class_named(word))


def _is_in(path: str, folder: str) -> bool:
    return path.startswith(os.path.join(folder, ""))
