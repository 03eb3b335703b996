"""Checks each function that a run changed, and bisects its firings to find the one at fault."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

from gicomb.host import Llc, Program, Rewrite, RuleFailure
from gicomb.mir.flow import ControlFlow
from gicomb.mir.function import Function, Module
from gicomb.mir.printer import print_module
from gicomb.mir.reader import read_body
from gicomb.mir.regions import Region, nesting
from gicomb.source.diagnostics import InputError
from gicomb.validate.environment import Environment
from gicomb.validate.reduce_input import Miscompile, reduce_miscompile
from gicomb.validate.refinement import Result, check_refinement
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


_Change = tuple[int, Rewrite, dict[str, str]]
"""A function's index in its program, what the rules did to it, and its properties."""


def check_changes(
    llc: Llc,
    program: Program,
    module: Module,
    rewrites: Sequence[Rewrite],
    environment: Environment,
    jobs: int | None = None,
) -> Iterator[Checked]:
    """Gives a verdict on each changed function, in order. `module` is what `program` reads as."""
    changes = [(n, r, module.functions[n].properties) for n, r in enumerate(rewrites) if r.changed]
    with parallel_map(jobs, len(changes)) as run:
        results = run(partial(_check, llc, program, environment), changes)
        for (number, _, _), checked in zip(changes, results, strict=True):
            if checked.miscompile and not checked.miscompile.file:  # It could not be reduced.
                whole = print_module(Module(module.ir, [module.functions[number]]))
                checked = checked._replace(miscompile=checked.miscompile._replace(file=whole))
            yield checked


def _check(llc: Llc, program: Program, environment: Environment, change: _Change) -> Checked:
    """Gives the verdict on one function. This runs in a worker process."""
    number, rewrite, properties = change
    environment = environment.of_function(rewrite.name)
    read = cache(partial(read_body, layout=environment.layout, properties=properties))
    last = len(rewrite.firings) or 1  # With no firing, the one step is the removal of dead code.

    @cache
    def state(firings: int) -> Function | None:
        """Gives the function after that many firings, or None if it is invalid at that point."""
        if firings in (0, last):
            return read(rewrite.after if firings else rewrite.before)
        done = llc.run(program, [number], firings)
        return None if isinstance(done, RuleFailure) else read(done[number].after)

    def alone(rule: str) -> Function | None:
        done = llc.alone([rule]).run(program, [number])
        if isinstance(done, RuleFailure) or not done[number].firings:
            return None
        return read(done[number].after)

    try:
        if llc.sees_firings:
            checked = _bisect(rewrite, state, 0, last, environment)
        else:
            checked = _rule_by_rule(rewrite, read, alone, environment)
    except InputError as error:
        reason = f"llc's print of it cannot be read: {error.diagnostics[0].message}"
        return Checked(rewrite.name, Result("unsupported", reason))
    found = checked.miscompile
    if found and environment.keeps_denormals:  # A reduced input has no attributes to flush them.
        found = reduce_miscompile(found, llc, environment)
    return checked._replace(sites=_sites(read(rewrite.before), rewrite), miscompile=found)


def _bisect(
    rewrite: Rewrite,
    state: Callable[[int], Function | None],
    start: int,
    end: int,
    environment: Environment,
) -> Checked:
    """Refinement is transitive, so a run of firings is right if each part of it is."""
    name, rules, before, after = rewrite.name, rewrite.firings[start:end], state(start), state(end)
    assert before and after
    result = check_refinement(before, after, environment)
    if result.verdict == "proved":
        return Checked(name, result)
    whole = Checked(name, result, suspects=tuple(dict.fromkeys(rules)))
    if len(rules) == 1 and result.counterexample:
        miscompile = Miscompile(rules[0], before, after, result.counterexample)
        return whole._replace(miscompile=miscompile, block=rewrite.blocks[start])
    cuts = {start + len(rules) * part // _PARTS for part in range(_PARTS + 1)}
    ends = [cut for cut in sorted(cuts) if state(cut)]
    if len(ends) <= 2:
        return whole
    doubtful = []
    for part in (_bisect(rewrite, state, *each, environment) for each in pairwise(ends)):
        if part.result.verdict == "refuted":
            return part
        doubtful += [part] * (part.result.verdict != "proved")
    suspects = tuple(dict.fromkeys(rule for part in doubtful for rule in part.suspects))
    if result.verdict == "refuted":
        return whole._replace(suspects=suspects or whole.suspects)
    return doubtful[0]._replace(suspects=suspects) if doubtful else Checked(name, Result("proved"))


def _rule_by_rule(
    rewrite: Rewrite,
    read: Callable[[str], Function],
    alone: Callable[[str], Function | None],
    environment: Environment,
) -> Checked:
    """A pass of llc's own cannot be stopped between firings, so each rule is run alone instead."""
    before = read(rewrite.before)
    result = check_refinement(before, read(rewrite.after), environment)
    if result.verdict == "proved":
        return Checked(rewrite.name, result)
    for rule in rewrite.firings if result.counterexample else ():
        after = alone(rule)
        if after and (own := check_refinement(before, after, environment)).counterexample:
            found = Miscompile(rule, before, after, own.counterexample)
            return Checked(rewrite.name, own, suspects=(rule,), miscompile=found)
    return Checked(rewrite.name, result, suspects=rewrite.firings)


def _sites(function: Function, rewrite: Rewrite) -> tuple[Site, ...]:
    if not rewrite.blocks:
        return ()
    try:
        regions = nesting(ControlFlow(function))
    except InputError:
        regions = {}
    fired: dict[int, Counter[str]] = {}
    for rule, block in zip(rewrite.firings, rewrite.blocks, strict=True):
        fired.setdefault(block, Counter())[rule] += 1
    return tuple(Site(block, regions.get(block, ()), fired[block]) for block in sorted(fired))
