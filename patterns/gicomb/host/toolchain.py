"""An installed LLVM, and the C++ compiler that builds plugins for it."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gicomb.cleanup import scratch_folder
from gicomb.host.errors import SetupError
from gicomb.host.process import Finished, execute

RELEASES = range(18, 24)
EXTENDED_LLT_SINCE = 23
SINGLE_PASS_SINCE = 20
"""This release has the worklist that combiners now use, `ObserverLevel::SinglePass`."""
PIPELINE_SINCE = 21
"""From this release, a plugin can add a pass to a target's pipeline."""


class Llvm(NamedTuple):
    """An install or a build tree of LLVM, with its headers and llc."""

    prefix: Path
    major: int

    @classmethod
    def at(cls, prefix: str | Path) -> "Llvm":
        """The LLVM whose `bin` and `include` are in `prefix`. Raises `SetupError`."""
        if os.name != "posix":
            raise SetupError("rules cannot be run in llc on Windows, where it loads no plugins")
        root = Path(prefix).absolute()
        config = root / "include/llvm/Config/llvm-config.h"
        for needed in config, root / "bin/llc":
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

    def needed_tool(self, name: str) -> Path:
        """Gives a program that a job cannot do without. Raises `SetupError`."""
        if not (path := self.tool(name)).is_file():
            note = f"in a build tree, build the target '{name}'"
            raise SetupError(f"the LLVM in '{self.prefix}' has no bin/{name}", notes=(note,))
        return path

    def require(self, major: int, purpose: str) -> None:
        """Raises `SetupError` if this release is older. `purpose` is the subject of "needs"."""
        if self.major < major:
            raise SetupError(
                f"{purpose} needs LLVM {major} or later, and '{self.prefix}' is LLVM {self.major}"
            )

    def cxx_flags(self) -> list[str]:
        """Gives llvm-config's flags, with LLVM's headers as system headers, which never warn."""
        # Paths are printed unquoted, so only a space before a dash separates two flags.
        printed = _ask([self.needed_tool("llvm-config"), "--cxxflags"])
        flags = re.split(r"\s+(?=-)", printed.strip())
        return [f"-isystem{flag[2:]}" if flag.startswith("-I") else flag for flag in flags]


class Compiler(NamedTuple):
    """A clang++ or a g++."""

    command: tuple[str, ...]
    version: str
    """What `--version` prints."""

    @classmethod
    def find(cls, llvm: Llvm, named: str | None = None) -> "Compiler":
        """Finds the compiler that `named` or `CXX` names, or else the best that is installed.

        clang++ is preferred, since it builds a plugin several times as fast as g++.
        """
        if named := (named or os.environ.get("CXX", "")).strip():
            try:
                command = (named,) if shutil.which(named) else tuple(shlex.split(named))
            except ValueError:
                raise SetupError(f"cannot run '{named}': its quotes do not pair up") from None
        else:
            clangs = [f"clang++-{major}" for major in reversed(RELEASES)]
            names = [str(llvm.tool("clang++")), "clang++", *clangs, "g++", "c++"]
            found = next(filter(None, map(shutil.which, names)), None)
            if not found:
                raise SetupError("no C++ compiler was found: install clang++ or g++, or set CXX")
            command = (found,)
        return cls(command, _ask([*command, "--version"]))

    @property
    def is_clang(self) -> bool:
        return "clang" in self.version

    def run(self, arguments: Sequence[str | Path]) -> Finished:
        """A compiler that is killed leaves its temporary files, so it gets a folder for them."""
        with scratch_folder() as folder:
            return execute([*self.command, *arguments], environment={"TMPDIR": str(folder)})


def _ask(command: list[str | Path]) -> str:
    """Gives the output of a query that a working tool always answers, such as `--version`."""
    done = execute(command)
    if done.status:
        raise SetupError(f"'{' '.join(map(str, command))}' failed", done.stderr)
    return done.stdout
