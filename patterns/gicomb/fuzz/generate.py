"""Makes valid MIR in the shape of a rule's match, with idioms and trees where that says nothing.

The shape is the graph that the lints sketch from a candidate's checks.
"""

from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

import attrs

from gicomb.fuzz import opcodes
from gicomb.fuzz.banks import with_banks
from gicomb.fuzz.draws import Draws, Unfit
from gicomb.fuzz.hints import Hints
from gicomb.fuzz.idioms import Site
from gicomb.fuzz.leaves import Place, limit_of
from gicomb.fuzz.opcodes import GROWABLE, Vocabulary
from gicomb.fuzz.palette import Style
from gicomb.fuzz.plans import AIMS, Plans
from gicomb.fuzz.shapes import Shape, draw_shape
from gicomb.matcher.candidate import Candidate
from gicomb.mir import operands as mir
from gicomb.mir.builder import use
from gicomb.mir.function import Function, Instruction
from gicomb.mir.intrinsics import llvm_name
from gicomb.mir.operands import Register
from gicomb.rules.operands import FloatLiteral
from gicomb.simulate.graph import SOME_CONSTANT, Conflict, Node, Value
from gicomb.target import instructions as target
from gicomb.target.instructions import REGISTER_KINDS, Slot, SlotKind
from gicomb.target.llt import LLT
from gicomb.target.releases import name_in
from gicomb.target.rows import Role, Trait

_ATTEMPTS = 60
_USERS = GROWABLE - {"G_PHI"} | {"G_STORE"}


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
            shape = draw_shape(candidate, draws)
            function = _Generator(shape, vocabulary, hints, draws, style).function(name)
            return Generated(_spelt_for(vocabulary.release, function), draws.made)
        except (Conflict, Unfit):
            if not draws.made:
                break
            kept = {key: value for key, value in kept.items() if random.random() < 0.8}
            # A planned input fails more often, and would be rare if each attempt drew this anew.
            kept |= {key: value for key, value in draws.made.items() if key == AIMS}
    return None


def _spelt_for(release: int, function: Function) -> Function:
    """Gives each opcode the name that a release has for it. The prelude's name may be older."""
    for block in function.blocks:
        for position, instruction in enumerate(block.instructions):
            if (name := name_in(release, instruction.opcode)) and name != instruction.opcode:
                block.instructions[position] = attrs.evolve(instruction, opcode=name)
    return function


