"""Cuts a file that llc printed into the text of each function, and makes files of some of them.

llc's layout is fixed, so this needs no YAML library, and `gicomb try` needs no extra.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from gicomb.mir.function import Block, Function, Module
from gicomb.mir.ir_text import IrText
from gicomb.mir.layout import DataLayout
from gicomb.mir.printer import print_function, print_module

_FUNCTION = re.compile(r"^---\nname: +([^\n]*)\n.*?^body: +\|[^\n]*\n(.*?)^\.\.\.$", re.M | re.S)
_IR = re.compile(r"\A--- \|\n(.*?)^\.\.\.$", re.M | re.S)
_TRIPLE = re.compile(r'^ *target triple = "(.*)"$', re.M)
_LAYOUT = re.compile(r'^ *target datalayout = "(.*)"$', re.M)
_OBJECTS = re.compile(r"^(?:fixedStack|stack|constants|jumpTable): *\n(?: .*\n)+", re.M)
_ADDRESS = re.compile(r"<0x[0-9a-f]+>")
_FAILED = "failedISel"


class FunctionText(NamedTuple):
    name: str
    body: str
    """The blocks as llc prints them, with addresses masked so that two runs compare equal."""
    document: str
    """All that llc prints of the function."""

    @property
    def objects(self) -> str:
        """The stack objects, the constant pool and the jump tables, which the body only numbers."""
        return _ADDRESS.sub("<address>", "".join(_OBJECTS.findall(self.document)))

    @property
    def has_failed(self) -> bool:
        """Whether GlobalISel has given up on it, so that SelectionDAG would compile it."""
        return re.search(rf"(?m)^{_FAILED}: +true$", self.document) is not None


def split_functions(text: str) -> tuple[FunctionText, ...]:
    return tuple(
        FunctionText(_unquoted(name), _ADDRESS.sub("<address>", body), f"{document}\n")
        for document, name, body in (found.group(0, 1, 2) for found in _FUNCTION.finditer(text))
    )


def triple_of(text: str) -> str:
    """Gives the target that MIR or IR names, or else an empty string."""
    return found[1] if (found := _TRIPLE.search(text)) else ""


def layout_of(text: str) -> DataLayout:
    """Gives the data layout that MIR or IR names, or else the default one."""
    return DataLayout.read(found[1] if (found := _LAYOUT.search(text)) else "")


def without_failed_bodies(text: str) -> str:
    """Empties each function that GlobalISel gave up on, as it may be left half made."""

    def kept(found: re.Match[str]) -> str:
        [function] = split_functions(found[0])
        return _given_up(function.name).rstrip() if function.has_failed else found[0]

    return _FUNCTION.sub(kept, text)


class MirText:
    """A file that llc printed, from which files with only some of its functions can be cut."""

    def __init__(self, text: str) -> None:
        header = _IR.match(text)
        ir = re.sub(r"(?m)^  ", "", header[1]) if header else ""
        # llc numbers metadata in the order that it meets them, so a list of all keeps the numbers.
        nodes = ", ".join(re.findall(r"(?m)^(!\d+) = ", ir))
        self._ir = IrText(f"{ir}!gicomb.in_order = !{{{nodes}}}\n")
        self._documents = {function.name: function.document for function in split_functions(text)}

    def only(self, names: Collection[str]) -> str:
        """Another function that these refer to stays as a stub, which every combiner skips."""
        documents = "".join(self._documents[name] for name in names)
        ir, stubs = self._ir.only(names, documents)
        return print_module(Module(ir, [])) + documents + "".join(map(_given_up, stubs))


def _given_up(name: str) -> str:
    return print_function(Function(name, [Block(0)], {_FAILED: f"{_FAILED}: true"}))


def _unquoted(scalar: str) -> str:
    if scalar.startswith('"'):  # YAML's escapes for what a name can hold are also Python's.
        return scalar[1:-1].encode("latin-1", "backslashreplace").decode("unicode_escape")
    return scalar[1:-1].replace("''", "'") if scalar.startswith("'") else scalar
