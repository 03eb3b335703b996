"""`gicomb try`, as a user runs it."""

import os
import re
import subprocess
import sys
from pathlib import Path
from select import select

import pytest

from gicomb.cli.main import main
from tests.support.mir import function

RULES = """\
include "gicomb/Prelude.td"
def min_self : GICombineRule<(defs root:$r),
  (match (G_UMIN $r, $x, $x), [{ return wanted(MRI, ${x}); }]),
  (apply (GIReplaceReg $r, $x))>;
def swap : GICombineRule<(defs root:$r), (match (G_ADD $r, $x, $y)), (apply (G_ADD $r, $y, $x))>;
def crash : GICombineRule<(defs root:$r), (match (G_ABS $r, $x)),
  (apply [{ (void)${x}.getImm(); }])>;
def C : GICombiner<"CImpl", [min_self, swap, crash]>;
"""
HELPERS = """\
inline bool wanted(const MachineRegisterInfo &MRI, const MachineOperand &MO) {
  return MRI.getType(MO.getReg()).isScalar();
}
"""
HANGS = """\
#include <fcntl.h>
#include <unistd.h>
inline bool wanted(const MachineRegisterInfo &, const MachineOperand &) {
  return write(open("started", O_WRONLY), "!", 1) && sleep(60);
}
"""
MIN_OF_SELF = b"""\
define i32 @f(i32 %x) {
  %r = call i32 @llvm.umin.i32(i32 %x, i32 %x)
  ret i32 %r
}
"""
HELPED = ["--helpers", "my é helpers.h"]


@pytest.fixture
def try_(llvm, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("rules.td").write_text(RULES)
    Path(HELPED[1]).write_text(HELPERS)

    def run(instructions, *arguments, input="in.mir"):
        Path("in.mir").write_text(function(instructions))
        base = ["try", "rules.td", input, "--llvm", str(llvm.prefix), "--triple", "aarch64"]
        return main([*base, *arguments]), *capsys.readouterr()

    return run


def test_shows_the_diff_and_the_counts_with_no_target(try_):
    text = "%r:_(s32) = G_UMIN %a, %a\n%s:_(s32) = G_ADD %r, %b"
    status, out, err = try_(text, *HELPED, "--llc-flag=-c-disable-rule=swap", "-o", "out.mir")
    assert (status, err) == (0, "")
    assert "-    %r:_(s32) = G_UMIN %a, %a\n" in out
    assert "+    %s:_(s32) = G_ADD %a, %b\n" in out
    counts = "      1  min_self\n      0  swap\n      0  crash\n"
    assert out.endswith(counts + "1 firing; 1 of 1 function changed\n")
    assert "%s:_(s32) = G_ADD %a, %b" in Path("out.mir").read_text()


def test_an_endless_rule_is_named_and_earlier_output_is_kept(try_):
    Path("out.mir").write_text("earlier")
    status, out, err = try_("%s:_(s32) = G_ADD %a, %b", *HELPED, "-o", "out.mir")
    assert (status, out) == (1, "")
    assert "error: the rules never stop in function 'f'" in err
    assert "note: 'swap' kept firing" in err
    assert Path("out.mir").read_text() == "earlier"


def test_a_crash_points_into_the_rule_file(try_):
    status, _, err = try_("%s:_(s32) = G_ABS %a", *HELPED)
    assert status == 1
    assert "error: llc crashed in function 'f': aborted [llc-crash]" in err
    assert "rules.td:7\n" in err
    assert "Wrong MachineOperand accessor" in err


def test_a_missing_helper_points_into_the_rule_file(try_):
    status, _, err = try_("%s:_(s32) = G_ABS %a")
    assert status == 1
    assert "[cxx-build]" in err
    assert "rules.td:3:" in err


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["--llvm", "."], 2, "'.' is not an LLVM install with headers"),
        (["--cxx", "no-such-compiler"], 2, "cannot run 'no-such-compiler'"),
        (["--timeout", "nan"], 2, "--timeout must be above 0"),
        (["--max-iterations", "-1"], 2, "--max-iterations must be a count"),
        (["--helpers", "missing.h"], 1, "missing.h: no such file"),
        (["--combiner", "D"], 1, "'D'"),
    ],
)
def test_wrong_arguments(try_, arguments, status, said):
    found, out, err = try_("%s:_(s32) = G_ABS %a", *arguments)
    assert (found, out) == (status, "")
    assert said in err


