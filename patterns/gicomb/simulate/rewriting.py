"""Carries out a candidate's actions on a graph."""

from gicomb.matcher.actions import Build, BuildConstant, Flags, Immediate, NewRegister, Replace
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.values import Constant, Operand, Pack, Temp, Type, TypeFrom
from gicomb.rules.operands import ComparePredicate, FloatLiteral
from gicomb.simulate.graph import (
    SOME_CONSTANT,
    Graph,
    Literal,
    Node,
    Value,
    matched_at,
    term_of,
    value_at,
    values_at,
)
from gicomb.simulate.holds import Undecided, bits_of, evaluate
from gicomb.simulate.witness import define_constant, requirements
from gicomb.target.flags import POISON_FLAGS, VALUE_FLAGS
from gicomb.target.instructions import CONSTANT_OPCODES
from gicomb.target.requirements import why_invalid


class Rewriting:
    """Makes the new instructions, and leaves the graph as it is: it may still be open."""

    def __init__(self, candidate: Candidate, graph: Graph, root: Node) -> None:
        self._graph, self._root = graph, root
        self._temps: dict[Temp, Value] = {}
        self.built: list[Node] = []
        self.replaced: dict[Value, Value] = {}
        """The value that replaces each result of the root."""
        for action in candidate.rewrite.actions:
            match action:
                case NewRegister(temp, type_):
                    self._temps[temp] = self._typed(type_)
                    self._temps[temp].is_register = True
                case BuildConstant():
                    self._constant(action)
                case Build():
                    self._build(action)
                case Replace(old, new):
                    self.replaced[self._at(old)] = self._values(new)[0]

    def _at(self, operand: Operand) -> Value:
        return value_at(self._root, operand, self._graph)

    def _values(self, place: Operand | Pack | Temp) -> list[Value]:
        if isinstance(place, Temp):
            return [self._temps[place]]
        found = values_at(self._root, place, self._graph)
        return [self.replaced.get(value, value) for value in found]

    def _results(self, place: Operand | Pack | Temp) -> list[Value]:
        """A result of the root gets a new value, so that the old instruction stays whole."""
        for old in () if isinstance(place, Temp) else self._values(place):
            new = self.replaced[old] = Value()
            old.type.merge(new.type)
            new.is_register = True
        return self._values(place)

    def _typed(self, type_: Type) -> Value:
        if not isinstance(type_, TypeFrom):
            return Value(type_)
        source = self._at(type_.operand).type
        if type_.how == "same":
            value = Value()
            source.merge(value.type)
            return value
        return Value(source.llt and source.llt.derive(type_.how, self._graph.extended_llt))

    def _number(self, constant: Constant | FloatLiteral, place: Value) -> Literal:
        if isinstance(constant, int | FloatLiteral):
            return constant
        if self._graph.program is None:
            return SOME_CONSTANT
        return evaluate(term_of(constant, self._at), bits_of(place), self._graph)

    def _constant(self, action: BuildConstant) -> None:
        if action.is_float and not isinstance(action.value, FloatLiteral):
            raise Undecided
        (value,) = self._results(action.result)
        literal = self._number(action.value, value)
        if self._graph.program is not None:
            self.built += define_constant(value, literal)
        else:
            value.fix(literal)
            opcode = CONSTANT_OPCODES[action.is_float]
            self.built.append(Node(opcode, None, [value, Value(literal=literal)], 1))

    def _build(self, action: Build) -> None:
        instruction, uses = action.instruction, list[Value]()
        for use in action.uses:
            if isinstance(use, ComparePredicate):
                uses.append(Value(literal=use))
            elif isinstance(use, Immediate):
                uses.append(self._typed(use.type) if use.type else Value())
                uses[-1].literal = self._number(use.value, uses[-1])
            else:
                uses += self._values(use)
        results = [value for place in action.defs for value in self._results(place)]
        ids = [Value(literal=instruction.intrinsic)] if instruction.intrinsic else []
        node = Node(instruction.opcode, instruction, results + ids + uses, len(results)).defining()
        node.flags = self._flags(action.flags)
        required = requirements(node)
        if required and why_invalid(required, {v.type: v.type.llt for v in node if v.type.llt}):
            raise Undecided
        self.built.append(node)

    def _flags(self, flags: Flags) -> frozenset[str]:
        result = self._root.flags.difference(POISON_FLAGS, flags.withheld)
        for path, kept in flags.copied:
            theirs = matched_at(self._root, path, self._graph).flags
            result |= {flag for flag in theirs if flag in kept or flag not in VALUE_FLAGS}
        return result.union(flags.set).difference(flags.cleared)
