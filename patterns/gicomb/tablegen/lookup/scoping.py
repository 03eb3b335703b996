"""TableGen's rules of scope: which declaration a name means, where it is not a global name.

The evaluator, the type checker, the search for computed names and editors all ask here. From the
innermost outwards, a name may mean:

1. a variable of a `!foreach`, `!filter`, `!sort` or `!foldl`, in that operator's last argument;
2. an earlier `defvar` in the record's body;
3. a field that the record has so far, unless a `foreach` around it has a variable of that name;
4. an earlier template parameter, or `NAME`, of the class or multiclass that is being defined;
5. for each statement around it: an earlier `defvar` of that block, the variable of a `foreach`, or
   a template parameter or `NAME` of a multiclass.
"""

from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from typing import Literal, NamedTuple

from gicomb.tablegen.lookup.classes import Classes
from gicomb.tablegen.lookup.name_errors import NameErrors
from gicomb.tablegen.syntax import tree as ast
from gicomb.tablegen.syntax.index import Entry
from gicomb.tablegen.syntax.sites import Site, Statements
from gicomb.tablegen.syntax.tree import Name, Node

BINDS = {"foreach": (0,), "filter": (0,), "sort": (0,), "foldl": (2, 3)}
"""For each bang operator that has variables, the positions of the arguments that name them."""
_MAY_HOLD_VARIABLES = frozenset({"defvar", "include", "let", "defset"})


class Local(NamedTuple):
    """A declaration that is not global."""

    kind: Literal["operator", "body", "field", "parameter", "NAME", "block", "loop"]
    """A `defvar` is of a `body` or a `block`. The variable of a `foreach` statement is `loop`."""
    name: str
    site: Site
    """The statement that declares the name; for a field, the class or `def` that has it."""
    binding: ast.Binding | None = None
    """The declaration, unless that is a whole statement or the name is `NAME`."""

    @property
    def type(self) -> ast.Type | None:
        return self.binding.type if self.binding else None


class NameUse(IntEnum):
    """What the text of an expression says of whether `NAME` is in it after constant folding."""

    NONE = 0
    FOLDABLE = 1
    KEPT = 2


