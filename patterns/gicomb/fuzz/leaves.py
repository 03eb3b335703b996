"""The parts of an input that have no operands: constants, immediates, flags and accesses."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from gicomb.fuzz import constants
from gicomb.fuzz.draws import Draws, Unfit
from gicomb.fuzz.hints import Hints
from gicomb.fuzz.opcodes import Vocabulary
from gicomb.matcher.candidate import Matched
from gicomb.mir import operands as mir
from gicomb.mir.builder import Builder, use
from gicomb.mir.function import Instruction
from gicomb.mir.operands import Register
from gicomb.rules.operands import ComparePredicate, FloatLiteral
from gicomb.target.flags import FLAG_WORDS, FLOAT_PREDICATES, INT_PREDICATES
from gicomb.target.instructions import SlotKind
from gicomb.target.llt import LLT
from gicomb.target.opcodes import row_of
from gicomb.target.rows import Role, Trait

_MAX_IMMEDIATE = 1023


class Place(NamedTuple):
    """An operand that needs a value."""

    key: str
    depth: int
    """The depth of the tree that may still grow here."""
    user: str
    is_float: bool = False
    limit: int | None = None
    """The bound that a shift amount or a lane's index should be below."""
    is_first: bool = False
    sibling: tuple[Instruction, dict[int, LLT]] | None = None
    """The instruction that made the previous operand, with the types of its type indices."""


