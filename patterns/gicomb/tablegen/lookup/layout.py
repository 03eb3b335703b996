"""Which fields a class or record has, and which expression gives each its value.

A layout depends on no template argument, so all records of one statement share it.
"""

from __future__ import annotations

from gicomb.source.diagnostics import Note
from gicomb.source.wording import counted
from gicomb.tablegen import limits
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tree import Binding, Check, Definition, Instance, Literal, Name, Node
from gicomb.tablegen.values import UNSET

Owner = str | Site
"""The class, by name, or the `def`, `defm` or `let` in whose scope an expression is evaluated."""

Slot = tuple[Binding, Binding, Owner, "Slot | None"]
"""A field's first declaration, its last assignment, and the owner of that assignment. If that sets
only some bits, appends or prepends, the fourth part is the slot that gives the value before it."""


class Layout:
    def __init__(self, site: Site, tree: Definition) -> None:
        self.site, self.tree = site, tree
        self.name = tree.name.text if isinstance(tree.name, Name) else ""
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

    def inherit(self, parent: Layout, given: dict[str, Node], owner: Owner, offset: int) -> None:
        """Adds a superclass. A field that both have keeps its first declaration."""
        fields = self.fields
        both = fields.keys() & parent.fields if fields and parent.fields else ()
        first = {name: fields[name][0] for name in both} if both else {}
        fields.update(parent.fields)
        for name, declaration in first.items():
            if declaration is not fields[name][0]:
                fields[name] = (declaration, *fields[name][1:])
        self.ancestors.update(parent.ancestors)
        self.ancestors[parent.name] = (parent, given, owner)
        self.parents.append((parent, offset))
        if parent.checks:
            self.checks = tuple(dict.fromkeys(self.checks + parent.checks))

    def has_field_at(self, field: str, offset: int) -> bool:
        """Whether a field has been declared or inherited by an offset in the statement."""
        if field in self.declared:
            return self.declared[field] <= offset
        return any(end <= offset and field in parent.fields for parent, end in self.parents)

    def superclasses(self) -> list[str]:
        """Lists each superclass after its own, and once for each way that it is inherited."""
        if self._superclasses is None:
            names = [name for each, _ in self.parents for name in (*each.superclasses(), each.name)]
            if len(names) > limits.LIST_LENGTH:
                what = "the list of superclasses"
                raise limits.exceeded(what, limits.LIST_LENGTH, self.site.keyword)
            self._superclasses = names
        return self._superclasses


def bind(parameters: dict[str, Binding], site: Site, use: Instance, to: Site) -> dict[str, Node]:
    """Pairs the arguments of `use`, in `site`, with the parameters of the class `to`."""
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
