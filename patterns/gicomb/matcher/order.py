"""Puts the candidates of a list of rules in the order that they are tried."""

from collections.abc import Iterable
from typing import TypeAlias

from gicomb.matcher.candidate import Candidate
from gicomb.matcher.priority import Priority, priority, types_read_by
from gicomb.project.context import Order

_Ranked: TypeAlias = tuple[Priority, Candidate]

_RUN = 7


def order_candidates(
    lowered: Iterable[list[Candidate]], order: Order = "llvm"
) -> dict[str, list[Candidate]]:
    """Takes the candidates of each rule, and returns those of each root opcode by its name."""
    if order == "llvm":
        ranked: list[_Ranked] = []
        for candidates in lowered:
            types_read = types_read_by(candidates[0].rule)
            ranked += [(priority(candidate, types_read), candidate) for candidate in candidates]
        lowered = [by_priority(ranked)]
    by_opcode: dict[str, list[Candidate]] = {}
    for candidates in lowered:
        for candidate in candidates:
            by_opcode.setdefault(candidate.root.opcode, []).append(candidate)
    return dict(sorted(by_opcode.items()))


def by_priority(ranked: list[_Ranked]) -> list[Candidate]:
    """Roots with fewer operands come first, and among equals the most specific candidate."""
    return [each for _, each in sorted(_merge_sort(ranked), key=lambda item: -item[0][0])]


def _merge_sort(items: list[_Ranked]) -> list[_Ranked]:
    """A stable sort that makes the comparisons that `std::stable_sort` makes in libstdc++.

    Priorities are not a strict weak order (see `InstructionTests`), so where rules with flags,
    packs and C++ predicates overlap, the result depends on which pairs are compared. This is what
    users of llvm-tblgen on Linux have: each half is sorted in runs of 7, which are then merged.
    """
    middle = (len(items) + 1) // 2
    halves = []
    for half in (items[:middle], items[middle:]):
        runs = [_insertion_sort(half[i : i + _RUN]) for i in range(0, len(half), _RUN)] or [[]]
        while len(runs) > 1:
            runs = [_merge(*runs[i : i + 2]) for i in range(0, len(runs), 2)]
        halves.append(runs[0])
    return _merge(*halves) if len(items) % 2 == 0 else _merge_from_the_end(*halves)


def _insertion_sort(items: list[_Ranked]) -> list[_Ranked]:
    done = items[:1]
    for item in items[1:]:
        position = 0 if item[0] < done[0][0] else len(done)
        while position and item[0] < done[position - 1][0]:
            position -= 1
        done.insert(position, item)
    return done


def _merge(left: list[_Ranked], right: list[_Ranked] | None = None) -> list[_Ranked]:
    merged, taken = [], 0
    for item in right or ():
        while taken < len(left) and not item[0] < left[taken][0]:
            merged.append(left[taken])
            taken += 1
        merged.append(item)
    return merged + left[taken:]


def _merge_from_the_end(left: list[_Ranked], right: list[_Ranked]) -> list[_Ranked]:
    merged = []
    for item in reversed(right):
        while left and item[0] < left[-1][0]:
            merged.append(left.pop())
        merged.append(item)
    return left + merged[::-1]
