"""A rule's pairs for Alive2 pass LLVM's verifier, and as functions they get the rule's verdict."""

import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gicomb.cli.main import main
from gicomb.export.alive2.writer import write_alive2
from gicomb.prove.chosen_rules import chosen_rules
from gicomb.prove.prover import verify_one
from gicomb.rules.load import open_rules
from tests.export.alive2_pairs import judged, verdict_of, verifier_complaint
from tests.prove.test_cases import CASES, book_of, rule_of
from tests.prove.test_command import HEADER, rule

pytestmark = pytest.mark.solver_bound

SAMPLE = """
    mask_clears_no_possible_bit mask_clears_known_ones partly_known_value_read_twice
    enough_sign_bits one_sign_bit_short needless_freeze undefined_but_never_poison
    nobody_reads_the_carry undef_chosen undef_is_not_poison frozen_afresh high_bits_lost
    flag_invented flag_copied flag_copied_from_inner a_constant_other_than_zero
    adds_zero self_difference equal_to_itself sources_exchanged sources_exchanged_one_way
    extension_dropped narrowed store_truncates store_drops_a_mask high_half_comes_first
    pointer_holds_64_bits pointer_holds_32_bits true_is_small inverted_wide_condition
    vscales_added address_is_aligned
"""
"""These rules of the prover's own tests each need another part of the export."""


def exported(folder, rules):
    (folder / "rules.td").write_text(HEADER + rules)
    book = open_rules(folder / "rules.td")
    chosen = chosen_rules(book, None)
    return chosen, *write_alive2(chosen, book, jobs=1)


def verdict_as_functions(llvm, text):
    assert verifier_complaint(llvm, text) == ""
    pairs = judged(llvm, text)
    assert all(pair.can_fire for pair in pairs), text
    return verdict_of(pairs)


@pytest.mark.parametrize("name", SAMPLE.split())
def test_the_pairs_of_a_rule_get_its_verdict(llvm, name):
    [(path, _, expected)] = (case.values for case in CASES if case.id == name)
    text, errors = write_alive2([rule_of(path, name)], book_of(path), jobs=1)
    assert (errors, verdict_as_functions(llvm, text)) == ([], expected.split()[0])
    assert ("; gicomb refutes this: " in text) == expected.startswith("refuted")


OPCODES = st.sampled_from(["G_ADD", "G_SUB", "G_MUL", "G_AND", "G_OR", "G_XOR", "G_UMIN"])
LEAVES = st.sampled_from(["$x", "$c", "0", "-1"])
CONDITIONS = ["(GIIsAllOnes $c)", "(GIEq $c, 0)", "(not (GIUgt $c, 1))", "(GIMaskIsZero $x, $c)"]


@settings(max_examples=12)
@given(OPCODES, OPCODES, LEAVES, st.sampled_from(CONDITIONS), st.data())
def test_the_pairs_of_any_rule_get_its_verdict(
    llvm, tmp_path_factory, outer, inner, leaf, condition, data
):
    match = f"({outer} i4:$d, ({inner} $x, GIConstant:$c), {leaf}), {condition}"
    opcode = data.draw(st.sampled_from([outer, inner]))
    apply = f"({opcode} $d, $x, {data.draw(st.sampled_from([leaf, '$c', '(GINot $c)']))})"
    [made], text, errors = exported(tmp_path_factory.mktemp("any"), rule("r", match, apply))
    assert (errors, verdict_as_functions(llvm, text)) == ([], verify_one(made).verdict)


@pytest.mark.parametrize(
    ("match", "apply"),
    [
        ("(G_UDIV i8:$d, $x, (G_FREEZE $y))", "(G_UDIV $d, $x, $y)"),
        ("(G_UDIV i8:$d, $x, (G_FREEZE (G_IMPLICIT_DEF)))", "(G_IMPLICIT_DEF $d)"),
        ("(G_ADD i8:$d, $x, (G_FREEZE (G_IMPLICIT_DEF)):$f), (GINonZero $f)", "(COPY $d, $x)"),
    ],
)
def test_no_freeze_can_choose_undefined_behaviour_and_hide_a_fault(llvm, tmp_path, match, apply):
    _, text, _ = exported(tmp_path, rule("r", match, apply))
    assert "= freeze" not in text and verdict_as_functions(llvm, text) == "refuted"


def test_a_pair_for_one_input_accesses_no_literal_address(tmp_path):
    match = "(G_STORE (G_UDIV i8:$x, (G_FREEZE $y)), $p):$d"
    _, text, _ = exported(tmp_path, rule("r", match, "(G_STORE (G_UDIV $x, $y), $p):$d"))
    assert (
        "This is one input" in text and re.findall(r"store .*, (ptr \S+),", text) == ["ptr %p"] * 2
    )


