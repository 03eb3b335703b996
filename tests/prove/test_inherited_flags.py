"""`gicomb verify` notes a proved rule that llvm-tblgen's matcher would make wrong."""

import json
import re
from pathlib import Path

import pytest

import gicomb
from gicomb.cli.main import main
from tests.prove.test_command import HEADER, RIGHT, WRONG, rule

pytestmark = pytest.mark.solver_bound

NEGATED = "(G_SUB i8:$t, $a, $b), (G_SUB $d, 0, $t)"
SWAPPED = "(G_SUB $d, $b, $a)"
NOTE = (
    "it is wrong under llvm-tblgen 22, where a new {}; "
    "'gicomb export --to tablegen' writes a form that is right there"
)
NSW = "G_SUB inherits nsw"
STOCK = {
    "inherits": (NEGATED, SWAPPED, NSW),
    "cleared_in_vain": (NEGATED, "(G_SUB $d, $b, $a, (MIFlags (not NoSWrap)))", NSW),
    "has_code": (
        f"{NEGATED}, [{{ return f(); }}]",
        SWAPPED,
        f"{NSW}, unless its C++ excludes that",
    ),
    "other_opcode": ("(G_MUL i8:$d, $x, -1)", "(G_SUB $d, 0, $x)", "G_SUB inherits nuw"),
    "inner": (
        "(G_ADD i8:$t, $a, $b), (G_ADD $d, $t, $c)",
        "(G_ADD $u, $b, $c), (G_ADD $d, $a, $u)",
        "G_ADD inherits nsw",
    ),
    "ruled_out": (f"{NEGATED[:-1]}, (MIFlags (not NoSWrap, NoUWrap)))", SWAPPED, None),
    "harmless": ("(G_ADD i8:$d, $a, $b)", "(G_ADD $d, $b, $a)", None),
    "meaningless": ("(G_SUB i8:$d, -1, $x)", "(G_XOR $d, $x, -1)", None),
}


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda rules: Path("rules.td").write_text(HEADER + rules)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_rule_has_a_note_just_if_inherited_flags_make_it_wrong(write, jobs):
    write("".join(rule(name, match, apply) for name, (match, apply, _) in STOCK.items()))
    results = gicomb.verify_rules("rules.td", jobs=jobs)
    assert [(each.rule, each.verdict, each.notes) for each in results] == [
        (name, "proved", (NOTE.format(cause),) if cause else ())
        for name, (*_, cause) in STOCK.items()
    ]
    inheriting = gicomb.verify_rules("rules.td", inherit_flags=True, jobs=1)
    assert [bool(each.counterexample) for each in inheriting] == [bool(r.notes) for r in results]
    assert not any(each.notes for each in inheriting)


def test_a_rule_that_llvm_tblgen_cannot_read_has_no_note(write):
    write(rule("nested", "(G_SUB $d, 0, (G_SUB i8:$a, $b))", SWAPPED))
    assert [(r.verdict, r.notes) for r in gicomb.verify_rules("rules.td")] == [("proved", ())]
    assert gicomb.verify_rules("rules.td", inherit_flags=True)[0].verdict == "refuted"


def test_json_and_sarif_have_the_note(write, capsys):
    def printed(format):
        assert main(["verify", "rules.td", "--widths=8", "-j1", f"--format={format}"]) == 1
        return json.loads(capsys.readouterr().out)

    write(RIGHT + rule("noted", NEGATED, SWAPPED) + WRONG)
    assert [each["notes"] for each in printed("json")] == [[], [NOTE.format(NSW)], []]
    noted, wrong = printed("sarif")["runs"][0]["results"]
    assert noted["message"]["text"] == f"noted: proved: at s8\nnote: {NOTE.format(NSW)}"
    assert noted["locations"][0]["physicalLocation"]["region"]["startLine"] == 4
    assert (noted["level"], wrong["level"]) == ("note", "error")


def test_sarif_is_only_for_proofs(write, capsys):
    write(RIGHT)
    assert main(["verify", "rules.td", "--run", "--format=sarif"]) == 2
    assert "--format sarif is for proofs" in capsys.readouterr().err


def test_the_example_in_the_manual_is_real(write, capsys):
    page = (Path(__file__).parents[2] / "docs/verify.md").read_text()
    source, shown = re.findall(r"```\w+\n(.*?)```", page.split("## Under llvm-tblgen")[1], re.S)[:2]
    write(source)
    assert main(["verify", "rules.td"]) == 0
    assert capsys.readouterr().out.startswith(shown)
