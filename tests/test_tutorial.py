"""Follows the walk-throughs: saves their files, makes their edits, and compares the output."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

DOCS = Path(__file__).parent.parent / "docs"
STEP = re.compile(r"```(\w+)\n(.*?)```|Change `(.*?)` to `(.*?)`", re.S)
FILES = {"tablegen": "rules.td", "llvm": "input.ll"}


def follow(page, llvm, tmp_path):
    rules = tmp_path / "rules.td"
    for language, block, old, new in STEP.findall((DOCS / page).read_text()):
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


def test_tutorial(llvm, tmp_path):
    follow("tutorial.md", llvm, tmp_path)
    assert "MineImpl::gicMatch_G_MUL" in (tmp_path / "Mine.inc").read_text()


def test_from_a_rule_to_a_patch(llvm, tmp_path):
    follow("upstream.md", llvm, tmp_path)
    assert [each.name for each in tmp_path.iterdir()] == ["rules.td"]
