"""Reads the records that stand in an operand: its type, its value, or an instruction's flags."""

import re
from typing import TypeGuard

from gicomb.rules import operands
from gicomb.rules.language import require_known_fields, unknown_record
from gicomb.rules.patterns import MIFlagsInfo, Reference
from gicomb.rules.reporter import Reporter
from gicomb.source.files import Span
from gicomb.tablegen.values import INVALID, UNSET, Dag, DagArg, Record, Value, text_span
from gicomb.target.fields import field, is_def
from gicomb.target.flags import FLOAT_PREDICATES, INT_PREDICATES, flag_name
from gicomb.target.llt import LLT, NUMBERS, POINTER, POINTERS, SCALAR, VECTORS
from gicomb.target.target import Target

_TYPE_CLASSES = {
    "GIScalar": SCALAR,
    "GIVector": VECTORS,
    "GIPointer": POINTER,
    "GIPointers": POINTERS,
    "GINumbers": NUMBERS,
    "GIScalable": VECTORS,
}
_CLASSES_OF_CONSTANTS: dict[str, operands.OperandValue] = {
    **{lanes.name: operands.AnyConstant(lanes) for lanes in operands.Lanes},
    "GIFloatConstant": operands.AnyFloat(is_nan=False),
    "GINaN": operands.AnyFloat(is_nan=True),
}
_FORMS = {
    *("GIAnyOf", "GIAllOf", "GISame", "GIAny", "GIEach", "GILet", "GIFold", "GIIf", "GIElement"),
    *("GIInverse", "GISwapped", "GIShared", "GIAccess", "not", "MIFlags"),
}
_FLOAT = (
    r"-?(?:inf|\d{1,400}(?:\.\d{0,1100})?(?:e[-+]?\d{1,4})?|0x[\da-f]+(?:\.[\da-f]*)?p[-+]?\d{1,5})"
)


def form_of(operator: object) -> str | None:
    """Gives the form that a dag's operator is, such as `GIAnyOf`, `not` or `MIFlags`."""
    if not isinstance(operator, Record) or (name := operator.name) not in _FORMS:
        return None
    return name if name in ("not", "MIFlags") or operator.is_a("GIForm") else None


def is_type(value: Value) -> TypeGuard[Record]:
    return isinstance(value, Record) and (value.is_a("ValueType") or value.is_a("GISpecialType"))


def read_type(
    record: Record, span: Span, target: Target, reporter: Reporter
) -> operands.PatternType | None:
    if record.is_a("ValueType"):
        if llt := target.type(record):
            return operands.ValueType(span, llt, str(llt) if record.anonymous else record.name)
        message = f"'{record.name}' is not the type of a register: it has no size in MIR"
        reporter.error("bad-type", message, span, help="leave the type out to match any")
    elif record.is_a("GITypeOf"):
        return read_type_of(record, span, reporter)
    elif record.is_a("GIVariadic"):
        fewest, most = field(record, "MinArgs", int), field(record, "MaxArgs", int)
        if not 0 < fewest < 1 << 24 or most >= 1 << 24:
            message = f"a pack holds from 1 to {(1 << 24) - 1} operands"
            reporter.error("bad-variadic", message, span)
        elif most and most <= fewest:
            message = f"the upper bound of a pack must be above its lower bound, {fewest}"
            reporter.error("bad-variadic", message, span, help="0 means no upper bound")
        else:
            return operands.Variadic(span, fewest, most or None)
    elif record.is_a("GIPointerType"):
        space, bits = field(record, "AddrSpace", int), field(record, "Size", int)
        if 0 <= space < 1 << 24 and 0 < bits < 1 << 16:
            return operands.ValueType(
                span, LLT(bits, address_space=space), f"GIPointerType<{space}, {bits}>"
            )
        reporter.error("bad-type", f"no pointer has address space {space} and {bits} bits", span)
    elif record.name in _TYPE_CLASSES:
        name = record.name
        return operands.TypeClass(span, _TYPE_CLASSES[name], name, name == "GIScalable")
    elif record.is_a("GISpecialType"):
        reporter.add(unknown_record("type", record, span))
    else:
        reporter.error("bad-type", f"'{record.name}' is not a type", span)
    return None


