"""Runs a generated MIR test as lit would, with a plugin in the place of the patched pass."""

import os
import re
import shlex
import subprocess
from tempfile import NamedTemporaryFile

from gicomb.export.mir_test.passes import Pass
from gicomb.host.process import QUICK_CRASHES


def run_flags(text):
    """The flags that the test's RUN line gives to llc."""
    command = shlex.split(re.search(r"(?m)^# RUN: (.*)", text)[1])
    assert command[0] == "llc" and command[-6:] == ["%s", "-o", "-", "|", "FileCheck", "%s"]
    return command[1:-6]


def with_plugin(text, plugin, rules=None):
    """The RUN line's llc command, and its environment. `rules` replace those that it enables."""
    command, environment = [*plugin.llc], {**os.environ, **QUICK_CRASHES}
    for flag in run_flags(text):
        option, _, value = flag.partition("=")
        if option == "-run-pass":
            point = "before-legalizer" if "prelegalizer" in value else "after-legalizer"
            settings = Pass(value, "", (), point, True, None).settings(plugin.llvm, 60)
            environment |= settings.environment
            flag = f"-run-pass={plugin.pass_name}"
        elif option.endswith("-only-enable-rule"):
            # Without assertions, llvm-tblgen's matcher knows its rules only by number.
            numbers = map(plugin.rule_names.index, rules or value.split(","))
            flag = f"-{plugin.option_prefix}-only-enable-rule={','.join(map(str, numbers))}"
        command.append(flag)
    return command, environment


def complaint(llvm, text, command, environment=None):
    """What llc or FileCheck says against the test, which is nothing if it passes."""
    with NamedTemporaryFile("w", suffix=".mir", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        options = {"capture_output": True, "text": True, "errors": "replace"}
        done = subprocess.run([*command, file.name, "-o", "-"], env=environment, **options)
        if not done.returncode:
            check = [llvm.tool("FileCheck"), "--dump-input=never", file.name]
            done = subprocess.run(check, input=done.stdout, **options)
    return (done.stderr or f"status {done.returncode}") if done.returncode else ""


def failure(text, plugin, rules=None):
    return complaint(plugin.llvm, text, *with_plugin(text, plugin, rules))
