"""Smaller modules that are cut from the text of IR."""

import subprocess

from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from gicomb.mir.ir_text import IrText, unescaped

IR = """\
$"in comdat" = comdat any
@table = global [2 x ptr] [ptr blockaddress(@jumps, %there), ptr @listed]
@alias = alias void (), ptr @aliased
declare void @outside()
define internal void @listed() {
  ret void
}
define void @aliased() {
  call void @outside()
  ret void
}
define i32 @handler(...) {
  ret i32 0
}
define linkonce_odr void @"in comdat"() comdat personality ptr @handler {
  ret void
}
define void @jumps(ptr %to) {
  call void @"in comdat"()
  indirectbr ptr %to, [label %there]
there:
  ret void
}
define void @"\\01a\\\\b\\22"() {
  call void @jumps(ptr null)
  ret void
}
"""
NAMES = ["listed", "aliased", "handler", "in comdat", "jumps", '\x01a\\b"']


def test_only_the_functions_that_are_named_stay():
    module = IrText(IR)
    assert [*module.functions] == NAMES
    assert module.only([])[1] == ["listed", "aliased", "jumps"]
    text, stubs = module.only(["jumps"])
    assert stubs == ["listed", "aliased", "handler", "in comdat"]
    assert "blockaddress(@jumps, %there)" in text
    assert "call void @outside()" not in text


def test_a_name_that_is_not_utf8():
    assert unescaped('"caf\\C3\\A9\\E9"') == "café\udce9"


@hypothesis_settings(max_examples=20)
@given(st.sets(st.sampled_from(NAMES)))
def test_every_part_is_valid(llvm, names):
    text, stubs = IrText(IR).only(names)
    printed = subprocess.check_output([llvm.tool("opt"), "-S"], input=text, text=True)
    bodies = {name: each.body for name, each in IrText(printed).functions.items()}
    assert bodies.keys() == {*names, *stubs}
    assert {name for name, body in bodies.items() if "unreachable" not in body} == names
