"""Generated MIR tests, run through llc and FileCheck."""

import re
from types import SimpleNamespace

import pytest

import gicomb
from gicomb.cli.main import main
from gicomb.export.mir_test import writer
from gicomb.export.mir_test.options import TestOptions
from gicomb.export.mir_test.passes import choose_pass, unknown_pass
from gicomb.host import ProgramError
from gicomb.prove.chosen_rules import chosen_rules
from gicomb.rules.load import open_in_project
from tests.support.matchers import PREAMBLE
from tests.support.mir_tests import (
    complaint,
    each_rules_test,
    exported_plugin,
    failure,
    in_real_pass,
    run_flags,
    runs_in,
    without_flags,
)

RULES = f"""{PREAMBLE}include "gicomb/Extensions.td"
class Rule<dag from, dag to> : GICombineRule<(defs root:$out), from, to>;
defvar Product = (G_MUL $x, GISplat:$c);
defvar Next = (apply (G_MUL $out, $x, (GIAdd $c, 1)));

def one_more : Rule<(match (G_ADD $out, Product:$p, $x), (GIHasOneUse $p)), Next>, GICommutative;
def any_uses : Rule<(match (G_ADD $out, Product, $x)), Next>, GICommutative;
def one_order : Rule<(match (G_ADD $out, Product:$p, $x), (GIHasOneUse $p)), Next>;
def any_addend : Rule<(match (G_ADD $out, Product:$p, $y), (GIHasOneUse $p)), Next>, GICommutative;

def zero_xor : Rule<
  (match (G_ICMP $out, GIIntPred<"eq">, (G_XOR $a, $b), 0)),
  (apply (G_ICMP $out, GIIntPred<"eq">, $a, $b))>, GIOnlyIfLegal;
def CHECK_it : Rule<(match (G_UMIN $out, $a, $a)), (apply (COPY $out, $a))>;
def endless : Rule<(match (G_AND $out, $a, $b)), (apply (G_AND $out, $b, $a))>;
def shy : Rule<(match (G_OR $out, $a, $b), [{{ return false; }}]), (apply (COPY $out, $a))>;
def fussy : Rule<
  (match (G_XOR $out, $a, $b),
         [{{ return getOpcodeDef(TargetOpcode::G_BSWAP, ${{a}}.getReg(), MRI); }}]),
  (apply (COPY $out, $b))>;
"""
WRONG = ["any_uses", "one_order", "any_addend"]
BACK_END = (
    PREAMBLE + 'def AArch64PreLegalizerCombiner : GICombiner<"AArch64Impl", [all_combines]>;\n'
)


@pytest.fixture(scope="module")
def built(lab, tmp_path_factory):
    """The rules, and one of LLVM's, in one plugin."""
    llvm = lab.llvm
    file = open_in_project(lab.file("rules.td", RULES), llvm=llvm.prefix)
    names = ["one_more", *WRONG, "zero_xor", "endless", "shy", "fussy", "mul_by_neg_one"]
    rules = {rule.name: rule for rule in chosen_rules(file.book, [*names, "CHECK_it"])}
    folder, options = tmp_path_factory.mktemp("plugin"), TestOptions(llvm.prefix)
    plugin = writer.build([*rules.values()], file, llvm, folder, options)

    def write(name, **choices):
        runs = runs_in(choose_pass(llvm, [], options._replace(**choices)), plugin)
        return next(each_rules_test([rules[name]], file, runs))[1]

    def write_together(*names):
        runs, chosen = runs_in(choose_pass(llvm, [], options), plugin), [*map(rules.get, names)]
        suite = writer.find_cases(runs, chosen, file, options._replace(jobs=1))
        return writer.written(runs, chosen, file, suite, runs.alone(suite.cases))

    table = exported_plugin(lab, file, [[rules["one_more"]]])
    return SimpleNamespace(
        file=file, plugin=plugin, table=table, write=write, write_together=write_together
    )


@pytest.mark.parametrize(
    ("triple", "pass_name", "argument"),
    [
        ("aarch64", "aarch64-O0-prelegalizer-combiner", "$w0"),
        ("riscv64", "riscv-postlegalizer-combiner", "$x10"),
        ("amdgcn", "amdgpu-prelegalizer-combiner", "$vgpr0"),
        ("x86_64", "x86-prelegalizer-combiner", "$edi"),
    ],
)
def test_a_test_passes_with_both_matchers(built, triple, pass_name, argument):
    text, diagnostics = built.write("one_more", pass_name=pass_name)
    assert not diagnostics and f"COPY {argument}" in text
    assert {f"-mtriple={triple}", f"-run-pass={pass_name}"} <= {*run_flags(text)}
    assert ("legalized: true" in text) == ("postlegalizer" in pass_name)
    assert failure(text, built.plugin, ["one_more"]) == failure(text, built.table) == ""


def test_a_test_fails_with_a_wrong_rule_or_with_none(built):
    text = built.write("one_more").text
    for name in *WRONG, "shy":
        assert "expected string not found" in failure(text, built.plugin, [name]), name


