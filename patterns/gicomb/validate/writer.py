"""Puts a function together, from opcodes that every target has."""

from collections.abc import Sequence

from gicomb.mir.function import Block, Function, Instruction, Successor
from gicomb.mir.operands import BlockRef, Immediate, Operand, Register
from gicomb.target.llt import LLT

INPUT, OUTPUT, RETURN = "G_VAARG", "LOCAL_ESCAPE", "PATCHABLE_RET"
"""They give and take values of any type, in no particular register, and rules leave them alone."""

LIVENESS = {"tracksRegLiveness": "tracksRegLiveness: true"}
"""With it, llc's verifier checks that each definition comes before its uses."""
_LEGALIZED = {"legalized": "legalized: true"}
_ARGUMENTS = "%arguments"


def use(register: Register) -> Register:
    return Register(register.name)


def is_scaffolding(instruction: Instruction) -> bool:
    return instruction.opcode == RETURN or any(
        register.name == _ARGUMENTS for register in (*instruction.defs, *instruction.read)
    )


class Writer:
    def __init__(self, pointer: LLT) -> None:
        self._arguments = Register(_ARGUMENTS, pointer, "_")
        self.inputs = [Instruction((self._arguments,), "G_STACKSAVE")]
        self._blocks = [Block(0)]
        self.values: list[Register] = []
        """Those that the next instruction may use."""

    def input(self, type: LLT, name: str = "") -> Register:
        """Any value of a type."""
        register = Register(name or f"%in{len(self.inputs)}", type, "_")
        self.inputs.append(Instruction((register,), INPUT, (use(self._arguments), Immediate(1))))
        self.values.append(register)
        return register

    def result(self, type: LLT) -> Register:
        self.values.append(Register(f"%v{len(self.values)}", type, "_"))
        return self.values[-1]

    def add(self, instruction: Instruction) -> None:
        self._blocks[-1].instructions.append(instruction)

    def branch(self, condition: Register, returns: bool) -> tuple[BlockRef, BlockRef]:
        """Writes an `if` whose body is empty or returns. Gives the blocks of the test and body."""
        test = self._blocks[-1]
        body, rest = Block(test.number + 1, successors=[]), Block(test.number + 2)
        self.add(Instruction((), "G_BRCOND", (use(condition), BlockRef(body.number))))
        self.add(Instruction((), "G_BR", (BlockRef(rest.number),)))
        test.successors = [Successor(body.number), Successor(rest.number)]
        if returns:
            body.instructions.append(Instruction((), RETURN, (Immediate(body.number),)))
        else:
            body.successors = [Successor(rest.number)]
        self._blocks += [body, rest]
        return BlockRef(test.number), BlockRef(body.number)

    def finish(self, name: str, results: Sequence[Register], legalized: bool) -> Function:
        returned: list[Operand] = [Register(r.name, flags=("implicit",)) for r in results]
        self.add(Instruction((), RETURN, tuple(returned)))
        self._blocks[0].instructions[:0] = self.inputs
        return Function(name, self._blocks, LIVENESS | (_LEGALIZED if legalized else {}))
