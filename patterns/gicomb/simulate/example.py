"""Turns a concrete graph into MIR instructions, which a lint shows as its example of an input."""

from typing import TypeAlias

from gicomb.mir import builder, floats
from gicomb.mir import operands as mir
from gicomb.mir.function import Instruction
from gicomb.mir.intrinsics import llvm_name
from gicomb.rules.operands import ComparePredicate, FloatLiteral
from gicomb.simulate.graph import Graph, Literal, Node, Value
from gicomb.simulate.holds import bits_of
from gicomb.target.llt import LLT
from gicomb.target.opcodes import row_of
from gicomb.target.rows import Role

Names: TypeAlias = dict[Value, str]


def as_mir(
    graph: Graph, named: Names | None = None, part: list[Node] | None = None
) -> list[Instruction]:
    """Gives the whole program, or a part of it. It uses the names in `named`, and adds to them.

    A register that no instruction defines is an input, and has its type at its first use.
    """
    names = {} if named is None else named

    def name(value: Value) -> str:
        return names.setdefault(value, f"%v{len(names)}")

    def use(value: Value, node: Node) -> mir.Operand:
        if isinstance(value.literal, str) and node.instruction:
            return mir.Intrinsic(llvm_name(node.instruction.record))
        if value.literal is not None or not value.is_register:
            return operand_of(value.literal, node.opcode, value.type.llt or LLT(bits_of(value)))
        is_new_input = value not in names and not value.source
        return mir.Register(name(value), value.type.llt if is_new_input else None)

    return [
        Instruction(
            tuple(builder.define(name(value), value.type.llt) for value in node.results),
            node.opcode,
            tuple(use(value, node) for value in node.uses),
            builder.spell_flags(sorted(node.flags)),
        )
        for node in ((graph.program or ()) if part is None else part)
    ]


def operand_of(literal: Literal | None, opcode: str, type: LLT) -> mir.Operand:
    """Spells a literal as an operand of an opcode that is no register."""
    roles = [port.role for port in row_of(opcode).ports]
    match literal:
        case int(number) if Role.INT_CONSTANT in roles or Role.FLOAT_CONSTANT in roles:
            return builder.typed_constant(type, number, is_float=Role.FLOAT_CONSTANT in roles)
        case int(number):
            return mir.Immediate(mir.IntConstant.of(type.bits, number).signed)
        case FloatLiteral(text) if format := type.float_format:
            return mir.FloatConstant.of(format, floats.nearest(text, format))
        case ComparePredicate(is_float, name):
            return mir.Predicate(is_float, name)
    return builder.UNKNOWN
