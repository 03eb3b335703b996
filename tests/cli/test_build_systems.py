"""The CMake package, LLVM's own `tablegen()` and the examples, in real builds."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

import gicomb

EXAMPLES = Path(__file__).parents[2] / "examples"
PACKAGE = Path(gicomb.__file__).parent / "cmake"


def run(*command, status=0, **variables):
    # An outer make must not pass its flags or its job server down.
    outer = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    done = subprocess.run(
        command, env=outer | variables, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    assert done.returncode == status, done.stdout
    return done.stdout


def edit(path, old, new):
    """Changes a file, late enough for its time stamp to show it."""
    text = path.read_text()
    assert old in text
    time.sleep(0.02)
    path.write_text(text.replace(old, new))


@pytest.fixture
def configure(program):
    def configure(source, *flags, generator="Ninja", status=0):
        program("ninja" if generator == "Ninja" else "make")
        flags = [f"-Dgicomb_DIR={PACKAGE}", f"-DGICOMB_EXECUTABLE={program('gicomb')}", *flags]
        build = source / "build"
        return run(
            program("cmake"), "-G", generator, "-S", source, "-B", build, *flags, status=status
        )

    return configure


@pytest.fixture
def plugin(tmp_path):
    """A copy of the example pass, under a name that needs quoting."""
    ignore = shutil.ignore_patterns("node_modules", "*.inc*", "*.so")
    return shutil.copytree(EXAMPLES, tmp_path / "mes règles", ignore=ignore) / "plugin"


def write_project(folder, text):
    (folder / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.20)\nproject(p NONE)\n{text}\n"
    )


def opcodes_after(llvm, module, path):
    """For each function, what the example pass leaves in it besides copies and constants."""
    flags = [f"-load={module}", "-run-pass=example-combiner", "-verify-machineinstrs"]
    functions = [text.split() for text in run(llvm.llc, *flags, path, "-o=-").split("\nname:")[1:]]
    return {f[0]: [w for w in f if w[:2] == "G_" and w != "G_CONSTANT"] for f in functions}


def test_the_example_pass_builds_with_ninja_and_runs_in_llc(plugin, configure, program, llvm):
    configure(plugin, f"-DLLVM_DIR={llvm.prefix}/lib/cmake/llvm")
    ninja = [program("ninja"), "-C", plugin / "build"]
    assert "warning" not in run(*ninja)
    assert "no work to do" in run(*ninja)

    module = plugin / "build" / "ExampleCombiner.so"
    assert opcodes_after(llvm, module, EXAMPLES / "first.mir") == {
        "or_minus_and": ["G_XOR"],
        "not_plus_one": ["G_SUB"],
        "doubled_minus_self": [],
        "product_over_factor": [],
        "may_wrap": ["G_MUL", "G_UDIV"],
    }

    # An edit that changes no C++ runs gicomb, and not the C++ compiler.
    edit(plugin.parent / "first.td", "A first combiner", "A small combiner")
    steps = run(*ninja)
    assert "Generating combiner" in steps
    assert "Building CXX" not in steps
    assert "no work to do" in run(*ninja)

    edit(plugin.parent / "first.td", "or_minus_and", "renamed_rule")
    assert "Building CXX" in run(*ninja, "-n")
    run(*ninja, "ExampleCombiner.inc")
    assert "renamed_rule" in (plugin / "build" / "ExampleCombiner.inc").read_text()


def test_the_example_make_rule(plugin, program, each_llvm):
    make = [program("make"), "-C", plugin, f"GICOMB='{program('gicomb')}'"]
    run(*make, f"LLVM_CONFIG='{each_llvm.tool('llvm-config')}'")
    left = opcodes_after(each_llvm, plugin / "ExampleCombiner.so", plugin / "input.mir")
    assert left == {"negated_times_nine": ["G_SUB", "G_SHL", "G_ADD"]}
    run(*make, "--question")
    edit(plugin.parent / "first.td", "or_minus_and", "renamed_rule")
    run(*make, "ExampleCombiner.inc")
    assert "renamed_rule" in (plugin / "ExampleCombiner.inc").read_text()


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_several_combiners_from_one_command(folder, configure, program, generator):
    (folder / "inc").rename(folder / "my inc")
    write_project(
        folder,
        f"""find_package(gicomb {gicomb.__version__} EXACT REQUIRED)
        add_custom_target(user ALL)
        gicomb_add_combiner(user SOURCE top.td COMBINERS A=a.inc "B=sub dir/b.inc"
                            INCLUDE_DIRS "my inc" ORDER listed EXTENDED_LLT)
        gicomb_add_combiner(user SOURCE top.td OUTPUT only.inc DEFINES ONLY_A
                            INCLUDE_DIRS "my inc")""",
    )
    configure(folder, generator=generator)

    def commands_run():
        return run(program("cmake"), "--build", "build").count("Generating combiner")

    assert (commands_run(), commands_run()) == (2, 0)
    assert "AImpl" in Path("build/only.inc").read_text()
    edit(folder / "my inc" / "rules.td", "G_UMAX", "G_SMAX")
    assert (commands_run(), commands_run()) == (2, 0)
    assert "G_SMAX" in Path("build/sub dir/b.inc").read_text()
    assert "G_SMAX" not in Path("build/a.inc").read_text()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("find_package(gicomb 999 REQUIRED)", "compatible"),
        ("gicomb_add_combiner(absent SOURCE a.td OUTPUT a.inc)", "is not a target"),
        ("gicomb_add_combiner(user OUTPUT a.inc)", "SOURCE is missing"),
        ("gicomb_add_combiner(user SOURCE a.td)", "give OUTPUT or COMBINERS"),
        ("gicomb_add_combiner(user SOURCE a.td COMBINERS A)", "takes <name>=<file>"),
        ("gicomb_add_combiner(user SOURCE a.td OUTPTU a.inc)", "unknown arguments"),
    ],
)
def test_misuse_stops_the_configuration(tmp_path, configure, text, message):
    write_project(tmp_path, f"find_package(gicomb REQUIRED)\nadd_custom_target(user)\n{text}")
    assert message in " ".join(configure(tmp_path, status=1).split())


@pytest.mark.parametrize("way", ["LLVM_TABLEGEN", "UseGicomb"])
def test_it_stands_in_for_llvm_tblgen_in_llvms_cmake(folder, configure, program, each_llvm, way):
    if way == "LLVM_TABLEGEN":
        choice, real = f'set(LLVM_TABLEGEN_EXE "{program("gicomb-tblgen")}")', each_llvm.tblgen
    else:
        choice, real = f'include("{PACKAGE}/UseGicomb.cmake")', ""
    (folder / "plain.td").write_text('include "handed.td"')
    (folder / "handed.td").write_text("def handed_over;")
    write_project(
        folder,
        f"""list(APPEND CMAKE_MODULE_PATH "{each_llvm.prefix}/lib/cmake/llvm")
        include(TableGen)
        add_executable(llvm-tblgen IMPORTED)
        set_target_properties(llvm-tblgen PROPERTIES IMPORTED_LOCATION "{each_llvm.tblgen}")
        set(LLVM_TABLEGEN_EXE llvm-tblgen)
        {choice}
        include_directories(inc)
        set(LLVM_TARGET_DEFINITIONS top.td)
        tablegen(LLVM b.inc -gen-global-isel-combiner -combiners="B")
        set(LLVM_TARGET_DEFINITIONS plain.td)
        tablegen(LLVM plain.txt -print-records)
        add_custom_target(user ALL DEPENDS ${{TABLEGEN_OUTPUT}})""",
    )
    configure(folder)

    def build():
        return run(program("ninja"), "-C", "build", GICOMB_LLVM_TBLGEN=str(real))

    build()
    assert "def handed_over" in Path("build/plain.txt").read_text()
    assert "no work to do" in build()
    edit(folder / "inc" / "rules.td", "G_UMAX", "G_SMAX")
    build()
    assert "G_SMAX" in Path("build/b.inc").read_text()


@pytest.mark.parametrize("name", ["first.td", "plugin/ExampleCombiner.td"])
def test_the_examples_have_no_findings(gicomb_, name):
    status, out, err = gicomb_("check -I", EXAMPLES, EXAMPLES / name)
    assert status == 0
    assert name not in out + err


def test_include_dirs_may_be_generator_expressions(folder, configure, program):
    (folder / "inc").rename(folder / "my inc")
    (folder / "CMakeLists.txt").write_text("""\
cmake_minimum_required(VERSION 3.20)
project(P NONE)
find_package(gicomb REQUIRED)
add_custom_target(t ALL)
set_property(TARGET t PROPERTY DIRS /absent "${CMAKE_SOURCE_DIR}/my inc")
gicomb_add_combiner(t SOURCE top.td COMBINER A OUTPUT a.inc
  INCLUDE_DIRS $<TARGET_PROPERTY:t,UNSET> $<TARGET_PROPERTY:t,DIRS>)
""")
    configure(folder)
    run(program("cmake"), "--build", "build")
    assert "AImplRuleConfig" in Path("build/a.inc").read_text()


def test_makefiles_that_would_ignore_the_depfile_are_refused(tmp_path, configure):
    text = "add_custom_target(user)\ngicomb_add_combiner(user SOURCE a.td OUTPUT 100%.inc)"
    write_project(tmp_path, f"find_package(gicomb REQUIRED)\n{text}")
    said = configure(tmp_path, generator="Unix Makefiles", status=1)
    assert "ignore the depfile" in " ".join(said.split())
