"""`gicomb plugin`: rules inside the whole pipeline of a stock llc or clang."""

import subprocess
from pathlib import Path

import pytest

from gicomb.cli.main import main
from gicomb.host.stages import STAGES
from tests.support.compiled import SOURCES, compiled_ir
from tests.support.matchers import ALL_COMBINES, rule_file
from tests.support.objects import compile_object, function_sizes

LIBRARY = Path(__file__).parents[2] / "examples/library/Library.td"
SELF_CHECK = Path(__file__).with_name("self_check.c")
TRIPLES = ["aarch64-linux-gnu", "riscv64-linux-gnu"]

PRELUDE = 'include "gicomb/Prelude.td"\n'
NO_RULES = f'{PRELUDE}def C : GICombiner<"CImpl", []>;\n'
REPORTS = f"""{PRELUDE}
def report : GICombineRule<(defs root:$d), (combine (G_XOR $d, $x, $y), [{{
  using Is = MachineFunctionProperties::Property;
  errs() << "seen " << MF.getProperties().hasProperty(Is::Legalized)
         << MF.getProperties().hasProperty(Is::RegBankSelected) << "\\\\n";
  return false;
}}])>;
def RISCVPreLegalizerCombiner : GICombiner<"CImpl", [report]>;
"""
WRONG = f"""{PRELUDE}
def wrong : GICombineRule<(defs root:$d), (match (G_XOR $d, $x, $y)), (apply (G_OR $d, $x, $y))>;
def swap : GICombineRule<(defs root:$d), (match (G_SMAX $d, $x, $y)), (apply (G_SMAX $d, $y, $x))>;
def C : GICombiner<"CImpl", [wrong, swap]>;
"""
XOR = "define i64 @f(i64 %x, i64 %y) {\n  %r = xor i64 %x, %y\n  ret i64 %r\n}\n"


@pytest.fixture(scope="module")
def build(lab):
    def build(rules, *options):
        path = lab.file("rules.td", rules)
        output = lab.file("my rules.so", "")
        line = ["plugin", str(path), f"--llvm={lab.llvm.prefix}", "-o", str(output), *options]
        assert main([*line, "--cxx-flag=-O0"]) == 0
        return output

    return build


@pytest.fixture(scope="module")
def programs(lab):
    return [lab.file("program.ll", compiled_ir(lab.llvm, source)) for source in SOURCES[:2]]


def llc(llvm, ir, *flags):
    command = [llvm.llc, "-global-isel", *flags, "-o", "-"]
    return subprocess.run(command, input=ir, capture_output=True, text=True)


@pytest.mark.parametrize("point", STAGES)
def test_no_rules_change_no_byte(llvm, build, programs, point):
    plugin = build(NO_RULES, f"--at={point}")
    for triple, level in (TRIPLES[0], "-O2"), (TRIPLES[0], "-O0"), (TRIPLES[1], "-O2"):
        for program in programs:
            flags = [f"-mtriple={triple}", level, "-global-isel", "-global-isel-abort=0"]
            stock = compile_object(llvm, program, *flags).read_bytes()
            assert compile_object(llvm, program, *flags, f"-load={plugin}").read_bytes() == stock


def test_all_combines_in_place_of_the_targets_own(llvm, build, programs):
    plugin = build(rule_file(ALL_COMBINES), "--replace")
    # AArch64 lists rules of its own after all_combines, which the plugin does not have.
    without_own = "-aarch64prelegalizercombiner-disable-rule=227-999"
    for triple in TRIPLES:
        for program in programs:
            flags = [program, f"-mtriple={triple}", "-global-isel", "-global-isel-abort=0"]
            stock, ours, none = (
                function_sizes(llvm, compile_object(llvm, *flags, *more))
                for more in (
                    [without_own],
                    [f"-load={plugin}"],
                    [f"-load={plugin}", "-c-disable-rule=*"],
                )
            )
            assert ours == stock != none


