"""The tests that a candidate must pass.

A `Check` has no effects, so candidates share it and the tree may skip it. It may be evaluated only
once those before it in some candidate's list hold: they make its operands exist. A `Guard` runs
after all of a candidate's checks, in order, every time that it is reached.
"""

from typing import TypeAlias

import attrs

from gicomb.matcher.actions import Access, Build, Resized
from gicomb.matcher.values import (
    Chosen,
    Code,
    ComputedType,
    Constant,
    Element,
    Operand,
    Pack,
    Path,
    PredicateFrom,
    Type,
)
from gicomb.rules.builtin_rows import Builtin
from gicomb.rules.builtins import BUILTINS
from gicomb.rules.operands import ComparePredicate, FloatLiteral
from gicomb.target.instructions import Instruction
from gicomb.target.llt import LLT


@attrs.frozen(slots=False, repr=False)
class OpcodeIs:
    """The operand that leads to the instruction is a virtual register that this opcode defines."""

    instruction: Path
    opcode: str
    namespace: str


@attrs.frozen(slots=False, repr=False)
class OpcodeIn:
    """The instruction is found as for `OpcodeIs`, or is the root, and has one of these opcodes."""

    instruction: Path
    opcodes: tuple[Instruction, ...]


@attrs.frozen(slots=False, repr=False)
class OpcodeFollows:
    """The instruction is found as for `OpcodeIs`, and has the opcode that an earlier one gives."""

    instruction: Path
    opcode: Chosen


@attrs.frozen(slots=False, repr=False)
class OperandCount:
    instruction: Path
    fewest: int
    most: int | None


@attrs.frozen(slots=False, repr=False)
class IntrinsicIs:
    operand: Operand
    intrinsic: str


@attrs.frozen(slots=False, repr=False)
class FlagsAre:
    instruction: Path
    set: tuple[str, ...]
    cleared: tuple[str, ...]


@attrs.frozen(slots=False, repr=False)
class TypeIs:
    """The operand is a register, and `type.accepts` its type."""

    operand: Operand
    type: LLT


@attrs.frozen(slots=False, repr=False)
class ShapeIs:
    """The operand is a register with a type, and that has one of these shapes."""

    operand: Operand
    shapes: int


@attrs.frozen(slots=False, repr=False)
class SameType:
    operand: Operand
    other: Operand


@attrs.frozen(slots=False, repr=False)
class IsConstant:
    """The operand is an integer constant or a splat of one, perhaps behind copies and casts."""

    operand: Operand


@attrs.frozen(slots=False, repr=False)
class AreConstants:
    """The operand passes `IsConstant`, or is a fixed vector whose every lane does."""

    operand: Operand


@attrs.frozen(slots=False, repr=False)
class IsFloatConstant:
    """The operand is found as for `FloatIs`, and holds any number, or if `is_nan` any NaN."""

    operand: Operand
    is_nan: bool = False


@attrs.frozen(slots=False, repr=False)
class TypeExists:
    """The operator gives a type. If it changes a vector's lanes, the result has as many."""

    type: ComputedType


@attrs.frozen(slots=False, repr=False)
class ConstantIs:
    """The operand is a constant of at most 64 bits, and `value` is those, signed or unsigned.

    So two of these on one operand do not exclude each other: 1 and -1 are both the s1 `true`.
    """

    operand: Operand
    value: int


@attrs.frozen(slots=False, repr=False)
class ImmediateIs:
    """An immediate, or the bits of the constant on a `G_CONSTANT` or `G_FCONSTANT`, equal `value`:
    read as signed if it is negative, and as unsigned if not."""

    operand: Operand
    value: int


@attrs.frozen(slots=False, repr=False)
class FloatIs:
    """A `G_FCONSTANT`, a splat of one, or its immediate has the bits of `value` in its own type."""

    operand: Operand
    value: FloatLiteral


@attrs.frozen(slots=False, repr=False)
class PredicateIs:
    operand: Operand
    predicate: ComparePredicate


@attrs.frozen(slots=False, repr=False)
class PredicateIn:
    operand: Operand
    predicates: tuple[ComparePredicate, ...]


@attrs.frozen(slots=False, repr=False)
class PredicateFollows:
    operand: Operand
    predicate: PredicateFrom


@attrs.frozen(slots=False, repr=False)
class SameOperand:
    """Registers are the same, ignoring copies; other operands are identical."""

    operand: Operand | Pack
    other: Operand | Pack


@attrs.frozen(slots=False, repr=False, cache_hash=True)
class Condition:
    """A condition of `BUILTINS`."""

    name: str
    registers: tuple[Operand, ...]
    """The arguments that are registers. Operand 0 of an instruction stands for the instruction."""
    constants: tuple[Constant, ...]
    """The arguments that are constants. They follow all the others."""
    width: tuple[Operand, ...]
    """The constants are computed at the width of the widest of these, or else at 64 bits.

    An immediate has 64 bits, and a vector those of one lane.
    """
    types: tuple[Type, ...] = ()
    """The arguments that are types. They follow the registers."""
    subject: Instruction | Chosen | ComparePredicate | PredicateFrom | None = None
    """The first argument, if it is an opcode or a predicate."""

    @property
    def row(self) -> Builtin:
        return BUILTINS[self.name]


