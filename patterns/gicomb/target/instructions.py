"""Instructions and intrinsics: what each operand holds, and which operands share a type."""

from collections.abc import Collection, Sequence
from enum import Enum
from typing import NamedTuple

import attrs

from gicomb.tablegen.values import Dag, DagArg, Record
from gicomb.target.fields import field, is_def, is_set
from gicomb.target.flags import VALUE_FLAGS
from gicomb.target.llt import ANY_SHAPE, LLT, POINTER
from gicomb.target.opcodes import opcodes_with, row_of
from gicomb.target.rows import Port, Role, Row, Trait


class SlotKind(Enum):
    """What an operand holds. Each value is how messages name it."""

    REGISTER = "a register"
    IMMEDIATE = "an immediate"
    INT_CONSTANT = "an integer constant"
    """An immediate as wide as the instruction's result, as on `G_CONSTANT`."""
    FLOAT_CONSTANT = "a floating-point constant"
    INT_PREDICATE = "an integer predicate"
    FLOAT_PREDICATE = "a floating-point predicate"
    OTHER = "a block, symbol, mask or the like"
    ANY = "any operand"


REGISTER_KINDS = (SlotKind.REGISTER, SlotKind.ANY)
"""The kinds of slot that may hold a register."""


class Slot(NamedTuple):
    """One operand of an instruction's signature."""

    name: str
    kind: SlotKind
    type_index: int | None = None
    """Operands of one instruction with the same index have the same type."""
    type: LLT | None = None
    shapes: int = ANY_SHAPE


@attrs.define(eq=False, repr=False, slots=False)
class Instruction:
    """An opcode, or an intrinsic together with the opcode that carries it."""

    record: Record
    name: str
    opcode: str
    """The name of the opcode: `name`, unless this is an intrinsic."""
    namespace: str
    defs: tuple[Slot, ...]
    uses: tuple[Slot, ...]
    extra: Slot | None = None
    """What each further operand of a variadic instruction holds."""
    variadic_defs: bool = False
    """Whether the further operands are defs. Otherwise they follow the uses."""
    intrinsic: str | None = None
    """The enumerator in `Intrinsic::`. Its operand stands between the defs and the uses."""
    commutable: bool = False
    """Whether exchanging the first two uses, and changing nothing else, keeps the result."""
    marked_commutable: bool = False
    """Whether its record says that it commutes, which may take more than such an exchange."""
    accesses_memory: bool = False
    convergent: bool = False
    checked: bool = True
    """Whether LLVM holds MIR to this signature. It does not for a target's own opcodes, whose
    type indices are therefore hints."""
    row: Row = row_of("")  # noqa: RUF009 (never changed)
    """The opcode's row in the table. That of an intrinsic or a target's opcode says nothing."""

    def __repr__(self) -> str:
        return self.name

    @property
    def arity(self) -> int:
        """The operands that a pattern must give; for a variadic instruction, the fewest."""
        return len(self.defs) + len(self.uses)

    @property
    def fewest(self) -> int:
        """The fewest operands that a valid instruction has."""
        return self.arity + self.row.fewest - 1

    @property
    def has_legality(self) -> bool:
        """The legalizer has no rules for copies, hints, intrinsics and a target's own opcodes."""
        return self.checked and self.name.startswith("G_") and Trait.HINT not in self.row.traits

    @property
    def value_flags(self) -> Collection[str]:
        """The flags that may bear on its result. With no row in the table, that is all of them."""
        return VALUE_FLAGS if self.row is row_of("") else self.row.flags

    def repeats(self, operands: int) -> int | None:
        """How often the repeating operand occurs among that many, if there is one."""
        return operands - self.arity + 1 if self.extra else None

    def def_count(self, operands: int) -> int:
        return operands - len(self.uses) if self.variadic_defs else len(self.defs)

    def slots(self, operands: int) -> tuple[Slot, ...]:
        """Gives the slot of each operand, for a pattern with that many operands."""
        more = (self.extra,) * (operands - self.arity) if self.extra else ()
        return self.defs + more + self.uses if self.variadic_defs else self.defs + self.uses + more

    def signature(self) -> str:
        """Writes the signature as a pattern: `(G_ADD $dst, $src1, $src2)`."""
        names = [f"${slot.name}" for slot in self.defs + self.uses]
        if self.extra:
            names.insert(len(self.defs) if self.variadic_defs else len(names), "...")
        return f"({self.name} {', '.join(names)})" if names else f"({self.name})"


