"""What names mean at a place: variables, template arguments and fields, all evaluated lazily."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from gicomb.source.files import Span
from gicomb.tablegen.evaluate.convert import convert
from gicomb.tablegen.evaluate.expressions import evaluate
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tree import Binding, Definition, Name, Node, Type
from gicomb.tablegen.values import INVALID, Value

if TYPE_CHECKING:
    from gicomb.tablegen.evaluate.instance import Def
    from gicomb.tablegen.evaluate.world import World
    from gicomb.tablegen.lookup.layout import Layout


class Scope:
    """Where the expressions of one statement are evaluated. This base class adds no names."""

    __slots__ = ("parent", "site", "world")
    world: World

    def __init__(self, world: World, site: Site, parent: Scope | None) -> None:
        self.world, self.site, self.parent = world, site, parent

    def find(self, name: Name, use: Site) -> Value | None:
        """The value of a name that this scope itself gives to the statement `use`."""
        return None

    def written(self, name: Name, use: Site) -> tuple[Node, Scope] | None:
        """The expression that a template parameter stands for, if this scope has that parameter."""
        return None

    def names(self) -> Iterable[str]:
        return ()

    def source_of(self, node: Node) -> Span:
        """Where an expression was written; for a bare template parameter, its argument."""
        scope: Scope | None = self
        while scope and isinstance(node, Name):
            if given := scope.written(node, self.site):
                return given[1].source_of(given[0])
            scope = scope.parent
        return self.site.span(node)


class Variable(Scope):
    """One name with a known value: that of a `foreach`, or of an operator such as `!foreach`."""

    __slots__ = ("name", "value")

    def __init__(self, parent: Scope, name: str, value: Value) -> None:
        self.world, self.site, self.parent = parent.world, parent.site, parent
        self.name, self.value = name, value

    def find(self, name: Name, use: Site) -> Value | None:
        return self.value if name.text == self.name else None

    def names(self) -> Iterable[str]:
        return (self.name,)


def force(node: Node, scope: Scope, type: Type | None) -> tuple[Value, bool]:
    """The value of a variable or argument, and whether it will be the same when next asked."""
    effort = scope.world.effort
    timely = effort.timely
    effort.descend(scope.site)
    try:
        value = evaluate(node, scope)
    finally:
        effort.ascend()
    if type:
        value = convert(value, type, node, scope)
    if timely == effort.timely and not effort.cycles:
        return value, True
    effort.spend(5, node, scope.site)
    return value, False


class Lazy(Scope):
    """A scope whose names are evaluated once, when first used."""

    __slots__ = ("values",)
    values: dict[object, Value]

    def force(self, key: object, node: Node, scope: Scope, type: Type | None = None) -> Value:
        value = self.values.get(key)
        if value is None:
            value, lasting = force(node, scope, type)
            if lasting or (isinstance(self, Frame) and not self.world.effort.cycles):
                self.values[key] = value  # For one record, `now` never changes.
        return value


class Block(Lazy):
    """The `defvar`s of a block of statements."""

    __slots__ = ("variables",)

    def __init__(self, parent: Scope, variables: Mapping[str, Site]) -> None:
        self.world, self.site, self.parent = parent.world, parent.site, parent
        self.variables, self.values = variables, {}

    def find(self, name: Name, use: Site) -> Value | None:
        site = self.variables.get(name.text)
        if site is None or site.position >= use.position:
            return None
        tree = self.world.statements.tree(site)
        return self.force(site, tree.value, Scope(self.world, site, self)) if tree else INVALID

    def names(self) -> Iterable[str]:
        return self.variables


class Arguments(Lazy):
    """The template arguments, and `NAME`, of one use of a class or multiclass."""

    __slots__ = ("caller", "given", "name", "parameters")

    def __init__(
        self,
        site: Site,
        parent: Scope | None,
        tree: Definition,
        given: Mapping[str, Node],
        caller: Scope,
        name: str,
    ) -> None:
        self.world, self.site, self.parent = caller.world, site, parent
        self.parameters, self.given, self.caller, self.name = tree.parameters, given, caller, name
        self.values = {}

    def find(self, name: Name, use: Site) -> Value | None:
        if name.text in self.parameters:
            return self.argument(name.text) if self._follows(name, use) else None
        return self.name if name.text == "NAME" else None

    def names(self) -> Iterable[str]:
        return self.parameters

    def _follows(self, name: Name, use: Site) -> bool:
        """A default value sees only the parameters before its own."""
        parameter = self.parameters[name.text]
        return use is not self.site or name.start >= (parameter.value or parameter.name).end

    def argument(self, name: str) -> Value:
        value = self.values.get(name)
        if value is None:
            node, scope = self._expression(name)  # A call with `*` would take room on the C stack.
            value = self.force(name, node, scope, self.parameters[name].type)
        return value

    def _expression(self, name: str) -> tuple[Node, Scope]:
        if name in self.given:
            return self.given[name], self.caller
        default = self.parameters[name].value
        assert default, "binding checks that an argument with no default is given"
        return default, self

    def written(self, name: Name, use: Site) -> tuple[Node, Scope] | None:
        known = name.text in self.parameters and self._follows(name, use)
        return self._expression(name.text) if known else None


class Frame(Arguments):
    """The body of a `def`, or of one of its classes, as that record sees it."""

    __slots__ = ("layout", "record")

    def __init__(
        self,
        record: Def,
        layout: Layout,
        parent: Scope | None,
        given: Mapping[str, Node],
        caller: Scope,
    ) -> None:
        self.world, self.site, self.parent = caller.world, layout.site, parent
        self.parameters, self.given, self.caller = layout.tree.parameters, given, caller
        self.record, self.layout, self.name, self.values = record, layout, record.name, {}

    def find(self, name: Name, use: Site) -> Value | None:
        layout, text = self.layout, name.text
        if text in layout.variables and (variable := self._variable(name)):
            assert variable.value
            return self.force(variable, variable.value, self)
        if text in layout.fields and layout.shows(text, name.start):
            return self.record.reference(text)
        if text in self.parameters:
            return self.argument(text) if self._follows(name, use) else None
        return self.name if text == "NAME" and self.site.kind == "class" else None

    def names(self) -> Iterable[str]:
        return (*self.parameters, *self.layout.variables, *self.layout.fields)

    def _variable(self, name: Name) -> Binding | None:
        variable = self.layout.variables.get(name.text)
        return (
            variable if variable and variable.value and variable.value.end <= name.start else None
        )

    def written(self, name: Name, use: Site) -> tuple[Node, Scope] | None:
        is_field = name.text in self.layout.fields and self.layout.shows(name.text, name.start)
        return None if is_field or self._variable(name) else super().written(name, use)
