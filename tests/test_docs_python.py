"""The Python in the manual runs as it is written, as a script."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import gicomb
from tests.support.mir import function
from tests.test_docs import PAGES, ROOT

PRINTS = {
    "lints.md": "0 fixes in []",
    "python.md": "Impl [",
    "tablegen.md": " def ['add_then_sub']",
    "testing-cxx-rules.md": "G_ADD %a, %b",
    "try.md": "f ('add_then_sub',)",
    "upstream.md": "def not_plus_one : GICombineRule<",
    "verify.md": "add_then_sub proved",
}
"""A part of what each page's examples print."""
SECOND_RULE = """\
def two : GICombineRule<(defs root:$d), (match (G_AND $d, $x, $x)), (apply (COPY $d, $x))>;
"""
"""With two rules, a proof uses a pool of workers."""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def scripts():
    """An example may go on from the one before, so those of a page make one script."""
    return {page.name: code for page in PAGES if (code := "\n".join(blocks(page, "python")))}


@pytest.mark.parametrize("page", scripts())
def test_examples_run(page, request, tmp_path, monkeypatch):
    script = scripts()[page]
    if named := re.search(r"/usr/lib/llvm-(\d+)", script):
        llvm = request.getfixturevalue("llvm_release")(int(named[1]))
        script = script.replace(named[0], str(llvm.prefix))
    monkeypatch.chdir(tmp_path)
    Path("examples").symlink_to(ROOT / "examples")
    Path("llvm").mkdir()
    Path("llvm/include").symlink_to(gicomb.include_dir())
    Path("rules.td").write_text(blocks(ROOT / "docs/try.md", "tablegen")[0] + SECOND_RULE)
    Path("input.ll").write_text(blocks(ROOT / "docs/try.md", "llvm")[0])
    Path("input.mir").write_text(function("%r:_(s32) = G_ADD %a, %b"))
    Path("example.py").write_text(script)
    done = subprocess.run([sys.executable, "example.py"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert PRINTS.get(page, "") in done.stdout
