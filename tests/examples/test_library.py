"""Each rule of the library is right, and does what its file promises.

A rule of Library.td adds something to `all_combines`, and settles beside it. A rule of Size.td
saves bytes in the real pipeline.
"""

import json
import re
import subprocess
from pathlib import Path

import pytest

import gicomb
from gicomb import host
from gicomb.cli.main import main
from gicomb.source.files import read_text
from tests.llc.test_all_combines import readable_functions
from tests.support.matchers import PREAMBLE
from tests.support.mir import AARCH64, function, instructions

LIBRARY = Path(__file__).parents[2] / "examples/library"
FILE = LIBRARY / "Library.td"
RULES = re.findall(r"def (\w+) : LibraryRule", FILE.read_text())
SIZE_FILE = LIBRARY / "Size.td"
TARGET = PREAMBLE + 'include "gicomb/Extensions.td"\ninclude "Library.td"\n'
COMBINER = 'def C : GICombiner<"CImpl", [all_combines, library_combines]>;\n'
WITHOUT_LIBRARY = f"-c-disable-rule={','.join(RULES)}"


def expanded(short):
    """MIR from its form in library_inputs.txt."""
    lines = {}
    for step in short.split("; "):
        result, type, flag, opcode, operands = re.fullmatch(
            r"(\w+)(?::(\w+))? = ([a-z]+ )?([A-Z_]+) (.*)", step
        ).groups()
        uses = []
        for operand in operands.split(", "):
            if re.fullmatch(r"-?\d+", operand):
                uses.append(f"%k{operand.replace('-', '_')}")
                lines[f"{uses[-1]}:_(s32) = G_CONSTANT i32 {operand}"] = None
            elif opcode.endswith("CMP") and not uses:
                uses.append(f"{'int' if opcode == 'ICMP' else 'float'}pred({operand})")
            else:
                uses.append(operand if opcode.endswith("CONSTANT") else f"%{operand}")
        lines[f"%{result}:_({type or 's32'}) = {flag or ''}G_{opcode} {', '.join(uses)}"] = None
    return "\n".join(lines)


def inputs():
    text = Path(__file__).with_name("library_inputs.txt").read_text()
    return {name: expanded(short) for name, short in re.findall(r"^(\w+): (.*)", text, re.M)}


def work(rewrite):
    """A freeze is selected as a copy."""
    free = "CONSTANT|= COPY|G_FREEZE"
    return [line for line in instructions(rewrite.after) if not re.search(free, line)]


@pytest.fixture(scope="module")
def combiner(lab):
    path = lab.file("rules.td", TARGET + COMBINER)
    compilation = gicomb.compile(path, include_dirs=[LIBRARY], llvm=lab.llvm.prefix)
    return lab.build(compilation.matchers[0])


@pytest.mark.solver_bound
def test_every_rule_is_proved_and_has_no_cxx():
    """Three bits stand for the widths that are no power of two."""
    widths = [1, 3, 8, 16, 32, 64, 128]
    results = gicomb.verify_rules(FILE, widths=widths)
    assert {r.rule: (r.verdict, r.warnings) for r in results} == dict.fromkeys(
        RULES, ("proved", ())
    )
    assert len(RULES) >= 40
    assert "[{" not in FILE.read_text()


@pytest.mark.solver_bound
def test_every_size_rule_is_proved_and_has_no_cxx():
    results = gicomb.verify_rules(SIZE_FILE, widths=[1, 3, 8, 32, 64])
    assert {(result.verdict, result.warnings) for result in results} == {("proved", ())}
    assert "[{" not in SIZE_FILE.read_text()


@pytest.mark.parametrize("path", [FILE, SIZE_FILE], ids=lambda path: path.name)
def test_the_library_has_no_findings(path, capsys):
    assert main(["check", str(path)]) == 0
    assert "warning" not in "".join(capsys.readouterr())


@pytest.mark.parametrize("stage", ["Before", "After"])
@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("AArch64", ["--triple=aarch64-linux-gnu"]),
        ("RISCV", ["--triple=riscv64-linux-gnu", "--llc-flag=-mattr=+m,+d,+c"]),
    ],
    ids=["aarch64", "riscv64"],
)
def test_every_size_rule_saves_bytes_in_the_pipeline(llvm, capsys, target, options, stage):
    line = ["measure", str(SIZE_FILE), str(Path(__file__).with_name("size_inputs.ll")), *options]
    line += [f"--combiner={target}Size{stage}", f"--at={stage.lower()}-legalizer"]
    assert main([*line, f"--llvm={llvm.prefix}", "--cxx-flag=-O0", "--format=json", "-j1"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert [rule["rule"] for rule in report["rules"] if rule["bytes"] >= 0] == []
    assert (report["apart"], report["after"] < report["before"]) == ([], True)


def test_every_rule_folds_what_all_combines_leaves(combiner):
    assert sorted(inputs()) == sorted(RULES)
    mir = "".join(function(body, name) for name, body in inputs().items())
    alone = combiner.run(mir, (*AARCH64, WITHOUT_LIBRARY))
    assert set(alone.counts).isdisjoint(RULES)
    no_gain = {
        new.name: (new.firings, work(old), work(new))
        for old, new in zip(alone.functions, combiner.run(mir).functions, strict=True)
        if new.name not in new.firings or len(work(new)) >= len(work(old))
    }
    assert no_gain == {}


def test_no_rule_is_in_a_cycle_on_the_corpus(combiner, corpus):
    """A function may fail only if it fails without the library too."""
    functions, fired = 0, set()
    for row in (corpus / "mir/llc-flags.tsv").read_text().splitlines():
        name, flags = row.split("\t")
        mir, flags = read_text(str(corpus / "mir" / name)), flags.split()
        try:
            texts = [combiner.read(mir, flags)]
        except host.ProgramError:
            texts = [
                combiner.read(part, flags) for part in readable_functions(combiner, mir, flags)
            ]
        for program in texts:
            outcome, failures = combiner.survey(program)
            functions += len(outcome.functions)
            fired.update(outcome.counts)
            if failures:
                assert not {rule for each in failures.values() for rule in each.rules} & {*RULES}
                usual = combiner.survey(program.text, [*flags, WITHOUT_LIBRARY])[1]
                assert set(failures) <= set(usual), name
    print(functions, "functions; library rules that fired:", *sorted(fired & {*RULES}))
    assert functions > 1000
    assert fired & {*RULES}


def test_llvm_tblgen_reads_a_target_with_the_library(llvm):
    folders = [f"-I{folder}" for folder in (llvm.include_dir, gicomb.include_dir(), LIBRARY)]
    command = [llvm.tblgen, "-print-enums", "-class=LibraryRule", *folders]
    done = subprocess.run(
        command, input=TARGET + COMBINER, capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert sorted(re.findall(r"\w+", done.stdout)) == sorted(RULES)


def test_the_library_compiles_beside_the_rules_of_each_release(each_llvm, tmp_path):
    """A release may take the name of one of its rules."""
    (tmp_path / "rules.td").write_text(TARGET + 'include "Size.td"\n' + COMBINER)
    options = {"include_dirs": [LIBRARY], "llvm": each_llvm.prefix}
    assert {*RULES} < {*gicomb.compile(tmp_path / "rules.td", **options).matchers[0].rule_names}
