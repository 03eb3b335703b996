"""Builds what `gicomb export --to tablegen` writes with llvm-tblgen, and runs it beside gicomb.

Each set of rules is compared on the generated tests and on generated inputs, by the measure of
`gicomb diff`. What the exported rules rewrote is then proved, as `gicomb try --verify` does.
The status is 1 if a suite misses its goal, or a rewrite by an exported rule is refuted.
"""

import argparse
import sys
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from gicomb import host
from gicomb.diff.comparison import head_of
from gicomb.diff.generated import compare_generated
from gicomb.diff.results import Chosen
from gicomb.diff.rule_sets import rule_set
from gicomb.export import cases
from gicomb.export.cases.suite import cases_for
from gicomb.mir.reader import read_module
from gicomb.mir.split import layout_of
from gicomb.rules.load import open_in_project
from gicomb.source.files import SourceFile
from gicomb.tablegen.records import deep_stack
from gicomb.validate import report
from gicomb.validate.bisection import check_changes
from gicomb.validate.environment import Environment
from tests.bench.port import Store, digest
from tests.export.exported import Tally, build_pair, export_set
from tests.support.installs import NEWEST, find_llvm
from tests.support.matchers import GICOMB_COMBINES

TESTS = Path(__file__).parent.parent
LIBRARY = TESTS.parent / "examples/library"
CASES = Path(cases.__file__).parent
SIZE = ("AArch64SizeBefore", "AArch64SizeAfter", "RISCVSizeBefore", "RISCVSizeAfter")
SUITES = {
    "flags": (1.0, [(TESTS / "export/golden/inherited_flags.td", None)]),
    "library": (1.0, [(LIBRARY / "Library.td", None)]),
    "size": (1.0, [(LIBRARY / "Size.td", name) for name in SIZE]),
    "combines": (0.8, [(None, None)]),
}
"""Each suite's goal, and its files with their combiners. None stands for `gicomb_combines`."""
TARGETS = {
    "aarch64": (),
    "riscv64": ("-mattr=+d",),
    "amdgcn": ("-mcpu=gfx906", "-denormal-fp-math-f32=preserve-sign"),
}
"""Some rules ask the target. One that has not fired on a target is tried on the next."""


class Run:
    """The exported rules of one combiner, and gicomb's matcher for the originals."""

    def __init__(self, rules, title, args, store):
        self.rules, self.args, self.store, self.llvm = rules, args, store, find_llvm(args.release)
        self.exported = export_set(rules, self.llvm.major, store.folder / f"{title}.stock.td")
        self.pair, origins = build_pair(rules, self.exported, self.llvm, store.folder, self._build)
        self.tally, self.verdicts, self.proved = Tally(origins), [], Counter()
        self.tests = 0

    def _build(self, matcher, llvm, _, **options):
        folder = self.store.folder / digest(matcher)
        return self.store.get(
            folder.name, lambda: host.build_plugin(matcher, llvm, folder, **options)
        )

    def compare(self, wanted):
        """Makes inputs for these rules, and gives those that fired on no target."""
        for triple, options in TARGETS.items():
            if not wanted:
                break
            flags, sets = (f"-mtriple={triple}", *options), (self.rules, self.rules)
            chosen, args = Chosen([rule.name for rule in wanted], []), self.args
            tests = [*self._on_tests(wanted, triple, flags)] if args.tests else []
            self.tests += sum(each.verdicts.total() for each in tests)
            made = compare_generated(self.pair, sets, chosen, args.generate, flags, seed=args.seed)
            for compared in (*tests, *made):
                self.tally.add(compared)
                self.verdicts += self._proofs(compared) if args.prove else ()
            wanted = [rule for rule in wanted if not self.tally.has_seen(rule.name)]
        return wanted

    def _on_tests(self, rules, triple, flags):
        llc, empty = self.pair.old.llc(flags).with_target()
        book, layout = self.rules.file.book, layout_of(empty.text)

        def solve():
            options = {"release": self.llvm.major, "layout": layout, "jobs": self.args.jobs}
            suite = cases_for(rules, book, triple, **options)
            return [case.function for case in suite.cases]

        # The search is most of the benchmark's time, and does not depend on the export.
        code = [path.read_bytes() for path in sorted(CASES.glob("*.py"))]
        sources = [file.text for file in book.records.files]
        functions = self.store.get((code, sources, [r.name for r in rules], triple), solve)
        for program, part in llc.read_valid(functions, triple):
            yield self.pair.compare(None, program, [each.name for each in functions[part]])

    def _proofs(self, compared):
        """Proves the functions in which an exported rule fired, up to a number for each rule."""
        program, args, rewrites = compared.program, self.args, []
        for each in compared.new:
            own = self.tally.firings(each).intersection(self.exported.names)
            is_wanted = any(self.proved[name] < args.prove for name in own)
            self.proved.update(own if is_wanted else ())
            rewrites.append(each if is_wanted else host.Rewrite("", "", "", ()))
        module = read_module(SourceFile("llc's output", program.text))
        target, llc = self.rules.file.book.target, self.pair.new.llc(program.flags)
        environment = Environment.of(head_of(program), program.flags, target, args.query_timeout)
        return check_changes(llc, program, module, rewrites, environment, args.jobs)

    def refuted(self, are_own):
        """Gives the refuted functions that an exported rule is to blame for, or LLVM's own."""
        refuted = (each for each in self.verdicts if each.result.verdict == "refuted")
        return [
            each
            for each in refuted
            if are_own == (not each.miscompile or each.miscompile.rule in self.tally.origins)
        ]


