"""What the reader gives reaches the matcher: whole rule files, with llvm-tblgen's results."""

from pathlib import Path

import gicomb

CASES = Path(__file__).parent / "rules"


def compiled(name, llvm):
    (matcher,) = gicomb.compile(CASES / name, include_dirs=[llvm.include_dir]).matchers
    return matcher.text


def test_an_instance_is_evaluated_as_of_its_first_use(llvm):
    text = compiled("anonymous-time.td", llvm)
    assert "seen_early_0();" in text and "seen_late_0();" in text


def test_a_name_keeps_its_prefix_where_folding_drops_name(llvm):
    assert '"add_plain"' in compiled("multiclass-name.td", llvm)
