"""Exports rules for Alive2, and judges each pair with `opt` and with gicomb's function prover.

It prints the counts of `docs/export-alive2.md`. The status is 1 if `opt` refuses a pair, or if the
function prover refutes a proved rule or proves a refuted one.
"""

import argparse
import re
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import gicomb
from gicomb.export.alive2.writer import write_alive2
from gicomb.host import Llvm
from gicomb.prove.chosen_rules import chosen_rules
from gicomb.prove.meanings_table import meanings_in
from gicomb.prove.prover import verify_one
from gicomb.rules.load import open_rules
from tests.export.alive2_pairs import judged, verdict_of, verifier_complaint
from tests.support.installs import find_llvm
from tests.support.matchers import ALL_COMBINES, GICOMB_COMBINES, PREAMBLE

ROOT = Path(__file__).parents[2]
SUITES = ("library", "combines", "llvm", "cases")
PROVED_ELSEWHERE = ("library", "combines")
"""The tests show that each rule of these is proved."""
FAULTS = ("refused by opt", "opposite verdict")


def files_of(suite, folder):
    if suite == "library":
        return [ROOT / "examples/library/Library.td"]
    if suite == "cases":
        return sorted(ROOT.glob("tests/prove/*/*.td"))
    path = folder / f"{suite}.td"
    path.write_text(GICOMB_COMBINES if suite == "combines" else PREAMBLE + ALL_COMBINES)
    return [path]


def rules_of(suite, book):
    rules = chosen_rules(book, None)
    if suite == "combines":
        own = Path(gicomb.include_dir()).resolve()
        return [r for r in rules if Path(r.record.span.file.path).resolve().is_relative_to(own)]
    return [rule for rule in rules if suite != "llvm" or rule.alternatives[0].builds]


@cache
def book_of(path, llvm):
    return open_rules(path, llvm=llvm.prefix, extended_llt=path.stem == "kinds")


def verdict_on(suite, path, rule, book):
    """Gives the verdict of `gicomb verify`. One that the tests pin is not worked out again."""
    if suite in PROVED_ELSEWHERE:
        return "proved"
    pinned = re.search(rf"// expect: (\w+).*\ndef {rule.name}\b", path.read_text())
    return pinned[1] if pinned else verify_one(rule, meanings=meanings_in(book)).verdict


def compared(pairs, expected):
    found = verdict_of(pairs)
    if expected not in ("proved", "refuted"):
        return f"{expected} by verify", found
    if found not in ("proved", "refuted"):
        return "undecided as a function", next(p.reason for p in pairs if p.verdict == found)
    if found != expected:
        return "opposite verdict", found
    if not all(pair.can_fire for pair in pairs):
        return "proved by both, with no defined input", ""
    return f"{found} by both", ""


def outcome(suite, path, name, llvm):
    """Gives what became of a rule, a detail, the number of its pairs and the seconds to export."""
    book = book_of(path, llvm)
    rule, start = book.rule(book.records.lookup(name)), time.process_time()
    text, errors = write_alive2([rule], book, jobs=1)
    seconds = time.process_time() - start
    if errors:
        return "not exported", errors[0].message, 0, seconds
    if complaint := verifier_complaint(llvm, text):
        return "refused by opt", complaint, 0, seconds
    pairs = judged(llvm, text, seconds=10)
    return *compared(pairs, verdict_on(suite, path, rule, book)), len(pairs), seconds


def sweep(suite, llvm, folder, names):
    counts, seconds = Counter(), 0
    for path in files_of(suite, folder):
        rules = [rule.name for rule in rules_of(suite, book_of(path, llvm))]
        for name in (each for each in rules if not names or each in names):
            # One large formula slows all later queries of a process, so each rule has its own.
            with ProcessPoolExecutor(1, get_context("fork")) as child:
                found, detail, pairs, spent = child.submit(
                    outcome, suite, path, name, llvm
                ).result()
            counts.update({"rules": 1, "pairs": pairs, found: 1})
            seconds += spent
            print(f"{name}: {found}, {spent:.1f} s{detail and ': '}{detail}", file=sys.stderr)
    listed = ", ".join(f"{number} {what}" for what, number in counts.most_common())
    print(f"{suite}: {listed}; {seconds:.0f} s of processor time to export", flush=True)
    return any(counts[fault] for fault in FAULTS)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--llvm", metavar="PREFIX", help="the default is the tests' LLVM 22")
    parser.add_argument("--suite", action="append", choices=SUITES, help="the default is all")
    parser.add_argument("--rule", action="append", help="take only this rule")
    args = parser.parse_args()
    llvm = Llvm.at(args.llvm) if args.llvm else find_llvm()
    with tempfile.TemporaryDirectory() as folder:
        faults = [sweep(each, llvm, Path(folder), args.rule) for each in args.suite or SUITES]
    return int(any(faults))


if __name__ == "__main__":
    sys.exit(main())
