"""Times gicomb against llvm-tblgen, as whole processes.

    python -m tests.bench.generator [--llvm-src DIR] [--llvm PREFIX]

gicomb is installed from a wheel, with byte-code files, and has no cache. The two programs take
turns, so a busy machine slows both. Each figure is the median of the rounds, or for memory the
highest.
"""

import argparse
import os
import platform
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from gicomb.host.toolchain import Llvm
from tests.bench import generator_inputs as inputs
from tests.packaging.install import build_wheel, clean_environment, install
from tests.support.installs import Missing, find_llvm

GOALS = {"AMDGPU": 30, "RISCV": 7, "AArch64": 2.5, "Mips": 2.5, "SPIRV": 2, inputs.GENERIC: 1}
GOAL_FOR_ALL, GOAL_FOR_ERRORS, GOAL_MB = 25, 0.5, 60
GOAL_FOR_PATTERNS, COMBINER_FOR_PATTERNS = 2, "AArch64PreLegalizerCombiner"
SECONDS = 15
"""A combiner is timed for at least this long, since a few short runs vary by a tenth."""
SIZES = 2_000, 20_000
PARTS = "combiners", "patterns", "errors", "scale"


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def measure(command, fault):
    """Runs a command, which must succeed or, given a `fault`, must fail and name it."""
    with tempfile.TemporaryFile() as messages:
        start = time.perf_counter()
        process = subprocess.Popen(command, stderr=messages, env=clean_environment())
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        messages.seek(0)
        text = messages.read().decode(errors="replace")
    if process.returncode != bool(fault) or fault not in text:
        raise SystemExit(
            f"status {process.returncode} from {subprocess.list2cmdline(command)}\n{text}"
        )
    kilobytes = usage.ru_maxrss / (1024 if platform.system() == "Darwin" else 1)
    return Cost(wall, usage.ru_utime + usage.ru_stime, kilobytes * 1024 / 1e6)


def race(commands, rounds, fault="", seconds=0):
    """The cost of each command, over at least `rounds` rounds and `seconds` seconds."""
    turns, end = [], time.monotonic() + seconds
    while len(turns) < rounds or time.monotonic() < end:
        turns.append([measure(command, fault) for command in commands])
    columns = (zip(*costs, strict=True) for costs in zip(*turns, strict=True))
    return [Cost(median(wall), median(cpu), max(memory)) for wall, cpu, memory in columns]


def total(costs):
    wall, cpu, memory = zip(*costs, strict=True)
    return Cost(sum(wall), sum(cpu), max(memory))


def heading(title):
    print(f"\n{title:<36}{'llvm-tblgen':>17}{'gicomb':>17}{'wall':>8}{'CPU':>8}  goal")


def row(label, theirs, ours, goal=None, memory_goal=None):
    ratio = theirs.wall / ours.wall
    verdict = f"{goal:g}x {'met' if ratio >= goal else 'MISSED'}" if goal else ""
    if memory_goal and ours.megabytes >= memory_goal:
        verdict += f", {memory_goal} MB MISSED"
    costs = "".join(f"{c.wall * 1000:7.0f} ms{c.megabytes:4.0f} MB" for c in (theirs, ours))
    print(f"{label:<36}{costs}{ratio:7.1f}x{theirs.cpu / ours.cpu:7.1f}x  {verdict}", flush=True)


