"""Runs the statements that make records. It evaluates their names, and none of their fields."""

from collections.abc import Sequence
from typing import NamedTuple

from gicomb.tablegen.evaluate import expressions
from gicomb.tablegen.evaluate.instance import Def, Step
from gicomb.tablegen.evaluate.scopes import Arguments, Variable, open_block, scope_around
from gicomb.tablegen.evaluate.world import Scope, World
from gicomb.tablegen.lookup.scoping import NameUse
from gicomb.tablegen.syntax.index import Entry
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tree import Check, Definition, Foreach, Instance, Name, Node
from gicomb.tablegen.values import INVALID, Value


class _Path(NamedTuple):
    """What the loops and `defm`s that lead to a statement give to its records."""

    prefix: str | None = None
    """The `NAME` of the innermost multiclass."""
    steps: Step | None = None
    additions: tuple[tuple[Site, Sequence[Instance]], ...] = ()
    """Each `defm` that adds classes or `let`s, innermost first, with those classes."""


class Expansion:
    """One run of an outermost statement. Its assertions are checked after its records are made."""

    def __init__(self, world: World, site: Site) -> None:
        self.world, self.site = world, site
        self._checks: list[tuple[Check, Scope]] = []

    def run(self) -> None:
        self._statement(self.site, scope_around(self.world, self.site), _Path())
        for check, scope in self._checks:
            expressions.run_check(check, scope)

    def _statement(self, site: Site, outer: Scope | None, path: _Path) -> None:
        world, kind = self.world, site.kind
        if kind == "defvar":
            return
        tree, scope = world.statements.tree(site), Scope(world, site, outer)
        if tree is None:
            world.finder.spoil(site, path.prefix)
        elif kind == "def":
            self._define(tree, scope, path)
        elif kind == "defm":
            self._defm(tree, scope, path)
        elif kind == "foreach":
            values = iterated(tree, scope)
            if values is None:
                world.finder.spoil(site, path.prefix)
            for value in values or ():
                inner = Variable(scope, tree.variable.text, value)
                world.progress.spend(3, tree.variable, site)
                step = Step(scope, tree.variable, value, path.steps)
                self._block(site.entry.body, inner, path._replace(steps=step))
        elif kind == "if":
            test = expressions.known_int(expressions.evaluate(tree, scope), tree, scope)
            if test is None:
                world.finder.spoil(site, path.prefix)
            else:
                self._block(site.entry.body if test else site.entry.orelse, scope, path)
        elif kind in ("let", "defset"):
            self._block(site.entry.body, scope, path)
        elif isinstance(tree, Check):
            self._checks.append((tree, scope))

    def _block(self, entries: Sequence[Entry], scope: Scope, path: _Path) -> None:
        inner = open_block(scope, entries)
        for site in self.world.statements.block(scope.site, entries):
            self._statement(site, inner, path)

    def _name(self, node: Node, scope: Scope, prefix: str | None) -> str | None:
        name = expressions.evaluate_name(node, scope)
        if name is INVALID:
            self.world.finder.spoil(scope.site, prefix)
            return None
        if not isinstance(name, str):
            raise expressions.wrong("a string as the name", name, node, scope)
        if prefix is None or not takes_prefix(self.world, scope.site, node):
            return str(name)
        return prefix + name

    def _define(self, tree: Definition, scope: Scope, path: _Path) -> None:
        world = self.world
        name: str | None
        if isinstance(tree.name, Name) and not scope.site.parent:
            name = tree.name.text  # No variable is in scope here.
        elif tree.name:
            name = self._name(tree.name, scope, path.prefix)
        elif (name := world.anonymous_name(scope.site)) in world.finder.records:
            name = world.anonymous_name()
        if name is None:
            return
        layout = world.classes.layout(scope.site)
        for defm, classes in path.additions:
            layout = world.classes.extended(layout, defm, classes)
        record = Def(name, tree.name, scope, layout, path.steps)
        world.progress.now = (self.site.position, world.progress.now[1] + 1)
        if steps := path.steps:
            world.progress.spend(5 + 5 * len(path.additions), steps.node, steps.scope.site)
        world.finder.register(record, self.site)

    def _defm(self, tree: Definition, scope: Scope, path: _Path) -> None:
        world, site = self.world, scope.site
        if tree.name:
            name = self._name(tree.name, scope, path.prefix)
        else:
            name = (path.prefix or "") + world.anonymous_name(site)
        count = world.classes.count_multiclasses(site)
        if name is not None:
            classes = tree.parents[count:]
            added = ((site, classes),) if classes or site.lets else ()
            for use in tree.parents[:count]:
                self._instantiate(use, scope, _Path(name, path.steps, added + path.additions))

    def _instantiate(self, use: Instance, caller: Scope, path: _Path) -> None:
        world, name = self.world, path.prefix or ""
        site = world.classes.multiclass(use.name, caller.site)
        given = world.classes.arguments(caller.site, use, site) if site else None
        if site is None or given is None:
            world.finder.spoil(caller.site, name)
            return
        tree = world.statements.tree(site)
        scope = Arguments(site, scope_around(world, site), given, caller, name)
        path = path._replace(steps=Step(caller, use.name, name, path.steps))
        world.progress.spend(5, use.name, caller.site)
        world.progress.descend(caller.site)
        try:
            for parent in tree.parents:
                self._instantiate(parent, scope, path)
            self._block(site.entry.body, scope, path)
        finally:
            world.progress.depth -= 1


def takes_prefix(world: World, site: Site, name: Node) -> bool:
    """Whether `NAME` is put before a name: in a multiclass, unless it is in the folded name."""
    if site.top.kind != "multiclass":
        return False
    use = world.scoping.use_of_name(site, name)
    if use is not NameUse.FOLDABLE:
        return use is NameUse.NONE
    if site not in world.kept_names:
        from gicomb.tablegen.evaluate.folding import keeps_name  # Few names need it.

        world.kept_names[site] = keeps_name(world, site, name)
    return not world.kept_names[site]


def iterated(tree: Foreach, scope: Scope) -> Sequence[Value] | None:
    """Gives the values of the variable of a `foreach`, or None after an error."""
    (first, last), *others = tree.ranges
    if (
        last is None
        and not others
        and isinstance(value := expressions.evaluate(first, scope), list)
    ):
        return value
    return expressions.expand_ranges(tree.ranges, scope)
