"""Judges a file for Alive2 with LLVM's IR translator and the function prover of `try --verify`.

The translator drops `llvm.assume` and `noundef`, so each function is first rewritten, line by line
and with no knowledge of the rule, into one that means the same without them:

- A parameter comes from `va_arg`, and a result goes to `llvm.fake.use`. That takes any type.
- An assumption is a division by its condition, which is undefined if that is false or poison.
- A `noundef` parameter is frozen, by the same instruction in both functions.
"""

import re
import subprocess
from itertools import count
from typing import NamedTuple

from gicomb.mir.reader import read_module
from gicomb.source.files import SourceFile
from gicomb.validate.environment import Environment
from gicomb.validate.refinement import check_refinement

_FUNCTION = re.compile(r'^define (.+?) @"?(src|tgt)(.*?)"?\((.*)\)(.*) \{\n((?:.*\n)*?)\}\n', re.M)
_PARAMETER = re.compile(r'(<.*?>|\w+)( noundef)? (%(?:".*?"|[^,]+))')
_ASSUMPTION = re.compile(r"call void @llvm\.assume\(i1 (.*)\)")
_RESULT = re.compile(r"  ret (?!void)(.*)\n")
_TRANSLATE = "-mtriple=aarch64", "-O0", "-global-isel", "-global-isel-abort=1"


class Judged(NamedTuple):
    name: str
    """What follows `src_` in the name of the function."""
    verdict: str
    reason: str
    can_fire: bool
    """Whether the prover has found an input on which `@src` has no undefined behaviour."""


def verifier_complaint(llvm, text):
    command = [llvm.prefix / "bin/opt", "-passes=verify", "-disable-output"]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    return done.stderr or ("it failed" if done.returncode else "")


def _without_assumptions(name, parameters, attributes, body):
    numbers, start = count(), ""
    for index, (type, is_noundef, parameter) in enumerate(_PARAMETER.findall(parameters)):
        read = f'%"read {index}"' if is_noundef else parameter
        start += f'  {read} = va_arg ptr %"the list", {type}\n'
        start += f"  {parameter} = freeze {type} {read}\n" if is_noundef else ""

    def division(found):
        n = next(numbers)
        return f'%"holds {n}" = zext i1 {found[1]} to i8\n  %"by {n}" = udiv i8 1, %"holds {n}"'

    body = _ASSUMPTION.sub(division, body)
    # Two uses tell a result that is undefined from one that is frozen.
    body = _RESULT.sub("  call void (...) @llvm.fake.use(\\1)\n" * 2 + "  ret void\n", body)
    return f'define void @{name}(ptr %"the list"){attributes} {{\n{start}{body}}}\n'


def translated(llvm, text):
    """Runs llc, whose output has the functions `src0`, `tgt0` and `never0` for the first pair."""
    ir = "".join(re.findall(r"^declare .*\n", text, re.M)) + "declare void @llvm.fake.use(...)\n"
    for index, (_, side, _, parameters, attributes, body) in enumerate(_FUNCTION.findall(text)):
        ir += _without_assumptions(f"{side}{index // 2}", parameters, attributes, body)
        if side == "src":  # Only a function that is always undefined may be replaced by this one.
            never = body.replace("  ret ", "  call void @llvm.assume(i1 false)\n  ret ")
            ir += _without_assumptions(f"never{index // 2}", parameters, attributes, never)
    command = [llvm.llc, *_TRANSLATE, "-stop-after=irtranslator", "-o", "-"]
    return subprocess.run(command, input=ir, capture_output=True, text=True, check=False)


def judged(llvm, text, seconds=20):
    """Gives the verdict on each pair of a file."""
    functions, done = _FUNCTION.findall(text), translated(llvm, text)
    names = [suffix.removeprefix("_") for _, side, suffix, *_ in functions if side == "src"]
    if done.returncode:
        reason = f"llc does not translate it: {done.stderr.splitlines()[0]}"
        return [Judged(name, "unsupported", reason, False) for name in names]
    module = read_module(SourceFile("pairs.mir", done.stdout))
    by_name = {function.name: function for function in module.functions}
    found = []
    for index, name in enumerate(names):
        source, target, never = (by_name[f"{side}{index}"] for side in ("src", "tgt", "never"))
        environment = Environment(module.layout, module.triple, seconds=seconds)
        environment = environment._with_floats([functions[2 * index][4]])
        result = check_refinement(source, target, environment)
        can_fire = result.verdict == "refuted" or (
            check_refinement(source, never, environment).verdict == "refuted"
        )
        found.append(Judged(name, result.verdict, result.reason, can_fire))
    return found


def verdict_of(pairs):
    """A rule has the worst verdict of its pairs."""
    worst_first = "refuted", "unsupported", "timeout", "proved"
    return min((pair.verdict for pair in pairs), key=worst_first.index)