class Bench(NamedTuple):
    tblgen: Path
    programs: Path
    folder: Path
    rounds: int

    def compare(self, source, combiners, rounds=None, fault="", seconds=0, ours=None):
        """Gives both programs the same command line, unless gicomb has an input of its own."""
        action = ["-gen-global-isel-combiner", f"-combiners={','.join(combiners)}"]
        inputs_of = {self.tblgen: source, self.programs / "gicomb-tblgen": ours or source}
        commands = [
            [program, *action, *given.includes(), given.path, "-o", self.folder / "out.inc"]
            for program, given in inputs_of.items()
        ]
        return race(commands, rounds or self.rounds, fault, seconds)

    def combiners(self, generic, back_ends):
        heading("One combiner")
        theirs, ours = self.compare(generic, generic.combiners, seconds=SECONDS)
        row("all_combines, no target", theirs, ours, GOALS[generic.target], GOAL_MB)
        separate, together = [], []
        for source in back_ends:
            for name in source.combiners:
                theirs, ours = self.compare(source, [name], seconds=SECONDS)
                row(name, theirs, ours, GOALS.get(source.target), GOAL_MB)
                separate.append(theirs)
            command = [self.programs / "gicomb", "compile", source.path, *source.includes()]
            command += [f"--combiner={name}={self.folder / name}" for name in source.combiners]
            together += race([command], self.rounds)
        if back_ends:
            label = f"all {len(separate)}, gicomb in {len(together)} calls"
            row(label, total(separate), total(together), GOAL_FOR_ALL, GOAL_MB)

    def patterns(self, back_ends):
        """gicomb compiles its own group of rules, and llvm-tblgen the stock `all_combines`."""
        for stock in back_ends:
            if COMBINER_FOR_PATTERNS in stock.combiners:
                edited = inputs.with_gicomb_combines(stock, self.folder, find_llvm(22).include_dir)
                heading("With gicomb_combines in gicomb")
                costs = self.compare(stock, [COMBINER_FOR_PATTERNS], seconds=SECONDS, ours=edited)
                row(COMBINER_FOR_PATTERNS, *costs, GOAL_FOR_PATTERNS)

    def errors(self, sources):
        heading("A misspelt opcode")
        for source in sources:
            faulty = inputs.misspelt(source, self.folder)
            costs = self.compare(faulty, faulty.combiners, fault=inputs.MISSPELT)
            row(source.target, *costs, GOAL_FOR_ERRORS)

    def scale(self, include_dir):
        heading("Synthetic rules")
        costs = []
        for count in SIZES:
            source = inputs.synthetic(self.folder, include_dir, count)
            theirs, ours = self.compare(source, source.combiners, rounds=1)
            row(source.target, theirs, ours)
            costs.append(ours)
        small, large = costs
        cpu, memory = large.cpu / small.cpu, large.megabytes / small.megabytes
        print(f"{SIZES[1] // SIZES[0]}x the rules: {cpu:.1f}x the CPU, {memory:.1f}x the memory")


def source_tree(argument):
    """Gives the `llvm` folder of a source tree, from its own path or that of the tree's top."""
    path = Path(argument)
    return path / "llvm" if (path / "llvm" / "lib" / "Target").is_dir() else path


def choose_llvm(args):
    if args.llvm:
        return Llvm.at(args.llvm)
    try:
        return find_llvm(21)
    except Missing:
        if args.llvm_src:
            raise
        return find_llvm()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--llvm-src", type=source_tree, help="LLVM's source, for its back ends")
    parser.add_argument("--llvm", help="the LLVM whose llvm-tblgen is timed (default: 21)")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--programs", type=Path, help="time the gicomb installed in this folder")
    args = parser.parse_args()
    parts, llvm, source = args.only or PARTS, choose_llvm(args), args.llvm_src
    back_ends = list(inputs.back_ends(source)) if source else []
    if source and not back_ends:
        parser.error(f"{source} has no lib/Target/*/CMakeLists.txt that generates a combiner")
    include_dir = source / "include" if source else llvm.include_dir

    print(f"llvm-tblgen {llvm.major}, Python {platform.python_version()}, ", end="")
    print(f"{platform.machine()} with {os.cpu_count()} cores, at least {args.rounds} rounds")
    if not source:
        print("Real back ends are left out: give --llvm-src, or LLVM_SRC to make.")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        programs = args.programs or install(build_wheel(folder), folder / "env")
        bench = Bench(llvm.tblgen, programs, folder, args.rounds)
        generic = inputs.generic(folder, include_dir)
        if "combiners" in parts:
            bench.combiners(generic, back_ends)
        if "patterns" in parts:
            bench.patterns(back_ends)
        if "errors" in parts:
            bench.errors([generic, *back_ends])
        if "scale" in parts:
            bench.scale(include_dir)


if __name__ == "__main__":
    try:
        main()
    except Missing as error:
        raise SystemExit(f"error: {error}") from None
