"""The host, on llvm-tblgen's matcher, so that a failure here is the host's own."""

from codecs import BOM_UTF8
from pathlib import Path

import pytest

from gicomb import host
from gicomb.host.report import report
from tests.support.matchers import Lab
from tests.support.mir import AARCH64, function, instructions

RULES = """
def same : GICombineRule<(defs root:$r), (match (G_UMIN $r, $x, $x)), (apply (COPY $r, $x))>;
def there : GICombineRule<(defs root:$r), (match (G_SMIN $r, $x, $y)), (apply (G_SMAX $r, $x, $y))>;
def back : GICombineRule<(defs root:$r), (match (G_SMAX $r, $x, $y)), (apply (G_SMIN $r, $x, $y))>;
def idle : GICombineRule<(defs root:$r), (match (G_ABS $r, $x)), (apply [{ (void)0; }])>;
def grows : GICombineRule<(defs root:$r), (match (G_FNEG $r, $x)),
  (apply (G_FNEG GITypeOf<"$x">:$t, $x), (G_FNEG $r, $t))>;
def invalid : GICombineRule<(defs root:$r), (match (G_ZEXT $r, $x)), (apply (G_TRUNC $r, $x))>;
def spoils : GICombineRule<(defs root:$r),
  (match (G_SEXT $r, $x):$mi, [{ return spoil(*${mi}); }]), (apply (COPY $r, $x))>;
def crashes : GICombineRule<(defs root:$r), (match (G_MUL $r, $x, $y)), (apply [{ crash(); }])>;
def hangs : GICombineRule<(defs root:$r), (match (G_UDIV $r, $x, $y)), (apply [{ hang(); }])>;
def gone : GICombineRule<(defs root:$r), (match (G_SUB $r, $x, $x)), (apply (G_IMPLICIT_DEF $r))>;
"""
HELPERS = """\
void crash() { __builtin_trap(); }
void hang() { for (volatile bool Spin = true; Spin;) {} }
bool spoil(MachineInstr &MI) {
  MI.setDesc(MI.getMF()->getSubtarget().getInstrInfo()->get(TargetOpcode::G_TRUNC));
  return false;
}
"""
IR = "declare void @g()\ndefine i32 @f(i32 %a) {\n  %r = sub i32 %a, %a\n  ret i32 %r\n}\n"
GOOD = "%r:_(s32) = G_UMIN %a, %a"


@pytest.fixture(scope="module")
def rules(lab):
    return lab.table(RULES, HELPERS)


def failure(rules, text, **settings):
    """Runs `text` as the second of three functions."""
    mir = function(GOOD, "before") + function(text, "bad") + function(GOOD, "after")
    with pytest.raises(host.RuleFailure) as raised:
        rules.run(mir, **settings)
    assert raised.value.function == 1
    assert "in function 'bad'" in raised.value.message
    return raised.value


def test_every_release_rewrites_and_blames(each_lab):
    rules = each_lab.table(RULES, HELPERS)
    rewrite = rules.on(GOOD)
    assert instructions(rewrite.before) == [GOOD]
    assert instructions(rewrite.after) == ["%r:_(s32) = COPY %a"]
    assert rewrite.firings == ("same",)
    error = failure(rules, f"{GOOD}\n%w:_(s64) = G_ZEXT %r\n%u:_(s64) = G_UMIN %w, %w")
    assert (error.code, error.rules) == ("invalid-mir", ("invalid",))
    assert error.notes == ("it fired on: %w:_(s64) = G_ZEXT %r(s32)",)
    assert error.detail.startswith("*** Bad machine code: Generic truncate has destination type")


def test_report(rules):
    dead = "%u:_(s32) = G_IMPLICIT_DEF\n%d:_(s32) = G_ADD %u, %u\n"
    mir = function(GOOD, "'it''s'") + function("%r:_(s32) = G_ADD %a, %a", "kept")
    mir += function(dead, "dead").replace("implicit %d", "")
    text = report(rules.run(mir), ["same", "gone"])
    assert [line for line in text.splitlines() if not line.startswith(("   ", "@"))] == [
        "--- it's (before)",
        "+++ it's (after)",
        "-    %r:_(s32) = G_UMIN %a, %a",
        "+    %r:_(s32) = COPY %a(s32)",
        "",
        "1 firing; 1 of 3 functions changed",
    ]
    assert "      1  same\n      0  gone\n" in text


def test_firings_know_their_blocks(rules):
    rewrite = rules.on(f"{GOOD}\nG_BR %bb.1\nbb.1:\nG_BR %bb.2\nbb.2:\n%s:_(s32) = G_SUB %r, %r")
    assert (rewrite.firings, rewrite.blocks) == (("same", "gone"), (0, 2))


