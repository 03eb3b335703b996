"""Compares `gicomb_combines` with LLVM's `all_combines`, on LLVM's MIR tests and on C and C++.

gicomb compiles both sides. Its `all_combines` does what llvm-tblgen's does, which
tests/llc/test_all_combines.py checks, except that a new instruction inherits no poison flag of the
root. That inheritance miscompiles, so a port is not held to it. `--tblgen` shows what it changes.
"""

import argparse
import hashlib
import os
import pickle
import sys
import time
from collections import Counter
from contextlib import nullcontext
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import gicomb
from gicomb import host, templates
from gicomb.cli.llc_options import write_inputs
from gicomb.compare.rule_changes import rule_changes
from gicomb.diff import report
from gicomb.diff.comparison import head_of
from gicomb.diff.driver import chosen_in
from gicomb.diff.generated import compare_generated
from gicomb.diff.kinds import kinds_of, ranked_cases, verdicts_of
from gicomb.diff.rule_sets import rule_set
from gicomb.diff.runs import differing_rules, pair_of
from gicomb.diff.side import Side
from gicomb.mir.reader import read_module
from gicomb.rules.load import open_in_project
from gicomb.source.files import SourceFile
from gicomb.tablegen.records import deep_stack
from gicomb.validate import report as verdict_report
from gicomb.validate.bisection import check_changes
from gicomb.validate.environment import DEFAULT_SECONDS, Environment
from gicomb.workers import parallel_map
from tests.support.compiled import SOURCES, compiled_mir
from tests.support.installs import Missing, find_corpus, find_llvm
from tests.support.matchers import ALL_COMBINES, GICOMB_COMBINES, rule_file
from tests.support.mir import AARCH64
from tests.support.table import table_matcher

GOAL = 0.95


