"""Translates an instruction, other than a phi or a generic branch, into nodes and effects."""

from collections import Counter
from collections.abc import Hashable

from gicomb.mir import operands as mir
from gicomb.mir.builder import ARGUMENT_LIST, INPUT
from gicomb.mir.flow import ControlFlow
from gicomb.mir.function import Instruction
from gicomb.mir.operands import Register
from gicomb.smt.opcodes import SEMANTICS
from gicomb.target.instructions import CONSTANT_OPCODES
from gicomb.target.llt import LLT
from gicomb.target.llt import Kind as TypeKind
from gicomb.target.opcodes import OPCODES, opcodes_with, row_of
from gicomb.target.rows import Role, Trait
from gicomb.validate import value_graph
from gicomb.validate.environment import Environment
from gicomb.validate.value_graph import BOOL, MEMORY_LABEL, Effect, Graph, Kind, Node, Operation

_EXTENSIONS = {"G_LOAD": "G_ANYEXT", "G_SEXTLOAD": "G_SEXT", "G_ZEXTLOAD": "G_ZEXT"}
_ACCESSES = {*opcodes_with(Trait.LOAD, Trait.STORE)} - {*opcodes_with(Trait.CONVERTS)}
_HAZARDS = opcodes_with(Trait.DIVIDES, Trait.MUST_FIT, Trait.HINT)
_CALLS, _DIVISIONS = ("CALL", "INLINEASM"), ("DIV", "REM")
"""A target's own opcodes have no row in the table, so these parts of their names must tell."""
_ZERO_REGISTERS = ("$wzr", "$xzr")
_MODELLED = {*SEMANTICS, "G_SPLAT_VECTOR"} - {"COPY"}
_BUILT_IN = ("COPY", "G_PHI", "G_BR", "G_BRCOND", "G_FRAME_INDEX", "G_GLOBAL_VALUE", "G_VSCALE")
"""The translation itself gives these opcodes their meaning, as it does loads and stores."""


def has_model(instruction: Instruction) -> bool:
    opcode = instruction.opcode
    return opcode in _MODELLED or opcode in (*_ACCESSES, *_BUILT_IN) or instruction.is_debug


