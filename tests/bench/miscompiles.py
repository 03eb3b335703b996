"""Measures `try --verify` and `verify --run`.

python -m tests.bench.miscompiles corpus      verdicts on LLVM's own combiner tests
python -m tests.bench.miscompiles generated   the rules of all_combines that fire, and the findings
python -m tests.bench.miscompiles planted     the planted faults that are found
python -m tests.bench.miscompiles own         AArch64's own rules that fire in llc's own passes
python -m tests.bench.miscompiles combines    proofs and runs of the rules of gicomb_combines
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from gicomb import host
from gicomb.mir.reader import read_module
from gicomb.rules.load import open_in_project, open_rules, read_combiners
from gicomb.source.files import SourceFile
from gicomb.validate import report
from gicomb.validate.bisection import check_changes
from gicomb.validate.environment import DEFAULT_SECONDS, Environment
from tests.bench.combines_faults import PARTS, Group
from tests.support.installs import find_corpus, find_llvm
from tests.support.matchers import ALL_COMBINES, Lab, rule_file

PLANTED = Path(__file__).parents[1] / "fuzz/planted.td"
OWN_PASSES = {
    "AArch64PreLegalizerCombiner": "aarch64-prelegalizer-combiner",
    "AArch64O0PreLegalizerCombiner": "aarch64-O0-prelegalizer-combiner",
    "AArch64PostLegalizerCombiner": "aarch64-postlegalizer-combiner",
    "AArch64PostLegalizerLowering": "aarch64-postlegalizer-lowering",
}


def corpus_runs(lab):
    """Each file that llc accepts, with what all_combines does to the functions that it finishes."""
    built, folder = lab.gicomb(ALL_COMBINES), find_corpus() / "mir"
    for row in (folder / "llc-flags.tsv").read_text().splitlines():
        name, flags = row.split("\t")
        try:
            program = built.read(folder / name, flags.split())
        except host.ProgramError:
            continue
        outcome, _ = built.survey(program)
        yield name, host.Llc(built.plugin, program.flags, host.Settings()), program, outcome


def corpus(lab, args):
    book = open_rules(lab.file("all.td", rule_file(ALL_COMBINES)), llvm=lab.llvm.prefix)
    results, fired = [], Counter()
    for name, llc, program, outcome in corpus_runs(lab):
        fired += outcome.counts
        module = read_module(SourceFile(name, program.text))
        environment = Environment.of(module, program.flags, book.target, DEFAULT_SECONDS)
        for checked in check_changes(
            llc, program, module, outcome.functions, environment, args.jobs
        ):
            results.append(checked)
            if checked.result.verdict != "proved":
                print(name, report.function_text(checked), end="", flush=True)
    decided = sum(checked.result.verdict in ("proved", "refuted") for checked in results)
    print(f"{report.summary(results)}{decided / len(results):.1%} decided")
    print(f"{len(fired)} rules fired: {' '.join(sorted(fired))}")


def run(lab, args, *arguments, llvm=None):
    command = [sys.executable, "-m", "gicomb", "verify", "--run", "--llvm", llvm or lab.llvm.prefix]
    command += ["--format=json", *([f"-j{args.jobs}"] if args.jobs else []), *arguments]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout)


def generated(lab, args):
    results = run(lab, args, lab.file("all.td", rule_file(ALL_COMBINES)))
    for result in results:
        if result["verdict"] != "tested":
            print(result["verdict"], result["rule"], result["reason"] or "")
        for fault in result["faults"]:
            print(fault["input"], end="")
    fired = {result["rule"] for result in results if result["fired"]}
    both = fired.union(*(outcome.counts for *_, outcome in corpus_runs(lab)))
    print(dict(Counter(result["verdict"] for result in results)))
    print(f"{sum(len(result['faults']) for result in results)} distinct faults")
    print(f"of {len(results)} rules, {len(fired)} fired, and {len(both)} with the corpus")


def planted(lab, args):
    for flag in "-DPLANTED", "-UPLANTED":
        results = run(
            lab, args, PLANTED, "--helpers", PLANTED.with_suffix(".h"), f"--cxx-flag={flag}"
        )
        found = [result["rule"] for result in results if result["input"]]
        print(f"{flag}: findings in {len(found)} of {len(results)} rules")
        print(" ", dict(Counter(result["verdict"] for result in results)), flush=True)


def own(lab, args):
    """A combiner with no rule of the target's own is run on a few inputs for each of its rules."""
    if not (source := os.environ.get("LLVM_SRC")) or not (llvm := os.environ.get("GICOMB_LLVM_21")):
        sys.exit("this needs LLVM_SRC, and GICOMB_LLVM_21 to name an LLVM that was built from it")
    path = Path(source, "lib/Target/AArch64/AArch64Combine.td").absolute()
    book, fired, total = open_in_project(str(path), llvm=llvm).book, 0, 0
    for name, pass_name in OWN_PASSES.items():
        [combiner], start = read_combiners(book, [name]), time.monotonic()
        rules = [rule.name for rule in combiner.rules if path.samefile(rule.record.span.file.path)]
        chosen = [f"--rule={rule}" for rule in rules] + [f"--firings={20 if rules else 2}"]
        results = run(lab, args, path, f"--pass={pass_name}", *chosen, llvm=llvm)
        for result in results:
            print(result["verdict"], result["rule"], result["fired"], result["reason"] or "")
            for fault in result["faults"]:
                print(fault["reason"] or "it miscompiles", fault["llc_flag"] or "")
                print(fault["input"], end="")
        count = sum(result["rule"] in rules and result["fired"] > 0 for result in results)
        seconds, fired, total = time.monotonic() - start, fired + count, total + len(rules)
        print(f"{pass_name}: {count} of {len(rules)} own rules fired, {seconds:.0f} s", flush=True)
    print(f"{fired} of {total} own rules fired: {fired / total:.0%}")


def combines(lab, args):
    group = Group(lab, args)
    for part in args.parts or PARTS:
        getattr(group, part)()


def main():
    measures = {each.__name__: each for each in (corpus, generated, planted, own, combines)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("measure", choices=measures)
    parser.add_argument("-j", "--jobs", type=int)
    add = parser.add_argument_group("for combines").add_argument
    add("--part", dest="parts", action="append", choices=PARTS, help="run only this part")
    add("--rule", dest="rules", action="append", metavar="NAME", help="test only this rule")
    add("--firings", type=int, metavar="N", help="as for verify --run")
    args, start = parser.parse_args(), time.monotonic()
    with TemporaryDirectory() as folder:
        measures[args.measure](Lab(find_llvm(), Path(folder)), args)
    print(f"{time.monotonic() - start:.0f} s, and {sum(os.times()[:4]):.0f} s of processor time")


if __name__ == "__main__":
    main()
