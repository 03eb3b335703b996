"""Finds what tests and benchmarks need from outside the checkout."""

import os
import shutil
from pathlib import Path

from gicomb.host import Compiler, Llvm, SetupError

NEWEST = 22
"""The newest release that CI has, with all its programs. Most tests run on this one."""
REQUIRED_IN_CI = (19, NEWEST)


class Missing(Exception):
    """Something is not installed. The message says how to supply it."""


def find_llvm(major=NEWEST):
    """A release named by GICOMB_LLVM_<major> or GICOMB_LLVM, or else found in a usual place."""
    variable = f"GICOMB_LLVM_{major}"
    if named := os.environ.get(variable):
        llvm = Llvm.at(named)
        if llvm.major != major:
            raise SetupError(f"{variable} names LLVM {llvm.major}")
        return llvm
    if (named := os.environ.get("GICOMB_LLVM")) and (llvm := Llvm.at(named)).major == major:
        return llvm
    for prefix in _usual_places(major):
        try:
            llvm = Llvm.at(prefix)
        except SetupError:
            continue
        if llvm.major == major:
            return llvm
    hint = "GICOMB_LLVM" if major == NEWEST else variable
    raise Missing(f"needs LLVM {major} with its headers: set {hint} to its prefix")


def _usual_places(major):
    for name in f"llvm-config-{major}", "llvm-config":
        if program := shutil.which(name):
            yield Path(program).resolve().parent.parent
    yield Path(f"/usr/lib/llvm-{major}")
    yield Path(f"/usr/lib64/llvm{major}")


def find_corpus():
    """The folder of LLVM's own test files, with `combiner/`, `tablegen/` and `mir/` in it."""
    named = os.environ.get("GICOMB_CORPUS")
    if not named or not Path(named).is_dir():
        raise Missing("needs LLVM's test files: set GICOMB_CORPUS to their folder")
    return Path(named)


def find_source():
    """The `llvm` folder of LLVM's source tree."""
    named = os.environ.get("LLVM_SRC")
    if not named or not Path(named, "lib", "Target").is_dir():
        raise Missing("needs LLVM 21's source: set LLVM_SRC to its llvm folder")
    return Path(named)


def find_compiler(llvm, *names):
    """The first of these C++ compilers that is installed."""
    for program in filter(None, map(shutil.which, names)):
        return Compiler.find(llvm, str(program))
    raise Missing(f"needs {names[-1]}")
