"""Writes a MIR test for some rules: finds inputs, runs them in llc, and lays out what it printed.

The `CHECK` lines must be what the pass gives once it has the rules. If llc's pass has them already,
it runs whole. If not, a plugin with only these rules stands for it, and the `RUN` line turns the
pass's other rules off.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from gicomb import host
from gicomb.cleanup import scratch_folder
from gicomb.codegen.generate import Generator
from gicomb.export.cases.case import Case, Suite
from gicomb.export.cases.suite import cases_for
from gicomb.export.mir_test.layout import can_be_in_run_line, laid_out
from gicomb.export.mir_test.options import TestOptions
from gicomb.export.mir_test.passes import Pass, choose_pass, unknown_pass
from gicomb.export.mir_test.runs import Result, Runs, are_alike
from gicomb.export.mir_test.sampling import with_samples
from gicomb.export.mir_test.vetting import vet, warning
from gicomb.export.results import Unsayable, Written
from gicomb.export.tablegen.writer import exported_names
from gicomb.fuzz.back_end import combiner_sources, helper_text
from gicomb.fuzz.numbering import require_same_numbers
from gicomb.host import BuildError, Llc, Llvm, Plugin, Rewrite, SetupError, StockPass
from gicomb.host.plugin import PASS_NAME
from gicomb.host.program import require_loads
from gicomb.host.subtargets import feature_flags
from gicomb.matcher.lower import lower_all
from gicomb.matcher.order import order_candidates
from gicomb.matcher.tree import build_trees
from gicomb.mir.split import layout_of
from gicomb.rules.load import RuleFile, read_combiners
from gicomb.rules.rule import Combiner, Rule
from gicomb.source.diagnostics import Diagnostic, InputError

_PROBES = 100
"""A pass that no plugin can be compared with is tried on this many inputs, for its numbering."""


def write_test(rules: Sequence[Rule], file: RuleFile, options: TestOptions) -> Written:
    """Raises `HostError` if LLVM, the target, the pass or the rules' C++ is at fault."""
    llvm, say = Llvm.at(os.fspath(options.llvm)), options.progress or (lambda _: None)
    if not rules:
        return Written("")
    combiners = _combiners_with(rules, file, options.combiner)
    target = choose_pass(llvm, combiners, options)
    if combiners:  # Where two rules match, the one that is listed first may win.
        rules = sorted({*rules}, key=(target.combiner or combiners[0]).rules.index)
    with scratch_folder() as folder:
        say("building the rules")
        target, runners = _runners(rules, file, target, llvm, folder, options)
        settings = target.settings(llvm, options.timeout)
        runs, *others = (Runs(Llc(runner, target.flags, settings), target) for runner in runners)
        say("finding inputs")
        suite = find_cases(runs, rules, file, options)
        say("running llc")
        alone = runs.alone(suite.cases)
        for stock in others:
            with suppress(SetupError):  # The pass was built from other rules.
                theirs = stock.alone(suite.cases)
                if all(map(_agree, alone, theirs)):
                    return written(stock, rules, file, suite, alone)
                suite.diagnostics.extend(_other_versions(rules, suite.cases, alone, theirs))
        return written(runs, rules, file, suite, alone)


def find_cases(runs: Runs, rules: Sequence[Rule], file: RuleFile, options: TestOptions) -> Suite:
    suite = solved_cases(runs, rules, file, options)
    helpers = helper_text(options.helpers, None if runs.llc.sees_firings else Path(file.file.path))
    return with_samples(suite, runs, rules, file.book.target, helpers)


def solved_cases(runs: Runs, rules: Sequence[Rule], file: RuleFile, options: TestOptions) -> Suite:
    layout = layout_of(runs.llc.with_target()[1].text)
    triple, release = runs.target.triple, runs.llc.plugin.llvm.major
    legalized = runs.target.point != "before-legalizer"
    return cases_for(
        rules,
        file.book,
        triple,
        release=release,
        layout=layout,
        legalized=legalized,
        ask=runs.ask,
        jobs=options.jobs,
    )


def written(
    runs: Runs, rules: Sequence[Rule], file: RuleFile, suite: Suite, alone: Sequence[Result]
) -> Written:
    """Gives the test of some cases. `alone` is what `runs.alone` gave for them."""
    target, runner = runs.target, runs.llc.plugin
    tested, names, found = vet(runs, rules, suite.cases, alone)
    diagnostics = [*suite.diagnostics, *found]
    if not tested:
        return Written("", diagnostics)
    if not target.is_in_llc and target.name != PASS_NAME:
        diagnostics.append(unknown_pass(runner.llvm, target))
    flags = [*target.flags, f"-run-pass={target.name}"]
    listed = target.combiner.rules if target.combiner and not target.is_in_llc else ()
    is_whole = isinstance(runner, StockPass) or len(listed) == len(names)
    if not is_whole:
        defs = _defs([rule for rule in rules if rule.name in names], file, runs)
        if unnamed := {rule.name: _unnamed(rule) for rule in defs if not _can_name(defs[rule])}:
            # The other rules are run again, since they may do otherwise without these.
            left = [
                each for each in zip(suite.cases, alone, strict=True) if each[0].rule not in unnamed
            ]
            findings = [*suite.diagnostics, *unnamed.values()]
            suite = suite._replace(cases=[case for case, _ in left], diagnostics=findings)
            return written(runs, rules, file, suite, [result for _, result in left])
        listing = ",".join(name for own in defs.values() for name in own)
        flags.append(f"-{target.option_prefix}-only-enable-rule={listing}")
    remarks = [
        f"Not tested in {gap.rule}: {gap.what} ({gap.reason})."
        for gap in suite.gaps
        if gap.rule in names
    ]
    text = laid_out(flags, not is_whole, remarks, tested, target.triple, runner.llvm.major)
    return Written(text, diagnostics)


