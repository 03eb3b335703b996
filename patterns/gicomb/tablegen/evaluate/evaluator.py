"""Joins the parts of the evaluator."""

from collections.abc import Callable
from functools import cached_property

from gicomb.tablegen.evaluate import anonymous, globals
from gicomb.tablegen.evaluate.expand import Expansion
from gicomb.tablegen.evaluate.world import Scope, World
from gicomb.tablegen.lookup.evaluation import END
from gicomb.tablegen.syntax.sites import Site
from gicomb.tablegen.syntax.tree import Call
from gicomb.tablegen.values import Value


class Evaluator(World):
    global_value = globals.value
    instantiate = anonymous.instantiate

    def run(self, site: Site) -> None:
        self.progress.at_statement(site, Expansion(self, site).run)

    def complete(self, before: int = END) -> None:
        self._advance(before)

    def call(self, node: Call, scope: Scope) -> Value:
        return self._call(node, scope)

    @cached_property
    def _call(self) -> Callable[[Call, Scope], Value]:
        from gicomb.tablegen.evaluate.special_forms import call  # Many combiners use no operator.

        return call

    @cached_property
    def _advance(self) -> Callable[[int], None]:
        from gicomb.tablegen.evaluate.complete import Completion  # A compilation seldom needs it.

        return Completion(self).advance