class InstructionTranslator:
    """Adds to a graph, and tracks control and memory at the current instruction."""

    def __init__(self, graph: Graph, flow: ControlFlow, environment: Environment) -> None:
        self.graph, self.environment = graph, environment
        self.types = {name: type.plain for name, type in flow.function.types.items()}
        loops = {block: loop.header for loop in flow.loops for block in loop.blocks}
        self.made = value_graph.Behaviour(flow.function.types, loops=loops)
        self.block = flow.order[0]
        self.guard = self.always = self.node(Kind.ALWAYS, BOOL)
        self.memory, self.turn = self.node(Kind.MEMORY, None, data="start"), 0
        self.counts = Counter[Hashable]()
        self.first_reads: dict[tuple[str, int], Node] = {}
        """The first read of each physical register in each turn."""
        self.copied: tuple[str, Node] | None = None
        """If the last effect was a copy to a physical register, this is that register and value."""

    def node(self, kind: Kind, type: LLT | None, *args: Node, data: Hashable = None) -> Node:
        node = self.graph.node(kind, type, *args, data=data)
        self.made.blocks.setdefault(node, self.block)
        return node

    def name(self, what: Hashable, node: Node) -> Node:
        """Names a node by `what`, its block, and how many such nodes the block has had."""
        self.counts[what, self.block] += 1
        self.made.named[what, self.block, self.counts[what, self.block]] = node
        return node

    def fork(self, decision: Node) -> Node:
        """Gives the edge on which a decision is true, and continues along the other edge."""
        taken = self.node(Kind.EDGE, BOOL, self.guard, decision, data=True)
        self.guard = self.node(Kind.EDGE, BOOL, self.guard, decision, data=False)
        return taken

    def fork_unknown(self, what: Hashable) -> Node:
        """Forks on a decision that an opaque instruction makes."""
        return self.fork(self.node(Kind.MAYBE, BOOL, data=(what, self.block, self.turn)))

    def read(self, register: Register, place: Hashable, type: LLT | None = None) -> Node:
        """Gives a register's value. A physical register has no type, so it is read at `type`."""
        if not register.is_virtual:
            return self.physical(register.name, type)
        type = self.types.get(register.name)
        if "undef" in register.flags:
            operation = Operation("G_IMPLICIT_DEF", (), (), (type,), place)
            return self.node(Kind.COMPUTE if type else Kind.OPAQUE, type, data=operation)
        value = self.made.named[register.name]
        if register.subregister:
            operation = Operation(f"a read of {register.subregister}", (None,), (), (None,))
            return self.node(Kind.OPAQUE, None, value, data=operation)
        return value

    def physical(self, name: str, type: LLT | None) -> Node:
        if not type or type.scalable:
            return self.node(Kind.INPUT, type, data=(name, self.turn))
        if name in _ZERO_REGISTERS and not type.lanes:
            return self.constant(type, 0)
        if self.copied and self.copied[0] == name and self.copied[1].type == type:
            return self.copied[1]
        read = self.node(Kind.INPUT, type, data=(name, self.turn))
        # Reads at two types see the same bits, which the model does not know.
        if self.first_reads.setdefault((name, self.turn), read) is not read:
            self.made.restricted[read] = f"reading {name} at two types"
        return read

    def compute(self, opcode: str, type: LLT, *args: Node, name: str | None = None) -> Node:
        """Gives one step of an instruction, such as the extension of a loaded value."""
        operation = Operation(opcode, (None,) * len(args), (), (type,), name and (name, self.block))
        return self.node(Kind.COMPUTE, type, *args, data=operation)

    def constant(self, type: LLT, value: int) -> Node:
        operation = Operation("G_CONSTANT", (mir.IntConstant.of(type.bits, value),), (), (type,))
        return self.node(Kind.COMPUTE, type, data=operation)

    def hazard(self, node: Node, instruction: Instruction) -> None:
        self.made.hazards.append(value_graph.Hazard(node, self.guard, str(instruction)))

    def effect(
        self,
        shape: Hashable,
        args: dict[str, Node],
        text: str,
        is_final: bool = False,
        volatile: Hashable = None,
    ) -> None:
        """Adds an effect. One that observes memory may also change all of it."""
        turn = None if is_final else self.turn
        self.made.effects.append(Effect(shape, turn, self.guard, args, self.block, text, volatile))
        self.turn += 1
        self.copied = None
        if MEMORY_LABEL in args:
            identity = shape, None if is_final else self.turn
            self.memory = self.node(Kind.MEMORY, None, data=identity)

    def translate(self, instruction: Instruction, is_final: bool) -> None:
        """Adds an instruction to the graph. With `is_final`, nothing runs after it."""
        opcode, written = instruction.opcode, instruction.written
        virtual = all(register.is_virtual for register in written)
        if opcode in _ACCESSES and self._access(instruction):
            return
        if opcode == "COPY" and virtual:
            type = self.types.get(written[0].name)
            value = self.read(instruction.read[0], written[0].name, type)
            if value.type == type and type:
                self.made.named[written[0].name] = value
                return
        if opcode in ("G_FRAME_INDEX", "G_GLOBAL_VALUE") and virtual:
            self.made.named[written[0].name] = self._address(instruction)
        elif opcode == "G_VSCALE" and (type := self.types.get(written[0].name)):
            self.made.named[written[0].name] = self._scaled(type, instruction.operands[0])
        elif virtual and written and (opcode in SEMANTICS or opcode in self.environment.pure):
            self._pure(instruction)
        else:
            self._opaque_effect(instruction, is_final)

    def _address(self, instruction: Instruction) -> Node:
        type, [place] = self.types.get(instruction.defs[0].name), instruction.operands
        if not (type and isinstance(place, mir.Symbol) and place.offset):
            return self.node(Kind.ADDRESS, type, data=place)
        base = self.node(Kind.ADDRESS, type, data=mir.Symbol(place.name, 0, place.target_flags))
        return self.compute("G_PTR_ADD", type, base, self.constant(LLT(type.bits), place.offset))

    def _scaled(self, type: LLT, factor: mir.Operand) -> Node:
        """A function's attributes may bound vscale, so no counterexample may choose its value."""
        assert isinstance(factor, mir.IntConstant)
        vscale = self.node(Kind.OPAQUE, type, data=Operation("G_VSCALE", (), (), (type,)))
        return self.compute("G_MUL", type, vscale, self.constant(type, factor.bits))

    def _pure(self, instruction: Instruction) -> None:
        opcode, names = instruction.opcode, [register.name for register in instruction.written]
        types = tuple(map(self.types.get, names))
        args = [self.read(r, (names[0], n)) for n, r in enumerate(instruction.read)]
        typed = all(types) and all(arg.type for arg in args)
        is_modelled = typed and opcode in _MODELLED
        if not is_modelled and opcode in self.environment.commutative and len(args) > 1:
            args[:2] = sorted(args[:2], key=lambda arg: arg.number)
        operation = Operation(
            opcode,
            tuple(None if type(o) is Register else o for o in instruction.operands),
            instruction.flags,
            types,
            (names[0], self.block) if is_modelled and opcode not in CONSTANT_OPCODES else None,
            self._kinds(instruction),
        )
        kind = Kind.COMPUTE if is_modelled else Kind.OPAQUE
        node = self.node(kind, types[0] if len(types) == 1 else None, *args, data=operation)
        if opcode in _HAZARDS or (opcode not in OPCODES and any(w in opcode for w in _DIVISIONS)):
            self.hazard(node, instruction)
        if len(types) == 1:
            self.made.named[names[0]] = node
            return
        self.made.named["all", names[0]] = node
        for index, name in enumerate(names):
            self.made.named[name] = self.node(Kind.RESULT, types[index], node, data=index)

    def _kinds(self, instruction: Instruction) -> tuple[TypeKind, ...]:
        """Gives the kinds of an instruction's registers, or none if they cannot affect its meaning.

        They give the format of a float, and choose between the overloads of an intrinsic.
        """
        registers = (*instruction.written, *instruction.read)
        types = [self.made.types.get(register.name, BOOL) for register in registers]
        row = row_of(instruction.opcode)
        if instruction.opcode not in OPCODES or any(p.role is Role.UNKNOWN for p in row.ports):
            is_generic = instruction.opcode.startswith("G_")
            return tuple(type.kind for type in types) if is_generic else ()
        if (row.has_floats or "FmNsz" in row.flags) and any(type.needs_kind for type in types):
            return tuple(type.kind if type.needs_kind else TypeKind.ANY for type in types)
        return ()

    def _access(self, instruction: Instruction) -> bool:
        """Translates a load or a store. Gives False for one that must be an opaque effect."""
        is_store = instruction.opcode == "G_STORE"
        register, pointer = (*instruction.defs, *instruction.read)
        type = self.types.get(register.name)
        access = instruction.memory[0] if len(instruction.memory) == 1 else None
        if not (type and access and access.type) or type.scalable or access.type.scalable:
            return False
        held = type if access.type.size == type.size else LLT(access.type.size)
        if held != type and (type != LLT(type.bits) or held.bits > type.bits):
            return False
        address = self.read(pointer, (self.block, self.turn, "address"))
        is_ordered = bool(access.ordering) or access.is_volatile
        is_plain = not is_ordered and held.bits % 8 == 0
        is_plain = is_plain and address.type == self.environment.layout.pointer()
        what = "store" if is_store else "load", held.size
        volatile = what if access.is_volatile else None
        shape = what, volatile, access.ordering, address.type, access.alignment
        plain = value_graph.Access(self.turn, access.alignment)
        if is_store:
            value = self.read(register, (self.block, self.turn, "value"))
            if held != type:
                value = self.compute("G_TRUNC", held, value)
            if is_plain:
                store = self.node(Kind.STORE, None, self.memory, address, value, data=plain)
                self.memory = self.name("store", store)
                self.hazard(store, instruction)
            else:
                args = {pointer.name: address, register.name: value, MEMORY_LABEL: self.memory}
                self.effect((*shape, held), args, str(instruction), volatile=volatile)
            return True

        if is_ordered:
            args = {pointer.name: address, MEMORY_LABEL: self.memory}
            self.effect(shape, args, str(instruction), volatile=volatile)
            value = self.physical(f"the load of {held.size} bits", held)
        elif is_plain:
            value = self.node(Kind.LOAD, held, self.memory, address, data=plain)
            self.hazard(value, instruction)
        else:
            operation = Operation(f"a load of {held}", (None, None), (), (held,), access.alignment)
            value = self.node(Kind.OPAQUE, held, self.memory, address, data=operation)
            self.hazard(value, instruction)
        is_constant = "invariant" in access.flags or access.location in ("constant-pool", "got")
        if access.has_range or is_constant:
            self.made.restricted[value] = f"what is known of the value that {register.name} loads"
        if held != type:
            self.made.named["loaded", register.name] = value
            self.made.loaded[value] = register.name
            value = self.compute(_EXTENSIONS[instruction.opcode], type, value, name=register.name)
        self.made.named[register.name] = value
        return True

    def _opaque_effect(self, instruction: Instruction, is_final: bool) -> None:
        args: dict[str, Node] = {}
        for register in instruction.read:
            if register.is_virtual or instruction.opcode == "COPY":
                label = register.name + "'" * sum(k.rstrip("'") == register.name for k in args)
                args[label] = self.read(register, (self.block, self.turn, label))
        operands = instruction.defs + instruction.operands
        shape = (
            instruction.opcode,
            tuple(self._shape(operand) for operand in operands),
            instruction.flags,
            self._kinds(instruction),
            tuple(
                (m.access, m.type and m.type.plain, m.flags, m.ordering) for m in instruction.memory
            ),
        )
        if instruction.opcode == "COPY":
            self.effect(shape, args, str(instruction))
            self.copied = instruction.defs[0].name, next(iter(args.values()))
            return
        self.effect(shape, {**args, MEMORY_LABEL: self.memory}, str(instruction), is_final)
        results = [register.name for register in instruction.written if register.is_virtual]
        for index, name in enumerate(results):
            result = self.node(Kind.INPUT, self.types.get(name), data=(shape, self.turn, index))
            self.made.named[name] = result
            if instruction.opcode not in (INPUT, ARGUMENT_LIST):
                self.made.restricted[result] = f"the result of {instruction.opcode}"
        may_leave = not results or any(word in instruction.opcode for word in _CALLS)
        if may_leave and not is_final:  # It may be a call that never returns.
            self.guard = self.name("returned", self.fork_unknown("returns"))

    def _shape(self, operand: mir.Operand) -> Hashable:
        if type(operand) is not Register:
            return operand
        identity = self.types.get(operand.name) if operand.is_virtual else operand.name
        return identity, operand.is_written, operand.subregister
