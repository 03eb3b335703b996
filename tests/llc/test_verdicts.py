"""The rules of `verdicts/` were proved or accepted, and yet went wrong in llc.

The first comment of each file says what is right. Where llvm-tblgen accepts the rules, its matcher
runs beside gicomb's.
"""

import re
from pathlib import Path

import pytest

import gicomb
from gicomb import host
from gicomb.source.diagnostics import InputError
from tests.support.matchers import PREAMBLE
from tests.support.refinement import verdict_on

FOLDER = Path(__file__).with_name("verdicts")
PROVER_CASES = Path(__file__).parent.parent / "prove/verdicts"


def given(name):
    return next(path for path in FOLDER.glob(f"{name}.*") if path.suffix != ".td")


def run(lab, name):
    return lab.gicomb(FOLDER / f"{name}.td").run(given(name)).functions


def without_extensions(lab, name):
    """llvm-tblgen's matcher for a file, which must then need nothing of gicomb's."""
    rules = re.sub(
        r"^include .*\n|, GIOnlyIfLegal", "", (FOLDER / f"{name}.td").read_text(), flags=re.M
    )
    return lab.table(PREAMBLE + rules)


@pytest.mark.parametrize("name", ["anyext-splat", "poison-constant"])
def test_what_may_not_be_a_constant_is_left_alone(lab, name):
    assert [f.firings for f in run(lab, name)] == [(), ()]


def test_no_flag_is_laundered(lab):
    (ours,) = run(lab, "flag-laundering")
    (table,) = without_extensions(lab, "flag-laundering").run(given("flag-laundering")).functions
    assert ours.firings == table.firings == ("sub_to_xor", "xor_to_add")
    assert "= G_ADD" in ours.after
    assert table.after == ours.after.replace("G_ADD", "nsw G_ADD")


def test_a_freeze_is_not_moved_into_a_loop(lab):
    matcher, text = (
        lab.gicomb(FOLDER / "freeze-into-loop.td"),
        given("freeze-into-loop").read_text(),
    )
    assert not matcher.run(given("freeze-into-loop")).counts
    freeze = "  %f = freeze i32 %x\n"
    inside = text.replace(freeze, "").replace("  %o = add", freeze + "  %o = add")
    assert matcher.run(lab.file("inside.ll", inside)).counts == {"push_freeze": 1}


def test_a_new_register_gets_a_bank(lab):
    (ours,) = run(lab, "after-regbank")
    assert re.search(r":gpr\(s64\) = G_CONSTANT i64 1\n.*%o:gpr\(s32\) = G_SHL", ours.after)
    with pytest.raises(host.RuleFailure):
        without_extensions(lab, "after-regbank").run(given("after-regbank"))


def test_the_legalizer_is_not_asked_about_a_hint(lab):
    (ours,) = run(lab, "legal-hint")
    assert "%o:_(s32) = G_ASSERT_ZEXT %x, 8" in ours.after


def test_an_intrinsic_that_touches_memory_is_matched(lab):
    (ours,) = run(lab, "memory-intrinsic")
    assert ours.after == ours.before.replace("ldxr", "ldaxr") != ours.before
    assert not without_extensions(lab, "memory-intrinsic").run(given("memory-intrinsic")).counts


def test_a_wider_element_is_inserted(lab):
    """The input shows what the rule builds. With a narrow element, it is what the rule matches."""
    wide = given("wide-insert").read_text()
    narrow = wide.replace("%e:_(s32) = COPY $w0", "%w:_(s32) = COPY $w0\n    %e:_(s8) = G_TRUNC %w")
    ours, table = lab.gicomb(FOLDER / "wide-insert.td"), without_extensions(lab, "wide-insert")
    for text, firings in (wide, ()), (narrow, ("widen",)):
        (rewrite,) = ours.run(text).functions
        assert rewrite.firings == firings
        assert table.run(text).functions == (rewrite,)
    assert [r.verdict for r in gicomb.verify_rules(str(FOLDER / "wide-insert.td"))] == ["proved"]


def test_a_vector_has_a_scalar_power(lab):
    rules = (PROVER_CASES / "vector-powi.td").read_text()
    matcher = lab.gicomb(rules)
    assert "G_FPOWI %x, " in matcher.on("%r:_(<2 x s32>) = G_FMUL %x(<2 x s32>), %x").after
    rewrite = matcher.on("""
        %a:_(<2 x s32>) = G_FNEG %x(<2 x s32>)
        %b:_(<2 x s32>) = G_FNEG %a
        %r:_(<2 x s32>) = G_FPOWI %b, %n""")
    assert rewrite.firings == ("from_powi",)


def test_an_unmerge_keeps_the_element_type(lab):
    with pytest.raises(InputError) as raised:
        gicomb.compile(str(FOLDER / "unmerge-lanes.td"))
    assert [found.code for found in raised.value.diagnostics] == ["type-conflict"]
    # With the types left open, the rule compiles. The prover and the machine verifier refuse it.
    rules = lab.file(
        "open.td",
        'include "gicomb/Prelude.td"\n'
        "def s : GICombineRule<(defs root:$a), (match (G_BITCAST $p, $x),"
        " (G_UNMERGE_VALUES $a, $b, $p)), (apply (G_UNMERGE_VALUES $a, $b, $x))>;\n"
        'def C : GICombiner<"CImpl", [s]>;\n',
    )
    assert [result.verdict for result in gicomb.verify_rules(str(rules))] == ["refuted"]
    with pytest.raises(host.RuleFailure):
        lab.gicomb(rules).run(given("unmerge-lanes"))


def test_a_load_of_unfixed_size_is_reported(lab):
    path = PROVER_CASES / "load-width.td"
    assert [found.code for found in gicomb.compile(str(path)).warnings] == ["unfixed-access-size"]
    matcher = lab.gicomb(path)
    code = """
        %v:_(s32) = G_ZEXTLOAD %p(p0) :: (load (s{}))
        %t:_(s8) = G_TRUNC %v
        %r:_(s16) = G_SEXT %t"""
    assert matcher.on(code.format(8)).firings == ("r",)
    assert not matcher.on(code.format(16)).firings


def test_a_constant_whose_lanes_differ_is_widened(lab):
    same, differing = run(lab, "lane-constants")
    assert same.firings == differing.firings == ("widen",)
    assert re.findall(r"G_CONSTANT i64 (\S+)", differing.after) == ["-7", "9"]
    assert verdict_on(same) == verdict_on(differing) == "proved"