def _defs(rules: Sequence[Rule], file: RuleFile, runs: Runs) -> dict[Rule, list[str]]:
    """Gives the rules' names as the pass will know them. In LLVM, one may have become several."""
    target, release = runs.target, runs.llc.plugin.llvm.major
    is_from_file = target.combiner and not target.is_in_llc
    defs = {} if is_from_file else exported_names(rules, file.book, release, file.context.order)
    return {rule: defs.get(rule.name, [rule.name]) for rule in rules}


def _can_name(defs: Sequence[str]) -> bool:
    """In llc's options, these four characters make lists, ranges and exceptions."""
    return all(can_be_in_run_line(name) and {*name}.isdisjoint(",-*!") for name in defs)


def _unnamed(rule: Rule) -> Diagnostic:
    message = f"the RUN line cannot name the rule {rule.name!r}"
    help = "rename it: llc, lit or FileCheck would read a part of the name as their own"
    return Unsayable(message, None, help).diagnostic(rule.name, rule.record.span)


def _combiners_with(rules: Sequence[Rule], file: RuleFile, name: str | None) -> list[Combiner]:
    """Gives the named combiner, or else those of the input, if they list all of the rules."""
    book = file.book
    if name:
        found = read_combiners(book, [name])
        for rule in (rule for each in found for rule in rules if rule not in each.rules):
            message = f"the combiner '{name}' does not list '{rule.name}'"
            raise InputError(Diagnostic("bad-combiner", message, rule.record.span))
    elif not book.records.has_class("GICombiner"):
        found = []
    else:
        wanted = {rule.record for rule in rules}
        records = book.records.derived_from("GICombiner")
        listing = (each for each in records if wanted.issubset(book.listed_rules(each)))
        found = [*filter(None, map(book.combiner, listing))]
    return [combiner for combiner in found if {*rules}.issubset(combiner.rules)]


def _runners(
    rules: Sequence[Rule],
    file: RuleFile,
    target: Pass,
    llvm: Llvm,
    folder: Path,
    options: TestOptions,
) -> tuple[Pass, list[Plugin | StockPass]]:
    """Gives a plugin if the rules build as one, and then llc's pass if it may have them."""
    if not (target.is_in_llc and (combiner := target.combiner)):
        return target, [build(rules, file, llvm, folder, options)]
    stock = StockPass.of(combiner, llvm, target.name, folder)
    target = target._replace(flags=(*target.flags, *feature_flags(stock, rules, target.flags)))
    with suppress(BuildError):  # The rules may call C++ that only the back end has.
        return target, [build(rules, file, llvm, folder, options), stock]
    sources = combiner_sources(Path(file.file.path))
    require_same_numbers(stock, combiner.rules, file.book.target, sources, _PROBES)
    return target, [stock]


def build(
    rules: Sequence[Rule], file: RuleFile, llvm: Llvm, folder: Path, options: TestOptions
) -> Plugin:
    """Builds a plugin with just these rules. Raises `BuildError`."""
    book, lowered = file.book, lower_all(rules)
    trees = build_trees(order_candidates([lowered[r] for r in rules], file.context.order).values())
    combiner = Combiner(rules[0].record, "TestImpl", "tryCombineAll", [*rules])
    subtarget = book.target.subtarget_class() if any(r.predicates for r in rules) else None
    plugin = host.build_plugin(
        Generator(book.target.extended_llt).generate(combiner, trees, subtarget),
        llvm,
        folder,
        helpers=[*map(Path, options.helpers)],
        compiler=host.Compiler.find(llvm, options.cxx),
        flags=options.cxx_flags,
    )
    require_loads(plugin)
    return plugin


def _other_versions(
    rules: Sequence[Rule], cases: Sequence[Case], ours: Sequence[Result], theirs: Sequence[Result]
) -> Iterator[Diagnostic]:
    """Warns of each rule that llc's pass has already, but runs differently."""
    for rule in rules:
        own = [each for each in zip(cases, ours, theirs, strict=True) if each[0].rule == rule.name]
        differing = [case.name for case, one, other in own if not _agree(one, other)]
        if differing and any(isinstance(other, Rewrite) and other.firings for *_, other in own):
            yield warning(
                rule,
                f"this llc has a version of '{rule.name}' that does not pass the test",
                f"it gives other code for {', '.join(differing)}",
                "the test is for the rule as --to tablegen writes it, which inherits no flags",
            )


def _agree(one: Result, other: Result) -> bool:
    if isinstance(one, Rewrite) and isinstance(other, Rewrite):
        return are_alike(one.after, other.after)
    return type(one) is type(other)
