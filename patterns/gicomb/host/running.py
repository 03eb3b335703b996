"""Runs rules on a program: once, or many times to get past failures and to replay firings."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gicomb.host.blame import failure_of
from gicomb.host.errors import ProgramError, RuleFailure
from gicomb.host.monitor import monitored
from gicomb.host.not_finite import with_readable_floats
from gicomb.host.outcome import Outcome, Rewrite
from gicomb.host.pipeline import Pipeline
from gicomb.host.plugin import Plugin
from gicomb.host.program import Program, as_valid_yaml, names_target, read_mir
from gicomb.host.runner import Runner, disabling, rule_numbers
from gicomb.host.settings import DEFAULTS, Settings
from gicomb.host.stock_pass import StockPass
from gicomb.host.subtargets import triple_for
from gicomb.host.trials import Trials
from gicomb.mir.builder import standalone
from gicomb.mir.function import Block, Function, Module
from gicomb.mir.printer import print_module
from gicomb.mir.split import split_functions, triple_of

_DEFAULT_TRIPLE = "aarch64"
"""This target has the most complete GlobalISel."""


def run(plugin: Runner, program: Program, settings: Settings = DEFAULTS) -> Outcome:
    """Combines every function with the verifier on. Raises `RuleFailure` at the first to fail."""
    if isinstance(plugin, Plugin):
        return _run_plugin(plugin, program, settings)
    outcome = Trials(plugin, program, settings.timeout).survey(settings.skip)
    if outcome.failures:
        raise outcome.failures[0]
    return outcome


def survey(plugin: Runner, program: Program, settings: Settings = DEFAULTS) -> Outcome:
    """Like `run`, but goes on after a function that fails, and gives that among the `failures`."""
    if isinstance(plugin, StockPass):
        return Trials(plugin, program, settings.timeout).survey(settings.skip)
    everything, failures = range(len(program.functions)), dict[int, RuleFailure]()
    start = 0  # The functions before this one have been seen to pass, or are among the failures.
    while True:
        skip = {*settings.skip, *failures, *range(start)}
        try:
            outcome = _run_plugin(plugin, program, settings._replace(skip=skip))
        except RuleFailure as failure:
            index = failure.function
            if index in skip:
                raise
            if failure.code == "llc-timeout" and len(skip) + 1 < len(everything):
                others = {*everything} - {index}
                with suppress(RuleFailure):
                    _run_plugin(plugin, program, settings._replace(skip=others))
                    raise _too_slow(settings) from None
            failures[index], start = failure.with_traceback(None), index + 1
            continue
        if not start:
            return outcome._replace(failures=tuple(failures[index] for index in sorted(failures)))
        start = 0


def _too_slow(settings: Settings) -> ProgramError:
    note = "no one function is at fault, so give the whole input a longer time limit"
    return ProgramError(f"llc was stopped after {settings.timeout:g} s", notes=(note,))


def _run_plugin(plugin: Plugin, program: Program, settings: Settings) -> Outcome:
    settings.check(plugin.llvm)
    done = monitored(plugin, program, settings)
    if done.llc.status:
        raise failure_of(plugin, program, settings, done)
    after = split_functions(done.llc.stdout)
    if not len(after) == len(done.firings) == len(program.functions):
        raise ProgramError("llc did not print every function", done.llc.stderr)
    rewrites = tuple(
        Rewrite(old.name, old.body, new.body, (*done.firings[n],), (*done.blocks[n],), new.objects)
        for n, (old, new) in enumerate(zip(program.functions, after, strict=True))
    )
    return Outcome(with_readable_floats(as_valid_yaml(done.llc.stdout)), rewrites, done.llc.stderr)


class Llc(NamedTuple):
    """An llc with a combiner loaded. It returns a failure of the rules, and does not raise it."""

    plugin: Runner
    flags: Sequence[str]
    settings: Settings

    @property
    def sees_firings(self) -> bool:
        """Whether each firing is seen. If not, a rule is only known to fire when it runs alone."""
        return isinstance(self.plugin, Plugin)

    def without(self, rules: Collection[str]) -> "Llc":
        """Gives an llc that turns these rules off in the programs that it reads."""
        return self._replace(flags=[*self.flags, *self.options_without(rules)])

    def options_without(self, rules: Collection[str]) -> list[str]:
        return disabling(self.plugin, rule_numbers(self.plugin, rules))

    def alone(self, rules: Sequence[str]) -> "Llc":
        """Gives an llc that runs one rule in each function. The last is for all later functions."""
        return self._replace(settings=self.settings._replace(alone=rules))

    def option_for_only(self, rule: str) -> str:
        """Gives the option with which a user has llc run one rule alone."""
        # Unless it has assertions, an llc knows its own rules only by their numbers.
        [known_as] = [rule] if self.sees_firings else rule_numbers(self.plugin, [rule])
        return f"-{self.plugin.option_prefix}-only-enable-rule={known_as}"

    def read(self, module: Module, after: str = "none") -> Program:
        """Raises `ProgramError` if llc rejects the module, or if the pass `after` fails on it."""
        flags = [*self.flags, "-x=mir"]
        return read_mir(self.plugin, Path("-"), "generated.mir", flags, print_module(module), after)

    def read_valid(
        self, functions: Sequence[Function], triple: str, start: int = 0
    ) -> Iterator[tuple[Program, slice]]:
        """Gives programs that hold all the functions that llc accepts, each with its part."""
        try:
            if functions:
                program = self.read(standalone(functions, triple))
                yield program, slice(start, start + len(functions))
        except ProgramError:
            if half := len(functions) // 2:
                yield from self.read_valid(functions[:half], triple, start)
                yield from self.read_valid(functions[half:], triple, start + half)

    def run(
        self, program: Program, only: Collection[int], stop_after: int | None = None
    ) -> Sequence[Rewrite] | RuleFailure:
        """Combines the functions whose indices are in `only`. The others come back unchanged."""
        skip = set(range(len(program.functions))).difference(only)
        settings = self.settings._replace(stop_after=stop_after, skip=skip)
        try:
            if isinstance(self.plugin, StockPass):
                return Trials(self.plugin, program, settings.timeout).rewrites(only, settings.alone)
            return _run_plugin(self.plugin, program, settings).functions
        except RuleFailure as failure:
            return failure.with_traceback(None)

    def attempts(
        self, program: Program, only: Collection[int], stop_after: int | None = None
    ) -> Iterator[Sequence[Rewrite] | RuleFailure]:
        """Runs some functions, and after each failure runs them again without the failed one."""
        left = set(only)
        while left:
            yield (done := self.run(program, left, stop_after))
            if not isinstance(done, RuleFailure) or done.function not in left:
                return
            left.remove(done.function)

    def replay(
        self, program: Program, rewrites: Sequence[Rewrite], wanted: Collection[tuple[int, int]]
    ) -> Iterator[tuple[int, str, tuple[str, str]]]:
        """Gives the function's index, the rule, and the bodies before and after, of some firings.

        Each item of `wanted` is a function's index and a position among that function's firings.
        """
        states = {(index, 0): rewrites[index].before for index, _ in wanted}
        states |= {(i, len(rewrites[i].firings)): rewrites[i].after for i, _ in wanted}
        needed = {(i, position + more) for i, position in wanted for more in (0, 1)} - {*states}
        for count in sorted({count for _, count in needed}):
            only = {index for index, each in needed if each == count}
            # llc does not print a state that is invalid until a later firing repairs it.
            for done in self.attempts(program, only, count):
                if isinstance(done, RuleFailure):
                    only.discard(done.function)
                else:
                    states |= {(index, count): done[index].after for index in only}
        for index, position in sorted(wanted):
            if (index, position) in states and (index, position + 1) in states:
                rule = rewrites[index].firings[position]
                yield index, rule, (states[index, position], states[index, position + 1])

    def with_target(self) -> tuple["Llc", Program]:
        """Picks a target unless the flags name one. The program shows its triple and layout.

        For a `StockPass` the flags are made such that llc runs it, or `ProgramError` is raised.
        """
        empty = Module(None, [Function("f", [Block(0)])])
        if isinstance(self.plugin, StockPass):
            triple = None if names_target(self.flags) else triple_for(self.plugin)
            flags = [f"-mtriple={triple}", *self.flags] if triple else self.flags
            sample = self._replace(flags=flags)._sample(empty)
            pipeline = Pipeline.of(self.plugin, flags, triple_of(sample.text))
            return self._replace(flags=pipeline.flags), sample
        if not names_target(self.flags):
            aimed = self._replace(flags=[f"-mtriple={_DEFAULT_TRIPLE}", *self.flags])
            with suppress(ProgramError):  # This llc may have been built without that target.
                return aimed, aimed.read(empty)
        return self, self._sample(empty)

    def _sample(self, empty: Module) -> Program:
        try:
            return self.read(empty)
        except ProgramError as error:
            raise ProgramError("llc rejects the triple or the flags", error.detail) from None
