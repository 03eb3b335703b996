"""Scores the tests of `gicomb export --to test` by the mutants of their rules that they kill.

    python -m tests.bench.mutants [library] [llvm] [--rule NAME]... [--pass NAME] [--survivors]

A mutant is killed if llc or FileCheck fails on the test of its rule. The score is over the mutants
that a fuzzer shows to be different, and the fuzzer never sees a test. The `llvm` part needs
LLVM 21's own tests, in GICOMB_CORPUS or LLVM_SRC, and that release's rules, in GICOMB_LLVM_21.
"""

import argparse
import os
import sys
from collections import defaultdict
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from gicomb.compare.behaviour import rule_behaviour
from gicomb.export.mir_test import writer
from gicomb.export.mir_test.options import TestOptions
from gicomb.export.mir_test.passes import choose_pass
from gicomb.export.mir_test.sampling import has_code
from gicomb.host import Llvm
from gicomb.prove.chosen_rules import chosen_rules
from gicomb.rules.load import open_in_project
from gicomb.tablegen.records import deep_stack
from tests.bench.generated_tests import library_sets
from tests.bench.mutants_edits import mutants_of
from tests.bench.mutants_fuzz import ROUNDS, Fuzzer
from tests.bench.mutants_llvm import LlvmTests
from tests.bench.port import Store, digest
from tests.support.installs import NEWEST, Missing, find_llvm
from tests.support.matchers import PREAMBLE
from tests.support.mir_tests import each_rules_test, failure, runs_in

REQUIRED = 0.95
_GENERATED = "generated tests"


class Bench:
    """Some rules of a file, their mutants, and a plugin that has both."""

    def __init__(self, store, source, names, wanted, options):
        """The plugin has all the rules that `names` lists. Those with no C++ are mutated."""
        self._store, self._options, llvm = store, options, Llvm.at(options.llvm)
        listed = chosen_rules(self._open(source).book, names)
        chosen = [r for r in listed if not has_code(r) and (not wanted or r.name in wanted)]
        made = [mutant for rule in chosen for mutant in mutants_of(rule.record)]
        source += "".join(mutant.text for mutant in made)
        self.file = self._open(source)
        self.rules = [self._rule(rule.name) for rule in chosen]
        for copy in (mutant for mutant in made if mutant.kind == "copy"):
            assert self._forms(copy.name) == self._forms(copy.rule), copy.text
        made = [mutant for mutant in made if mutant.kind != "copy"]
        valid = [mutant for mutant in made if self._rule(mutant.name)]
        self.mutants = [m for m in valid if self._forms(m.name) != self._forms(m.rule)]
        self.invalid, self.same = len(made) - len(valid), len(valid) - len(self.mutants)
        self.with_code = sum(map(has_code, listed))

        own = defaultdict(list)
        for mutant in self.mutants:
            own[mutant.rule].append(mutant.name)
        # A mutant stands just after its rule, so that it has that rule's place in the order.
        self.all_rules = [self._rule(n) for rule in listed for n in (rule.name, *own[rule.name])]
        self.key = digest(source, [rule.name for rule in self.all_rules])
        arguments = self.all_rules, self.file, llvm, store.folder / self.key, options
        self.plugin = store.get(self.key, lambda: writer.build(*arguments))
        self.runs = runs_in(choose_pass(llvm, [], options), self.plugin)

    def _open(self, text):
        (path := self._store.folder / f"{digest(text)}.td").write_text(text, "utf-8")
        return open_in_project(path, llvm=self._options.llvm)

    def _rule(self, name):
        return self.file.book.rule(self.file.book.records.lookup(name))

    def _forms(self, name):
        return rule_behaviour(self._rule(name)).forms

    def killed(self):
        """The mutants on which the generated test of their rule fails."""
        tests = {}
        for rule, written in each_rules_test(self.rules, self.file, self.runs):
            for error in (each for each in written.diagnostics if each.severity == "error"):
                print(f"  {rule.name} has no test: {error.message}")
            tests[rule.name] = text = written.text
            assert not text or not failure(text, self.plugin, [rule.name]), rule.name
        count = sum(text.count("CHECK-LABEL") for text in tests.values())
        print(f"  {self.runs.target.name}: {len(tests)} tests have {count} functions", flush=True)

        def fails(mutant):
            text = tests[mutant.rule]
            key = self.key, mutant.name, text
            return text and self._store.get(key, lambda: failure(text, self.plugin, [mutant.name]))

        return {*filter(fails, self.mutants)}

    def different(self):
        def fuzz():
            rules = [*self.rules, *(self._rule(mutant.name) for mutant in self.mutants)]
            return Fuzzer(self.runs, rules, self.file.book.target).different(self.mutants)

        return self._store.get((self.key, self.runs.target.name, ROUNDS), fuzz)


