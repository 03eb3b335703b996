"""Checks the C++ of `gicomb export --to tablegen` on each release of LLVM that is installed.

`warnings` compiles the exports of the library and of `gicomb_combines` with LLVM's warnings as
errors. `cases` writes all the checks of each file of `tests/llc/cases` as C++, and runs that beside
gicomb's matcher on the file's inputs.
"""

import argparse
import sys
from collections import Counter
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from gicomb import host
from gicomb.diff.rule_sets import rule_set
from gicomb.export.results import Unsayable
from gicomb.host.toolchain import RELEASES
from gicomb.rules.language import is_in_llvms_file
from gicomb.rules.load import open_in_project
from gicomb.tablegen.records import deep_stack
from tests.export.exported import export_set, is_same, stock_matcher
from tests.llc.test_cases import FILES, SHARED_RULES, batch_key
from tests.support.installs import NEWEST, Missing, find_compiler, find_llvm
from tests.support.matchers import GICOMB_COMBINES, Lab, rule_file
from tests.support.mir import AARCH64, function, instructions
from tests.support.stock_cxx import STRICT, build_in_cxx, rules_fired

LIBRARY = Path(__file__).parents[2] / "examples/library/Library.td"


def check_warnings(lab, args):
    llvm, is_clean = lab.llvm, True
    compilers = {name: find_compiler(llvm, name) for name in args.compilers}
    for path in LIBRARY, lab.file("gicomb_combines.td", GICOMB_COMBINES):
        # `gicomb_combines` lists some rules that only the newest Combine.td has.
        rules = rule_set(open_in_project(path, llvm=find_llvm().prefix), None)
        own = [rule for rule in rules.combiner.rules if not is_in_llvms_file(rule.record.span)]
        rules = rules._replace(combiner=rules.combiner._replace(rules=own))
        exported = export_set(rules, llvm.major, lab.folder / "exported.td")
        matcher = stock_matcher(llvm, exported)[0]
        for name, compiler in (compilers or {"the usual compiler": None}).items():
            try:
                lab.build(matcher, compiler=compiler, flags=STRICT)
                verdict = "no warning"
            except host.BuildError as error:
                verdict, is_clean = str(error), False
            count = f"{len(exported.names)} of {len(exported.rules)} rules"
            print(f"LLVM {llvm.major}, {path.name}, {count}, {name}: {verdict}", flush=True)
    return is_clean


def verdicts_on(lab, name, file):
    """Yields each case's verdict, its input and the two results."""
    rules = file.get("rules") or (SHARED_RULES / f"{name}.td").read_text("utf-8")
    options = {key: file[key] for key in ("helpers", "order") if key in file}
    sides = lab.gicomb(rules, **options), build_in_cxx(lab, rule_file(rules), **options)
    for _, group in groupby(enumerate(file["case"]), key=batch_key):
        cases = [case for _, case in group]
        text = "".join(function(case["before"], f"case{n}") for n, case in enumerate(cases))
        flags, columns = [*AARCH64, *cases[0].get("flags", [])], []
        if any("-rule" in flag for flag in flags):
            continue  # The defs have other names than the rules.
        for side in sides:
            outcome, failures = side.survey(text, flags, stop_after=cases[0].get("stop_after"))
            columns.append([failures.get(n, each) for n, each in enumerate(outcome.functions)])
        for case, ours, theirs in zip(cases, *columns, strict=True):
            fired = rules_fired(theirs) if isinstance(theirs, host.Rewrite) else None
            verdict = "does not fire" if fired == () else "different"
            is_alike = is_same(ours, theirs) and fired == ours.firings
            yield "same" if is_alike else verdict, case["before"], ours, theirs


def check_cases(lab, args):
    tally = Counter()
    for name, file in FILES.items():
        is_wanted = name in args.files or not args.files
        if not is_wanted or lab.llvm.major < file.get("since", NEWEST) or "extended_llt" in file:
            continue
        try:
            found = [*verdicts_on(lab, name, file)]
        except (Unsayable, host.BuildError) as error:
            print(f"{name}: {error}")
            tally["files that are not built"] += 1
            continue
        for verdict, before, *results in found:
            tally[verdict] += 1
            if verdict != "same":
                print(f"{name}: {verdict}: {'; '.join(before.strip().splitlines())}", flush=True)
            for each in results if verdict == "different" else ():
                print("   ", instructions(each.after) if isinstance(each, host.Rewrite) else each)
    print(f"LLVM {lab.llvm.major}: {dict(tally)}", flush=True)
    return not tally["files that are not built"]


@deep_stack
def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("check", choices=("warnings", "cases"))
    add("files", nargs="*", help="for `cases`, the names of some files; by default, all")
    add("--release", dest="releases", type=int, action="append", help="by default, each")
    add("--compiler", dest="compilers", action="append", default=[], help="such as g++")
    args, passed = parser.parse_intermixed_args(), []
    for release in args.releases or RELEASES:
        try:
            llvm = find_llvm(release)
        except Missing as error:
            print(error)
            continue
        with TemporaryDirectory() as folder:
            check = check_warnings if args.check == "warnings" else check_cases
            passed.append(check(Lab(llvm, Path(folder)), args))
    return 0 if passed and all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
