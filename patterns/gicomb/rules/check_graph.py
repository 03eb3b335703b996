"""Checks that patterns form a graph with one root, no cycle and no unreachable pattern."""

from collections.abc import Iterable, Sequence

from gicomb.rules.builtin_rows import BuiltinKind
from gicomb.rules.check_names import operands_of, report_label_as_operand, stands_for_instruction
from gicomb.rules.operand_table import OperandTable
from gicomb.rules.operands import InstructionOperand, shown
from gicomb.rules.patterns import (
    AnyOpcodePattern,
    BuiltinPattern,
    Connective,
    CXXPattern,
    InstructionPattern,
    Logic,
    PatFragPattern,
    Pattern,
    Reference,
)
from gicomb.rules.reporter import Reporter
from gicomb.rules.rule import Rule
from gicomb.source.diagnostics import Note


def find_root(rule: Rule, reporter: Reporter) -> Pattern | None:
    """Finds the pattern with the root's name, or else the one that defines an operand so named."""
    name, span = rule.root_name
    labelled = {pattern.label.name: pattern for pattern in rule.match if pattern.label}
    if name in labelled:
        if stands_for_instruction(labelled[name]):
            return labelled[name]
        note = Note(f"${name} is this pattern", labelled[name].span)
        reporter.error("bad-root", "the root must be an instruction", span, note)
    elif name in rule.match_table.defs:
        return rule.match_table.defs[name].pattern
    elif name in rule.match_table:
        note = Note("it is only used", rule.match_table.occurrences[name][0].operand.span)
        reporter.error("bad-root", f"no matched instruction defines the root, ${name}", span, note)
    else:
        message = f"the match has no instruction or result named ${name}"
        reporter.misspelt(
            "bad-root", message, span, name, [*labelled, *rule.match_table.defs], "${}"
        )
    return None


def check_connected(
    roots: Iterable[InstructionPattern],
    patterns: Sequence[Pattern],
    table: OperandTable,
    reporter: Reporter,
) -> tuple[list[InstructionPattern], list[InstructionPattern]]:
    """Reports a cycle, and each instruction among `patterns` that the roots do not reach.

    Returns the patterns that the roots reach through their uses, in preorder and in postorder.
    """
    entered: dict[InstructionPattern, None] = {}
    finished: dict[InstructionPattern, None] = {}
    cycles = []

    def visit(pattern: InstructionPattern) -> None:
        entered[pattern] = None
        for use in pattern.operands:
            if not use.is_def and (source := table.defs.get(use.name or "")):
                if source.pattern not in entered:
                    visit(source.pattern)
                elif source.pattern not in finished:
                    cycles.append((pattern, use, source))
        finished[pattern] = None

    for root in roots:
        if root not in entered:
            visit(root)
    for pattern, use, source in cycles[:1]:
        message = f"{shown(use.key)} depends on itself"
        if source.pattern is pattern:
            message = f"'{pattern.operator}' reads its own result, {shown(use.key)}"
        note = Note("it is defined here", source.operand.span)
        reporter.error("pattern-cycle", message, use.span, note)
    if left := [p for p in patterns if p not in entered and stands_for_instruction(p)]:
        _report_unreachable(left, table, reporter)
    return list(entered), list(finished)


def _report_unreachable(left: list[Pattern], table: OperandTable, reporter: Reporter) -> None:
    """Reports the outermost unreachable patterns, and not those that they use."""
    used = {operand.name for operand in operands_of(left) if not operand.is_def}
    tops = [p for p in left if not any(d.name in used for d in results(p))]
    for top in tops or left[:1]:
        if top.label and top.label.name in table.live_ins:
            use = table.occurrences[top.label.name][0].operand
            report_label_as_operand(Reference(top.label.name, use.span), top, reporter)
        elif isinstance(top, InstructionPattern):
            help = (
                "an operand of the root, or of an instruction that leads to it, must be its result"
            )
            message = f"this '{top.operator}' does not lead to the root"
            reporter.error("unreachable-pattern", message, top.operator_span, help=help)
        else:
            message = "wip_match_opcode must be the root, and the only instruction of its match"
            reporter.error("misplaced-pattern", message, top.span)


def results(pattern: Pattern) -> list[InstructionOperand]:
    """Returns the defs of the instruction that a pattern stands for."""
    if isinstance(pattern, PatFragPattern) and pattern.fragment.root is not None:
        return [pattern.operands[pattern.fragment.root]]
    return pattern.defs if isinstance(pattern, InstructionPattern) else []


