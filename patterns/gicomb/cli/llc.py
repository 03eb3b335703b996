"""Gives the checks of `gicomb.verify` an llc with the rules built in."""

import os
import weakref
from collections.abc import Collection, Sequence
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import NamedTuple

from gicomb import host
from gicomb.source.files import ERRORS
from gicomb.validate.firings import Failure


class Loaded:
    def __init__(self, llc: "Llc", program: host.Program) -> None:
        self.llc, self.program, self.text = llc, program, program.text

    def run(
        self, only: Collection[int], stop_after: int | None = None
    ) -> Sequence[host.Rewrite] | Failure:
        skip = set(range(len(self.program.functions))).difference(only)
        settings = self.llc.settings._replace(stop_after=stop_after, skip=skip)
        try:
            return host.run(self.llc.plugin, self.program, settings).functions
        except host.RuleFailure as error:
            where = f" in function '{self.program.functions[error.function].name}'"
            message = error.message.replace(where, "")
            return Failure(
                error.code,
                error.function,
                message,
                error.rules,
                error.frame,
                error.instruction,
                error.notes,
                error.detail,
            )


class Llc(NamedTuple):
    plugin: host.Plugin
    flags: Sequence[str]
    settings: host.Settings
    combiner: str = ""
    """The name of its record, which `without` needs."""

    def without(self, rules: Collection[str]) -> "Llc":
        options = (f"-{self.combiner.lower()}-disable-rule={rule}" for rule in rules)
        return self._replace(flags=[*self.flags, *options])

    def read(self, text: str) -> Loaded:
        """Raises `ProgramError`."""
        with NamedTemporaryFile(dir=self.plugin.path.parent, suffix=".mir", delete=False) as file:
            file.write(text.encode("utf-8", ERRORS))
        try:
            loaded = Loaded(self, host.read_program(self.plugin, Path(file.name), self.flags))
        except host.HostError:
            os.unlink(file.name)
            raise
        weakref.finalize(loaded, Path(file.name).unlink, missing_ok=True)
        return loaded

    def load(self, text: str) -> Loaded | None:
        try:
            return self.read(text)
        except host.ProgramError:
            return None
