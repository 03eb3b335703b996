"""The nodes and effects of an instruction that is neither a phi nor a generic branch."""

from collections.abc import Hashable

from gicomb.mir import builder
from gicomb.mir import operands as mir
from gicomb.mir.function import Instruction
from gicomb.mir.operands import Register
from gicomb.smt.opcodes import SEMANTICS
from gicomb.target.instructions import CONSTANT_OPCODES
from gicomb.target.llt import LLT
from gicomb.target.opcodes import opcodes_with
from gicomb.target.rows import Trait
from gicomb.validate.graph_builder import Walk
from gicomb.validate.value_graph import Access, Kind, Node, Operation

_EXTENSIONS = {"G_LOAD": "G_ANYEXT", "G_SEXTLOAD": "G_SEXT", "G_ZEXTLOAD": "G_ZEXT"}
_ACCESSES = opcodes_with(Trait.LOAD, Trait.STORE)
_HAZARDS = opcodes_with(Trait.DIVIDES, Trait.HINT)
_CALLS = ("CALL", "INLINEASM")
_MODELLED = {*SEMANTICS, "G_SPLAT_VECTOR"} - {"COPY"}


def translate(walk: Walk, instruction: Instruction, is_final: bool) -> None:
    """`is_final` says that nothing in the function runs after it."""
    opcode, written = instruction.opcode, instruction.written
    virtual = all(register.is_virtual for register in written)
    if opcode in _ACCESSES and _access(walk, instruction):
        return
    if opcode == "COPY" and virtual:
        type = walk.types.get(written[0].name)
        value = walk.read(instruction.read[0], written[0].name, type)
        if value.type == type and type:
            walk.made.named[written[0].name] = value
            return
    if opcode in ("G_FRAME_INDEX", "G_GLOBAL_VALUE") and virtual:
        walk.made.named[written[0].name] = _address(walk, instruction)
    elif opcode == "G_VSCALE" and (type := walk.types.get(written[0].name)):
        walk.made.named[written[0].name] = _scaled(walk, type, instruction.operands[0])
    elif virtual and written and (opcode in SEMANTICS or opcode in walk.environment.pure):
        _compute(walk, instruction)
    else:
        _opaque_effect(walk, instruction, is_final)


def _address(walk: Walk, instruction: Instruction) -> Node:
    type, [place] = walk.types.get(instruction.defs[0].name), instruction.operands
    if not (type and isinstance(place, mir.Symbol) and place.offset):
        return walk.node(Kind.ADDRESS, type, data=place)
    base = walk.node(Kind.ADDRESS, type, data=mir.Symbol(place.name, 0, place.target_flags))
    offset = walk.constant(LLT(type.bits), place.offset)
    add = Operation("G_PTR_ADD", (None, None), (), (type,))
    return walk.node(Kind.COMPUTE, type, base, offset, data=add)


def _scaled(walk: Walk, type: LLT, factor: mir.Operand) -> Node:
    assert isinstance(factor, mir.IntConstant)
    vscale = walk.node(Kind.OPAQUE, type, data=Operation("G_VSCALE", (), (), (type,)))
    times = Operation("G_MUL", (None, None), (), (type,))
    return walk.node(Kind.COMPUTE, type, vscale, walk.constant(type, factor.bits), data=times)


def _compute(walk: Walk, instruction: Instruction) -> None:
    opcode, names = instruction.opcode, [register.name for register in instruction.written]
    types = tuple(map(walk.types.get, names))
    args = [walk.read(r, (names[0], n)) for n, r in enumerate(instruction.read)]
    typed = all(types) and all(arg.type for arg in args)
    is_modelled = typed and opcode in _MODELLED
    if not is_modelled and opcode in walk.environment.commutative and len(args) > 1:
        args[:2] = sorted(args[:2], key=lambda arg: arg.number)
    operation = Operation(
        opcode,
        tuple(None if type(o) is Register else o for o in instruction.operands),
        instruction.flags,
        types,
        (names[0], walk.block) if is_modelled and opcode not in CONSTANT_OPCODES else None,
    )
    kind = Kind.COMPUTE if is_modelled else Kind.OPAQUE
    node = walk.node(kind, types[0] if len(types) == 1 else None, *args, data=operation)
    if opcode in _HAZARDS:
        walk.hazard(node, instruction)
    if len(types) == 1:
        walk.made.named[names[0]] = node
        return
    walk.made.named["all", names[0]] = node
    for index, name in enumerate(names):
        walk.made.named[name] = walk.node(Kind.RESULT, types[index], node, data=index)


