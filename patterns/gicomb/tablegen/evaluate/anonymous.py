"""Records with no name of their own."""

from __future__ import annotations

from itertools import count
from typing import TYPE_CHECKING

from gicomb.tablegen import limits
from gicomb.tablegen.evaluate.convert import first_unresolved, unresolved
from gicomb.tablegen.evaluate.instance import Def
from gicomb.tablegen.evaluate.scopes import Arguments, Frame, Scope
from gicomb.tablegen.lookup.layout import Layout, lay_out_instance
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tree import Instance, Node
from gicomb.tablegen.values import INVALID, Dag, Text, Value, items

if TYPE_CHECKING:
    from gicomb.tablegen.evaluate.world import World

PREFIX = "anonymous_"


class Anonymous:
    def __init__(self, world: World) -> None:
        self._world = world
        self.instances: list[Def] = []
        """Those that `Class<...>` expressions have made so far."""
        self._by_arguments: dict[object, Def] = {}
        self._layouts: dict[tuple[Site, Node], Layout] = {}
        self._numbers = count()
        self._stems: dict[Site, str] = {}

    def stem(self, site: Site) -> str:
        """The name that a statement with none takes. A loop does not change it."""
        if site not in self._stems:
            self._stems[site] = self._new_name()
        return self._stems[site]

    def name(self, site: Site) -> str:
        """For one more record of a `def`."""
        name = self.stem(site)
        return self._new_name() if name in self._world.finder.records else name

    def _new_name(self) -> str:
        return f"{PREFIX}{next(self._numbers)}"

    def instantiate(self, node: Instance, scope: Scope) -> Value:
        """The record that `Class<...>` stands for. Equal arguments give the same one."""
        world, site = self._world, scope.site
        layout = self._layouts.get((site, node))
        if layout is None:
            layout = self._layouts[site, node] = lay_out_instance(world, site, node)
        if not layout.sound:
            return INVALID
        parent, given, _ = layout.ancestors[node.name.text]
        world.effort.spend(15, node, site)
        arguments = Arguments(parent.site, None, parent.tree, given, scope, "")
        values = {name: arguments.argument(name) for name in given}
        if INVALID in values.values():
            return INVALID
        if world.unresolved and first_unresolved(items(values.values())):
            return unresolved(site.span(node).text, scope)
        key = parent, *[(name, self._key(value, node, site)) for name, value in values.items()]
        key += tuple([value is None for _, value in node.arguments])
        record = self._by_arguments.get(key)
        if record is None:
            record = Def(self._new_name(), node, scope, (layout, layout), None, world.effort.now)
            record.anonymous, record.lineage = True, self._lineage(node, site)
            frame = record.frame(parent.name)
            assert isinstance(frame, Frame)
            frame.values.update(values.items())
            self._by_arguments[key] = world.finder.records[record.name] = record
            self.instances.append(record)
        record.time = min(record.time, world.effort.now)
        return record

    def _lineage(self, node: Node, site: Site) -> tuple[int, list[int]]:
        """Bounds the records that hold records, which no one field has to wait for."""
        effort = self._world.effort
        depth, count = (effort.record and effort.record.lineage) or (0, [0])
        count[0] += 1
        if depth >= limits.DEPTH:
            raise effort.exceeded("the depth of evaluation", limits.DEPTH, site.span(node))
        if count[0] > limits.INSTANCES:
            what = "the number of records that one 'Class<...>' makes"
            raise effort.exceeded(what, limits.INSTANCES, site.span(node))
        return depth + 1, count

    def _key(self, value: Value, node: Node, site: Site) -> object:
        """Equal for values that TableGen takes to be the same."""
        if isinstance(value, list):
            self._world.effort.spend(1 + (len(value) >> 2), node, site)
            return tuple([self._key(each, node, site) for each in value])
        if isinstance(value, Dag):
            self._world.effort.spend(2 + (len(value.args) >> 1), node, site)
            args = [(self._key(each.value, node, site), each.name) for each in value.args]
            return Dag, self._key(value.operator, node, site), value.operator_name, *args
        return (Text, value) if isinstance(value, Text) and value.is_code else value
