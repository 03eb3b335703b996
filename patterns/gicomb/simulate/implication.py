"""What some checks on one root imply of another, whatever the input.

Operands are compared by their places, as a check may see more or less through copies and hints at
another place that has the same value. A truth value of None means that neither answer was shown.
"""

from collections.abc import Iterable
from functools import reduce
from operator import and_
from typing import Self, TypeAlias

import attrs

from gicomb.matcher import checks as c
from gicomb.matcher.values import ROOT, Chosen, Operand, Path
from gicomb.rules.builtins import EQUALS
from gicomb.rules.integers import mirrored
from gicomb.simulate.constants import MAY_GIVE_CONSTANTS
from gicomb.simulate.facts import Fact, fact_of, in_every_lane, in_one_lane
from gicomb.simulate.graph import Graph, Node, node_at, value_at
from gicomb.simulate.ranges import bounded, can_hold, follows
from gicomb.target.instructions import Instruction
from gicomb.target.llt import ANY_SHAPE

Truth: TypeAlias = bool | None

_MOST_BOUNDS = 16
"""Only this many of the given conditions on one constant are used to find its range."""
_MOST_CHECKS = 200
"""If more checks than this are given, a check is said to follow only if it is one of them."""


@attrs.frozen
class Given:
    """Some checks that hold. The graph has the instructions that they match, or some of them."""

    root: Node
    checks: tuple[c.Check | c.Guard, ...] = ()
    in_lane: bool = False
    """Whether some of the checks are known to hold in one lane only."""

    @classmethod
    def of(cls, graph: Graph) -> Self:
        return cls(graph.root, tuple(in_every_lane(graph.given)))

    def plus(self, check: c.Check) -> Self:
        return attrs.evolve(self, checks=(*self.checks, *in_every_lane([check])))

    def implies(self, check: c.Check) -> bool:
        return self._truth(check, deep=True) is True

    def refutes(self, checks: Iterable[c.Check]) -> bool:
        """Whether these checks cannot all hold as well."""
        return self._all(checks, deep=True) is False

    def _all(self, checks: Iterable[c.Check], deep: bool) -> Truth:
        """With `deep`, it also asks whether the checks would make a given `Either` fail."""
        known = self
        for check in checks:
            if (truth := known._truth(check, deep)) is False:
                return False
            known = known if truth else known.plus(check)
        if known is self:
            return True
        if deep and len(known.checks) <= _MOST_CHECKS:
            for given in self.checks:
                if isinstance(given, c.Either | c.InLanes) and known._worked_out(given) is False:
                    return False
        return None

    def _truth(self, check: c.Check, deep: bool) -> Truth:
        if check in self.checks:
            return True
        return self._worked_out(check, deep) if len(self.checks) <= _MOST_CHECKS else None

    def _worked_out(self, check: c.Check, deep: bool = False) -> Truth:
        match check:
            case c.Either(cases, negated):
                truths = [self._all(case, deep) for case in cases]
                if any(truths) or (deep and self._holds_by_cases(cases)):
                    return not negated
                return None if None in truths else negated
            case c.InLanes(operands) if not self.in_lane:
                truth = attrs.evolve(self, in_lane=True)._all(in_one_lane(check), deep)
                return None if truth and not self._have_one_type(operands) else truth
            case c.OpcodeIs(path, opcode):
                return self._has_opcode(path, {opcode})
            case c.OpcodeIn(path, opcodes):
                return self._has_opcode(path, {each.opcode for each in opcodes})
            case c.OpcodeFollows(path, chosen) if wanted := self._instruction(chosen):
                return self._has_opcode(path, {wanted.opcode})
            case c.PredicateIs(operand) | c.PredicateIn(operand):
                return _within(self._predicates(operand), _predicates_of(check))
            case c.FlagsAre():
                return self._has_flags(check)
            case c.TypeIs() | c.ShapeIs() | c.SameType():
                return self._has_type(check)
            case c.SameOperand(Operand() as a, Operand() as b):
                value = value_at(self.root, a)
                is_same = value is not None and value is value_at(self.root, b)
                return is_same or c.SameOperand(b, a) in self.checks or None
            case c.IsConstant() | c.AreConstants() | c.IsFloatConstant() | c.FloatIs():
                return self._is_constant(check)
            case c.Condition(subject=Chosen() as chosen) if wanted := self._instruction(chosen):
                return attrs.evolve(check, subject=wanted) in self.checks or None
            case c.Condition():
                ordered = self._compares(check)
                return self._in_range(check) if ordered is None else ordered
            case c.ConstantIs():
                return False if self._in_range(check) is False else None
        return None

    def _holds_by_cases(self, cases: tuple[tuple[c.Check, ...], ...]) -> bool:
        """Whether each case of some given `Either` implies one of these."""

        def implies_one(given: tuple[c.Check, ...]) -> bool:
            known = attrs.evolve(self, checks=(*self.checks, *in_every_lane(given)))
            return any(known._all(case, deep=False) for case in cases)

        eithers = (k for k in self.checks if isinstance(k, c.Either) and not k.negated)
        return any(all(map(implies_one, either.cases)) for either in eithers)

    def _have_one_type(self, operands: tuple[Operand, ...]) -> bool:
        values = ((value_at(self.root, operand), operand) for operand in operands)
        return len({value.type if value else operand for value, operand in values}) <= 1

    def _opcodes(self, path: Path) -> set[str] | None:
        if path == ROOT:
            return {self.root.opcode}
        sets = [
            {k.opcode} if isinstance(k, c.OpcodeIs) else {each.opcode for each in k.opcodes}
            for k in self.checks
            if isinstance(k, c.OpcodeIs | c.OpcodeIn) and k.instruction == path
        ]
        return set.intersection(*sets) if sets else None

    def _has_opcode(self, path: Path, wanted: set[str]) -> Truth:
        kinds = c.FindsConstant
        is_constant = any(
            isinstance(k, kinds) and k.operand.definition == path for k in self.checks
        )
        if is_constant and wanted.isdisjoint(MAY_GIVE_CONSTANTS):
            return False
        return _within(self._opcodes(path), wanted)

    def _instruction(self, chosen: Chosen) -> Instruction | None:
        known = self._opcodes(chosen.source)
        return next((result for matched, result in chosen.table if known == {matched.opcode}), None)

    def _predicates(self, operand: Operand) -> set[str] | None:
        tests = (k for k in self.checks if isinstance(k, c.PredicateIs | c.PredicateIn))
        sets = [_predicates_of(test) for test in tests if test.operand == operand]
        return set.intersection(*sets) if sets else None

    def _has_flags(self, check: c.FlagsAre) -> Truth:
        tests = (k for k in self.checks if isinstance(k, c.FlagsAre))
        own = [test for test in tests if test.instruction == check.instruction]
        present, absent = {f for k in own for f in k.set}, {f for k in own for f in k.cleared}
        if absent.union(check.cleared).intersection([*present, *check.set]):
            return False
        return (present.issuperset(check.set) and absent.issuperset(check.cleared)) or None

    def _has_type(self, check: c.TypeIs | c.ShapeIs | c.SameType) -> Truth:
        value, shapes = value_at(self.root, check.operand), self._shapes(check.operand)
        llt = value and value.type.llt
        match check:
            case c.ShapeIs(_, wanted) if shapes is not None:
                return bool(shapes & wanted) and (not shapes & ~wanted or None)
            case c.TypeIs(_, wanted) if shapes is not None:
                if not shapes & wanted.shape or (llt and llt.plain != wanted.plain):
                    return False
                return llt == wanted or None
            case c.SameType(_, other) if None not in (shapes, self._shapes(other)):
                peer = value_at(self.root, other)
                return bool(value and peer and value.type is peer.type) or None
        return None

    def _shapes(self, operand: Operand) -> int | None:
        """The shapes that an operand may have in any release, or None if it may have no type."""
        found = [
            k.shapes if isinstance(k, c.ShapeIs) else k.type.shape
            for k in self.checks
            if isinstance(k, c.ShapeIs | c.TypeIs) and k.operand == operand
        ]
        node, value = node_at(self.root, operand.instruction), value_at(self.root, operand)
        instruction = node.instruction if node and node.opcode != "COPY" else None
        index = node.slots[operand.position].type_index if node and value and instruction else None
        if (
            index is not None
            and value
            and value.is_register
            and instruction
            and instruction.checked
        ):
            found.append(value.type.llt.shape if value.type.llt else ANY_SHAPE)
            found += [r.shapes for r, a, *_ in instruction.row.required if a == index and r.shapes]
        return reduce(and_, found) if found else None

    def _is_constant(self, check: c.FindsConstant) -> Truth:
        opcodes = self._opcodes(check.operand.definition)
        if opcodes is not None and opcodes.isdisjoint(MAY_GIVE_CONSTANTS):
            return False
        for given in self.checks:
            match check, given:
                case c.AreConstants(a), c.IsConstant(b) if a == b:
                    return True
                case c.IsFloatConstant(a, is_nan), c.FloatIs(b) if a == b:
                    return not is_nan
                case c.IsFloatConstant(a, False), c.IsFloatConstant(b) if a == b:
                    return True
                case c.FloatIs(a), c.IsFloatConstant(b, True) if a == b:
                    return False
        return None

    def _compares(self, check: c.Condition) -> Truth:
        """Decides a comparison by the others of the same two constants."""
        if not (wanted := check.row.outcomes):
            return None
        allowed = None
        for k in self.checks:
            if isinstance(k, c.Condition) and k.row.outcomes and {*k.width} == {*check.width}:
                for constants, outcomes in (
                    (k.constants, k.row.outcomes),
                    (k.constants[::-1], mirrored(k.row.outcomes)),
                ):
                    if constants == check.constants:
                        allowed = outcomes if allowed is None else allowed & outcomes
        return (
            None if allowed is None else bool(allowed & wanted) and (not allowed & ~wanted or None)
        )

    def _in_range(self, check: c.Condition | c.ConstantIs) -> Truth:
        if not (fact := self._fact(check)) or not (value := bounded(fact)):
            return None
        own = [f for f in map(self._fact, self.checks) if f and bounded(f) is value][:_MOST_BOUNDS]
        return can_hold(value, [*own, fact]) and (follows(fact, own) or None)

    def _fact(self, check: c.Check | c.Guard) -> Fact | None:
        if isinstance(check, c.ConstantIs):
            check = c.Condition(EQUALS.name, (), (check.operand, check.value), (check.operand,))
        return fact_of(check, self.root)


def _predicates_of(check: c.PredicateIs | c.PredicateIn) -> set[str]:
    listed = check.predicates if isinstance(check, c.PredicateIn) else (check.predicate,)
    return {predicate.name for predicate in listed}


def _within(known: set[str] | None, wanted: set[str]) -> Truth:
    """Whether a name that is known to be one of `known` must be, or cannot be, among `wanted`."""
    return None if known is None else not known.isdisjoint(wanted) and (known <= wanted or None)
