"""Runs one instruction."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gicomb.smt.machine import Lane, Machine, Value
from gicomb.smt.opcodes.casts import CASTS
from gicomb.smt.opcodes.floats import FLOATS
from gicomb.smt.opcodes.integers import INTEGERS
from gicomb.smt.opcodes.layout import LAYOUT
from gicomb.smt.opcodes.shifts import SHIFTS
from gicomb.smt.opcodes.step import Argument, Flags, Semantics, Step, Unsupported, fits
from gicomb.smt.terms import Bits, Bool, all_of, any_of, both, either, negate, number
from gicomb.target.flags import FLOAT_PREDICATES, INT_PREDICATES
from gicomb.target.llt import LLT

SEMANTICS: dict[str, Semantics] = {**INTEGERS, **SHIFTS, **CASTS, **FLOATS, **LAYOUT}
PREDICATE_BITS = 4


class Outcome(NamedTuple):
    values: tuple[Value, ...]
    undefined_behaviour: Bool
    is_valid: Bool
    """Whether its immediates are in the range that MIR allows."""


def predicate(name: str, is_float: bool) -> Bits:
    """The operand of a `G_ICMP` or `G_FCMP`, from its name in MIR."""
    return number((FLOAT_PREDICATES if is_float else INT_PREDICATES).index(name), PREDICATE_BITS)


def refines(new: Value, old: Value) -> Bool:
    """Whether each lane of `old` is poison, or is what that lane of `new` is."""
    return all_of(
        either(was.poison, both(negate(now.poison), now.bits == was.bits))
        for now, was in zip(new.lanes, old.lanes, strict=True)
    )


def execute(
    machine: Machine,
    opcode: str,
    types: Sequence[LLT],
    operands: Sequence[Argument],
    flags: Flags | None = None,
) -> Outcome:
    """`types` are those of the results. Raises `Unsupported` for an opcode or type with no model.

    The instruction must be one that LLVM's machine verifier accepts.
    """
    entry = SEMANTICS.get(opcode)
    if entry is None:
        raise Unsupported(f"{opcode} has no model")
    _check_types(entry, opcode, types, operands)
    first_choice = len(machine.choices)
    step = Step(machine, opcode, types, flags or {})
    immediate_bits = step.width if entry.kinds.endswith(":#") else 64
    read = [_read(machine, operand, immediate_bits) for operand in operands]
    lanes = _each_lane(entry, step, read) if entry.lanewise else entry.run(step, *read)
    count = types[0].lanes or 1
    if len(lanes) != count * len(types):
        raise Unsupported(f"{opcode} has no model for these types")

    # An instruction with an undefined operand is as if it ran again for each use.
    varies = entry.undefined or any(isinstance(o, Value) and o.undefs for o in operands)
    varies = varies and machine.undef_per_use and opcode != "G_FREEZE"
    undefs = tuple(machine.choices[first_choice:]) if varies else ()
    values = tuple(
        Value(type, tuple(lanes[index * count : (index + 1) * count]), undefs)
        for index, type in enumerate(types)
    )
    return Outcome(values, any_of(step.undefined_behaviour), all_of(step.required))


def _check_types(
    entry: Semantics, opcode: str, types: Sequence[LLT], operands: Sequence[Argument]
) -> None:
    given = [(entry.kind(True, index), type) for index, type in enumerate(types)]
    given += [
        (entry.kind(False, i), o.type) for i, o in enumerate(operands) if isinstance(o, Value)
    ]
    for kind, type in given:
        if type.scalable or (kind == "f" and not fits(kind, type)):
            raise Unsupported(f"{opcode} has no model for {type}")
        if entry.lanewise and type.lanes not in (0, types[0].lanes):
            raise Unsupported(f"{opcode} has no model for {type} beside {types[0]}")


def _read(machine: Machine, operand: Argument, immediate_bits: int) -> Any:
    if isinstance(operand, Value):
        return machine.read(operand)
    if isinstance(operand, tuple):
        return tuple(_read(machine, each, immediate_bits) for each in operand)
    return number(operand, immediate_bits) if isinstance(operand, int) else operand


def _each_lane(entry: Semantics, step: Step, operands: Sequence[Any]) -> list[Lane]:
    """A scalar operand beside vectors stands for all lanes."""
    rows = []
    for index in range(step.types[0].lanes or 1):
        lanes = [o.lanes[index % len(o.lanes)] if isinstance(o, Value) else o for o in operands]
        step.poison = [lane.poison for lane in lanes if isinstance(lane, Lane)]
        bits = entry.run(step, *(lane.bits if isinstance(lane, Lane) else lane for lane in lanes))
        poison = any_of(step.poison)
        rows.append([Lane(each, poison) for each in (bits if isinstance(bits, tuple) else [bits])])
    return [lane for result in zip(*rows, strict=True) for lane in result]
