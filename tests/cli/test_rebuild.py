"""`UseGicomb.cmake` in LLVM's own `tablegen()`: what a rebuild runs, and that nothing is stale."""

import random
import re
import shutil
import time
from pathlib import Path

import pytest

import gicomb
from gicomb.project.finder import ContextFinder
from tests.support.back_end import TARGET_FOLDER, Build, other_outputs, write_project

ROOT = """\
include "llvm/Target/Target.td"
def R0 : Register<"r0">;
def GPR : RegisterClass<"Toy", [i32], 32, (add R0)>;
class Op<list<dag> pattern = []> : Instruction {
  let Namespace = "Toy";
  let OutOperandList = (outs GPR:$d);
  let InOperandList = (ins GPR:$x, GPR:$y);
  let Pattern = pattern;
}
include "ToyCombine.td"
let Predicates = [IsFast] in def ADD : Op<[(set GPR:$d, (add GPR:$x, GPR:$y))]>;
def ToyISA : InstrInfo;
def Toy : Target { let InstructionSet = ToyISA; }
"""
POINTERS = "defm : RemapAllTargetPseudoPointerOperands<GPR>;\n"
RULE = """\
def {} : GICombineRule<(defs root:$d),
  (match (G_UMIN $d, $x, 1)), (apply (G_UMIN $d, 1, $x))>;
"""
RULES = f"""\
include "llvm/Target/GlobalISel/Combine.td"
include "gicomb/Extensions.td"
{RULE.format("first")}
def IsFast : Predicate<"Subtarget->speed() > 1">;
let Predicates = [IsFast] in
def second : GICombineRule<(defs root:$d),
  (match (G_ADD $d, $x, GIConstant:$c)), (apply (G_SUB $d, $x, (GINeg $c)))>, GICommutative;
def ToyCombiner : GICombiner<"ToyImpl", [first, second, shared]>;
"""
CALLS = """\
set(LLVM_TARGET_DEFINITIONS Toy.td)
tablegen(LLVM Instrs.inc -gen-instr-info)
tablegen(LLVM ISel.inc -gen-dag-isel)
tablegen(LLVM Combiner.inc -gen-global-isel-combiner -combiners="ToyCombiner")
add_public_tablegen_target(ToyCommonTableGen)
"""
COMBINE_TD = "include/llvm/Target/GlobalISel/Combine.td"
FOR_A_RULE = {"Toy.td", "Combiner.inc"}
EVERYTHING = FOR_A_RULE | {"Instrs.inc", "ISel.inc"}


def replace(path, old, new):
    """Changes the first match in a file, late enough for its time stamp to show it."""
    text, count = re.subn(old, new, path.read_text(), count=1)
    assert count
    time.sleep(0.02)
    path.write_text(text)


