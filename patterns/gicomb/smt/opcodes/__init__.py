"""What each generic opcode computes, as Z3 terms. Nothing here knows of rules or functions.

The types and flags that an opcode takes are in `target/opcodes.py`. `docs/verify.md` has the recipe
for adding a meaning.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gicomb.smt.machine import Argument, Flags, Lane, Machine, Meaning, Step, Unsupported, Value
from gicomb.smt.opcodes.casts import CASTS
from gicomb.smt.opcodes.floats import FLOATS
from gicomb.smt.opcodes.integers import INTEGERS
from gicomb.smt.opcodes.layout import REARRANGEMENTS, SELECTIONS
from gicomb.smt.opcodes.shifts import SHIFTS
from gicomb.smt.terms import Bits, Bool, all_of, any_of, both, either, negate, number
from gicomb.target.flags import FLOAT_PREDICATES, INT_PREDICATES
from gicomb.target.llt import LLT
from gicomb.target.opcodes import OPCODES
from gicomb.target.relations import FIXED, FLOAT_WIDTH, NUMBERS
from gicomb.target.requirements import why_invalid
from gicomb.target.rows import Role

LANEWISE = {**INTEGERS, **SHIFTS, **CASTS, **FLOATS, **SELECTIONS}
"""The meanings in which each lane of a result follows from that lane of the operands alone."""
SEMANTICS = {**LANEWISE, **REARRANGEMENTS}
PREDICATE_BITS = 4


class Outcome(NamedTuple):
    values: tuple[Value, ...]
    undefined_behaviour: Bool
    is_valid: Bool
    """Whether the instruction's immediates are in the range that MIR allows."""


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
    """Runs an instruction that LLVM's machine verifier accepts, whose results have these types.

    Raises `Unsupported` for an opcode or type with no model.
    """
    if opcode not in SEMANTICS:
        raise Unsupported(f"{opcode} has no model")
    row, meaning = OPCODES[opcode], SEMANTICS[opcode]
    by_index = _model_types(opcode, types, operands)
    first_choice = len(machine.choices)
    step = Step(machine, opcode, types, flags or {})
    step.operand_types = [operand.type for operand in operands if isinstance(operand, Value)]
    step.by_index = by_index
    immediate_bits = step.width if row.has_wide_immediate else 64
    read = [_read(machine, operand, immediate_bits) for operand in operands]
    if row.most:
        step.required.append(
            both(read[-1] >= row.least, read[-1] <= number(row.most(by_index), 64))
        )
    lanes = _each_lane(meaning, step, read) if opcode in LANEWISE else meaning(step, *read)
    count = types[0].lanes or 1
    if len(lanes) != count * len(types):
        raise Unsupported(f"{opcode} has no model for these types")

    # An instruction with an undefined operand is as if it ran again for each use.
    varies = step.is_undefined or any(isinstance(o, Value) and o.undefs for o in operands)
    varies = varies and machine.undef_per_use and opcode != "G_FREEZE"
    undefs = tuple(machine.choices[first_choice:]) if varies else ()
    values = tuple(
        Value(type, tuple(lanes[index * count : (index + 1) * count]), undefs)
        for index, type in enumerate(types)
    )
    return Outcome(values, any_of(step.undefined_behaviour), all_of(step.required))


def _model_types(opcode: str, types: Sequence[LLT], operands: Sequence[Argument]) -> dict[int, LLT]:
    """Gives the type of each type index. Raises `Unsupported` if the meaning does not cover them.

    A meaning works on any bits, so it can take a pointer for an integer, or a scalar for a vector.
    """
    row = OPCODES[opcode]
    given = [(row.port(True, n), type) for n, type in enumerate(types)]
    given += [(row.port(False, n), o.type) for n, o in enumerate(operands) if isinstance(o, Value)]
    # Where `s16` stands beside `bf16` in one index, it is the latter that says what both hold.
    given.sort(key=lambda each: each[1].is_float)
    by_index = {port.type_index or 0: type for port, type in given}
    needed = [each for each in row.beyond if not each.relation.shapes]
    for index, role in row.roles.items():
        needed += [FIXED(index), *([NUMBERS(index), FLOAT_WIDTH(index)] * (role is Role.FLOAT))]
    # Whoever leaves a width unknown has kept it to the values that the row allows.
    known = {index: type for index, type in by_index.items() if isinstance(type.bits, int)}
    if reason := why_invalid(needed, known):
        raise Unsupported(f"the model of {opcode} needs {reason}")
    return by_index


def _read(machine: Machine, operand: Argument, immediate_bits: int) -> Any:
    if isinstance(operand, Value):
        return machine.read(operand)
    if isinstance(operand, tuple):
        return tuple(_read(machine, each, immediate_bits) for each in operand)
    return number(operand, immediate_bits) if isinstance(operand, int) else operand


def _each_lane(meaning: Meaning, step: Step, operands: Sequence[Any]) -> list[Lane]:
    """Runs a meaning on each lane. A scalar operand beside vectors stands for all lanes."""
    rows = []
    for index in range(step.types[0].lanes or 1):
        lanes = [o.lanes[index % len(o.lanes)] if isinstance(o, Value) else o for o in operands]
        step.poison = [lane.poison for lane in lanes if isinstance(lane, Lane)]
        bits = meaning(step, *(lane.bits if isinstance(lane, Lane) else lane for lane in lanes))
        poison = any_of(step.poison)
        rows.append([Lane(each, poison) for each in (bits if isinstance(bits, tuple) else [bits])])
    return [lane for result in zip(*rows, strict=True) for lane in result]
