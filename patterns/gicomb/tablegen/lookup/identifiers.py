"""Resolves the identifiers of one statement by the rules of scope alone."""

from collections.abc import Mapping
from typing import NamedTuple

from gicomb.source.files import Span
from gicomb.tablegen.evaluate.instance import Def
from gicomb.tablegen.evaluate.special_forms import BINDS
from gicomb.tablegen.evaluate.world import World
from gicomb.tablegen.lookup.layout import Layout
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tree import (
    Binding,
    Call,
    Check,
    Definition,
    Foreach,
    Instance,
    List,
    Member,
    Name,
    Node,
    Paste,
    Type,
    children,
)


class Symbol(NamedTuple):
    kind: str
    """The keyword of its statement; or `parameter`, `field`, or `variable` for a local one."""
    name: str
    span: Span
    """The name where it is defined."""
    computed: bool = False
    """Whether a paste or a multiclass makes the name, so that it is not the text of `span`."""

    @staticmethod
    def of(world: World, site: Site) -> "Symbol":
        """What a statement with a name defines."""
        span, kind = world.statements.name_span(site), site.kind
        if kind == "foreach" or (kind == "defvar" and not _is_global(world, site)):
            kind = "variable"
        node = world.statements.tree(site).name if kind in ("def", "defm") else None
        computed = node is not None and (
            not isinstance(node, Name)
            or kind == "defm"
            or site.top.kind == "multiclass"
            or world.blocks.local_definition(node.text, site) is not None
        )
        return Symbol(kind, span.text, span, computed)


class Reference(NamedTuple):
    span: Span
    symbol: Symbol | None
    """None if it is unknown, or a field of a value whose class is not plain to see."""


Meaning = tuple[Symbol, Type | None]
Names = Mapping[str, Meaning]


def identifiers(world: World, site: Site) -> list[Reference]:
    """Those in the statement's own text, and not in the statements that it holds."""
    walk = _Walk(world, site)
    walk.statement()
    return walk.found


def _is_global(world: World, site: Site) -> bool:
    name = world.statements.name_of(site)
    world.finder.run(site)
    return world.finder.variables.get(name) is site


