"""Reads the size of the code in an object file, and how it divides among the functions."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from gicomb.host import Llvm, ProgramError
from gicomb.host.process import execute

_CODE_SECTION = re.compile(r"(?m)^ *\d+ .* ([0-9a-f]+) ([0-9a-f]+) +TEXT\b")
_LABEL = re.compile(r"\n([0-9a-f]+) <(?:\.weak\.(.+?)\.default\b.*|(.+))>:(?=\n)")
"""In COFF, the code of a weak function is under another symbol, which has its name inside."""
_OUTLINED = "OUTLINED_FUNCTION_"


class Sizes(NamedTuple):
    total: int
    """The size of all sections of code."""
    functions: dict[str, int]
    """Each function's size, with the padding after it, in the order of the object."""
    shares_code: bool
    """Whether the outliner has run, which makes the size of one function depend on the others."""

    def without(self, functions: Iterable[str]) -> int:
        return self.total - sum(self.functions.get(name, 0) for name in functions)


def read_sizes(llvm: Llvm, path: Path, functions: Iterable[str]) -> Sizes:
    """`functions` are in the module's order, which tells apart those that share an address.

    Only ELF records the size of a symbol, so a function is taken to reach to the next one.
    """
    listing = ["--section-headers", "--disassemble", "--show-all-symbols", "--no-show-raw-insn"]
    done = execute([llvm.needed_tool("llvm-objdump"), *listing, path])
    if done.status:
        raise ProgramError("llvm-objdump cannot read the object that llc wrote", done.complaint)
    headers, *listings = done.stdout.split("\nDisassembly of section ")
    is_mach_o = "file format mach-o" in headers
    known = {_symbol(name, is_mach_o): (order, name) for order, name in enumerate(functions)}
    found = ((int(size, 16), int(start, 16)) for size, start in _CODE_SECTION.findall(headers))
    sections = [(size, start) for size, start in found if size]
    sizes, shares_code = {}, False
    for (size, start), text in zip(sections, listings, strict=True):
        starts = sorted(
            (int(address, 16), *known.get(symbol, (len(known), "")))
            for address, weak, other in _LABEL.findall(text)
            if (symbol := weak or other) in known or _OUTLINED in symbol
        )
        ends = [*(address for address, _, _ in starts[1:]), start + size]
        for (address, _, name), end in zip(starts, ends, strict=False):
            shares_code |= not name
            sizes[name] = end - address
    sizes.pop("", None)
    return Sizes(sum(size for size, _ in sections), sizes, shares_code)


def _symbol(name: str, is_mach_o: bool) -> str:
    """A name that starts with the byte 1 is already that of the symbol."""
    return name[1:] if name.startswith("\x01") else "_" * is_mach_o + name
