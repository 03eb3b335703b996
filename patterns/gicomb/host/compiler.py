"""The C++ compiler, and the flags that code for an LLVM needs."""

import os
import re
import shlex
import shutil
from typing import NamedTuple

from gicomb.host.errors import SetupError
from gicomb.host.llvm import RELEASES, Llvm
from gicomb.host.process import ask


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
        return cls(command, ask([*command, "--version"]))

    @property
    def is_clang(self) -> bool:
        return "clang" in self.version


def llvm_flags(llvm: Llvm) -> list[str]:
    """Gives llvm-config's flags, with LLVM's headers as system headers so that they never warn."""
    # Paths are printed unquoted, so only a space before a dash separates two flags.
    flags = re.split(r"\s+(?=-)", ask([llvm.tool("llvm-config"), "--cxxflags"]).strip())
    return [f"-isystem{flag[2:]}" if flag.startswith("-I") else flag for flag in flags]
