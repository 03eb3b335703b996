"""Evaluates everything, in order, as llvm-tblgen does. It drives the same evaluator as a lookup."""

from collections.abc import Callable

from gicomb.source.diagnostics import InputError
from gicomb.tablegen.evaluate.globals import defset
from gicomb.tablegen.evaluate.instance import Def
from gicomb.tablegen.evaluate.typecheck import TypeChecker
from gicomb.tablegen.evaluate.world import World
from gicomb.tablegen.lookup.evaluation import MadeRecord
from gicomb.tablegen.syntax.sites import Site


class Completion:
    """Makes every record, reads every field, and reports every error."""

    def __init__(self, world: World) -> None:
        self._world, self._checker = world, TypeChecker(world)
        self._finished = 0
        for unit in world.statements.units:
            list(world.statements.check(unit, world.progress.checkpoint))

    def run(self) -> None:
        world = self._world
        for site in list(world.statements.program()):
            world.progress.checkpoint()
            self._attempt(site, self._checker.check)
            self._attempt(site, self._run)
            self._finish_instances()
            for record in world.finder.made.get(site, ()):
                self._finish(record)
                self._finish_instances()
        self._checker.report()

    def _attempt(self, site: Site, work: Callable[[Site], None]) -> None:
        world = self._world
        try:
            if world.statements.tree(site) is not None:
                world.progress.request(world.progress.at_statement, site, work, site)
        except InputError as error:
            world.diagnostics.extend(error.diagnostics)

    def _run(self, site: Site) -> None:
        if site.kind not in ("class", "multiclass", "deftype", "let"):
            self._world.finder.run(site)
        if site.kind == "defset":
            defset(self._world, site)

    def _finish_instances(self) -> None:
        instances = self._world.instances
        while self._finished < len(instances) and not self._world.progress.excess:
            self._finished += 1
            self._finish(instances[self._finished - 1])

    def _finish(self, record: MadeRecord) -> None:
        assert isinstance(record, Def)
        if not record.layout.sound:
            return
        for name in record.layout.fields:
            try:
                record.get(name)
            except InputError as error:
                self._world.diagnostics.extend(error.diagnostics)
        self._attempt(record.site, lambda _: record.check())
        record.forget_frames()
