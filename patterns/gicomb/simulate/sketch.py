"""The graph of all the inputs that pass a candidate's checks. It never sees a source pattern."""

from collections import defaultdict
from weakref import WeakKeyDictionary

from gicomb.matcher import checks as c
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.lowered import Layout, Outline, outlines, without_source
from gicomb.matcher.values import ROOT, Element, Operand, Pack, Path
from gicomb.simulate.facts import fact_of, in_every_lane
from gicomb.simulate.graph import (
    NAN,
    SOME_CONSTANT,
    SOME_FLOAT,
    Conflict,
    Graph,
    Node,
    Test,
    Value,
    add_flags,
)

_TESTS = c.Condition | c.Either | c.InLanes | c.InElements | c.TypeExists | c.Folds
_MOST_OPERANDS = 512
_LAYOUTS: WeakKeyDictionary[Candidate, Layout] = WeakKeyDictionary()
"""A lint may sketch one candidate hundreds of times, and its layout is most of that work."""


def fewest_operands(candidate: Candidate, found: dict[Path, Outline]) -> dict[Path, int]:
    """Gives the least operand count of each matched instruction in a valid input."""
    # A pack grows until its instruction is valid, and so does the pack of results that it uses.
    more = {path: max(0, each.instruction.fewest - each.fewest) for path, each in found.items()}
    for check in candidate.checks:
        if isinstance(check, c.SameOperand) and isinstance(check.operand, Pack):
            paths = check.operand.instruction, check.other.instruction
            more.update(dict.fromkeys(paths, max(more[path] for path in paths)))
    return {path: each.fewest + more[path] for path, each in found.items()}


def _smallest_layout(candidate: Candidate) -> Layout:
    found = outlines(without_source(candidate))
    counts = fewest_operands(candidate, found)
    if max(counts.values()) > _MOST_OPERANDS:
        raise Conflict
    return _LAYOUTS.setdefault(candidate, Layout(candidate.checks, found, counts))


def sketch(candidate: Candidate) -> Graph:
    """Builds the graph of an instance. A replaced register gets the type of its replacement.

    Raises `Conflict` if there may be no such input, or none small enough to draw.
    """
    layout = _LAYOUTS.get(candidate) or _smallest_layout(candidate)
    values: dict[Operand, Value] = defaultdict(Value)
    nodes: dict[Path, Node] = {}
    for path, instruction in layout.instructions.items():
        operands = [values[layout.first[place]] for place in layout.operands[path]]
        defs = instruction.def_count(len(operands))
        if instruction.intrinsic:
            operands.insert(defs, Value())
        nodes[path] = Node(instruction.opcode, instruction, operands, defs).defining()
        nodes[path].most = None if instruction.extra else len(operands)

    def at(operand: Operand) -> Value:
        return nodes[operand.instruction][operand.position]

    def register(place: Operand | Pack | Element) -> Value:
        pack = place.pack if isinstance(place, Element) else place
        operand = pack.first if isinstance(pack, Pack) else pack
        at(operand).is_register = True
        return at(operand)

    # The layout already has the opcodes and the repeated names.
    graph = Graph(nodes[ROOT], candidate.rule.extended_llt)
    graph.given = candidate.checks
    for check in (*candidate.checks, *(guard for guard, _ in candidate.guards)):
        match check:
            case c.OpcodeIs(path, opcode) if nodes[path].opcode != opcode:
                raise Conflict
            case c.IsConstant(operand) | c.AreConstants(operand):
                at(operand).fix(SOME_CONSTANT)
            case c.IsFloatConstant(operand, is_nan):
                at(operand).fix(NAN if is_nan else SOME_FLOAT)
            case c.ConstantIs(operand, number) | c.ImmediateIs(operand, number):
                at(operand).fix(number)
            case c.FloatIs(operand, x) | c.PredicateIs(operand, x) | c.IntrinsicIs(operand, x):
                at(operand).fix(x)
            case c.TypeIs(operand, llt):
                register(operand).type.narrow(llt)
            case c.ShapeIs(operand, shapes):
                register(operand).type.narrow(None, shapes)
            case c.SameType(operand, other) | c.CanReplace(operand, other):
                register(operand).type.merge(register(other).type)
            case c.OperandCount(path, _, int(most)):
                if most < len(nodes[path]):
                    raise Conflict
                nodes[path].most = most
            case c.FlagsAre(path, wanted, cleared):
                add_flags(nodes[path], frozenset(wanted), frozenset(cleared))
            case _ if isinstance(check, _TESTS):
                graph.tests.append(Test(check, graph.root))
    facts = (fact_of(check, graph.root) for check in in_every_lane(k for k, _ in graph.tests))
    graph.facts = [fact for fact in facts if fact]
    return graph
