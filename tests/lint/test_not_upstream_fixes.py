"""The export that fixes `not-upstream` loses nothing, and leaves a file that llvm-tblgen takes."""

import json
import random
from pathlib import Path

import pytest

import gicomb
from gicomb.lint.fixes import exported
from gicomb.source.diagnostics import Edit, Fix
from tests.support.matchers import PREAMBLE
from tests.support.stock_verdicts import (
    edgy_rules,
    fixed_rules,
    refused_by_tblgen,
    sound_rules,
    with_every_fix,
)
from tests.support.table import table_matcher

ONLY = ["not-upstream"]
PRELUDE = 'include "gicomb/Prelude.td"\n'
INCLUDE = 'include "gicomb/Extensions.td"\n'
NESTED = """\
def r : GICombineRule<
  (defs root:$d),
  (match (G_SUB $d, (G_ADD $a, $b), $b)),
  (apply (GIReplaceReg $d, $a))>;
"""
COMMUTATIVE = NESTED.replace(">;", ">, GICommutative;")
COMBINER = 'def C : GICombiner<"CImpl", [r]>;\n'
NEGATED = """\
def negated : GICombineRule<(defs root:$d),
  (match (G_SUB $t, $a, $b), (G_SUB $d, 0, $t)), (apply (G_SUB $d, $b, $a))>;
"""
MIXED = f"""\
// Comment 1
def extend : GIOpcodeSet<[G_ZEXT, /* Comment 2 */ G_SEXT]>;
def Fast : Predicate<"true">;
// Comment 3
let Predicates = [Fast] in
def round_trip : GICombineRule< // Comment 4
  (defs root:$d), (match (G_TRUNC $d, (extend $x))), (apply (GIReplaceReg $d, $x))>; // Comment 5
def absorbed : GICombineRule<(defs root:$d),
  (match (G_OR $d, (G_AND $x, $y), $x)), (apply (GIReplaceReg $d, $x))>, GICommutative {{
  let Predicates = [Fast]; /* Comment 6 */
}}
def absorbed_forms;
def scaled : GICombineRule<(defs root:$d),
  (match (G_MUL $d, $x, GIConstant:$c), (GIIsPowerOf2 $c), [{{ return true; /* Comment 7 */ }}]),
  (apply (G_SHL $d, $x, (GILog2 $c)))>;
{NEGATED}
def C : GICombiner<"CImpl", [round_trip, absorbed, scaled, negated]>;
"""


def test_after_the_fixes_the_lint_is_quiet_and_llvm_tblgen_takes_the_file(each_llvm, write):
    path = Path(write("r.td", PREAMBLE + INCLUDE + MIXED))
    assert with_every_fix(each_llvm, path) == []
    assert [path.read_text().count(f"Comment {n}") for n in range(1, 8)] == [1] * 7
    assert path.read_text().count('Predicate<"true">') == 1
    assert {"absorbed", "scaled", "negated"} <= {*table_matcher(each_llvm, path).rule_names}


def test_random_rules_that_are_fixed_are_accepted(llvm, tmp_path):
    path = tmp_path / "r.td"
    rules = sound_rules(llvm, edgy_rules(random.Random(2), 30), path)
    fixed, reported, left = fixed_rules(llvm, rules, path)
    assert left < reported / 4 and refused_by_tblgen(llvm, fixed, path) == {}


def test_only_an_export_that_lowers_to_the_same_is_made_unasked(write, command):
    path = write("r.td", PRELUDE + NESTED + NEGATED)
    before = command("dump", "--tree", write("old.td", f"{PRELUDE}{NESTED}{COMBINER}"))
    status, out, summary = command("check", path, "--select=not-upstream", "--fix")
    assert (status, summary) == (0, "found 1 warning; fixed 1 in 1 file\n") and "'negated'" in out
    fixed = Path(path).read_text()
    assert fixed.endswith(NEGATED) and NESTED not in fixed
    assert command("dump", "--tree", write("old.td", fixed + COMBINER)) == before

    (found,) = json.loads(command("check", path, "--select=GC507", "--format=json")[1])
    assert not found["fix"]["safe"] and found["fix"]["edits"][0]["text"].startswith("def negated")


UNSAFE = "--select=not-upstream", "--fix", "--unsafe-fixes"


