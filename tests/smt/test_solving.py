"""How formulas are put to Z3. `test_rewritings.py` tests the forms that they are given."""

import subprocess
import sys
from pathlib import Path

import pytest
import z3

import gicomb
from gicomb.smt import engines, solver
from gicomb.smt.one_bit import at_one_bit


def check(formula):
    return z3.SolverFor("QF_BV").check(formula)


def test_one_bit_proves_that_shifts_add_up():
    x, a, b = z3.BitVecs("x a b", 128)
    small = z3.And(z3.ULT(a, 128), z3.ULT(b, 128))
    assert check(at_one_bit(z3.And(small, z3.Not(x << a << b == x << a + b)))) == z3.unsat


def test_a_deep_formula_is_translated():
    """Circuits cannot settle the division, so the whole formula is restated on integers."""
    x, y = z3.BitVecs("x y", 64)
    deep = z3.Bool("last")
    for n in range(1000):
        deep = (z3.And, z3.Or)[n % 2](z3.Bool(f"p{n}"), deep)
    assert solver.satisfy(z3.And(deep, y != 0, z3.UGE(z3.URem(x, y), y)), 20) is None


@pytest.mark.parametrize("width", [8, 16])
def test_no_attempt_calls_a_satisfiable_formula_unsat(width):
    """Z3 5.5.0 does with `smt.bv.solver=2`, though x = 1, a = 2 and b = 3 satisfy it."""
    x, a, b = z3.BitVecs("x a b", width)
    formula = z3.simplify(z3.And(z3.LShR(~x, x) == (1 << width - 1) - 1, a * b == 6))
    attempts = (each for each in solver._attempts(formula, 10) if each.keeps_all)
    answers = [each.engine().check(each.form) for each in attempts]
    assert len(answers) >= 4 and z3.unsat not in answers


def test_a_formula_with_no_small_solution_is_still_satisfiable(monkeypatch):
    monkeypatch.setattr(solver, "_GLANCE", 0)
    x, y = z3.BitVecs("x y", 16)
    assert solver.satisfy(z3.And(x * y == 10403, x ^ y == 2), 10) is not None


def test_a_rule_that_is_too_hard_to_refute_is_not_proved():
    path = Path(__file__).with_name("solver-mode.td")
    (result,) = gicomb.verify_rules(path, timeout=2)
    assert result.verdict in ("refuted", "timeout")


def test_a_model_outlives_the_context_that_it_was_found_in(monkeypatch):
    monkeypatch.setattr(engines, "_LONG", -1)
    x, y = (z3.FreshConst(z3.BitVecSort(8)) for _ in "xy")
    f = z3.Function("f", x.sort(), x.sort())
    formulas = [z3.And(f(x) == n, f(y) == x + y, x * 3 == y + 1) for n in range(3)]
    models = [solver.satisfy(formula, 10) for formula in formulas]
    assert all(z3.is_true(m.eval(formula)) for m, formula in zip(models, formulas, strict=True))


COLLECTING = """
import gc, z3
from gicomb.smt import engines, solver

x, y = z3.BitVecs("x y", 24)
wait = engines.wait
engines.wait = lambda *arguments: (gc.collect(0), wait(*arguments))
gc.disable()
for turn in range(12):
    garbage = [z3.Extract(n % 24, 0, x * (1000 * turn + n) + y) for n in range(600)]
    garbage.append(garbage)
    del garbage
    assert solver.satisfy(z3.And(x + y == turn, x ^ y == turn, x & 3 * y == 0), 10) is not None
"""


def test_terms_may_be_collected_while_the_solver_works():
    """Z3 runs in one thread, and Python's collector frees terms in whichever it likes."""
    assert subprocess.run([sys.executable, "-c", COLLECTING], check=False).returncode == 0
