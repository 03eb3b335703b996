"""Dependency files, in the part of Make's syntax that Make, Ninja and CMake all read."""

import os
import re
from collections.abc import Iterable

import gicomb
from gicomb.cli.console import CommandError
from gicomb.cli.stdin import STDIN


def depfile(outputs: Iterable[str], inputs: Iterable[str], *, phony: bool) -> str:
    """Writes a rule that makes `outputs` depend on `inputs`.

    With `phony`, each included file also gets an empty rule, as from a C compiler's `-MP`, so that
    Make does not stop when one has been deleted.
    """
    names = [_escape(path) for path in dict.fromkeys(inputs) if path != STDIN]
    included = [name for name in names[1:] if phony and "=" not in name]
    # Make takes `out: a=b` for an assignment, and Ninja reads no escape for the `=`. Make sees a
    # rule if another name comes first, so gicomb, on which every output depends, is put there.
    if names and "=" in names[0]:
        names.insert(0, _escape(gicomb.__file__))
    rule = " ".join(map(_escape, outputs)) + ":" + "".join(f" \\\n  {name}" for name in names)
    return rule + "\n" + "".join(f"\n{name}:\n" for name in included)


def _escape(path: str) -> str:
    if "\n" in path or "\r" in path:
        raise CommandError(f"a depfile cannot name {path!r}: it has a line break", code="io")
    # Backslashes are literal except before a space. A drive letter's colon must stay as it is.
    path = re.sub(r"(\\*)([ \t])", r"\1\1\\\2", path).replace("#", "\\#").replace("$", "$$")
    return path if os.name == "nt" else path.replace(":", "\\:")
