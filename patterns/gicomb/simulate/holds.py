"""Whether a check holds of every input that a graph stands for.

Of an open graph, False means only that it was not shown to. Of a closed one, the answer is exact,
or else `Undecided` is raised.
"""

from gicomb.matcher import checks as c
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.values import Element, Operand, Pack
from gicomb.mir import floats
from gicomb.rules.integers import fits, signed, truncated
from gicomb.rules.operands import FloatLiteral
from gicomb.simulate.constants import bits_of, is_unchosen, literal_of
from gicomb.simulate.evaluator import hold_in_each
from gicomb.simulate.facts import fact_of, in_one_lane
from gicomb.simulate.folding import can_fold
from gicomb.simulate.graph import (
    NAN,
    SOME_CONSTANT,
    SOME_FLOAT,
    Graph,
    Lanes,
    Literal,
    Node,
    Value,
    past_copies,
)
from gicomb.simulate.implication import Given
from gicomb.simulate.ranges import follows
from gicomb.simulate.scope import Scope
from gicomb.simulate.unknowns import Undecided, every


def has_code(candidate: Candidate) -> bool:
    rewrite = candidate.rewrite
    guarded = any(isinstance(guard, c.UserPredicate) for guard, _ in candidate.guards)
    return guarded or bool(rewrite.match_code or rewrite.apply_code)


def scope_of(graph: Graph, root: Node) -> Scope:
    return Scope(graph, root, _holds)


def matches(candidate: Candidate, graph: Graph, root: Node) -> bool:
    return every(scope_of(graph, root).holds, candidate.checks)


def can_rewrite(candidate: Candidate, graph: Graph, root: Node) -> bool:
    """Whether types allow a candidate's replacements, and on a closed graph, whether it can fold.

    Classes and banks are not modelled.
    """
    scope = scope_of(graph, root)
    guards = (guard for guard, _ in candidate.guards if isinstance(guard, c.CanReplace | c.Folds))
    return every(lambda guard: passes(guard, scope), guards)


def passes(test: c.Check | c.CanReplace | c.Folds, scope: Scope) -> bool:
    match test:
        case c.CanReplace(old, new):
            return all(_same_type(a, b) for a in _typed(old, scope) for b in _typed(new, scope))
        case c.Folds():
            return scope.graph.program is None or can_fold(test, scope)
    return _holds(test, scope)


def _typed(place: Operand | Pack | Element, scope: Scope) -> list[Value]:
    """Gives registers that have the types of those at a place."""
    return scope.values(place.pack if isinstance(place, Element) else place)


def holds(check: c.Check, graph: Graph, root: Node) -> bool:
    """The checks that come before this one in its candidate must hold."""
    return _holds(check, Scope(graph, root, _holds))


