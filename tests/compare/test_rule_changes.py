"""`gicomb diff` with no run: what differs is said, and a change of spelling is not a change."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gicomb
from gicomb.cli.main import main
from tests.support.matchers import ALL_COMBINES, rule_file

ROOT = Path(__file__).parents[2]
RULES = """
include "gicomb/Prelude.td"
include "gicomb/Extensions.td"
def data : GIDefMatchData<"int">;
def fast : Predicate<"isFast()">;
def either : GICombinePatFrag<(outs root:$r), (ins $v), [
  (pattern (G_AND $r, $v, 3)), (pattern (G_AND $r, $v, 4))]>;
let Predicates = [fast] in
def a : GICombineRule<(defs root:$d), (match (G_OR $d, $x, 0)), (apply (COPY $d, $x))>;
def b : GICombineRule<(defs root:$d, data:$m), (match (G_OR $d, $y, 1)), (apply [{ f(${m}); }])>;
def c : GICombineRule<(defs root:$d), (match (G_OR $d, $z, 5)), (apply (G_FREEZE $d, $z))>;
def e : GICombineRule<(defs root:$d), (match (either $d, $w)), (apply (G_ABS $d, $w))>;
def some : GICombineGroup<[a, b]>;
def C : GICombiner<"CImpl", [a, b, c, e]>;
"""


@pytest.fixture
def diff(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(new, *arguments, old=RULES):
        Path("old.td").write_text(old)
        Path("new.td").write_text(new)
        return main(["diff", "old.td", "new.td", *arguments]), *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("$x, 0", "$x, 2", ["changed a", "- if root.2 == 0", "+ if root.2 == 2"]),
        (
            "isFast",
            "isSlow",
            ["changed a", "- if the subtarget has isFast()", "+ if the subtarget has isSlow()"],
        ),
        (
            '"isFast()">;',
            '"isFast()"> { let RecomputePerFunction = 1; }',
            [
                *("changed a", "- if the subtarget has isFast()"),
                "+ if the subtarget has isFast(), asked for each function",
            ],
        ),
        (
            "G_ABS",
            "G_BSWAP",
            ["changed e", "- root.0 = G_ABS root.1", "+ root.0 = G_BSWAP root.1"],
        ),
        (
            "f(${m})",
            "f(${m}, ${y})",
            ["changed b", "- apply C++: f(${data0});", "+ apply C++: f(${data0}, ${root.1});"],
        ),
        (
            '"int"',
            '"long"',
            ["changed b", "- type of ${data0}: int", "+ type of ${data0}: long"],
        ),
        (
            "3)), (pattern (G_AND $r, $v, 4",
            "4)), (pattern (G_AND $r, $v, 3",
            ["changed e", "only the order or the repeats of its alternatives differ"],
        ),
        (
            ", (pattern (G_AND $r, $v, 4))",
            "",
            [
                *(
                    "changed e",
                    "- if root is G_AND",
                    "- if root.2 is a constant",
                    "- if root.2 == 4",
                ),
                *("- root.0 = G_ABS root.1", "- erase root"),
            ],
        ),
        ("[a, b, c, e]", "[b, c, a, e]", ["moved a", "now tried after b, c"]),
        ("[a, b, c, e]", "[c, a, b, e]", ["moved c", "now tried before a, b"]),
        ("[a, b, c, e]", "[a, c, e]", ["removed b"]),
    ],
)
def test_each_change_is_said(diff, old, new, expected):
    status, out, err = diff(RULES.replace(old, new))
    assert (status, err) == (1, "")
    assert [" ".join(line.split()) for line in out.splitlines()[:-1]] == expected


@pytest.mark.parametrize(
    ("old", "new"),
    [(r"\$x", "$other"), (r"\bm\b", "info"), ("CImpl", "Other"), ("a, b, c, e", "e, some, c")],
)
def test_a_change_of_spelling_is_none(diff, old, new):
    assert diff(re.sub(old, new, RULES)) == (0, "rules: no change\n", "")


def test_a_mixin_that_only_reorders_a_rules_own_alternatives_is_a_change(diff):
    old = RULES.replace("(G_AND $r, $v, 3)", "(G_AND $r, $v, $any)")
    status, out, _ = diff(old.replace("$d, $w))>;", "$d, $w))>, GIListed;"), old=old)
    assert status == 1
    assert out.startswith("changed     e\n    only the order or the repeats of its alternatives")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("(G_CONSTANT $d, 0))>", "(G_CONSTANT $d, 0))>, GIInheritsNoFlags"),
        ("[{ f();\n g(); }])>", "[{ f();\n   g(); }])>"),
        ("[{ f();\n g(); }])>", "[{ f(); \n g(); }])>"),
    ],
)
def test_the_lines_of_a_change_show_it(diff, old, new):
    old, new = (RULES.replace("(G_FREEZE $d, $z))>", each) for each in (old, new))
    _, lost, gained, _ = diff(new, old=old)[1].splitlines()
    assert lost.removeprefix("    -") != gained.removeprefix("    +")


def test_long_cxx_with_many_equal_lines(diff):
    """Work that grew with the cube of the number of closing braces would take an hour."""
    old, new = ("".join(f"if ({x}{n}) {{\n}}\n" for n in range(4_000)) for x in "ab")
    _, out, _ = diff(RULES.replace("f(${m});", new), old=RULES.replace("f(${m});", old))
    assert "- apply C++: if (a3999) {" in out and "+ apply C++: if (b3999) {" in out


def test_renamed_rules_are_followed(diff):
    swapped = re.sub(r"\b[ac]\b", lambda name: {"a": "c", "c": "a"}[name[0]], RULES)
    status, out, _ = diff(swapped)
    assert status == 0
    assert out == "renamed     a is now c\nrenamed     c is now a\nrules: 2 renamed\n"
    status, out, _ = diff(swapped.replace("[c, b, a", "[b, c, a"), "--format=json")
    [moved] = [each for each in json.loads(out)["rules"] if each["how"] == "moved"]
    assert status == 1
    assert (moved["old"], moved["new"], moved["after"]) in [("a", "c", ["b"]), ("b", "b", [])]


def test_choosing_the_sides_and_the_rules(diff):
    added = "added       c\nadded       e\nrules: 2 added\n"
    assert diff(RULES, "--old", "some") == (1, added, "")
    assert diff(RULES, "--combiner", "a", "--new", "some")[1].startswith("added       b\nrules")
    assert diff(RULES, "--old", "some", "--rule", "e")[1] == "added       e\nrules: 1 added\n"
    assert diff(RULES, "--old", "some", "--rule", "some")[0] == 0


@pytest.mark.parametrize(
    ("new", "arguments", "message"),
    [
        (RULES.replace("G_ABS", "G_ASB"), [], "new.td:12:"),
        (RULES + 'def D : GICombiner<"DImpl", [a]>;', [], "has several combiners"),
        (RULES, ["--new", "sone"], "did you mean 'some'?"),
        (RULES, ["--rule", "fast"], "neither side has a rule named 'fast'"),
        (RULES, ["--generate", "3"], "--generate needs a run"),
        (RULES, ["in.mir"], "--llvm PREFIX is needed"),
        (RULES, ["in.mir", "--no-run"], "--no-run cannot be used with an INPUT"),
        (RULES, ["--llvm", "nowhere"], "is not an LLVM install"),
    ],
)
def test_trouble_exits_2(diff, new, arguments, message):
    status, out, err = diff(new, *arguments)
    assert (status, out) == (2, "")
    assert message in err


@settings(max_examples=20)
@given(st.permutations(range(6)))
def test_the_moves_are_the_pairs_that_changed_places(order):
    rule = "def r{0} : GICombineRule<(defs root:$d), (match (G_OR $d, $x, {0})), (apply [{{}}])>;"
    text = 'include "gicomb/Prelude.td"\n' + "\n".join(map(rule.format, range(6)))
    for name, numbers in ("A", range(6)), ("B", order):
        text += f"def {name} : GICombineGroup<[{', '.join(f'r{n}' for n in numbers)}]>;\n"
    found = gicomb.diff_rules("r.td", "r.td", old_name="A", new_name="B", reader=reading(text))
    pairs = [(each.new, other) for each in found.changes for other in each.before]
    pairs += [(other, each.new) for each in found.changes for other in each.after]
    expected = [(f"r{a}", f"r{b}") for n, a in enumerate(order) for b in order[n:] if a > b]
    assert sorted(pairs) == sorted(expected)


def reading(text):
    return lambda path: text if path == "r.td" else Path(path).read_text()


def test_two_reads_of_the_same_rules_agree(tmp_path):
    """No check or action may hold anything that belongs to one read of a file."""
    for path in sorted(ROOT.glob("examples/*.td")):
        copy = tmp_path / path.name
        copy.write_text("// This moves every span.\n" + path.read_text())
        assert gicomb.diff_rules(path, copy, include_dirs=[path.parent]).changes == []


def test_two_reads_of_llvms_rules_agree(diff, llvm):
    text = rule_file(ALL_COMBINES)
    done = diff(text, "--llvm", str(llvm.prefix), "--no-run", old=text)
    assert done == (0, "rules: no change\n", "")


def test_the_example_of_the_manual_is_real_and_needs_no_extra(tmp_path):
    blocks = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs/diff.md").read_text(), re.S)
    (tmp_path / "old.td").write_text(blocks[1])
    (tmp_path / "new.td").write_text(blocks[2])
    command, _, expected = blocks[3].partition("\n")
    script = "import sys; sys.modules.update(z3=None, yaml=None, networkx=None);"
    script += "from gicomb.cli.main import run; run()"
    words = [sys.executable, "-c", script, *command.split()[2:]]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (1, expected, "")
