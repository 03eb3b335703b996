"""Looks for inputs on which the new code is wrong, whatever is true of what the model leaves out.

Where the model is uncertain, the old code gets the benefit of the doubt. It may choose the result
of an opaque instruction, and of arithmetic that flags allow to be inexact. All of memory may be
accessed. Each use of an undefined value may differ in the old code. It may in the new code only in
a search of its own, since a counterexample that needs this is the harder one to follow.
"""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

import z3

from gicomb.mir import operands as mir
from gicomb.prove.obligations import Solution
from gicomb.prove.verdicts import Shown
from gicomb.smt.machine import Lane, Machine, Unsupported, Value, constant
from gicomb.smt.opcodes import refines
from gicomb.smt.opcodes.ieee import Float
from gicomb.smt.solver import variables_in
from gicomb.smt.terms import FALSE, TRUE, Bool, all_of, any_of, both, negate
from gicomb.target.facts import Fact
from gicomb.target.llt import LLT, POINTERS
from gicomb.target.opcodes import row_of
from gicomb.target.rows import Role
from gicomb.validate import goals
from gicomb.validate.encoding import Encoding, types_of
from gicomb.validate.function_pair import Pair, Unproved
from gicomb.validate.goals import Goal, Side
from gicomb.validate.loop_phis import carry
from gicomb.validate.queries import Hints, Queries
from gicomb.validate.unmodelled_flags import INEXACT
from gicomb.validate.value_graph import MEMORY_LABEL, Effect, Hazard, Kind, Node, Operation, cone

_MOST_SHOWN = 12


class Symptom(Enum):
    """The way in which the new code is wrong."""

    VALUE = auto()
    POISON = auto()
    UNDEFINED_READS = auto()
    UNDEFINED_BEHAVIOUR = auto()
    EFFECTS = auto()
    MALFORMED = auto()


class Scope(Enum):
    """The runs of a function that a search covers."""

    FIRST_ITERATION = auto()
    ANY_ITERATION = auto()
    UNDEFINED_READS = auto()
    """The first iteration of each loop, where the new code's reads of undefined bits may differ."""


class Counterexample(NamedTuple):
    symptom: Symptom
    complaint: str
    inputs: tuple[Shown, ...] = ()
    difference: tuple[Shown, Shown] | None = None
    """The value that differs, before the rewrite and after it."""
    notes: tuple[str, ...] = ()
    """The ways in which the counterexample depends on cut loops or on undefined values."""


