"""Finds classes, multiclasses and type aliases, as they stand at a statement."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gicomb.source.diagnostics import Diagnostic
from gicomb.tablegen import limits
from gicomb.tablegen.lookup.layout import Layout, extend, lay_out
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tokens import skip
from gicomb.tablegen.syntax.tree import Instance, Name, Type

if TYPE_CHECKING:
    from gicomb.tablegen.evaluate.world import World


class Classes:
    def __init__(self, world: World) -> None:
        self._world, self._statements = world, world.statements
        self._definitions: dict[tuple[str, str], list[Site]] = {}
        self._layouts: dict[object, Layout] = {}
        self._aliases: dict[str, Type | None] = {}

    def definitions(self, kind: str, name: str) -> list[Site]:
        """Each `class` or `multiclass` statement of a name, in order."""
        sites = self._definitions.get((kind, name))
        if sites is None:
            found = {
                site
                for key in (name, "/")  # A comment after the keyword hides the name.
                for unit, offset in self._world.directory.classes(key)
                if key == name
                or unit.index.text.startswith(name, skip(unit.index.text, offset + len("class")))
                if (site := self._statements.at(unit, offset)) and site.kind == kind
                if self._statements.name_of(site) == name
            }
            sites = self._definitions[kind, name] = sorted(found, key=lambda site: site.position)
        return sites

    def layout(self, site: Site) -> Layout:
        """Of a `class` or `def` that parses."""
        made = self._layouts.get(site)
        if made is None:
            self._world.effort.descend(site)
            try:
                made = self._layouts[site] = lay_out(self._world, site, self._statements.tree(site))
            finally:
                self._world.effort.ascend()
        return made

    def extended(self, inner: Layout, defm: Site, classes: Sequence[Instance]) -> Layout:
        if (inner, defm) not in self._layouts:
            self._layouts[inner, defm] = extend(self._world, inner, defm, classes)
        return self._layouts[inner, defm]

    def named(self, name: Name, use: Site, itself: bool = False) -> Layout | None:
        """A class as it stands at a statement: empty, if it has only been declared so far."""
        sites = self.definitions("class", name.text)
        if len(sites) == 1 and sites[0].position < use.position and sites[0] in self._layouts:
            return self._layouts[sites[0]]
        site = self.definition("class", name, use, use.position + itself)
        return self.layout(site) if site else None

    def multiclass(self, name: Name, use: Site) -> Site | None:
        return self.definition("multiclass", name, use, use.top.position)

    def count_multiclasses(self, defm: Site) -> int:
        """How many of the parents of a `defm` are multiclasses. The rest are classes."""
        parents = self._statements.tree(defm).parents
        for index, use in enumerate(parents[1:], 1):
            sites = self.definitions("class", use.name.text)
            if sites and sites[0].position < defm.position:
                return index
        return len(parents)

    def definition(self, kind: str, name: Name, use: Site, before: int) -> Site | None:
        """The last `class` or `multiclass` of a name before a position; None after an error."""
        reports, name_span = self._world.reports, self._statements.name_span
        sites = self.definitions(kind, name.text)
        trees = [self._statements.tree(site) for site in sites]
        if None in trees:
            return None
        for first, tree, again in zip(sites, trees, sites[1:], strict=False):
            if kind == "multiclass" or tree.parameters or tree.parents or tree.items:
                reports.redefined(name.text, name_span(first), name_span(again))
        if earlier := [site for site in sites if site.position < before]:
            return earlier[-1]
        span, other = use.span(name), "class" if kind == "multiclass" else "multiclass"
        if sites:
            reports.too_early(name.text, span, name_span(sites[0]))
        elif self.definitions(other, name.text):
            advice = f"use '{'def' if other == 'class' else 'defm'}' to derive from it"
            message = f"'{name.text}' is a {other}, not a {kind}"
            self._world.diagnostics.add(Diagnostic("unknown-name", message, span, help=advice))
        else:
            known = self._world.directory.class_names()
            reports.unknown(
                kind, name.text, span, known, (), lambda n: bool(self.definitions(kind, n))
            )
        return None

    def resolve(self, type: Type) -> Type:
        """The type that an alias stands for; any other type as it is."""
        if type.kind != "class":
            return type
        if type.name not in self._aliases:
            self._aliases[type.name] = None
            for site in self._world.finder.written(type.name):
                if site.kind == "deftype" and (tree := self._statements.tree(site)):
                    self._aliases[type.name] = self._aliased(site, tree.type)
                    break
        return self._aliases[type.name] or type

    def _aliased(self, site: Site, type: Type) -> Type:
        """An alias may name only earlier ones, so none can hold itself."""
        inner = type.innermost
        for other in self._world.finder.written(inner.name) if inner.name else ():
            if other.kind == "deftype" and other.position >= site.position:
                place = self._statements.name_span(other)
                self._world.reports.too_early(inner.name, site.span(inner), place)
                return Type(0, "int", 0)
        resolved = innermost = self.resolve(type)
        for _ in range(limits.NESTING):
            if innermost.kind != "list":
                return resolved
            innermost = self.resolve(innermost.element)
        raise self._world.effort.exceeded("the nesting of lists", limits.NESTING, site.span(type))
