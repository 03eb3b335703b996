from pathlib import Path

import pytest

import gicomb
from gicomb.cli import main

HEADER = 'include "gicomb/Prelude.td"\ninclude "gicomb/Extensions.td"\n'


@pytest.fixture
def write(tmp_path, monkeypatch):
    """`write(name, text)` makes a file in the working folder, and gives its name."""
    monkeypatch.chdir(tmp_path)

    def write(name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    return write


@pytest.fixture
def findings(write):
    """The diagnostics of some rules, which follow two lines of includes."""
    return lambda text, **options: gicomb.check(write("r.td", HEADER + text), **options).diagnostics


@pytest.fixture
def command(write, capfd, monkeypatch):
    """Runs `gicomb` in this process. Gives its status, its output and its error output."""
    monkeypatch.delenv("CLICOLOR_FORCE", raising=False)
    return lambda *words: (main.main([*map(str, words)]), *capfd.readouterr())
