"""The parts of an input that have no operands: constants, immediates, flags and accesses.

Most constants are at the edges where rules go wrong.
"""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Literal, NamedTuple

from gicomb.fuzz.draws import Draws, Unfit
from gicomb.fuzz.hints import Hints
from gicomb.fuzz.opcodes import Vocabulary
from gicomb.fuzz.palette import format_for
from gicomb.mir import floats
from gicomb.mir import operands as mir
from gicomb.mir.builder import GLOBAL, Builder, constant, spell_flags, use
from gicomb.mir.function import Instruction
from gicomb.mir.operands import Register
from gicomb.rules.integers import limits
from gicomb.rules.operands import FloatLiteral
from gicomb.simulate.example import operand_of
from gicomb.simulate.graph import SOME_CONSTANT, Node, Value
from gicomb.target.flags import FLAG_WORDS, FLOAT_PREDICATES, INT_PREDICATES
from gicomb.target.instructions import SlotKind
from gicomb.target.llt import LLT, USUAL_FORMATS, float_type
from gicomb.target.opcodes import row_of
from gicomb.target.rows import Role, Trait

_MAX_IMMEDIATE = 1023
_FLOATS = ["0", "-0", "1", "-1"] * 3 + ["2", "0.5", "-2", "3", "0.1", "65504", "6e-8"]
_FLOATS += ["inf", "-inf", "nan", "nan"]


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
    is_nan: bool = False
    is_uneven: bool = False
    """Whether the rule takes a constant whose lanes differ."""


def limit_of(role: Role | None, types: Mapping[int, LLT]) -> int | None:
    """Gives the bound that an operand with this role should be below, if there is one."""
    if role is Role.LANE:
        return max(types[0].lanes, types[1].lanes)
    return types[0].bits if role is Role.AMOUNT else None


