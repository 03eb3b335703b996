"""Chooses types at which an instruction is valid."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from gicomb.fuzz import opcodes
from gicomb.fuzz.draws import Draws, Unfit
from gicomb.mir.layout import DataLayout
from gicomb.target.instructions import Instruction, SlotKind
from gicomb.target.llt import LLT, POINTERS

Style = Literal["any", "narrow", "wide", "legalized"]
"""C++ often goes wrong where a type is too narrow for a number, or too wide for `uint64_t`."""

_WIDE = {65: 1, 128: 2}
_NARROW = {1: 1, 2: 1, 3: 1, 4: 2, 5: 2, 7: 1, 8: 6, 16: 1}
_USUAL = {8: 4, 16: 3, 32: 5, 64: 4}
_ODD = {1: 3, 2: 1, 3: 1, 4: 1, 5: 1, 7: 1, 13: 1, 24: 2, 33: 1, 48: 1, 65: 1, 128: 4}
_LANES = {0: 14, 2: 3, 3: 0.5, 4: 2, 8: 0.3}
_FLOATS = (16, 32, 64)
_MAX_SIZE, _MAX_LANES = 512, 8


class Palette:
    """The few types of one input. Types often meet again, as they must for many rules to fire."""

    def __init__(
        self, draws: Draws, layout: DataLayout, asked: Sequence[LLT], style: Style
    ) -> None:
        self.draws, self.layout, self.is_narrow = draws, layout, style == "narrow"
        self.lanes = draws.weighted("type/lanes", _LANES)
        self.lanes = min(self.lanes, 2) if self.is_narrow else self.lanes
        widths: list[int] = []
        for number in range(3):
            is_odd = style != "legalized" and draws.chance(f"type/odd{number}", 0.25)
            weights = {"narrow": _NARROW, "wide": _WIDE}.get(style, _ODD if is_odd else _USUAL)
            widths.append(draws.weighted(f"type/width{number}", weights))
        self.widths = tuple(widths)
        self.asked = tuple(asked)

    def complete(
        self, key: str, instruction: Instruction, types: dict[int, LLT], count: int | None
    ) -> dict[int, LLT]:
        """Adds the type indices that `types` lacks. Raises `Unfit`."""
        if not _allows(instruction, types, count, self.layout):
            raise Unfit
        slots = instruction.defs + instruction.uses
        for index in sorted({s.type_index for s in slots if s.type_index is not None} - {*types}):
            weights = dict(_options(instruction, index, tuple(types.items()), count, self.layout))
            for type in weights:
                weights[type] *= self._liking(type, bool(types))
            for asked in self.asked:
                if _allows(instruction, {**types, index: asked}, count, self.layout):
                    weights[asked] = weights.get(asked, 0) + 1
            types = {**types, index: self.draws.weighted(f"{key}/type{index}", weights)}
        return types

    def any(self, key: str) -> LLT:
        return LLT(self.draws.pick(f"{key}/type", self.widths), self.lanes)

    def _liking(self, type: LLT, follows: bool) -> float:
        liking = self.widths.count(type.bits) + (0.02 if type.bits in _USUAL else 0.002)
        if type.address_space is not None:
            liking = 0.3
        if self.is_narrow and type.bits > 16:
            liking /= 20
        return liking * (1 if type.lanes == self.lanes else 0.3 if follows else 0.01)


@lru_cache(maxsize=1 << 14)
def _options(
    instruction: Instruction,
    index: int,
    known: tuple[tuple[int, LLT], ...],
    count: int | None,
    layout: DataLayout,
) -> dict[LLT, float]:
    """The valid types for one index, each with how likely real code is to have it."""
    near = [type for _, type in known]
    widths = {*_USUAL, *_ODD, *(size for t in near for size in _multiples(t.size) if size <= 256)}
    lanes = {*_LANES, *(n for t in near for n in _multiples(t.lanes) if 1 < n <= _MAX_LANES)}
    widths |= {t.bits for t in near} | {layout.index_bits()}
    lanes |= {count} if count and count > 1 else set()
    singles = [*map(LLT, sorted(widths)), layout.pointer()]
    options = (single._replace(lanes=n) for single in singles for n in sorted(lanes))
    return {
        type: _likelihood(instruction.opcode, index, type, dict(known))
        for type in options
        if type.size <= _MAX_SIZE
        and _allows(instruction, {**dict(known), index: type}, count, layout)
    }


def _multiples(number: int) -> list[int]:
    parts = (number // n for n in (2, 3, 4) if number % n == 0 and number)
    return [number * n for n in (1, 2, 3, 4) if number] + list(parts)


def _likelihood(opcode: str, index: int, type: LLT, known: dict[int, LLT]) -> float:
    if opcode in opcodes.COMPARISONS and index == 0:
        return 5000 if type.bits == 1 else 0.2
    if opcode in (*opcodes.SHIFTS, "G_SHUFFLE_VECTOR") and type == known.get(0):
        return 100
    if opcode in ("G_MERGE_VALUES", "G_UNMERGE_VALUES") and known:
        return 20 if type.size in (2 * known[1 - index].size, known[1 - index].size / 2) else 1
    return 1


def _allows(
    instruction: Instruction, types: dict[int, LLT], count: int | None, layout: DataLayout
) -> bool:
    """Whether nothing rules out these types, which may be those of only some indices."""
    needs, opcode = instruction.constraints, instruction.opcode
    shapes = dict(needs.shapes)
    for slot in instruction.defs + instruction.uses:
        if slot.type_index in types and slot.kind is SlotKind.REGISTER:
            assert slot.type_index is not None
            if not types[slot.type_index].shape & slot.shapes:
                return False
    for index, type in types.items():
        if not type.shape & shapes.get(index, type.shape):
            return False
        if instruction.intrinsic or not instruction.checked:
            continue
        takes_pointers = (
            opcode in opcodes.MOVING or (opcode, index) == ("G_ICMP", 1)
        ) or not shapes.get(index, -1) & ~POINTERS
        if type.shape & POINTERS and not takes_pointers:
            return False
        if opcodes.is_float(opcode, index) and type.bits not in _FLOATS:
            return False
        if not _suits(opcode, index, type, layout):
            return False
    related = ((types.get(a), holds, types.get(b)) for a, (_, holds, _), b in needs.relations)
    if not all(holds(a, b, count) for a, holds, b in related if a and b):
        return False
    return not (0 in types and 1 in types) or _agree(instruction, types[0], types[1], count)


def _suits(opcode: str, index: int, type: LLT, layout: DataLayout) -> bool:
    """What the verifier, or the translation from IR, asks of one type."""
    if (index == 1 and opcode in (*opcodes.CARRYING, "G_SELECT")) or opcode == "G_BRCOND":
        return type.element == LLT(1) and not (opcode == "G_BRCOND" and type.lanes)
    if (opcode, index) == ("G_PTR_ADD", 1) or (opcode in opcodes.LANE_ACCESSES and index == 2):
        return type.bits == layout.index_bits()
    if (opcode, index) == ("G_PTRMASK", 1):
        return type.bits == layout.index_bits()
    if opcode in (*opcodes.LOADS, "G_STORE") and index == 0:
        extends = opcode in opcodes.LOADS[1:]
        return type.bits % 8 == 0 and not (extends and (type.lanes or type.bits == 8))
    if opcode in opcodes.COMPARISONS and index == 0:
        return type.bits in (1, *_USUAL)
    if opcode in ("G_SEXT_INREG", "G_ASSERT_SEXT", "G_ASSERT_ZEXT"):
        return type.bits > 1
    if opcode == "G_SHUFFLE_VECTOR" or (opcode.startswith("G_VECREDUCE") and index):
        return type.lanes > 0
    return not (type.lanes and opcode in ("G_VSCALE", "G_EXTRACT", "G_INSERT"))


def _agree(instruction: Instruction, first: LLT, second: LLT, count: int | None) -> bool:
    opcode = instruction.opcode
    if instruction.intrinsic or not instruction.checked:
        return True
    if opcode in ("G_MERGE_VALUES", "G_UNMERGE_VALUES", "G_CONCAT_VECTORS"):
        whole, part = (second, first) if opcode == "G_UNMERGE_VALUES" else (first, second)
        splits_lanes = whole.lanes and whole.element != part.element
        return 2 <= whole.size // part.size <= _MAX_LANES and not splits_lanes
    if opcode == "G_BUILD_VECTOR_TRUNC":
        return count in (None, first.lanes)
    if opcode in ("G_EXTRACT", "G_INSERT"):
        return first.size != second.size
    if opcode.startswith("G_VECREDUCE"):
        return first == second.element
    if opcode in opcodes.RESHAPING:
        return True
    if opcode in opcodes.SHIFTS:
        return first.lanes == second.lanes and first.bits < 1 << second.bits
    return first.lanes == second.lanes and (opcode not in opcodes.COUNTS or first == second)
