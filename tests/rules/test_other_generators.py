"""What is taken out of the input of other generators, held against llvm-tblgen's own records."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gicomb
from gicomb.cli import tblgen
from gicomb.rules.other_generators import without_rules
from gicomb.tablegen.prune.copies import ROOT

LANGUAGE = """\
class Predicate<string text> { string Text = text; }
class Requires<list<Predicate> all> { list<Predicate> Predicates = all; }
class Instruction { dag Pattern = ?; }
class Table { string FilterClass = ?; }
def ops;
class GISpecialType;
class GITypeOf<string name> : GISpecialType { string Name = name; }
class GICombine { list<GICombine> Rules = ?; }
class GICombineGroup<list<GICombine> rules> : GICombine { let Rules = rules; }
class GICombineRule<dag body> : GICombine { dag Body = body; list<Predicate> Predicates = []; }
class GICombinePatFrag<dag body> { dag Body = body; }
class GIDefMatchData<string type> { string Type = type; }
def HasA : Predicate<"a">;
"""
RULE = "GICombineRule<(ops)>"
RULE_CLASSES = {"GICombine", "GICombinePatFrag", "GIDefMatchData", "GISpecialType"}

# Each case has a rule file, the text after its `include`, and the rules that must stay.
CASES = {
    "each kind": (
        f"""def data : GIDefMatchData<"int">; def frag : GICombinePatFrag<(ops)>;
        def r : GICombineRule<(ops frag, data, GITypeOf<"$x">)>, Requires<[HasA]>;
        def : {RULE}; def g : GICombineGroup<[r]>; def I : Instruction;""",
        "",
        "",
    ),
    "templates": (
        f"""class Rule<int n> : GICombineRule<(ops n)>;
        multiclass Two {{ def _a : Rule<1>; def _b : Rule<2>; }}
        multiclass Four : Two {{ defm _more : Two; }}
        defm x : Four, Requires<[HasA]>;
        foreach n = [1, 2] in {{ defvar m = !add(n, 1); if !eq(n, 1) then def y#n : Rule<m>; }}
        let Predicates = [HasA] in let Body = (ops 1) in def z : {RULE};""",
        "",
        "",
    ),
    "a let with both": (
        f"""class Both : Instruction, Requires<[]>;
        let Predicates = [HasA] in {{ // Not only a GICombineRule.
          def r : {RULE}; def I : Both; def s : {RULE}; }}""",
        "",
        "",
    ),
    "a rule that makes a predicate": (
        f"""def f : GICombinePatFrag<(ops)>; def other : {RULE};
        let Predicates = [Predicate<"b">] in def r : GICombineRule<(ops f)>;""",
        "",
        "f r",
    ),
    "a class that makes a predicate": (
        f"""class Rule : {RULE} {{ let Predicates = [Predicate<"b">]; }} def r : Rule;""",
        "",
        "r",
    ),
    "a rule that is an instruction": (f"def r : {RULE}, Instruction; def s : {RULE};", "", "r"),
    "a multiclass with both": (
        f"multiclass M {{ def _r : {RULE}; def _i : Instruction; }} defm x : M;",
        "",
        "x_r",
    ),
    "a loop with both": (
        f"foreach n = [1] in {{ def r#n : {RULE}; def i#n : Instruction; }}",
        "",
        "r1",
    ),
    "a defset": (f"defset list<GICombine> all = {{ def r : {RULE}; }} def s : {RULE};", "", "r"),
    "named by a variable": (
        f"def r : {RULE}; def g : GICombineGroup<[r]>; def s : {RULE}; defvar v = g;",
        "",
        "r g",
    ),
    "named by an empty let": (f"def r : {RULE}; let Rules = [r] in {{}}", "", "r"),
    "named later": (
        f"def r : {RULE}; def s : {RULE};",
        "def I : Instruction { let Pattern = (ops r); }",
        "r",
    ),
    "a computed name, named later": (
        f"foreach n = [1, 2] in def r#n : {RULE}; def s : {RULE};",
        "let Pattern = (ops r2) in def I : Instruction;",
        "r1 r2",
    ),
    "the same word with another meaning": (
        f"def ext : {RULE};",
        """class C<int ext> { int N = ext; string S = "ext"; dag D = (ops $ext); } // ext
        multiclass M { def ext : Instruction; } defm I : M;
        foreach ext = [1] in def J#ext : C<ext>;""",
        "",
    ),
    "a table of rules": (
        f"def r : {RULE};",
        'def T : Table { let FilterClass = "GICombineRule"; }',
        "r",
    ),
    "a table of what rules make": (
        'def r : GICombineRule<(ops GITypeOf<"$x">)>;',
        'def T : Table { let FilterClass = "GISpecialType"; }',
        "r",
    ),
    "a question": (
        f"def r : {RULE};",
        'if !exists<GICombine>("r") then def I : Instruction;',
        "r",
    ),
    "directives in a rule": (
        """def r : GICombineRule<(ops\n#define SEEN\n#ifdef SEEN\n 1)>;\n#else\n 2)>;
        def Hidden : Instruction;\n#endif\ndef I : Instruction;""",
        "#ifdef SEEN\ndef J : Instruction;\n#endif",
        "",
    ),
    "code that spans lines": (
        f"def r : {RULE}; def P : Predicate<[{{a  \n  b}}]>; /* c\n d */ def s : {RULE};",
        "",
        "",
    ),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / "language.td").write_text(LANGUAGE)
    monkeypatch.chdir(tmp_path)


