"""Runs generated MIR tests with both generators' matchers, and through LLVM's update script.

    python -m tests.bench.generated_tests [library] [combines] [passes] [stock] [--rule NAME]...

Each rule's own test must pass under FileCheck with gicomb's matcher, and with the one that
llvm-tblgen builds from the rule's export. With LLVM_SRC, update_mir_test_checks.py must leave it
as it is. `passes` does that for the whole library as one test, in several passes and targets.

`stock` checks that a plugin can stand for a real pass. It writes tests for the rules of LLVM 21's
Combine.td as if no pass had them yet, and runs them in each pass of llc that does. It needs
LLVM_SRC and GICOMB_LLVM_21.
"""

import argparse
import os
import shlex
import subprocess
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from gicomb.export.mir_test import writer
from gicomb.export.mir_test.options import TestOptions
from gicomb.export.mir_test.passes import choose_pass
from gicomb.export.tablegen.writer import exported_names
from gicomb.prove.chosen_rules import chosen_rules
from gicomb.rules.language import is_in_llvms_file
from gicomb.rules.load import open_in_project
from gicomb.tablegen.records import deep_stack
from tests.support.installs import NEWEST, Missing, find_llvm, find_source
from tests.support.matchers import GICOMB_COMBINES, PREAMBLE, Lab
from tests.support.mir_tests import (
    each_rules_test,
    exported_plugin,
    failure,
    in_real_pass,
    run_flags,
    runs_in,
    with_plugin,
    without_flags,
)

LIBRARY = Path(__file__).parents[2] / "examples/library"
_HOMES = (
    ("Library.td", "library_combines", "aarch64-prelegalizer-combiner", "aarch64"),
    ("Size.td", "AArch64SizeBefore", "aarch64-prelegalizer-combiner", "aarch64"),
    ("Size.td", "AArch64SizeAfter", "aarch64-postlegalizer-combiner", "aarch64"),
    ("Size.td", "RISCVSizeBefore", "riscv-prelegalizer-combiner", "riscv64"),
    ("Size.td", "RISCVSizeAfter", "riscv-postlegalizer-combiner", "riscv64"),
)
_BACK_ENDS = {"AArch64": "aarch64", "RISCV": "riscv64", "AMDGPU": "amdgcn"}
_PASSES = (
    ("aarch64", "aarch64-prelegalizer-combiner"),
    ("aarch64", "aarch64-postlegalizer-combiner"),
    ("aarch64", "aarch64-O0-prelegalizer-combiner"),
    ("riscv64", "riscv-prelegalizer-combiner"),
    ("riscv32", "riscv-postlegalizer-combiner"),
    ("x86_64", "x86-prelegalizer-combiner"),
    ("amdgcn", "amdgpu-postlegalizer-combiner"),
)


def library_sets(llvm, wanted=None):
    """Gives each library rule once, in lists with their file, and the pass and target they suit."""
    left = {path: [r.name for r in _rules(path, None, llvm)] for path in LIBRARY.glob("*.td")}
    for name, group, pass_name, triple in _HOMES:
        path = LIBRARY / name
        listed = {rule.name for rule in _rules(path, [group], llvm)}
        names = [each for each in left[path] if each in listed and (not wanted or each in wanted)]
        left[path] = [each for each in left[path] if each not in listed]
        if names:
            yield path, names, pass_name, triple
    assert not any(left.values()), f"these rules are in no group that has a pass: {left}"


def _rules(path, names, llvm):
    return chosen_rules(open_in_project(path, llvm=llvm).book, names)


def updated(text, plugin, rules, folder):
    """What the script makes of a test. Its llc loads the plugin, and ignores the RUN line."""
    command, environment = with_plugin(text, plugin, rules)
    llc, test = folder / "llc", folder / "test.mir"
    llc.write_text(f"#!/bin/sh\nexec {shlex.join(command)} -x mir -o -\n")
    llc.chmod(0o755)
    test.write_text(text, "utf-8")
    script = Path(os.environ["LLVM_SRC"], "utils/update_mir_test_checks.py")
    command = [sys.executable, "-B", script, f"--llc-binary={llc}", test]
    subprocess.run(command, env=environment, check=True)
    return test.read_text("utf-8")


def check(name, written, rules, plugin, table, counts):
    """Counts how one test fares. `table` is llvm-tblgen's plugin, if that has the rules."""
    for each in written.diagnostics:
        counts[f"{each.severity}s of {each.code}"] += 1
        print(f"  {each.severity}: {each.message}")
    if not (text := written.text):
        counts["rules without a test"] += 1
        return
    counts["tests"] += 1
    counts["functions"] += text.count("CHECK-LABEL")
    faults = {"gicomb's matcher": failure(text, plugin, rules)}
    if table:
        faults["llvm-tblgen's matcher"] = failure(text, table)
    if os.environ.get("LLVM_SRC"):
        is_same = updated(text, plugin, rules, plugin.folder) == text
        faults["the script"] = "" if is_same else "it changes the test"
    for judge, fault in faults.items():
        count(name, judge, fault, counts)


