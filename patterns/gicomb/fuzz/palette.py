"""Chooses types at which an instruction is valid."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Literal

from gicomb.fuzz.draws import Draws, Unfit
from gicomb.fuzz.opcodes import Vocabulary
from gicomb.mir.layout import DataLayout
from gicomb.prove.kinds import with_each_kind
from gicomb.target import relations as r
from gicomb.target.instructions import Instruction, SlotKind
from gicomb.target.llt import LLT, FloatFormat, Kind
from gicomb.target.requirements import Relation, Requirement, bind, valid_types, why_invalid
from gicomb.target.rows import Role, Trait

Style = Literal[
    "any", "narrow", "wide", "native", "vector", "legalized", "legalized vector", "selected"
]
"""C++ often goes wrong where a type is too narrow for a number, or too wide for `uint64_t`.

The other styles keep to types that fill a usual register, for rules that ask what is legal. In a
`vector` one the main type is a vector, with up to 16 lanes. A `legalized` function says that it is,
and a `selected` one has register banks too.
"""

_WIDE = {65: 1, 128: 2}
_NARROW = {1: 1, 2: 1, 3: 1, 4: 2, 5: 2, 7: 1, 8: 6, 16: 1}
_USUAL = {8: 4, 16: 3, 32: 5, 64: 4}
_ODD = {1: 3, 2: 1, 3: 1, 4: 1, 5: 1, 7: 1, 13: 1, 24: 2, 33: 1, 48: 1, 65: 1, 128: 4}
_LANES = {0: 14, 2: 3, 3: 0.5, 4: 2, 8: 0.3}
_MAX_SIZE, _MAX_LANES, _REGISTER_BITS = 512, 8, 128


def format_for(type: LLT) -> FloatFormat | None:
    """Gives the format of the floats that an input may keep in a type, if it may keep any."""
    is_usual = type.kind is Kind.ANY and type.address_space is None and type.bits <= 64
    return type.float_format if type.is_float or is_usual else None


def _width_in(*widths: int) -> Relation:
    return Relation(f"have a width in {widths}", lambda a, *_: a.bits in widths)


_HOLDS_FLOATS = Relation("hold floats", lambda a, *_: bool(format_for(a) or format_for(a.plain)))
_BYTES = Relation("be whole bytes", lambda a, *_: a.bits % 8 == 0)
_WIDER_THAN_BYTE = Relation("be wider than a byte", lambda a, *_: a.bits > 8)
_FEW_PARTS = Relation("have few parts of {}", lambda a, b, _: 2 <= a.size // b.size <= _MAX_LANES)
_ANALYSABLE = Relation("suit a shift of {}", lambda a, b, _: a.bits <= 64 or b.bits > 1)
"""LLVM's known-bits analysis crashes on one bit that is shifted by an amount of over 64 bits."""
_INTO_LANES = Relation("split into lanes", lambda a, b, _: not a.lanes or a.element == b.element)
_HABITS = {
    "G_MERGE_VALUES": [_FEW_PARTS(0, 1)],
    "G_CONCAT_VECTORS": [_FEW_PARTS(0, 1)],
    "G_UNMERGE_VALUES": [_FEW_PARTS(1, 0), _INTO_LANES(1, 0)],
    "G_EXTRACT": [r.SCALAR(0), r.SCALAR(1)],
    "G_INSERT": [r.SCALAR(0), r.SCALAR(1)],
}
"""What real code keeps to for these opcodes, although other types would have a meaning."""


