"""Reads a record's fields as the Python types that they must have."""

from typing import TypeVar

from gicomb.source.diagnostics import Diagnostic, InputError
from gicomb.tablegen.values import INVALID, UNSET, Record, Value

T = TypeVar("T")

_NOUNS = {"int": "an integer", "str": "a string", "Record": "a record"}


def field(record: Record, name: str, kind: type[T]) -> T:
    """A field that must be set. The `InputError` is empty if the fault is already reported."""
    if not record.has(name):
        message = f"'{record.name}' has no field '{name}'"
        raise InputError(Diagnostic("bad-record", message, record.span))
    value = record.get(name)
    if isinstance(value, kind):
        return value
    if value is INVALID:
        raise InputError
    noun = _NOUNS.get(kind.__name__, f"a {kind.__name__.lower()}")
    message = f"the field '{name}' of '{record.name}' must be {noun}"
    raise InputError(Diagnostic("bad-record", message, record.field_span(name)))


def is_set(record: Record, name: str) -> bool:
    """Whether a bit field is 1. One that is missing, as in an older LLVM, or `?` is not."""
    return record.has(name) and record.get(name) is not UNSET and field(record, name, int) != 0


def is_def(value: Value, name: str) -> bool:
    """Whether `value` is the `def` of that name."""
    return isinstance(value, Record) and value.name == name
