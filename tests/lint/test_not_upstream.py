"""`not-upstream` says what a real llvm-tblgen does, and is on where that program reads rules."""

import random
import re
import tomllib
from pathlib import Path

import pytest

import gicomb
from gicomb.export.portability.differences import differences
from gicomb.export.portability.rows import UNREPORTED, Row
from gicomb.matcher.lower import lower
from gicomb.rules.load import open_in_project
from tests.support.matchers import PREAMBLE
from tests.support.stock_verdicts import edgy_rules, refused_by_lint, refused_by_tblgen, sound_rules

TESTS = Path(__file__).parents[1]
RULE_NAME = r"def (\w+) : GICombineRule"
ONLY = ["not-upstream"]


def rule(match, apply="(GIReplaceReg $d, $a)", name="r"):
    return f"def {name} : GICombineRule<(defs root:$d), (match {match}), (apply {apply})>;\n"


NEGATED = rule("(G_SUB $t, $a, $b), (G_SUB $d, 0, $t)", "(G_SUB $d, $b, $a)")
EDGES = {
    "plain": (18, "(G_ADD $d, $a, 0)"),
    "intrinsic": (19, "(int_aarch64_crc32b $d, $a, 0)"),
    "pack": (20, "(G_BUILD_VECTOR $d, $a, GIVariadic<>:$rest)", "[{ go(); }]"),
    "newer_opcode": (21, "(G_FMINIMUMNUM $d, $a, $a)"),
    "newer_flag": (22, "(G_PTR_ADD $d, $a, 0, (MIFlags InBounds))"),
    "no_flags": (None, "(G_ADD $d, $a, 0, (MIFlags))"),
    "nested": (None, "(G_SUB $d, (G_ADD $a, $b), $b)"),
    "result_used_twice": (None, "(G_ABS $t, $a), (G_AND $d, $t, $t)"),
    "type_of_in_match": (None, '(G_SHL $d, $a, GITypeOf<"$a">:$b)'),
    "pack_of_results": (None, "(G_UNMERGE_VALUES GIVariadic<>:$all, $a):$d", "[{ go(); }]"),
    "untyped_constant": (None, "(G_XOR $d, $a, $a)", "(G_CONSTANT $d, 0)"),
    "typed_by_a_copy": (None, "(G_ABS $d, $a)", "(COPY $t, $a), (COPY $d, $t)"),
}
"""For each rule, the first release that accepts it, if any does, and its match and apply."""


def test_it_refuses_the_rules_that_llvm_tblgen_does(each_llvm, tmp_path):
    llvm, path = each_llvm, tmp_path / "r.td"
    edges = {name: rule(*parts, name=name) for name, (_, *parts) in EDGES.items()}
    expected = {name for name, (first, *_) in EDGES.items() if not first or llvm.major < first}
    assert refused_by_tblgen(llvm, edges, path).keys() == expected
    # The prelude has the words of every release, so only the lint can object to one. It has no
    # target's intrinsics.
    with_prelude = refused_by_lint(llvm, edges, path, 'include "gicomb/Prelude.td"\n')
    assert with_prelude.keys() == expected - {"intrinsic"}
    assert ("intrinsic" in refused_by_lint(llvm, edges, path)) == ("intrinsic" in expected)

    rules = sound_rules(llvm, edgy_rules(random.Random(1), 100), path)
    ours = refused_by_lint(llvm, rules, path)
    assert ours.keys() == refused_by_tblgen(llvm, rules, path).keys()
    assert 10 < len(ours) < len(rules) - 10


def test_it_knows_every_row_of_the_table_of_differences():
    text = (TESTS.parent / "docs/differences.md").read_text("utf-8")
    table = text.partition("## What a matcher does")[2].partition("\n## ")[0]
    rows = re.findall(r"^\| (.*)", table, re.M)[1:]
    found = [next((each.value for each in Row if row.startswith(each.value)), row) for row in rows]
    assert sorted(found) == sorted(each.value for each in Row)


