"""Decides a claim on integers at every width from 1 to 128, or at as many as the solver can.

One query leaves all the widths of a region unknown. If that is too hard, or a meaning needs the
value of a width, that width takes each value in turn, from the narrowest, while time allows.
"""

import time
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple, TypeAlias

from gicomb.matcher import checks as c
from gicomb.prove import assignments, computed_types
from gicomb.prove.attempts import Attempts
from gicomb.prove.claim import Claim, Types, Variable
from gicomb.prove.obligations import Failure
from gicomb.prove.regions import EVERY_WIDTH, Region, Table, free, members, name_of, tables
from gicomb.prove.verdicts import ANY_WIDTHS, Widths
from gicomb.smt.solver import Timeout
from gicomb.smt.terms import Size
from gicomb.smt.widths import NeedsWidth, Width
from gicomb.target.llt import LLT, Kind

# These are shares of the time that one query at a listed type may take.
_FOR_ONE_QUERY = 0.3
_FOR_NARROW_WIDTHS = 0.03
"""Widths are tried one by one for this long, and longer only if the last seems within reach."""
_FOR_ALL_WIDTHS = 0.8
_FOR_LONGER_VECTORS = 0.2
_FOR_EACH_SPARED = 0.01
"""A query that stands for several listed assignments gets this much for each of them."""
_FEWEST_SPARED = 6

_NARROW_AND_WIDE = (EVERY_WIDTH[:7], EVERY_WIDTH[7:])
"""From 8 bits up, shift amounts and small literals always fit, so Z3 can fold them as constants."""


class Findings(NamedTuple):
    covered: Widths | None
    """The widths at which the claim is right or cannot match."""
    wrong: Types | None = None
    """The smallest types that were found at which the claim fails."""


_Ranges: TypeAlias = dict[str, range]
_Search: TypeAlias = Callable[[Region], dict[str, int] | None]


class _Case(NamedTuple):
    """The assignments of one shape at which the match is valid, with what the new code needs."""

    region: Region
    valid: tuple[Table, ...]

    @property
    def lanes(self) -> int:
        return max(type.lanes for type in self.region.shape.values())


class _Wrong(Exception):
    def __init__(self, types: Types) -> None:
        self.types = types


