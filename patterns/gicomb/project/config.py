"""The two files that say how a project's rules are built: gicomb's own, and LLVM's."""

import os
import re
from typing import Any, NamedTuple

from gicomb.lint.selection import Selection, UnknownCode, choose
from gicomb.matcher.order import Order
from gicomb.source.diagnostics import Diagnostic, InputError
from gicomb.source.files import SourceFile, Span
from gicomb.source.spelling import closest

_LISTS = ("roots", "include-dirs", "defines", "select", "ignore")
_STRINGS = ("llvm", "compile-commands", "order")


class Config(NamedTuple):
    """A `gicomb.toml`. Its paths, which are written relative to it, are absolute here."""

    roots: tuple[str, ...] = ()
    include_dirs: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    llvm: str | None = None
    compile_commands: str | None = None
    order: Order = "llvm"
    selection: Selection = Selection()


def read_config(file: SourceFile) -> Config:
    table = _parse(file)

    def fault(key: str, message: str, help: str | None = None) -> InputError:
        found = re.search(rf"""^[ \t\[]*["']?({re.escape(key)})\b""", file.text, re.M)
        span = Span(file, *found.span(1)) if found else Span(file, 0, 0)
        return InputError(Diagnostic("bad-config", message, span, help=help))

    for key, value in table.items():
        if key in _LISTS:
            if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
                raise fault(key, f"'{key}' must be a list of strings")
        elif key not in _STRINGS:
            guess = closest(key, _LISTS + _STRINGS)
            known = f"the settings are {', '.join(_LISTS + _STRINGS)}"
            raise fault(
                key, f"unknown setting '{key}'", f"did you mean '{guess}'?" if guess else known
            )
        elif not isinstance(value, str):
            raise fault(key, f"'{key}' must be a string")
        if "\0" in "".join(value):
            raise fault(key, f"'{key}' holds a null character")
    if table.get("order", "llvm") not in ("llvm", "listed"):
        raise fault("order", '\'order\' is either "llvm" or "listed"')
    try:
        selection = choose(table.get("select"), table.get("ignore", ()))
    except UnknownCode as error:
        raise fault(error.option, str(error), error.help) from None

    def resolve(path: str) -> str:
        return os.path.abspath(os.path.join(os.path.dirname(file.path), path))

    roots = tuple(map(resolve, table.get("roots", ())))
    for root in roots:
        if not os.path.isfile(root):
            raise fault("roots", f"there is no file '{root}'")
    return Config(
        roots,
        tuple(map(resolve, table.get("include-dirs", ()))),
        tuple(table.get("defines", ())),
        resolve(table["llvm"]) if "llvm" in table else None,
        resolve(table["compile-commands"]) if "compile-commands" in table else None,
        table.get("order", "llvm"),
        selection,
    )


def _parse(file: SourceFile) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(file.text)
    except RecursionError:
        raise InputError(Diagnostic("limit", "this nests too deeply", Span(file, 0, 0))) from None
    except ValueError as error:
        message, _, place = str(error).partition(" (at ")
        start = len(file.text)
        if found := re.match(r"line (\d+), column (\d+)", place):
            start = file.line_starts[int(found[1]) - 1] + int(found[2]) - 1
        message = message[:1].lower() + message[1:]
        raise InputError(Diagnostic("bad-config", message, Span(file, start, start))) from None


def read_compile_commands(file: SourceFile) -> dict[str, tuple[str, ...]]:
    """The include folders of each root in a `tablegen_compile_commands.yml`.

    LLVM's CMake writes it by pasting paths between quotes, so a backslash is no escape.
    """
    folder, roots = os.path.dirname(file.path), {}
    for document in re.split(r"^---", file.text.replace("\0", ""), flags=re.M):
        pairs = re.findall(r"""^[ \t]*(\w+):[ \t]*(["']?)(.*?)\2[ \t]*$""", document, re.M)
        fields = {key: value for key, _, value in pairs}
        if fields.get("filepath"):
            written = [fields["filepath"], *filter(None, fields.get("includes", "").split(";"))]
            root, *include_dirs = (os.path.abspath(os.path.join(folder, p)) for p in written)
            roots[root] = tuple(include_dirs)
    return roots
