"""Makes the anonymous records that `Class<...>` expressions stand for."""

from gicomb.source.files import Span
from gicomb.tablegen import limits
from gicomb.tablegen.evaluate.convert import first_unresolved, unresolved
from gicomb.tablegen.evaluate.instance import Def, Frame
from gicomb.tablegen.evaluate.scopes import force
from gicomb.tablegen.evaluate.world import Scope, World
from gicomb.tablegen.syntax.tree import Instance, Node
from gicomb.tablegen.values import INVALID, Dag, Text, Value, items


def instantiate(world: World, node: Instance, scope: Scope) -> Value:
    """Gives the record of a `Class<...>`. Equal arguments give the same record."""
    site = scope.site
    layout = world.classes.instance_layout(site, node)
    if not layout.sound:
        return INVALID
    parent, given, _ = layout.ancestors[node.name.text]
    world.progress.spend(15, node, site)
    parameters = parent.tree.parameters
    values = {name: force(given[name], scope, parameters[name].type)[0] for name in given}
    if INVALID in values.values():
        return INVALID
    if world.unresolved and first_unresolved(items(values.values())):
        return unresolved(node, scope)
    key = parent, *[(name, _key(value, node, scope)) for name, value in values.items()]
    key += tuple([value is None for _, value in node.arguments])
    record = world.by_arguments.get(key)
    if record is None:
        record = Def(world.anonymous_name(), node, scope, layout, None)
        record.visible_from = site.top.end
        record.lineage = _lineage(world, site.span(node))
        frame = record.frame(parent.name)
        assert isinstance(frame, Frame)
        frame.values.update(values.items())
        world.by_arguments[key] = world.finder.records[record.name] = record
        world.instances.append(record)
    record.time = min(record.time, world.progress.now)
    return record


def _lineage(world: World, span: Span) -> tuple[int, list[int]]:
    """Limits instances that hold instances, since no single field waits for all of them."""
    progress = world.progress
    depth, count = (isinstance(progress.record, Def) and progress.record.lineage) or (0, [0])
    count[0] += 1
    if depth >= limits.DEPTH:
        raise progress.exceeded("the depth of evaluation", limits.DEPTH, span)
    if count[0] > limits.INSTANCES:
        what = "the number of records that one 'Class<...>' makes"
        raise progress.exceeded(what, limits.INSTANCES, span)
    return depth + 1, count


def _key(value: Value, node: Node, scope: Scope) -> object:
    """Gives a hashable key, which is equal for values that TableGen takes to be the same."""
    if isinstance(value, list):
        scope.world.progress.spend(1 + (len(value) >> 2), node, scope.site)
        return tuple([_key(each, node, scope) for each in value])
    if isinstance(value, Dag):
        scope.world.progress.spend(2 + (len(value.args) >> 1), node, scope.site)
        args = [(_key(each.value, node, scope), each.name) for each in value.args]
        return Dag, _key(value.operator, node, scope), value.operator_name, *args
    return (Text, value) if isinstance(value, Text) and value.is_code else value
