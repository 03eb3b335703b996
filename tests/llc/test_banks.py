"""After banks are selected, what a rule builds is valid, and the target can select it."""

import re
import subprocess

import pytest

from tests.support.matchers import Lab
from tests.support.mir import instructions

RULES = """
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
def times_nine : GICombineRule<(defs root:$d),
  (match (G_MUL $d, $x, 9)),
  (apply (G_ADD $d, (G_SHL $x, (GITypeOf<"$x"> 3)), $x))>;
def and_not : GICombineRule<(defs root:$d),
  (match (G_SUB $d, (G_OR $a, $b), $b)),
  (apply (G_AND $t, $a, (G_XOR $b, -1)), (GIReplaceReg $d, $t))>;
def halve : GICombineRule<(defs root:$d),
  (match (G_FDIV $d, $x, GIFloat<"2.0">)),
  (apply (G_FMUL $d, $x, GIFloat<"0.5">))>, GIOnlyIfLegal;
def flip_sign : GICombineRule<(defs root:$d),
  (match (G_FNEG i32:$d, $x)),
  (apply (G_XOR $d, $x, -2147483648))>, GIOnlyIfLegal;
def nothing_left : GICombineRule<(defs root:$d),
  (match (G_FSUB $d, $x, $x, (MIFlags FmNoNans, FmNoInfs))),
  (apply (G_CONSTANT $d, 0))>;
def by_select : GICombineRule<(defs root:$d),
  (match (G_UMIN $d, $a, $b)),
  (apply (G_SELECT $d, (G_ICMP GIIntPred<"ult">, $a, $b), $a, $b))>, GIOnlyIfLegal;
def C : GICombiner<"CImpl", [by_select, times_nine, and_not, halve, flip_sign, nothing_left]>;
"""

BODIES = {
    "by_select": "%r = call T @llvm.umin(T %a, T %b)",
    "times_nine": "%r = mul T %a, 9",
    "and_not": "%o = or T %a, %b\n%r = sub T %o, %b",
    "halve": "%r = fdiv T %a, 2.0",
    "flip_sign": "%n = fneg T %a\n%r = fadd T %n, %b",
    "nothing_left": "%n = fsub nnan ninf T %a, %a\n%r = fmul T %n, %b",
}
FLOATS = [("flip_sign", "float"), ("nothing_left", "float")]
TARGETS = {
    "aarch64": (
        ["-mtriple=aarch64"],
        [
            *(("times_nine", t) for t in ("i32", "i64", "<4 x i32>")),
            *(("and_not", t) for t in ("i32", "i64", "<8 x i16>", "<2 x i64>")),
            *(("halve", t) for t in ("float", "double")),
            *FLOATS,
        ],
    ),
    "riscv64": (
        ["-mtriple=riscv64", "-mattr=+m,+d"],
        [("times_nine", "i64"), ("and_not", "i64"), ("halve", "double")],
    ),
    "riscv32": (["-mtriple=riscv32", "-mattr=+m,+f"], [("times_nine", "i32"), *FLOATS]),
    "amdgcn": (
        ["-mtriple=amdgcn", "-mcpu=gfx900"],
        [("by_select", "i32"), ("times_nine", "i32"), ("and_not", "i32"), *FLOATS],
    ),
}


@pytest.fixture(scope="module")
def matcher(lab):
    return lab.gicomb(RULES)


def llc(lab, text, *flags):
    command = [
        lab.llvm.llc,
        "-global-isel",
        "-global-isel-abort=1",
        "-verify-machineinstrs",
        *flags,
    ]
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr + text
    return done.stdout


def function(number, rule, type_, passing=""):
    body = BODIES[rule].replace("T", type_)
    if type_.startswith("<"):
        body = body.replace(", 9", f", splat ({type_.split()[-1][:-1]} 9)")
    arguments = f"{type_} {passing} %a, {type_} {passing} %b"
    return f"define {type_} @f{number}({arguments}) {{\n{body}\nret {type_} %r\n}}\n"


@pytest.mark.parametrize(
    ("target", "passing"), [*((name, "") for name in TARGETS), ("amdgcn", "inreg")]
)
def test_new_code_is_selected(lab, matcher, target, passing):
    """On AMDGPU, `inreg` makes an argument uniform, which puts it in another bank."""
    check_selected(lab, matcher, *TARGETS[target], passing)


def test_new_code_with_kinds_is_selected(llvm_release, tmp_path):
    lab = Lab(llvm_release(23), tmp_path)
    matcher = lab.gicomb(RULES, extended_llt=True)
    for flags, cases in TARGETS["aarch64"], TARGETS["amdgcn"]:
        check_selected(lab, matcher, flags, [each for each in cases if each not in FLOATS])


