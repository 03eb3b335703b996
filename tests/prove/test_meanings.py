"""`GIMeaning`: verdicts on rules with a target's opcodes, and errors in meanings."""

import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

import gicomb
from gicomb.cli.main import main
from gicomb.prove.report import describe

RULES = Path(__file__).with_name("meanings") / "rules.td"
EXPECTED = dict(each[::-1] for each in re.findall(r"// expect: (.*)\ndef (\w+)", RULES.read_text()))
OPCODES = RULES.read_text().partition("def : GIMeaning")[0]
RULE = "def r : GICombineRule<(defs root:$d), (match (G_ANDN $d, $a, 0)), (apply (COPY $d, $a))>;"


@cache
def results():
    """Two processes show that a meaning can be sent to another."""
    return {result.rule: result for result in gicomb.verify_rules(RULES, jobs=2)}


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.solver_bound
def test_verdict(name):
    result, (words, _, types) = results()[name], EXPECTED[name].partition(" at ")
    verdict, _, detail = words.partition(" ")
    assert result.verdict == verdict, "\n".join(describe(result))
    assert detail in (result.counterexample.fault if result.counterexample else result.reason or "")
    proved = {str(assignment[0][1]) for assignment in result.proved}
    assert set(re.findall(r"<.*?>|\w+", types)) <= proved


@pytest.mark.solver_bound
def test_a_counterexample_shows_the_opcode_and_not_its_meaning():
    found = results()["forms_andn_backwards"].counterexample
    assert [str(each) for each in found.built] == ["%d:_(s1) = G_ANDN %b, %a"]


AND = "(apply (G_AND $d, $a, $b))"


@pytest.mark.parametrize(
    ("meanings", "at", "words"),
    [
        ([f"(G_ANDN $d, $a, $b), {AND}"] * 2, "G_ANDN", "has a meaning already"),
        (["(G_ANDN $d, $a, $b), (apply (G_ANDN $d, $b, $a))"], "G_ANDN", "depends on itself"),
        (
            [
                "(G_ANDN $d, $a, $b), (apply (G_UMULL $d, $a, $b))",
                "(G_UMULL $d, $a, $b), (apply (G_ANDN $d, $a, $b))",
            ],
            "G_",
            "depends on itself",
        ),
        ([f"(G_OR $d, $a, $b), {AND}"], "G_OR", "not one of a target's own"),
        ([f"(G_ANDN $d, $a, (G_FNEG $b)), {AND}"], "(G_ANDN", "nothing nested"),
        (["(G_ANDN $d, $a, $a), (apply (COPY $d, $a))"], "$a", "a name of its own"),
        (["(G_ANDN $d, $a, 0), (apply (COPY $d, $a))"], "0", "a name of its own"),
        ([f"(G_ANDN $d, $a, $b, (MIFlags NoSWrap)), {AND}"], "(MIFlags", "whatever the flags"),
        ([f"(G_ANDN $d, $a), {AND}"], "(G_ANDN", "takes 3 operands"),
        (["(G_ANDN $d, $a, $b), (apply [{ f(); }])"], " f();", "cannot have C++"),
        (["(G_ANDN $d, $a, $b), (apply (G_LOAD $d, $a))"], "G_LOAD", "cannot access memory"),
        (["(G_ANDN $d, $a, $b), (G_AND $d, $a, $b)"], "G_AND", "apply"),
        (["(G_ANDN $d, $a, $b), (apply (G_AND $d, $a, $c))"], "$c", "$c"),
        ([f"(G_ANDN i32:$d, i8:$a, $b), {AND}"], "", "it is i8"),
        (["(G_SUMS $s, $t, $a, $b), (apply (G_ADD $s, $a, $b))"], "", "$t"),
    ],
)
def test_a_bad_meaning_is_an_error_for_check_and_verify(meanings, at, words, tmp_path, capsys):
    path = tmp_path / "rules.td"
    path.write_text(OPCODES + "".join(f"def : GIMeaning<{each}>;\n" for each in meanings) + RULE)
    with pytest.raises(gicomb.InputError) as raised:
        gicomb.verify_rules(path)
    [error] = (each for each in raised.value.diagnostics if each.severity == "error")
    assert words in error.message and error.span.text.startswith(at)
    assert main(["check", str(path)]) == 1
    assert error.message in "".join(capsys.readouterr())


def test_the_compiler_reads_no_meaning(tmp_path):
    path = tmp_path / "rules.td"
    path.write_text(
        f'{OPCODES}def : GIMeaning<(G_OR $d), (apply)>;{RULE} def C : GICombiner<"I", [r]>;'
    )
    script = "import gicomb, sys; gicomb.compile(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script, path], text=True)
    assert "read_rule" in loaded and "meaning" not in loaded


@pytest.mark.parametrize("page", ["meanings", "memory"])
@pytest.mark.solver_bound
def test_the_rule_in_the_manual_is_proved(page, tmp_path):
    text = (Path(__file__).parents[2] / f"docs/{page}.md").read_text()
    [example] = re.findall(r"```tablegen\n(.*?)```", text, re.S)
    (tmp_path / "rules.td").write_text(OPCODES + example)
    assert [r.verdict for r in gicomb.verify_rules(tmp_path / "rules.td", widths=[32])] == [
        "proved"
    ]
