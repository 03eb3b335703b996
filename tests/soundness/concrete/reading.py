"""Reads the blocks of a function, as llc prints them for AArch64."""

import re
from typing import NamedTuple

_NARROW_ADDRESS_SPACES = (270, 271)
_INSTRUCTION = re.compile(r"(?:(.*) = )?((?:[a-z-]+ )*)([A-Z]\w+) ?(.*?)(?: :: .*)?")
_RESULT = re.compile(r"(%\w+):\w+(?:\(<?(?:(\d+) x )?([sp])(\d+)>?\))?")
_OPERAND = re.compile(r"(%[\w.]+)(?:\([^)]*\))?|(\w+\([^)]*\)|[^, ][^,]*)")


class Type(NamedTuple):
    bits: int
    """The width of one lane."""
    lanes: int
    """A scalar has one lane."""
    is_pointer: bool


class Instruction(NamedTuple):
    results: tuple
    flags: frozenset
    opcode: str
    operands: tuple
    """The text of each operand. Registers and blocks start with `%`."""


class Function(NamedTuple):
    blocks: dict
    """The instructions under each label, such as `%bb.0`, in the order of layout."""
    types: dict


def read_function(body):
    function = Function({}, {})
    for line in map(str.strip, body.splitlines()):
        if label := re.match(r"bb\.\d+", line):
            block = function.blocks[f"%{label[0]}"] = []
        elif line and not line.startswith(("successors:", "liveins:", ";")):
            results, flags, opcode, operands = _INSTRUCTION.fullmatch(line).groups("")
            types = {}
            for name, *spelling in _RESULT.findall(results):
                # llc leaves out the type of a result that has the type of the one before it.
                types[name] = _type(*spelling) if any(spelling) else [*types.values()][-1]
            function.types.update(types)
            texts = tuple(register or other for register, other in _OPERAND.findall(operands))
            block.append(Instruction(tuple(types), frozenset(flags.split()), opcode, texts))
    return function


def _type(lanes, kind, number):
    pointer_bits = 32 if int(number) in _NARROW_ADDRESS_SPACES else 64
    return Type(pointer_bits if kind == "p" else int(number), int(lanes or 1), kind == "p")
