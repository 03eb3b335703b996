"""Shows that no input matches two candidates, so that their order does not matter."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import islice

from gicomb.matcher import checks as c
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.instances import instances
from gicomb.matcher.values import ROOT, Operand, Path
from gicomb.simulate.constants import MAY_GIVE_CONSTANTS
from gicomb.simulate.graph import Conflict
from gicomb.simulate.implication import Given
from gicomb.simulate.sketch import sketch
from gicomb.target.instructions import Instruction

_MOST_INSTANCES = 8
"""The conditions of a candidate that has more instances than this are not looked into."""


class Demands:
    """What a candidate asks of its input. `opcodes` narrows its sets."""

    def __init__(self, candidate: Candidate, opcodes: Mapping[Path, Instruction]) -> None:
        self.candidate, self.checks = candidate, candidate.checks
        self.ties: list[tuple[Operand, Operand]] = []
        """The pairs of operands that hold one value."""
        self.options: dict[object, frozenset[object]] = {}
        """For each thing that has just one value, the values that pass."""
        self.literals: dict[Operand, int] = {}
        for check in candidate.checks:
            self._learn(check)
        for path, instruction in {**opcodes, ROOT: candidate.root}.items():
            self._allow(path, instruction.opcode)
        self.inputs = [
            (Operand(path[:-1], path[-1]), place)
            for path, matched in candidate.matched.items()
            if path != ROOT and "G_PHI" not in self.options.get(path, ("G_PHI",))
            for written, _, place in matched.operands
            if isinstance(place, Operand) and not written.is_def
        ]
        """Pairs of an operand and another that must have been computed before it."""

    def _allow(self, subject: object, *values: object) -> None:
        self.options[subject] = self.options.get(subject, frozenset(values)).intersection(values)

    def _learn(self, check: c.Check) -> None:
        match check:
            case c.OpcodeIs(path, opcode):
                self._allow(path, opcode)
            case c.OpcodeIn(path, members):
                self._allow(path, *(each.opcode for each in members))
            case c.OpcodeFollows(path, chosen):
                self._allow(path, *(each.opcode for _, each in chosen.table))
            case c.IntrinsicIs(operand, intrinsic):
                self._allow(("intrinsic", operand), intrinsic)
            case c.PredicateIs(operand, predicate):
                self._allow(("predicate", operand), predicate)
            case c.PredicateIn(operand, predicates):
                self._allow(("predicate", operand), *predicates)
            case c.TypeIs(operand, llt):
                self._allow(("type", operand), llt.plain)
                self._allow(("shape", operand), llt.shape)
            case c.ShapeIs(operand, shapes):
                self._allow(("shape", operand), *(1 << n for n in range(4) if shapes >> n & 1))
            case c.FlagsAre(path, wanted, cleared):
                for flag in (*wanted, *cleared):
                    self._allow((flag, path), flag in wanted)
            case c.ConstantIs(operand, value) | c.ImmediateIs(operand, value):
                self.literals[operand] = value
            case c.SameOperand(Operand() as operand, Operand() as other):
                self.ties.append((operand, other))
            case _ if isinstance(check, c.FindsConstant):
                self._allow(check.operand.definition, *MAY_GIVE_CONSTANTS)

    def excludes(self, other: "Demands") -> bool:
        """Whether it is sure that no input meets both demands."""
        for subject, values in self.options.items():
            if values.isdisjoint(other.options.get(subject, values)):
                return True
        for operand, value in self.literals.items():
            # Two literals can be the signed and the unsigned reading of one constant.
            theirs = other.literals.get(operand, value)
            if theirs != value and not (theirs * value < 0 and (theirs - value).bit_count() == 1):
                return True
        value_of = _values([*self.ties, *other.ties])
        return (
            _has_two_opcodes((self, other), value_of)
            or _is_circular([*self.inputs, *other.inputs], value_of)
            or self._refutes(other)
            or other._refutes(self)
        )

    @cached_property
    def _given(self) -> list[Given]:
        """What is known of the inputs of each instance, or nothing if one cannot be sketched."""
        found = [*islice(instances(self.candidate), _MOST_INSTANCES + 1)]
        try:
            return [] if found[_MOST_INSTANCES:] else [Given.of(sketch(each)) for each in found]
        except Conflict:
            return []

    def _refutes(self, other: "Demands") -> bool:
        return bool(self._given) and all(each.refutes(other.checks) for each in self._given)


def _values(ties: Iterable[tuple[Operand, Operand]]) -> dict[Operand, Operand]:
    """Maps all the operands that hold one value to one of them."""
    value_of: dict[Operand, Operand] = {}
    for one, other in ties:
        old, new = value_of.setdefault(one, one), value_of.setdefault(other, other)
        value_of = {operand: new if at == old else at for operand, at in value_of.items()}
    return value_of


def _is_circular(
    inputs: Iterable[tuple[Operand, Operand]], value_of: Mapping[Operand, Operand]
) -> bool:
    """Whether a value would be computed from itself, as if `x` were `~y` and `y` were `x | z`."""
    graph: TopologicalSorter[Operand] = TopologicalSorter()
    for pair in inputs if value_of else ():
        graph.add(*(value_of.get(each, each) for each in pair))
    try:
        graph.prepare()
    except CycleError:
        return True
    return False


def _has_two_opcodes(both: Iterable[Demands], value_of: Mapping[Operand, Operand]) -> bool:
    allowed: dict[Operand, frozenset[object]] = {}
    for demands in both:
        for operand, value in value_of.items():
            if opcodes := demands.options.get(operand.definition):
                allowed[value] = opcodes & allowed.get(value, opcodes)
    return not all(allowed.values())
