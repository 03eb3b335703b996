"""Turns a concrete graph into MIR instructions, which a lint shows as its example of an input."""

from typing import TypeAlias

from gicomb.mir import builder, floats
from gicomb.mir import operands as mir
from gicomb.mir.function import Instruction
from gicomb.mir.intrinsics import llvm_name
from gicomb.rules.operands import ComparePredicate, FloatLiteral, dag_text
from gicomb.simulate.analyses import KNOWN_BITS, OTHER_USES
from gicomb.simulate.constants import bits_of
from gicomb.simulate.graph import NAN, Graph, Lanes, Literal, Node, Value
from gicomb.source.wording import counted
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


def assumptions(graph: Graph, names: Names) -> list[str]:
    """Words what a closed graph assumes. `names` are those that `as_mir` gave its values."""

    def shown(arg: object) -> str:
        if isinstance(arg, Node):
            return f"the {arg.opcode}"
        return names.get(arg, "%v") if isinstance(arg, Value) else str(arg)

    worded = []
    for (name, args), answer in graph.assumed.items():
        asked = dag_text(name, map(shown, args))
        if name == KNOWN_BITS:
            worded.append(f"the known bits of {shown(args[0])} pass the conditions on them")
        elif name == OTHER_USES:
            worded.append(f"{shown(args[0])} has {counted(answer, 'other use')}")
        elif isinstance(answer, bool):
            worded.append(f"{asked} {'holds' if answer else 'does not hold'}")
        else:
            worded.append(f"{asked} is {answer}")
    return worded


def operand_of(literal: Literal | None, opcode: str, type: LLT) -> mir.Operand:
    """Spells a literal as an operand of an opcode that is no register."""
    roles = [port.role for port in row_of(opcode).ports]
    match literal:
        case int(number) if Role.INT_CONSTANT in roles or Role.FLOAT_CONSTANT in roles:
            return builder.typed_constant(type, number, is_float=Role.FLOAT_CONSTANT in roles)
        case int(number):
            return mir.Immediate(mir.IntConstant.of(type.bits, number).signed)
        case Lanes(numbers):
            return mir.ShuffleMask(tuple(None if number < 0 else number for number in numbers))
        case FloatLiteral() if literal == NAN and (format := type.float_format):
            bits = floats.not_finite(False, floats.quiet_bit(format), format)
            return mir.FloatConstant.of(format, bits)
        case FloatLiteral(text) if format := type.float_format:
            return mir.FloatConstant.of(format, floats.nearest(text, format))
        case ComparePredicate(is_float, name):
            return mir.Predicate(is_float, name)
    return builder.UNKNOWN
