"""Whether a check holds, as a Z3 term.

A check is exact where the model can tell. Any other is an unknown truth value, with a premise that
says what follows if it is true. A proof holds for all values of an unknown, so it is sound whether
the check stands under a negation or not. Where an unknown may take a value that no function gives
it, a doubt keeps that from becoming a counterexample.
"""

from collections.abc import Iterable
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

import z3

from gicomb.matcher import checks as c
from gicomb.matcher.values import ComputedType, Operand, Path, Type, operand_leading_to
from gicomb.prove import licences
from gicomb.prove.cases import few_values
from gicomb.prove.claim import Demand, Variable
from gicomb.prove.computed_types import MOST_BITS, is_chosen, size_of
from gicomb.prove.constants import PREDICATES, float_bits
from gicomb.prove.expressions import Place
from gicomb.prove.regions import is_met
from gicomb.prove.type_tests import IDENTICAL, can_be, type_test
from gicomb.rules.builtin_rows import Asks
from gicomb.smt import terms
from gicomb.smt.builtins import BY_LENGTH, CONDITIONS, HOOKS, is_nan
from gicomb.smt.machine import Unsupported
from gicomb.smt.opcodes import predicate
from gicomb.smt.terms import FALSE, TRUE, Bits, Bool, all_of, any_of, both, either, negate, truth
from gicomb.target.instructions import CONSTANT_OPCODES, SlotKind
from gicomb.target.llt import LLT, NUMBERS
from gicomb.target.opcodes import row_of
from gicomb.target.requirements import Relation
from gicomb.target.rows import Trait

if TYPE_CHECKING:
    from gicomb.prove.encoding import Encoding

_SHAPE = "a test of shape inside logic has no model"


class Found(NamedTuple):
    """A test inside logic for a constant."""

    variable: Variable
    is_float: bool
    answer: Bool


