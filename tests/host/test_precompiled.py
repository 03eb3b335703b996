"""The cache of precompiled headers, on a header small enough to compile at once."""

import fcntl
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from gicomb.host import Compiler, SetupError
from gicomb.host.precompiled import cache_folder, precompiled_flags
from gicomb.host.process import execute


class Project:
    """A header that includes `value.h`, and a compiler that logs its calls."""

    def __init__(self, folder, compiler):
        self.folder = folder
        self.value = folder / "odd $ #é/value.h"
        self.value.parent.mkdir()
        self.value.write_text("constexpr int Value = 1;\n")
        self.calls = folder / "calls"
        self.calls.touch()
        logged = ("sh", "-c", 'echo "$*" >> "$0"; exec "$@"', str(self.calls), *compiler.command)
        self.compiler = compiler._replace(command=logged)

    def has_value(self, value, *flags):
        flags = [f"-isystem{self.value.parent}", *flags]
        header = precompiled_flags('#include "value.h"\n', self.compiler, flags, cache_folder())
        source = self.folder / f"is{value}.cpp"
        source.write_text(f'static_assert(Value == {value}, "");\n')
        return not execute(
            [*self.compiler.command, *flags, *header, "-fsyntax-only", source]
        ).status

    @property
    def builds(self):
        return self.calls.read_text().count("c++-header")


@pytest.fixture(params=["clang", "gcc"])
def project(request, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return Project(tmp_path, request.getfixturevalue(request.param))


def test_it_is_built_once_even_when_asked_for_at_once(project):
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(project.has_value, [1, 2, 3])) == [True, False, False]
    assert project.builds == 1
    assert cache_folder().stat().st_mode & 0o777 == 0o700


def test_a_changed_header_or_flag_is_noticed(project):
    assert project.has_value(1)
    project.value.write_text("constexpr int Value = N;\n")
    assert project.has_value(2, "-DN=2")
    assert project.has_value(3, "-DN=3")
    project.value.write_text("constexpr int Value = N + 1;\n")
    assert project.has_value(4, "-DN=3")
    assert project.builds == 4


@pytest.mark.parametrize("name", ["*.h.?ch", "stamps.json", "*.h"])
def test_a_damaged_entry_is_built_again(project, name):
    assert project.has_value(1)
    [damaged] = cache_folder().glob(f"*/{name}")
    damaged.write_text("{")
    assert project.has_value(1)
    assert project.builds == 2


@pytest.mark.parametrize("shared", ["gicomb", "gicomb/headers"])
def test_a_cache_that_others_can_write_to_is_not_used(shared, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    assert cache_folder() == tmp_path / "gicomb/headers"
    (tmp_path / shared).chmod(0o777)
    assert cache_folder() is None


@pytest.mark.parametrize(("age", "kept"), [(10, 13), (10_000, 8)])
def test_the_least_recently_used_go_unless_they_may_be_in_use(project, age, kept):
    for number in range(12):
        entry = cache_folder() / f"{number:02}"
        entry.mkdir()
        os.utime(entry, (0, time.time() - age - number))
    assert project.has_value(1)
    others = sorted(entry.name for entry in cache_folder().glob("??"))
    assert others == [f"{number:02}" for number in range(kept - 1)]


def test_what_a_killed_build_left_goes_but_not_a_build_under_way(project):
    assert project.has_value(1)
    [own] = cache_folder().iterdir()
    killed, building = cache_folder() / "killed", cache_folder() / "building"
    for entry in own, killed, building:
        (entry / "partial-x").mkdir(parents=True)
        (entry / "partial-x/header.pch.tmp").touch()
        (entry / "partial").touch()
    with open(building / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert project.has_value(1)
    assert {path.parent for path in cache_folder().glob("*/partial*")} == {building}
    assert project.builds == 1


def test_headers_that_do_not_compile(project):
    project.value.write_text("#error broken\n")
    with pytest.raises(SetupError, match="broken"):
        project.has_value(1)


def test_cxx_names_the_compiler(llvm, gcc, monkeypatch):
    monkeypatch.setenv("CXX", f"{gcc.command[0]} -pipe")
    assert Compiler.find(llvm).command == (gcc.command[0], "-pipe")
    assert not Compiler.find(llvm).is_clang
    with pytest.raises(SetupError, match="cannot run 'no-such-compiler'"):
        Compiler.find(llvm, "no-such-compiler")
