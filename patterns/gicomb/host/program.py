"""The input of a run: MIR, or IR that llc translates to it."""

import re
import shutil
from codecs import BOM_UTF8
from collections.abc import Sequence
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from gicomb.host.errors import BuildError, ProgramError
from gicomb.host.not_finite import with_readable_floats
from gicomb.host.plugin import Plugin
from gicomb.host.process import execute
from gicomb.host.unnamed import with_names
from gicomb.mir.split import FunctionText, split_functions
from gicomb.source.files import ERRORS, EncodingError, require_utf8
from gicomb.source.render import printable
from gicomb.source.wording import reason

_BITCODE = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
_START_OF_MIR = re.compile(rb"(?:\s|#.*+)*+---")
"""MIR is YAML, and no IR starts as a document of YAML does."""


class Program(NamedTuple):
    """MIR that llc has read and verified."""

    path: Path
    flags: tuple[str, ...]
    text: str
    """The whole file, as llc prints it."""
    functions: tuple[FunctionText, ...]
    stdin: str | None = None
    """The text that llc is given on its standard input, where `path` is `-`."""


def read_program(plugin: Plugin, path: Path, flags: Sequence[str] = ()) -> Program:
    """Has llc read MIR, or translate any other input as IR. Raises `ProgramError`.

    The plugin is loaded, since `flags` may hold its options, and a translation is kept in its
    folder. The program may then be run with any plugin for the same LLVM that knows the flags.
    """
    name, data = str(path), path.read_bytes()
    if not data.startswith(_BITCODE):
        try:
            require_utf8(data.decode("utf-8", ERRORS), name)
        except EncodingError as error:
            raise ProgramError(f"cannot read '{name}': {reason(error)}") from None
    clean = data if data.startswith(_BITCODE) else _as_llc_needs(data)
    is_mir = path.suffix.lower() == ".mir" or bool(_START_OF_MIR.match(clean))
    # A pipe can be read only once, and llc has none of this process's descriptors.
    is_special = not path.is_file() or name == "-" or name.startswith(("/dev/", "/proc/"))
    if not is_mir:
        if clean != data or is_special:
            path = _scratch_file(plugin, path.name, clean)
        translated = _llc(plugin, path, name, [*flags, "-global-isel", "-stop-after=irtranslator"])
        clean, name = translated.encode("utf-8", ERRORS), f"{name} (as MIR)"
    mir = with_readable_floats(with_names(clean).decode("utf-8", ERRORS)).encode("utf-8", ERRORS)
    if mir != data or is_special or path.suffix != ".mir":  # llc knows MIR by that exact suffix.
        path = _scratch_file(plugin, "input.mir" if is_mir else "translated.mir", mir)
    return read_mir(plugin, path, name, flags)


def read_mir(
    plugin: Plugin,
    path: Path,
    name: str,
    flags: Sequence[str],
    stdin: str | None = None,
    after: str = "none",
) -> Program:
    """Has llc read and verify MIR, and print it `after` a pass. Errors refer to it by `name`."""
    text = _llc(plugin, path, name, [*flags, f"-run-pass={after}", "-verify-machineinstrs"], stdin)
    return Program(path, tuple(flags), text, split_functions(text), stdin)


def names_target(flags: Sequence[str]) -> bool:
    return any(re.match("--?m(triple|arch)", flag) for flag in flags)


def as_valid_yaml(printed: str) -> str:
    """llc puts its input's path in a comment, even if YAML does not allow the path's bytes."""
    return re.sub(r"(?m)^ *; ModuleID = .*", lambda line: printable(line[0]), printed, count=1)


def _as_llc_needs(text: bytes) -> bytes:
    """Removes a BOM, which IR may not have, and non-ASCII comments, which may not be UTF-8.

    Ends the last line, since MIR's closing `...` is an error without a line break.
    """
    text += b"" if text.endswith(b"\n") else b"\n"
    return re.sub(
        rb"(?m)^([ \t]*[#;])[^\n\x80-\xff]*[\x80-\xff].*", rb"\1", text.removeprefix(BOM_UTF8)
    )


def _scratch_file(plugin: Plugin, name: str, data: bytes) -> Path:
    path = Path(mkdtemp(prefix="gicomb-", dir=plugin.path.parent), name)
    path.write_bytes(data)
    return path


def _llc(plugin: Plugin, path: Path, name: str, flags: list[str], stdin: str | None = None) -> str:
    """Gives what llc prints for `path`. Errors call it `name`, as a scratch file is soon gone."""
    done = execute([*plugin.llc, *flags, "-o", "-", "--", path], stdin=stdin)
    if "-load request ignored" in done.stderr:
        raise _load_error(done.stderr)
    if done.status:
        note = "no triple was given, so llc took the one in the file, or else this machine's"
        detail = done.complaint.replace("<stdin>" if stdin else str(path), name)
        raise ProgramError(f"llc rejects '{name}'", detail, () if names_target(flags) else (note,))
    return as_valid_yaml(done.stdout)


def _load_error(stderr: str) -> BuildError:
    missing = re.search(r"undefined symbol: (\w+)", stderr)
    if not missing:
        return BuildError("llc cannot load the matcher", stderr)
    name = missing[1]
    if demangler := shutil.which("c++filt") or shutil.which("llvm-cxxfilt"):
        name = execute([demangler, name]).stdout.strip()
    return BuildError(f"the rules use '{name}', which neither the helpers nor llc define")