class Toy:
    """A small back end, and the edits that its developer makes."""

    def __init__(self, folder, llvm, programs, calls=CALLS, more=""):
        self.folder, self.source, self._programs = folder, folder / "source", programs
        write_project(self.source, llvm, calls, [llvm.include_dir], more)
        self.root = self.source / TARGET_FOLDER / "Toy.td"
        self.rules, self.shared = self.root.with_name("ToyCombine.td"), self.source / COMBINE_TD
        self.root.write_text(ROOT + POINTERS * (llvm.major >= 22))
        self.rules.write_text(RULES)
        self.shared.parent.mkdir(parents=True)
        self.shared.write_text(f'include "{llvm.prefix / COMBINE_TD}"\n' + RULE.format("shared"))
        # The intrinsics of real targets would be most of llvm-tblgen's work, so they are hidden.
        (intrinsics := self.source / "include/llvm/IR").mkdir()
        for path in llvm.include_dir.glob("llvm/IR/Intrinsics?*.td"):
            (intrinsics / path.name).touch()
        self.included = []

    def build(self, name="build", generator="Ninja"):
        return Build(self.source, self.folder / name, self._programs, generator)

    def build_without_gicomb(self):
        """llvm-tblgen cannot compile the rules, so it runs only the other generators."""
        shutil.copytree(gicomb.include_dir(), self.source / "include", dirs_exist_ok=True)
        replace(self.root.with_name("CMakeLists.txt"), r"tablegen\(LLVM Combiner.*", "")
        build = Build(self.source, self.folder / "stock", None)
        build.log()
        return build

    def edit_rule(self, n, path=None):
        replace(path or self.rules, r"\$x, \d+\)\),", f"$x, {n})),\n")

    def edit_shared_rule(self, n):
        self.edit_rule(n, self.shared)

    def edit_predicate(self, n):
        replace(self.rules, r"> \d+", f"> {n}")

    def add_instruction(self, n):
        """Its line is in the output from LLVM 22, and an edit to the rule above it moves it."""
        path = self.included[-1] if self.included else self.rules
        replace(path, r"\Z", f"def OP{n} : Op;\n")

    def add_include(self, n):
        self.included.append(path := self.root.parent / "more" / f"More{n}.td")
        path.parent.mkdir(exist_ok=True)
        path.write_text(RULE.format(f"more{n}") + f"def NEW{n} : Op;\n")
        replace(self.rules, r"(def ToyCombiner.*\[)", rf'include "more/{path.name}"\n\1more{n}, ')

    def delete_include(self, _):
        path = self.included.pop()
        replace(self.rules, rf'include "more/{path.name}"\n', "")
        replace(self.rules, rf"{path.stem.lower()}, ", "")
        path.unlink()


@pytest.fixture
def toy(tmp_path, llvm, program):
    for tool in "cmake", "ninja", "make":
        program(tool)

    def toy(llvm=llvm, **keywords):
        return Toy(tmp_path, llvm, program("gicomb").parent, **keywords)

    return toy


def test_an_edit_to_a_rule_runs_no_other_generator(toy, each_llvm):
    back_end = toy(each_llvm)
    build = back_end.build("my build")
    assert build.steps() == EVERYTHING
    for edit in back_end.edit_rule, back_end.edit_shared_rule:
        before = build.outputs()
        edit(2)
        assert build.steps() == FOR_A_RULE
        assert build.outputs() != before
    assert build.steps() == set()
    assert other_outputs(build) == other_outputs(back_end.build_without_gicomb())


@pytest.mark.parametrize(
    ("generator", "seed"), [("Ninja", 0), ("Unix Makefiles", 1), ("Ninja Multi-Config", 2)]
)
def test_random_edits_give_the_files_of_a_clean_build(toy, generator, seed):
    back_end = toy()
    build, clean = back_end.build("build", generator), back_end.build("clean")
    build.log()

    def break_and_repair(_):
        path = choices.choice([back_end.rules, back_end.shared, back_end.root])
        before = build.outputs()
        replace(path, r"\Z", "def broken :")
        assert f"{path.name}:" in build.log(status=1)
        assert build.outputs() == before
        replace(path, "def broken :", "")

    choices = random.Random(seed)
    edits = [back_end.edit_rule, back_end.edit_shared_rule, back_end.edit_predicate]
    edits += [back_end.add_instruction, back_end.add_include, break_and_repair]
    choices.shuffle(edits)
    after_include = edits.index(back_end.add_include) + 1
    edits.insert(choices.randint(after_include, len(edits)), back_end.delete_include)
    for n, edit in enumerate([*edits, back_end.add_instruction, back_end.edit_rule], 2):
        edit(n)
        build.log()
        clean.clean()
        assert clean.steps() == EVERYTHING
        assert build.outputs() == clean.outputs(), edit.__name__
        # Make runs any generator again whose output has stayed as it was, with or without gicomb.
        assert "Make" in generator or build.steps() == set(), edit.__name__
    assert other_outputs(build) == other_outputs(back_end.build_without_gicomb())


