"""Finds and reads `gicomb.toml`."""

import os
import re
from contextlib import suppress
from typing import Any, NamedTuple, get_args

from gicomb.project.context import Order, StrPath
from gicomb.source.diagnostics import Diagnostic, InputError
from gicomb.source.files import Reader, SourceFile, Span, read_text
from gicomb.source.spelling import closest
from gicomb.source.wording import reason

CONFIG = "gicomb.toml"

_LISTS = ("roots", "include-dirs", "defines", "select", "ignore")
_STRINGS = ("llvm", "compile-commands", "order")
_SWITCHES = ("extended-llt",)
_KEYS = _LISTS + _STRINGS + _SWITCHES


class Config(NamedTuple):
    """The settings of a `gicomb.toml`. Its paths are written relative to it, and absolute here."""

    file: SourceFile
    roots: tuple[str, ...] = ()
    include_dirs: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()
    llvm: str | None = None
    compile_commands: str | None = None
    order: Order | None = None
    select: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    extended_llt: bool = False

    def place(self, key: str) -> Span:
        """Gives the place where a setting's name is written."""
        found = re.search(rf"""^[ \t\[]*["']?({re.escape(key)})\b""", self.file.text, re.M)
        return Span(self.file, *found.span(1)) if found else Span(self.file, 0, 0)

    def fault(self, key: str, message: str, help: str | None = None) -> InputError:
        return InputError(Diagnostic("bad-config", message, self.place(key), help=help))


def nearest_folder_with(name: str, folder: str) -> str | None:
    """Gives the nearest of a folder and those above it that has a file of this name."""
    while not os.path.isfile(os.path.join(folder, name)):
        if (above := os.path.dirname(folder)) == folder:
            return None
        folder = above
    return folder


def find_config(folder: str, reader: Reader = read_text) -> Config:
    """Reads the `gicomb.toml` that applies in a folder. With none, every setting is unset."""
    return _read(_nearest_file(folder, reader))


def llvm_for(path: StrPath, given: StrPath | None) -> StrPath | None:
    """Gives the LLVM that the user named, or else the one in a rule file's `gicomb.toml`."""
    return given or find_config(os.path.dirname(os.path.abspath(path))).llvm


def _nearest_file(folder: str, reader: Reader) -> SourceFile:
    holder = nearest_folder_with(CONFIG, folder)
    path = os.path.join(holder or folder, CONFIG)
    try:
        return SourceFile(path, reader(path) if holder else "")
    except OSError as error:
        message = f"cannot read '{path}': {reason(error)}"
        raise InputError(Diagnostic("bad-config", message, None)) from None


def mismatches(path: str, order: Order, extended_llt: bool) -> list[Diagnostic]:
    """Warns if a file is compiled and checked with different settings, or if that is unknown.

    A build depends only on its command line, so a faulty `gicomb.toml` does not stop it.
    """
    try:
        file = _nearest_file(os.path.dirname(os.path.abspath(path)), read_text)
    except InputError as error:
        return [each._replace(severity="warning") for each in error.diagnostics]
    table: dict[str, Any] = {}
    with suppress(InputError):
        table = _parse(file) if file.text else {}
    found = []

    def warn(code: str, key: str, message: str, remedy: str) -> None:
        help = f"builds do not read this file: {remedy}, or change it here"
        place = Config(file).place(key)
        found.append(Diagnostic(code, message, place, help=help, severity="warning"))

    if (named := table.get("order")) in get_args(Order) and named != order:
        message = f"the order here is '{named}', but the matcher has the order '{order}'"
        warn("order-mismatch", "order", message, f"pass --order={named}")
    if table.get("extended-llt") is (not extended_llt):
        here, there, verb = ("off", "with", "drop") if extended_llt else ("on", "without", "pass")
        message = f"extended types are {here} here, but the matcher is written {there} them"
        remedy = f"{verb} --extended-llt (-gisel-extended-llt for gicomb-tblgen)"
        warn("extended-llt-mismatch", "extended-llt", message, remedy)
    return found


def _read(file: SourceFile) -> Config:
    table, fault = _parse(file), Config(file).fault
    for key, value in table.items():
        if key in _LISTS:
            if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
                raise fault(key, f"'{key}' must be a list of strings")
        elif key in _SWITCHES:
            if not isinstance(value, bool):
                raise fault(key, f"'{key}' is either true or false")
            continue
        elif key not in _STRINGS:
            guess = closest(key, _KEYS)
            known = f"the settings are {', '.join(_KEYS)}"
            raise fault(
                key, f"unknown setting '{key}'", f"did you mean '{guess}'?" if guess else known
            )
        elif not isinstance(value, str):
            raise fault(key, f"'{key}' must be a string")
        if "\0" in "".join(value):
            raise fault(key, f"'{key}' holds a null character")
    if table.get("order", "llvm") not in get_args(Order):
        raise fault("order", '\'order\' is either "llvm" or "listed"')

    def resolve(path: str) -> str:
        return os.path.abspath(os.path.join(os.path.dirname(file.path), path))

    roots = tuple(map(resolve, table.get("roots", ())))
    for root in roots:
        if not os.path.isfile(root):
            raise fault("roots", f"there is no file '{root}'")
    return Config(
        file,
        roots,
        tuple(map(resolve, table.get("include-dirs", ()))),
        tuple(table.get("defines", ())),
        resolve(table["llvm"]) if "llvm" in table else None,
        resolve(table["compile-commands"]) if "compile-commands" in table else None,
        table.get("order"),
        tuple(table["select"]) if "select" in table else None,
        tuple(table.get("ignore", ())),
        table.get("extended-llt", False),
    )


def _parse(file: SourceFile) -> dict[str, Any]:
    import tomllib  # Most builds have no gicomb.toml, and need not wait for this.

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
