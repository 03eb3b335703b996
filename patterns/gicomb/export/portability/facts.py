"""What llvm-tblgen's matcher gets wrong about an instruction or some C++.

The lint reports these faults, and the export steers round them.
"""

import re

from gicomb.rules.read_code import without_prose
from gicomb.tablegen.values import Record
from gicomb.target.fields import field, is_set
from gicomb.target.instructions import Instruction

MOVES_BUILDER = re.compile(r"\bset(?:InsertPt|Instr|InstrAndDebugLoc|MBB)\s*\(")
"""The matcher does not put the builder back after C++ with such a call has returned false."""


def may_give_up(code: str) -> bool:
    """Whether apply code has a `return` that may leave the instruction to the next rule."""
    return bool(re.search(r"\breturn\b(?!\s*(?:true\s*)?;)", without_prose(code)))


def hides_effects(instruction: Instruction) -> bool:
    """Whether llvm-tblgen gives an intrinsic that touches memory an opcode with no effects."""
    if not (instruction.intrinsic and instruction.accesses_memory):
        return False
    properties = field(instruction.record, "IntrProperties", list)
    return not any(isinstance(p, Record) and p.name == "IntrHasSideEffects" for p in properties)


def has_effects(instruction: Instruction) -> bool:
    """Whether its record shows that an instruction may be unsafe to fold."""
    effects = (is_set(instruction.record, f) for f in ("hasSideEffects", "mayRaiseFPException"))
    return instruction.accesses_memory or instruction.convergent or any(effects)