class Leaves:
    def __init__(self, vocabulary: Vocabulary, hints: Hints, draws: Draws) -> None:
        self.vocabulary, self.hints, self.draws = vocabulary, hints, draws
        self.writer = Builder(vocabulary.layout.pointer())
        self.seen: list[int] = []
        """The integers that the input has so far."""
        self.widths: dict[int, None] = {}
        """The widths of the types that the input has so far, in order."""
        self.observed: list[Register] = []
        """The values that the function must return, besides those of the root."""
        self.flag_rate = draws.pick("flags", (0, 0, 0.3, 0.3, 0.6, 1))

    def immediate(
        self, place: Place, kind: SlotKind, types: Mapping[int, LLT], value: Value
    ) -> mir.Operand:
        """Makes an operand that is no register. `value` says what the rule asks of it."""
        key, opcode = f"{place.key}/constant", place.user
        type, literal = types[0] if types else LLT(64), value.literal
        bits = type.bits
        match kind:
            case SlotKind.IMMEDIATE | SlotKind.ANY:
                given = literal if isinstance(literal, int) else None
                return self._plain(key, opcode, types, given)
            case _ if literal not in (None, SOME_CONSTANT):
                return operand_of(literal, opcode, type)
            case SlotKind.INT_CONSTANT:
                number = self._integer(place, bits) % 2**bits
                return mir.IntConstant.of(bits, number or int(opcode != "G_CONSTANT"))
            case SlotKind.FLOAT_CONSTANT:
                return self._float(key, type)
            case SlotKind.INT_PREDICATE | SlotKind.FLOAT_PREDICATE:
                return self.predicate(key, kind is SlotKind.FLOAT_PREDICATE)
            case SlotKind.OTHER if opcode == "G_SHUFFLE_VECTOR":
                return self._mask(key, types[0].lanes, types[1].lanes)
            case SlotKind.OTHER if opcode == "G_GLOBAL_VALUE":
                return mir.Symbol(GLOBAL, self.draws.pick(key, (0, 0, 0, 1, 8, 4096, -4)))
        raise Unfit

    def predicate(self, key: str, is_float: bool) -> mir.Predicate:
        names = FLOAT_PREDICATES if is_float else INT_PREDICATES + ("eq", "ne") * 2
        return mir.Predicate(is_float, self.draws.pick(key, names))

    def _plain(
        self, key: str, opcode: str, types: Mapping[int, LLT], given: int | None
    ) -> mir.Immediate:
        draws, row, bits = self.draws, row_of(opcode), types[0].bits if types else 64
        if not row.most and (given is not None or any(p.role is Role.IMMEDIATE for p in row.ports)):
            # Each opcode has its own rules for these immediates, and 0 meets them all.
            return mir.Immediate(given or 0)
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
        """Draws one of the patterns that vector units have, often with a lane out of place."""
        draws, total = self.draws, 2 * each
        start, odd = (
            draws.pick(f"{key}/start", (0, each, each // 2)),
            draws.between(f"{key}/odd", 0, 1),
        )
        random, positions = Random(draws.fraction(f"{key}/lanes")), range(lanes)
        shuffled = random.sample(range(each), each)
        block, moved = 2 << random.randrange(3), random.randrange(lanes)
        patterns: dict[str, Sequence[int | None]] = {
            "any": [random.randrange(total) for _ in positions],
            "one source": [odd * each + random.randrange(each) for _ in positions],
            "run": [start + n for n in positions],
            "reversed": [start + lanes - 1 - n for n in positions],
            "reversed in blocks": [n ^ (min(block, each) - 1) for n in positions],
            "rotated": [(moved + n) % each for n in positions],
            "slid": [moved + odd * each + n for n in positions],
            "inserted": [random.randrange(total) if n == moved else start + n for n in positions],
            "permuted": [odd * each + shuffled[n % each] for n in positions],
            "splat": [random.randrange(random.choice((each, total)))] * lanes,
            "blend": [n + each * random.randrange(2) for n in positions],
            "interleaved": [odd * each // 2 + n // 2 + n % 2 * each for n in positions],
            "strided": [odd + 2 * n for n in positions],
            "transposed": [odd + n - n % 2 + n % 2 * each for n in positions],
            "undefined": [None] * lanes,
        }
        usual = [
            "any",
            "one source",
            "one source",
            "run",
            "run",
            *["splat"] * 12 * self.hints.splats,
        ]
        way = draws.pick(key, [*patterns, *usual])
        mask = [None if index is None else index % total for index in patterns[way]]
        if draws.chance(f"{key}/miss", 0.15):
            mask[random.randrange(lanes)] = random.randrange(total)
        holes = [draws.chance(f"{key}/undef{lane}", 0.08) for lane in positions]
        return mir.ShuffleMask(tuple(None if holes[n] else mask[n] for n in positions))

    def literal(self, type: LLT, literal: int | FloatLiteral) -> Register:
        """Makes the constant, or the splat, that a rule asks for."""
        if isinstance(literal, int):
            bits = literal
        elif format := format_for(type):
            bits = floats.nearest(literal.text, format)
        else:
            raise Unfit
        result = self.writer.result(type)
        self.writer.add(*constant(result, bits, is_float=isinstance(literal, FloatLiteral)))
        return result

    def constant(self, place: Place, type: LLT) -> Register:
        draws, key = self.draws, place.key
        if type.lanes:
            is_splat = draws.chance(f"{key}/constant/splat", 0.3 if place.is_uneven else 0.75)
            keys = [key] + [f"{key}/lane{n}" for n in range(1, type.lanes)] * (not is_splat)
            lanes = [self.constant(place._replace(key=k), type.element) for k in keys]
            lanes *= type.lanes // len(lanes)
            if draws.chance(f"{key}/constant/hole", 0.05):
                lanes[-1] = self.simple("G_IMPLICIT_DEF", type.element)
            return self.simple("G_BUILD_VECTOR", type, *map(use, lanes))
        if type.is_float or (place.is_float and type.address_space is None):
            return self.simple("G_FCONSTANT", type, self._float(key, type, place.is_nan))
        number = self._integer(place, type.bits)
        return self.simple("G_CONSTANT", type, mir.IntConstant.of(type.bits, number))

    def _float(self, key: str, type: LLT, is_nan: bool = False) -> mir.FloatConstant:
        if not (format := format_for(type)):
            raise Unfit
        text = self.draws.pick(f"{key}/constant/float", _FLOATS)
        if text == "nan" or is_nan:
            bits = floats.not_finite(False, floats.quiet_bit(format), format)
            return mir.FloatConstant(format, bits)
        return mir.FloatConstant(format, floats.nearest(text, format))

    def _integer(self, place: Place, bits: int) -> int:
        """Many rules want two constants that fit together, so some are made from earlier ones."""
        draws, key, limit = self.draws, f"{place.key}/constant", place.limit
        seen, hinted = self.seen, self.hints.numbers
        ways = {"edge": 5, "small": 2, "power": 3, "mask": 3, "random": 1}
        if limit:
            ways = {"inside": 8, "limit": 4, "edge": 1}
        ways |= {"related": (4 if limit else 5) * bool(seen), "hinted": 2 * bool(hinted)}
        narrower = [width for width in self.widths if 1 < width < bits]
        ways["narrower"] = 4 * bool(narrower)
        span = limit or bits
        k = draws.between(f"{key}/bit", 0, span - 1)
        match draws.weighted(f"{key}/way", ways):
            case "edge":
                top = 1 << bits - 1
                options = [0, 0, 0, 1, 1, -1, -1, -1, 2, -2, top, top - 1, top + 1]
            case "small":
                options = [*range(-4, 11), bits - 1, bits]
            case "power":
                options = [1 << k] * 4 + [-(1 << k), (1 << k) + 1]
            case "mask":
                whole = [n for n in (7, 8, 15, 16) if n < bits]
                low = (1 << draws.pick(f"{key}/whole", [k + 1, k + 1, *whole])) - 1
                options = [low, low, low, ~low, low << draws.between(f"{key}/at", 0, bits - 1)]
            case "inside":
                options = [k, k, k, 1, span // 2, 8 % span]
            case "limit":
                options = [0, 0, span - 1, span - 1, span, span + 1, span + k]
            case "related":
                c = draws.pick(f"{key}/like", seen)
                options = [c, c, c, span - c, span - c, c + 1, c - 1]
                if not limit:
                    options += [~c, ~c, -c, (1 << c % bits) - 1, 1 << c % bits, -1 << c % bits]
                    options += [((1 << bits) - 1) >> c % bits, (1 << c % bits >> 1) - 1]
            case "narrower":
                width = draws.pick(f"{key}/width", narrower)
                options = [*limits(width, True), *[limits(width, False)[1]] * 3, 1 << width]
                options = [width, width, width - 1, span - width] if limit else options
            case "hinted":
                c = draws.pick(f"{key}/hint", hinted)
                options = [c, c, c, c + 1, c - 1, -c]
            case _:
                options = [draws.bits(f"{key}/bits", bits)]
        seen.append(draws.pick(f"{key}/value", options))
        return seen[-1]

    def simple(self, opcode: str, type: LLT, *operands: mir.Operand) -> Register:
        result = self.writer.result(type)
        self.writer.add(Instruction((result,), opcode, operands))
        return result

    def flags(self, key: str, opcode: str, node: Node | None, on_floats: bool) -> tuple[str, ...]:
        usual = self.vocabulary.flags(opcode) if on_floats or opcode != "G_SELECT" else ()
        flags = {flag for flag in usual if self.draws.chance(f"{key}/flag/{flag}", self.flag_rate)}
        if node:
            flags = flags - node.cleared | node.flags
        if not FLAG_WORDS.keys() >= flags:
            raise Unfit
        return spell_flags(sorted(flags))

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
            type = self.vocabulary.integer(
                self.draws.pick(f"{key}/type/memory", [n for n in (8, 16, 32) if n < type.bits])
            )
        if Trait.CONVERTS in traits:
            narrower = [each for each in USUAL_FORMATS.values() if each.bits < type.bits]
            type = float_type(self.draws.pick(f"{key}/type/memory", narrower).kind)
            type = type if self.vocabulary.extended_llt else type.plain
        flags = ("volatile",) * self.draws.chance(f"{key}/flag/volatile", 0.15)
        alignment = self.draws.pick(f"{key}/alignment", (1, 1, 4, 16))
        access: Literal["load", "store"] = "store" if Trait.STORE in traits else "load"
        return (mir.MemoryOperand(access, type, flags, attributes=(f"align {alignment}",)),)
