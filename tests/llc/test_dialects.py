"""C++ that is written tightly, or for LLVM 18, works as it does in llvm-tblgen's matcher."""

import pytest

from gicomb import host
from tests.support.matchers import Lab
from tests.support.mir import function

REPLACE = "Helper.replaceSingleDefInstWithOperand(*${mi}, 1);"

TIGHT = """
def state : GICombineRule<(defs root:$d), (match (G_MUL $d, $x, $y),
  [{ for (MachineInstr *I:State.MIs) if (I->getFlags()) return false; return true; }]),
  (apply (GIReplaceReg $d, $x))>;
def nested : GICombineRule<(defs root:$d), (match (G_SEXT_INREG $t, $x, $n), (G_ABS $d, $t),
  [{ for (auto &MO:MI.operands()) (void)MO; return 16>${n}.getImm(); }]),
  (apply (GIReplaceReg $d, $x))>;
"""

LLVM_18 = f"""
def number : GIDefMatchData<"unsigned">;
def sets : GICombinePatFrag<(outs), (ins $n), [(pattern "${{n}} = 1; return true;")]>;
def root_by_name : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, $y):$mi, "return MI.getNumOperands() == 3;"), (apply "{REPLACE}")>;
def two_types : GICombineRule<(defs root:$d),
  (match (G_SUB $d, $x, $y):$mi, "if (!${{x}}.isReg()) return false; return ${{mi}};"),
  (apply "{REPLACE}")>;
def bare_return : GICombineRule<(defs root:$d), (match (G_MUL $d, $x, $y):$mi),
  (apply "auto One = [] {{ return 1; }}; One(); {REPLACE} return;")>;
def data_and_patterns : GICombineRule<(defs root:$d, number:$n),
  (match (G_AND $d, $x, $y), "${{n}} = 1; return ${{n}};"), (apply (G_SMIN $d, $x, $y))>;
def data_in_fragment : GICombineRule<(defs root:$d, number:$n),
  (match (G_OR $d, $x, $y):$mi, (sets $n)),
  (apply "Helper.replaceSingleDefInstWithOperand(*${{mi}}, ${{n}});")>;
def mixed : GICombineRule<(defs root:$d), (match (G_XOR $d, $x, $y)),
  (apply (G_SMAX $d, $x, $y):$new, "${{new}}.setMIFlag(MachineInstr::NoSWrap);")>;
"""


def agreed_firings(lab, rules, bodies):
    mir = "".join(function(body, f"f{n}") for n, body in enumerate(bodies))
    ours, theirs = (build(rules).run(mir).functions for build in (lab.gicomb, lab.table))
    assert [f.after for f in ours] == [f.after for f in theirs]
    return [f.firings for f in ours]


def test_names_next_to_punctuation(lab):
    bodies = [
        "%r:_(s32) = nsw G_MUL %a, %b",
        "%r:_(s32) = G_MUL %a, %b",
        "%t:_(s32) = G_SEXT_INREG %a, 8\n%r:_(s32) = G_ABS %t",
    ]
    assert agreed_firings(lab, TIGHT, bodies) == [(), ("state",), ("nested",)]


def test_llvm_18(llvm_release, tmp_path):
    bodies = [f"%r:_(s32) = G_{opcode} %a, %b" for opcode in ("ADD", "SUB", "MUL", "AND", "OR")]
    lab = Lab(llvm_release(18), tmp_path)
    assert all(agreed_firings(lab, LLVM_18, bodies))
    assert "nsw G_SMAX" in lab.gicomb(LLVM_18).on("%r:_(s32) = G_XOR %a, %b").after


def test_a_bad_type_of_match_data_is_reported_in_the_rules(lab):
    rules = """def data : GIDefMatchData<"Regster">;
        def r : GICombineRule<(defs root:$d, data:$m), (match (G_ABS $d, $x)), (apply "")>;"""
    with pytest.raises(host.BuildError) as raised:
        lab.gicomb(rules)
    assert "rules.td:5:28: error" in raised.value.detail


def test_the_intrinsics_of_a_target_need_no_helper(lab):
    rules = """def r : GICombineRule<(defs root:$d),
        (match (int_aarch64_crc32b $d, $x, 0)), (apply (GIReplaceReg $d, $x))>;"""
    body = """%k:_(s32) = G_CONSTANT i32 0
        %r:_(s32) = G_INTRINSIC intrinsic(@llvm.aarch64.crc32b), %a, %k"""
    assert lab.gicomb(rules).on(body).firings == ("r",)
