"""How one rule file is read: the root that includes it, the include folders and the macros."""

import os
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from gicomb import include_dir
from gicomb.source.diagnostics import Diagnostic, InputError, Selection
from gicomb.source.files import Reader, read_text

StrPath: TypeAlias = str | os.PathLike[str]
Order: TypeAlias = Literal["llvm", "listed"]
"""The order in which rules are tried: llvm-tblgen's, or that of the combiner's list."""


class Context(NamedTuple):
    root: str
    """The file that TableGen starts from."""
    include_dirs: tuple[str, ...] = ()
    """The whole search path, as `search_path` gives it."""
    defines: tuple[str, ...] = ()
    order: Order = "llvm"
    selection: Selection = Selection()
    root_text: str | None = None
    """The text of a root that is not a file. LLVM's own headers are read through such a root."""
    shared: bool = False
    """Whether other roots include the file too."""
    in_llvm: bool = False
    """Whether the file is part of LLVM, whose build cannot find gicomb's includes."""
    extended_llt: bool = False
    """Whether types have kinds, as with llvm-tblgen's `-gisel-extended-llt`."""
    llvm: str | None = None
    """The prefix of the LLVM that the command line or `gicomb.toml` names."""
    release: int | None = None
    """The release of LLVM that the file is meant for, if anything shows one."""

    def reading(self, reader: Reader) -> Reader:
        """Gives a reader that knows `root_text` as well as the files of `reader`."""
        root, text = self.root, self.root_text
        return reader if text is None else lambda path: text if path == root else reader(path)


def search_path(include_dirs: Sequence[StrPath], llvm: StrPath | None) -> tuple[str, ...]:
    """Gives the user's folders, then the headers of an LLVM, then gicomb's own files."""
    headers = [os.path.join(llvm, "include")] if llvm is not None else []
    if headers and not os.path.isdir(os.path.join(headers[0], "llvm")):
        message = f"'{llvm}' is not an LLVM install: it has no include/llvm"
        help = "give the folder that 'llvm-config --prefix' prints, with LLVM's headers installed"
        raise InputError(Diagnostic("include", message, None, help=help))
    if llvm is not None and (source := _source_of_build_tree(llvm)):
        headers += [os.path.join(source, "include"), os.path.join(source, "lib", "Target")]
    return *(os.fspath(folder) for folder in include_dirs), *headers, include_dir()


def _source_of_build_tree(prefix: StrPath) -> str | None:
    """A build tree has only the headers that are generated, and its cache names the source."""
    cache = os.path.join(prefix, "CMakeCache.txt")
    lines = read_text(cache).splitlines() if os.path.isfile(cache) else ()
    return next((x.partition("=")[2] for x in lines if x.startswith("LLVM_SOURCE_DIR:")), None)
