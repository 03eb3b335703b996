"""Compares gicomb's matcher with llvm-tblgen's, in llc, on MIR compiled from C and C++.

Run it as `python -m tests.bench.matcher`. Instructions are counted by callgrind, so they do not
depend on what else the machine is doing. It exits 1 if a target is missed.
"""

import argparse
import os
import re
import resource
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from gicomb import host
from gicomb.host.monitor import llc_command
from tests.bench import matcher_rules
from tests.support.compiled import SOURCES, compiled_mir
from tests.support.installs import Missing, find_llvm
from tests.support.matchers import ALL_COMBINES, Lab
from tests.support.mir import without_poison_flags


class RuleSet(NamedTuple):
    make: Callable
    target: float
    """The least factor by which `tryCombineAll` is to run fewer instructions."""
    compile_target: float | None = None
    """The least ratio of llvm-tblgen's C++ compile time to gicomb's."""
    stands_for: str | None = None
    """The rule set that llvm-tblgen is given, where it cannot compile this one."""


RULE_SETS = {
    "all_combines": RuleSet(matcher_rules.all_combines, 1.6, 0.5),
    "gicomb_combines": RuleSet(matcher_rules.gicomb_combines, 2, 0.5, "all_combines"),
    "patterns": RuleSet(matcher_rules.pattern_rules, 6),
    "synthetic": RuleSet(matcher_rules.synthetic_rules, 40),
}

RELEASE_FLAGS = ("-O2", "-DNDEBUG", "-g0")

START_PROFILE = """
#include <valgrind/callgrind.h>
#define GICOMB_MEMBERS bool Profiled = [] { CALLGRIND_START_INSTRUMENTATION; return true; }();
"""
"""Spares callgrind the reading of the input, which takes far longer than the pass."""


class Figures(NamedTuple):
    matching: int
    """Instructions run in `tryCombineAll`, and in all that it calls."""
    whole_pass: int
    size: int
    """Bytes of code and data in the plugin."""
    compile_seconds: float
    """CPU time, with LLVM's headers precompiled: the least of several builds."""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", action="append", choices=RULE_SETS, help="only this rule set")
    parser.add_argument("--cxx", help="the C++ compiler")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep plugins and profiles here")
    parser.add_argument("--builds", type=int, default=3, metavar="N", help="time N C++ builds")
    args = parser.parse_args()
    try:
        if not shutil.which("valgrind"):
            raise Missing("needs valgrind")
        with TemporaryDirectory() as scratch:
            folder = args.keep or Path(scratch)
            folder.mkdir(parents=True, exist_ok=True)
            lab = Lab(find_llvm(), folder.absolute())
            compiler = host.Compiler.find(lab.llvm, args.cxx)
            return benchmark(lab, args.rules or RULE_SETS, compiler, max(args.builds, 1))
    except Missing as error:
        return f"the matcher benchmark {error}"


def benchmark(lab, rule_sets, compiler, builds):
    workload = load_workload(lab)
    functions = [f for program, skip in workload for f in program.functions if f not in skip]
    instructions = sum(len(re.findall(r"^    (?!succ|livein)\S", f.body, re.M)) for f in functions)
    print(f"LLVM {lab.llvm.major}; {compiler.version.splitlines()[0]}; {' '.join(RELEASE_FLAGS)}")
    print(f"{instructions:,} instructions in {len(functions)} functions\n")
    print(f"{'':34}{'llvm-tblgen':>12}{'gicomb':>12}{'ratio':>9}  target")

    @cache
    def measured(name, side):
        rules, label = RULE_SETS[name].make(lab), f"{name}.{side}"
        return measure(lab, getattr(lab, side), rules, compiler, builds, workload, label)

    met = True
    for name in rule_sets:
        _, target, compile_target, stands_for = RULE_SETS[name]
        table, expected = measured(stands_for or name, "table")
        ours, found = measured(name, "gicomb")
        if stands_for:
            # tests/bench/port.py compares the MIR of these two.
            print(f"{name}: {firings(found):,} firings; {stands_for}: {firings(expected):,}")
        elif found == expected:
            print(f"{name}: {firings(found):,} firings")
        else:
            return f"the two matchers of {name} gave different MIR"
        met &= row("tryCombineAll, M instructions", table.matching, ours.matching, 1e6, target)
        row("whole pass, M instructions", table.whole_pass, ours.whole_pass, 1e6)
        row("code size, kB", table.size, ours.size, 1e3)
        met &= row(
            "C++ compile, CPU s", table.compile_seconds, ours.compile_seconds, 1, compile_target
        )
    return 0 if met else 1


def firings(results):
    return sum(len(fired) for _, fired in results)


def row(label, table, ours, unit, target=None):
    met = target is None or table / ours >= target
    verdict = f"  {target:g}x {'met' if met else 'MISSED'}" if target else ""
    figures = f"{table / unit:12.2f}{ours / unit:12.2f}{table / ours:8.2f}x"
    print(f"  {label:32}{figures}{verdict}", flush=True)
    return met


def load_workload(lab):
    """Each program, with those of its functions on which LLVM's own rules never stop.

    Poison flags are removed, so that both matchers do the same rewrites.
    """
    reference = lab.table(ALL_COMBINES)
    workload = []
    for source in SOURCES:
        program = reference.read(without_poison_flags(compiled_mir(lab.llvm, source)))
        _, failures = reference.survey(program)
        workload.append((program, {program.functions[index]: index for index in failures}))
    return workload


def measure(lab, make, rules, compiler, builds, workload, label):
    """The figures of one matcher, and what it made of each function."""
    options = {"compiler": compiler, "flags": RELEASE_FLAGS, "name_rules": False}
    built = make(rules, START_PROFILE, **options)
    seconds = min(cpu_seconds(lambda: lab.build(built.matcher, **options)) for _ in range(builds))
    matching = whole_pass = 0
    results = []
    for number, (program, skip) in enumerate(workload):
        settings = host.Settings(skip=set(skip.values()))
        outcome = host.run(built.plugin, program, settings)
        results += [(without_poison_flags(f.after), f.firings) for f in outcome.functions]
        profile = callgrind(built.plugin, program, settings, lab.folder / f"{label}.{number}.out")
        matching += inclusive_cost(profile, "CImpl::tryCombineAll(")
        whole_pass += int(re.search(r"^summary: (\d+)", profile, re.M)[1])
    sizes = subprocess.check_output([lab.llvm.tool("llvm-size"), built.plugin.path], text=True)
    text, data = map(int, sizes.splitlines()[1].split()[:2])
    return Figures(matching, whole_pass, text + data, seconds), results


def cpu_seconds(job):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    job()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def callgrind(plugin, program, settings, output):
    """The profile of the combiner's driver. Symbols are bound first, to keep the loader out."""
    options = [
        "--tool=callgrind",
        "--instr-atstart=no",
        "--toggle-collect=llvm::Combiner::combineMachineInstrs()",
        "--compress-strings=no",
        f"--callgrind-out-file={output}",
    ]
    subprocess.run(
        ["valgrind", *options, *llc_command(plugin, program)],
        env={**os.environ, **settings.environment, "LD_BIND_NOW": "1"},
        capture_output=True,
        check=True,
    )
    return output.read_text()


def inclusive_cost(profile, function):
    """The line after each `calls=` gives the whole cost of those calls."""
    calls = re.findall(rf"^cfn=.*{re.escape(function)}.*\ncalls=.*\n\S+ (\d+)", profile, re.M)
    assert calls, f"{function} is not in the profile"
    return sum(map(int, calls))


if __name__ == "__main__":
    sys.exit(main())
