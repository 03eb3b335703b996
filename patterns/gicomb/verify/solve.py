"""Looks for inputs at which no choice of the old code's meets a goal."""

import time
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, TypeAlias

import z3

from gicomb.verify.semantics.terms import TRUE, Bits, Bool, Term, all_of, negate, number, resize

Model: TypeAlias = Any

_MOST_BITS_TO_EXPAND = 6
_MOST_ROUNDS = 24


class Timeout(Exception):
    """The solver gave no answer in the time that it had."""


def satisfy(formula: Bool, timeout: float) -> Model | None:
    """Values that make a formula true, or None if there are none."""
    if timeout <= 0:
        raise Timeout
    formula = z3.simplify(formula)
    if z3.is_false(formula):
        return None
    solver = _solver_for(formula)
    solver.set(timeout=max(1, int(timeout * 1000)))
    z3.Z3_solver_assert(solver.ctx.ref(), solver.solver, formula.ast)
    answer = solver.check()
    if answer == z3.unknown:
        if "interrupted" in solver.reason_unknown():  # Z3 takes SIGINT for itself.
            raise KeyboardInterrupt
        raise Timeout
    return solver.model() if answer == z3.sat else None


def _solver_for(formula: Bool) -> Any:
    goal = z3.Goal()
    z3.Z3_goal_assert(goal.ctx.ref(), goal.goal, formula.ast)
    return z3.SolverFor("QF_BV") if z3.Probe("is-qfbv")(goal) else z3.Solver()


def search(
    premise: Bool, goal: Bool, choices: Sequence[Bits], hints: Sequence[Bits], timeout: float
) -> Model | None:
    """Values that meet `premise`, and at which `goal` is false for all `choices`; or None.

    `hints` are terms that a good choice is likely to equal, the new code's own choices first. They
    affect only speed. Neither they nor the premise may mention `choices`.
    """
    deadline = time.monotonic() + timeout

    def solve(*parts: Bool) -> Model | None:
        return satisfy(all_of(parts), deadline - time.monotonic())

    def fails_with(terms: Sequence[Bits]) -> Bool:
        return negate(z3.substitute(goal, *zip(choices, terms, strict=True)))

    if not choices:
        return solve(premise, negate(goal))
    variables = _variables(goal)
    choices = [choice for choice in choices if variables.pop(choice.get_id(), None) is not None]
    if sum(choice.size() for choice in choices) <= _MOST_BITS_TO_EXPAND:
        each = ([number(n, c.size()) for n in range(1 << c.size())] for c in choices)
        return solve(premise, *map(fails_with, product(*each)))

    # Each round rules out the inputs that one more way of choosing would answer.
    tried = [fails_with(_mirrored(choices, hints))]
    for _ in range(_MOST_ROUNDS):
        if (model := solve(premise, *tried)) is None:
            return None
        for variable in variables.values():
            model.eval(variable, model_completion=True)
        open_goal = model.eval(goal)
        if (answer := solve(open_goal)) is None:
            return model
        terms, fixed = [], TRUE
        for choice in choices:
            best = answer.eval(choice, model_completion=True)
            for term, value in _likely(choice, hints, model):
                if (found := solve(open_goal, fixed, choice == value)) is not None:
                    best, answer = term, found
                    break
            fixed = all_of([fixed, choice == answer.eval(choice, model_completion=True)])
            terms.append(best)
        tried.append(fails_with(terms))
    return solve(premise, z3.ForAll(choices, negate(goal)))


def _mirrored(choices: Sequence[Bits], hints: Sequence[Bits]) -> list[Bits]:
    """For each choice, the next hint of its width."""
    left: dict[int, list[Bits]] = {}
    for hint in reversed(hints):
        left.setdefault(hint.size(), []).append(hint)
    return [(left.get(c.size()) or [number(0, c.size())]).pop() for c in choices]


def _likely(choice: Bits, hints: Sequence[Bits], model: Model) -> Iterator[tuple[Bits, Bits]]:
    """Terms for a choice, one for each value that they have in a model."""
    width, seen = choice.size(), set()
    for hint in hints if width > 1 else ():
        size = hint.size()
        top = [z3.Extract(size - 1, size - width, hint)] if size > width else []
        for term in (*top, resize(hint, width)):
            value = model.eval(term, model_completion=True)
            if value.as_long() not in seen:
                seen.add(value.as_long())
                yield term, value


def _variables(formula: Bool) -> dict[int, Term]:
    """By their identities. This walks Z3's own nodes, as wrapping each would take far longer."""
    context = formula.ctx.ref()
    found, seen, pending = {}, set(), [formula.ast]
    while pending:
        node = pending.pop()
        if node.value in seen:
            continue
        seen.add(node.value)
        count = z3.Z3_get_app_num_args(context, node)
        pending += [z3.Z3_get_app_arg(context, node, index) for index in range(count)]
        if not count and (term := z3.ExprRef(node, formula.ctx)).kind() == z3.Z3_OP_UNINTERPRETED:
            found[term.get_id()] = term
    return found
