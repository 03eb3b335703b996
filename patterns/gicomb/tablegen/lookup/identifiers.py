"""Finds the definition that each identifier of a statement means. No field is evaluated."""

from typing import NamedTuple

from gicomb.source.files import Span
from gicomb.tablegen.lookup.evaluation import MadeRecord
from gicomb.tablegen.lookup.finder import Finder
from gicomb.tablegen.lookup.layout import Layout
from gicomb.tablegen.lookup.program import Program
from gicomb.tablegen.lookup.scoping import Local, expressions, is_global
from gicomb.tablegen.syntax import tree as ast
from gicomb.tablegen.syntax.sites import Site


class Symbol(NamedTuple):
    kind: str
    """The keyword of its statement; or `parameter`, `field`, or `variable` for a local one."""
    name: str
    span: Span
    """The name where it is defined."""
    computed: bool = False
    """Whether a paste or a multiclass makes the name, so that it is not the text of `span`."""


class Reference(NamedTuple):
    span: Span
    symbol: Symbol | None
    """None for an unknown name, or for a field of a value whose class only evaluation shows."""


def symbol_of(program: Program, site: Site | None) -> Symbol | None:
    """Gives what a statement with a name defines, if the statement parses."""
    if site is None or (tree := program.statements.tree(site)) is None:
        return None
    span, kind = program.statements.name_span(site), site.kind
    if kind == "foreach" or (kind == "defvar" and not is_global(site)):
        kind = "variable"
    computed = kind == "defm" or (
        kind == "def"
        and (
            site.top.kind == "multiclass"
            or not isinstance(tree.name, ast.Name)
            or program.scoping.in_blocks(span.text, site) is not None
        )
    )
    return Symbol(kind, span.text, span, computed)


