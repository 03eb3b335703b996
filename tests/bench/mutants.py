"""Scores the tests of `gicomb export --to test` by the mutants of their rules that they kill.

    python -m tests.bench.mutants [library] [llvm] [--rule NAME]... [--survivors]

A mutant is killed if llc or FileCheck fails on the test of its rule. One that survives counts
against the test, unless it is lowered as its rule is, or the fuzzer's inputs for both show no
difference. The `llvm` part needs GICOMB_CORPUS or LLVM_SRC, for LLVM's own tests.
"""

import argparse
import os
import sys
from collections import Counter
from itertools import groupby
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory, mkdtemp

from gicomb import host
from gicomb.compare.behaviour import rule_behaviour
from gicomb.export.mir_test import writer
from gicomb.export.mir_test.options import TestOptions
from gicomb.export.mir_test.passes import choose_pass
from gicomb.export.mir_test.runs import Runs, are_alike
from gicomb.fuzz.discovery import find_vocabulary
from gicomb.fuzz.hints import code_of
from gicomb.fuzz.orders import Generator, Order
from gicomb.prove.chosen_rules import chosen_rules
from gicomb.rules.load import open_in_project
from gicomb.tablegen.records import deep_stack
from tests.bench.mutants_edits import mutants_of
from tests.bench.mutants_llvm import LlvmTests
from tests.support.matchers import PREAMBLE
from tests.support.mir_tests import failure

LIBRARY = sorted((Path(__file__).parents[2] / "examples/library").glob("*.td"))
REQUIRED = 0.95
_ROUNDS, _INPUTS = 3, 50
"""A survivor and its rule each get this many inputs in each round. Later ones vary those on which
either has fired."""
_STYLES = ("any", "any", "narrow", "wide", "native", "vector", "legalized", "legalized vector")


class Bench:
    """Some rules of a file, and their mutants."""

    def __init__(self, llvm, folder, source, group, wanted):
        self.llvm, self.folder, self.options = llvm, folder, TestOptions(llvm.prefix, jobs=1)
        self.target = choose_pass(llvm, [], self.options)
        book = self._open(source).book
        listed = chosen_rules(book, group)
        records = [
            rule.record
            for rule in listed
            if not _has_code(rule) and (not wanted or rule.name in wanted)
        ]
        made = [mutant for record in records for mutant in mutants_of(record)]
        self.file = self._open(source + "".join(mutant.text for mutant in made))
        self.listed = [self.rule(rule.name) for rule in listed]
        self.rules = [self.rule(record.name) for record in records]
        for copy in (mutant for mutant in made if mutant.kind == "copy"):
            assert self._forms(copy.name) == self._forms(copy.rule), copy.text
        made = [mutant for mutant in made if mutant.kind != "copy"]
        valid = [mutant for mutant in made if self.rule(mutant.name)]
        self.mutants = [m for m in valid if self._forms(m.name) != self._forms(m.rule)]
        self.invalid, self.same = len(made) - len(valid), len(valid) - len(self.mutants)

    def _open(self, text):
        path = Path(mkdtemp(dir=self.folder), "rules.td")
        path.write_text(text, "utf-8")
        return open_in_project(path, llvm=self.llvm.prefix)

    def rule(self, name):
        return self.file.book.rule(self.file.book.records.lookup(name))

    def _forms(self, name):
        return rule_behaviour(self.rule(name)).forms

    def build(self, rules):
        folder = Path(mkdtemp(dir=self.folder))
        return writer.build(rules, self.file, self.llvm, folder, self.options)

    def llc(self, plugin):
        return host.Llc(plugin, self.target.flags, self.target.settings(self.llvm, 60))

    def tests(self):
        """The test of each rule alone, as `gicomb export --rule NAME --to test` writes it."""
        runs = Runs(self.llc(plugin := self.build(self.rules)), self.target)
        suite = writer.find_cases(runs, self.rules, self.file, 1)
        results, tests = runs.alone(suite.cases), {}
        for rule in self.rules:
            own = [index for index, case in enumerate(suite.cases) if case.rule == rule.name]
            part = suite._replace(cases=[suite.cases[index] for index in own], diagnostics=[])
            written = writer.written(runs, [rule], self.file, part, [results[n] for n in own])
            for diagnostic in written.diagnostics:
                print(f"  {rule.name}: {diagnostic.severity}: {diagnostic.message}")
            assert not written.text or not failure(written.text, plugin), rule.name
            tests[rule.name] = written.text
        print(f"  {len(self.rules)} generated tests have {len(suite.cases)} functions", flush=True)
        return tests

    def with_mutants(self, rules):
        """Each rule, followed by its mutants."""
        own = {name: [*each] for name, each in groupby(self.mutants, lambda mutant: mutant.rule)}
        return [
            each
            for rule in rules
            for each in (rule, *(self.rule(mutant.name) for mutant in own.get(rule.name, ())))
        ]

    def differs(self, plugin, vocabulary, mutant):
        """Whether the fuzzer finds an input on which the mutant does not do as its rule does."""
        names, llc = (mutant.rule, mutant.name), self.llc(plugin)
        generator = Generator([*map(self.rule, names)], "", vocabulary)
        random, seeds = Random(mutant.name), {name: [] for name in generator.shapes}
        for _ in range(_ROUNDS):
            orders = [Order(name, 0, 0, seeds[name], 0.5, _STYLES) for name in seeds] * _INPUTS
            made = [generator.make(order, f"f{n}", random) for n, order in enumerate(orders)]
            made = [*filter(None, made)]
            for program, part in llc.read_valid([m.function for m in made], self.target.triple):
                old = host.survey(plugin, program, llc.alone(names[:1]).settings)
                skip = {each.function for each in old.failures}
                new = llc.alone(names[1:]).run(program, {*range(len(old.functions))} - skip)
                if isinstance(new, host.RuleFailure):
                    return True
                for each, one, other in zip(made[part], old.functions, new, strict=True):
                    if not are_alike(one.after, other.after):
                        return True
                    if one.firings:
                        seeds[each.rule].append(each.seed)
        return False

    def judge(self, plugin, mutants, tests, killed_elsewhere=()):
        """Gives the mutants that the generated tests kill, and the others that are different."""
        killed = {m for m in mutants if tests[m.rule] and failure(tests[m.rule], plugin, [m.name])}
        vocabulary = find_vocabulary(*self.llc(plugin).with_target(), self.file.book.target)
        left = (mutant for mutant in mutants if mutant not in killed)
        alive = {m for m in left if m in killed_elsewhere or self.differs(plugin, vocabulary, m)}
        return killed, alive