def test_after_the_legalizer_a_condition_has_the_targets_type(built):
    text, diagnostics = built.write("zero_xor", pass_name="aarch64-postlegalizer-combiner")
    assert not diagnostics and "CHECK-NEXT: %out:_(s32) = G_ICMP intpred(eq), %a(s32), %b" in text


def test_a_plugin_stands_for_the_real_pass(built, llvm):
    """The real pass has this rule, under its number in `all_combines`."""
    text = built.write("mul_by_neg_one").text
    number = [r.name for r in chosen_rules(built.file.book, ["all_combines"])].index(
        "mul_by_neg_one"
    )
    assert "nsw G_SUB" in in_real_pass(llvm, text, [number])  # llvm-tblgen hands on the flags.
    assert in_real_pass(llvm, without_flags(text), [number]) == ""
    assert in_real_pass(llvm, without_flags(text), [number + 1])


@pytest.mark.parametrize(
    ("name", "code", "words"),
    [("endless", "endless-rewrite", "testing 'endless' fails"), ("shy", "cannot-export", "fires")],
)
def test_a_rule_that_fails_or_never_fires_has_no_test(built, name, code, words):
    text, [error] = built.write(name)
    assert (text, error.severity, error.code, error.rule) == ("", "error", code, name)
    assert words in error.message and error.span.line > 1


def test_a_name_that_filecheck_would_obey_costs_only_its_own_rule(built):
    text, diagnostics = built.write_together("CHECK_it", "one_order")
    assert [(each.code, each.rule) for each in diagnostics] == [("cannot-export", "CHECK_it")]
    assert "-only-enable-rule=one_order " in text and "G_UMIN" not in text


def test_an_input_is_found_for_cxx_that_refuses_the_solved_ones(built):
    text, diagnostics = built.write("fussy")
    found = re.search(r"(?s)\nname: fussy_fires\n.*?\n\.\.\.", text)[0]
    opcodes = {*re.findall(r"G_\w+", found)} - {"G_TRUNC", "G_ANYEXT", "G_VAARG"}
    assert opcodes == {"G_BSWAP", "G_XOR"} and "liveins: $" in found
    assert not diagnostics and failure(text, built.plugin, ["fussy"]) == ""
    assert failure(text, built.plugin, ["shy"])


def test_a_pass_that_has_the_rule_runs_whole(lab, tmp_path, capsys):
    """The RUN line is run as it stands, in the installed llc."""
    path, test = lab.file("rules.td", BACK_END), tmp_path / "test.mir"
    words = ["export", path, "--rule=add_sub_reg", "--to=test", "--llvm", lab.llvm.prefix]
    assert main([*map(str, [*words, "-o", test])]) == 0
    assert (
        "do not test 'add_sub_reg', as the pass gets there first with APlusBMinusB"
        in capsys.readouterr().err
    )
    text = test.read_text()
    assert "only-enable-rule" not in text and "REQUIRES" not in text
    assert complaint(lab.llvm, text, [lab.llvm.llc, *run_flags(text)]) == ""
    assert len(re.findall("CHECK-LABEL: name: add_sub_reg", text)) > 6


def test_a_pass_that_has_another_version_of_the_rule_is_reported(lab):
    path, llvm = lab.file("rules.td", BACK_END), lab.llvm.prefix
    export = gicomb.export_rules(path, "test", ["mul_by_neg_one"], llvm=llvm)
    [warning] = export.diagnostics
    assert (
        warning.message == "this llc has a version of 'mul_by_neg_one' that does not pass the test"
    )
    assert "only-enable-rule=mul_by_neg_one " in export.text


def test_the_named_combiner_must_list_the_rule(lab):
    path = lab.file("rules.td", RULES + 'def C : GICombiner<"CImpl", [shy]>;')
    options = TestOptions(lab.llvm.prefix, combiner="C")
    with pytest.raises(gicomb.InputError, match="the combiner 'C' does not list 'one_more'"):
        gicomb.export_rules(path, "test", ["one_more"], test=options)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"triple": "bogus"}, "llc rejects the triple or the flags"),
        ({"triple": "arm"}, "llc has no combiner pass for 'arm'"),
        ({"pass_name": "legalizer"}, "'legalizer' is not a combiner"),
        (
            {"pass_name": "riscv-prelegalizer-combiner", "triple": "aarch64"},
            "does not run the pass",
        ),
        ({"pass_name": "a,b"}, "'a,b' cannot be the name of a pass"),
        ({"triple": ""}, "'' cannot be the name of a target"),
        ({"llc_flags": ["-mtriple=riscv64"]}, "a flag for llc names the target"),
        ({"llc_flags": ["-mattr=%t"]}, "a RUN line cannot hold"),
    ],
)
def test_bad_choices(llvm, choices, message):
    with pytest.raises(ProgramError, match=message):
        choose_pass(llvm, [], TestOptions(llvm.prefix, **choices))


def test_a_misspelt_pass_gets_a_guess(llvm):
    target = choose_pass(
        llvm, [], TestOptions(llvm.prefix, pass_name="aarch64-prelegaliser-combiner")
    )
    assert unknown_pass(llvm, target).help == "did you mean 'aarch64-prelegalizer-combiner'?"
