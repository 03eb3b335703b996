"""Times a back end's rebuild after an edit to one rule, with and without gicomb.

    python -m tests.bench.rebuild --llvm-src DIR [--llvm PREFIX]

Ninja runs the generators that the back end's own CMakeLists.txt lists, over a copy of the tree's
`.td` files. The two builds take turns, and each figure is the median of the rounds.
"""

import argparse
import os
import platform
import re
import shutil
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.bench.generator import choose_llvm, source_tree
from tests.bench.generator_inputs import back_ends
from tests.packaging.install import build_wheel, install
from tests.support.back_end import TARGET_FOLDER, Build, other_outputs, write_project
from tests.support.installs import Missing

GOALS = {"AArch64": 10, "RISCV": 10, "AMDGPU": 20}
SHARED = "include/llvm/Target/GlobalISel/Combine.td"

_CALLS = r"(?m)^(?:set\(LLVM_TARGET_DEFINITIONS|tablegen\(|add_public_tablegen_target\()[^)]*\)"
_RULE = """\
def {name} : GICombineRule<(defs root:$d),{blank_lines}
  (match (G_UMIN $d, $x, {number})), (apply (G_UMIN $d, {number}, $x))>;
"""


class EditedRule:
    """A rule of the benchmark's own. An edit changes its constant and moves all lines below it."""

    def __init__(self, path, name, before):
        text = path.read_text()
        at = re.search(before, text, re.MULTILINE).start()
        self.path, self.name, self._around, self._edits = path, name, (text[:at], text[at:]), 0
        self.edit()

    def edit(self):
        self._edits += 1
        rule = _RULE.format(name=self.name, number=self._edits, blank_lines="\n" * self._edits)
        self.path.write_text(rule.join(self._around))


def copy_target(tree, target, source, llvm):
    """Lays a target out as in LLVM's tree, and gives a rule in its own and in the shared file."""
    folder = tree / "lib" / "Target" / target
    for old, new in (tree / "include", source / "include"), (folder, source / TARGET_FOLDER):
        for path in old.rglob("*.td"):
            (new / path.relative_to(old)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, new / path.relative_to(old))
    calls = re.findall(_CALLS, (folder / "CMakeLists.txt").read_text())
    write_project(source, llvm, "\n".join(calls))
    own = source / TARGET_FOLDER / f"{target}Combine.td"
    lists = r'(GICombiner<\s*"\w+",\s*\[)'
    own.write_text(re.sub(lists, r"\1edited_here, edited_for_all, ", own.read_text()))
    return [
        EditedRule(own, "edited_here", r"^(def|let|class)\b"),
        EditedRule(source / SHARED, "edited_for_all", r"^def \w+ *: *GICombineRule"),
    ]


def timed(build):
    start = time.perf_counter()
    build.log()
    return time.perf_counter() - start


def row(label, turns, goal):
    theirs, ours = map(median, zip(*turns, strict=True))
    verdict = f"{goal}x {'met' if theirs / ours >= goal else 'MISSED'}" if goal else ""
    print(f"{label:<40}{theirs:10.2f} s{ours:8.2f} s{theirs / ours:7.1f}x  {verdict}", flush=True)


def measure(tree, target, llvm, programs, folder, rounds):
    rules = copy_target(tree, target, folder / "source", llvm)
    builds = stock, ours = [
        Build(folder / "source", folder / name, used)
        for name, used in (("stock", None), ("gicomb", programs))
    ]
    row(f"{target}, clean build", [[*map(timed, builds)]], 1 if target in GOALS else None)
    for rule in rules:
        turns = []
        for _ in range(rounds):
            before = ours.outputs()
            rule.edit()
            turns.append([*map(timed, builds)])
            assert ours.outputs() != before, "the edit did not reach a matcher"
        row(f"{target}, a rule in {rule.path.name}", turns, GOALS.get(target))
    assert not ours.steps(), "a second build had work to do"
    theirs, others = other_outputs(stock), other_outputs(ours)
    different = sorted(name for name in theirs | others if theirs.get(name) != others.get(name))
    assert not different, f"these differ from a build without gicomb: {different}"
    print(f"{target}: the {len(others)} outputs of other generators are the same in both builds")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--llvm-src", type=source_tree, help="an LLVM source tree")
    parser.add_argument("--llvm", help="the LLVM whose llvm-tblgen is timed (default: 21)")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", metavar="TARGET", action="append")
    parser.add_argument("--programs", type=Path, help="time the gicomb installed in this folder")
    args = parser.parse_args()
    if not args.llvm_src:
        print("The rebuild is not timed: give --llvm-src, or LLVM_SRC to make.")
        return
    llvm = choose_llvm(args)
    print(f"llvm-tblgen {llvm.major}, Python {platform.python_version()}, {os.cpu_count()} cores")
    print(f"\n{'Until all .inc files are up to date':<40}{'llvm-tblgen':>12}{'gicomb':>10}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        programs = args.programs or install(build_wheel(folder), folder / "env")
        for target in args.only or dict.fromkeys(e.target for e in back_ends(args.llvm_src)):
            measure(args.llvm_src, target, llvm, programs, folder / target, args.rounds)


if __name__ == "__main__":
    try:
        main()
    except Missing as error:
        raise SystemExit(f"error: {error}") from None