class Conditions:
    def __init__(self, code: "Encoding") -> None:
        self.code, self.claim, self.constants = code, code.claim, code.constants
        self.answers: dict[c.Condition, Bool] = {}
        """What the target and the lists of uses say to each condition."""
        self.found: list[Found] = []
        self.few_values: tuple[Bits, list[int]] | None = None
        """A constant that the premises hold to a short list of values."""
        self._known: dict[tuple[c.Check, Place], Bool] = {}
        self._numbers = count()

    def assume_all(self) -> None:
        """Assumes the claim's checks, but those that its types and its constants meet already."""
        for check in self.claim.open_checks:
            if not isinstance(check, c.ConstantIs | c.FloatIs | c.PredicateIs | c.ImmediateIs):
                self.code.assume(self.holds(check, Place(), is_required=True))
        self._same_answers()

    def holds(self, check: c.Check, place: Place, is_required: bool = False) -> Bool:
        """With `is_required`, the rule does not fire unless the check holds."""
        if is_required or (check, place) not in self._known:
            self._known[check, place] = self._holds(check, place, is_required)
        return self._known[check, place]

    def is_unused(self, variable: Variable) -> Bool:
        asked = (k for k in self.answers if k.row.no_use and self.claim.covers(k))
        return any_of(
            self.answers[k] for k in asked if self.claim.variables[k.registers[0]] == variable
        )

    def _all(self, checks: Iterable[c.Check], place: Place, is_required: bool) -> Bool:
        return all_of([self.holds(check, place, is_required) for check in checks])

    def _holds(self, check: c.Check, place: Place, is_required: bool) -> Bool:
        claim, flags = self.claim, self.code.flags.matched
        match check:
            case c.Either(cases, negated):
                is_required &= len(cases) == 1 and not negated
                some = any_of([self._all(case, place, is_required) for case in cases])
                return negate(some) if negated else some
            case c.InLanes(operands) if operands and claim.covers(operands):
                return self._in_lanes(check, place, is_required)
            case c.OpcodeIs(path, opcode):
                return self._opcode(path, [opcode])
            case c.OpcodeIn(path, opcodes):
                return self._opcode(path, [each.opcode for each in opcodes])
            case c.OperandCount(path, fewest, most) if path in flags:
                given = sum(at.instruction == path and at.position >= 0 for at in claim.variables)
                return truth(fewest <= given and (most is None or given <= most))
            case c.FlagsAre(path, wanted, cleared) if path in flags:
                has = flags[path]
                unset = (negate(has.get(name, FALSE)) for name in cleared)
                return all_of([*(has.get(name, FALSE) for name in wanted), *unset])
            case c.Condition() if check.row.asks in (Asks.USES, Asks.TARGET, Asks.ACCESS):
                return self._hook(check)
        exact = self._on_variables(check, place, is_required) if claim.covers(check) else None
        return self._of_shape(check) if exact is None else exact

    def _on_variables(self, check: c.Check, place: Place, is_required: bool) -> Bool | None:
        """Decides a check whose operands the claim has, or returns None if it cannot."""
        claim, read = self.claim, self.code.expressions
        if test := type_test(check):
            return self._related(*test) if claim.has_type(test.a, test.b) else None
        match check:
            case c.Condition():
                return self._condition(check, place, is_required)
            case c.TypeExists(type):
                return self._exists(type, place)
            case c.SameOperand(Operand() as one, Operand() as other):
                return self._same(check, claim.variables[one], claim.variables[other])
            case c.PredicateIs(at, (is_float, name)) if self._kind(at) in PREDICATES:
                return read.named(at, place) == predicate(name, is_float)
            case c.PredicateIn(at, options):
                return any_of(self.holds(c.PredicateIs(at, each), place) for each in options)
            case c.ImmediateIs(at, value) if self._kind(at) is SlotKind.IMMEDIATE:
                return read.named(at, place) == terms.number(value, 64)
            case c.IsConstant(at) | c.AreConstants(at) | c.IsFloatConstant(at) | c.ConstantIs(at):
                return self._constant(check, at, place) if self._is_register(at) else None
            case c.FloatIs(at) if self._kind(at) is SlotKind.FLOAT_CONSTANT or self._is_register(
                at
            ):
                return self._constant(check, at, place)
        return None

    def _kind(self, operand: Operand) -> SlotKind:
        return self.claim.kinds[self.claim.variables[operand]]

    def _is_register(self, operand: Operand) -> bool:
        return self._kind(operand) is SlotKind.REGISTER

    def _related(self, relation: Relation, a: Type, b: Type) -> Bool:
        first, second = (self.claim.type_of(type, self.code.types) for type in (a, b))
        return is_met(Demand(relation, first, second))

    def _unknown(self) -> Bool:
        return z3.Bool(f"answer {next(self._numbers)}")

    def _of_shape(self, check: c.Check) -> Bool:
        answer = self._unknown()
        is_reached = self.claim.covers(check) and not isinstance(check, c.OperandCount | c.FlagsAre)
        self.code.doubt(TRUE if is_reached else answer, _SHAPE)
        return answer

    def _in_lanes(self, check: c.InLanes, place: Place, is_required: bool) -> Bool:
        variables = [self.claim.variables[operand] for operand in check.operands]
        counts = {len(self.constants.lanes(variable)) for variable in variables}
        if len(counts) > 1:
            return FALSE
        places = [place.in_lane(variables, lane) for lane in range(counts.pop())]
        each = [self._all(check.checks, at, is_required and not check.some) for at in places]
        return any_of(each) if check.some else all_of(each)

    def _opcode(self, path: Path, opcodes: list[str]) -> Bool:
        if path in self.claim.opcodes:
            return truth(self.claim.opcodes[path] in opcodes)
        answer, at = self._unknown(), operand_leading_to(path)
        is_constant = len(opcodes) == 1 and Trait.CONSTANT in row_of(opcodes[0]).traits
        if is_constant and self.claim.covers(at) and self._is_register(at):
            variable = self.claim.variables[at]
            self.code.assume(either(negate(answer), truth(not self.code.types[variable].lanes)))
            self._found_if(answer, variable, opcodes[0] == CONSTANT_OPCODES[True], is_splat=True)
        else:
            self.code.doubt(answer, _SHAPE)
        return answer

    def _same(self, check: c.SameOperand, one: Operand, other: Operand) -> Bool | None:
        """`read_claims` makes one claim in which two registers are one, and another for two."""
        if one == other or check in self.claim.told_apart:
            return truth(one == other)
        kinds = {self._kind(one), self._kind(other)}
        if len(kinds) == 1 and kinds < {SlotKind.IMMEDIATE, *PREDICATES}:
            return self.constants.single[one] == self.constants.single[other]
        return None

    def _constant(self, check: c.Check, at: Operand, place: Place) -> Bool:
        """Decides a test for a constant, or for its value."""
        variable, read = self.claim.variables[at], self.code.expressions
        type = self.code.types[variable]
        match check:
            case c.ConstantIs(_, value):
                is_lane = variable in dict(place.lanes)
                is_found = TRUE if is_lane else self.holds(c.IsConstant(at), Place())
                is_equal = read.named(at, place) == terms.number(value, type.bits)
                return both(is_found, is_met(Demand(can_be(value), type, type)), is_equal)
            case c.FloatIs() | c.IsFloatConstant() if not _holds_floats(type):
                return FALSE
            case c.FloatIs(_, literal):
                is_register = self._is_register(at)
                is_found = self.holds(c.IsFloatConstant(at), Place()) if is_register else TRUE
                return both(is_found, read.named(at, Place()) == float_bits(literal, type))
            case c.IsFloatConstant(_, True):
                is_found = self.holds(c.IsFloatConstant(at), Place())
                return both(is_found, is_nan(type, read.named(at, Place())))
        is_float = isinstance(check, c.IsFloatConstant)
        # Two operands may be one variable with a hint between them, which hides a constant.
        implying = c.FloatIs if is_float else c.IsConstant, check.__class__
        if at in self.claim.operands_tested_by(*implying):
            return TRUE
        answer = self._unknown()
        self._found_if(answer, variable, is_float, is_splat=not isinstance(check, c.AreConstants))
        return answer

    def _found_if(self, answer: Bool, variable: Variable, is_float: bool, is_splat: bool) -> None:
        """Assumes that a register holds a constant if the answer is true."""
        code, lanes = self.code, self.constants.lanes(variable)
        seen = code.inputs.get(variable) or [code.shared.read(code.before[variable])]
        pairs = (pair for value in seen for pair in zip(value.lanes, lanes, strict=True))
        is_held = all_of(both(negate(lane.poison), lane.bits == bits) for lane, bits in pairs)
        is_uniform = all_of(bits == lanes[0] for bits in lanes[1:])
        code.assume(either(negate(answer), both(is_held, is_uniform if is_splat else TRUE)))
        if is_splat:
            self.constants.tested_as_splats.add(variable)
        is_integer = variable in self.claim.tested_by(c.IsConstant, c.AreConstants)
        if is_integer and not is_float:
            code.doubt(both(is_uniform, negate(answer)), _SHAPE)
        elif variable in self.constants or variable not in code.inputs:
            code.doubt(answer, _SHAPE)
        for other in (each for each in self.found if each.variable == variable):
            differ = both(is_uniform, answer != other.answer)
            code.doubt(differ if other.is_float == is_float else both(answer, other.answer), _SHAPE)
        self.found.append(Found(variable, is_float, answer))

    def _condition(self, condition: c.Condition, place: Place, is_required: bool) -> Bool:
        row = condition.row
        constants = self.code.expressions.at_widest(condition.width, condition.constants, place)
        if row.asks is None:
            if is_required:
                self.few_values = self.few_values or few_values(row, constants[0])
                if row.name in BY_LENGTH:
                    return self.code.expressions.runs.require(constants[0])
            return CONDITIONS[row.name](*constants)
        answer = TRUE if is_required else self._unknown()
        self.code.analyses.ask(condition, constants, answer)
        return answer

    def _exists(self, type: ComputedType, place: Place) -> Bool:
        is_held = type in self.claim.computed
        if type.amount is None or (is_held and not is_chosen(type)):
            is_certain = is_held or type.row.compute
            return TRUE if is_certain else self._unknown()
        amount = self.code.expressions.amount(type.amount, place)
        low, high = (size_of(type, self.code.types[type]),) * 2 if is_held else (1, MOST_BITS - 1)
        is_within = both(terms.at_least(amount, low), negate(terms.at_least(amount, high + 1)))
        # The equation adds nothing, but lets the solver put in the value of a variable.
        return both(is_within, amount == terms.number(low, amount.size()) if is_held else TRUE)

    def _hook(self, condition: c.Condition) -> Bool:
        """Answers a question that says nothing of values."""
        if condition.constants:
            raise Unsupported(f"{condition.name} has no model")
        if meaning := HOOKS.get(condition.name):
            return meaning(self.code.shared)
        for path, _ in condition.registers[:1]:
            if condition.row.asks is Asks.ACCESS and path in self.code.memory.matched:
                return self.code.memory.answer(condition.name, path)
            if condition.name in licences.CONDITIONS and path in self.code.flags.matched:
                return licences.holds(self.code, condition)
        if condition in self.claim.checks:
            return self.answers.setdefault(condition, TRUE)
        return self.answers.setdefault(condition, self._unknown())

    def _same_answers(self) -> None:
        """The target gives one answer to one question, however the rule words it."""

        def are_same(one: Iterable[Type], other: Iterable[Type]) -> Bool:
            return all_of(self._related(IDENTICAL, *pair) for pair in zip(one, other, strict=True))

        for one, other in self.claim.twin_hooks:
            first, second = (self.holds(each, Place()) for each in (one, other))
            agree = either(both(first, second), both(negate(first), negate(second)))
            self.code.assume(either(negate(are_same(one.types, other.types)), agree))
        for a, b in self.claim.twin_types:
            sources = ([type.source] if type.source else [] for type in (a, b))
            self.code.assume(either(negate(are_same(*sources)), are_same([a], [b])))


def _holds_floats(type: LLT) -> bool:
    return bool(type.shape & NUMBERS and type.float_format)
