"""Peels the first iteration off a loop."""

from attrs import evolve

from gicomb.mir.flow import ControlFlow
from gicomb.mir.function import Block, Function, Instruction, Successor
from gicomb.mir.operands import BlockRef, Operand, Register


def peeled(flow: ControlFlow, header: int) -> Function:
    """Gives a function that does the same, in which the loop at `header` starts an iteration later.

    All the blocks that the header dominates are copied, and the back edges lead into the copy. Code
    elsewhere can see their values only through phis, so it needs no new ones. A copied register has
    a `'` after its name, so the result is for analysis, and llc cannot read it.
    """
    inside = {number for number in flow.order if flow.dominators.dominates(header, number)}
    offset, definitions = max(flow.blocks) + 1, flow.function.definitions

    def target(number: int, source: int, is_copy: bool) -> int:
        is_back_edge = number == header and source in inside
        return number + offset * (is_back_edge or (is_copy and number in inside))

    def renamed(register: Register, is_copy: bool) -> Register:
        found = definitions.get(register.name) if is_copy else None
        is_inside = found and found.block.number in inside
        return evolve(register, name=f"{register.name}'") if is_inside else register

    def incoming(phi: Instruction, home: int, is_copy: bool) -> list[Operand]:
        return [
            operand
            for register, source in phi.incoming
            for from_copy in (False, True)[: 1 + (source in inside)]
            if target(home, source, from_copy) == home + offset * is_copy
            for operand in (renamed(register, from_copy), BlockRef(source + offset * from_copy))
        ]

    def moved(instruction: Instruction, home: int, is_copy: bool) -> Instruction:
        operands = [
            BlockRef(target(operand.number, home, is_copy))
            if isinstance(operand, BlockRef)
            else renamed(operand, is_copy)
            if isinstance(operand, Register)
            else operand
            for operand in instruction.operands
        ]
        operands = incoming(instruction, home, is_copy) if instruction.is_phi else operands
        defs = tuple(renamed(register, is_copy) for register in instruction.defs)
        return evolve(instruction, defs=defs, operands=tuple(operands))

    def rebuilt(block: Block, is_copy: bool) -> Block:
        home, code = block.number, [*block.instructions]
        if code and code[-1].opcode == "G_BRCOND" and home in flow.following:
            code.append(Instruction((), "G_BR", (BlockRef(flow.following[home]),)))
        return evolve(
            block,
            number=home + offset * is_copy,
            successors=[Successor(target(each, home, is_copy)) for each in flow.successors[home]],
            instructions=[moved(each, home, is_copy) for each in code],
        )

    blocks = [rebuilt(block, False) for block in flow.function.blocks]
    blocks += [rebuilt(block, True) for block in flow.function.blocks if block.number in inside]
    return evolve(flow.function, blocks=blocks)
