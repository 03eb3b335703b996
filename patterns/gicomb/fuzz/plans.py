"""Plans the types and numbers of the matched instructions, and writes the operands so planned."""

from collections.abc import Mapping
from random import Random

from gicomb.fuzz.aiming import Cell, aim
from gicomb.fuzz.draws import Draws, Unfit
from gicomb.fuzz.hints import Hints
from gicomb.fuzz.leaves import Place, limit_of
from gicomb.fuzz.opcodes import Vocabulary
from gicomb.fuzz.palette import Palette, Style, format_for
from gicomb.fuzz.shapes import Shape
from gicomb.fuzz.trees import Trees
from gicomb.fuzz.trial import Known, Trial, sign_bits
from gicomb.matcher import checks as c
from gicomb.matcher.reads import parts_of, values_read
from gicomb.matcher.values import ROOT, Computed, Operand, Path, operands_in
from gicomb.mir import operands as mir
from gicomb.mir.builder import use
from gicomb.mir.operands import Register
from gicomb.rules.builtin_rows import Asks, Reads, RegisterFacts
from gicomb.rules.integers import signed, truncated
from gicomb.simulate.graph import SOME_CONSTANT, Node, Type, Value
from gicomb.target.instructions import REGISTER_KINDS, Slot, SlotKind
from gicomb.target.llt import LLT, Kind
from gicomb.target.opcodes import row_of
from gicomb.target.relations import LANE_EACH
from gicomb.target.rows import Trait

AIMS = "aims"
"""The key of the draw that says whether an input is planned to meet the rule's wishes."""
_PLANNED = 0.85
_WORD = 64


