"""What a rewritten instruction has that a rule may treat specially, and so may get wrong."""

from collections.abc import Iterator

from gicomb.host import Rewrite
from gicomb.mir.function import Function, Instruction
from gicomb.mir.operands import IntConstant, Predicate, Register
from gicomb.target.instructions import CONSTANT_OPCODES, SPLAT_OPCODES

INCIDENTAL = ("COPY", *CONSTANT_OPCODES, *SPLAT_OPCODES)
"""These opcodes only carry the operands of others."""


def rewritten_features(given: Function, rewrite: Rewrite) -> set[str]:
    """Gives the features of all that a run changed, and of the stores. It reads no MIR in full."""
    gone = {*rewrite.before.splitlines()} - {*rewrite.after.splitlines()}
    names = {line.strip().partition(":")[0] for line in gone}
    found = set[str]()
    for each in given.instructions:
        if each.defs[0].name in names if each.defs else each.memory:
            found.update(features(each, given))
            found.update(operand.name for operand in each.operands if type(operand) is Predicate)
    return found


def features(instruction: Instruction, function: Function) -> Iterator[str]:
    if instruction.opcode not in INCIDENTAL:
        yield instruction.opcode
    yield from instruction.flags
    yield from (flag for access in instruction.memory for flag in access.flags)
    for register in (*instruction.defs, *instruction.read):
        yield from _oddities(register, function)


def _oddities(register: Register, function: Function) -> list[str]:
    """Names the ways in which a register holds neither an ordinary scalar nor a plain constant."""
    if not (type := function.types.get(register.name)):
        return []
    source = function.definitions[register.name].instruction
    numbers = [each.signed for each in source.operands if isinstance(each, IntConstant)]
    oddities = {
        "vector": type.lanes > 0,
        "pointer": type.address_space is not None,
        type.kind.value: type.needs_kind,
        "wide": type.bits > 64,
        "odd": 1 < type.bits < 64 and type.bits not in (8, 16, 32),
        "zero": 0 in numbers,
        "negative": any(number < 0 for number in numbers),
    }
    return [name for name, holds in oddities.items() if holds]
