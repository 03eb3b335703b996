"""Checks statements before any argument is known, as llvm-tblgen does while it parses.

Evaluation finds the faults in what it evaluates. This finds them in a class that nothing uses, or
on the side of an `!if` that is not taken, so only full evaluation runs it. It refuses what is
surely wrong, and takes a type that it cannot tell to fit anything.
"""

from collections.abc import Sequence
from typing import NamedTuple

from gicomb.source.diagnostics import Diagnostic
from gicomb.tablegen.evaluate import special_forms
from gicomb.tablegen.evaluate.expressions import evaluate
from gicomb.tablegen.evaluate.world import Scope, World
from gicomb.tablegen.lookup.evaluation import MadeRecord
from gicomb.tablegen.lookup.layout import Layout
from gicomb.tablegen.lookup.scoping import BINDS, expressions
from gicomb.tablegen.syntax import tree as ast
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.values import UNSET, Bits, Dag, Record


class Shape(NamedTuple):
    """What is known of a value's type. Integers and bits are all of the kind `number`."""

    kind: str = ""
    classes: frozenset[str] | None = None
    """For a record, all the classes that it can be taken for."""
    element: "Shape | None" = None


ANY, NUMBER, STRING = Shape(), Shape("number"), Shape("string")

_KIND_OF = {int: "number", str: "string", list: "list", Dag: "dag", Record: "record"}


