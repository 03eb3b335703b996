"""Makes valid MIR in the shape of a rule's match, with random trees where that says nothing."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

from gicomb.fuzz import opcodes
from gicomb.fuzz.draws import Draws, Unfit
from gicomb.fuzz.hints import Hints
from gicomb.fuzz.leaves import Place
from gicomb.fuzz.opcodes import GROWABLE, Vocabulary
from gicomb.fuzz.palette import Palette, Style
from gicomb.fuzz.trees import Trees
from gicomb.matcher.candidate import Candidate, Matched, Placed
from gicomb.matcher.checks import TypeIs
from gicomb.matcher.values import ROOT, Pack
from gicomb.mir import operands as mir
from gicomb.mir.builder import use
from gicomb.mir.function import Function, Instruction
from gicomb.mir.intrinsics import llvm_name
from gicomb.mir.operands import Register
from gicomb.rules.operands import ValueType
from gicomb.target import instructions as target
from gicomb.target.instructions import Slot, SlotKind
from gicomb.target.llt import LLT
from gicomb.target.rows import Role, Trait

_ATTEMPTS = 60


class Generated(NamedTuple):
    function: Function
    choices: Mapping[str, float]
    """The random choices, from which `generate` makes the same function again."""


def generate(
    name: str,
    candidate: Candidate,
    vocabulary: Vocabulary,
    hints: Hints,
    random: Random,
    kept: Mapping[str, float],
    style: Style = "any",
) -> Generated | None:
    """Makes one input for a candidate, or gives None if no choice of types seems to fit it."""
    for _ in range(_ATTEMPTS):
        draws = Draws(random, kept)
        try:
            function = _Generator(candidate, vocabulary, hints, draws, style).function(name)
            return Generated(function, draws.made)
        except Unfit:
            kept = {key: value for key, value in kept.items() if random.random() < 0.8}
    return None


class _Generator(Trees):
    def __init__(
        self, candidate: Candidate, vocabulary: Vocabulary, hints: Hints, draws: Draws, style: Style
    ) -> None:
        super().__init__(vocabulary, hints, draws)
        self.candidate = candidate
        self.legalized = style == "legalized"
        asked = [check.type for check in candidate.checks if isinstance(check, TypeIs)]
        for matched in candidate.matched.values():
            if matched.pattern.instruction.opcode.startswith("G_BUILD_VECTOR"):
                lanes = len(matched.operands) - 1
                asked += [LLT(bits, lanes) for bits in (8, 16, 32) if lanes > 2]
        self.palette = Palette(draws, vocabulary, asked, style)
        self.named: dict[str, list[mir.Operand]] = {}
        self.definers = {
            placed.written.name: matched
            for matched in candidate.matched.values()
            for placed in matched.operands
            if placed.written.is_def
        }

    def function(self, name: str) -> Function:
        draws, writer = self.draws, self.writer
        matched = self.candidate.matched.get(ROOT)
        depth = draws.pick("depth", (0, 0, 1, 1, 2) if len(self.definers) > 1 else (1, 1, 2, 2, 3))
        root = self.instruction("root", self.candidate.root, depth, matched=matched)
        results = list(root.defs)
        if len(results) > 1 and draws.chance("dead", 0.3):
            del results[draws.pick("alive", (1, 1, 0)) :]
            results = results or [root.defs[-1]]
        match draws.weighted("company", {"none": 12, "user": 3, "twin": 2}):
            case "user" if root.defs:
                results[:1] = self._user(root.defs[0]) or results[:1]
            case "twin" if root.defs and not root.is_phi:
                results += self._twin(root)
        if draws.chance("shared", 0.15):
            results.append(draws.pick("shared/which", writer.values))
        return writer.finish(name, results, self.legalized)

    def _user(self, value: Register) -> tuple[Register, ...]:
        """Adds a user of the root, which some rules look at."""
        assert value.type
        opcode = self.draws.pick("user/opcode", self.hints.opcodes + opcodes.FAMILIES[3])
        instruction = self.vocabulary.instructions.get(opcode)
        if not instruction or opcode not in GROWABLE - {"G_PHI"} or not instruction.uses:
            return ()
        slot = instruction.uses[0]
        if slot.kind is not SlotKind.REGISTER or slot.type_index is None:
            return ()
        known = {slot.type_index: value.type}
        try:
            return self.instruction("user", instruction, 0, known, first=value).defs
        except Unfit:
            return ()

    def _twin(self, root: Instruction) -> tuple[Register, ...]:
        """Adds an instruction like the root. Some rules look for one, such as a remainder."""
        opcode = self.relative("twin/opcode", root.opcode)
        defs = tuple(self.writer.result(r.type) for r in root.defs if r.type)
        flags = root.flags if opcode == root.opcode else ()
        self.writer.add(Instruction(defs, opcode, root.operands, flags, memory=root.memory))
        return defs

    def instruction(
        self,
        key: str,
        instruction: target.Instruction,
        depth: int,
        known: Mapping[int, LLT] | None = None,
        *,
        matched: Matched | None = None,
        first: Register | None = None,
        on_floats: bool = False,
    ) -> Instruction:
        opcode, row = instruction.opcode, instruction.row
        written = matched.operands if matched else []
        is_open = not matched or any(isinstance(placed.place, Pack) for placed in written)
        count = None if is_open else instruction.repeats(len(written))
        types = {**self._asked_types(written), **(known or {})}
        types = self.palette.complete(key, instruction, types, count)
        if opcode in ("G_BR", "G_BRCOND", "G_PHI"):
            return self._control(key, opcode, types, depth, written)
        if any(port.role is Role.UNKNOWN for port in row.ports):
            raise Unfit
        self.grown += [opcode] * (Trait.CONSTANT not in row.traits)

        slots = instruction.slots(instruction.arity + (count or _repeats(instruction, types)) - 1)
        def_count = instruction.def_count(len(slots))
        placed = _spread(written, len(slots))
        operands: list[mir.Operand] = []
        for number, slot in list(enumerate(slots))[def_count:]:
            role = row.roles.get(slot.type_index)
            place = Place(
                f"{key}/{number}",
                depth,
                opcode,
                role is Role.FLOAT
                or (on_floats and Trait.MOVES in row.traits and slot.type_index == 0),
                _limit(role, types),
                number == def_count and len(slots) > def_count + 1 and not instruction.extra,
            )
            if operands and isinstance(operands[-1], Register):
                place = place._replace(sibling=self.made.get(operands[-1].name))
            if first and slot.kind is SlotKind.REGISTER:
                operands.append(use(first))
                first = None
            else:
                operands.append(self._operand(place, slot, types, placed[number]))
        if instruction.intrinsic:
            operands.insert(0, mir.Intrinsic(llvm_name(instruction.record)))

        defs = tuple(self.writer.result(self._type(key, s, types)) for s in slots[:def_count])
        for register, each in zip(defs, placed, strict=False):
            if each and each.written.name:
                self.named.setdefault(each.written.name, []).append(register)
        flags = self.flags(key, opcode, matched, on_floats)
        made = Instruction(defs, opcode, tuple(operands), flags)
        made.memory = self.memory(key, opcode, types)
        self.writer.add(made)
        self.made.update((register.name, (made, types)) for register in defs[:1])
        return made

    def _asked_types(self, written: Sequence[Placed]) -> dict[int, LLT]:
        types: dict[int, LLT] = {}
        for operand, slot, _ in written:
            annotations = self.candidate.alternative.annotations.get(operand.name or "", [])
            asked = [t.llt for t in (operand.type, *annotations) if isinstance(t, ValueType)]
            bound = self.named.get(operand.name or "", ())
            asked += [r.type for r in bound if isinstance(r, Register) and r.type]
            if asked and slot.type_index is not None:
                types[slot.type_index] = asked[0]
        return types

    def _type(self, key: str, slot: Slot, types: Mapping[int, LLT]) -> LLT:
        if slot.type_index is not None:
            return types[slot.type_index]
        if slot.type:
            return slot.type
        pointer = self.vocabulary.layout.pointer()
        return pointer if slot.shapes == pointer.shape else self.palette.any(key)

    def _operand(
        self, place: Place, slot: Slot, types: Mapping[int, LLT], placed: Placed | None
    ) -> mir.Operand:
        name = placed.written.name if placed and not isinstance(placed.place, Pack) else None
        literal = placed.written.value if placed else None
        untyped = slot.kind is SlotKind.ANY and slot.type_index is None
        type = self._type(place.key, slot, types)
        if placed and slot.type_index is None and isinstance(placed.written.type, ValueType):
            type = placed.written.type.llt

        definer = self.definers.get(placed.written.name) if placed and placed.written.name else None
        if placed and definer and placed.written.name not in self.named:
            [own, *_] = (p.slot for p in definer.operands if p.written.name == placed.written.name)
            known = {} if own.type_index is None else {own.type_index: type}
            nested = definer.pattern.instruction
            self.instruction(place.key, nested, place.depth, known, matched=definer)
        if name in self.named:
            assert name
            found = self.named[name][0]
            if isinstance(found, Register) != (slot.kind in (SlotKind.REGISTER, SlotKind.ANY)):
                raise Unfit
        elif slot.kind in (SlotKind.REGISTER, SlotKind.ANY) and not (untyped and literal == 0):
            found = self.register(place, type, literal)
        else:
            found = self.immediate(place, slot.kind, types, literal)
        if name:
            self.named.setdefault(name, [found])
        if not isinstance(found, Register):
            return found
        if found.type != type and not untyped:
            raise Unfit
        return use(found)

    def _control(
        self, key: str, opcode: str, types: Mapping[int, LLT], depth: int, written: Sequence[Placed]
    ) -> Instruction:
        def value(number: int, type: LLT, placed: Placed | None = None) -> Register:
            slot = Slot("value", SlotKind.REGISTER, 0)
            found = self._operand(Place(f"{key}/{number}", depth, opcode), slot, {0: type}, placed)
            assert isinstance(found, Register)
            return found

        values = [value(n, types[0]) for n in (1, 2)] if opcode == "G_PHI" else []
        condition = value(0, LLT(1), written[0] if written and opcode == "G_BRCOND" else None)
        test, body = self.writer.branch(condition, returns=not values)
        if not values:
            return Instruction((), opcode)
        phi = Instruction(
            (self.writer.result(types[0]),), opcode, (values[0], test, values[1], body)
        )
        self.writer.add(phi)
        return phi


def _repeats(instruction: target.Instruction, types: Mapping[int, LLT]) -> int:
    """How often the repeating operand occurs; 1 for an opcode that has none."""
    if not instruction.extra or instruction.extra.type_index is None:
        return 1
    whole, part = (types[1], types[0]) if instruction.variadic_defs else (types[0], types[1])
    return whole.lanes if whole.lanes and not part.lanes else whole.size // part.size


def _spread(written: Sequence[Placed], count: int) -> list[Placed | None]:
    """Gives the pattern's operand for each operand of an instruction. A pack stands for several."""
    if not written:
        return [None] * count
    more = count - len(written)
    if more < 0:
        raise Unfit
    return [p for p in written for _ in range(1 + more * isinstance(p.place, Pack))]


def _limit(role: Role | None, types: Mapping[int, LLT]) -> int | None:
    if role is Role.LANE:
        return max(types[0].lanes, types[1].lanes)
    return types[0].bits if role is Role.AMOUNT else None
