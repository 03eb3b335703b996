"""Solves for the test cases of many rules, and has llc confirm each.

    python -m tests.bench.cases [library] [combines] [llvm] [random] [--triple T] [--rule NAME]...

A case is wrong if the machine verifier rejects it, or if its rule's compiled matcher does not do
what the case says. `random` takes seeded variants of the soundness campaign's rules.
"""

import argparse
import os
import sys
import time
from collections import Counter
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory, mkdtemp

from gicomb import host
from gicomb.export.mir_test import writer
from gicomb.export.mir_test.options import TestOptions
from gicomb.export.mir_test.passes import choose_pass
from gicomb.export.mir_test.runs import Runs
from gicomb.fuzz.hints import code_of
from gicomb.mir.printer import print_function
from gicomb.prove.chosen_rules import chosen_rules
from gicomb.rules.language import is_in_llvms_file
from gicomb.rules.load import open_in_project
from gicomb.tablegen.records import deep_stack
from tests.soundness.tablegen import rule_file
from tests.soundness.written import written_candidates
from tests.support.matchers import GICOMB_COMBINES, PREAMBLE, Lab

LIBRARY = sorted((Path(__file__).parents[2] / "examples/library").glob("*.td"))


def _own(lab, source, names=None):
    file = open_in_project(lab.file("rules.td", source), llvm=lab.llvm.prefix)
    return file, [r for r in chosen_rules(file.book, names) if not is_in_llvms_file(r.record.span)]


def library(lab, _):
    return [_own(lab, path) for path in LIBRARY]


def combines(lab, _):
    return [_own(lab, GICOMB_COMBINES, ["gicomb_combines"])]


def llvm_rules(lab, _):
    file = open_in_project(lab.file("rules.td", PREAMBLE), llvm=lab.llvm.prefix)
    rules = chosen_rules(file.book, ["all_combines"])
    return [(file, [r for r in rules if not code_of([*r.match, *r.apply]) and not r.match_data])]


def random_rules(lab, args):
    texts = islice(written_candidates(Random(args.seed)), args.count)
    source = rule_file([f"def r{number} : {text}" for number, text in enumerate(texts)])
    file = open_in_project(lab.file("rules.td", source), llvm=lab.llvm.prefix)
    records = (file.book.records.lookup(f"r{number}") for number in range(args.count))
    return [(file, [*filter(None, map(file.book.rule, records))])]


def sweep(lab, file, rules, args, counts):
    options = TestOptions(lab.llvm.prefix, triple=args.triple, jobs=1)
    plugin = writer.build(rules, file, lab.llvm, Path(mkdtemp(dir=lab.folder)), options)
    target = choose_pass(lab.llvm, [], options)
    runs = Runs(host.Llc(plugin, target.flags, target.settings(lab.llvm, 60)), target)
    start = time.process_time()
    suite = writer.solved_cases(runs, rules, file, options)
    counts["seconds of search"] += round(time.process_time() - start)
    counts["rules"] += len(rules)
    firing = {case.rule for case in suite.cases if case.fires}
    counts["rules that fire"] += len(firing)
    if args.verbose and len(firing) < len(rules):
        print("  these never fire:", *(rule.name for rule in rules if rule.name not in firing))
    counts["cases"] += len(suite.cases)
    counts["checks that fail alone"] += suite.covered
    counts.update(f"gaps where {gap.reason}" for gap in suite.gaps)
    counts.update(f"{each.severity}s of {each.code}" for each in suite.diagnostics)
    for each in suite.diagnostics if args.verbose else ():
        print(f"  {each.rule}: {each.message}: {each.span.text}")
    for gap in suite.gaps if args.verbose else ():
        print(f"  {gap.rule}: {gap.what}: {gap.reason}")
    for case, result in zip(suite.cases, runs.alone(suite.cases), strict=True):
        if isinstance(result, host.RuleFailure):
            counts["cases on which the rule is at fault"] += 1
        elif result is None or (case.rule in result.firings) is not case.fires:
            counts["WRONG cases"] += 1
            print("llc rejects it" if result is None else "llc disagrees", case.purpose, sep=": ")
            print(next(r for r in rules if r.name == case.rule).record.span.text)
            print(print_function(case.function))


@deep_stack
def main():
    parts = {"library": library, "combines": combines, "llvm": llvm_rules, "random": random_rules}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", metavar="|".join(parts))
    parser.add_argument("--llvm", default=os.environ.get("GICOMB_LLVM", "/usr/lib/llvm-22"))
    parser.add_argument("--triple", default="aarch64")
    parser.add_argument("--rule", action="append", help="solve only this rule")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=200, help="the number of random rules")
    parser.add_argument("--verbose", action="store_true", help="list each gap and diagnostic")
    args, has_failed = parser.parse_args(), False
    if unknown := {*args.parts} - {*parts}:
        parser.error(f"there is no part '{min(unknown)}'")
    for name in args.parts or parts:
        with TemporaryDirectory() as folder:
            lab, counts = Lab(host.Llvm.at(args.llvm), Path(folder)), Counter()
            for file, rules in parts[name](lab, args):
                if rules := [rule for rule in rules if not args.rule or rule.name in args.rule]:
                    sweep(lab, file, rules, args, counts)
        print(f"{name}:", *(f"{count:6} {what}" for what, count in counts.items()), sep="\n")
        has_failed |= "WRONG cases" in counts
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
