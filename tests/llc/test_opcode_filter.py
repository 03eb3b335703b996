"""`canMatchOpcode`, with which a `Combiner` after LLVM 23 keeps instructions off its worklist.

No release has that method yet, so a base class here adds it. Every other test builds without it.
"""

import pytest

from tests.support.matchers import WARNINGS
from tests.support.mir import function

FILTERING_BASE = """
struct FilteringCombiner : Combiner {
  using Combiner::Combiner;
  virtual bool canMatchOpcode(unsigned Opcode) const = 0;

  bool combineMachineInstrs() {
    const TargetInstrInfo &Names = *MF.getSubtarget().getInstrInfo();
    for (unsigned Opcode = 0; Opcode < Names.getNumOpcodes(); ++Opcode)
      errs() << canMatchOpcode(Opcode) << " " << Names.getName(Opcode) << "\\n";
    return Combiner::combineMachineInstrs();
  }
};
#define Combiner FilteringCombiner
"""

RULES = """
def nested : GICombineRule<(defs root:$d),
  (match (G_ADD $s, $x, $y), (G_SUB $d, $s, $y)), (apply (GIReplaceReg $d, $x))>;
def either : GICombinePatFrag<(outs root:$d), (ins $x),
  [(pattern (G_UMIN $d, $x, $x)), (pattern (G_UMAX $d, $x, $x))]>;
def alternatives : GICombineRule<(defs root:$d), (match (either $d, $x)), (apply (COPY $d, $x))>;
def by_opcode : GICombineRule<(defs root:$r),
  (match (wip_match_opcode G_STORE, COPY):$r, [{ return false; }]), (apply [{ (void)${r}; }])>;
"""


def answers(lab, rules, compiler):
    """Gives the opcodes that the matcher lets through and those that it does not."""
    # Only clang's precompiled headers for these flags are shared with other tests.
    cache = compiler.is_clang
    built = lab.gicomb(rules, FILTERING_BASE, compiler=compiler, flags=WARNINGS, cache=cache)
    assert built.plugin.warnings == ""
    said = [
        line.split() for line in built.run(function("%r:_(s32) = G_ABS %a")).messages.splitlines()
    ]
    return [{name for answer, name in said if answer == wanted} for wanted in "10"]


@pytest.mark.parametrize("compiler", ["clang", "gcc"])
def test_it_lets_through_the_root_of_each_rule_and_nothing_else(lab, compiler, request):
    passed, _ = answers(lab, RULES, request.getfixturevalue(compiler))
    assert passed == {"G_SUB", "G_UMIN", "G_UMAX", "G_STORE", "COPY"}


def test_it_lets_everything_through_to_a_pass_with_its_own_try_combine_all(lab, clang):
    wrapped = 'def C : GICombiner<"CImpl", [nested]> { let CombineAllMethodName = "generated"; }'
    passed, stopped = answers(lab, RULES + wrapped, clang)
    assert "G_SHL" in passed
    assert not stopped