class TypeChecker:
    def __init__(self, world: World) -> None:
        self._world, self._statements, self._classes = world, world.statements, world.classes
        self._mismatches: list[Diagnostic] = []
        self._variables: dict[ast.Binding | None, Shape] = {}
        """The shape of each `defvar` in the body of a record."""
        self._unknowns = 0
        """Counts the uses of values that are not known yet, such as template parameters."""

    def report(self) -> None:
        """Adds the mismatches to the diagnostics, but for places that evaluation has reported."""
        diagnostics = self._world.diagnostics
        known = {each.span for each in diagnostics}
        diagnostics.extend(each for each in self._mismatches if each.span not in known)
        self._mismatches.clear()

    def check(self, site: Site) -> None:
        """Checks a statement and its blocks, but not those of an outermost `let` or `defset`."""
        tree = self._statements.tree(site)
        if tree is None:
            return
        if isinstance(tree, ast.Definition):
            self._definition(site, tree)
        elif site.kind == "foreach":
            for end in expressions(tree):
                self._shape(end, site)
                if isinstance(end, ast.Literal) and not isinstance(end.value, int):
                    self._refuse("an integer", "bits" if end.value is not UNSET else "?", end, site)
        elif site.kind == "deftype":
            self._alias(site, tree)
        else:
            for each in tree if isinstance(tree, list) else [tree]:
                self._item(each, site)
        if site.kind in ("foreach", "if", "multiclass") or site.top is not site:
            for block in (site.entry.body, site.entry.orelse):
                self._world.scoping.variables(site, block)
                for inner in self._statements.block(site, block):
                    self.check(inner)

    def _alias(self, site: Site, tree: ast.Binding) -> None:
        assert tree.type
        name, span = tree.name.text, self._statements.name_span
        for kind in ("deftype", "class"):
            for other in self._classes.definitions(kind, name):
                if other is not site:
                    first, again = sorted((site, other), key=lambda each: each.position)
                    self._world.errors.redefined(name, span(first), span(again))
        if self._declared(tree.type, site).kind == "record":
            raise site.error("type-mismatch", "a class cannot have an alias", tree.type)

    def _definition(self, site: Site, tree: ast.Definition) -> None:
        classes = self._classes
        if site.kind in ("class", "multiclass"):
            assert isinstance(tree.name, ast.Name)
            classes.definition(site.kind, tree.name, site, site.position + 1)
        elif tree.name:
            self._shape(tree.name, site, verbatim=True)
        else:
            self._world.anonymous_name(site)
        for parameter in tree.parameters.values():
            self._item(parameter, site)
        multiclasses = classes.count_multiclasses(site)
        for index, use in enumerate(tree.parents):
            if index < multiclasses:
                self._arguments(use, classes.multiclass(use.name, site), site)
            elif parent := classes.named(use.name, site):
                self._arguments(use, parent.site, site)
        if site.kind in ("class", "def") and (layout := classes.layout(site)).sound:
            for item in tree.items:
                self._item(item, site, layout)

    def _item(self, item: object, site: Site, layout: Layout | None = None) -> None:
        """`layout` is that of the record in whose body the item is."""
        if not isinstance(item, ast.Binding):
            for node in expressions(item):
                self._shape(node, site)
            return
        wanted = self._declared(item.type, site) if item.type else ANY
        if layout and item.kind == "let" and not item.bits and item.name.text in layout.fields:
            wanted = self._of_type(layout.fields[item.name.text][0].type)
        given = self._fits(item.value, wanted, site) if item.value else ANY
        if layout and item.kind == "defvar":
            self._variables[item] = given

    def _arguments(self, use: ast.Instance, to: Site | None, site: Site) -> None:
        if to and (given := self._classes.arguments(site, use, to)):
            parameters = self._statements.tree(to).parameters
            for name, node in given.items():
                self._fits(node, self._of_type(parameters[name].type), site)

    def _of_type(self, type: ast.Type | None) -> Shape:
        if type is None:
            return ANY
        type = self._classes.resolve(type)
        if type.kind == "list":
            return Shape("list", element=self._of_type(type.element))
        if type.kind != "class":
            return Shape(type.kind) if type.kind in ("string", "dag") else NUMBER
        layout = self._classes.only(type.name)
        return _record([layout]) if layout else Shape("record")

    def _declared(self, type: ast.Type, site: Site) -> Shape:
        """Gives the shape of a type that is written in `site`, and checks that its class exists."""
        inner = type.innermost
        if inner.kind == "class" and self._classes.resolve(inner) is inner:
            self._classes.named(ast.Name(inner.start, inner.name, inner.end), site, itself=True)
        return self._of_type(type)

    def _fits(self, node: ast.Node, wanted: Shape, site: Site) -> Shape:
        given = self._shape(node, site)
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

    def _refuse(self, wanted: str, found: str, node: ast.Node, site: Site) -> None:
        message = f"expected {wanted}, found {'a ' * (found not in ('?', 'bits'))}{found}"
        self._mismatches.append(Diagnostic("type-mismatch", message, site.span(node)))

    def _shape(self, node: ast.Node, site: Site, verbatim: bool = False) -> Shape:
        """With `verbatim`, a name that is not local stands for its own text."""
        match node:
            case ast.Literal():
                return NUMBER if isinstance(node.value, int | Bits) else ANY
            case ast.String():
                return STRING
            case ast.Name():
                return self._name(node, site, verbatim)
            case ast.Paste():
                first = self._shape(node.parts[0], site, verbatim)
                for part in node.parts[1:]:
                    self._shape(part, site, verbatim=first.kind != "list")
                return Shape("list") if first.kind == "list" else STRING if first.kind else ANY
            case ast.Instance():
                return self._instance(node, site)
            case ast.Call():
                return self._call(node, site)
        for child in ast.children(node):
            self._shape(child, site)
        if isinstance(node, ast.List) and node.type:
            self._declared(node.type, site)
        return Shape("list") if isinstance(node, ast.List) else ANY

    def _name(self, node: ast.Name, site: Site, verbatim: bool) -> Shape:
        if local := self._world.scoping.resolve(node, site):
            self._unknowns += 1
            if local.kind == "NAME":
                return STRING
            return self._variables.get(local.binding) or self._of_type(local.type)
        if verbatim:
            return STRING
        own = self._statements.tree(site).name if site.kind == "def" else None
        if isinstance(own, ast.Name) and own.text == node.text and site.top.kind != "multiclass":
            self._unknowns += 1  # The record is still being made, and has only some of its classes.
            parents = self._classes.layout(site).parents
            return _record([parent for parent, end in parents if end <= node.start])
        found = self._world.finder.visible(node, site)
        if isinstance(found, MadeRecord):
            return Shape("record", frozenset(found.layout.ancestors))
        return ANY

    def _instance(self, node: ast.Instance, site: Site) -> Shape:
        """llvm-tblgen makes the record at once if it can, even where nothing will use it."""
        before = self._unknowns, self._world.diagnostics.error_count, len(self._mismatches)
        parent = self._classes.named(node.name, site, itself=True)
        self._arguments(node, parent.site if parent else None, site)
        if before == (self._unknowns, self._world.diagnostics.error_count, len(self._mismatches)):
            evaluate(node, Scope(self._world, site, None))
        return _record([parent]) if parent else ANY

    def _call(self, node: ast.Call, site: Site) -> Shape:
        letters = special_forms.letters(node, Scope(self._world, site, None))
        if letters is None:
            return ANY
        type = self._declared(node.type, site) if node.type else ANY
        self._unknowns += type.kind == "record"  # The answer may depend on records still to come.
        before, shapes, is_decided = self._unknowns, [], False
        for index, (argument, letter) in enumerate(zip(node.arguments, letters, strict=False)):
            if index in BINDS.get(node.name, ()):
                continue
            shapes.append(shape := self._shape(argument, site))
            types = () if letter in "aA" else special_forms.KINDS[letter.lower()][0]
            accepted = [_KIND_OF[each] for each in types]
            is_unset = isinstance(argument, ast.Literal) and argument.value is UNSET
            if accepted and (shape.kind not in ("", *accepted) or (is_unset and letter.islower())):
                wanted = " or ".join(f"a {kind}" for kind in accepted)
                self._refuse(wanted, shape.kind or "?", argument, site)
            is_decided |= index == 0 and self._unknowns == before
        if node.name in ("if", "cond") and not is_decided:
            return _common(shapes[1:] if node.name == "if" else shapes[1::2])
        return type if node.name == "cast" and type.kind != "record" else ANY


def _record(classes: Sequence[Layout]) -> Shape:
    """Gives the shape of a record of these classes."""
    return Shape("record", frozenset(n for each in classes for n in (each.name, *each.ancestors)))


def _common(shapes: Sequence[Shape]) -> Shape:
    """Gives the shape of a choice whose condition is not known."""
    if len({shape.kind for shape in shapes}) > 1:
        return ANY
    known = [shape.classes for shape in shapes if shape.classes is not None]
    classes = frozenset.intersection(*known) if len(known) == len(shapes) else None
    return Shape(shapes[0].kind, classes)
