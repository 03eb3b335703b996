"""Reads the `tablegen_compile_commands.yml` that LLVM's CMake writes for editors."""

import os
import re

from gicomb.source.files import SourceFile

COMPILE_COMMANDS = "tablegen_compile_commands.yml"
_WRITTEN_BY_GICOMB = r"without-rules-[0-9a-f]{8}"
"""`UseGicomb.cmake` gives other generators a root in such a folder. The real one is listed too."""


def read_compile_commands(file: SourceFile) -> dict[str, tuple[str, ...]]:
    """Gives the include folders of each root.

    LLVM's CMake writes the file by pasting paths between quotes, so a backslash is no escape.
    """
    folder, roots = os.path.dirname(file.path), {}
    for document in re.split(r"^---", file.text.replace("\0", ""), flags=re.M):
        pairs = re.findall(r"""^[ \t]*(\w+):[ \t]*(["']?)(.*?)\2[ \t]*$""", document, re.M)
        fields = {key: value for key, _, value in pairs}
        if fields.get("filepath"):
            written = [fields["filepath"], *filter(None, fields.get("includes", "").split(";"))]
            root, *include_dirs = (os.path.abspath(os.path.join(folder, p)) for p in written)
            if not re.fullmatch(_WRITTEN_BY_GICOMB, os.path.basename(os.path.dirname(root))):
                roots[root] = tuple(include_dirs)
    return roots
