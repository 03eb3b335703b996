"""What the matcher's analyses say of a value is true, as proofs take it to be.

Each rule here is right only if its condition is, so a wrong answer gives code that is refuted.
"""

import re
from random import Random

import pytest

from gicomb.rules.builtin_rows import Asks, Reads
from gicomb.rules.builtins import BUILTINS, CONSTANT_OPERATORS
from tests.support.mir import function
from tests.support.refinement import verdict_on

RULES = """
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
def GINonZero_rule : GICombineRule<(defs root:$d),
  (match (G_UMAX $d, $x, 1), (GINonZero $x)), (apply (COPY $d, $x))>;
def GIKnownPowerOf2_rule : GICombineRule<(defs root:$d),
  (match (G_CTPOP $d, $x), (GIKnownPowerOf2 $x)), (apply (G_CONSTANT $d, 1))>;
def GINeverNaN_rule : GICombineRule<(defs root:$d),
  (match (G_FCMP $d, GIFloatPred<"uno">, $x, $x), (GINeverNaN $x)), (apply (G_CONSTANT $d, 0))>;
def GINeverPoison_rule : GICombineRule<(defs root:$d),
  (match (G_UMIN $d, (G_FREEZE $x), 0), (GINeverPoison $x)), (apply (G_UMULH $d, $x, 0))>;
def GINeverUndefOrPoison_rule : GICombineRule<(defs root:$d),
  (match (G_USUBSAT $d, (G_FREEZE $x):$f, $f), (GINeverUndefOrPoison $x)),
  (apply (G_SSUBSAT $d, $x, $x))>;
def GISignBits_rule : GICombineRule<(defs root:$d),
  (match (G_SEXT_INREG $d, $x, $n), (GIUgt (GISignBits $x), (GISub (GIWidthOf $x), $n))),
  (apply (COPY $d, $x))>;
def GINonNegative_rule : GICombineRule<(defs root:$d),
  (match (G_ABS $d, $x), (GINonNegative $x)), (apply (COPY $d, $x))>;
"""

ASKING = {
    "GINonZero": "%k:_(s16) = G_CONSTANT i16 1\n%r:_(s16) = G_UMAX %v, %k",
    "GIKnownPowerOf2": "%r:_(s16) = G_CTPOP %v",
    "GINeverNaN": "%r:_(s1) = G_FCMP floatpred(uno), %v, %v",
    "GINeverPoison": "%g:_(s16) = G_FREEZE %v\n%k:_(s16) = G_CONSTANT i16 0\n"
    "%r:_(s16) = G_UMIN %g, %k",
    "GINeverUndefOrPoison": "%g:_(s16) = G_FREEZE %v\n%r:_(s16) = G_USUBSAT %g, %g",
    "GISignBits": "%r:_(s16) = G_SEXT_INREG %v, 8",
    "GINonNegative": "%r:_(s16) = G_ABS %v",
}
"""For each analysis, code that asks about `%v`."""

