"""The simulator answers only what it knows, and a witness names what it assumes."""

from itertools import product

import pytest

from gicomb.lint.analyse import analyse
from gicomb.project.finder import ContextFinder
from gicomb.rules.builtin_rows import RegisterFacts
from gicomb.rules.builtins import BUILTINS
from gicomb.rules.operands import ComparePredicate
from gicomb.simulate.example import as_mir, assumptions
from gicomb.simulate.holds import matches
from gicomb.simulate.sketch import sketch
from gicomb.simulate.unknowns import Undecided
from gicomb.simulate.variants import examples
from gicomb.simulate.witness import close
from gicomb.target.flags import INT_PREDICATES
from tests.lint.conftest import HEADER

SHAPE = "(G_SUB $d, (G_ABS $x):$a, GISplat:$c)"
HOOK, YES, NO = "(GIIsLegal G_ADD, $d)", "(GIEq $c, 5)", "(GIEq $c, 6)"


@pytest.fixture
def lowered(write):
    def lowered(*matches):
        rules = "".join(
            f"def r{n} : GICombineRule<(defs root:$d), (match {m}), (apply (G_IMPLICIT_DEF $d))>;"
            for n, m in enumerate(matches)
        )
        path = write("r.td", HEADER + rules)
        analysis = analyse([path], ContextFinder().find(path))
        assert [d for d in analysis.diagnostics if d.severity == "error"] == []
        return [analysis.candidates(analysis.rule(record))[0] for record in analysis.defined]

    return lowered


@pytest.mark.parametrize(
    ("test", "truth"),
    [
        (HOOK, None),
        (f"(not {HOOK})", None),
        (f"(GIAnyOf {HOOK}, {YES})", True),
        (f"(GIAnyOf {HOOK}, {NO})", None),
        (f"(not (GIAnyOf {HOOK}, {YES}))", False),
        (f"(not (GIAllOf {HOOK}, {NO}))", True),
        (f"(not (GIAllOf {HOOK}, {YES}))", None),
        ("(not (GINonZero $x))", True),
        ("(not (GINonZero $a))", None),
        ("(GIEq (GIKnownOnes $c), 5)", True),
        ("(GIEq (GIKnownZeros $x), 0)", True),
        ("(GIEq (GIKnownZeros $a), 0)", None),
        ("(GIUgt (GISignBits $x), 1)", False),
        ('(GIAlways GIIntPred<"ule">, $c, $c)', True),
        ("(GIEq GITrue, 1)", None),
        ("(GIEq (GIWidthOf (GIShiftType $x)), 32)", None),
    ],
)
def test_three_truth_values(lowered, test, truth):
    plain, tested = lowered(f"{SHAPE}, {YES}", f"{SHAPE}, {test}")
    close(graph := sketch(plain))
    if truth is None:
        with pytest.raises(Undecided):
            matches(tested, graph, graph.root)
    else:
        assert matches(tested, graph, graph.root) is truth


@pytest.mark.parametrize(
    ("match", "assumed"),
    [
        (f"{SHAPE}, (GIHasOneUse $a), (GIHasOneUse $d)", []),
        (f"{SHAPE}, (not {HOOK})", ["(GIIsLegal G_ADD, s32) does not hold"]),
        (f"{SHAPE}, (not (GIHasOneUse $a))", ["%v1 has 1 other use"]),
        (f"{SHAPE}, (GINeverPoison $x)", ["(GINeverPoison %v2) holds"]),
        (f"{SHAPE}, (GINonNegative $x)", ["the known bits of %v2 pass the conditions on them"]),
        ("(G_UADDO $d, $o, $x, $y), (GIUnused $o)", ["%v1 has 0 other uses"]),
        ("(G_LOAD $d, $p), (GIUgt (GIAccessBits $d), 8)", ["(GIAccessBits the G_LOAD) is 16"]),
    ],
)
def test_a_witness_names_its_assumptions(lowered, match, assumed):
    [candidate] = lowered(match)
    close(graph := sketch(examples(candidate)[0]))
    as_mir(graph, names := {})
    assert matches(candidate, graph, graph.root)
    assert assumptions(graph, names) == assumed


@pytest.mark.parametrize("name", INT_PREDICATES)
def test_known_bits_decide_a_comparison_that_all_their_numbers_pass(name):
    def passes(a, b):
        a, b = (n - 2 * (n & 4) if name[0] == "s" else n for n in (a, b))
        return getattr(a, f"__{name[-2:]}__")(b)

    known = [RegisterFacts(3, 0, z, o) for z, o in product(range(8), repeat=2) if not z & o]
    allowed = {k: [n for n in range(8) if not n & k.zeros and n & k.ones == k.ones] for k in known}
    for a, b in product(known, repeat=2):
        always = all(passes(*pair) for pair in product(allowed[a], allowed[b]))
        assert BUILTINS["GIAlways"].holds(64, ComparePredicate(False, name), a, b) == always
