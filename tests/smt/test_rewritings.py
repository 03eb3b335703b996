"""Each rewriting of a query keeps its solutions, at every input of a few bits."""

import operator
from fractions import Fraction
from functools import cache
from itertools import product
from random import Random

import pytest
import z3
from z3.z3util import get_vars

from gicomb.prove.cases import by_cases, few_values
from gicomb.rules.builtins import BUILTINS
from gicomb.smt import solver
from gicomb.smt.as_integers import Translation
from gicomb.smt.exists_forall import search
from gicomb.smt.machine import Machine, unknown
from gicomb.smt.one_bit import at_one_bit
from gicomb.smt.opcodes import execute
from gicomb.smt.related_bits import at_related_bits
from gicomb.smt.runs import Runs
from gicomb.smt.terms import TRUE, held, unsigned_remainder, variable
from gicomb.smt.widths import Width
from gicomb.target.facts import Fact
from gicomb.target.llt import FORMATS, Kind, float_type
from tests.smt.evaluate import evaluator, settings_of

SHIFTS = [operator.lshift, operator.rshift, z3.LShR]
PRODUCTS = [operator.mul, operator.truediv, z3.UDiv, z3.URem, z3.SRem]
OTHERS = [
    *(operator.and_, operator.or_, operator.xor, operator.add, operator.sub),
    lambda a, b: ~a,
    lambda a, b: z3.If(z3.ULT(a, b), a, b),
    lambda a, b: z3.If(z3.Extract(0, 0, a >> b) == 1, a, b),
    lambda a, b: z3.Extract(a.size(), 1, z3.Concat(a, b)),
    lambda a, b: z3.Extract(a.size() + 1, 2, z3.SignExt(2, a) << z3.ZeroExt(2, b)),
]
TESTS = [operator.eq, operator.ne, operator.eq, operator.ne, z3.ULE, operator.lt]


def word(random, leaves, operators, depth=2):
    if not depth or random.random() < 0.2:
        literal = z3.BitVecVal(random.getrandbits(8), leaves[0].size())
        return random.choice([*leaves, *leaves, literal])
    return random.choice(operators)(*(word(random, leaves, operators, depth - 1) for _ in "ab"))


def formulas(count, leaves, operators):
    """Gives simplified formulas, as the rewritings get them, with equations of either polarity."""
    random = Random(count)
    for _ in range(count):
        a, b, c = (word(random, leaves, operators) for _ in "abc")
        first, second = random.choice(TESTS)(a, b), random.choice(TESTS)(c, leaves[0])
        both = [z3.And(first, second), z3.Or(first, second), z3.Xor(first, second)]
        yield z3.simplify(random.choice([first, first, *both]))


def test_the_evaluator_agrees_with_z3():
    leaves = z3.BitVecs("x y", 3)
    for formula in formulas(30, leaves, SHIFTS + PRODUCTS + OTHERS):
        holds = evaluator(formula)
        for known in settings_of(*leaves):
            values = [(each, z3.BitVecVal(known[str(each)], 3)) for each in leaves]
            assert holds(known) == z3.is_true(z3.simplify(z3.substitute(formula, *values)))


@pytest.mark.parametrize("width", [1, 2, 3])
@pytest.mark.solver_bound
def test_one_bit_keeps_every_solution(width):
    leaves, tried = z3.BitVecs("x y", width), 0
    for formula in formulas(80, leaves, SHIFTS * 3 + OTHERS):
        if (narrowed := at_one_bit(formula)) is None:
            continue
        new = [each for each in get_vars(narrowed) if str(each) not in ("x", "y")]
        if len(new) <= 6:
            before, after, tried = evaluator(formula), evaluator(narrowed), tried + 1
            for known in filter(before, settings_of(*leaves)):
                assert any(after(known | more) for more in settings_of(*new)), (formula, known)
    assert tried >= 10


@pytest.mark.parametrize("width", [1, 2, 3])
@pytest.mark.solver_bound
def test_related_bits_keep_every_solution(width):
    """There are too many new variables to try all their values, so Z3 proposes some."""
    leaves, tried = z3.BitVecs("x y", width), 0
    for formula in formulas(70, leaves, SHIFTS * 3 + OTHERS):
        if (related := at_related_bits(formula)) is None:
            continue
        after, proposer, tried = evaluator(related), z3.SimpleSolver(), tried + 1
        proposer.add(related)
        variables = solver.variables_in(related).values()
        for known in filter(evaluator(formula), settings_of(*leaves)):
            assert proposer.check([v == known[str(v)] for v in leaves]) == z3.sat, (formula, known)
            model = proposer.model()
            assert after({str(v): evaluator(model.eval(v, True))({}) for v in variables} | known)
    assert tried >= 10


