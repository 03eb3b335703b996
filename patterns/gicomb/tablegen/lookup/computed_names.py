"""Finds every statement that may make a name, by looking at as few as it can.

A record's name comes from a chain of name expressions: those of some `defm`s, then that of a
`def`. One in a multiclass nearly always keeps the name that it is given, whole; call one that
may not a *renamer*. In any chain, take the last expression that is outermost or a renamer. Its
value is part of the final name, and so is each literal part of it. A text search for such
expressions therefore misses nothing, and rules out nearly everything.
"""

import re
from bisect import bisect_right
from collections.abc import Container, Iterator
from operator import itemgetter

from gicomb.tablegen.lookup.derived import heirs
from gicomb.tablegen.lookup.evaluation import ANONYMOUS
from gicomb.tablegen.lookup.name_patterns import ANY, NAME, fits, literals, name_pattern
from gicomb.tablegen.lookup.program import Program
from gicomb.tablegen.syntax import grammar
from gicomb.tablegen.syntax.preprocess import Unit
from gicomb.tablegen.syntax.search import is_ordinary
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tokens import WORD, reach, skip
from gicomb.tablegen.syntax.tree import Fault, Name, Node, Paste, String, children

_COMPUTED = re.compile(
    r"def(?=m\s+(\w+)\s*:|(m)\b|\b(?!\s*\w*\s*[:;{])|(set\b|var\b(?!\s+\w)))", re.ASCII
)
"""Matches a `defm` with a plain name, or a statement whose name is not simply the next word."""
_WORD = re.compile(WORD, re.ASCII)
_WINDOW = 400
"""A record's name is parsed from this many characters. A longer name may be anything."""
_MOST_PATTERNS = 64
"""A multiclass that makes more patterns than this is taken to make any name."""


