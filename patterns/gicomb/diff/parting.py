"""Finds the firing at which two runs on one function part, and never come together again.

Two sets of rules often reach the same code by different steps. So the runs are lined up by the
states that the function goes through, and not by the names of the rules that fire.
"""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from gicomb.diff.likeness import Level
from gicomb.host.trace import State


class Run(NamedTuple):
    firings: Sequence[str]
    states: Sequence[State]
    """The state before each firing, and the last one. The list may end early."""

    def root(self, position: int) -> str | None:
        """Gives the hash of the instruction that a firing was on, if the trace has it."""
        tried = self.states[position].tried if position < len(self.states) else ()
        return tried[-1] if tried and position < len(self.firings) else None


class Parting(NamedTuple):
    """The position of the firing at fault on each side, or None for a side that did not fire."""

    old: int | None
    new: int | None


def find_parting(old: Run, new: Run, level: Level, alike: Mapping[str, str]) -> Parting:
    """`level` is the first at which the results differ, and `alike` has the unchanged rules."""
    shared = _last_shared(old, new, level, alike)
    parting = _next_firings(old, new, *shared)
    if not _is_symptom(parting, old, new, alike):
        return parting
    # A rule that both sides have acted differently. An earlier firing may have left other flags.
    if level is Level.CODE:
        earlier = _next_firings(old, new, *_last_shared(old, new, Level.FLAGS, alike))
        if not _is_symptom(earlier, old, new, alike):
            return earlier
    # Or it reached the same code in another way, after which other instructions were tried again.
    ways = _last_own(old, shared[0], alike), _last_own(new, shared[1], {*alike.values()})
    return parting if ways == (None, None) else Parting(*ways)


def _last_shared(old: Run, new: Run, level: Level, alike: Mapping[str, str]) -> tuple[int, int]:
    """Gives the number of firings on each side up to the last state that both were in."""
    places = {state.hashes[level]: position for position, state in enumerate(new.states)}
    found = ((i, places.get(state.hashes[level])) for i, state in enumerate(old.states))
    i, j = max(((i, j) for i, j in found if j is not None), default=(0, 0))
    if (i, j) == (len(old.firings), len(new.firings)):
        i = j = 0  # The difference is in something that the hashes leave out.
    elif i + 1 < len(old.states) or j + 1 < len(new.states):
        return i, j
    # Where the traces say no more, the same rule on both sides is taken to do the same.
    for first, second in zip(old.firings[i:], new.firings[j:], strict=False):
        if alike.get(first) != second:
            break
        i, j = i + 1, j + 1
    return i, j


def _next_firings(old: Run, new: Run, i: int, j: int) -> Parting:
    """Of two firings on different instructions, gives the one that the other side passed over."""
    both = Parting(i if i < len(old.firings) else None, j if j < len(new.firings) else None)
    first, second = old.root(i), new.root(j)
    if not first or not second or first == second:
        return both
    if first in new.states[j].tried:
        return Parting(i, None)
    if second in old.states[i].tried:
        return Parting(None, j)
    old_follows = second in map(old.root, range(i, len(old.firings)))
    new_follows = first in map(new.root, range(j, len(new.firings)))
    if old_follows == new_follows:
        return both
    return Parting(i, None) if old_follows else Parting(None, j)


def _is_symptom(parting: Parting, old: Run, new: Run, alike: Mapping[str, str]) -> bool:
    """Whether the firings are of one rule, which is the same on both sides."""
    if parting.old is None:
        return parting.new is None or new.firings[parting.new] in alike.values()
    partner = alike.get(old.firings[parting.old])
    return partner is not None and (parting.new is None or new.firings[parting.new] == partner)


def _last_own(run: Run, end: int, shared: Container[str]) -> int | None:
    """Gives the position of the last firing before `end` of a rule that the other side lacks."""
    return next((n for n in reversed(range(end)) if run.firings[n] not in shared), None)
