"""Holds the instructions of a claim against the opcode table, including its `beyond` column."""

from gicomb.matcher.values import Operand, Temp
from gicomb.prove.claim import Node, Types, Variable
from gicomb.target.llt import LLT
from gicomb.target.opcodes import OPCODES
from gicomb.target.requirements import why_invalid
from gicomb.target.rows import Role


def indexed(node: Node) -> list[tuple[int, Variable]]:
    """Lists the operands that have a type index, each after that index."""
    pairs = zip(node.indices, node.defs + node.uses, strict=True)
    return [(i, at) for i, at in pairs if i is not None and isinstance(at, Operand | Temp)]


def with_role(node: Node, role: Role) -> list[Variable]:
    return [at for index, at in indexed(node) if OPCODES[node.opcode].roles[index] is role]


def flaw(node: Node, types: Types) -> str | None:
    """Says why an instruction is invalid or meaningless at these types, if it is."""
    by_index: dict[int, LLT] = {}
    for index, at in indexed(node):
        type = types[at].element if node.is_splat else types[at]
        if by_index.setdefault(index, type) != type:
            return f"{node.opcode} needs one type where it has {by_index[index]} and {type}"
    reason = why_invalid(OPCODES[node.opcode].meaningful, by_index, node.repeats)
    return reason and f"{node.opcode} needs {reason}"
