"""Checks the C++ of `gicomb export --to tablegen` on each release of LLVM that is installed.

`warnings` compiles the exports of the library and of `gicomb_combines` with LLVM's warnings as
errors. `cases` writes all the checks of each file of `tests/llc/cases` as C++, and runs that beside
gicomb's matcher on the file's inputs. `random` does the same for the rules and the hostile inputs
of the soundness campaign, and gives each rewrite that is not gicomb's to the prover of
`try --verify`. Many of those rules are wrong, so a refutation counts only if the rule is proved.
"""

import argparse
import re
import sys
from collections import Counter
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory, mkdtemp

from gicomb import host
from gicomb.diff.rule_sets import rule_set
from gicomb.export.results import Unsayable
from gicomb.host.toolchain import RELEASES
from gicomb.matcher.lower import lower
from gicomb.rules.language import is_in_llvms_file
from gicomb.rules.load import open_in_project, open_rules
from gicomb.tablegen.records import deep_stack
from gicomb.target.flags import FLAG_WORDS
from tests.export.exported import export_set, is_same, stock_matcher
from tests.llc.test_cases import FILES, SHARED_RULES, batch_key
from tests.soundness.planned_inputs import planned_input
from tests.soundness.proving import drawn, verdict_of
from tests.soundness.running import Runner
from tests.soundness.tablegen import rule_file as campaign_file
from tests.soundness.validating import Validator
from tests.support.installs import NEWEST, Missing, find_compiler, find_llvm
from tests.support.matchers import GICOMB_COMBINES, Built, Lab, rule_file
from tests.support.mir import AARCH64, function, instructions
from tests.support.stock_cxx import STRICT, build_in_cxx, rules_fired, stock_rules

LIBRARY = Path(__file__).parents[2] / "examples/library/Library.td"
HEATS = (0, 0, 0.05, 0.1, 0.1, 0.2, 0.2, 0.3, 0.3, 0.5)
SHOWN = ("fails", "different", "miscompiled")
ONLY_IF_NAMED = 'if (MF.getName().split(".").second != "{}")\n  return false;\n'
"""As in the soundness campaign, the name of a function says which rule may fire in it."""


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
        flags = [*AARCH64, *cases[0].get("flags", [])]
        if any("-rule" in flag for flag in flags):
            continue  # The defs have other names than the rules.
        program = sides[0].read(text, flags)
        columns = results_of(sides, program, stop_after=cases[0].get("stop_after"))
        for case, ours, theirs in zip(cases, *columns, strict=True):
            yield verdict_on(ours, theirs), case["before"], ours, theirs


def verdict_on(ours, theirs):
    if not isinstance(theirs, host.Rewrite):
        return "fails"
    if is_same(ours, theirs) and rules_fired(theirs) == ours.firings:
        return "same" if ours.firings else "neither fires"
    if ours.firings and theirs.firings:
        is_close = is_same(*map(without_flags, (ours, theirs)))
        return "other flags" if is_close else "different"
    return "fires alone" if theirs.firings else "does not fire"


def without_flags(rewrite):
    words = "|".join(FLAG_WORDS.values())
    return rewrite._replace(after=re.sub(rf"\b({words}) ", "", rewrite.after))


def show(verdict, results):
    for each in results if verdict != "does not fire" else ():
        print("   ", instructions(each.after) if isinstance(each, host.Rewrite) else each)


def readable_subjects(lab, seed, count):
    """Gives the seed's rules that can be read and have C++, each with the maker of its inputs."""
    subjects = [*islice(drawn(seed), count)]
    book = open_rules(
        lab.file("drawn.td", campaign_file(s.text for s in subjects)), llvm=lab.llvm.prefix
    )
    for subject in subjects:
        if rule := book.rule(book.records.lookup(subject.name)):
            try:
                stock_rules([rule], lab.llvm.major)
            except Unsayable as error:
                print(f"{subject.name}: {error.message}")
                continue
            make = subject.make_input or partial(planned_input, lower(rule), book.target)
            yield subject._replace(make_input=make), rule


