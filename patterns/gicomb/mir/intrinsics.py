"""Finds the record and the signature of an intrinsic that MIR calls by name."""

import re
from functools import cached_property

from gicomb.mir.operands import Intrinsic
from gicomb.tablegen.values import Record
from gicomb.target.instructions import Instruction
from gicomb.target.target import Target

_PREFIX = "llvm."
_MANGLED_TYPE = re.compile(r"(?:(?:nx)?v\d+)?(?:[ifp]|bf|ppcf)\d+")


class Intrinsics:
    def __init__(self, target: Target) -> None:
        self._target = target

    def resolve(self, intrinsic: Intrinsic) -> Instruction | None:
        """Finds the intrinsic with the longest name that fits. A suffix needs an overloaded one."""
        parts = intrinsic.name.split(".")
        names = [".".join(parts[:length]) for length in range(len(parts), 1, -1)]
        record = self._by_spelling(names) or next(filter(None, map(self._by_name.get, names)), None)
        found = record and self._target.instruction(record)
        if not found:
            return None
        overloaded = any(slot.type_index is not None for slot in found.defs + found.uses)
        return found if overloaded or llvm_name(found.record) == intrinsic.name else None

    def _by_spelling(self, names: list[str]) -> Record | None:
        """Looks for a record that is named after the intrinsic, which evaluates no other."""
        for name in names:
            spelling = "int_" + name.removeprefix(_PREFIX).replace(".", "_")
            record = self._target.records.lookup(spelling)
            if record and record.is_a("Intrinsic") and llvm_name(record) == name:
                return record
            if not _MANGLED_TYPE.fullmatch(name.rpartition(".")[2]):
                break
        return None

    @cached_property
    def _by_name(self) -> dict[str, Record]:
        """A record may give its own name, so no name can be ruled out without seeing them all."""
        records = self._target.records
        found = records.derived_from("Intrinsic") if records.has_class("Intrinsic") else []
        return {llvm_name(record): record for record in found}


def llvm_name(record: Record) -> str:
    """Gives an intrinsic's name in IR, such as `llvm.ctpop` for `int_ctpop`."""
    given = record.get("LLVMName") if record.has("LLVMName") else None
    if given and isinstance(given, str):
        return given
    return _PREFIX + record.name.removeprefix("int_").replace("_", ".")
