"""What MIR takes from a module's data layout: byte order, and the widths of pointers."""

import re
from typing import NamedTuple

from gicomb.target.llt import LLT

_DEFAULT_BITS = 64


class DataLayout(NamedTuple):
    big_endian: bool = False
    pointers: tuple[tuple[int, int, int], ...] = ()
    """Each item is an address space, the width of its pointers, and the width of their offsets."""

    @classmethod
    def read(cls, text: str) -> "DataLayout":
        """Reads the string of a module's `target datalayout`."""
        parts = text.split("-")
        found = (re.fullmatch(r"p[a-z]*(\d*):(\d+)(?::\d+){0,2}(?::(\d+))?", p) for p in parts)
        pointers = ((int(m[1] or 0), int(m[2]), int(m[3] or m[2])) for m in found if m)
        return cls("E" in parts, tuple(pointers))

    def pointer(self, address_space: int = 0) -> LLT:
        return LLT(self._widths(address_space)[0], address_space=address_space)

    def index_bits(self, address_space: int = 0) -> int:
        return self._widths(address_space)[1]

    def _widths(self, address_space: int) -> tuple[int, int]:
        """An address space that is not listed is like address space 0."""
        listed = {space: (bits, index) for space, bits, index in self.pointers}
        return listed.get(address_space) or listed.get(0, (_DEFAULT_BITS, _DEFAULT_BITS))