class Leaves:
    def __init__(self, vocabulary: Vocabulary, hints: Hints, draws: Draws) -> None:
        self.vocabulary, self.hints, self.draws = vocabulary, hints, draws
        self.writer = Builder(vocabulary.layout.pointer())
        self.seen: list[int] = []
        """The integers that the input has so far."""
        self.flag_rate = draws.pick("flags", (0, 0, 0.3, 0.3, 0.6, 1))

    def immediate(
        self, place: Place, kind: SlotKind, types: Mapping[int, LLT], literal: object
    ) -> mir.Operand:
        draws, key, opcode = self.draws, f"{place.key}/constant", place.user
        bits = types[0].bits if types else 64
        given = literal if isinstance(literal, int) else None
        match kind:
            case SlotKind.INT_CONSTANT:
                value = self._integer(place, bits) if given is None else given
                return mir.IntConstant.of(bits, value % 2**bits or int(opcode != "G_CONSTANT"))
            case SlotKind.FLOAT_CONSTANT:
                number = float(literal.text) if isinstance(literal, FloatLiteral) else None
                made = constants.floating(draws, key, bits, number)
                return made if given is None else mir.FloatConstant(made.format, given % 2**bits)
            case SlotKind.INT_PREDICATE | SlotKind.FLOAT_PREDICATE:
                is_float = kind is SlotKind.FLOAT_PREDICATE
                names = FLOAT_PREDICATES if is_float else INT_PREDICATES + ("eq", "ne") * 2
                asked = literal.name if isinstance(literal, ComparePredicate) else None
                return mir.Predicate(is_float, asked or draws.pick(key, names))
            case SlotKind.OTHER if opcode == "G_SHUFFLE_VECTOR":
                return self._mask(key, types[0].lanes, types[1].lanes)
            case SlotKind.OTHER:
                raise Unfit
        row = row_of(opcode)
        if given is not None and not row.most:
            return mir.Immediate(given)
        if not row.most and any(port.role is Role.IMMEDIATE for port in row.ports):
            # Each opcode has its own rules for these immediates, and 0 meets them all.
            return mir.Immediate(0)
        low, high = row.least, row.most(types) if row.most else bits - 1
        if given is None:
            usual = [n for n in (1, 8, 8, 16, 32, *self.seen) if low <= n <= high]
            anywhere = draws.between(f"{key}/any", low, min(high, _MAX_IMMEDIATE))
            given = draws.pick(key, [anywhere] * 3 + usual)
        if not low <= given <= high:
            raise Unfit
        self.seen.append(given)
        return mir.Immediate(given)

    def _mask(self, key: str, lanes: int, each: int) -> mir.ShuffleMask:
        draws = self.draws
        start = draws.pick(f"{key}/start", (0, each, each // 2))
        way = draws.weighted(key, {"any": 4, "run": 3, "first": 2, "second": 2, "undef": 1})
        low, high = {"first": (0, each - 1), "second": (each, 2 * each - 1)}.get(
            way, (0, 2 * each - 1)
        )
        return mir.ShuffleMask(
            tuple(
                None
                if way == "undef" or draws.chance(f"{key}/undef{lane}", 0.08)
                else (start + lane) % (2 * each)
                if way == "run"
                else draws.between(f"{key}/{lane}", low, high)
                for lane in range(lanes)
            )
        )

    def constant(self, place: Place, type: LLT, value: float | None = None) -> Register:
        draws, key = self.draws, place.key
        if type.lanes:
            is_splat = value is not None or draws.chance(f"{key}/constant/splat", 0.75)
            keys = [key] + [f"{key}/lane{n}" for n in range(1, type.lanes)] * (not is_splat)
            lanes = [self.constant(place._replace(key=k), type.element, value) for k in keys]
            lanes *= type.lanes // len(lanes)
            if value is None and draws.chance(f"{key}/constant/hole", 0.05):
                lanes[-1] = self.simple("G_IMPLICIT_DEF", type.element)
            return self.simple("G_BUILD_VECTOR", type, *map(use, lanes))
        if place.is_float and type.address_space is None:
            return self.simple(
                "G_FCONSTANT", type, constants.floating(draws, key, type.bits, value)
            )
        number = self._integer(place, type.bits) if value is None else int(value)
        return self.simple("G_CONSTANT", type, mir.IntConstant.of(type.bits, number))

    def _integer(self, place: Place, bits: int) -> int:
        hinted = self.hints.numbers
        value = constants.integer(self.draws, place.key, bits, place.limit, self.seen, hinted)
        self.seen.append(value)
        return value

    def simple(self, opcode: str, type: LLT, *operands: mir.Operand) -> Register:
        result = self.writer.result(type)
        self.writer.add(Instruction((result,), opcode, operands))
        return result

    def flags(
        self, key: str, opcode: str, matched: Matched | None, on_floats: bool
    ) -> tuple[str, ...]:
        asked = matched.pattern.flags if matched else None
        flags = [
            flag
            for flag in (self.vocabulary.flags(opcode) if on_floats or opcode != "G_SELECT" else ())
            if self.draws.chance(f"{key}/flag/{flag}", self.flag_rate)
            and not (asked and flag in asked.cleared)
        ]
        flags += asked.set if asked else ()
        if not FLAG_WORDS.keys() >= {*flags}:
            raise Unfit
        return tuple(dict.fromkeys(FLAG_WORDS[flag] for flag in flags))

    def memory(
        self, key: str, opcode: str, types: Mapping[int, LLT]
    ) -> tuple[mir.MemoryOperand, ...]:
        row = row_of(opcode)
        traits = row.traits
        if Trait.BLOCK in traits:
            both = mir.MemoryOperand("store", LLT(8)), mir.MemoryOperand("load", LLT(8))
            return both[: sum(role is Role.POINTER for role in row.roles.values())]
        if Trait.LOAD not in traits and Trait.STORE not in traits:
            return ()
        type = types[0]
        if Trait.EXTENDS in traits:
            type = LLT(
                self.draws.pick(f"{key}/type/memory", [n for n in (8, 16, 32) if n < type.bits])
            )
        flags = ("volatile",) * self.draws.chance(f"{key}/flag/volatile", 0.1)
        access: Literal["load", "store"] = "store" if Trait.STORE in traits else "load"
        alignment = self.draws.pick(f"{key}/alignment", (1, 1, 4, 16))
        return (mir.MemoryOperand(access, type, flags, attributes=(f"align {alignment}",)),)
