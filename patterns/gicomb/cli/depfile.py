"""Dependency files for Make, Ninja and CMake, which each read a different part of Make's syntax.

A character that has no escape common to them is written as the wildcard `?`. Make then finds the
file. Ninja finds no such file, and so remakes the output on every build. Where a tool would find
another file in its place, and leave the output stale, every tool is made to remake it.
"""

import os
import re
from collections.abc import Iterable

import gicomb
from gicomb.cli.console import CommandError
from gicomb.cli.stdin import STDIN

ALWAYS = "gicomb-cannot-track-an-input"
"""No file has this name, so an output that depends on it is always remade."""

_PLAIN = r"[\w/.+-]*"
_UNSAYABLE = r"[;|\x00-\x1f\x7f]|^~|[ :&)\\]\Z|\\(?=[#:$%])"
"""Besides separators, Make reads a home folder, an archive's member and `&:` in a name."""
_UNSAYABLE_IN_TARGET = _UNSAYABLE + r"|=|\[(?=.*\])"
_WILDCARD = r"[*?[]"
_NINJA_SEPARATORS = r"""["&'*<>?^`]"""


def depfile(outputs: Iterable[str], inputs: Iterable[str], *, phony: bool) -> str:
    """Writes a rule that makes `outputs` depend on `inputs`.

    With `phony`, each included file also gets an empty rule, as from a C compiler's `-MP`, so that
    Make does not stop when one has been deleted.
    """
    names = [_prerequisite(path) for path in dict.fromkeys(inputs) if path != STDIN]
    empty = [name for name in names[1:] if phony and "=" not in name and "%" not in name]
    empty += [ALWAYS] * (ALWAYS in names)
    # Make takes `out: a=b` for an assignment, and Ninja reads no escape for the `=`. Make sees a
    # rule if another name comes first, so gicomb, on which every output depends, is put there.
    if names and "=" in names[0]:
        names.insert(0, _escape(gicomb.__file__))
    targets = " ".join(map(_target, outputs))
    rule = targets + ":" + "".join(f" \\\n  {name}" for name in names)
    return rule + "\n" + "".join(f"\n{name}:\n" for name in dict.fromkeys(empty))


def _target(path: str) -> str:
    pattern = _pattern(path, _UNSAYABLE_IN_TARGET)
    if "%" in pattern and re.search(_WILDCARD, pattern):
        message = f"a depfile cannot name the output {path!r}: Make would read a pattern"
        raise CommandError(message, help="choose a path without '%'", code="io")
    return _escape(pattern).replace("%", "\\%")


def _prerequisite(path: str) -> str:
    # Ninja and CMake strike `link/..` from a path, though it is the folder above the link's target.
    if ".." in path and os.path.realpath(os.path.normpath(path)) != os.path.realpath(path):
        path = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
    pattern = _pattern(path, _UNSAYABLE)
    if pattern == path and re.fullmatch(_PLAIN, path):
        return path
    return ALWAYS if _misleads_make(pattern, path) or _misleads_ninja(pattern) else _escape(pattern)


def _pattern(path: str, unsayable: str) -> str:
    """Gives a path with a wildcard for each character that cannot be written."""
    if re.fullmatch(_PLAIN, path):
        return path
    if "\n" in path or "\r" in path:
        raise CommandError(f"a depfile cannot name {path!r}: it has a line break", code="io")
    pattern = re.sub(unsayable, "?", path.replace(os.sep, "/"))
    # In a name that has a wildcard, a backslash would escape the next character.
    return pattern.replace("\\", "?") if re.search(_WILDCARD, pattern) else pattern


def _misleads_make(pattern: str, path: str) -> bool:
    """Whether the wildcards match another file, or miss this one. With no match they are text."""
    if not re.search(_WILDCARD, pattern):
        return False
    from glob import glob

    path = path.replace(os.sep, "/")
    found = glob(pattern.replace("[^", "[!")) or [pattern]
    return [os.path.normpath(each) for each in found] != [os.path.normpath(path)]


def _misleads_ninja(pattern: str) -> bool:
    """Whether Ninja 1.11 would split a name into several, and find a file for each."""
    pieces = re.split(_NINJA_SEPARATORS, pattern)
    return len(pieces) > 1 and all(map(os.path.exists, filter(None, pieces)))


def _escape(path: str) -> str:
    # Backslashes are literal except before a space. A drive letter's colon must stay as it is.
    path = re.sub(r"(\\*) ", r"\1\1\\ ", path).replace("#", "\\#").replace("$", "$$")
    return path if os.name == "nt" else path.replace(":", "\\:")
