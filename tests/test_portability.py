"""`compile`, `check`, `verify` and `lsp` work without what Windows or macOS lacks."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.lsp.test_protocol import TEXT, at, started
from tests.test_workers import TWO_RULES

EVERY_MODULE = """\
import importlib, os, pkgutil, gicomb
assert not eval("hasattr(os, 'fork')", {"os": os, "__name__": "gicomb.any"})
for module in pkgutil.walk_packages(gicomb.__path__, "gicomb."):
    if not module.name.startswith(("gicomb.__main__", "gicomb.templates")):
        importlib.import_module(module.name)
import fcntl
"""


@pytest.fixture(autouse=True)
def not_linux(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent / "support/not_linux"))
    monkeypatch.chdir(tmp_path)
    Path("rules.td").write_text(TEXT)


def python(*words):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True)


def test_every_module_loads():
    assert "ModuleNotFoundError: import of fcntl" in (said := python("-c", EVERY_MODULE).stderr)
    assert said.count('File "') == 1, said


def test_compile():
    Path("a.inc").write_text("old")
    done = python("-m", "gicomb", "compile", "rules.td", "-o", "a.inc", "--depfile", "a.d")
    assert (done.returncode, done.stderr) == (0, "")
    assert "CImpl" in Path("a.inc").read_text()


def test_check_and_fix():
    done = python("-m", "gicomb", "check", "rules.td", "--fix")
    assert done.returncode == 0, done.stderr
    assert "$unused" not in Path("rules.td").read_text()


@pytest.mark.parametrize("jobs", ["-j1", "-j2"])
def test_verify(jobs):
    Path("rules.td").write_text(TWO_RULES)
    done = python("-m", "gicomb", "verify", "rules.td", jobs)
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout.startswith("proved") and "\nrefuted" in done.stdout


def test_lsp(tmp_path):
    (proved := tmp_path / "two.td").write_text(TWO_RULES)
    with started({}) as server:
        server.open(uri := (tmp_path / "rules.td").as_uri())
        server.ask("gicomb/settled")
        [found] = server.heard("textDocument/publishDiagnostics")[-1]["diagnostics"]
        assert found["code"] == "unused-match-data"
        request = at(uri, "r]", context={"includeDeclaration": True})
        assert len(server.ask("textDocument/references", request)) == 2
        command = {"command": "gicomb.verify", "arguments": [proved.as_uri(), "right"]}
        assert server.ask("workspace/executeCommand", command) == {"right": "proved"}
        server.ask("shutdown")
        server.notify("exit")
        assert server.process.wait() == 0
