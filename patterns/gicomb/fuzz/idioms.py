"""Operands that fit together as they do in real code, which random trees would almost never do.

Each idiom is often a little off, with its lanes in another order or a bound that misses by one,
since it is the near misses that a rule wrongly takes.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import NamedTuple

from gicomb.fuzz.accesses import Accesses
from gicomb.fuzz.draws import Unfit
from gicomb.fuzz.leaves import Place
from gicomb.fuzz.palette import format_for
from gicomb.mir import operands as mir
from gicomb.mir.builder import use
from gicomb.mir.function import Instruction
from gicomb.mir.operands import Register
from gicomb.rules.integers import limits
from gicomb.target.llt import LLT
from gicomb.target.opcodes import OPCODES, generic, row_of
from gicomb.target.relations import LANE_EACH, TWO_PARTS
from gicomb.target.rows import Role, Trait

_MOST_PARTS, _WIDEST = 8, 512


class Site(NamedTuple):
    """An instruction that needs operands."""

    place: Place
    types: Mapping[int, LLT]
    use_count: int


class Idioms(Accesses, ABC):
    @abstractmethod
    def register(self, place: Place, type: LLT) -> Register:
        """Makes any value."""

    def idiom(self, site: Site, odds: float) -> Sequence[Register]:
        """Makes all the uses of an instruction, or none if no idiom is drawn or it does not fit."""
        key, hinted = site.place.key, {*self.hints.opcodes} - {site.place.user}
        weights = {
            idiom: 1 if hinted.isdisjoint(idiom.marks) else 5
            for idiom in _IDIOMS
            if site.place.user in idiom.users
        }
        if not weights or not self.draws.chance(f"{key}/idiom", odds):
            return ()
        if any(type.address_space is not None for type in site.types.values()):
            return ()
        if Role.INT in row_of(site.place.user).roles.values() and site.types[0].is_float:
            return ()
        try:
            return self.draws.weighted(f"{key}/idiom/which", weights).make(self, site)
        except Unfit:
            return ()

    def _any(self, site: Site, name: object, type: LLT) -> Register:
        return self.register(site.place._replace(key=f"{site.place.key}/idiom/{name}"), type)

    def _pick(self, site: Site, name: object, *options: int) -> int:
        return self.draws.pick(f"{site.place.key}/idiom/constant/{name}", options)

    def _choose(self, site: Site, name: str, **weights: float) -> str:
        return self.draws.weighted(f"{site.place.key}/idiom/{name}", weights)

    def _is_exact(self, site: Site) -> bool:
        """Whether the idiom keeps its usual form, which separate draws would seldom leave."""
        return self.draws.chance(f"{site.place.key}/idiom/constant/exact", 0.4)

    def _usually(self, site: Site, name: str, usual: int, *others: int) -> int:
        return usual if self._is_exact(site) else self._pick(site, name, usual, *others)

    def _apply(self, opcode: str, *operands: Register | int) -> Register:
        """Writes an instruction whose operands and result all have one type."""
        type = next(each.type for each in operands if isinstance(each, Register))
        assert type
        made = [self.literal(type, each) if isinstance(each, int) else each for each in operands]
        return self.simple(opcode, type, *map(use, made))

    def _either_way(self, site: Site, *operands: Register) -> Sequence[Register]:
        return operands[:: self._pick(site, "swap", 1, 1, -1)]

    def _resized(self, site: Site, value: Register, type: LLT) -> Register:
        assert value.type
        if value.type == type:
            return value
        extension = self._choose(site, "extension", G_ZEXT=2, G_SEXT=1, G_ANYEXT=1)
        return self.simple(
            "G_TRUNC" if value.type.bits > type.bits else extension, type, use(value)
        )

    def _order(self, site: Site, count: int, available: int) -> list[int]:
        """Numbers `count` parts of `available`: in order, permuted, or with some repeated."""
        random = Random(self.draws.fraction(f"{site.place.key}/idiom/constant/order"))
        start = self._usually(site, "start", 0, available - count)
        order = [*range(start, start + count)]
        ways = {"straight": 1, "reversed": 2, "swapped": 3, "shuffled": 1, "repeated": 2}
        match "straight" if self._is_exact(site) else self._choose(site, "order", **ways):
            case "reversed":
                order.reverse()
            case "swapped" if count > 1:
                a, b = random.sample(range(count), 2)
                order[a], order[b] = order[b], order[a]
            case "shuffled":
                order = random.sample(range(available), count)
            case "repeated" if count > 1:
                a, b = random.sample(range(count), 2)
                order[a] = order[b]
        return order

    def _split(self, site: Site, name: str, part: LLT, count: int) -> Callable[[int], Register]:
        """Makes a value of `count` parts, and gives a function that takes one of them out."""
        vector = part._replace(lanes=count * (part.lanes or 1))
        scalar = self.vocabulary.integer(part.size * count)
        if count < 2 or vector.lanes > 2 * _MOST_PARTS or scalar.bits > _WIDEST:
            raise Unfit
        ways = {"unmerge": 3, "extract": 1, "shift": not part.is_float}
        way = "unmerge" if part.lanes else self._choose(site, "split", **ways)
        is_vector = part.lanes or way == "extract" or self._pick(site, "vector", 1, 1, 1, 0)
        whole = self._any(site, name, vector if is_vector else scalar)
        if way == "unmerge":
            parts = tuple(self.writer.result(part) for _ in range(count))
            self.writer.add(Instruction(parts, "G_UNMERGE_VALUES", (use(whole),)))
            return parts.__getitem__
        if way == "extract":
            index = self.vocabulary.lane_index
            return lambda n: self.simple(
                "G_EXTRACT_VECTOR_ELT", part, use(whole), use(self.literal(index, n))
            )
        bits = self.simple("G_BITCAST", scalar, use(whole)) if is_vector else whole
        return lambda n: self._resized(
            site, self._apply("G_LSHR", bits, n * part.bits) if n else bits, part
        )

    def _pieces(self, site: Site, type: LLT, count: int) -> list[Register]:
        """Makes values from the parts of one or two others. The last may be undefined."""
        half, double = max(count // 2, 1), min(2 * count, _MOST_PARTS)
        used = self._pick(site, "used", count, count, count, half, half, count - 1)
        available = max(2, self._usually(site, "available", used, used, used, count, double), used)
        bits = self._pick(site, "type", *[type.bits] * 3, *[2 * type.bits] * 2, type.bits // 2 or 1)
        part = type if type.is_float else type._replace(bits=bits)
        sources = [self._split(site, name, part, available) for name in self._sources(site)]
        pieces = [
            self._resized(site, sources[position * len(sources) // used](number), type)
            for position, number in enumerate(self._order(site, used, available))
        ]
        return pieces + [self.simple("G_IMPLICIT_DEF", type) for _ in range(count - used)]

    def _sources(self, site: Site) -> Sequence[str]:
        return ("whole", "other")[: self._usually(site, "sources", 1, 1, 1, 2)]

    def reassembled(self, site: Site) -> Sequence[Register]:
        """A value is taken apart, and its lanes or parts are put together again."""
        return self._pieces(site, site.types[1], site.use_count)

    def inserted(self, site: Site) -> Sequence[Register]:
        """The lanes of a vector are inserted one by one, perhaps twice at the same index."""
        vector, element, index = (site.types[n] for n in range(3))
        if element != vector.element:
            raise Unfit
        positions = site._replace(place=site.place._replace(key=f"{site.place.key}/idiom/at"))
        order = self._order(positions, vector.lanes, vector.lanes)
        base, pieces = self._any(site, "base", vector), self._pieces(site, element, vector.lanes)
        *steps, last = zip(pieces, [self.literal(index, n) for n in order], strict=True)
        for step in steps:
            base = self.simple("G_INSERT_VECTOR_ELT", vector, use(base), *map(use, step))
        return base, *last

    def unpacked(self, site: Site) -> Sequence[Register]:
        """Values are packed into an integer, which is shifted so that one can be cut out."""
        part, whole = site.types[0], site.types[1]
        count, rest = divmod(whole.bits, part.bits)
        if whole.lanes or rest or count > _MOST_PARTS:
            raise Unfit
        parts = [use(self._any(site, number, part)) for number in range(count)]
        if self._pick(site, "vector", 1, 1, 0):
            vector = self.simple("G_BUILD_VECTOR", part._replace(lanes=count), *parts)
            packed = self.simple("G_BITCAST", whole, use(vector))
        else:
            packed = self.simple("G_MERGE_VALUES", whole, *parts)
        amount = self._pick(site, "part", *range(count), 1) * part.bits + self._error(site, "by")
        return [self._apply("G_LSHR", packed, amount) if amount > 0 else packed]

    def clamped(self, site: Site) -> Sequence[Register]:
        """A value is brought into the range of the narrower type that it is then cut to."""
        is_signed = bool(self._pick(site, "signed", 0, 1))
        low, high = limits(site.types[0].bits, is_signed)
        least = "G_SMIN" if is_signed else self._choose(site, "least", G_SMIN=1, G_UMIN=1)
        steps = [
            ("G_SMAX", low + self._error(site, "low")),
            (least, high + self._error(site, "up")),
        ]
        value = self._any(site, "value", site.types[1])
        for opcode, bound in steps[:: self._pick(site, "swap", 1, -1)]:
            value = self._apply(opcode, value, bound)
        return [value]

    def _error(self, site: Site, name: str) -> int:
        return self._usually(site, name, 0, 0, 0, 1, -1)

    def negated(self, site: Site) -> Sequence[Register]:
        """The instruction is a negation or a complement."""
        type, is_complement = site.types[0], site.place.user == "G_XOR"
        operands = self.literal(type, -is_complement), self._any(site, "value", type)
        return operands[::-1] if is_complement else operands

    def opposed(self, site: Site) -> Sequence[Register]:
        """One operand is the negation, the complement or a neighbour of the other."""
        value = self._any(site, "value", site.types[0])
        match self._choose(site, "how", negation=3, complement=2, neighbour=1):
            case "negation":
                other = self._apply("G_SUB", 0, value)
            case "complement":
                other = self._apply("G_XOR", value, -1)
            case _:
                other = self._apply("G_ADD", value, self._pick(site, "step", 1, -1))
        return self._either_way(site, value, other)

    def funnelled(self, site: Site) -> Sequence[Register]:
        """Two shifts go opposite ways, by amounts that add up to the width."""
        type = site.types[0]
        values = [self._any(site, name, type) for name in self._sources(site)]
        total = type.bits + self._error(site, "total")
        amounts: list[Register | int]
        if self._pick(site, "variable", 0, 1):
            amount = self.writer.input(type)
            amounts = [amount, self._apply("G_SUB", total, amount)]
        else:
            amounts = [by := self._pick(site, "by", *range(type.bits)), total - by]
        up, down = amounts[:: self._pick(site, "direction", 1, -1)]
        right = self._choose(site, "right", G_LSHR=4, G_ASHR=1)
        shifts = self._apply("G_SHL", values[0], up), self._apply(right, values[-1], down)
        return self._either_way(site, *shifts)

    def masked(self, site: Site) -> Sequence[Register]:
        """The low bits of a value are kept: as many as a narrower type has, or any number."""
        type = site.types[0]
        any_width = self._pick(site, "any", *range(1, type.bits + 1))
        width = self._pick(site, "width", type.bits // 2, type.bits // 2, 8, any_width, any_width)
        return self._any(site, "value", type), self.literal(type, (1 << width) - 1)

    def blended(self, site: Site) -> Sequence[Register]:
        """A mask takes some bits from one value, and its complement takes the rest from another."""
        type = site.types[0]
        bits = self.draws.bits(f"{site.place.key}/idiom/constant/mask", type.bits)
        masks: list[Register | int] = [bits, ~bits + self._error(site, "rest")]
        if self._pick(site, "variable", 0, 0, 1):
            masks = [mask := self.writer.input(type), self._apply("G_XOR", mask, -1)]
        return [self._apply("G_AND", self._any(site, n, type), masks[n]) for n in range(2)]

    def shuffled_alone(self, site: Site) -> Sequence[Register]:
        """A shuffle has one source, and its other operand is undefined."""
        type = site.types[1]
        return self._any(site, "value", type), self.simple("G_IMPLICIT_DEF", type)

    def reduced(self, site: Site) -> Sequence[Register]:
        """A vector is combined with its own lanes, moved down, and the first lane is taken."""
        type, key = site.types[1], f"{site.place.key}/idiom"
        fitting = ["G_FADD", "G_FMUL"] * bool(format_for(type))
        fitting += ["G_ADD", "G_OR", "G_UMAX"] * (not type.is_float)
        opcode = self.draws.pick(f"{key}/opcode", fitting)
        value, undefined = self._any(site, "value", type), self.simple("G_IMPLICIT_DEF", type)
        for step in (2, 1)[-self._pick(site, "steps", 1, 1, 2) :]:
            lanes = tuple((n + step) % type.lanes if n < step else None for n in range(type.lanes))
            operands = use(value), use(undefined), mir.ShuffleMask(lanes)
            moved = self.simple("G_SHUFFLE_VECTOR", type, *operands)
            value = self._apply(opcode, *self._either_way(site, value, moved))
        return value, self.literal(site.types[2], self._usually(site, "lane", 0, 1))

    def gathered(self, site: Site) -> Sequence[Register]:
        """Neighbours in memory are loaded one by one, and each is shifted into its place."""
        type, count = site.types[0], self._pick(site, "count", 2, 2, 4)
        if type.lanes or type.bits % (8 * count):
            raise Unfit
        size, base = type.bits // 8 // count, self.writer.input(self.vocabulary.layout.pointer())
        memory = (mir.MemoryOperand("load", type._replace(bits=8 * size), attributes=("align 1",)),)
        opcode, parts = self._choose(site, "load", G_ZEXTLOAD=6, G_SEXTLOAD=1), []
        for position, number in enumerate(self._order(site, count, count)):
            address, part = self.offset(base, number * size), self.writer.result(type)
            load = Instruction((part,), opcode, (use(address),), memory=memory)
            self.write(f"{site.place.key}/idiom/{position}", load)
            parts.append(self._apply("G_SHL", part, 8 * size * position) if position else part)
        while len(parts) > 2:
            parts[:2] = [self._apply(site.place.user, *parts[:2])]
        return parts

    def compared(self, site: Site) -> Sequence[Register]:
        """A select chooses between the two values that its condition compares."""
        type, condition = site.types[0], site.types[1]
        if condition.lanes != type.lanes:
            raise Unfit
        is_float = type.is_float or bool(format_for(type) and self._pick(site, "floats", 0, 1))
        site = site._replace(place=site.place._replace(is_float=is_float))
        key, opcode = f"{site.place.key}/idiom/test", "G_FCMP" if is_float else "G_ICMP"
        bound = self.constant if self._pick(site, "bound", 0, 1) else self.register
        arms = self._any(site, "left", type), bound(site.place._replace(key=f"{key}/right"), type)
        operands = self.predicate(f"{key}/constant", is_float), use(arms[0]), use(arms[1])
        result = self.writer.result(condition)
        self.writer.add(
            Instruction((result,), opcode, operands, self.flags(key, opcode, None, True))
        )
        return result, *self._either_way(site, *arms)


class _Idiom(NamedTuple):
    make: Callable[[Idioms, Site], Sequence[Register]]
    users: tuple[str, ...]
    """The opcodes whose operands the idiom makes."""
    marks: tuple[str, ...] = ()
    """The idiom is drawn more often for a rule that mentions one of these opcodes."""


_ASSEMBLERS = tuple(
    opcode
    for opcode, row in OPCODES.items()
    if "..." in row.signature.partition("=")[2]
    if any(each.relation in (TWO_PARTS, LANE_EACH) for each in row.meaningful)
)
_ARITHMETIC = tuple(
    opcode
    for opcode, row in OPCODES.items()
    if [port[:2] for port in row.ports] == [(Role.INT, 0)] * 3 and Trait.DIVIDES not in row.traits
)
_JOINS = generic("OR ADD XOR")
_IDIOMS = (
    _Idiom(Idioms.reassembled, _ASSEMBLERS),
    _Idiom(Idioms.inserted, generic("INSERT_VECTOR_ELT")),
    _Idiom(Idioms.unpacked, generic("TRUNC"), generic("LSHR BUILD_VECTOR MERGE_VALUES BITCAST")),
    _Idiom(Idioms.clamped, generic("TRUNC"), generic("SMIN SMAX UMIN")),
    _Idiom(Idioms.negated, generic("SUB XOR"), generic("FNEG")),
    _Idiom(Idioms.opposed, _ARITHMETIC, generic("SUB XOR")),
    _Idiom(Idioms.funnelled, _JOINS, generic("SHL LSHR FSHL FSHR ROTL ROTR")),
    _Idiom(Idioms.masked, generic("AND"), generic("LSHR TRUNC ZEXT ADD LOAD")),
    _Idiom(Idioms.gathered, _JOINS, generic("LOAD ZEXTLOAD BSWAP")),
    _Idiom(Idioms.blended, _JOINS, generic("AND")),
    _Idiom(Idioms.shuffled_alone, generic("SHUFFLE_VECTOR")),
    _Idiom(Idioms.reduced, generic("EXTRACT_VECTOR_ELT"), generic("SHUFFLE_VECTOR")),
    _Idiom(Idioms.compared, generic("SELECT")),
)
