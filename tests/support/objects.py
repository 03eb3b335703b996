"""Objects from a stock llc, and their sizes as LLVM's own tools give them."""

import os
import subprocess
from pathlib import Path
from tempfile import mkstemp


def compile_object(llvm, ir, *flags):
    handle, name = mkstemp(".o", dir=Path(ir).parent)
    os.close(handle)
    subprocess.run([llvm.llc, *flags, "-filetype=obj", ir, "-o", name], check=True)
    return Path(name)


def code_size(llvm, path):
    """Gives the size of the sections of code, by llvm-size."""
    rows = map(str.split, _output(llvm, "llvm-size", "-A", path))
    return sum(int(row[1]) for row in rows if row and row[0].startswith((".text", "__text")))


def function_sizes(llvm, path):
    """Gives the size that an ELF object records for each function."""
    rows = map(str.split, _output(llvm, "llvm-nm", "--print-size", "--defined-only", path))
    return {row[3]: int(row[1], 16) for row in rows if len(row) == 4 and row[2] in "tTW"}


def _output(llvm, tool, *arguments):
    return subprocess.check_output([llvm.tool(tool), *arguments], text=True).splitlines()