class EveryWidth:
    """Searches the assignments that differ from the listed ones only in the widths of integers."""

    def __init__(
        self, claim: Claim, listed: Sequence[Types], attempts: Attempts, timeout: float
    ) -> None:
        self.attempts, self.timeout, self.listed = attempts, timeout, listed
        self.cases = sorted(_cases(claim, listed), key=lambda case: case.lanes)
        lesser: list[Variable] = [*assignments.conditions_and_amounts(claim), *claim.computed]
        minor = {claim.names[each] for each in lesser}
        varying = dict.fromkeys(name for case in self.cases for name in case.region.varying)
        self.names = list(varying)
        self.main_first = sorted(self.names, key=lambda name: name not in minor)[::-1]
        """The names again, with those of inputs first, and of conditions and amounts last."""
        self.too_hard = ""
        """The width that is tried one by one, once a query has run out of time."""
        if not self.names:  # Each case is one assignment, and only the unlisted ones are left.
            self.cases = [case for case in self.cases if case.region.narrowest() not in listed]
        self.end = 0.0
        """The processor time at which the present step gives up."""
        self.proved: dict[Hashable, list[Region]] = {}
        """The regions in which the claim is right or cannot match, by the shapes of their types."""

    def has_proved(self, types: Types) -> bool:
        """Whether the search has covered an assignment at which the match is valid."""
        return any(region.has(types) for region in self.proved.get(_shapes(types), ()))

    def some_match(self) -> Types | None:
        """Finds small types at which the rule fires."""
        for case in self.cases:
            self.end = time.process_time() + self.timeout * _FOR_ONE_QUERY
            with suppress(Timeout, NeedsWidth):
                if found := self._smallest(case.region, self._firing):
                    return found
        return None

    @cached_property
    def findings(self) -> Findings:
        try:
            covered = self._cover()
            if covered and self.too_hard:
                with suppress(Timeout, NeedsWidth):
                    self._at_listed_widths(self.too_hard)
            return Findings(covered)
        except _Wrong as wrong:
            return Findings(None, wrong.types)

    def _cover(self) -> Widths | None:
        """The cases with the fewest lanes set the ranges. The others must hold in all of them."""
        if not self.cases:
            return ANY_WIDTHS
        groups = [(n, list(group)) for n, group in groupby(self.cases, lambda case: case.lanes)]
        start = time.process_time()
        self.end = start + self.timeout * _FOR_ALL_WIDTHS
        ranges = self._proved(groups[0][1], dict.fromkeys(self.names, EVERY_WIDTH))
        if ranges is None:
            return None
        now = time.process_time()
        self.end = now + max(now - start, self.timeout * _FOR_LONGER_VECTORS)
        for (done, _), (_, group) in pairwise(groups):
            if self._proved(group, ranges) != ranges:
                return Widths(ranges, most_lanes=done)
        return Widths(ranges)

    def _at_listed_widths(self, name: str) -> None:
        """Gives one width each value that is listed, and leaves the others unknown.

        One query then stands for all the combinations of the others, such as two shift amounts.
        """
        left = [types for types in self.listed if not self.has_proved(types)]
        for case in self.cases:
            spared: dict[int, set[Hashable]] = {}
            for first in [v for v, type in case.region.shape.items() if name_of(type) == name][:1]:
                for types in filter(case.region.has, left):
                    cover = self.attempts.covers.of(types)
                    spared.setdefault(types[first].bits, set()).add(tuple(cover.values()))
            for width, covers in sorted(spared.items()):
                if len(covers) >= _FEWEST_SPARED and (part := case.region.within({name: [width]})):
                    self.end = time.process_time() + self.timeout * _FOR_EACH_SPARED * len(covers)
                    self._check(case._replace(region=part))
                    self.proved.setdefault(_shapes(part.shape), []).append(part)

    def _proved(
        self, cases: list[_Case], ranges: _Ranges, is_split: bool = False
    ) -> _Ranges | None:
        """Gives a part of the ranges in which all of the cases hold, if any. Raises `_Wrong`.

        With `is_split`, one width has a single value already, and a timeout ends the search.
        """
        hard: dict[str, list[_Case]] = {}
        for case in cases:
            if not (region := case.region.within(ranges)):
                continue
            case = case._replace(region=region)
            varying = [name for name in self.main_first if name in region.varying]
            try:
                if self.too_hard not in varying:
                    self._check(case)
                    self.proved.setdefault(_shapes(region.shape), []).append(region)
                    continue
                suspects = [self.too_hard]
            except NeedsWidth as need:
                suspects = [name for name in varying if name in need.width.names] or varying
            except Timeout:
                suspects = [] if is_split or self.too_hard else varying
                self.too_hard = self.too_hard or next(iter(suspects), "")
            if not suspects:
                return None
            hard.setdefault(suspects[0], []).append(case)
        for name, group in hard.items():
            if not (widths := self._one_by_one(group, ranges, name)):
                return None
            ranges = ranges | {name: widths}
        return ranges

    def _one_by_one(self, cases: list[_Case], ranges: _Ranges, name: str) -> range:
        """Tries each value of one width, and gives the range of those before the first to fail."""
        widths, end = ranges[name], self.end
        start = time.process_time()
        grace = start + self.timeout * _FOR_NARROW_WIDTHS
        left = [n for n in widths if any(case.region.widths[name] >> n & 1 for case in cases)]
        try:
            for done, width in enumerate(left):
                now = time.process_time()
                each = (now - start) / max(1, done)
                # The widths that are left are wider, so they are taken to cost twice as much.
                if now > grace and now + each * (len(left) - done) * 2 > end:
                    return range(widths.start, width)
                self.end = max(grace, min(end, now + max(8 * each, grace - start)))
                one = ranges | {name: range(width, width + 1)}
                if self._proved(cases, one, is_split=True) != one:
                    return range(widths.start, width)
        finally:
            self.end = end
        return widths

    def _check(self, case: _Case) -> None:
        """Decides a whole case at once. Raises `_Wrong` if it does not hold."""
        region, valid = case
        if found := self._smallest(region, lambda part: self._firing(part, valid)):
            raise _Wrong(found)
        if not (whole := region.meeting(valid)):
            return
        main = [name for name in self.main_first if name in whole.varying][:1]
        for widths in _NARROW_AND_WIDE if main else [EVERY_WIDTH]:
            part = whole.within(dict.fromkeys(main, widths))
            if part and (found := self._smallest(part, self._failing)):
                raise _Wrong(found)

    def _seconds(self) -> float:
        return min(self.timeout * _FOR_ONE_QUERY, self.end - time.process_time())

    def _firing(
        self, region: Region, breaking: tuple[Table, ...] | None = None
    ) -> dict[str, int] | None:
        if breaking is not None and not region.may_break(breaking):
            return None
        sizes = region.sizes(breaking)
        return _widths_in(self.attempts.firing(region.at(sizes), self._seconds()), sizes)

    def _failing(self, region: Region) -> dict[str, int] | None:
        sizes = region.sizes()
        return _widths_in(self.attempts.failure(region.at(sizes), self._seconds()), sizes)

    def _smallest(self, region: Region, search: _Search) -> Types | None:
        """Searches a region, and then halves each width of what it found for as long as it can."""
        if (best := search(region)) is None:
            return None
        self.end = time.process_time() + self.timeout
        with suppress(Timeout, NeedsWidth):
            for name in (name for name in self.main_first if name in best):
                clear = members(region.widths[name])[0] - 1
                while best[name] - clear > 1:
                    middle = min((clear + best[name]) // 2, 2 * clear + 8)
                    part = region.within({name: range(middle + 1)})
                    if part and (found := search(part)) is not None:
                        best = found
                    else:
                        clear = middle
                region = region.within({name: [best[name]]}) or region
        return region.at(best)


def _shapes(types: Types) -> Hashable:
    return tuple(type[1:] for type in types.values())


def _widths_in(failure: Failure | None, sizes: dict[str, Size]) -> dict[str, int] | None:
    if failure is None:
        return None
    value = failure.solution.number
    return {name: value(n.count if isinstance(n, Width) else n) for name, n in sizes.items()}


def _cases(claim: Claim, listed: Sequence[Types]) -> list[_Case]:
    """Frees the widths of the integers in each listed assignment, and in one of scalars alone."""
    classes = assignments.type_classes(claim)
    named = {
        classes[claim.variables[k.operand]]: k.type for k in claim.checks if isinstance(k, c.TypeIs)
    }
    # A target has one width for lane indices, and both of those are listed.
    kept = {*named, *(classes[index] for index in assignments.lane_indices(claim.matched))}
    firsts = list(dict.fromkeys(classes.values()))
    scalar = LLT(64, kind=Kind.INTEGER if claim.extended_llt else Kind.ANY)
    scalars: Types = {first: named.get(first, scalar) for first in firsts}
    # A float has no width to vary.
    listed = [each for each in listed if not any(each[n].is_float for n in {*firsts} - kept)]

    def outline(types: Types) -> tuple[LLT, ...]:
        return tuple(
            type if first in kept or type.address_space is not None else type._replace(bits=0)
            for first in firsts
            for type in [types[first]]
        )

    def sizes(types: Types) -> tuple[int, ...]:
        """Gives the size of each computed type that keeps it, and 64 for the others."""
        return tuple(
            64 if computed_types.has_any_width(each) else computed_types.size_of(each, types[each])
            for each in claim.computed
        )

    given = assignments.matched_types(classes, scalars)
    tried = [*computed_types.with_computed(claim, given, ()), *listed]
    cases = []
    for types, numbers in dict.fromkeys((outline(each), sizes(each)) for each in tried):
        chosen = {
            first: type if type.bits else free(type, claim.names[first])
            for first, type in zip(firsts, types, strict=True)
        }
        shape = assignments.matched_types(classes, chosen)
        for each, size in zip(claim.computed, numbers, strict=True):
            found = computed_types.at_size(claim, each, shape, size)
            assert found
            is_free = computed_types.has_any_width(each)
            shape[each] = free(found, claim.names[each]) if is_free else found
        shape = assignments.with_temps(claim, shape)
        if region := Region.of(shape, tables(assignments.to_match(claim, classes, shape))):
            cases.append(_Case(region, tables(assignments.to_build(claim, shape))))
    return cases