START = """%f:_(s16) = G_FREEZE %x(s16)
%u:_(s16) = G_IMPLICIT_DEF
%byte:_(s8) = G_TRUNC %f
%one:_(s16) = G_CONSTANT i16 1
%two:_(s16) = G_CONSTANT i16 2
%sign:_(s16) = G_CONSTANT i16 -32768
%three:_(s64) = G_CONSTANT i64 3
%far:_(s64) = G_CONSTANT i64 20
%half:_(s16) = G_FCONSTANT half 0xH3800
%signalling:_(s16) = G_FCONSTANT half 0xH7D00
"""
DEFINED = "GINeverPoison GINeverUndefOrPoison"
VALUES = [
    # Each has the analyses that must succeed. Others may too, if they are right.
    ("%v:_(s16) = COPY %two", f"GINonZero GIKnownPowerOf2 GISignBits GINonNegative {DEFINED}"),
    ("%v:_(s16) = COPY %x", ""),
    ("%v:_(s16) = COPY %u", "GINeverPoison"),
    ("%v:_(s16) = G_SHL %one, %x", "GINonZero GIKnownPowerOf2"),
    ("%v:_(s16) = G_SHL %two, %f", ""),
    ("%v:_(s16) = G_LSHR %sign, %x", "GINonZero GIKnownPowerOf2"),
    ("%v:_(s16) = G_OR %x, %two", "GINonZero"),
    ("%v:_(s16) = G_SHL %f, %three", DEFINED),
    ("%v:_(s16) = G_SHL %f, %far", ""),
    ("%v:_(s16) = G_ADD %f, %one", DEFINED),
    ("%v:_(s16) = nsw G_ADD %f, %one", ""),
    ("%v:_(s16) = exact G_LSHR %f, %three", "GINonNegative"),
    ("%v:_(s16) = G_ANYEXT %byte", "GINeverPoison"),
    ("%v:_(s16) = G_SEXT %byte", f"GISignBits {DEFINED}"),
    ("%v:_(s16) = G_ZEXT %byte", f"GINonNegative {DEFINED}"),
    ("%v:_(s16) = G_FPTOSI %f", ""),
    ("%v:_(s16) = G_FNEG %half", f"GINeverNaN {DEFINED}"),
    ("%v:_(s16) = G_UITOFP %byte", "GINeverNaN"),
    ("%v:_(s16) = nnan G_FADD %f, %half", "GINeverNaN"),
    ("%v:_(s16) = G_FADD %f, %half", DEFINED),
    ("%v:_(s16) = G_FMINNUM %half, %signalling", ""),
    ("%v:_(s16) = nnan G_FREEZE %signalling", ""),
    # The lanes of one vector differ in their known bits.
    (
        "%pair:_(<2 x s16>) = G_BUILD_VECTOR %one, %f\n"
        "%low:_(s16), %high:_(s16) = G_UNMERGE_VALUES %pair\n%v:_(s16) = G_OR %high, %low",
        "",
    ),
]


def random_value(rng):
    """Three random instructions, of which the last gives `%v`."""
    opcodes = [
        "ADD",
        "SUB",
        "MUL",
        "AND",
        "OR",
        "XOR",
        "SHL",
        "LSHR",
        "ASHR",
        "SMIN",
        "SMAX",
        "FADD",
        "FMINNUM",
        "FMAXIMUM",
    ]
    flags = {"ADD": "nuw ", "SHL": "nsw ", "ASHR": "exact ", "FADD": "nnan "}
    names, lines = ["x", "f", "f", "u", "one", "two", "sign", "half", "signalling"], []
    for result in "a", "b", "v":
        opcode = rng.choice(opcodes)
        flag = flags.get(opcode, "") * (rng.random() < 0.3)
        lines.append(
            f"%{result}:_(s16) = {flag}G_{opcode} %{rng.choice(names)}, %{rng.choice(names)}"
        )
        names += [result] * 3
    return "\n".join(lines)


@pytest.fixture(scope="module")
def matcher(each_lab):
    return each_lab.gicomb(RULES)


def ask(matcher, values):
    """Gives what the matcher makes of each question about each value."""
    asked = [(value, name) for value in values for name in ASKING]
    bodies = (f"{START}{value}\n{ASKING[name]}" for value, name in asked)
    text = "".join(function(body, f"f{n}") for n, body in enumerate(bodies))
    # Only the answer is returned, so that nothing else need be proved.
    text = re.sub(r"RET_ReallyLR .*", "RET_ReallyLR implicit %r", text)
    return dict(zip(asked, matcher.run(text).functions, strict=True))


def test_each_analysis_is_asked():
    analyses = {name for name, row in BUILTINS.items() if row.asks is Asks.VALUE}
    analyses |= {name for name, row in CONSTANT_OPERATORS.items() if row.reads is Reads.VALUE}
    assert analyses <= set(ASKING)


@pytest.mark.solver_bound
def test_what_is_known_is_found_and_nothing_false(matcher):
    rng = Random(matcher.lab.llvm.major)
    answers = ask(
        matcher, [*(value for value, _ in VALUES), *(random_value(rng) for _ in range(20))]
    )
    wanted = [(value, name) for value, names in VALUES for name in names.split()]
    assert [each for each in wanted if not answers[each].firings] == []
    verdicts = {key: verdict_on(rewrite) for key, rewrite in answers.items() if rewrite.firings}
    assert {key: verdict for key, verdict in verdicts.items() if verdict != "proved"} == {}
