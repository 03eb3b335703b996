"""`gicomb diff --llvm`: each way of differing is found in llc, blamed on its rule, and reduced."""

import json
from pathlib import Path

import pytest

import gicomb
from gicomb import host
from gicomb.cli.main import main
from gicomb.compare.rule_changes import rule_changes
from gicomb.diff import report
from gicomb.diff.generated import compare_generated
from gicomb.diff.kinds import kinds_of, ranked_cases
from gicomb.diff.likeness import first_difference
from gicomb.diff.parting import Run, find_parting
from gicomb.diff.results import Cause, Chosen
from gicomb.diff.rule_sets import rule_set
from gicomb.diff.runs import pair_of, unfired
from gicomb.diff.side import Side
from gicomb.mir.layout import DataLayout
from gicomb.mir.reader import read_body
from gicomb.rules.load import open_in_project
from tests.bench import port
from tests.support.mir import AARCH64, function

RULES = Path(__file__).with_name("rules.td")
ZERO, TWO = "%zero:_(s32) = G_CONSTANT i32 0\n", "%two:_(s32) = G_CONSTANT i32 2\n"
DETOUR = "%m:_(s32) = G_UMIN %q, %q\n%n:_(s32) = G_SUB %m, %q\n"
"""The sides rewrite this by different steps, and then agree again."""
CASES = {
    "same": (DETOUR, None),
    "only_old": (ZERO + "%r:_(s32) = G_OR %a, %zero", Cause("only-old", ("lost",))),
    "only_new": (ZERO + "%r:_(s32) = G_XOR %a, %zero", Cause("only-new", (), ("gained",))),
    "code": (TWO + "%r:_(s32) = G_MUL %a, %two", Cause("code", ("by_add",), ("by_shift",))),
    "flags": ("%r:_(s32) = G_ROTL %a, %b", Cause("flags", ("with_flag",), ("no_flag",))),
    "order": ("%r:_(s32) = G_SMAX %a, %b", Cause("order", ("left_first",), ("right_first",))),
    "constants": (
        "%k:_(s32) = G_CONSTANT i32 7\n%c:_(s32) = G_CONSTANT i32 8\n%r:_(s32) = G_UREM %a, %c",
        Cause("constants", ("reuses",), ("defines_again",)),
    ),
    "endless": (
        "%r:_(s32) = G_UMULH %a, %b",
        Cause("new-fails", (), ("endless",), "endless-rewrite"),
    ),
    "crash": ("%r:_(s32) = G_CTPOP %a", Cause("old-fails", ("crashes",), (), "llc-crash")),
    # The rule that only fires as a result of the first is not blamed.
    "knock_on": (
        ZERO + "%s:_(s32) = G_BSWAP %a\n%o:_(s32) = G_OR %s, %zero\n%r:_(s32) = G_BSWAP %o",
        Cause("only-old", ("lost",)),
    ),
    # Nor is the rule of both sides that a lost flag keeps from firing.
    "lost_flag": (
        "%s:_(s32) = G_ROTL %a, %b\n%r:_(s8) = G_TRUNC %s",
        Cause("code", ("with_flag",), ("no_flag",)),
    ),
    # A difference in order does not hide a later one in code.
    "order_first": (
        ZERO + "%s:_(s32) = G_SMAX %a, %b\n%r:_(s32) = G_XOR %s, %zero",
        Cause("only-new", (), ("gained",)),
    ),
}


@pytest.fixture(scope="module")
def sets():
    file = open_in_project(RULES)
    return rule_set(file, "Old"), rule_set(file, "New")


def build(lab, sets):
    settings = host.Settings().as_in_real_passes(lab.llvm)
    sides = (Side(lab.build(each.matcher(), traced=True).plugin, settings) for each in sets)
    changes = rule_changes(*(each.combiner.rules for each in sets), "llvm", "llvm")
    return pair_of(*sides, sets[1], changes.alike)


@pytest.fixture(scope="module")
def pair(lab, sets):
    return build(lab, sets)


def compare(lab, pair, texts):
    mir = "".join(function(text, name) for name, text in texts.items())
    program = host.read_program(pair.old.plugin, lab.file("in.mir", mir), AARCH64)
    return pair.compare("in.mir", program)


def surrounded():
    """Each case has harmless firings before and after its own."""
    later = DETOUR.replace("%m", "%m2").replace("%n", "%n2")
    return {name: f"{DETOUR}{text.strip()}\n{later}" for name, (text, _) in CASES.items()}


def causes(compared):
    return {compared.program.functions[d.function].name: d.cause for d in compared.differences}


