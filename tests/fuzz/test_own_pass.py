"""`gicomb verify --run --pass`, on combiners that llc already has."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from gicomb.cli.main import main
from gicomb.fuzz.back_end import combiner_sources
from gicomb.fuzz.hints import read_hints
from gicomb.host import Llc, Settings, StockPass
from gicomb.host.subtargets import feature_flags
from gicomb.mir.builder import Builder, use
from gicomb.mir.function import Instruction
from gicomb.mir.reader import read_module
from gicomb.rules.load import open_rules, read_combiners
from gicomb.source.files import SourceFile
from gicomb.target.llt import LLT
from gicomb.validate.environment import Environment
from gicomb.validate.reachable import reachable
from tests.support.matchers import rule_file

PASS = "--pass=riscv-prelegalizer-combiner"
EXTRA = """
def HasDotProd : Predicate<"Subtarget->hasDotProd()">;
let Predicates = [HasDotProd] in
def extra : GICombineRule<(defs root:$d), (match (G_FCOS $d, $x)), (apply (COPY $d, $x))>;
"""


@pytest.fixture
def write(tmp_path):
    """Writes a rule file with one combiner."""

    def write(listed="all_combines", name="RISCVPreLegalizerCombiner"):
        path = tmp_path / "own.td"
        path.write_text(rule_file(f'{EXTRA}def {name} : GICombiner<"Impl", [{listed}]>;\n'))
        return path

    return write


@pytest.fixture
def stock(llvm, write, tmp_path):
    """Gives an llc for a pass, what a check knows of its target, and the file's one rule."""

    def stock(name, pass_name):
        book = open_rules(write("extra", name), llvm=llvm.prefix)
        [combiner] = read_combiners(book, [name])
        llc = Llc(StockPass.of(combiner, llvm, pass_name, tmp_path), [], Settings())
        llc, sample = llc.with_target()
        module = read_module(SourceFile("sample", sample.text))
        return llc, Environment.of(module, llc.flags, book.target, 1), combiner.rules

    return stock


def binary(name, opcode, type):
    writer = Builder(LLT(64, address_space=0))
    operands, result = (use(writer.input(type)), use(writer.input(type))), writer.result(type)
    writer.add(Instruction((result,), opcode, operands))
    return writer.finish(name, [result])


def test_rules_are_tested_and_a_finding_can_be_tried(run, llvm, write, capfd, tmp_path):
    path, options = write(), ["--firings=8", "-j1", "--format=json"]
    status, out = run(path, PASS, "--rule=mul_to_shl", "--rule=p2i_to_i2p", *options)
    results = {result["rule"]: result for result in json.loads(out)}
    assert (status, results["p2i_to_i2p"]["verdict"]) == (1, "refuted")
    assert results["mul_to_shl"]["checked"] > 0
    fault = results["p2i_to_i2p"]["faults"][0]
    assert fault["llc_flag"] is None
    assert 'target triple = "riscv64"' in fault["input"]
    (given := tmp_path / "found.mir").write_text(fault["input"])
    assert main(["try", str(path), str(given), f"--llvm={llvm.prefix}", PASS, "--verify"]) == 1
    assert "rule 'p2i_to_i2p' is wrong" in capfd.readouterr().out


def test_a_pass_of_another_target_is_refused(llvm, write, capfd):
    command = ["verify", "--run", str(write()), f"--llvm={llvm.prefix}", PASS, "--triple=aarch64"]
    assert main(command) == 1
    assert "llc does not run the pass 'riscv-prelegalizer-combiner'" in capfd.readouterr().err


@pytest.mark.parametrize("change", ["add first", "add late", "remove", "move"])
def test_one_rule_out_of_place_is_noticed_with_no_extra(llvm, write, tmp_path, change):
    """The user's own input fires no rule, so only the generated ones can show the change."""
    [combiner] = read_combiners(open_rules(write(), llvm=llvm.prefix), None)
    names = [rule.name for rule in combiner.rules]
    match change:
        case "add first":
            names.insert(0, "extra")
        case "add late":
            names.insert(-10, "extra")
        case "remove":
            del names[len(names) // 2]
        case "move":
            names.insert(20, names.pop(60))
    (given := tmp_path / "empty.ll").write_text("define void @f() { ret void }\n")
    blocked = "import sys; sys.modules.update(z3=None, yaml=None, networkx=None)"
    command = [sys.executable, "-c", f"{blocked}; from gicomb.cli.main import run; run()", "try"]
    command += [write(", ".join(names)), given, f"--llvm={llvm.prefix}", PASS, "--triple=riscv64"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, "was built from other rules" in done.stderr) == (2, True), done.stderr


def test_inputs_go_through_the_legalizer(stock):
    llc, environment, _ = stock("AArch64PostLegalizerLowering", "aarch64-postlegalizer-lowering")
    given = [
        binary("odd", "G_ADD", LLT(13)),
        binary("long", "G_ADD", LLT(32, 8)),
        binary("call", "G_FREM", LLT(64)),
        binary("refused", "G_FADD", LLT(24)),
    ]
    found = reachable(given, llc, environment)
    added = {f.name: [i.defs[0].type for i in f.instructions if i.opcode == "G_ADD"] for f in found}
    assert added == {"odd": [LLT(32)], "long": [LLT(32, 4)] * 2}
    assert all(function.is_marked("legalized") for function in found)
    assert not any({LLT(13), LLT(32, 8)} & {*function.types.values()} for function in found)


def test_inputs_get_the_banks_that_the_target_selects(stock):
    llc, environment, _ = stock("AMDGPURegBankCombiner", "amdgpu-regbank-combiner")
    [found] = reachable([binary("f", "G_SMAX", LLT(32))], llc, environment)
    assert found.is_marked("regBankSelected")
    assert [i.defs[0].bank for i in found.instructions if i.opcode == "G_SMAX"] == ["vgpr"]


def test_the_level_and_the_features_follow_from_the_pass(stock):
    llc, _, rules = stock("AArch64O0PreLegalizerCombiner", "aarch64-O0-prelegalizer-combiner")
    assert [*llc.flags] == ["-mtriple=aarch64", "-O0"]
    assert feature_flags(llc.plugin, rules, llc.flags) == ["-mattr=+dotprod"]
    assert feature_flags(llc.plugin, rules, [*llc.flags, "-mcpu=cortex-a53"]) == []


def test_hints_come_from_the_back_ends_combiners(tmp_path: Path):
    (tmp_path / "GISel").mkdir()
    (tmp_path / "Other.cpp").write_text("bool matchIt(MachineInstr &MI) { return G_SUB; }")
    (tmp_path / "GISel/Combiner.cpp").write_text(
        "bool first() { if (matchIt(MI)) { return G_MUL; } }\n"
        "bool matchIt(MachineInstr &MI) { return is(G_ADD, 12); }\n#define GET_GICOMBINER_IMPL\n"
    )
    sources = combiner_sources(tmp_path / "Rules.td")
    hints = read_hints("rule", ["matchIt(MI)"], sources, ["G_ADD", "G_SUB", "G_MUL"])
    assert (hints.opcodes, hints.numbers) == (("G_ADD",), (12,))
