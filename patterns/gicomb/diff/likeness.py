"""Decides whether two functions are the same, but for register numbers and dead code."""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable
from enum import IntEnum
from typing import NamedTuple

from gicomb.mir.function import Function, Instruction
from gicomb.mir.operands import Operand, Register
from gicomb.target.instructions import CONSTANT_OPCODES
from gicomb.target.opcodes import row_of
from gicomb.target.rows import Trait

_LIVENESS = ("killed", "dead")


class Level(IntEnum):
    """Each level tells more functions apart. The values index the hashes of a traced `State`."""

    CODE = 0
    FLAGS = 1
    CONSTANTS = 2
    """Below this level, a use of a constant is its value, whichever instruction defines it."""
    ORDER = 3


class _Line(NamedTuple):
    code: Hashable
    flags: frozenset[str]


def first_difference(old: Function, new: Function, pure: Container[str]) -> Level | None:
    """Gives the first level at which two functions differ. `pure` opcodes have no side effect."""
    before, after = _lines(old, pure), _lines(new, pure)
    if before == after:
        return None
    if Counter(before) == Counter(after):
        return Level.ORDER
    before, after = (_lines(each, pure, CONSTANT_OPCODES) for each in (old, new))
    if Counter(before) == Counter(after):
        return Level.CONSTANTS
    is_same_code = Counter(line.code for line in before) == Counter(line.code for line in after)
    return Level.FLAGS if is_same_code else Level.CODE


def _lines(function: Function, pure: Container[str], inlined: Container[str] = ()) -> list[_Line]:
    """Gives the head of each block, and then the live instructions in their order.

    Registers are numbered as a search from the effects meets them. So the numbers depend only on
    which value goes where, and not on the order of the instructions that compute the values.
    An instruction whose opcode is `inlined` has no line: its operands stand in place of its uses.
    """
    code: list[Instruction] = []
    places: list[tuple[int, int | None]] = []
    live: list[int] = []
    definers = defaultdict[str, list[int]](list)
    for block in function.blocks:
        effects = 0
        for instruction in (each for each in block.instructions if not each.is_debug):
            is_effect = not _is_removable(instruction, pure)
            live += [len(code)] * is_effect
            effects += is_effect
            # What reads memory or a physical register must stay between the same two effects.
            is_fixed = instruction.memory or not all(r.is_virtual for r in instruction.read)
            places.append((block.number, effects if is_effect or is_fixed else None))
            for register in instruction.written:
                definers[register.name].append(len(code))
            code.append(instruction)

    numbers: dict[str, int] = {}
    values = {i.defs[0].name: (i.defs[0].type, i.operands) for i in code if i.opcode in inlined}

    def plain(operand: Operand, is_def: bool = False) -> Hashable:
        if not isinstance(operand, Register):
            return operand
        if operand.name in values:
            return values[operand.name]
        if operand.is_virtual and operand.name not in numbers:
            numbers[operand.name] = len(numbers)
            live.extend(definers[operand.name])
        flags = tuple(flag for flag in operand.flags if flag not in _LIVENESS)
        declared = (operand.type, operand.bank) if is_def else None
        name = numbers.get(operand.name, operand.name)
        return name, declared, flags, operand.subregister, operand.tied_to

    lines: dict[int, _Line] = {}
    for index in live:  # The list grows as `plain` meets registers.
        if index not in lines:
            each = code[index]
            operands = tuple(plain(r, True) for r in each.defs), tuple(map(plain, each.operands))
            attached = tuple(text for text in each.attachments if not text.startswith("debug-"))
            whole = places[index], each.opcode, operands, each.memory, attached, each.bundle
            lines[index] = _Line(whole, frozenset(each.flags))
    heads = [(b.number, b.attributes, *(b.successors or ()), *b.live_ins) for b in function.blocks]
    return [*(_Line(head, frozenset()) for head in heads), *map(lines.__getitem__, sorted(lines))]


def _is_removable(instruction: Instruction, pure: Container[str]) -> bool:
    """Whether an instruction is dead if nothing uses its results."""
    if not instruction.defs or not all(register.is_virtual for register in instruction.written):
        return False
    if Trait.LOAD in row_of(instruction.opcode).traits:
        return not any(access.is_volatile or access.ordering for access in instruction.memory)
    return instruction.opcode in pure or instruction.opcode == "COPY" or instruction.is_phi
