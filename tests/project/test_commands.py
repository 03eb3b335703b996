"""Every command that is not a build step finds a file's root and settings in the same way."""

import json
import os
from pathlib import Path
from unittest.mock import Mock

import pytest

import gicomb
from gicomb.api import compile_combiners
from gicomb.cli import llc_options, main, tblgen
from tests.support.mir import function

PRELUDE = 'include "gicomb/Prelude.td"\n'
RULES = """\
def general : GICombineRule<(defs root:$d), (match (G_UMIN $d, $x, $y)),
  (apply (G_UMAX $d, $x, $y))>;
#ifdef ON
def same : GICombineRule<(defs root:$d), (match (G_UMIN $d, $x, $x)), (apply (COPY $d, $x))>;
#endif
"""
ROOT = PRELUDE + 'include "Rules.td"\ndef C : GICombiner<"CImpl", [general, same]>;\n'
SETTINGS = 'roots = ["lib/top/Top.td"]\ninclude-dirs = ["rules"]\ndefines = ["ON"]\n'
FILE = "rules/Rules.td"
BUILD = ["lib/top/Top.td", "-I", "rules", "-DON"]


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    """A rule file that means nothing without its root, an include folder and a macro."""
    monkeypatch.chdir(tmp_path)
    write("gicomb.toml", SETTINGS + 'order = "listed"\n')
    write("lib/top/Top.td", ROOT)
    write(FILE, RULES)


@pytest.fixture
def command(capfd):
    return lambda *words: (main.main([*map(str, words)]), *capfd.readouterr())


def tried(text):
    return [line.split()[-1] for line in text.splitlines() if line.startswith("  rule ")]


def test_dump_takes_the_order_from_the_settings_unless_it_is_given(command):
    assert tried(gicomb.dump(FILE, "order")) == ["general", "same"]
    assert tried(gicomb.dump(FILE, "order", order="llvm")) == ["same", "general"]
    assert tried(command("dump", FILE, "--order")[1]) == ["general", "same"]
    assert tried(command("dump", FILE, "--order=llvm")[1]) == ["same", "general"]


def test_the_records_of_a_file_are_its_own_if_it_needs_no_root():
    assert {"C", "same"} <= json.loads(gicomb.dump(FILE, "records")).keys()
    write("Classes.td", "class A; def a : A;\n")
    write("User.td", 'include "Classes.td"\ndef b : A;\n')
    assert json.loads(gicomb.dump("Classes.td", "records"))["!instanceof"] == {"A": ["a"]}


def test_a_file_with_one_combiner_needs_no_name_although_its_root_has_more():
    write(FILE, RULES + 'def Own : GICombiner<"OwnImpl", [same]>;\n')
    assert gicomb.dump(FILE, "order").startswith("combiner Own\n")
    write("lib/top/Top.td", ROOT + 'def D : GICombiner<"DImpl", [same]>;\n')
    with pytest.raises(gicomb.InputError, match=r"'lib/top/Top\.td' has several"):
        gicomb.dump("lib/top/Top.td", "order")


def test_proofs(command):
    expected = [("general", "refuted"), ("same", "proved")]
    assert [(r.rule, r.verdict) for r in gicomb.verify_rules(FILE, jobs=1)] == expected
    assert command("verify", FILE, "--rule", "same", "-j1")[0] == 0


def test_runs_in_llc_take_the_llvm_and_the_order_from_the_settings(command, llvm, monkeypatch):
    write("gicomb.toml", SETTINGS + f'order = "listed"\nllvm = "{llvm.prefix}"\n')
    body = "%x:_(s32) = COPY $w0\n%d:_(s32) = G_UMIN %x, %x\n$w0 = COPY %d"
    write("in.mir", function(body))
    status, listed, _ = command("try", FILE, "in.mir", "--triple=aarch64")
    assert status == 0 and "G_UMAX" in listed
    status, why, _ = command("try", FILE, "in.mir", "--triple=aarch64", "--why=same")
    assert status == 0 and "'general' fired first" in why
    status, by_llvm, _ = command("try", FILE, "in.mir", "--triple=aarch64", "--order=llvm")
    assert status == 0 and "G_UMAX" not in by_llvm
    # No verdict shows the order, since each rule is also run alone, where nothing hides it.
    monkeypatch.setattr(llc_options, "compile_combiners", spy := Mock(wraps=compile_combiners))
    status, report, _ = command("verify", FILE, "--run", "--firings=5", "-j1", "--rule=general")
    assert status == 1 and report.startswith("refuted")
    run = "verify", FILE, "--run", "--firings=5", "-j1", "--rule=same"
    assert command(*run, "--order=llvm")[1].startswith("tested")
    assert [call.args[2] for call in spy.call_args_list] == ["listed", "llvm"]


def test_a_reader_that_serves_no_file_from_the_disk():
    def reader(path):
        if path == "Unsaved.td":
            return PRELUDE + RULES + 'def C : GICombiner<"CImpl", [general]>;\n'
        if path.startswith(gicomb.include_dir()):
            return Path(path).read_text()
        raise FileNotFoundError(path) if path.endswith("Prelude.td") else KeyError(path)

    write("Other.td", "")
    assert tried(gicomb.dump("Unsaved.td", "order", reader=reader)) == ["general"]


@pytest.mark.parametrize("parents", ["", "Tag, "])
def test_a_complete_file_is_not_read_through_a_file_that_includes_it(parents):
    combiner = f'class Tag;\ndef C : {parents}GICombiner<"CImpl", [general]>;\n'
    write("Whole.td", PRELUDE + RULES + combiner)
    write("User.td", 'include "Whole.td"\ninclude "Missing.td"\n')
    assert tried(gicomb.dump("Whole.td", "order")) == ["general"]


def test_a_build_keeps_to_its_command_line(command):
    status, _, errors = command("compile", "lib/top/Top.td", "--order=listed")
    assert status == 1 and "Rules.td" in errors and "[include]" in errors


def test_a_build_warns_of_another_order(command, capfd):
    status, matcher, warning = command("compile", *BUILD)
    assert status == 0 and warning.startswith(f"{os.path.abspath('gicomb.toml')}:4:1: warning:")
    assert "[order-mismatch]" in warning and "--order=listed" in warning
    assert tblgen.main(["-gen-global-isel-combiner", *BUILD]) == 0
    assert capfd.readouterr() == (matcher, warning)
    assert command("compile", *BUILD, "--order=listed")[2] == ""
    write("gicomb.toml", 'roots = ["NotYetGenerated.td"]\norder = "listed"\n')
    assert "[order-mismatch]" in command("compile", *BUILD)[2]
    os.remove("gicomb.toml")
    assert command("compile", *BUILD) == (0, matcher, "")


@pytest.mark.parametrize("text", [SETTINGS, "order = [", 'order = "llvm"'])
def test_a_build_is_quiet_unless_the_settings_name_another_order(command, text):
    write("gicomb.toml", text)
    status, _, errors = command("compile", *BUILD)
    assert (status, errors) == (0, "")
