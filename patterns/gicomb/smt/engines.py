"""Runs one of Z3's solvers on a formula, until a deadline.

An `unsat` becomes a proof, so each solver is one of the three that Z3's API makes by default,
with no tactic and no parameter that chooses an engine. That leaves out all that Z3 calls
preliminary or keeps switched off: `sat.euf`, `sat.smt`, local search, and the other values of
`smt.bv.solver`. With that at 2, Z3 5.5.0 calls satisfiable formulas `unsat`.
"""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache, partial
from typing import Any, TypeAlias

import z3

from gicomb.smt.terms import Bool

Engine: TypeAlias = Callable[..., Any]
"""A function that makes a solver in the context `ctx`."""
GENERAL: Engine = z3.Solver
CORE: Engine = z3.SimpleSolver
CIRCUITS: Engine = partial(z3.SolverFor, "QF_BV")

_PAUSE = 0.005
_LONG = 0.1
"""A query that takes so many seconds may have made very many terms."""


def ask(engine: Engine, formula: Bool, deadline: float) -> tuple[Any, Any]:
    """Returns Z3's answer, and a model if that is `sat`. `deadline` is a processor time.

    A context's tables never shrink, and each later query in it pays for their size. So solvers work
    in a context of their own, which is dropped after a long query.
    """
    start, solver = time.process_time(), engine(ctx=_workspace())
    solver.add(formula.translate(solver.ctx))
    answer = _check(solver, deadline)
    if time.process_time() - start > _LONG:
        _workspace.cache_clear()
    return answer, solver.model().translate(formula.ctx) if answer == z3.sat else None


@cache
def _workspace() -> Any:
    return z3.Context()


def _check(solver: Any, deadline: float) -> Any:
    """Runs Z3 in a thread of its own, so that this thread can keep the time and take SIGINT."""
    solver.set("ctrl_c", False)
    z3.Z3_enable_concurrent_dec_ref(solver.ctx.ref())  # The collector may free terms meanwhile.
    with ThreadPoolExecutor(1) as thread:
        answer = thread.submit(solver.check)
        try:
            while not answer.done() and (left := deadline - time.process_time()) > 0:
                wait([answer], max(_PAUSE, left))
        finally:
            while not answer.done():  # Z3 misses an interrupt that comes before it has begun.
                solver.interrupt()
                wait([answer], _PAUSE)
        return answer.result()
