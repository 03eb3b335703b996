"""The shortcuts to the solver agree with the plain solver."""

import operator
import subprocess
import sys
from itertools import product

import pytest
import z3
from hypothesis import given, settings
from hypothesis import strategies as st

import gicomb
from gicomb.prove.cases import by_cases
from gicomb.smt import solver
from gicomb.smt.as_integers import Translation
from gicomb.smt.one_bit import at_one_bit

WIDTH = 5
X, Y, N = z3.BitVecs("x y n", WIDTH)
SHIFTS = [operator.lshift, operator.rshift, z3.LShR]
OTHERS = [
    *(operator.and_, operator.or_, operator.xor, operator.add, operator.sub),
    lambda a, b: ~a,
    lambda a, b: z3.If(z3.ULT(a, b), a, b),
    lambda a, b: z3.Extract(WIDTH + 1, 2, z3.Concat(a, b)),
    lambda a, b: z3.Extract(WIDTH + 2, 3, z3.SignExt(3, a) << z3.ZeroExt(3, b)),
]
LEAVES = st.sampled_from([X, Y, N, *(z3.BitVecVal(n, WIDTH) for n in (1, 4, 5, 22, -1))])


def applied(operators, operands):
    return st.builds(lambda op, a, b: op(a, b), st.sampled_from(operators), operands, operands)


WORDS = st.recursive(LEAVES, lambda inner: applied(SHIFTS * 2 + OTHERS, inner), max_leaves=5)


def check(formula):
    return z3.SolverFor("QF_BV").check(formula)


@settings(max_examples=150, deadline=None)
@given(WORDS, st.tuples(*[st.integers(0, 31)] * 3), st.integers(0, WIDTH))
def test_one_bit_keeps_every_solution(word, inputs, flipped):
    """The word is compared with its true value, and with one that differs in a single bit."""
    pairs = [(v, z3.BitVecVal(n, WIDTH)) for v, n in zip((X, Y, N), inputs, strict=True)]
    value = z3.simplify(z3.substitute(word, *pairs))
    other = z3.simplify(value ^ 1 << flipped)
    atom = word == other if other.eq(value) else z3.Not(word == other)
    formula = z3.And(atom, *(variable == known for variable, known in pairs))
    for form in (formula, z3.simplify(formula)):
        narrowed = at_one_bit(form)
        assert narrowed is None or check(narrowed) == z3.sat


def test_one_bit_proves_that_shifts_add_up():
    x, a, b = z3.BitVecs("x a b", 128)
    small = z3.And(z3.ULT(a, 128), z3.ULT(b, 128))
    assert check(at_one_bit(z3.And(small, z3.Not(x << a << b == x << a + b)))) == z3.unsat


@pytest.mark.parametrize(("divide", "power"), [*product([operator.truediv, z3.SRem], range(WIDTH))])
def test_a_signed_division_by_cases_is_the_same(divide, power):
    goal = divide(X + N, N) == Y
    assert check(z3.And(1 << power == N, goal != by_cases(goal, N, [1 << power]))) == z3.unsat


DIVIDING = [z3.UDiv, z3.URem, operator.truediv, z3.SRem]
ARITHMETIC = st.recursive(
    LEAVES | st.just(z3.BitVecVal(0, WIDTH)),
    lambda inner: applied([*DIVIDING, operator.mul, operator.mul, z3.LShR, *OTHERS], inner),
    max_leaves=6,
)


def holds_as_integers(formula, inputs):
    """Evaluates a formula's translation, with each unknown at the value that it stands for."""
    pairs = [(v, z3.BitVecVal(n, WIDTH)) for v, n in zip((X, Y, N), inputs, strict=True)]
    translation, known = Translation(formula), []
    for term, variable in translation.unknowns:
        value = z3.simplify(z3.substitute(term, *pairs))
        known.append((variable, z3.IntVal(value.as_long()) if z3.is_bv(term) else value))
    return z3.is_true(z3.simplify(z3.substitute(translation.formula, *known)))


@settings(max_examples=300, deadline=None)
@given(ARITHMETIC, st.tuples(*[st.integers(0, 31)] * 3), st.integers(0, 31))
def test_integers_give_each_word_its_value(word, inputs, other):
    pairs = [(v, z3.BitVecVal(n, WIDTH)) for v, n in zip((X, Y, N), inputs, strict=True)]
    value = z3.simplify(z3.substitute(word, *pairs))
    for formula in (word == value, z3.Xor(word == other, z3.ULE(word, Y)), word <= other):
        expected = z3.is_true(z3.simplify(z3.substitute(formula, *pairs)))
        assert holds_as_integers(formula, inputs) == expected
        assert holds_as_integers(z3.simplify(formula), inputs) == expected


@pytest.mark.parametrize("divide", DIVIDING)
def test_integers_divide_every_pair_alike(divide):
    x, y, result = z3.BitVecs("x y result", 3)
    translation = Translation(z3.simplify(divide(x, y) == result))
    variables = {str(term): variable for term, variable in translation.unknowns}
    for a, b in product(range(8), repeat=2):
        wanted = z3.simplify(divide(z3.BitVecVal(a, 3), z3.BitVecVal(b, 3))).as_long()
        values = {"x": a, "y": b, "result": wanted}
        known = [(variables[name], z3.IntVal(value)) for name, value in values.items()]
        assert z3.is_true(z3.simplify(z3.substitute(translation.formula, *known)))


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
    answers = [each.check(form) for each, form, _ in solver._attempts(formula, 10)]
    assert len(answers) >= 4 and z3.unsat not in answers


def test_a_rule_that_is_too_hard_to_refute_is_not_proved(tmp_path):
    """x = 1, a = 2147483647 and b = 1000000007 make $out true."""
    (tmp_path / "rule.td").write_text("""
        include "gicomb/Prelude.td"
        include "gicomb/Extensions.td"
        def never_true : GICombineRule<(defs root:$out),
          (match (G_LSHR i64:$s, (G_XOR $x, -1), $x),
                 (G_MUL i64:$p, (G_ZEXT i32:$a), (G_ZEXT i32:$b)),
                 (G_AND i1:$out, (G_ICMP GIIntPred<"eq">, $s, 0x7fffffffffffffff),
                                 (G_ICMP GIIntPred<"eq">, $p, 2147483662032385529))),
          (apply (G_CONSTANT $out, 0))>;""")
    (result,) = gicomb.verify_rules(tmp_path / "rule.td", timeout=2)
    assert result.verdict in ("refuted", "timeout")


COLLECTING = """
import gc, z3
from gicomb.smt import solver as satisfy

x, y = z3.BitVecs("x y", 24)
wait = satisfy.wait
satisfy.wait = lambda *arguments: (gc.collect(0), wait(*arguments))
gc.disable()
for turn in range(12):
    garbage = [z3.Extract(n % 24, 0, x * (1000 * turn + n) + y) for n in range(600)]
    garbage.append(garbage)
    del garbage
    assert satisfy.satisfy(z3.And(x + y == turn, x ^ y == turn, x & 3 * y == 0), 10) is not None
"""


def test_terms_may_be_collected_while_the_solver_works():
    """Z3 runs in one thread, and Python's collector frees terms in whichever it likes."""
    assert subprocess.run([sys.executable, "-c", COLLECTING], check=False).returncode == 0
