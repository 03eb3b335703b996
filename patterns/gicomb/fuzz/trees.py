"""Grows random trees of instructions, where a rule's pattern names only a register."""

from abc import abstractmethod

from gicomb.fuzz import opcodes
from gicomb.fuzz.draws import Draws, Unfit
from gicomb.fuzz.hints import Hints
from gicomb.fuzz.idioms import Idioms
from gicomb.fuzz.leaves import Place
from gicomb.fuzz.opcodes import GROWABLE, Vocabulary
from gicomb.mir.function import Instruction
from gicomb.mir.operands import Register
from gicomb.target import instructions as target
from gicomb.target.llt import LLT
from gicomb.target.rows import Role, Trait

_MAX_VALUES = 60


class Trees(Idioms):
    def __init__(self, vocabulary: Vocabulary, hints: Hints, draws: Draws) -> None:
        super().__init__(vocabulary, hints, draws)
        self.grown: list[str] = []
        """The opcodes so far, apart from those of constants."""
        self.appetite = draws.pick("appetite", (0.3, 1, 1, 3))
        """How much this input favours constants. Some rules want many, and some none."""
        self.is_focused = draws.chance("focus", 0.4)
        """Whether this input tries to hold each opcode that the rule mentions, once."""

    @abstractmethod
    def instruction(
        self,
        key: str,
        instruction: target.Instruction,
        depth: int,
        known: dict[int, LLT],
        *,
        first: Register | None = None,
        on_floats: bool = False,
    ) -> Instruction:
        """Writes an instruction after its operands. `first` is its first use, if that is given."""

    def _awaited(self, place: Place) -> tuple[str, ...]:
        """Lists the opcodes that a focused input still lacks, or leaves them to a later operand."""
        if not self.is_focused or not self.draws.chance(f"{place.key}/eager", 0.6):
            return ()
        fitting = opcodes.FLOAT_TREE if place.is_float else GROWABLE
        return tuple(n for n in self.hints.opcodes if n in fitting and n not in self.grown)

    def register(self, place: Place, type: LLT) -> Register:
        """Makes what stands where a pattern names only a register."""
        draws, key = self.draws, place.key
        place = place._replace(is_float=place.is_float or type.is_float)
        same = [value for value in self.writer.values if value.type == type]
        grows = place.depth > 0 and len(self.writer.values) < _MAX_VALUES
        is_eager = bool(self._awaited(place))
        ways = {
            "input": 2.5,
            "again": (1 if self.is_focused else 3) * bool(same),
            "constant": self.appetite * (12 if place.limit else 0.8 if place.is_first else 3),
            "tree": grows * (2 if place.limit else 30 if is_eager else 9 if place.is_first else 5),
            "mirror": 8 * bool(place.sibling and place.sibling[0].defs[0].type == type),
            "undef": 2 if "G_IMPLICIT_DEF" in self.hints.opcodes else 0.15,
        }
        match draws.weighted(f"{key}/way", ways):
            case "again":
                return draws.pick(f"{key}/again", same + [v for v in same if "in" in v.name] * 2)
            case "constant":
                return self.constant(place, type)
            case "undef":
                return self.simple("G_IMPLICIT_DEF", type)
            case "mirror" if like := self._mirror(place):
                return like
            case "tree" if tree := self._tree(place, type):
                return tree
        return self.writer.input(type)

    def _mirror(self, place: Place) -> Register | None:
        """Makes an operand like the previous one, often from the same value, as many rules want."""
        assert place.sibling
        draws, key, (sibling, types) = self.draws, f"{place.key}/mirror", place.sibling
        opcode = draws.pick(key, [sibling.opcode, self.relative(f"{key}/opcode", sibling.opcode)])
        if opcode not in GROWABLE or not sibling.read:
            return None
        first = sibling.read[0] if draws.chance(f"{key}/same", 0.6) else None
        instruction = self.vocabulary.instructions[opcode]
        try:
            return self.instruction(place.key, instruction, 0, types, first=first).defs[0]
        except Unfit:
            return None

    def relative(self, key: str, opcode: str) -> str:
        """Draws an opcode of the same family that takes the same operands."""
        known = self.vocabulary.instructions
        like = [name for name in opcodes.relatives(opcode) if name in known]
        like = [name for name in like if _same_signature(known[name], known[opcode])]
        return self.draws.pick(key, like or [opcode])

    def _tree(self, place: Place, type: LLT) -> Register | None:
        """Grows a random tree. An opcode that does not fit may leave harmless dead instructions."""
        sources = {
            self.hints.opcodes: 6,
            opcodes.relatives(place.user): 1.5,
            tuple(self.grown): 1.5,
            opcodes.FLOAT_TREE if place.is_float else opcodes.ANY_TREE: 3,
        }
        if type.element.plain == LLT(1):
            sources[("G_ICMP", "G_ICMP", "G_FCMP")] = 8
        if type.lanes:
            sources[opcodes.relatives("G_BUILD_VECTOR")] = 2
        sources[self._awaited(place)] = 60
        sources.pop((), None)
        for attempt in range(6):
            key = f"{place.key}/try{attempt}"
            opcode = self.draws.pick(f"{key}/opcode", self.draws.weighted(key, sources))
            instruction = self.vocabulary.instructions.get(opcode)
            if not instruction or not instruction.defs or opcode not in GROWABLE:
                continue
            if instruction.row.roles[0] is Role.FLOAT and not place.is_float and attempt < 3:
                continue
            result = len(instruction.defs) - 1 if type.bits == 1 else 0
            known = {instruction.defs[result].type_index or 0: type}
            try:
                made = self.instruction(
                    place.key, instruction, place.depth - 1, known, on_floats=place.is_float
                )
            except Unfit:
                continue
            return self.draws.pick(f"{key}/result", [r for r in made.defs if r.type == type])
        return None


def _same_signature(a: target.Instruction, b: target.Instruction) -> bool:
    slots = [[slot[1:] for slot in each.defs + each.uses] for each in (a, b)]
    same_types = a.row.required == b.row.required and a.row.roles == b.row.roles
    return slots[0] == slots[1] and same_types and Trait.LOAD not in a.row.traits