def order_apply(rule: Rule, reporter: Reporter) -> list[InstructionPattern]:
    """Sorts the apply's patterns for building, and checks that they replace just the root."""
    patterns = [pattern for pattern in rule.apply if isinstance(pattern, InstructionPattern)]
    if not patterns:
        return []
    if isinstance(rule.root, AnyOpcodePattern):
        help = "match the instruction with its operands, or write the apply in C++"
        message = "an apply cannot replace what wip_match_opcode found: its results have no names"
        reporter.error("misplaced-pattern", message, patterns[0].operator_span, help=help)
        return []
    for pattern in patterns:
        if isinstance(pattern, BuiltinPattern) and pattern.builtin.kind is BuiltinKind.ERASE_ROOT:
            _check_erase(rule, pattern, reporter)
            return []

    roots = _replacements(rule, patterns, reporter)
    if reporter.failed:
        return []
    _, uses_first = check_connected(roots, patterns, rule.apply_table, reporter)
    if rule.reuses and not reporter.failed:
        written = (pattern for pattern in patterns if not pattern.is_nested)
        _, uses_first = check_connected(written, patterns, rule.apply_table, reporter)
    return uses_first


def _check_erase(rule: Rule, erase: BuiltinPattern, reporter: Reporter) -> None:
    if any(not isinstance(p, CXXPattern) and p is not erase for p in rule.apply) or erase.loop:
        message = "GIEraseRoot must be the only pattern of its apply"
        reporter.error("misplaced-pattern", message, erase.operator_span)
    elif found := [r for r in results(rule.root) if r.name not in _unused(rule.match)]:
        note = Note(f"{shown(found[0].key)} would be left with no definition", found[0].span)
        message = "GIEraseRoot cannot erase a root that has a result"
        reporter.error("missing-def", message, erase.operator_span, note)


def _replacements(
    rule: Rule, patterns: list[InstructionPattern], reporter: Reporter
) -> list[InstructionPattern]:
    """Returns the patterns of the apply that take the place of the root."""
    needed, defs = results(rule.root), rule.apply_table.defs
    names = [result.name for result in needed]
    for name, (pattern, operand) in defs.items():
        if name not in names and (name in rule.match_table or isinstance(pattern, BuiltinPattern)):
            verb = "replace" if isinstance(pattern, BuiltinPattern) else "define again"
            message = f"{shown(name)} is not a result of the root, which is all an apply can {verb}"
            reporter.error(
                "redefinition", message, operand.span, Note("this is the root", rule.root.span)
            )
    for result in needed:
        if (
            result.name not in defs
            and result.name not in _unused(rule.match)
            and not reporter.failed
        ):
            help = f"define it with an instruction, or (GIReplaceReg {shown(result.key)}, $x)"
            note = Note("the root, which is erased, defines it here", result.span)
            message = f"the apply leaves {shown(result.key)} with no definition"
            reporter.error("missing-def", message, patterns[-1].span, note, help=help)
        elif (
            not reporter.failed
            and result.name not in defs
            and (uses := rule.apply_table.occurrences.get(result.name or ""))
        ):
            message = f"the root is erased, so the apply must define {shown(result.key)} to read it"
            reporter.error("missing-def", message, uses[0].operand.span)

    roots = [defs[name].pattern for name in names if name in defs]
    root_name = rule.root_name.name
    named = next((p for p in patterns if p.label and p.label.name == root_name), None)
    if not roots and not named and not (needed and reporter.failed):
        help = f"add ':${root_name}' to the instruction that takes its place"
        lacks = "no result that is used" if needed else "no result"
        message = f"the root has {lacks}, and no pattern of the apply is named ${root_name}"
        reporter.error("missing-def", message, patterns[-1].span, help=help)
    elif roots and named and named.label and named not in roots:
        message = "this pattern has the root's name, but defines none of the root's results"
        reporter.error("bad-root", message, named.label.span)
    return roots or ([named] if named else [])


def _unused(patterns: Sequence[Pattern]) -> set[str | None]:
    """Returns the names that have no use whenever these patterns hold."""
    names: set[str | None] = set()
    for pattern in patterns:
        if isinstance(pattern, BuiltinPattern) and pattern.builtin.no_use:
            names.add(pattern.operands[0].name)
        elif isinstance(pattern, Logic) and pattern.connective not in (
            Connective.NOT,
            Connective.ANY,
        ):
            names |= set.intersection(*(_unused(case.patterns) for case in pattern.cases))
    return names
