"""Finds checks of one candidate that no valid MIR passes. The type checker finds those of types."""

from gicomb.matcher import checks as c
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.lowered import outlines, without_source
from gicomb.matcher.values import Operand, Pack
from gicomb.rules.integers import EQUAL, mirrored
from gicomb.simulate.facts import LOGIC, Fact, fact_of, in_every_lane
from gicomb.simulate.graph import Conflict, Graph, matched_at
from gicomb.simulate.implication import Given
from gicomb.simulate.ranges import bounded, can_hold
from gicomb.simulate.sketch import sketch
from gicomb.source.diagnostics import Diagnostic, Note
from gicomb.source.files import Span
from gicomb.target.opcodes import row_of
from gicomb.target.rows import Trait

_MOST_BOUNDS = 16


def contradiction(candidate: Candidate) -> Diagnostic | None:
    """Returns the reason why an instance can never match, if its checks show one."""
    checks = _in_every_lane(candidate)
    first = {each.operand: each.other for each in checks if isinstance(each, c.SameOperand)}
    values: dict[Operand | Pack, c.ConstantIs | c.PredicateIs] = {}
    orders: dict[object, tuple[int, c.Check]] = {}
    for check, span in checks.items():
        match check:
            case c.FlagsAre(_, wanted, cleared) if both := sorted({*wanted} & {*cleared}):
                return _never(f"it asks for {both[0]} to be both set and clear", span)
            case c.OpcodeIs(_, opcode) if Trait.HINT in row_of(opcode).traits:
                return _never(f"the def of an operand is sought past any {opcode}", span)
            case c.OperandCount() if why := _impossible_count(candidate, check, span):
                return why
            case c.ConstantIs(operand) | c.PredicateIs(operand):
                other = values.setdefault(first.get(operand, operand), check)
                if _exclude(candidate, check, other):
                    note = Note("the other is here", checks[other])
                    return _never("one operand cannot have both of these values", span, note)
            case c.Condition(_, _, (a, b), width) if outcomes := check.row.outcomes:
                if (b, a, frozenset(width)) in orders:
                    key, allowed = (b, a, frozenset(width)), mirrored(outcomes)
                else:
                    key, allowed = (a, b, frozenset(width)), outcomes
                if a == b and not allowed & EQUAL:
                    return _never("this compares a constant with itself", span)
                before, earlier = orders.get(key, (allowed, check))
                if not before & allowed:
                    note = Note("the other is here", checks[earlier])
                    return _never("this contradicts another condition", span, note)
                orders[key] = before & allowed, check
    has_logic = any(isinstance(check, LOGIC) for check in checks)
    if not has_logic and not any(isinstance(k, c.Condition | c.OperandCount) for k in checks):
        return None
    try:
        graph = sketch(candidate)
    except Conflict:
        return None
    found = _empty_range(candidate, graph) or _wrong_count(candidate, graph)
    return found or (_false_test(candidate, graph) if has_logic else None)


def _in_every_lane(candidate: Candidate) -> dict[c.Check | c.Guard, Span]:
    return {k: span for check, span in candidate.checks.items() for k in in_every_lane([check])}


def apart_from(test: c.Check, graph: Graph, in_lane: bool = False) -> Given:
    """Gives what the other checks of a sketch say."""
    return Given(graph.root, tuple(in_every_lane(k for k in graph.given if k != test)), in_lane)


def _false_test(candidate: Candidate, graph: Graph) -> Diagnostic | None:
    for check, span in reversed(candidate.checks.items()):
        if isinstance(check, LOGIC) and apart_from(check, graph).refutes([check]):
            return _never("nothing that the rest of it matches passes this test", span)
    return None


def _empty_range(candidate: Candidate, graph: Graph) -> Diagnostic | None:
    facts, spans = list[Fact](), list[Span]()
    for check, span in _in_every_lane(candidate).items():
        fact = fact_of(check, graph.root)
        if fact and (value := bounded(fact)) and len(facts) < _MOST_BOUNDS:
            facts.append(fact)
            spans.append(span)
            if not can_hold(value, facts):
                pairs = zip(facts, spans, strict=True)
                others = dict.fromkeys(s for f, s in pairs if bounded(f) is value and s != span)
                notes = (Note("it must also pass this", other) for other in others)
                return _never("no constant that it matches passes this condition", span, *notes)
    return None


def _wrong_count(candidate: Candidate, graph: Graph) -> Diagnostic | None:
    """Finds an operand count that the opcode allows in general, but not in this match."""
    for check, span in candidate.checks.items():
        if isinstance(check, c.OperandCount):
            node = matched_at(graph.root, check.instruction)
            llt = node[0].type.llt if node.defs else None
            if llt and llt.lanes and node.opcode.startswith("G_BUILD_VECTOR"):
                if not check.fewest <= llt.lanes + 1 <= (check.most or llt.lanes + 1):
                    message = f"a {node.opcode} of {llt} has exactly {llt.lanes} sources"
                    return Diagnostic("variadic-count", message, span)
            elif node.opcode == "G_PHI" and check.fewest == check.most and check.most % 2 == 0:
                message = "the sources of a G_PHI are pairs of a value and a block"
                return Diagnostic("variadic-count", message, span)
    return None


def _never(message: str, span: Span, *notes: Note) -> Diagnostic:
    return Diagnostic("never-fires", message, span, notes)


def _exclude(
    candidate: Candidate, a: c.ConstantIs | c.PredicateIs, b: c.ConstantIs | c.PredicateIs
) -> bool:
    """Whether no operand passes both checks."""
    if isinstance(a, c.PredicateIs) and isinstance(b, c.PredicateIs):
        return a.predicate != b.predicate
    if isinstance(a, c.PredicateIs) or isinstance(b, c.PredicateIs):
        return False
    # Only the low bits of a literal count, and a register of no known type may have just one.
    typed = (each for each in candidate.checks if isinstance(each, c.TypeIs))
    bits = next((each.type.bits for each in typed if each.operand in (a.operand, b.operand)), 1)
    return (a.value - b.value) % (1 << min(bits, 64)) != 0


def _impossible_count(candidate: Candidate, check: c.OperandCount, span: Span) -> Diagnostic | None:
    instruction = outlines(without_source(candidate))[check.instruction].instruction
    needed = instruction.row.fewest
    if check.most is None or (most := check.most - instruction.arity + 1) >= needed:
        return None
    return Diagnostic(
        "variadic-count",
        f"a valid {instruction.name} has at least {needed} sources, and this matches {most}",
        span,
        help="to match any number of operands, write 'GIVariadic<>:$name'",
    )
