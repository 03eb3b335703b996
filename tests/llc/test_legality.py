"""`GIOnlyIfLegal` asks the target's real legalizer."""

import pytest

from tests.support.mir import function

HEADER = 'include "gicomb/Prelude.td"\ninclude "gicomb/Extensions.td"\n'


@pytest.mark.parametrize(
    ("legalized", "type_", "fires"),
    [(False, "s8", True), (True, "s8", False), (True, "s32", True), (True, "<2 x s32>", True)],
)
def test_only_if_legal(only_if_legal, legalized, type_, fires):
    """AArch64 cannot subtract bytes. llc holds a legalized function only to its legal types."""
    text = function(f"%r:_({type_}) = G_ASSERT_ZEXT %x({type_}), 4")
    text = text.replace("body:", f"legalized: {str(legalized).lower()}\nbody:")
    rewrite = only_if_legal.run(text, ["-mtriple=aarch64", "-disable-gisel-legality-check"])
    assert rewrite.functions[0].firings == ("r",) * fires


@pytest.mark.parametrize(("type_", "fires"), [("s64", True), ("s16", False)])
def test_a_constant_that_the_target_handles_itself(only_if_legal, type_, fires):
    """On 64-bit RISC-V no integer constant is plainly legal."""
    lines = ["%w:_(s64) = COPY $x10", f"%x:_({type_}) = {'COPY' if fires else 'G_TRUNC'} %w"]
    lines += [f"%r:_({type_}) = G_ASSERT_ZEXT %x, 4", "PseudoRET implicit %r"]
    text = "---\nname: f\nlegalized: true\nbody: |\n  bb.0:\n    " + "\n    ".join(lines)
    rewrite = only_if_legal.run(text, ["-mtriple=riscv64", "-disable-gisel-legality-check"])
    assert rewrite.functions[0].firings == ("r",) * fires


@pytest.fixture(scope="module")
def only_if_legal(each_lab):
    return each_lab.gicomb(
        HEADER + "def r : GICombineRule<(defs root:$d), (match (G_ASSERT_ZEXT $d, $x, 4)),"
        " (apply (G_SUB $d, $x, 0))>, GIOnlyIfLegal;"
    )