def test_a_slip_in_a_rule_and_its_repair_run_no_other_generator(toy):
    back_end = toy()
    build = back_end.build()
    build.log()
    replace(back_end.rules, r"\$x\)\)>;", "$x)>;")
    assert f"{back_end.rules}:4:" in build.log(status=1)
    replace(back_end.rules, r"\$x\)>;", "$x))>;")
    assert build.steps() == FOR_A_RULE


def test_an_error_of_another_generator_leads_to_the_real_line(toy):
    back_end = toy()
    build = back_end.build()
    build.log()
    back_end.edit_rule(2)
    assert build.steps() == FOR_A_RULE
    # The predicate has moved down a line, and only llvm-tblgen looks at it for this fault.
    replace(back_end.root, 'include "ToyCombine.td"', r"\g<0> def IsFast;")
    said = build.log("--", "-k0", status=1)
    assert "ToyCombine.td:7:5: note" in said
    assert f"// copy of {back_end.rules}:7\n" in said


def test_a_deleted_copy_is_made_again(toy):
    build = toy().build()
    build.log()
    (copy,) = build.folder.rglob("ToyCombine.td")
    copy.unlink()
    build.log()
    assert copy.exists()
    assert build.steps() == set()


HOST_TOOL = """\
set(host "${CMAKE_BINARY_DIR}/host-tblgen")
add_custom_command(OUTPUT "${host}" DEPENDS "${CMAKE_SOURCE_DIR}/tool"
  COMMAND "${CMAKE_COMMAND}" -E copy "${CMAKE_SOURCE_DIR}/tool" "${host}")
add_custom_target(llvm-tblgen-host DEPENDS "${host}")
set(LLVM_TABLEGEN_EXE "${host}")
set(LLVM_TABLEGEN_TARGET llvm-tblgen-host)
"""


@pytest.mark.parametrize("before_calls", ["", "include(TableGen)\n"])
def test_a_rebuilt_host_tool_runs_the_other_generators(toy, llvm, before_calls):
    """A second `include(TableGen)` takes gicomb's `tablegen()` away, which only costs time."""
    back_end = toy(calls=before_calls + CALLS, more=HOST_TOOL)
    tool = back_end.source / "tool"
    tool.write_text(f'#!/bin/sh\nexec "{llvm.tblgen}" "$@"\n')
    tool.chmod(0o755)
    build = back_end.build()
    build.log()
    assert "gicomb" in build.outputs()["Combiner.inc"]
    replace(tool, r"\Z", "# A newer version.\n")
    assert build.steps() >= {"Instrs.inc", "ISel.inc"}
    assert build.steps() == set()


def test_each_call_reads_the_root_in_its_own_way(toy):
    calls = "-gen-instr-info -D MORE EXTRA_INCLUDES ${CMAKE_SOURCE_DIR}/x)\n"
    back_end = toy(calls=CALLS.replace("-gen-dag-isel", calls + "tablegen(LLVM All.inc -dump-json"))
    replace(back_end.rules, r"\Z", '#ifdef MORE\ninclude "More.td"\n#endif\n')
    (back_end.source / "x").mkdir()
    (back_end.source / "x" / "More.td").write_text("def ADDED : Op;\ndefvar listed = [first];\n")
    build = back_end.build()
    build.log()
    outputs = build.outputs()
    assert ("ADDED" in outputs["Instrs.inc"], "ADDED" in outputs["ISel.inc"]) == (False, True)
    assert '"first"' in outputs["All.inc"]


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_a_generator_expression_may_decide_what_is_read(toy, generator):
    hidden = " $<1:-DMORE> $<1:-I${CMAKE_SOURCE_DIR}/x>)"
    back_end = toy(calls=re.sub(r"(?m)(?<=[o\"l])\)$", hidden, CALLS))
    replace(back_end.rules, "def ToyCombiner", r'#ifdef MORE\ninclude "More.td"\n#endif\n\g<0>')
    replace(back_end.root, "def ToyISA", r'include "Late.td"\n\g<0>')
    replace(back_end.rules, r"\[first,", "[more, first,")
    (folder := back_end.source / "x").mkdir()
    (folder / "More.td").write_text(RULE.format("more") + "def ADDED : Op;\n")
    (folder / "Late.td").write_text("def LATE : Op;\n")
    build = back_end.build("build", generator)
    build.log()
    before = build.outputs()
    assert "ADDED" in before["Instrs.inc"]
    back_end.edit_rule(2, folder / "More.td")
    build.log()
    assert build.outputs()["Combiner.inc"] != before["Combiner.inc"]


