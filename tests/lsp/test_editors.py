"""The set-ups in examples/editors, and the server as a process."""

import json
import os
import shutil
import subprocess
import sysconfig
import tomllib
from pathlib import Path

from tests.lsp.editor import HEADER, rule

EDITORS = Path(__file__).parents[2] / "examples" / "editors"


def test_neovim(tmp_path, missing):
    if not shutil.which("nvim"):
        missing("Neovim is not installed")
    text = HEADER + rule("/* 😀é */ (G_USB $d, /* 😀 */ $a, 0)")
    (tmp_path / "rules.td").write_text(text)
    # The server runs in this folder, and must take none of its files for a module.
    for module in "gicomb", "pickle", "attrs":
        (tmp_path / f"{module}.py").write_text("raise SystemExit('the project was imported')")
    homes = {f"XDG_{name}_HOME": str(tmp_path) for name in ("CONFIG", "DATA", "CACHE", "STATE")}
    path = sysconfig.get_path("scripts") + os.pathsep + os.environ["PATH"]
    script = Path(__file__).with_name("neovim.lua")
    subprocess.run(
        ["nvim", "--headless", "-n", "-u", EDITORS / "neovim.lua", "rules.td", "-S", script],
        cwd=tmp_path,
        env={**os.environ, **homes, "PATH": path},
        stdin=subprocess.DEVNULL,
        check=True,
        timeout=200,
    )
    seen = json.loads((tmp_path / "seen.json").read_text())
    assert "failure" not in seen
    assert seen["underlined"] == "G_USB"
    assert "(G_SUB $dst" in seen["hover"]
    assert seen["text"] == text.replace("G_USB", "G_SUB").replace("$a", "$value")


def test_helix_names_the_server_that_it_defines():
    settings = tomllib.loads((EDITORS / "helix.toml").read_text())
    [name] = settings["language"][0]["language-servers"]
    assert settings["language-server"][name] == {"command": "gicomb", "args": ["lsp"]}


def test_the_extension_has_what_its_manifest_names():
    folder = EDITORS / "vscode"
    manifest = json.loads((folder / "package.json").read_text())
    contributes, code = manifest["contributes"], (folder / manifest["main"]).read_text()
    assert json.loads((folder / contributes["languages"][0]["configuration"]).read_text())
    assert all(f'registerCommand("{each["command"]}"' in code for each in contributes["commands"])
    for setting in contributes["configuration"]["properties"]:
        assert f'settings.get("{setting.removeprefix("gicomb.")}")' in code
