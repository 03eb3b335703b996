"""The graph of all the inputs that pass a candidate's checks. It never sees a source pattern."""

from collections import defaultdict

from gicomb.matcher import checks as c
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.layout import Layout
from gicomb.matcher.lowered import outlines, without_source
from gicomb.matcher.values import ROOT, Operand, Path
from gicomb.simulate.graph import SOME_CONSTANT, Conflict, Graph, Node, Value, add_flags, fact_of

_MOST_OPERANDS = 512


def sketch(candidate: Candidate) -> Graph:
    """Builds the graph. A replaced register gets the type of its replacement.

    Raises `Conflict` if there may be no such input, or none small enough to draw.
    """
    lowered = without_source(candidate)
    found = outlines(lowered)
    counts = {path: max(each.fewest, each.instruction.fewest) for path, each in found.items()}
    if any(n > _MOST_OPERANDS or n > (found[path].most or n) for path, n in counts.items()):
        raise Conflict
    layout = Layout(lowered.checks, found, counts)
    if not layout.packs_agree:
        raise Conflict
    values: dict[Operand, Value] = defaultdict(Value)
    nodes: dict[Path, Node] = {}
    for path, (instruction, _, most, _) in found.items():
        operands = [values[layout.first[place]] for place in layout.operands[path]]
        defs = instruction.def_count(len(operands))
        if instruction.intrinsic:
            operands.insert(defs, Value())
        nodes[path] = Node(instruction.opcode, instruction, operands, defs).defining()
        nodes[path].most = most

    def at(operand: Operand) -> Value:
        return nodes[operand.instruction][operand.position]

    def register(operand: Operand) -> Value:
        at(operand).is_register = True
        return at(operand)

    # The layout already has the opcodes, the operand counts and the repeated names.
    graph = Graph(nodes[ROOT])
    for check in (*lowered.checks, *lowered.guards):
        match check:
            case c.IsConstant(operand):
                at(operand).fix(SOME_CONSTANT)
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
            case c.FlagsAre(path, wanted, cleared):
                add_flags(nodes[path], frozenset(wanted), frozenset(cleared))
            case c.Condition():
                graph.conditions.append(fact_of(check, graph.root))
    return graph
