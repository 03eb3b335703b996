"""Checks each function that a run changed, and bisects its firings to find the one at fault."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

import attrs

from gicomb.host import Llc, Program, Rewrite, RuleFailure
from gicomb.mir.flow import ControlFlow
from gicomb.mir.function import Function, Module
from gicomb.mir.printer import print_module
from gicomb.mir.reader import BodyReader
from gicomb.mir.regions import Region, nesting
from gicomb.source.diagnostics import InputError
from gicomb.validate.environment import Environment
from gicomb.validate.firings import read_body
from gicomb.validate.reduce_input import Miscompile, reduce_miscompile
from gicomb.validate.refinement import check_refinement
from gicomb.validate.verdicts import Result
from gicomb.workers import parallel_map

_PARTS = 8
"""A run of firings that is not proved whole is cut into this many, and each is checked in turn."""


class Site(NamedTuple):
    """The firings in one block."""

    block: int
    regions: tuple[Region, ...]
    rules: Counter[str]


class Checked(NamedTuple):
    """The verdict on one function."""

    name: str
    result: Result
    sites: tuple[Site, ...] = ()
    suspects: tuple[str, ...] = ()
    """The rules of the firings that were not proved."""
    miscompile: Miscompile | None = None
    block: int | None = None
    """The block in which the wrong firing was."""


class _Change(NamedTuple):
    """A function that the rules changed."""

    number: int
    """The function's index in its program."""
    rewrite: Rewrite
    properties: dict[str, str]


def check_changes(
    llc: Llc,
    program: Program,
    module: Module,
    rewrites: Sequence[Rewrite],
    environment: Environment,
    jobs: int | None = None,
) -> Iterator[Checked]:
    """Gives a verdict on each changed function, in order. `module` is what `program` reads as."""
    changes = [
        _Change(number, rewrite, module.functions[number].properties)
        for number, rewrite in enumerate(rewrites)
        if rewrite.changed
    ]
    with parallel_map(jobs, len(changes)) as run:
        results = run(_Checker(llc, program, environment).check, changes)
        for change, checked in zip(changes, results, strict=True):
            if checked.miscompile and not checked.miscompile.file:  # It could not be reduced.
                whole = print_module(Module(module.ir, [module.functions[change.number]]))
                checked = checked._replace(miscompile=checked.miscompile._replace(file=whole))
            yield checked


@attrs.define(slots=False)
class _Checker:
    """Checks the functions of one program. Each worker process gets a copy."""

    llc: Llc
    program: Program
    environment: Environment

    @cached_property
    def reader(self) -> BodyReader:
        return BodyReader(self.environment.layout)

    def check(self, change: _Change) -> Checked:
        try:
            history = _History(self, change)
            checked = history.explain(0, len(change.rewrite.firings))
        except InputError as error:
            reason = f"llc's print of it cannot be read: {error.diagnostics[0].message}"
            return Checked(change.rewrite.name, Result("unsupported", reason))
        found = checked.miscompile and reduce_miscompile(
            checked.miscompile, self.llc, self.environment
        )
        return checked._replace(sites=_sites(history.first, change.rewrite), miscompile=found)


class _History:
    """The states of one function. Each but the first and the last takes a run of llc."""

    def __init__(self, checker: _Checker, change: _Change) -> None:
        self.checker, self.number, self.rewrite = checker, change.number, change.rewrite
        self._read = partial(read_body, checker.reader, properties=change.properties)
        self.first, self.last = self._read(self.rewrite.before), self._read(self.rewrite.after)
        self._states: dict[int, Function | None] = {
            len(self.rewrite.firings): self.last,
            0: self.first,
        }

    def state(self, firings: int) -> Function | None:
        """Gives the function after that many firings, or None if it is invalid at that point."""
        if firings not in self._states:
            done = self.checker.llc.run(self.checker.program, [self.number], firings)
            state = None if isinstance(done, RuleFailure) else self._read(done[self.number].after)
            self._states[firings] = state
        return self._states[firings]

    def explain(self, start: int, end: int) -> Checked:
        """Refinement is transitive, so a run of firings is right if each part of it is."""
        name, rules = self.rewrite.name, self.rewrite.firings[start:end]
        before, after = self.state(start), self.state(end) if rules else self.last
        assert before and after
        result = check_refinement(before, after, self.checker.environment)
        if result.verdict == "proved":
            return Checked(name, result)
        whole = Checked(name, result, suspects=tuple(dict.fromkeys(rules)))
        if len(rules) == 1 and result.counterexample:
            miscompile = Miscompile(rules[0], before, after, result.counterexample)
            return whole._replace(miscompile=miscompile, block=self.rewrite.blocks[start])
        cuts = {start + len(rules) * part // _PARTS for part in range(_PARTS + 1)}
        ends = [cut for cut in sorted(cuts) if self.state(cut)]
        if len(ends) <= 2:
            return whole
        doubtful = []
        for part in (self.explain(*each) for each in pairwise(ends)):
            if part.result.verdict == "refuted":
                return part
            doubtful += [part] * (part.result.verdict != "proved")
        suspects = tuple(dict.fromkeys(rule for part in doubtful for rule in part.suspects))
        if result.verdict == "refuted":
            return whole._replace(suspects=suspects or whole.suspects)
        return (
            doubtful[0]._replace(suspects=suspects) if doubtful else Checked(name, Result("proved"))
        )


def _sites(function: Function, rewrite: Rewrite) -> tuple[Site, ...]:
    try:
        regions = nesting(ControlFlow(function))
    except InputError:
        regions = {}
    fired: dict[int, Counter[str]] = {}
    for rule, block in zip(rewrite.firings, rewrite.blocks, strict=True):
        fired.setdefault(block, Counter())[rule] += 1
    return tuple(Site(block, regions.get(block, ()), fired[block]) for block in sorted(fired))
