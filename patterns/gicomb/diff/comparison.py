"""Runs two sets of rules on one program, and finds the cause of each function that differs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gicomb.diff.likeness import Level, first_difference
from gicomb.diff.parting import Parting, Run, find_parting
from gicomb.diff.results import Cause, Verdict, Way
from gicomb.diff.side import Result, Side
from gicomb.host import Program, Rewrite, RuleFailure
from gicomb.mir.function import Module
from gicomb.mir.reader import read_body, read_module
from gicomb.source.diagnostics import InputError
from gicomb.source.files import SourceFile
from gicomb.validate.environment import Environment

_WAYS: dict[Level, Way] = {
    Level.CODE: "code",
    Level.FLAGS: "flags",
    Level.CONSTANTS: "constants",
    Level.ORDER: "order",
}
_NEARLY_SAME: dict[Way, Verdict] = {"constants": "constants", "order": "order"}


class Difference(NamedTuple):
    function: int
    """The function's index in its program."""
    cause: Cause
    parting: Parting


class Compared(NamedTuple):
    """What both sides did to one program."""

    name: str | None
    """The name of a given input, or None for generated functions."""
    program: Program
    old: Sequence[Result]
    new: Sequence[Result]
    verdicts: Counter[Verdict]
    differences: Sequence[Difference]


class Pair(NamedTuple):
    old: Side
    new: Side
    alike: Mapping[str, str]
    """The new name of each old rule whose lowered form has not changed."""
    pure: frozenset[str]
    """The opcodes that have no side effect."""

    def compare(
        self, name: str | None, program: Program, families: Sequence[str] | None = None
    ) -> Compared:
        """For made-up functions, `families` says which are alike: see `Side.sample`."""
        old, new = (
            side.run(program) if families is None else side.sample(program, families)
            for side in (self.old, self.new)
        )
        environment, verdicts = self.environment(program), Counter[Verdict]()
        differences, parted = [], dict[int, tuple[Rewrite, Rewrite, Level]]()
        for index, (first, second) in enumerate(zip(old, new, strict=True)):
            if first is None or second is None or program.functions[index].has_failed:
                continue
            if isinstance(first, RuleFailure) and isinstance(second, RuleFailure):
                verdicts["both-fail"] += 1
            elif isinstance(first, RuleFailure):
                cause = Cause("old-fails", self.old.culprits(program, first), (), first.code)
                differences.append(Difference(index, cause, Parting(None, None)))
            elif isinstance(second, RuleFailure):
                cause = Cause("new-fails", (), self.new.culprits(program, second), second.code)
                differences.append(Difference(index, cause, Parting(None, None)))
            elif (level := _level(first, second, environment)) is None:
                verdicts["same"] += 1
            else:
                parted[index] = first, second, level

        old_states, new_states = self.old.trace(program, parted), self.new.trace(program, parted)
        for index, (first, second, level) in parted.items():
            runs = Run(first.firings, old_states[index]), Run(second.firings, new_states[index])
            parting = find_parting(*runs, level, self.alike)
            differences.append(Difference(index, self._cause(*runs, parting, level), parting))
        verdicts.update(_NEARLY_SAME.get(each.cause.way, "different") for each in differences)
        return Compared(name, program, old, new, verdicts, sorted(differences))

    def environment(self, program: Program) -> Environment:
        module = head_of(program)
        return Environment(module.layout, module.triple, self.pure)

    def _cause(self, old: Run, new: Run, parting: Parting, level: Level) -> Cause:
        old_rules = () if parting.old is None else (old.firings[parting.old],)
        new_rules = () if parting.new is None else (new.firings[parting.new],)
        way = _WAYS[level]
        if level is Level.CODE and len(old_rules) != len(new_rules):
            way = "only-old" if old_rules else "only-new"
        return Cause(way, old_rules, new_rules)


def head_of(program: Program, documents: str = "") -> Module:
    """Reads a program's IR, with only the functions whose text is given."""
    head = program.text.partition("\n---\n")[0]
    return read_module(SourceFile("llc's output", f"{head}\n{documents}"))


def _level(old: Rewrite, new: Rewrite, environment: Environment) -> Level | None:
    if old.objects != new.objects:
        return Level.CODE
    if old.after == new.after:
        return None
    try:
        before, after = (read_body(each.after, environment.layout, {}) for each in (old, new))
    except InputError:  # Nothing shows that the two texts mean the same.
        return Level.CODE
    return first_difference(before, after, environment.pure)
