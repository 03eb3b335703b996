"""Proposes smaller functions that may still show a fault. Each is in SSA form and needs no IR."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from math import inf

from attrs import evolve

from gicomb.mir import operands as mir
from gicomb.mir.builder import OUTPUT, RETURN, Builder, consume, is_scaffolding, properties
from gicomb.mir.flow import ControlFlow
from gicomb.mir.function import Block, Function, Instruction
from gicomb.mir.operands import Register
from gicomb.target.instructions import CONSTANT_OPCODES
from gicomb.target.llt import LLT
from gicomb.validate.value_graph import within

_STAGES = ("legalized", "regBankSelected")
_CONSTANTS = (*CONSTANT_OPCODES, "G_IMPLICIT_DEF", "G_BUILD_VECTOR")
_BRANCHES = ("G_BR", "G_BRCOND")
_NEED_MODULE = (mir.Symbol, mir.StackSlot, mir.Verbatim)
_MOST_EDITS = 48


def size(function: Function) -> tuple[int, int]:
    code = [i for i in function.instructions if not is_scaffolding(i)]
    details = sum(len(i.flags) + len(i.operands) for i in function.instructions)
    return len(code) + len(function.blocks), details


def slices(function: Function, changed: Collection[str], pointer: LLT) -> Iterator[Function]:
    """Gives single blocks of the instructions in `changed`, with more and more of their inputs."""
    flow = ControlFlow(function)
    code = [i for number in flow.order for i in flow.blocks[number].instructions]
    portable = [n for n, i in enumerate(code) if _is_portable(i) and not i.is_phi]
    movable = {r.name: n for n in portable for r in code[n].defs}
    sources = [[movable[r.name] for r in i.read if r.name in movable] for i in code]
    constants = [[n for n in each if code[n].opcode in _CONSTANTS] for each in sources]
    stores = (n for n, i in enumerate(code) if i.opcode == "G_STORE")
    kept = {n for n in (*movable.values(), *stores) if str(code[n]) in changed}
    for _ in range(7):
        kept = within(kept, constants.__getitem__, inf, inf)  # A constant stays with its user.
        inside = [code[n] for n in sorted(kept)]
        rest = (i for n, i in enumerate(code) if n not in kept and not i.is_debug)
        outside = {r.name for i in rest for r in i.read}
        results = [r for i in inside for r in i.defs if r.name in outside]
        shared = {r.name for i in inside if i.opcode in _CONSTANTS for r in i.defs}
        for returned in results, [r for r in results if r.name not in shared]:
            ending = consume(RETURN, returned)
            yield _rebuilt(function, [Block(0, instructions=[*inside, ending])], (), pointer)
        kept |= {source for n in kept for source in sources[n]}


def detached(function: Function, pointer: LLT) -> Function:
    """Keeps every block, but replaces what needs the module or the target with an `OUTPUT`."""
    blocks = []
    for block in function.blocks:
        code = []
        for instruction in block.instructions:
            shown = [r for r in instruction.read if r.name in function.types]
            if _is_portable(instruction) or instruction.opcode in (RETURN, OUTPUT):
                code.append(instruction)
            elif shown and not instruction.is_debug:
                code.append(consume(OUTPUT, shown))
        blocks.append(evolve(block, instructions=code))
    return _rebuilt(function, blocks, (), pointer)


def edits(function: Function, pointer: LLT) -> Iterator[Function]:
    """Gives copies of a function that each lack a run of instructions, a result or a flag."""
    code = [i for i in function.instructions if i.opcode not in _BRANCHES and not is_scaffolding(i)]
    length = max(1, len(code) // _MOST_EDITS * 2)
    for count in dict.fromkeys((length * 4, length)):
        for start in range(0, len(code), count):
            yield _rebuilt(function, function.blocks, code[start : start + count], pointer)
    if len(code) > _MOST_EDITS:
        return
    for instruction in function.instructions:
        for simpler in _simpler(instruction, function):
            blocks = [
                evolve(b, instructions=[simpler if i is instruction else i for i in b.instructions])
                for b in function.blocks
            ]
            yield _rebuilt(function, blocks, (), pointer)


def _simpler(instruction: Instruction, function: Function) -> Iterator[Instruction]:
    for flag in instruction.flags:
        yield evolve(instruction, flags=tuple(f for f in instruction.flags if f != flag))
    if instruction.opcode not in (RETURN, OUTPUT):
        return
    for index, result in enumerate(operands := instruction.operands):
        if isinstance(result, Register) and result.name in function.definitions:
            sources = function.definitions[result.name].instruction.read
            for instead in [[], *([Register(r.name, flags=result.flags)] for r in sources)]:
                changed = (*operands[:index], *instead, *operands[index + 1 :])
                yield evolve(instruction, operands=changed)


def _is_portable(instruction: Instruction) -> bool:
    operands = instruction.defs + instruction.operands
    return (
        (instruction.opcode.startswith("G_") or instruction.opcode == "COPY")
        and not is_scaffolding(instruction)
        and all(register.type for register in instruction.defs)
        and not any(isinstance(operand, _NEED_MODULE) for operand in operands)
        and all(operand.is_virtual for operand in operands if isinstance(operand, Register))
    )


def _rebuilt(
    function: Function, blocks: Sequence[Block], dropped: Iterable[Instruction], pointer: LLT
) -> Function:
    """Removes `dropped` and all dead code. Each register that loses its def becomes an input."""
    gone = {id(instruction) for instruction in dropped}
    code = [i for b in blocks for i in b.instructions if id(i) not in gone]
    code = [i for i in code if i.opcode == RETURN or not is_scaffolding(i)]
    made = {register.name: n for n, i in enumerate(code) for register in i.defs}
    roots = (n for n, i in enumerate(code) if not i.defs or any(m.is_volatile for m in i.memory))
    live = within(roots, lambda n: (made[r.name] for r in code[n].read if r.name in made), inf, inf)
    alive, builder = {id(code[n]) for n in live}, Builder(pointer)
    read = {register.name for n in live for register in code[n].read}
    for name in sorted((read & function.types.keys()) - made.keys()):
        builder.input(function.types[name], _stable(name))
    rebuilt = []
    for block in blocks:
        kept = [_plain(each) for each in block.instructions if id(each) in alive]
        rebuilt.append(Block(block.number, successors=block.successors, instructions=kept))
    rebuilt[0].instructions[:0] = _with_banks(builder.inputs, function)
    return Function("reduced", rebuilt, properties(*filter(function.is_marked, _STAGES)))


def _with_banks(inputs: Sequence[Instruction], function: Function) -> Sequence[Instruction]:
    """After bank selection, an input keeps its register's bank, or else gets the first one used."""
    defs = (r for each in function.instructions for r in each.defs if r.type and r.bank)
    banks = {_stable(register.name): register.bank for register in defs}
    if not banks or not function.is_marked("regBankSelected"):
        return inputs
    first = next(iter(banks.values()))
    return [
        evolve(each, defs=tuple(evolve(r, bank=banks.get(r.name, first)) for r in each.defs))
        for each in inputs
    ]


def _plain(instruction: Instruction) -> Instruction:
    memory = tuple(access.without_ir() for access in instruction.memory)
    defs, operands = (
        tuple(evolve(o, name=_stable(o.name)) if isinstance(o, Register) else o for o in part)
        for part in (instruction.defs, instruction.operands)
    )
    return Instruction(defs, instruction.opcode, operands, instruction.flags, memory=memory)  # type: ignore[arg-type]


def _stable(name: str) -> str:
    """llc renumbers registers as it reads them, but keeps their names."""
    return f"%reg{name[1:]}" if name[1:].isdigit() else name
