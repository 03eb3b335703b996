"""Times `gicomb measure` with the library against one plain compile of the same IR.

    python -m tests.bench.measure [--sizes N...] [--triple T] [--rules FILE] [--combiner C] [IR...]

The input of each size is made of copies of the given IR or bitcode, or else of the small programs
in tests/support/programs, so that all sizes have the same mix of code. It is timed as many modules,
and as one that links them all. The plain compile is one llc after another. `measure` uses every
core, and its time includes building the matcher.
"""

import argparse
import json
import re
import resource
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tests.packaging.install import clean_environment
from tests.support.compiled import SOURCES, compiled_ir
from tests.support.installs import Missing, find_llvm

LIBRARY = Path(__file__).parents[2] / "examples/library/Library.td"
GOAL_SIZE, GOAL_RATIO = 100_000, 10
"""At this many instructions or more, `measure` may take this many times one plain compile."""

_INSTRUCTION = re.compile(r"^  [%a-z]", re.M)
_SYMBOL_OR_STRING = re.compile(r'([@$]"?)((?<=")[^"]*"|[\w.$-]+)|"[^"]*"')


class Time(NamedTuple):
    wall: float
    processor: float


def timed(commands):
    def now():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), usage.ru_utime + usage.ru_stime

    start = now()
    for command in commands:
        output_of(command)
    return Time(*(end - begin for begin, end in zip(start, now(), strict=True)))


def output_of(command):
    done = subprocess.run(command, capture_output=True, text=True, env=clean_environment())
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stderr}")
    return done.stdout


def small_programs(llvm):
    texts = (compiled_ir(llvm, source) for source in SOURCES)
    return [text for text in texts if len(_INSTRUCTION.findall(text)) < GOAL_SIZE // 10]


def renamed(ir, prefix):
    """Gives a module whose symbols start with `prefix`, so that it links with its other copies."""

    def rename(found):
        sigil, name = found.groups()
        return found[0] if not sigil or name.startswith("llvm.") else sigil + prefix + name

    return _SYMBOL_OR_STRING.sub(rename, ir)


def write_modules(texts, size, folder):
    """Writes copies of `texts` until they have `size` instructions. Gives them and their count."""
    paths, instructions = [], 0
    for text in cycle(texts):
        if instructions >= size:
            break
        paths.append(folder / f"copy{len(paths)}.ll")
        paths[-1].write_text(renamed(text, f"{paths[-1].stem}."))
        instructions += len(_INSTRUCTION.findall(text))
    return paths, instructions


def compare(llvm, args, modules, folder):
    """Gives the time of the plain compile, that of `measure`, and the firings that it counted."""
    llc = [llvm.llc, f"-mtriple={args.triple}", "-global-isel", "-global-isel-abort=0"]
    plain = timed([*llc, "-filetype=obj", path, "-o", folder / "plain.o"] for path in modules)
    report = folder / "report.json"
    command = [sys.executable, "-m", "gicomb", "measure", args.rules, *modules]
    command += [f"--llvm={llvm.prefix}", f"--triple={args.triple}", "--format=json", "-o", report]
    measured = timed([command + [f"--combiner={args.combiner}"] * bool(args.combiner)])
    return plain, measured, sum(rule["fired"] for rule in json.loads(report.read_text())["rules"])


def bench(llvm, args, texts, size):
    with TemporaryDirectory() as name:
        folder = Path(name)
        many, instructions = write_modules(texts, size, folder)
        linked = folder / "linked.ll"
        output_of([llvm.tool("llvm-link"), "-S", *many, "-o", linked])
        for modules in [linked], many:
            plain, measured, firings = compare(llvm, args, modules, folder)
            ratio = measured.wall / plain.wall
            verdict = f"goal of {GOAL_RATIO}x {'met' if ratio <= GOAL_RATIO else 'MISSED'}"
            print(
                f"{instructions:>12,} {len(modules):>7} {firings:>7} {plain.wall:>8.2f}"
                f" {measured.wall:>10.2f} {ratio:>6.1f}x"
                f" {measured.processor / plain.processor:>11.1f}x",
                verdict if size >= GOAL_SIZE else "",
                flush=True,
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("inputs", metavar="IR", type=Path, nargs="*", help="IR or bitcode to copy")
    parser.add_argument(
        "--sizes",
        metavar="N",
        type=int,
        nargs="+",
        default=[GOAL_SIZE // 10, GOAL_SIZE],
        help="how many IR instructions; by default, 10000 and 100000",
    )
    parser.add_argument("--triple", default="aarch64-linux-gnu")
    parser.add_argument("--rules", type=Path, default=LIBRARY, help="by default, Library.td")
    parser.add_argument("--combiner", help="the one to measure, if the rule file has several")
    args = parser.parse_args()
    try:
        llvm = find_llvm()
        texts = [output_of([llvm.tool("opt"), "-S", path]) for path in args.inputs]
        texts = texts or small_programs(llvm)
    except Missing as error:
        sys.exit(str(error))
    if not any(map(_INSTRUCTION.search, texts)):
        sys.exit("the input has no instructions")
    print("instructions modules firings  llc (s) measure (s)   wall    processor")
    for size in args.sizes:
        bench(llvm, args, texts, size)


if __name__ == "__main__":
    main()