class Refuter:
    def __init__(self, pair: Pair, left: Unproved, scope: Scope) -> None:
        self.pair, self.left, self.scope = pair, left, scope
        self.any_iteration = scope is Scope.ANY_ITERATION
        self.doubts: dict[Node, str] = {}
        """The nodes whose values the old code was allowed to choose, each with the reason."""
        self._opaque: dict[Node, list[Value]] = {}
        self._impossible: list[Bool] = []
        self._slots: list[int] = []
        old = Machine("old")
        old.known = {fact: old.toss() for fact in Fact if fact not in pair.environment.facts}
        old.known |= pair.environment.facts
        new = Machine("new", old.known, undef_per_use=scope is Scope.UNDEFINED_READS)
        self.old = Side(Encoding(pair.environment, permissive=True), old)
        self.new = Side(Encoding(pair.environment, permissive=True), new)

    def inputs(self, node: Node) -> list[Node]:
        carried = self.pair.old.carried.get(node)
        if not carried:
            return list(node.args)
        return [carried.first, *(carried.fixed if self.any_iteration else ())]

    def find(self, queries: Queries) -> Counterexample | None:
        pair, old, new = self.pair, self.old, self.new
        old_roots, new_roots = goals.roots(pair, self.left)
        lost = pair.volatile_change
        if lost:
            old_roots, new_roots = ([effect.guard] if effect else [] for effect in lost)
        self.relevant = cone(old_roots + new_roots, self.inputs)
        hazards = [node for hazard in pair.old.hazards for node in hazard[:2]]
        for side, roots in (old, old_roots + hazards), (new, new_roots):
            for node in cone(roots, self.inputs):
                self._define(side, node)
                goals.limit_choices(side.machine)

        self.address = goals.any_address(old.encoding)
        if lost:
            there = all_of(side.reaches(e) for side, e in zip((old, new), lost, strict=True) if e)
            changed = next(e for e in lost if e and e.volatile)
            wanted = [Goal(negate(there), changed, changed is lost[1])]
        else:
            wanted = list(goals.goals(pair, self.left, old, new, [self.address]))
        excuses = [*map(old.fails, pair.old.hazards), *self._impossible]
        goal = any_of([all_of(goal.holds for goal in wanted), *excuses])
        results = [comparison.new for each in wanted for comparison in each.comparisons]
        inputs = self._values(Kind.INPUT) + self._values(Kind.COMPUTE)
        hints, choices = Hints(new.machine.choices, results, inputs), old.machine.choices
        model = queries.counterexample(self._premise(), goal, choices, hints, self._preferences())
        return None if model is None else self._describe(Solution(model), wanted)

    def _premise(self) -> Bool:
        """Memory is compared only at a byte that was not poison and is in no dead stack slot."""
        effects = [effect for effect in self.left.old if effect.turn is None]
        memories = self.old.encoding.memories
        starts = [memories[n](self.address) for n in memories if n.kind is Kind.MEMORY]
        slots = [z3.LShR(self.address, self.address.size() // 2 + 4) != n for n in self._slots]
        return all_of([*(negate(lane.poison) for lane in starts), *(slots if effects else ())])

    def _preferences(self) -> list[Bool]:
        """Asks for inputs that are not poison, NaN or null, which make a more convincing case."""
        values = [*self._values(Kind.INPUT), *self._values(Kind.LOAD)]
        choices = {choice.get_id() for choice in self.old.machine.choices}
        lanes = [
            (value.type, lane)
            for value in values
            for lane in value.lanes
            if choices.isdisjoint(variables_in(lane.bits) | variables_in(lane.poison))
        ]
        floats, pointers = self._float_types(), (lane for t, lane in lanes if t.shape & POINTERS)
        numbers = (
            Float(format, lane.bits)
            for type, lane in lanes
            if type.element in floats and (format := type.float_format) and format.regular
        )
        return [
            all_of(negate(lane.poison) for _, lane in lanes),
            all_of(negate(number.is_nan) for number in numbers),
            all_of(both(lane.bits > 0xFF, lane.bits & 15 == 0) for lane in pointers),
        ]

    def _float_types(self) -> set[LLT]:
        """Gives the types of lanes at which a value is likely to be a floating-point number."""
        return {
            arg.type.element
            for node in self.relevant
            if Role.FLOAT in _register_roles(node)
            for arg in node.args
            if arg.type and arg.type.float_format
        }

    def _values(self, kind: Kind) -> list[Value]:
        known, nodes = self.old.encoding.values, (n for n in self.relevant if n.kind is kind)
        return [known[node][0] for node in nodes if node in known and node not in self.doubts]

    def _define(self, side: Side, node: Node) -> None:
        pair, encoding = self.pair, side.encoding
        if reason := self._doubt(node):
            return self._leave_to_old(side, node, reason)
        carried = pair.old.carried.get(node)
        if carried and (not self.any_iteration or set(carried.later) <= {node}):
            return encoding.alias(node, carried.first)
        if node.kind is Kind.CARRIED:
            return self._impossible.append(carry(encoding, node, pair.old.carried))
        if node.kind is Kind.ADDRESS and node.type:
            return self._place(side, node)
        inexact, first_choice = len(side.machine.inexact), len(side.machine.choices)
        try:
            encoding.define(node, side.machine, _flags(node, side is self.old))
        except Unsupported as error:
            return self._leave_to_old(side, node, str(error))
        if len(side.machine.inexact) > inexact:
            return self._leave_to_old(side, node, side.machine.inexact[-1][1])
        if side is self.old:
            self._expect_boolean(node)
            self._loosen_float(node, first_choice)
        elif node.kind is Kind.COMPUTE:
            self._undefined_lanes(node)
        return None

    def _expect_boolean(self, node: Node) -> None:
        """A rule may assume that a wide condition holds what this target's comparisons give."""
        roles = [Role.BOOL] if node.kind is Kind.DECISION else _register_roles(node)
        for arg in (arg for arg, role in zip(node.args, roles, strict=False) if role is Role.BOOL):
            [condition] = self.old.encoding.values[arg]
            true = self.old.machine.boolean(TRUE, condition.type)
            lanes = condition.lanes if condition.type.bits > 1 else ()
            self._impossible += [both(lane.bits != 0, lane.bits != true) for lane in lanes]

    def _loosen_float(self, node: Node, first_choice: int) -> None:
        """Each use of a float result may see another NaN, or under `nsz` another sign of zero.

        LLVM computes such an instruction again wherever that suits it, and so may a proved rule.
        """
        if node.kind is not Kind.COMPUTE:
            return
        operation = node.operation
        if "nsz" in operation.flags or row_of(operation.opcode).roles.get(0) is Role.FLOAT:
            values, made = self.old.encoding.values, self.old.machine.choices[first_choice:]
            values[node] = [value._replace(undefs=tuple(made)) for value in values[node]]

    def _doubt(self, node: Node) -> str | None:
        pair = self.pair
        if reason := pair.old.restricted.get(node) or pair.new.restricted.get(node):
            return f"{reason} has no model"
        if node.kind in (Kind.INPUT, Kind.ADDRESS) and node not in pair.old.blocks:
            return "the rewrite reads something that the function did not"
        if node.kind is Kind.INPUT and not node.type:
            return "a register with no type has no model"
        if node.kind is not Kind.COMPUTE:
            return None
        opcode, flags = node.operation.opcode, node.operation.flags
        # The model flushes no inputs of arithmetic, so it is exact only for G_FCANONICALIZE.
        may_flush = not pair.environment.keeps_denormals and opcode != "G_FCANONICALIZE"
        if node not in pair.old.blocks:
            if may_flush and row_of(opcode).has_floats and node.args and self._is_built(node):
                return f"the function's options let the result of {opcode} change"
            return None
        if self._is_kept(node):
            return None
        if loose := [flag for flag in flags if flag in INEXACT]:
            return f"'{loose[0]}' lets the result of {opcode} change"
        may_see_floats = row_of(opcode).has_floats or "FmNsz" in row_of(opcode).flags
        if (pair.environment.relaxed_floats or may_flush) and may_see_floats and node.args:
            return f"the function's options let the result of {opcode} change"
        return None

    def _is_built(self, node: Node) -> bool:
        """Whether a new node is an instruction that the old code lacks, whatever its operands."""
        return all(node.data != old.data for old in self.pair.old.blocks)

    def _is_kept(self, node: Node) -> bool:
        """Whether the new code has the same instruction, on the same registers."""
        other = self.pair.new.named.get(self.pair.registers.get(node, ""))
        if other is None or other.data != node.data:
            return self.pair.is_shared(node)
        names = [
            [a.operation.name if isinstance(a.data, Operation) else a for a in n.args]
            for n in (node, other)
        ]
        return names[0] == names[1]

    def _leave_to_old(self, side: Side, node: Node, reason: str) -> None:
        self.doubts[node] = reason
        machine, may_be_poison = self.old.machine, not self.pair.is_shared(node)

        def choose(type: LLT) -> Lane:
            return Lane(machine.choose(type.bits), machine.toss() if may_be_poison else FALSE)

        if node not in self._opaque:
            self._opaque[node] = [
                Value(t, tuple(choose(t) for _ in range(t.lanes or 1))) for t in types_of(node)
            ]
        values = self._opaque[node]
        if side is self.old:
            given = (v for arg in node.args for v in side.encoding.values.get(arg, ()))
            tainted = any_of(lane.poison for value in given for lane in value.lanes)
            values = [
                v._replace(lanes=tuple(Lane(b, any_of([p, tainted])) for b, p in v.lanes))
                for v in values
            ]
        side.encoding.values[node] = values

    def _place(self, side: Side, node: Node) -> None:
        """Gives a symbol or a stack slot a well-aligned address, far from all others."""
        assert node.type
        places = [n for n in self.pair.old.blocks if n.kind is Kind.ADDRESS]
        index, shift = places.index(node) + 1, node.type.bits // 2 + 4
        if index << shift >> node.type.bits:
            return self._leave_to_old(side, node, f"the address of {node.data} has no model")
        if isinstance(node.data, mir.StackSlot):
            self._slots.append(index)
        side.encoding.values[node] = [constant(node.type, index << shift)]
        return None

    def _undefined_lanes(self, node: Node) -> None:
        """MIR spells undefined and poison lanes alike. A new shuffle gets the milder meaning."""
        mask = node.operation.operands[-1] if node.operation.operands else None
        if isinstance(mask, mir.ShuffleMask):
            [value] = self.new.encoding.values[node]
            lanes = (
                Lane(self.new.machine.choose(value.type.bits)) if index is None else lane
                for index, lane in zip(mask.lanes, value.lanes, strict=True)
            )
            self.new.encoding.values[node] = [value._replace(lanes=tuple(lanes))]

    def _describe(self, solution: Solution, wanted: list[Goal]) -> Counterexample:
        def show(label: str, value: Value) -> Shown:
            type = self.pair.old.types.get(label.rstrip("'"), value.type)
            type = type if type.plain == value.type.plain else value.type
            return Shown(label, type, solution.lanes(value), type.element in floats)

        floats = self._float_types()
        # An effect that only one side has is named first, as it can be why a later value differs.
        broken = min(
            (goal for goal in wanted if not solution.holds(goal.holds)),
            key=lambda goal: any(solution.holds(each.is_made) for each in goal.comparisons),
        )
        about, difference = broken.about, None
        symptom = Symptom.UNDEFINED_BEHAVIOUR if isinstance(about, Hazard) else Symptom.EFFECTS
        for is_made, label, was, now in broken.comparisons:
            if solution.holds(both(is_made, negate(refines(now, was)))):
                if label == MEMORY_LABEL:
                    label = f"the byte at {solution.number(self.address):#x}"
                difference = show(label, was), show(label, now)
                lanes = zip(was.lanes, now.lanes, strict=True)
                is_poison = any_of(both(negate(a.poison), b.poison) for a, b in lanes)
                symptom = Symptom.POISON if solution.holds(is_poison) else Symptom.VALUE
                break
        watched = [about.node] if isinstance(about, Hazard) else about.args.values()
        sources = cone([about.guard, *watched], self._shown_inputs)
        inputs = tuple(show(*found) for found in self._named_inputs(sources))[:_MOST_SHOWN]
        complaint = self._complaint(broken, bool(difference))
        symptom = Symptom.UNDEFINED_READS if self.scope is Scope.UNDEFINED_READS else symptom
        return Counterexample(symptom, complaint, inputs, difference, tuple(self._notes(about)))

    def _notes(self, about: Effect | Hazard) -> Iterator[str]:
        if self.scope is Scope.UNDEFINED_READS:
            yield "each read of an undefined value may differ: freeze it before reading it twice"
        carried = self.pair.old.carried if self.any_iteration else {}
        for at in sorted({carried[node].header for node in self.relevant if node in carried}):
            yield f"this depends on cutting the loop at bb.{at}: it may never reach these values"
        if isinstance(about, Effect) and about.is_loop_edge:
            yield "this depends on cutting a loop at its header: later code may hide the difference"

    def _shown_inputs(self, node: Node) -> list[Node]:
        return [] if node.kind is Kind.CARRIED and self.any_iteration else self.inputs(node)

    def _named_inputs(self, nodes: list[Node]) -> Iterator[tuple[str, Value]]:
        kinds = (Kind.INPUT, Kind.ADDRESS, Kind.LOAD, Kind.CARRIED)
        for node in nodes:
            values = self.old.encoding.values.get(node) or self.new.encoding.values.get(node)
            label = self.pair.registers.get(node) or self.pair.old.loaded.get(node)
            if node.kind in kinds and values and label:
                yield label, values[0]

    def _complaint(self, broken: Goal, differs: bool) -> str:
        text = broken.about.text
        if self.pair.volatile_change:
            return f"a volatile access is {'added' if broken.is_new else 'lost or changed'}: {text}"
        if isinstance(broken.about, Hazard):
            return f"new undefined behaviour at: {text}"
        if differs:
            return f"a wrong value reaches: {text}"
        return f"control {'now reaches' if broken.is_new else 'no longer reaches'}: {text}"


def _register_roles(node: Node) -> list[Role]:
    """Gives what each register that an instruction reads holds, if the instruction has a model."""
    ports = row_of(node.operation.opcode).ports if node.kind is Kind.COMPUTE else ()
    return [port.role for port in ports if not port.is_result and port.type_index is not None]


def _flags(node: Node, is_old: bool) -> list[str] | None:
    """Objects have no bounds in the model, so old `inbounds` is `nusw` and new means nothing."""
    if node.kind is not Kind.COMPUTE or "inbounds" not in node.operation.flags:
        return None
    others = [flag for flag in node.operation.flags if flag not in ("inbounds", "nusw")]
    return [*others, "nusw"] if is_old else others
