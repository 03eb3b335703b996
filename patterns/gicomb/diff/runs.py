"""Builds two sets of rules, and compares them in llc on given and generated inputs."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path

from gicomb import host
from gicomb.cleanup import scratch_folder
from gicomb.compare.rule_changes import RuleChange, RuleChanges
from gicomb.diff.comparison import Compared, Pair
from gicomb.diff.generated import compare_generated, default_count
from gicomb.diff.inputs import compare_input, find_inputs, llc_flags
from gicomb.diff.kinds import kinds_of, ranked_cases, verdicts_of
from gicomb.diff.options import RunOptions
from gicomb.diff.results import Chosen, Runs
from gicomb.diff.rule_sets import RuleSet
from gicomb.diff.side import Side
from gicomb.host.program import require_loads
from gicomb.mir.function import Module
from gicomb.source.files import read_text
from gicomb.validate.environment import Environment
from gicomb.workers import parallel_map


def run_both(
    sets: tuple[RuleSet, RuleSet],
    changes: RuleChanges,
    chosen: Chosen | None,
    llvm: host.Llvm,
    options: RunOptions,
) -> Runs:
    """Generates inputs for the `chosen` rules, or else for those that differ."""
    sources = find_inputs(options.inputs)
    helpers = "\n".join(read_text(str(header)) for header in options.helpers)
    targets = chosen or differing_rules(changes.changes)
    count = default_count(sum(map(len, targets))) if options.generate is None else options.generate
    with nullcontext(Path(options.keep)) if options.keep else scratch_folder() as folder:
        old, new = (
            _side(each, llvm, folder / name, options)
            for each, name in zip(sets, ("old", "new"), strict=True)
        )
        pair = pair_of(old, new, sets[1], changes.alike)
        # A worker may lack the descriptor that a path such as /dev/stdin stands for.
        has_pipe = any(not s.path.is_file() or s.path.is_relative_to("/dev") for s in sources)
        with parallel_map(1 if has_pipe else options.jobs, len(sources)) as run:
            found = list(run(partial(compare_input, pair, options), sources))
        given = [each for each in found if isinstance(each, Compared)]
        flags = llc_flags(options)
        made = [*compare_generated(pair, sets, targets, count, flags, helpers, options.seed)]
        cases = ranked_cases([*given, *made], chosen)
        kinds = kinds_of(pair, cases.values(), options.reduce, options.jobs)
    skipped = [each for each in found if isinstance(each, str)]
    idle = unfired(targets, [*given, *made], changes.alike)
    return Runs(kinds, verdicts_of(given), verdicts_of(made), idle, skipped)


def pair_of(old: Side, new: Side, rules: RuleSet, alike: Mapping[str, str]) -> Pair:
    """`rules` is either side's, and says which opcodes there are."""
    return Pair(
        old, new, alike, Environment.of(Module(None, []), (), rules.file.book.target, 0).pure
    )


def differing_rules(changes: Iterable[RuleChange]) -> Chosen:
    """A rule that has only moved is the same on both sides, so it counts on one."""
    old, new = list[str](), list[str]()
    for change in changes:
        if change.old and change.how in ("removed", "changed"):
            old.append(change.old)
        if change.new and change.how != "renamed":
            new += [change.new, *change.before, *change.after]
    return Chosen(old, [*dict.fromkeys(new)])


def _side(rules: RuleSet, llvm: host.Llvm, folder: Path, options: RunOptions) -> Side:
    settings = options.settings or host.Settings().as_in_real_passes(llvm)
    plugin = host.build_plugin(
        rules.matcher(),
        llvm,
        folder,
        helpers=[*map(Path, options.helpers)],
        compiler=host.Compiler.find(llvm, options.cxx),
        flags=options.cxx_flags,
        settings=settings,
        traced=True,
    )
    require_loads(plugin)
    return Side(plugin, settings)


def unfired(targets: Chosen, programs: Sequence[Compared], alike: Mapping[str, str]) -> list[str]:
    """Gives the rules that fired, under either of their names, in no function that was compared."""
    fired = set[str]()
    for each in programs:
        for old, new in zip(each.old, each.new, strict=True):
            if old and new and host.Rewrite in (type(old), type(new)):
                for side in old, new:
                    fired.update(side.firings if isinstance(side, host.Rewrite) else side.rules)
        for _, cause, _ in each.differences:  # A rule that crashes or hangs has no firing.
            fired.update(cause.old_rules, cause.new_rules)
    fired |= {name for names in alike.items() if not fired.isdisjoint(names) for name in names}
    return [name for name in dict.fromkeys([*targets.old, *targets.new]) if name not in fired]
