"""Exported C++ has every builtin, and means by it what gicomb does.

The rules, the inputs and the right answers are those that test gicomb's own matcher.
"""

import re
from random import Random

import pytest

from gicomb.export.cxx import folds, tables
from gicomb.rules.builtin_rows import Reads
from gicomb.rules.builtins import CONSTANT_OPERATORS, FOLDED_OPCODES, TYPE_OPERATORS
from tests.llc import test_analyses as analyses
from tests.llc import test_folding as folding
from tests.llc import test_hooks as hooks
from tests.rules import test_builtins as builtins
from tests.support.installs import NEWEST
from tests.support.matchers import Lab
from tests.support.mir import function
from tests.support.stock_cxx import STRICT, build_in_cxx

lowered = builtins.lowered

FORMS = {
    Reads.VALUES: tables.ON_NUMBERS | tables.SHIFTS | tables.ON_APINTS,
    Reads.OWN_WIDTH: tables.COUNTS,
    Reads.NAMED_VALUE: tables.EXTENSIONS,
    Reads.KNOWN_BITS: tables.OF_KNOWN_BITS,
    Reads.ACCESS: tables.OF_ACCESS,
    Reads.TARGET: tables.TRUTHS,
    Reads.VALUE: ["GISignBits"],
    Reads.LANE: ["GIIndex"],
    Reads.NAMED_WIDTH: ["GIWidthOf"],
    Reads.NAMED_TYPE: ["GILanesOf", "GISizeOf"],
}
"""The operators that have C++. `numbers.py` writes those that are in no table."""


@pytest.mark.parametrize("reads", Reads)
def test_each_operator_has_cxx(reads):
    assert set(FORMS[reads]) == {n for n, row in CONSTANT_OPERATORS.items() if row.reads is reads}


def test_each_condition_type_operator_and_fold_has_cxx():
    assert sorted([*tables.CONDITIONS, *tables.COMPARISONS]) == sorted(builtins.CONDITIONS)
    assert set(tables.TYPE_OPERATORS) == set(TYPE_OPERATORS)
    assert sorted([*folds.ON_INTEGERS, *folds.ON_FLOATS, "G_UNMERGE_VALUES"]) == sorted(
        FOLDED_OPCODES
    )


@pytest.fixture(scope="module")
def exported(lab):
    """The three sets of rules have no root opcode in common, and so share one matcher."""
    rules = builtins.rules_for_llc() + hooks.rules() + analyses.RULES
    text = builtins.HEADER + re.sub(r'include ".*"\n', "", rules)
    return build_in_cxx(lab, text, flags=STRICT)


def test_conditions_and_operators_agree_with_python(exported, lowered):
    assert builtins.disagreements(exported, lowered) == []


def test_the_target_is_asked_the_same(exported):
    assert hooks.wrong_examples(exported) == []


@pytest.mark.parametrize("release", [20, 21, NEWEST])
def test_the_analyses_give_the_same_answers(release, llvm_release, request, tmp_path):
    """The known bits of LLVM 20 and 21 are wrong for one of the values."""
    lab = Lab(llvm_release(release), tmp_path)
    is_shared = release == NEWEST
    exported = (
        request.getfixturevalue("exported") if is_shared else build_in_cxx(lab, analyses.RULES)
    )
    rng = Random(0)
    values = [*dict(analyses.VALUES), *(analyses.random_value(rng) for _ in range(40))]
    ours, theirs = (
        {asked for asked, rewrite in analyses.ask(matcher, values).items() if rewrite.firings}
        for matcher in (lab.gicomb(analyses.RULES), exported)
    )
    assert theirs == ours and {name for _, name in ours} == set(analyses.ASKING)


def test_folds_are_those_of_exact_arithmetic(lab):
    text = "".join(function(case.body, f"f{n}") for n, case in enumerate(folding.CASES))
    rewrites = build_in_cxx(lab, folding.rules(""), flags=STRICT).run(text).functions
    found = [folding.results(each.after) if each.firings else None for each in rewrites]
    pairs = zip(folding.CASES, found, strict=True)
    assert [(*case[1:], got) for case, got in pairs if got != case.wanted] == []
