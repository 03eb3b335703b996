"""Writes constant expressions. A width or a count stays a plain integer for as long as it can."""

from typing import NamedTuple

from gicomb.export.cxx import constants, operands, tables, text, types
from gicomb.export.cxx.scope import Scope
from gicomb.export.cxx.types import WORD, Width
from gicomb.matcher import values as v
from gicomb.rules import builtins as rows
from gicomb.rules.builtin_rows import Operator, Reads
from gicomb.target.instructions import SlotKind

_WIDEST = 1 << 24
"""No type has wider lanes than this, nor more of them."""
_UNSIGNED = (1 << 32) - 1


class Place(NamedTuple):
    """Where an expression stands: its width, and the types of which any may be a vector."""

    width: Width
    types: tuple[v.Type, ...] = ()


class Plain(NamedTuple):
    """An integer of C++. It stands for its low bits, or if it is negative, is sign-extended."""

    text: str
    least: int
    most: int
    within: Width = frozenset()
    """The integer is at most this width, if one is given."""

    def fits(self, width: Width) -> bool:
        """Whether it is sure to be an unsigned number of this width."""
        is_within = bool(self.within) and self.within <= width
        return self.least >= 0 and (is_within or self.most.bit_length() <= types.least(width))


Number = Plain | str
"""A string is an `APInt` that has the width of its place."""


def place_of(scope: Scope, names: tuple[v.Operand, ...]) -> Place:
    registers = (each for each in names if scope.facts.kind(each) is SlotKind.REGISTER)
    return Place(types.width_of(scope, *names), tuple(map(v.TypeFrom, registers)))


def literal(value: int) -> Plain:
    return Plain(text.integer(value), value, value)


def apint(scope: Scope, value: Number, width: Width) -> str:
    if not isinstance(value, Plain):
        return value
    bits = types.bits(scope, width)
    if value.least == value.most == -1:
        return f"APInt::getAllOnes({bits})"
    if value.fits(width):
        return f"APInt({bits}, {value.text})"
    if value.least >= 0:
        return f"APInt(64, {value.text}).zextOrTrunc({bits})"
    word = f"APInt(64, {value.text}, /*isSigned=*/true)"
    return word if width == WORD else f"{word}.sextOrTrunc({bits})"


def count(scope: Scope, constant: v.Constant, place: Place | None = None) -> Plain:
    """Gives an index or an amount, which is unsigned and has a width of its own."""
    place = place or place_of(scope, v.widths_of(constant))
    found = number(scope, constant, place)
    if isinstance(found, Plain) and found.fits(place.width):
        return found
    limited = text.fill("{:r}.getLimitedValue()", apint(scope, found, place.width))
    return Plain(limited, 0, (1 << 64) - 1)


def number(scope: Scope, constant: v.Constant, place: Place) -> Number:
    match constant:
        case int():
            return literal(constant)
        case v.Operand() | v.LaneOf():
            return _resized(scope, *own_value(scope, constant, place), place.width)
        case v.Length(pack):
            return Plain(operands.length(scope, pack), 0, _WIDEST)
        case v.Measure(_, type):
            return _measure(scope, constant.row, type)
        case v.Choice(checks, then, otherwise):
            from gicomb.export.cxx.checks import all_hold

            test = all_hold(scope, checks)
            arms = [number(scope, arm, place) for arm in (then, otherwise)]
            return text.chosen(test, *(apint(scope, arm, place.width) for arm in arms))
    return _computed(scope, constant, place)


def _resized(
    scope: Scope, value: str, own: Width, width: Width, how: str = tables.ZERO_EXTEND
) -> str:
    if own == width:
        return value
    return text.fill(tables.EXTENSIONS[how], value, types.bits(scope, width))


def own_value(scope: Scope, constant: v.Constant, place: Place) -> tuple[str, Width]:
    """Gives an `APInt` at the width of the widest name in it, if it has a name, and that width."""
    match constant:
        case v.Operand():
            return constants.value(scope, constant, scope.lane), types.width_of(scope, constant)
        case v.LaneOf(operand, at):
            lane = count(scope, at).text
            return constants.value(scope, operand, lane), types.width_of(scope, operand)
    if names := tuple(v.operands_in(constant)):
        place = place._replace(width=types.width_of(scope, *names))
    return apint(scope, number(scope, constant, place), place.width), place.width


def _measure(scope: Scope, row: Operator, of: v.Type | v.Operand) -> Plain:
    width = types.width_of(scope, of)
    if row is rows.WIDTH_OF:
        bits, least = types.bits(scope, width), types.least(width)
        return Plain(bits, least, least if bits.isdigit() else _WIDEST, width)
    if isinstance(of, v.Operand) and scope.facts.kind(of) is SlotKind.OTHER:
        of = v.Operand(of.instruction, 0)
    type = v.TypeFrom(of) if isinstance(of, v.Operand) else of
    if exact := scope.facts.exact(type):
        return literal(exact.lanes or 1 if row is rows.LANES_OF else exact.size)
    if row is rows.LANES_OF:
        return _counted(types.lanes(scope, type))
    size = text.fill("{:r}.getSizeInBits().getKnownMinValue()", types.llt(scope, type))
    return Plain(size, 1, _UNSIGNED)


