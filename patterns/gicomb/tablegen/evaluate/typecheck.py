"""Checks statements before any argument is known, as llvm-tblgen does while it parses.

Evaluation finds the faults in what it evaluates. This finds them in a class that nothing uses, or
on the side of an `!if` that is not taken, so only full evaluation runs it. It refuses what is
surely wrong, and takes a type that it cannot tell to fit anything.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gicomb.source.diagnostics import Diagnostic
from gicomb.tablegen.evaluate import special_forms
from gicomb.tablegen.evaluate.expressions import evaluate
from gicomb.tablegen.evaluate.instance import Def
from gicomb.tablegen.evaluate.scopes import Scope
from gicomb.tablegen.evaluate.world import World
from gicomb.tablegen.lookup import layout
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tree import (
    Binding,
    Call,
    Check,
    Definition,
    Instance,
    List,
    Literal,
    Name,
    Node,
    Paste,
    String,
    Type,
    children,
)
from gicomb.tablegen.values import UNSET, Bits


class Shape(NamedTuple):
    """What is known of a value's type. Integers and bits are all of the kind `number`."""

    kind: str = ""
    classes: frozenset[str] | None = None
    """For a record, all the classes that it can be taken for."""
    element: "Shape | None" = None


ANY, NUMBER, STRING = Shape(), Shape("number"), Shape("string")
Names = Mapping[str, Shape]

_ACCEPTED = {
    "i": ("number",),
    "s": ("string",),
    "l": ("list",),
    "d": ("dag",),
    "r": ("record",),
    "k": ("number", "string"),
    "c": ("number", "string", "record"),
    "q": ("list", "dag"),
}


