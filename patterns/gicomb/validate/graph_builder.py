"""Adds nodes and effects to a graph, and tracks control and memory at the current instruction."""

from collections.abc import Hashable

from gicomb.mir import operands as mir
from gicomb.mir.flow import ControlFlow
from gicomb.mir.function import Instruction
from gicomb.mir.operands import Register
from gicomb.target.llt import LLT
from gicomb.validate.environment import Environment
from gicomb.validate.value_graph import (
    BOOL,
    Behaviour,
    Effect,
    Graph,
    Hazard,
    Kind,
    Node,
    Operation,
)

_ZERO_REGISTERS = ("$wzr", "$xzr")


class GraphBuilder:
    def __init__(self, graph: Graph, flow: ControlFlow, environment: Environment) -> None:
        self.graph, self.environment, self.types = graph, environment, flow.function.types
        self.made = Behaviour(loops={b: loop.header for loop in flow.loops for b in loop.blocks})
        self.block = flow.order[0]
        self.guard = self.always = self.node(Kind.ALWAYS, BOOL)
        self.memory, self.turn = self.node(Kind.MEMORY, None, data="start"), 0
        self.counts: dict[Hashable, int] = {}
        self.copied: tuple[str, Node] | None = None
        """If the last effect was a copy to a physical register, this is that register and value."""

    def node(self, kind: Kind, type: LLT | None, *args: Node, data: Hashable = None) -> Node:
        node = self.graph.node(kind, type, *args, data=data)
        self.made.blocks.setdefault(node, self.block)
        return node

    def name(self, what: Hashable, node: Node) -> Node:
        """Names a node by `what`, its block, and how many such nodes the block has had."""
        key = what, self.block
        self.counts[key] = self.counts.get(key, 0) + 1
        self.made.named[(*key, self.counts[key])] = node
        return node

    def fork(self, decision: Node) -> Node:
        """Gives the edge on which a decision is true, and continues along the other edge."""
        taken = self.node(Kind.EDGE, BOOL, self.guard, decision, data=True)
        self.guard = self.node(Kind.EDGE, BOOL, self.guard, decision, data=False)
        return taken

    def maybe(self, what: Hashable) -> Node:
        return self.node(Kind.MAYBE, BOOL, data=(what, self.block, self.turn))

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
        if self.counts.setdefault((name, self.turn), read.number) != read.number:
            self.made.restricted[read] = f"reading {name} at two types"
        return read

    def constant(self, type: LLT, value: int) -> Node:
        operation = Operation("G_CONSTANT", (mir.IntConstant.of(type.bits, value),), (), (type,))
        return self.node(Kind.COMPUTE, type, data=operation)

    def hazard(self, node: Node, instruction: Instruction) -> None:
        self.made.hazards.append(Hazard(node, self.guard, str(instruction)))

    def convert(self, opcode: str, value: Node, type: LLT, name: str | None) -> Node:
        operation = Operation(opcode, (None,), (), (type,), name and (name, self.block))
        return self.node(Kind.COMPUTE, type, value, data=operation)

    def effect(
        self,
        shape: Hashable,
        args: dict[str, Node],
        text: str,
        is_final: bool = False,
        volatile: Hashable = None,
    ) -> None:
        turn = None if is_final else self.turn
        self.made.effects.append(Effect(shape, turn, self.guard, args, self.block, text, volatile))
        self.turn += 1
        self.copied = None
