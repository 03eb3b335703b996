"""Turns a graph into one valid input, by choosing the types and constants that it leaves open.

A lint reports that something can happen only after it has found such an input, its witness.
"""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice, product

from gicomb.rules.builtins import BUILTINS, Asks
from gicomb.rules.integers import truncated
from gicomb.rules.operands import ComparePredicate, FloatLiteral
from gicomb.simulate.graph import SOME_CONSTANT, Conflict, Graph, Literal, Node, Type, Value, leaves
from gicomb.simulate.holds import is_true
from gicomb.target.instructions import CONSTANT_OPCODES, REGISTER_KINDS, SPLAT_OPCODES, SlotKind
from gicomb.target.llt import LLT, SCALAR, Kind
from gicomb.target.relations import WIDER
from gicomb.target.requirements import Requirement, SearchTooLong, bind, valid_types
from gicomb.target.rows import Role

_TRIES = 300
_TYPES = (
    *(LLT(bits) for bits in (32, 64, 16, 8, 1)),
    *(LLT(64, address_space=space) for space in (0, 1)),
    *(LLT(bits, lanes) for lanes in (2, 4) for bits in (32, 64, 16, 1)),
    LLT(64, 2, address_space=0),
    LLT(32, 4, scalable=True),
)
_NUMBERS = (5, 3, 4, 2, 7, 1, 8, 0, -1, -2)
UNUSUAL = ((LLT(64), 1_000_003), (LLT(32), 1 << 21), (LLT(16), -12_345))
"""Types and constants to prefer where an input should avoid the rules for special cases."""
_UNNAMED: dict[SlotKind, Literal] = {
    SlotKind.IMMEDIATE: SOME_CONSTANT,
    SlotKind.INT_CONSTANT: SOME_CONSTANT,
    SlotKind.FLOAT_CONSTANT: FloatLiteral("1.5"),
    SlotKind.INT_PREDICATE: ComparePredicate(False, "ult"),
    SlotKind.FLOAT_PREDICATE: ComparePredicate(True, "olt"),
}


def close(graph: Graph, preferred: tuple[LLT, int] | None = None) -> None:
    """Fills in `graph.program`. Raises `Conflict` or `Undecided` if no input is found."""
    first_types, first_numbers = ([preferred[0]], [preferred[1]]) if preferred else ([], [])
    program = in_order(graph.root)
    for node in program:
        node.most = len(node)
        if node.opcode in CONSTANT_OPCODES:
            node[0].type.narrow(None, SCALAR)
            node[1].fix(node[0].literal)
            node[0].literal = None
        for value, slot in zip(node, node.slots, strict=True):
            value.is_register |= slot.kind in REGISTER_KINDS
            if value.literal is None:
                value.fix(_UNNAMED.get(slot.kind))
        if node.opcode == "COPY":
            node[0].type.merge(node[1].type)
    values = list(dict.fromkeys(value for node in program for value in node))
    if any(value.literal is not None and value.source for value in values):
        raise Conflict

    facts = graph.facts()
    rows = [(BUILTINS[fact.name], fact) for fact in facts]
    wider = [WIDER(*(each.type for each in fact.registers[:2])) for row, fact in rows if row.wider]
    types = list(dict.fromkeys(value.type for value in values))
    floats = _floats(program) if graph.extended_llt else None
    # Types that only the verifier accepts are chosen only if the rule allows no others.
    for meaningful in (True, False):
        required = [each for node in program for each in requirements(node, meaningful)]
        if _choose_types(types, required + wider, [*first_types, *_TYPES], floats):
            break
    else:
        raise Conflict

    graph.program = program
    graph.assumed = [fact for row, fact in rows if row.asks is Asks.KNOWN_BITS]
    free = [value for value in values if value.literal is SOME_CONSTANT]
    written = [n + step for f in facts for n in leaves(f.constants, int) for step in (0, -1, 1)]
    options = [
        (*first_numbers, *_NUMBERS[i % 4 :], *written, *_NUMBERS[: i % 4]) for i in range(len(free))
    ]
    for numbers in islice(product(*options), _TRIES):
        for value, number in zip(free, numbers, strict=True):
            value.literal = number
        if all(is_true(fact, graph) for fact in facts):
            break
    else:
        raise Conflict
    constants = [value for value in values if value.is_register and value.literal is not None]
    program[:0] = [node for value in constants for node in define_constant(value, value.literal)]


