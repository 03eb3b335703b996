"""Makes the anonymous records that `Class<...>` expressions stand for."""

from collections.abc import Mapping

from gicomb.source.files import Span
from gicomb.tablegen import limits
from gicomb.tablegen.evaluate.convert import Blocked, first_unresolved, unresolved
from gicomb.tablegen.evaluate.instance import Def
from gicomb.tablegen.evaluate.scopes import force
from gicomb.tablegen.evaluate.world import Scope, World
from gicomb.tablegen.lookup.evaluation import Time
from gicomb.tablegen.lookup.layout import Layout
from gicomb.tablegen.syntax.tree import Call, Instance, Member, Node
from gicomb.tablegen.values import INVALID, Dag, Text, Unresolved, Value, items


def instantiate(world: World, node: Instance, scope: Scope) -> Value:
    """Gives the record of a `Class<...>`. Equal arguments give the same record."""
    site = scope.site
    layout = world.classes.instance_layout(site, node)
    if not layout.sound:
        return INVALID
    parent, given, _ = layout.ancestors[node.name.text]
    progress = world.progress
    progress.spend(15, node, site)
    timely, time = progress.timely, progress.now
    values = forms = _arguments(parent, given, scope, time, tentative=False)
    if INVALID in values.values():
        return INVALID
    if world.unresolved and first_unresolved(items(values.values())):
        if progress.operation and progress.operation.waiting is not None:
            progress.operation.waiting.add(node)
        return unresolved(node, scope)
    questions: dict[str, Value] = {}
    if timely != progress.timely:
        # llvm-tblgen makes the record once no variable is left in its arguments, and answers their
        # `!exists` and `!instances` then. It knows the record by the questions, not the answers.
        from gicomb.tablegen.evaluate.binding_time import binding_time

        time = binding_time(given.values(), scope).time
        values = _arguments(parent, given, scope, time, tentative=False)
        forms = _arguments(parent, given, scope, time, tentative=True)
        questions = {name: form for name, form in forms.items() if first_unresolved(form)}
        if questions:
            world.make_instances(parent.name, time)
    key = parent, *[(name, _key(value, node, scope, time)) for name, value in forms.items()]
    key += tuple([value is None for _, value in node.arguments])
    is_dropped = _is_dropped(node, scope, layout)
    record = world.by_arguments.get(key)
    if is_dropped and (record is None or time < record.time):
        progress.drops += 1
        return unresolved(node, scope)
    if record is None:
        record = Def(world.anonymous_name(), node, scope, layout, None)
        record.visible_from = site.top.end
        record.lineage = _lineage(world, site.span(node))
        record.arguments, record.questions = values, questions
        world.by_arguments[key] = world.finder.records[record.name] = record
        world.instances.append(record)
    record.time = min(record.time, time)
    return record


def _is_dropped(node: Instance, scope: Scope, layout: Layout) -> bool:
    """Whether llvm-tblgen never makes the record of this use, where that could be noticed."""
    world, progress = scope.world, scope.world.progress
    if progress.operation is None or world.timed_classes.isdisjoint(layout.ancestors):
        return False
    from gicomb.tablegen.evaluate.stages import is_dropped  # Few classes depend on the time.

    return is_dropped(node, progress.operation)


def _arguments(
    parent: Layout, given: Mapping[str, Node], scope: Scope, time: Time, tentative: bool
) -> dict[str, Value]:
    progress, parameters = scope.world.progress, parent.tree.parameters
    outer = progress.now, progress.tentative
    progress.now, progress.tentative = time, tentative
    try:
        return {name: force(given[name], scope, parameters[name].type)[0] for name in given}
    finally:
        progress.now, progress.tentative = outer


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


def _key(value: Value, node: Node, scope: Scope, time: Time) -> object:
    """Gives a hashable key, which is equal for values that TableGen takes to be the same."""
    if isinstance(value, list):
        scope.world.progress.spend(1 + (len(value) >> 2), node, scope.site)
        return tuple([_key(each, node, scope, time) for each in value])
    if isinstance(value, Dag):
        scope.world.progress.spend(2 + (len(value.args) >> 1), node, scope.site)
        args = [(_key(each.value, node, scope, time), each.name) for each in value.args]
        return Dag, _key(value.operator, node, scope, time), value.operator_name, *args
    if isinstance(value, Unresolved):
        return _question(value, node, scope, time)
    return (Text, value) if isinstance(value, Text) and value.is_code else value


def _question(value: Unresolved, node: Node, scope: Scope, time: Time) -> object:
    """Gives the key of an expression that waits for an `!exists` or an `!instances`."""
    from gicomb.tablegen.evaluate.folding import operands  # Few arguments depend on the time.

    if not isinstance(value, Blocked):
        return Unresolved, value.text
    progress, asked = scope.world.progress, value.node
    now, progress.now = progress.now, time
    try:
        parts = [_key(each, node, scope, time) for each in operands(value)]
    finally:
        progress.now = now
    label = (asked.name, str(asked.type)) if isinstance(asked, Call) else None
    return type(asked), asked.field.text if isinstance(asked, Member) else label, *parts
