"""Whether a check holds of every input that a graph stands for."""

from gicomb.matcher import checks as c
from gicomb.matcher.candidate import Candidate
from gicomb.rules.builtins import BUILTINS, CONSTANT_OPERATORS, Asks, Reads, RegisterFacts
from gicomb.rules.integers import fits, signed, truncated
from gicomb.rules.operands import FloatLiteral
from gicomb.simulate.graph import (
    SOME_CONSTANT,
    Fact,
    Graph,
    Literal,
    Node,
    Term,
    Value,
    fact_of,
    leaves,
    matched_at,
    node_at,
    past_copies,
    value_at,
    values_at,
)
from gicomb.simulate.ranges import follows
from gicomb.target.opcodes import opcodes_with
from gicomb.target.rows import Trait

_CASTS = opcodes_with(Trait.CASTS_CONSTANT)
_JOINS = opcodes_with(Trait.JOINS_LANES)
_HINTS = opcodes_with(Trait.HINT)


class Undecided(Exception):
    """What LLVM does with a concrete input depends on something that is not modelled."""


def has_code(candidate: Candidate) -> bool:
    rewrite = candidate.rewrite
    guarded = any(isinstance(guard, c.UserPredicate) for guard, _ in candidate.guards)
    return guarded or bool(rewrite.match_code or rewrite.apply_code)


def matches(candidate: Candidate, graph: Graph, root: Node) -> bool:
    return all(holds(check, graph, root) for check in candidate.checks)


def can_replace(candidate: Candidate, graph: Graph, root: Node) -> bool:
    """Whether types allow a candidate's replacements. Classes and banks are not modelled."""
    return all(
        holds(c.SameType(guard.old, guard.new), graph, root)
        for guard, _ in candidate.guards
        if isinstance(guard, c.CanReplace)
    )


def holds(check: c.Check, graph: Graph, root: Node) -> bool:
    """The checks that come before this one in its candidate must hold."""
    is_open = graph.program is None
    match check:
        case c.OpcodeIs(path, opcode):
            node = node_at(root, path, graph)
            return node is not None and node.opcode == opcode
        case c.SameOperand(first, second):
            a, b = values_at(root, first, graph), values_at(root, second, graph)
            return 0 < len(a) == len(b) and all(map(_same, a, b, [graph] * len(a)))
        case c.OperandCount(path, fewest, most):
            node = matched_at(root, path, graph)
            is_bounded = most is None or (node.most is not None and node.most <= most)
            return len(node) >= fewest and is_bounded
        case c.FlagsAre(path, flags, cleared):
            node = matched_at(root, path, graph)
            lacks = node.cleared.issuperset(cleared) if is_open else node.flags.isdisjoint(cleared)
            return node.flags.issuperset(flags) and lacks
        case c.Condition() if is_open:
            fact, facts = fact_of(check, root, graph), graph.facts()
            return fact in facts or follows(fact, facts)
        case c.Condition():
            return is_true(fact_of(check, root, graph), graph)
    value = value_at(root, check.operand, graph)
    match check:
        case c.IsConstant():
            found = literal_of(value, graph)
            return found is SOME_CONSTANT or isinstance(found, int)
        case c.ConstantIs(_, wanted):
            found, bits = literal_of(value, graph), bits_of(value)
            if not isinstance(found, int) or bits > 64 or not fits(wanted, bits):
                return False
            return truncated(found - wanted, bits) == 0
        case c.ImmediateIs(_, number):
            if is_open or not isinstance(value.literal, int):
                return value.literal == number
            bits = bits_of(value)
            unsigned = truncated(value.literal, bits)
            return number == (signed(unsigned, bits) if number < 0 else unsigned)
        case c.TypeIs(_, llt):
            return value.is_register and value.type.llt == llt
        case c.ShapeIs(_, shapes):
            return value.is_register and not value.type.shapes & ~shapes
        case c.SameType(_, other):
            peer, known = value_at(root, other, graph), value.type.llt
            agree = value.type is peer.type or (known is not None and known == peer.type.llt)
            return value.is_register and peer.is_register and agree
        case c.FloatIs(_, literal):
            found = literal_of(value, graph)
            if not is_open and isinstance(found, FloatLiteral) and found != literal:
                raise Undecided  # Two texts may round to one number.
            return found == literal
        case c.PredicateIs(_, name) | c.IntrinsicIs(_, name):
            return value.literal == name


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
        return _same_literal(source, {_lane_of(use, graph) for use in source.uses})
    # The search looks through the casts of a scalar, and through the true hints on a vector.
    if source.opcode in (_HINTS if is_vector else _CASTS):
        return _same_literal(source, {literal_of(source[1], graph)})
    return None


