"""Turns a graph into one valid input, by choosing the types and constants that it leaves open.

A lint reports that something can happen only after it has found such an input, its witness.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from gicomb.matcher.checks import Condition, Either, InElements
from gicomb.rules.operands import FloatLiteral
from gicomb.simulate.analyses import settle
from gicomb.simulate.constants import define_constant
from gicomb.simulate.facts import values_of
from gicomb.simulate.graph import (
    SOME_CONSTANT,
    SOME_FLOAT,
    Conflict,
    Graph,
    Literal,
    Node,
    Test,
    Type,
    Value,
)
from gicomb.simulate.holds import passes, scope_of
from gicomb.simulate.search import Search, is_passed
from gicomb.simulate.unknowns import Undecided
from gicomb.target.instructions import CONSTANT_OPCODES, REGISTER_KINDS, SlotKind
from gicomb.target.llt import LLT, SCALAR, Kind
from gicomb.target.relations import WIDER
from gicomb.target.requirements import Relation, Requirement, SearchTooLong, bind, valid_types
from gicomb.target.rows import Role

_TRIES = 300
_TYPES = (
    *(LLT(bits) for bits in (32, 64, 16, 8, 1)),
    *(LLT(64, address_space=space) for space in (0, 1)),
    *(LLT(bits, lanes) for lanes in (2, 4) for bits in (32, 64, 16, 1)),
    LLT(64, 2, address_space=0),
    LLT(32, 4, scalable=True),
)
_OTHER_LEADS = (LLT(32), LLT(32, 4), LLT(64), LLT(8), LLT(1), LLT(16, 2), LLT(128))
"""If the usual types give no input, each of these is preferred in turn."""
UNUSUAL = ((LLT(64), 1_000_003), (LLT(32), 1 << 21), (LLT(16), -12_345))
"""Types and constants to prefer where an input should avoid the rules for special cases."""
_UNNAMED: dict[SlotKind, Literal] = {
    SlotKind.IMMEDIATE: SOME_CONSTANT,
    SlotKind.INT_CONSTANT: SOME_CONSTANT,
    SlotKind.FLOAT_CONSTANT: SOME_FLOAT,
}


def close(graph: Graph, preferred: tuple[LLT, int] | None = None) -> None:
    """Fills in `graph.program`. Raises `Conflict` or `Undecided` if no input is found."""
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

    graph.program, graph.is_choosing = program, True
    search = Search(graph, preferred[1:] if preferred else ())
    if not any(
        search.succeeds() for _ in _typings(graph, values, preferred[:1] if preferred else ())
    ):
        raise Conflict
    graph.is_choosing = False
    settle(graph)
    constants = [value for value in values if value.is_register and value.literal is not None]
    program[:0] = [node for value in constants for node in define_constant(value, value.literal)]
    # A test of shape may tell the instructions of the constants from inputs.
    of_shape = (test for test in graph.tests if isinstance(test.check, Either | InElements))
    if constants and not all(is_passed(test, graph) for test in of_shape):
        raise Conflict


def _typings(graph: Graph, values: list[Value], first: tuple[LLT, ...]) -> Iterator[None]:
    """Gives the open types other choices each time that it yields."""
    program = graph.program or []
    types = list(dict.fromkeys(value.type for value in values))
    floats = float_types(program) if graph.extended_llt else None
    before = {each: (each.llt, each.shapes) for each in types}
    wider = [
        WIDER(*(value.type for value in values_of(check, root, graph)[:2]))
        for check, root in graph.tests
        if isinstance(check, Condition) and check.row.wider
    ]
    # Types that only the verifier accepts are chosen only if the rule allows no others.
    for meaningful in (True, False):
        required = [each for node in program for each in requirements(node, meaningful)] + wider
        if (chosen := _choose_types(types, required, [*first, *_TYPES], floats)) is not None:
            break
    else:
        return
    tested: list[Requirement] | None = None
    tried: list[dict[Type, LLT]] = []
    for lead in (None, *_OTHER_LEADS):
        if lead:
            tested = tested or [
                each for test in graph.tests for each in _as_requirements(test, graph, types)
            ]
            chosen = _choose_types(types, required + tested, [lead, *_TYPES], floats)
        if chosen is not None and chosen not in tried:
            tried.append(chosen)
            for each, llt in chosen.items():
                each.narrow(llt)
            yield
            for each in types:
                each.llt, each.shapes = before[each]
        elif chosen is None and lead == _OTHER_LEADS[0]:
            return


def _as_requirements(test: Test, graph: Graph, types: list[Type]) -> list[Requirement]:
    """Restates a test that reads one or two open types, so that their search can use it."""
    read = dict.fromkeys(value.type for value in values_of(*test, graph) if value.is_register)
    ends = [each for each in read if each.llt is None and each in types]
    if not 0 < len(ends) <= 2:
        return []
    scope, (a, b) = scope_of(graph, test.root), (ends[0], ends[-1])
    shapes = a.shapes, b.shapes

    def may_pass(one: LLT, other: LLT, _: object) -> bool:
        a.llt, a.shapes, b.llt, b.shapes = one, one.shape, other, other.shape
        try:
            return passes(test.check, scope)
        except Undecided:
            return True
        finally:
            a.llt, b.llt, (a.shapes, b.shapes) = None, None, shapes

    return [Relation("pass a test with {}", may_pass)(a, b)]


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


def float_types(program: list[Node]) -> set[Type]:
    """The types of the values that are float constants, or that an opcode takes to be floats."""
    return {
        value.type
        for node in program
        if node.instruction
        for value, slot in zip(node, node.slots, strict=True)
        if node.instruction.row.roles.get(slot.type_index) is Role.FLOAT
        or isinstance(value.literal, FloatLiteral)
    }


def with_kinds(pool: Iterable[LLT], prefers_floats: bool) -> list[LLT]:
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
) -> dict[Type, LLT] | None:
    """Chooses for each open type the first of `pool` that is valid.

    `floats` has the types that should be floats, or is None if types have no kinds.
    """
    related = {each for _, a, b, _, _ in required if a is not b for each in (a, b)}
    if related:
        for llt in filter(None, (each.llt for each in types)):
            pool += [llt, llt.element, *(llt.plain._replace(bits=b) for b in (llt.bits * 2, 1))]
        for repeats in filter(None, dict.fromkeys(each.repeats for each in required)):
            pool[1:1] = [LLT(32, repeats), LLT(32 * repeats), LLT(32, 2 * repeats)][repeats == 1 :]
    pools = [pool] if floats is None else [with_kinds(pool, False), with_kinds(pool, True)]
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
        return next(valid_types(required, options, len(types) + _TRIES), None)
    return None
