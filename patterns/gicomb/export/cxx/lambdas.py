"""Declares the lambdas of `export_lambdas.cpp.j2`."""

import re
from functools import cache
from typing import Any, NamedTuple

from gicomb.codegen.environment import environment
from gicomb.export.cxx.layout import wrapped
from gicomb.export.cxx.scope import Scope
from gicomb.target.flags import POISON_FLAGS

CALLS = {
    "GetLanes": (),
    "GetSplat": (),
    "HasNoHint": (),
    "GetFPSplat": (),
    "HasOneUse": (),
    "IsAvailable": (),
    "MayConfuseLanes": (),
    "IsPowerOf2": ("GetLanes",),
    "IsNeverNaN": (),
    "IsDefined": ("GetLanes", "HasNoHint"),
}
"""Each lambda, with those that it calls."""


class _Release(NamedTuple):
    """What the text of a lambda depends on."""

    has_kinds: bool
    poison_flags: tuple[str, ...]


@cache
def _macros() -> Any:
    return environment().get_template("export_lambdas.cpp.j2").module


@cache
def _text(name: str, release: int, has_kinds: bool) -> str:
    flags = (f"MachineInstr::{flag}" for flag, first in POISON_FLAGS.items() if first <= release)
    facts = _Release(has_kinds, (*flags,))
    lines = str(getattr(_macros(), name)(facts)).strip().split("\n")
    # Two columns are kept spare, since a lambda may stand within another.
    laid_out = (wrapped(line.lstrip(), 2 + len(line) - len(line.lstrip())) for line in lines)
    return "\n".join(piece[2:] for pieces in laid_out for piece in pieces)


def declared(scope: Scope, name: str) -> str:
    """Gives the variable that holds a lambda. It is renamed if the user's C++ has its name."""
    top, job = scope.top, scope.job
    if name not in top.known:
        own = {each: declared(scope, each) for each in CALLS[name]}
        own[name] = top.known[name] = top.identifier(name)
        code = _text(name, job.release, job.candidate.rule.extended_llt)
        top.lambdas[own[name]] = re.sub(rf"\b(?:{'|'.join(own)})\b", lambda n: own[n[0]], code)
    return top.known[name]
