"""One instance while it is being made, and the checks that instances add or decide."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from gicomb.matcher.actions import Rewrite
from gicomb.matcher.checks import Check, Either, Guard
from gicomb.matcher.values import Path
from gicomb.target.instructions import Instruction

ADDED = -1
"""The origin of a check that stands for no check of the compact form."""
NEVER = Either(())


class Instance(NamedTuple):
    checks: Sequence[tuple[Check, int]]
    """Each check, with the position in the compact form of the one that it comes from."""
    guards: Sequence[tuple[Guard, int]]
    rewrite: Rewrite
    variant: tuple[str, ...]
    opcodes: Mapping[Path, Instruction] = {}
    """The member that was chosen for each matched set."""
    named: tuple[Instruction, ...] = ()
    """The instructions that its new `OpcodeIs` checks name, at any depth."""


def either(cases: Iterable[Sequence[Check]], negated: bool = False) -> tuple[Check, ...]:
    """Gives the checks for an `Either`: none if it always holds, and `NEVER` if it cannot."""
    possible = tuple(dict.fromkeys(tuple(case) for case in cases if NEVER not in case))
    if possible and all(possible):
        return (Either(possible, negated),)
    return () if bool(possible) != negated else (NEVER,)