class Scoping:
    def __init__(self, statements: Statements, classes: Classes, errors: NameErrors) -> None:
        self._statements, self._classes, self._errors = statements, classes, errors
        self._resolved: dict[Site, dict[Name, Local | None]] = {}
        self.global_before: dict[Site, int] = {}
        """For an outermost `def` that binds no variable, the end of its first parent. No field is
        in scope before that offset, so each name there is global."""
        self._bound: dict[tuple[Site, Name], Mapping[str, Local]] = {}
        """For each name in the body of a bang operator, the operators' variables that it sees."""
        self._variables: dict[tuple[Site, int], dict[str, Site]] = {}
        self._name_uses: dict[tuple[Site, Node], NameUse] = {}

    def resolve(self, name: Name, use: Site) -> Local | None:
        """Gives the meaning of a name in the tree of `use`, or None if the name is global."""
        resolved = self._resolved.get(use)
        if resolved is None:
            resolved = self._resolved[use] = self._bind_operator_variables(use)
            tree = use.entry.tree
            is_plain = use.kind == "def" and not use.parent and not resolved
            if is_plain and isinstance(tree, ast.Definition) and tree.parents:
                self.global_before[use] = tree.parents[0].end
        if name in resolved:
            return resolved[name]
        local = self._declaration(name.text, name.start, use)
        if use.kind != "def" or use.top is not use:  # A `def` outside loops is read only once.
            resolved[name] = local
        return local

    def _declaration(self, name: str, at: int, use: Site) -> Local | None:
        tree = use.entry.tree
        if isinstance(tree, ast.Definition):
            head = tree.parents[0] if tree.parents else tree.name
            if (head is None or at >= head.end) and use.kind in ("class", "def"):
                layout = self._classes.layout(use)
                variable = layout.variables.get(name)
                if variable and variable.value and variable.value.end <= at:
                    return Local("body", name, use, variable)
                if name in layout.fields and layout.has_field_at(name, at):
                    outer, field = self.in_blocks(name, use), layout.fields[name][0]
                    is_hidden = outer and outer.kind == "loop"
                    return outer if is_hidden else Local("field", name, use, field)
            parameter = tree.parameters.get(name)
            if parameter and (parameter.value or parameter.name).end <= at:
                return Local("parameter", name, use, parameter)
            if name == "NAME" and use.kind in ("class", "multiclass"):
                return Local("NAME", name, use)
        return self.in_blocks(name, use) if use.parent else None

    def _bind_operator_variables(self, use: Site) -> dict[Name, Local | None]:
        """Resolves the names that mean variables of bang operators, declarations included."""
        resolved: dict[Name, Local | None] = {}
        text = use.text
        if "!" not in text or not any(f"!{operator}" in text for operator in BINDS):
            return resolved
        waiting = [(node, dict[str, Local]()) for node in expressions(use.entry.tree)]
        for node, bound in waiting:
            if isinstance(node, Name) and bound:
                self._bound[use, node] = bound
                if node.text in bound:
                    resolved.setdefault(node, bound[node.text])
            inner, parts = bound, ast.children(node)
            for index in BINDS.get(node.name, ()) if isinstance(node, ast.Call) else ():
                if index < len(parts) - 1 and isinstance(name := parts[index], Name):
                    local = Local("operator", name.text, use, ast.Binding("defvar", None, name))
                    inner, resolved[name] = {**inner, name.text: local}, local
            waiting += [(part, inner if part is parts[-1] else bound) for part in parts]
        return resolved

    def in_blocks(self, name: str, use: Site) -> Local | None:
        """Gives the meaning that the statements around `use` give to a name.

        That is all the scope of a record's name, so this does not parse `use`.
        """
        inner = use
        while outer := inner.parent:
            entry = outer.entry
            in_else = entry.orelse and inner.position >= outer.unit.position(entry.orelse[0].start)
            variable = self.variables(outer, entry.orelse if in_else else entry.body).get(name)
            if variable and variable.position < use.position:
                return Local("block", name, variable)
            if outer.kind == "foreach" and self._statements.name_of(outer) == name:
                return Local("loop", name, outer)
            if outer.kind == "multiclass":
                if name == "NAME":
                    return Local("NAME", name, outer)
                if (tree := self._statements.tree(outer)) and name in tree.parameters:
                    return Local("parameter", name, outer, tree.parameters[name])
            inner = outer
        return None

    def names_in_scope(self, name: Name, use: Site) -> set[str]:
        """Gives all the local names that could be written in place of `name`."""
        near: set[str] = set()
        if use.kind in ("class", "def"):
            layout = self._classes.layout(use)
            near.update(layout.variables, layout.fields)
        site: Site | None = use
        while site:
            tree, blocks = self._statements.tree(site), (site.entry.body, site.entry.orelse)
            near.update(tree.parameters if isinstance(tree, ast.Definition) else ())
            near.update([tree.variable.text] if isinstance(tree, ast.Foreach) else ())
            near.update(*[self.variables(site, block) for block in blocks])
            site = site.parent
        visible = {each for each in near if self._declaration(each, name.start, use)}
        return visible.union(self._bound.get((use, name), ()))

    def variables(self, site: Site, block: Sequence[Entry]) -> dict[str, Site]:
        """Gives the `defvar`s whose scope is one block of a statement, and reports duplicates."""
        key = site, id(block)
        if key not in self._variables:
            variables = self._variables[key] = {}
            span = self._statements.name_span
            for each in self._defvars(site, block) if _opens_scope(site) else ():
                name = self._statements.name_of(each)
                if variables.setdefault(name, each) is not each:
                    self._errors.redefined(name, span(variables[name]), span(each))
        return self._variables[key]

    def _defvars(self, site: Site, block: Sequence[Entry]) -> Iterator[Site]:
        likely = [entry for entry in block if entry.kind in _MAY_HOLD_VARIABLES]
        for each in self._statements.inside(site, likely):
            if each.kind == "defvar":
                yield each
            elif not _opens_scope(each):
                yield from self._defvars(each, each.entry.body)

    def use_of_name(self, site: Site, node: Node) -> NameUse:
        """Says how an expression uses `NAME`, itself or through a `defvar`."""
        known = self._name_uses.get((site, node))
        if known is None:
            if not isinstance(node, Name):
                uses = [self.use_of_name(site, child) for child in ast.children(node)]
                known = max(uses, default=NameUse.NONE)
                if not _needs_every_operand(node):
                    known = min(known, NameUse.FOLDABLE)
            elif (local := self.in_blocks(node.text, site)) and local.kind == "block":
                tree = self._statements.tree(local.site)
                known = self.use_of_name(local.site, tree.value) if tree else NameUse.NONE
            else:
                known = NameUse.KEPT if local and local.kind == "NAME" else NameUse.NONE
            self._name_uses[site, node] = known
        return known


def _needs_every_operand(node: Node) -> bool:
    """Whether an expression is sure to stay unfolded, and whole, while an operand is unknown."""
    if isinstance(node, ast.Call):
        if node.name == "subst":
            return any(isinstance(each, ast.String) for each in node.arguments)
        return node.name in ("strconcat", "substr", "tolower", "toupper", "cast")
    return isinstance(node, ast.Paste | ast.Member | ast.Instance)


def is_global(defvar: Site) -> bool:
    """Whether no statement around a `defvar` hides it from the statements that follow."""
    outer = defvar.parent
    while outer and not _opens_scope(outer):
        outer = outer.parent
    return outer is None


def _opens_scope(site: Site) -> bool:
    return site.kind != "defset" and (site.kind != "let" or site.entry.braced)


def expressions(part: object) -> list[Node]:
    """Gives the outermost expressions of a statement's tree, or of one item in it."""
    match part:
        case Node():
            return [part]
        case ast.Definition():
            return expressions([part.name, *part.parameters.values(), *part.parents, *part.items])
        case ast.Binding():
            return expressions([part.bits, part.value])
        case ast.Check():
            return expressions([part.condition, part.message])
        case ast.Foreach():
            return expressions(part.ranges)
        case list() | tuple():
            return [node for each in part for node in expressions(each)]
    return []
