"""`gicomb try` at points of the real pipeline, with a plugin and with a pass of llc's own."""

import json
import re
from pathlib import Path

import pytest

from gicomb.cli.main import main
from tests.support.matchers import ALL_COMBINES, rule_file

RULES = """\
include "gicomb/Prelude.td"
def shift : GICombineRule<(defs root:$d), (match (G_MUL $d, $x, 2)), (apply (G_ADD $d, $x, $x))>;
def wide : GICombineRule<(defs root:$d), (match (G_XOR i32:$d, $x, $y)), (apply (G_OR $d, $x, $y))>;
def swap : GICombineRule<(defs root:$d), (match (G_SMAX $d, $x, $y)), (apply (G_SMAX $d, $y, $x))>;
def crash : GICombineRule<(defs root:$d), (combine (G_UMAX $d, $x, $y), [{ abort(); }])>;
def odd : GICombineRule<(defs root:$d), (match (G_SMIN $d, $x, $y)),
  (apply (G_SMULFIX $d, $x, $y, 1))>;
def RISCVPostLegalizerCombiner : GICombiner<"Impl", [shift, wide, swap, crash, odd]>;
"""
OWN = 'def RISCVPreLegalizerCombiner : GICombiner<"Impl", [{}]>;\n'
RISCV = "--triple=riscv64", "--pass=riscv-prelegalizer-combiner"


def define(name, body, type="i32"):
    return f"define {type} @{name}({type} %x, {type} %y) {{\n  {body}\n  ret {type} %r\n}}\n"


def call(name):
    return f"%r = call i32 @llvm.{name}.i32(i32 %x, i32 %y)"


TWICE, BYTES = define("twice", "%r = mul i32 %x, 2"), define("bytes", "%r = xor i8 %x, %y", "i8")


