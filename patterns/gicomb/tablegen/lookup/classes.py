"""Finds classes, multiclasses and type aliases, and lays out the records that use them."""

from collections.abc import Sequence
from functools import partial

from gicomb.source.diagnostics import Diagnostic, InputError, Note
from gicomb.tablegen import limits
from gicomb.tablegen.lookup.budget import Budget
from gicomb.tablegen.lookup.layout import Layout, Owner, bind
from gicomb.tablegen.lookup.name_errors import NameErrors
from gicomb.tablegen.lookup.name_index import NameIndex
from gicomb.tablegen.syntax.sites import Site, Statements
from gicomb.tablegen.syntax.tokens import skip
from gicomb.tablegen.syntax.tree import Binding, Check, Definition, Instance, Name, Node, Type


class Classes:
    def __init__(
        self, statements: Statements, index: NameIndex, errors: NameErrors, budget: Budget
    ) -> None:
        self._statements, self._index = statements, index
        self._errors, self._budget = errors, budget
        self._definitions: dict[tuple[str, str], list[Site]] = {}
        self._layouts: dict[object, Layout] = {}
        self._aliases: dict[str, Type | None] = {}

    def definitions(self, kind: str, name: str) -> list[Site]:
        """Finds each `class`, `multiclass` or `deftype` statement of a name, in order."""
        if kind == "deftype":
            return [site for site in self._index.written(name) if site.kind == kind]
        sites = self._definitions.get((kind, name))
        if sites is None:
            found = {
                site
                for key in (name, "/")  # A comment after the keyword hides the name.
                for unit, offset in self._index.classes(key)
                if key == name
                or unit.index.text.startswith(name, skip(unit.index.text, offset + len("class")))
                if (site := self._statements.at(unit, offset)) and site.kind == kind
                if self._statements.name_of(site) == name
            }
            sites = self._definitions[kind, name] = sorted(found, key=lambda site: site.position)
        return sites

    def only(self, name: str) -> Layout | None:
        """Gives the layout of a class that has exactly one statement, which parses."""
        sites = self.definitions("class", name)
        is_only = len(sites) == 1 and self._statements.tree(sites[0])
        return self.layout(sites[0]) if is_only else None

    def named(self, name: Name, use: Site, itself: bool = False) -> Layout | None:
        """Gives a class as it stands at a statement: empty, if it has only been declared so far.

        With `itself`, a class may name itself.
        """
        sites = self.definitions("class", name.text)
        if len(sites) == 1 and sites[0].position < use.position and sites[0] in self._layouts:
            return self._layouts[sites[0]]
        site = self.definition("class", name, use, use.position + itself)
        return self.layout(site) if site else None

    def multiclass(self, name: Name, use: Site) -> Site | None:
        return self.definition("multiclass", name, use, use.top.position)

    def count_multiclasses(self, site: Site) -> int:
        """Counts the parents of a statement that are multiclasses. The classes follow them."""
        parents = self._statements.tree(site).parents
        if site.kind != "defm":
            return len(parents) if site.kind == "multiclass" else 0
        for index, use in enumerate(parents[1:], 1):
            sites = self.definitions("class", use.name.text)
            if sites and sites[0].position < site.position:
                return index
        return len(parents)

    def definition(self, kind: str, name: Name, use: Site, before: int) -> Site | None:
        """Finds the last `class` or `multiclass` of a name before a position, or reports none."""
        sites, name_span = self.definitions(kind, name.text), self._statements.name_span
        trees = [self._statements.tree(site) for site in sites]
        if None in trees:
            return None
        for first, tree, again in zip(sites, trees, sites[1:], strict=False):
            if kind == "multiclass" or tree.parameters or tree.parents or tree.items:
                self._errors.redefined(name.text, name_span(first), name_span(again))
        if earlier := [site for site in sites if site.position < before]:
            return earlier[-1]
        span, other = use.span(name), "class" if kind == "multiclass" else "multiclass"
        if sites:
            self._errors.too_early(name.text, span, name_span(sites[0]))
        elif self.definitions(other, name.text):
            advice = f"use '{'def' if other == 'class' else 'defm'}' to derive from it"
            message = f"'{name.text}' is a {other}, not a {kind}"
            self._errors.diagnostics.add(Diagnostic("unknown-name", message, span, help=advice))
        else:
            known, is_real = self._index.class_names(), partial(self.definitions, kind)
            self._errors.unknown(kind, name.text, span, known, (), is_real)
        return None

    def resolve(self, type: Type) -> Type:
        """Gives the type that an alias stands for, and any other type as it is."""
        if type.kind != "class":
            return type
        if type.name not in self._aliases:
            self._aliases[type.name] = None
            for site in self.definitions("deftype", type.name):
                if tree := self._statements.tree(site):
                    self._aliases[type.name] = self._aliased(site, tree.type)
                    break
        return self._aliases[type.name] or type

    def _aliased(self, site: Site, type: Type) -> Type:
        """An alias may name only earlier ones, so none can hold itself."""
        inner = type.innermost
        for other in self.definitions("deftype", inner.name) if inner.name else ():
            if other.position >= site.position:
                place = self._statements.name_span(other)
                self._errors.too_early(inner.name, site.span(inner), place)
                return Type(0, "int", 0)
        resolved = innermost = self.resolve(type)
        for _ in range(limits.NESTING):
            if innermost.kind != "list":
                return resolved
            innermost = self.resolve(innermost.element)
        raise self._budget.exceeded("the nesting of lists", limits.NESTING, site.span(type))

    def arguments(self, site: Site, use: Instance, to: Site) -> dict[str, Node] | None:
        """Gives the argument of each template parameter of `to`, or reports why it cannot."""
        try:
            return bind(self._statements.tree(to).parameters, site, use, to)
        except InputError as error:
            self._errors.diagnostics.extend(error.diagnostics)
            return None

    def layout(self, site: Site) -> Layout:
        """Gives the layout of a `class` or `def` that parses."""
        made = self._layouts.get(site)
        if made is None:
            self._budget.descend(site)
            try:
                made = self._layouts[site] = self._lay_out(site, self._statements.tree(site))
            finally:
                self._budget.depth -= 1
        return made

    def extended(self, inner: Layout, defm: Site, classes: Sequence[Instance]) -> Layout:
        """Gives `inner` with what a `defm` adds: its plain classes, then the `let`s around it."""
        if inner.sound and (inner, defm) not in self._layouts:
            layout = Layout(inner.site, inner.tree)
            layout.fields, layout.ancestors = dict(inner.fields), dict(inner.ancestors)
            layout.parents, layout.checks = list(inner.parents), inner.checks
            self._inherit(layout, classes, defm, defm)
            self._apply_lets(layout, defm)
            self._layouts[inner, defm] = layout
        return self._layouts.get((inner, defm), inner)

    def instance_layout(self, site: Site, use: Instance) -> Layout:
        """Gives the layout of the record that a `Class<...>` expression makes."""
        if (site, use) not in self._layouts:
            layout = Layout(site, Definition(None, None, [use]))
            self._inherit(layout, [use], site, site)
            self._layouts[site, use] = layout
        return self._layouts[site, use]

    def _lay_out(self, site: Site, tree: Definition) -> Layout:
        layout = Layout(site, tree)
        owner: Owner = layout.name if site.kind == "class" else site
        self._inherit(layout, tree.parents, site, owner)
        if site.lets and layout.sound:
            self._apply_lets(layout, site)
        fields, variables = layout.fields, layout.variables
        for item in tree.items:
            if isinstance(item, Check):
                layout.checks += ((item, owner),)
                continue
            name = item.name.text
            if item.kind == "let":
                if layout.sound:
                    self._assign(layout, item, site, owner)
            elif name in variables:
                self._errors.redefined(name, site.span(variables[name].name), site.span(item.name))
            elif item.kind == "defvar":
                if name in fields:
                    self._repeated(f"'{name}' is already a field of this record", site, item.name)
                variables[name] = item
            elif name in fields:
                fields[name] = (fields[name][0], item, owner, None)
            else:
                fields[name] = (item, item, owner, None)
                layout.declared[name] = item.name.start
        return layout

    def _inherit(self, layout: Layout, uses: Sequence[Instance], site: Site, owner: Owner) -> None:
        for use in uses:
            # A class may name itself in a value, whose owner is a site, but not as its own parent.
            parent = self.named(use.name, site, itself=owner is site)
            given: dict[str, Node] | None = {}
            if parent and (use.arguments or parent.tree.parameters):
                given = self.arguments(site, use, parent.site)
            if parent is None or given is None or not parent.sound:
                layout.sound = False
                continue
            if parent.name in layout.ancestors:
                self._repeated(f"this already derives from '{parent.name}'", site, use.name)
            layout.inherit(parent, given, owner, use.end)

    def _apply_lets(self, layout: Layout, site: Site) -> None:
        for let in site.lets:
            items = self._statements.tree(let)
            layout.sound &= items is not None
            for item in items or ():
                self._assign(layout, item, let, let)

    def _assign(self, layout: Layout, item: Binding, site: Site, owner: Owner) -> None:
        name = item.name.text
        if slot := layout.fields.get(name):
            layout.fields[name] = (slot[0], item, owner, slot if item.bits or item.mode else None)
        else:
            notes = () if site is layout.site else (Note("it is set on this", layout.site.keyword),)
            self._errors.unknown("field", name, site.span(item.name), layout.fields, notes)

    def _repeated(self, message: str, site: Site, name: Name) -> None:
        self._errors.diagnostics.add(Diagnostic("redefinition", message, site.span(name)))
