"""Reads the records that stand in an operand: its type, its value, or an instruction's flags."""

import re
from typing import TypeGuard

from gicomb.rules import operands
from gicomb.rules.language import unknown_record
from gicomb.rules.patterns import MIFlagsInfo, Reference
from gicomb.rules.reporter import Reporter
from gicomb.source.files import Span
from gicomb.tablegen.values import INVALID, UNSET, Dag, DagArg, Record, Value, text_span
from gicomb.target.fields import field, is_def
from gicomb.target.flags import FLOAT_PREDICATES, INT_PREDICATES, flag_name
from gicomb.target.llt import LLT, POINTER, SCALAR, VECTORS
from gicomb.target.target import Target

_TYPE_CLASSES = {"GIScalar": SCALAR, "GIVector": VECTORS, "GIPointer": POINTER}
_FLOAT = (
    r"-?(?:inf|\d{1,400}(?:\.\d{0,1100})?(?:e[-+]?\d{1,4})?|0x[\da-f]+(?:\.[\da-f]*)?p[-+]?\d{1,5})"
)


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
        return operands.TypeClass(span, _TYPE_CLASSES[record.name], record.name)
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
    if record.is_a("GIFloat"):
        text = field(record, "Text", str)
        if re.fullmatch(_FLOAT, text, re.ASCII | re.IGNORECASE):
            return operands.FloatLiteral(text.lower())
        examples = "write it like 1.5, -0.0, 1e-3, 0x1.8p1 or inf"
        reporter.error("bad-operand", f"'{text}' is not a number", span, help=examples)
        return None
    is_float = record.is_a("GIFloatPred")
    if not is_float and not record.is_a("GIIntPred"):
        return operands.AnyConstant()
    name, known = field(record, "Name", str), FLOAT_PREDICATES if is_float else INT_PREDICATES
    if name in known:
        return operands.ComparePredicate(is_float, name)
    place = text_span(name, 0, len(name))
    message = f"'{name}' is not {'a floating-point' if is_float else 'an integer'} predicate"
    place = place if place and span.contains(place) else span
    reporter.error("bad-operand", message, place, help=f"they are {', '.join(known)}")
    return None


def read_flags(dag: Dag, reporter: Reporter) -> MIFlagsInfo:
    flags = MIFlagsInfo(dag.span)

    def read_flag(arg: DagArg, into: dict[str, Span]) -> None:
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
        else:
            read_flag(arg, flags.set)
    return flags
