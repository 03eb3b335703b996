"""Expands the PatFrags of a rule into its alternatives, and checks what differs between them."""

from gicomb.rules.builtin_rows import Takes
from gicomb.rules.check_graph import check_connected, results
from gicomb.rules.check_names import (
    operands_of,
    report_label_as_operand,
    stands_for_instruction,
)
from gicomb.rules.inlining import Inlined, count_alternatives, count_patterns, inline
from gicomb.rules.limits import limit_passed
from gicomb.rules.names_read import Read, reads
from gicomb.rules.operand_table import OperandTable, is_condition
from gicomb.rules.operands import PatternType, shown
from gicomb.rules.patterns import (
    AnyOpcodePattern,
    CodeGenInstructionPattern,
    CXXPattern,
    FormPattern,
    PatFragPattern,
    Pattern,
    Reference,
)
from gicomb.rules.reporter import Reporter
from gicomb.rules.rule import Alternative, Rule
from gicomb.source.diagnostics import Note
from gicomb.target.fields import field


def expand(rule: Rule, reporter: Reporter) -> list[Alternative]:
    total, span = count_alternatives(rule.match), rule.record.span
    allowed = field(rule.record, "MaxPermutations", int) if total > 1 else 1
    check_size(rule, total, reporter)
    if not reporter.failed and 0 < allowed < total:
        message = f"'{rule.name}' has {total} alternatives, but its MaxPermutations is {allowed}"
        help = f"if that is meant, write 'let MaxPermutations = {total} in' before it"
        reporter.error("too-many-alternatives", message, span, help=help)

    alternatives: list[Alternative] = []
    for inlined in () if reporter.failed else inline(rule.match):
        alternatives.append(_alternative(rule, inlined, reporter))
        if reporter.failed:
            return []
    if rule.commutative and alternatives:
        check_size(rule, sum(2 ** len(commutable(a)) for a in alternatives), reporter)
        _report_uncommuted(alternatives, reporter)
    return alternatives


def check_size(rule: Rule, alternatives: int, reporter: Reporter) -> None:
    patterns = count_patterns(rule.match)
    if limit := limit_passed(alternatives, patterns, alternatives * (patterns + len(rule.apply))):
        message = f"expanded, '{rule.name}' is past the limit of {limit}"
        reporter.error("limit", message, rule.record.span)


def commutable(alternative: Alternative) -> list[CodeGenInstructionPattern]:
    """Returns the matched instructions whose first two sources can be exchanged."""
    return [p for p in alternative.instructions if p.instruction.commutable]


def _report_uncommuted(alternatives: list[Alternative], reporter: Reporter) -> None:
    """Warns of each instruction that seems to commute, but of which only one order is matched."""
    orders = {
        (p.instruction, *(o.name if o.name_span else o.value for o in sources)): p
        for alternative in alternatives
        for p in alternative.instructions
        if p.instruction.marked_commutable and not p.instruction.commutable
        if len(sources := p.operands[len(p.defs) :][:2]) == 2
    }
    for (instruction, first, second), pattern in orders.items():
        if (instruction, second, first) not in orders:
            message = f"GICommutative does not exchange the operands of '{pattern.operator}'"
            note = Note("it is marked as commutable, but that may need another opcode or operand")
            help = "if the other order is right too, write both as the alternatives of a PatFrag"
            reporter.warning("not-commuted", message, pattern.operator_span, note, help=help)


def _alternative(rule: Rule, inlined: list[Inlined], reporter: Reporter) -> Alternative:
    everything = [item.pattern for item in inlined]
    patterns = [p for p in everything if not isinstance(p, PatFragPattern)]
    table = rule.match_table
    if len(patterns) < len(everything):
        table = OperandTable(patterns)
        _check_arguments_are_bound(rule, inlined, table, reporter)
        table.check_defs(reporter)

    def instruction_of(pattern: Pattern) -> Pattern:
        if isinstance(pattern, PatFragPattern) and pattern.fragment.root is not None:
            return table.defs[results(pattern)[0].name or ""].pattern
        return pattern

    root = instruction_of(rule.root)
    assert isinstance(root, CodeGenInstructionPattern | AnyOpcodePattern)
    roots = [root] if isinstance(root, CodeGenInstructionPattern) else []
    others = [pattern for pattern in patterns if pattern is not root]
    reached, _ = check_connected(roots, others, table, reporter)
    instructions = [p for p in reached if isinstance(p, CodeGenInstructionPattern)]

    # A PatFrag's C++ runs in the order that its root is found, and the rest after it, as listed.
    code = [item for item in inlined if isinstance(item.pattern, CXXPattern)]
    if len(code) > 1:
        order = {d.name: i for i, pattern in enumerate(instructions) for d in pattern.defs}
        code.sort(key=lambda item: order.get(item.anchor, len(instructions)))
    own = rule.match if code and rule.fuses_code else ()

    annotations: dict[str, list[PatternType]] = {}
    for operand in operands_of(everything + rule.apply):
        if operand.name and operand.type:
            written = annotations.setdefault(operand.name, [])
            if operand.type not in written:
                written.append(operand.type)

    return Alternative(
        tuple(item.choice for item in inlined if item.choice),
        root,
        instructions,
        table,
        {p.label.name: instruction_of(p) for p in everything if p.label},
        [p for p in patterns if isinstance(p, FormPattern) or is_condition(p)],
        [p for p, _, _ in code if isinstance(p, CXXPattern) and p not in own],
        annotations,
    )


def _check_arguments_are_bound(
    rule: Rule, inlined: list[Inlined], table: OperandTable, reporter: Reporter
) -> None:
    """Checks that each PatFrag argument is a matched operand, or else that only C++ uses it."""
    patterns, data = [item.pattern for item in inlined], [data.name for data in rule.match_data]
    for use, _, choice in inlined:
        if not isinstance(use, PatFragPattern):
            continue
        for argument in use.operands:
            name = argument.name
            if name in data and (name in table or _reads_of(name, patterns + rule.apply)):
                message = f"${name} is match data, which only C++ can use"
                reporter.error("operand-kind", message, argument.span)
            if name is None or name in table or name in data:
                continue
            named = (p for p in patterns if p.label and p.label.name == name)
            if instruction := next(filter(stands_for_instruction, named), None):
                read = _reads_of(name, patterns + rule.apply)
                spans = [each.span for each in read if each.takes is not Takes.INSTRUCTION]
                spans += [o.span for o in operands_of(rule.apply) if o.name == name]
                for span in spans:
                    report_label_as_operand(Reference(name, span), instruction, reporter)
            else:
                note = Note(f"{choice} does not bind it to an operand", use.fragment.record.span)
                message = f"{shown(name)} is not an operand of any matched instruction"
                reporter.error("unbound-argument", message, argument.span, note)


def _reads_of(name: str | None, patterns: list[Pattern]) -> list[Read]:
    return [each for pattern in patterns for each in reads(pattern) if each.name == name]
