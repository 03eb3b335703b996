"""Where the targets that gicomb knows take their arguments and leave their results."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from gicomb.mir.builder import RETURN
from gicomb.mir.layout import DataLayout

_File: TypeAlias = Mapping[int, Sequence[str]]
"""The registers of each size. Those at one position overlap, whatever their sizes."""


class Convention(NamedTuple):
    integers: _File
    floats: _File
    vectors: _File
    """These overlap the `floats`."""
    integer_results: _File | None = None
    """The registers for integer results, if they are not those for arguments."""
    returns: str = RETURN
    returned_immediate: int | None = None
    bank: str | None = None
    """The register bank of an integer."""
    layout: DataLayout = DataLayout()
    lane_bits: int = 0
    """The width of a lane's index, if it is not that of a pointer's offset."""
    keeps_booleans: bool = False
    """Whether a condition still has one bit after the legalizer."""
    is_one_file: bool = False
    """Whether all values go in one row of 32-bit registers, of which a wide one takes several."""


def _numbered(first: int = 0, count: int = 8, **sizes: int) -> _File:
    numbers = range(first, first + count)
    return {size: [f"${prefix}{n}" for n in numbers] for prefix, size in sizes.items()}


def _named(text: str) -> list[str]:
    return [f"${name}" for name in text.split()]


_POINTERS_32 = DataLayout(pointers=((0, 32, 32),))
_AARCH64 = Convention(
    _numbered(w=32, x=64),
    _numbered(b=8, h=16, s=32, d=64, q=128),
    _numbered(s=32, d=64, q=128),
    returns="RET_ReallyLR",
    bank="gpr",
)
_RISCV64 = Convention(_numbered(10, x=64), {}, {}, returns="PseudoRET", bank="gprb")
_VGPRS = {
    32 * n: ["$" + "_".join(f"vgpr{first + k}" for k in range(n)) for first in range(32)]
    for n in (1, 2, 3, 4, 8)
}
_AMDGPU = Convention(
    _VGPRS,
    {},
    {},
    returns="S_ENDPGM",
    returned_immediate=0,
    bank="vgpr",
    layout=DataLayout.read("e-p:64:64-p2:32:32-p3:32:32-p5:32:32-p6:32:32"),
    lane_bits=32,
    keeps_booleans=True,
    is_one_file=True,
)
_X86_64 = Convention(
    {32: _named("edi esi edx ecx r8d r9d"), 64: _named("rdi rsi rdx rcx r8 r9")},
    {},
    _numbered(xmm=128),
    integer_results={32: _named("eax edx ecx"), 64: _named("rax rdx rcx")},
    returns="RET",
    returned_immediate=0,
    bank="gpr",
)
_KNOWN = {
    "aarch64_be": _AARCH64._replace(layout=DataLayout(big_endian=True)),
    "aarch64|arm64e?": _AARCH64,
    "riscv64": _RISCV64,
    "riscv32": _RISCV64._replace(integers=_numbered(10, x=32), layout=_POINTERS_32),
    "amdgcn": _AMDGPU,
    "x86_64|amd64": _X86_64,
    "i[3-6]86": _X86_64._replace(
        integers={32: _named("eax edx ecx")}, integer_results=None, layout=_POINTERS_32
    ),
}


def convention_of(triple: str, layout: DataLayout | None = None) -> Convention:
    """An unknown target gets no registers. Its functions use opcodes that every target has."""
    architecture = triple.partition("-")[0]
    known = (each for names, each in _KNOWN.items() if re.fullmatch(names, architecture))
    found = next(known, Convention({}, {}, {}))
    return found._replace(layout=layout) if layout else found
