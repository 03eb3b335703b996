"""What is reported by default, how the rest is selected, and what that leaves of LLVM's files."""

import json

import pytest

import gicomb
from gicomb.lint.registry import CODES
from tests.lint.conftest import HEADER

RULES = """\
def listed_first : GICombineRule<(defs root:$d),
  (match (G_UMIN $d, $x, $y):$d, [{ return ok($x); }]), (apply [{ go(*${d}); }])>;
def listed_second : GICombineRule<(defs root:$mi),
  (match (wip_match_opcode G_UMIN):$mi, [{ return ok(); }]), (apply [{ go(*${mi}); }])>;
def C : GICombiner<"CImpl", [listed_first, listed_second]>;
"""
NAME, DOLLAR, ORDER, PATTERN = EVERY = [
    "ambiguous-name",
    "dollar-without-braces",
    "rule-order",
    "prefer-pattern",
]


@pytest.mark.parametrize(
    ("settings", "options", "codes"),
    [
        ("", {}, [DOLLAR]),
        ("", {"select": ["default"]}, [DOLLAR]),
        ("", {"select": "default"}, [DOLLAR]),
        ("", {"select": []}, []),
        ("", {"select": ["GC"]}, EVERY),
        ("", {"select": ["GC602"]}, [PATTERN]),
        ("", {"select": ["default", ORDER]}, [DOLLAR, ORDER]),
        ('select = ["GC3", "GC4", "GC5"]\nignore = ["rule-order"]', {}, [NAME, DOLLAR]),
        ('ignore = ["prefer-pattern", "ambiguous-name"]', {}, [DOLLAR]),
        ('select = ["default", "GC6"]', {}, [DOLLAR, PATTERN]),
        ('select = ["default", "GC6"]', {"ignore": [DOLLAR]}, [PATTERN]),
        ('select = ["GC6"]', {"ignore": [ORDER]}, [PATTERN]),
        ('select = ["GC"]', {"select": ["default"]}, [DOLLAR]),
        ('ignore = ["default"]', {}, ["bad-config"]),
    ],
)
def test_selecting(write, findings, settings, options, codes):
    write("gicomb.toml", settings)
    assert [d.code for d in findings(RULES, **options)] == codes


@pytest.mark.parametrize("select", [None, ["GC"]])
def test_a_comment_may_name_a_lint_that_is_off(findings, select):
    comment = f"// gicomb: ignore-file[{NAME}, {ORDER}, {PATTERN}]\n"
    assert [d.code for d in findings(comment + RULES, select=select)] == [DOLLAR]


def test_a_misspelt_default(write, command):
    status, _, error = command("check", write("r.td", HEADER), "--select=defaults")
    assert status == 2 and "did you mean 'default'?" in error


def test_explain_says_how_to_select(command):
    for name in EVERY:
        assert (f"--select default,{name}" in command("explain", name)[1]) == (name != DOLLAR)
    listed = command("explain")[1].splitlines()
    off = {NAME, ORDER, PATTERN, "not-upstream"}
    assert {line.split()[1] for line in listed if "by default" in line} == off


def test_sarif_says_what_is_off_and_what_was_turned_on(write, command):
    output = command("check", write("r.td", HEADER + RULES), "--select=GC", "--format=sarif")[1]
    (run,) = json.loads(output)["runs"]
    rules = run["tool"]["driver"]["rules"]
    assert [r["name"] for r in rules if not r["defaultConfiguration"]["enabled"]] == [PATTERN]
    (override,) = run["invocations"][0]["ruleConfigurationOverrides"]
    assert override["configuration"] == {"enabled": True}
    assert rules[override["descriptor"]["index"]]["id"] == CODES[PATTERN].id


def shared_rules(llvm):
    return llvm.include_dir / "llvm/Target/GlobalISel/Combine.td"


def test_the_findings_in_llvms_shared_rules(llvm):
    found = gicomb.check(shared_rules(llvm)).diagnostics
    assert [(d.code, d.rule) for d in found] == [
        ("shadowed-rule", "add_sub_reg"),
        ("uncovered-commute", "APlusBMinusAplusC"),
        ("uncovered-commute", "APlusBMinusCPlusA"),
    ]


def test_the_findings_in_llvms_back_ends(llvm, llvm_source):
    targets = [llvm_source / f"lib/Target/{t}/{t}Combine.td" for t in ("AArch64", "AMDGPU")]
    found = [(d.code, d.rule) for d in gicomb.check([shared_rules(llvm), *targets]).diagnostics]
    assert len(found) <= 15
    assert set(found) >= {
        ("shadowed-rule", "add_sub_reg"),
        ("unused-match-data", "fullrev"),
        ("unused-match-data", "insertelt_nonconst"),
    }
