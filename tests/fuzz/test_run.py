"""`gicomb verify --run`, through llc."""

import json
from pathlib import Path
from random import Random

import pytest

from gicomb.fuzz.batch import Crash
from gicomb.fuzz.blame import Blame
from gicomb.fuzz.generate import generate
from gicomb.fuzz.hints import Hints, read_hints
from gicomb.fuzz.opcodes import Vocabulary
from gicomb.fuzz.target_kinds import has_kinds
from gicomb.host import Llc, RuleFailure, Settings
from gicomb.matcher.lower import lower
from gicomb.mir.builder import Builder, standalone, use
from gicomb.mir.function import Instruction
from gicomb.mir.layout import DataLayout
from gicomb.mir.printer import print_body
from gicomb.mir.reader import read_module
from gicomb.rules.load import open_rules, read_combiners
from gicomb.source.files import SourceFile
from gicomb.target.llt import LLT
from gicomb.validate.environment import Environment, generic_instructions
from tests.support.matchers import ALL_COMBINES, rule_file
from tests.support.mir import AARCH64, portable_function

PLANTED = Path(__file__).with_name("planted.td")

SAMPLE = {
    "sub_constant": None,
    "count_of_zext": None,
    "narrow_load": None,
    "mask_twice": None,
    "swap_twice": "invalid-mir",
    "abs_of_abs": "llc-crash",
    "umax_constant_right": "endless-rewrite",
}
"""One of each sort, with how llc fails on it. The benchmark runs them all."""

TROUBLE = """\
include "gicomb/Prelude.td"
def hangs : GICombineRule<(defs root:$d), (combine (G_CTPOP $d, $x), [{
  for (volatile int Spin = 1; Spin;) {}
  return false;
}])>;
def never : GICombineRule<(defs root:$d), (combine (G_FSQRT $d, $x), [{ return false; }])>;
def sine : GICombineRule<(defs root:$d), (match (G_FSIN $d, $x)), (apply (G_FCOS $d, $x))>;
def C : GICombiner<"CImpl", [hangs, never, sine]>;
"""

FED = """\
include "gicomb/Prelude.td"
def feeds : GICombineRule<(defs root:$d), (match (G_BSWAP $d, $x)), (apply (G_CTPOP $d, $x))>;
def hangs : GICombineRule<(defs root:$d), (combine (G_ABS $d, (G_CTPOP $x)), [{
  for (volatile int Spin = 1; Spin;) {}
  return false;
}])>;
def C : GICombiner<"CImpl", [feeds, hangs]>;
"""

LICENCE = """\
include "gicomb/Prelude.td"
def licence : GICombineRule<(defs root:$d), (combine (G_FSUB $d, $x, $y):$mi, [{
  uint32_t Flags = ${mi}->getFlags();
  if (Flags & MachineInstr::FmNoNans)
    Flags |= MachineInstr::FmReassoc;
  B.buildFAdd(${d}, ${x}, B.buildFNeg(MRI.getType(${d}.getReg()), ${y}), Flags);
  ${mi}->eraseFromParent();
  return true;
}])>;
def C : GICombiner<"CImpl", [licence]>;
"""


def planted(run, *options):
    chosen = [f"--rule={name}" for name in SAMPLE]
    helpers = f"--helpers={PLANTED.with_suffix('.h')}"
    status, out = run(PLANTED, helpers, "--format=json", *chosen, *options)
    return status, {result["rule"]: result for result in json.loads(out)}


def test_planted_faults_are_found(run, tmp_path):
    status, results = planted(
        run, "--cxx-flag=-DPLANTED", "--firings=60", f"--write-inputs={tmp_path}"
    )
    assert status == 1
    for name, failure in SAMPLE.items():
        found = results[name]
        assert (found["verdict"], found["failure"]) == ("failed" if failure else "refuted", failure)
        assert (tmp_path / f"{name}.mir").read_text() == found["input"]
        assert found["input"].count(" = ") < 12


def test_the_same_rules_without_faults_are_tested(run):
    status, results = planted(run, "--firings=15")
    assert status == 0
    assert {result["verdict"] for result in results.values()} == {"tested"}
    assert min(result["checked"] for result in results.values()) >= 10


def test_llvms_pointer_round_trip_is_one_fault(run, tmp_path):
    path = tmp_path / "rules.td"
    path.write_text(rule_file('def C : GICombiner<"CImpl", [i2p_to_p2i]>;'))
    status, out = run(path, "--firings=100", "-j1")
    assert (status, out.splitlines()[0]) == (1, "refuted     i2p_to_p2i: it miscompiles")
    assert out.count("it miscompiles") == 1


def test_a_hang_and_rules_that_cannot_be_tested(run, tmp_path):
    (tmp_path / "rules.td").write_text(TROUBLE)
    status, out = run(tmp_path / "rules.td", "--firings=2", "--llc-timeout=3", "--format=json")
    assert status == 1
    assert [(result["verdict"], result["failure"]) for result in json.loads(out)] == [
        ("failed", "llc-timeout"),
        ("unfired", None),
        ("unsupported", None),
    ]


