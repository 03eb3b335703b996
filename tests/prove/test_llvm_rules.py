"""The verdicts on the rules of LLVM's own `Combine.td`."""

import pytest

import gicomb
from gicomb import host
from gicomb.prove.report import as_mir
from tests.support.matchers import ALL_COMBINES, PREAMBLE

WRONG_WITH_INHERITED_FLAGS = {
    "mul_by_neg_one",
    "AMinusBPlusCMinusA",
    "AMinusBPlusBMinusC",
    "APlusBMinusAplusC",
    "APlusBMinusCPlusA",
    "ZeroMinusAPlusB",
    "APlusZeroMinusB",
}
GUARDED = {
    "right_identity_neg_zero_fp",
    "right_identity_neg_zero_fp_nsz",
    "right_identity_one_fp",
    "right_identity_neg_one_fp",
    "neg_and_one_to_sext_inreg",
    "double_icmp_zero_and_combine",
    "double_icmp_zero_or_combine",
    "trunc_usatu",
    "insert_vector_element_elt_undef",
    "freeze_of_non_undef_non_poison",
}


@pytest.fixture(scope="module")
def verify(llvm, tmp_path_factory):
    path = tmp_path_factory.mktemp("llvm") / "all.td"
    path.write_text(PREAMBLE + ALL_COMBINES)
    return lambda *names, **more: gicomb.verify_rules(path, names, llvm=llvm.prefix, **more)


def test_every_pattern_apply_is_decided(verify):
    results = [result for result in verify() if result.reason != "its apply is C++"]
    assert len(results) == 40
    assert {r.rule: r.verdict for r in results if r.verdict != "proved"} == dict.fromkeys(
        GUARDED, "guarded"
    )


@pytest.mark.parametrize("extended_llt", [False, True])
def test_every_pattern_apply_of_llvm_23_is_decided(llvm_release, tmp_path, extended_llt):
    """`select_not` is wrong where a wide condition is tested against 0, as on RISC-V."""
    (tmp_path / "all.td").write_text(PREAMBLE + ALL_COMBINES)
    options = {"llvm": llvm_release(23).prefix, "extended_llt": extended_llt}
    results = gicomb.verify_rules(tmp_path / "all.td", widths=(1, 8, 16), **options)
    results = [result for result in results if result.reason != "its apply is C++"]
    assert len(results) == 68
    assert {r.rule: r.verdict for r in results if r.verdict not in ("proved", "guarded")} == {
        "select_not": "refuted"
    }


def test_inherited_flags_miscompile(verify):
    results = verify(*sorted(WRONG_WITH_INHERITED_FLAGS), inherit_flags=True)
    assert {result.rule for result in results} == WRONG_WITH_INHERITED_FLAGS
    assert {(r.verdict, r.counterexample.fault) for r in results} == {("refuted", "poison")}


def test_llvm_tblgen_builds_what_each_counterexample_says(lab, verify):
    names = sorted(WRONG_WITH_INHERITED_FLAGS)
    results = verify(*names, inherit_flags=True)
    table = lab.table(f'def C : GICombiner<"CImpl", [{", ".join(names)}]>;')
    for result, rewrite in zip(results, table.run(as_mir(results), ()).functions, strict=True):
        predicted = str(result.counterexample.built[-1]).partition(" %")[0]
        assert predicted.endswith(("nuw G_SUB", "nsw G_SUB"))
        assert predicted in rewrite.after, result.rule


def test_a_guard_that_lets_its_counterexample_through(lab, verify):
    """The C++ of this rule asks only what is legal, so at one bit it builds invalid MIR."""
    results = verify("neg_and_one_to_sext_inreg")
    table = lab.table('def C : GICombiner<"CImpl", [neg_and_one_to_sext_inreg]>;')
    with pytest.raises(host.RuleFailure) as failure:
        table.run(as_mir(results), ())
    assert "G_SEXT_INREG size must be less than source bit width" in str(failure.value.detail)