class _Generator(Plans):
    def __init__(
        self, shape: Shape, vocabulary: Vocabulary, hints: Hints, draws: Draws, style: Style
    ) -> None:
        super().__init__(shape, vocabulary, hints, draws, style)
        self.style, self.nodes = style, shape.nodes
        self.operands: dict[Value, mir.Operand] = {}
        """What has been written so far for the graph's values."""
        self.made: dict[str, tuple[Instruction, dict[int, LLT]]] = {}

    def function(self, name: str) -> Function:
        draws, writer = self.draws, self.writer
        depth = draws.pick("depth", (0, 0, 1, 1, 2) if len(self.nodes) > 1 else (1, 1, 2, 2, 3))
        depth = max(depth, 2) if self.is_focused and len(self.nodes) == 1 else depth
        root = self._matched("root", self.nodes[-1], depth)
        results = list(root.defs)
        if unused := [self.operands.get(value) for value in self.unused]:
            results = [each for each in results if each not in unused]
        elif len(results) > 1 and draws.chance("dead", 0.3):
            del results[draws.pick("alive", (1, 1, 0)) :]
            results = results or [root.defs[-1]]
        # A rule whose root reads no register has little to look at but its users.
        match draws.weighted("company", {"none": 12, "user": 3 if root.read else 24, "twin": 2}):
            case "user" if root.defs and (user := self._user(root.defs[0])):
                results[:1] = user.defs
            case "twin" if root.defs and not root.is_phi:
                for number in range(draws.between("twins", 1, 3)):
                    results += self._twin(f"twin{number}", root)
        if draws.chance("shared", 0.15):
            results.append(draws.pick("shared/which", writer.values))
        function = writer.finish(name, [*results, *self.observed], "legalized" in self.style)
        return with_banks(function, self.vocabulary.banks) if self.style == "selected" else function

    def _user(self, value: Register) -> Instruction | None:
        """Adds a user of the root, which some rules look at."""
        assert value.type
        opcode = self.draws.pick("user/opcode", self.hints.opcodes + opcodes.FAMILIES[3])
        if value.type.address_space is not None and self.draws.chance("user/offset", 0.5):
            opcode = "G_PTR_ADD"
        instruction = self.vocabulary.instructions.get(opcode)
        if not instruction or opcode not in _USERS or not instruction.uses:
            return None
        slot = instruction.uses[0]
        if slot.kind is not SlotKind.REGISTER or slot.type_index is None:
            return None
        known = {slot.type_index: value.type}
        try:
            return self.instruction("user", instruction, 0, known, first=value)
        except Unfit:
            return None

    def _twin(self, key: str, root: Instruction) -> tuple[Register, ...]:
        """Adds an instruction like the root, perhaps with another first operand.

        Some rules look for one, such as a remainder beside a quotient.
        """
        opcode = self.relative(f"{key}/opcode", root.opcode)
        operands = [*root.operands]
        if self.draws.chance(f"{key}/other", 0.4):
            opcode, types = root.opcode, {value.name: value.type for value in self.writer.values}
            if len(root.read) > 1 and (type := types[root.read[0].name]):
                operands[operands.index(root.read[0])] = use(self.writer.input(type))
        defs = tuple(self.writer.result(r.type) for r in root.defs if r.type)
        flags = root.flags if opcode == root.opcode else ()
        self.writer.add(Instruction(defs, opcode, tuple(operands), flags, memory=root.memory))
        return defs

    def _matched(self, key: str, node: Node, depth: int, limit: int | None = None) -> Instruction:
        """Writes an instruction that the rule matches, at the types that are settled so far."""
        assert node.instruction
        if sources := self.hints.makers.get(node.opcode):
            source = self.vocabulary.instructions[self.draws.pick(f"{key}/maker", sources)]
            if not node.defs or not source.defs:
                raise Unfit
            type = self.settled(node[0])
            return self.instruction(key, source, depth, {0: type} if type else {})
        known = self.settled_types(key, node)
        return self.instruction(key, node.instruction, depth, known, node=node, limit=limit)

    def instruction(
        self,
        key: str,
        instruction: target.Instruction,
        depth: int,
        known: dict[int, LLT],
        *,
        node: Node | None = None,
        first: Register | None = None,
        on_floats: bool = False,
        limit: int | None = None,
    ) -> Instruction:
        """`node` is the part of the rule's match that the instruction stands for, if any.

        If the instruction is a constant, `limit` is the bound that its user wants it below.
        """
        opcode, row = instruction.opcode, instruction.row
        count = instruction.repeats(len(node)) if node and node.most == len(node) else None
        types = self.palette.complete(key, instruction, known, count, any_kind=bool(node))
        if opcode in ("G_BR", "G_BRCOND", "G_PHI"):
            tested = node[0] if node and opcode == "G_BRCOND" else Value()
            return self._control(key, opcode, types, depth, tested)
        if any(port.role is Role.UNKNOWN for port in row.ports):
            raise Unfit
        self.grown += [opcode] * (Trait.CONSTANT not in row.traits)

        slots = instruction.slots(instruction.arity + (count or _repeats(instruction, types)) - 1)
        def_count = instruction.def_count(len(slots))
        values = _spread(node, len(slots)) if node else [Value() for _ in slots]
        for slot, value in zip(slots, values, strict=True):
            if slot.type_index is not None:
                self.types.setdefault(value.type, types[slot.type_index])
        uses, roles = values[def_count:], {*row.roles.values()}
        if not first and not on_floats and Role.FLOAT not in roles and self._are_free(uses):
            site = Site(Place(key, max(depth - 1, 0), opcode), types, len(uses))
            odds = 0.55 if self.is_focused else 0.25 if node else 0.1
            self.operands.update(zip(uses, self.idiom(site, odds), strict=False))
        self.widths.update(dict.fromkeys(type.bits for type in types.values()))
        operands: list[mir.Operand] = []
        for number, slot in list(enumerate(slots))[def_count:]:
            role = row.roles.get(slot.type_index)
            place = Place(
                f"{key}/{number}",
                depth,
                opcode,
                role is Role.FLOAT
                or (on_floats and Trait.MOVES in row.traits and slot.type_index == 0),
                limit if Trait.CONSTANT in row.traits else limit_of(role, types),
                number == def_count and len(slots) > def_count + 1 and not instruction.extra,
            )
            if operands and isinstance(operands[-1], Register):
                place = place._replace(sibling=self.made.get(operands[-1].name))
            if first and slot.kind is SlotKind.REGISTER:
                operands.append(use(first))
                first = None
            else:
                operands.append(self._operand(place, slot, types, values[number]))
        if instruction.intrinsic:
            operands.insert(0, mir.Intrinsic(llvm_name(instruction.record)))

        results = zip(values, slots[:def_count], strict=False)
        defs = tuple(self.writer.result(self._type(key, s, types, v)) for v, s in results)
        self.operands.update(zip(values, defs, strict=False))
        flags = self.flags(key, opcode, node, on_floats)
        made = Instruction(defs, opcode, tuple(operands), flags)
        made.memory = self.memory(key, opcode, types)
        self.write(key, made)
        self.made.update((register.name, (made, types)) for register in defs[:1])
        return made

    def _are_free(self, values: Sequence[Value]) -> bool:
        """Whether the rule's match asks nothing of these operands, beyond their types."""
        is_asked = any(v.source or v.literal is not None or v in self.operands for v in values)
        is_asked = is_asked or any(map(self.is_planned, values))
        return not is_asked and len({*values}) == len(values)

    def _type(self, key: str, slot: Slot, types: Mapping[int, LLT], value: Value) -> LLT:
        if slot.type_index is not None:
            return types[slot.type_index]
        pointer = self.vocabulary.layout.pointer()
        default = pointer if slot.shapes == pointer.shape else self.palette.any(key)
        return slot.type or self.settled(value) or default

    def _operand(
        self, place: Place, slot: Slot, types: Mapping[int, LLT], value: Value
    ) -> mir.Operand:
        """Gives a use. A value that the rule names twice is made only the first time."""
        type = self._type(place.key, slot, types, value)
        is_untyped = slot.kind is SlotKind.ANY and slot.type_index is None
        if value in self.operands:
            pass
        elif value.source:
            self.types.setdefault(value.type, type)
            made = self._matched(place.key, value.source, place.depth, place.limit)
            self.operands.setdefault(value, made.defs[0])
        elif self.is_planned(value) and (value.literal is None or value in self.plan):
            self.operands[value] = self.planned(place, slot.kind, type, value)
        elif slot.kind not in REGISTER_KINDS or (is_untyped and value.literal == 0):
            self.operands[value] = self.immediate(place, slot.kind, types, value)
        elif isinstance(value.literal, int | FloatLiteral):
            self.operands[value] = self.literal(type, value.literal)
        elif value.literal is SOME_CONSTANT:
            place = place._replace(is_float=False, is_uneven=value in self.shape.uneven)
            self.operands[value] = self.constant(place, type)
        else:
            self.operands[value] = self.register(place, type)
        found = self.operands[value]
        if not isinstance(found, Register):
            if slot.kind is SlotKind.REGISTER:
                raise Unfit
            return found
        has_type = is_untyped or (found.type == type and type.shape & value.type.shapes)
        if slot.kind not in REGISTER_KINDS or not has_type:
            raise Unfit
        return use(found)

    def _control(
        self, key: str, opcode: str, types: Mapping[int, LLT], depth: int, tested: Value
    ) -> Instruction:
        def value(number: int, type: LLT, wanted: Value) -> Register:
            slot = Slot("value", SlotKind.REGISTER, 0)
            found = self._operand(Place(f"{key}/{number}", depth, opcode), slot, {0: type}, wanted)
            assert isinstance(found, Register)
            return found

        values = [value(n, types[0], Value()) for n in (1, 2)] if opcode == "G_PHI" else []
        test, body = self.writer.branch(
            value(0, self.vocabulary.integer(1), tested), returns=not values
        )
        if not values:
            return Instruction((), opcode)
        result = self.writer.result(types[0])
        self.writer.add(phi := Instruction((result,), opcode, (values[0], test, values[1], body)))
        return phi


def _repeats(instruction: target.Instruction, types: Mapping[int, LLT]) -> int:
    """How often the repeating operand occurs; 1 for an opcode that has none."""
    if not instruction.extra or instruction.extra.type_index is None:
        return 1
    whole, part = (types[1], types[0]) if instruction.variadic_defs else (types[0], types[1])
    return whole.lanes if whole.lanes and not part.lanes else whole.size // part.size


def _spread(node: Node, count: int) -> list[Value]:
    """Lists that many operands of a node, less an intrinsic's ID. A pack gets new values."""
    values = [value for value in node if not isinstance(value.literal, str)]
    more = count - len(values)
    if more < 0 or len(node) + more > (node.most or count + 1):
        raise Unfit
    end = node.defs if node.instruction and node.instruction.variadic_defs else len(values)
    return [*values[:end], *(Value() for _ in range(more)), *values[end:]]