class _Walk:
    def __init__(self, world: World, site: Site) -> None:
        self._world, self._site, self._statements = world, site, world.statements
        self._layout: Layout | None = None
        self.found: list[Reference] = []

    def statement(self) -> None:
        site, tree = self._site, self._statements.tree(self._site)
        match tree:
            case Definition():
                self._definition(tree)
            case Foreach():
                self._add(tree.variable, Symbol.of(self._world, site))
                for end in (end for pair in tree.ranges for end in pair if end):
                    self._value(end, {})
            case Binding():
                self._add(tree.name, Symbol.of(self._world, site))
                self._item(tree, {})
            case list():
                for item in tree:
                    self._add(item.name, self._let_field(item.name.text))
                    self._item(item, {})
            case Check():
                self._item(tree, {})
            case Node() if site.kind != "include":
                self._value(tree, {})

    def _add(self, name: Node, symbol: Symbol | None) -> None:
        self.found.append(Reference(self._site.span(name), symbol))

    def _define(self, kind: str, name: Name, type: Type | None, names: Names) -> Names:
        symbol = Symbol(kind, name.text, self._site.span(name))
        self._add(name, symbol)
        return {**names, name.text: (symbol, type)}

    def _definition(self, tree: Definition) -> None:
        world, site = self._world, self._site
        names: Names = {}
        if site.kind in ("class", "multiclass") and isinstance(tree.name, Name):
            defined = self._class(site.kind, tree.name.text) or site
            self._add(tree.name, Symbol.of(world, defined))
        elif isinstance(tree.name, Name) and not self._local(tree.name, names):
            self._add(tree.name, Symbol.of(world, site))
        elif tree.name:
            self._value(tree.name, names, verbatim=True)
        for parameter in tree.parameters.values():
            self._item(parameter, names)
            names = self._define("parameter", parameter.name, parameter.type, names)
        if site.kind in ("class", "def"):
            self._layout = world.classes.layout(site)
        count = world.classes.count_multiclasses(site) if site.kind == "defm" else 0
        for index, use in enumerate(tree.parents):
            is_multiclass = index < count or site.kind == "multiclass"
            self._instance(use, "multiclass" if is_multiclass else "class", names)
        for item in tree.items:
            self._item(item, names)
            if isinstance(item, Binding) and item.kind == "defvar":
                names = self._define("variable", item.name, None, names)
            elif isinstance(item, Binding):
                field = _field(self._layout, item.name.text)
                self._add(item.name, field[0] if field else None)

    def _let_field(self, name: str) -> Symbol | None:
        """A field that a `let` sets, as the first record inside has it."""
        waiting = [self._site]
        for site in waiting:
            is_record = site.kind in ("class", "def") and self._statements.tree(site)
            if is_record and (field := _field(self._world.classes.layout(site), name)):
                return field[0]
            waiting += self._statements.inside(site, site.entry.body)
        return None

    def _item(self, item: Binding | Check, names: Names) -> None:
        if isinstance(item, Check):
            nodes = [item.condition, item.message]
        else:
            self._type(item.type)
            nodes = [*(end for pair in item.bits or () for end in pair), item.value]
        for node in filter(None, nodes):
            self._value(node, names)

    def _type(self, type: Type | None) -> None:
        type = type and type.innermost
        if type and type.kind == "class":
            aliases = [s for s in self._world.finder.written(type.name) if s.kind == "deftype"]
            site = aliases[0] if aliases else self._class("class", type.name)
            self._add(type, Symbol.of(self._world, site) if site else None)

    def _class(self, kind: str, name: str) -> Site | None:
        """Its definition, and not a declaration before it."""
        sites = self._world.classes.definitions(kind, name)
        return sites[-1] if sites and self._statements.tree(sites[-1]) else None

    def _instance(self, use: Instance, kind: str, names: Names) -> Site | None:
        site = self._class(kind, use.name.text)
        self._add(use.name, Symbol.of(self._world, site) if site else None)
        for first, value in use.arguments:
            if value and isinstance(first, Name):
                parameter = _parameter(self._world, site, first.text) if site else None
                self._add(first, parameter[0] if parameter else None)
            self._value(value or first, names)
        return site

    def _value(self, node: Node, names: Names, verbatim: bool = False) -> Layout | None:
        """Gives the fields that the value is known to have."""
        match node:
            case Name():
                return self._name(node, names, verbatim)
            case Instance():
                site = self._instance(node, "class", names)
                return self._world.classes.layout(site) if site else None
            case Member():
                field = _field(self._value(node.base, names), node.field.text)
                self._add(node.field, field[0] if field else None)
                return self._fields_of(field[1]) if field else None
            case Paste(parts=[first, *rest]):
                self._value(first, names, verbatim)
                is_list = not verbatim and self._is_list(first, names)
                for part in rest:
                    self._value(part, names, verbatim=not is_list)
                return None
            case Call() if len(node.arguments) > max(BINDS.get(node.name, [len(node.arguments)])):
                inner, (*arguments, body) = names, node.arguments
                for index, argument in enumerate(arguments):
                    if index in BINDS[node.name] and isinstance(argument, Name):
                        inner = self._define("variable", argument, None, inner)
                    else:
                        self._value(argument, names)
                self._value(body, inner)
                return None
        for child in children(node):
            self._value(child, names)
        if isinstance(node, Call | List):
            self._type(node.type)
        return (
            self._fields_of(node.type) if isinstance(node, Call) and node.name == "cast" else None
        )

    def _is_list(self, node: Node, names: Names) -> bool:
        """Whether it is plainly a list, after which `#` takes values and not text."""
        if isinstance(node, Name) and (meaning := self._local(node, names)):
            return meaning[1] is not None and meaning[1].kind == "list"
        if isinstance(node, Name):
            site = self._world.finder.find(node.text, self._site.position)
            tree = self._statements.tree(site) if isinstance(site, Site) else None
            return tree is not None and (tree.kind == "defset" or isinstance(tree.value, List))
        return isinstance(node, List) or (isinstance(node, Call) and node.name.startswith("list"))

    def _local(self, name: Name, names: Names) -> Meaning | None:
        meaning, layout = names.get(name.text), self._layout
        if meaning and meaning[0].kind == "variable":
            return meaning
        site = self._world.blocks.local_definition(name.text, self._site)
        is_field = layout and name.text in layout.fields and layout.shows(name.text, name.start)
        if is_field and not (site and site.kind == "foreach"):
            return _field(layout, name.text)
        if meaning:
            return meaning
        if site and site.kind == "multiclass":
            return _parameter(self._world, site, name.text)
        return (
            (Symbol.of(self._world, site), None) if site and self._statements.tree(site) else None
        )

    def _name(self, name: Name, names: Names, verbatim: bool) -> Layout | None:
        if meaning := self._local(name, names):
            self._add(name, meaning[0])
            return self._fields_of(meaning[1])
        if verbatim or name.text == "NAME":
            return None
        found = self._world.finder.find(name.text, self._site.position)
        if isinstance(found, Def):
            self._add(name, Symbol.of(self._world, found.scope.site)._replace(name=found.name))
            return found.layout
        self._add(
            name, Symbol.of(self._world, found) if found and self._statements.tree(found) else None
        )
        return None

    def _fields_of(self, type: Type | None) -> Layout | None:
        site = self._class("class", type.name) if type and type.kind == "class" else None
        return self._world.classes.layout(site) if site else None


def _parameter(world: World, site: Site, name: str) -> Meaning | None:
    tree = world.statements.tree(site)
    parameter = tree.parameters.get(name) if tree else None
    return parameter and (Symbol("parameter", name, site.span(parameter.name)), parameter.type)


def _field(layout: Layout | None, name: str) -> Meaning | None:
    if layout is None or name not in layout.fields:
        return None
    declaration = layout.fields[name][0]
    for each in (*(parent for parent, _, _ in layout.ancestors.values()), layout):
        if declaration in each.tree.items:
            return Symbol("field", name, each.site.span(declaration.name)), declaration.type
    return None
