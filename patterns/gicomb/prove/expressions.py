"""Constant expressions as Z3 terms."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from gicomb.matcher.values import (
    Choice,
    Computed,
    Constant,
    LaneOf,
    Measure,
    Operand,
    Type,
    TypeFrom,
    operands_in,
    widths_of,
)
from gicomb.prove.claim import Variable
from gicomb.rules.builtin_rows import Reads
from gicomb.smt import terms
from gicomb.smt.builtins import KNOWN_BITS, MEASURES, OPERATORS, RESIZING, TRUTHS
from gicomb.smt.machine import Unsupported
from gicomb.smt.runs import Runs
from gicomb.smt.terms import Bits, Size, all_of, number, pick, resize
from gicomb.target.llt import LLT

if TYPE_CHECKING:
    from gicomb.prove.encoding import Encoding


class Place(NamedTuple):
    """Where an expression or a check stands."""

    lanes: tuple[tuple[Variable, int], ...] = ()
    """The lane that is read of each constant or mask. The last entry for a variable counts."""
    lane: int | None = None
    """The number of the lane that is being computed."""
    is_vector: bool = False
    """Whether the value is for a vector, whose `true` may not be a scalar's."""

    def in_lane(self, variables: list[Operand], lane: int) -> "Place":
        return Place((*self.lanes, *((v, lane) for v in variables)), lane, self.is_vector)


class Expressions:
    def __init__(self, code: "Encoding") -> None:
        self.code, self.claim, self.constants = code, code.claim, code.constants
        self.runs = Runs()

    def value(self, constant: Constant, width: Size, place: Place) -> Bits:
        match constant:
            case int():
                return number(constant, width)
            case Operand():
                return resize(self.named(constant, place), width)
            case Computed():
                return self._computed(constant, width, place)
            case Measure(operator, type):
                return number(MEASURES[operator](self._measured(type)), width)
            case LaneOf():
                return resize(self._lane_of(constant, place), width)
            case Choice(checks, then, otherwise):
                holds = all_of(self.code.conditions.holds(check, place) for check in checks)
                return pick(holds, *(self.value(each, width, place) for each in (then, otherwise)))
        raise Unsupported(f"{constant} has no model")

    def named(self, operand: Operand, place: Place) -> Bits:
        variable = self.claim.variables[operand]
        if (lane := dict(place.lanes).get(variable)) is None:
            return self.constants.value(variable)
        lanes = self.constants.lanes(variable)
        return lanes[lane % len(lanes)]  # A wrong number of lanes is reported elsewhere.

    def amount(self, constant: Constant, place: Place) -> Bits:
        """Computes an index or a size."""
        return self.at_widest(widths_of(constant), [constant], place)[0]

    def at_widest(
        self, names: Sequence[Operand], read: Iterable[Constant], place: Place
    ) -> list[Bits]:
        width, place = self.widest_place(names, place)
        return [self.value(constant, width, place) for constant in read]

    def widest_place(self, names: Sequence[Operand], place: Place) -> tuple[Size, Place]:
        """Gives the width of the widest name, or 64 bits. The place is a vector if any is."""
        types = (self.code.types.get(self.claim.variables[at]) for at in names)
        is_vector = any(type and type.lanes for type in types)
        return self._widest(names, 64), place._replace(is_vector=is_vector)

    def _widest(self, operands: Iterable[Operand], default: Size) -> Size:
        return terms.widest(map(self.constants.width, operands), default)

    def _computed(self, value: Computed, width: Size, place: Place) -> Bits:
        row, args, analyses = value.row, value.args, self.code.analyses
        match row.reads, args:
            case Reads.VALUES, _:
                return OPERATORS[row.name](*(self.value(arg, width, place) for arg in args))
            case Reads.OWN_WIDTH | Reads.NAMED_VALUE, [arg]:
                own = self._widest(operands_in(value), width)
                word = self.value(arg, own, place)
                if (count := self.runs.count(row.name, word)) is not None:
                    return resize(count, width)
                return RESIZING[row.name](word, width)
            case Reads.NAMED_WIDTH | Reads.NAMED_TYPE, [Operand() as at]:
                return number(MEASURES[row.name](self._measured(TypeFrom(at))), width)
            case Reads.KNOWN_BITS, [Operand() as at]:
                return resize(KNOWN_BITS[row.name](*analyses.masks(at)), width)
            case Reads.VALUE, [Operand() as at]:
                return resize(analyses.bound(row.name, at), width)
            case Reads.ACCESS, [Operand(path, 0)] if path in self.code.memory.matched:
                return resize(self.code.memory.answer(row.name, path), width)
            case Reads.TARGET, _:
                type = LLT(width, int(place.is_vector))
                return TRUTHS[row.name](self.code.shared, type)
            case Reads.LANE, _ if place.lane is not None:
                return number(place.lane, width)
        raise Unsupported(f"{value} has no model")

    def _measured(self, type: Type) -> LLT:
        """An immediate is measured as an integer of 64 bits, and a mask as a vector of them."""
        if self.claim.has_type(type):
            return self.claim.type_of(type, self.code.types)
        if not isinstance(type, TypeFrom):
            raise Unsupported(f"{type} has no model inside logic")
        entries = self.constants.by_lane.get(self.claim.variables[type.operand], ())
        return LLT(self.constants.width(type.operand), len(entries))

    def _lane_of(self, read: LaneOf, place: Place) -> Bits:
        """Gives any value for an index that is out of range, as only other checks rule one out."""
        lanes = self.constants.lanes(self.claim.variables[read.operand])
        index = self.amount(read.at, place)
        found = terms.variable(f"{read!r} at {place}", lanes[0].size())
        for position in reversed(range(len(lanes))):
            found = pick(terms.at_least(index, position + 1), found, lanes[position])
        return found
