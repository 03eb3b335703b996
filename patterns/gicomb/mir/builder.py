"""Builds instructions, and functions around them, from opcodes that every target has."""

import re
from collections.abc import Collection, Iterable, Sequence

from gicomb.mir import operands as mir
from gicomb.mir.function import Block, Function, Instruction, Module, Successor
from gicomb.mir.operands import BlockRef, Register
from gicomb.target.flags import FLAG_WORDS
from gicomb.target.instructions import CONSTANT_OPCODES, SPLAT_OPCODES
from gicomb.target.llt import LLT

INPUT, OUTPUT, RETURN = "G_VAARG", "PATCHABLE_FUNCTION_ENTER", "PATCHABLE_RET"
"""These opcodes give or take values of any type in no fixed register, and no rule rewrites them."""
ARGUMENT_LIST = "G_STACKSAVE"
"""This opcode gives the pointer that each `INPUT` reads from."""
UNKNOWN = mir.Verbatim("...")
"""This stands for an operand that cannot be spelt. It is for people: llc does not accept it."""

GLOBAL = "@gicomb.data"
"""A function for `standalone` may take the address of this variable."""

_ARGUMENTS = "%arguments"


def define(name: str, type: LLT | None) -> Register:
    """Gives the def of a generic virtual register, which has no bank."""
    return Register(name, type, "_")


def use(register: Register) -> Register:
    return Register(register.name)


def consume(opcode: str, registers: Iterable[Register]) -> Instruction:
    """Gives an `OUTPUT` or a `RETURN`, which keeps the registers alive."""
    return Instruction((), opcode, tuple(Register(r.name, flags=("implicit",)) for r in registers))


def spell_flags(names: Iterable[str]) -> tuple[str, ...]:
    """Translates flags from their names in C++ to their words in MIR."""
    return tuple(FLAG_WORDS.get(name, name) for name in names)


def typed_constant(type: LLT, bits: int, is_float: bool = False) -> mir.Operand:
    """Gives the operand of a `G_CONSTANT` or a `G_FCONSTANT`."""
    if not is_float:
        return mir.IntConstant.of(type.bits, bits)
    return mir.FloatConstant.of(type.float_format, bits) if type.float_format else UNKNOWN


def constant(result: Register, bits: int, is_float: bool = False) -> list[Instruction]:
    """Gives the instructions that define `result` as a constant, or for a vector as a splat."""
    type = result.type
    assert type
    if not type.lanes:
        opcode = CONSTANT_OPCODES[is_float]
        return [Instruction((result,), opcode, (typed_constant(type, bits, is_float),))]
    lane = define(f"{result.name}__lane", type.element)
    opcode, count = SPLAT_OPCODES[type.scalable], 1 if type.scalable else type.lanes
    return [*constant(lane, bits, is_float), Instruction((result,), opcode, (use(lane),) * count)]


def properties(*marks: str) -> dict[str, str]:
    """Gives the properties of a function in which `marks`, such as `legalized`, are true.

    Liveness is always tracked, since only then does llc check that defs dominate their uses.
    """
    return {key: f"{key}: true" for key in ("tracksRegLiveness", *marks)}


def is_scaffolding(instruction: Instruction) -> bool:
    """Whether an instruction is one that `Builder` adds to give inputs or to return results."""
    return instruction.opcode == RETURN or any(
        register.name == _ARGUMENTS for register in (*instruction.defs, *instruction.read)
    )


def standalone(functions: Sequence[Function], triple: str) -> Module:
    """Gives a module that names its target, for functions that refer to no IR but `GLOBAL`."""
    stubs = (f"define void @{_ir_name(each.name)}() {{ unreachable }}\n" for each in functions)
    ir = f'target triple = "{triple}"\n{"".join(stubs)}' if triple else None
    if ir and uses_global(functions):
        ir += f"{GLOBAL} = dso_local global [65536 x i8] zeroinitializer, align 16\n"
    return Module(ir, list(functions), triple=triple)


def uses_global(functions: Iterable[Function]) -> bool:
    operands = (o for each in functions for i in each.instructions for o in i.operands)
    return any(type(operand) is mir.Symbol and operand.name == GLOBAL for operand in operands)


def _ir_name(name: str) -> str:
    if re.fullmatch(r"[A-Za-z_][\w.]*", name, re.ASCII):
        return name
    return '"' + re.sub(r'["\\]', lambda found: f"\\{ord(found[0]):02X}", name) + '"'


class Builder:
    """Builds one function. `reserved` has the names of the registers that the caller defines."""

    def __init__(self, pointer: LLT, reserved: Collection[str] = ()) -> None:
        name = _ARGUMENTS
        while name in reserved:
            name += "_"
        self._arguments = define(name, pointer)
        self.inputs = [Instruction((self._arguments,), ARGUMENT_LIST)]
        self._blocks = [Block(0)]
        self.values: list[Register] = []
        """The registers that `input` and `result` have made so far."""

    def input(self, type: LLT, name: str = "") -> Register:
        """Defines a register that may hold any value of its type."""
        register = define(name or f"%in{len(self.inputs)}", type)
        self.inputs.append(
            Instruction((register,), INPUT, (use(self._arguments), mir.Immediate(1)))
        )
        self.values.append(register)
        return register

    def result(self, type: LLT) -> Register:
        """Makes a register for the next instruction to define."""
        self.values.append(define(f"%v{len(self.values)}", type))
        return self.values[-1]

    def add(self, *instructions: Instruction) -> None:
        self._blocks[-1].instructions += instructions

    def branch(self, condition: Register, returns: bool) -> tuple[BlockRef, BlockRef]:
        """Adds an `if` whose body is empty or returns. Gives the blocks of the test and body."""
        test = self._blocks[-1]
        body, rest = Block(test.number + 1, successors=[]), Block(test.number + 2)
        self.add(Instruction((), "G_BRCOND", (use(condition), BlockRef(body.number))))
        self.add(Instruction((), "G_BR", (BlockRef(rest.number),)))
        test.successors = [Successor(body.number), Successor(rest.number)]
        if returns:
            body.instructions.append(Instruction((), RETURN, (mir.Immediate(body.number),)))
        else:
            body.successors = [Successor(rest.number)]
        self._blocks += [body, rest]
        return BlockRef(test.number), BlockRef(body.number)

    def finish(self, name: str, results: Iterable[Register], legalized: bool = False) -> Function:
        self.add(consume(RETURN, results))
        self._blocks[0].instructions[:0] = self.inputs
        return Function(name, self._blocks, properties(*["legalized"] * legalized))