def write(rules, after="", include='include "rules.td"'):
    Path("src/rules.td").write_text(rules + "\n")
    Path("src/after.td").write_text(after + "\n")
    Path("src/top.td").write_text(f'include "language.td"\n{include}\ninclude "after.td"\n')


def prune():
    return without_rules("src/top.td", ["src"], [])


def step():
    return tblgen.main(
        ["-gen-input-without-rules", "-Isrc", "src/top.td", "-o", "out/top.td", "-d", "deps"]
    )


def dump(llvm, *arguments):
    text = subprocess.check_output([llvm.tblgen, "-dump-json", *arguments], text=True)
    return {name: record for name, record in json.loads(text).items() if name[0] != "!"}


def compare_with_whole_input(llvm):
    """Checks that no other record has changed, and gives the rules that have stayed."""
    assert step() == 0
    whole = dump(llvm, "-Isrc", "src/top.td")
    left = dump(llvm, "-Iout/top.td.copies", "-Isrc", "out/top.td")

    def others(records):
        kept = [r for r in records.values() if not set(r["!superclasses"]) & RULE_CLASSES]
        return sorted(re.sub(r"anonymous_\d+", "", json.dumps(each)) for each in kept)

    assert others(left) == others(whole)
    rules = (r for r in left.values() if set(r["!superclasses"]) & RULE_CLASSES)
    return {rule["!name"] for rule in rules if not rule["!anonymous"]}


@pytest.mark.parametrize("case", CASES)
def test_only_rules_that_nothing_needs_go(llvm, case):
    rules, after, staying = CASES[case]
    write(rules, after)
    assert compare_with_whole_input(llvm) == set(staying.split())


@pytest.mark.parametrize(
    ("include", "staying"),
    [
        ('let Predicates = [HasA] in { include "rules.td" }', ""),
        ('include "./rules.td"', ""),
        ('let Predicates = [HasA] in include "rules.td"', "r"),
        ('include "../src/rules.td"', "r"),
        ('include "src/rules.td"', "r"),
        ('include "HERE/src/rules.td"', "r"),
        ('multiclass M { include "rules.td" } defm x : M;', "xr"),
        ('include "rules.td"\ndef g : GICombineGroup<[r]>;', ""),
    ],
)
def test_ways_to_include_a_rule_file(llvm, include, staying):
    write(f"def r : {RULE};", include=include.replace("HERE", os.getcwd()))
    assert compare_with_whole_input(llvm) == set(staying.split())


@pytest.mark.parametrize(("otherwise", "staying"), [("", ""), (f"def s : {RULE};", "r s")])
def test_a_file_that_is_included_twice(llvm, otherwise, staying):
    rules = f"#ifndef ONCE\n#define ONCE\ndef r : {RULE};\n#else\n{otherwise}\n#endif"
    write(rules, include='include "rules.td"\ninclude "rules.td"')
    assert compare_with_whole_input(llvm) == set(staying.split())


