"""Each of gicomb's own rules in `gicomb_combines` is proved, at a few narrow widths.

`gicomb verify` with no `--widths` proves them at all its types, but takes minutes.
"""

import re
from pathlib import Path

import pytest

import gicomb
from tests.support.matchers import GICOMB_COMBINES

pytestmark = pytest.mark.solver_bound

FILES = Path(gicomb.include_dir(), "gicomb/Combines").glob("*.td")
RULES = {
    file.stem: names
    for file in sorted(FILES)
    if (names := re.findall(r"^def (?!GC|gc_)(\w+)", file.read_text(), re.M))
}

# A width of 3 is no power of two, and 16 is that of the narrowest float.
NARROW = (1, 3, 16)
# A rule that matches at none of the given widths would be tried at far more.
WIDER = {
    (16, 32): {
        "float_widened_and_back",
        *(name for name in RULES["Fusion"] if "widened" in name),
    },
    (8, 33): {"truncated_before_shifting_down"},
}


@pytest.fixture
def unproved(llvm, tmp_path):
    (root := tmp_path / "root.td").write_text(GICOMB_COMBINES)

    def verify(names, widths):
        options = {"widths": widths, "jobs": 1, "timeout": 60, "llvm": llvm.prefix}
        results = gicomb.verify_rules(root, sorted(names), **options)
        assert {result.rule for result in results} == set(names)
        return {r.rule: (r.verdict, r.reason) for r in results if r.verdict != "proved"}

    return verify


@pytest.mark.parametrize("file", RULES)
def test_each_rule_is_proved(unproved, file):
    assert unproved(set(RULES[file]).difference(*WIDER.values()), NARROW) == {}


@pytest.mark.parametrize("widths", WIDER, ids=str)
def test_each_rule_that_needs_wider_types_is_proved(unproved, widths):
    assert unproved(WIDER[widths], widths) == {}


def test_the_rules_with_two_unknown_amounts_are_proved_at_128_bits(unproved):
    """As circuits, these take a solver minutes."""
    names = "shift_amounts_added", "signed_shift_amounts_added", "field_masked_and_shifted"
    assert unproved(names, [128]) == {}
