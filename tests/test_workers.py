"""The commands that use a pool give the same results however its workers are started."""

import multiprocessing
import subprocess
import sys

import pytest

from tests.support.processes import starting_with
from tests.validate.test_try_verify import PROGRAM, RULES

CRASH = """\
def crash : GICombineRule<(defs root:$d), (combine (G_CTPOP $d, $x), [{ __builtin_trap(); }])>;
def D : GICombiner<"DImpl", [wrong, crash]>;
"""
TWO_RULES = """\
include "gicomb/Prelude.td"
def right : GICombineRule<(defs root:$d), (match (G_AND $d, $x, $x)), (apply (COPY $d, $x))>;
def wrong : GICombineRule<(defs root:$d), (match (G_XOR $d, $x, $x)), (apply (COPY $d, $x))>;
"""
SCRIPT = """\
import multiprocessing, sys
import gicomb

multiprocessing.set_start_method(sys.argv[1])
print("started")
print(*(result.verdict for result in gicomb.verify_rules("rules.td", jobs=2)))
assert sys.modules["__main__"].gicomb is gicomb
"""


@pytest.mark.parametrize(
    ("method", "command", "expected"),
    [
        ("spawn", "try rules.td in.ll --combiner=C --replace --verify", ["proved", "refuted"]),
        ("forkserver", "verify rules.td --combiner=D --run --firings=10", ["refuted", "failed"]),
    ],
)
def test_workers_that_inherit_nothing(llvm, tmp_path, method, command, expected):
    for name, text in ("rules.td", RULES + CRASH), ("in.ll", PROGRAM):
        (tmp_path / name).write_text(text)
    words = [*command.split(), "-j2", "--triple=aarch64", f"--llvm={llvm.prefix}"]
    done = subprocess.run(
        [*starting_with(method), *words], cwd=tmp_path, capture_output=True, text=True
    )
    verdicts = [line.split()[0] for line in done.stdout.splitlines() if line[0].isalpha()]
    assert (done.returncode, verdicts, done.stderr) == (1, expected, "")
    assert "input:" in done.stdout


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_script_needs_no_guard_and_runs_once(tmp_path, method):
    for name, text in ("rules.td", TWO_RULES), ("script.py", SCRIPT):
        (tmp_path / name).write_text(text)
    command = [sys.executable, "script.py", method]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "started\nproved refuted\n", "")
