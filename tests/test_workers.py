"""The commands that use a pool give the same results when its workers inherit nothing."""

import subprocess
import sys

import pytest

from tests.validate.test_try_verify import PROGRAM, RULES

MAIN = """\
import multiprocessing, sys
from gicomb.cli.main import main
if __name__ == "__main__":
    multiprocessing.set_start_method("spawn")
    sys.exit(main(sys.argv[1:]))
"""
CRASH = """\
def crash : GICombineRule<(defs root:$d), (combine (G_CTPOP $d, $x), [{ __builtin_trap(); }])>;
def D : GICombiner<"DImpl", [wrong, crash]>;
"""


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("try rules.td in.ll --combiner=C --verify", ["proved", "refuted"]),
        ("verify rules.td --combiner=D --run --firings=10", ["refuted", "failed"]),
    ],
)
def test_spawned_workers(llvm, tmp_path, command, expected):
    for name, text in ("rules.td", RULES + CRASH), ("in.ll", PROGRAM), ("main.py", MAIN):
        (tmp_path / name).write_text(text)
    words = [*command.split(), "-j2", "--triple=aarch64", f"--llvm={llvm.prefix}"]
    done = subprocess.run(
        [sys.executable, "main.py", *words], cwd=tmp_path, capture_output=True, text=True
    )
    verdicts = [line.split()[0] for line in done.stdout.splitlines() if line[0].isalpha()]
    assert (done.returncode, verdicts, done.stderr) == (1, expected, "")
    assert "input:" in done.stdout