@pytest.fixture(scope="module")
def compared(lab, pair):
    return compare(lab, pair, surrounded())


def test_each_difference_is_blamed_on_the_firing_at_which_the_sides_part(compared):
    assert causes(compared) == {name: cause for name, (_, cause) in CASES.items() if cause}
    assert compared.verdicts == {"same": 1, "order": 1, "constants": 1, "different": 9}


def test_other_releases_and_their_worklists(each_lab, sets, llvm):
    if each_lab.llvm.major == llvm.major:
        pytest.skip("the other tests run this release")
    names = "same", "only_old", "only_new", "code", "order", "knock_on"
    texts = {name: text for name, text in surrounded().items() if name in names}
    found = causes(compare(each_lab, build(each_lab, sets), texts))
    assert found == {name: CASES[name][1] for name in names[1:]}


def test_kinds_are_ranked_and_reduced(compared, pair):
    cases = ranked_cases([compared])
    assert [len(each) for each in cases.values()] == [2, 2, 1, 1, 1, 1, 1, 1, 1]
    wanted = {"only_old": ["G_CONSTANT", "G_OR"], "endless": ["G_UMULH"], "order": ["G_SMAX"]}
    kinds = kinds_of(pair, [cases[CASES[name][1]] for name in wanted], reduce=True, jobs=1)
    for kind, opcodes in zip(kinds, wanted.values(), strict=True):
        words = (word for word in kind.example.input.split() if word.startswith("G_"))
        assert [word for word in words if word not in ("G_STACKSAVE", "G_VAARG")] == opcodes
    assert "G_OR" not in kinds[0].example.old and "G_OR" in kinds[0].example.new
    assert "new:   the rules never stop" in report.kind_text(kinds[1])


def test_without_reduction_the_smallest_function_is_shown(compared, pair):
    cases = ranked_cases([compared], Chosen(["lost"], []))
    [kind] = kinds_of(pair, cases.values(), reduce=False, jobs=1)
    assert "name:            only_old" in kind.example.input
    assert "+  %r:_(s32) = G_OR %a, %zero" in report.kind_text(kind)


def test_the_plugins_hashes_agree_with_the_comparison_of_mir(pair, sets):
    """The two share no code. Inputs are generated, so they have branches, phis and vectors."""
    chosen = Chosen(["min_at_once", "lost", "with_flag", "left_first", "reuses"], ["gained"])
    levels = set()
    for _, program, old, new, *_ in compare_generated(pair, sets, chosen, 24):
        runs = dict(enumerate(zip(old, new, strict=True)))
        runs = {n: both for n, both in runs.items() if {*map(type, both)} == {host.Rewrite}}
        traces = pair.old.trace(program, runs), pair.new.trace(program, runs)
        for index, both in runs.items():
            assert [len(t[index]) for t in traces] == [len(each.firings) + 1 for each in both]
            functions = (read_body(each.after, DataLayout(), {}) for each in both)
            levels.add(level := first_difference(*functions, pair.pure))
            hashes = zip(*(each[index][-1].hashes for each in traces), strict=True)
            assert next((n for n, (a, b) in enumerate(hashes) if a != b), None) == level
    assert len(levels) >= 4


def test_with_no_trace_the_firings_are_lined_up_by_their_rules():
    old, new = Run(["a", "b", "c"], []), Run(["A", "x", "c"], [])
    assert find_parting(old, new, 0, {"a": "A", "c": "c"}) == (1, 1)
    assert find_parting(old, Run(["A"], []), 0, {"a": "A"}) == (1, None)


