"""Builds the `.inc` files of a back end with an installed LLVM's `TableGen.cmake`, and no C++."""

import os
import re
import subprocess
from pathlib import Path

TARGET_FOLDER = "lib/Target/Here"

_TOP = """\
cmake_minimum_required(VERSION 3.20)
project(BackEnd NONE)
cmake_policy(SET CMP0116 {policy})
list(APPEND CMAKE_MODULE_PATH "{llvm}/lib/cmake/llvm")
include(TableGen)
function(get_subproject_title result)
endfunction()
set(LLVM_VERSION_MAJOR {major})
set(LLVM_ENABLE_WARNINGS ON)
set(LLVM_MAIN_INCLUDE_DIR "${{CMAKE_SOURCE_DIR}}/include")
add_executable(llvm-tblgen IMPORTED)
set_target_properties(llvm-tblgen PROPERTIES IMPORTED_LOCATION "{tblgen}")
set(LLVM_TABLEGEN_EXE llvm-tblgen)
set(LLVM_TABLEGEN_TARGET llvm-tblgen)
include_directories(include lib/Target {includes})
{more}
add_subdirectory({folder})
"""


def write_project(source, llvm, calls, includes=(), more=""):
    """`calls` are the back end's own lines, and `more` are lines for the top folder.

    The back end uses gicomb if its build is configured with the path of `UseGicomb.cmake`.
    """
    quoted = " ".join(f'"{folder}"' for folder in includes)
    # This is the way with depfiles that the release's own build chooses.
    policy = "NEW" if llvm.major >= 21 else "OLD"
    facts = {"llvm": llvm.prefix, "tblgen": llvm.tblgen, "policy": policy, "major": llvm.major}
    top = _TOP.format(**facts, includes=quoted, more=more, folder=TARGET_FOLDER)
    (source / TARGET_FOLDER).mkdir(parents=True, exist_ok=True)
    (source / "CMakeLists.txt").write_text(top)
    (source / TARGET_FOLDER / "CMakeLists.txt").write_text(
        f'if(USE_GICOMB)\n  include("${{USE_GICOMB}}")\nendif()\n{calls}\n'
        "add_custom_target(Everything ALL)\n"
        "add_dependencies(Everything ${LLVM_COMMON_DEPENDS})\n"
    )


def run(*command, status=0):
    # An outer make must not pass its flags or its job server down.
    outer = {name: value for name, value in os.environ.items() if not name.startswith("MAKE")}
    done = subprocess.run(
        command, env=outer, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    assert (done.returncode != 0) == bool(status), done.stdout
    return done.stdout


class Build:
    """A build folder. `programs` is the folder of gicomb's programs, or None to leave it out."""

    def __init__(self, source, folder, programs, generator="Ninja"):
        self.folder, flags = Path(folder), []
        if programs:
            package = run(programs / "gicomb", "--cmake-dir").strip()
            flags += [f"-DUSE_GICOMB={package}/UseGicomb.cmake"]
            flags += [f"-DGICOMB_EXECUTABLE={programs / 'gicomb'}"]
        run("cmake", "-G", generator, "-S", source, "-B", folder, *flags)

    def log(self, *flags, status=0):
        return run("cmake", "--build", self.folder, *flags, status=status)

    def steps(self, *flags):
        """Builds, and gives the name of each file whose generator ran."""
        made = re.findall(r"Building (.*)\.\.\.$", self.log(*flags), re.MULTILINE)
        return {Path(name).name for name in made}

    def clean(self):
        self.log("--target", "clean")

    def outputs(self):
        return {path.name: path.read_text() for path in self.folder.glob(f"{TARGET_FOLDER}/*.inc")}


def other_outputs(build):
    """Gives what generators other than the combiner's wrote, less anonymous records' numbers."""
    return {
        name: re.sub(r"anonymous_\d+", "anonymous", text)
        for name, text in build.outputs().items()
        if "GET_GICOMBINER_IMPL" not in text
    }