def _counted(lanes: str) -> Plain:
    return literal(int(lanes)) if lanes.isdigit() else Plain(lanes, 1, 1 << 16)


def _computed(scope: Scope, constant: v.Computed, place: Place) -> Number:
    (name, args), row, width = constant, constant.row, place.width
    if row.reads is Reads.VALUES:
        return _arithmetic(scope, row, [number(scope, arg, place) for arg in args], width)
    if row.reads is Reads.LANE:
        return literal(0) if scope.lane == "0" else Plain(scope.lane, 0, 1 << 16)
    if row.reads is Reads.TARGET:
        return truth(scope, name, place)
    if row.reads is Reads.OWN_WIDTH:
        value, own = own_value(scope, args[0], place)
        form, change = tables.COUNTS[name]
        counted = text.fill(form, value)
        if change:
            return Plain(f"int({counted}) - {-change}", change, _WIDEST)
        return Plain(counted, 0, _WIDEST, own)
    if row.reads is Reads.NAMED_VALUE:
        return _resized(scope, *own_value(scope, args[0], place), width, name)
    [operand] = args
    assert isinstance(operand, v.Operand)
    if row.reads is Reads.ACCESS:
        access = operands.instruction(scope, operand.instruction)
        return Plain(tables.OF_ACCESS[name].format(access), 0, _UNSIGNED)
    if row.reads is Reads.KNOWN_BITS:
        known = text.fill(tables.OF_KNOWN_BITS[name], constants.known_bits(scope, operand))
        return _resized(scope, known, types.width_of(scope, operand), width)
    if row.reads is Reads.VALUE:
        return Plain(_sign_bits(scope, operand), 1, _WIDEST, types.width_of(scope, operand))
    return _measure(scope, row, operand)


def truth(scope: Scope, name: str, place: Place) -> Plain:
    """Gives what a comparison in this place gives for true."""
    is_vector = text.any_of(types.is_vector(scope, each) for each in place.types)
    return Plain(tables.filled(scope, tables.TRUTHS[name], lambda: is_vector), -1, 1)


def _sign_bits(scope: Scope, operand: v.Operand) -> str:
    def analyse(scope: Scope) -> str:
        form = "{Analysis}->computeNumSignBits({0})"
        asked = tables.filled(scope, form, lambda: operands.register(scope, operand))
        return text.chosen(constants.can_analyse(scope, operand), asked, "1")

    key = "signs", operand, scope.elements.get(operand)
    return scope.home(operand).local(key, "unsigned", "SignBits", analyse, may_move=False)


def _arithmetic(scope: Scope, row: Operator, args: list[Number], width: Width) -> Number:
    name = row.name
    plain = [arg for arg in args if isinstance(arg, Plain)]
    if len(plain) == 2 and (found := _on_plain(row, plain[0], plain[1], width)):
        return found
    if name in tables.ON_NUMBERS:
        first, second = args
        if isinstance(second, Plain) and second.most < 0 and name in _REVERSES:
            name, second = _REVERSES[name], literal(-second.most)
        if isinstance(second, Plain) and second.least < 0:
            second = apint(scope, second, width)
        if isinstance(first, Plain) and (first.least < 0 or isinstance(second, Plain)):
            first = apint(scope, first, width)
        return text.fill(tables.ON_NUMBERS[name], *map(spelt, (first, second)))
    if name in tables.SHIFTS:
        amount = args[1]
        if not isinstance(amount, Plain) or not _is_at_most(amount, width):
            amount = apint(scope, amount, width)
        return text.fill(tables.SHIFTS[name], apint(scope, args[0], width), spelt(amount))
    return text.fill(tables.ON_APINTS[name], *(apint(scope, arg, width) for arg in args))


_REVERSES = {tables.ADD: tables.SUBTRACT, tables.SUBTRACT: tables.ADD}


def spelt(value: Number) -> str:
    return value.text if isinstance(value, Plain) else value


def _is_at_most(amount: Plain, width: Width) -> bool:
    is_within = bool(amount.within) and amount.within <= width
    return amount.least >= 0 and (is_within or amount.most <= types.least(width))


def _on_plain(row: Operator, a: Plain, b: Plain, width: Width) -> Plain | None:
    """Computes on plain integers, if the result is sure to fit an `unsigned`."""
    if min(a.least, b.least) < 0 or max(a.most, b.most) > _UNSIGNED:
        return None
    within: Width = frozenset()
    if row is rows.MAXIMUM and a.fits(width) and b.fits(width):
        within = a.within | b.within if a.within and b.within else within
        larger = a.text if a.text == b.text else f"std::max<unsigned>({a.text}, {b.text})"
        return Plain(larger, max(a.least, b.least), max(a.most, b.most), within)
    match row.name:
        case tables.ADD:
            least, most = a.least + b.least, a.most + b.most
        case tables.SUBTRACT:
            least, most, within = a.least - b.most, a.most - b.least, a.within
        case tables.MULTIPLY:
            least, most = a.least * b.least, a.most * b.most
        case rows.AND.name:
            least, most = 0, min(a.most, b.most)
        case _:
            return None
    if least < 0 or most >= 1 << 31:
        return None
    return Plain(text.fill(tables.ON_NUMBERS[row.name], a.text, b.text), least, most, within)
