"""A measurement, step by step. The compiles of each step run in parallel."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from heapq import nlargest
from typing import Any, TypeVar

from gicomb.host import Plugin, ProgramError, StockPass
from gicomb.host.pipeline import Pipeline
from gicomb.host.plugin import require_pipeline
from gicomb.host.program import require_loads
from gicomb.measure import examples
from gicomb.measure.baseline import BUILDS, Baseline
from gicomb.measure.compiles import Compiled, Compiles, Variant
from gicomb.measure.effects import Trial, effect_of, rules_at_fault, stock_firings
from gicomb.measure.measurement import Build, Change, Measurement, RuleEffect, SetApart, Skipped
from gicomb.measure.sources import Source
from gicomb.measure.units import Unit, make_unit
from gicomb.workers import parallel_map

R = TypeVar("R")

_MOST_LOSSES = 10
_TEXT_PER_SEARCH = 2_000_000
"""The rules of llc's own pass are told apart in pieces of a unit with about this much IR."""


def measure(
    compiles: Compiles,
    sources: Sequence[Source],
    *,
    triple: str | None = None,
    clang_flags: Sequence[str] = (),
    with_examples: bool = False,
    jobs: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Measurement:
    """Raises `HostError` if the tools are unfit, or if a file that was named cannot be compiled."""
    if isinstance(compiles.runner, Plugin):
        require_pipeline(compiles.runner.llvm)
        require_loads(compiles.runner)
        compiles.settings.check(compiles.runner.llvm)
    if triple:
        compiles = compiles._replace(flags=[f"-mtriple={triple}", *compiles.flags])
    with parallel_map(jobs, len(BUILDS) * len(sources)) as run:
        pool = _Pool(run, progress)
        baselines, skipped = _baselines(pool, compiles, sources, triple, clang_flags)
        if isinstance(compiles.runner, StockPass):
            _find_firings(pool, baselines)
        effects = _effects(pool, compiles, baselines)
        measured = _totals(compiles, baselines, effects, _set_apart(pool, baselines), skipped)
        if with_examples:
            wanted = examples.comparisons(measured, {each.unit.name: each for each in baselines})
            diffs = pool.map(examples.compare, [(each,) for each in wanted])
            measured = examples.with_diffs(measured, [*zip(wanted, diffs, strict=True)])
    return measured


class _Pool:
    """Runs the jobs of each step, and counts them for the progress bar."""

    def __init__(
        self, run: Callable[..., Iterator[Any]], progress: Callable[[int, int], None] | None
    ) -> None:
        self._run, self._progress, self._done = run, progress, 0

    def map(
        self, job: Callable[..., R], items: Sequence[tuple[Any, ...]], later: int = 0
    ) -> list[R]:
        """`later` is how many jobs are known to follow these."""
        results, total = [], self._done + len(items) + later
        for result in self._run(partial(_call, job), items):
            results.append(result)
            self._done += 1
            if self._progress:
                self._progress(self._done, total)
        return results


def _call(job: Callable[..., R], arguments: tuple[Any, ...]) -> R:
    return job(*arguments)


def _baselines(
    pool: _Pool,
    compiles: Compiles,
    sources: Sequence[Source],
    triple: str | None,
    clang_flags: Sequence[str],
) -> tuple[list[Baseline], list[Skipped]]:
    errors: dict[str, ProgramError] = {}
    units = []
    items = [(compiles, source, triple, clang_flags) for source in sources]
    for source, made in zip(sources, pool.map(_unit, items, len(BUILDS) * len(items)), strict=True):
        if isinstance(made, ProgramError):
            errors[source.name] = _unless_named(source, made)
        else:
            units.append((source, *made))
    # The largest units go first, so that no core is left with one of them at the end.
    by_size = sorted(units, key=lambda each: -sum(each[1].functions.values()))
    jobs = [(way, unit, build) for _, unit, way in by_size for build in BUILDS]
    built = dict(zip(((u.name, b) for _, u, b in jobs), pool.map(_build, jobs), strict=True))
    baselines = []
    for source, unit, way in units:
        builds: dict[Build, Compiled] = {}
        for build in BUILDS:
            if isinstance(done := built[unit.name, build], ProgramError):
                errors[source.name] = _unless_named(source, done)
            else:
                builds[build] = done
        if source.name not in errors:
            baselines.append(Baseline(unit, way, builds))
    if errors and not baselines:
        raise next(iter(errors.values()))
    mixed = [(each,) for each in baselines if each.distorted()]
    again = {each.unit.name: each for each in pool.map(Baseline.without_apart, mixed)}
    baselines = [again.get(each.unit.name, each) for each in baselines]
    return baselines, [Skipped(name, error.message, error.detail) for name, error in errors.items()]


def _unless_named(source: Source, error: ProgramError) -> ProgramError:
    if source.is_named:
        raise error
    return error


def _unit(
    compiles: Compiles, source: Source, triple: str | None, clang_flags: Sequence[str]
) -> tuple[Unit, Compiles] | ProgramError:
    runner = compiles.runner
    try:
        unit = make_unit(source, runner.llvm, triple, clang_flags, runner.folder)
        pipeline = Pipeline.of(runner, compiles.flags, unit.triple)
        if isinstance(runner, Plugin):
            pipeline.last_pass(compiles.place.point)
    except ProgramError as error:
        return error
    return unit, compiles._replace(flags=pipeline.flags)


def _build(compiles: Compiles, unit: Unit, build: Build) -> Compiled | ProgramError:
    try:
        return compiles.to_object(unit, Variant(build), timed=build == "after")
    except ProgramError as error:
        return error


def _find_firings(pool: _Pool, baselines: Sequence[Baseline]) -> None:
    pieces = [(each, names) for each in baselines for names in _pieces(each)]
    found = pool.map(stock_firings, [(each.compiles, each.unit, names) for each, names in pieces])
    for (each, _), firings in zip(pieces, found, strict=True):
        each.after.firings.update(firings)


def _pieces(baseline: Baseline) -> Iterable[list[str]]:
    pieces, length = defaultdict(list), 0
    for name in baseline.counted():
        pieces[length // _TEXT_PER_SEARCH].append(name)
        length += baseline.unit.functions[name]
    return pieces.values()


def _effects(pool: _Pool, compiles: Compiles, baselines: Sequence[Baseline]) -> list[RuleEffect]:
    trials = []
    for each in baselines:
        sizes, kept, apart = each.after.sizes, each.after.kept, frozenset(each.apart())
        trials += [
            (Trial(each.compiles, each.unit, sizes, rule, firings, apart, kept),)
            for rule, firings in each.firings_by_rule().items()
        ]
    by_rule: dict[str, list[RuleEffect]] = {rule: [] for rule in compiles.runner.rule_names}
    for effect in pool.map(effect_of, trials):
        by_rule[effect.rule].append(effect)
    return [
        RuleEffect(
            rule,
            sum(part.fired for part in parts),
            sum(part.bytes for part in parts),
            sorted((c for part in parts for c in part.changes), key=lambda c: (c.bytes, c.size)),
            sum(part.needed_by for part in parts),
        )
        for rule, parts in by_rule.items()
    ]


def _set_apart(pool: _Pool, baselines: Sequence[Baseline]) -> list[SetApart]:
    apart = [[*each.apart().values()] for each in baselines]
    jobs = [
        (each.compiles, each.unit, troubles)
        for each, found in zip(baselines, apart, strict=True)
        if (
            troubles := {f.function: f.trouble for f in found if f.build == "after" and not f.rules}
        )
    ]
    blamed = {
        (unit.name, name): (rule,)
        for (_, unit, _), rules in zip(jobs, pool.map(rules_at_fault, jobs), strict=True)
        for name, rule in rules.items()
    }
    return [
        one._replace(rules=blamed.get((one.input, one.function), one.rules))
        for found in apart
        for one in found
    ]


def _totals(
    compiles: Compiles,
    baselines: Sequence[Baseline],
    effects: Sequence[RuleEffect],
    apart: Sequence[SetApart],
    skipped: Sequence[Skipped],
) -> Measurement:
    before, after, selection_dag = (
        sum(each.builds[build].sizes.without(each.apart()) for each in baselines)
        for build in BUILDS
    )
    seen = {rule for each in baselines for rules in each.after.firings.values() for rule in rules}
    seen.update(rule for each in apart if each.build == "after" for rule in each.rules)
    losses = (change for each in baselines for change in _losses(each) if change.bytes > 0)
    return Measurement(
        before,
        after,
        selection_dag,
        combiner_seconds=sum(each.after.combiner_seconds for each in baselines),
        compile_seconds=sum(each.after.seconds for each in baselines),
        inputs=len(baselines),
        functions=sum(len(each.counted()) for each in baselines),
        rules=effects,
        never_fired=[effect.rule for effect in effects if effect.rule not in seen],
        losses=nlargest(_MOST_LOSSES, losses, key=lambda change: change.bytes),
        apart=apart,
        skipped=skipped,
        counts_firings=isinstance(compiles.runner, Plugin),
    )


def _losses(baseline: Baseline) -> Iterator[Change]:
    ours, theirs = baseline.after.sizes.functions, baseline.builds["selection_dag"].sizes.functions
    for name in baseline.counted():
        size = ours.get(name, 0)
        yield Change(baseline.unit.name, name, size - theirs.get(name, 0), size)