_STATEMENTS = [
    f"def r{{n}} : {RULE};",
    "def r{n} : GICombineRule<(ops {earlier})>;",
    "let Predicates = [HasA] in {{ def r{n} : GICombineRule<(ops\n{earlier})>; }}",
    'let Predicates = [Predicate<"{n}">] in def r{n} : GICombineRule<(ops {earlier})>;',
    "foreach i = [{n}] in def r#i : GICombineRule<(ops {earlier})>;",
    "class C{n} : GICombineRule<(ops {earlier})>; def r{n} : C{n};",
    'multiclass M{n} {{ def "{n}" : GICombineRule<(ops {earlier})>; }} defm r : M{n};',
    "def r{n} : Instruction {{ let Pattern = (ops {earlier}); }}",
    "defvar r{n} = (ops {earlier});",
]


@settings(max_examples=40)
@given(data=st.data())
def test_random_mixtures_keep_every_other_record(llvm, data):
    statements = []
    for n in range(data.draw(st.integers(1, 8))):
        earlier = data.draw(st.sampled_from(["HasA", *(f"r{k}" for k in range(n))]))
        statements.append(data.draw(st.sampled_from(_STATEMENTS)).format(n=n, earlier=earlier))
    cut = data.draw(st.integers(0, len(statements)))
    write("\n".join(statements[:cut]), "\n".join(statements[cut:]))
    compare_with_whole_input(llvm)


BEFORE = f"""\
def r : {RULE};
let Predicates = [HasA] in def s : {RULE};
def P : Predicate<"p">;
defvar v = 1;
"""


@pytest.mark.parametrize(
    ("old", "new", "is_noticed"),
    [
        ("def r : GICombineRule<(ops", "def renamed : GICombineRule<(ops 1,\n\n 2", False),
        ("def r", f"// A comment.\nclass C : {RULE};\ndef q : C;\ndef r", False),
        ("[HasA]", "[]", False),
        ("def P :", "def   P /* A comment. */ :", False),
        ("def r", "#ifdef NEVER\ndef I : Instruction;\n#endif\ndef r", False),
        ('"p"', '"q"', True),
        ("v = 1", "v = 2", True),
        ("v = 1", "v = r", True),
        ("def r", "#define MORE\ndef r", True),
        ("def r", 'assert 1, "";\ndef r', True),
    ],
)
def test_the_digest_changes_with_what_stays(old, new, is_noticed):
    after = "#ifdef MORE\ndef J : Instruction;\n#endif"
    write(BEFORE, after)
    before = prune().digest
    write(BEFORE.replace(old, new, 1), after)
    assert (prune().digest != before) == is_noticed


@pytest.mark.parametrize("moved", ["def r", "I :"])
def test_an_instruction_that_moves_is_noticed(moved):
    """LLVM writes the line of a record's name, which need not be that of its `def`."""
    write(rules := BEFORE + "def I : Instruction;")
    before = prune().digest
    write(rules.replace(moved, "\n" + moved))
    assert prune().digest != before


def test_a_root_with_rules_is_copied_too():
    write("", include=f"def r : {RULE};")
    assert set(prune().copies) == {ROOT, "language.td"}


def test_a_file_as_saved_on_windows_gives_the_same_copy():
    write(BEFORE)
    clean = prune()
    Path("src/rules.td").write_bytes(
        b"\xef\xbb\xbf" + (BEFORE + "\n").replace("\n", "\r\n").encode()
    )
    assert prune() == clean


@pytest.mark.parametrize("fault", ["def t : GICombineRule<(ops>;", "def t : GICombineRul<(ops)>;"])
def test_a_fault_leaves_the_earlier_output_whole(fault, capfd):
    write(BEFORE)
    assert step() == 0
    files = {path: path.read_text() for path in Path("out").rglob("*.td") if path.is_file()}
    write(BEFORE + fault)
    assert step() == 1
    assert "src/rules.td:5:" in capfd.readouterr().err
    assert files == {path: path.read_text() for path in files}


def test_a_copy_goes_when_its_file_has_no_more_rules():
    write(BEFORE)
    step()
    assert Path("out/top.td.copies/rules.td").exists()
    write("def I : Instruction;")
    step()
    assert not Path("out/top.td.copies/rules.td").exists()


def test_an_input_with_no_rules_is_not_judged():
    Path("plain.td").write_text("def broken :")
    assert without_rules("plain.td", [], []).copies == {}
    with pytest.raises(gicomb.InputError, match="cannot read"):
        without_rules("absent.td", [], [])
