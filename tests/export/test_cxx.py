"""The C++ of `gicomb export --to tablegen` reads well, and runs as gicomb's matcher does.

To renew the golden file: `gicomb export golden/cxx.td --to tablegen -o golden/cxx.stock.td`.
"""

import re
from itertools import product
from pathlib import Path
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

import gicomb
from gicomb.diff.rule_sets import rule_set
from gicomb.export.cxx import layout, text
from gicomb.export.cxx.statements import Printer, Require, Variable
from gicomb.rules.load import open_in_project
from tests.export.exported import export_set, is_same, stock_matcher
from tests.llc.test_folding import constant, type_of
from tests.support.differential import describe
from tests.support.mir import AARCH64, function
from tests.support.stock_cxx import STRICT

GOLDEN = Path(__file__).parent / "golden/cxx.td"

BODIES = {
    "scalar_constant": "%r:_(T) = G_UREM %x(T), %c",
    "literal_and_use": "%n:_(T) = G_XOR %x(T), %c\nUSE\n%r:_(T) = G_ABS %n",
    "splat_amount": "%r:_(T) = G_ROTL %x(T), %c",
    "each_lane": "%k:_(T) = G_AND %x(T), %d\n%n:_(T) = G_OR %k, %c\n%r:_(T) = G_XOR %n, %x",
    "flags_kept": "%n:_(T) = G_FNEG %x(T)\n%r:_(T) = nnan nsz arcp G_FSUB %x, %n",
    "reusing": "%n:_(T) = nuw G_MUL %x(T), %c\n%r:_(T) = nsw G_MUL %n, %d",
    "own_predicate": "%n:_(T) = G_AND %x(T), %c\n%r:_(T) = G_UMIN %x, %n",
}
"""Code for each rule, on the constants `%c` and `%d`."""
OTHER_USES = ("", "%other:_(T) = G_FREEZE %n", "DBG_VALUE %n, $noreg")
SUBREGISTER = """\
%k:gpr64(s64) = G_CONSTANT i64 4294967296
%part:gpr32 = COPY %k.sub_32
%low:_(s32) = COPY %part
%c:_(s64) = G_ZEXT %low
%r:_(s64) = G_UREM %x(s64), %c"""
"""The divisor is 0, but LLVM's search through casts takes it for a power of two."""


def test_the_text():
    assert (
        gicomb.export_rules(GOLDEN, "tablegen").text == GOLDEN.with_suffix(".stock.td").read_text()
    )


def inputs(rng):
    for body, bits, lanes, _ in product(BODIES.values(), (1, 7, 32, 64, 128), (1, 2), range(9)):
        numbers = [0, 1, 2, 4, bits - 1, bits, -1, -1, -1, -8, rng.getrandbits(bits)]
        drawn = ([rng.choice(numbers) % (1 << bits) for _ in range(lanes)] for _ in "cd")
        c, d = (each if rng.random() < 0.4 else each[:1] * lanes for each in drawn)
        code = body.replace("USE", rng.choice(OTHER_USES)).replace(
            "(T)", f"({type_of(bits, lanes)})"
        )
        if rng.random() < 0.2:
            code = f"%h:_({type_of(bits, lanes)}) = COPY %c\n{code.replace('%c', '%h')}"
        yield constant("c", bits, c) + constant("d", bits, d) + code, rng.random() < 0.3
    one = "%k:_(s32) = G_FCONSTANT float 1.0\n%c:_(s32) = {}\n%r:_(s32) = G_FREEZE %c"
    for code in SUBREGISTER, one.format("COPY %k"), one.format("G_ASSERT_ZEXT %k, 8"):
        yield code, False


def test_the_export_runs_as_gicomb_does(each_lab, tmp_path):
    lab, release = each_lab, each_lab.llvm.major
    rules = rule_set(open_in_project(GOLDEN, llvm=lab.llvm.prefix), None)
    matcher, origins = stock_matcher(lab.llvm, export_set(rules, release, tmp_path / "stock.td"))
    built = lab.build(rules.matcher()), lab.build(matcher, flags=STRICT)
    mir = "".join(
        function(body, f"f{n}").replace("body:", "legalized: true\n" * is_late + "body:")
        for n, (body, is_late) in enumerate(inputs(Random(release)))
    )
    program, fired = built[0].read(mir, [*AARCH64, "-disable-gisel-legality-check"]), set()
    for ours, theirs in zip(*(each.run(program).functions for each in built), strict=True):
        is_alike = ours.firings == tuple(origins[name] for name in theirs.firings)
        assert is_alike and is_same(ours, theirs), describe(ours.name, ours, theirs)
        fired.update(ours.firings)
    assert fired == {*BODIES, "frozen_float"}


def test_a_variable_is_dropped_inlined_or_kept_by_how_often_it_is_read():
    statements = [
        Variable("Register", "Unread", "${a}.getReg()", True),
        Variable("LLT", "UnreadTy", "MRI.getType(Unread)", True),
        Variable("Register", "Once", "${Once}.getReg()", True),
        Variable("LLT", "Twice", "MRI.getType(Once)", True),
        Variable("KnownBits", "Fixed", "known()", False),
        Require("Twice.isScalar()"),
        Require("Fixed.Once != f(Twice)"),
    ]
    assert Printer(statements).lines == [
        "LLT Twice = MRI.getType(${Once}.getReg());",
        "KnownBits Fixed = known();",
        "if (!Twice.isScalar() || Fixed.Once == f(Twice))",
        "  return false;",
    ]


def test_a_test_that_always_fails_leaves_no_variable_unread():
    statements = [Variable("bool", "Found", "f()", False), Require("Found"), Require("false")]
    assert "if (!Found)" in Printer(statements).lines


class Number(int):
    def ult(self, other):
        return self < other

    def uge(self, other):
        return self >= other


def evaluated(code, *numbers):
    """Evaluates C++ as Python."""
    python = re.sub(r"!(?!=)", "1 - ", code).replace("&&", "and").replace("||", "or")
    return bool(
        eval(python, {"true": True, "false": False, **dict(zip("ABC", numbers, strict=True))})
    )


ATOMS = ("A == B", "B < C", "A + 1 >= C", "A.ult(C)", "B.uge(A)", "true", "false")
FORMULAS = st.recursive(
    st.sampled_from(ATOMS),
    lambda inner: st.tuples(
        st.sampled_from(("all", "any", "not")), st.lists(inner, min_size=1, max_size=3)
    ),
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(FORMULAS, st.integers(0, 40))
def test_joining_negating_and_wrapping_keep_the_meaning(formula, indent):
    def written(part):
        if isinstance(part, str):
            return part
        joined = (text.any_of if part[0] == "any" else text.all_of)(map(written, part[1]))
        return text.negated(joined) if part[0] == "not" else joined

    def holds(part, numbers):
        if isinstance(part, str):
            return evaluated(part, *numbers)
        joined = (any if part[0] == "any" else all)(holds(each, numbers) for each in part[1])
        return joined != (part[0] == "not")

    code = written(formula)
    for numbers in product(map(Number, range(2)), repeat=3):
        assert evaluated(code, *numbers) == holds(formula, numbers)
    lines = layout.wrapped(f"if ({code})", indent)
    assert "".join("".join(lines).split()) == "".join(f"if ({code})".split())
    assert max(map(len, lines)) <= layout.COLUMNS
