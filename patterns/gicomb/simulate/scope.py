"""What the operands, types and expressions of a candidate are, at one root of a graph."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import attrs

from gicomb.matcher import values as v
from gicomb.matcher.actions import Resized
from gicomb.matcher.checks import Check, Condition
from gicomb.matcher.values import Constant, Operand, Pack, Path
from gicomb.rules.builtin_rows import Reads
from gicomb.rules.integers import truncated
from gicomb.rules.operands import ComparePredicate
from gicomb.simulate.analyses import analysed, known_bits
from gicomb.simulate.constants import bits_of, literal_of
from gicomb.simulate.facts import outline, values_of
from gicomb.simulate.graph import Graph, Lanes, Node, Question, Value, past_copies
from gicomb.simulate.unknowns import Undecided, answer, every
from gicomb.target.instructions import Instruction
from gicomb.target.llt import LLT, Kind

_ACCESS_SIZES = (8, 16, 32, 64, 4, 2, 1, 128)
"""Numbers to assume for the bits or the alignment of a memory operand, which graphs lack."""


class Scope(NamedTuple):
    """Each method raises `Undecided` if the graph lacks what it reads."""

    graph: Graph
    root: Node
    decide: "Callable[[Check, Scope], bool]"
    lane: int | None = None
    """The lane that constants and masks are read in."""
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
            self._replace(elements=(*self.elements, *((first, index) for first in lengths)))
            for index in range(max(lengths.values(), default=0))
        ]

    def in_lanes(self, operands: Iterable[Operand]) -> "list[Scope] | None":
        """Gives a scope for each lane, or None if the operands differ in their number."""
        counts = {self.lane_count(self.value(operand)) for operand in operands} or {1}
        return None if len(counts) > 1 else [self._replace(lane=n) for n in range(max(counts))]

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
        """Gives the opcode or the predicate that a condition asks about, if it has one."""
        match condition.subject:
            case None:
                return ()
            case Instruction() | v.Chosen() as opcode:
                return (self.opcode(opcode),)
            case predicate:
                return (self.predicate(predicate),)

    def type(self, type: v.Type) -> LLT:
        if isinstance(type, LLT):
            return type
        if isinstance(type, v.TypeFrom):
            source = self.value(type.operand).type.llt
            found = source and source.derive(type.how, self.graph.extended_llt)
        else:
            found = self.computed_type(type)
        if found is None:
            raise Undecided
        return found

    def computed_type(self, type: v.ComputedType) -> LLT | None:
        """Gives None if there is no such type."""
        sources = [] if type.source is None else [self.type(type.source)]
        if compute := type.row.compute:
            found = compute(
                *sources, *([] if type.amount is None else [self.own_number(type.amount)])
            )
        else:
            like = sources[0] if sources else LLT(64)
            options = [LLT(bits, like.lanes, like.scalable) for bits in (like.bits, 64, 32)]
            found = answer(self.graph, Question(type.operator, tuple(sources)), options)
        if found and self.graph.extended_llt and found == found.plain:
            return found if found.address_space is not None else found._replace(kind=Kind.INTEGER)
        return found

    def width(self, operands: Iterable[Operand], otherwise: int = 64) -> int:
        return max((bits_of(self.value(operand)) for operand in operands), default=otherwise)

    def own_number(self, constant: Constant) -> int:
        """Computes a constant that has no place to give it a width."""
        return self.number(constant, self.width(v.widths_of(constant)))

    def number(self, constant: Constant, bits: int) -> int:
        """Computes a constant at a width, as an unsigned number."""
        match constant:
            case int():
                found = constant
            case Operand():
                found = self._lane_of(constant, self.lane)
            case v.LaneOf(operand, at):
                found = self._lane_of(operand, self.own_number(at))
            case v.Length(pack):
                found = len(self.values(pack))
            case v.Measure(_, type):
                llt, row = self.type(type), constant.row
                found = row.compute(llt.bits if row.reads is Reads.NAMED_WIDTH else llt)
            case v.Choice(checks, then, otherwise):
                found = self.number(then if every(self.holds, checks) else otherwise, bits)
            case v.Computed():
                found = self._computed(constant, bits)
        return truncated(found, bits)

    def _lane_of(self, operand: Operand, lane: int | None) -> int:
        value = self.value(operand)
        literal = literal_of(value, self.graph)
        if isinstance(literal, Lanes) and lane is not None and lane < len(literal.numbers):
            literal = literal.numbers[lane]
        if not isinstance(literal, int):
            raise Undecided
        return truncated(literal, bits_of(value))

    def _computed(self, constant: v.Computed, bits: int) -> int:
        row, args, graph = constant.row, constant.args, self.graph
        match row.reads, args:
            case Reads.VALUES, _:
                return row.compute(bits, *(self.number(arg, bits) for arg in args))
            case Reads.OWN_WIDTH | Reads.NAMED_VALUE, _:
                own = self.width((o for arg in args for o in v.operands_in(arg)), bits)
                return row.compute(own, *(self.number(arg, own) for arg in args))
            case Reads.NAMED_WIDTH, (Operand() as operand,):
                return row.compute(bits_of(self.value(operand)))
            case Reads.NAMED_TYPE, (Operand() as operand,):
                return row.compute(self.type(v.TypeFrom(operand)))
            case Reads.KNOWN_BITS, (Operand() as operand,):
                facts = known_bits(self.value(operand), graph, self.site)
                return truncated(row.compute(facts.bits, facts), facts.bits)
            case Reads.VALUE, (Operand() as operand,):
                value = self.value(operand)
                return analysed(row.name, value, graph, (bits_of(value), min(2, bits_of(value))))
            case Reads.ACCESS, (Operand() as operand,):
                question = Question(row.name, (self.node(operand.instruction),))
                return answer(graph, question, _ACCESS_SIZES)
            case Reads.TARGET, _ if bits == 1:
                return 1
            case Reads.TARGET, _ if self.condition and not self.condition.width:
                return answer(graph, Question(row.name), (1, -1))
            case Reads.TARGET, _ if self.condition:
                types = (self.type(v.TypeFrom(operand)) for operand in self.condition.width)
                is_vector = any(llt.lanes for llt in types)
                return answer(graph, Question(row.name, ("vectors",) * is_vector), (1, -1))
            case Reads.LANE, _:
                return row.compute(bits, self.lane or 0)
        raise Undecided

    def site(self) -> object:
        """Tells the current condition from all others, whichever rule has it and wherever."""
        if self.condition is None:
            raise Undecided
        rest = attrs.evolve(self.condition, subject=None)
        return outline(rest), self.subject(self.condition), *values_of(rest, self.root, self.graph)
