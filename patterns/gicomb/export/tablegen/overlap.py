"""Shows that no input matches two candidates, so that their order does not matter."""

from collections.abc import Mapping

from gicomb.matcher import checks as c
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.values import ROOT, Operand, Path
from gicomb.target.instructions import SPLAT_OPCODES, Instruction
from gicomb.target.opcodes import opcodes_with
from gicomb.target.rows import Trait

_HOLD_CONSTANTS = frozenset(
    (*opcodes_with(Trait.CONSTANT, Trait.CASTS_CONSTANT, Trait.JOINS_LANES), *SPLAT_OPCODES)
)
_CONSTANT = c.IsConstant | c.AreConstants | c.IsFloatConstant | c.FloatIs


class Demands:
    """What a candidate asks of its input. `opcodes` narrows its sets."""

    def __init__(self, candidate: Candidate, opcodes: Mapping[Path, Instruction]) -> None:
        self.checks = candidate.checks
        self.options: dict[object, frozenset[object]] = {}
        """For each thing that has just one value, the values that pass."""
        self.literals: dict[Operand, int] = {}
        self.refused: list[tuple[c.Check, ...]] = []
        """The lists of checks that must not all hold."""
        for check in candidate.checks:
            self._learn(check)
        for path, instruction in {**opcodes, ROOT: candidate.root}.items():
            self._allow(path, instruction.opcode)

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
            case c.Either(cases, True):
                self.refused += cases
            case _ if isinstance(check, _CONSTANT):
                self._allow(check.operand.definition, *_HOLD_CONSTANTS)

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
        return self._refuses(other) or other._refuses(self)

    def _refuses(self, other: "Demands") -> bool:
        return any(all(check in other.checks for check in case) for case in self.refused)
