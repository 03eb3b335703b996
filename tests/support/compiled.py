"""MIR of ordinary programs: the C and C++ in `programs/`, compiled by clang at -O2."""

import re
import subprocess
from pathlib import Path

from tests.support.installs import Missing
from tests.support.mir import AARCH64

SOURCES = sorted(Path(__file__).with_name("programs").iterdir())

_HOST_SPECIFIC = re.compile(r'^target .*|"(target-cpu|target-features|tune-cpu)"="[^"]*"', re.M)


def compiled_mir(llvm, source):
    """What AArch64's first combiner would be given."""
    translate = [llvm.llc, *AARCH64, "-global-isel", "-stop-after=irtranslator", "-o", "-"]
    return _output(translate, compiled_ir(llvm, source))


def compiled_ir(llvm, source):
    """IR that names no target.

    Only this machine's standard headers can be counted on, so the IR is made for this machine
    and then freed of its target.
    """
    if source.suffix == ".ll":
        return _HOST_SPECIFIC.sub("", source.read_text("utf-8"))
    clang = llvm.tool("clang")
    if not clang.exists():
        raise Missing(f"needs the clang of LLVM {llvm.major}, at {clang}")
    language = ["-std=c++17", "-fno-exceptions"] if source.suffix == ".cpp" else []
    ir = _output([clang, "-O2", "-S", "-emit-llvm", *language, source, "-o", "-"])
    return _HOST_SPECIFIC.sub("", ir)


def _output(command, text=None):
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout
