"""What an LLVM source tree or install says of itself: its release, and who writes its combiners."""

import os
import re
from collections.abc import Callable, Iterable, Iterator

from gicomb.source.files import SourceFile
from gicomb.tablegen.navigation import tokens

Read = Callable[[str], SourceFile | None]
"""Gives the file at a path, or None if there is none."""

CMAKE_LISTS, CMAKE_CACHE = "CMakeLists.txt", "CMakeCache.txt"
VERSION_FILES = ("include/llvm/Config/llvm-config.h", "../cmake/Modules/LLVMVersion.cmake")
"""These state the release of a prefix or a tree. LLVM 18's tree has it in `CMAKE_LISTS`."""

_VERSION = r"(?m)^[ \t]*(?:#define|set\()\s*LLVM_VERSION_MAJOR\s+(\d{1,4})\b"
_COMBINE_TD = "llvm/Target/GlobalISel/Combine.td"
_OPCODES_TD = "llvm/Target/GenericOpcodes.td"
_SIGNS = (
    (23, _OPCODES_TD, ("def", "G_CTLZ_ZERO_POISON")),
    (22, _COMBINE_TD, ("def", "InBounds")),
    (21, _COMBINE_TD, ("def", "empty_action")),
    (20, _COMBINE_TD, ("class", "GIVariadic")),
    (19, _COMBINE_TD, ("def", "NoSWrap")),
    (18, _COMBINE_TD, ("class", "GICombineRule")),
)
"""For each release, a header and the start of a statement that it was the first to have."""

_STRING_OR_COMMENT = r"""(?s)("(?:[^"\\]|\\.)*")|#\[(=*)\[.*?\]\2\]|#[^\n]*"""
_COMMAND = r"""(?ms)^[ \t]*(\w+)[ \t]*\(((?:"(?:[^"\\]|\\.)*"|[^")])*)\)"""


def release_at(prefix: str, read: Read) -> int | None:
    """Gives the release that an install, a build tree or a source tree states."""
    for name in (*VERSION_FILES, CMAKE_LISTS):
        file = read(os.path.join(prefix, name))
        if file and (found := re.search(_VERSION, file.text)):
            return int(found[1])
    return None


def release_of_headers(include_dirs: Iterable[str], read: Read) -> int | None:
    """Gives the release of the Combine.td that a search path leads to, if it leads to one."""
    for folder in include_dirs:
        if combine := read(os.path.join(folder, _COMBINE_TD)):
            if stated := release_at(os.path.dirname(os.path.abspath(folder)), read):
                return stated
            files = {_COMBINE_TD: combine, _OPCODES_TD: read(os.path.join(folder, _OPCODES_TD))}
            for release, name, words in _SIGNS:
                if (file := files[name]) and tokens.find_tokens(file.text, *words):
                    return release
    return None


def needs_stock_tblgen(tree: str, folder: str, builds: Iterable[str], read: Read) -> bool:
    """Whether llvm-tblgen reads the rules in a folder of a source tree.

    `builds` are the tree's build folders. A rule that is in no back end is read for all of them.
    """
    targets = os.path.join(tree, "lib", "Target")
    if not os.path.isdir(targets):
        return False
    caches = [file for build in builds if (file := read(os.path.join(build, CMAKE_CACHE)))]
    if caches and all(re.search(r"(?m)^LLVM_TABLEGEN:.*gicomb-tblgen", c.text) for c in caches):
        return False
    if any(_uses_gicomb(each, read) for each in (tree, os.path.dirname(targets), targets)):
        return False
    first = os.path.relpath(folder, targets).split(os.sep)[0]
    if first not in (os.curdir, os.pardir):
        return not _uses_gicomb(os.path.join(targets, first), read)
    back_ends = (os.path.join(targets, name) for name in sorted(os.listdir(targets)))
    users = {_uses_gicomb(each, read) for each in back_ends}
    return False in users or True not in users


def _uses_gicomb(folder: str, read: Read) -> bool | None:
    """Whether gicomb writes the combiners of a folder's build. With no combiner, this is None."""
    file = read(os.path.join(folder, CMAKE_LISTS))
    if not file or not ("icomb" in file.text.lower() or "-isel-combiner" in file.text):
        return None
    found = None
    for name, arguments in _commands(file.text):
        if name == "gicomb_add_combiner":
            return True
        if name == "include" and re.search(r"\bUseGicomb\b", arguments) and found is None:
            return True
        if name == "tablegen" and "-gen-global-isel-combiner" in arguments:
            found = False  # An include after this call comes too late for it.
    return found


def _commands(text: str) -> Iterator[tuple[str, str]]:
    """Yields the commands of a CMake file, without those in comments and under `if(FALSE)`."""
    live = re.sub(_STRING_OR_COMMENT, lambda found: found[1] or "", text)
    are_off: list[bool] = []
    for word, arguments in re.findall(_COMMAND, live):
        name, is_false = word.lower(), arguments.strip().upper() in ("0", "FALSE", "OFF", "NO")
        if name in ("elseif", "else", "endif"):
            del are_off[-1:]
        if name in ("if", "elseif", "else"):
            are_off.append(is_false and name != "else")
        elif not any(are_off):
            yield name, arguments
