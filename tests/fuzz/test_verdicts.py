"""What `verify --run` takes as evidence, and the faults that it tells apart."""

import json
from collections import Counter
from pathlib import Path

import pytest

from gicomb.cli.main import main
from gicomb.fuzz.batch import Tally
from gicomb.fuzz.campaign import verdict_without_faults
from gicomb.mir.reader import read_module
from gicomb.source.files import SourceFile
from tests.support.matchers import rule_file

RULES = Path(__file__).with_name("verdicts.td")
CASES = Path(__file__).with_name("cases")

LLVM_RULES = rule_file("""\
def C : GICombiner<"CImpl", [
  redundant_and, bitfield_extract_from_and, combine_use_vector_truncate]>;
""")


def results(run, path, *options):
    status, out = run(path, "--format=json", "-j1", *options)
    return status, {result["rule"]: result for result in json.loads(out)}


def test_an_opcode_with_no_model_is_not_tested(run):
    _, found = results(run, CASES / "tested-but-wrong.td", "--firings=30")
    result = found["bad_trn"]
    assert (result["verdict"], result["reason"]) == ("unsupported", "G_SDIVFIX has no model")
    assert result["checked"] == 0


def test_firings_that_show_nothing_are_no_evidence(run):
    status, found = results(
        run, RULES, "--rule=only_undefined", "--rule=half_judged", "--firings=20"
    )
    undefined, half = found["only_undefined"], found["half_judged"]
    assert (status, undefined["verdict"], half["verdict"]) == (0, "unsupported", "unsupported")
    assert (undefined["checked"], undefined["trivial"] >= 20) == (0, True)
    assert half["checked"] > 0


@pytest.mark.parametrize(
    ("proved", "timeout", "unsupported", "verdict"),
    [(9, 4, 4, "tested"), (2, 9, 0, "timeout"), (5, 4, 3, "timeout"), (5, 3, 4, "unsupported")],
)
def test_most_firings_must_be_proved(proved, timeout, unsupported, verdict):
    verdicts = Counter(proved=proved, timeout=timeout, unsupported=unsupported)
    assert verdict_without_faults(Tally(fired=20, verdicts=verdicts))[0] == verdict


def test_each_distinct_fault_is_reported(run, tmp_path):
    options = "--rule=three_faults", "--firings=80", f"--write-inputs={tmp_path}"
    status, found = results(run, RULES, *options)
    result, kinds = found["three_faults"], set()
    for fault, name in zip(result["faults"], ["", ".2", ".3"], strict=True):
        assert (tmp_path / f"three_faults{name}.mir").read_text() == fault["input"]
        [function] = read_module(SourceFile("fault.mir", fault["input"])).functions
        sub = next(each for each in function.instructions if each.opcode == "G_SUB")
        type = sub.defs[0].type
        kinds.add("flag" if sub.flags else "vector" if type.lanes else type.bits > 64 and "wide")
    assert (status, kinds) == (1, {"flag", "vector", "wide"})
    assert result["input"] == result["faults"][0]["input"]
    assert result["counterexample"] == result["faults"][0]["counterexample"]


def test_a_rule_is_tested_alone_and_the_report_says_how(run, llvm, tmp_path):
    status, out = run(RULES, "--rule=hidden", "--firings=8", "-j1", f"--write-inputs={tmp_path}")
    flag = "--llc-flag=-c-only-enable-rule=hidden"
    assert (status, out.split()[:2], flag in out) == (1, ["refuted", "hidden:"], True)
    command = ["try", str(RULES), str(tmp_path / "hidden.mir"), f"--llvm={llvm.prefix}", "--verify"]
    assert (main(command), main([*command, flag])) == (0, 1)


def test_only_the_chosen_rule_sets_the_exit_status(run):
    status, found = results(run, RULES, "--rule=feeds", "--firings=8")
    assert (status, found["feeds"]["verdict"], found["crashes"]["verdict"]) == (
        0,
        "tested",
        "failed",
    )


def test_stores_and_banks(run):
    _, found = results(run, RULES, "--rule=sinks_load", "--rule=forgets_bank", "--firings=30")
    assert found["sinks_load"]["verdict"] == "refuted"
    assert "G_STORE" in found["sinks_load"]["input"]
    assert found["forgets_bank"]["failure"] == "invalid-mir"
    assert "regBankSelected: true" in found["forgets_bank"]["input"]


def field_ends(fault):
    """Gives the end of the field that a shift and a mask take, and the width of their type."""
    [function] = read_module(SourceFile("fault.mir", fault["input"])).functions
    for each in function.instructions:
        if each.opcode == "G_AND":
            shift, mask = (function.definitions[r.name].instruction for r in each.read)
            amount = function.definitions[shift.read[1].name].instruction
            ones = mask.operands[0].bits.bit_length()
            return amount.operands[0].bits + ones, each.defs[0].type.bits
    raise AssertionError(fault["input"])


@pytest.mark.parametrize("seed", [0, 1])
def test_llvms_lane_order_and_overlong_field_are_found(run, tmp_path, seed):
    (tmp_path / "rules.td").write_text(LLVM_RULES)
    chosen = "--rule=bitfield_extract_from_and", "--rule=combine_use_vector_truncate"
    _, found = results(run, tmp_path / "rules.td", *chosen, "--firings=35", f"--seed={seed}")
    fields = map(field_ends, found["bitfield_extract_from_and"]["faults"])
    assert any(end > width for end, width in fields)
    lanes = [fault["counterexample"] for fault in found["combine_use_vector_truncate"]["faults"]]
    assert any(each and "poison" not in json.dumps(each["after"]) for each in lanes)


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("lane-order", "combine_use_vector_truncate"),
        ("field-past-end", "bitfield_extract_from_and"),
    ],
)
def test_those_faults_on_given_inputs(llvm, tmp_path, capfd, name, rule):
    (path := tmp_path / "rules.td").write_text(LLVM_RULES)
    options = "--triple=aarch64", "--verify", f"--llc-flag=-c-only-enable-rule={rule}"
    assert (
        main(["try", str(path), str(CASES / f"{name}.mir"), f"--llvm={llvm.prefix}", *options]) == 1
    )
    assert f"rule '{rule}' is wrong" in capfd.readouterr().out