def test_it_reports_the_rules_that_run_differently_in_llc(llvm, write):
    """The tests of the export show in llc that each of these rows' rules does run differently."""
    cases = tomllib.loads((TESTS / "export/tablegen_rows.toml").read_text("utf-8"))["row"]
    path = write("r.td", PREAMBLE + "\n".join(case["rules"] for case in cases))
    book = open_in_project(path, llvm=llvm.prefix).book
    missed = set()
    for case in cases:
        rules = map(book.rule, map(book.records.lookup, re.findall(RULE_NAME, case["rules"])))
        rows = {found.row for each in rules for found in differences(each, lower(each), 22)}
        missed |= {Row(case["starts"])} - rows
    assert missed - UNREPORTED.keys() == {Row.EARLY_CHECK}, "only that row needs a list of rules"


LOAD = "(G_LOAD $t, $p):$load, (G_SEXT $d, $t), [{ return %s; }]", "(G_SEXTLOAD $d, $p)"
FIRST = "(G_UADDO $a, $carry, $x, $y):$add, (G_ABS $d, $a)"
SHARED = rule("(G_UMIN $t, $a, $b), (G_UMAX $d, $t, $a)") + rule(
    "(G_AND $t, $a, $b), (G_UMAX $d, $t, $a)", name="s"
)
LIST = "def G : GICombineGroup<[r, s]>;\n"
CASES = {
    "inherited flags": (NEGATED, {"G_SUB": "inherits 'nuw' or 'nsw'"}),
    "a root without them": (NEGATED.replace("$t))", "$t, (MIFlags (not NoSWrap, NoUWrap))))"), {}),
    "flags that are asked for": (
        NEGATED.replace("$t))", "$t):$mi)").replace("$a))", "$a, (MIFlags $mi)))"),
        {},
    ),
    "an opcode that has no flags": (rule("(G_ADD $d, $a, $b)", "(G_XOR $d, $a, $b)"), {}),
    "a load": (rule(LOAD[0] % "ok(${p})", LOAD[1]), {"G_LOAD": "volatile"}),
    "a load that C++ looks at": (rule(LOAD[0] % "isSimple(*${load})", LOAD[1]), {}),
    "a first result": (rule(FIRST, "[{ go(); }]"), {"$a": "another result of G_UADDO"}),
    "a result that C++ looks at": (rule(FIRST + ", [{ return ok(${add}); }]", "[{ go(); }]"), {}),
    "a copy": (rule("(COPY $d, $a)", "(G_ABS $d, $a)"), {"$": "may be a physical register"}),
    "a copy with types": (rule("(COPY i32:$d, i32:$a)", "(G_ABS $d, $a)"), {}),
    "a shared check": (SHARED + LIST, {"$a": "is shared with"}),
    "the same check in two lists": (SHARED, {}),
    "an extension": (
        rule("(G_OR $d, $a, 0)").replace(">;", ">, GICommutative;"),
        {"GICommutative": "would refuse 'r': 'GICommutative' is an extension"},
    ),
    "a silenced rule": (f"// gicomb: ignore[not-upstream]\n{NEGATED}", {}),
}
"""Rules, and for the start of each text that is reported, words of the message."""


@pytest.mark.parametrize("name", CASES)
def test_case(findings, name):
    text, expected = CASES[name]
    found = findings(text, select=ONLY, costly_fixes=False)
    assert bool(found) == bool(expected), found
    for start, words in expected.items():
        assert all(d.span.text.startswith(start) and words in d.message for d in found), found


def test_a_rule_has_one_finding_with_its_other_reasons_as_notes(findings):
    text = rule("(G_MUL $d, (G_ABS $a), GIConstant:$c), (GIIsPowerOf2 $c)")
    (found,) = findings(text, select=ONLY, costly_fixes=False)
    places = [found.span, *(note.span for note in found.notes)]
    assert [place.text.split(":")[0] for place in places] == ["G_ABS", "GIConstant", "GIIsPowerOf2"]


