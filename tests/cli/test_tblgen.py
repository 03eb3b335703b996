"""`gicomb-tblgen` takes llvm-tblgen's command line."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gicomb
from gicomb.cli.tblgen_flags import REAL_TBLGEN, parse

GEN = "-gen-global-isel-combiner"
SPELLINGS = [
    f"{GEN} -combiners=A -I inc top.td -o out",
    f"-{GEN} --combiners A -Iinc top.td --o=out",
    f"top.td -o=out -I=inc -combiners A {GEN}",
    f"{GEN} -combiners=A --I inc -I absent -D X -DY -D=Z -o out -- top.td",
    f"{GEN} -combiners=A -Iinc -no-warn-on-unused-template-args --long-string-literals=0 top.td"
    " --write-if-changed -o out -d out.d",
    f"{GEN} -combiners=A -Iinc -write-if-changed=false -omit-comments top.td -o out",
]


def matchers(*names, **keywords):
    compilation = gicomb.compile("top.td", names, include_dirs=["inc"], **keywords)
    return "".join(matcher.text for matcher in compilation.matchers)


@pytest.mark.parametrize("line", SPELLINGS)
def test_spellings(tblgen_, line):
    assert tblgen_(line) == (0, "", "")
    assert Path("out").read_text() == matchers("A")


@pytest.mark.parametrize("line", SPELLINGS)
def test_llvm_tblgen_takes_the_same_spellings(folder, llvm, line):
    words = line.replace(GEN, "-dump-json").split()
    subprocess.run([llvm.tblgen, "-I", gicomb.include_dir(), *words], check=True)
    assert "A" in json.loads(Path("out").read_text())


def test_several_combiners_share_the_output(tblgen_):
    assert tblgen_(f"{GEN} -combiners=B,A -combiners=B -Iinc top.td") == (0, matchers("B", "A"), "")


def test_defines_and_the_only_combiner(tblgen_):
    assert tblgen_(f"{GEN} -Iinc -DONLY_A top.td") == (0, matchers("A"), "")


def test_subtarget_class(tblgen_):
    rules = Path("inc/rules.td")
    guard = 'def fast : Predicate<"Subtarget->isFast()">;\nlet Predicates = [fast] in def one'
    rules.write_text(rules.read_text().replace("def one", guard))
    result = tblgen_(f"{GEN} -combiners=A -Iinc top.td -gisel-subtarget-class=MyOwnSubtarget")
    assert result == (0, matchers("A", subtarget_class="MyOwnSubtarget"), "")
    assert "MyOwnSubtarget" in result.out


def test_extended_types(tblgen_):
    rules = Path("inc/rules.td")
    rules.write_text(rules.read_text().replace("(G_UMIN $d", "(G_UMIN i32:$d"))
    line = f"{GEN} -combiners=A -Iinc top.td -gisel-extended-llt"
    assert tblgen_(line) == (0, matchers("A", extended_llt=True), "")
    assert tblgen_(line + "=0") == (0, matchers("A"), "")
    assert matchers("A") != matchers("A", extended_llt=True)


def test_depfile_and_write_if_changed(tblgen_):
    line = f"{GEN} -combiners=A -Iinc top.td -o out -d out.d --write-if-changed"
    tblgen_(line)
    os.utime("out", (1, 1))
    os.unlink("out.d")
    assert tblgen_(line).status == 0
    assert os.stat("out").st_mtime == 1
    assert {"out:", "inc/rules.td"} <= set(Path("out.d").read_text().split())
    assert tblgen_(line + "=0").status == 0
    assert os.stat("out").st_mtime > 1


def test_response_files(tblgen_):
    Path("outer").write_bytes(f"\ufeff{GEN}\r\n@inner\t-o 'my o'\"u\"\\t\\ 1\r\n".encode())
    Path("inner").write_text('-combiners="A" -I inc')
    assert tblgen_("@outer top.td") == (0, "", "")
    assert Path("my out 1").read_text() == matchers("A")


@given(st.lists(st.text("a \t'\"\\é#=", min_size=1)), st.sampled_from(["", "'", '"']))
def test_any_words_survive_a_response_file(tmp_path_factory, words, quote):
    def escape(word):
        return quote + "".join("\\" + c if c in (quote or " \t'\"") + "\\" else c for c in word)

    path = tmp_path_factory.getbasetemp() / "words"
    path.write_text("\n".join(escape(word) + quote for word in words))
    assert [option.value for option in parse([f"@{path}"])] == words


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{GEN} -combiner=A top.td", "unknown option '-combiner=A'; did you mean '-combiners'?"),
        (f"{GEN} top.td -o", "-o needs a value"),
        (f"{GEN} top.td -d deps", "-d needs an output file"),
        (f"{GEN} top.td other.td", "more than one input file"),
        (f"{GEN} top.td --write-if-changed=maybe", "takes 0, 1, true or false"),
        (f"{GEN} top.td --order=best", "takes llvm or listed"),
        (f"{GEN} -Iinc -combiners=Absent top.td", "Absent"),
        (f"{GEN} -Iinc -combiners=A top.td -o absent/out", "cannot write 'absent/out'"),
        (f"{GEN} @absent", "@absent"),
        ("@loop", "includes itself"),
        ("top.td", f"give {GEN}"),
        ("-gen-instr-info top.td", "-gen-instr-info needs a real llvm-tblgen"),
        ("-gen-instr-info top.td --llvm-tblgen=./absent", "cannot run './absent'"),
    ],
)
def test_any_error_exits_1(tblgen_, line, message):
    Path("loop").write_text("@loop")
    status, out, err = tblgen_(line)
    assert (status, out) == (1, "")
    assert message in err


def test_version_and_help(tblgen_):
    assert tblgen_("--version") == (0, f"gicomb-tblgen {gicomb.__version__}\n", "")
    assert REAL_TBLGEN in tblgen_("-help").out


def run(program, line, real="", stdin=""):
    return subprocess.run(
        [program("gicomb-tblgen"), *line.split()],
        env={**os.environ, REAL_TBLGEN: str(real)},
        input=stdin,
        capture_output=True,
        text=True,
        timeout=60,
    )


def test_standard_input_and_output(folder, program):
    done = run(program, f"{GEN} -combiners=A -Iinc", stdin=Path("top.td").read_text())
    assert (done.returncode, done.stderr) == (0, "")
    assert "AImplRuleConfig" in done.stdout


@pytest.mark.parametrize("by_option", [False, True])
def test_other_actions_are_handed_over_unchanged(folder, program, by_option):
    real = folder / "real"
    real.write_text(f"#!{sys.executable}\nimport sys\nprint(input(), *sys.argv[1:])\nsys.exit(7)\n")
    real.chmod(0o755)
    line = f"-gen-asm-writer -asmwriternum 1 -Iinc -I x -o {GEN} --odd=1 -"
    if by_option:
        done = run(program, f"--llvm-tblgen {real} {line}", "absent", stdin="text")
    else:
        done = run(program, line, real, stdin="text")
    assert (done.returncode, done.stdout) == (7, f"text {line}\n")


def wrapper(folder, program, real):
    path = folder / "wrapper"
    path.write_text(f'#!/bin/sh\nexec "{program("gicomb-tblgen")}" --llvm-tblgen={real} "$@"\n')
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("wrapped", [False, True])
def test_naming_itself_as_the_real_one_does_not_loop(folder, program, wrapped):
    real = wrapper(folder, program, '"$0"') if wrapped else program("gicomb-tblgen")
    done = run(program, "-gen-instr-info top.td", real)
    assert done.returncode == 1
    assert f"needs a real llvm-tblgen: '{real}' leads back to gicomb-tblgen" in done.stderr


def test_a_wrapper_that_names_another_program_is_no_loop(folder, program):
    done = run(program, "-gen-instr-info top.td", wrapper(folder, program, "echo"))
    assert (done.returncode, done.stdout) == (0, "-gen-instr-info top.td\n")
