"""A lint is one file in `lint/checks`: the recipe of the manual, followed to the letter."""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.lint.conftest import HEADER

MANUAL = Path(__file__).parents[2] / "docs/architecture.md"
RUN = """
import sys
from gicomb.cli.main import main
from gicomb.lint import checks

checks.__path__.append("added")
sys.exit(main(sys.argv[1:]))
"""


def test_the_lint_in_the_manual(write):
    [source] = re.findall(r"```python\n(.*?LINT = .*?)```", MANUAL.read_text(), re.S)
    write("added/capital_name.py", source)
    rule = "GICombineRule<(defs root:$d), (match (G_UMIN $d, $x, $x)), (apply (COPY $d, $x))>;\n"
    write("r.td", f"{HEADER}def Loud : {rule}def quiet : {rule}")
    write("s.td", f"{HEADER}// gicomb: ignore[capital-name]\ndef Loud : {rule}")

    def gicomb(*words):
        environment = os.environ | {"NO_COLOR": "1"}
        line = [sys.executable, "-c", RUN, *words]
        return subprocess.check_output(line, text=True, env=environment)

    assert re.findall(r"^r\.td:(\d+):.*\[capital-name\]", gicomb("check", "r.td"), re.M) == ["3"]
    assert '"id": "GC690"' in gicomb("check", "r.td", "--select=GC69", "--format=sarif")
    assert gicomb("check", "r.td", "--ignore=capital-name") == gicomb("check", "s.td") == ""
    assert gicomb("explain", "GC690").startswith("# capital-name (GC690, hint)")