@pytest.mark.parametrize("is_known", [True, False])
@pytest.mark.parametrize("bits", [1, 2, 3, 4])
def test_only_a_low_mask_has_a_length_and_that_gives_its_counts(bits, is_known):
    width = bits if is_known else Width.unknown("w", 1, 4, TRUE)
    runs, mask = Runs(), variable("mask", width)
    premise = runs.require(mask)
    [length] = (each for each in get_vars(premise) if str(each) not in ("mask", "width of w"))
    holds = evaluator(premise)
    counts = [evaluator(runs.count(name, mask)) for name in ("GICtpop", "GICtlz", "GILog2")]
    for known in settings_of(held(mask)):
        value = known["mask"] % (1 << bits)
        met = list(filter(holds, (known | n | {"width of w": bits} for n in settings_of(length))))
        assert len(met) == (value in (1, 3, 7, 15))
        for each in met:
            ones = value.bit_length()
            assert [count(each) for count in counts] == [ones, bits - ones, ones - 1]
    assert runs.count("GICtpop", ~mask) is None


@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_integers_have_the_same_truth_at_every_input(width):
    leaves = z3.BitVecs("x y", width)
    for formula in formulas(60, leaves, PRODUCTS * 3 + SHIFTS + OTHERS):
        translation = Translation(formula)
        before, after = evaluator(formula), evaluator(translation.formula)
        unknowns = {str(name): evaluator(term) for term, name in translation.unknowns}
        for known in settings_of(*leaves):
            integers = {name: value(known) for name, value in unknowns.items()}
            assert before(known) == after(integers), (formula, known)


@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_a_split_by_amount_is_the_same_formula(width):
    x, n = leaves = z3.BitVecs("x n", width)
    shifts = [lambda a, _, op=op, by=by: op(a, by) for op in SHIFTS for by in (n, 3 - n)]
    tried = 0
    for formula in formulas(40, [x, x, n], shifts + OTHERS[:7]):
        if (cases := solver._by_amount(formula)) is not None:
            before, after, tried = evaluator(formula), evaluator(cases), tried + 1
            assert all(before(known) == after(known) for known in settings_of(*leaves)), formula
    assert tried >= 10


def test_putting_in_fixed_values_gives_the_same_formula():
    x, y = leaves = z3.BitVecs("x y", 3)
    for number, formula in enumerate(formulas(40, leaves, SHIFTS + PRODUCTS + OTHERS)):
        fixed = z3.And(formula, x == number, [TRUE, y == x + 1, x == 1][number % 3])
        before, after = evaluator(fixed), evaluator(solver._with_fixed_values(fixed))
        assert all(before(known) == after(known) for known in settings_of(*leaves)), fixed
    chained = solver._with_fixed_values(z3.And(x == 2, y == x + 1, x * y != 6))
    assert z3.is_false(chained)


@pytest.mark.parametrize("width", [1, 2, 3])
def test_any_remainders_keep_every_solution(width):
    leaves, tried = z3.BitVecs("x y", width), 0
    for formula in formulas(40, leaves, [z3.URem] * 6 + SHIFTS + OTHERS):
        loose = solver._with_any_remainders(formula)
        if 0 < len(new := [each for each in get_vars(loose) if str(each) not in ("x", "y")]) <= 2:
            before, after, tried = evaluator(formula), evaluator(loose), tried + 1
            for known in filter(before, settings_of(*leaves)):
                assert any(after(known | more) for more in settings_of(*new)), (formula, known)
    assert tried >= 10


@pytest.mark.parametrize("width", [1, 2])
def test_any_products_keep_every_solution(width):
    x, y, z = leaves = z3.BitVecs("x y z", width)
    # Z3 makes one product of three factors, which must not pass for that of the first two.
    flat = [z3.simplify(x * y * z != x * y), z3.simplify(x * y * z != x * y * y)]
    hard, tried = [operator.mul, z3.UDiv, z3.SRem] * 2, 0
    for formula in (*flat, *formulas(40, leaves, hard + OTHERS)):
        loose = solver._with_any_products(formula)
        new = [] if loose is None else [v for v in get_vars(loose) if str(v) not in "xyz"]
        if 0 < len(new) <= 3:
            before, after, tried = evaluator(formula), evaluator(loose), tried + 1
            for known in filter(before, settings_of(*leaves)):
                assert any(after(known | more) for more in settings_of(*new)), (formula, known)
    assert tried >= 10


FEW = pytest.mark.parametrize(
    "row", [r for r in BUILTINS.values() if r.solutions], ids=lambda r: r.name
)