def count(name, judge, fault, counts):
    counts[f"{'FAIL' if fault else 'pass'} with {judge}"] += 1
    if fault:
        print(f"  {name} fails with {judge}:", *fault.splitlines()[:9], sep="\n    ")


def sweep(lab, path, names, options, counts):
    """Each rule is exported by itself, as it would be for a patch of its own."""
    file = open_in_project(path, llvm=lab.llvm.prefix)
    rules = chosen_rules(file.book, names)
    plugin = writer.build(rules, file, lab.llvm, Path(mkdtemp(dir=lab.folder)), options)
    defs = exported_names(rules, file.book, lab.llvm.major, file.context.order)
    said = [rule for rule in rules if rule.name in defs]
    table = exported_plugin(lab, file, [[rule] for rule in said])
    runs = runs_in(choose_pass(lab.llvm, [], options), plugin)
    for rule, written in each_rules_test(rules, file, runs):
        check(rule.name, written, [rule.name], plugin, rule in said and table, counts)


def library(lab, args, counts):
    for path, names, pass_name, triple in library_sets(prefix := lab.llvm.prefix, args.rule):
        sweep(lab, path, names, TestOptions(prefix, triple, pass_name), counts)


def combines(lab, args, counts):
    path = lab.file("rules.td", GICOMB_COMBINES)
    rules = _rules(path, args.rule or ["gicomb_combines"], lab.llvm.prefix)
    names = [rule.name for rule in rules if not is_in_llvms_file(rule.record.span)]
    sweep(lab, path, names, TestOptions(lab.llvm.prefix), counts)


def passes(lab, args, counts):
    file = open_in_project(LIBRARY / "Library.td", llvm=lab.llvm.prefix)
    rules = chosen_rules(file.book, args.rule or ["library_combines"])
    options = TestOptions(lab.llvm.prefix, jobs=1)
    plugin = writer.build(rules, file, lab.llvm, Path(mkdtemp(dir=lab.folder)), options)
    table = exported_plugin(lab, file, [rules])
    for triple, name in _PASSES:
        written = writer.write_test(rules, file, options._replace(triple=triple, pass_name=name))
        assert f"-run-pass={name}" in run_flags(written.text)
        failed = {each.rule for each in written.diagnostics if each.severity == "error"}
        kept = [rule.name for rule in rules if rule.name not in failed]
        print(f"  {name}: {len(kept)} of {len(rules)} rules", flush=True)
        check(name, written, kept, plugin, table, counts)


def stock(lab, args, counts):
    llvm, options = lab.llvm, TestOptions(lab.llvm.prefix)
    generic = open_in_project(lab.file("rules.td", PREAMBLE), llvm=llvm.prefix)
    known = {rule.name: rule for rule in chosen_rules(generic.book, args.rule or ["all_combines"])}
    plugin = writer.build([*known.values()], generic, llvm, lab.folder, options)
    find = writer.find_cases if args.fuzz else writer.solved_cases
    for back_end, triple in _BACK_ENDS.items():
        path = Path(find_source(), "lib/Target", back_end, f"{back_end}Combine.td")
        book = open_in_project(path).book
        for combiner in map(book.combiner, book.records.derived_from("GICombiner")):
            target = choose_pass(llvm, [combiner], options._replace(triple=triple))
            numbers = {rule.name: number for number, rule in enumerate(combiner.rules)}
            rules = [rule for name, rule in known.items() if name in numbers]
            before = counts.copy()
            for rule, written in each_rules_test(rules, generic, runs_in(target, plugin), find):
                if text := without_flags(written.text):
                    fault = in_real_pass(llvm, text, [numbers[rule.name]])
                    count(rule.name, "the real pass", fault, counts)
                    counts["functions"] += text.count("CHECK-LABEL")
            print(f"  {target.name}: {_listed(counts - before) or 'no tests'}", flush=True)


def _listed(counts):
    return ", ".join(f"{number} {what}" for what, number in counts.items())


@deep_stack
def main():
    parts = {"library": library, "combines": combines, "passes": passes, "stock": stock}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("parts", nargs="*", metavar="|".join(parts))
    parser.add_argument("--rule", action="append", help="test only this rule")
    help = "in `stock`, also test the rules whose C++ needs the fuzzer, which is much slower"
    parser.add_argument("--fuzz", action="store_true", help=help)
    args, has_failed = parser.parse_args(), False
    if unknown := {*args.parts} - {*parts}:
        parser.error(f"there is no part '{min(unknown)}'")
    for name in args.parts or parts:
        try:
            llvm = find_llvm(21 if name == "stock" else NEWEST)
            if name == "stock":
                find_source()
        except Missing as error:
            if args.parts:
                parser.error(str(error))
            print(f"{name}: not run, as it {error}")
            continue
        with TemporaryDirectory() as folder:
            parts[name](Lab(llvm, Path(folder)), args, counts := Counter())
        print(f"{name}: {_listed(counts)}", flush=True)
        has_failed |= any(what.startswith("FAIL") for what in counts)
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
