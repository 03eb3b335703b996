"""Runs one set of rules on programs."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import TypeAlias

from gicomb import host
from gicomb.host import Llc, Plugin, Program, Rewrite, RuleFailure, Settings
from gicomb.host.isolation import SECONDS_FOR_ONE, first_at_fault
from gicomb.host.monitor import monitored
from gicomb.host.trace import State, trace

Result: TypeAlias = Rewrite | RuleFailure | None
"""What rules did to a function. None is for one that was left out."""

_MOST_FAILURES = 2
"""The rest of a family of functions is left out after this many have failed, or one has hung."""
_MOST_SECONDS = 10
"""Made-up functions are small, so llc is taken to hang on them after this long."""


class Side:
    """`plugin` must have been built with `traced=True`."""

    def __init__(self, plugin: Plugin, settings: Settings) -> None:
        self.plugin, self.settings = plugin, settings
        self._culprits: dict[object, tuple[str, ...]] = {}

    def llc(self, flags: Sequence[str]) -> Llc:
        return Llc(self.plugin, flags, self.settings)

    def run(self, program: Program) -> list[Result]:
        """Gives a result for every function."""
        outcome = host.survey(self.plugin, program, self.settings)
        failures: dict[int, Result] = {failure.function: failure for failure in outcome.failures}
        return [failures.get(index, each) for index, each in enumerate(outcome.functions)]

    def sample(self, program: Program, families: Sequence[str]) -> list[Result]:
        """Runs made-up functions. Those of one family tend to fail alike, and failures are slow."""
        seconds = min(self.settings.timeout, _MOST_SECONDS)
        llc = Llc(self.plugin, program.flags, self.settings._replace(timeout=seconds))
        left, counts = set(range(len(families))), Counter[str]()
        failures: dict[int, Result] = {}
        while isinstance(done := llc.run(program, left), RuleFailure):
            if (index := done.function) not in left:
                raise done
            is_hang = done.code == "llc-timeout"
            if is_hang and not isinstance(llc.run(program, [index]), RuleFailure):
                # The limit was for all the functions together, and they were too many.
                left = {earlier for earlier in left if earlier < index}
                continue
            failures[index] = done
            left.remove(index)
            counts[family := families[index]] += 1
            if counts[family] >= _MOST_FAILURES or is_hang:
                left -= {later for later in left if later > index and families[later] == family}
        return [each if index in left else failures.get(index) for index, each in enumerate(done)]

    def trace(self, program: Program, only: Collection[int]) -> dict[int, list[State]]:
        return trace(self.plugin, program, self.settings, only) if only else {}

    def culprits(self, program: Program, failure: RuleFailure) -> tuple[str, ...]:
        """Gives the rules at fault. The one that crashed or hung is found by turning others off."""
        if failure.rules:
            return failure.rules
        if not failure.frame or failure.symptom not in self._culprits:
            rules, others = self.plugin.rule_names, set(range(len(program.functions)))
            seconds = min(self.settings.timeout, SECONDS_FOR_ONE)
            settings = self.settings._replace(skip=others - {failure.function}, timeout=seconds)

            def fails_with(some: Sequence[str]) -> int:
                flags = tuple(self.llc(program.flags).without(rules[len(some) :]).flags)
                return monitored(self.plugin, program._replace(flags=flags), settings).llc.status

            rule = first_at_fault(rules, fails_with)
            self._culprits[failure.symptom] = (rule,) if rule else ()
        return self._culprits[failure.symptom]