def test_an_export_with_cxx_is_made_on_request(write, command):
    path = write("r.td", PRELUDE + NESTED + NEGATED)
    assert command("check", path, *UNSAFE) == (0, "", "fixed 2 in 1 file\n")
    assert "buildSub(" in Path(path).read_text()


@pytest.mark.parametrize("words", [UNSAFE[1:], UNSAFE[::2], ("--select=default", *UNSAFE[1:])])
def test_unsafe_fixes_need_fix_and_the_name_of_a_lint(write, command, words):
    status, _, error = command("check", write("r.td", PRELUDE + NEGATED), *words)
    assert status == 2 and "--unsafe-fixes needs --fix, and --select" in error


def test_unsafe_fixes_leave_out_guesses_and_the_lints_that_are_not_named(write):
    misspelt = NESTED.replace("def r", "def s").replace("G_ADD", "G_ADDD")
    one_order = """def t : GICombineRule<(defs root:$d),
        (match (G_ABS $n, $a), (G_AND $d, $n, $b)), (apply [{ go(${a}); }])>;"""
    path = write("r.td", PRELUDE + misspelt + one_order)
    options = {"fix": True, "unsafe_fixes": True}
    report = gicomb.check(path, select=["default", "not-upstream", "unknown-name"], **options)
    offered = {d.code for d in report.diagnostics if d.fix}
    assert not report.fixed and offered == {"unknown-name", "uncovered-commute"}
    (fixed,) = gicomb.check(path, select=["uncovered-commute"], **options).fixed.values()
    assert "GICommutative" in fixed and "G_ADDD" in fixed


IGNORE = "// gicomb: ignore[unlisted-rule]"
ONE_LINE = " ".join(COMMUTATIVE.split())


@pytest.mark.parametrize(
    "text",
    [
        f"{IGNORE}\n// Why.\n{COMMUTATIVE}",
        f"{ONE_LINE} {IGNORE}\n",
        COMMUTATIVE.replace("<\n", f"< {IGNORE}\n"),
    ],
    ids=["above", "after", "inside"],
)
def test_what_was_silenced_in_a_rule_is_silenced_in_its_export(write, command, text):
    other = NESTED.replace("def r", "def other").replace("(G_ADD $a, $b)", "$a")
    path = write("r.td", f'{PRELUDE}{INCLUDE}{other}{text}def C : GICombiner<"CImpl", []>;\n')

    def unlisted():
        return [d.rule for d in gicomb.check(path, select=["unlisted-rule"]).diagnostics]

    assert unlisted() == ["other"]
    assert command("check", path, *UNSAFE)[2] == "fixed 1 in 1 file\n"
    assert unlisted() == ["other"] and "GICombinePatFrag" in Path(path).read_text()


def test_an_export_is_indented_as_its_def_was(findings):
    (plain,) = findings(NEGATED, select=ONLY)
    (indented,) = findings(f"let MaxPermutations = 8 in {{\n\t{NEGATED}}}", select=ONLY)
    assert indented.fix.edits[0].text == plain.fix.edits[0].text.replace("\n", "\n\t")


def test_the_bytes_around_a_fix_and_in_its_comments_stay(write, command):
    def saved(text):
        return b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode("latin-1")

    text = f"{PRELUDE}//\tna\xefve\n" + NESTED.replace("$d),", "$d),\t// caf\xe9", 1)
    command("check", write("clean.td", text), "--select=not-upstream", "--fix")
    command("check", write("odd.td", saved(text)), "--select=not-upstream", "--fix")
    fixed = Path("clean.td").read_text("utf-8")
    assert "//\tna\xefve\n// caf\xe9\n" in fixed
    assert Path("odd.td").read_bytes() == saved(fixed)


def with_body(body):
    return NESTED.replace(">;", f"> {{ {body} }}")


UNFIXABLE = {
    "is made by a multiclass": f"multiclass M {{ {NESTED} }}\ndefm m : M;",
    "a foreach or an if": f"if 1 then {{ {NESTED} }}",
    "the 'let' around it": f"let MaxPermutations = 8 in {{ {COMMUTATIVE} }}",
    "a macro chooses": NESTED.replace("  (apply", "#ifdef A\n#endif\n  (apply"),
    "the field 'Owner'": 'class Owned { string Owner = "me"; }\n'
    + NESTED.replace(">;", ">, Owned;"),
    "what the body of the def declares": with_body('assert 1, "kept";'),
    "does more with the rule than list it": NESTED
    + "def s : GICombineRule<r.Defs, (match (G_ABS $d, $a)), (apply (COPY $d, $a))>;",
    "with -DA": "#ifdef A\ndefvar op = G_ADD;\n#else\ndefvar op = G_OR;\n#endif\n"
    + NESTED.replace("G_ADD", "op"),
    "'negated' is a different rule": "#ifdef A\ndefvar k = 1;\n#else\ndefvar k = 0;\n#endif\n"
    + NEGATED.replace("$d, 0", "$d, k"),
}
"""Words of the reason why a rule's def cannot give way to its export."""


