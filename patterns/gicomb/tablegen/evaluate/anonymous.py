"""Makes the anonymous records that `Class<...>` expressions stand for."""

from gicomb.tablegen import limits
from gicomb.tablegen.evaluate.convert import first_unresolved, unresolved
from gicomb.tablegen.evaluate.instance import Def, Frame
from gicomb.tablegen.evaluate.scopes import force
from gicomb.tablegen.evaluate.world import Scope, World
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tree import Instance, Node
from gicomb.tablegen.values import INVALID, Dag, Record, Text, Value, items


class Instances:
    def __init__(self, world: World) -> None:
        self._world = world
        self._by_arguments: dict[object, Def] = {}
        self._lineages: dict[Record | None, tuple[int, list[int]]] = {}
        """For each instance, the length of the chain of instances whose fields led to it, and a
        shared counter of all the instances that the first of that chain has led to."""

    def instantiate(self, node: Instance, scope: Scope) -> Value:
        """Equal arguments give the same record."""
        world, site = self._world, scope.site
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
            return unresolved(site.span(node).text, scope)
        key = parent, *[(name, self._key(value, node, site)) for name, value in values.items()]
        key += tuple([value is None for _, value in node.arguments])
        record = self._by_arguments.get(key)
        if record is None:
            record = Def(world.anonymous_name(), node, scope, layout, None)
            record.visible_from = site.top.end
            self._lineages[record] = self._lineage(node, site)
            frame = record.frame(parent.name)
            assert isinstance(frame, Frame)
            frame.values.update(values.items())
            self._by_arguments[key] = world.finder.records[record.name] = record
            world.instances.append(record)
        record.time = min(record.time, world.progress.now)
        return record

    def _lineage(self, node: Node, site: Site) -> tuple[int, list[int]]:
        """Limits instances that hold instances, since no single field waits for all of them."""
        progress = self._world.progress
        depth, count = self._lineages.get(progress.record) or (0, [0])
        count[0] += 1
        if depth >= limits.DEPTH:
            raise progress.exceeded("the depth of evaluation", limits.DEPTH, site.span(node))
        if count[0] > limits.INSTANCES:
            what = "the number of records that one 'Class<...>' makes"
            raise progress.exceeded(what, limits.INSTANCES, site.span(node))
        return depth + 1, count

    def _key(self, value: Value, node: Node, site: Site) -> object:
        """Gives a hashable key, which is equal for values that TableGen takes to be the same."""
        if isinstance(value, list):
            self._world.progress.spend(1 + (len(value) >> 2), node, site)
            return tuple([self._key(each, node, site) for each in value])
        if isinstance(value, Dag):
            self._world.progress.spend(2 + (len(value.args) >> 1), node, site)
            args = [(self._key(each.value, node, site), each.name) for each in value.args]
            return Dag, self._key(value.operator, node, site), value.operator_name, *args
        return (Text, value) if isinstance(value, Text) and value.is_code else value