def digest(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


class Store:
    """Results on disk, each under a hash of all that it depends on."""

    def __init__(self, folder, llvm):
        cxx = sorted(Path(templates.__path__[0]).glob("host_*.j2"))
        package = Path(gicomb.__file__).parent
        code = [*sorted(package.glob("host/*.py")), package / "mir/split.py", *cxx]
        tools = llvm.llc.resolve(), llvm.llc.stat().st_mtime, os.environ.get("CXX")
        self.folder = folder.absolute() / digest(tools, *(path.read_bytes() for path in code))
        self.folder.mkdir(parents=True, exist_ok=True)

    def get(self, key, compute):
        path = self.folder / f"{digest(key)}.pickle"
        if path.exists():
            return pickle.loads(path.read_bytes())
        result, unfinished = compute(), path.with_suffix(f".{os.getpid()}")
        unfinished.write_bytes(pickle.dumps(result))
        unfinished.replace(path)
        return result


class KeptSide(Side):
    """A side that builds its plugin, or runs it on a program, only the first time."""

    def __init__(self, matcher, llvm, store):
        self.store, self.key = store, digest(matcher)
        folder = store.folder / self.key
        plugin = store.get(self.key, partial(host.build_plugin, matcher, llvm, folder, traced=True))
        super().__init__(plugin, host.Settings().as_in_real_passes(llvm))

    def run(self, program):
        key = "run", self.key, program.text, program.flags
        return self.store.get(key, partial(super().run, program))

    def trace(self, program, only):
        key = "trace", self.key, program.text, program.flags, sorted(only)
        return self.store.get(key, partial(super().trace, program, only)) if only else {}


def corpus_files():
    folder = find_corpus() / "mir"
    rows = (row.split("\t") for row in (folder / "llc-flags.tsv").read_text().splitlines())
    return [(folder / name, flags.split()) for name, flags in rows]


def compare_file(pair, store, file):
    """Gives None for a file that llc rejects, as it may one that another release was tested on."""
    (path, flags), plugin = file, pair.old.plugin

    def read():
        given = path
        if path.suffix != ".mir":
            given = store.folder / f"{digest(path.read_bytes())}.mir"
            given.write_text(compiled_mir(plugin.llvm, path), "utf-8")
        try:
            return host.read_program(plugin, given, flags)
        except host.ProgramError:
            return None

    program = store.get(("read", path, path.read_bytes(), flags), read)
    return program and pair.compare(path.name, program)


def print_shares(title, programs, goal):
    verdicts = verdicts_of(programs)
    total = verdicts.total() - verdicts["both-fail"]
    print(f"{title}: {verdicts.total():,} functions: {report.verdicts_text(verdicts)}")
    if total:
        same, order, shared = (verdicts[each] / total for each in ("same", "order", "constants"))
        aim = f" (goal {goal:.0%}: {'met' if same >= goal else 'NOT met'})" if goal else ""
        print(f"  the same: {same:.1%}{aim}")
        print(f"  the same but for order: {order:.1%}; but for sharing constants: {shared:.1%}")


def print_causes(cases):
    for cause, each in cases.items():
        first = each[0]
        place = f"{first.compared.name}: {first.name[:60]}" if first.compared.name else "generated"
        print(f"{len(each):6}  {cause.way:9}  {report.cause_text(cause)}  [{place}]")


def prove(pair, target, cases, jobs):
    """Proves what the new rules did to each function that differs. Gives how many are refuted."""
    programs, indices, results = {}, {}, []
    for case in (case for each in cases.values() for case in each if case.compared.name):
        programs[case.compared.name] = case.compared
        indices.setdefault(case.compared.name, set()).add(case.difference.function)
    for name, (_, program, _, new, *_) in programs.items():
        module = read_module(SourceFile(name, program.text))
        environment = Environment.of(head_of(program), program.flags, target, DEFAULT_SECONDS)
        unchanged = host.Rewrite("", "", "", ())
        rewrites = [
            each if index in indices[name] and isinstance(each, host.Rewrite) else unchanged
            for index, each in enumerate(new)
        ]
        llc = pair.new.llc(program.flags)
        for checked in check_changes(llc, program, module, rewrites, environment, jobs):
            results.append(checked)
            if checked.result.verdict != "proved":
                print(name, verdict_report.function_text(checked), end="", flush=True)
    print(f"the new side's results, where they differ: {verdict_report.summary(results)}", end="")
    return Counter(checked.result.verdict for checked in results)["refuted"]


def open_sets(args, llvm, folder):
    sets = []
    for side, given, text in ("old", args.old, ALL_COMBINES), ("new", args.new, GICOMB_COMBINES):
        if not given:
            (given := folder / f"{side}.td").write_text(rule_file(text))
        opened = open_in_project(given, args.include_dirs, llvm=llvm.prefix)
        sets.append(rule_set(opened, getattr(args, f"{side}_name")))
    return tuple(sets)


@deep_stack
def compare(args, folder):
    """Prints the report, and gives whether the goals are met."""
    llvm = find_llvm()
    store, sets = Store(folder, llvm), open_sets(args, llvm, folder)
    old, new = sets
    chosen = chosen_in(sets, args.rules)
    changes = rule_changes(
        old.combiner.rules, new.combiner.rules, *(s.file.context.order for s in sets)
    )
    counts = Counter(change.how for change in changes.changes)
    print("rules:", ", ".join(f"{n} {how}" for how, n in counts.items()) or "no change", flush=True)
    first = table_matcher(llvm, old.file.context.root, old.combiner.name) if args.tblgen else None
    sides = (KeptSide(each, llvm, store) for each in (first or old.matcher(), new.matcher()))
    pair = pair_of(*sides, new, changes.alike)

    compiled = [(path, AARCH64) for path in args.sources or SOURCES]
    suites = {"corpus": corpus_files, "compiled": lambda: compiled}
    everything, is_met = [], True
    for title in args.suites or suites:
        if title == "none":
            continue
        files = [file for file in suites[title]() if args.files in file[0].name]
        with parallel_map(args.jobs, len(files)) as run:
            programs = [*filter(None, run(partial(compare_file, pair, store), files))]
        print_shares(f"\n{title} ({len(programs)} of {len(files)} files read)", programs, GOAL)
        print_causes(ranked_cases(programs, chosen))
        verdicts = verdicts_of(programs)
        is_met &= verdicts["same"] >= GOAL * (verdicts.total() - verdicts["both-fail"])
        everything += programs
    if args.generate:
        targets = chosen or differing_rules(changes.changes)
        programs = [*compare_generated(pair, sets, targets, args.generate, seed=args.seed)]
        print_shares("\ngenerated", programs, None)
        print_causes(ranked_cases(programs, chosen))
        everything += programs

    is_met &= not any(cause.way == "new-fails" for cause in ranked_cases(everything))
    cases = ranked_cases(everything, chosen)
    kinds = kinds_of(pair, [*cases.values()][: args.show], not args.no_reduce, args.jobs)
    print("".join(f"\n{report.kind_text(kind)}" for kind in kinds), flush=True)
    if args.write_inputs:
        write_inputs(args.write_inputs, report.input_files(kinds), [])
    if args.verify:
        is_met &= not prove(pair, new.file.book.target, cases, args.jobs)
    return is_met


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    help = "C, C++ or IR for the compiled suite, in place of tests/support/programs"
    add("sources", nargs="*", type=Path, metavar="SOURCE", help=help)
    for side, group in ("old", "all_combines"), ("new", "gicomb_combines"):
        add(f"--{side}", type=Path, metavar="FILE", help=f"a rule file, in place of {group}")
        add(f"--{side}-name", metavar="NAME", help="the combiner, group or rule of that file")
    add("-I", dest="include_dirs", action="append", default=[], metavar="DIR")
    add("--tblgen", action="store_true", help="build the old side with llvm-tblgen")
    add("--keep", type=Path, metavar="DIR", help="keep plugins and results in DIR, and reuse them")
    help = "list only the causes with this rule or group of either side; may be repeated"
    add("--rule", dest="rules", action="append", default=[], metavar="NAME", help=help)
    choices, help = ("corpus", "compiled", "none"), "run only these inputs; may be repeated"
    add("--suite", dest="suites", action="append", choices=choices, help=help)
    add("--files", default="", metavar="TEXT", help="run only the files whose names have TEXT")
    help = "also generate N inputs for each rule that differs, or that --rule names"
    add("--generate", type=int, default=0, metavar="N", help=help)
    add("--seed", type=int, default=0)
    add("--show", type=int, default=0, metavar="N", help="show an input for the first N causes")
    add("--no-reduce", action="store_true", help="show those inputs as they are")
    add("--write-inputs", metavar="DIR", help="save those inputs in DIR")
    add("--verify", action="store_true", help="prove the new side's result where it differs")
    add("-j", "--jobs", type=int)
    args, start = parser.parse_args(argv), time.monotonic()
    try:
        with nullcontext(args.keep) if args.keep else TemporaryDirectory() as folder:
            is_met = compare(args, Path(folder))
    except (gicomb.InputError, host.HostError, Missing) as error:
        print(error, file=sys.stderr)
        return 2
    print(f"{time.monotonic() - start:.0f} s, and {sum(os.times()[:4]):.0f} s of processor time")
    return int(not is_met)


if __name__ == "__main__":
    # A worker process finds a job by the name of its module, which must not be `__main__`.
    sys.exit(import_module(__spec__.name).main())