@pytest.mark.parametrize(
    ("name", "comment", "text"),
    [("a.ll", ";", IR), ("a.mir", "#", function(GOOD))],
    ids=["ir", "mir"],
)
def test_input_as_an_editor_may_save_it(rules, lab, tmp_path, name, comment, text):
    saved = tmp_path / name
    lines = f"{comment} café\n{text}".rstrip().replace("\n", "\r\n")
    saved.write_bytes(BOM_UTF8 + lines.encode("latin-1"))
    assert rules.run(saved).functions == rules.run(lab.file(name, text)).functions != ()


def test_a_file_named_like_standard_input(rules, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("-").write_text(IR)
    assert rules.run(Path("-")).counts == {"gone": 1}


def test_ir_is_translated(rules, lab):
    outcome = rules.run(lab.file("-odd name é.ll", IR), [*AARCH64, "-O0"])
    assert outcome.counts == {"gone": 1}
    assert "G_SUB" in outcome.functions[0].before
    assert "G_IMPLICIT_DEF" in outcome.text


@pytest.mark.parametrize(
    ("text", "blamed"),
    [
        pytest.param("G_SMIN %r, %b", ("back", "there"), id="within-one-pass"),
        pytest.param("G_ABS %r", ("idle",), id="pass-after-pass"),
        pytest.param("G_FNEG %r", ("grows",), id="growing"),
    ],
)
def test_endless_rules_are_ended_and_named(rules, text, blamed):
    error = failure(rules, f"{GOOD}\n%s:_(s32) = {text}")
    assert (error.code, error.rules) == ("endless-rewrite", blamed)


def test_limits(rules):
    assert rules.on("%r:_(s32) = G_ABS %a", max_iterations=3).firings == ("idle",) * 3
    stopped = rules.on("%r:_(s32) = G_SMIN %a, %b", stop_after=3)
    assert stopped.firings == ("there", "back", "there")
    assert instructions(stopped.after) == ["%r:_(s32) = G_SMAX %a, %b"]
    outcome = rules.run(function(GOOD, "f") + function(GOOD, "g"), skip={0})
    assert [f.changed for f in outcome.functions] == [False, True]


def test_a_crash_names_the_instruction_and_the_line(rules):
    error = failure(rules, "%r:_(s32) = G_MUL %a, %b")
    assert error.code == "llc-crash"
    assert error.notes[0].endswith("/helpers.h:1")
    assert error.notes[1] == "the rules were being tried on: %r:_(s32) = G_MUL %a, %b"


def test_a_hang_names_the_line(rules):
    error = failure(rules, "%r:_(s32) = G_UDIV %a, %b", timeout=2)
    assert error.code == "llc-timeout"
    assert error.notes[0].endswith("/helpers.h:2")


def test_a_predicate_that_spoils_the_function_blames_no_rule(rules):
    error = failure(rules, f"%w:_(s64) = G_SEXT %a\n{GOOD}")
    assert (error.code, error.rules) == ("invalid-mir", ())
    assert "Generic truncate" in error.detail


@pytest.mark.parametrize(
    ("text", "flags", "said"),
    [
        ("%r:_(s32) = G_NOTHING %a", AARCH64, "unknown machine instruction name 'G_NOTHING'"),
        ("%r:_(s64) = G_TRUNC %a", AARCH64, "Generic truncate has destination type"),
        (GOOD, ["-mtriple=nowhere"], "nowhere"),
        (GOOD, [*AARCH64, "-no-such-flag"], "Unknown command line argument '-no-such-flag'"),
        (GOOD, [*AARCH64, "-c-disable-rule=nothing"], "names no rule of this combiner"),
    ],
)
def test_bad_input_is_not_laid_to_the_rules(rules, text, flags, said):
    with pytest.raises(host.ProgramError) as raised:
        rules.on(text, flags)
    assert said in str(raised.value)
    assert "Stack dump" not in str(raised.value)


def test_a_helper_that_is_only_declared(lab):
    rules = lab.table(RULES, HELPERS.replace("void crash() { __builtin_trap(); }", "void crash();"))
    with pytest.raises(host.BuildError, match=r"the rules use '(crash\(\)|_Z5crashv)'"):
        rules.on(GOOD)


def test_gcc_builds_it_too(llvm, tmp_path, gcc):
    rules = Lab(llvm, tmp_path).table(RULES, HELPERS, compiler=gcc, flags=["-Winvalid-pch"])
    assert rules.plugin.warnings == ""
    assert rules.on(GOOD).firings == ("same",)
    assert failure(rules, "%r:_(s32) = G_MUL %a, %b").frame.endswith("/helpers.h:1")
