"""Adds to a solved draft the instructions that make its constants and its known bits."""

from gicomb.export.cases.builtins import IDIOMS
from gicomb.export.cases.draft import About, Draft, type_of
from gicomb.fuzz.trial import Known
from gicomb.rules.integers import truncated
from gicomb.rules.operands import FloatLiteral
from gicomb.simulate.constants import define_constant
from gicomb.simulate.graph import Conflict, Lanes, Node, Value
from gicomb.target.llt import LLT, Kind


def finish(draft: Draft) -> None:
    """Raises `Conflict` if the combiner would erase the root, as nothing uses its results."""
    results = draft.root.results
    if results and not any(map(draft.other_uses, results)):
        raise Conflict
    made = [node for value in [*draft.known] for node in _analysable(draft, value)]
    nodes = [*made, *draft.nodes]
    # Equal constants share a register, as they do in real code, unless their uses are counted.
    counted = {question.args[0] for question in draft.assumed if question.name == About.USES}
    constants: dict[object, Value] = {}
    for node in nodes:
        for position, value in enumerate(node):
            if value.is_register and value.literal is not None:
                key = value if value in counted else (_bits(value), type_of(value))
                node.replace(position, constants.setdefault(key, value))
    defined = [node for v in constants.values() for node in define_constant(v, v.literal)]
    draft.program = [*_without_repeats(defined), *nodes]


def _bits(value: Value) -> object:
    literal = value.literal
    return truncated(literal, type_of(value).bits) if isinstance(literal, int) else literal


def _without_repeats(nodes: list[Node]) -> list[Node]:
    """Lets the vectors of constants share the registers of their equal lanes."""
    lanes = {value for node in nodes for value in node.uses if value.is_register}
    first: dict[object, Value] = {}
    shared = {}
    for node in nodes:
        if node[0] in lanes:
            shared[node[0]] = first.setdefault((node[1].literal, node[0].type.llt), node[0])
    for node in nodes:
        for position in range(node.defs, len(node)):
            node.replace(position, shared.get(node[position], node[position]))
    return [node for node in nodes if shared.get(node[0], node[0]) is node[0]]


def _analysable(draft: Draft, value: Value) -> list[Node]:
    """Computes an input from another, so that the analyses find of it what the draft assumes."""
    llt, (zeros, ones) = type_of(value), draft.known[value]
    steps = [idiom for name, idiom in IDIOMS.items() if draft.has(About.ANALYSIS, value, name)]
    steps += [("G_AND", (None, truncated(~zeros, llt.bits)))] * bool(zeros)
    steps += [("G_OR", (None, ones))] * bool(ones)
    nodes, result = list[Node](), value
    for opcode, operands in reversed(dict.fromkeys(steps)):
        if llt.address_space is not None and opcode != "G_FREEZE":
            raise Conflict
        llt = llt._replace(kind=Kind.INTEGER) if llt.is_float and opcode == "G_SITOFP" else llt
        source = _register(llt)
        uses = [source if each is None else _register(llt, each) for each in operands]
        nodes.insert(0, Node(opcode, None, [result, *uses], 1).defining())
        result = source
    if nodes:
        draft.known[result] = Known(0, 0)
    return nodes


def _register(llt: LLT, literal: int | Lanes | FloatLiteral | None = None) -> Value:
    value = Value(llt, literal)
    value.is_register = True
    return value
