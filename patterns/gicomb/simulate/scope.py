"""What the operands, types and expressions of a candidate are, at one root of a graph."""

from collections.abc import Callable, Iterable, Sequence

import attrs

from gicomb.matcher import values as v
from gicomb.matcher.actions import Resized
from gicomb.matcher.checks import Check, Condition
from gicomb.matcher.values import Operand, Pack, Path
from gicomb.rules.builtin_rows import Asks, Operator, Reads, RegisterFacts, Takes
from gicomb.rules.integers import truncated
from gicomb.rules.operands import ComparePredicate
from gicomb.simulate.analyses import analysed, known_bits, uses
from gicomb.simulate.constants import bits_of, literal_of
from gicomb.simulate.evaluator import Evaluator
from gicomb.simulate.facts import outline, values_of
from gicomb.simulate.graph import Graph, Lanes, Node, Question, Value, past_copies
from gicomb.simulate.unknowns import Undecided, answer
from gicomb.target.instructions import Instruction
from gicomb.target.llt import LLT, Kind

_ACCESS_SIZES = (8, 16, 32, 64, 4, 2, 1, 128)
"""Numbers to assume for the bits or the alignment of a memory operand, which graphs lack."""


@attrs.define(eq=False)
class Scope(Evaluator):
    graph: Graph
    root: Node
    decide: "Callable[[Check, Scope], bool]"
    lane: int | None = None
    elements: tuple[tuple[Operand, int], ...] = ()
    """The first operand of each pack that is gone over, with the index of the current element."""
    condition: Condition | None = None
    """The condition that is being decided."""

    def holds(self, check: Check) -> bool:
        return self.decide(check, self)

    def find(self, path: Path) -> Node | None:
        node: Node | None = self.root
        for depth, position in enumerate(path):
            if self.elements:
                position = self._position(Operand(path[:depth], position))
            if node is None or position >= len(node):
                return None
            node = past_copies(node[position], self.graph).source
        return node

    def node(self, path: Path) -> Node:
        if (node := self.find(path)) is None:
            raise Undecided
        return node

    def value(self, operand: Operand | v.Element) -> Value:
        if isinstance(operand, v.Element):
            values, position = self.values(operand.pack), self.own_number(operand.at)
            if position >= len(values):
                raise Undecided
            return values[position]
        node = self.node(operand.instruction) if operand.instruction else self.root
        position = self._position(operand) if self.elements else operand.position
        if position >= len(node):
            raise Undecided
        return node[position]

    def values(self, place: Operand | Pack | v.Element) -> list[Value]:
        if not isinstance(place, Pack):
            return [self.value(place)]
        node = self.node(place.instruction)
        return list(node)[place.start : node.defs if place.are_defs else None]

    def _position(self, operand: Operand) -> int:
        return operand.position + dict(self.elements).get(operand, 0)

    def in_elements(self, packs: Iterable[Pack]) -> "list[Scope] | None":
        """Gives a scope for each element, or None if the packs differ in length."""
        lengths = {pack.first: len(self.values(pack)) for pack in packs}
        if len(set(lengths.values())) > 1:
            return None
        return [
            attrs.evolve(self, elements=(*self.elements, *((first, index) for first in lengths)))
            for index in range(max(lengths.values(), default=0))
        ]

    def in_lane(self, lane: int) -> "Scope":
        return type(self)(self.graph, self.root, self.decide, lane, self.elements, self.condition)

    def in_lanes(self, operands: Iterable[Operand]) -> "list[Scope] | None":
        counts = {self.lane_count(self.value(operand)) for operand in operands} or {1}
        return None if len(counts) > 1 else [*map(self.in_lane, range(max(counts)))]

    def lane_count(self, value: Value) -> int:
        if isinstance(value.literal, Lanes):
            return len(value.literal.numbers)
        if (llt := value.type.llt) is None:
            raise Undecided
        return 1 if llt.scalable else llt.lanes or 1

    def opcode(self, opcode: Instruction | v.Chosen | Resized) -> Instruction:
        if isinstance(opcode, Instruction):
            return opcode
        if isinstance(opcode, Resized):
            growth = self.type(opcode.result).bits - self.type(opcode.source).bits
            if growth > 0:
                return self.opcode(opcode.extension)
            return opcode.truncation if growth else opcode.copy
        found = self.node(opcode.source).opcode
        for matched, result in opcode.table:
            if matched.opcode == found:
                return result
        raise Undecided

    def predicate(self, predicate: ComparePredicate | v.PredicateFrom) -> ComparePredicate:
        if isinstance(predicate, ComparePredicate):
            return predicate
        if not isinstance(found := self.value(predicate.operand).literal, ComparePredicate):
            raise Undecided
        return predicate.applied_to(found)

    def subject(self, condition: Condition) -> tuple[Instruction | ComparePredicate, ...]:
        match condition.subject:
            case None:
                return ()
            case Instruction() | v.Chosen() as opcode:
                return (self.opcode(opcode),)
            case predicate:
                return (self.predicate(predicate),)

    def type_from(self, type: v.TypeFrom) -> LLT:
        if (source := self.value(type.operand).type.llt) is None:
            raise Undecided
        return source.derive(type.how, self.graph.extended_llt)

    def computed_type(self, type: v.ComputedType) -> LLT | None:
        found = super().computed_type(type)
        if found and self.graph.extended_llt and found == found.plain:
            return found if found.address_space is not None else found._replace(kind=Kind.INTEGER)
        return found

    def bits(self, operand: Operand) -> int:
        return bits_of(self.value(operand))

    def length(self, pack: Pack) -> int:
        return len(self.values(pack))

    def lane_of(self, operand: Operand, lane: int | None) -> int:
        value = self.value(operand)
        literal = literal_of(value, self.graph)
        if isinstance(literal, Lanes) and lane is not None and lane < len(literal.numbers):
            literal = literal.numbers[lane]
        if not isinstance(literal, int):
            raise Undecided
        return truncated(literal, bits_of(value))

    def known_bits(self, operand: Operand) -> RegisterFacts:
        return known_bits(self.value(operand), self.graph, self.site)

    def in_condition(self, condition: Condition) -> "Scope":
        return type(self)(self.graph, self.root, self.decide, self.lane, self.elements, condition)

    def meets(self, condition: Condition) -> bool:
        return Evaluator.meets(self.in_condition(condition), condition)

    def asked_truth(self, condition: Condition) -> bool:
        row, graph = condition.row, self.graph
        values = [self.value(operand) for operand in condition.registers]
        if row.asks is Asks.VALUE:
            return analysed(row.name, values[0], graph, (True,))
        if row.asks is Asks.USES:
            return self.holds_of(condition, (uses(value, graph) for value in values))
        takes = [t for _, t in row.signature if t in (Takes.REGISTER, Takes.INSTRUCTION)]
        registers = (
            self.node(operand.instruction) if kind is Takes.INSTRUCTION else value
            for operand, value, kind in zip(condition.registers, values, takes, strict=True)
        )
        arguments = self.arguments(condition, registers, self.width(condition.width))
        return answer(graph, Question(row.name, arguments), (True, False))

    def asked_type(self, operator: str, sources: Sequence[LLT]) -> LLT | None:
        like = sources[0] if sources else LLT(64)
        options = [LLT(bits, like.lanes, like.scalable) for bits in (like.bits, 64, 32)]
        return answer(self.graph, Question(operator, tuple(sources)), options)

    def asked_number(self, row: Operator, operands: Sequence[Operand], bits: int) -> int:
        graph = self.graph
        match row.reads, operands:
            case Reads.VALUE, [operand]:
                value = self.value(operand)
                return analysed(row.name, value, graph, (bits_of(value), min(2, bits_of(value))))
            case Reads.ACCESS, [operand]:
                question = Question(row.name, (self.node(operand.instruction),))
                return answer(graph, question, _ACCESS_SIZES)
            case Reads.TARGET, _ if bits == 1:
                return 1
            case Reads.TARGET, _ if self.condition:
                types = (self.type(v.TypeFrom(operand)) for operand in self.condition.width)
                is_vector = any(llt.lanes for llt in types)
                return answer(graph, Question(row.name, ("vectors",) * is_vector), (1, -1))
        raise Undecided

    def site(self) -> object:
        """Gives a key that is equal for the same condition on the same values, in any rule."""
        if self.condition is None:
            raise Undecided
        rest = attrs.evolve(self.condition, subject=None)
        return outline(rest), self.subject(self.condition), *values_of(rest, self.root, self.graph)
