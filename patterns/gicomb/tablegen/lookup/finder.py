"""Finds what defines a global name, and runs no statement that cannot have made it.

A name is sought wherever it is written whole, and by its stems in the same files and in those that
are small or watched; that also finds a second definition. If that fails, it is sought by its stems
in all files, and at last wherever `proof` cannot rule it out.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from gicomb.source.diagnostics import InputError
from gicomb.source.files import Span
from gicomb.tablegen.evaluate.expand import Expansion
from gicomb.tablegen.evaluate.instance import Def
from gicomb.tablegen.lookup.name_index import Place
from gicomb.tablegen.lookup.scoping import opens_scope
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tree import Name

if TYPE_CHECKING:
    from gicomb.tablegen.evaluate.world import World
    from gicomb.tablegen.lookup.computed_names import Proof

MAKERS = frozenset({"def", "defm", "foreach", "if"})


class Finder:
    def __init__(self, world: World, exhaustive: bool) -> None:
        self._world, self._statements = world, world.statements
        self._directory, self._exhaustive = world.directory, exhaustive
        self.skipped_proof = False
        self.records: dict[str, Def] = {}
        self.variables: dict[str, Site] = {}
        """Each global `defvar` and `defset`."""
        self.made: dict[Site, list[Def]] = {}
        """The records of each outermost statement that has been run."""
        self.postponed: list[Site] = []
        """Later statements that may define again a name that was sought."""
        self._spoiled: set[str] = set()
        self._spoiled_stems: set[str] = set()
        self._sought: dict[str, int] = {}
        """For each name, the position up to which all that may make it has been run."""

    @cached_property
    def proof(self) -> Proof:
        from gicomb.tablegen.lookup.computed_names import Proof

        return Proof(self._world)

    def names(self, ordinary_only: bool = False) -> Iterator[str]:
        """The global names that are known without more work, and some words that are none."""
        yield from (name for name, record in self.records.items() if not record.anonymous)
        yield from self._directory.names(ordinary_only)

    def written(self, name: str) -> list[Site]:
        """The statements that have `name`, whole, after their keyword."""
        starting_at = self._statements.starting_at
        return [site for place in self._directory.whole(name) if (site := starting_at(*place))]

    def is_written(self, name: str) -> bool:
        return name in self.records or any(s.top.kind != "multiclass" for s in self.written(name))

    def swallowed(self, name: str) -> Span | None:
        """The `[{` of code in which a line seems to define a name. It may have been left open."""
        for unit, offset in self._directory.whole(name):
            site = self._statements.at(unit, offset)
            if site and site.base < offset < site.entry.head_end:
                text = unit.index.text
                opening = text.rfind("[{", site.base, offset)
                if text[offset - 1] == "\n" and opening > text.rfind("}]", site.base, offset):
                    return Span(unit.file, opening, opening + 2)
        return None

    def search(self, name: str, before: int) -> None:
        """Runs, once, the statements that are easily seen to define a name, even a second time."""
        if name not in self._sought:
            self._sought[name] = -1
            sites = self.written(name)
            for site in sites:
                if site.kind in ("defvar", "defset"):
                    self.run(site)
                else:
                    self._try(site.top, before, at_once=site.top is site)
            self._try_stems(self._directory.near_stems(name, [s.unit for s in sites]), before)

    def find(self, name: str, before: int) -> Def | Site | None:
        """The record or global variable of a name.

        One that is defined after the position `before` may be missed.
        """
        self.search(name, before)
        found = self.records.get(name) or self.variables.get(name)
        if found or before <= self._sought[name] or self.is_spoiled(name):
            return found
        for site in self._suspects(name, before):
            self.run(site)
        self._sought[name] = before
        return self.records.get(name) or self.variables.get(name)

    def _suspects(self, name: str, before: int) -> Iterator[Site]:
        for places in self._directory.far_stems(name):
            self._try_stems(places, before)
            yield from [site for site in self.postponed if site.position <= before]
            if name in self.records:
                return
        if self._exhaustive:
            yield from self.proof.candidates(name, before)
        else:
            self.skipped_proof = True

    def _try_stems(self, places: Sequence[Place], before: int) -> None:
        for place in places:
            if site := self._statements.starting_at(*place):
                self._try(site.top, before, at_once=False)

    def hides_name(self, site: Site) -> bool:
        """Whether a statement that parses may make a record that `search` would not find."""
        if site.kind not in ("def", "defm") or site.top.kind == "multiclass":
            return False
        node = self._statements.tree(site).name
        if node is None or site.kind == "defm":
            return node is not None  # A multiclass may put anything before its `NAME`.
        if site.parent is None and site.entry.word and isinstance(node, Name):
            return False
        name, stem = site.unit.index.search.name_at(site.base)
        word = name if isinstance(node, Name) else stem
        return not word or self._world.blocks.local_definition(word, site) is not None

    def _try(self, site: Site, before: int, at_once: bool) -> None:
        if site.kind in MAKERS and site not in self.made:
            if at_once or site.position <= before:
                self.run(site)
            else:
                self.postponed.append(site)  # It may need what is being evaluated now.

    def catch_up(self) -> None:
        while self.postponed and self._world.effort.idle:
            self._world.effort.request(self.run, self.postponed.pop())

    def run(self, site: Site) -> list[Def]:
        """Runs an outermost statement, once, and gives its records."""
        if site not in self.made:
            expansion = Expansion(self._world, site)
            self.made[site] = expansion.records
            try:
                if site.kind in ("defvar", "defset"):
                    self._declare(site)
                else:
                    self._world.effort.at_statement(site, expansion.run)
            except InputError as error:
                self._world.diagnostics.extend(error.diagnostics)
                self.spoil(site, None)
        return self.made[site]

    def register(self, record: Def) -> bool:
        """Makes a record known, unless an earlier one has its name."""
        other = self.records.setdefault(record.name, record)
        if other is not record:
            first, again = (other, record) if other.time <= record.time else (record, other)
            self._world.reports.redefined(record.name, first.span, again.span, again.origin)
            self.records[record.name] = first
            return first is record
        if record.name in self.variables:
            self._clash(self.variables[record.name], record)
        return True

    def _declare(self, site: Site) -> None:
        """Makes a `defvar` or `defset` known, if it is global."""
        outer = site.parent if site.kind == "defvar" else None
        while outer:
            if opens_scope(outer):
                return
            outer = outer.parent
        name, span = self._statements.name_of(site), self._statements.name_span
        other = self.variables.setdefault(name, site)
        if other is not site:
            first, again = (other, site) if other.position < site.position else (site, other)
            self.variables[name] = first
            self._world.reports.redefined(name, span(first), span(again))
        elif name in self.records:
            self._clash(site, self.records[name])

    def _clash(self, variable: Site, record: Def) -> None:
        # A record may take the name of an earlier variable, and hides it.
        if record.time[0] < variable.position:
            again = self._statements.name_span(variable)
            self._world.reports.redefined(record.name, record.span, again)

    def spoil(self, site: Site, prefix: str | None) -> None:
        """Notes the names that a statement with an error would have made, after `prefix`."""
        if prefix is not None:
            self._spoiled_stems.add(prefix)
        elif site.kind in ("def", "defm"):
            name, stem = site.unit.index.search.name_at(site.base)
            self._spoiled.update([name] if name else ())
            self._spoiled_stems.update([stem] if stem else ())
        else:
            for inner in self._statements.inside(site, [*site.entry.body, *site.entry.orelse]):
                self.spoil(inner, None)

    def is_spoiled(self, name: str) -> bool:
        """Whether an error that was reported may be why a name is unknown."""
        around = [self._statements.at(*place) for place in self._directory.whole(name)]
        return (
            name in self._spoiled
            or any(name[:end] in self._spoiled_stems for end in range(min(len(name), 200) + 1))
            or any(site and self._statements.tree(site) is None for site in around)
        )
