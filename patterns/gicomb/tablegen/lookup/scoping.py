"""The scopes that statements are in, and the variables of blocks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from gicomb.tablegen.evaluate.scopes import Block, Scope
from gicomb.tablegen.syntax.index import Entry
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tree import Name, Node, children

if TYPE_CHECKING:
    from gicomb.tablegen.evaluate.world import World

_MAY_HOLD_VARIABLES = frozenset({"defvar", "include", "let", "defset"})


class Blocks:
    def __init__(self, world: World) -> None:
        self._world, self._statements = world, world.statements
        self._scopes: dict[Site, Scope] = {}
        self._inside: dict[Site, Scope | None] = {}
        self._sites: dict[tuple[Site, int], list[Site]] = {}
        self._variables: dict[tuple[Site, int], dict[str, Site]] = {}
        self._mentions: dict[tuple[Site, Node], bool] = {}

    def scope_of(self, site: Site) -> Scope:
        """The scope of a statement that is in no loop or multiclass."""
        if site not in self._scopes:
            self._scopes[site] = Scope(self._world, site, self.around(site))
        return self._scopes[site]

    def around(self, site: Site) -> Scope | None:
        outer = site.parent
        if outer is None:
            return None
        if outer not in self._inside:
            self._inside[outer] = (
                self.around(outer)
                if outer.kind == "defset"
                else self.open(self.scope_of(outer), outer.entry.body)
            )
        return self._inside[outer]

    def open(self, scope: Scope, entries: Sequence[Entry]) -> Scope:
        """The scope inside a block of the statement whose scope is `scope`."""
        variables = self._variables_of(scope.site, entries)
        return Block(scope, variables) if variables else scope

    def statements(self, site: Site, entries: Sequence[Entry]) -> list[Site]:
        key = site, id(entries)
        if key not in self._sites:
            self._sites[key] = self._statements.inside(site, entries)
        return self._sites[key]

    def _variables_of(self, site: Site, entries: Sequence[Entry]) -> dict[str, Site]:
        key = site, id(entries)
        if key not in self._variables:
            variables = self._variables[key] = {}
            span = self._statements.name_span
            for each in self._defvars(site, entries) if opens_scope(site) else ():
                name = self._statements.name_of(each)
                if variables.setdefault(name, each) is not each:
                    self._world.reports.redefined(name, span(variables[name]), span(each))
        return self._variables[key]

    def _defvars(self, site: Site, entries: Iterable[Entry]) -> Iterator[Site]:
        for each in self._statements.inside(
            site, [entry for entry in entries if entry.kind in _MAY_HOLD_VARIABLES]
        ):
            if each.kind == "defvar":
                yield each
            elif not opens_scope(each):
                yield from self._defvars(each, each.entry.body)

    def local_definition(self, name: str, use: Site) -> Site | None:
        """The `defvar`, `foreach` or `multiclass` around a statement that gives it a name."""
        inner = use
        while outer := inner.parent:
            entry = outer.entry
            in_else = entry.orelse and inner.position >= outer.unit.position(entry.orelse[0].start)
            variable = self._variables_of(outer, entry.orelse if in_else else entry.body).get(name)
            if variable and variable.position < use.position:
                return variable
            if outer.kind == "foreach" and self._statements.name_of(outer) == name:
                return outer
            if outer.kind == "multiclass":
                tree = self._statements.tree(outer)
                if name == "NAME" or (tree and name in tree.parameters):
                    return outer
            inner = outer
        return None

    def mentions_name(self, site: Site, node: Node) -> bool:
        """Whether an expression uses `NAME`, itself or through a `defvar`.

        In a multiclass, a record's name that does not is put after `NAME`.
        """
        known = self._mentions.get((site, node))
        if known is None:
            if not isinstance(node, Name):
                known = True in [self.mentions_name(site, child) for child in children(node)]
            elif (variable := self.local_definition(node.text, site)) and variable.kind == "defvar":
                tree = self._statements.tree(variable)
                known = tree is not None and self.mentions_name(variable, tree.value)
            else:
                known = node.text == "NAME"
            self._mentions[site, node] = known
        return known


def opens_scope(site: Site) -> bool:
    """Whether a `defvar` inside a statement is hidden from those after that statement."""
    return site.kind != "defset" and (site.kind != "let" or site.entry.braced)