@pytest.mark.parametrize(("point", "marks"), [*zip(STAGES, ["00", "10", "11"], strict=True)])
def test_the_rules_run_once_at_their_point(llvm, build, point, marks):
    """x86 has no combiner after its legalizer, and no target has one there at -O0."""
    load = f"-load={build(REPORTS, f'--at={point}')}"
    for triple in *TRIPLES, "x86_64", "amdgcn":
        for level in "-O0", "-O2":
            done = llc(llvm, XOR, load, f"-mtriple={triple}", level)
            seen = done.stderr.splitlines()
            # AMDGPU splits the instruction in two as it selects banks.
            count = 2 if (triple, marks) == ("amdgcn", "11") else 1
            assert (done.returncode, seen) == (0, [f"seen {marks}"] * count), (triple, level)
    assert llc(llvm, XOR, load, "-riscvprelegalizercombiner-disable-rule=report").stderr == ""
    assert llc(llvm, XOR, load, "-stock-riscvprelegalizercombiner-disable-rule=*").stderr != ""


def test_two_plugins_at_once(llvm, build):
    loads = [f"-load={build(REPORTS, f'--at={point}')}" for point in list(STAGES)[1:]]
    assert llc(llvm, XOR, *loads, "-mtriple=aarch64").stderr == "seen 10\nseen 11\n"


@pytest.fixture(scope="module")
def wrong(build):
    return build(WRONG)


def test_endless_rules_end_the_compile_with_their_name(llvm, wrong):
    maximum = XOR.replace("xor i64 %x, %y", "call i64 @llvm.smax.i64(i64 %x, i64 %y)")
    done = llc(llvm, maximum, f"-load={wrong}", "-mtriple=aarch64")
    assert done.returncode == 1
    assert "the rules never stop in function 'f'; the last to fire was 'swap'" in done.stderr


@pytest.mark.parametrize("triple", TRIPLES)
def test_a_program_that_clang_builds_with_it_runs(llvm, build, wrong, missing, tmp_path, triple):
    def run(plugin):
        program = tmp_path / "program"
        flags = [f"--target={triple}", "-O2", "-static", "-fuse-ld=lld", "-w"]
        flags += [f"-fplugin={plugin}", "-fglobal-isel"] if plugin else ["-fglobal-isel"]
        try:
            subprocess.run([llvm.tool("clang"), *flags, SELF_CHECK, "-o", program], check=True)
            status = subprocess.run([f"qemu-{triple.partition('-')[0]}", program]).returncode
        except (OSError, subprocess.CalledProcessError):
            if plugin:
                raise
            missing(f"needs clang, lld, qemu-user and a C library for {triple}")
        return status, program.read_bytes()

    status, stock = run(None)
    assert status == 0
    status, changed = run(build(LIBRARY))
    assert (status, changed != stock) == (0, True)
    assert run(wrong)[0] == 1


def test_an_older_llvm_is_refused(llvm_release, tmp_path, capsys):
    line = ["plugin", str(LIBRARY), f"--llvm={llvm_release(19).prefix}", "-o", str(tmp_path / "o")]
    assert main(line) == 2
    assert "needs LLVM 21 or later" in capsys.readouterr().err
    assert not [*tmp_path.iterdir()]


def test_a_helper_that_nothing_defines_leaves_the_old_plugin(lab, capsys):
    rules = REPORTS.replace("return false;", "return elsewhere();")
    files = lab.file("rules.td", rules), lab.file("h.h", "bool elsewhere();")
    output = lab.file("rules.so", "earlier")
    line = [str(files[0]), f"--helpers={files[1]}", f"--llvm={lab.llvm.prefix}", "-o", str(output)]
    assert main(["plugin", *line, "--cxx-flag=-O0"]) == 1
    assert "the rules use 'elsewhere()'" in capsys.readouterr().err
    assert output.read_text() == "earlier"
