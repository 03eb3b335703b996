"""Depfiles are judged by the programs that read them."""

import os
import subprocess

import pytest

from gicomb.cli.console import CommandError
from gicomb.cli.depfile import ALWAYS, depfile

NAMES = ["plain.td", "a b.td", "cost$5.td", "no#1.td", "règles.td", "a:b.td", "a=b.td"]
NAMES += ["a\\ b.td", "a\\b.td"]


@pytest.mark.parametrize("phony", [False, True])
def test_ninja_reads_back_every_name(tmp_path, program, phony):
    (tmp_path / "deps").write_text(depfile(["o u$t"], NAMES, phony=phony))
    (tmp_path / "build.ninja").write_text(
        "rule r\n command = cp deps d && touch $out\n depfile = d\n deps = gcc\nbuild o$ u$$t: r\n"
    )
    subprocess.run([program("ninja")], cwd=tmp_path, check=True, capture_output=True)
    listed = subprocess.check_output([program("ninja"), "-t", "deps"], cwd=tmp_path, text=True)
    assert [line.strip() for line in listed.strip().splitlines()[1:]] == NAMES


def test_make_sees_each_edit_and_survives_a_deletion(tmp_path, program):
    (tmp_path / "Makefile").write_text(depfile(["o u$t"], NAMES, phony=True) + "o\\ u$$t: ; true\n")

    def out_of_date():
        status = subprocess.run([program("make"), "-q"], cwd=tmp_path).returncode
        assert status in (0, 1)
        return status == 1

    def stamp(name, time):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (time, time))

    for name in NAMES:
        stamp(name, 1000)
    stamp("o u$t", 2000)
    for name in NAMES:
        assert not out_of_date()
        stamp(name, 3000)
        assert out_of_date(), name
        stamp(name, 1000)
    (tmp_path / NAMES[-1]).unlink()
    assert out_of_date()


def test_a_line_break_is_refused():
    with pytest.raises(CommandError, match="line break"):
        depfile(["out"], ["a\nb.td"], phony=False)


def test_make_does_not_take_a_first_name_with_equals_for_an_assignment(tmp_path, program):
    (tmp_path / "Makefile").write_text(depfile(["out"], ["a=b.td"], phony=True) + "out: ; true\n")
    (tmp_path / "out").touch()
    (tmp_path / "a=b.td").touch()
    now = (tmp_path / "out").stat().st_mtime
    for time, status in (now - 1, 0), (now + 1, 1):
        os.utime(tmp_path / "a=b.td", (time, time))
        assert subprocess.run([program("make"), "-q"], cwd=tmp_path).returncode == status


def test_an_output_that_make_can_only_read_as_a_pattern_is_refused():
    with pytest.raises(CommandError, match="pattern"):
        depfile(["100%=all"], ["a.td"], phony=False)


def test_a_name_that_ninja_would_split_into_real_files_is_always_remade(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert ALWAYS not in depfile(["out"], ["a&b"], phony=False)
    (tmp_path / "a").touch()
    (tmp_path / "b").touch()
    assert depfile(["out"], ["a&b"], phony=False) == f"out: \\\n  {ALWAYS}\n\n{ALWAYS}:\n"


def test_ninja_follows_a_path_that_leaves_a_linked_folder(tmp_path, monkeypatch, program):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "real/inner").mkdir(parents=True)
    (tmp_path / "link").symlink_to("real/inner")
    for name in "real/a.td", "a.td":
        (tmp_path / name).touch()
    (tmp_path / "made.d").write_text(depfile(["out"], ["link/../a.td"], phony=False))
    rule = "rule r\n command = touch out\n depfile = made.d\nbuild out: r\n"
    (tmp_path / "build.ninja").write_text(rule)
    ninja = [program("ninja"), "-d", "keepdepfile"]
    subprocess.run(ninja, check=True, capture_output=True)
    assert b"no work to do" in subprocess.check_output(ninja)
    later = (tmp_path / "out").stat().st_mtime + 10
    os.utime("real/a.td", (later, later))
    assert b"touch out" in subprocess.check_output([*ninja, "-n"])
