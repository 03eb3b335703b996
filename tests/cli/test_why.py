"""`gicomb try --why`."""

import json
import re
import subprocess
import sys

import pytest

import gicomb
from tests.support.mir import function

RULES = """\
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
def first : GICombineRule<(defs root:$d), (match (wip_match_opcode G_SUB):$d,
    "return MRI.getType(${d}->getOperand(0).getReg()) == LLT::scalar(8);"),
  (apply "Helper.replaceInstWithUndef(*${d});")>;
def r : GICombineRule<(defs root:$d),
  (match (G_SUB $d, (G_MUL $x, GIConstant:$c, (MIFlags NoSWrap)), $x), (GIIsPowerOf2 $c),
         [{ errs() << "asked\\n"; return !MRI.getType(${x}.getReg()).isVector(); }]),
  (apply [{ if (MRI.getType(${x}.getReg()) == LLT::scalar(16)) return false;
            Helper.replaceInstWithUndef(*${d}.getParent()); }])>;
def unused : GICombineRule<(defs root:$d), (match (G_FABS $d, $x)), (apply (COPY $d, $x))>;
def C : GICombiner<"CImpl", [first, r, unused]>;
"""


def product(width=32, constant=4, flags="nsw", other="%a"):
    return f"""%k:_(s{width}) = G_CONSTANT i{width} {constant}
        %t:_(s{width}) = {flags} G_MUL %a(s{width}), %k
        %r:_(s{width}) = G_SUB %t, {other}"""


VECTOR = """%k:_(s32) = G_CONSTANT i32 4
    %v:_(<2 x s32>) = G_BUILD_VECTOR %k, %k
    %t:_(<2 x s32>) = nsw G_MUL %a(<2 x s32>), %v
    %r:_(<2 x s32>) = G_SUB %t, %a"""

CASES = [
    (
        "%t:_(s32) = G_ABS %a\n%r:_(s32) = G_SUB %t, %a",
        "7:22",
        "wanted G_MUL, found %t:_(s32) = G_ABS",
    ),
    ("%t:_(s32) = G_MUL %a, %b\n%r:_(s32) = G_SUB %t, %a", "7:32", "wanted a constant, found %b"),
    (product(flags="nuw"), "7:47", "wanted these flags, found %t:_(s32) = nuw G_MUL"),
    (product(other="%b"), "7:67", "wanted %a again, found %b"),
    (product(constant=-3), "7:72", "this does not hold for %k = -3"),
    (VECTOR, "8:12", "this C++ returned false"),
    (product(width=16), "9:12", "this C++ returned false"),
    (product(width=8), "3:5", "'first' fired first"),
]


@pytest.fixture
def why(llvm, tmp_path):
    (tmp_path / "r.td").write_text(RULES)
    bodies = [*(body for body, _, _ in CASES), product()]
    (tmp_path / "f.mir").write_text("".join(function(b, f"f{n}") for n, b in enumerate(bodies)))

    def run(*flags):
        command = [sys.executable, "-m", "gicomb", "try", "r.td", "f.mir", "--triple=aarch64"]
        command += [f"--llvm={llvm.prefix}", *flags]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run


def test_a_literal_that_does_not_fit_is_named_as_the_reason(why, tmp_path):
    wide = RULES.replace("(GIIsPowerOf2 $c)", "(not (GIUlt $c, 0x100000000))")
    (tmp_path / "r.td").write_text(wide)
    assert "this needs at least 33 bits, found %k(s32)" in why("--why", "r").stdout


def test_each_miss_has_its_first_failed_check(why):
    done = why("--why", "r")
    *visits, summary = done.stdout.split("\n\n")
    for visit, (_, place, reason) in zip(visits, CASES, strict=False):
        assert re.findall(r"^r\.td:(\S+): note", visit, re.M) == [place]
        assert reason in visit
    assert visits[len(CASES) :] == ["1 instruction in f8: %r:_(s32) = G_SUB %t, %a\n  r fired"]
    assert summary == f"r fired 1 time, and missed {len(CASES)} instructions\n"
    # The rule's C++ runs just as often as without tracing.
    assert done.stderr == why().stderr == "asked\n" * 3


def test_a_disabled_rule(why):
    done = why("--why", "r", "--llc-flag=-c-disable-rule=r")
    first, second, *_ = done.stdout.splitlines()
    assert first == f"{len(CASES)} instructions, such as in f0: %r:_(s32) = G_SUB %t, %a"
    assert second == "r.td:6:5: note: the rule is disabled"


def test_misses_are_grouped_by_their_check_and_the_largest_group_is_first(why, tmp_path):
    bodies = [product(other="%b"), *(product(constant=n) for n in (3, 5, 7)), product()]
    (tmp_path / "f.mir").write_text("".join(function(b, f"f{n}") for n, b in enumerate(bodies)))
    found = json.loads(why("--why", "r", "--format=json").stdout)
    assert found["fired"] == 1
    assert [(group["count"], group["checks"]) for group in found["missed"]] == [
        (3, [{"place": "r.td:7:72", "found": "this does not hold for %k = 3"}]),
        (1, [{"place": "r.td:7:67", "found": "wanted %a again, found %b"}]),
    ]
    assert [each["function"] for each in found["missed"][0]["instructions"]] == ["f1", "f2", "f3"]


def test_a_rule_that_is_never_tried(why):
    assert why("--why", "unused").stdout == "unused was never tried: the input has no live G_FABS\n"


def test_a_crash_hides_no_other_function(why, tmp_path):
    (tmp_path / "r.td").write_text(RULES.replace("(16)) return false", "(16)) abort()"))
    done = why("--why", "r")
    assert (done.returncode, "llc crashed in function 'f6'" in done.stderr) == (1, True)
    assert re.findall(r" in f(\d): ", done.stdout) == [*"01234578"]
    assert "gicomb-trace" not in done.stdout + done.stderr


def test_an_unknown_rule(why):
    done = why("--why", "frist")
    assert (done.returncode, "did you mean 'first'?" in done.stderr) == (1, True)


def test_a_normal_build_has_no_tracing(tmp_path):
    (tmp_path / "r.td").write_text(RULES)
    assert "Trace" not in gicomb.compile(tmp_path / "r.td").matchers[0].text


def test_a_root_that_bank_selection_made_is_explained(why, tmp_path):
    (tmp_path / "r.td").write_text(
        'include "gicomb/Prelude.td"\n'
        "def r : GICombineRule<(defs root:$d), (match (G_CONSTANT $k, 7), (COPY i32:$d, $k)),"
        " (apply (G_CONSTANT $d, 7))>;\n"
        'def C : GICombiner<"CImpl", [r]>;\n'
    )
    (tmp_path / "f.mir").write_text(
        "---\nname: f\nlegalized: true\nregBankSelected: true\nbody: |\n  bb.0:\n"
        "    %k:gpr(s32) = G_CONSTANT i32 7\n    %d:fpr(s32) = COPY %k\n"
        "    RET_ReallyLR implicit %d\n...\n"
    )
    assert "the target wanted this form when it chose banks" in why("--why", "r").stdout
