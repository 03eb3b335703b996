"""Refuses what a newer LLVM has added to the rule language, since ignoring it could miscompile."""

import os
from functools import lru_cache

from gicomb import include_dir
from gicomb.source.diagnostics import Diagnostic, InputError
from gicomb.source.files import SourceFile, Span
from gicomb.tablegen.values import Record

PRELUDE_TD, EXTENSIONS_TD = "gicomb/Prelude.td", "gicomb/Extensions.td"

_FIELDS = {
    name: frozenset(fields.split())
    for name, fields in {
        "GICombine": "Rules",
        "GICombineGroup": "Rules",
        "GICombiner": "Rules Classname CombineAllMethodName",
        "GICombineRule": "Rules Defs Match Apply Action0 Action1 Predicates MaxPermutations",
        "GICombinePatFrag": "InOperands OutOperands Alternatives",
        "GIDefKind": "",
        "GIDefMatchData": "Type",
        "GIBuiltinInst": "",
        "GISpecialType": "",
        "GITypeOf": "OpName",
        "GIVariadic": "MinArgs MaxArgs",
        "MIFlagEnum": "EnumName",
    }.items()
}
"""The fields that each of LLVM's rule classes has in some supported release, inherited or not."""
RULE_FIELDS = _FIELDS["GICombineRule"]

_HELP = "it may come from a newer LLVM than this version of gicomb supports"


def require_known_fields(record: Record) -> None:
    """Raises `InputError` if one of LLVM's rule classes gives a record a field that is not known.

    A class that LLVM's own Combine.td adds is one of those. A user's class may have any field.
    """
    found: dict[Span, Diagnostic] = {}
    for name in record.classes:
        if not (fields := record.class_fields(name)):
            continue
        known = _FIELDS[name] if name in _FIELDS else _fields_of(*record.classes)
        for field in () if fields <= known else sorted(fields - known):
            span = record.declaration_span(name, field)
            if span not in found and (name in _FIELDS or is_in_llvms_file(span)):
                found[span] = _unknown(f"the field '{field}' of the class '{name}'", span)
    if found:
        raise InputError(*found.values())


@lru_cache(256)
def _fields_of(*classes: str) -> frozenset[str]:
    return frozenset().union(*(_FIELDS.get(each, ()) for each in classes))


def unknown_record(what: str, record: Record, span: Span) -> Diagnostic:
    """`what` is the part that the record plays where it is used, such as "builtin"."""
    name = [*record.classes][-1] if record.anonymous and record.classes else record.name
    return _unknown(f"the {what} '{name}'", span)


def _unknown(what: str, span: Span) -> Diagnostic:
    return Diagnostic("unknown-construct", f"gicomb does not know {what}", span, help=_HELP)


def is_named(file: SourceFile, *names: str) -> bool:
    """Whether a file's path ends in one of some names, which are spelt as in an `include`."""
    return file.path.replace("\\", "/").endswith(names)


def is_in_llvms_file(span: Span) -> bool:
    return is_named(span.file, "GlobalISel/Combine.td")


def is_in_gicombs_file(span: Span) -> bool:
    folder = os.path.join(os.path.realpath(include_dir()), "")
    return os.path.realpath(span.file.path).startswith(folder)
