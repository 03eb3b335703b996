"""The target that a file describes. Each part is read when a rule first names it."""

from typing import NamedTuple

from gicomb.tablegen.records import Records
from gicomb.tablegen.values import Record
from gicomb.target.fields import field, is_set
from gicomb.target.instructions import Instruction, read_instruction
from gicomb.target.intrinsics import read_intrinsic
from gicomb.target.llt import LLT, read_llt


class Predicate(NamedTuple):
    """A condition on the subtarget, in C++."""

    record: Record
    condition: str
    per_function: bool


class Target:
    def __init__(self, records: Records, extended_llt: bool = False) -> None:
        self.records = records
        self.extended_llt = extended_llt
        """Whether types have kinds, as they may from LLVM 23 on."""
        self._instructions: dict[Record, Instruction | None] = {}

    def instruction(self, record: Record) -> Instruction | None:
        """The instruction or intrinsic that a record defines, or None if it is neither."""
        if record not in self._instructions:
            self._instructions[record] = (
                read_instruction(record)
                if record.is_a("Instruction")
                else self._intrinsic(record)
                if record.is_a("Intrinsic")
                else None
            )
        return self._instructions[record]

    def _intrinsic(self, record: Record) -> Instruction:
        intrinsic = read_intrinsic(record)
        if not self.extended_llt:
            intrinsic.defs, intrinsic.uses = (
                tuple(slot._replace(type=slot.type and slot.type.plain) for slot in slots)
                for slots in (intrinsic.defs, intrinsic.uses)
            )
        return intrinsic

    def type(self, value_type: Record) -> LLT | None:
        """The type that a `ValueType` record gives a register, or None if it has no size."""
        llt = read_llt(value_type)
        return llt.plain if llt and not self.extended_llt else llt

    def subtarget_class(self) -> str | None:
        """The C++ class of the subtarget, or None if the file has no `Target` record."""
        targets = self.records.derived_from("Target") if self.records.has_class("Target") else ()
        return f"{targets[0].name}Subtarget" if targets else None


def read_predicate(record: Record) -> Predicate:
    condition = field(record, "CondString", str)
    return Predicate(record, condition, is_set(record, "RecomputePerFunction"))
