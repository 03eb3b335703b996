"""Joins the parts of the evaluator."""

from collections.abc import Callable
from functools import cache, cached_property

from gicomb.tablegen.evaluate import anonymous, globals
from gicomb.tablegen.evaluate.expand import Expansion
from gicomb.tablegen.evaluate.world import Scope, World
from gicomb.tablegen.lookup.evaluation import Time
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tree import Call
from gicomb.tablegen.values import Value


class Evaluator(World):
    global_value = globals.value
    instantiate = anonymous.instantiate

    def run(self, site: Site) -> None:
        self.progress.at_statement(site, Expansion(self, site).run)

    def make_instances(self, class_name: str, now: Time) -> None:
        self._first_uses(class_name)(now)

    def call(self, node: Call, scope: Scope) -> Value:
        return self.progress.operating(self._call, node, scope)

    @cached_property
    def _call(self) -> Callable[[Call, Scope], Value]:
        from gicomb.tablegen.evaluate.special_forms import call  # Many combiners use no operator.

        return call

    @cached_property
    def _first_uses(self) -> Callable[[str], Callable[[Time], None]]:
        from gicomb.tablegen.evaluate.first_uses import FirstUses  # Few classes depend on the time.

        return cache(lambda class_name: FirstUses(self, class_name).advance)
