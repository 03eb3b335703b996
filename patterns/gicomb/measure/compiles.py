"""Compiles a unit, or some of its functions, in one of the ways that a measurement compares."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from gicomb.cleanup import scratch_folder
from gicomb.host import Place, ProgramError, Runner, Settings, StockPass
from gicomb.host.assembly import functions_in
from gicomb.host.blame import BAD_RULE_OPTION, endless_rules
from gicomb.host.isolation import in_parts
from gicomb.host.monitor import Log, logged
from gicomb.host.pipeline import GLOBAL_ISEL, fallbacks
from gicomb.host.process import Finished
from gicomb.host.runner import disabling
from gicomb.measure.measurement import Build, Trouble
from gicomb.measure.sizes import Sizes, read_sizes
from gicomb.measure.units import Unit

_SELECTION_DAG = ("-global-isel=false", "-fast-isel=false")
_TIMER = re.compile(r"(?m)([\d.]+) \( *[\d.]+%\) +(?:\d+ +)*([A-Za-z][^(\n]*?)(?: #\d+)?$")
"""This finds the last column of times, which is that of the clock, and the name of the pass."""
_TEXT_PER_SECOND = 20_000
"""The time limit of llc grows by a second for this many characters of IR."""


class Variant(NamedTuple):
    build: Build
    off: tuple[int, ...] = ()
    """The numbers of the rules that are turned off in the build `after`."""


class Failed(NamedTuple):
    trouble: Trouble
    detail: str = ""
    rules: tuple[str, ...] = ()


class Compiled(NamedTuple):
    sizes: Sizes
    failed: dict[str, Failed]
    firings: dict[str, Counter[str]]
    """How often each rule fired in each function. A pass of llc's own does not say."""
    kept: Sequence[str] | None
    """The functions whose code is in the object, unless all are."""
    combiner_seconds: float = 0
    seconds: float = 0


class Compiles(NamedTuple):
    """How code is compiled. A `StockPass` has a place and a worklist of its own."""

    runner: Runner
    flags: Sequence[str] = ()
    """The flags for llc."""
    place: Place = Place()
    settings: Settings = Settings()

    def to_object(
        self,
        unit: Unit,
        variant: Variant,
        only: Sequence[str] | None = None,
        stubs: Collection[str] = (),
        timed: bool = False,
    ) -> Compiled:
        """Compiles all functions or `only` some, and leaves out those on which llc fails.

        `stubs` stay in the module without their code. Raises `ProgramError`.
        """
        with scratch_folder(parent=self.runner.folder) as folder:
            output, times = folder / "output.o", folder / "times.txt"
            flags = ["-filetype=obj", "-o", str(output)]
            flags += ["-time-passes", f"-info-output-file={times}"] * timed
            log, failed = self._run(unit, variant, only, stubs, flags), {}
            if log.llc.status:
                names = [*unit.functions] if only is None else only
                failed = self._failures(unit, variant, names, log.llc, flags)
                times.unlink(missing_ok=True)
                only = [name for name in names if name not in failed]
                log = self._run(unit, variant, only, stubs, flags)
                _require_success(unit, log)
            sizes = read_sizes(self.runner.llvm, output, unit.functions)
            seconds = self._seconds(times) if timed else ()
        fired = {
            name: rules for name, rules in zip(log.functions, log.firings, strict=True) if rules
        }
        failed |= dict.fromkeys(fallbacks(log.llc), Failed("fallback"))
        failed |= {name: Failed("endless", "", endless_rules(fired[name])) for name in log.endless}
        counts = {name: Counter(rules) for name, rules in fired.items()}
        return Compiled(sizes, failed, counts, only, *seconds)

    def to_assembly(
        self, unit: Unit, variant: Variant, only: Sequence[str]
    ) -> dict[str, list[str]]:
        llc = self._run(unit, variant, only, (), ["-o", "-"]).llc
        return {} if llc.status else functions_in(llc.stdout)

    def _failures(
        self, unit: Unit, variant: Variant, names: Sequence[str], first: Finished, flags: list[str]
    ) -> dict[str, Failed]:
        """Finds the functions on which llc crashes or hangs, after a `first` run on all of them."""

        def run(some: Sequence[str]) -> Finished:
            return first if some is names else self._run(unit, variant, some, (), flags).llc

        _require_success(unit, self._run(unit, variant, [], (), flags))
        return {
            part.names[0]: Failed("timeout" if part.llc.timed_out else "crash", part.llc.complaint)
            for part in in_parts(names, run)
            if part.llc.status
        }

    def _run(
        self,
        unit: Unit,
        variant: Variant,
        only: Sequence[str] | None,
        stubs: Collection[str],
        output: Sequence[str],
    ) -> Log:
        flags = [*(_SELECTION_DAG if variant.build == "selection_dag" else GLOBAL_ISEL)]
        environment = {"GICOMB_HOST_GO_ON": "1", "GICOMB_HOST_AT": "", "GICOMB_HOST_REPLACE": ""}
        if variant.build == "after":
            flags += disabling(self.runner, variant.off)
            environment |= self.place.environment(with_rules=True)
        elif isinstance(self.runner, StockPass):
            flags += disabling(self.runner, None)
        text = None if only is None else unit.text.only(only, stubs=stubs)[0]
        length = sum(unit.functions[name] for name in (unit.functions if only is None else only))
        settings = self.settings._replace(timeout=self.settings.timeout + length / _TEXT_PER_SECOND)
        path = unit.path if text is None else "-"
        command = [*self.runner.llc, *self.flags, *flags, *output, "--", str(path)]
        return logged(self.runner, command, settings, environment, text)

    def _seconds(self, report: Path) -> tuple[float, float]:
        """Gives the time of the rules' pass, and that of all passes."""
        text = report.read_text(errors="replace").partition("Pass execution timing report")[2]
        rows = [(name.lower(), float(time)) for time, name in _TIMER.findall(text)]
        total = next((n for n, (name, _) in enumerate(rows) if name == "total"), None)
        if total is None:  # No pass is timed in a module with no code.
            return 0, 0
        is_stock = isinstance(self.runner, StockPass)
        own = self.runner.option_prefix if is_stock else self.runner.pass_name
        return sum(time for name, time in rows[:total] if name == own), rows[total][1]


def _require_success(unit: Unit, log: Log) -> None:
    if log.last_event == "bad-rule-option":
        raise ProgramError(BAD_RULE_OPTION)
    if log.llc.status:
        raise ProgramError(f"llc cannot compile '{unit.name}'", log.llc.complaint)
