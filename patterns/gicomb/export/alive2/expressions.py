"""Constant expressions as instructions."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from gicomb.export.alive2.builtins import KNOWN_BITS, OPERATORS, RESIZING
from gicomb.export.alive2.ir import Value, literal
from gicomb.matcher.values import (
    Choice,
    Computed,
    Constant,
    LaneOf,
    Operand,
    operands_in,
    widths_of,
)
from gicomb.prove.expressions import Place
from gicomb.rules.builtin_rows import Reads
from gicomb.smt.terms import Bits
from gicomb.target.llt import LLT

if TYPE_CHECKING:
    from gicomb.export.alive2.side import Side


class Expressions:
    """Writes the constant expressions of one function. Each gives a scalar integer."""

    def __init__(self, side: "Side") -> None:
        self.side, self.body, self.scene = side, side.body, side.scene
        self.claim, self.code = side.claim, side.scene.code

    def value(self, constant: Constant, width: int, place: Place) -> Value:
        body = self.body
        with body.reusing():
            match constant:
                case Operand():
                    return body.resize(self.named(constant, place), width)
                case Computed() if found := self._computed(constant, width, place):
                    return found
                case LaneOf(operand, at):
                    lanes = self.side.constant(self.claim.variables[operand])
                    return body.resize(self._lane_at(lanes, self.amount(at, place)), width)
                case Choice(checks, then, otherwise):
                    holds = self.side.conditions.all_hold(checks, place)
                    arms = (self.value(each, width, place) for each in (then, otherwise))
                    return body.select(holds, *arms)
        # All else is a literal, or follows from the types, the target or a memory operand.
        return self.settled(self.code.expressions.value(constant, width, place))

    def settled(self, term: Bits) -> Value:
        return literal(LLT(term.size()), self.scene.solution.number(term))

    def named(self, operand: Operand, place: Place) -> Value:
        variable = self.claim.variables[operand]
        lanes = self.side.constant(variable)
        return lanes[dict(place.lanes).get(variable, 0) % len(lanes)]

    def amount(self, constant: Constant, place: Place) -> Value:
        return self.at_widest(widths_of(constant), [constant], place)[0]

    def at_widest(
        self, names: Sequence[Operand], read: Iterable[Constant], place: Place
    ) -> list[Value]:
        width, place = self.code.expressions.widest_place(names, place)
        return [self.value(constant, int(width), place) for constant in read]

    def _computed(self, value: Computed, width: int, place: Place) -> Value | None:
        row, body, inputs = value.row, self.body, self.side.inputs
        match row.reads, value.args:
            case Reads.VALUES, args:
                operands = [self.value(arg, width, place) for arg in args]
                return _folded(value, operands, width) or OPERATORS[row.name](body, *operands)
            case Reads.OWN_WIDTH | Reads.NAMED_VALUE, [arg]:
                own = max(map(self.code.constants.width, operands_in(value)), default=width)
                word = self.value(arg, own, place)
                return _folded(value, [word], width) or RESIZING[row.name](body, word, width)
            case Reads.KNOWN_BITS, [Operand() as at]:
                return body.resize(KNOWN_BITS[row.name](body, *inputs.known_bits(at)), width)
            case Reads.VALUE, [Operand() as at]:
                return body.resize(inputs.bound(row.name, at), width)
        return None

    def _lane_at(self, lanes: Sequence[Value], index: Value) -> Value:
        """Other checks rule out an index that is past the last lane."""
        found = lanes[0]
        for position, lane in enumerate(lanes[1 : 1 << min(index.type.bits, len(lanes))], 1):
            found = self.body.select(self.body.compare("eq", index, position), lane, found)
        return found


def _folded(value: Computed, operands: Sequence[Value], width: int) -> Value | None:
    numbers = [each.number for each in operands]
    if None in numbers:
        return None
    return literal(LLT(width), value.row.compute(operands[0].type.bits, *numbers))