@pytest.fixture
def try_(llvm, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(text, *arguments, rules=RULES, llvm=llvm):
        Path("rules.td").write_text(rules)
        Path("input").write_text(text)
        base = ["try", "rules.td", "input", f"--llvm={llvm.prefix}", "--triple=aarch64"]
        return main([*base, *arguments]), *capsys.readouterr()

    return run


def fired(out):
    return {each["function"]: each["firings"] for each in json.loads(out)["functions"]}


def test_ir_meets_the_targets_combiner_first(try_, each_llvm):
    status, out, err = try_(TWICE, llvm=each_llvm)
    assert (status, out.splitlines()[-1]) == (0, "0 firings; 0 of 1 function changed")
    assert "aarch64-prelegalizer-combiner ran first" in err
    status, out, err = try_(TWICE, "--replace", "--format=json", llvm=each_llvm)
    assert (status, fired(out), err) == (0, {"twice": ["shift"]}, "")


def test_later_points(try_):
    _, out, _ = try_(BYTES, "--at=after-regbank")
    assert re.search(r"^\+.*:gpr\(s32\) = G_OR", out, re.M)
    assert fired(try_(MIR, "--format=json")[1]) == {}
    legal = "---\nname: f\nlegalized: true\nbody: |\n  bb.0:\n    RET_ReallyLR\n...\n"
    status, _, err = try_(legal, "--at=before-legalizer")
    assert (status, "is already past the point before-legalizer" in err) == (1, True)


MIR = """\
---
name: f
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $w0, $w1
    %a:_(s32) = COPY $w0
    %b:_(s32) = COPY $w1
    %x:_(s8) = G_TRUNC %a
    %y:_(s8) = G_TRUNC %b
    %t:_(s8) = G_XOR %x, %y
    %r:_(s32) = G_ANYEXT %t
    $w0 = COPY %r
    RET_ReallyLR implicit $w0
...
"""


@pytest.mark.parametrize("text", [BYTES, MIR], ids=["ir", "mir"])
def test_assembly(try_, text):
    status, out, _ = try_(text, "--at=after-legalizer", "--asm")
    changes = [" ".join(line.split()) for line in out.splitlines()[2:] if line[:1] in ("-", "+")]
    assert (status, changes) == (0, ["- eor w0, w0, w1", "+ orr w0, w0, w1"])
    assert out.endswith("1 of 1 function changed, 1 in the assembly\n")


def test_it_goes_on_after_failures(try_):
    falls_back = "%r = call i32 @llvm.smul.fix.i32(i32 %x, i32 %y, i32 1)"
    text = define("a", call("smax")) + define("b", call("umax")) + define("c", falls_back)
    text += define("d", "%r = xor i32 %x, %y")
    options = "--at=before-legalizer", "--format=json", "--asm", "-o", "out.mir"
    status, out, err = try_(text, *options)
    found = json.loads(out)
    assert (status, fired(out), Path("out.mir").exists()) == (1, {"d": ["wide"]}, False)
    failures = [(each["function"], each["code"]) for each in found["failures"]]
    assert failures == [("a", "endless-rewrite"), ("b", "llc-crash")]
    assert "orr" in found["functions"][0]["assembly_after"]
    assert "llc crashed in function 'b'" in err
    status, out, err = try_(text, "--at=after-legalizer")
    assert (status, out.splitlines()[-1]) == (0, "1 firing; 1 of 4 functions changed")
    assert "GlobalISel gave up on 1 function before the rules ran: c" in err


def test_assembly_of_fallbacks_and_unnamed_functions(try_):
    text = define("0", "%r = xor i32 %x, %y") + define("f", call("smin"))
    status, out, _ = try_(text, "--asm")
    assert (status, "+        orr" in out) == (1, True)
    assert "f: GlobalISel falls back to SelectionDAG after odd\n" in out


def test_assembly_goes_on_after_a_later_pass_fails(try_):
    """No selector for RISC-V knows this intrinsic of AArch64's."""
    late = "%t = mul i32 %x, 2\n  %r = call i32 @llvm.aarch64.crc32b(i32 %t, i32 %y)"
    text, rules = define("late", late) + TWICE, rule_file(OWN.format("all_combines"))
    status, out, _ = try_(text, *RISCV, "--asm", "--format=json", rules=rules)
    assert (status, fired(out)) == (1, {"twice": ["mul_to_shl"]})
    assert [each["function"] for each in json.loads(out)["failures"]] == ["late"]


def test_llvms_rules_stop_as_they_do_in_a_real_pass(try_):
    text = """define void @low(i32 %v, ptr %p) {
        %a = and i32 %v, 4
        %t = trunc i32 %a to i16
        store i16 %t, ptr %p
        ret void
    }"""
    rules = rule_file(ALL_COMBINES)
    assert try_(text, "--replace", rules=rules)[0] == 0
    status, _, err = try_(text, "--replace", "--worklist=fixed-point", rules=rules)
    assert (status, "[endless-rewrite]" in err) == (1, True)


def test_what_an_older_llvm_cannot_do(try_, llvm_release):
    for option, release in ("--worklist=single-pass", 20), ("--asm", 21):
        status, _, err = try_(BYTES, option, llvm=llvm_release(19))
        assert (status, f"needs LLVM {release} or later" in err) == (2, True)


def test_a_pass_of_llcs_own_needs_no_compiler(try_, monkeypatch):
    monkeypatch.setenv("CXX", "no-such-compiler")
    rules = rule_file(OWN.format("all_combines") + ALL_COMBINES)
    text = TWICE + define("none", "%r = or i64 %x, %y", "i64")
    text += define("two", "%t = mul i32 %x, 4\n  %r = add i32 %t, 0")
    status, out, err = try_(text, *RISCV, "--format=json", "--asm", "-o", "out.mir", rules=rules)
    expected = {"twice": ["mul_to_shl"], "two": ["mul_to_shl", "right_identity_zero"]}
    assert (status, err, fired(out)) == (0, "", expected)
    assert "slli" in json.loads(out)["functions"][0]["assembly_after"]
    again = Path("out.mir").read_text()
    assert fired(try_(again, *RISCV, "--format=json", rules=rules)[1]) == {}


def test_a_miscompile_of_llcs_own_pass_has_its_rule(try_):
    rules = rule_file(OWN.format("all_combines"))
    lines = ["%p:_(p0) = COPY $x10", "%n:_(s32) = G_PTRTOINT %p", "%r:_(p0) = G_INTTOPTR %n"]
    lines += ["%same:_(p0) = COPY %r", "$x10 = COPY %same", "PseudoRET implicit $x10"]
    wrong = "---\nname: f\nbody: |\n  bb.0:\n" + "".join(f"    {line}\n" for line in lines)
    status, out, _ = try_(wrong, *RISCV, "--verify", "-j1", "--format=json", rules=rules)
    [found] = json.loads(out)["functions"]
    assert (status, found["verdict"], found["suspects"]) == (1, "refuted", ["p2i_to_i2p"])


@pytest.mark.parametrize(
    ("listed", "said"),
    [
        ("copy_prop", "a rule beyond the file's 1 fired in"),
        ("form_bitfield_extract, all_combines", "cannot match"),
    ],
)
def test_an_llc_of_other_rules_is_refused(try_, listed, said):
    status, out, err = try_(TWICE, *RISCV, rules=rule_file(OWN.format(listed)))
    assert (status, out, said in err) == (2, "", True), err
    assert "was built from other rules" in err


def test_metadata_keeps_its_numbers_in_every_run_of_the_pass(try_):
    """The search for rules compares runs on different sets of functions."""
    loads = "%p = inttoptr i64 %y to ptr\n  %v = load i64, ptr %p, !range !{{i64 0, i64 {}}}\n  "
    text = define("a", loads.format(5) + "%r = add i64 %v, 0", "i64")
    text += define("b", loads.format(9) + "%r = mul i64 %v, 4", "i64")
    _, out, _ = try_(text, *RISCV, "--format=json", rules=rule_file(OWN.format("all_combines")))
    assert fired(out) == {"a": ["right_identity_zero"], "b": ["mul_to_shl"]}


def test_a_pass_of_another_target_is_refused(try_):
    status, _, err = try_(TWICE, RISCV[1], rules=rule_file(OWN.format("all_combines")))
    assert status == 1
    assert "llc does not run the pass 'riscv-prelegalizer-combiner' for 'aarch64'" in err


def test_a_build_tree(try_, llvm, tmp_path):
    """A build tree has no `.td` files and may have no llvm-config, but it names its source."""
    tree = tmp_path / "build"
    for part in "bin/llc", "include/llvm/Config":
        (tree / part).parent.mkdir(parents=True)
        (tree / part).symlink_to(llvm.prefix / part)
    (tree / "CMakeCache.txt").write_text(f"LLVM_SOURCE_DIR:STATIC={llvm.prefix}\n")
    rules = rule_file(OWN.format("all_combines"))
    status, out, _ = try_(TWICE, *RISCV, f"--llvm={tree}", "--format=json", rules=rules)
    assert (status, fired(out)) == (0, {"twice": ["mul_to_shl"]})