def check_selected(lab, matcher, flags, cases, passing=""):
    source = "".join(function(n, *case, passing) for n, case in enumerate(cases))
    text = llc(lab, source, *flags, "-O0", "-stop-after=irtranslator")
    text = llc(lab, text, *flags, "-x=mir", "-run-pass=legalizer,regbankselect")
    outcome = matcher.run(text, flags)
    assert [f.firings for f in outcome.functions] == [(rule,) for rule, _ in cases]
    selected = llc(lab, outcome.text, *flags, "-x=mir", "-run-pass=instruction-select")
    assert not re.search(r"\bG_[A-Z]", selected)


def banked(*lines, properties="legalized: true\nregBankSelected: true"):
    body = "".join(f"    {line}\n" for line in lines)
    return f"---\nname: f\n{properties}\nbody: |\n  bb.0:\n{body}...\n"


def test_a_wide_operation_is_split_as_the_target_wants(lab):
    flags = TARGETS["amdgcn"][0]
    rules = lab.gicomb(
        "def r : GICombineRule<(defs root:$d), (match (G_SHL i64:$d, $a, 0)),"
        " (apply (G_OR $t, $a, $a), (G_AND $d, $t, -1))>;"
    )
    text = banked(
        "%a:vgpr(s64) = COPY $vgpr0_vgpr1",
        "%k:vgpr(s32) = G_CONSTANT i32 0",
        "%d:vgpr(s64) = G_SHL %a, %k",
        "$vgpr0_vgpr1 = COPY %d",
    )
    outcome = rules.run(text, flags)
    assert re.findall(r"vgpr\((\w+)\) = G_(?:AND|OR)", outcome.text) == ["s32"] * 4
    llc(lab, outcome.text, *flags, "-x=mir", "-run-pass=instruction-select")


@pytest.fixture(scope="module")
def reshaped(lab):
    return lab.gicomb(
        """
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
def extends : GICombineRule<(defs root:$d),
  (match (G_SELECT i32:$d, i1:$c, 1, 0)), (apply (G_ZEXT $d, $c))>;
def subtracts : GICombineRule<(defs root:$d),
  (match (G_ADD i32:$d, $x, (G_SELECT i1:$c, -1, 0))), (apply (G_ADD $d, $x, (G_SEXT $c)))>;
def in_place : GICombineRule<(defs root:$d),
  (match (COPY i32:$d, (G_CONSTANT 7))), (apply (G_CONSTANT $d, 7))>;
def swaps : GICombineRule<(defs root:$d),
  (match (G_ICMP $d, GIIntPred<"ugt">, $a, $b)), (apply (G_ICMP $d, GIIntPred<"ult">, $b, $a))>;
def inverts : GICombineRule<(defs root:$d),
  (match (G_SELECT $d, (G_XOR $c, 1), $a, $b)), (apply (G_SELECT $d, $c, $b, $a))>;
def sign : GICombineRule<(defs root:$d),
  (match (G_TRUNC i1:$d, (G_LSHR i32:$x, 31))), (apply (G_ICMP $d, GIIntPred<"slt">, $x, 0))>;
def same_bit : GICombineRule<(defs root:$d),
  (match (G_TRUNC i1:$d, (G_SELECT i1:$c, 3, 2))), (apply (COPY $d, $c))>;
def never_less : GICombineRule<(defs root:$d),
  (match (G_TRUNC i1:$d, (G_SHL $x, 1))), (apply (G_CONSTANT $d, 0))>;
def narrows : GICombineRule<(defs root:$d),
  (match (G_TRUNC $d, GIConstant:$c)), (apply (G_CONSTANT $d, (GIAdd $c, 0)))>;
"""
    )


def constants(bank, *values):
    return [f"%k{n}:{bank}(s32) = G_CONSTANT i32 {value}" for n, value in enumerate(values)]


