"""Prints pip constraints that pin each dependency to the lowest version in `pyproject.toml`.

This runs before anything is installed, so it uses only the standard library.
"""

import re
import tomllib
from pathlib import Path

PYPROJECT = Path(__file__).resolve().parents[2] / "pyproject.toml"


def lowest(pyproject):
    """Gives a pin for all that a user installs or builds with. Each must state a lowest version."""
    settings = tomllib.loads(pyproject)
    project = settings["project"]
    requirements = [*settings["build-system"]["requires"], *project["dependencies"]]
    for extra, listed in project["optional-dependencies"].items():
        requirements += listed if extra != "dev" else []
    pins = set()
    for requirement in requirements:
        name = re.match(r"[\w.-]+", requirement)[0]
        if floor := re.search(r"(?:>=|==|~=)\s*([\w.]+)", requirement.partition(";")[0]):
            pins.add(f"{name}=={floor[1]}")
        elif name != project["name"]:
            raise ValueError(f"'{requirement}' states no lowest version")
    return sorted(pins)


if __name__ == "__main__":
    print(*lowest(PYPROJECT.read_text("utf-8")), sep="\n")
