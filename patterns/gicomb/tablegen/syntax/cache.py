"""Caches the searches, indexes and syntax trees of files, for as long as their text is the same."""

import re
from functools import cached_property, lru_cache

from gicomb.source.files import SourceFile
from gicomb.tablegen.syntax import grammar
from gicomb.tablegen.syntax.index import Index
from gicomb.tablegen.syntax.search import Merged
from gicomb.tablegen.syntax.tokens import DIRECTIVE, reach, whole_words
from gicomb.tablegen.syntax.tree import Statement

_FILES = 2_000
_VARIANTS = 4
"""The most indexes that are kept of one file. Each is for other text that `#ifdef` hides."""
_GROUPS = 16
"""The most merged searches that are kept."""

Ranges = tuple[tuple[int, int], ...]


class CachedFile:
    def __init__(self, file: SourceFile, previous: "CachedFile | None") -> None:
        self.file = file
        self._trees: dict[str, Statement] = {}
        self._older: dict[str, Statement] = previous._reusable() if previous else {}
        self._reached: dict[tuple[int, int], int] = {}
        self._indexes: dict[Ranges, Index] = {}
        self._mentions: dict[str, list[int]] = {}

    @cached_property
    def directives(self) -> list[int]:
        """The offsets at which an `include` or a preprocessor directive may be."""
        text = self.file.text
        found = [each.start() for each in re.finditer(DIRECTIVE, text)] if "#" in text else []
        return sorted(found + self.mentions("include"))

    @cached_property
    def may_hold_rules(self) -> bool:
        text = self.file.text  # The search for a short, rare start is twice as quick.
        return "GIC" in text and "GICombine" in text

    @cached_property
    def questions(self) -> list[tuple[int, str]]:
        """The offset of each `!exists` and `!instances`, with the class that the latter counts."""
        found = re.finditer(r"!(?:exists|instances\W*(\w+))", self.file.text)
        return [(each.start(), each[1] or "") for each in found]

    def mentions(self, word: str) -> list[int]:
        """Finds a whole word, even in comments, literals and text that `#ifdef` hides."""
        if word not in self._mentions:
            self._mentions[word] = whole_words(self.file.text, word)
        return self._mentions[word]

    def tree(self, kind: str, text: str) -> Statement:
        if text not in self._trees:
            self._trees[text] = self._older.get(text) or grammar.parse(kind, text)
        return self._trees[text]

    def _reusable(self) -> dict[str, Statement]:
        """Gives the trees to pass to the next version; after a cancelled load, older ones too."""
        both = self._older | self._trees
        cut_short = 2 * len(self._trees) < len(self._older)
        return both if cut_short and sum(map(len, both)) <= 2 * len(self.file.text) else self._trees

    def reach(self, at: int, target: int) -> int:
        if (at, target) not in self._reached:
            self._reached[at, target] = reach(self.file.text, at, target)
        return self._reached[at, target]

    def index(self, hidden: Ranges) -> Index:
        """Gives the index of the text with spaces in place of the `hidden` ranges."""
        if hidden not in self._indexes:
            if len(self._indexes) >= _VARIANTS:
                self._indexes.clear()
            text, parts, at = self.file.text, [], 0
            for start, end in hidden:
                parts += [text[at:start], " " * (end - start)]
                at = end
            self._indexes[hidden] = Index("".join([*parts, text[at:]]))
        return self._indexes[hidden]


class ParseCache:
    """Keeps the work on unchanged files and statements from one `load` to the next.

    It holds a bounded number of files, each with the trees of its last two versions. Two loads
    that share it must not run at the same time.
    """

    def __init__(self) -> None:
        self._files: dict[str, CachedFile] = {}
        self.merged = lru_cache(_GROUPS)(Merged)
        """Gives the merged search of a tuple of texts."""

    def file(self, path: str, text: str) -> CachedFile:
        known = self._files.pop(path, None)
        if known is None or known.file.text != text:
            known = CachedFile(SourceFile(path, text), known)
        self._files[path] = known
        if len(self._files) > _FILES:
            del self._files[next(iter(self._files))]
        return known