DIVERGENT = ["%a:vgpr(s32) = COPY $vgpr0", "%c:vcc(s1) = G_ICMP intpred(eq), %a, %a"]
UNIFORM = ["%a:sgpr(s32) = COPY $sgpr0", "%b:sgpr(s32) = COPY $sgpr1"]
RESHAPED = {
    # The target turns the new code back into what the rule matched.
    "extends": [*DIVERGENT, *constants("vgpr", 1, 0), "%d:vgpr(s32) = G_SELECT %c, %k0, %k1"],
    "subtracts": [
        *DIVERGENT,
        *constants("vgpr", -1, 0),
        "%t:vgpr(s32) = G_SELECT %c, %k0, %k1",
        "%d:vgpr(s32) = G_ADD %a, %t",
    ],
    "never_less": [
        *UNIFORM,
        *constants("sgpr", 1),
        "%t:sgpr(s32) = G_SHL %a, %k0",
        "%u:sgpr(s1) = G_TRUNC %t",
        "%d:sgpr(s32) = G_ZEXT %u",
    ],
    # The target has already widened the condition.
    "swaps": [*UNIFORM, "%d:sgpr(s32) = G_ICMP intpred(ugt), %a, %b"],
    "inverts": [
        *UNIFORM,
        *constants("sgpr", 1),
        "%c:sgpr(s32) = G_ICMP intpred(eq), %a, %b",
        "%n:sgpr(s32) = G_XOR %c, %k0",
        "%d:sgpr(s32) = G_SELECT %n, %a, %b",
    ],
    # The new result is a lane mask, and the old one was not.
    "sign": [
        *DIVERGENT,
        *constants("vgpr", 31),
        "%t:vgpr(s32) = G_LSHR %a, %k0",
        "%u:vgpr(s1) = G_TRUNC %t",
        "%d:vgpr(s32) = G_ZEXT %u",
    ],
    "same_bit": [
        *DIVERGENT,
        *constants("vgpr", 3, 2),
        "%t:vgpr(s32) = G_SELECT %c, %k0, %k1",
        "%u:vgpr(s1) = G_TRUNC %t",
        "%d:vgpr(s32) = G_ZEXT %u",
    ],
}


@pytest.mark.parametrize("rule", RESHAPED)
def test_code_that_the_target_reshapes_is_built_once_and_compiles(lab, reshaped, rule):
    flags = TARGETS["amdgcn"][0]
    text = banked(
        "liveins: $vgpr0, $sgpr0, $sgpr1",
        *RESHAPED[rule],
        "$vgpr0 = COPY %d",
        "S_ENDPGM 0, implicit $vgpr0",
        properties="legalized: true\nregBankSelected: true\ntracksRegLiveness: true",
    )
    outcome = reshaped.run(text, flags)
    assert outcome.functions[0].firings == (rule,)
    llc(lab, outcome.text, *flags, "-x=mir", "-start-before=instruction-select")


def test_a_copy_between_banks_is_not_folded_for_ever(reshaped):
    text = banked(*constants("gpr", 7), "%d:fpr(s32) = COPY %k0", "RET_ReallyLR implicit %d")
    assert reshaped.run(text).functions[0].firings == ("in_place",)


@pytest.fixture(scope="module")
def others(each_lab):
    return each_lab.gicomb(
        """
def hinted : GICombineRule<(defs root:$d),
  (match (G_AND $d, $x, 255)), (apply (G_ASSERT_ZEXT $d, $x, 8))>;
def replaced : GICombineRule<(defs root:$d),
  (match (G_SUB $d, $x, 1)), (apply (G_ADD $t, $x, -1), (GIReplaceReg $d, $t))>;
def illegal : GICombineRule<(defs root:$d),
  (match (G_MUL $d, $x, $x)), (apply (G_ZEXT i128:$t, $x), (G_MUL $u, $t, $t), (G_TRUNC $d, $u))>;
"""
    )


def test_a_hint_keeps_the_class_of_its_operand(others):
    rewrite = others.on("%k:_(s32) = G_CONSTANT i32 255\n%r:gpr32(s32) = G_AND %a, %k")
    assert [re.sub(r"%\d+", "%t", line) for line in instructions(rewrite.after)] == [
        "%t:_(s32) = G_ASSERT_ZEXT %a, 8",
        "%r:gpr32(s32) = COPY %t",
    ]


def test_a_replacement_gets_the_class_that_its_users_need(others):
    rewrite = others.on(
        "%k:_(s32) = G_CONSTANT i32 1\n%d:gpr32(s32) = G_SUB %a, %k\n%r:gpr32 = CLZWr %d"
    )
    assert re.search(r":gpr32\(s32\) = G_ADD", rewrite.after)


def test_an_illegal_instruction_gets_the_bank_of_its_operands(others):
    text = banked("%a:fpr(s32) = COPY $s0", "%d:fpr(s32) = G_MUL %a, %a", "$s0 = COPY %d")
    flags = ["-mtriple=aarch64", "-disable-gisel-legality-check"]
    (rewrite,) = others.run(text, flags, stop_after=1).functions
    assert re.findall(r":(\w+)\(s128\) =", rewrite.after) == ["fpr", "fpr"]
