"""Closes all that a graph leaves open, which gives one valid input. A lint that says that
something can happen has found an input on which it does."""

from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from gicomb.rules.operands import ComparePredicate, FloatLiteral
from gicomb.simulate.constants import truncated
from gicomb.simulate.graph import SOME_CONSTANT, Conflict, Graph, Literal, Node, Term, Type, Value
from gicomb.simulate.holds import is_true
from gicomb.target.constraints import WIDER, Relation
from gicomb.target.instructions import SlotKind
from gicomb.target.llt import LLT, SCALAR, VECTORS

_TRIES = 300
_TYPES = (
    *(LLT(bits) for bits in (32, 64, 16, 8, 1)),
    *(LLT(64, address_space=space) for space in (0, 1)),
    *(LLT(bits, lanes) for lanes in (2, 4) for bits in (32, 64, 16, 1)),
    LLT(64, 2, address_space=0),
)
_NUMBERS = (5, 3, 4, 2, 7, 1, 8, 0, -1, -2)
UNUSUAL = ((LLT(64), 1_000_003), (LLT(32), 1 << 21), (LLT(16), -12_345))
"""Types and numbers that the rules for special cases are unlikely all to claim."""
_UNNAMED: dict[SlotKind, Literal] = {
    SlotKind.IMMEDIATE: SOME_CONSTANT,
    SlotKind.INT_CONSTANT: SOME_CONSTANT,
    SlotKind.FLOAT_CONSTANT: FloatLiteral("1.5"),
    SlotKind.INT_PREDICATE: ComparePredicate(False, "ult"),
    SlotKind.FLOAT_PREDICATE: ComparePredicate(True, "olt"),
}


class _Requirement(NamedTuple):
    relation: Relation
    a: Type
    b: Type
    repeats: int | None

    def is_broken(self) -> bool:
        a, b = self.a.llt, self.b.llt
        return bool(a and b and not self.relation.holds(a, b, self.repeats))


def close(graph: Graph, preferred: tuple[LLT, int] | None = None) -> None:
    """Raises `Conflict` or `Undecided` if it finds no input."""
    first_types, first_numbers = ([preferred[0]], [preferred[1]]) if preferred else ([], [])
    program = in_order(graph.root)
    for node in program:
        node.most = len(node)
        if node.opcode in ("G_CONSTANT", "G_FCONSTANT"):
            node[0].type.narrow(None, SCALAR)
            node[1].fix(node[0].literal)
            node[0].literal = None
        for value, slot in zip(node, node.slots, strict=True):
            value.is_register |= slot.kind in (SlotKind.REGISTER, SlotKind.ANY)
            if value.literal is None:
                value.fix(_UNNAMED.get(slot.kind))
        if node.opcode == "COPY":
            node[0].type.merge(node[1].type)
        elif node.opcode == "G_SHUFFLE_VECTOR":
            for value in list(node)[:3]:
                value.type.narrow(None, VECTORS)
        elif node.opcode == "G_PTR_ADD":  # The offset is as wide as an address.
            node[2].type.narrow(node[2].type.llt or _like(node[0].type.llt))
    values = list(dict.fromkeys(value for node in program for value in node))
    if any(value.literal is not None and value.source for value in values):
        raise Conflict

    facts = graph.facts()
    required = [each for node in program for each in requirements(node)]
    required += [
        _Requirement(WIDER, fact.registers[0].type, fact.registers[1].type, None)
        for fact in facts
        if fact.name == "GIWiderThan"
    ]
    _choose_types(
        list(dict.fromkeys(value.type for value in values)), required, [*first_types, *_TYPES]
    )

    graph.program = program
    graph.assumed = [fact for fact in facts if fact.name in ("GINonNegative", "GIMaskIsZero")]
    free = [value for value in values if value.literal is SOME_CONSTANT]
    written = [n + step for f in facts for n in _literals(f.constants) for step in (0, -1, 1)]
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


def _like(pointer: LLT | None) -> LLT:
    return pointer._replace(address_space=None) if pointer else LLT(64)


def define_constant(value: Value, literal: Literal | None) -> list[Node]:
    """The instructions that make a register a constant, or a splat."""
    llt = value.type.llt
    assert llt
    value.literal, lane = None, Value(llt.element) if llt.lanes else value
    lane.is_register = True
    opcode = "G_FCONSTANT" if isinstance(literal, FloatLiteral) else "G_CONSTANT"
    if isinstance(literal, int):
        literal = truncated(literal, llt.bits)
    nodes = [Node(opcode, None, [lane, Value(llt.element, literal)], 1)]
    if llt.scalable:
        nodes.append(Node("G_SPLAT_VECTOR", None, [value, lane], 1))
    elif llt.lanes:
        nodes.append(Node("G_BUILD_VECTOR", None, [value, *[lane] * llt.lanes], 1))
    for node in nodes:
        node[0].define(node)
    return nodes


def requirements(node: Node) -> Iterator[_Requirement]:
    instruction = node.instruction
    if instruction and instruction.constraints.relations:
        types = {slot.type_index: value.type for value, slot in zip(node, node.slots, strict=True)}
        repeats = len(node) - instruction.arity + 1 if instruction.extra else None
        for a, relation, b in instruction.constraints.relations:
            if a in types and b in types:
                yield _Requirement(relation, types[a], types[b], repeats)


def in_order(root: Node) -> list[Node]:
    """Each instruction after those that it uses."""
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

    visit(root)
    return list(finished)


def _choose_types(types: list[Type], required: list[_Requirement], pool: list[LLT]) -> None:
    if required:
        for llt in filter(None, (each.llt for each in types)):
            pool += [llt, llt.element, *(llt._replace(bits=b) for b in (llt.bits * 2, 1))]
        for repeats in filter(None, (each.repeats for each in required)):
            pool[1:1] = [LLT(32, repeats), LLT(32 * repeats), LLT(32, 2 * repeats)][repeats == 1 :]
    related = {each for requirement in required for each in requirement[1:3]}
    open_types, tries = [each for each in types if not each.llt and each in related], _TRIES

    def search(done: int) -> bool:
        nonlocal tries
        tries -= 1
        if tries < 0 or any(requirement.is_broken() for requirement in required):
            return False
        if done == len(open_types):
            return True
        for llt in pool:
            if llt.shape & open_types[done].shapes:
                open_types[done].llt = llt
                if search(done + 1):
                    return True
        open_types[done].llt = None
        return False

    if not search(0):
        raise Conflict
    for each in types:
        each.narrow(each.llt or next(llt for llt in pool if llt.shape & each.shapes))


def _literals(terms: tuple[Term, ...]) -> Iterator[int]:
    for term in terms:
        if isinstance(term, int):
            yield term
        elif isinstance(term, tuple):
            yield from _literals(term[1])
