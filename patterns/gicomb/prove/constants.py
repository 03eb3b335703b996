"""The values of a claim's matched constants and immediates, as Z3 terms."""

from collections.abc import Callable

import z3

from gicomb.matcher import checks as c
from gicomb.matcher.values import Operand
from gicomb.mir.floats import nearest
from gicomb.prove.claim import TYPED_KINDS, Claim, Types, Variable
from gicomb.rules.integers import fits
from gicomb.rules.operands import FloatLiteral
from gicomb.smt import terms
from gicomb.smt.machine import Unsupported
from gicomb.smt.opcodes import PREDICATE_BITS, predicate
from gicomb.smt.opcodes.double_double import NO_MODEL
from gicomb.smt.terms import FALSE, Bits, Bool, number, truth
from gicomb.target.instructions import SlotKind
from gicomb.target.llt import LLT, Kind

PREDICATES = (SlotKind.INT_PREDICATE, SlotKind.FLOAT_PREDICATE)


def float_bits(literal: FloatLiteral, type: LLT) -> Bits:
    if type.kind is Kind.PPCF128:
        raise Unsupported(NO_MODEL)
    assert type.float_format
    return number(nearest(literal.text, type.float_format), type.bits)


class Constants:
    def __init__(self, claim: Claim, types: Types, assume: Callable[[Bool], None]) -> None:
        self.claim, self.types, self._assume = claim, types, assume
        self.single: dict[Variable, Bits] = {}
        """The value of each constant or splat, and of each operand that is no register or mask."""
        self.by_lane: dict[Variable, tuple[Bits, ...]] = {}
        """The entries of each mask, and the lanes of each constant whose lanes may differ."""
        self.perhaps: dict[Variable, tuple[Bits, ...]] = {}
        """The lanes that a register has if it is a constant, where the rule does not require it."""
        self.tested_as_splats: set[Variable] = set()
        """The registers that a test inside logic may have shown to have one value in all lanes."""

        for check in claim.checks:  # A literal stands in the terms, where it can be folded.
            self._bind_literal(check)
        splats = claim.tested_by(c.IsConstant, c.IsFloatConstant)
        vectors = claim.tested_by(c.AreConstants)
        for variable, kind in claim.kinds.items():
            name = f"${claim.names[variable]}"
            if kind is SlotKind.OTHER:
                self.by_lane[variable] = self._mask(variable, name)
            elif variable in splats or kind is not SlotKind.REGISTER:
                self.single.setdefault(variable, terms.variable(name, self.width(variable)))
            elif variable in vectors and variable not in self.single:
                self.by_lane[variable] = self._unknown_lanes(variable)

    def __contains__(self, variable: Variable) -> bool:
        return variable in self.single or variable in self.by_lane

    def width(self, place: Operand) -> int:
        variable = self.claim.variables[place]
        kind = self.claim.kinds[variable]
        if kind in TYPED_KINDS:
            return self.types[variable].bits
        return PREDICATE_BITS if kind in PREDICATES else 64

    def lanes(self, variable: Variable) -> tuple[Bits, ...]:
        """Gives the lanes of a register that is, or may be, a constant; or a mask's entries."""
        if variable in self.single:
            count = self.types[variable].lanes if variable in self.types else 0
            return (self.single[variable],) * (count or 1)
        if variable not in self.by_lane and variable not in self.perhaps:
            self.perhaps[variable] = self._unknown_lanes(variable)
        return self.by_lane.get(variable) or self.perhaps[variable]

    def value(self, variable: Variable) -> Bits:
        """Gives the one value of a constant whose lanes agree."""
        if variable not in self.single and variable not in self.tested_as_splats:
            raise Unsupported(f"no check establishes that ${self.claim.names[variable]} is a splat")
        return self.lanes(variable)[0]

    def _unknown_lanes(self, variable: Variable) -> tuple[Bits, ...]:
        name, type = self.claim.names[variable], self.types[variable]
        return tuple(terms.variable(f"${name}<{n}>", type.bits) for n in range(type.lanes or 1))

    def _mask(self, variable: Operand, name: str) -> tuple[Bits, ...]:
        """Each entry has just the bits that a valid one needs, which spares the solver the rest."""
        users = [node for node in self.claim.matched if variable in node.inputs]
        lengths = {self.types[node.defs[0]].lanes for node in users}
        if not lengths:
            raise Unsupported(f"{name} has no model")
        self._assume(truth(len(lengths) == 1))
        bits = (2 * (self.types[users[0].inputs[0]].lanes or 1) - 1).bit_length() + 1
        entries = (z3.BitVec(f"{name}[{index}]", bits) for index in range(max(lengths)))
        return tuple(terms.resize(entry, 64, signed=True) for entry in entries)

    def _bind_literal(self, check: c.Check) -> None:
        match check:
            case c.ConstantIs(at, value):
                bits = number(value, self.width(at))
            case c.FloatIs(at, literal):
                bits = float_bits(literal, self.types[self.claim.variables[at]])
            case c.PredicateIs(at, (is_float, name)):
                bits = predicate(name, is_float)
            case c.ImmediateIs(at, value):
                width, kind = self.width(at), self.claim.kinds[self.claim.variables[at]]
                bits = number(value, width)
                is_number = kind not in (*PREDICATES, SlotKind.OTHER, SlotKind.REGISTER)
                if not is_number or not fits(value, width):
                    self._assume(FALSE)
            case _:
                return
        if (known := self.single.setdefault(self.claim.variables[at], bits)) is not bits:
            self._assume(known == bits)
