"""Finds the other inputs in a workspace that can see a definition.

A file of rules is often included by several roots, such as one for each target, and the one that
an open file is checked in shows only some of the uses.
"""

import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from gicomb.lsp.inputs import Settings, Texts
from gicomb.lsp.view import View, open_view
from gicomb.lsp.worker import Checkpoint, Refusal
from gicomb.project.context import Context
from gicomb.source.diagnostics import InputError
from gicomb.source.files import Span
from gicomb.tablegen.navigation import Symbol, flattened, tokens

_MOST_FOLDERS = 100_000
_PARTS_OF_RULES = ("GICombine", "GICombinePatFrag", "GIDefMatchData", "GIOpcodeSet")


class Query(NamedTuple):
    path: str
    offset: int
    context: Context
    settings: Settings
    folders: list[str]
    """The folders of the editor's workspace."""


class Search:
    def __init__(self, query: Query, texts: Texts, checkpoint: Checkpoint) -> None:
        self.query, self.texts, self.checkpoint = query, texts, checkpoint
        self.view = open_view(query.path, query.context, texts, checkpoint)
        self.unsure: list[str] = []
        """Files that have the word, with no way to tell what it means there."""

    def folders(self, definition: str) -> list[str]:
        """Gives the folders that may hold users of a file; none if it is another project's."""
        real, path, root = self.texts.real, self.query.path, self.query.context.root
        folders, home = [real(folder) for folder in self.query.folders], Path(real(definition))
        if not any(map(Path(real(path)).is_relative_to, folders)):
            folders.append(os.path.dirname(real(root if os.path.exists(root) else path)))
        for folder in home.parents:
            if folder.name == "llvm" and (folder / "Target" / "Target.td").is_file():
                # Every target may use a header of LLVM. An installed LLVM has no targets' files.
                targets = folder.parent.parent / "lib" / "Target"
                return [*folders, str(folder.parent), str(targets)] if targets.is_dir() else []
        return folders if any(map(home.is_relative_to, folders)) else []

    def inputs(self, definition: Span, words: Collection[str], after: str = "") -> list[View]:
        """Finds the query's input, and each that includes the definition and has one of the words.

        Each view is of the definition's file. `after` is a pattern that must follow the word.
        """
        found = [self.view.of(definition.file)]
        if not words:
            return found
        wanted = re.compile(rf"\b({'|'.join(map(re.escape, words))})\b{after}").search
        covered, finder = self._files(self.view), self.query.settings.finder(self.texts)
        for path in self.candidates(self.folders(definition.file.path)):
            try:
                text = self.texts.read(path)
                may_use = path not in covered and any(word in text for word in words)
                if not may_use or not (mention := wanted(text)):
                    continue
                context = finder.find(path)
            except (OSError, InputError):
                self.unsure.append(path)
                continue
            view = open_view(path, context, self.texts, self.checkpoint)
            covered |= self._files(view)
            if seen := view.of_path(definition.file.path):
                found.append(seen)
            elif not _knows(view, mention[1]):
                reaches = "word" in tokens.kinds_at(text, [mention.start()])
                self.unsure += [path] * (reaches or bool(wanted(text, mention.end())))
        return found

    def _files(self, view: View) -> set[str]:
        return {self.texts.real(f.path) for f in view.files}

    def candidates(self, folders: list[str]) -> Iterable[str]:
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
        return paths

    def inputs_using(self, symbol: Symbol) -> list[View]:
        owner = self.view.statement_of(symbol.span)
        if symbol.kind == "parameter" and owner:
            return self.inputs(symbol.span, [owner.name])  # An argument may be given by name.
        return self.inputs(symbol.span, [symbol.name] if symbol.kind != "variable" else [])


def belongs_to_rules(view: View, symbol: Symbol) -> bool:
    """Whether a symbol is part of a set of rules, and not of LLVM or of the target."""
    if symbol.kind == "def":
        return view.is_a(symbol.name, *_PARTS_OF_RULES)
    language, owner = view.class_named("GICombineRule"), view.statement_of(symbol.span)
    in_language = language and language.extent.file is symbol.span.file
    is_builtin = in_language and owner and owner.name.startswith(("GI", "MIFlag"))
    if is_builtin and symbol.kind in ("class", "parameter"):
        return False
    return symbol.kind != "field" and "GICombine" in symbol.span.file.text


def references(query: Query, texts: Texts, checkpoint: Checkpoint) -> list[Span]:
    """Finds, in a worker, the uses of the name at the cursor in every input, definition first."""
    search = Search(query, texts, checkpoint)
    if not (symbol := search.view.symbol_at(query.offset)):
        return []
    spans = [symbol.span]
    for view in search.inputs_using(symbol):
        spans += uses_in(view, symbol)
    return list({(texts.real(span.file.path), span.start): span for span in spans}.values())


def uses_in(view: View, symbol: Symbol) -> list[Span]:
    """Finds the uses of a symbol in one input, with doubtful ones such as in a half-typed rule."""
    sure, doubtful = view.uses(symbol)
    return sure + (doubtful if symbol.kind not in ("parameter", "variable", "field") else [])


def _knows(view: View, word: str) -> bool:
    """Whether a word has a meaning of its own in an input, or in its file if that does not load."""
    defined = (each.name.text for each in flattened(view.outline()))
    return bool(word in defined or view.record(word) or view.class_named(word))