def _lane_of(value: Value, graph: Graph) -> Literal | None:
    """In a lane, the search also looks through a `G_ANYEXT` whose new bits are dropped again."""
    found, source = literal_of(value, graph), value.source
    while found is None and source and source.opcode in (*_CASTS, "COPY", "G_ANYEXT"):
        if source.opcode == "G_ANYEXT" and literal_of(source[1], graph) is not None:
            raise Undecided
        source = source[1].source
    return found


def _same_literal(source: Node, inputs: set[Literal | None]) -> Literal | None:
    """Zero keeps its value through every cast, and meets every flag and hint."""
    if None in inputs:
        return None
    if inputs == {0} or (source.opcode == "G_BUILD_VECTOR" and len(inputs) == 1):
        return inputs.pop()
    if source.opcode == "G_BUILD_VECTOR" and all(isinstance(each, int) for each in inputs):
        return None
    raise Undecided


def bits_of(value: Value) -> int:
    llt = value.type.llt
    return llt.bits if llt else 64


def evaluate(term: Term, bits: int, graph: Graph) -> int:
    """Computes a constant expression at a width, as an unsigned number."""
    if isinstance(term, int):
        return truncated(term, bits)
    if isinstance(term, Value):
        literal = literal_of(term, graph)
        if not isinstance(literal, int):
            raise Undecided
        return truncated(literal, min(bits, bits_of(term)))
    row, args = CONSTANT_OPERATORS[term[0]], term[1]
    widths = () if row.reads is Reads.VALUES else map(bits_of, leaves(args, Value))
    own = max(widths, default=bits)
    read = () if row.reads is Reads.NAMED_WIDTH else args
    return truncated(row.compute(own, *(evaluate(arg, own, graph) for arg in read)), bits)


def is_true(fact: Fact, graph: Graph) -> bool:
    """Decides a condition on a concrete graph.

    No bit of an input is known, unless the graph assumes a condition on that input's known bits.
    """
    if _holds_with(fact, graph):
        return True
    if BUILTINS[fact.name].asks is not Asks.KNOWN_BITS:
        return False
    unknown = {value for value in fact.registers if not isinstance(literal_of(value, graph), int)}
    assumed = [other for other in graph.assumed if unknown.intersection(other.registers)]
    # Assumptions can be made together if one value of the inputs meets them all.
    if fact in assumed and any(all(_holds_with(f, graph, n) for f in assumed) for n in (0, -1)):
        return True
    if assumed or any(value.source for value in unknown):
        raise Undecided
    return False


def _holds_with(fact: Fact, graph: Graph, guess: int | None = None) -> bool:
    """Applies a condition's meaning. Registers that are no constants are known to hold `guess`."""
    assert graph.program is not None
    row, registers = BUILTINS[fact.name], []
    for value in fact.registers:
        facts = RegisterFacts(bits_of(value), sum(n.uses.count(value) for n in graph.program))
        literal = literal_of(value, graph) if row.asks is Asks.KNOWN_BITS else None
        if (number := literal if isinstance(literal, int) else guess) is not None:
            ones = truncated(number, facts.bits)
            facts = facts._replace(zeros=truncated(~ones, facts.bits), ones=ones)
        registers.append(facts)
    bits = max(map(bits_of, fact.width), default=64)
    return row.holds(bits, *registers, *(evaluate(each, bits, graph) for each in fact.constants))


def _same(a: Value, b: Value, graph: Graph) -> bool:
    if past_copies(a, graph) is past_copies(b, graph):
        return True
    if graph.program is None or (literal := literal_of(a, graph)) is None:
        return False
    if literal != literal_of(b, graph) or a.type.llt != b.type.llt:
        return False
    if a.is_register or b.is_register:
        raise Undecided  # Equal constants share a register only where the pass uses CSE.
    return True
