"""Whatever a path holds, each build tool remakes the output after an input is edited."""

import os
import string
import subprocess
import time

import pytest

from gicomb.cli.depfile import depfile

CHARACTERS = [c for c in string.punctuation + " \taZ0é" if c != "/"]
NAMES = [form.format(c) for c in CHARACTERS for form in ("a{}b", "{}a", "a{}")]
NAMES += ["a(b)", "a[1]", "a[b]", "a[^1]", "a[1];", "a\\#b", "a\\:b", "a\\ b", "a\\*", "a\\;b"]
DECOYS = ["a", "b", "ab", "a-b"]
"""A tool that splits a name, or takes it for a pattern, may find these files in its place."""


class Case:
    """One output, with an input of its own, in a folder of its own."""

    def __init__(self, folder, name, in_output, decoys, phony):
        self.folder, self.name = folder, name
        self.input = f"{folder}/{'in' if in_output else name}"
        self.output = f"{folder}/{name if in_output else 'out'}"
        os.mkdir(folder)
        for path in [
            self.input,
            f"{folder}/root",
            *(f"{folder}/{each}" for each in {*decoys} - {name}),
        ]:
            open(path, "w").close()
            os.utime(path, (1000, 1000))
        for file, text in {
            "deps": depfile([self.output], [f"{folder}/root", self.input], phony=phony),
            "output": self.output,
        }.items():
            with open(f"{folder}/{file}", "w") as stream:
                stream.write(text)


@pytest.fixture(params=[False, True], ids=["input", "output"])
def cases(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "b").touch()  # This is the second half of a name that is split.
    (tmp_path / "run.sh").write_text(
        f'IFS= read -r out < $1/output; cp $1/deps $1/d; : > "$out"; echo $1 >> {tmp_path}/log\n'
    )

    def make(names, decoys=(), prefix="", phony=True):
        folders = (f"{prefix}c{number}" for number in range(len(names)))
        return [
            Case(f, n, request.param, decoys, phony) for f, n in zip(folders, names, strict=True)
        ]

    make.in_output = request.param
    return make


def remade_needlessly(cases, *command):
    """Checks that an edit remakes every output. Gives the names that are remade without one."""

    def build():
        open("log", "w").close()
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout[-500:] + done.stderr
        with open("log") as log:
            folders = log.read().split()
        return {case.name for case in cases if case.folder in folders}

    everything = {case.name for case in cases}
    assert build() == everything
    needless = build()
    for case in cases:
        os.utime(case.input, (time.time() + 100,) * 2)
    assert everything - build() == set()
    return needless


def with_none_of(characters):
    return {f"a{c}b" for c in CHARACTERS if c not in characters}


@pytest.mark.parametrize("decoys", [[], DECOYS], ids=["alone", "decoys"])
def test_make(cases, program, tmp_path, decoys):
    made = cases(NAMES, decoys)
    rules = ["-include c*/d", "root in Makefile: ;", "%/d %/root %/in: ;"]
    rules += [f"{case.folder}/%:: ; @sh run.sh {case.folder}" for case in made if cases.in_output]
    rules += ["%/out: ; @sh run.sh $*"]
    (tmp_path / "Makefile").write_text("\n".join(rules) + "\n")
    # Make takes a goal with `=` for an assignment, so those come from a variable.
    goals = [case.output for case in made]
    assigned = [goal.replace("=", "$(EQUALS)") for goal in goals if "=" in goal]
    with open("Makefile", "a") as stream:
        stream.write(f"EQUALS := =\n.PHONY: rest\nrest: {' '.join(assigned)}\n")
    goals = [goal for goal in goals if "=" not in goal]
    needless = remade_needlessly(made, program("make"), "-r", "rest", *goals)
    assert decoys or needless & with_none_of("") == set()


@pytest.mark.parametrize("deps", ["", " deps = gcc\n"], ids=["depfile", "deps-log"])
def test_ninja(cases, program, tmp_path, deps):
    made = cases(NAMES, DECOYS, phony=bool(deps))
    text = f"bar = |\nrule r\n command = sh run.sh $folder\n depfile = $folder/d\n{deps}"
    for case in made:
        output = case.output.replace("$", "$$").replace(" ", "$ ").replace(":", "$:")
        text += f"build {output.replace('|', '${bar}')}: r\n folder = {case.folder}\n"
    (tmp_path / "build.ninja").write_text(text)
    needless = remade_needlessly(made, program("ninja"), "-j1")
    assert needless & with_none_of("\"&'*;<>?^`|\t" + "%=" * cases.in_output) == set()


@pytest.mark.parametrize(("generator", "tool"), [("Ninja", "ninja"), ("Unix Makefiles", "make")])
def test_cmake(cases, program, tmp_path, generator, tool):
    program(tool)
    # CMake refuses these in an output, or writes a Makefile that misreads them.
    refused = '#<>;|\\\t"[]' * cases.in_output + (":" + "%" * cases.in_output) * (tool == "make")
    made = cases(sorted(with_none_of(refused)), prefix=f"{tmp_path}/")
    text = "cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\n"
    for case in made:
        command = f"sh {tmp_path}/run.sh {case.folder} DEPFILE {case.folder}/d"
        text += f"add_custom_command(OUTPUT [=[{case.output}]=] COMMAND {command})\n"
    outputs = " ".join(f"[=[{case.output}]=]" for case in made)
    (tmp_path / "CMakeLists.txt").write_text(f"{text}add_custom_target(t ALL DEPENDS {outputs})\n")
    subprocess.run([program("cmake"), "-G", generator, "-B", "o"], check=True, capture_output=True)
    needless = remade_needlessly(made, program("cmake"), "--build", "o")
    assert not needless & {"a b", "aZb", "a(b", "a,b", "aéb"}
