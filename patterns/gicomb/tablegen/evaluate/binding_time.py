"""Finds when llvm-tblgen gives a value to the last variable in an expression, and so folds it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gicomb.tablegen.evaluate.instance import Frame
from gicomb.tablegen.evaluate.scopes import Arguments
from gicomb.tablegen.evaluate.world import Scope
from gicomb.tablegen.lookup.evaluation import Time
from gicomb.tablegen.lookup.scoping import Local, expressions
from gicomb.tablegen.syntax.tree import Call, Name, Node, children


class BindingTime(NamedTuple):
    time: Time
    reads_fields: bool
    """Whether a field is among the variables. Those get their values last of all."""


def binding_time(nodes: Iterable[Node], scope: Scope) -> BindingTime:
    """Follows the names in some expressions to the statements that give them values."""
    world, now = scope.world, scope.world.progress.now
    time, reads_fields = (scope.site.top.position, 0), False
    waiting = [(each, scope) for each in nodes]
    followed: set[object] = set()
    for node, scope in waiting:
        waiting += [(each, scope) for each in children(node)]
        if not isinstance(node, Name) or not (local := world.scoping.resolve(node, scope.site)):
            continue
        found = scope.meaning(node)
        if (key := (local, found and found.link)) in followed:
            continue
        followed.add(key)
        if found and not (isinstance(found.link, Frame) and local.name in found.link.preset):
            if local.kind == "parameter" and isinstance(found.link, Arguments):
                time = max(time, (found.link.caller.site.top.position, 0))
            waiting.append((found.node, found.scope))
        elif local.kind == "operator":
            waiting += [(each, scope) for each in _sources(local)]
        elif local.kind == "loop" and local.site.top.kind == "multiclass":
            loop = Scope(world, local.site, scope)
            waiting += [(each, loop) for each in expressions(local.site.entry.tree)]
        elif local.kind == "NAME" and local.site.kind == "multiclass":
            time = max(time, (now[0], 0))
        else:
            time, reads_fields = now, reads_fields or local.kind == "field"
    return BindingTime(min(time, now), reads_fields)


def _sources(variable: Local) -> Iterator[Node]:
    """Gives the operands from which the variable of a bang operator takes its values."""
    assert variable.binding
    nodes = expressions(variable.site.entry.tree)
    for node in nodes:
        nodes += children(node)
        if isinstance(node, Call) and variable.binding.name in node.arguments:
            yield from node.arguments[:-1]
