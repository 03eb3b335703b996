"""Each file in verdicts/ gets the verdicts that its first lines call for."""

from pathlib import Path

import pytest

import gicomb
from gicomb.cli.main import main
from gicomb.rules.rulebook import RuleBook

FOLDER = Path(__file__).parent / "verdicts"
EXPECTED = {
    "big-pack": ["unsupported"],
    "lane-index": ["refuted"],
    "load-width": ["refuted"],
    "pointer-widths": ["refuted"] * 2,
    "three-lanes": ["refuted"],
    "untried-inputs": ["refuted"] * 5,
    "vector-powi": ["unsupported", "proved"],
    "vector-select": ["refuted"],
}


@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.td")))
def test_verdicts(name):
    results = gicomb.verify_rules(FOLDER / f"{name}.td", jobs=1)
    assert [result.verdict for result in results] == EXPECTED[name]


@pytest.mark.parametrize(
    ("name", "outcome"),
    [
        ("lane-index", "made invalid MIR"),
        ("pointer-widths", "0 proved, 1 refuted"),
        ("three-lanes", "0 proved, 1 refuted"),
        ("vector-select", "1 changed function: 0 proved"),
    ],
)
def test_a_refuted_rule_goes_wrong_in_llc(name, outcome, llvm, capsys):
    files = [str(FOLDER / f"{name}.{suffix}") for suffix in ("td", "ll")]
    triple = [] if name == "pointer-widths" else ["--triple=aarch64"]
    main(["try", *files, f"--llvm={llvm.prefix}", "--replace", "--verify", *triple])
    assert outcome in "".join(capsys.readouterr())


def test_a_counterexample_says_what_it_assumes():
    twice, _, _, flush, _ = gicomb.verify_rules(FOLDER / "untried-inputs.td", jobs=1)
    one, other = twice.counterexample.operands
    assert (one.name, other.name) == ("x", "x")
    assert (one.lanes[0] + other.lanes[0]) % 2**32 == twice.counterexample.after[0].lanes[0]
    assert "(G_FREEZE $x)" in twice.counterexample.notes[0]
    assert flush.counterexample.target == ("denormals are flushed to zero",)
    narrow, _ = gicomb.verify_rules(FOLDER / "pointer-widths.td", jobs=1)
    assert narrow.counterexample.target == ("p270 has 32 bits",)


def test_a_pack_of_any_length_is_refused_by_its_count(tmp_path):
    path = tmp_path / "rules.td"
    path.write_text((FOLDER / "big-pack.td").read_text().replace("<10000>", "<16777215>"))
    [result] = gicomb.verify_rules(path)
    assert result.reason == "its G_BUILD_VECTOR has more than 257 operands"


def test_each_nested_group_is_listed_at_most_twice(tmp_path, monkeypatch):
    groups = "".join(f"def g{n + 1} : GICombineGroup<[g{n}]>;\n" for n in range(300))
    path = tmp_path / "rules.td"
    path.write_text((FOLDER / "big-pack.td").read_text().replace("def r ", "def g0 ") + groups)
    listed, members = [], RuleBook._members
    monkeypatch.setattr(RuleBook, "_members", lambda *a: listed.append(a[1]) or members(*a))
    assert [result.rule for result in gicomb.verify_rules(path)] == ["g0"]
    assert 300 <= len(listed) <= 600
