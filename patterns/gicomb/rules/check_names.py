"""Checks that every name in a rule or PatFrag means one thing, and that it means something."""

import re
from collections.abc import Collection, Iterable, Sequence

from gicomb.rules.builtin_rows import Takes
from gicomb.rules.names_read import Read, reads
from gicomb.rules.operand_table import OperandTable
from gicomb.rules.operands import InstructionOperand, PatternType, TypeClass, shown
from gicomb.rules.patterns import (
    AnyOpcodePattern,
    CodeGenInstructionPattern,
    CXXPattern,
    InstructionPattern,
    LetPattern,
    Logic,
    MIFlagsInfo,
    PatFragPattern,
    Pattern,
    Reference,
    patterns_within,
)
from gicomb.rules.read_code import with_filler, without_prose
from gicomb.rules.reporter import Reporter
from gicomb.rules.rule import Rule
from gicomb.source.diagnostics import Edit, Fix, Note


def check_rule_names(rule: Rule, lost: Collection[str], reporter: Reporter) -> None:
    """Checks all names in a rule. `lost` has the names in patterns that were dropped for errors."""
    match_labels = check_labels(rule.match, reporter)
    apply_labels = check_labels(rule.apply, reporter)
    rule.match_table.check_defs(reporter)
    rule.apply_table.check_defs(reporter)
    check_annotations(rule.match + rule.apply, reporter)

    matched = [*rule.match_table.occurrences, *lost]
    check_reads(rule.match + rule.apply, matched, match_labels, reporter)
    data = [data.name for data in rule.match_data]
    check_lets(
        rule.match,
        [*rule.match_table.occurrences, *rule.apply_table.defs, *match_labels, *data],
        reporter,
    )
    check_match_code(rule.match, [*matched, *match_labels, *data], reporter)
    built = [*rule.apply_table.defs, *apply_labels]
    for pattern in rule.apply:
        if isinstance(pattern, CXXPattern):
            _check_code(pattern, [*matched, *match_labels, *data, *built], reporter, rule.match)
        elif isinstance(pattern, CodeGenInstructionPattern) and pattern.flags:
            _check_flag_sources(pattern.flags, rule, match_labels, lost, reporter)

    for name in rule.apply_table.live_ins:
        if name not in matched:
            use = Reference(name, rule.apply_table.occurrences[name][0].operand.span)
            if name in match_labels:
                report_label_as_operand(use, match_labels[name], reporter)
            else:
                message = f"${name} is not matched, and the apply does not define it"
                known = [*matched, *rule.apply_table.defs]
                _unknown(message, use, known, reporter, rule.match)

    for position, (name, _, span) in enumerate(rule.match_data):
        if name in data[:position] or name in match_labels or _is_operand(name, rule):
            reporter.error("redefinition", f"${name} is also the name of something else", span)


def _check_flag_sources(
    flags: MIFlagsInfo,
    rule: Rule,
    labels: Collection[str],
    lost: Collection[str],
    reporter: Reporter,
) -> None:
    """A nested pattern has no label, so the name of its result stands for it."""
    defs, shared = rule.match_table.defs, [each for group in flags.shared for each in group]
    for source in (*flags.copied, *shared):
        if source.name in lost or source.name in labels:
            continue
        found = defs.get(source.name)
        message = f"no matched instruction is named ${source.name}, so it has no flags to copy"
        if not found:
            _unknown(message, source, labels, reporter, rule.match)
        elif not (found.pattern.is_nested or source in shared):
            help = f"write a label after its instruction, as in ({found.pattern.operator} ...):$mi"
            reporter.error("unknown-operand", message, source.span, help=help)


def check_lets(patterns: Iterable[Pattern], taken: Collection[str], reporter: Reporter) -> None:
    for pattern in patterns:
        if isinstance(pattern, LetPattern) and pattern.name.name in taken:
            name, span = pattern.name
            reporter.error("redefinition", f"${name} is also the name of something else", span)


def _is_operand(name: str, rule: Rule) -> bool:
    """Whether a name is an operand. A PatFrag's argument does not count: it may be match data."""
    found = rule.match_table.occurrences.get(name, []) + rule.apply_table.occurrences.get(name, [])
    return any(o.is_def or not isinstance(p, PatFragPattern) for p, o in found)


def check_labels(patterns: Iterable[Pattern], reporter: Reporter) -> dict[str, Pattern]:
    """Returns the labelled instructions by name, and reports a label that two patterns have."""
    labelled: dict[str, Pattern] = {}
    for pattern in patterns:
        if pattern.label:
            name, span = pattern.label
            first = labelled.setdefault(name, pattern)
            if first is not pattern and first.label:
                note = Note("the other is here", first.label.span)
                reporter.error("redefinition", f"two patterns are named ${name}", span, note)
    return {name: pattern for name, pattern in labelled.items() if stands_for_instruction(pattern)}


def stands_for_instruction(pattern: Pattern) -> bool:
    if isinstance(pattern, PatFragPattern):
        return pattern.fragment.root is not None
    return isinstance(pattern, AnyOpcodePattern | CodeGenInstructionPattern)