def _holds(check: c.Check, scope: Scope) -> bool:
    graph = scope.graph
    is_open = graph.program is None
    match check:
        case c.OpcodeIs(path, opcode):
            node = scope.find(path)
            return node is not None and node.opcode == opcode
        case c.OpcodeIn(path, opcodes):
            node = scope.find(path)
            return node is not None and any(node.opcode == each.opcode for each in opcodes)
        case c.OpcodeFollows(path, chosen):
            node = scope.find(path)
            return node is not None and node.opcode == scope.opcode(chosen).opcode
        case c.SameOperand(first, second):
            a, b = scope.values(first), scope.values(second)
            pairs = zip(a, b, strict=True)
            return 0 < len(a) == len(b) and every(lambda pair: _same(*pair, graph), pairs)
        case c.OperandCount(path, fewest, most):
            node = scope.node(path)
            is_bounded = most is None or (node.most is not None and node.most <= most)
            return len(node) >= fewest and is_bounded
        case c.FlagsAre(path, flags, cleared):
            node = scope.node(path)
            lacks = node.cleared.issuperset(cleared) if is_open else node.flags.isdisjoint(cleared)
            return node.flags.issuperset(flags) and lacks
        case c.Condition() | c.Either() | c.InLanes() | c.InElements() | c.TypeExists() if is_open:
            return _follows(check, graph, scope.root)
        case c.Condition() | c.Either() | c.InLanes() | c.TypeExists():
            return scope.is_true(check)
        case c.InElements(packs, checks, is_some):
            return hold_in_each(scope.in_elements(packs), checks, is_some)

    value = scope.value(check.operand)
    match check:
        case c.TypeIs(_, llt):
            if is_open or not value.type.llt:
                return value.is_register and value.type.llt == llt
            return value.is_register and llt.accepts(value.type.llt)
        case c.ShapeIs(_, shapes):
            return value.is_register and not value.type.shapes & ~shapes
        case c.SameType(_, other):
            return _same_type(value, scope.value(other))
        case c.IsConstant():
            found = _in_lane(literal_of(value, graph), scope)
            if is_unchosen(found, graph) and scope.lane is None and scope.lane_count(value) > 1:
                raise Undecided
            return found is SOME_CONSTANT or isinstance(found, int)
        case c.AreConstants():
            found = literal_of(value, graph)
            return found is SOME_CONSTANT or isinstance(found, int | Lanes)
        case c.IsFloatConstant(_, False):
            return isinstance(literal_of(value, graph), FloatLiteral)
        case c.IsFloatConstant():
            return _chosen(literal_of(value, graph), graph) == NAN
        case c.ConstantIs(_, wanted):
            found, bits = _in_lane(_chosen(literal_of(value, graph), graph), scope), bits_of(value)
            if not isinstance(found, int) or bits > 64 or not fits(wanted, bits):
                return False
            return truncated(found - wanted, bits) == 0
        case c.ImmediateIs(_, number):
            found = _in_lane(_chosen(value.literal, graph), scope)
            if is_open or not isinstance(found, int):
                return found == number
            bits = bits_of(value)
            unsigned = truncated(found, bits)
            return number == (signed(unsigned, bits) if number < 0 else unsigned)
        case c.FloatIs(_, literal):
            found = _chosen(literal_of(value, graph), graph)
            if is_open or not isinstance(found, FloatLiteral) or found in (literal, NAN):
                return found == literal
            if found is SOME_FLOAT or not (
                format := value.type.llt and value.type.llt.float_format
            ):
                raise Undecided
            return floats.nearest(found.text, format) == floats.nearest(literal.text, format)
        case c.IntrinsicIs(_, name):
            return value.literal == name
        case c.PredicateIs() | c.PredicateIn() | c.PredicateFollows() if value.literal is None:
            if graph.is_choosing:
                raise Undecided
            return False
        case c.PredicateIs(_, predicate):
            return value.literal == predicate
        case c.PredicateIn(_, predicates):
            return value.literal in predicates
        case c.PredicateFollows(_, source):
            if is_open and scope.value(source.operand).literal is None:
                return False
            return value.literal == scope.predicate(source)


def _follows(check: c.Check, graph: Graph, root: Node) -> bool:
    """Whether the tests of an open graph imply a check."""
    is_root = root is graph.root
    if is_root and check in graph.given:
        return True
    facts = [fact_of(each, root) for each in _conditions_of(check)]
    if all(facts):
        known = graph.facts
        return all(fact and (fact in known or follows(fact, known)) for fact in facts)
    return is_root and Given.of(graph).implies(check)


def _conditions_of(check: c.Check) -> tuple[c.Check, ...]:
    return in_one_lane(check) if isinstance(check, c.InLanes) else (check,)


def _in_lane(literal: Literal | None, scope: Scope) -> Literal | None:
    if isinstance(literal, Lanes) and scope.lane is not None and scope.lane < len(literal.numbers):
        return literal.numbers[scope.lane]
    return literal


def _chosen(literal: Literal | None, graph: Graph) -> Literal | None:
    if is_unchosen(literal, graph):
        raise Undecided
    return literal


def _same_type(a: Value, b: Value) -> bool:
    agree = a.type is b.type or (a.type.llt is not None and a.type.llt == b.type.llt)
    return a.is_register and b.is_register and agree


def _same(a: Value, b: Value, graph: Graph) -> bool:
    if past_copies(a, graph) is past_copies(b, graph):
        return True
    if graph.program is None or (literal := _chosen(literal_of(a, graph), graph)) is None:
        return False
    if literal != _chosen(literal_of(b, graph), graph) or a.type.llt != b.type.llt:
        return False
    if a.is_register or b.is_register:
        raise Undecided  # Equal constants share a register only where the pass uses CSE.
    return True
