"""Finds the unwanted statements that the rest of the input needs, which must therefore stay."""

import re
from collections.abc import Collection, Iterator

from gicomb.tablegen.lookup.finder import Finder
from gicomb.tablegen.prune.classify import nested, nodes
from gicomb.tablegen.syntax import tokens
from gicomb.tablegen.syntax.preprocess import Unit
from gicomb.tablegen.syntax.sites import MAKERS, Site
from gicomb.tablegen.syntax.tree import Definition, Name, Paste

_SPACE_BETWEEN_WORDS = bytes(c if chr(c) in tokens.WORD_CHARACTERS else 32 for c in range(256))
_LOOKED_UP = re.compile(r'"(\w+)"|![a-z]+\s*<\s*(\w+)', re.ASCII)
"""Matches the ways to reach a class's records without their names: a table's `FilterClass`, and
the operators `!cast`, `!exists` and `!instances`."""


def without_needed(finder: Finder, unwanted: Collection[Site], classes: set[str]) -> set[Site]:
    """Gives the `unwanted` statements that no other statement needs, directly or not.

    `classes` are those of the records that they make.
    """
    return _Search(finder, unwanted, classes).run() if unwanted else set()


class _Search:
    def __init__(self, finder: Finder, unwanted: Collection[Site], classes: set[str]) -> None:
        self._program, self._statements = finder.program, finder.program.statements
        self._left, self._classes = set(unwanted), classes
        self._records = {r.name: s for s in unwanted if s.kind in MAKERS for r in finder.run(s)}
        self._templates: dict[str, list[Site]] = {}
        """The classes and multiclasses among the unwanted statements. Two may share a name."""
        for site in unwanted:
            if site.kind not in MAKERS:
                self._templates.setdefault(self._statements.name_of(site), []).append(site)
        self._sought = {name.encode() for name in (*self._records, *self._templates, *classes)}

    def run(self) -> set[Site]:
        first, pruned = min(s.position for s in self._left), {s.unit for s in self._left}
        waiting: list[Site] = []
        for unit in self._statements.units:
            if unit in pruned:
                staying = (s for s in self._statements.within(unit) if s.top not in self._left)
                # A `let` matters only once a statement in it is known to stay.
                waiting += [site for site in staying if site.kind != "let" or not site.entry.body]
            elif unit.end > first:
                waiting += self._mentioning(unit)
        seen: set[Site] = set()
        for site in waiting:
            if site in seen:
                continue
            seen.add(site)
            looked_up = {name for pair in _LOOKED_UP.findall(site.text) for name in pair}
            if not looked_up.isdisjoint(self._classes):
                return set()
            waiting += site.lets
            for needed in self._left.intersection(self._named_by(site)):
                self._left.remove(needed)
                waiting += nested(self._statements, needed)
        return self._left

    def _words(self, text: str) -> list[str]:
        """Gives the sought names that are words of a text. Bytes split many times faster."""
        words = text.encode("ascii", "replace").translate(_SPACE_BETWEEN_WORDS).split()
        return [word.decode() for word in self._sought.intersection(words)]

    def _mentioning(self, unit: Unit) -> Iterator[Site]:
        """Finds the statements of a file that may need an unwanted one, and parses no other."""
        text = unit.index.text
        found = sorted((at, w) for w in self._words(text) for at in tokens.whole_words(text, w))
        kinds = tokens.kinds_at(text, [offset for offset, _ in found])
        for (offset, word), kind in zip(found, kinds, strict=True):
            is_use = kind == "word" or (kind == "string" and word in self._classes)
            if is_use and (site := self._statements.at(unit, offset)):
                yield site

    def _named_by(self, site: Site) -> Iterator[Site]:
        """Finds the unwanted statements whose names the head of a statement uses."""
        words, tree = self._words(site.text), self._statements.tree(site)
        yield from (each for word in words for each in self._templates.get(word, ()))
        if tree is None:
            yield from (self._records[word] for word in words if word in self._records)
            return
        # The words of a computed name are only text. A whole name may clash, which is an error.
        spelling: Collection[object] = ()
        if isinstance(tree, Definition) and isinstance(tree.name, Paste):
            spelling = tree.name.parts
        elif isinstance(tree, Definition) and (site.kind != "def" or site.top.kind == "multiclass"):
            spelling = [tree.name]
        for name in [n for n in nodes(tree) if isinstance(n, Name) and n.text in self._records]:
            if name not in spelling and not self._program.scoping.resolve(name, site):
                yield self._records[name.text]
