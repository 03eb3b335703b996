"""Turns each source into IR once, so that every later compile runs only llc."""

import re
import shutil
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from gicomb.host import Llvm, ProgramError, SetupError
from gicomb.host.input_files import read_input
from gicomb.host.process import QUICK_CRASHES, execute
from gicomb.measure.sources import Source
from gicomb.mir.ir_text import IrText, with_named_globals
from gicomb.mir.split import triple_of
from gicomb.source.files import ERRORS
from gicomb.source.wording import reason

_NO_SYMBOL = re.compile(r"(?m)^define (?:private |[^@\n]*@\d+\()")


class Unit(NamedTuple):
    """One module of IR."""

    name: str
    path: Path
    """The file for a compile of the whole module."""
    printed: Path
    """The module as LLVM prints it, with no debug information."""
    triple: str
    functions: dict[str, int]
    """The length of each function's text, in the module's order."""

    @property
    def text(self) -> IrText:
        return _read(self.printed)


@lru_cache(2)
def _read(path: Path) -> IrText:
    return IrText(path.read_text("utf-8", ERRORS))


def make_unit(
    source: Source, llvm: Llvm, triple: str | None, clang_flags: Sequence[str], scratch: Path
) -> Unit:
    """Raises `ProgramError` if the source cannot be read or compiled."""
    folder = Path(mkdtemp(prefix="gicomb-", dir=scratch))
    if source.clang_flags is None:
        path = _ir_file(source, folder)
    else:
        path = folder / "input.bc"
        flags = [*source.clang_flags, *([f"--target={triple}"] if triple else []), *clang_flags]
        _clang(llvm, flags, source, path)
    # The target gives the data layout, which decides the alignments that the IR leaves out.
    aim = [f"-mtriple={triple}"] if triple else []
    command = [str(llvm.needed_tool("opt")), *aim, "-S", "-strip-debug", "--", str(path)]
    done = execute(command, environment=QUICK_CRASHES)
    if done.status:
        detail = done.complaint.replace(str(path), source.name)
        raise ProgramError(f"LLVM rejects '{source.name}'", detail)
    text, printed = done.stdout, folder / "printed.ll"
    if _NO_SYMBOL.search(text):  # A function is found in an object by the name of its symbol.
        text, _ = with_named_globals(re.sub(r"(?m)^define private ", "define internal ", text))
        path = printed
    printed.write_text(text, "utf-8", ERRORS)
    lengths = {name: len(each.body) for name, each in _read(printed).functions.items()}
    return Unit(source.name, path, printed, triple_of(text), lengths)


def _ir_file(source: Source, folder: Path) -> Path:
    try:
        given = read_input(source.path)
    except OSError as error:
        raise ProgramError(f"cannot read '{source.name}': {reason(error)}") from None
    if given.is_mir:
        note = "give the IR that it came from, or use 'gicomb try --asm'"
        raise ProgramError(f"'{source.name}' is MIR, which SelectionDAG cannot read", notes=(note,))
    return given.on_disk(folder)


def _clang(llvm: Llvm, flags: Sequence[str], source: Source, output: Path) -> None:
    clang = shutil.which(llvm.tool("clang")) or shutil.which(f"clang-{llvm.major}")
    if not clang:
        raise SetupError(
            f"'{source.name}' needs clang {llvm.major}, and '{llvm.prefix}' has no bin/clang",
            notes=("IR and bitcode need no clang",),
        )
    quiet = ["-w", "-fno-crash-diagnostics"]
    command = [clang, *flags, *quiet, "-c", "-emit-llvm", "-o", str(output)]
    done = execute([*command, str(source.path.absolute())], folder=source.folder)
    if done.status or not output.exists():
        note = "--clang-flag passes a flag, such as an include folder or a sysroot"
        raise ProgramError(f"clang cannot compile '{source.name}'", done.stderr, (note,))
