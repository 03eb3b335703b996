"""Runs a plugin on a program: once, or many times to get past failures and to replay firings."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gicomb.host.blame import failure_of
from gicomb.host.errors import ProgramError, RuleFailure, SetupError
from gicomb.host.monitor import Settings, monitored
from gicomb.host.not_finite import with_readable_floats
from gicomb.host.plugin import Plugin
from gicomb.host.program import Program, as_valid_yaml, names_target, read_mir
from gicomb.mir.builder import standalone
from gicomb.mir.function import Block, Function, Module
from gicomb.mir.printer import print_module
from gicomb.mir.split import split_functions

DEFAULTS = Settings()
_DEFAULT_TRIPLE = "aarch64"
"""This target has the most complete GlobalISel."""


class Rewrite(NamedTuple):
    """What the rules did to one function. Dead instructions are erased even if no rule fires."""

    name: str
    before: str
    after: str
    firings: tuple[str, ...]
    """The rules, in the order in which they fired."""
    blocks: tuple[int, ...] = ()
    """For each firing, the number of the block that its root was in."""

    @property
    def changed(self) -> bool:
        return self.before != self.after


class Outcome(NamedTuple):
    text: str
    """The whole rewritten file, in a form that llc can read again."""
    functions: tuple[Rewrite, ...]
    messages: str
    """What llc, or the rules' C++, wrote to standard error."""

    @property
    def counts(self) -> Counter[str]:
        """How often each rule fired."""
        return Counter(rule for function in self.functions for rule in function.firings)


def run(plugin: Plugin, program: Program, settings: Settings = DEFAULTS) -> Outcome:
    """Combines every function with the verifier on. Raises `RuleFailure` at the first to fail."""
    if settings.max_iterations and plugin.llvm.major < 19:
        raise SetupError("the combiner of LLVM 18 cannot limit its iterations")
    done = monitored(plugin, program, settings)
    if done.llc.status:
        raise failure_of(plugin, program, settings, done)
    after = split_functions(done.llc.stdout)
    if not len(after) == len(done.firings) == len(program.functions):
        raise ProgramError("llc did not print every function", done.llc.stderr)
    rewrites = tuple(
        Rewrite(old.name, old.body, new.body, tuple(done.firings[n]), tuple(done.blocks[n]))
        for n, (old, new) in enumerate(zip(program.functions, after, strict=True))
    )
    return Outcome(with_readable_floats(as_valid_yaml(done.llc.stdout)), rewrites, done.llc.stderr)


class Llc(NamedTuple):
    """An llc with a combiner loaded. It returns a failure of the rules, and does not raise it."""

    plugin: Plugin
    flags: Sequence[str]
    settings: Settings
    combiner: str = ""
    """The name of the `GICombiner` record, from which the option that disables rules is named."""

    def without(self, rules: Collection[str]) -> "Llc":
        """Gives an llc that turns these rules off in the programs that it reads."""
        return self._replace(flags=[*self.flags, *self.options_without(rules)])

    def options_without(self, rules: Collection[str]) -> list[str]:
        return [f"-{self.combiner.lower()}-disable-rule={rule}" for rule in rules]

    def alone(self, rules: Sequence[str]) -> "Llc":
        """Gives an llc that runs one rule in each function. The last is for all later functions."""
        return self._replace(settings=self.settings._replace(alone=rules))

    def option_for_only(self, rule: str) -> str:
        """Gives the option with which a user has llc run one rule alone."""
        return f"-{self.combiner.lower()}-only-enable-rule={rule}"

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
                yield self.read(standalone(functions, triple)), slice(start, start + len(functions))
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
            return run(self.plugin, program, settings).functions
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
        """Picks a target unless the flags name one. The program shows its triple and layout."""
        empty = Module(None, [Function("f", [Block(0)])])
        if not names_target(self.flags):
            aimed = self._replace(flags=[f"-mtriple={_DEFAULT_TRIPLE}", *self.flags])
            with suppress(ProgramError):  # This llc may have been built without that target.
                return aimed, aimed.read(empty)
        try:
            return self, self.read(empty)
        except ProgramError as error:
            raise ProgramError("llc rejects the triple or the flags", error.detail) from None
