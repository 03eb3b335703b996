"""`gicomb try --verify`, through llc."""

from pathlib import Path

import pytest

from gicomb.cli.main import main

RULES = """\
include "gicomb/Prelude.td"
def right : GICombineRule<(defs root:$d), (match (G_UMIN $d, $x, $x)), (apply (COPY $d, $x))>;
def wrong : GICombineRule<(defs root:$d), (combine (G_SDIV $d, $x, 4):$mi, [{
  B.buildAShr(${d}, ${x}, B.buildConstant(MRI.getType(${d}.getReg()), 2));
  ${mi}->eraseFromParent();
  return true;
}])>;
def narrow : GICombineRule<(defs root:$d),
  (match (G_INTTOPTR $p, $x), (G_PTRTOINT $d, $p),
         [{ return MRI.getType(${d}.getReg()) == MRI.getType(${x}.getReg()); }]),
  (apply [{ Helper.replaceSingleDefInstWithReg(*${d}.getParent(), ${x}.getReg()); }])>;
def C : GICombiner<"CImpl", [right, wrong, narrow]>;
"""

LLVM_RULES = """\
include "llvm/Target/Target.td"
include "llvm/Target/GlobalISel/Combine.td"
def I : InstrInfo;
def T : Target { let InstructionSet = I; }
def C : GICombiner<"CImpl", [i2p_to_p2i, AMinusBPlusBMinusC]>;
"""

PROGRAM = """\
declare i32 @next(i32)

define i32 @good(ptr %p) {
  %a = load i32, ptr %p
  %b = call i32 @llvm.umin.i32(i32 %a, i32 %a)
  %c = call i32 @next(i32 %b)
  ret i32 %c
}

define i32 @unchanged(i32 %x) {
  ret i32 %x
}

define void @bad(ptr %p, i32 %n) {
entry:
  %start = call i32 @llvm.umin.i32(i32 %n, i32 %n)
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %j, %latch ]
  %odd = trunc i32 %i to i1
  br i1 %odd, label %arm, label %latch
arm:
  %q = sdiv i32 %i, 4
  store i32 %q, ptr %p
  br label %latch
latch:
  %j = call i32 @next(i32 %i)
  %more = icmp ne i32 %j, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}
"""

CANONICAL = """\
include "gicomb/Prelude.td"
def drop : GICombineRule<(defs root:$d),
  (match (G_FCANONICALIZE $d, $x, (MIFlags FmNoNans))), (apply (GIReplaceReg $d, $x))>;
def C : GICombiner<"CImpl", [drop]>;
"""

ROUND_TRIP = """\
define i64 @f(i64 %x) {
  %p = inttoptr i64 %x to ptr
  %r = ptrtoint ptr %p to i64
  ret i64 %r
}
"""


@pytest.fixture
def try_(llvm, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    Path("rules.td").write_text(RULES)

    def run(name, text, *options):
        if text:
            Path(name).write_text(text)
        options = *options, *["--replace"] * name.endswith(".ll")
        status = main(["try", "rules.td", name, "--llvm", str(llvm.prefix), *options])
        return status, capfd.readouterr().out

    return run


def test_blame_place_and_reduced_input(try_):
    status, out = try_("in.ll", PROGRAM, "--triple=aarch64", "--verify", "--write-inputs=found")
    lines = out.splitlines()
    assert status == 1
    assert lines[:7] == [
        "proved      good",
        "    bb.0: right",
        "refuted     bad: rule 'wrong' is wrong, in bb.2 (loop at bb.1, then of bb.1)",
        "    bb.0: right",
        "    loop at bb.1",
        "      then of bb.1",
        "        bb.2: wrong",
    ]
    assert lines[-1] == "2 changed functions: 1 proved, 1 refuted, 0 unsupported, 0 timeout"
    assert "unsigned" in out

    reduced = Path("found/bad.mir").read_text()
    assert [word for word in reduced.split() if word.startswith("G_")] == [
        *("G_STACKSAVE", "G_VAARG", "G_CONSTANT", "G_SDIV")
    ]
    status, out = try_("found/bad.mir", None, "--verify")
    assert (status, out.split("'")[1]) == (1, "wrong")


@pytest.mark.parametrize(("triple", "verdict"), [("riscv64", "proved"), ("riscv32", "refuted")])
def test_pointer_widths_come_from_the_target(try_, triple, verdict):
    status, out = try_("in.ll", ROUND_TRIP, f"--triple={triple}", "--verify")
    assert (status, out.split()[0]) == (verdict == "refuted", verdict)


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("pointer-round-trip.ll", "refuted     wide: rule 'i2p_to_p2i' is wrong, in bb.0"),
        ("flag-kept.ll", "proved      chain"),
    ],
)
def test_llvm_s_own_rules(try_, name, verdict):
    Path("rules.td").write_text(LLVM_RULES)
    program = Path(__file__).parents[1] / "cases/miscompiles" / name
    _, out = try_(str(program), None, "--triple=aarch64", "--verify")
    assert out.splitlines()[0] == verdict


@pytest.mark.parametrize(
    "options",
    ["--write-inputs=x", "--verify --why=right", "--verify --query-timeout=0", "--verify -j0"],
)
def test_usage(try_, options):
    assert try_("in.ll", ROUND_TRIP, *options.split()) == (2, "")


def test_each_function_has_its_own_denormal_mode(try_):
    Path("rules.td").write_text(CANONICAL)
    body = "{\n  %r = call nnan float @llvm.canonicalize.f32(float %x)\n  ret float %r\n}\n"
    modes = {"f": "ieee", '"g h"': "preserve-sign,preserve-sign", "i": "dynamic"}
    program = "".join(
        f'define float @{name}(float %x) "denormal-fp-math"="{mode}" {body}'
        for name, mode in modes.items()
    )
    _, out = try_("in.ll", program, "--triple=aarch64", "--verify", "-j1")
    verdicts = [line.split()[0] for line in out.splitlines() if line[0].isalpha()]
    assert verdicts == ["proved", "refuted", "unsupported"]
