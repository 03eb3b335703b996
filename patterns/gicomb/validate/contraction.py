"""Lets a sum of the old code be fused with its product, as a proof of a rule does."""

from collections.abc import Container, Sequence

from gicomb.smt.machine import Machine
from gicomb.smt.opcodes.contraction import Fusion, contracted, shapes
from gicomb.smt.terms import truth
from gicomb.target.flags import CONTRACT, flags_named
from gicomb.validate.encoding import Encoding
from gicomb.validate.value_graph import Kind, Node


def contract(encoding: Encoding, node: Node, machine: Machine, defined: Container[Node]) -> None:
    """Widens the value of a node that has just been defined, if it is such a sum."""

    def source(each: Node) -> tuple[str, Sequence[Node]]:
        """A value's type has no kind here, so only the usual formats are fused."""
        is_plain = each in defined and each.kind is Kind.COMPUTE and not each.operation.kinds
        return (each.operation.opcode, each.args) if is_plain else ("", ())

    fusions = []
    for shape in shapes(*source(node), source):
        flags, of_product = (flags_named(each.operation.flags) for each in (node, shape.way[-1]))
        is_licensed = CONTRACT in flags and CONTRACT in of_product
        operands = [encoding.values[each][0] for each in shape.operands]
        fusions.append(
            Fusion(
                operands, shape, truth(is_licensed or encoding.environment.contracts), of_product
            )
        )
    if fusions:
        [usual] = encoding.values[node]
        encoding.values[node] = [contracted(machine, usual, flags, fusions)]
