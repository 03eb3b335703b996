"""Runs a generated MIR test as lit would, with a plugin in the place of the patched pass."""

import os
import re
import shlex
import subprocess
from tempfile import NamedTemporaryFile

from gicomb.export.mir_test import writer
from gicomb.export.mir_test.options import TestOptions
from gicomb.export.mir_test.passes import Pass
from gicomb.export.mir_test.runs import Runs
from gicomb.export.tablegen.writer import write_tablegen
from gicomb.host import Llc
from gicomb.host.process import QUICK_CRASHES
from tests.support.installs import find_llvm
from tests.support.matchers import PREAMBLE


def runs_in(target, plugin):
    return Runs(Llc(plugin, target.flags, target.settings(plugin.llvm, 60)), target)


def each_rules_test(rules, file, runs, find_cases=writer.find_cases):
    """Gives each rule with what `gicomb export --rule NAME --to test` writes for it.

    The rules share one plugin, as building one for each would take most of the time.
    """
    suite = find_cases(runs, rules, file, TestOptions(runs.llc.plugin.llvm.prefix, jobs=1))
    results = runs.alone(suite.cases)
    for rule in rules:
        own = [index for index, case in enumerate(suite.cases) if case.rule == rule.name]
        found = [each for each in suite.diagnostics if each.rule == rule.name]
        part = suite._replace(cases=[suite.cases[index] for index in own], diagnostics=found)
        yield rule, writer.written(runs, [rule], file, part, [results[index] for index in own])


def exported_plugin(lab, file, patches):
    """llvm-tblgen's matcher for some lists of rules, each of which is exported by itself."""
    release, order = lab.llvm.major, file.context.order
    texts = [write_tablegen(rules, file.book, release, order).text for rules in patches]
    names = ", ".join(rule.name for rules in patches for rule in rules)
    combiner = f'def C : GICombiner<"CImpl", [{names}]>;'
    return lab.table("\n".join([PREAMBLE, *texts, combiner])).plugin


def settings_of(pass_name, llvm, timeout=60):
    """The settings with which a plugin stands for one of llc's combiners."""
    point = "before-legalizer" if "prelegalizer" in pass_name else "after-legalizer"
    return Pass(pass_name, "", (), point, True, None).settings(llvm, timeout)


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
            environment |= settings_of(value, plugin.llvm).environment
            flag = f"-run-pass={plugin.pass_name}"
        elif option.endswith("-only-enable-rule"):
            # Without assertions, llvm-tblgen's matcher knows its rules only by number.
            numbers = map(plugin.rule_names.index, rules or value.split(","))
            flag = f"-{plugin.option_prefix}-only-enable-rule={','.join(map(str, numbers))}"
        command.append(flag)
    return command, environment


def in_real_pass(llvm, text, numbers):
    """What is against a test in llc's own pass, which has the test's rules under these numbers."""
    listed = ",".join(map(str, numbers))
    flags = (re.sub("(?<=-only-enable-rule=).*", listed, flag) for flag in run_flags(text))
    return complaint(llvm, text, [llvm.llc, *flags])


def without_flags(text):
    """Drops the functions that have flags, as llvm-tblgen hands those on to what a rule builds."""
    parts = text.split("\n...\n")
    kept = [parts[0], *(each for each in parts[1:] if not re.search(" = [a-z]", each))]
    return "\n...\n".join(kept)


def complaint(llvm, text, command, environment=None):
    """What llc or FileCheck says against the test, which is nothing if it passes."""
    with NamedTemporaryFile("w", suffix=".mir", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        options = {"capture_output": True, "text": True, "errors": "replace"}
        done = subprocess.run([*command, file.name, "-o", "-"], env=environment, **options)
        if not done.returncode:
            check = [_file_check(llvm), "--dump-input=never", file.name]
            done = subprocess.run(check, input=done.stdout, **options)
    return (done.stderr or f"status {done.returncode}") if done.returncode else ""


def _file_check(llvm):
    """Not every package of LLVM has FileCheck, and that of any release will do."""
    return own if (own := llvm.tool("FileCheck")).exists() else find_llvm().tool("FileCheck")


def failure(text, plugin, rules=None):
    return complaint(plugin.llvm, text, *with_plugin(text, plugin, rules))
