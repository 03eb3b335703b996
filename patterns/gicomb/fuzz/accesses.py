"""Surrounds loads and stores with others, past which a rule must not move them."""

from gicomb.fuzz.leaves import Leaves
from gicomb.mir import operands as mir
from gicomb.mir.builder import use
from gicomb.mir.function import Instruction
from gicomb.mir.operands import Register
from gicomb.target.opcodes import row_of
from gicomb.target.rows import Trait


class Accesses(Leaves):
    def write(self, key: str, made: Instruction) -> None:
        """Adds an instruction. A store after a load comes between the load and all its uses."""
        traits = row_of(made.opcode).traits
        is_access = Trait.LOAD in traits or Trait.STORE in traits
        if is_access and self.draws.chance(f"{key}/before", 0.15):
            self._neighbour(f"{key}/before", made, "store")
        self.writer.add(made)
        if is_access and self.draws.chance(f"{key}/after", 0.3):
            self._neighbour(f"{key}/after", made, "store" if Trait.LOAD in traits else "either")

    def offset(self, pointer: Register, bytes: int) -> Register:
        layout = self.vocabulary.layout
        if not bytes:
            return pointer
        offset = self.literal(self.vocabulary.integer(layout.index_bits()), bytes)
        return self.simple("G_PTR_ADD", layout.pointer(), use(pointer), use(offset))

    def _neighbour(self, key: str, access: Instruction, kind: str) -> None:
        """Accesses the same bytes, some of them, the next ones, or any that may alias them."""
        draws, type, pointer = self.draws, access.memory[0].type, access.read[-1]
        assert type
        match draws.weighted(f"{key}/where", {"same": 4, "part": 2, "next": 2, "any": 3}):
            case "part":
                at = draws.between(f"{key}/byte", 0, type.size // 8 - 1)
                type, pointer = self.vocabulary.integer(8), self.offset(pointer, at)
            case "next":
                pointer = self.offset(pointer, type.size // 8)
            case "any":
                pointer = self.writer.input(self.vocabulary.layout.pointer())
        if kind == "either" and draws.chance(f"{key}/loads", 0.4):
            load = mir.MemoryOperand("load", type, attributes=("align 1",))
            self.observed.append(value := self.writer.result(type))
            self.writer.add(Instruction((value,), "G_LOAD", (use(pointer),), memory=(load,)))
            return
        store = mir.MemoryOperand("store", type, attributes=("align 1",))
        operands = use(self.writer.input(type)), use(pointer)
        self.writer.add(Instruction((), "G_STORE", operands, memory=(store,)))
