"""Builds what `gicomb export --to tablegen` writes with llvm-tblgen, and runs it beside gicomb.

Each set of rules is compared on generated inputs and on the generated tests, by the measure of
`gicomb diff`. What the exported rules rewrote is then proved, as `gicomb try --verify` does.
"""

import argparse
import sys
import time
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from gicomb import host
from gicomb.diff.comparison import head_of
from gicomb.diff.generated import compare_generated
from gicomb.diff.results import Chosen
from gicomb.diff.rule_sets import rule_set
from gicomb.export.cases.suite import cases_for
from gicomb.mir.reader import read_module
from gicomb.rules.load import open_in_project
from gicomb.source.files import SourceFile
from gicomb.tablegen.records import deep_stack
from gicomb.validate import report
from gicomb.validate.bisection import check_changes
from gicomb.validate.environment import Environment
from tests.bench.port import Store, digest
from tests.export.exported import Tally, build_pair, export_set
from tests.support.installs import find_llvm
from tests.support.matchers import GICOMB_COMBINES
from tests.support.mir import AARCH64

TESTS = Path(__file__).parent.parent
LIBRARY = TESTS.parent / "examples/library"
SIZE = ("AArch64SizeBefore", "AArch64SizeAfter", "RISCVSizeBefore", "RISCVSizeAfter")
SUITES = {
    "flags": (1.0, [(TESTS / "export/golden/inherited_flags.td", None)]),
    "library": (1.0, [(LIBRARY / "Library.td", None)]),
    "size": (1.0, [(LIBRARY / "Size.td", name) for name in SIZE]),
    "combines": (0.8, [(None, None)]),
}
"""Each suite's goal, and its files with their combiners. None stands for `gicomb_combines`."""


def on_tests(pair, rules, book, jobs):
    functions = [case.function for case in cases_for(rules, book, jobs=jobs).cases]
    llc = pair.old.llc(AARCH64)
    for program, part in llc.read_valid(functions, "aarch64"):
        yield pair.compare(None, program, [each.name for each in functions[part]])


def prove(pair, compared, target, args, budget):
    """Proves the functions that the exported rules rewrote, up to `budget` for each rule."""
    program, rewrites = compared.program, []
    for each in compared.new:
        is_wanted = isinstance(each, host.Rewrite) and any(budget[r] < args.prove for r in each.firings)
        budget.update({*each.firings} if is_wanted else ())
        rewrites.append(each if is_wanted else host.Rewrite("", "", "", ()))
    module = read_module(SourceFile("llc's output", program.text))
    environment = Environment.of(head_of(program), program.flags, target, args.query_timeout)
    llc = pair.new.llc(program.flags)
    return check_changes(llc, program, module, rewrites, environment, args.jobs)


def measure(path, name, args, llvm, store):
    """Gives the set's own rules, their tally, and the verdicts of the proofs."""
    if path is None:
        (path := store.folder / "combines.td").write_text(GICOMB_COMBINES)
    rules = rule_set(open_in_project(path, llvm=llvm.prefix), name)
    start, book = time.process_time(), rules.file.book
    exported = export_set(rules, llvm.major, store.folder / f"{name or path.stem}.stock.td")
    print(f"{name or path.name}: exported twice in {time.process_time() - start:.2f} s of CPU")
    for each in exported.written.diagnostics:
        print(f"  {each.severity}: {each.rule}: {each.message}")

    def build(matcher, llvm, folder, **options):
        key = digest(matcher)
        return store.get(key, lambda: host.build_plugin(matcher, llvm, store.folder / key, **options))

    pair, origins = build_pair(rules, exported, llvm, store.folder, build)
    own = [rule for rule in exported.rules if not args.rules or rule.name in args.rules]
    chosen = Chosen([rule.name for rule in own], [])
    runs = [*compare_generated(pair, (rules, rules), chosen, args.generate, seed=args.seed)]
    tests = [*on_tests(pair, own, book, args.jobs)] if args.tests else []
    tally, verdicts, budget = Tally(origins), [], Counter()
    budget.update({r.name: args.prove for r in rules.combiner.rules if r not in own})
    for compared in (*tests, *runs):
        tally.add(compared)
        for checked in prove(pair, compared, book.target, args, budget) if args.prove else ():
            verdicts.append(checked)
            if checked.result.verdict == "refuted":
                print(report.function_text(checked), end="", flush=True)
    count = sum(each.verdicts.total() for each in tests)
    print(f"  {tally.functions:,} functions, {count:,} of them tests; {len(tally.differences)} differ")
    print(tally.describe(args.show), end="", flush=True)
    return [rule.name for rule in own], tally, verdicts


@deep_stack
def run_suite(title, goal, files, args, store):
    llvm, fired, different, verdicts = find_llvm(), Counter(), Counter(), []
    for path, name in files:
        names, tally, checked = measure(path, name, args, llvm, store)
        fired.update({rule: tally.fired[rule] for rule in names})
        different.update({rule: tally.different[rule] for rule in names})
        verdicts += checked
    same = [rule for rule in fired if fired[rule] and not different[rule]]
    for rule in fired:
        verdict = "same" if rule in same else "DIFFERENT" if different[rule] else "NEVER FIRED"
        print(f"  {rule:44} {verdict:12} {fired[rule]:5} alike {different[rule]:4} different")
    share = len(same) / len(fired)
    print(f"{title}: {len(same)} of {len(fired)} rules are the same: {share:.1%} (goal {goal:.0%})")
    print(f"{title}: proofs: {report.summary(verdicts)}", flush=True)
    return share >= goal and all(each.result.verdict != "refuted" for each in verdicts)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("suites", nargs="*", help=f"{', '.join(SUITES)}, or a rule file; by default, those four")
    add("--rule", dest="rules", action="append", default=[], help="make inputs only for this rule")
    add("--generate", type=int, default=60, metavar="N", help="inputs for each rule")
    add("--seed", type=int, default=0)
    add("--no-tests", dest="tests", action="store_false", help="leave out the generated tests")
    add("--prove", type=int, default=10**9, metavar="N", help="prove only N functions for each def")
    add("--query-timeout", type=float, default=5, metavar="SECONDS")
    add("--show", type=int, default=0, metavar="N", help="print N functions that differ")
    add("--keep", type=Path, metavar="DIR", help="keep the plugins here, and use them again")
    add("-j", "--jobs", type=int)
    args = parser.parse_args()
    with nullcontext(args.keep) if args.keep else TemporaryDirectory() as folder:
        store = Store(Path(folder), find_llvm())
        suites = {name: SUITES.get(name, (1.0, [(Path(name), None)])) for name in args.suites}
        met = [run_suite(name, *each, args, store) for name, each in (suites or SUITES).items()]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