POINTER = "GIPointerType<0, 64>"
STEPPED = "(G_PTR_ADD (G_INTTOPTR i64:$x):$p, $n{})"
IS_NOT_BELOW = f'(G_ICMP i1:$d, GIIntPred<"uge">, {STEPPED}, {POINTER}:$p)'
IS_FORWARD = '(G_ICMP $d, GIIntPred<"sge">, $n, 0)'


@pytest.mark.parametrize(
    ("match", "apply", "has_pointers", "verdict"),
    [
        (f"(G_PTR_ADD {POINTER}:$d, $p, 0)", "(COPY $d, $p)", True, "proved"),
        (
            f"(G_INTTOPTR {POINTER}:$d, (i64 (G_PTRTOINT {POINTER}:$p)))",
            "(COPY $d, $p)",
            False,
            "proved",
        ),
        (
            f'(G_SELECT {POINTER}:$d, (i1 (G_ICMP GIIntPred<"eq">, $p, $q)), $p, $q)',
            "(COPY $d, $q)",
            False,
            "proved",
        ),
        (IS_NOT_BELOW.format(", (MIFlags NoUSWrap)"), IS_FORWARD, False, "proved"),
        (IS_NOT_BELOW.format(", (MIFlags NoUSWrap, NoUWrap)"), IS_FORWARD, False, "proved"),
        (IS_NOT_BELOW.format(", (MIFlags NoUWrap)"), IS_FORWARD, False, "refuted"),
    ],
)
def test_pointers_are_addresses_where_provenance_could_differ(
    llvm, tmp_path, match, apply, has_pointers, verdict
):
    _, text, _ = exported(tmp_path, rule("r", match, apply))
    assert ("ptr " in text, "provenance" in text) == (has_pointers, not has_pointers)
    assert verdict_as_functions(llvm, text) == verdict


def test_the_option_to_fuse_is_written_as_flags(tmp_path):
    match = "(G_FADD f16:$d, (G_FMUL $x, $y), $z, (MIFlags (not FmContract))), (GIMayContract $d)"
    _, text, _ = exported(tmp_path, rule("r", match, "(G_FMA $d, $x, $y, $z)"))
    assert re.findall(r"= (f\w+ \w+)", text) == ["fmul contract", "fadd contract"]


@pytest.mark.parametrize(
    ("match", "apply", "message", "place"),
    [
        ("(G_FMINNUM_IEEE $d, $x, $x)", "(COPY $d, $x)", "G_FMINNUM_IEEE has no", "G_FMINNUM_IEEE"),
        ("(G_OR $d, (G_VAARG $p, 8):$x, 0)", "(COPY $d, $x)", "G_VAARG has no", "G_VAARG"),
        ("(G_ADD $d, $x, $y)", "(G_READCYCLECOUNTER $d)", "G_READCYCLECOUNTER has no", "G_READ"),
        ("(G_ADD $d, $x, $y)", "[{ f(); }]", "an apply in C++", " f();"),
        ("(G_ADD $d, $x, $y), [{ return f(); }]", "(COPY $d, $x)", "depends on C++", " return"),
        ("(G_ADD $d, $x, GIConstant:$c), (GIUlt $c, $c)", "(COPY $d, $x)", "can never match", "r"),
        ("(G_SHL $d, $x, $n)", "(G_MUL $d, $x, (G_ZEXT $n))", "it builds invalid MIR", "r"),
        ("(G_MUL i32:$d, (G_SEXTLOAD $p):$x, 2)", "(G_ADD $d, $x, $x)", "undefined memory", "r"),
    ],
)
def test_what_ir_cannot_say_is_an_error_and_spares_other_rules(
    tmp_path, match, apply, message, place
):
    other = rule("other", "(G_OR i8:$d, $x, $x)", "(COPY $d, $x)")
    _, text, [error] = exported(tmp_path, rule("r", match, apply) + other)
    assert (error.code, error.rule) == ("cannot-export", "r")
    assert message in error.message and error.span.text.startswith(place)
    assert text.startswith("; other\ndefine i8 @src(") and text.count("define") == 2


def test_any_name_gives_valid_ir(llvm, tmp_path):
    names = ['"a b\\"\\n;é"', "src", '"0"']
    rules = (rule(name, "(G_SUB i8:$d, $sub, (G_SUB $sub, $x))", "(COPY $d, $x)") for name in names)
    _, text, errors = exported(tmp_path, "".join(rules))
    assert (errors, verifier_complaint(llvm, text), text.count("define")) == ([], "", 6)


def test_the_example_in_the_manual_is_real(tmp_path, capsys):
    page = (Path(__file__).parents[2] / "docs/export-alive2.md").read_text()
    source, shown = re.findall(r"```(?:tablegen|llvm)\n(.*?)```", page, re.S)
    (tmp_path / "rules.td").write_text(HEADER + source)
    assert main(["export", str(tmp_path / "rules.td"), "--to", "alive2"]) == 0
    assert capsys.readouterr() == (shown, "")
