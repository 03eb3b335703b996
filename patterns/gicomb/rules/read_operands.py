"""Reads the operands of patterns, with their expressions and the names that `GILet` gives those."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gicomb.rules.builtin_rows import Reads, Takes
from gicomb.rules.builtins import CONSTANT_OPERATORS, TYPE_OPERATORS
from gicomb.rules.language import require_known_fields
from gicomb.rules.operands import (
    Conditional,
    DerivedPredicate,
    Expression,
    InstructionOperand,
    OneElement,
    OperandValue,
    PatternType,
    TypeExpression,
    TypeOf,
    ValueType,
)
from gicomb.rules.read_values import form_of, is_type, read_type, read_value
from gicomb.rules.signatures import check_builtin_argument, has_count
from gicomb.source.files import Span
from gicomb.tablegen.values import INVALID, UNSET, Bits, Dag, DagArg, Record
from gicomb.target.instructions import Instruction

if TYPE_CHECKING:
    from gicomb.rules.read_patterns import PatternReader

_COMPUTING_FORMS = ("GIIf", "GIElement", "GIInverse", "GISwapped")


def read_operand(reader: "PatternReader", arg: DagArg, depth: int) -> InstructionOperand | None:
    reader.spend(arg, depth)
    value, span, written_type, reporter = arg.value, arg.span, None, reader.reporter
    if value is UNSET and arg.name:
        if reader.lets and arg.name in reader.lets:
            return reader.lets[arg.name].use(arg.name_span or span, depth)
        return InstructionOperand(arg.name_span or span, arg.name, arg.name_span)
    if isinstance(value, Dag) and is_type(value.operator):
        written_type = _read_type(reader, value.operator, value.operator_span, depth)
        inner = value.args[0] if len(value.args) == 1 else None
        if inner is None or (inner.value is UNSET and inner.name not in reader.lets):
            help = f"write ({value.operator_span.text} 0) or {value.operator_span.text}:$name"
            reporter.error("bad-operand", "a type takes one value", span, help=help)
            return None
        if written_type is None:
            return None
        if inner.value is UNSET:
            named = read_operand(reader, inner, depth + 1)
            if named:
                named.type = written_type
            return named
        span, value = inner.span, inner.value
    operand = InstructionOperand(span, arg.name, arg.name_span, None, written_type)

    match value:
        case int():
            operand.value = value
        case Bits() if value.known:
            operand.value = int(value)
        case Dag():
            if not (isinstance(operator := value.operator, Record) and _computes(operator)):
                return reader.read_nested(value, operand, depth)
            operand.value = _read_computed(reader, operator.name, value.args, value.span, depth)
        case Record() if value.is_a("GIOperandValue"):
            operand.value = read_value(value, span, reporter)
        case Record() if _computes(value):
            operand.value = _read_computed(reader, value.name, (), span, depth)
        case Record() if not written_type:
            operand.type = _read_named_type(reader, value, arg, depth)
            operand.span = arg.name_span or span
            return operand if operand.type else None
        case _ if value is not INVALID:
            help = "an operand is '$name', 'type:$name', a literal or '(type literal)'"
            reporter.error("bad-operand", "this is not an operand", span, help=help)
    return None if operand.value is None else operand


def read_argument(
    reader: "PatternReader", arg: DagArg, takes: Takes | None, depth: int
) -> InstructionOperand | None:
    """Reads an operand of a builtin, which may also be an opcode or a type by itself."""
    if isinstance(record := arg.value, Record) and not arg.name:
        if takes is Takes.OPCODE and (opcodes := reader.sets.opcodes(record)):
            is_intrinsic = isinstance(opcodes, Instruction) and opcodes.intrinsic
            if not is_intrinsic:
                return InstructionOperand(arg.span, value=opcodes)
        elif takes in (Takes.TYPE, Takes.TYPES) and is_type(record):
            written = read_type(record, arg.span, reader.target, reader.reporter)
            if written is None or isinstance(written, ValueType):
                return InstructionOperand(arg.span, value=written) if written else None
            help = f"write just ${written.operand}" if isinstance(written, TypeOf) else None
            message = f"{written} cannot stand here: write a name or one type, such as i32"
            reader.reporter.error("operand-kind", message, arg.span, help=help)
            return None
    return read_operand(reader, arg, depth)


def read_arguments(
    reader: "PatternReader",
    user: str,
    args: Sequence[DagArg],
    signature: Sequence[Takes],
    span: Span,
    depth: int,
) -> tuple[InstructionOperand, ...] | None:
    """Reads the arguments of an operator or a form, and holds them against its signature."""
    if not has_count(user, len(args), len(signature), span, reader.reporter):
        return None
    read = []
    for arg, takes in zip(args, signature, strict=True):
        operand = read_argument(reader, arg, takes, depth + 1)
        if operand and check_builtin_argument(user, operand, takes, reader.reporter):
            read.append(operand)
    return tuple(read) if len(read) == len(args) else None


def _computes(record: Record) -> bool:
    if record.name in CONSTANT_OPERATORS:
        return record.is_a("GIConstantOperator")
    if record.name in TYPE_OPERATORS:
        return record.is_a("GITypeOperator")
    return record.name in _COMPUTING_FORMS and form_of(record) is not None


def _read_computed(
    reader: "PatternReader", name: str, args: Sequence[DagArg], span: Span, depth: int
) -> OperandValue | None:
    def read(*signature: Takes) -> tuple[InstructionOperand, ...] | None:
        return read_arguments(reader, name, args, signature, span, depth)

    if operator := CONSTANT_OPERATORS.get(name):
        given = read(*[operator.takes] * operator.arity)
        if given and operator.reads is Reads.NAMED_VALUE and given[0].name is None:
            reader.reporter.error("operand-kind", f"'{name}' takes a name here", given[0].span)
            return None
        return None if given is None else Expression(operator, given)
    if of_types := TYPE_OPERATORS.get(name):
        given = read(*(takes for _, takes in of_types.signature))
        return None if given is None else TypeExpression(of_types, given)
    if name == "GIElement":
        given = read(Takes.LIST, Takes.CONSTANT)
        return OneElement(given) if given else None
    if name == "GIIf":
        if not has_count(name, len(args), 3, span, reader.reporter):
            return None
        test = reader.read_choice_test(args[0], depth + 1)
        given = read_arguments(reader, name, args[1:], [Takes.CONSTANT] * 2, span, depth)
        return Conditional(test, given) if test and given else None
    given = read(Takes.PREDICATE)
    return _derived(reader, name, given[0]) if given else None


def _derived(reader: "PatternReader", form: str, of: InstructionOperand) -> OperandValue | None:
    inner = of.value if isinstance(of.value, DerivedPredicate) else DerivedPredicate((of,))
    if inner.args[0].name is None:
        message, help = f"'{form}' takes the name of a predicate", "write the other one itself"
        reader.reporter.error("operand-kind", message, of.span, help=help)
        return None
    if form == "GIInverse":
        return inner._replace(inverted=not inner.inverted)
    return inner._replace(swapped=not inner.swapped)


def _read_named_type(
    reader: "PatternReader", record: Record, arg: DagArg, depth: int
) -> PatternType | None:
    if record.is_a("Intrinsic"):
        called = reader.target.instruction(record)
        help = f"write {called.signature()}" if called else None
        message = "an intrinsic is the operator of its pattern, not an operand"
        reader.reporter.error("bad-operand", message, arg.span, help=help)
        return None
    written = _read_type(reader, record, arg.span, depth)
    if written and not arg.name:
        help = f"write {arg.span.text}:$name"
        reader.reporter.error("bad-operand", "this operand has no name", arg.span, help=help)
        return None
    return written


def _read_type(
    reader: "PatternReader", record: Record, span: Span, depth: int
) -> PatternType | None:
    """Reads a type that is written on an operand. A `GITypeOf` may name a `GILet`."""
    require_known_fields(record)
    written = read_type(record, span, reader.target, reader.reporter)
    if not isinstance(written, TypeOf) or written.operand not in reader.lets:
        return written
    named = reader.lets[written.operand].use(written.operand_span, depth)
    if named is None:
        return None
    if isinstance(named.value, ValueType):
        return ValueType(span, named.value.llt, named.value.name)
    if isinstance(named.value, OneElement):
        written.operand = named.value.args[0].name or ""
    elif named.name:
        written.operand = named.name
    elif check_builtin_argument("GITypeOf", named, Takes.TYPE, reader.reporter):
        written.computed = named
    else:
        return None
    return written
