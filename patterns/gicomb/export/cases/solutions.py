"""Asks Z3 about the solutions of a formula, within limits that are the same on every machine."""

from functools import cached_property
from typing import Any

import z3

from gicomb.smt.engines import CORE
from gicomb.smt.terms import Bits, Bool

_EFFORT, _EFFORT_FOR_A_WISH = 6_000_000, 600_000
"""Z3's limits for one query. They count steps, and not seconds."""


class GaveUp(Exception):
    """The solver reached its limit."""


class Workspace:
    """The queries for one rule.

    The steps that Z3 takes depend on what its context has seen. So each rule has a context of its
    own, and its cases do not depend on the rules that the process solved before it.
    """

    def __init__(self) -> None:
        self._failures: dict[int, tuple[Bool, bool]] = {}
        """The formulas that gave no solution, by their IDs, each with whether Z3 gave up on it."""

    @cached_property
    def _context(self) -> Any:
        return z3.Context()

    def solutions(self, formula: Bool) -> "Solutions | None":
        """Returns None if the formula is unsatisfiable. Raises `GaveUp`."""
        if formula.get_id() not in self._failures:
            solver = CORE(ctx=self._context)
            solver.set("rlimit", _EFFORT)
            solver.set("ctrl_c", False)  # Z3 would take the signal, and answer "unknown".
            solver.add(formula.translate(self._context))
            if (answer := solver.check()) == z3.sat:
                return Solutions(solver)
            self._failures[formula.get_id()] = formula, answer == z3.unknown
        if self._failures[formula.get_id()][1]:
            raise GaveUp
        return None


class Solutions:
    """The solutions of a satisfiable formula, which `prefer` narrows."""

    def __init__(self, solver: Any) -> None:
        self._solver, self._model = solver, solver.model()
        solver.set("rlimit", _EFFORT_FOR_A_WISH)

    def prefer(self, wish: Bool) -> bool:
        """Keeps only the solutions with this property, if Z3 soon finds one."""
        wish = wish.translate(self._solver.ctx)
        if not z3.is_true(self._model.eval(wish, True)):
            if self._solver.check(wish) != z3.sat:
                return False
            self._model = self._solver.model()
        self._solver.add(wish)
        return True

    def value(self, term: Bits) -> int:
        return int(self._model.eval(term.translate(self._solver.ctx), True).as_long())

    def least(self, term: Bits) -> int:
        """Keeps only the solutions in which an unsigned number is least, and gives that."""
        low, is_first = 0, True
        while low < (high := self.value(term)):
            # The first guess is often right. Then the search halves the length, and then the range.
            lengths = (low.bit_length() + high.bit_length()) // 2
            guess = (1 << lengths) - 1 if high > 4 * (low + 1) else (low + high) // 2
            guess = min(max(low if is_first else guess, low), high - 1)
            if not self.prefer(z3.ULE(term, guess)):
                low = guess + 1
            elif self.value(term) > 1 << 16 and not self.prefer(z3.ULT(term, self.value(term))):
                break
            is_first = False
        self.prefer(term == self.value(term))
        return self.value(term)