def test_a_hang_is_not_laid_to_the_rule_that_fed_it(lab):
    path = lab.file("rules.td", FED)
    book = open_rules(path, llvm=lab.llvm.prefix)
    [combiner] = read_combiners(book, ["C"])
    llc = Llc(lab.gicomb(path).plugin, AARCH64, Settings(timeout=2))
    text = portable_function("%a:_(s32) = G_BSWAP %x; %d:_(s32) = G_ABS %a")
    module = read_module(SourceFile("input.mir", text))
    crash = Crash(module.functions[0], llc.run(llc.read(module), [0]))
    blame = Blame(combiner.rules, llc, Environment(triple="aarch64"))
    assert blame.rule(crash, "feeds") == "hangs"


def test_a_flag_that_is_made_up_now_and_then(run, tmp_path):
    (tmp_path / "rules.td").write_text(LICENCE)
    _, out = run(tmp_path / "rules.td", "--firings=30", "--format=json")
    [result] = json.loads(out)
    assert result["checked"] > result["undecided"]
    assert (result["verdict"], "adds 'reassoc'" in result["reason"]) == ("unsupported", True)


@pytest.mark.parametrize("options", ["--firings=0", "--inherit-flags", "--write-mir=x"])
def test_usage(run, options):
    assert run(PLANTED, options) == (2, "")


def test_inputs_for_each_of_llvms_rules_are_valid_and_repeatable(each_lab):
    llvm = each_lab.llvm
    llc = Llc(each_lab.gicomb(TROUBLE).plugin, [], Settings())
    extended_llt = has_kinds(llc, "aarch64")
    assert extended_llt == (llvm.major >= 23)
    path = each_lab.file("all.td", rule_file(ALL_COMBINES))
    book = open_rules(path, llvm=llvm.prefix, extended_llt=extended_llt)
    [combiner] = read_combiners(book, None)
    vocabulary = Vocabulary(generic_instructions(book.target), DataLayout(), llvm.major)
    vocabulary = vocabulary._replace(extended_llt=extended_llt)
    random, functions = Random(llvm.major), []
    for rule in combiner.rules:
        candidate = random.choice(lower(rule))
        if made := generate(rule.name, candidate, vocabulary, Hints(), random, {}):
            again = generate(rule.name, candidate, vocabulary, Hints(), Random(0), made.choices)
            assert print_body(again.function) == print_body(made.function)
            functions.append(made.function)
    assert len(functions) > 0.95 * len(combiner.rules)
    assert len(llc.read(standalone(functions, "aarch64")).functions) == len(functions)
    numbers = (t for each in functions for t in each.types.values() if t.address_space is None)
    kinds = {str(type.kind) for type in numbers}
    assert kinds == ({"i", "f16", "bf16", "f32", "f64"} if extended_llt else {"s"})


def test_hints_follow_calls_into_the_helpers():
    helpers = "bool inner(int) { return G_ROTL == 0x1f; }\nbool unused() { return G_MUL; }"
    code = ["return mi_match(R, m_GSExtInReg(X)) && inner(7);"]
    known = ["G_ROTL", "G_MUL", "G_SEXT", "G_SEXT_INREG", "G_XOR"]
    assert read_hints("fold_xor", code, helpers, known) == Hints(
        ("G_XOR", "G_SEXT_INREG", "G_ROTL"), (7, 31)
    )


def test_a_crash_with_no_frame_is_blamed_by_the_opcode_that_was_tried(lab):
    built = lab.gicomb(TROUBLE)
    [combiner] = read_combiners(open_rules(lab.file("trouble.td", TROUBLE)), None)
    made = Builder(DataLayout().pointer())
    for opcode in "G_CTPOP", "G_FSQRT", "G_FSIN":
        made.add(Instruction((made.result(LLT(32)),), opcode, (use(made.input(LLT(32))),)))
    tried = "%2:_(s32) = nnan G_FSQRT %1:_"
    failure = RuleFailure(0, "f", "llc crashed", "llc-crash", instruction=tried)
    blame = Blame(combiner.rules, Llc(built.plugin, [], Settings()), Environment())
    assert blame.rule(Crash(made.finish("f", []), failure), "sine") == "never"


def test_inputs_pass_the_checks_that_need_no_luck(lab):
    """An input has the float that is written in hex, and the tied types."""
    rules = """\
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
class R<dag m> : GICombineRule<(defs root:$d), m, (apply (G_IMPLICIT_DEF $d))>;
def hex : R<(match (G_FMUL $d, $x, GIFloat<"0x1.8p1">))>;
def hex_immediate : R<(match (G_FCONSTANT $d, GIFloat<"-0x1p-2">))>;
def tied : R<(match (G_TRUNC $t, $x), (G_ZEXT GITypeOf<"$x">:$d, $t))>;
def C : GICombiner<"CImpl", [hex, hex_immediate, tied]>;
"""
    book = open_rules(lab.file("exact.td", rules))
    [combiner] = read_combiners(book, None)
    vocabulary = Vocabulary(generic_instructions(book.target), DataLayout(), lab.llvm.major)
    llc = Llc(lab.gicomb(rules).plugin, [], Settings())
    for rule in combiner.rules:
        [candidate], seeds = lower(rule), range(20)
        made = [generate(f"f{n}", candidate, vocabulary, Hints(), Random(n), {}) for n in seeds]
        rewrites = llc.run(llc.read(standalone([each.function for each in made], "aarch64")), seeds)
        assert [rule.name in each.firings for each in rewrites] == [True] * 20, rule.name
