"""`gicomb` itself, `gicomb compile` and `gicomb dump`."""

import json
import os
import pty
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import gicomb
from gicomb.cli.main import COMMANDS

COMPILE_A = "compile top.td -I inc --combiner A"


def matcher(name, **keywords):
    return gicomb.compile("top.td", [name], include_dirs=["inc"], **keywords).matchers[0].text


def misspell(folder):
    rules = folder / "inc" / "rules.td"
    rules.write_text(rules.read_text().replace("G_UMIN", "G_UMNI"))


def test_version_and_folders(gicomb_):
    assert gicomb_("--version") == (0, f"gicomb {gicomb.__version__}\n", "")
    assert gicomb_("--include-dir").out == gicomb.include_dir() + "\n"
    assert Path(gicomb_("--cmake-dir").out.strip(), "gicombConfig.cmake").is_file()


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(gicomb_, command):
    assert command in gicomb_("--help").out
    status, out, err = gicomb_(command, "--help")
    assert (status, err) == (0, "")
    assert out.startswith(f"usage: gicomb {command}")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "usage: gicomb"),
        ("compil top.td", "invalid choice: 'compil'"),
        ("compile", "required: FILE"),
        ("compile top.td --combiner A --combiner B", "a file of its own"),
        ("compile top.td --combiner A=", "takes NAME or NAME=OUT"),
        ("compile top.td --combiner A=a -o b", "-o has no use"),
        ("compile top.td --depfile d", "needs an output file"),
        ("compile top.td --order=best", "invalid choice: 'best'"),
        ("dump top.td --order=best", "takes llvm or listed, not 'best'"),
        ("dump top.td", "choose one of --rules"),
        ("dump top.td --rules --tree", "not allowed with"),
    ],
)
def test_wrong_usage_exits_2(gicomb_, line, message):
    status, out, err = gicomb_(line)
    assert (status, out) == (2, "")
    assert message in err


def test_compile_writes_what_the_api_gives(gicomb_):
    assert gicomb_(COMPILE_A) == (0, matcher("A"), "")
    assert gicomb_("compile -Iinc top.td -DONLY_A -o a.inc") == (0, "", "")
    assert Path("a.inc").read_text() == matcher("A")
    assert gicomb_(COMPILE_A, "--order=listed").out == matcher("A", order="listed")


def test_several_combiners_and_their_depfile(gicomb_):
    line = "compile top.td -I inc --combiner B=b=1.inc --combiner A -o a.inc --depfile d"
    assert gicomb_(line) == (0, "", "")
    assert Path("a.inc").read_text() == matcher("A")
    assert Path("b=1.inc").read_text() == matcher("B")
    rule = Path("d").read_text().split("\n\n")[0].replace("\\\n", "").split()
    assert rule[:4] == ["b?1.inc", "a.inc:", "top.td", "inc/rules.td"]


def test_write_if_changed_still_writes_the_depfile(gicomb_):
    gicomb_(COMPILE_A, "-o", "a.inc")
    os.utime("a.inc", (1, 1))
    assert gicomb_(f"{COMPILE_A} -o a.inc --write-if-changed --depfile d").status == 0
    assert os.stat("a.inc").st_mtime == 1
    assert Path("d").is_file()


def test_an_error_exits_1_and_leaves_the_outputs(gicomb_, folder):
    misspell(folder)
    Path("a.inc").write_text("old")
    status, out, err = gicomb_(f"{COMPILE_A} -o a.inc --depfile d")
    assert (status, out) == (1, "")
    assert err.startswith("inc/rules.td:2:49: error: ")
    assert Path("a.inc").read_text() == "old"
    assert not Path("d").exists()


@pytest.mark.parametrize("name", ["absent.td", "inc"])
def test_an_unreadable_input_is_named(gicomb_, name):
    status, _, err = gicomb_("compile", name)
    assert status == 1
    assert f"'{name}'" in err


@pytest.mark.parametrize("flag", ["-o", "--depfile"])
def test_a_rule_file_is_never_overwritten(gicomb_, flag):
    before = Path("inc/rules.td").read_text()
    status, _, err = gicomb_(f"{COMPILE_A} -o a.inc {flag} inc/rules.td")
    assert (status, Path("inc/rules.td").read_text()) == (1, before)
    assert "it is also an input" in err