def test_options_of_gicomb_do_not_reach_llvm_tblgen(toy):
    calls = CALLS.replace("-gen-dag-isel", "-gen-dag-isel @${CMAKE_SOURCE_DIR}/flags")
    calls = calls.replace("-gen-instr-info", "-gen-instr-info --order listed")
    back_end = toy(calls=calls)
    # The last action counts, and the step that writes the copies must not take this one.
    (back_end.source / "flags").write_text("--order=listed -DMORE -gen-instr-info")
    replace(back_end.rules, r"\A", "#ifdef MORE\ndef ADDED : Op;\n#endif\n")
    build = back_end.build()
    build.log()
    outputs = build.outputs()
    assert ("ADDED" in outputs["Instrs.inc"], "ADDED" in outputs["ISel.inc"]) == (False, True)
    back_end.edit_rule(2)
    assert build.steps() == FOR_A_RULE


@pytest.mark.parametrize("policy", ["NEW", "OLD"])
@pytest.mark.parametrize("knows_release", [True, False])
def test_ninja_uses_copies_only_with_a_depfile(toy, each_llvm, policy, knows_release):
    back_end = toy(each_llvm, more="" if knows_release else "unset(LLVM_VERSION_MAJOR)")
    replace(back_end.source / "CMakeLists.txt", r"CMP0116 \w+", f"CMP0116 {policy}")
    ninja = (back_end.build().folder / "build.ninja").read_text()
    has_depfiles, has_copies = "depfile =" in ninja, "without-rules" in ninja
    assert has_copies == (has_depfiles and (knows_release or policy == "NEW"))


def test_other_folders_and_a_second_back_end(toy):
    more = "add_subdirectory(lib/Target/Here second)\nadd_subdirectory(plain)"
    back_end = toy(more=more, calls=CALLS.replace("ToyCommonTableGen", "Gen${n}"))
    lists = back_end.root.with_name("CMakeLists.txt")
    replace(lists, r"\A", "cmake_path(GET CMAKE_CURRENT_BINARY_DIR FILENAME n)\n")
    lists.write_text(lists.read_text().replace("Everything", "All${n}"))
    (back_end.source / "plain").mkdir()
    (back_end.source / "plain" / "CMakeLists.txt").write_text(
        "set(LLVM_TARGET_DEFINITIONS Plain.td)\ntablegen(LLVM Plain.inc -gen-searchable-tables)\n"
        "add_public_tablegen_target(Plain)"
    )
    ninja = (back_end.build().folder / "build.ninja").read_text()
    programs = re.findall(r"COMMAND = .*/(\w+-tblgen) .*-o \S*?(\w+\.inc)", ninja)
    each = [("llvm-tblgen", "Instrs.inc"), ("llvm-tblgen", "ISel.inc")]
    each += [("gicomb-tblgen", "Combiner.inc")]
    assert sorted(programs) == sorted([*each, *each, ("llvm-tblgen", "Plain.inc")])
    assert not re.search(r"COMMAND = .*gicomb.*Plain.inc", ninja.replace(str(back_end.folder), ""))


def test_editors_see_only_the_real_root(toy):
    back_end = toy()
    back_end.build("source/build").log()
    roots = ContextFinder().possible_roots(str(back_end.rules))
    assert [Path(context.root) for context in roots] == [back_end.root]