def define_constant(value: Value, literal: Literal | None) -> list[Node]:
    """Gives the instructions that make a register a constant, or a splat."""
    llt = value.type.llt
    assert llt
    value.literal, lane = None, Value(llt.element) if llt.lanes else value
    lane.is_register = True
    opcode = CONSTANT_OPCODES[isinstance(literal, FloatLiteral)]
    if isinstance(literal, int):
        literal = truncated(literal, llt.bits)
    nodes = [Node(opcode, None, [lane, Value(llt.element, literal)], 1)]
    if llt.lanes:
        count = 1 if llt.scalable else llt.lanes
        nodes.append(Node(SPLAT_OPCODES[llt.scalable], None, [value, *[lane] * count], 1))
    return [node.defining() for node in nodes]


def requirements(node: Node, meaningful: bool = False) -> list[Requirement]:
    """What the newest verifier, or else the prover, requires of the `Type`s of a node."""
    instruction = node.instruction
    if not instruction or not (meaningful or instruction.row.verifier):
        return []
    types = {slot.type_index: value.type for value, slot in zip(node, node.slots, strict=True)}
    column = instruction.row.meaningful if meaningful else instruction.row.required_by()
    return bind(column, types, instruction.repeats(len(node)))


def in_order(*roots: Node) -> list[Node]:
    """Lists these instructions and all that they use, each after those that it uses."""
    finished: dict[Node, None] = {}
    entered = set()

    def visit(node: Node) -> None:
        if node in finished:
            return
        results = node.results
        if node in entered or len(set(results)) < len(results):
            raise Conflict
        entered.add(node)
        for value in node.uses:
            if value.source:
                visit(value.source)
        finished[node] = None

    for root in roots:
        visit(root)
    return list(finished)


def _floats(program: list[Node]) -> set[Type]:
    """The types of the values that are float constants, or that an opcode takes to be floats."""
    return {
        value.type
        for node in program
        if node.instruction
        for value, slot in zip(node, node.slots, strict=True)
        if node.instruction.row.roles.get(slot.type_index) is Role.FLOAT
        or isinstance(value.literal, FloatLiteral)
    }


def _with_kinds(pool: Iterable[LLT], prefers_floats: bool) -> list[LLT]:
    """Gives each number of a pool as an integer and as a float, with the preferred kind first."""
    found: list[LLT] = []
    for llt in pool:
        if llt.address_space is not None:
            found.append(llt)
            continue
        found.append(llt._replace(kind=Kind.INTEGER))
        if format := llt.float_format:
            found.append(llt._replace(kind=format.kind))
    return sorted(dict.fromkeys(found), key=lambda llt: llt.is_float != prefers_floats)


def _choose_types(
    types: list[Type], required: list[Requirement], pool: list[LLT], floats: set[Type] | None
) -> bool:
    """Gives each open type the first of `pool` that is valid. Returns whether it could.

    `floats` has the types that should be floats, or is None if types have no kinds.
    """
    related = {each for _, a, b, _, _ in required if a is not b for each in (a, b)}
    if related:
        for llt in filter(None, (each.llt for each in types)):
            pool += [llt, llt.element, *(llt.plain._replace(bits=b) for b in (llt.bits * 2, 1))]
        for repeats in filter(None, dict.fromkeys(each.repeats for each in required)):
            pool[1:1] = [LLT(32, repeats), LLT(32 * repeats), LLT(32, 2 * repeats)][repeats == 1 :]
    pools = [pool] if floats is None else [_with_kinds(pool, False), _with_kinds(pool, True)]
    shapes = [{llt: llt.shape for llt in each} for each in pools]

    def open_options(each: Type) -> list[LLT]:
        offered = shapes[each in (floats or ())]
        return [llt for llt, shape in offered.items() if shape & each.shapes]

    # Known types come first, and unrelated ones last, so that the search seldom backtracks.
    options = {
        each: [each.llt] if each.llt else open_options(each)
        for each in sorted(types, key=lambda each: (not each.llt, each not in related))
    }
    with suppress(SearchTooLong):
        for chosen in valid_types(required, options, len(types) + _TRIES):
            for each, llt in chosen.items():
                each.narrow(llt)
            return True
    return False
