"""In MIR, an opcode with a `GIMeaning` counts as the instructions of that meaning."""

from functools import cache

import pytest

from gicomb.prove.meanings_table import meanings_in
from gicomb.rules.load import open_rules
from gicomb.validate.refinement import check_refinement
from tests.prove.test_meanings import RULES
from tests.validate.test_refinement import ENVIRONMENT, functions

V = "<4 x s32>"
SHIFT = f"%k:_(s32) = G_CONSTANT i32 3; %n:_({V}) = G_BUILD_VECTOR %k, %k, %k, %k; %r:_({V}) ="
PAIR = "%r:_(<2 x s8>) ="
CASES = f"""
proved | %m:_(s8) = G_AND %a, %b; %r:_(s8) = G_SUB %a, %m | %r:_(s8) = G_ANDN %a, %b
refuted | %m:_(s8) = G_AND %a, %b; %r:_(s8) = G_SUB %a, %m | %r:_(s8) = G_ANDN %b, %a
proved | %r:_(s8) = G_BSP %m, %a, %a | %r:_(s8) = COPY %a
refuted | %r:_(s8) = G_BSP %m, %a, %b | %r:_(s8) = G_BSP %m, %b, %a
proved | {PAIR} G_BUILD_VECTOR %a, %a | {PAIR} G_DUP %a
refuted | {PAIR} G_BUILD_VECTOR %a, %b | {PAIR} G_DUP %a
proved | {SHIFT} G_ASHR %x({V}), %n | {SHIFT} G_VASHR %x({V}), %k
proved | {SHIFT} G_ASHR %x({V}), %n | {SHIFT} G_VASHR %x({V}), 3
refuted | {SHIFT} G_ASHR %x({V}), %n | {SHIFT} G_VASHR %x({V}), 2
unsupported | {SHIFT} G_ASHR %x({V}), %n | {SHIFT} G_VASHR %x({V}), %y(s32)
unsupported | %k:_(s32) = G_CONSTANT i32 3; %r:_(s8) = G_ASHR %a, %k | %r:_(s8) = G_VASHR %a, 3
proved | %r:_(s8) = G_SEXT_INREG %a, 3 | %r:_(s8) = G_SIGNS %a, 3
unsupported | %r:_(s8) = COPY %a | %r:_(s8) = G_SIGNS %a, 9
proved | %r:_(s8) = G_SUB %a, %b | %s:_(s8), %r:_(s8) = G_SUMS %a, %b
refuted | %r:_(s8) = G_SUB %a, %b | %r:_(s8), %t:_(s8) = G_SUMS %a, %b
refuted | %r:_(s16) = G_FNMUL %a(s16), %b(s16) | %r:_(s16) = nsz G_FNMUL %a(s16), %b(s16)
unsupported | %r:_(s16) = afn G_FNMUL %a(s16), %b(s16) | %r:_(s16) = G_FMUL %a(s16), %b(s16)
"""


@cache
def environment():
    meanings = meanings_in(open_rules(RULES))
    return ENVIRONMENT._replace(meanings=meanings, pure=frozenset(meanings))


@pytest.mark.parametrize("case", CASES.strip().splitlines())
@pytest.mark.solver_bound
def test_case(case):
    verdict, *sides = case.split(" | ")
    pair = functions(*([*side.split("; "), "RET %r"] for side in sides))
    assert check_refinement(*pair, environment()).verdict == verdict