def test_the_command(llvm, clang, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("in/folder.mir").mkdir(parents=True)
    Path("in/gone.mir").symlink_to("nowhere")
    Path("in/a.mir").write_text(function(CASES["only_old"][0]))
    Path("in/bad.mir").write_text("---\nname: f\nbody: |\n  bb.0:\n    NONSENSE\n...\n")
    Path("in/b.c").write_text("unsigned f(unsigned x, unsigned y) { return x ^ y; }\n")
    Path("c.ll").write_text("define i32 @g(i32 %x) {\n %r = or i32 %x, 0\n ret i32 %r\n}\n")
    words = f"--old Old --new New --llvm {llvm.prefix} --triple aarch64 --replace -j2 --generate 12"
    words += " --rule lost --rule idle --rule crashes --rule min_by_copy"
    words += " --write-inputs out --format json in c.ll"
    assert main(["diff", str(RULES), str(RULES), *words.split()]) == 1
    data = json.loads(capsys.readouterr().out)
    kind, crash = data["kinds"]
    assert (crash["old_rules"], crash["failure"]) == (["crashes"], "llc-crash")
    assert (kind["way"], kind["old_rules"], kind["new_rules"]) == ("only-old", ["lost"], [])
    assert {each["input"] for each in kind["functions"]} == {"in/a.mir", "c.ll"}
    assert kind["count"] > 2 and kind["example"]["is_reduced"]
    assert Path("out/001-only-old-lost.mir").read_text() == kind["example"]["input"]
    assert (data["given"]["same"], data["given"]["different"]) == (1, 2)
    assert (data["unfired"], data["skipped"]) == (["idle"], ["llc rejects 'in/bad.mir'"])


def test_rules_that_differ_only_in_form_pass_a_run(llvm, tmp_path):
    rules = tmp_path / "rules.td"
    rules.write_text(RULES.read_text() + "def both : GICombineGroup<[copy, min_by_copy]>;")
    run = gicomb.RunOptions(generate=15, jobs=1)
    names = {"old_name": "min_at_once", "new_name": "both", "rules": ["min_by_copy"]}
    found = gicomb.diff_rules(rules, rules, llvm=llvm.prefix, run=run, **names)
    assert found.changes and not found.differs
    assert found.runs.generated["same"] > 5
    assert report.as_text(found).endswith("the same\n0 kinds of difference\n")
    assert found._replace(runs=found.runs._replace(generated={})).differs  # Nothing was run.
    assert found._replace(runs=found.runs._replace(unfired=["min_by_copy"])).differs


def test_a_rule_that_fired_only_where_both_sides_failed_was_not_compared(compared):
    names = [each.name for each in compared.program.functions]
    failed, rewritten = (compared.new[names.index(name)] for name in ("endless", "only_new"))
    both = compared._replace(old=[failed, None], new=[failed, rewritten], differences=[])
    chosen = Chosen([], ["endless", "gained"])
    assert unfired(chosen, [both], {}) == ["endless", "gained"]
    assert unfired(chosen, [compared], {}) == []


SLOTS = """
include "gicomb/Prelude.td"
class Slot<string bytes> : GICombineRule<(defs root:$d), (match (G_INTTOPTR $d, $x):$mi), (apply [{
  MachineFrameInfo &Frame = B.getMF().getFrameInfo();
  B.buildFrameIndex(${d}, Frame.CreateStackObject(}] # bytes # [{, Align(4), false));
  ${mi}->eraseFromParent();
}])>;
def small : Slot<"4">;
def large : Slot<"8">;
"""


def test_equal_blocks_on_other_stack_objects_differ(lab):
    rules, mir = lab.file("slots.td", SLOTS), function("%r:_(p0) = G_INTTOPTR %q")
    header = lab.file("slots.h", '#include "llvm/CodeGen/MachineFrameInfo.h"\n')
    inputs = [lab.file("slots.mir", mir)]
    run = gicomb.RunOptions(inputs, generate=0, triple="aarch64", helpers=[header], jobs=1)
    names = {"old_name": "small", "new_name": "large"}
    [kind] = gicomb.diff_rules(rules, rules, llvm=lab.llvm.prefix, run=run, **names).runs.kinds
    assert kind.cause == Cause("code", ("small",), ("large",))
    text = report.kind_text(kind)
    assert text.index("size: 4") < text.index("new:") < text.index("size: 8")


def test_the_benchmark_of_a_port_reuses_what_has_not_changed(llvm, tmp_path, monkeypatch, capsys):
    (corpus := tmp_path / "mir").mkdir()
    (corpus / "llc-flags.tsv").write_text("a.mir\t-mtriple=aarch64\n")
    names = "same", "code", "order"
    (corpus / "a.mir").write_text("".join(function(CASES[name][0], name) for name in names))
    monkeypatch.setenv("GICOMB_CORPUS", str(tmp_path))
    words = [f"--old={RULES}", f"--new={RULES}", "--old-name=Old", "--new-name=New", "-j1"]
    words += ["--suite=corpus", f"--keep={tmp_path / 'kept'}"]
    assert port.main([*words, "--verify"]) == 1
    out = capsys.readouterr().out
    assert "the same: 33.3% (goal 95%: NOT met)\n  the same but for order: 33.3%" in out
    assert "1  code       old by_add, new by_shift  [a.mir: code]" in out
    assert "2 changed functions: 1 proved, 1 refuted" in out

    monkeypatch.setattr(host, "build_plugin", lambda *_, **__: pytest.fail("it was built again"))
    monkeypatch.setattr(host, "survey", None)
    port.main([*words, "--rule=by_add"])
    again = capsys.readouterr().out
    assert "the same: 33.3%" in again and "old by_add" in again and "left_first" not in again
