"""The text of a MIR test: its CHECK lines, and text of the user's that must stay text."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gicomb.export.mir_test import layout
from gicomb.export.mir_test.check_lines import check_lines, with_variables
from gicomb.mir.layout import DataLayout
from gicomb.mir.reader import read_body
from tests.support.mir_tests import complaint, run_flags

BODY = """\
  bb.0:
    liveins: $w0

    %x:_(s32) = COPY $w0
    %1:_(s32) = G_CONSTANT i32 1
    %10:_(s32) = G_FCONSTANT float 1.0
    %2:_(s32) = nsw G_FEXP2 %10
    %3:_(s16), %4:_(s16) = G_UNMERGE_VALUES %1(s32)
    %named:_(s32), %5:_(s1) = G_UADDO %1, %10
    %6:_(s64) = nneg G_ZEXT %2(s32)
    RET_ReallyLR implicit %6(s64), implicit %5(s1), implicit %4(s16)
""".replace("\n\n", "\n  \n")


def test_numbered_registers_become_variables_named_after_their_opcodes():
    assert [line.strip() for line in check_lines("f", BODY, True, 22).lines] == [
        "; CHECK-LABEL: name: f",
        "; CHECK: liveins: $w0",
        "; CHECK-NEXT: {{  $}}",
        "; CHECK-NEXT: %x:_(s32) = COPY $w0",
        "; CHECK-NEXT: [[C:%[0-9]+]]:_(s32) = G_CONSTANT i32 1",
        "; CHECK-NEXT: [[C1:%[0-9]+]]:_(s32) = G_FCONSTANT float 1.0",
        "; CHECK-NEXT: [[FEXP2_:%[0-9]+]]:_(s32) = nsw G_FEXP2 [[C1]]",
        "; CHECK-NEXT: [[UV:%[0-9]+]]:_(s16), [[UV1:%[0-9]+]]:_(s16) = G_UNMERGE_VALUES [[C]](s32)",
        "; CHECK-NEXT: %named:_(s32), %5:_(s1) = G_UADDO [[C]], [[C1]]",
        "; CHECK-NEXT: [[ZEXT:%[0-9]+]]:_(s64) = nneg G_ZEXT [[FEXP2_]](s32)",
        "; CHECK-NEXT: RET_ReallyLR implicit [[ZEXT]](s64), implicit %5(s1), implicit [[UV1]](s16)",
    ]


def test_the_script_of_llvm_21_does_not_know_the_newer_flags():
    assert "    %6:_(s64) = nneg G_ZEXT [[FEXP2_]](s32)" in with_variables(BODY, 21)


def test_a_function_of_several_blocks_has_its_labels_checked():
    body = "  bb.0:\n    G_BR %bb.1\n  \n  bb.1:\n    RET_ReallyLR\n"
    assert check_lines("f", body, False, 22).lines[1:4] == [
        "  ; CHECK: bb.0:",
        "  ; CHECK-NEXT:   G_BR %bb.1",
        "  ; CHECK-NEXT: {{  $}}",
    ]


def text_with(register, comment, flags=("-mtriple=aarch64", "-run-pass=none")):
    body = f"bb.0:\n  %{register}:_(s32) = G_IMPLICIT_DEF\n  $w0 = COPY %{register}(s32)\n"
    function = read_body(body, DataLayout(), {})
    function.name = "f"
    tested = layout.Tested(function, [comment], re.sub("(?m)^(?=.)", "  ", body))
    return layout.laid_out(flags, False, [comment], [tested], "aarch64", 22)


WORDS = ["CHECK", "CHECK-NOT", "CHECK_NEXT", "CHECK-COUNT-x", "RUN", "XRUN", "END.", "COM", "XFAIL"]


@settings(max_examples=15, derandomize=True, deadline=None)
@given(
    register=st.sampled_from(["CHECK", "CHECK_NEXT", "RUN", "aRUN", "REQUIRES"]),
    words=st.lists(st.sampled_from([*WORDS, ":", ": ", " ", "\n", "---", "\x85", "{{"])),
)
def test_names_and_comments_are_never_directives(llvm, register, words):
    text = text_with(register, "".join(words))
    assert re.findall(r"RUN:|XFAIL:|REQUIRES:|END\.", text) == ["RUN:"]
    assert complaint(llvm, text, [llvm.llc, *run_flags(text)]) == ""


def test_flags_reach_llc_as_they_were_given():
    flags = ["-mattr=+a b", "-x='$(y)`z`;\"", "-plain"]
    assert run_flags(text_with("x", "", flags)) == [*flags, "-verify-machineinstrs"]


@pytest.mark.parametrize("word", ["a|b", "%t", "a\nb", "-x=RUN:"])
def test_words_that_no_quotes_protect(word):
    assert not layout.can_be_in_run_line(word)
