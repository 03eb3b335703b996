"""What must hold for a claim to be true at one assignment of types."""

import time
from collections.abc import Sequence
from copy import copy
from typing import NamedTuple

import z3

from gicomb.prove.cases import by_cases, on_both_sides
from gicomb.prove.encoding import Encoding
from gicomb.smt.exists_forall import search
from gicomb.smt.machine import Lane, Value
from gicomb.smt.opcodes import refines
from gicomb.smt.solver import Model, Timeout, is_satisfiable, satisfy
from gicomb.smt.terms import FALSE, TRUE, Bits, Bool, all_of, any_of, both, either, held, negate
from gicomb.smt.widths import Width
from gicomb.target.rows import Role

_MOST_CASES = 64


class Solution:
    """Evaluates terms in a model. A variable that the solver left free gets some fixed value."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def holds(self, condition: Bool) -> bool:
        return bool(z3.is_true(self.model.eval(condition, model_completion=True)))

    def number(self, bits: Bits | int) -> int:
        if isinstance(bits, int):
            return bits
        return int(self.model.eval(bits, model_completion=True).as_long())

    def lanes(self, value: Value) -> tuple[int | None, ...]:
        return tuple(None if self.holds(p) else self.number(bits) for bits, p in value.lanes)


class Failure(NamedTuple):
    """Inputs at which a claim is false."""

    obligations: "Obligations"
    solution: Solution
    invalid: str | None
    """What is wrong with the new MIR, if that is the fault."""
    doubts: list[str]
    """The reasons why the failure may not be real."""


class Obligations:
    """Raises `Timeout` wherever one query takes longer than `timeout` seconds."""

    def __init__(self, encoding: Encoding, timeout: float) -> None:
        self.encoding, self.timeout = encoding, timeout
        self.premise = all_of(encoding.premises)
        self.views: list[tuple[Value, Value]] = []
        """The values that a use of each result of the root sees, before and after the rewrite."""
        self.goal = TRUE
        self._asked = TRUE
        """The goal that `failure` put to the solver."""

    def can_match(self) -> bool:
        return is_satisfiable(self.premise, self.timeout)

    def firing(self, flaw: str | None, tidy: bool) -> Failure | None:
        """Searches for inputs on which the rule fires, and so builds MIR that has this flaw."""
        return self._failure(FALSE, (), flaw, tidy)

    def failure(self, tidy: bool) -> Failure | None:
        """Searches for a failure at valid types. With `tidy`, it looks on for a plain one."""
        code = self.encoding
        code.run_built()
        self.premise = all_of(code.premises)
        for node, is_valid in code.in_range:
            message = f"an immediate of {node.opcode} is out of range"
            if is_valid is not TRUE and (found := self._failure(is_valid, (), message, tidy)):
                return found

        fixed, settled = self._fixed(code.old.choices), len(code.new.choices)
        self._observe()
        # Two uses of an undefined result may differ, where those of a frozen one may not.
        tells_apart = bool(fixed) and any(new.undefs for _, new in self.views)
        first_look = self.goal, code.old_choices, code.new.choices[settled:]
        if tells_apart:
            self._observe()
        few_values = code.conditions.few_values
        cases = by_cases(self.goal, *few_values) if few_values else [self.goal]
        reads_agree = negate(code.reads_differ(all_of(cases)))
        goal = self._asked = either(reads_agree, all_of(cases))
        # One query for very many cases is far slower than one for each.
        is_split = len(cases) > _MOST_CASES and not any(
            isinstance(t.bits, Width) for t in code.types.values()
        )
        parts = [either(reads_agree, case) for case in cases] if is_split else self._arms(goal)
        found = (
            None
            if parts and self._all_hold(parts)
            else self._failure(goal, code.old_choices, None, tidy)
        )
        if tells_apart and not found:
            self._prove_for_all_uses(fixed, *first_look)
        return found

    def failing_where(self, condition: Bool) -> Solution | None:
        """Once `failure` has found a failure, searches for one that meets a condition."""
        narrowed = copy(self)
        narrowed.premise = both(self.premise, condition)
        found = narrowed._failure(self._asked, self.encoding.old_choices, None, tidy=False)
        return found and found.solution

    def _all_hold(self, goals: Sequence[Bool]) -> bool:
        """The goals share the time of one query."""
        choices, deadline = self.encoding.old_choices, time.process_time() + self.timeout
        hints = self._hints() if choices else []
        return all(
            search(self.premise, goal, choices, hints, deadline - time.process_time()) is None
            for goal in goals
        )

    def _arms(self, goal: Bool) -> list[Bool]:
        """Splits the goal of a fold on the condition of a matched select, if it can.

        In each case the old code then computes the very term that is folded.
        """
        code, claim = self.encoding, self.encoding.claim
        selects = [node for node in claim.matched if node.opcode == "G_SELECT"]
        if len(selects) == 1 and any(node.is_folded for node in claim.built):
            [condition] = selects[0].with_role(Role.BOOL)
            if condition in code.inputs and not (value := code.before[condition]).undefs:
                return on_both_sides(goal, code.shared.is_true(value.lanes[0].bits))
        return []

    def _fixed(self, choices: Sequence[Bits]) -> list[Bits]:
        """Returns the choices that are made once, however often a result is used."""
        registers = (value for value in self.encoding.before.values() if isinstance(value, Value))
        each_use = {choice.get_id() for value in registers for choice in value.undefs}
        return [choice for choice in choices if choice.get_id() not in each_use]

    def _observe(self) -> None:
        code = self.encoding
        for result in code.claim.results:
            old, new = code.old.read(code.before[result]), code.new.read(code.after[result])
            # Anything may replace a result that nothing reads, as it may replace poison.
            is_unused = code.conditions.is_unused(result)
            lanes = tuple(Lane(bits, either(poison, is_unused)) for bits, poison in old.lanes)
            self.views.append((old._replace(lanes=lanes), new))
        agree = all_of(refines(new, old) for old, new in self.views)
        self.goal = either(*code.old_faults, both(negate(any_of(code.new_faults)), agree))

    def _prove_for_all_uses(
        self, fixed: list[Bits], goal: Bool, old_choices: list[Bits], new_use: list[Bits]
    ) -> None:
        """The old code must make its lasting choices before it knows what any use will see."""
        lasting = {choice.get_id() for choice in fixed}
        old_use = [choice for choice in old_choices if choice.get_id() not in lasting]
        fails = z3.ForAll(old_use, negate(goal)) if old_use else negate(goal)
        formula = both(self.premise, z3.ForAll(fixed, z3.Exists(new_use, fails)))
        if satisfy(formula, self.timeout) is not None:
            raise Timeout  # The fault shows only with three or more uses, so none is printed.

    def _failure(
        self, goal: Bool, choices: Sequence[Bits], invalid: str | None, tidy: bool
    ) -> Failure | None:
        code = self.encoding
        hints = self._hints() if choices else []
        lanes = (zip(old.lanes, new.lanes, strict=True) for old, new in self.views if old.undefs)
        equal = [(held(old.bits), held(new.bits)) for pairs in lanes for old, new in pairs]
        if (model := search(self.premise, goal, choices, hints, self.timeout, equal)) is None:
            return None
        found = Solution(model)
        inexact = [each for machine in code.machines for each in machine.inexact]
        if invalid:  # No value that the new code computes has a part in it.
            inexact = code.shared.inexact

        premise = self.premise
        wishes = [negate(any_of(when for when, _ in inexact)), *code.is_ordinary()] if tidy else []
        for wish in wishes:
            try:
                if not found.holds(wish):
                    better = search(both(premise, wish), goal, choices, hints, self.timeout, equal)
                    found = found if better is None else Solution(better)
            except Timeout:
                break
            premise = both(premise, wish) if found.holds(wish) else premise
        doubts = [*code.claim.unmodelled, *(why for when, why in inexact if found.holds(when))]
        return Failure(self, found, invalid, doubts)

    def _hints(self) -> list[Bits]:
        """Returns terms that the old code may have to choose to give the new code's result."""
        code = self.encoding
        results = [held(lane.bits) for _, new in self.views for lane in new.lanes]
        values = (value for each in code.inputs.values() for value in each)
        inputs = [held(lane.bits) for value in values for lane in value.lanes]
        inverses = [
            term
            for result in results
            for other in inputs
            if other.size() == result.size()
            for term in (result - other, result ^ other, other - result, result + other)
        ]
        return [*code.new.choices, *results, *inputs, *inverses]
