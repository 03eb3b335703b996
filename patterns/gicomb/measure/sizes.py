"""Reads the size of the code in an object file, and how it divides among the functions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from gicomb.host import Llvm, ProgramError
from gicomb.host.process import execute

_FORMAT = re.compile(r"(?m)^Format: (?:elf|Mach-O|COFF-).*")
_HOLDS_CODE = re.compile(r"(?m)^ {6}(?:SHF_EXECINSTR|PureInstructions|IMAGE_SCN_CNT_CODE) ")
_FIELD = re.compile(r"(?m)^ {4}(\w+): (.*)")
_WEAK = re.compile(r"\.weak\.(.+?)\.default\b.*")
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
    done = execute([llvm.needed_tool("llvm-readobj"), "--sections", "--symbols", path])
    if done.status or not (found := _FORMAT.search(done.stdout)):
        raise ProgramError("llc's object is not one of ELF, Mach-O or COFF", done.complaint)
    is_mach_o, is_coff = "Mach-O" in found[0], "COFF" in found[0]
    prefix = "_" * (is_mach_o or found[0].endswith("COFF-i386"))
    known = {_symbol(name, prefix): (order, name) for order, name in enumerate(functions)}
    starts = defaultdict(list)
    for _, symbol in _records(done.stdout, "Symbol"):
        # Except in COFF, the offset of a name in the table of strings follows it.
        name = _WEAK.sub(r"\1", symbol["Name"]) if is_coff else symbol["Name"].rpartition(" (")[0]
        if name in known or _OUTLINED in name:
            # The lowest bit of an ARM symbol only says that its code is Thumb.
            address = int(symbol["Value"], 0) & ~int(found[0].endswith("arm"))
            section = int(symbol["Section"].rpartition("(")[2].removesuffix(")"), 0)
            starts[section].append((address, *known.get(name, (len(known), ""))))
    total, sizes = 0, dict[str, int]()
    # Only ELF has a section with the number 0.
    for number, (text, header) in enumerate(_records(done.stdout, "Section"), is_mach_o or is_coff):
        if _HOLDS_CODE.search(text):
            size = int(header["RawDataSize" if is_coff else "Size"], 0)
            inside = sorted(starts[number])
            ends = [address for address, _, _ in inside[1:]]
            ends.append(int(header.get("Address", "0"), 0) + size)
            sizes |= {name: end - at for (at, _, name), end in zip(inside, ends, strict=False)}
            total += size
    shares_code = sizes.pop("", None) is not None
    return Sizes(total, sizes, shares_code)


def _records(listing: str, kind: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Gives the text and the fields of each section or symbol that llvm-readobj has printed."""
    for text in re.findall(rf"(?ms)^  {kind} \{{\n(.*?)^  \}}$", listing):
        yield text, dict(_FIELD.findall(text))


def _symbol(name: str, prefix: str) -> str:
    """A name that starts with the byte 1 is already that of the symbol."""
    return name[1:] if name.startswith("\x01") else prefix + name
