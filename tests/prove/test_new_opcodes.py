"""Rules on the opcodes of LLVM 23 get their verdicts, on its files and on the prelude."""

import re
from pathlib import Path

import gicomb

CASE = Path(__file__).parents[1] / "cases/llvm23/new-opcodes.td"
VERDICTS = {
    "relax": "refuted",
    "tighten": "proved",
    "carryless_one": "proved",
    "signs_of_not": "proved",
}
MORE = """
def exchanged : GICombineRule<(defs root:$d),
  (match (G_CLMUL $d, $x, $y)), (apply (G_CLMUL $d, $y, $x))>;
def with_carries : GICombineRule<(defs root:$d),
  (match (G_CLMUL $d, $x, $y)), (apply (G_MUL $d, $x, $y))>;
def signs_as_zeros : GICombineRule<(defs root:$d),
  (match (G_CTLS $d, $x)), (apply (G_CTLZ $d, $x))>;
"""


def verdicts(path, **options):
    return {result.rule: result.verdict for result in gicomb.verify_rules(path, **options)}


def test_on_the_prelude(tmp_path):
    rules = re.sub(r"^include .*", "", CASE.read_text(), flags=re.M)
    (tmp_path / "rules.td").write_text(f'include "gicomb/Prelude.td"\n{rules}{MORE}')
    more = {"exchanged": "proved", "with_carries": "refuted", "signs_as_zeros": "refuted"}
    assert verdicts(tmp_path / "rules.td", widths=[1, 3, 8, 32]) == VERDICTS | more


def test_on_the_files_of_llvm_23(llvm_release):
    assert verdicts(CASE, llvm=llvm_release(23).prefix) == VERDICTS
