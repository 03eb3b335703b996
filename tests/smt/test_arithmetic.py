"""What is built into the rough model of floats is true of Z3's own theory of them."""

import pytest
import z3

from gicomb.smt.machine import Machine, Step
from gicomb.smt.opcodes.arithmetic import converted
from gicomb.smt.opcodes.ieee import Float, is_some_nan, some_nan, sort_of
from gicomb.smt.solver import satisfy
from gicomb.target.llt import FORMATS, Kind, float_type

pytestmark = pytest.mark.solver_bound


def unknown(kind, name="x"):
    return Float(FORMATS[kind], z3.BitVec(name, FORMATS[kind].bits))


@pytest.mark.parametrize(
    "kinds", ["f16 f32", "bf16 f32", "bf16 f64", "f32 f64", "f64 f80", "f64 f128", "f80 f128"]
)
def test_widening_keeps_every_number(kinds):
    narrow, wide = map(Kind, kinds.split())
    x = unknown(narrow)
    expected = z3.fpFPToFP(z3.RNE(), x.value, sort_of(FORMATS[wide]))
    assert satisfy(converted(x, FORMATS[wide]).value != expected, 60) is None


def test_the_test_for_a_nan_accepts_just_what_may_be_chosen():
    step = Step(Machine(), "G_FMA", [float_type(Kind.F32)], {})
    step.by_index = {0: step.types[0]}
    operands, result = [unknown(Kind.F16), unknown(Kind.F32, "y")], unknown(Kind.F32, "result")
    is_chosen = some_nan(step, operands).bits == result.bits
    can_be_chosen = z3.Exists(step.machine.choices, is_chosen)
    assert z3.Solver().check(can_be_chosen != is_some_nan(result, operands)) == z3.unsat
