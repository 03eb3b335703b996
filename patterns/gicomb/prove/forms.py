"""Looks inside checks, expressions and types, however deeply they nest."""

from typing import Any, NamedTuple, TypeVar

from gicomb.matcher.reads import ATOMS, fields_of, parts_of
from gicomb.target.instructions import Instruction

T = TypeVar("T")


class Opcode(NamedTuple):
    """What a claim keeps of an `Instruction` that a check names."""

    name: str
    opcode: str

    def __str__(self) -> str:
        return self.name


def all_in(form: object, kind: type[T]) -> list[T]:
    return [part for part in parts_of(form) if isinstance(part, kind)]


def without_records(form: Any) -> Any:
    """Copies a form with an `Opcode` for each `Instruction`, so that it can be pickled."""
    if isinstance(form, Instruction):
        return Opcode(form.name, form.opcode)
    if isinstance(form, ATOMS):
        return form
    fields = [without_records(value) for _, value in fields_of(form)]
    return tuple(fields) if type(form) is tuple else type(form)(*fields)