class Plans(Trees):
    def __init__(
        self, shape: Shape, vocabulary: Vocabulary, hints: Hints, draws: Draws, style: Style
    ) -> None:
        super().__init__(vocabulary, hints, draws)
        self.shape = shape
        self.types: dict[Type, LLT] = {}
        """What has been chosen so far for the graph's open types."""
        self.plan: Mapping[Value, list[int] | Known] = {}
        self.analysed: set[Value] = set()
        """The registers that the rule asks an analysis about, other than that of known bits."""
        self.unused: set[Value] = set()
        known = {v.type: v.type.llt for node in shape.nodes for v in node if v.is_register}
        asked = [type for type in known.values() if type]
        for node in shape.nodes:
            relations = (each.relation for each in row_of(node.opcode).meaningful)
            if len(node.uses) > 2 and LANE_EACH in relations:
                asked += [vocabulary.integer(bits, len(node.uses)) for bits in (8, 16, 32)]
        if any(type.kind is Kind.PPCF128 for type in asked):
            raise Unfit  # llc does not read this type.
        # A rule that tests types in its patterns does not rely on habit, as C++ may.
        splits_freely = bool(shape.wishes) and draws.chance("type/splits", 0.4)
        self.palette = Palette(draws, vocabulary, asked, style, splits_freely)
        if shape.wishes and draws.chance(AIMS, _PLANNED):
            self._make_plan()

    def settled(self, value: Value) -> LLT | None:
        return self.types.get(value.type) or value.type.llt

    def settled_types(self, key: str, node: Node) -> dict[int, LLT]:
        """Gives the type indices of a matched instruction that are no longer open."""
        assert node.instruction
        known = {
            slot.type_index: type
            for slot, value in zip(node.slots, node, strict=True)
            if slot.type_index is not None and (type := self.settled(value))
        }
        return self.palette.with_kinds(key, node.instruction, known)

    def _make_plan(self) -> None:
        self._cells: dict[Value, Cell] = {}
        self._planned_types: dict[Value, LLT] = {}
        self._accesses: dict[Path, int] = {}
        self._settle("root", ROOT, self.shape.nodes[-1])
        trial = Trial(self.shape, self._planned_types, self._accesses, self.palette.is_native)
        numbers = {trial.value(at) for wish in self.shape.wishes for at in values_read(wish)}
        masked: set[Value | None] = set()
        for part in parts_of(tuple(self.shape.wishes)):
            match part:
                case c.Condition(_, registers) if part.row.asks is Asks.KNOWN_BITS:
                    masked.update(map(trial.value, registers))
                case c.Condition(_, registers) if part.row.asks is Asks.VALUE:
                    self.analysed.update(filter(None, map(trial.value, registers)))
                case c.Condition(_, (Operand() as at,)) if _wants_no_use(part):
                    if part in self.shape.wishes and (value := self.shape.value_at(at)):
                        self.unused.add(value)
                case Computed() if part.row.reads in (Reads.KNOWN_BITS, Reads.VALUE):
                    masked.update(map(trial.value, operands_in(part)))
        cells = {
            value: cell
            for value, cell in self._cells.items()
            if value in masked or (cell.lanes and value in numbers)
        }
        aim(trial, cells, Random(self.draws.fraction("plan/constant")))
        self.plan = trial.plan

    def _settle(self, key: str, path: Path, node: Node) -> None:
        """Chooses the types of an instruction, and then of those that define its operands."""
        instruction = node.instruction
        if not instruction or node.opcode in self.hints.makers:
            return
        count = instruction.repeats(len(node)) if node.most == len(node) else None
        types = self.palette.complete(key, instruction, self.settled_types(key, node), count, True)
        for access in self.memory(key, node.opcode, types)[:1]:
            self._accesses[path] = access.type.size if access.type else 0
        for slot, value in zip(node.slots, node, strict=True):
            type = LLT(_WORD) if slot.type_index is None else types[slot.type_index]
            if slot.type_index is not None:
                self.types.setdefault(value.type, type)
                if not type.shape & value.type.shapes:
                    raise Unfit
            elif slot.kind in REGISTER_KINDS:
                continue
            self._planned_types[value] = type
            if cell := self._cell(node, slot, value, type, types):
                self._cells.setdefault(value, cell)
        for position, value in list(enumerate(node))[node.defs :]:
            if value.source:
                self._settle(f"{key}/{position}", (*path, position), value.source)

    def _cell(
        self, node: Node, slot: Slot, value: Value, type: LLT, types: Mapping[int, LLT]
    ) -> Cell | None:
        row = row_of(node.opcode)
        if value.source or value.literal not in (None, SOME_CONSTANT) or type.is_float:
            return None
        match slot.kind:
            case SlotKind.INT_CONSTANT:
                nonzero = range(1, 1 << type.bits)
                return Cell(type.bits, 1, None if Trait.CONSTANT in row.traits else nonzero)
            case SlotKind.IMMEDIATE if row.most:
                return Cell(_WORD, 1, range(row.least, max(row.least, row.most(types)) + 1))
            case SlotKind.OTHER if node.opcode == "G_SHUFFLE_VECTOR":
                return Cell(_WORD, types[0].lanes, range(-1, 2 * types[1].lanes))
            case SlotKind.REGISTER if value.literal is SOME_CONSTANT:
                # An amount that is too large gives poison, where any rewrite would be right.
                limit = limit_of(row.roles.get(slot.type_index), types)
                is_inside = limit and self.draws.chance("plan/constant/inside", 0.7)
                allowed = range(min(limit, 1 << type.bits)) if limit and is_inside else None
                return Cell(
                    type.bits, type.lanes or 1 if value in self.shape.uneven else 1, allowed
                )
            case SlotKind.REGISTER if type.address_space is None:
                return Cell(type.bits, 0)
        return None

    def is_planned(self, value: Value) -> bool:
        return value in self.plan or value in self.analysed or value in self.shape.floats

    def planned(self, place: Place, kind: SlotKind, type: LLT, value: Value) -> mir.Operand:
        """Makes an operand for which `is_planned` holds."""
        match self.plan.get(value):
            case Known() as known:
                return self._with_known_bits(place, type, known)
            case list(numbers) if kind is SlotKind.OTHER:
                entries = (signed(number, _WORD) for number in numbers)
                return mir.ShuffleMask(tuple(None if each < 0 else each for each in entries))
            case [number] if kind is SlotKind.INT_CONSTANT:
                return mir.IntConstant.of(type.bits, number)
            case [number] if kind is SlotKind.IMMEDIATE:
                return mir.Immediate(number)
            case [number]:
                return self.literal(type, number)
            case list(numbers):
                lanes = {n: use(self.literal(type.element, n)) for n in dict.fromkeys(numbers)}
                return self.simple("G_BUILD_VECTOR", type, *map(lanes.__getitem__, numbers))
        if value in self.shape.floats:
            return self.constant(
                place._replace(is_float=True, is_nan=self.shape.floats[value]), type
            )
        return self._analysable(place, type)

    def _with_known_bits(self, place: Place, type: LLT, known: Known) -> Register:
        """Masks a value. If only its top bits are known, it may be sign-extended in their place."""
        mask, draws = known.zeros | known.ones, self.draws
        if mask == truncated(-1, type.bits) and draws.chance(f"{place.key}/known/constant", 0.7):
            return self.literal(type, known.ones)
        is_tree = draws.chance(f"{place.key}/known/tree", 0.2)
        value = self.register(place, type) if is_tree else self.writer.input(type)
        signs = sign_bits(RegisterFacts(type.bits, zeros=known.zeros, ones=known.ones))
        if signs > 1 and draws.chance(f"{place.key}/known/signs", 0.15):
            kept = mir.Immediate(type.bits - signs + 1)
            return self.simple("G_SEXT_INREG", type, use(value), kept)
        if known.zeros:
            value = self._apply("G_AND", value, ~known.zeros)
        return self._apply("G_OR", value, known.ones) if known.ones else value

    def _analysable(self, place: Place, type: LLT) -> Register:
        """Makes a value of which one analysis or another can show something."""
        is_integer = type.address_space is None and not (place.is_float or type.is_float)
        ways = {"constant": 2, "frozen": 3, "any": 1, "power": 3 * is_integer}
        ways |= {"odd": 2 * is_integer, "converted": 4 * bool(place.is_float and format_for(type))}
        match self.draws.weighted(f"{place.key}/analysable", ways):
            case "constant":
                return self.constant(place, type)
            case "frozen":
                return self.simple("G_FREEZE", type, use(self.register(place, type)))
            case "power":
                opcode = self.draws.pick(f"{place.key}/analysable/opcode", ("G_SHL", "G_LSHR"))
                bit = 1 if opcode == "G_SHL" else 1 << type.bits - 1
                return self._apply(opcode, bit, self.writer.input(type))
            case "odd":
                return self._apply("G_OR", self.register(place, type), 1)
            case "converted":
                integer = self.writer.input(self.vocabulary.integer(type.bits, type.lanes))
                return self.simple("G_SITOFP", type, use(integer))
        return self.register(place, type)


def _wants_no_use(condition: c.Condition) -> bool:
    row = condition.row
    return row.asks is Asks.USES and row.holds(_WORD, RegisterFacts(_WORD, uses=0))