@FEW
def test_cases_at_an_unknown_width_lose_no_counterexample(row):
    """For each width and constant, some term that holds the constant gives the goal's truth."""
    width = Width.unknown("w", 1, 4, TRUE)
    x, c = variable("x", width), variable("c", width)
    goals = [x * c == x, unsigned_remainder(x, c) == x & c - 1, x / c != -x]
    for term, goal in product([c, ~c, -c, ~-c], goals):
        value, before = evaluator(term.unsigned), evaluator(goal)
        after = evaluator(z3.And(by_cases(goal, *few_values(row, term))))
        for bits, known in product([1, 2, 3, 4], settings_of(x.term, c.term)):
            known["width of w"] = bits
            if known["c"] >> bits == 0 and row.holds(bits, value(known)):
                holders = range(known["c"], 16, 1 << bits)
                assert before(known) == all(after(known | {"c": each}) for each in holders)


@pytest.mark.parametrize("width", [1, 2, 3, 4, 5])
@FEW
def test_cases_are_the_goal_wherever_their_condition_holds(row, width):
    x, c = leaves = z3.BitVecs("x c", width)
    goals = [op(x + c, c) == x >> 1 for op in PRODUCTS] + [x / c * c + z3.SRem(x, c) == x]
    for term, goal in product([c, ~c, -c], goals):
        value, before = evaluator(term), evaluator(goal)
        after = evaluator(z3.And(by_cases(goal, *few_values(row, term))))
        for known in settings_of(*leaves):
            assert not row.holds(width, value(known)) or before(known) == after(known)


@pytest.mark.parametrize("choices", [1, 2])
def test_a_search_finds_inputs_if_and_only_if_no_choice_serves(choices):
    """One choice has so few bits that all its values are tried. Two are guessed from hints."""
    x, chosen = z3.BitVec("x", 4), z3.BitVecs("u v", 4)[:choices]
    random, answers = Random(choices), set()
    for goal in formulas(50, [x, *chosen], SHIFTS + OTHERS + [operator.mul]):
        limit, meets = random.randrange(1, 17), evaluator(goal)
        defeating = [
            n for n in range(limit) if not any(meets({"x": n} | c) for c in settings_of(*chosen))
        ]
        model = search(z3.ULE(x, limit - 1), goal, chosen, [x, ~x], 20)
        answers.add(model is None)
        if model is None:
            assert not defeating, goal
        else:
            assert model.eval(x, model_completion=True).as_long() in defeating, goal
    assert answers == {True, False}


# A float of 5 bits has a sign, two bits of exponent and two of fraction.
SIGN, INFINITY, NAN = 16, 12, 14
SIZES = [Fraction(n, 4) for n in (0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 14, 16)]


def as_float(bits):
    size = bits % SIGN
    value = float(SIZES[size] if size < INFINITY else "inf" if size == INFINITY else "nan")
    return -value if bits & SIGN else value


@cache
def nearest(text):
    """Rounds to nearest, with ties to even. Doubles hold these sums and products exactly."""
    if text == "nan":
        return NAN
    size = Fraction(min(abs(float(text)), 4))
    best = min(range(INFINITY + 1), key=lambda n: (abs(SIZES[n] - size), n % 2))
    return best + SIGN * text.startswith("-")


def divided(a, b):
    return a / b if b else a * float(str(b).replace("0.0", "inf"))


REFERENCES = {
    "G_FADD": lambda a, b: a + b,
    "G_FSUB": lambda a, b: a - b,
    "G_FMUL": lambda a, b: a * b,
    "G_FDIV": divided,
    "G_FMA": lambda a, b, c: a * b + c,
    "G_FMAD": lambda a, b, c: as_float(nearest(str(a * b))) + c,
}


@pytest.mark.parametrize("opcode", REFERENCES)
def test_rough_floats_are_exact_if_their_functions_are_the_real_ones(opcode, monkeypatch):
    """So what is proved for all functions holds of real arithmetic."""
    tiny = FORMATS[Kind.F16]._replace(bits=5, exponent_bits=2, precision=3)
    monkeypatch.setitem(FORMATS, Kind.F16, tiny)
    type = float_type(Kind.F16)
    real = {
        f"{name} f16": lambda *bits, op=op: nearest(str(op(*map(as_float, bits))))
        for name, op in REFERENCES.items()
    }
    # A rough G_FMA takes the sizes of its factors, and last the sign of their product.
    fused = {"G_FMA f16": lambda a, b, c, sign: real["G_FMA f16"](a ^ sign * SIGN, b, c)}
    operands = [unknown(type, name) for name in "abc"[: REFERENCES[opcode].__code__.co_argcount]]
    machine = Machine(known={Fact.FLUSHES_DENORMALS: False}, rough=True)
    rough = evaluator(execute(machine, opcode, [type], operands).values[0].lanes[0].bits)
    chosen = {str(choice): 0 for choice in machine.choices}
    for known in settings_of(*(each.lanes[0].bits for each in operands)):
        found = rough(known | real | fused | chosen)
        wanted = real[f"{opcode} f16"](*known.values())
        assert found % SIGN > INFINITY if wanted == NAN else found == wanted, known
