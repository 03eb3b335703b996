"""Checks each function that a run changed, and finds the firing that is at fault."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from gicomb.mir.flow import ControlFlow
from gicomb.mir.function import Function, Module
from gicomb.mir.printer import print_module
from gicomb.mir.regions import Region, nesting
from gicomb.source.diagnostics import InputError
from gicomb.validate.environment import Setting
from gicomb.validate.firings import Bodies, Combiner, Failure, Loaded, Rewrite
from gicomb.validate.reduce_input import Miscompile, reduce_miscompile
from gicomb.validate.refinement import check
from gicomb.validate.verdicts import Result
from gicomb.validate.workers import in_parallel

_PARTS = 8
"""A rewrite that is not proved whole is cut into this many runs of firings, and so on."""


class Site(NamedTuple):
    """The firings in one block."""

    block: int
    regions: tuple[Region, ...]
    rules: Counter[str]


class Checked(NamedTuple):
    name: str
    result: Result
    sites: tuple[Site, ...] = ()
    suspects: tuple[str, ...] = ()
    """The rules of the firings that were not proved."""
    miscompile: Miscompile | None = None
    block: int | None = None
    """Where the wrong firing was."""


def survey(
    module: Module,
    loaded: Loaded,
    rewrites: Sequence[Rewrite],
    combiner: Combiner,
    setting: Setting,
    jobs: int | None = None,
) -> Iterator[Checked]:
    """`module` is `loaded`, as read. Gives the changed functions in their order."""
    changed = [index for index, rewrite in enumerate(rewrites) if rewrite.before != rewrite.after]
    job = partial(_check_function, module, loaded, rewrites, combiner, setting, Bodies(setting))
    return in_parallel(job, changed, jobs)


def _check_function(
    module: Module,
    loaded: Loaded,
    rewrites: Sequence[Rewrite],
    combiner: Combiner,
    setting: Setting,
    bodies: Bodies,
    index: int,
) -> Checked:
    history = _History(loaded, index, rewrites[index], module.functions[index], setting, bodies)
    try:
        checked = history.explain(0, len(history.rewrite.firings))
        checked = checked._replace(sites=_sites(history.state(0), history.rewrite))
    except InputError as error:
        reason = f"llc's print of it cannot be read: {error.diagnostics[0].message}"
        return Checked(history.rewrite.name, Result("unsupported", reason))
    if not checked.miscompile:
        return checked
    reduced = reduce_miscompile(checked.miscompile, combiner, setting)
    whole = reduced.file or print_module(Module(module.ir, [module.functions[index]]))
    return checked._replace(miscompile=reduced._replace(file=whole))


class _History:
    """The states of one function. Each but the first and the last takes a run of llc."""

    def __init__(
        self,
        loaded: Loaded,
        index: int,
        rewrite: Rewrite,
        function: Function,
        setting: Setting,
        bodies: Bodies,
    ) -> None:
        self.loaded, self.index, self.rewrite, self.setting = loaded, index, rewrite, setting
        self._read = partial(bodies.read, rewrite.name, properties=function.properties)
        self._states: dict[int, Function | None] = {}
        self._last = self._read(rewrite.after)

    def state(self, firings: int) -> Function | None:
        """None if llc will not print it."""
        if firings not in self._states:
            if not firings:
                self._states[0] = self._read(self.rewrite.before)
            elif firings == len(self.rewrite.firings):
                return self._last
            else:
                done = self.loaded.run([self.index], firings)
                after = None if isinstance(done, Failure) else done[self.index].after
                self._states[firings] = None if after is None else self._read(after)
        return self._states[firings]

    def explain(self, start: int, end: int) -> Checked:
        """Refinement is transitive, so a run of firings is right if each part of it is."""
        name, rules = self.rewrite.name, self.rewrite.firings[start:end]
        before, after = self.state(start), self.state(end) if rules else self._last
        assert before and after
        result = check(before, after, self.setting)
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


def _sites(function: Function | None, rewrite: Rewrite) -> tuple[Site, ...]:
    assert function
    try:
        regions = nesting(ControlFlow(function))
    except InputError:
        regions = {}
    fired: dict[int, Counter[str]] = {}
    for rule, block in zip(rewrite.firings, rewrite.blocks, strict=True):
        fired.setdefault(block, Counter())[rule] += 1
    return tuple(Site(block, regions.get(block, ()), fired[block]) for block in sorted(fired))