class Palette:
    """The few types of one input. Types often meet again, as they must for many rules to fire."""

    def __init__(
        self,
        draws: Draws,
        vocabulary: Vocabulary,
        asked: Sequence[LLT],
        style: Style,
        splits_freely: bool = False,
    ) -> None:
        """With `splits_freely`, a vector may be split into other parts than its lanes."""
        self.draws, self.is_narrow = draws, style == "narrow"
        self.vocabulary = vocabulary
        lane_bits = vocabulary.lane_index.bits
        self.target = vocabulary.layout, vocabulary.release, lane_bits, splits_freely
        self.lanes = draws.weighted("type/lanes", _LANES)
        self.lanes = min(self.lanes, 2) if self.is_narrow else self.lanes
        widths: list[int] = []
        for number in range(3):
            is_odd = draws.chance(f"type/odd{number}", 0.25)
            weights = {"narrow": _NARROW, "wide": _WIDE}.get(style, _ODD if is_odd else _USUAL)
            widths.append(draws.weighted(f"type/width{number}", weights))
        self.is_native = style in ("native", "legalized", "selected")
        if self.is_native:
            width = draws.pick("type/native", (16, 32, 32, 64, 64))
            widths = [width, width // 2, draws.pick("type/half", (width, width // 2))]
            lanes = draws.pick("type/register", (0, 0, 0, 64, 128, 128, 128)) // width
            self.lanes = lanes if lanes > 1 else 0
        if style in ("vector", "legalized vector"):
            width = draws.pick("type/native", (8, 16, 32, 32, 64))
            others = [other for other in (width // 4, width // 2, 2 * width) if other in _USUAL]
            widths = [width, width, draws.pick("type/half", others)]
            size = draws.pick("type/register", (64, 64, 128, 128, 128, 256))
            self.lanes = min(max(size // width, 2), 2 * _MAX_LANES)
        self.widths = tuple(widths)
        self.asked = tuple(asked)

    def complete(
        self,
        key: str,
        instruction: Instruction,
        types: dict[int, LLT],
        count: int | None,
        any_kind: bool = False,
    ) -> dict[int, LLT]:
        """Adds the type indices that `types` lacks. Raises `Unfit`.

        With `any_kind`, the given types may be floats where integers are usual, or the reverse.
        """
        needs, has_kinds = _requirements(instruction, *self.target), self.vocabulary.extended_llt
        suit = any_kind or all(_suits(instruction, *each) for each in types.items())
        if not suit or why_invalid(needs, types, count):
            raise Unfit
        slots = instruction.defs + instruction.uses
        for index in sorted({s.type_index for s in slots if s.type_index is not None} - {*types}):
            known = tuple(types.items())
            most = max(self.lanes, _MAX_LANES)
            options = _options(instruction, index, known, count, *self.target, has_kinds, most)
            weights = {t: odds * self._liking(t, bool(types)) for t, odds in options.items()}
            for asked in self.asked:
                is_valid = not why_invalid(needs, {**types, index: asked}, count)
                if is_valid and _suits(instruction, index, asked):
                    weights[asked] = weights.get(asked, 0) + 1
            types = {**types, index: self.draws.weighted(f"{key}/type{index}", weights)}
        return types

    def with_kinds(
        self, key: str, instruction: Instruction, types: dict[int, LLT]
    ) -> dict[int, LLT]:
        """Gives a kind to each type that has none, if the target has kinds.

        A rule that was compiled without them names `s16`, and so meets `i16`, `f16` and `bf16`.
        """
        if not self.vocabulary.extended_llt:
            return types
        drawn = {}
        for index, type in types.items():
            if type.kind is Kind.ANY:
                kinds = [each for each in _with_each_kind(type) if _suits(instruction, index, each)]
                drawn[index] = self.draws.pick(f"{key}/type{index}/kind", kinds or [type])
        return types | drawn

    def any(self, key: str) -> LLT:
        return self.vocabulary.integer(self.draws.pick(f"{key}/type", self.widths), self.lanes)

    def _liking(self, type: LLT, follows: bool) -> float:
        if self.is_native and (type.size > _REGISTER_BITS or type.bits not in (1, *_USUAL)):
            return 0
        liking = self.widths.count(type.bits) + (0.02 if type.bits in _USUAL else 0.002)
        if type.address_space is not None:
            liking = 0.3
        if type.is_float:
            liking /= 3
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
    release: int,
    lane_bits: int,
    splits_freely: bool,
    has_kinds: bool,
    most_lanes: int,
) -> dict[LLT, float]:
    """Maps each valid type of one index to how likely real code is to have it."""
    near = [type for _, type in known]
    widths = {*_USUAL, *_ODD, *(size for t in near for size in _multiples(t.size) if size <= 256)}
    lanes = {n for t in near for n in _multiples(t.lanes) if 1 < n <= most_lanes}
    lanes |= {*_LANES, most_lanes}
    widths |= {t.bits for t in near} | {layout.index_bits()}
    lanes |= {count} if count and count > 1 else set()
    singles = [*map(LLT, sorted(widths)), layout.pointer()]
    if has_kinds:
        singles = [each for single in singles for each in _with_each_kind(single)]
        singles = [each for each in singles if _suits(instruction, index, each)]
    types = (single._replace(lanes=n) for single in singles for n in sorted(lanes))
    options = {i: [type] for i, type in known} | {index: [t for t in types if t.size <= _MAX_SIZE]}
    required = _requirements(instruction, layout, release, lane_bits, splits_freely)
    needs = bind(required, {i: i for i in options}, count)
    valid = valid_types(needs, options)
    return {each[index]: _likelihood(instruction, index, each) for each in valid}


def _with_each_kind(type: LLT) -> list[LLT]:
    """Leaves out the floats of more than 64 bits, which are slow to decide."""
    return [each for each in with_each_kind(type) if not each.is_float or each.bits <= 64]


def _suits(instruction: Instruction, index: int, type: LLT) -> bool:
    """Whether the translation from IR gives this type index a type of this kind."""
    role, traits = instruction.row.roles.get(index, Role.ANY), instruction.row.traits
    if type.kind is Kind.ANY:
        return True
    if role is not Role.ANY:
        return type.is_float == (role is Role.FLOAT)
    is_on_integers = instruction.opcode == "G_ICMP" or Trait.CONSTANT in traits
    return not (type.is_float and (is_on_integers or Trait.HINT in traits))


def _multiples(number: int) -> list[int]:
    parts = (number // n for n in (2, 3, 4) if number % n == 0 and number)
    return [number * n for n in (1, 2, 3, 4) if number] + list(parts)


def _likelihood(instruction: Instruction, index: int, types: dict[int, LLT]) -> float:
    role, type, other = instruction.row.roles.get(index), types[index], types.get(1 - index)
    if role is Role.BOOL:
        return 5000 if type.bits == 1 else 0.2
    if (role is Role.AMOUNT or instruction.opcode == "G_SHUFFLE_VECTOR") and type == types.get(0):
        return 100
    if instruction.opcode in ("G_MERGE_VALUES", "G_UNMERGE_VALUES") and other:
        return 20 if type.size in (2 * other.size, other.size / 2) else 1
    return 1


@cache
def _requirements(
    instruction: Instruction, layout: DataLayout, release: int, lane_bits: int, splits_freely: bool
) -> list[Requirement]:
    """Adds to the table what the translation from IR keeps to, and so what C++ may rely on."""
    row, slots = instruction.row, instruction.defs + instruction.uses
    needs = [*row.meaningful, *row.required_by(release), *_HABITS.get(instruction.opcode, ())]
    needs = [each for each in needs if not (splits_freely and each.relation is _INTO_LANES)]
    needs += [r.has_shape(s.shapes)(s.type_index) for s in slots if s.kind is SlotKind.REGISTER]
    for index, role in row.roles.items():
        match role:
            case Role.ANY if Trait.MOVES not in row.traits and instruction.opcode != "G_ICMP":
                needs.append(r.NUMBERS(index))
            case Role.FLOAT:
                needs.append(_HOLDS_FLOATS(index))
            case Role.BOOL:
                is_comparison = index == 0 and instruction.defs
                needs.append(_width_in(1, *(_USUAL if is_comparison else ()))(index))
            case Role.LANE:
                needs.append(_width_in(lane_bits)(index))
            case Role.OFFSET:
                needs.append(_width_in(layout.index_bits())(index))
            case Role.AMOUNT:
                needs += r.COUNTS_BITS(index, 0), _ANALYSABLE(index, 0)
    # A count of bits from 1 up needs room, and a bit count or reduction keeps its source's width.
    if row.least and row.ports[-1].role is Role.BITS:
        needs.append(r.TWO_BITS(0))
    if any(each.relation in (r.COUNTS_BITS, r.NOT_NARROWER) for each in row.beyond):
        needs.append(r.AS_WIDE(0, 1))
    if Trait.LOAD in row.traits or Trait.STORE in row.traits:
        needs += [_BYTES(0), *([r.SCALAR(0), _WIDER_THAN_BYTE(0)] * (Trait.EXTENDS in row.traits))]
    if Trait.CONVERTS in row.traits:
        needs += [r.SCALAR(0), _width_in(32, 64)(0)]
    return needs
