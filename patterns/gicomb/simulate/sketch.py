"""The graph of all the inputs that pass a candidate's checks."""

from gicomb.matcher.candidate import Candidate
from gicomb.matcher.checks import (
    CanReplace,
    Check,
    Condition,
    ConstantIs,
    FlagsAre,
    FloatIs,
    ImmediateIs,
    IntrinsicIs,
    IsConstant,
    OperandCount,
    PredicateIs,
    SameType,
    ShapeIs,
    TypeIs,
)
from gicomb.matcher.values import ROOT, Operand, Pack, Path
from gicomb.simulate.graph import SOME_CONSTANT, Conflict, Graph, Node, Value, add_flags, fact_of
from gicomb.target.instructions import Instruction

_LARGEST_PACK = 256


def sketch(candidate: Candidate) -> Graph:
    """Builds the graph. A replaced register gets the type of its replacement.

    Raises `Conflict` if there may be no such input, or none small enough to draw.
    """
    named: dict[str | None, list[Value]] = {}
    nodes: dict[Path, Node] = {}
    counts = {c.instruction: c for c in candidate.checks if isinstance(c, OperandCount)}
    for path, (pattern, placed) in candidate.matched.items():
        instruction, operands = pattern.instruction, []
        for written, _, place in placed:
            if written.name is None or written.name not in named:
                size = 1
                if isinstance(place, Pack):
                    size += max(counts[path].fewest, instruction.fewest) - len(placed)
                    if size > _LARGEST_PACK:
                        raise Conflict
                named[written.name] = [Value() for _ in range(size)]
            operands += named[written.name]
        defs = instruction.def_count(len(operands))
        if instruction.intrinsic:
            operands.insert(defs, Value())
        nodes[path] = _defining(instruction, operands, defs)
    if not nodes:
        opcode = candidate.root
        nodes[ROOT] = _defining(opcode, [Value() for _ in range(opcode.fewest)], len(opcode.defs))
        nodes[ROOT].most = None if opcode.extra else opcode.arity

    graph = Graph(nodes[ROOT])
    for check in candidate.checks:
        _impose(check, nodes, graph)
    for guard, _ in candidate.guards:
        if isinstance(guard, CanReplace):
            old, new = (nodes[o.instruction][o.position] for o in (guard.old, guard.new))
            old.type.merge(new.type)
            old.is_register = new.is_register = True
    return graph


def _defining(instruction: Instruction, operands: list[Value], defs: int) -> Node:
    node = Node(instruction.opcode, instruction, operands, defs)
    for value in operands[:defs]:
        value.define(node)
    node.tie_types()
    return node


def _impose(check: Check, nodes: dict[Path, Node], graph: Graph) -> None:
    """Narrows the graph by one check. Its shape already has the opcodes and repeated names."""

    def at(operand: Operand) -> Value:
        return nodes[operand.instruction][operand.position]

    match check:
        case IsConstant(operand):
            at(operand).fix(SOME_CONSTANT)
        case ConstantIs(operand, value) | ImmediateIs(operand, value):
            at(operand).fix(value)
        case TypeIs(operand, llt):
            at(operand).type.narrow(llt)
            at(operand).is_register = True
        case ShapeIs(operand, shapes):
            at(operand).type.narrow(None, shapes)
            at(operand).is_register = True
        case SameType(operand, other):
            at(operand).type.merge(at(other).type)
            at(operand).is_register = at(other).is_register = True
        case FloatIs(operand, literal):
            at(operand).fix(literal)
        case PredicateIs(operand, predicate):
            at(operand).fix(predicate)
        case IntrinsicIs(operand, intrinsic):
            at(operand).fix(intrinsic)
        case OperandCount(path, _, most):
            nodes[path].most = most
            if most is not None and most < len(nodes[path]):
                raise Conflict
        case FlagsAre(path, wanted, cleared):
            add_flags(nodes[path], frozenset(wanted), frozenset(cleared))
        case Condition() if fact := fact_of(check, graph.root):
            graph.conditions.append(fact)
