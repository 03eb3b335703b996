"""Translates an instruction, other than a phi or a generic branch, into nodes and effects."""

from collections.abc import Hashable

from gicomb.mir import operands as mir
from gicomb.mir.builder import ARGUMENT_LIST, INPUT
from gicomb.mir.function import Instruction
from gicomb.mir.operands import Register
from gicomb.smt.opcodes import SEMANTICS
from gicomb.target.instructions import CONSTANT_OPCODES
from gicomb.target.llt import LLT
from gicomb.target.opcodes import opcodes_with
from gicomb.target.rows import Trait
from gicomb.validate.graph_builder import GraphBuilder
from gicomb.validate.value_graph import MEMORY_LABEL, Access, Kind, Node, Operation

_EXTENSIONS = {"G_LOAD": "G_ANYEXT", "G_SEXTLOAD": "G_SEXT", "G_ZEXTLOAD": "G_ZEXT"}
_ACCESSES = opcodes_with(Trait.LOAD, Trait.STORE)
_HAZARDS = opcodes_with(Trait.DIVIDES, Trait.HINT)
_CALLS = ("CALL", "INLINEASM")
_MODELLED = {*SEMANTICS, "G_SPLAT_VECTOR"} - {"COPY"}


def translate_instruction(build: GraphBuilder, instruction: Instruction, is_final: bool) -> None:
    """`is_final` says that nothing in the function runs after it."""
    opcode, written = instruction.opcode, instruction.written
    virtual = all(register.is_virtual for register in written)
    if opcode in _ACCESSES and _access(build, instruction):
        return
    if opcode == "COPY" and virtual:
        type = build.types.get(written[0].name)
        value = build.read(instruction.read[0], written[0].name, type)
        if value.type == type and type:
            build.made.named[written[0].name] = value
            return
    if opcode in ("G_FRAME_INDEX", "G_GLOBAL_VALUE") and virtual:
        build.made.named[written[0].name] = _address(build, instruction)
    elif opcode == "G_VSCALE" and (type := build.types.get(written[0].name)):
        build.made.named[written[0].name] = _scaled(build, type, instruction.operands[0])
    elif virtual and written and (opcode in SEMANTICS or opcode in build.environment.pure):
        _compute(build, instruction)
    else:
        _opaque_effect(build, instruction, is_final)


def _address(build: GraphBuilder, instruction: Instruction) -> Node:
    type, [place] = build.types.get(instruction.defs[0].name), instruction.operands
    if not (type and isinstance(place, mir.Symbol) and place.offset):
        return build.node(Kind.ADDRESS, type, data=place)
    base = build.node(Kind.ADDRESS, type, data=mir.Symbol(place.name, 0, place.target_flags))
    offset = build.constant(LLT(type.bits), place.offset)
    add = Operation("G_PTR_ADD", (None, None), (), (type,))
    return build.node(Kind.COMPUTE, type, base, offset, data=add)


def _scaled(build: GraphBuilder, type: LLT, factor: mir.Operand) -> Node:
    assert isinstance(factor, mir.IntConstant)
    vscale = build.node(Kind.OPAQUE, type, data=Operation("G_VSCALE", (), (), (type,)))
    times = Operation("G_MUL", (None, None), (), (type,))
    return build.node(Kind.COMPUTE, type, vscale, build.constant(type, factor.bits), data=times)


def _compute(build: GraphBuilder, instruction: Instruction) -> None:
    opcode, names = instruction.opcode, [register.name for register in instruction.written]
    types = tuple(map(build.types.get, names))
    args = [build.read(r, (names[0], n)) for n, r in enumerate(instruction.read)]
    typed = all(types) and all(arg.type for arg in args)
    is_modelled = typed and opcode in _MODELLED
    if not is_modelled and opcode in build.environment.commutative and len(args) > 1:
        args[:2] = sorted(args[:2], key=lambda arg: arg.number)
    operation = Operation(
        opcode,
        tuple(None if type(o) is Register else o for o in instruction.operands),
        instruction.flags,
        types,
        (names[0], build.block) if is_modelled and opcode not in CONSTANT_OPCODES else None,
    )
    kind = Kind.COMPUTE if is_modelled else Kind.OPAQUE
    node = build.node(kind, types[0] if len(types) == 1 else None, *args, data=operation)
    if opcode in _HAZARDS:
        build.hazard(node, instruction)
    if len(types) == 1:
        build.made.named[names[0]] = node
        return
    build.made.named["all", names[0]] = node
    for index, name in enumerate(names):
        build.made.named[name] = build.node(Kind.RESULT, types[index], node, data=index)


