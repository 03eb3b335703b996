"""What `gicomb try` does about LLVM 23's extended types, and its way of printing floats."""

from pathlib import Path

import pytest

from gicomb.cli.main import main
from gicomb.host.not_finite import with_readable_floats

RULES = """\
include "gicomb/Prelude.td"
def half_only : GICombineRule<(defs root:$d),
  (match (G_FNEG f16:$n, $x), (G_FNEG $d, $n)), (apply (GIReplaceReg $d, $x))>;
def C : GICombiner<"CImpl", [half_only]>;
"""

NEGATED_TWICE = """\
define void @in_{0}(ptr %p) {{
  %x = load {0}, ptr %p
  %n = fneg {0} %x
  %d = fneg {0} %n
  store {0} %d, ptr %p
  ret void
}}
"""

NOT_FINITE = {
    "half +inf": "half 0xH7C00",
    "half -qnan": "half 0xHFE00",
    "bfloat +snan(0x1)": "bfloat 0xR7F81",
    "float +nan(0x1)": "float 0x7FF8000020000000",
    "double -inf": "double 0xFFF0000000000000",
    "x86_fp80 +inf": "x86_fp80 0xK7FFF8000000000000000",
    "fp128 +qnan": "fp128 0xL00000000000000007FFF800000000000",
    "ppc_fp128 -inf": "ppc_fp128 0xMFFF00000000000000000000000000000",
}


@pytest.fixture
def try_(llvm_release, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("rules.td").write_text(RULES)
    Path("in.ll").write_text("".join(map(NEGATED_TWICE.format, ["half", "bfloat"])))

    def run(release, *arguments):
        prefix = str(llvm_release(release).prefix)
        status = main(["try", "rules.td", "--llvm", prefix, "--replace", *arguments])
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize("triple", ["aarch64", "x86_64", "riscv64"])
def test_extended_types_are_on_whether_or_not_the_target_asks_for_them(try_, triple):
    status, out, err = try_(23, "in.ll", "--triple", triple, "--extended-llt")
    assert (status, err) == (0, "")
    assert "--- in_half (before)" in out
    assert out.endswith("1 firing; 1 of 2 functions changed\n")


def test_without_the_option_the_target_decides_and_the_rules_ignore_kinds(try_):
    _, out, _ = try_(23, "in.ll", "--triple", "aarch64")
    assert "(bf16) = G_FNEG" in out
    assert out.endswith("2 firings; 2 of 2 functions changed\n")
    Path("half.ll").write_text(NEGATED_TWICE.format("half"))
    assert "(s16) = G_FNEG" in try_(23, "half.ll", "--triple", "riscv64")[1]


def test_an_older_llvm_is_refused(try_):
    status, out, err = try_(22, "in.ll", "--extended-llt")
    assert (status, out) == (2, "")
    assert "extended types needs LLVM 23 or later" in err


def test_infinities_and_nans_can_be_read_and_so_can_the_output(try_):
    stores = "".join(f"  store {constant}, ptr %p\n" for constant in NOT_FINITE.values())
    Path("in.ll").write_text(f"define void @f(ptr %p) {{\n{stores}  ret void\n}}\n")
    status, _, err = try_(23, "in.ll", "--triple", "x86_64", "-o", "out.mir")
    assert (status, err) == (0, "")
    lines = Path("out.mir").read_text().splitlines()
    constants = [line.partition(" = G_FCONSTANT ")[2] for line in lines]
    assert [*filter(None, constants)] == [*NOT_FINITE.values()]


@pytest.mark.parametrize(("printed", "readable"), NOT_FINITE.items())
def test_a_constant_is_respelt(printed, readable):
    assert with_readable_floats(f"G_FCONSTANT {printed}\n") == f"G_FCONSTANT {readable}\n"


@pytest.mark.parametrize(
    "text", ['@s = constant [10 x i8] c"float +inf"', "half +nan(0xFFFF)", "half +nan(0xZ)"]
)
def test_a_string_or_a_malformed_constant_is_left_alone(text):
    assert with_readable_floats(text) == text