@pytest.mark.parametrize("words", UNFIXABLE)
def test_a_fix_that_would_lose_or_change_something_is_not_offered(findings, words):
    (found,) = findings(UNFIXABLE[words], select=ONLY)
    assert found.fix is None and words in found.notes[-1].message


def by_opcode(name, opcode):
    """A `wip_match_opcode` is tried before every pattern."""
    parts = f"(defs root:$d), (match (wip_match_opcode {opcode}):$d), (apply [{{ go(); }}])"
    return f"def {name} : GICombineRule<{parts}>;"


@pytest.mark.parametrize(
    ("other", "replaced", "refused"),
    [
        ("(G_ABS $y)", ["second"], ["second"]),
        ("(G_ABS $y)", ["first"], []),
        ("(G_ABS $y)", ["first", "second"], ["second"]),
        ("(G_CTPOP $y)", ["second"], []),
    ],
    ids=["overtakes", "still-first", "right-only-together", "no-common-input"],
)
def test_an_export_may_not_change_which_rule_is_tried_first(
    findings, monkeypatch, other, replaced, refused
):
    """The exports are given here, so that the test does not depend on how a real one ranks."""

    def exports(rules, *_):
        edits = {r: Edit(r.record.extent, by_opcode(r.name, "G_OR")) for r in rules}
        return {
            r: Fix("", (e,), safe=False) if r.name in replaced else "" for r, e in edits.items()
        }

    monkeypatch.setattr(exported, "export_fixes", exports)
    text = f"""
        def first : GICombineRule<(defs root:$d),
          (match (G_OR $d, (G_ABS (G_ABS $x)), $z)), (apply (COPY $d, $x))>;
        def second : GICombineRule<(defs root:$d),
          (match (G_OR $d, {other}, $z)), (apply (COPY $d, $y))>;
        def G : GICombineGroup<[first, second]>;"""
    found = [d for d in findings(text, select=ONLY) if d.rule in replaced and not d.fix]
    assert [d.rule for d in found] == refused
    assert all("'second' would be tried before 'first'" in d.notes[-1].message for d in found)


def test_the_include_goes_once_no_rule_needs_it(llvm, write, command):
    path = write("r.td", f"{PREAMBLE}\t{INCLUDE.strip()}  \n{COMMUTATIVE}{COMBINER}")
    done = command("check", path, "--llvm", llvm.prefix, "--select=not-upstream", "--fix")
    assert done == (0, "", "fixed 2 in 1 file\n")
    assert Path(path).read_text().startswith(f"{PREAMBLE}def ")


@pytest.mark.parametrize(
    "text",
    [
        COMMUTATIVE.replace("$b), $b", "$b), $b, $b"),
        f"multiclass M {{ {COMMUTATIVE} }}",
        "def : GIMeaning<(G_ABS $d, $a), (COPY $d, $a)>;",
    ],
    ids=["rule-with-errors", "unused-multiclass", "meaning"],
)
def test_nothing_that_no_export_has_replaced_goes_with_the_include(llvm, write, text):
    path = write("r.td", PREAMBLE + INCLUDE + text)
    report = gicomb.check(path, llvm=llvm.prefix, select=ONLY, fix=True, unsafe_fixes=True)
    (found,) = (d for d in report.diagnostics if d.code == "not-upstream")
    assert not report.fixed and found.notes[-1].message == "there is no fix: this still needs it"


def test_an_include_that_a_rule_in_another_file_needs_stays(llvm, write):
    write("more.td", COMMUTATIVE)
    path = write("r.td", f'{PREAMBLE}{INCLUDE}include "more.td"\n')
    (found,) = gicomb.check(path, llvm=llvm.prefix, select=ONLY).diagnostics
    assert found.message == "llvm-tblgen 22 would not find 'gicomb/Extensions.td'"
    assert found.fix is None and "new error" in found.notes[-1].message
