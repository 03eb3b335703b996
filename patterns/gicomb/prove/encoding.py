"""A claim at one assignment of types, as Z3 terms."""

from collections.abc import Mapping
from typing import Any

from gicomb.matcher.actions import Immediate, Mask
from gicomb.matcher.values import Constant, Operand
from gicomb.prove import licences
from gicomb.prove.analyses import Analyses
from gicomb.prove.claim import Claim, Node, Types, Use, Variable
from gicomb.prove.conditions import Conditions
from gicomb.prove.constants import Constants, float_bits
from gicomb.prove.expressions import Expressions, Place
from gicomb.prove.flags import ClaimFlags
from gicomb.prove.forms import all_in
from gicomb.prove.memory import Memory
from gicomb.prove.palettes import LONG_VECTOR
from gicomb.prove.undefined import any_one_of, each_read_its_own
from gicomb.rules.operands import ComparePredicate, FloatLiteral
from gicomb.smt import terms
from gicomb.smt.machine import Lane, Machine, Unsupported, Value, unknown
from gicomb.smt.opcodes import Outcome, execute, predicate, refines
from gicomb.smt.solver import Timeout, variables_in
from gicomb.smt.terms import FALSE, TRUE, Bits, Bool, all_of, both, negate, number, resize, truth
from gicomb.smt.widths import assumed_of
from gicomb.target.facts import BIT_0_FACTS, Fact
from gicomb.target.instructions import CONSTANT_OPCODES, SlotKind
from gicomb.target.llt import LLT

