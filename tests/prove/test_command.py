"""`gicomb verify`: which rules it takes, what it prints, and how it ends."""

import json
import os
import pty
import re
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest

import gicomb
from gicomb.cli.main import main
from gicomb.prove.prover import verify_one
from gicomb.rules.load import open_rules

HEADER = 'include "gicomb/Prelude.td"\ninclude "gicomb/Extensions.td"\n'


def rule(name, match, apply):
    return f"def {name} : GICombineRule<(defs root:$d), (match {match}), (apply {apply})>;\n"


RIGHT = rule("right", "(G_OR $d, $x, $x)", "(GIReplaceReg $d, $x)")
WRONG = rule("wrong", "(G_AND i8:$d, -2:$x, 1)", "(GIReplaceReg $d, $x)")
HARD = rule(
    "hard",
    '(G_ADD $d, (G_CTPOP (G_AND $a, $b)), (G_CTPOP (G_OR $a, GITypeOf<"$d">:$b)))',
    "(G_ADD $d, (G_CTPOP $a), (G_CTPOP $b))",
)


@pytest.fixture
def verify(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(rules, *arguments):
        (tmp_path / "rules.td").write_text(HEADER + rules)
        return main(["verify", "rules.td", *arguments]), *capsys.readouterr()

    return run


def test_a_refutation_is_shown_and_exits_1(verify):
    assert verify(RIGHT + WRONG, "--widths=8,32") == (
        1,
        """\
proved      right: at s8, s32, <2 x s8|s32>, <3 x s8|s32>, <4 x s8|s32>, <8 x s8|s32>, <16 x s8|s32>
refuted     wrong: the new code gives another value
    at rules.td:4:5
    match:   %x:_(s8) = G_CONSTANT i8 -2
             %_1:_(s8) = G_CONSTANT i8 1
             %d:_(s8) = G_AND %x, %_1
    apply:   %d:_(s8) = COPY %x
    with:    %x = 0xfe (unsigned 254, signed -2)
    before:  %d = 0x00 (unsigned 0, signed 0)
    after:   %d = 0xfe (unsigned 254, signed -2)
2 rules: 1 proved, 1 refuted, 0 guarded, 0 vacuous, 0 unsupported, 0 timeout
""",
        "",
    )


@pytest.mark.parametrize("jobs", "12")
def test_json(verify, jobs):
    status, out, _ = verify(RIGHT + WRONG, "--format=json", "-j", jobs)
    right, wrong = json.loads(out)
    assert (status, right["verdict"], wrong["rule"], wrong["verdict"]) == (
        1,
        "proved",
        "wrong",
        "refuted",
    )
    assert right["types"][:6] == ["s1", "s8", "s16", "s32", "s64", "s128"]
    assert wrong["counterexample"]["after"] == [
        {"name": "d", "type": "s8", "lanes": [{"hex": "0xfe", "unsigned": 254, "signed": -2}]}
    ]


def test_rules_are_chosen_by_name_group_or_combiner(verify):
    rules = f'{RIGHT}{WRONG}def g : GICombineGroup<[right]>;\ndef C : GICombiner<"I", [g]>;'
    for choice in ("--rule=right", "--rule=g", "--combiner=C"):
        status, out, _ = verify(rules, choice, "--format=json")
        assert (status, [each["rule"] for each in json.loads(out)]) == (0, ["right"])
    assert verify(rules)[0] == 1, "a rule that no combiner lists is verified too"


def test_a_timeout_lists_both_sets_of_types(verify):
    status, out, _ = verify(HARD, "--format=json", "--timeout=0.3", "--widths=4,512")
    (result,) = json.loads(out)
    assert (status, result["verdict"]) == (0, "timeout")
    assert (result["types"][0], result["undecided"]) == ("s4", ["s512"])


def test_one_rule_keeps_to_its_time_in_all(tmp_path):
    (tmp_path / "rules.td").write_text(HEADER + HARD)
    book = open_rules(tmp_path / "rules.td")
    result = verify_one(book.rule(book.records.lookup("hard")), seconds=0.3)
    assert result.verdict == "timeout"
    assert "s128" in [str(types[0][1]) for types in result.undecided]


def test_a_width_that_a_literal_does_not_fit_is_not_claimed(verify):
    out = verify(rule("r", "(G_UREM $d, $x, 256)", "(G_AND $d, $x, 255)"), "--format=json")[1]
    assert json.loads(out)[0]["types"][:3] == ["s16", "s32", "s64"]


def test_a_counterexample_is_written_only_if_there_is_one(verify, tmp_path):
    verify(RIGHT, "--write-mir=out.mir")
    assert not (tmp_path / "out.mir").exists()
    verify(RIGHT + WRONG, "--write-mir=out.mir")
    assert "%d:_(s8) = G_AND %x, %_1" in (tmp_path / "out.mir").read_text()


def test_a_counterexample_runs_in_gicomb_try(verify, llvm, capsys):
    verify(WRONG + 'def C : GICombiner<"I", [wrong]>;', "--write-mir=out.mir")
    assert main(["try", "rules.td", "out.mir", "--llvm", str(llvm.prefix), "--verify"]) == 1
    assert "refuted" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("rules", "arguments", "status", "message"),
    [
        (RIGHT, ["--rule=rihgt"], 1, "did you mean 'right'?"),
        ("", [], 1, "'rules.td' has no rules"),
        (RIGHT.replace("G_OR", "G_ORR"), [], 1, "rules.td:3:51: error: unknown"),
        (RIGHT, ["--widths=0"], 2, "not a list of widths"),
        (RIGHT, ["--timeout=nan"], 2, "not a time"),
        (RIGHT, ["-j0"], 2, "not a number above 0"),
        (WRONG, ["--write-mir=-"], 2, "needs a file"),
    ],
)
def test_bad_input(verify, rules, arguments, status, message):
    found, out, error = verify(rules, *arguments)
    assert (found, out) == (status, "")
    assert message in error