class Scores(NamedTuple):
    benches: list[Bench]
    different: set
    killed: dict[str, set]
    """The mutants that each set of tests kills."""

    def print(self, title, show_survivors, more_rows=()):
        counts = ((len(b.rules), b.with_code, b.invalid, b.same) for b in self.benches)
        rules, with_code, invalid, same = map(sum, zip(*counts, strict=True))
        run = sum(len(bench.mutants) for bench in self.benches)
        print(f"{title}: {rules} rules ({with_code} more have C++), {invalid + same + run} mutants")
        print(f"  {invalid} do not compile, and {same} are lowered as their rules are")
        print(f"  {run - len(self.different)} do as their rules do on all the fuzzer's inputs")
        print(f"  {'':22}{'different':>10}", *(f"{name:>18}" for name in self.killed))
        for kind in sorted({mutant.kind for mutant in self.different}):
            self._row(kind, {mutant for mutant in self.different if mutant.kind == kind})
        self._row("all", self.different)
        # A mutant that a test kills is different too, even if the fuzzer has missed it.
        self._row("with those only killed", self.different.union(*self.killed.values()))
        for row in more_rows:
            self._row(*row)
        for each in sorted(self.different - self.killed[_GENERATED]) if show_survivors else ():
            print(f"  survives: {each.kind}: {each.rule}: {each.change}")

    def _row(self, title, mutants):
        counts = (len(mutants & killed) for killed in self.killed.values())
        cells = (f"{count} ({count / max(len(mutants), 1):.1%})" for count in counts)
        print(f"  {title:22}{len(mutants):10}", *(f"{cell:>18}" for cell in cells))


def library(store, options, args):
    scores = Scores([], set(), {_GENERATED: set()})
    for path, names, pass_name, triple in library_sets(options.llvm, args.rule):
        aimed = options if args.pass_name else options._replace(pass_name=pass_name, triple=triple)
        scores.benches.append(bench := Bench(store, f'include "{path}"\n', names, None, aimed))
        scores.killed[_GENERATED].update(bench.killed())
        scores.different.update(bench.different())
    if scores.benches:
        scores.print("The library", args.survivors)
    return len(scores.killed[_GENERATED] & scores.different) >= REQUIRED * len(scores.different)


def llvm_rules(store, options, args):
    places = (("GICOMB_CORPUS", "mir"), ("LLVM_SRC", "test"))
    folders = [Path(os.environ[name], inner) for name, inner in places if os.environ.get(name)]
    if not folders:
        sys.exit("LLVM's own tests need GICOMB_CORPUS or LLVM_SRC")
    bench = Bench(store, PREAMBLE, ["all_combines"], args.rule, options)

    def run_theirs():
        own = LlvmTests(bench.plugin, bench.all_rules, [m.name for m in bench.mutants], folders)
        assert own.passes_unchanged()
        fired = {rule.name for rule in bench.rules if own.fires(rule.name)}
        size = f"{own.functions} functions of {own.files} files ({own.unread} files unread)"
        return {*filter(own.kill, bench.mutants)}, fired, size

    killed = bench.killed()
    theirs, fired, size = store.get((bench.key, folders), run_theirs)
    scores = Scores([bench], bench.different(), {_GENERATED: killed, "LLVM's tests": theirs})
    # LLVM's tests run the whole pass, in which an earlier rule may take all of a rule's inputs.
    reached = {mutant for mutant in scores.different if mutant.rule in fired}
    scores.print("LLVM's pattern rules", args.survivors, [("of rules that fire", reached)])
    print(f"  LLVM's tests have {size}, in which {len(fired)} of the rules fire")
    return True


@deep_stack
def main():
    parts = {"library": (library, NEWEST), "llvm": (llvm_rules, 21)}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    add = parser.add_argument
    add("parts", nargs="*", metavar="library|llvm")
    add("--rule", action="append", help="mutate only this rule")
    add("--pass", dest="pass_name", help="the pass for every test, in place of each rule's own")
    add("--survivors", action="store_true", help="list each surviving mutant")
    add("--keep", type=Path, metavar="DIR", help="keep plugins and verdicts here, for reuse")
    args, passed = parser.parse_args(), []
    if unknown := {*args.parts} - {*parts}:
        parser.error(f"there is no part '{min(unknown)}'")
    try:
        chosen = [(parts[name][0], find_llvm(parts[name][1])) for name in args.parts or parts]
    except Missing as error:
        parser.error(str(error))
    with nullcontext(args.keep) if args.keep else TemporaryDirectory() as folder:
        for part, llvm in chosen:
            options = TestOptions(llvm.prefix, pass_name=args.pass_name)
            passed.append(part(Store(Path(folder), llvm), options, args))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
