"""How loads and stores turn registers into the bits in memory, and back.

The size of an access is an unknown number of bits, held in a term of 64 bits.
"""

import operator
from collections.abc import Callable
from typing import NamedTuple

from gicomb.smt import terms
from gicomb.smt.machine import Lane, Machine, Value
from gicomb.smt.opcodes.layout import pick_lane
from gicomb.smt.terms import Bits, Bool, Size, number, pick, resize
from gicomb.smt.widths import most
from gicomb.target.facts import Fact
from gicomb.target.llt import LLT

BYTE = 8


class Image(NamedTuple):
    """What an access moves, as one integer of whole bytes. The bits past its size mean nothing."""

    bits: Bits
    poison: Bits
    """A mask of the bits that are poison."""

    def at(self, start: Bits) -> "Image":
        """Gives the part that begins at a bit."""
        by = resize(start, self.bits.size())
        return Image(*(terms.logical_shift(plane, by) for plane in self))

    def written(self, part: "Image", start: Bits, size: Bits) -> "Image":
        width = self.bits.size()
        by, mask = resize(start, width), low_mask(size, width)
        planes = zip(self, part, strict=True)
        return Image(*(a & ~(mask << by) | (resize(b, width) & mask) << by for a, b in planes))

    def lane(self, size: Bits) -> Lane:
        """Gives its first bits as a number, which is poison if any of them is."""
        mask = low_mask(size, self.bits.size())
        return Lane(self.bits & mask, self.poison & mask != 0)


def size_of(type: LLT) -> Bits:
    return number(type.bits, 64) * (type.lanes or 1)


def in_whole_bytes(size: Bits) -> Bits:
    return size + (BYTE - 1) & -BYTE


def low_mask(size: Bits, width: Size) -> Bits:
    ones = number(-1, width)
    return pick(terms.at_least(size, width), ones, ~(ones << resize(size, width)))


def start_of_part(machine: Machine, whole: Bits, size: Bits, offset: Bits) -> Bits:
    """Gives the bit of an image at which a part begins that is `offset` bytes into it in memory."""
    first = offset * BYTE
    return pick(machine.fact(Fact.BIG_ENDIAN), in_whole_bytes(whole) - first - size, first)


def image_of(machine: Machine, value: Value, padding: Callable[[int], Bits]) -> Image:
    """Where a value ends within a byte, the rest of that comes from a word that `padding` gives."""
    type = value.type
    width = -(-most(type.bits) * len(value.lanes) // BYTE) * BYTE
    if not type.lanes:
        [(bits, poison)] = value.lanes
        mask = _mask_of(poison, width)
    else:
        planes = zip(*((bits, _mask_of(p, type.bits)) for bits, p in value.lanes), strict=True)
        is_big = machine.fact(Fact.BIG_ENDIAN)
        bits, mask = (pick(is_big, terms.join(each[::-1]), terms.join(each)) for each in planes)
    bits = resize(bits, width)
    if not isinstance(type.bits, int) or type.size < width:
        bits |= padding(width) & ~low_mask(size_of(type), width)
    return Image(bits, resize(mask, width))


def vector_of(machine: Machine, image: Image, type: LLT) -> tuple[Lane, ...]:
    bits, poison = (resize(plane, operator.index(type.bits) * type.lanes) for plane in image)
    lanes = [
        Lane(terms.extract(bits, low, type.bits), terms.extract(poison, low, type.bits) != 0)
        for low in range(0, type.size, type.bits)
    ]
    is_big = machine.fact(Fact.BIG_ENDIAN)
    return tuple(pick_lane(is_big, *pair) for pair in zip(lanes[::-1], lanes, strict=True))


def extended(machine: Machine, opcode: str, bits: Bits, size: Bits, width: Size) -> Bits:
    """Gives one lane of a load's result, from the low `size` bits of a word."""
    bits, mask = resize(bits, width), low_mask(size, width)
    return bits & mask | _FILLINGS[opcode](machine, bits, mask) & ~mask


def _signs(_: Machine, bits: Bits, mask: Bits) -> Bits:
    return _mask_of(bits & (mask ^ terms.logical_shift(mask, 1)) != 0, bits.size())


_FILLINGS: dict[str, Callable[[Machine, Bits, Bits], Bits]] = {
    "G_LOAD": lambda machine, bits, _: machine.choose(bits.size()),
    "G_SEXTLOAD": _signs,
    "G_ZEXTLOAD": lambda _, bits, __: number(0, bits.size()),
}
"""What each load puts above the bits that it reads."""
LOADS, STORES = tuple(_FILLINGS), ("G_STORE",)


def read_by_bytes(machine: Machine, value: Value) -> Value:
    """Reads a value that is in memory, where each undefined byte varies on its own."""
    if not value.undefs:
        return value
    first, width = len(machine.choices), value.type.bits
    lanes = [Lane(number(0, width))] * len(value.lanes)
    for low in range(0, most(width), BYTE):
        byte = number(0xFF << low, width)
        pairs = zip(lanes, machine.read(value).lanes, strict=True)
        lanes = [Lane(a.bits | b.bits & byte, terms.either(a.poison, b.poison)) for a, b in pairs]
    return Value(value.type, tuple(lanes), tuple(machine.choices[first:]))


def _mask_of(condition: Bool, width: Size) -> Bits:
    return pick(condition, number(-1, width), number(0, width))
