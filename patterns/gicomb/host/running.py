"""Runs a plugin on a program."""

from collections import Counter
from typing import NamedTuple

from gicomb.host.blame import failure_of
from gicomb.host.errors import ProgramError, SetupError
from gicomb.host.monitor import Settings, monitored
from gicomb.host.plugin import Plugin
from gicomb.host.program import Program
from gicomb.mir.split import split_functions

DEFAULTS = Settings()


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
    """The whole rewritten file."""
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
    return Outcome(done.llc.stdout, rewrites, done.llc.stderr)