def operands_of(patterns: Iterable[Pattern]) -> list[InstructionOperand]:
    return [o for p in patterns if isinstance(p, InstructionPattern) for o in p.operands]


def check_annotations(patterns: Iterable[Pattern], reporter: Reporter) -> None:
    """Reports a name that is written with two types. A class of types may go with any other."""
    first_types: dict[str, PatternType] = {}
    for operand in operands_of(patterns):
        if operand.name and operand.type and not isinstance(operand.type, TypeClass):
            first = first_types.setdefault(operand.name, operand.type)
            if first != operand.type:
                message = f"{shown(operand.name)} cannot be both {first} and {operand.type}"
                note = Note(f"it is given the type {first} here", first.span)
                reporter.error("type-conflict", message, operand.type.span, note)


def check_reads(
    patterns: Sequence[Pattern],
    matched: Collection[str],
    labels: Collection[str],
    reporter: Reporter,
    whole: Sequence[Pattern] = (),
) -> None:
    """Conditions, tests, expressions and `GITypeOf` can read only what the match binds.

    If the patterns are a case of a test, `whole` is the list that the outermost test is in.
    """
    for pattern in patterns:
        if not isinstance(pattern, Logic):
            for use in reads(pattern):
                if use.name in matched:
                    continue
                if not (use.takes is Takes.INSTRUCTION and use.name in labels):
                    message = f"${use.name} is not a matched operand"
                    _unknown(message, use, matched, reporter, whole or patterns)
            continue
        for inner, _ in pattern.cases:
            visible = [*matched, *_bound_in(inner)]
            check_lets(inner, [*visible, *labels], reporter)
            check_reads(inner, visible, labels, reporter, whole or patterns)


def _bound_in(case: Sequence[Pattern]) -> dict[str, InstructionOperand]:
    """Gives the names that the instructions of a test bind. Their results are bound before."""
    found = OperandTable(case).occurrences.items()
    return {name: o for name, each in found for _, o in each if not o.is_def}


def check_match_code(
    patterns: Sequence[Pattern], known: Collection[str], reporter: Reporter
) -> None:
    for pattern in patterns:
        if isinstance(pattern, CXXPattern):
            _check_code(pattern, known, reporter, patterns)
            code = with_filler(pattern.pieces, " ")
            returns_at_once = code.lstrip().startswith("return ")
            if not (returns_at_once or re.search(r"\breturn\b", without_prose(code))):
                help = "match code must return whether the rule applies"
                reporter.warning(
                    "missing-return", "this C++ has no 'return'", pattern.span, help=help
                )


def _check_code(
    pattern: CXXPattern, known: Collection[str], reporter: Reporter, match: Sequence[Pattern]
) -> None:
    for name, span in pattern.references:
        if name not in known and not _is_hidden(Reference(name, span), match, reporter):
            message = f"no operand, instruction or match data is named ${name}"
            reporter.misspelt("unknown-operand", message, span, name, known, "${{{}}}")
    for name, span in pattern.bare:
        if name in known:
            braced = f"${{{name}}}"
            fix = Fix(f"change to '{braced}'", (Edit(span, braced),), safe=True)
            reporter.warning(
                "dollar-without-braces",
                f"${name} reaches the C++ as it is",
                span,
                help=f"write '{braced}' for the operand, or '\\${name}' for the text",
                fix=fix if span.text == f"${name}" else None,
            )


def report_label_as_operand(use: Reference, pattern: Pattern, reporter: Reporter) -> None:
    results = pattern.defs if isinstance(pattern, InstructionPattern) else ()
    reporter.error(
        "operand-kind",
        f"${use.name} names an instruction, not a register",
        use.span,
        Note("the instruction is named here", pattern.label.span if pattern.label else None),
        help=f"its result is {shown(results[0].key)}" if results else None,
    )


def _unknown(
    message: str,
    use: Reference | Read,
    known: Iterable[str],
    reporter: Reporter,
    patterns: Sequence[Pattern],
) -> None:
    if not _is_hidden(use, patterns, reporter):
        written = (name for name in known if "." not in name)
        reporter.misspelt("unknown-operand", message, use.span, use.name, written, "${}")


def _is_hidden(use: Reference | Read, patterns: Sequence[Pattern], reporter: Reporter) -> bool:
    """Reports an unknown name if a test or a `GILet` among the patterns has it."""
    for each in patterns_within(patterns):
        cases = each.cases if isinstance(each, Logic) else ()
        local = (_bound_in(case.patterns).get(use.name) for case in cases)
        if first := next(filter(None, local), None):
            note = Note("it is first met inside this test, so it is local to that", first.span)
        elif isinstance(each, LetPattern) and each.name.name == use.name:
            reach = "the operands of patterns" if each in patterns else "its own GIAllOf"
            note = Note(f"this GILet names it only for {reach}", each.name.span)
        else:
            continue
        reporter.error("unknown-operand", f"${use.name} is not visible here", use.span, note)
        return True
    return False