def test_the_api_takes_one_name(tmp_path):
    (tmp_path / "rules.td").write_text(HEADER + RIGHT + WRONG)
    assert [r.verdict for r in gicomb.verify_rules(tmp_path / "rules.td", "wrong")] == ["refuted"]


def test_a_terminal_gets_a_progress_bar(tmp_path):
    (tmp_path / "rules.td").write_text(HEADER + RIGHT + WRONG)
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "gicomb", "verify", tmp_path / "rules.td"]
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=terminal, check=False)
    shown = os.read(screen, 4096).decode()
    os.close(screen)
    os.close(terminal)
    assert "] 1/2" in shown
    assert shown.endswith("  \r")


@pytest.mark.parametrize(
    ("jobs", "ending"), [("1", signal.SIGINT), ("2", signal.SIGINT), ("2", signal.SIGTERM)]
)
def test_a_signal_ends_a_query_and_leaves_no_worker(tmp_path, jobs, ending):
    slow = HARD.replace("G_ADD $d", "G_ADD i128:$d", 1)
    (tmp_path / "rules.td").write_text(HEADER + RIGHT + slow + slow.replace("hard", "again"))
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "gicomb", "verify", "rules.td", "-j", jobs, "--timeout=60"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=terminal,
        start_new_session=True,
        preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL),
    ) as process:
        shown = os.read(screen, 4096)  # The first rule is done.
        time.sleep(0.3)
        process.send_signal(ending)
        try:
            process.communicate(timeout=10)  # The pipe is open while any worker lives.
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    os.write(terminal, b".")
    shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert process.returncode == (-ending if ending == signal.SIGINT else 128 + ending)
    assert b"Traceback" not in shown


def test_the_example_in_the_manual_is_real(verify):
    page = (Path(__file__).parents[2] / "docs/verify.md").read_text()
    rules, shown, frozen, _ = re.findall(r"```(?:tablegen\n|text\n\$.*?\n)(.*?)```", page, re.S)
    place = re.compile(r"rules\.td:\d+")
    assert place.sub("", verify(rules)[1]) == place.sub("", shown)
    assert verify(frozen)[1].startswith("proved")
    assert verify(frozen.replace("(G_FREEZE $x):$once, $once", "$x, $x"))[1].startswith("refuted")