def test_llvms_own_rules_are_not_refused_and_few_run_differently(llvm):
    path = llvm.include_dir / "llvm/Target/GlobalISel/Combine.td"
    found = gicomb.check(path, select=ONLY, costly_fixes=False).diagnostics
    assert 0 < len(found) < 20 and all(" inherits " in d.message for d in found)


STOCK = "tablegen(LLVM ToyGen.inc -gen-global-isel-combiner -combiners=C)\n"
USE = "include(${GICOMB}/UseGicomb.cmake)\n"
BACK_END = "llvm/lib/Target/Toy/CMakeLists.txt"
TREES = {
    "a stock back end": ({}, True),
    "a back end with gicomb": ({BACK_END: "gicomb_add_combiner(ToyGen.inc)\n"}, False),
    "gicomb's include": ({BACK_END: USE + STOCK}, False),
    "an include that comes too late": ({BACK_END: STOCK + USE}, True),
    "an include in a comment": ({BACK_END: f"# {USE}#[[\n{USE}]]\n{STOCK}"}, True),
    "an include that is turned off": ({BACK_END: f"if(FALSE)\n{USE}endif()\n{STOCK}"}, True),
    "another back end with gicomb": ({"llvm/lib/Target/Other/CMakeLists.txt": USE}, True),
    "a whole tree with gicomb": ({"llvm/CMakeLists.txt": USE}, False),
    "a build with gicomb": ({"build/CMakeCache.txt": "LLVM_TABLEGEN:STRING=gicomb-tblgen"}, False),
    "a setting that ignores it": ({"gicomb.toml": 'ignore = ["not-upstream"]'}, False),
    "a setting with the default": ({"gicomb.toml": 'select = ["default", "GC602"]'}, True),
    "a setting without it": ({"gicomb.toml": 'select = ["GC602"]'}, False),
}
"""What is added to a source tree, and whether the lint is then on."""


@pytest.fixture
def in_tree(write):
    """`in_tree(rules, files)` gives the findings in a back end of a small tree of LLVM 21."""

    def check(rules, files=(), **options):
        write("llvm/include/llvm/Target/Target.td", "")
        prelude = Path(gicomb.include_dir(), "gicomb/Prelude.td").read_text("utf-8")
        write("llvm/include/llvm/Target/GlobalISel/Combine.td", prelude)
        write("cmake/Modules/LLVMVersion.cmake", "  set(LLVM_VERSION_MAJOR 21)\n")
        for name, text in {BACK_END: STOCK, **dict(files)}.items():
            write(name, text)
        text = f'include "llvm/Target/GlobalISel/Combine.td"\n{rules}'
        path = write("llvm/lib/Target/Toy/Toy.td", text)
        return gicomb.check(path, costly_fixes=False, **options).diagnostics

    return check


@pytest.mark.parametrize("name", TREES)
def test_it_is_on_where_llvm_tblgen_reads_the_rules(in_tree, name):
    files, is_on = TREES[name]
    found = [d.message.partition(":")[0] for d in in_tree(NEGATED, files)]
    assert found == ["llvm-tblgen 21 would run 'r' differently"] * is_on
    assert len(in_tree(NEGATED, files, select=ONLY)) == 1


def test_the_release_of_an_install_comes_before_that_of_the_tree(in_tree, write):
    write("old/include/llvm/Config/llvm-config.h", "#define LLVM_VERSION_MAJOR 19\n")
    text = rule("(G_FMINIMUMNUM $d, $a, $a)")
    assert in_tree(text) == []
    (found,) = in_tree(text, llvm="old", include_dirs=["llvm/include"])
    assert found.message == "llvm-tblgen 19 would refuse 'r': 'G_FMINIMUMNUM' came with LLVM 21"


def test_it_is_off_outside_a_tree(findings):
    assert findings(NEGATED) == []