def read_type_of(record: Record, span: Span, reporter: Reporter) -> operands.TypeOf | None:
    name = field(record, "OpName", str)
    if name.startswith("$") and name[1:]:
        # Equal instances are one record, so the record's own spans may be another rule's.
        start = span.start + span.text.find(f'"{name}"') + 1
        written = start > span.start
        return operands.TypeOf(
            span, name[1:], Span(span.file, start, start + len(name)) if written else span
        )
    message = "GITypeOf takes the name of an operand, with its '$'"
    reporter.error("bad-type", message, span, help=f'write GITypeOf<"${name.lstrip("$") or "x"}">')
    return None


def read_value(record: Record, span: Span, reporter: Reporter) -> operands.OperandValue | None:
    if record.name in _CLASSES_OF_CONSTANTS:
        return _CLASSES_OF_CONSTANTS[record.name]
    if record.is_a("GIFloat"):
        text = field(record, "Text", str)
        if re.fullmatch(_FLOAT, text, re.ASCII | re.IGNORECASE):
            return operands.FloatLiteral(text.lower())
        examples = "write it like 1.5, -0.0, 1e-3, 0x1.8p1 or inf"
        reporter.error("bad-operand", f"'{text}' is not a number", span, help=examples)
        return None
    is_float = record.is_a("GIFloatPred")
    if not is_float and not record.is_a("GIIntPred"):
        reporter.add(unknown_record("operand", record, span))
        return None
    text, known = field(record, "Name", str), FLOAT_PREDICATES if is_float else INT_PREDICATES
    start, names = 0, text.split("|")
    for name in names:
        if name not in known:
            place = text_span(text, start, start + len(name))
            message = (
                f"'{name}' is not {'a floating-point' if is_float else 'an integer'} predicate"
            )
            place = place if place and span.contains(place) else span
            reporter.error("bad-operand", message, place, help=f"they are {', '.join(known)}")
            return None
        start += len(name) + 1
    members = tuple(operands.ComparePredicate(is_float, name) for name in known if name in names)
    return operands.PredicateSet(members) if len(members) > 1 else members[0]


def read_flags(dag: Dag, in_apply: bool, reporter: Reporter) -> MIFlagsInfo:
    flags = MIFlagsInfo(dag.span)

    def read_flag(arg: DagArg, into: dict[str, Span]) -> None:
        if isinstance(arg.value, Record):
            require_known_fields(arg.value)
        if isinstance(arg.value, Record) and arg.value.is_a("MIFlagEnum"):
            into[flag_name(field(arg.value, "EnumName", str))] = arg.span
        elif arg.value is INVALID:
            reporter.failed = True
        else:
            help = "flags are records of the class MIFlagEnum, such as NoSWrap and FmNsz"
            reporter.error("bad-flags", "this is not an instruction flag", arg.span, help=help)

    for arg in dag.args:
        if arg.value is UNSET and arg.name:
            flags.copied.append(Reference(arg.name, arg.name_span or arg.span))
        elif isinstance(arg.value, Dag) and is_def(arg.value.operator, "not"):
            for negated in arg.value.args:
                read_flag(negated, flags.cleared)
        elif isinstance(arg.value, Dag) and form_of(arg.value.operator) == "GIShared":
            named = [(a.name, a) for a in arg.value.args if a.value is UNSET and a.name]
            if len(named) < max(2, len(arg.value.args)):
                message = "GIShared takes the names of two or more matched instructions"
                reporter.error("bad-flags", message, arg.span)
            flags.shared.append([Reference(name, a.name_span or a.span) for name, a in named])
        else:
            read_flag(arg, flags.set)
    for name, span in (
        () if in_apply else (*flags.copied, *(e for g in flags.shared for e in g[:1]))
    ):
        reporter.error("bad-flags", f"only an apply can copy the flags of '${name}'", span)
    return flags