@pytest.mark.parametrize(
    ("flags", "stage", "order"),
    [
        ("--rules", "rules", "llvm"),
        ("--order", "order", "llvm"),
        ("--order=listed", "order", "listed"),
        ("--order listed", "order", "listed"),
        ("--tree --order=listed", "tree", "listed"),
        ("--tree --order listed", "tree", "listed"),
        ("--order llvm --rules", "rules", "llvm"),
    ],
)
def test_dump(gicomb_, flags, stage, order):
    expected = gicomb.dump("top.td", stage, ["B"], include_dirs=["inc"], order=order)
    assert "two" in expected
    assert gicomb_(f"dump {flags} top.td -I inc --combiner B") == (0, expected, "")


def test_dump_records(gicomb_):
    assert json.loads(gicomb_("dump --records top.td -I inc").out)["B"]["Classname"] == "BImpl"


# What follows needs a process of its own.


def start(line, **keywords):
    keywords = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **keywords}
    return subprocess.Popen([sys.executable, "-m", "gicomb", *line.split()], **keywords)


def test_standard_input(folder):
    process = start("compile - -I inc --combiner A -o a.inc --depfile d", stdin=subprocess.PIPE)
    assert process.communicate(Path("top.td").read_bytes()) == (b"", b"")
    assert "AImplRuleConfig" in Path("a.inc").read_text()
    assert "stdin" not in Path("d").read_text()


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal(folder, no_color, coloured):
    misspell(folder)
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": no_color}
    with start(COMPILE_A, stderr=theirs, env=environment) as process:
        assert process.wait() == 1
    shown = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"G_UMNI" in shown
    assert (b"\x1b[" in shown) == coloured


def test_a_closed_pipe_ends_it_quietly(folder):
    reader, writer = os.pipe()
    os.close(reader)
    process = start(COMPILE_A, stdout=writer)
    os.close(writer)
    assert (process.communicate()[1], process.returncode) == (b"", 141)


def test_an_interrupt_ends_it_quietly_by_the_signal(folder):
    os.mkfifo("slow.td")
    Path("a.inc").write_text("old")
    process = start(
        "compile slow.td -o a.inc", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    # Opening the pipe waits until gicomb has opened it too.
    with open("slow.td", "w"):
        process.send_signal(signal.SIGINT)
    assert (process.communicate()[1], process.returncode) == (b"", -signal.SIGINT)
    assert Path("a.inc").read_text() == "old"


def test_it_needs_no_standard_streams(folder):
    process = start(f"{COMPILE_A} -o a.inc", preexec_fn=lambda: os.closerange(0, 3))
    assert (process.communicate(), process.returncode) == ((b"", b""), 0)
    assert Path("a.inc").read_text() == matcher("A")


def test_the_file_on_standard_input_is_never_overwritten(folder):
    before = Path("top.td").read_text()
    with open("top.td") as stdin:
        process = start("compile - -I inc --combiner A -o top.td", stdin=stdin)
    assert b"it is also an input" in process.communicate()[1]
    assert (process.returncode, Path("top.td").read_text()) == (1, before)


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("line", [COMPILE_A, "try --help"])
def test_standard_output_that_fills_up_is_an_error(folder, line, unbuffered):
    with open("out", "w") as out:
        process = start(
            line,
            stdout=out,
            env={**os.environ, "PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        )
    said = b"gicomb: error: cannot write standard output: file too large [io]\n"
    assert (process.communicate()[1], process.returncode) == (said, 1)


def test_dump_names_the_results_of_nested_patterns(folder, gicomb_):
    (folder / "nested.td").write_text(
        'include "gicomb/Prelude.td"\n'
        "def r : GICombineRule<(defs root:$d),\n"
        "  (match (G_ADD $d, (G_SUB $a, $b), (G_SUB $c, $e))),\n"
        "  (apply (G_SUB $d, (G_ADD $a, $c), (G_ADD $b, $e):$sum))>;\n"
        'def C : GICombiner<"CImpl", [r]>;\n'
    )
    assert gicomb_("dump --rules nested.td").out.splitlines()[2:] == [
        "  root   $d",
        "  match  (G_SUB $G_SUB.1, $a, $b)",
        "  match  (G_SUB $G_SUB.2, $c, $e)",
        "  match  (G_ADD $d, $G_SUB.1, $G_SUB.2)",
        "  apply  (G_ADD $G_ADD.3, $a, $c)",
        "  apply  (G_ADD $sum, $b, $e)",
        "  apply  (G_SUB $d, $G_ADD.3, $sum)",
        "  inputs $a, $b, $c, $e",
        "  types  $G_ADD.3: type($d), $sum: type($d)",
    ]
