"""Which files a measurement compiles, and with which flags."""

import json
from pathlib import Path

import pytest

from gicomb import InputError
from gicomb.measure import find_sources


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def flags_of(command):
    entry = {"directory": ".", "file": "a.c", "command": command}
    Path("compile_commands.json").write_text(json.dumps([entry]), "utf-8-sig")
    [source] = find_sources(["."])
    return " ".join(source.clang_flags)


def test_a_folder_gives_each_file_once():
    for name in "b.c", "a/z.ll", "a/y.bc", "a/x.cpp", "a/w.h", ".git/v.c", "notes.txt":
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()
    found = find_sources(["a/z.ll", ".", "a"])
    assert [(each.name, each.is_named) for each in found] == [
        ("a/z.ll", True),
        ("b.c", False),
        ("a/x.cpp", False),
        ("a/y.bc", False),
    ]


@pytest.mark.parametrize(
    ("command", "flags"),
    [
        ("cc -O2 -c a.c -o a.o", "-O2"),
        ("cc -c ./a.c -oa.o -DX='1 2' -I inc", "-DX=1 2 -I inc"),
        ("cc -MD -MT a.o -MF a.d -MFb.d -Wp,-MMD,c.d -save-temps=obj -flto=thin a.c", ""),
        ("/usr/bin/ccache /opt/riscv64-linux-gnu-gcc-12 a.c", "--target=riscv64-linux-gnu"),
        ("cc -mllvm -opt-x -Xclang -include-pch -Xclang h.pch a.c", "-mllvm -opt-x"),
        ("clang++-22 -Os a.c", "--driver-mode=g++ -Os"),
    ],
)
def test_a_command_keeps_only_the_flags_that_write_nothing(command, flags):
    assert flags_of(command) == flags


def test_response_files_are_read_for_flags_that_write():
    Path("a.rsp").write_text("-DX='1 2' -MD -MF a.d\n@b.rsp a.c")
    Path("b.rsp").write_text("-O1 -o a.o @a.rsp")
    assert flags_of("cc @a.rsp @gone") == "-DX=1 2 -O1 @a.rsp @gone"


def test_a_file_that_is_built_in_two_ways_has_two_names():
    entries = [
        {"directory": ".", "file": "a.c", "arguments": ["cc", f]} for f in ("-O1", "-O2") * 2
    ]
    Path("db.json").write_text(json.dumps(entries))
    assert [each.name for each in find_sources(["db.json"])] == ["a.c", "a.c (2)"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[", "is not a compilation database"),
        ("{}", "it is not a list of commands"),
        ("[3]", "is not a compilation database"),
        ('[{"file": "a.c"}]', "has a command with no 'directory'"),
        ('[{"directory": ".", "file": "a.c", "command": ""}]', "is not a compilation database"),
        ('[{"directory": ".", "file": "a.c", "command": "cc \\u0000"}]', "a null character"),
        ("[]", "has no C, C\\+\\+, IR or bitcode files"),
    ],
)
def test_a_bad_database(text, said):
    Path("db.json").write_text(text)
    with pytest.raises(InputError, match=said):
        find_sources(["db.json"])
