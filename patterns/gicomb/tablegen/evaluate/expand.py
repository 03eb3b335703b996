"""Runs the statements that make records. It evaluates their names, and none of their fields."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gicomb.tablegen.evaluate.expressions import (
    evaluate,
    evaluate_name,
    expand_ranges,
    known_int,
    run_check,
    wrong,
)
from gicomb.tablegen.evaluate.instance import Def, Step
from gicomb.tablegen.evaluate.scopes import Arguments, Scope, Variable
from gicomb.tablegen.lookup.layout import Layout, bind
from gicomb.tablegen.syntax.index import Entry
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tree import Check, Definition, Foreach, Instance, Node
from gicomb.tablegen.values import INVALID, Value

if TYPE_CHECKING:
    from gicomb.tablegen.evaluate.world import World

Additions = tuple[tuple[Site, Sequence[Instance]], ...]
"""Each `defm` that adds classes or `let`s to a record, innermost first, with those classes."""


class Expansion:
    """One outermost statement being run."""

    def __init__(self, world: World, site: Site) -> None:
        self.world, self.site = world, site
        self.records: list[Def] = []
        self._checks: list[tuple[Check, Scope]] = []

    def run(self) -> None:
        self._statement(self.site, self.world.blocks.around(self.site), None, None, ())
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
            world.finder.spoil(site, prefix)
        elif kind == "def":
            self._define(tree, scope, prefix, steps, adds)
        elif kind == "defm":
            self._defm(tree, scope, prefix, steps, adds)
        elif kind == "foreach":
            values = _iterated(tree, scope)
            if values is None:
                world.finder.spoil(site, prefix)
            for value in values or ():
                inner = Variable(scope, tree.variable.text, value)
                world.effort.spend(3, tree.variable, site)
                step = Step(scope, tree.variable, value, steps)
                self._block(site.entry.body, inner, prefix, step, adds)
        elif kind == "if":
            test = known_int(evaluate(tree, scope), tree, scope)
            if test is None:
                world.finder.spoil(site, prefix)
            else:
                self._block(
                    site.entry.body if test else site.entry.orelse, scope, prefix, steps, adds
                )
        elif kind in ("let", "defset"):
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
        inner = self.world.blocks.open(scope, entries)
        for site in self.world.blocks.statements(scope.site, entries):
            self._statement(site, inner, prefix, steps, adds)

    def _name(self, node: Node, scope: Scope, prefix: str | None) -> str | None:
        name = evaluate_name(node, scope)
        if name is INVALID:
            self.world.finder.spoil(scope.site, prefix)
            return None
        if not isinstance(name, str):
            raise wrong("a string as the name", name, node, scope)
        if prefix is None or self.world.blocks.mentions_name(scope.site, node):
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
            self._name(tree.name, scope, prefix) if tree.name else world.anonymous.name(scope.site)
        )
        if name is None:
            return
        own: Layout = world.classes.layout(scope.site)
        layout = own
        for defm, classes in adds:
            layout = world.classes.extended(layout, defm, classes)
        record = Def(name, tree.name, scope, (own, layout), steps, world.effort.now)
        record.anonymous = tree.name is None
        world.effort.now = (self.site.position, world.effort.now[1] + 1)
        if steps:
            world.effort.spend(5 + 5 * len(adds), steps.node, steps.scope.site)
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
            name = (prefix or "") + world.anonymous.stem(site)
        count = world.classes.count_multiclasses(site)
        if name is not None:
            classes = tree.parents[count:]
            more = ((site, classes), *adds) if classes or site.lets else adds
            for use in tree.parents[:count]:
                self._instantiate(use, scope, name, steps, more)

    def _instantiate(
        self, use: Instance, caller: Scope, name: str, steps: Step | None, adds: Additions
    ) -> None:
        world = self.world
        site = world.classes.multiclass(use.name, caller.site)
        given = bind(world, caller.site, use, site) if site else None
        if site is None or given is None:
            world.finder.spoil(caller.site, name)
            return
        tree = world.statements.tree(site)
        scope = Arguments(site, world.blocks.around(site), tree, given, caller, name)
        step = Step(caller, use.name, name, steps)
        world.effort.spend(5, use.name, caller.site)
        world.effort.descend(caller.site)
        try:
            for parent in tree.parents:
                self._instantiate(parent, scope, name, step, adds)
            self._block(site.entry.body, scope, name, step, adds)
        finally:
            world.effort.ascend()


def _iterated(tree: Foreach, scope: Scope) -> Sequence[Value] | None:
    """The values that a `foreach` gives its variable."""
    (first, last), *others = tree.ranges
    if last is None and not others and isinstance(value := evaluate(first, scope), list):
        return value
    return expand_ranges(tree.ranges, scope)
