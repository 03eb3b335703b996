"""Reads tests: `not`, `GIAnyOf`, `GIAllOf`, `GIEach` and `GIAny`, and what they hold."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gicomb.rules.builtin_rows import Asks, Takes
from gicomb.rules.builtins import BUILTINS
from gicomb.rules.operands import InstructionOperand
from gicomb.rules.patterns import (
    BuiltinPattern,
    Case,
    Connective,
    FlagsTest,
    Logic,
    OperandTest,
    Pattern,
    Reference,
    SameTest,
)
from gicomb.rules.read_lets import declare_lets, read_let
from gicomb.rules.read_operands import read_arguments, read_operand
from gicomb.rules.read_values import form_of, read_flags
from gicomb.source.files import Span
from gicomb.tablegen.values import INVALID, UNSET, Dag, DagArg, Record
from gicomb.target.fields import field

if TYPE_CHECKING:
    from gicomb.rules.read_patterns import PatternReader

_CONNECTIVES = {each.value: each for each in Connective}
TEST_FORMS = frozenset((*_CONNECTIVES, "GISame", "GILet", "MIFlags"))
_ON_CONSTANTS_AND_TYPES = (None, Asks.WIDTH, Asks.TYPES)


def read_test_form(
    reader: "PatternReader", dag: Dag, label: Reference | None, depth: int
) -> Pattern | None:
    """Reads one of `TEST_FORMS`."""
    form = form_of(dag.operator) or ""
    if form == "GILet":
        return read_let(reader, dag, label, depth)
    if form == "MIFlags":
        return _read_flags_test(reader, dag, label)
    if form == "GISame":
        given = read_arguments(reader, form, dag.args, [Takes.LIST] * 2, dag.span, depth)
        return SameTest(dag.span, label, [*given]) if given else None
    connective = _CONNECTIVES[form]
    takes_several = connective in (Connective.ANY_OF, Connective.ALL_OF)
    if not (dag.args and takes_several) and len(dag.args) != 1:
        message = f"'{form}' takes {'at least ' * takes_several}1 test, not {len(dag.args)}"
        help = "join them with GIAnyOf or GIAllOf" if dag.args else None
        reader.reporter.error("operand-count", message, dag.span, help=help)
        return None
    groups = [[arg] for arg in dag.args] if connective is Connective.ANY_OF else [dag.args]
    if connective is not Connective.ALL_OF and _has_let(reader, dag.args):
        return None
    cases = [_read_case(reader, group, depth + 1) for group in groups]
    if None in cases:
        return None
    return Logic(dag.span, label, [], connective, [case for case in cases if case])


def read_choice_test(reader: "PatternReader", arg: DagArg, depth: int) -> Logic | None:
    """Reads the test of a `GIIf`, as a `GIAllOf` of that one test."""
    if _has_let(reader, [arg]):
        return None
    case = _read_case(reader, [arg], depth)
    if case is None:
        return None
    if span := next(_beyond_constants_and_types(case), None):
        message = "the test of a GIIf can ask only about constants and types"
        reader.reporter.error("misplaced-pattern", message, span)
        return None
    return Logic(arg.span, None, [], Connective.ALL_OF, [case])


def _has_let(reader: "PatternReader", tests: Sequence[DagArg]) -> bool:
    """Reports a `GILet` that stands alone, where no other test could read its name."""
    for arg in tests:
        if isinstance(arg.value, Dag) and form_of(arg.value.operator) == "GILet":
            help = "put it in the match, or in a GIAllOf with the tests that read it"
            reader.reporter.error("misplaced-pattern", "GILet is not a test", arg.span, help=help)
            return True
    return False


def _beyond_constants_and_types(case: Case) -> Iterator[Span]:
    for pattern in case.patterns:
        if isinstance(pattern, Logic) and not pattern.connective.loops:
            for inner in pattern.cases:
                yield from _beyond_constants_and_types(inner)
        elif isinstance(pattern, BuiltinPattern):
            if pattern.builtin.asks not in _ON_CONSTANTS_AND_TYPES:
                yield pattern.operator_span
        elif not isinstance(pattern, OperandTest) or pattern.operands[0].value is not None:
            yield pattern.span


def _read_case(reader: "PatternReader", args: Sequence[DagArg], depth: int) -> Case | None:
    outside = reader.patterns, reader.lets, reader.place
    case, sound = Case([]), True
    reader.patterns, reader.place = case.patterns, "test"
    declare_lets(reader, args)
    for arg in args:
        if test := _read_test(reader, arg, depth):
            case.patterns.append(test)
        sound &= test is not None
    reader.patterns, reader.lets, reader.place = outside
    return case if sound else None


def _read_test(reader: "PatternReader", arg: DagArg, depth: int) -> Pattern | None:
    reporter, value = reader.reporter, arg.value
    if arg.name in reader.lets and value is not UNSET:
        span = arg.name_span or arg.span
        if not (meant := reader.lets[arg.name].use(span, depth)):
            return None
        if not meant.name:
            message = f"${arg.name} stands for {meant.value}, which is no matched operand"
            help = "ask about it with a condition, or test the name that it is made from"
            reporter.error("bad-operand", message, span, help=help)
            return None
        arg = DagArg(value, meant.name, arg.span, span)
    if isinstance(value, str):
        reporter.error("misplaced-pattern", "C++ cannot stand inside a test", arg.span)
        return None
    if isinstance(value, Dag) and _has_no_result(value.operator):
        reader.spend(arg, depth)
        label = Reference(arg.name, arg.name_span or arg.span) if arg.name else None
        if label and form_of(value.operator) != "MIFlags":
            reporter.error("bad-operand", "this test has no result to name", label.span)
            return None
        if form_of(value.operator) in TEST_FORMS:
            return read_test_form(reader, value, label, depth)
        return reader.read_call(value, None, None, depth)
    if value is UNSET or not arg.name:
        if value is not INVALID and getattr(value, "operator", None) is not INVALID:
            help = "a test is a condition, or an operand with the name to test: (G_ADD $a, $b):$x"
            reporter.error("bad-pattern", "this is not a test", arg.span, help=help)
        return None
    operand = read_operand(reader, arg, depth)
    return OperandTest(arg.span, None, [operand]) if operand else None


def _has_no_result(operator: object) -> bool:
    if not isinstance(operator, Record):
        return False
    if operator.name in BUILTINS or form_of(operator) in TEST_FORMS:
        return True
    return operator.is_a("GICombinePatFrag") and not field(operator, "OutOperands", Dag).args


def _read_flags_test(reader: "PatternReader", dag: Dag, label: Reference | None) -> Pattern | None:
    reporter = reader.reporter
    if label is None:
        message, help = "these flags belong to no instruction", "write (MIFlags ...):$instruction"
        reporter.error("bad-flags", message, dag.span, help=help)
        return None
    flags = read_flags(dag, False, reporter)
    return FlagsTest(dag.span, None, [InstructionOperand(label.span, *label)], flags)