def _access(walk: Walk, instruction: Instruction) -> bool:
    """A load or store of whole bytes. False for any other, which is then an opaque effect."""
    is_store = instruction.opcode == "G_STORE"
    register, pointer = (*instruction.defs, *instruction.read)
    type = walk.types.get(register.name)
    access = instruction.memory[0] if len(instruction.memory) == 1 else None
    if not (type and access and access.type) or type.scalable or access.type.scalable:
        return False
    held = type if access.type.size == type.size else LLT(access.type.size)
    if held != type and (type != LLT(type.bits) or held.bits > type.bits):
        return False
    address = walk.read(pointer, (walk.block, walk.turn, "address"))
    is_ordered = bool(access.ordering) or access.is_volatile
    is_plain = not is_ordered and held.bits % 8 == 0
    is_plain = is_plain and address.type == walk.environment.layout.pointer()
    what = "store" if is_store else "load", held.size
    volatile = what if access.is_volatile else None
    shape = what, volatile, access.ordering, address.type, access.alignment
    plain = Access(walk.turn, access.alignment)
    if is_store:
        value = walk.read(register, (walk.block, walk.turn, "value"))
        if held != type:
            value = walk.convert("G_TRUNC", value, held, None)
        if is_plain:
            store = walk.node(Kind.STORE, None, walk.memory, address, value, data=plain)
            walk.memory = walk.name("store", store)
            walk.hazard(store, instruction)
        else:
            args = {pointer.name: address, register.name: value}
            _memory_effect(walk, (*shape, held), args, instruction, volatile)
        return True

    if is_ordered:
        args = {pointer.name: address}
        _memory_effect(walk, shape, args, instruction, volatile)
        value = walk.physical(f"the load of {held.size} bits", held)
    elif is_plain:
        value = walk.node(Kind.LOAD, held, walk.memory, address, data=plain)
        walk.hazard(value, instruction)
    else:
        operation = Operation(f"a load of {held}", (None, None), (), (held,), access.alignment)
        value = walk.node(Kind.OPAQUE, held, walk.memory, address, data=operation)
        walk.hazard(value, instruction)
    is_constant = "invariant" in access.flags or access.location in ("constant-pool", "got")
    if access.has_range or is_constant:
        walk.made.restricted[value] = f"what is known of the value that {register.name} loads"
    if held != type:
        walk.made.named["loaded", register.name] = value
        value = walk.convert(_EXTENSIONS[instruction.opcode], value, type, register.name)
    walk.made.named[register.name] = value
    return True


def _opaque_effect(walk: Walk, instruction: Instruction, is_final: bool) -> None:
    args: dict[str, Node] = {}
    for register in instruction.read:
        if register.is_virtual or instruction.opcode == "COPY":
            label = register.name + "'" * sum(k.rstrip("'") == register.name for k in args)
            args[label] = walk.read(register, (walk.block, walk.turn, label))
    operands = instruction.defs + instruction.operands
    shape = (
        instruction.opcode,
        tuple(_shape(walk, operand) for operand in operands),
        instruction.flags,
        tuple((m.access, m.type, m.flags, m.ordering) for m in instruction.memory),
    )
    if instruction.opcode == "COPY":
        walk.effect(shape, args, str(instruction))
        walk.copied = instruction.defs[0].name, next(iter(args.values()))
        return
    _memory_effect(walk, shape, args, instruction, is_final=is_final)
    results = [register.name for register in instruction.written if register.is_virtual]
    for index, name in enumerate(results):
        result = walk.node(Kind.INPUT, walk.types.get(name), data=(shape, walk.turn, index))
        walk.made.named[name] = result
        if instruction.opcode not in (builder.INPUT, builder.ARGUMENT_LIST):
            walk.made.restricted[result] = f"the result of {instruction.opcode}"
    may_leave = not results or any(word in instruction.opcode for word in _CALLS)
    if may_leave and not is_final:  # It may be a call that never returns.
        walk.guard = walk.name("returned", walk.fork(walk.maybe("returns")))


def _shape(walk: Walk, operand: mir.Operand) -> Hashable:
    if type(operand) is not Register:
        return operand
    identity = walk.types.get(operand.name) if operand.is_virtual else operand.name
    return identity, operand.is_written, operand.subregister


def _memory_effect(
    walk: Walk,
    shape: Hashable,
    args: dict[str, Node],
    instruction: Instruction,
    volatile: Hashable = None,
    is_final: bool = False,
) -> None:
    """An effect that may read and change all of memory."""
    walk.effect(shape, {**args, "memory": walk.memory}, str(instruction), is_final, volatile)
    walk.memory = walk.node(Kind.MEMORY, None, data=(shape, None if is_final else walk.turn))
