"""Runs the functions of a test in llc, in the ways that tell whether the test will hold."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeAlias

import attrs

from gicomb import host
from gicomb.export.cases.case import Case
from gicomb.export.mir_test.check_lines import with_variables
from gicomb.export.mir_test.layout import module_of
from gicomb.export.mir_test.passes import Pass
from gicomb.host import Llc, Outcome, Program, ProgramError, Rewrite, RuleFailure, StockPass
from gicomb.host.runner import disabling
from gicomb.host.stages import STAGES
from gicomb.host.toolchain import RELEASES
from gicomb.host.trials import Trials
from gicomb.mir.builder import properties
from gicomb.mir.function import Function
from gicomb.mir.split import split_functions

Result: TypeAlias = Rewrite | RuleFailure | None
"""What rules did to a function. None is for one that llc does not accept."""


class Together(NamedTuple):
    results: list[Rewrite | RuleFailure]
    disturbed: set[str]
    """The functions that the pass changes by C++ of its own, which no option turns off."""


class Runs(NamedTuple):
    """Runs cases as `target` will: in that pass itself, or in a plugin that stands for it."""

    llc: Llc
    target: Pass

    def staged(self, case: Case) -> Function:
        """Gives a case's function with the property that the pass requires of its input."""
        if self.target.point == "before-legalizer":
            return case.function
        marks = properties(STAGES["after-legalizer"].mark)
        return attrs.evolve(case.function, properties=case.function.properties | marks)

    def ask(self, cases: Sequence[Case]) -> list[bool | None]:
        """Says of each case whether its rule fires, or gives None if llc fails on it."""
        results = zip(cases, self.alone(cases), strict=True)
        return [c.rule in r.firings if isinstance(r, Rewrite) else None for c, r in results]

    def alone(self, cases: Sequence[Case]) -> list[Result]:
        """Runs each case with only its own rule."""
        results: list[Result] = [None] * len(cases)
        for program, part in self._programs(cases):
            llc = self.llc.alone([case.rule for case in cases[part]])
            if isinstance(llc.plugin, StockPass):
                results[part] = _one_by_one(llc, program)
            else:
                results[part] = _results(host.survey(llc.plugin, program, llc.settings))
        return results

    def together(self, cases: Sequence[Case], rules: Sequence[str]) -> Together:
        """Runs cases that llc accepts, with these rules of a plugin, or with all of a pass's."""
        runner, settings = self.llc.plugin, self.llc.settings
        if not cases:
            return Together([], set())
        if isinstance(runner, StockPass):
            return Together(_results(host.survey(runner, self._read(cases), settings)), set())
        program = self._read(cases)
        others = self.llc.options_without({*runner.rule_names}.difference(rules))
        outcome = host.survey(runner, program._replace(flags=(*program.flags, *others)), settings)
        disturbed = self._disturbed(program, outcome) if self.target.is_in_llc else set()
        return Together(_results(outcome), disturbed)

    def _disturbed(self, program: Program, outcome: Outcome) -> set[str]:
        """With no rules, the pass must do as the plugin does, to the inputs and the results."""
        plugin, settings, target = self.llc.plugin, self.llc.settings, self.target
        stock = StockPass(plugin.llvm, target.name, target.option_prefix, (), (), plugin.folder)
        no_rules = (*program.flags, *disabling(plugin, None))
        text = outcome.text
        results = program._replace(text=text, stdin=text, functions=split_functions(text))
        found = set()
        for given in program, results:
            expected = host.run(plugin, given._replace(flags=no_rules), settings)
            names = [each.name for each in expected.functions]
            bodies = Trials(stock, given, settings.timeout).bodies(names, None)
            found |= {f.name for f in expected.functions if not are_alike(f.after, bodies[f.name])}
        return found

    def _read(self, cases: Sequence[Case]) -> Program:
        return self.llc.read(module_of([*map(self.staged, cases)], self.target.triple))

    def _programs(self, cases: Sequence[Case]) -> Iterator[tuple[Program, slice]]:
        with suppress(ProgramError):
            if cases:
                return iter([(self._read(cases), slice(len(cases)))])
        return self.llc.read_valid([*map(self.staged, cases)], self.target.triple)


def are_alike(body: str, other: str | None) -> bool:
    """Whether two bodies differ only in the numbers of their registers."""
    if other is None or body == other:
        return other is not None
    return with_variables(body, RELEASES[-1]) == with_variables(other, RELEASES[-1])


def _results(outcome: Outcome) -> list[Rewrite | RuleFailure]:
    failures = {failure.function: failure for failure in outcome.failures}
    return [failures.get(index, each) for index, each in enumerate(outcome.functions)]


def _one_by_one(llc: Llc, program: Program) -> list[Result]:
    """Runs a pass of llc's own, which stops at each function that fails."""
    results: dict[int, Result] = {}
    indices = range(len(program.functions))
    for done in llc.attempts(program, indices):
        if isinstance(done, RuleFailure):
            results[done.function] = done
        else:
            results = dict(enumerate(done)) | results
    return [results.get(index) for index in indices]
