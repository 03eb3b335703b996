"""A claim at one assignment of types, as Z3 terms."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import z3

from gicomb.matcher import checks as c
from gicomb.matcher.actions import Immediate
from gicomb.matcher.values import Constant, Operand, operands_in
from gicomb.mir.floats import nearest
from gicomb.prove.cases import few_values
from gicomb.prove.claim import TYPED_KINDS, Claim, Node, Types, Use, Variable
from gicomb.prove.flags import ClaimFlags
from gicomb.prove.palettes import LONG_VECTOR
from gicomb.prove.undefined import any_one_of, each_read_its_own
from gicomb.rules.builtins import Asks, Builtin, Reads
from gicomb.rules.integers import fits
from gicomb.rules.operands import ComparePredicate, FloatLiteral
from gicomb.smt import terms
from gicomb.smt.builtins import CONDITIONS, OPERATORS, RESIZING
from gicomb.smt.machine import Lane, Machine, Unsupported, Value, constant, unknown
from gicomb.smt.opcodes import PREDICATE_BITS, Outcome, execute, predicate, refines
from gicomb.smt.opcodes.double_double import NO_MODEL
from gicomb.smt.solver import Timeout, variables_in
from gicomb.smt.terms import (
    FALSE,
    TRUE,
    Bits,
    Bool,
    all_of,
    both,
    either,
    negate,
    number,
    resize,
    truth,
)
from gicomb.smt.widths import assumed_of
from gicomb.target.facts import BIT_0_FACTS, Fact
from gicomb.target.instructions import CONSTANT_OPCODES, SlotKind
from gicomb.target.llt import LLT, Kind

_PREDICATES = (SlotKind.INT_PREDICATE, SlotKind.FLOAT_PREDICATE)
_SHUFFLE = "G_SHUFFLE_VECTOR"
_MOST_UNDEFS = 256
"""The most undefined choices in one value, for each lane of the longest vector. An instruction
that reads a value twice doubles them, and a shuffle multiplies them by its length."""
_MOST_UNDEFINED_BITS = 6
"""Known bits are stated of each value that a register may show, if so many bits choose it."""


class Encoding:
    """Both sides of a claim.

    The matched instructions other than the root stay in the function. What a freeze among them has
    chosen is as fixed as an input, since the rest of the function may see it, so it runs once, on a
    machine that is `shared`. The others run on each side.
    """

    def __init__(
        self,
        claim: Claim,
        types: Types,
        flags: ClaimFlags,
        rough: bool = False,
        undefined: Mapping[Variable, int] | None = None,
    ) -> None:
        """Encodes the match; `run_built` then encodes the new code. For `rough`, see `Machine`.

        `undefined` gives the number of values that each undefined input may show. Unless it is
        None, the target may also leave the high bits of a comparison undefined.
        """
        self.claim, self.types, self.flags = claim, types, flags
        self.lanes = max(type.lanes or 1 for type in types.values())
        known = dict.fromkeys(BIT_0_FACTS if undefined is None else (), False)
        # Other instructions need never flush a denormal, so a rule on them may ignore flushing.
        if not any(node.opcode == "G_FCANONICALIZE" for node in claim.nodes):
            known[Fact.FLUSHES_DENORMALS] = False
        self.shared, self.old, self.new = (
            Machine(name, known, rough=rough) for name in ("shared", "old", "new")
        )
        self.premises: list[Bool] = assumed_of(type.bits for type in types.values())
        """The facts that hold wherever the rule fires."""
        self.analyses: list[tuple[Builtin, list[Operand], list[Bits]]] = []
        """The conditions on known bits, each with its registers and its constants."""
        self.constants: dict[Variable, Bits] = {}
        """The value of each constant register, and of each operand that is no register."""
        self.few_values: tuple[Bits, list[int]] | None = None
        """A constant that the premises hold to a short list of values."""
        self.old_faults: list[Bool] = []
        self.new_faults: list[Bool] = []
        """The conditions under which the old code, and the new code, have undefined behaviour."""
        self.in_range: list[tuple[Node, Bool]] = []
        """Each new instruction, with the condition under which its immediates are valid."""
        self.old_undefs: list[Bits] = []

        self.before: dict[Variable, Any] = {}
        self.inputs: dict[Variable, list[Value]] = {}
        """What a read may see of each register that the match reads and does not define."""
        self._bind_inputs(undefined or {})
        self.common = claim.shared
        for node in claim.matched:
            self._run_matched(node)
        for check in claim.checks:
            if isinstance(check, c.Condition):
                self._assume(check)
        self.after = {v: value for v, value in self.before.items() if v not in claim.root.defs}

    @property
    def old_choices(self) -> list[Bits]:
        return self.old.choices + self.old_undefs

    @property
    def machines(self) -> tuple[Machine, ...]:
        return self.shared, self.old, self.new

    @property
    def facts(self) -> dict[Fact, Bool]:
        """The facts about the target that either side has consulted."""
        return {name: fact for machine in self.machines for name, fact in machine.facts.items()}

    def run_built(self) -> None:
        for node in self.claim.kept:
            # This matched instruction's undefined behaviour is also the old code's.
            if node not in self.common:
                self._run(self.new, node, self.after)
        for node in self.claim.built:
            if not all(variable in self.after for variable in node.inputs):
                raise Unsupported(f"its {node.opcode} reads a register that nothing defines")
            outcome = self._run(self.new, node, self.after)
            self.new_faults.append(outcome.undefined_behaviour)
            self.in_range.append((node, outcome.is_valid))
            if node.opcode == _SHUFFLE:
                mask = self.after[node.inputs[-1]]
                self.in_range.append((node, truth(len(mask) == outcome.values[0].type.lanes)))
        if not all(variable in self.after for variable in self.claim.root.defs):
            raise Unsupported("it leaves a result of the root undefined")

    def _bind_inputs(self, undefined: Mapping[Variable, int]) -> None:
        claim = self.claim
        for check in claim.checks:  # A literal stands in the terms, where it can be folded.
            self._bind_literal(check)
        wanted = {claim.variables[k.operand] for k in claim.checks if isinstance(k, c.IsConstant)}
        defined = {variable for node in claim.matched for variable in node.defs}
        for variable, kind in claim.kinds.items():
            name = f"${claim.names[variable]}"
            if kind is SlotKind.OTHER:
                self.before[variable] = self._mask(variable, name)
                continue
            if variable in wanted or kind is not SlotKind.REGISTER:
                self.constants.setdefault(variable, terms.variable(name, self._width(variable)))
            if kind is not SlotKind.REGISTER:
                self.before[variable] = self.constants[variable]
            elif variable not in defined:
                values = self._values(variable, name, undefined.get(variable, 1))
                self.inputs[variable] = values
                self.before[variable] = any_one_of(values, f"{name}?")

    def _values(self, variable: Operand, name: str, count: int) -> list[Value]:
        if variable in self.constants:
            return [constant(self.types[variable], self.constants[variable])]
        return [unknown(self.types[variable], name + "'" * index) for index in range(count)]

    def _mask(self, variable: Operand, name: str) -> tuple[Bits, ...]:
        users = (node for node in self.claim.matched if variable in node.inputs)
        lengths = {self.types[node.defs[0]].lanes for node in users}
        if not lengths:
            raise Unsupported(f"{name} has no model")
        self.premises.append(truth(len(lengths) == 1))
        return tuple(z3.BitVec(f"{name}[{index}]", 64) for index in range(max(lengths)))

    def _width(self, place: Operand) -> int:
        variable = self.claim.variables[place]
        kind = self.claim.kinds[variable]
        if kind in TYPED_KINDS:
            return self.types[variable].bits
        return PREDICATE_BITS if kind in _PREDICATES else 64

    def _bind_literal(self, check: c.Check) -> None:
        match check:
            case c.ConstantIs(at, value):
                bits = number(value, self._width(at))
            case c.FloatIs(at, literal):
                bits = _float(literal, self.types[self.claim.variables[at]])
            case c.PredicateIs(at, (is_float, name)):
                bits = predicate(name, is_float)
            case c.ImmediateIs(at, value):
                width, kind = self._width(at), self.claim.kinds[self.claim.variables[at]]
                bits = number(value, width)
                is_number = kind not in (*_PREDICATES, SlotKind.OTHER, SlotKind.REGISTER)
                if not is_number or not fits(value, width):
                    self.premises.append(FALSE)
            case _:
                return
        if (known := self.constants.setdefault(self.claim.variables[at], bits)) is not bits:
            self.premises.append(known == bits)

    def _run_matched(self, node: Node) -> None:
        machine = self.shared if node in self.common else self.old
        outcome = self._run(machine, node, self.before)
        self.old_faults.append(outcome.undefined_behaviour)
        self.premises.append(outcome.is_valid)
        if machine is self.shared:
            self.old_undefs += outcome.values[0].undefs
        for variable, value in zip(node.defs, outcome.values, strict=True):
            if variable in self.constants:
                if node.opcode not in CONSTANT_OPCODES:
                    self._doubt(f"the search for a constant behind {node.opcode} has no model")
                lanes = self.shared.read(value).lanes
                self.premises += [bits == self.constants[variable] for bits, _ in lanes]

    def _run(self, machine: Machine, node: Node, values: dict[Variable, Any]) -> Outcome:
        operands = [self.argument(node, use, values) for use in node.uses]
        types = [self.types[variable] for variable in node.defs]
        if node.opcode == _SHUFFLE:  # A mask of the wrong length is reported elsewhere.
            operands[-1] = (operands[-1] + (-1,) * types[0].lanes)[: types[0].lanes]
        outcome = execute(machine, node.opcode, types, operands, self.flags.of(node))
        if len(outcome.values[0].undefs) > _MOST_UNDEFS * self.lanes:
            if self.lanes > LONG_VECTOR:  # The rule may still be decided at the other types.
                raise Timeout
            raise Unsupported(f"it has more than {_MOST_UNDEFS} uses of undefined lanes")
        values.update(zip(node.defs, outcome.values, strict=True))
        return outcome

    def argument(self, node: Node, use: Use, values: dict[Variable, Any]) -> Any:
        width = self.types[node.defs[0]].bits if node.row.has_wide_immediate else 64
        match use:
            case Immediate(int(bits)) if node.opcode == "G_FCONSTANT":
                return resize(number(bits, 64), width)
            case Immediate(value):
                return self._computed(value, width)
            case FloatLiteral():
                return _float(use, self.types[node.defs[0]])
            case ComparePredicate(is_float, name):
                return predicate(name, is_float)
        return values[use]

    def _computed(self, value: Constant, width: int) -> Bits:
        if isinstance(value, int):
            return number(value, width)
        if isinstance(value, Operand):
            return resize(self.constants[self.claim.variables[value]], width)
        row, args = value.row, value.args
        if row.reads is Reads.VALUES:
            return OPERATORS[row.name](*(self._computed(arg, width) for arg in args))
        own = terms.widest(map(self._width, operands_in(value)), default=width)
        operand = 0 if row.reads is Reads.NAMED_WIDTH else args[0]
        return RESIZING[row.name](self._computed(operand, own), width)

    def _assume(self, condition: c.Condition) -> None:
        row = condition.row
        if row.asks in (Asks.WIDTH, Asks.USES):
            return
        width = terms.widest(map(self._width, condition.width), default=64)
        constants = [self._computed(each, width) for each in condition.constants]
        variables = [self.claim.variables[register] for register in condition.registers]
        if variables:
            self.analyses.append((row, variables, constants))
        else:
            self.few_values = self.few_values or few_values(row, constants[0])
        for lanes in product(*map(self._analysed_lanes, variables)):
            # The known-bits analysis may say anything of poison.
            implied = CONDITIONS[row.name](*(lane.bits for lane in lanes), *constants)
            self.premises.append(either(*(lane.poison for lane in lanes), implied))

    def _analysed_lanes(self, variable: Operand) -> tuple[Lane, ...]:
        """Returns the lanes of all that a read of a register may see, or else of one read."""
        value, reason = self.before[variable], "the known bits of an undefined value have no model"
        if variable in self.inputs:
            return tuple(lane for each in self.inputs[variable] for lane in each.lanes)
        if variable in self.claim.root.defs and self.old.choices:
            self._doubt(reason)
        elif sum(choice.size() for choice in value.undefs) <= _MOST_UNDEFINED_BITS:
            each = ([number(n, c.size()) for n in range(1 << c.size())] for c in value.undefs)
            return tuple(lane for made in product(*each) for lane in value.choosing(made).lanes)
        else:
            self._doubt(reason)
        return self.shared.read(value).lanes

    def _doubt(self, reason: str) -> None:
        self.shared.inexact.append((TRUE, reason))

    def reads_differ(self, goal: Bool) -> Bool:
        """Gives each read of an undefined input that the old code cannot choose its own value."""
        if not (counts := {v: len(each) for v, each in self.inputs.items() if len(each) > 1}):
            return TRUE
        among = variables_in(goal).keys() - {choice.get_id() for choice in self.old_choices}
        return all_of(
            each_read_its_own(self.before[variable], count, (self.shared, self.new), among)
            for variable, count in counts.items()
        )

    def is_ordinary(self) -> list[Bool]:
        """Returns conditions that make a counterexample easier to believe if it meets them."""
        poison = [lane.poison for each in self.inputs.values() for v in each for lane in v.lanes]
        varies = [_differ(v, first) for first, *rest in self.inputs.values() for v in rest]
        oddities = (*self.facts.values(), *varies, *poison, *self.flags.free)
        return [negate(odd) for odd in oddities if odd is not FALSE]


def _float(literal: FloatLiteral, type: LLT) -> Bits:
    if type.kind is Kind.PPCF128:
        raise Unsupported(NO_MODEL)
    assert type.float_format
    return number(nearest(literal.text, type.float_format), type.bits)


def _differ(one: Value, other: Value) -> Bool:
    return negate(both(refines(one, other), refines(other, one)))