@attrs.frozen(slots=False, repr=False)
class Either:
    """All the checks of some case hold, or if it is `negated`, of no case.

    Each case is evaluated in order, and what it establishes holds only within it.
    """

    cases: "tuple[tuple[Check, ...], ...]"
    negated: bool = False


@attrs.frozen(slots=False, repr=False)
class InElements:
    """The checks hold for every element of some packs of one length, or if `some`, for one.

    In the checks, the `first` operand of each pack stands for its element, in paths too.
    """

    packs: tuple[Pack, ...]
    checks: "tuple[Check, ...]"
    some: bool = False


@attrs.frozen(slots=False, repr=False)
class InLanes:
    """The checks hold in every lane of some constants or masks, or if `some`, in one.

    In the checks, the value of each of these operands is that of its lane. The check fails if two
    of them have different numbers of lanes. A scalar or a scalable splat has one lane.
    """

    operands: tuple[Operand, ...]
    checks: "tuple[Check, ...]"
    some: bool = False


FindsOpcode: TypeAlias = OpcodeIs | OpcodeIn | OpcodeFollows
"""The checks that find an instruction. All those on one path can share the lookup."""
FindsConstant: TypeAlias = IsConstant | AreConstants | IsFloatConstant | FloatIs
"""The checks that pass only if they find a constant."""

Check: TypeAlias = (
    OpcodeIs
    | OpcodeIn
    | OpcodeFollows
    | OperandCount
    | IntrinsicIs
    | FlagsAre
    | TypeIs
    | ShapeIs
    | SameType
    | IsConstant
    | ConstantIs
    | ImmediateIs
    | FloatIs
    | PredicateIs
    | PredicateIn
    | PredicateFollows
    | AreConstants
    | IsFloatConstant
    | TypeExists
    | SameOperand
    | Condition
    | Either
    | InElements
    | InLanes
)


@attrs.frozen(slots=False, repr=False)
class UserPredicate:
    code: Code


@attrs.frozen(slots=False, repr=False)
class CanReplace:
    """Both are virtual registers of one type, and their classes or banks agree.

    A pack stands for each of its elements, and two packs for each pair.
    """

    old: Operand | Pack
    new: Operand | Pack | Element


@attrs.frozen(slots=False, repr=False)
class Folds:
    """The constants that a folded instruction gives can be computed exactly, and the instruction
    would give neither poison nor undefined behaviour."""

    build: Build
    results: tuple[Type, ...]
    """The type of each of its `defs`."""


@attrs.frozen(slots=False, repr=False)
class SafeToFold:
    """The instruction could be moved to the root."""

    instruction: Path


@attrs.frozen(slots=False, repr=False)
class SameBlock:
    """The instruction is in the root's block, and so runs exactly as often."""

    instruction: Path


@attrs.frozen(slots=False, repr=False)
class Available:
    """The registers among these operands are defined on every path to the root."""

    operand: Operand | Pack


@attrs.frozen(slots=False, repr=False)
class SimpleAccess:
    """No memory operand of the instruction is volatile or atomic."""

    instruction: Path


@attrs.frozen(slots=False, repr=False)
class SuitsMemory:
    """The memory operands of the matched instructions are valid on a new one, in their number,
    their kind and their size."""

    opcode: str
    types: tuple[Type, ...]
    """The type of each type index. For a copy or fill of a block, those of its pointers alone."""
    memory: tuple[Path, ...]
    is_block: bool
    access: Access | None = None


@attrs.frozen(slots=False, repr=False)
class OffsetFits:
    """The offsets of such a pointer are as wide as the pointer itself, or as the other type."""

    pointer: Type
    offset: Type


@attrs.frozen(slots=False, repr=False)
class HoldsFloats:
    """A float has the width of this type's lanes. The machine verifier does not require that."""

    type: Type


@attrs.frozen(slots=False, repr=False)
class Legal:
    """The function is not legalized yet, or a generic opcode is legal with these types."""

    opcode: str
    types: tuple[Type, ...]
    memory: tuple[Path, ...]
    choice: Chosen | Resized | None = None
    """As in the `Build` that this is for. A `COPY` is always legal."""
    access: Access | None = None


Guard: TypeAlias = (
    UserPredicate
    | CanReplace
    | Folds
    | SafeToFold
    | SameBlock
    | Available
    | SimpleAccess
    | SuitsMemory
    | OffsetFits
    | HoldsFloats
    | Legal
)


def subject(check: Check) -> object:
    """Returns what a check tests. Two different checks with the same subject never both hold."""
    match check:
        case OpcodeIs():
            return check.instruction
        case IntrinsicIs(operand) | PredicateIs(operand):
            return type(check), operand
        case TypeIs(operand, llt) if not llt.needs_kind:
            return TypeIs, operand, llt.kind  # An `s32` passes the checks for both `i32` and `f32`.
    return check
