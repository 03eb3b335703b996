"""Follows the tutorial: saves its files, makes its edits, and compares what its commands print."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

PAGE = Path(__file__).parent.parent / "docs/tutorial.md"
STEP = re.compile(r"```(\w+)\n(.*?)```|Change `(.*?)` to `(.*?)`", re.S)
FILES = {"tablegen": "rules.td", "llvm": "input.ll"}


def test_tutorial(llvm, tmp_path):
    rules = tmp_path / "rules.td"
    for language, block, old, new in STEP.findall(PAGE.read_text()):
        if language in FILES:
            (tmp_path / FILES[language]).write_text(block)
        elif old:
            rules.write_text(rules.read_text().replace(old, new))
        elif language == "console":
            command, _, shown = block.replace("/usr/lib/llvm-22", str(llvm.prefix)).partition("\n")
            arguments = [sys.executable, "-m", *shlex.split(command)[1:]]
            done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True)
            for part in shown.split("..."):
                assert part.strip("\n") in done.stdout, done.stdout + done.stderr
    assert "MineImpl::gicMatch_G_MUL" in (tmp_path / "Mine.inc").read_text()
