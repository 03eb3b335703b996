"""A rule on the prelude works with each release, under either name of a renamed opcode."""

import json

import pytest

from gicomb.cli.main import main
from gicomb.target.releases import name_in
from tests.support.matchers import WARNINGS, Lab, rule_file
from tests.support.mir import instructions

PRELUDE = 'include "gicomb/Prelude.td"\n'
RENAMED = """
def old_name : GICombineRule<(defs root:$d),
  (match (G_BITREVERSE $r, $x), (G_CTLZ_ZERO_UNDEF $d, $r)), (apply (G_CTTZ_ZERO_POISON $d, $x))>;
def new_name : GICombineRule<(defs root:$d),
  (match (G_FREEZE $r, $x), (G_CTLZ_ZERO_POISON $d, $r)), (apply (G_CTLZ $d, $r))>;
"""
NEW = """
def by_one : GICombineRule<(defs root:$d), (match (G_CLMUL $d, $x, 1)), (apply (G_FREEZE $d, $x))>;
def signs : GICombineRule<(defs root:$d),
  (match (G_XOR $n, $x, -1), (G_CTLS $d, $n)), (apply (G_CTLS $d, $x))>;
def wrong_signs : GICombineRule<(defs root:$d),
  (match (G_ABS $n, $x), (G_CTLS $d, $n)), (apply (G_CTLS $d, $x))>;
"""
LOADS = """
def fold : GICombineRule<(defs root:$d),
  (match (G_LOAD $v, $p), (G_FPEXT $d, $v)), (apply (G_FPEXTLOAD $d, $p))>;
def same_size : GICombineRule<(defs root:$d),
  (match (G_LOAD $v, $p), (G_FREEZE $d, $v)), (apply (G_FPEXTLOAD $d, $p))>;
"""


@pytest.fixture(scope="module")
def lab_23(llvm_release, tmp_path_factory):
    return Lab(llvm_release(23), tmp_path_factory.mktemp("lab"))


def test_both_names_are_one_opcode(each_lab):
    leading, trailing = (name_in(each_lab.llvm.major, f"G_CT{end}Z_ZERO_UNDEF") for end in "LT")
    rules = each_lab.gicomb(PRELUDE + RENAMED, flags=WARNINGS)
    reversed_bits = rules.on(f"%t:_(s32) = G_BITREVERSE %a\n%r:_(s32) = {leading} %t")
    assert instructions(reversed_bits.after) == [f"%r:_(s32) = {trailing} %a"]
    assert rules.on(f"%t:_(s32) = G_FREEZE %a\n%r:_(s32) = {leading} %t").firings == ("new_name",)


def test_generated_inputs_run_in_llvm_23(lab_23, capsys):
    path = lab_23.file("rules.td", rule_file(PRELUDE + RENAMED + NEW))
    options = ["--run", "--firings=20", "-j1", "--format=json", f"--llvm={lab_23.llvm.prefix}"]
    assert main(["verify", str(path), *options]) == 1
    verdicts = {each["rule"]: each["verdict"] for each in json.loads(capsys.readouterr().out)}
    right = dict.fromkeys(("old_name", "new_name", "by_one", "signs"), "tested")
    assert verdicts == right | {"wrong_signs": "refuted"}


def test_a_converting_load_is_built_only_from_a_narrower_access(lab_23):
    rules = lab_23.gicomb(PRELUDE + LOADS)
    load = "%q:_(p0) = G_IMPLICIT_DEF\n%t:_(s32) = G_LOAD %q :: (load (s32))\n"
    assert rules.on(load + "%r:_(s64) = G_FPEXT %t").firings == ("fold",)
    assert rules.on(load + "%r:_(s32) = G_FREEZE %t").firings == ()
