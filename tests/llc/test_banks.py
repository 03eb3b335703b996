"""After banks are selected, what a rule builds is valid, and the target can select it."""

import re
import subprocess

import pytest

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
    flags, cases = TARGETS[target]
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