_SHUFFLE = "G_SHUFFLE_VECTOR"
_MOST_UNDEFS = 256
"""The most undefined choices in one value, for each lane of the longest vector. An instruction
that reads a value twice doubles them, and a shuffle multiplies them by its length."""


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
        self.constants = Constants(claim, types, self.assume)
        self.expressions, self.analyses = Expressions(self), Analyses(self)
        self.conditions, self.memory = Conditions(self), Memory(self)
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
        licences.contract_root(self)
        self.conditions.assume_all()
        self.memory.assume_guards()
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

    def assume(self, fact: Bool) -> None:
        self.premises.append(fact)

    def doubt(self, when: Bool, reason: str) -> None:
        """Notes that a failure which meets a condition may not be real."""
        self.shared.inexact.append((when, reason))

    def run_built(self) -> None:
        """Encodes the new code. That may add premises, as a fold or an analysis in it does."""
        for node in self.claim.kept:
            # This matched instruction's undefined behaviour is also the old code's.
            if node not in self.common:
                self._run(self.new, node, self.after)
        for node in self.claim.built:
            if not all(variable in self.after for variable in node.inputs):
                raise Unsupported(f"its {node.opcode} reads a register that nothing defines")
            self.in_range.append((node, truth(self._lengths_agree(node))))
            if node.lanes is not None:
                lanes = tuple(map(Lane, self.built_lanes(node)))
                self.after[node.defs[0]] = Value(self.types[node.defs[0]], lanes)
                continue
            outcome = self._fold(node) if node.is_folded else self._run(self.new, node, self.after)
            self.new_faults.append(outcome.undefined_behaviour)
            self.in_range.append((node, outcome.is_valid))
        self.memory.finish()
        if not all(variable in self.after for variable in self.claim.results):
            raise Unsupported("it leaves a result of the root undefined")

    def _lengths_agree(self, node: Node) -> bool:
        """Whether each mask or constant that gives the lanes of a result has one for each."""
        read = list(node.lanes or ())
        if node.opcode == _SHUFFLE:
            mask = node.uses[-1]
            read = [*mask.lanes] if isinstance(mask, Mask) else all_in(mask, Operand)
        lengths = {len(self.constants.lanes(self.claim.variables[at])) for at in read}
        return not lengths or lengths == {self.types[node.defs[0]].lanes or 1}

    def _fold(self, node: Node) -> Outcome:
        """Runs an instruction on constants, with no flags and with 0 for each undefined bit."""
        outcome = self._run(self.new, node, self.after, {})
        for variable, value in zip(node.defs, outcome.values, strict=True):
            lanes = value.choosing([number(0, each.size()) for each in value.undefs]).lanes
            self.premises += [negate(lane.poison) for lane in lanes]
            self.after[variable] = Value(value.type, tuple(Lane(lane.bits) for lane in lanes))
        self.assume(negate(outcome.undefined_behaviour))
        return outcome._replace(undefined_behaviour=FALSE)

    def _bind_inputs(self, undefined: Mapping[Variable, int]) -> None:
        claim, constants = self.claim, self.constants
        defined = {variable for node in claim.matched for variable in node.defs}
        for variable, kind in claim.kinds.items():
            name = f"${claim.names[variable]}"
            if kind is SlotKind.OTHER:
                self.before[variable] = constants.by_lane[variable]
            elif kind is not SlotKind.REGISTER:
                self.before[variable] = constants.single[variable]
            elif variable not in defined:
                values = self._values(variable, name, undefined.get(variable, 1))
                self.inputs[variable] = values
                self.before[variable] = any_one_of(values, f"{name}?")

    def _values(self, variable: Operand, name: str, count: int) -> list[Value]:
        type = self.types[variable]
        if variable in self.constants:
            return [Value(type, tuple(map(Lane, self.constants.lanes(variable))))]
        return [unknown(type, name + "'" * index) for index in range(count)]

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
                    self.doubt(TRUE, f"the search for a constant behind {node.opcode} has no model")
                lanes = self.shared.read(value).lanes, self.constants.lanes(variable)
                self.premises += [lane.bits == bits for lane, bits in zip(*lanes, strict=True)]

    def _run(
        self,
        machine: Machine,
        node: Node,
        values: dict[Variable, Any],
        flags: dict[str, Bool] | None = None,
    ) -> Outcome:
        if node.instance:
            results = tuple(values[each] for each in node.inputs)
            values.update(zip(node.defs, results, strict=True))
            return Outcome(results, FALSE, TRUE)
        if node.memory:
            return self.memory.run(machine, node, values)
        operands = [self.argument(node, use, values) for use in node.uses]
        types = [self.types[variable] for variable in node.defs]
        if node.opcode == _SHUFFLE:  # A mask of the wrong length is reported elsewhere.
            operands[-1] = (operands[-1] + (-1,) * types[0].lanes)[: types[0].lanes]
        flags = self.flags.of(node) if flags is None else flags
        outcome = execute(machine, node.opcode, types, operands, flags)
        if len(outcome.values[0].undefs) > _MOST_UNDEFS * self.lanes:
            if self.lanes > LONG_VECTOR:  # The rule may still be decided at the other types.
                raise Timeout
            raise Unsupported(f"it has more than {_MOST_UNDEFS} uses of undefined lanes")
        values.update(zip(node.defs, outcome.values, strict=True))
        return outcome

    def argument(self, node: Node, use: Use, values: dict[Variable, Any]) -> Any:
        type = self.types[node.defs[0]] if node.row.has_wide_immediate else LLT(64)
        width = type.bits
        match use:
            case Immediate(int(bits)) if node.opcode == "G_FCONSTANT":
                return resize(number(bits, 64), width)
            case Immediate(value):
                return self.expressions.value(value, width, Place(is_vector=bool(type.lanes)))
            case Mask(value, read):
                count = 2 * (self.types[node.inputs[0]].lanes or 1)
                entries = self._each_lane(node, value, read, 64, Place())
                none = number(-1, 64)
                return tuple(terms.pick(terms.at_least(n, count), none, n) for n in entries)
            case FloatLiteral():
                return float_bits(use, self.types[node.defs[0]])
            case ComparePredicate(is_float, name):
                return predicate(name, is_float)
        return values[use]

    def built_lanes(self, node: Node) -> list[Bits]:
        """Gives the lanes of a constant that is built lane by lane."""
        type, use = self.types[node.defs[0]], node.uses[0]
        assert isinstance(use, Immediate) and node.lanes is not None
        place = Place(is_vector=bool(type.lanes))
        return self._each_lane(node, use.value, node.lanes, type.bits, place)

    def _each_lane(
        self, node: Node, value: Constant, read: tuple[Operand, ...], width: int, place: Place
    ) -> list[Bits]:
        variables = [self.claim.variables[at] for at in read]
        lanes = range(self.types[node.defs[0]].lanes or 1)
        return [self.expressions.value(value, width, place.in_lane(variables, n)) for n in lanes]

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
        found = [each.answer for each in self.conditions.found]
        oddities = (*self.facts.values(), *varies, *poison, *self.flags.free, *found)
        return [negate(odd) for odd in (*oddities, *self.memory.oddities()) if odd is not FALSE]


def _differ(one: Value, other: Value) -> Bool:
    return negate(both(refines(one, other), refines(other, one)))
