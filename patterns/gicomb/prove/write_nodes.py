"""Writes the nodes of a claim as MIR, with the immediates and flags of a solver's model."""

from collections.abc import Iterator, Sequence
from typing import Any

from gicomb.matcher.values import Operand, Temp
from gicomb.mir import builder
from gicomb.mir import operands as mir
from gicomb.mir.function import Instruction
from gicomb.prove import memory_report
from gicomb.prove.claim import Node, Use, Variable
from gicomb.prove.encoding import Encoding
from gicomb.prove.obligations import Solution
from gicomb.rules.integers import signed
from gicomb.rules.operands import ComparePredicate
from gicomb.smt.solver import Model
from gicomb.target.flags import FLOAT_PREDICATES, INT_PREDICATES
from gicomb.target.instructions import CONSTANT_OPCODES, SPLAT_OPCODES, SlotKind
from gicomb.target.rows import Role


def lanes_as_mir(result: mir.Register, lanes: Sequence[int], is_float: bool) -> list[Instruction]:
    if len(set(lanes)) == 1:
        return builder.constant(result, lanes[0], is_float)
    assert result.type
    parts = [builder.define(f"{result.name}__{n}", result.type.element) for n in range(len(lanes))]
    each = (builder.constant(part, n, is_float) for part, n in zip(parts, lanes, strict=True))
    whole = Instruction((result,), SPLAT_OPCODES[False], tuple(map(builder.use, parts)))
    return [*(instruction for made in each for instruction in made), whole]


class Writer(Solution):
    def __init__(self, model: Model, code: Encoding) -> None:
        super().__init__(model)
        self.code = code

    def register(self, variable: Variable) -> mir.Register:
        return builder.define(f"%{self.code.claim.names[variable]}", self.code.types[variable])

    def instructions(self, nodes: Sequence[Node]) -> Iterator[Instruction]:
        """A target's own opcode is written as itself, and not as its meaning."""
        code = self.code
        for node in (each for each in nodes if not each.within):
            defs = tuple(map(self.register, node.defs))
            if node.lanes is not None:
                lanes = [*map(self.number, code.built_lanes(node))]
                yield from lanes_as_mir(defs[0], lanes, node.opcode == "G_FCONSTANT")
                continue
            if node.opcode in CONSTANT_OPCODES:
                is_float = node.opcode == "G_FCONSTANT"
                has_value = not is_float or code.types[node.defs[0]].float_format
                value = code.argument(node, node.uses[0], code.before) if has_value else 0
                yield from builder.constant(defs[0], self.number(value), is_float)
                continue
            if node.memory:
                yield memory_report.access(code.memory, self, node, self.register)
                continue
            flags = (name for name, is_set in code.flags.of(node).items() if self.holds(is_set))
            written = node.instance or node
            uses = (self._operand(node, use, index) for index, use in enumerate(written.uses))
            yield Instruction(defs, written.opcode, tuple(uses), builder.spell_flags(flags))

    def _operand(self, node: Node, use: Use, index: int) -> mir.Operand:
        port = node.row.port(False, index)
        if isinstance(use, ComparePredicate):
            return mir.Predicate(*use)
        kind = self.code.claim.kinds[use] if isinstance(use, Operand) else None
        if isinstance(use, Operand | Temp) and kind in (SlotKind.REGISTER, None):
            return mir.Register(f"%{self.code.claim.names[use]}")
        argument: Any = self.code.argument(node, use, self.code.before)
        if port.role is Role.INT_CONSTANT:
            return mir.IntConstant.of(argument.size(), self.number(argument))
        if isinstance(argument, tuple):
            lanes = (signed(self.number(lane), 64) for lane in argument)
            return mir.ShuffleMask(tuple(None if lane < 0 else lane for lane in lanes))
        if kind in (SlotKind.INT_PREDICATE, SlotKind.FLOAT_PREDICATE):
            is_float = kind is SlotKind.FLOAT_PREDICATE
            names = FLOAT_PREDICATES if is_float else INT_PREDICATES
            return mir.Predicate(is_float, names[self.number(argument)])
        return mir.Immediate(signed(self.number(argument), 64))
