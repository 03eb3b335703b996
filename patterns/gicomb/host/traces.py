"""Finds what matters in the report that llc prints as it dies."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from gicomb.host.plugin import GENERATED_FILES, Plugin
from gicomb.host.process import execute

_BOILERPLATE = re.compile(r"^(PLEASE submit a bug report|Stack dump).*", re.M | re.S)
_LIBRARY = re.compile(r"/include/(llvm|llvm-\w+|c\+\+)/|^/usr/include/")


def without_stack(stderr: str) -> str:
    """Gives what llc said before its stack dump."""
    return _BOILERPLATE.sub("", stderr)


def verifier_report(stderr: str) -> str:
    """Gives the machine verifier's complaints, without its print of the whole function."""
    complaints = re.findall(
        r"^\*\*\* Bad machine code: .*\n(?:(?!\*\*\*|LLVM ).+\n)*", stderr, re.M
    )
    return "".join(complaints)


def user_frame(plugin: Plugin, offsets: Sequence[int]) -> str | None:
    """Finds the `file:line` of the innermost frame in the user's C++, if there is a symbolizer."""
    symbolizer = shutil.which(plugin.llvm.tool("llvm-symbolizer")) or shutil.which(
        "llvm-symbolizer"
    )
    if not symbolizer or not offsets:
        return None
    done = execute([symbolizer, f"--obj={plugin.path}", "--no-debuginfod", *map(hex, offsets)])
    for file, line in re.findall(r"^(.+):([1-9]\d*):\d+$", done.stdout, re.M):
        if not _LIBRARY.search(file) and Path(file).name not in GENERATED_FILES:
            return f"{file}:{line}"
    return None