def check_random(lab, args):
    if lab.llvm.major < NEWEST:
        print(f"LLVM {lab.llvm.major}: skipped, as the inputs have flags that it cannot read")
        return True
    tally, proofs = Counter(), Counter()
    for seed in args.seeds or range(4):
        subjects, rules = zip(*readable_subjects(lab, seed, args.draws), strict=True)
        ours = Runner(subjects, lab.llvm, Path(mkdtemp(dir=lab.folder)), Counter())
        text, includes = stock_rules(rules, lab.llvm.major, start=ONLY_IF_NAMED)
        sides = (
            Built(lab, None, ours.plugin),
            lab.table(lab.file("stock.td", text), includes, flags=STRICT),
        )
        validator, by_name = Validator(ours, lab.llvm, query_seconds=3), {r.name: r for r in rules}
        rng, texts = Random(seed), {each.name: each.text for each in subjects}
        made = ((s.name, s.make_input(heat, rng)) for s in subjects for heat in HEATS)
        trials = [(name, given) for name, given in made if given]
        for start in range(0, len(trials), 100):
            batch = trials[start : start + 100]
            mir = "".join(given.document(f"f{n}.{name}") for n, (name, given) in enumerate(batch))
            try:
                columns = results_of(sides, sides[0].read(mir), stop_after=1)
            except host.ProgramError:
                tally["batches with an invalid input"] += 1
                continue
            for (name, given), *results in zip(batch, *columns, strict=True):
                verdict = (
                    verdict_on(*results)
                    if isinstance(results[0], host.Rewrite)
                    else "gicomb's fails"
                )
                tally[verdict] += 1
                if verdict in ("different", "other flags", "fires alone"):
                    proof = validator.prove(given, results[1]).verdict
                    if proof == "refuted":
                        is_right = verdict_of(by_name[name]) == "proved"
                        proof = verdict = "miscompiled" if is_right else "the rule is not proved"
                    proofs[proof] += 1
                if verdict in args.show:
                    print(f"{verdict}: {sorted(given.settings)}\n{texts[name]}{given.body}")
                    show(verdict, results)
        tally["rules"] += len(rules)
    print(f"LLVM {lab.llvm.major}: {dict(tally)}; proofs: {dict(proofs)}", flush=True)
    return not tally["fails"] and not proofs["miscompiled"]


def results_of(sides, program, **settings):
    """Gives for each matcher what it makes of each function, or how it fails."""
    runs = (side.survey(program, **settings) for side in sides)
    return [[failed.get(n, each) for n, each in enumerate(run.functions)] for run, failed in runs]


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
            if verdict in args.show:
                print(f"{name}: {verdict}: {'; '.join(before.strip().splitlines())}", flush=True)
                show(verdict, results)
    print(f"LLVM {lab.llvm.major}: {dict(tally)}", flush=True)
    return not tally["files that are not built"]


CHECKS = {"warnings": check_warnings, "cases": check_cases, "random": check_random}


@deep_stack
def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("check", choices=CHECKS)
    add("files", nargs="*", help="for `cases`, the names of some files; by default, all")
    add("--release", dest="releases", type=int, action="append", help="by default, each")
    add("--compiler", dest="compilers", action="append", default=[], help="such as g++")
    add("--seed", dest="seeds", type=int, action="append", help="for `random`; by default, 0 to 3")
    add("--draws", type=int, default=100, help="the rules for each seed")
    add("--show", action="append", default=[*SHOWN], help="print this verdict too")
    args, passed = parser.parse_intermixed_args(), []
    for release in args.releases or RELEASES:
        try:
            llvm = find_llvm(release)
        except Missing as error:
            print(error)
            continue
        with TemporaryDirectory() as folder:
            passed.append(CHECKS[args.check](Lab(llvm, Path(folder)), args))
    return 0 if passed and all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