class ComputedNames:
    """`has_run` holds the outermost statements that have been run, which need no second look."""

    def __init__(self, program: Program, has_run: Container[Site]) -> None:
        self._program, self._statements, self._has_run = program, program.statements, has_run
        self._variables: set[str] = set()
        """The name of every variable, wherever it is in scope."""
        self._carriers = {"NAME"}
        """The variables whose values may come from `NAME`."""
        self._find_variables()
        found = [
            (unit.position(offset), parts, unit, offset)
            for unit in self._statements.units
            for parts, offset in self._computed(unit)
        ]
        self._names = sorted(found, key=itemgetter(0))
        """The position, literal parts and place of each computed name that is not ruled out yet."""
        self._patterns: dict[Site, str | None] = {}
        self._users: dict[Site, set[Site]] = {}

    def candidates(self, name: str, before: int) -> Iterator[Site]:
        """Finds the outermost statements at or before a position that may make `name`, in order."""
        tops: set[Site] = set()
        renamers: set[Site] = set()
        count, kept = bisect_right(self._names, before, key=itemgetter(0)), []
        for each in self._names[:count]:
            _, parts, unit, offset = each
            if all(map(name.__contains__, parts)):
                self._program.budget.checkpoint()
                site = self._statements.starting_at(unit, offset)
                if site is None or site.top in self._has_run:
                    continue
                if site.top.kind != "multiclass":
                    tops.add(site.top)
                else:
                    pattern = None if site.kind == "defvar" else self.pattern(site)
                    if not pattern or NAME in pattern:
                        continue  # The statement is no renamer.
                    if _within(name, pattern):
                        renamers |= self._reaching(site.top)
            kept.append(each)
        self._names[:count] = kept
        search = _Search(self, name, renamers)
        for site in sorted(tops | renamers, key=lambda site: site.position):
            self._program.budget.checkpoint()
            if site.kind == "multiclass" or site.position > before or site in self._has_run:
                continue
            if site.kind in ("defvar", "defset") or any(fits(name, p) for p in search.made(site)):
                yield site

    def _find_variables(self) -> None:
        values: list[tuple[str, set[str]]] = []
        for unit in self._statements.units:
            text = unit.index.text
            for keyword in ("foreach", "defvar"):
                for offset in unit.cached.mentions(keyword):
                    word = _WORD.match(text, skip(text, offset + len(keyword)))
                    if word:
                        self._variables.add(word[0])
                    if word and keyword == "defvar":
                        end = unit.index.simple_end(word.end())
                        values.append((word[0], set(_WORD.findall(text, word.end(), end))))
        while more := {name for name, words in values if words & self._carriers} - self._carriers:
            self._carriers |= more

    def _computed(self, unit: Unit) -> Iterator[tuple[list[str], int]]:
        """Gives the literal parts and the offset of each name that is not written whole."""
        self._program.budget.checkpoint()
        index, at = unit.index, 0
        unusual = {name for name in self._variables if not is_ordinary(name)}
        for name in (index.search.ordinary_names & self._variables) | unusual:
            for offset in index.search.names.get(name, ()):
                if not index.text.startswith("defvar", offset):
                    yield [], offset
        for found in _COMPUTED.finditer(index.text):
            start = found.start()
            if found[1]:
                yield [] if found[1] in self._variables else [found[1]], start
            elif start >= at and (at := reach(index.text, at, start)) == start:
                text = index.text[start : start + _WINDOW]
                node = Fault("", 0, 0) if found[3] else grammar.parse_record_name(text)
                if isinstance(node, Fault) or (node and node.end > _WINDOW // 2):
                    yield [], start
                else:
                    yield self._literals(node) if node else [ANONYMOUS], start

    def _literals(self, node: Node) -> list[str]:
        parts = node.parts if isinstance(node, Paste) else [node]
        words = [part.text for part in parts if isinstance(part, Name)]
        strings = [part.text for part in parts if isinstance(part, String)]
        if "NAME" in words and "NAME" not in self._variables:
            return ["NAME"]  # In a multiclass it is no renamer, and outside one this is its text.
        if self._may_rename(node):
            return strings  # A word may be a parameter of the multiclass.
        return strings + [word for word in words if word not in self._variables]

    def _may_rename(self, node: Node) -> bool:
        if isinstance(node, Name):
            return node.text in self._carriers
        return True in [self._may_rename(child) for child in children(node)]

    def pattern(self, site: Site) -> str | None:
        """Gives the pattern of the name of a `def` or `defm`, or None for an anonymous `def`."""
        if site not in self._patterns:
            node, pattern = grammar.parse_record_name(site.text), None
            if isinstance(node, Fault):
                pattern = ANY
            elif node:
                pattern = name_pattern(self._program, site, node)
            elif site.kind == "defm":
                pattern = NAME * (site.top.kind == "multiclass") + ANONYMOUS + ANY
            self._patterns[site] = pattern
        return self._patterns[site]

    def _reaching(self, multiclass: Site) -> set[Site]:
        """Gives a multiclass, and the multiclasses and outermost statements that may use it."""
        if multiclass not in self._users:
            found, waiting = {multiclass}, [multiclass]
            for site in waiting:
                for user in set(heirs(self._statements, site)):
                    if user not in found and user.kind == "multiclass":
                        waiting.append(user)
                    found.add(user)
            self._users[multiclass] = found
        return self._users[multiclass]


class _Search:
    """The patterns of the names that statements make, less those that cannot be part of `name`."""

    def __init__(self, names: ComputedNames, name: str, renamers: set[Site]) -> None:
        self._pattern, self._program = names.pattern, names._program
        self._name, self._renamers = name, renamers
        self._multiclasses: dict[Site, set[str]] = {}

    def made(self, site: Site) -> set[str]:
        statements = self._program.statements
        if site.kind not in ("def", "defm"):
            return {each for inner in statements.inside(site) for each in self.made(inner)}
        own = self._pattern(site)
        possible = own is not None and _within(self._name, own)
        if own is None or not (possible or (site.kind == "defm" and site.top in self._renamers)):
            return set()
        if site.kind == "def":
            return {own}
        tree = statements.tree(site)
        if tree is None:
            return {ANY}
        uses = tree.parents[: self._program.classes.count_multiclasses(site)]
        made = {each.replace(NAME, own) for use in uses for each in self._multiclass(use.name)}
        return {each for each in made if _within(self._name, each)}

    def _multiclass(self, name: Name) -> set[str]:
        sites = self._program.classes.definitions("multiclass", name.text)
        if len(sites) != 1:
            return {ANY}
        (site,) = sites
        if site not in self._multiclasses:
            self._program.budget.checkpoint()
            self._multiclasses[site] = {ANY}
            if tree := self._program.statements.tree(site):
                made = self.made(site).union(*[self._multiclass(use.name) for use in tree.parents])
                if len(made) <= _MOST_PATTERNS and all(len(each) < _WINDOW for each in made):
                    self._multiclasses[site] = made
        return self._multiclasses[site]


def _within(name: str, pattern: str) -> bool:
    return all(map(name.__contains__, literals(pattern)))
