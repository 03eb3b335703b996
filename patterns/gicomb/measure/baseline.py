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
                # A fallback without the rules does not excuse a loop or a crash with them.
                is_worse = build == "after" and trouble != "fallback"
                if name not in found or (is_worse and found[name].trouble == "fallback"):
                    found[name] = SetApart(self.unit.name, name, trouble, build, rules, detail)
        return {name: found[name] for name in self.unit.functions if name in found}

    def counted(self) -> list[str]:
        apart = self.apart()
        return [name for name in self.unit.functions if name not in apart]

    def distorted(self) -> list[Build]:
        """Gives the builds whose figures cannot be freed of the functions apart by subtraction.

        Code may have been outlined from those functions, and rules that loop take time.
        """
        if any(each.sizes.shares_code for each in self.builds.values()) and self.apart():
            return list(BUILDS)
        return ["after"] if any(f.trouble == "endless" for f in self.after.failed.values()) else []

    def without_apart(self) -> "Baseline":
        """Makes those builds again, from only the functions that count."""
        builds, distorted = dict(self.builds), self.distorted()
        for build in distorted:
            old, timed = builds[build], build == "after"
            new = self.compiles.to_object(self.unit, Variant(build), self.counted(), timed=timed)
            if len(distorted) < len(BUILDS):  # Sizes that are compared must be of one module.
                new = new._replace(sizes=old.sizes, kept=old.kept)
            builds[build] = new._replace(failed=new.failed | old.failed, firings=old.firings)
        return self._replace(builds=builds)

    def firings_by_rule(self) -> dict[str, Counter[str]]:
        """Gives how often each rule fired in each function that counts."""
        found: dict[str, Counter[str]] = {}
        for name in self.counted():
            for rule, count in self.after.firings.get(name, {}).items():
                found.setdefault(rule, Counter())[name] = count
        return found
