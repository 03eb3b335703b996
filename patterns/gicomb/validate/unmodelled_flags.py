"""Checks the flags and memory attributes that the model gives no meaning to.

Each is a *promise*: later passes may assume it, but the solver cannot check it. So new code may
only carry the promises of the code that it replaces.
"""

from collections.abc import Iterator

from gicomb.mir.builder import spell_flags
from gicomb.mir.function import Function, Instruction
from gicomb.target.flags import REWRITE_FLAGS
from gicomb.validate.value_graph import within

INEXACT = spell_flags(REWRITE_FLAGS)
"""The flags that let a result change, as MIR spells them."""

_OF_MEMORY = ("invariant", "dereferenceable")
_DEPTH = 6
"""A rule may copy a promise from an instruction up to this many defs behind a removed one."""


def invented_promise(before: Function, after: Function) -> str | None:
    """Describes the first promise in `after` that comes from no instruction of `before`."""
    gone, added = _only_in(before, after), _only_in(after, before)
    inherited = {promise for each in gone for promise in _promises(each)}
    kin = {(_kind(each), p) for each in _behind(gone, before) for p in _promises(each)}
    for each in added:
        for promise in _promises(each):
            if promise not in inherited and (_kind(each), promise) not in kin:
                return f"the rewrite adds {promise}, which has no model: {each}"
    return None


def _only_in(function: Function, other: Function) -> list[Instruction]:
    known = set(map(_key, other.instructions))
    return [each for each in function.instructions if _key(each) not in known]


def _key(instruction: Instruction) -> object:
    names = ([r.name for r in side] for side in (instruction.written, instruction.read))
    return instruction.opcode, instruction.flags, instruction.memory, *map(tuple, names)


def _kind(instruction: Instruction) -> str:
    return instruction.memory[0].access if instruction.memory else instruction.opcode


def _behind(instructions: list[Instruction], function: Function) -> list[Instruction]:
    defs = function.definitions

    def reads(instruction: Instruction) -> list[str]:
        return [register.name for register in instruction.read if register.name in defs]

    roots = (name for each in instructions for name in reads(each))
    names = within(roots, lambda name: reads(defs[name].instruction), _DEPTH, len(defs))
    return [defs[name].instruction for name in names]


def _promises(instruction: Instruction) -> Iterator[str]:
    yield from (f"'{flag}'" for flag in instruction.flags if flag in INEXACT)
    for access in instruction.memory:
        yield from (f"'{flag}'" for flag in access.flags if flag in _OF_MEMORY)
        if access.has_range:  # A range holds of the whole value, and says nothing of a part.
            yield f"'!range' on {access.type}"