def _access(build: GraphBuilder, instruction: Instruction) -> bool:
    """Translates a load or a store. Gives False for one that must be an opaque effect instead."""
    is_store = instruction.opcode == "G_STORE"
    register, pointer = (*instruction.defs, *instruction.read)
    type = build.types.get(register.name)
    access = instruction.memory[0] if len(instruction.memory) == 1 else None
    if not (type and access and access.type) or type.scalable or access.type.scalable:
        return False
    held = type if access.type.size == type.size else LLT(access.type.size)
    if held != type and (type != LLT(type.bits) or held.bits > type.bits):
        return False
    address = build.read(pointer, (build.block, build.turn, "address"))
    is_ordered = bool(access.ordering) or access.is_volatile
    is_plain = not is_ordered and held.bits % 8 == 0
    is_plain = is_plain and address.type == build.environment.layout.pointer()
    what = "store" if is_store else "load", held.size
    volatile = what if access.is_volatile else None
    shape = what, volatile, access.ordering, address.type, access.alignment
    plain = Access(build.turn, access.alignment)
    if is_store:
        value = build.read(register, (build.block, build.turn, "value"))
        if held != type:
            value = build.convert("G_TRUNC", value, held, None)
        if is_plain:
            store = build.node(Kind.STORE, None, build.memory, address, value, data=plain)
            build.memory = build.name("store", store)
            build.hazard(store, instruction)
        else:
            args = {pointer.name: address, register.name: value}
            _memory_effect(build, (*shape, held), args, instruction, volatile)
        return True

    if is_ordered:
        args = {pointer.name: address}
        _memory_effect(build, shape, args, instruction, volatile)
        value = build.physical(f"the load of {held.size} bits", held)
    elif is_plain:
        value = build.node(Kind.LOAD, held, build.memory, address, data=plain)
        build.hazard(value, instruction)
    else:
        operation = Operation(f"a load of {held}", (None, None), (), (held,), access.alignment)
        value = build.node(Kind.OPAQUE, held, build.memory, address, data=operation)
        build.hazard(value, instruction)
    is_constant = "invariant" in access.flags or access.location in ("constant-pool", "got")
    if access.has_range or is_constant:
        build.made.restricted[value] = f"what is known of the value that {register.name} loads"
    if held != type:
        build.made.named["loaded", register.name] = value
        build.made.loaded[value] = register.name
        value = build.convert(_EXTENSIONS[instruction.opcode], value, type, register.name)
    build.made.named[register.name] = value
    return True


def _opaque_effect(build: GraphBuilder, instruction: Instruction, is_final: bool) -> None:
    args: dict[str, Node] = {}
    for register in instruction.read:
        if register.is_virtual or instruction.opcode == "COPY":
            label = register.name + "'" * sum(k.rstrip("'") == register.name for k in args)
            args[label] = build.read(register, (build.block, build.turn, label))
    operands = instruction.defs + instruction.operands
    shape = (
        instruction.opcode,
        tuple(_shape(build, operand) for operand in operands),
        instruction.flags,
        tuple((m.access, m.type, m.flags, m.ordering) for m in instruction.memory),
    )
    if instruction.opcode == "COPY":
        build.effect(shape, args, str(instruction))
        build.copied = instruction.defs[0].name, next(iter(args.values()))
        return
    _memory_effect(build, shape, args, instruction, is_final=is_final)
    results = [register.name for register in instruction.written if register.is_virtual]
    for index, name in enumerate(results):
        result = build.node(Kind.INPUT, build.types.get(name), data=(shape, build.turn, index))
        build.made.named[name] = result
        if instruction.opcode not in (INPUT, ARGUMENT_LIST):
            build.made.restricted[result] = f"the result of {instruction.opcode}"
    may_leave = not results or any(word in instruction.opcode for word in _CALLS)
    if may_leave and not is_final:  # It may be a call that never returns.
        build.guard = build.name("returned", build.fork(build.maybe("returns")))


def _shape(build: GraphBuilder, operand: mir.Operand) -> Hashable:
    if type(operand) is not Register:
        return operand
    identity = build.types.get(operand.name) if operand.is_virtual else operand.name
    return identity, operand.is_written, operand.subregister


def _memory_effect(
    build: GraphBuilder,
    shape: Hashable,
    args: dict[str, Node],
    instruction: Instruction,
    volatile: Hashable = None,
    is_final: bool = False,
) -> None:
    """Adds an effect that may read and change all of memory."""
    build.effect(shape, {**args, MEMORY_LABEL: build.memory}, str(instruction), is_final, volatile)
    build.memory = build.node(Kind.MEMORY, None, data=(shape, None if is_final else build.turn))
