"""Which fields a class or record has, and which expression gives each its value.

A layout depends on no template argument, so all records of one statement share it.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from gicomb.source.diagnostics import Diagnostic, InputError, Note
from gicomb.source.wording import counted
from gicomb.tablegen import limits
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tree import Binding, Check, Definition, Instance, Literal, Name, Node
from gicomb.tablegen.values import UNSET

if TYPE_CHECKING:
    from gicomb.tablegen.evaluate.world import World

Owner = str | Site
"""Whose scope an expression needs: a class's, by name, or a `def`'s, `defm`'s or `let`'s."""

Slot = tuple[Binding, Binding, Owner, "Slot | None"]
"""A field's first declaration, its last assignment, the owner of that, and, if that assignment is
to some bits only, what gives the others."""


class Layout:
    __slots__ = (
        *("ancestors", "checks", "declared", "fields", "parents", "site", "sound", "tree"),
        *("variables", "_superclasses"),
    )

    def __init__(self, site: Site, tree: Definition) -> None:
        self.site, self.tree = site, tree
        self.fields: dict[str, Slot] = {}
        self.ancestors: dict[str, tuple[Layout, dict[str, Node], Owner]] = {}
        """Each superclass, the arguments given to it, and the owner of those arguments."""
        self.parents: list[tuple[Layout, int]] = []
        """Each direct superclass, and the offset at which the statement has inherited it."""
        self.declared: dict[str, int] = {}
        """The offset of each field that the statement itself adds."""
        self.variables: dict[str, Binding] = {}
        self.checks: tuple[tuple[Check, Owner], ...] = ()
        self._superclasses: list[str] | None = None
        self.sound = True
        """False once an error has left it with too few classes or arguments to be used."""

    @property
    def name(self) -> str:
        assert isinstance(self.tree.name, Name)
        return self.tree.name.text

    def shows(self, field: str, offset: int) -> bool:
        """Whether a field exists yet at an offset in the statement."""
        if field in self.declared:
            return self.declared[field] <= offset
        if offset >= self.parents[-1][1]:
            return True
        return any(end <= offset and field in parent.fields for parent, end in self.parents)

    def superclasses(self) -> list[str]:
        """Each after its own superclasses, once for each way that it is inherited."""
        if self._superclasses is None:
            names = [name for each, _ in self.parents for name in (*each.superclasses(), each.name)]
            if len(names) > limits.LIST_LENGTH:
                raise limits.exceeded(
                    "the list of superclasses", limits.LIST_LENGTH, self.site.keyword
                )
            self._superclasses = names
        return self._superclasses


def lay_out(world: World, site: Site, tree: Definition) -> Layout:
    """The layout of a `class` or `def`."""
    layout = Layout(site, tree)
    owner: Owner = layout.name if site.kind == "class" else site
    _inherit(world, layout, tree.parents, site, owner)
    if site.lets and layout.sound:
        _apply_lets(world, layout, site)
    fields = layout.fields
    for item in tree.items:
        if isinstance(item, Check):
            layout.checks += ((item, owner),)
            continue
        name = item.name.text
        if name in layout.variables and item.kind != "let":
            world.reports.redefined(
                name, site.span(layout.variables[name].name), site.span(item.name)
            )
        elif item.kind == "let":
            if layout.sound:
                _assign(world, layout, item, site, owner)
        elif item.kind == "defvar":
            if name in fields:
                message = f"'{name}' is already a field of this record"
                world.diagnostics.add(Diagnostic("redefinition", message, site.span(item.name)))
            layout.variables[name] = item
        elif name in fields:
            fields[name] = (fields[name][0], item, owner, None)
        else:
            fields[name] = (item, item, owner, None)
            layout.declared[name] = item.name.start
    return layout


def extend(world: World, inner: Layout, defm: Site, classes: Sequence[Instance]) -> Layout:
    """`inner` with what a `defm` adds: its plain classes, then the `let`s around it."""
    if not inner.sound:
        return inner
    layout = Layout(inner.site, inner.tree)
    layout.fields, layout.ancestors = dict(inner.fields), dict(inner.ancestors)
    layout.parents, layout.checks = list(inner.parents), inner.checks
    _inherit(world, layout, classes, defm, defm)
    _apply_lets(world, layout, defm)
    return layout


def lay_out_instance(world: World, site: Site, use: Instance) -> Layout:
    """The layout of the record that `Class<...>` makes."""
    layout = Layout(site, Definition(None, None, [use]))
    _inherit(world, layout, [use], site, site, itself=True)
    return layout


def bind(world: World, site: Site, use: Instance, to: Site) -> dict[str, Node] | None:
    """The argument that `use` gives to each template parameter, or None after an error."""
    try:
        return _bind(world.statements.tree(to).parameters, site, use, to)
    except InputError as error:
        world.diagnostics.extend(error.diagnostics)
        return None


def _bind(parameters: dict[str, Binding], site: Site, use: Instance, to: Site) -> dict[str, Node]:
    code, given, named = "template-argument", {}, False
    if len(use.arguments) > len(parameters):
        count = counted(len(parameters), "template argument")
        extra = use.arguments[len(parameters)][0]
        raise site.error(code, f"'{use.name.text}' takes at most {count}", extra)
    for name, (first, value) in zip(parameters, use.arguments, strict=False):
        if value is None:
            if named:
                raise site.error(code, "an argument with no name cannot follow a named one", first)
            given[name] = first
            continue
        named = True
        if not isinstance(first, Name) or first.text not in parameters:
            message = f"'{use.name.text}' has no parameter '{site.span(first).text}'"
            raise site.error(code, message, first)
        if first.text in given:
            raise site.error(code, f"'{first.text}' is given twice", first)
        if _is_unset(value):
            raise site.error(code, "a named argument cannot be '?'", value)
        given[first.text] = value
    for name, parameter in parameters.items() if len(given) < len(parameters) else ():
        if name not in given and (parameter.value is None or _is_unset(parameter.value)):
            note = Note("it is declared here", to.span(parameter.name))
            message = f"'{use.name.text}' needs an argument for '{name}'"
            raise site.error(code, message, use.name, note)
    return given


def _is_unset(node: Node) -> bool:
    return isinstance(node, Literal) and node.value is UNSET


def _inherit(
    world: World,
    layout: Layout,
    uses: Iterable[Instance],
    site: Site,
    owner: Owner,
    itself: bool = False,
) -> None:
    for use in uses:
        parent = world.classes.named(use.name, site, itself)
        given = bind(world, site, use, parent.site) if parent else None
        if parent is None or given is None or not parent.sound:
            layout.sound = False
            continue
        if parent.name in layout.ancestors:
            message = f"this already derives from '{parent.name}'"
            world.diagnostics.add(Diagnostic("redefinition", message, site.span(use.name)))
        fields = layout.fields
        first = {name: fields[name][0] for name in fields.keys() & parent.fields} if fields else {}
        fields.update(parent.fields)
        for name, declaration in first.items():
            if declaration is not fields[name][0]:
                fields[name] = (declaration, *fields[name][1:])
        layout.ancestors.update(parent.ancestors)
        layout.ancestors[parent.name] = (parent, given, owner)
        layout.parents.append((parent, use.end))
        if parent.checks:
            layout.checks = tuple(dict.fromkeys(layout.checks + parent.checks))


def _apply_lets(world: World, layout: Layout, site: Site) -> None:
    for let in site.lets:
        items = world.statements.tree(let)
        layout.sound &= items is not None
        for item in items or ():
            _assign(world, layout, item, let, let)


def _assign(world: World, layout: Layout, item: Binding, site: Site, owner: Owner) -> None:
    slot = layout.fields.get(item.name.text)
    if slot:
        layout.fields[item.name.text] = (slot[0], item, owner, slot if item.bits else None)
    else:
        notes = () if site is layout.site else (Note("it is set on this", layout.site.keyword),)
        world.reports.unknown("field", item.name.text, site.span(item.name), layout.fields, notes)
