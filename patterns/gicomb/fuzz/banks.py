"""Puts generated functions in the state that register-bank selection leaves them in."""

import re
from collections.abc import Iterator
from contextlib import suppress

from attrs import evolve

from gicomb.host import Llc, ProgramError
from gicomb.mir.builder import constant, define, properties, standalone
from gicomb.mir.function import Block, Function, Instruction
from gicomb.target.llt import LLT
from gicomb.target.opcodes import row_of
from gicomb.target.rows import Role


def find_banks(llc: Llc, triple: str) -> Iterator[str]:
    """Gives the banks that the target selects for an integer, and then for a float."""
    for is_float in False, True:
        code = constant(define("%value", LLT(32)), 0, is_float)
        probe = Function("f", [Block(0, instructions=code)], properties("legalized"))
        with suppress(ProgramError):  # A target may have no floats, or no GlobalISel at all.
            [selected] = llc.read(standalone([probe], triple), "regbankselect").functions
            if (found := re.search(r"%value:(\w+)", selected.body)) and found[1] != "_":
                yield found[1]


def with_banks(function: Function, banks: tuple[str, ...]) -> Function:
    """Floats, vectors and wide values get the last of the banks, and all others the first."""

    def selected(instruction: Instruction) -> Instruction:
        is_float = row_of(instruction.opcode).roles.get(0) is Role.FLOAT
        is_large = any(r.type and (r.type.lanes or r.type.bits > 64) for r in instruction.defs)
        bank = banks[-1 if is_float or is_large else 0]
        defs = (evolve(register, bank=bank) for register in instruction.defs)
        return evolve(instruction, defs=tuple(defs))

    blocks = [evolve(b, instructions=[*map(selected, b.instructions)]) for b in function.blocks]
    return Function(function.name, blocks, properties("legalized", "regBankSelected"))
