"""Writes down the loads and stores of a counterexample."""

from collections.abc import Callable

from gicomb.mir import builder
from gicomb.mir import operands as mir
from gicomb.mir.function import Instruction
from gicomb.prove.claim import Node, Variable
from gicomb.prove.memory import Memory
from gicomb.prove.memory_reach import Reach
from gicomb.prove.obligations import Solution
from gicomb.target.llt import LLT


def misuse(memory: Memory, solution: Solution) -> str | None:
    """Says how the new code misuses memory, if it does."""
    return next((each.message for each in memory.misuses if solution.holds(each.when)), None)


def access(
    memory: Memory, solution: Solution, node: Node, register: Callable[[Variable], mir.Register]
) -> Instruction:
    use = node.memory
    assert use
    path = use.source.path
    reach = memory.built[use] if node.path is None else memory.matched[path]
    alignment = solution.number(memory.alignments.get(path, 1)) | solution.number(reach.offset)
    space = memory.code.types[use.source.address].address_space
    operand = mir.MemoryOperand(
        "store" if use.is_store else "load",
        _type_in_memory(memory, reach, solution.number(reach.size)),
        () if solution.holds(memory.is_simple(path)) else ("volatile",),
        attributes=(f"align {alignment & -alignment}", *[f"addrspace {space}"] * bool(space)),
    )
    value, address = register(use.register), builder.use(register(use.address))
    if use.is_store:
        return Instruction((), use.opcode, (builder.use(value), address), memory=(operand,))
    return Instruction((value,), use.opcode, (address,), memory=(operand,))


def _type_in_memory(memory: Memory, reach: Reach, bits: int) -> LLT:
    """A load that extends needs a type with its own lanes, and passes that on."""
    path, sharing = reach.use.source.path, [reach]
    if not reach.use.part:
        whole = (each for each in memory.built.values() if not each.use.part)
        sharing = [memory.matched[path], *(e for e in whole if e.use.source.path == path)]
    lanes = next((each.type.lanes for each in sharing if each.use.extends), None)
    if lanes is None and bits == sharing[0].type.size:
        return sharing[0].type
    return LLT(bits // lanes, lanes) if lanes and bits % lanes == 0 else LLT(bits)
