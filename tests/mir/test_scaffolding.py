"""The instructions that give a made-up function its inputs and keep its values alive."""

import subprocess

from gicomb.mir.builder import OUTPUT, Builder, consume, standalone
from gicomb.mir.printer import print_module
from gicomb.target.llt import LLT


def test_llc_accepts_them_and_a_combiner_keeps_them(each_llvm):
    builder = Builder(LLT(64, address_space=0))
    shown, returned = builder.input(LLT(3), "%shown"), builder.input(LLT(32, 3), "%returned")
    builder.add(consume(OUTPUT, [shown]))
    text = print_module(standalone([builder.finish("f", [returned])], "aarch64"))
    flags = [
        "-x=mir",
        "-run-pass=aarch64-prelegalizer-combiner",
        "-verify-machineinstrs",
        "-o",
        "-",
    ]
    printed = subprocess.check_output([each_llvm.llc, *flags], input=text, text=True)
    assert f"{OUTPUT} implicit %shown" in printed
    assert "implicit %returned" in printed
