"""Reads and checks a `GICombinePatFrag`."""

from typing import TypeGuard

from gicomb.rules import check_names
from gicomb.rules.builtin_rows import Takes
from gicomb.rules.check_graph import check_connected, results
from gicomb.rules.inlining import count_alternatives, count_patterns
from gicomb.rules.limits import limit_passed
from gicomb.rules.names_read import reads
from gicomb.rules.operand_table import OperandTable
from gicomb.rules.patterns import Logic, Parameter, PatFrag, Pattern, patterns_within
from gicomb.rules.read_patterns import PatternReader
from gicomb.rules.reporter import Reporter
from gicomb.source.diagnostics import Note
from gicomb.source.files import Span
from gicomb.tablegen.values import INVALID, UNSET, Dag, Record, Value, element_span
from gicomb.target.fields import field, is_def


def read_fragment(record: Record, reader: PatternReader) -> PatFrag | None:
    reporter = reader.reporter
    parameters = _read_parameters(record, reporter)
    sound_parameters = not reporter.failed
    reader.literal_names = {p.name for p in parameters.values() if p.kind == "gi_imm"}
    written = field(record, "Alternatives", list)
    if not written:
        span = record.field_span("Alternatives")
        reporter.error("bad-fragment", "a PatFrag needs at least one alternative", span)

    alternatives = []
    for index, dag in enumerate(written):
        span = element_span(written, index) or record.span
        if has_operator(dag, "pattern", span, reporter):
            failed, reporter.failed = reporter.failed, not sound_parameters
            alternatives.append(reader.read_list(dag, "pattern"))
            _check_alternative(alternatives[-1], dag.span, parameters, reader)
            reporter.failed |= failed
    if reporter.failed:
        return None

    total = sum(map(count_alternatives, alternatives))
    size = max(map(count_patterns, alternatives))
    if limit := limit_passed(total, size):
        reporter.error("limit", f"'{record.name}' is past the limit of {limit}", record.span)
        return None
    root = next((i for i, p in enumerate(parameters.values()) if p.kind == "root"), None)
    return PatFrag(record, tuple(parameters.values()), alternatives, total, size, root)


def has_operator(value: Value, operator: str, span: Span, reporter: Reporter) -> TypeGuard[Dag]:
    if isinstance(value, Dag) and is_def(value.operator, operator):
        return True
    if value is INVALID or (isinstance(value, Dag) and value.operator is INVALID):
        reporter.failed = True
    else:
        message = f"expected '({operator} ...)' here"
        if isinstance(value, Dag):
            message, span = f"{message}, not '({value.operator!r} ...)'", value.operator_span
        reporter.error("bad-rule", message, span)
    return False


def _read_parameters(record: Record, reporter: Reporter) -> dict[str, Parameter]:
    parameters: dict[str, Parameter] = {}
    for side, name in (("outs", "OutOperands"), ("ins", "InOperands")):
        dag, is_out = field(record, name, Dag), side == "outs"
        for arg in dag.args if has_operator(dag, side, dag.span, reporter) else ():
            span, special = arg.name_span or arg.span, "root" if is_out else "gi_imm"
            plain = arg.value is UNSET or is_def(arg.value, "gi_mo")
            if arg.value is INVALID:
                reporter.failed = True
            elif not plain and not is_def(arg.value, special):
                message = (
                    f"a parameter in '{side}' is either {special} or gi_mo, not '{arg.value!r}'"
                )
                reporter.error("bad-fragment", message, arg.span)
            if not arg.name:
                reporter.error("bad-fragment", "this parameter has no name", span)
            elif arg.name in parameters:
                note = Note("the other is here", parameters[arg.name].span)
                reporter.error("redefinition", f"two parameters are named ${arg.name}", span, note)
            else:
                parameters[arg.name] = Parameter(
                    arg.name, "gi_mo" if plain else "root" if is_out else "gi_imm", is_out, span
                )
        roots = [p for p in parameters.values() if p.kind == "root"]
        if is_out and dag.args and len(roots) != 1 and not reporter.failed:
            span = roots[1].span if roots else dag.span
            reporter.error("bad-fragment", "exactly one of the outs must be 'root'", span)
    return parameters


def _check_alternative(
    patterns: list[Pattern], span: Span, parameters: dict[str, Parameter], reader: PatternReader
) -> None:
    reporter, table = reader.reporter, OperandTable(patterns)
    table.check_defs(reporter)
    check_names.check_annotations(patterns, reporter)
    names = [*table.occurrences, *parameters, *reader.lost_names]
    labels = check_names.check_labels(patterns, reporter)
    check_names.check_reads(patterns, names, labels, reporter)
    check_names.check_lets(patterns, [*table.occurrences, *parameters, *labels], reporter)
    check_names.check_match_code(patterns, [*names, *labels], reporter)
    if reporter.failed:
        return

    roots = []
    for name, kind, is_out, declared in parameters.values():
        found, note = table.defs.get(name), Note("it is declared here", declared)
        if is_out and not found:
            reporter.error("missing-def", f"this alternative does not define ${name}", span, note)
        elif found and not is_out:
            message = f"${name} is an input, so the PatFrag cannot define it"
            reporter.error("redefinition", message, found.operand.span, note)
        elif found and kind == "root" and results(found.pattern) != [found.operand]:
            message = "the root of a PatFrag must be the only result of its instruction"
            reporter.error("bad-fragment", message, found.operand.span)
        elif found and kind == "root":
            roots.append(found.pattern)
        elif kind == "gi_imm":
            _check_literal_parameter(name, patterns, reporter)
    if not reporter.failed:
        check_connected(roots, patterns, table, reporter)


def _check_literal_parameter(name: str, patterns: list[Pattern], reporter: Reporter) -> None:
    """A `gi_imm` is a number with no operand of its own, so it has no type or width to give."""
    for pattern in patterns_within(patterns):
        for use in () if isinstance(pattern, Logic) else reads(pattern):
            if use.name == name and use.takes is not Takes.CONSTANT:
                reporter.error("operand-kind", f"${name} is a gi_imm, so it has no type", use.span)
