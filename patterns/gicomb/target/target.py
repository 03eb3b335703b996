"""The target that a file describes. Each part is read when a rule first names it."""

from typing import NamedTuple

from gicomb.tablegen.records import Records
from gicomb.tablegen.values import Record
from gicomb.target.fields import field, is_set
from gicomb.target.instructions import Instruction, read_instruction
from gicomb.target.intrinsics import read_intrinsic


class Predicate(NamedTuple):
    """A condition on the subtarget, in C++."""

    record: Record
    condition: str
    per_function: bool


class Target:
    def __init__(self, records: Records) -> None:
        self.records = records
        self._instructions: dict[Record, Instruction | None] = {}

    def instruction(self, record: Record) -> Instruction | None:
        """The instruction or intrinsic that a record defines, or None if it is neither."""
        if record not in self._instructions:
            self._instructions[record] = (
                read_instruction(record)
                if record.is_a("Instruction")
                else read_intrinsic(record)
                if record.is_a("Intrinsic")
                else None
            )
        return self._instructions[record]

    def subtarget_class(self) -> str | None:
        """The C++ class of the subtarget, or None if the file has no `Target` record."""
        targets = self.records.derived_from("Target") if self.records.has_class("Target") else ()
        return f"{targets[0].name}Subtarget" if targets else None


def read_predicate(record: Record) -> Predicate:
    condition = field(record, "CondString", str)
    return Predicate(record, condition, is_set(record, "RecomputePerFunction"))
