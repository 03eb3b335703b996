"""Replays an operation as llvm-tblgen folds it before all of its variables have values.

It folds an expression when that is parsed, and again in each heir or `defm` that passes arguments
to it. Two results of that differ from what the final values would give. A `!subst` of three bare
variables compares their names, and a `Class<...>` that is dropped while it waits is never made.
"""

from collections.abc import Iterator

from gicomb.tablegen.evaluate.convert import Blocked, Unknown
from gicomb.tablegen.evaluate.folding import Unbound, fold, residue
from gicomb.tablegen.evaluate.instance import Frame
from gicomb.tablegen.evaluate.scopes import Arguments
from gicomb.tablegen.evaluate.world import Operation, Scope
from gicomb.tablegen.lookup.scoping import Local
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tree import Call, Instance, Node
from gicomb.tablegen.values import INVALID, Unresolved, Value


class _Passed(Unbound):
    """The scope of a class or multiclass, with the arguments of a use that is itself unbound."""

    def __init__(self, site: Site, arguments: Arguments, caller: Scope) -> None:
        super().__init__(caller.world, site)
        self._arguments, self._caller = arguments, caller

    def value_of(self, local: Local) -> Value | None:
        if local.kind == "loop" or (local.kind == "NAME" and local.site.kind == "multiclass"):
            return Unresolved(local.name)  # It is no longer bare, but may still lack a part.
        if local.kind == "parameter" and (given := self.argument_of(local)):
            return self.force(local, *given, local.type)
        return super().value_of(local)

    def argument_of(self, local: Local) -> tuple[Node, Scope] | None:
        given = self._arguments.argument_of(local)
        return given and (given[0], self._caller if local.name in self._arguments.given else self)


def _stages(scope: Scope) -> Iterator[tuple[Site, Scope]]:
    """Gives each statement that folds the expressions of a scope, and the scope as it is there."""
    uses: list[tuple[Site, Arguments]] = []
    while True:
        stage: Scope = Unbound(scope.world, scope.site)
        for site, arguments in reversed(uses):
            stage = _Passed(site, arguments, stage)
        yield scope.site.top, stage
        links = (each for each in scope.links() if isinstance(each, Arguments))
        link = next((each for each in links if each.site.kind != "def"), None)
        # A `Class<...>` passes its arguments only when they are all known.
        if link is None or (isinstance(link, Frame) and link.preset):
            return
        uses.append((scope.site, link))
        scope = link.caller


def substituted_by_name(node: Call, scope: Scope) -> list[Unknown] | None:
    """Gives the operands of a `!subst`, if there is a stage at which all are bare variables."""
    operands: list[Value] = []

    def replay(stage: Scope) -> None:
        operands[:] = [fold(each, stage) for each in node.arguments]

    for site, stage in _stages(scope):
        scope.world.progress.at_statement(site, replay, stage)
        variables = [each for each in operands if isinstance(each, Unknown)]
        if len(variables) == len(operands):
            return variables
    return None


def is_dropped(node: Instance, operation: Operation | None) -> bool:
    """Whether an operation around a use drops it before its arguments are known."""
    unasked = []
    while operation and operation.dropped is None:
        unasked.append(operation)
        operation = operation.outer
    dropped = (operation and operation.dropped) or set()
    for each in reversed(unasked):  # A replay must not make what an outer operation drops.
        each.dropped = dropped = _dropped(each.node, each.scope, dropped)
    return node in dropped


def _dropped(node: Node, scope: Scope, outside: set[Node]) -> set[Node]:
    progress, dropped = scope.world.progress, set(outside)

    def replay(stage: Scope) -> None:
        progress.operation = operation = Operation(node, stage, None)
        operation.waiting, operation.dropped = set(), dropped
        value = fold(node, stage)
        left = {part.node for part in residue(value) if isinstance(part, Blocked)}
        if value is not INVALID:
            dropped.update(operation.waiting - left)

    for site, stage in _stages(scope):
        progress.at_statement(site, replay, stage)
    return dropped
