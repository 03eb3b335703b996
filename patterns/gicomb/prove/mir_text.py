"""Writes the instructions of a counterexample as MIR."""

import struct
from collections.abc import Sequence

from gicomb.target.flags import FLAG_WORDS
from gicomb.target.llt import LLT


def signed(bits: int, width: int) -> int:
    return bits - (bits >> width - 1 << width)


def instruction(
    defs: Sequence[tuple[str, LLT]], flags: Sequence[str], opcode: str, uses: Sequence[str]
) -> str:
    results = ", ".join(f"%{name}:_({type})" for name, type in defs)
    words = "".join(f"{FLAG_WORDS.get(flag, flag)} " for flag in flags)
    return f"{results} = {words}{opcode} {', '.join(uses)}".rstrip()


def constant(name: str, type: LLT, bits: int, is_float: bool = False) -> list[str]:
    """For a vector, a splat."""
    if type.lanes:
        lane = f"{name}__lane"
        splat = instruction([(name, type)], (), "G_BUILD_VECTOR", [f"%{lane}"] * type.lanes)
        return [*constant(lane, type.element, bits, is_float), splat]
    if is_float:
        return [instruction([(name, type)], (), "G_FCONSTANT", [_float(bits, type.bits)])]
    value = ("false", "true")[bits] if type.bits == 1 else signed(bits, type.bits)
    return [instruction([(name, type)], (), "G_CONSTANT", [f"i{type.bits} {value}"])]


def _float(bits: int, width: int) -> str:
    if width == 16:
        return f"half 0xH{bits:04X}"
    if width == 128:  # The low half comes first.
        return f"fp128 0xL{bits % (1 << 64):016X}{bits >> 64:016X}"
    if width == 64:
        return f"double 0x{bits:016X}"
    # A float is written as the double of the same value. Converting a NaN would make it quiet.
    wide = bits >> 31 << 63 | 0x7FF << 52 | bits % (1 << 23) << 29
    if bits >> 23 & 0xFF != 0xFF:
        wide = int.from_bytes(struct.pack(">d", *struct.unpack(">f", bits.to_bytes(4))))
    return f"float 0x{wide:016X}"


def body(
    inputs: Sequence[tuple[str, LLT, int]], lines: Sequence[str], kept: Sequence[tuple[str, LLT]]
) -> tuple[str, ...]:
    """Loads each input, clears the bits that must be known to be 0, and stores what is kept."""
    text = ["%the__slot:_(p0) = G_FRAME_INDEX %stack.0"]
    for name, type, zeros in inputs:
        loaded = f"{name}__loaded" if zeros else name
        text.append(f"%{loaded}:_({type}) = G_LOAD %the__slot :: (volatile load ({type}))")
        if zeros:
            text += constant(f"{name}__mask", type, zeros ^ (1 << type.bits) - 1)
            text.append(instruction([(name, type)], (), "G_AND", [f"%{loaded}", f"%{name}__mask"]))
    stores = (f"G_STORE %{name}, %the__slot :: (volatile store ({type}))" for name, type in kept)
    return (*text, *lines, *stores)
