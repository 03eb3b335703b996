"""Finds which registers have as many lanes, and for which `GIConstant`s the lanes may differ."""

from collections.abc import Collection, Hashable
from functools import cache

from gicomb.rules.operands import InstructionOperand, OperandKey, TypeExpression, ValueType
from gicomb.rules.patterns import CodeGenInstructionPattern
from gicomb.rules.rule import Alternative, Rule
from gicomb.rules.signatures import holds_mask
from gicomb.rules.unify import Unifier
from gicomb.target import relations
from gicomb.target.llt import LLT, VECTORS
from gicomb.target.rows import MEMORY_TRAITS, Role, Row

_ONE_LANE = (0, False)


class LaneClasses:
    """The classes of registers whose types differ at most in what a lane holds."""

    def __init__(self, rule: Rule, alternative: Alternative, unifier: Unifier) -> None:
        self._types = alternative.types
        self._matched = alternative.table.occurrences
        self._parents: dict[Hashable, Hashable] = {}
        """A class that has a known number of lanes is led by the pair `(lanes, scalable)`."""
        for pattern in alternative.instructions:
            self._join_operands(pattern)
        for name in alternative.table.occurrences:
            known = unifier[name]
            if known.llt or not known.shapes & VECTORS:
                self._join(name, known.llt[1:3] if known.llt else _ONE_LANE)

        self._widened: Hashable = None
        """The class in which `GIConstant` means `GIConstants`, but for the names in `_splats`."""
        self._splats: set[str] = set()
        built = alternative.built
        has_code = alternative.predicates or rule.fuses_code
        rows = (pattern.instruction.row for pattern in (*alternative.instructions, *built))
        has_loop = any(test.connective.loops for test in alternative.scopes)
        if not has_code and not has_loop and all(map(_works_by_lane, rows)):
            self._widen(alternative)

    def widens(self, key: OperandKey, local: Collection[OperandKey]) -> bool:
        """Whether the lanes of a `GIConstant` may differ. `local` is from `widened_by`."""
        return self._is_widened(key, local) and key not in self._splats

    def widened_by(
        self, tested: CodeGenInstructionPattern, local: Collection[OperandKey]
    ) -> list[OperandKey]:
        """Gives the operands that an instruction in a test adds to the widened class.

        They belong to it only within that test. `local` has those that were added before.
        """
        row = tested.instruction.row
        if not _works_by_lane(row) or not self._is_widened(tested.operands[0].key, local):
            return []
        tied = {0}.union(
            *((a, b) for is_a, a, b, _, _ in row.meaningful if is_a is relations.LANES)
        )
        keys = (operand.key for operand, slot in tested.with_slots if slot.type_index in tied)
        return [key for key in keys if key not in self._matched]

    def _is_widened(self, key: OperandKey, local: Collection[OperandKey]) -> bool:
        return key in local or self._find(key) == self._widened

    def is_scalar(self, key: OperandKey) -> bool:
        return self.of(key) == _ONE_LANE

    def of(self, key: OperandKey) -> Hashable:
        """Gives a value that is equal for two registers only if they have as many lanes."""
        known = self._types.get(key)
        if known is None or key in self._parents:
            return self._find(key)
        if isinstance(known, LLT):
            return known[1:3]
        if known.how == "element":
            return _ONE_LANE
        return self._of_type(known.computed) if known.computed else self._find(known.operand)

    def _of_type(self, written: InstructionOperand) -> Hashable:
        match written.value:
            case None:
                return self._find(written.key)
            case ValueType(llt=llt):
                return llt[1:3]
            case TypeExpression(operator, args) if operator.keeps_lanes:
                return self._of_type(args[0])
        return written

    def _widen(self, alternative: Alternative) -> None:
        whole = self._find(alternative.instructions[0].operands[0].key)
        if isinstance(whole, tuple) and (not whole[0] or whole[1]):
            return  # A scalar has one lane, and a constant scalable vector is a splat.
        uses = alternative.scope.lane_uses
        self._widened = whole
        self._splats = uses.as_one_value | {n for n, into in uses.into if self.of(into) != whole}

    def _join_operands(self, pattern: CodeGenInstructionPattern) -> None:
        first: dict[object, OperandKey] = {}
        for operand, slot in pattern.with_slots if pattern.instruction.checked else ():
            if slot.type_index is not None:
                self._join(operand.key, first.setdefault(slot.type_index, operand.key))
            elif holds_mask(pattern.instruction, slot):
                self._join(operand.key, pattern.operands[0].key)
        for relation, a, b, _, _ in pattern.instruction.row.meaningful:
            if relation is relations.LANES and a in first and b in first:
                self._join(first[a], first[b])

    def _find(self, key: Hashable) -> Hashable:
        while (parent := self._parents.get(key, key)) != key:
            key = parent
        return key

    def _join(self, one: Hashable, other: Hashable) -> None:
        one, other = self._find(one), self._find(other)
        if isinstance(one, tuple):
            one, other = other, one
        self._parents[one] = other


@cache
def _works_by_lane(row: Row) -> bool:
    """Whether each lane of the results depends only on that lane of the sources, or on a scalar."""
    if not row.ports or not row.ports[0].is_result or "..." in row.signature:
        return False
    if not MEMORY_TRAITS.isdisjoint(row.traits) or any(p.role is Role.OTHER for p in row.ports):
        return False
    tied = {0}
    for relation, a, b, _, _ in row.meaningful:
        if relation in (relations.VECTOR, relations.SCALABLE):
            return False
        if relation in (relations.LANES, relations.LANES_OR_SCALAR):
            tied |= {a, b}
    return tied.issuperset(row.roles)
