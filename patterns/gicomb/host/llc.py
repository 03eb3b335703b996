"""Runs one plugin many times on generated MIR, where a rejection or a failure is no error."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import NamedTuple

from gicomb.host.errors import ProgramError, RuleFailure
from gicomb.host.monitor import Settings
from gicomb.host.plugin import Plugin
from gicomb.host.program import Program, names_target, read_mir
from gicomb.host.running import Rewrite, run
from gicomb.mir.function import Block, Function, Module
from gicomb.mir.printer import print_module

_DEFAULT_TRIPLE = "aarch64"
"""This target has the most complete GlobalISel."""


class Llc(NamedTuple):
    """An llc with a combiner loaded. It is plain data, so it can be sent to another process."""

    plugin: Plugin
    flags: Sequence[str]
    settings: Settings
    combiner: str = ""
    """The name of the `GICombiner` record, from which the option that disables rules is named."""

    def without(self, rules: Collection[str]) -> "Llc":
        """Gives an llc that turns these rules off in the programs that it reads."""
        options = (f"-{self.combiner.lower()}-disable-rule={rule}" for rule in rules)
        return self._replace(flags=[*self.flags, *options])

    def read(self, module: Module) -> Program:
        """Raises `ProgramError` if llc rejects the module."""
        return read_mir(self.plugin, print_module(module), "generated.mir", self.flags)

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
