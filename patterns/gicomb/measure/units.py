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
from gicomb.host.process import execute
from gicomb.host.program import printed_ir
from gicomb.measure.sources import Source
from gicomb.mir.ir_text import IrText, function_attributes, with_named_globals
from gicomb.mir.split import triple_of
from gicomb.source.files import ERRORS
from gicomb.source.wording import reason

_NUMBERED = re.compile(r"(?m)^define [^@\n]*@\d+\(")
_STRING_OR_NAME = re.compile(r'([@$])("[^"\n]*"|\.L[-\w$.]*)|"[^"\n]*"')
_DEFINES_UNFIT_NAME = re.compile(r'(?m)^define [^@\n]*@(?:"?(?:\\01)?\.L|"[^"\n]*\\0[AD])')
"""A name may have a line break, or may start as the labels that an assembler drops."""
_REFUSED_FLAG = re.compile(
    r"error: (?:unknown argument:?|unsupported option|the clang compiler does not support)"
    r" '([^']+)'"
)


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
    smallest: frozenset[str]
    """The functions that are `minsize`, from which llc may outline code."""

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
        _clang(llvm, [*([f"--target={triple}"] if triple else []), *clang_flags], source, path)
    given = printed_ir(llvm, path, source.name, triple)
    text, printed = _with_symbols(given), folder / "printed.ll"
    if text != given:
        path = printed
    printed.write_text(text, "utf-8", ERRORS)
    lengths = {name: len(each.body) for name, each in _read(printed).functions.items()}
    attributes = function_attributes(text)
    smallest = frozenset(name for name in lengths if re.search(r"\bminsize\b", attributes[name]))
    return Unit(source.name, path, printed, triple_of(text), lengths, smallest)


def _with_symbols(text: str) -> str:
    """Gives each function a symbol and a name of one line, to be found by in LLVM's output."""
    text = re.sub(r"(?m)^define private ", "define internal ", text)
    if _NUMBERED.search(text):
        text, _ = with_named_globals(text)
    if not _DEFINES_UNFIT_NAME.search(text):
        return text

    def renamed(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        name = re.sub(r"^(?:\\01)?\.L", "_.L", found[2].strip('"'))
        # The escape of a line break becomes three plain characters.
        name = re.sub(r"\\\\|\\(0[AD])", lambda each: r"\\" + (each[1] or ""), name)
        return f'{found[1]}"{name}"'

    return _STRING_OR_NAME.sub(renamed, text)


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
    quiet = ["-w", "-fno-crash-diagnostics", "-fno-color-diagnostics"]
    rest = [*flags, *quiet, "-c", "-emit-llvm", "-o", str(output), str(source.path.absolute())]
    own = source.clang_flags or ()
    while (done := execute([clang, *own, *rest], folder=source.folder)).status:
        # A database's flags may be for GCC or for another target. clang names those it refuses.
        refused = _REFUSED_FLAG.findall(done.stderr)
        known = tuple(f for f in own if f not in refused and f"{f.split('=')[0]}=" not in refused)
        if known == own:
            break
        own = known
    if done.status or not output.exists():
        note = "--clang-flag passes a flag, such as an include folder or a sysroot"
        raise ProgramError(f"clang cannot compile '{source.name}'", done.stderr, (note,))