def measure(path, name, args, store):
    """Yields the run of a combiner, and one of just the rules that others kept from firing."""
    if path is None:
        (path := store.folder / "combines.td").write_text(GICOMB_COMBINES)
    rules, title = (
        rule_set(open_in_project(path, llvm=find_llvm(args.release).prefix), name),
        name or path.stem,
    )
    run = Run(rules, title, args, store)
    for each in run.exported.written.diagnostics:
        print(f"  {each.severity}: {each.rule}: {each.message}")
    wanted = [rule for rule in run.exported.rules if not args.rules or rule.name in args.rules]
    idle = run.compare([rule for rule in wanted if rule.name in run.exported.names])
    yield title, wanted, run
    if idle and len(idle) < len(rules.combiner.rules):
        apart = rules._replace(combiner=rules.combiner._replace(rules=idle))
        run = Run(apart, f"{title}-apart", args, store)
        run.compare(idle)
        yield f"{title}, {len(idle)} rules apart", idle, run


@deep_stack
def run_suite(suite, goal, files, args, store):
    fired, different, verdicts, wrong, llvms = Counter(), Counter(), [], [], Counter()
    for title, rules, run in (each for file in files for each in measure(*file, args, store)):
        tally = run.tally
        counts = f"{tally.functions:,} functions, {run.tests:,} of them tests"
        print(f"{title}: {counts}; {len(tally.differences)} differ")
        print(tally.describe(args.show), end="", flush=True)
        fired.update({rule.name: tally.fired[rule.name] for rule in rules})
        different.update({rule.name: tally.different[rule.name] for rule in rules})
        llvms.update({n: k for n, k in tally.different.items() if n not in run.exported.names})
        verdicts += run.verdicts
        wrong += run.refuted(are_own=True)
        for each in run.refuted(are_own=False):
            print(f"  refuted in a rule that was not exported: {each.miscompile.rule}")
    same = [rule for rule in fired if fired[rule] and not different[rule]]
    for rule in (rule for rule in fired if args.verbose or rule not in same):
        verdict = "same" if rule in same else "DIFFERENT" if different[rule] else "NEVER FIRED"
        print(f"  {rule:44} {verdict:12} {fired[rule]:5} alike {different[rule]:4} different")
    if llvms:
        print(f"  differences in which LLVM's own rules have a part: {dict(llvms)}")
    print(*map(report.function_text, wrong), sep="", end="")
    share = len(same) / len(fired)
    print(f"{suite}: {len(same)} of {len(fired)} rules are the same: {share:.1%} (goal {goal:.0%})")
    print(f"{suite}: {report.summary(verdicts).strip()}")
    print(f"{suite}: {len(wrong)} are refuted in an exported rule", flush=True)
    return share >= goal and not wrong


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("suites", nargs="*", help=f"{', '.join(SUITES)}, or a rule file; by default, those four")
    add("--rule", dest="rules", action="append", default=[], help="make inputs only for this rule")
    add("--generate", type=int, default=60, metavar="N", help="inputs for each rule")
    add("--release", type=int, default=NEWEST, help="the release of LLVM to export for and run in")
    add("--seed", type=int, default=0)
    add("--no-tests", dest="tests", action="store_false", help="leave out the generated tests")
    add("--prove", type=int, default=10**9, metavar="N", help="prove N functions for each rule")
    add("--query-timeout", type=float, default=5, metavar="SECONDS")
    add("--show", type=int, default=0, metavar="N", help="print N functions that differ")
    add("--keep", type=Path, metavar="DIR", help="keep plugins and tests here, and use them again")
    add("-v", "--verbose", action="store_true", help="list the rules that are the same too")
    add("-j", "--jobs", type=int)
    args = parser.parse_args()
    with nullcontext(args.keep) if args.keep else TemporaryDirectory() as folder:
        store = Store(Path(folder), find_llvm(args.release))
        suites = {name: SUITES.get(name, (1.0, [(Path(name), None)])) for name in args.suites}
        met = [run_suite(name, *each, args, store) for name, each in (suites or SUITES).items()]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
