"""Finds what defines a global name, and runs no statement that cannot have made it.

The answer must be the one that running every statement in order gives. So a name is sought where
it is written whole and where a stem of it is, which also finds a second definition; and before it
is called unknown, wherever `proof` cannot rule it out.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from gicomb.source.diagnostics import Diagnostic, InputError, Note
from gicomb.source.files import SourceFile, Span
from gicomb.tablegen.expand import Expansion
from gicomb.tablegen.instance import Def
from gicomb.tablegen.lexical import WORD_CHARACTERS, skip
from gicomb.tablegen.preprocess import Unit
from gicomb.tablegen.sites import Site
from gicomb.tablegen.syntax import Definition

if TYPE_CHECKING:
    from gicomb.tablegen.proof import Proof
    from gicomb.tablegen.world import World

MAKERS = frozenset({"def", "defm", "foreach", "if"})
END = 1 << 62
"""A position after all input."""


class Finder:
    def __init__(self, world: World, exhaustive: bool) -> None:
        self._world, self._statements = world, world.statements
        self._units = world.statements.units
        self._exhaustive = exhaustive
        self.skipped_proof = False
        self.records: dict[str, Def] = {}
        self.variables: dict[str, Site] = {}
        """Each global `defvar` and `defset`."""
        self.spoiled: set[str] = set()
        """Names whose statements have errors. A use of one is no further error."""
        self.spoiled_stems: set[str] = set()
        self._made: dict[Site, list[Def]] = {}
        self._sought: set[str] = set()
        self._classes: dict[tuple[str, str], list[Site]] = {}
        self._later: list[Site] = []

    @cached_property
    def _names(self) -> list[tuple[frozenset[str], Unit]]:
        return [(unit.index.names, unit) for unit in self._units]

    @cached_property
    def _stems(self) -> dict[str, list[Unit]]:
        stems: dict[str, list[Unit]] = {}
        for unit in self._units:
            for stem in unit.index.stems:
                stems.setdefault(stem, []).append(unit)
        return stems

    @cached_property
    def _stem_lengths(self) -> dict[str, list[int]]:
        lengths: dict[str, set[int]] = {}
        for stem in self._stems:
            lengths.setdefault(stem[0], set()).add(len(stem))
        return {first: sorted(each) for first, each in lengths.items()}

    @cached_property
    def proof(self) -> Proof:
        from gicomb.tablegen.proof import Proof

        return Proof(self._world)

    def written(self, name: str) -> list[Site]:
        """The statements that have `name`, whole, after their keyword."""
        return [
            site
            for names, unit in self._names
            if name in names
            for offset in unit.index.offsets[name]
            if (site := self._statements.at(unit, offset)) and site.base == offset
        ]

    def find(self, name: str, before: int) -> Def | Site | None:
        """The record or global variable of a name.

        One that is defined after the position `before` may be missed.
        """
        if name not in self._sought:
            self._sought.add(name)
            for site in self.written(name):
                if site.kind in ("defvar", "defset"):
                    self.declare(site)
                else:
                    self._try(site.top, before)
            self._try_stems(name, before)
        found = self.records.get(name) or self.variables.get(name)
        if found is None and self._later:
            for site in sorted(self._later, key=lambda site: site.position):
                if site.position <= before:
                    self.run(site)
            found = self.records.get(name)
        if found is None and not self.is_spoiled(name):
            if not self._exhaustive:
                self.skipped_proof = True
                return None
            for site in self.proof.candidates(name, before):
                self.run(site)
                if found := self.records.get(name) or self.variables.get(name):
                    break
        return found

    def is_spoiled(self, name: str) -> bool:
        return name in self.spoiled or any(map(name.startswith, self.spoiled_stems))

    def _try_stems(self, name: str, before: int) -> None:
        for length in self._stem_lengths.get(name[:1], ()):
            for unit in self._stems.get(name[:length], ()) if length <= len(name) else ():
                for offset in unit.index.offsets[name[:length] + "#"]:
                    site = self._statements.at(unit, offset)
                    if site and site.base == offset:
                        self._try(site.top, before)

    def _try(self, site: Site, before: int) -> None:
        if site.kind not in MAKERS or site in self._made:
            return
        if site.position <= before or (site.kind == "def" and site.entry.word in self._sought):
            self.run(site)
        else:
            self._later.append(site)  # It may need what is being evaluated now.

    def catch_up(self) -> None:
        """Runs the statements that may define again a name that was found."""
        while self._later:
            self.run(self._later.pop())

    def run(self, site: Site) -> list[Def]:
        """Runs an outermost statement, once, and gives its records."""
        if site.kind in ("defvar", "defset"):
            self.declare(site)
            return []
        if site not in self._made:
            expansion = Expansion(self._world, site)
            self._made[site] = expansion.records
            try:
                self._world.at_statement(site, expansion.run)
            except InputError as error:
                self._world.diagnostics.extend(error.diagnostics)
                self._world.spoil(site, None)
        return self._made[site]

    def made_by(self, site: Site) -> list[Def]:
        return self._made.get(site, [])

    def register(self, record: Def) -> bool:
        """Makes a record known, unless an earlier one has its name."""
        other = self.records.get(record.name)
        if other and other.time > record.time:
            self.records[record.name] = record
            self.redefined(record.name, record.span, other.span, other.origin)
        elif other:
            self.redefined(record.name, other.span, record.span, record.origin)
            return False
        self.records[record.name] = record
        if variable := self.variables.get(record.name):
            self._clash(variable, record)
        return True

    def declare(self, site: Site) -> None:
        """Makes a `defvar` or `defset` known, if it is global."""
        outer = site.parent if site.kind == "defvar" else None
        while outer:
            if outer.kind != "defset" and (outer.kind != "let" or outer.entry.braced):
                return
            outer = outer.parent
        name = self._world.name_of(site)
        other = self.variables.setdefault(name, site)
        if other is not site:
            first, second = sorted((site, other), key=lambda each: each.position)
            self.variables[name] = first
            self.redefined(name, self._world.name_span(first), self._world.name_span(second))
        elif name in self.records:
            self._clash(site, self.records[name])

    def _clash(self, variable: Site, record: Def) -> None:
        # TableGen lets a record take the name of an earlier variable, and hide it.
        if record.time[0] < variable.position:
            self.redefined(record.name, record.span, self._world.name_span(variable))

    def redefined(self, name: str, first: Span, again: Span, origin: tuple[Note, ...] = ()) -> None:
        notes = (*origin, Note("it is first defined here", first))
        message = f"'{name}' is already defined"
        self._world.diagnostics.add(Diagnostic("redefinition", message, again, notes))

    def definitions(self, kind: str, name: str) -> list[Site]:
        """Each `class` or `multiclass` statement of a name, in order."""
        sites = self._classes.get((kind, name))
        if sites is None:
            sites = self._classes[kind, name] = []
            for unit in self._units:
                for offset in unit.index.classes.get(name, ()):
                    site = self._statements.at(unit, offset)
                    if site and site.kind == kind and site.entry.word == name:
                        sites += [site] * (site not in sites)
            sites.sort(key=lambda site: site.position)
        return sites

    def hidden(self, kind: str, name: str) -> list[Site]:
        """The same, where a comment after the keyword hides the name from a text search."""
        return [
            site
            for unit in self._units
            for offset in unit.index.classes.get("/", ())
            if (site := self._statements.at(unit, offset)) and site.kind == kind
            if self._world.name_of(site) == name
        ]

    def names(self) -> Iterator[str]:
        """The global names that are known without running anything more, in no order."""
        yield from (name for name, record in self.records.items() if not record.anonymous)
        for names, _ in self._names:
            yield from sorted(names)

    def derived_from(
        self, class_name: str, files: Collection[SourceFile] | None, before: int = END
    ) -> list[Def]:
        """The records of a class, from the statements at or before a position.

        Whatever derives from a class names it, or names a class or multiclass that does.
        """
        names = [(class_name, site.position) for site in self.definitions("class", class_name)[:1]]
        seen: set[Site] = set()
        records: list[Def] = []
        for name, position in names:
            for mention in self._mentions(name, position):
                site = mention.top
                if site in seen or site.position > before:
                    continue
                seen.add(site)
                if site.kind in ("class", "multiclass"):
                    if site.kind == "multiclass" or self._derives(site, class_name):
                        names.append((site.entry.word, site.position))
                elif site.kind in MAKERS and (files is None or site.file in files):
                    records += [each for each in self.run(site) if each.is_a(class_name)]
        return sorted((each for each in records if each.layout.sound), key=lambda each: each.time)

    def is_instantiated(self, class_name: str, before: int) -> bool:
        """Whether the class, or one derived from it, may be used as `Class<...>` in a value."""
        names = [class_name]
        for name in names:
            for unit in self._units:
                for offset in unit.cached.mentions(name):
                    site = self._statements.at(unit, offset)
                    if site is None or site.top.position > before:
                        continue
                    tree, at = self._statements.tree(site), offset - site.base
                    if isinstance(tree, Definition) and any(p.start == at for p in tree.parents):
                        if site.kind == "class" and site.entry.word not in names:
                            names.append(site.entry.word)
                    elif not (site.kind == "class" and tree and tree.name.start == at):
                        after = skip(unit.index.text, offset + len(name))
                        if unit.index.text[after : after + 1] == "<":
                            return True
        return False

    def _derives(self, site: Site, class_name: str) -> bool:
        tree = self._statements.tree(site)
        return tree is not None and class_name in self._world.layout(site).ancestors

    def _mentions(self, name: str, after: int) -> Iterator[Site]:
        """The statements that may have `name` among their parents."""
        for unit in self._units:
            text = unit.index.text
            for offset in unit.cached.mentions(name) if unit.end > after else ():
                end = offset + len(name)
                if text[end : end + 1] in WORD_CHARACTERS or text[offset:end] != name:
                    continue
                lead = text[max(0, offset - 200) : offset].rstrip(" \t")
                if lead.endswith((":", ",", "\n", "*/")) or not lead:
                    site = self._statements.at(unit, offset)
                    yield from [site] if site else ()