class TypeChecker:
    def __init__(self, world: World) -> None:
        self._world, self._statements = world, world.statements
        self._mismatches: list[Diagnostic] = []
        self._open = 0
        """Counts the uses of values that are not known yet."""

    def check(self, site: Site) -> None:
        """Checks an outermost statement; of a `let` or `defset`, only the head."""
        self._statement(site, {})

    def report(self) -> None:
        """Adds what was found, but for what evaluation has since put in better words."""
        diagnostics = self._world.diagnostics
        known = {each.span for each in diagnostics}
        diagnostics.extend(each for each in self._mismatches if each.span not in known)
        self._mismatches.clear()

    def _statement(self, site: Site, names: Names) -> None:
        world, tree = self._world, self._statements.tree(site)
        if tree is None:
            return
        if isinstance(tree, Definition):
            names = self._definition(site, tree, dict(names))
        elif site.kind == "foreach":
            for end in (end for pair in tree.ranges for end in pair if end):
                self._shape(end, site, names)
                if isinstance(end, Literal) and not isinstance(end.value, int):
                    self._refuse("an integer", "bits" if end.value is not UNSET else "?", end, site)
            names = {**names, tree.variable.text: ANY}
        elif site.kind == "deftype":
            self._alias(site, tree)
        elif site.kind != "include":
            for each in tree if isinstance(tree, list) else [tree]:
                self._item(each, site, names)
        if site.kind in ("foreach", "if", "multiclass") or site.top is not site:
            for block in (site.entry.body, site.entry.orelse):
                world.blocks.open(Scope(world, site, None), block)
                for inner in world.blocks.statements(site, block):
                    self._statement(inner, names)

    def _alias(self, site: Site, tree: Binding) -> None:
        assert tree.type
        finder, name = self._world.finder, tree.name.text
        aliases = [each for each in finder.written(name) if each.kind == "deftype"]
        for other in [*aliases, *self._world.classes.definitions("class", name)]:
            if other is not site:
                spans = sorted((site, other), key=lambda each: each.position)
                self._world.reports.redefined(name, *map(self._world.statements.name_span, spans))  # type: ignore[arg-type]
        if self._declared(tree.type, site).kind == "record":
            raise site.error("type-mismatch", "a class cannot have an alias", tree.type)

    def _definition(self, site: Site, tree: Definition, names: dict[str, Shape]) -> Names:
        world = self._world
        if site.kind in ("class", "multiclass"):
            assert isinstance(tree.name, Name)
            world.classes.definition(site.kind, tree.name, site, site.position + 1)
            names["NAME"] = STRING
        elif tree.name:
            self._shape(tree.name, site, names, verbatim=True)
        else:
            world.anonymous.stem(site)
        for name, parameter in tree.parameters.items():
            names[name] = self._item(parameter, site, names)
        sees_itself = site.kind == "def" and site.top.kind != "multiclass"
        own = tree.name.text if sees_itself and isinstance(tree.name, Name) else None
        classes: frozenset[str] = frozenset()
        multiclasses = len(tree.parents) if site.kind == "multiclass" else 0
        if site.kind == "defm":
            multiclasses = world.classes.count_multiclasses(site)
        for index, use in enumerate(tree.parents):
            if own:
                names[own] = Shape("record", classes)
            if index < multiclasses:
                self._arguments(use, world.classes.multiclass(use.name, site), site, names)
            elif parent := world.classes.named(use.name, site):
                self._arguments(use, parent.site, site, names)
                classes |= {parent.name, *parent.ancestors}
                for name, (declaration, *_) in parent.fields.items() if site.kind != "defm" else ():
                    names[name] = self._field(declaration)
        if own:
            names[own] = Shape("record", classes)
        if site.kind in ("class", "def") and world.classes.layout(site).sound:
            for item in tree.items:
                if isinstance(item, Binding) and item.type:
                    names[item.name.text] = self._declared(item.type, site)
                shape = self._item(item, site, names)
                if isinstance(item, Binding) and item.kind == "defvar":
                    names[item.name.text] = shape
        return names

    def _item(self, item: Binding | Check | Node, site: Site, names: Names) -> Shape:
        if isinstance(item, Node):
            return self._shape(item, site, names)
        if isinstance(item, Check):
            for node in (item.condition, item.message):
                self._shape(node, site, names) if node else None
            return ANY
        wanted = self._declared(item.type, site) if item.type else ANY
        if item.kind == "let" and site.kind != "let" and not item.bits:
            wanted = names.get(item.name.text, ANY)
        given = self._fits(item.value, wanted, site, names) if item.value else ANY
        return wanted if item.type else given

    def _arguments(self, use: Instance, to: Site | None, site: Site, names: Names) -> None:
        given = layout.bind(self._world, site, use, to) if to else None
        for name, node in (given or {}).items():
            assert to
            self._fits(node, self._field(self._statements.tree(to).parameters[name]), site, names)

    def _field(self, declaration: Binding) -> Shape:
        assert declaration.type
        return self._wanted(declaration.type)

    def _wanted(self, type: Type) -> Shape:
        type = self._world.classes.resolve(type)
        if type.kind == "list":
            return Shape("list", element=self._wanted(type.element))
        if type.kind != "class":
            return Shape(type.kind) if type.kind in ("string", "dag") else NUMBER
        sites = self._world.classes.definitions("class", type.name)
        if len(sites) != 1 or self._statements.tree(sites[0]) is None:
            return Shape("record")
        return Shape(
            "record", frozenset({type.name, *self._world.classes.layout(sites[0]).ancestors})
        )

    def _declared(self, type: Type, site: Site) -> Shape:
        """The shape of a type that is written here, whose class must exist."""
        inner = type.innermost
        if inner.kind == "class" and self._world.classes.resolve(inner) is inner:
            self._world.classes.named(Name(inner.start, inner.name, inner.end), site, itself=True)
        return self._wanted(type)

    def _fits(self, node: Node, wanted: Shape, site: Site, names: Names) -> Shape:
        given = self._shape(node, site, names)
        a: Shape | None = given
        b: Shape | None = wanted
        while a and b and a.kind and b.kind:
            if a.kind != b.kind:
                self._refuse(f"a {b.kind}", a.kind, node, site)
            elif a.classes is not None and b.classes and not b.classes <= a.classes:
                lacking = min(b.classes - a.classes)
                self._refuse(f"'{lacking}'", "record that need not be one", node, site)
            a, b = a.element, b.element
        return given

    def _refuse(self, wanted: str, found: str, node: Node, site: Site) -> None:
        message = f"expected {wanted}, found {'a ' * (found not in ('?', 'bits'))}{found}"
        self._mismatches.append(Diagnostic("type-mismatch", message, site.span(node)))

    def _shape(self, node: Node, site: Site, names: Names, verbatim: bool = False) -> Shape:
        match node:
            case Literal():
                return NUMBER if isinstance(node.value, int | Bits) else ANY
            case String():
                return STRING
            case Name():
                return self._name(node, site, names, verbatim)
            case Paste():
                first = self._shape(node.parts[0], site, names, verbatim)
                for part in node.parts[1:]:
                    self._shape(part, site, names, verbatim=first.kind != "list")
                return Shape("list") if first.kind == "list" else STRING if first.kind else ANY
            case Instance():
                return self._instance(node, site, names)
            case Call():
                return self._call(node, site, names)
        for child in children(node):
            self._shape(child, site, names)
        if isinstance(node, List) and node.type:
            self._declared(node.type, site)
        return Shape("list") if isinstance(node, List) else ANY

    def _name(self, node: Name, site: Site, names: Names, verbatim: bool) -> Shape:
        local = self._world.blocks.local_definition(node.text, site) if site.parent else None
        if node.text in names or local:
            self._open += 1
            return ANY if local and local.kind == "defvar" else names.get(node.text, ANY)
        if verbatim:
            return STRING
        value = self._world.globals.definition(node, Scope(self._world, site, None))
        if isinstance(value, Def):
            return Shape("record", frozenset(value.layout.ancestors))
        return ANY

    def _instance(self, node: Instance, site: Site, names: Names) -> Shape:
        """llvm-tblgen makes the record at once if it can, even where nothing will use it."""
        before = self._open, self._world.diagnostics.error_count, len(self._mismatches)
        parent = self._world.classes.named(node.name, site, itself=True)
        self._arguments(node, parent.site if parent else None, site, names)
        if before == (self._open, self._world.diagnostics.error_count, len(self._mismatches)):
            evaluate(node, Scope(self._world, site, None))
        return Shape("record", frozenset({parent.name, *parent.ancestors})) if parent else ANY

    def _call(self, node: Call, site: Site, names: Names) -> Shape:
        letters = special_forms.letters(node, Scope(self._world, site, None))
        if letters is None:
            return ANY
        type = self._declared(node.type, site) if node.type else ANY
        self._open += type.kind == "record"  # Its answer may depend on records still to come.
        binds = special_forms.BINDS.get(node.name, ())
        before, shapes = self._open, []
        for index, (argument, letter) in enumerate(zip(node.arguments, letters, strict=False)):
            if index in binds:
                continue
            if binds and argument is node.arguments[-1]:
                names = {**names, **{node.arguments[i].text: ANY for i in binds}}  # type: ignore[attr-defined]
            shapes.append(shape := self._shape(argument, site, names))
            accepted = _ACCEPTED.get(letter.lower())
            is_unset = isinstance(argument, Literal) and argument.value is UNSET
            if accepted and (shape.kind not in ("", *accepted) or (is_unset and letter.islower())):
                self._refuse(
                    " or ".join(f"a {k}" for k in accepted), shape.kind or "?", argument, site
                )
            if index == 0 and self._open == before and node.name in ("if", "cond"):
                before = -1
        if node.name in ("if", "cond") and before >= 0:
            return _common(shapes[1:] if node.name == "if" else shapes[1::2])
        return type if node.name == "cast" and type.kind != "record" else ANY


def _common(shapes: Sequence[Shape]) -> Shape:
    """The shape of a choice whose condition is not known."""
    if len({shape.kind for shape in shapes}) > 1:
        return ANY
    known = [shape.classes for shape in shapes if shape.classes is not None]
    return Shape(
        shapes[0].kind, frozenset.intersection(*known) if len(known) == len(shapes) else None
    )
