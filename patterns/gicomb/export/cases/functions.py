"""Writes a finished draft as a MIR function."""

from gicomb.export.cases.boundary import Boundary
from gicomb.export.cases.draft import LEGALIZED, About, Draft, type_of
from gicomb.export.cases.naming import Names
from gicomb.export.cases.problem import Form
from gicomb.mir import builder
from gicomb.mir import operands as mir
from gicomb.mir.function import Block, Function, Instruction, Successor
from gicomb.simulate.constants import bits_of
from gicomb.simulate.example import operand_of
from gicomb.simulate.graph import Node, Value
from gicomb.simulate.witness import float_types, in_order
from gicomb.target.llt import LLT
from gicomb.target.opcodes import row_of
from gicomb.target.releases import name_in
from gicomb.target.rows import MEMORY_TRAITS, Role, Trait

_OBJECT_BYTES = 16


def function_of(draft: Draft, form: Form) -> Function:
    """Gives a function that has no name yet."""
    return _Writer(draft, form).function()


class _Writer:
    def __init__(self, draft: Draft, form: Form) -> None:
        problem = draft.problem
        self.draft, self.names = draft, Names(draft, form)
        self.boundary = Boundary(problem.convention, self.names, problem.instructions)
        self.floats = float_types(draft.nodes)
        self.blocks = [Block(0)]

    def function(self) -> Function:
        draft = self.draft
        values = [*dict.fromkeys(v for node in draft.nodes for v in node if v.is_register)]
        for value in values:
            if not value.source:
                self.boundary.bring_in(self._def(value), value.type in self.floats)
        # What a phi reads, and what must be in another block than the root, comes first.
        phis = [node for node in draft.nodes if node.opcode == "G_PHI"]
        apart = (node for node in draft.nodes if draft.has(About.APART, node))
        early = {*in_order(*apart, *(v.source for phi in phis for v in phi.uses if v.source))}
        for node in (node for node in draft.nodes if node in early):
            self._write(node)
        if phis or early:
            self._split(is_joined=bool(phis))
        for node in dict.fromkeys((*phis, *draft.nodes)):
            if node not in early:
                self._write(node)
        self._end(values)
        self.blocks[0].instructions[:0] = self.boundary.entry
        self.blocks[0].live_ins = self.boundary.live_ins
        marks = ["legalized"] * draft.answer(LEGALIZED)
        properties = builder.properties(*marks)
        if slots := [n[1] for n in draft.nodes if n.opcode == "G_FRAME_INDEX"]:
            numbers = sorted({*map(draft.addresses.index, slots)})
            objects = (f"  - {{ id: {n}, size: {_OBJECT_BYTES}, alignment: 16 }}" for n in numbers)
            properties["stack"] = "\n".join(("stack:", *objects))
        return Function("", self.blocks, properties)

    def _add(self, *instructions: Instruction) -> None:
        self.blocks[-1].instructions += instructions

    def _input(self, name: str, llt: LLT) -> mir.Register:
        return self.boundary.bring_in(builder.define(self.names.new(name), llt))

    def _split(self, is_joined: bool) -> None:
        """Starts a new block, which has two predecessors if it `is_joined`."""
        if is_joined:
            condition = self._input("cond", self.draft.vocabulary.integer(1))
            self._add(Instruction((), "G_BRCOND", (condition, mir.BlockRef(2))))
        self.blocks[0].successors = [Successor(n) for n in range(1, 2 + is_joined)]
        self.blocks += [Block(1, successors=[Successor(2)]), Block(2)] if is_joined else [Block(1)]

    def _end(self, values: list[Value]) -> None:
        draft, results = self.draft, list[tuple[mir.Register, bool]]()
        for value in sorted(values, key=lambda value: value.source is not draft.root):
            count = draft.other_uses(value)
            if count and draft.has(About.STORED, value):
                self._store(builder.use(self._def(value)), type_of(value))
                count -= 1
            results += [(self._def(value), value.type in self.floats)] * count
        if any(value in draft.blocks for value in draft.root) and not draft.root.defs:
            here = self.blocks[-1]
            falls = Trait.JUMP not in row_of(draft.root.opcode).traits
            here.successors = [Successor(here.number + n) for n in (1, 2)[not falls :]]
            self.blocks.append(Block(here.number + 1, successors=[]))
            self._add(*self.boundary.leave([]))
            self.blocks.append(Block(here.number + 2))
        self._add(*self.boundary.leave(results))

    def _store(self, register: mir.Register, llt: LLT) -> None:
        operands = register, self._input("address", self.draft.layout.pointer())
        self._add(Instruction((), "G_STORE", operands, memory=(mir.MemoryOperand("store", llt),)))

    def _def(self, value: Value) -> mir.Register:
        bank = self.draft.problem.convention.bank if self.draft.has(About.BANKED, value) else "_"
        return mir.Register(self.names[value], type_of(value), bank)

    def _write(self, node: Node) -> None:
        draft = self.draft
        self._add(
            Instruction(
                tuple(map(self._def, node.results)),
                name_in(draft.problem.release, node.opcode) or node.opcode,
                tuple(self._use(node, position) for position in range(node.defs, len(node))),
                builder.spell_flags(draft.flags_of(node)),
                memory=self._memory(node),
            )
        )
        if draft.has(About.CLOBBERED, node):
            integer = draft.vocabulary.integer(32)
            self._store(self._input("stored", integer), integer)

    def _use(self, node: Node, position: int) -> mir.Operand:
        value = node[position]
        if value in self.draft.blocks:
            return mir.BlockRef(position // 2 - 1 if node.defs else self.blocks[-1].number + 2)
        if value in self.draft.addresses:
            number, is_slot = self.draft.addresses.index(value), node.opcode == "G_FRAME_INDEX"
            offset = number * _OBJECT_BYTES
            return mir.StackSlot(False, number) if is_slot else mir.Symbol(builder.GLOBAL, offset)
        if value.is_register:
            return mir.Register(self.names[value])
        if isinstance(name := value.literal, str):
            return mir.Intrinsic(self.draft.problem.intrinsics.get(name, f"llvm.{name}"))
        llt = value.type.llt or LLT(bits_of(value))
        return operand_of(value.literal, node.opcode, llt.element)

    def _memory(self, node: Node) -> tuple[mir.MemoryOperand, ...]:
        draft, row = self.draft, row_of(node.opcode)
        if MEMORY_TRAITS.isdisjoint(row.traits):
            return ()
        flags = ("volatile",) * draft.has(About.VOLATILE, node)
        if Trait.BLOCK in row.traits:
            pointers = sum(port.role is Role.POINTER for port in row.ports)
            written = mir.MemoryOperand("store", LLT(8), flags)
            return (written, mir.MemoryOperand("load", LLT(8), flags))[:pointers]
        if Trait.ACCESS in row.traits and Role.OFFSET not in row.roles.values():
            return (mir.MemoryOperand("load store", type_of(node[0]), flags, ("monotonic",)),)
        is_store = not node.defs or row.ports[0].role is Role.POINTER
        llt = type_of(node[node.defs if is_store else 0])
        if Trait.ACCESS not in row.traits and (bits := draft.access_bits(node)) != llt.size:
            llt = LLT(bits // (llt.lanes or 1), llt.lanes)
        access = mir.MemoryOperand("store" if is_store else "load", llt, flags)
        if Trait.ACCESS in row.traits or draft.alignment(node) == access.alignment:
            return (access,)
        aligned = (f"align {draft.alignment(node)}",)
        return (mir.MemoryOperand(access.access, llt, flags, attributes=aligned),)