_SLOT_KINDS = {
    Role.IMMEDIATE: SlotKind.IMMEDIATE,
    Role.BITS: SlotKind.IMMEDIATE,
    Role.INT_CONSTANT: SlotKind.INT_CONSTANT,
    Role.FLOAT_CONSTANT: SlotKind.FLOAT_CONSTANT,
    Role.INT_PREDICATE: SlotKind.INT_PREDICATE,
    Role.FLOAT_PREDICATE: SlotKind.FLOAT_PREDICATE,
    Role.OTHER: SlotKind.OTHER,
}

CONSTANT_OPCODES = opcodes_with(Trait.CONSTANT)
SPLAT_OPCODES = ("G_BUILD_VECTOR", "G_SPLAT_VECTOR")
"""The opcodes that fill a vector with one value: first a fixed vector, then a scalable one."""


def read_instruction(record: Record) -> Instruction:
    name, namespace = record.name, field(record, "Namespace", str)
    checked = namespace == "TargetOpcode"
    outs, ins = (field(record, side, Dag).args for side in ("OutOperandList", "InOperandList"))
    variadic_defs, variadic_uses = (
        any(is_def(arg.value, "variable_ops") for arg in side) for side in (outs, ins)
    )

    row = row_of(name if checked else "")

    def slots(args: Sequence[DagArg], are_defs: bool) -> tuple[Slot, ...]:
        fixed = (arg for arg in args if not is_def(arg.value, "variable_ops"))
        ports = (port for port in row.ports if port.is_result == are_defs)
        unknown = Port(Role.UNKNOWN, None, are_defs)
        return tuple(_read_slot(arg, next(ports, unknown), checked) for arg in fixed)

    defs, uses = slots(outs, True), slots(ins, False)
    extra = None
    if variadic_defs or variadic_uses:
        # A generic opcode repeats its last operand: G_BUILD_VECTOR a lane, G_UNMERGE_VALUES a part.
        last = (defs if variadic_defs else uses)[-1:]
        repeats = checked and last and last[0].type_index is not None
        extra = last[0] if repeats else Slot("more", SlotKind.ANY)
    # On a machine instruction, the flag only says that `commuteInstruction` may succeed. That may
    # exchange other operands, or change the opcode, a predicate or a modifier too.
    is_marked, is_generic = is_set(record, "isCommutable"), record.is_a("GenericInstruction")
    return Instruction(
        record,
        name,
        name,
        namespace,
        defs,
        uses,
        extra,
        variadic_defs,
        commutable=is_marked and is_generic and first_two_are_alike(uses),
        marked_commutable=is_marked,
        accesses_memory=is_set(record, "mayLoad") or is_set(record, "mayStore"),
        convergent=is_set(record, "isConvergent"),
        checked=checked,
        row=row,
    )


def first_two_are_alike(uses: Sequence[Slot]) -> bool:
    """Whether the first two uses can hold the same values, as a predicate and a register cannot."""
    if len(uses) < 2:
        return False
    first, second = uses[:2]
    if first.type_index is not None:
        return (first.kind, first.type_index) == (second.kind, second.type_index)
    return first._replace(name="") == second._replace(name="")


def _read_slot(arg: DagArg, port: Port, checked: bool) -> Slot:
    """The record has the last word. The table fills in the operands that it calls `unknown`."""
    name, operand = arg.name or "operand", arg.value
    kind = ""
    if isinstance(operand, Record) and operand.has("OperandType"):
        kind = field(operand, "OperandType", str)
    index = kind.removeprefix("OPERAND_GENERIC_")
    if index.isdecimal():
        is_register = checked or port.is_result
        return Slot(name, SlotKind.REGISTER if is_register else SlotKind.ANY, int(index))
    if port.is_result or port.type_index is not None:
        return Slot(name, SlotKind.REGISTER, port.type_index)
    if port.role is Role.POINTER:
        return Slot(name, SlotKind.REGISTER, shapes=POINTER)
    if checked and "_IMM" in kind:
        return Slot(name, SlotKind.IMMEDIATE)
    has_type_of_result = port.role in (Role.INT_CONSTANT, Role.FLOAT_CONSTANT)
    return Slot(name, _SLOT_KINDS.get(port.role, SlotKind.ANY), 0 if has_type_of_result else None)
