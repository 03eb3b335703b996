"""Runs the statements that make records. It evaluates their names, and none of their fields."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gicomb.tablegen.evaluate import (
    evaluate,
    evaluate_name,
    expand_ranges,
    known_int,
    run_check,
    wrong,
)
from gicomb.tablegen.index import Entry
from gicomb.tablegen.instance import Def, Step
from gicomb.tablegen.layout import Layout, bind
from gicomb.tablegen.scopes import Arguments, Scope, Variable
from gicomb.tablegen.sites import Site
from gicomb.tablegen.syntax import Check, Definition, Foreach, Instance, Name, Node, children
from gicomb.tablegen.values import INVALID, Value

if TYPE_CHECKING:
    from gicomb.tablegen.world import World

Additions = tuple[tuple[Site, Sequence[Instance]], ...]
"""Each `defm` on the way to a record, innermost first, with the plain classes that it adds."""


class Expansion:
    """One outermost statement being run."""

    def __init__(self, world: World, site: Site) -> None:
        self.world, self.site = world, site
        self.records: list[Def] = []
        self._checks: list[tuple[Check, Scope]] = []

    def run(self) -> None:
        self._statement(self.site, self.world.scope_around(self.site), None, None, ())
        for check, scope in self._checks:
            run_check(check, scope)

    def _statement(
        self,
        site: Site,
        outer: Scope | None,
        prefix: str | None,
        steps: Step | None,
        adds: Additions,
    ) -> None:
        """`prefix` is the `NAME` of the innermost multiclass."""
        world, kind = self.world, site.kind
        if kind == "defvar":
            return
        tree, scope = world.statements.tree(site), Scope(world, site, outer)
        if tree is None:
            world.spoil(site, prefix)
        elif kind == "def":
            self._define(tree, scope, prefix, steps, adds)
        elif kind == "defm":
            self._defm(tree, scope, prefix, steps, adds)
        elif kind == "foreach":
            for value in _iterated(tree, scope):
                inner = Variable(scope, tree.variable.text, value)
                world.spend(2, tree.variable, scope)
                step = Step(scope, tree.variable, value, steps)
                self._block(site.entry.body, inner, prefix, step, adds)
        elif kind == "if":
            test = known_int(evaluate(tree, scope), tree, scope)
            if test is not None:
                self._block(
                    site.entry.body if test else site.entry.orelse, scope, prefix, steps, adds
                )
        elif kind == "let":
            self._block(site.entry.body, scope, prefix, steps, adds)
        elif isinstance(tree, Check):
            self._checks.append((tree, scope))

    def _block(
        self,
        entries: Sequence[Entry],
        scope: Scope,
        prefix: str | None,
        steps: Step | None,
        adds: Additions,
    ) -> None:
        sites, inner = self.world.open_block(scope, entries)
        for site in sites:
            self._statement(site, inner, prefix, steps, adds)

    def _name(self, node: Node, scope: Scope, prefix: str | None) -> str | None:
        name = evaluate_name(node, scope)
        if name is INVALID:
            return None
        if not isinstance(name, str):
            raise wrong("a string as the name", name, node, scope)
        if prefix is None or mentions_name(self.world, scope.site, node):
            return str(name)
        return prefix + name

    def _define(
        self,
        tree: Definition,
        scope: Scope,
        prefix: str | None,
        steps: Step | None,
        adds: Additions,
    ) -> None:
        world = self.world
        name = (
            self._name(tree.name, scope, prefix) if tree.name else world.anonymous_name(scope.site)
        )
        if name is None:
            return
        own: Layout = world.layout(scope.site)
        layout = own
        for defm, classes in adds:
            layout = world.extended(layout, defm, classes)
        record = Def(name, tree.name, scope, (own, layout), steps, world.now)
        record.anonymous = tree.name is None
        world.now = (self.site.position, world.now[1] + 1)
        if steps:
            world.spend(4, steps.node, steps.scope)
        if world.finder.register(record):
            self.records.append(record)

    def _defm(
        self,
        tree: Definition,
        scope: Scope,
        prefix: str | None,
        steps: Step | None,
        adds: Additions,
    ) -> None:
        world, site = self.world, scope.site
        if tree.name:
            name = self._name(tree.name, scope, prefix)
        else:
            name = (prefix or "") + world.anonymous_stem(site)
        count = world.count_multiclasses(site)
        if name is not None:
            more = ((site, tree.parents[count:]), *adds)
            for use in tree.parents[:count]:
                self._instantiate(use, scope, name, steps, more)

    def _instantiate(
        self, use: Instance, caller: Scope, name: str, steps: Step | None, adds: Additions
    ) -> None:
        world = self.world
        site = world.multiclass_named(use.name, caller.site)
        given = bind(world, caller.site, use, site) if site else None
        if site is None or given is None:
            world.finder.spoiled_stems.add(name)
            return
        tree = world.statements.tree(site)
        scope = Arguments(site, world.scope_around(site), tree, given, caller, name)
        step = Step(caller, use.name, name, steps)
        world.spend(2, use.name, caller)
        with world.deeper(caller.site.span(use.name)):
            for parent in tree.parents:
                self._instantiate(parent, scope, name, step, adds)
            self._block(site.entry.body, scope, name, step, adds)


def _iterated(tree: Foreach, scope: Scope) -> Sequence[Value]:
    """The values that a `foreach` gives its variable."""
    (first, last), *others = tree.ranges
    if last is None and not others and isinstance(value := evaluate(first, scope), list):
        return value
    return expand_ranges(tree.ranges, scope) or ()


def mentions_name(world: World, site: Site, node: Node) -> bool:
    """Whether an expression uses `NAME`, itself or through a `defvar`.

    In a multiclass, a record's name that does not is put after `NAME`.
    """
    known = world.mentions.get((site, node))
    if known is None:
        if isinstance(node, Name):
            known = node.text == "NAME"
            variable = world.local_definition(node.text, site)
            if variable and variable.kind == "defvar" and (tree := world.statements.tree(variable)):
                known = mentions_name(world, variable, tree.value)
        else:
            known = True in [mentions_name(world, site, child) for child in children(node)]
        world.mentions[site, node] = known
    return known