class Identifiers:
    """`found` has the identifiers of a statement, but not of the statements that it holds."""

    def __init__(self, finder: Finder, site: Site) -> None:
        self._finder, self._program, self._site = finder, finder.program, site
        self._statements, self._classes = finder.program.statements, finder.program.classes
        self.found: list[Reference] = []
        self.let_modes: list[Span] = []
        """Each `append` or `prepend` that is a keyword, and no identifier."""
        match tree := self._statements.tree(site):
            case ast.Definition():
                self._definition(tree)
            case ast.Foreach(variable=name) | ast.Binding(name=name):
                self._add(name, symbol_of(self._program, site))
                self._item(tree)
            case list():
                for item in tree:
                    self._add(item.name, self._let_field(item.name.text))
                    self._item(item)
            case _:
                self._item(tree)

    def _add(self, name: ast.Node, symbol: Symbol | None) -> None:
        self.found.append(Reference(self._site.span(name), symbol))

    def _definition(self, tree: ast.Definition) -> None:
        site, name = self._site, tree.name
        if site.kind in ("class", "multiclass") and isinstance(name, ast.Name):
            self._add(name, symbol_of(self._program, self._class(site.kind, name.text) or site))
        elif isinstance(name, ast.Name) and not self._program.scoping.resolve(name, site):
            self._add(name, symbol_of(self._program, site))
        elif name:
            self._value(name, verbatim=True)
        for parameter in tree.parameters.values():
            self._item(parameter)
            self._add(parameter.name, _declared("parameter", site, parameter))
        multiclasses = self._classes.count_multiclasses(site)
        for index, use in enumerate(tree.parents):
            self._instance(use, "multiclass" if index < multiclasses else "class")
        for item in tree.items:
            self._item(item)
            if isinstance(item, ast.Binding) and item.kind == "defvar":
                self._add(item.name, _declared("variable", site, item))
            elif isinstance(item, ast.Binding):
                self._add(item.name, _field(self._classes.layout(site), item.name.text))

    def _let_field(self, name: str) -> Symbol | None:
        """Finds a field that a `let` statement sets, in the first record inside that has it."""
        waiting = [self._site]
        for site in waiting:
            is_record = site.kind in ("class", "def") and self._statements.tree(site)
            if is_record and (field := _field(self._classes.layout(site), name)):
                return field
            waiting += self._statements.inside(site, site.entry.body)
        return None

    def _item(self, item: object) -> None:
        if isinstance(item, ast.Binding):
            self._type(item.type)
            self.let_modes += [self._site.span(item.mode)] if item.mode else []
        for node in expressions(item):
            self._value(node)

    def _type(self, type: ast.Type | None) -> None:
        if type and (type := type.innermost).kind == "class":
            aliases = self._classes.definitions("deftype", type.name)
            site = aliases[0] if aliases else self._class("class", type.name)
            self._add(type, symbol_of(self._program, site))

    def _class(self, kind: str, name: str) -> Site | None:
        """Finds the definition of a class or multiclass, and not a declaration before it."""
        sites = self._classes.definitions(kind, name)
        return sites[-1] if sites and self._statements.tree(sites[-1]) else None

    def _instance(self, use: ast.Instance, kind: str) -> Site | None:
        site = self._class(kind, use.name.text)
        self._add(use.name, symbol_of(self._program, site))
        for first, value in use.arguments:
            if value and isinstance(first, ast.Name):
                given = site and self._statements.tree(site).parameters.get(first.text)
                self._add(first, _declared("parameter", site, given) if site and given else None)
            self._value(value or first)
        return site

    def _value(self, node: ast.Node, verbatim: bool = False) -> Layout | None:
        """Resolves an expression's identifiers, and gives the fields that its value surely has.

        With `verbatim`, a name that is not local stands for its own text.
        """
        match node:
            case ast.Name():
                return self._name(node, verbatim)
            case ast.Instance():
                site = self._instance(node, "class")
                return self._classes.layout(site) if site else None
            case ast.Member():
                layout = self._value(node.base)
                self._add(node.field, _field(layout, node.field.text))
                slot = layout.fields.get(node.field.text) if layout else None
                return self._fields_of(slot[0].type) if slot else None
            case ast.Paste(parts=[first, *rest]):
                self._value(first, verbatim)
                is_list = not verbatim and self._is_list(first)
                for part in rest:
                    self._value(part, verbatim=not is_list)
                return None
        for child in ast.children(node):
            self._value(child)
        if isinstance(node, ast.Call | ast.List):
            self._type(node.type)
        match node:
            case ast.Call(name="cast"):
                return self._fields_of(node.type)
        return None

    def _is_list(self, node: ast.Node) -> bool:
        """Whether an expression is plainly a list, after which `#` takes values and not text."""
        match node:
            case ast.Name() if local := self._program.scoping.resolve(node, self._site):
                return local.type is not None and local.type.kind == "list"
            case ast.Name():
                site = self._finder.find(node.text, self._site.position)
                tree = self._statements.tree(site) if isinstance(site, Site) else None
                return bool(tree and (tree.kind == "defset" or isinstance(tree.value, ast.List)))
            case ast.Call():
                return node.name.startswith("list") or node.name in ("filter", "sort")
        return isinstance(node, ast.List)

    def _name(self, name: ast.Name, verbatim: bool) -> Layout | None:
        if local := self._program.scoping.resolve(name, self._site):
            if local.kind != "NAME":
                self._add(name, self._local(local))
            return self._fields_of(local.type)
        if verbatim or name.text == "NAME":
            return None
        found = self._finder.find(name.text, self._site.position)
        if isinstance(found, MadeRecord):
            symbol = None if found.anonymous else symbol_of(self._program, found.site)
            self._add(name, symbol and symbol._replace(name=found.name))
            return found.layout
        self._add(name, symbol_of(self._program, found))
        return None

    def _local(self, local: Local) -> Symbol | None:
        if local.kind == "field":
            return _field(self._classes.layout(local.site), local.name)
        if local.binding is None:
            return symbol_of(self._program, local.site)
        kind = "parameter" if local.kind == "parameter" else "variable"
        return _declared(kind, local.site, local.binding)

    def _fields_of(self, type: ast.Type | None) -> Layout | None:
        site = self._class("class", type.name) if type and type.kind == "class" else None
        return self._classes.layout(site) if site else None


def _declared(kind: str, site: Site, binding: ast.Binding) -> Symbol:
    return Symbol(kind, binding.name.text, site.span(binding.name))


def _field(layout: Layout | None, name: str) -> Symbol | None:
    """Finds the first declaration of a field, in a record or in one of its superclasses."""
    if layout is None or name not in layout.fields:
        return None
    declaration = layout.fields[name][0]
    owners = (*(parent for parent, _, _ in layout.ancestors.values()), layout)
    sites = (each.site for each in owners if declaration in each.tree.items)
    return next((_declared("field", site, declaration) for site in sites), None)
