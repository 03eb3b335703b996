"""The links of a scope: loop variables, `defvar`s and template arguments, evaluated lazily."""

from collections.abc import Mapping, Sequence

from gicomb.tablegen.evaluate.convert import convert
from gicomb.tablegen.evaluate.expressions import evaluate
from gicomb.tablegen.evaluate.world import Scope, World
from gicomb.tablegen.lookup.scoping import Local
from gicomb.tablegen.syntax.index import Entry
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tree import Node, Type
from gicomb.tablegen.values import INVALID, Value


class Variable(Scope):
    """The variable of a `foreach`, or of an operator such as `!foreach`, in one iteration."""

    def __init__(self, parent: Scope, name: str, value: Value) -> None:
        self.world, self.site, self.parent = parent.world, parent.site, parent
        self.name, self.value = name, value

    def value_of(self, local: Local) -> Value | None:
        return self.value if local.name == self.name and local.site is self.site else None


def force(node: Node, scope: Scope, type: Type | None) -> tuple[Value, bool]:
    """Evaluates a variable or an argument, and says whether its value may be cached."""
    progress = scope.world.progress
    timely = progress.timely
    progress.descend(scope.site)
    try:
        value = evaluate(node, scope)
    finally:
        progress.depth -= 1
    if type:
        value = convert(value, type, node, scope)
    if timely == progress.timely and not progress.cycles:
        return value, True
    progress.spend(5, node, scope.site)
    return value, False


class Lazy(Scope):
    """A link whose values are computed when they are first used."""

    values: dict[object, Value]
    has_fixed_time = False
    """Whether the link serves one record, so that a value can be cached for each `Progress.now`."""

    def force(self, key: object, node: Node, scope: Scope, type: Type | None = None) -> Value:
        value = self.values.get(key)
        if value is not None:
            return value
        progress = self.world.progress
        timed = key, progress.now, progress.tentative
        if (value := self.values.get(timed)) is not None:
            progress.timely += 1
            return value
        drops = progress.drops
        value, lasting = force(node, scope, type)
        if drops != progress.drops:
            return value
        if lasting:
            self.values[key] = value
        elif self.has_fixed_time and not progress.cycles:
            self.values[timed] = value
        return value


class Block(Lazy):
    """The `defvar`s of a block of statements."""

    def __init__(self, parent: Scope, variables: Mapping[str, Site]) -> None:
        self.world, self.site, self.parent = parent.world, parent.site, parent
        self.variables, self.values = variables, {}

    def value_of(self, local: Local) -> Value | None:
        site = local.site
        if self.variables.get(local.name) is not site:
            return None
        tree = self.world.statements.tree(site)
        return self.force(site, tree.value, Scope(self.world, site, self)) if tree else INVALID

    def expression_of(self, local: Local) -> tuple[Node, Scope] | None:
        site = local.site
        tree = self.world.statements.tree(site) if self.variables.get(local.name) is site else None
        return (tree.value, Scope(self.world, site, self)) if tree else None


class Arguments(Lazy):
    """The template arguments, and `NAME`, of one use of a class or multiclass."""

    def __init__(
        self,
        site: Site,
        parent: Scope | None,
        given: Mapping[str, Node],
        caller: Scope,
        name: Value,
    ) -> None:
        self.world, self.site, self.parent = caller.world, site, parent
        self.given, self.caller, self.name, self.values = given, caller, name, {}

    def value_of(self, local: Local) -> Value | None:
        if local.site is not self.site:
            return None
        if local.kind == "NAME":
            return self.name
        given = self.argument_of(local)
        return given and self.force(local.name, given[0], given[1], local.type)

    def argument_of(self, local: Local) -> tuple[Node, Scope] | None:
        if local.site is not self.site:
            return None
        if local.name in self.given:
            return self.given[local.name], self.caller
        assert local.binding and local.binding.value, "`bind` requires an argument or a default"
        return local.binding.value, self


def open_block(scope: Scope, block: Sequence[Entry]) -> Scope:
    """Gives the scope inside a block of the statement whose scope is `scope`."""
    variables = scope.world.scoping.variables(scope.site, block)
    return Block(scope, variables) if variables else scope


def scope_around(world: World, site: Site) -> Scope | None:
    """Gives the scope around a statement that is in no loop or multiclass."""
    outer = site.parent
    if outer and outer not in world.scopes:
        world.scopes[outer] = open_block(scope_of(world, outer), outer.entry.body)
    return world.scopes[outer] if outer else None


def scope_of(world: World, site: Site) -> Scope:
    """Gives the scope of a statement that is in no loop or multiclass."""
    return Scope(world, site, scope_around(world, site))
