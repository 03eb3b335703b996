"""Puts one formula to Z3.

Limits are on processor time, so that a busy machine gives the verdicts of an idle one.
"""

import re
import time
from collections.abc import Iterator
from threading import Event, Thread
from typing import Any, TypeAlias

import z3

from gicomb.verify.semantics.terms import Bool, Term, any_of, both, join, number, resize

Model: TypeAlias = Any

_GLANCE = 0.05
"""Seconds for a plain try, where a formula is of a kind that may need more than that."""
_SHIFTS = (z3.Z3_OP_BSHL, z3.Z3_OP_BLSHR, z3.Z3_OP_BASHR)


class Timeout(Exception):
    """The solver gave no answer in the time that it had."""


def satisfy(formula: Bool, timeout: float) -> Model | None:
    """Values that make a formula true, or None if there are none."""
    deadline = time.process_time() + timeout
    formula = z3.simplify(formula)
    if z3.is_false(formula):
        return None
    for solver, equivalent, most in _attempts(formula, timeout):
        if time.process_time() >= deadline:
            break
        z3.Z3_solver_assert(solver.ctx.ref(), solver.solver, equivalent.ast)
        answer = _check(solver, min(deadline, time.process_time() + most))
        if answer == z3.unsat:
            return None
        if answer == z3.sat and not z3.is_false(solver.model().eval(formula, True)):
            return solver.model()
        if "keyboard" in solver.reason_unknown():  # Z3 takes SIGINT for itself.
            raise KeyboardInterrupt
    raise Timeout


def _check(solver: Any, deadline: float) -> Any:
    finished = Event()

    def watch() -> None:
        while not finished.wait(max(0.005, deadline - time.process_time())):
            if time.process_time() >= deadline:
                solver.interrupt()

    watcher = Thread(target=watch, daemon=True)
    watcher.start()
    try:
        return solver.check()
    finally:
        finished.set()
        watcher.join()


def _attempts(formula: Bool, timeout: float) -> Iterator[tuple[Any, Bool, float]]:
    """Solvers to try in turn, each with a form of the formula and the most time it should have."""
    goal = z3.Goal()
    z3.Z3_goal_assert(goal.ctx.ref(), goal.goal, formula.ast)
    if not z3.Probe("is-qfbv")(goal):
        yield z3.Solver(), formula, timeout
        return
    text = formula.sexpr()
    multiplies = re.search(r"bv[us](?:div|rem)|bvmul (?!#)", text)
    shifts = re.search(r"bv(?:shl|lshr|ashr)", text)
    if multiplies or shifts:
        yield z3.SolverFor("QF_BV"), formula, _GLANCE
    if shifts and (cases := _by_amount(formula)) is not None:
        yield z3.SolverFor("QF_BV"), cases, timeout / 3
    if multiplies:
        # Circuits settle products and quotients only when narrow. As integers, width is no matter.
        as_integers = z3.SimpleSolver()
        as_integers.set("smt.bv.solver", 2)
        yield as_integers, formula, timeout / 5
    yield z3.SolverFor("QF_BV"), formula, timeout


def _by_amount(formula: Bool) -> Bool | None:
    """Where all shifts are by one variable, a case for each amount, in which they are wiring."""
    context, amounts, width = formula.ctx.ref(), {}, 0
    for node, count in _nodes(formula):
        if (
            count == 2
            and z3.Z3_get_decl_kind(context, z3.Z3_get_app_decl(context, node)) in _SHIFTS
        ):
            amount = z3.BitVecRef(node, formula.ctx).arg(1)
            amounts.update(variables_in(amount))
            width = max(width, amount.size())
    if len(amounts) != 1 or not z3.is_bv(variable := amounts.popitem()[1]):
        return None
    size = variable.size()
    low = min(size, 7, max(1, (width - 1).bit_length()))
    high = [z3.Extract(size - 1, low, variable)] if size > low else []
    return any_of(
        both(
            resize(variable, low) == case,
            z3.simplify(z3.substitute(formula, (variable, join([number(case, low), *high])))),
        )
        for case in range(1 << low)
    )


def variables_in(formula: Term) -> dict[int, Term]:
    """By their identities."""
    context, found = formula.ctx, {}
    for node, count in _nodes(formula):
        if not count and (term := z3.ExprRef(node, context)).kind() == z3.Z3_OP_UNINTERPRETED:
            found[term.get_id()] = term.decl()()
    return found


def _nodes(formula: Term) -> Iterator[tuple[Any, int]]:
    """Z3's own nodes, which are far cheaper than terms, each with its number of arguments."""
    context, seen, pending = formula.ctx.ref(), set(), [formula.ast]
    while pending:
        node = pending.pop()
        if node.value not in seen:
            seen.add(node.value)
            count = z3.Z3_get_app_num_args(context, node)
            pending += [z3.Z3_get_app_arg(context, node, index) for index in range(count)]
            yield node, count
