"""An installed LLVM."""

import re
from pathlib import Path
from typing import NamedTuple

from gicomb.host.errors import SetupError

RELEASES = range(18, 23)


class Llvm(NamedTuple):
    """An LLVM with its headers and llc."""

    prefix: Path
    major: int

    @classmethod
    def at(cls, prefix: str | Path) -> "Llvm":
        """The LLVM whose `bin` and `include` are in `prefix`. Raises `SetupError`."""
        root = Path(prefix).absolute()
        config = root / "include/llvm/Config/llvm-config.h"
        for needed in config, root / "bin/llc", root / "bin/llvm-config":
            if not needed.is_file():
                raise SetupError(
                    f"'{prefix}' is not an LLVM install with headers: "
                    f"it has no {needed.relative_to(root)}"
                )
        found = re.search(rb"#define LLVM_VERSION_MAJOR (\d+)", config.read_bytes())
        if not found or int(found[1]) < RELEASES[0]:
            raise SetupError(f"the LLVM in '{prefix}' is older than LLVM {RELEASES[0]}")
        return cls(root, int(found[1]))

    @property
    def include_dir(self) -> Path:
        return self.prefix / "include"

    @property
    def llc(self) -> Path:
        return self.tool("llc")

    @property
    def tblgen(self) -> Path:
        return self.tool("llvm-tblgen")

    def tool(self, name: str) -> Path:
        """Where this install keeps a program, if it has it."""
        return self.prefix / "bin" / name
