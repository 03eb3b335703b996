"""Evaluates an expression as it stands when it is parsed, with its variables still unknown.

llvm-tblgen folds what it can at once, and two things that a user sees depend on what is left:
whether a name in a multiclass gets a prefix, and when the record of a `Class<...>` is made.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from gicomb.source.diagnostics import InputError
from gicomb.tablegen.evaluate.convert import UNKNOWN_NAME, Blocked, Unknown, unresolved_parts
from gicomb.tablegen.evaluate.expressions import evaluate, evaluate_name
from gicomb.tablegen.evaluate.scopes import Lazy, Variable
from gicomb.tablegen.evaluate.world import Scope, World
from gicomb.tablegen.lookup.scoping import BINDS, Local
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tree import Call, Name, Node, Paste, children
from gicomb.tablegen.values import INVALID, Unresolved, Value


class Unbound(Lazy):
    """The scope of a statement as it is written: of its local names, only `defvar`s have values."""

    has_fixed_time = True

    def __init__(self, world: World, site: Site) -> None:
        self.world, self.site, self.parent, self.values = world, site, None, {}
        world.unresolved = True

    def value_of(self, local: Local) -> Value | None:
        if meaning := self.expression_of(local):
            return self.force(local, *meaning)
        return UNKNOWN_NAME if local.kind == "NAME" else Unknown(local.name)

    def expression_of(self, local: Local) -> tuple[Node, Scope] | None:
        binding = self.world.statements.tree(local.site) if local.kind == "block" else local.binding
        if local.kind in ("block", "body") and binding and binding.value:
            return binding.value, Scope(self.world, local.site, self)
        return None


@contextmanager
def folding(world: World, tentative: bool = True) -> Iterator[None]:
    """Evaluates as far as is possible. If `tentative`, a record that is missing may yet be made.

    An error ends the block in silence. It is reported if the value is ever needed.
    """
    progress = world.progress
    outer, progress.tentative = progress.tentative, tentative
    try:
        yield
    except InputError:
        if progress.excess:
            raise
    finally:
        progress.tentative = outer


def fold(
    node: Node, scope: Scope, tentative: bool = True, how: Callable[[Node, Scope], Value] = evaluate
) -> Value:
    with folding(scope.world, tentative):
        return how(node, scope)
    return INVALID


def operands(blocked: Blocked) -> list[Value]:
    """Folds the operands of an operation that cannot be folded itself."""
    node, scope = blocked.node, blocked.scope
    how = evaluate_name if isinstance(node, Paste) else evaluate
    parts, inner = children(node), scope
    variables = [parts[at] for at in BINDS.get(node.name, ())] if isinstance(node, Call) else []
    for each in variables:
        assert isinstance(each, Name)
        inner = Variable(inner, each.text, Unknown(each.text))
    sees_them = [*variables, *parts[-1:]]
    return [fold(each, inner if each in sees_them else scope, how=how) for each in parts]


def residue(value: Value) -> Iterator[Unresolved]:
    """Gives the unknown parts of a folded value, and all those that they wait for."""
    waiting, seen = [value], set()
    for each in waiting:
        for part in unresolved_parts(each):
            yield part
            if isinstance(part, Blocked) and part not in seen:
                seen.add(part)
                waiting += operands(part)


def keeps_name(world: World, site: Site, node: Node) -> bool:
    """Whether the name of a `def` or `defm` in a multiclass still uses `NAME` after folding."""
    left: list[Unresolved] = []

    def work() -> None:
        left.extend(residue(fold(node, Unbound(world, site), how=evaluate_name)))

    world.progress.at_statement(site.top, work)
    return UNKNOWN_NAME in left
