"""What the reader gives reaches the matcher: whole rule files, with llvm-tblgen's results."""

import re
from pathlib import Path

import pytest

import gicomb

CASES = Path(__file__).parent / "rules"


def compiled(name, llvm=None):
    include_dirs = [llvm.include_dir] if llvm else []
    (matcher,) = gicomb.compile(CASES / name, include_dirs=include_dirs).matchers
    return matcher.text


def test_an_instance_is_evaluated_as_of_its_first_use(llvm):
    text = compiled("anonymous-time.td", llvm)
    assert "seen_early_0();" in text and "seen_late_0();" in text


def test_a_name_keeps_its_prefix_where_folding_drops_name(llvm):
    assert '"add_plain"' in compiled("multiclass-name.td", llvm)


def dumped(name):
    return gicomb.dump(CASES / name, "rules")


@pytest.mark.parametrize(
    ("name", "rules"), [("let-append.td", ["first", "second"]), ("sort.td", ["alpha", "beta"])]
)
def test_the_order_of_rules_in_a_computed_list(name, rules):
    assert re.findall(r"rule \d+: (\w+)", dumped(name)) == rules


def test_an_appended_predicate_is_tested_too():
    text = compiled("let-append-outer.td")
    assert "Subtarget->hasA()" in text and "Subtarget->hasB()" in text


def test_a_switch_chooses_an_operand():
    assert "(G_MUL $d, $x, 1)" in dumped("switch.td")
