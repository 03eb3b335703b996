"""Reads a file of MIR, IR or bitcode as people save it, and puts it in the form that llc needs."""

import re
from codecs import BOM_UTF8
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from gicomb.host.errors import ProgramError
from gicomb.source.files import ERRORS, EncodingError, require_utf8
from gicomb.source.wording import reason

_BITCODE = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
_START_OF_MIR = re.compile(rb"(?:\s|#.*+)*+---")
"""MIR is YAML, and no IR starts as a document of YAML does."""
_ODD_COMMENT = re.compile(rb"(?<![^\r\n])([ \t]*[#;])[^\r\n\x80-\xff]*[\x80-\xff][^\r\n]*")
"""A carriage return alone also ends a comment, in both IR and YAML."""


class InputFile(NamedTuple):
    name: str
    data: bytes
    is_mir: bool
    is_usable: bool
    """Whether llc would read just this data, in the right language, from the file of that name."""

    def with_data(self, data: bytes) -> "InputFile":
        return self._replace(data=data, is_usable=self.is_usable and data == self.data)

    def on_disk(self, folder: Path) -> Path:
        """Gives a path for llc: the file's own, or else that of a copy in `folder`."""
        if self.is_usable:
            return Path(self.name)
        return scratch_file(folder, "input.mir" if self.is_mir else Path(self.name).name, self.data)


def read_input(path: Path) -> InputFile:
    """Raises `OSError`, or `ProgramError` for text in an encoding that llc cannot read."""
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
    is_known = is_mir == (path.suffix == ".mir")  # llc knows MIR by that exact suffix.
    return InputFile(name, data, is_mir, is_known and not is_special).with_data(clean)


def _as_llc_needs(text: bytes) -> bytes:
    """Removes a BOM, which IR may not have, and non-ASCII comments, which may not be UTF-8.

    Ends the last line, since MIR's closing `...` is an error without a line break.
    """
    text += b"" if text.endswith(b"\n") else b"\n"
    return _ODD_COMMENT.sub(rb"\1", text.removeprefix(BOM_UTF8))


def scratch_file(folder: Path, name: str, data: bytes) -> Path:
    path = Path(mkdtemp(prefix="gicomb-", dir=folder), name)
    path.write_bytes(data)
    return path