def _has_code(rule):
    patterns = [*rule.match, *rule.apply, *(p for a in rule.alternatives for p in a.predicates)]
    return bool(code_of(patterns) or rule.match_data or rule.predicates)


def report(title, benches, different, scores, show_survivors):
    """Prints a column for each item of `scores`, which gives the mutants that some tests kill."""
    invalid, same = sum(b.invalid for b in benches), sum(b.same for b in benches)
    run = sum(len(bench.mutants) for bench in benches)
    print(f"{title}: {sum(len(b.rules) for b in benches)} rules, {invalid + same + run} mutants")
    print(f"  {invalid} do not compile, and {same} are lowered as their rules are")
    print(f"  {run - len(different)} do as their rules do on every input that was tried")
    print(f"  {'':18}{'different':>10}", *(f"{name:>22}" for name in scores))
    for kind in (*sorted(Counter(mutant.kind for mutant in different)), "all"):
        some = {mutant for mutant in different if kind in (mutant.kind, "all")}
        counts = (len(some & killed) for killed in scores.values())
        cells = (f"{f'{n} ({n / max(len(some), 1):.1%})':>22}" for n in counts)
        print(f"  {kind:18}{len(some):10}", *cells)
    for mutant in sorted(different - scores["generated tests"]) if show_survivors else ():
        print(f"  survives: {mutant.kind}: {mutant.rule}: {mutant.change}")


def library(llvm, folder, args):
    benches, killed, alive = [], set(), set()
    for path in LIBRARY:
        bench = Bench(llvm, folder, f'include "{path}"\n', _rules_of(llvm, path), args.rule)
        if bench.rules:
            benches.append(bench)
            tests, plugin = bench.tests(), bench.build(bench.with_mutants(bench.rules))
            dead, different = bench.judge(plugin, bench.mutants, tests)
            killed, alive = killed | dead, alive | different
    report("The library", benches, killed | alive, {"generated tests": killed}, args.survivors)
    return len(killed) >= REQUIRED * len(killed | alive)


def _rules_of(llvm, path):
    book = open_in_project(path, llvm=llvm.prefix).book
    return [rule.name for rule in chosen_rules(book, None)]


def llvm_rules(llvm, folder, args):
    places = (("GICOMB_CORPUS", "mir"), ("LLVM_SRC", "test"))
    folders = [Path(os.environ[name], inner) for name, inner in places if os.environ.get(name)]
    if not folders:
        sys.exit("LLVM's own tests need GICOMB_CORPUS or LLVM_SRC")
    bench = Bench(llvm, folder, PREAMBLE, ["all_combines"], args.rule)
    tests, rules = bench.tests(), bench.with_mutants(bench.listed)
    plugin = bench.build(rules)
    own = LlvmTests(plugin, rules, [mutant.name for mutant in bench.mutants], folders)
    assert own.passes_unchanged()
    theirs = {*filter(own.kill, bench.mutants)}
    killed, alive = bench.judge(plugin, bench.mutants, tests, theirs)
    scores = {"generated tests": killed, "LLVM's tests": theirs}
    report("LLVM's pattern rules", [bench], killed | alive, scores, args.survivors)
    print(f"  LLVM's tests: {own.functions} functions of {own.files} files ({own.unread} unread)")
    return True


@deep_stack
def main():
    parts = {"library": library, "llvm": llvm_rules}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", metavar="library|llvm")
    parser.add_argument("--llvm", default=os.environ.get("GICOMB_LLVM", "/usr/lib/llvm-22"))
    parser.add_argument("--rule", action="append", help="mutate only this rule")
    parser.add_argument("--survivors", action="store_true", help="list each surviving mutant")
    args = parser.parse_args()
    if unknown := {*args.parts} - {*parts}:
        parser.error(f"there is no part '{min(unknown)}'")
    with TemporaryDirectory() as folder:
        llvm = host.Llvm.at(args.llvm)
        passed = [parts[name](llvm, Path(folder), args) for name in args.parts or parts]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
