"""Gives a function inputs and results that the legalizer leaves alone.

As in a real call, a value of a type that no register has travels in a wider one, or in several.
"""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import NamedTuple, TypeAlias

from attrs import evolve

from gicomb.mir.builder import (
    INPUT,
    RETURN,
    consume,
    define,
    is_scaffolding,
    properties,
    use,
)
from gicomb.mir.function import Function, Instruction
from gicomb.mir.operands import Immediate, Register, Symbol
from gicomb.target.llt import LLT

Registers: TypeAlias = Mapping[LLT, str]
"""The types that fit one register, each with the bank of an input, or with `_`."""

_OPAQUE = "IMPLICIT_DEF"
"""This opcode is not generic, so no pass looks into it. It stands for an input in those passes."""
_ASSEMBLY = "INLINEASM"
"""Bank selection leaves this opcode alone, so it stands for a return."""
_UNMERGE = "G_UNMERGE_VALUES"


class _Carrier(NamedTuple):
    """How a value travels: as a number of parts, which an opcode joins and another takes out."""

    part: LLT
    parts: int
    join: str
    split: str


def in_whole_registers(function: Function, registers: Registers) -> Function:
    """The result is as before the legalizer. Only its inputs have banks, if any."""
    taken = function.definitions
    names = (name for number in count() if (name := f"%part{number}") not in taken)
    blocks = []
    for block in function.blocks:
        code: list[Instruction] = []
        for each in block.instructions:
            defs = tuple(define(register.name, register.type) for register in each.defs)
            if each.opcode == RETURN:
                values = (define(r.name, function.types[r.name]) for r in each.read)
                parts = [part for value in values for part in _give(value, registers, names, code)]
                code.append(_as_assembly(each, parts))
            elif each.opcode == INPUT and is_scaffolding(each):
                _take(defs[0], registers, names, code)
            elif not is_scaffolding(each):
                code.append(evolve(each, defs=defs))
        blocks.append(evolve(block, instructions=code))
    return Function(function.name, blocks, properties())


def with_returns(function: Function) -> Function:
    """Puts back each return that `in_whole_registers` replaced."""

    def restored(each: Instruction) -> Instruction:
        if each.opcode != _ASSEMBLY:
            return each
        text = str(each.operands[0]).strip('&"').removeprefix("return")
        numbers = (Immediate(int(word)) for word in text.split("_")[1:])
        return Instruction((), RETURN, (*numbers, *consume(RETURN, each.read).operands))

    blocks = [evolve(b, instructions=[*map(restored, b.instructions)]) for b in function.blocks]
    return evolve(function, blocks=blocks)


def _as_assembly(ending: Instruction, results: list[Register]) -> Instruction:
    """The text of the assembly keeps the numbers that tell one return from another."""
    text = "".join(f"_{each}" for each in ending.operands if isinstance(each, Immediate))
    has_side_effects = Immediate(1)
    operands = Symbol(f"&return{text}"), has_side_effects, *consume(RETURN, results).operands
    return Instruction((), _ASSEMBLY, operands)


def _take(
    value: Register, registers: Registers, names: Iterator[str], code: list[Instruction]
) -> None:
    assert value.type
    if not (carrier := _carrier(value.type, registers)):
        code.append(Instruction((evolve(value, bank=registers.get(value.type, "_")),), _OPAQUE))
        return
    parts = [define(next(names), carrier.part) for _ in range(carrier.parts)]
    for part in parts:
        _take(part, registers, names, code)
    code.append(Instruction((value,), carrier.join, tuple(map(use, parts))))


def _give(
    value: Register, registers: Registers, names: Iterator[str], code: list[Instruction]
) -> list[Register]:
    assert value.type
    if not (carrier := _carrier(value.type, registers)):
        return [value]
    parts = tuple(define(next(names), carrier.part) for _ in range(carrier.parts))
    code.append(Instruction(parts, carrier.split, (use(value),)))
    return [each for part in parts for each in _give(part, registers, names, code)]


def _carrier(type: LLT, registers: Registers) -> _Carrier | None:
    """Gives None for a type that travels as it is."""
    if type in registers or type.scalable:
        return None
    if type.lanes:
        pieces = (t for t in registers if t.element == type.element and t.lanes)
        lanes = max((t.lanes for t in pieces if type.lanes % t.lanes == 0), default=0)
        join = "G_CONCAT_VECTORS" if lanes else "G_BUILD_VECTOR"
        return _Carrier(type._replace(lanes=lanes), type.lanes // (lanes or 1), join, _UNMERGE)
    scalars = sorted(t.bits for t in registers if t._replace(bits=type.bits) == type)
    if not scalars or type.address_space is not None or type.is_float:
        return None
    widest = scalars[-1]
    if type.bits % widest == 0:
        return _Carrier(type._replace(bits=widest), type.bits // widest, "G_MERGE_VALUES", _UNMERGE)
    bits = next((bits for bits in scalars if bits > type.bits), -(-type.bits // widest) * widest)
    return _Carrier(type._replace(bits=bits), 1, "G_TRUNC", "G_ZEXT")
