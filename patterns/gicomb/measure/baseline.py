"""One unit, compiled in the three ways that the totals come from."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple, get_args

from gicomb.measure.compiles import Compiled, Compiles, Variant
from gicomb.measure.measurement import Build, SetApart
from gicomb.measure.units import Unit

BUILDS: tuple[Build, ...] = get_args(Build)


class Baseline(NamedTuple):
    unit: Unit
    compiles: Compiles
    """The way to compile this unit again."""
    builds: Mapping[Build, Compiled]

    @property
    def after(self) -> Compiled:
        return self.builds["after"]

    def apart(self) -> dict[str, SetApart]:
        """Gives the functions that any build failed on, since totals must be of the same ones."""
        found: dict[str, SetApart] = {}
        for build in BUILDS:
            for name, (trouble, detail, rules) in self.builds[build].failed.items():
                found.setdefault(
                    name, SetApart(self.unit.name, name, trouble, build, rules, detail)
                )
        return {name: found[name] for name in self.unit.functions if name in found}

    def counted(self) -> list[str]:
        apart = self.apart()
        return [name for name in self.unit.functions if name not in apart]

    @property
    def shares_code(self) -> bool:
        return any(each.sizes.shares_code for each in self.builds.values())

    def without_apart(self) -> "Baseline":
        """Compiles only the functions that count, so that no code is outlined from the others."""
        builds, counted = dict(self.builds), self.counted()
        for build, old in builds.items():
            new = self.compiles.to_object(self.unit, Variant(build), counted)
            builds[build] = old._replace(
                sizes=new.sizes, kept=new.kept, failed=new.failed | old.failed
            )
        return self._replace(builds=builds)

    def firings_by_rule(self) -> dict[str, Counter[str]]:
        """Gives how often each rule fired in each function that counts."""
        found: dict[str, Counter[str]] = {}
        for name in self.counted():
            for rule, count in self.after.firings.get(name, {}).items():
                found.setdefault(rule, Counter())[name] = count
        return found