def test_the_input_may_be_a_pipe(try_):
    reader, writer = os.pipe()
    with open(writer, "w") as pipe:
        pipe.write("define void @f() {\n  ret void\n}\n")
    with open(reader):
        status, out, err = try_("", *HELPED, "--replace", input=f"/dev/fd/{reader}")
    assert (status, err) == (0, "")
    assert out.endswith("0 of 1 function changed\n")


@pytest.mark.parametrize("name", ["IN.MIR", "dump.txt"])
def test_mir_by_another_name(try_, name):
    Path(name).write_text("# A comment.\n" + function("%r:_(s32) = G_UMIN %a, %a"))
    status, out, err = try_("", *HELPED, input=name)
    assert (status, err) == (0, "")
    assert "1  min_self" in out


def test_unnamed_functions(try_):
    unnamed = MIN_OF_SELF.decode().replace("@f", "@NUMBER")
    Path("in.ll").write_text(
        '@0 = global [2 x i8] c"@1"\n@__unnamed_1 = global ptr @1\n'
        + unnamed.replace("NUMBER", "1")
        + unnamed.replace("NUMBER", "2").replace("define", "define available_externally")
        + unnamed.replace("NUMBER", "3").replace("  ret", "  call i32 @1(i32 0)\n  ret")
    )
    status, out, err = try_("", *HELPED, "--verify", "-j1", "-o", "out.mir", input="in.ll")
    assert (status, err) == (0, "")
    assert re.findall(r"(?m)^proved +(\w+)", out) == ["__unnamed__1", "__unnamed__3"]
    assert 'c"@1"' in Path("out.mir").read_text()


@pytest.mark.parametrize("name", ["in.ll", "in.mir"])
def test_a_folder_whose_name_is_not_utf8(try_, llvm, capsys, name):
    (folder := Path(os.fsdecode(b"caf\xe9"))).mkdir()
    (folder / "rules.td").write_text(RULES)
    (folder / "in.ll").write_bytes(MIN_OF_SELF)
    (folder / "in.mir").write_text(function("%r:_(s32) = G_UMIN %a, %a"))
    files = [str(folder / "rules.td"), str(folder / name), f"--keep={folder}", "-o", "out.mir"]
    target = [f"--llvm={llvm.prefix}", "--triple=aarch64"]
    assert main(["try", *files, *target, *HELPED, "--verify", "-j1"]) == 0
    out, err = capsys.readouterr()
    assert (out.split()[0], err) == ("proved", "")
    assert "; ModuleID" in Path("out.mir").read_text("utf-8")


def test_an_error_names_the_input_and_not_a_copy_of_it(try_):
    Path("my in.ll").write_text("; café\ndefine oops\n")
    status, _, err = try_("", *HELPED, input="my in.ll")
    assert status == 1
    assert "llc rejects 'my in.ll'" in err
    assert " my in.ll:2:8: error: " in err


def test_both_files_cannot_be_standard_input(llvm, capsys):
    assert main(["try", "-", "-", "--llvm", str(llvm.prefix)]) == 2
    assert "cannot both be standard input" in capsys.readouterr().err


def test_terminating_it_ends_llc_and_removes_the_plugin(try_, llvm, tmp_path):
    Path("hangs.h").write_text(HANGS)
    os.mkfifo("started")
    (scratch := tmp_path / "scratch").mkdir()
    line = "try rules.td - --triple aarch64 --helpers hangs.h --llvm"
    with subprocess.Popen(
        [sys.executable, "-m", "gicomb", *line.split(), llvm.prefix],
        stdin=subprocess.PIPE,
        env={**os.environ, "TMPDIR": str(scratch)},
    ) as process:
        process.stdin.write(MIN_OF_SELF)
        process.stdin.close()
        with open(os.open("started", os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as started:
            assert select([started], [], [], 120)[0]
            assert started.read(1) == b"!"
            process.terminate()
            assert process.wait() == 143
            assert started.read(1) == b"", "llc still holds the pipe"
    assert not os.listdir(scratch)
