import os
import shutil
import sysconfig
from pathlib import Path
from typing import NamedTuple

import pytest

from gicomb.cli import main, tblgen

RULES = """\
include "gicomb/Prelude.td"
def one : GICombineRule<(defs root:$d), (match (G_UMIN $d, $x, $x)), (apply (COPY $d, $x))>;
def two : GICombineRule<(defs root:$d), (match (G_UMAX $d, $x, $x)), (apply (COPY $d, $x))>;
"""
COMBINERS = """\
include "rules.td"
def A : GICombiner<"AImpl", [one]>;
#ifndef ONLY_A
def B : GICombiner<"BImpl", [one, two]>;
#endif
"""


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder. Its top.td has the combiners A and B, and includes inc/rules.td."""
    (tmp_path / "inc").mkdir()
    (tmp_path / "inc" / "rules.td").write_text(RULES)
    (tmp_path / "top.td").write_text(COMBINERS)
    monkeypatch.chdir(tmp_path)
    for name in "NO_COLOR", "CLICOLOR_FORCE", tblgen.REAL_TBLGEN:
        monkeypatch.delenv(name, raising=False)
    return tmp_path


def _in_process(entry, capfd):
    def run(line, *more):
        status = entry([*line.split(), *map(str, more)])
        return Result(status, *capfd.readouterr())

    return run


@pytest.fixture
def gicomb_(folder, capfd):
    """Runs `gicomb` in this process: the words of the first argument, then the others."""
    return _in_process(main.main, capfd)


@pytest.fixture
def tblgen_(folder, capfd):
    return _in_process(tblgen.main, capfd)


@pytest.fixture(scope="session")
def program(missing):
    """`program(name)` is the path of one of gicomb's programs, or of a build tool."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])
    return lambda name: Path(shutil.which(name, path=path) or missing(f"needs {name}"))
