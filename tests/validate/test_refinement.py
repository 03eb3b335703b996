"""Verdicts on pairs of functions, with no llc."""

import re
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from gicomb.mir.reader import read_body
from gicomb.validate.bisection import Checked
from gicomb.validate.environment import Environment
from gicomb.validate.refinement import check_refinement
from gicomb.validate.report import function_text
from tests.validate import tiny

ENVIRONMENT = Environment(triple="aarch64", pure=frozenset({"G_MYSTERY", "G_DIVW"}), seconds=2)
CASES = Path(__file__).with_name("cases.diff").read_text().split("\n= ")[1:]


def functions(before, after):
    text = "\n".join(before + after)
    defined = set(re.findall(r"%(\w+):_", text))
    inputs = {}
    for name, type in re.findall(r"%(?!bb\.|stack\.)(\w+)(?:\(([^)]*)\))?", text):
        if name not in defined:
            inputs[name] = inputs.get(name) or type
    start = ["bb.0:", *(f"%{n}:_({t or 's8'}) = COPY $in_{n}" for n, t in inputs.items())]
    return [read_body("\n".join(start + side), ENVIRONMENT.layout, {}) for side in (before, after)]


def decide(before, after, seconds=ENVIRONMENT.seconds):
    return check_refinement(*functions(before, after), ENVIRONMENT._replace(seconds=seconds))


@pytest.mark.parametrize(
    "case", CASES, ids=lambda case: re.match(r"\w+: ([^|\n]*)", case)[1].strip()
)
@pytest.mark.solver_bound
def test_case(case):
    title, *lines = case.strip().splitlines()
    sides = ([line[2:] for line in lines if line[0] != other] for other in "+-")
    # A refutation gets time to spare, so that a slow machine finds it too.
    result = decide(*sides, 10 if title.startswith("refuted") else 2)
    assert result.verdict == title.partition(":")[0], result
    assert title.partition(" | ")[2] in function_text(Checked("f", result))


@pytest.mark.parametrize(
    ("old", "new", "is_suspect"),
    [
        ("G_ADD %x, %y", "G_MYSTERY %y", True),
        ("G_ADD %x, %y", "TARGET_ADD %x, %y", True),
        ("G_MYSTERY %x, %y", "G_MYSTERY %y, %x", False),
    ],
)
def test_an_opcode_with_no_model_is_suspect_where_it_is_built(old, new, is_suspect):
    sides = (["%m:_(s8) = G_MYSTERY %x", f"%r:_(s8) = {each}", "RET %r, %m"] for each in (old, new))
    result = decide(*sides)
    assert (result.verdict, result.is_suspect) == ("unsupported", is_suspect)


@pytest.mark.parametrize(("mode", "verdict"), [("ieee", "proved"), ("preservesign", "unsupported")])
def test_a_product_may_flush_denormals_as_canonicalizing_does(mode, verdict):
    codes = "G_FCANONICALIZE %x(s16)", "G_FMUL %x(s16), %one"
    sides = (
        ["%one:_(s16) = G_FCONSTANT half 1.0", f"%r:_(s16) = nnan {c}", "RET %r"] for c in codes
    )
    environment = ENVIRONMENT._replace(denormal_modes=frozenset({mode}), seconds=20)
    assert check_refinement(*functions(*sides), environment).verdict == verdict


@pytest.mark.parametrize(
    ("attribute", "modes"),
    [
        ("denormal_fpenv(preservesign)", {"preservesign"}),
        ("denormal_fpenv(float: positivezero)", {"ieee", "positivezero"}),
        ("denormal_fpenv(preservesign|ieee, float: ieee|dynamic)", {"preservesign", "dynamic"}),
        ('"denormal-fp-math"="positive-zero,ieee"', {"positivezero"}),
    ],
)
def test_denormal_modes_in_the_spelling_of_each_release(attribute, modes):
    environment = ENVIRONMENT._replace(float_settings={"f": attribute})
    assert environment.of_function("f").denormal_modes == modes


@pytest.mark.solver_bound
def test_against_exhaustive_evaluation():
    """Random functions with branches, freezes and poison, each beside a variant of itself."""
    random, seen = Random(7), Counter()
    for _ in range(200):
        before = tiny.function(random)
        after = tiny.variant(before, random)
        verdict = decide(tiny.lines(before), tiny.lines(after)).verdict
        expected = "proved" if tiny.refines(after, before) else "refuted"
        assert verdict in (expected, "unsupported"), "\n".join(
            [*tiny.lines(before), "", *tiny.lines(after)]
        )
        seen[verdict] += 1
    assert min(seen["proved"], seen["refuted"]) > 50
    assert seen["unsupported"] < 4


def test_a_long_function_takes_only_small_queries():
    """No solver could compare these two chains of products whole."""

    def chain(swap):
        lines = ["%v0:_(s64) = COPY $x0"]
        for n in range(300):
            operands = [f"%v{n}", "%k(s64)"][:: -1 if swap and n % 10 == 0 else 1]
            lines.append(f"%v{n + 1}:_(s64) = G_{('MUL', 'XOR')[n % 2]} {', '.join(operands)}")
        return [*lines, "RET %v300"]

    assert decide(chain(False), chain(True)).verdict == "proved"
