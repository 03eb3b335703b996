"""Matchers with extended types. `cases/kinds.toml` has the cases that fit in a few lines."""

from pathlib import Path

import pytest

import gicomb
from gicomb import host
from tests.support.matchers import PREAMBLE, Lab
from tests.support.mir import instructions

CASES = Path(__file__).parent.parent / "cases/llvm23"
X86 = ["-mtriple=x86_64", "-stand-in-extended-llt=1"]
WIDE = """\
include "gicomb/Extensions.td"
def x87 : GICombineRule<(defs root:$d), (match (G_FNEG f64:$d, $x)),
  (apply (G_FPEXT f80:$w, $x), (G_FMUL $p, $w, GIFloat<"-1.0">), (G_FPTRUNC $d, $p))>;
def pair : GICombineRule<(defs root:$d), (match (G_FABS f64:$d, $x)),
  (apply (G_FPEXT ppcf128:$w, $x), (G_FCOPYSIGN $p, $w, (ppcf128 GIFloat<"2.0">)),
         (G_FPTRUNC $d, $p))>;
def on_quad : GICombineRule<(defs root:$d), (match (G_FCOPYSIGN f128:$d, $x, $y)),
  (apply (G_FABS $d, $x))>;
def on_pair : GICombineRule<(defs root:$d),
  (match (G_FCOPYSIGN ppcf128:$d, $x, GIFloat<"2.0">)),
  (apply (G_FMAXNUM $d, $x, GIFloat<"1.0">))>;
"""


@pytest.fixture
def lab23(llvm_release, tmp_path):
    return Lab(llvm_release(23), tmp_path)


def test_each_rule_keeps_to_its_kind(lab23):
    built = lab23.gicomb(CASES / "extended-types.td", extended_llt=True)
    done = {f.name: f for f in built.run(CASES / "extended-types.mir", X86).functions}
    assert {name: f.firings for name, f in done.items()} == {
        "bf_sqrt": (),
        "split": ("halves",),
        "bf_neg": ("negate",),
        "bf_one": ("by_one",),
        "bf_not_one": (),
    }
    assert done["split"].after.count(":_(i32)") == 6 and "s32" not in done["split"].after
    assert ":_(bf16) = G_FCONSTANT bfloat -1.0" in done["bf_neg"].after


def test_formats_that_mir_cannot_read(lab23):
    built = lab23.gicomb(PREAMBLE + WIDE, extended_llt=True)
    x87 = built.on("%r:_(f64) = G_FNEG %x(f64)")
    # LLVM prints the type of this format as a plain scalar.
    assert "(s80) = G_FCONSTANT x86_fp80 -1.0" in instructions(x87.after)[0]
    pair = built.on("%r:_(f64) = G_FABS %x(f64)")
    assert pair.firings == ("pair", "on_pair")
    assert "(ppcf128) = G_FCONSTANT ppc_fp128 1.0" in pair.after


def test_an_older_llvm_is_refused(lab):
    """A build that does not go through `try` gets the message from its C++ compiler."""
    rules = CASES / "extended-types.td"
    [matcher] = gicomb.compile(rules, llvm=lab.llvm.prefix, extended_llt=True).matchers
    with pytest.raises(host.HostError) as raised:
        lab.build(matcher._replace(extended_llt=False))
    assert "which need LLVM 23 or later" in raised.value.detail
