"""The constants of a graph: how a matcher finds them, and the instructions that make them."""

from gicomb.rules.integers import truncated
from gicomb.rules.operands import FloatLiteral
from gicomb.simulate.graph import SOME_CONSTANT, SOME_FLOAT, Graph, Lanes, Literal, Node, Value
from gicomb.simulate.unknowns import Undecided
from gicomb.target.instructions import CONSTANT_OPCODES, SPLAT_OPCODES
from gicomb.target.opcodes import opcodes_with
from gicomb.target.rows import Trait

_CASTS = opcodes_with(Trait.CASTS_CONSTANT)
_JOINS = opcodes_with(Trait.JOINS_LANES)
_HINTS = opcodes_with(Trait.HINT)
MAY_GIVE_CONSTANTS = frozenset(
    (*CONSTANT_OPCODES, *SPLAT_OPCODES, *_CASTS, *_JOINS, *_HINTS, "COPY")
)
"""The search for a constant fails at any other opcode."""


def literal_of(value: Value, graph: Graph) -> Literal | None:
    """Returns the literal that the matcher's search for a constant finds behind an operand."""
    while graph.program is not None and value.source and value.source.opcode == "COPY":
        value = value.source[1]
    source, llt = value.source, value.type.llt
    if value.literal is not None or source is None:
        return value.literal
    if source.opcode == "G_CONSTANT":
        literal = source[1].literal
        return literal if isinstance(literal, int) and llt and llt.bits <= 64 else SOME_CONSTANT
    if graph.program is None:
        return None
    if source.opcode == "G_FCONSTANT":
        if isinstance(source[1].literal, int):
            raise Undecided
        return source[1].literal
    if source.opcode == "G_SPLAT_VECTOR":  # It is a constant, but equals no literal.
        lane = _lane_of(source[1], graph)
        if isinstance(lane, FloatLiteral):
            raise Undecided
        return None if lane is None else SOME_CONSTANT
    is_vector = bool(llt and llt.lanes)
    if source.opcode in _JOINS:
        return _joined(source, [_lane_of(use, graph) for use in source.uses], graph)
    # The search looks through the casts of a scalar, and through the true hints on a vector.
    if source.opcode in (_HINTS if is_vector else _CASTS):
        return _joined(source, [literal_of(source[1], graph)], graph)
    return None


def _lane_of(value: Value, graph: Graph) -> Literal | None:
    """In a lane, the search also looks through a `G_ANYEXT` whose new bits are dropped again."""
    found, source = literal_of(value, graph), value.source
    while found is None and source and source.opcode in (*_CASTS, "COPY", "G_ANYEXT"):
        if source.opcode == "G_ANYEXT" and literal_of(source[1], graph) is not None:
            raise Undecided
        source = source[1].source
    return found


def _joined(source: Node, inputs: list[Literal | None], graph: Graph) -> Literal | None:
    """Zero keeps its value through every cast, and meets every flag and hint."""
    if None in inputs:
        return None
    if all(each == 0 for each in inputs):
        return 0
    if source.opcode == "G_BUILD_VECTOR" and not any(is_unchosen(x, graph) for x in inputs):
        bits = bits_of(source[0])
        numbers = tuple(truncated(each, bits) for each in inputs if isinstance(each, int))
        if len(numbers) == len(inputs):
            return Lanes(numbers) if len(set(numbers)) > 1 else numbers[0]
        if len(set(inputs)) == 1:
            return inputs[0]
    raise Undecided


def is_unchosen(literal: Literal | None, graph: Graph) -> bool:
    """Whether the search for a witness has yet to choose this constant."""
    return graph.is_choosing and (literal is SOME_CONSTANT or literal is SOME_FLOAT)


def bits_of(value: Value) -> int:
    llt = value.type.llt
    return llt.bits if llt else 64


def define_constant(value: Value, literal: Literal | None) -> list[Node]:
    """Gives the instructions that make a register a constant, or a vector of constants."""
    llt = value.type.llt
    if llt is None:
        raise Undecided
    value.literal, nodes = None, []
    for each in literal.numbers if isinstance(literal, Lanes) else [literal]:
        lane = Value(llt.element) if llt.lanes else value
        lane.is_register = True
        held = Value(llt.element, truncated(each, llt.bits) if isinstance(each, int) else each)
        nodes.append(Node(CONSTANT_OPCODES[isinstance(each, FloatLiteral)], None, [lane, held], 1))
    if llt.lanes:
        lanes = [node[0] for node in nodes] * (1 if llt.scalable else llt.lanes // len(nodes))
        nodes.append(Node(SPLAT_OPCODES[llt.scalable], None, [value, *lanes], 1))
    return [node.defining() for node in nodes]
