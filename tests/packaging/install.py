"""Installs gicomb as a user would, away from the checkout. The benchmark times such an install."""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

from tests.support.installs import Missing

ROOT = Path(__file__).resolve().parents[2]
SOURCES = (
    *("pyproject.toml", "setup.py", "MANIFEST.in", "README.md", ".gitignore"),
    *("patterns", "codegen_templates"),
)


def clean_environment():
    """The environment, less whatever could lead Python back to the checkout."""
    return {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}


def copy_sources(folder):
    """What a build needs. Building a copy keeps leftovers out of the wheel and the checkout."""
    folder.mkdir()
    for name in SOURCES:
        if (ROOT / name).is_dir():
            shutil.copytree(
                ROOT / name, folder / name, ignore=shutil.ignore_patterns("*.pyc", "compiled")
            )
        else:
            shutil.copy(ROOT / name, folder / name)
    return folder


def build_wheel(folder):
    _pip("wheel", "--no-deps", "--wheel-dir", folder, copy_sources(folder / "source"))
    (wheel,) = folder.glob("gicomb-*.whl")
    return wheel


def install(requirement, prefix):
    """Makes a virtual environment with only `requirement` in it; gives its folder of programs."""
    venv.create(prefix, symlinks=True)
    _pip("--python", prefix / "bin" / "python", "install", requirement)
    return prefix / "bin"


def _pip(*arguments):
    run = subprocess.run(
        [sys.executable, "-m", "pip", "--disable-pip-version-check", "--retries=1", *arguments],
        env=clean_environment(),
        capture_output=True,
        text=True,
    )
    if run.returncode and "(from versions: none)" in run.stderr:
        raise Missing(f"needs a package index that pip can reach:\n{run.stderr}")
    assert run.returncode == 0, run.stdout + run.stderr
