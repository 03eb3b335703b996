"""Writes out the loops over packs, for one choice of operand counts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, product
from typing import Any, TypeVar

import attrs

from gicomb.matcher import checks as c
from gicomb.matcher import values as v
from gicomb.matcher.actions import Action, Build, ForEach, NewRegister
from gicomb.matcher.instance import ADDED, NEVER, Instance, either
from gicomb.matcher.lower_values import compared, widest
from gicomb.matcher.lowered import Lowered, outlines
from gicomb.matcher.reads import fields_of, parts_of
from gicomb.matcher.substitution import substituted, with_operands, within
from gicomb.matcher.values import Element, Operand, Pack, Path, Temp, TempPack
from gicomb.rules.builtins import AT_LEAST, EQUALS

T = TypeVar("T")


def has_loops(lowered: Lowered) -> bool:
    for part in parts_of(lowered.steps):
        if isinstance(part, c.InElements | ForEach | Element | v.Length):
            return True
        if isinstance(part, c.CanReplace | c.Folds) and any(
            isinstance(each, Pack) for each in parts_of(part)
        ):
            return True
    return False


def with_packs_unrolled(lowered: Lowered, counts: Mapping[Path, int]) -> Iterator[Instance]:
    packs = _Unroller(lowered, counts)
    checks = []
    for origin, check in enumerate(lowered.checks):
        made = packs.checks([check])
        if isinstance(check, c.OperandCount) and not made:
            exact = counts[check.instruction]
            made = (c.OperandCount(check.instruction, exact, exact),)
        checks += [(each, origin) for each in made]
    if any(check == NEVER for check, _ in checks):
        return
    guards = [(new, n) for n, old in enumerate(lowered.guards) for new in packs.guards(old)]
    actions = tuple(new for old in lowered.rewrite.actions for new in packs.actions(old))

    parts = parts_of((tuple(guard for guard, _ in guards), actions))
    picked = [*dict.fromkeys(p for p in parts if isinstance(p, Element) and packs.knows(p.pack))]
    for ways in product(*(_ways_to_pick(each, packs.elements(each.pack)) for each in picked)):
        places = {each: place for each, (place, _) in zip(picked, ways, strict=True)}
        yield Instance(
            [*checks, *((check, ADDED) for _, tests in ways for check in tests)],
            [(_with_elements(guard, places), origin) for guard, origin in guards],
            lowered.rewrite._replace(actions=_with_elements(actions, places)),
            tuple(f"element {at.position - each.pack.start}" for each, at in places.items()),
        )


def _with_elements(whole: T, places: Mapping[Element, Operand]) -> T:
    return substituted(whole, lambda part: places.get(part) if isinstance(part, Element) else None)


def _ways_to_pick(
    element: Element, operands: Sequence[Operand]
) -> list[tuple[Operand, list[c.Check]]]:
    """Gives each operand that an element may be, with the checks under which it is that."""
    if isinstance(element.at, int):
        return [(each, []) for index, each in enumerate(operands) if index == element.at]
    names, ways = v.widths_of(element.at), []
    for index, operand in enumerate(operands):
        checks: list[c.Check] = [c.Condition(EQUALS.name, (), (element.at, index), names)]
        if names and index > 1:
            # The literal would be cut to the width of the index: 2 is 0 in one bit.
            checks.insert(0, compared(AT_LEAST, widest(names), index.bit_length()))
        ways.append((operand, checks))
    return ways


class _Unroller:
    def __init__(self, lowered: Lowered, counts: Mapping[Path, int]) -> None:
        self._matched = outlines(lowered)
        self._counts = {path: counts[path] for path in self._matched if path in counts}
        temps = (p.number for p in parts_of(lowered.rewrite.actions) if isinstance(p, Temp))
        self._numbers = count(max(temps, default=0) + 1)
        self._made: dict[Temp, list[Temp]] = {}
        """The register of each round, for each one that a loop makes."""

    def knows(self, *packs: Pack) -> bool:
        return all(pack.instruction in self._counts for pack in packs)

    def elements(self, place: Operand | Pack) -> list[Operand]:
        if isinstance(place, Operand):
            return [place]
        path = place.instruction
        end = self._counts[path] - place.are_defs * len(self._matched[path].instruction.uses)
        return [Operand(path, position) for position in range(place.start, end)]

    def checks(self, checks: Iterable[c.Check]) -> tuple[c.Check, ...]:
        return tuple(new for old in checks for new in self._check(old))

    def _check(self, check: c.Check) -> Sequence[c.Check]:
        match check:
            case c.OperandCount(path, fewest, most) if path in self._counts:
                given = self._counts[path]
                return () if fewest <= given and (most is None or given <= most) else (NEVER,)
            case c.SameOperand(Pack() as one, Pack() as other) if self.knows(one, other):
                rounds = self._rounds((one, other))
                return [c.SameOperand(r[one.first], r[other.first]) for r in rounds] or [NEVER]
            case c.InElements(packs, checks, some) if self.knows(*packs):
                cases = [self.checks(with_operands(checks, r)) for r in self._rounds(packs)]
                return either(cases) if some or not cases else sum(cases, ())
            case c.Either(cases, negated):
                return either(map(self.checks, cases), negated)
        check = self._plain(check)
        if isinstance(check, c.Condition) and (holds := _on_literals(check)) is not None:
            return () if holds else (NEVER,)
        return (check,)

    def guards(self, guard: c.Guard) -> Sequence[c.Guard]:
        match guard:
            case c.CanReplace() | c.Available():
                packs = [each for _, each in fields_of(guard) if isinstance(each, Pack)]
                if packs and self.knows(*packs):
                    return [self._plain(_for_element(guard, r)) for r in self._rounds(packs)]
            case c.Folds(build, results):
                pairs = zip(build.defs, results, strict=True)
                types = tuple(type for each, type in pairs for _ in self._spread([each]))
                guard = c.Folds(build, types)
        return [self._plain(guard)]

    def actions(self, action: Action) -> Iterator[Action]:
        if not (isinstance(action, ForEach) and self.knows(*action.packs)):
            yield self._plain(action)
            return
        rounds = self._rounds(action.packs)
        for made in (each.temp for each in action.actions if isinstance(each, NewRegister)):
            self._made[made] = [Temp(next(self._numbers)) for _ in rounds]
        for index, places in enumerate(rounds):
            yield from self._plain(self._in_round(with_operands(action.actions, places), index))

    def _in_round(self, whole: T, index: int) -> T:
        def replace(part: object) -> object:
            if isinstance(part, Temp) and part in self._made:
                return self._made[part][index]
            return part if isinstance(part, TempPack) else None

        return substituted(whole, replace)

    def _rounds(self, packs: Sequence[Pack]) -> list[dict[Operand, Operand]]:
        """Maps the first operand of each pack to each element. Unequal packs have no rounds."""
        lists = [self.elements(pack) for pack in packs]
        if len({*map(len, lists)}) > 1:
            return []
        firsts = [pack.first for pack in packs]
        return [dict(zip(firsts, each, strict=True)) for each in zip(*lists, strict=True)]

    def _spread(self, operands: Iterable[Any]) -> Iterator[Any]:
        for each in operands:
            if isinstance(each, Pack) and self.knows(each):
                yield from self.elements(each)
            elif isinstance(each, TempPack) and each.temp in self._made:
                yield from self._made[each.temp]
            else:
                yield self._plain(each)

    def _plain(self, whole: T) -> T:
        """Writes out the lengths, the packs among an instruction's operands, and nested loops."""

        def replace(part: object) -> object:
            match part:
                case v.Length(pack) if self.knows(pack):
                    return len(self.elements(pack))
                case Build(defs=defs, uses=uses):
                    bare = attrs.evolve(part, defs=(), uses=())
                    bare = within(bare, lambda x, name: x if name == "memory" else self._plain(x))
                    spread = tuple(self._spread(defs)), tuple(self._spread(uses))
                    return attrs.evolve(bare, defs=spread[0], uses=spread[1])
                case c.InElements() | c.InLanes() | v.Choice():
                    new = self.checks(part.checks)
                    return within(part, lambda x, name: new if name == "checks" else self._plain(x))
            return None

        return substituted(whole, replace)


def _for_element(guard: T, places: Mapping[Operand, Operand]) -> T:
    return within(guard, lambda x, _: places[x.first] if isinstance(x, Pack) else x)


def _on_literals(condition: c.Condition) -> bool | None:
    """Decides a comparison of two literals, which is what a test of lengths becomes."""
    literals = [each for each in condition.constants if isinstance(each, int)]
    if condition.width or not condition.row.outcomes or len(literals) < 2:
        return None
    return condition.row.holds(64, *(each % 2**64 for each in literals))
