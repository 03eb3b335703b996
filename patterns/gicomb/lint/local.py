"""The lints that look at one rule or PatFrag."""

import re
from collections.abc import Iterable, Iterator

from gicomb.lint.findings import finding
from gicomb.lint.statements import has_directive
from gicomb.matcher.candidate import Candidate
from gicomb.rules.check_names import operands_of, reads, stands_for_instruction
from gicomb.rules.patterns import AnyOpcodePattern, CXXPattern, PatFrag, Pattern
from gicomb.rules.rule import Rule
from gicomb.simulate.contradictions import contradiction
from gicomb.source.diagnostics import Diagnostic, Edit, Fix, Note
from gicomb.source.files import Span
from gicomb.tablegen.values import Record
from gicomb.target.instructions import SlotKind


def lint_rule(rule: Rule, candidates: list[Candidate]) -> Iterator[Diagnostic]:
    yield from _never_fires(rule, candidates)
    yield from _unused_match_data(rule)
    yield from _ambiguous_names(rule.record, rule.match, rule.apply)
    yield from _opcode_list(rule)


def lint_fragment(fragment: PatFrag) -> Iterator[Diagnostic]:
    record, used = fragment.record, set[str | None]()
    for patterns in fragment.alternatives:
        yield from _ambiguous_names(record, patterns, [])
        used.update(operand.name for operand in operands_of(patterns))
        used.update(read.name for pattern in patterns for read in reads(pattern))
        used.update(_names_in_code(patterns))
    for parameter in fragment.parameters:
        if parameter.name not in used and _is_only_use(record, parameter.name, parameter.span):
            message = f"no alternative of '{record.name}' uses ${parameter.name}"
            help = "remove it, here and wherever the PatFrag is used"
            yield finding("unused-parameter", message, record, parameter.span, help=help)


def _never_fires(rule: Rule, candidates: list[Candidate]) -> Iterator[Diagnostic]:
    """One alternative that cannot match is no fault: a PatFrag may serve other rules too."""
    reasons = [contradiction(c) for c in candidates if not c.alternative.impossible]
    if reasons and all(reasons) and (why := reasons[0]):
        message = f"'{rule.name}' can never fire: {why.message}"
        yield finding(why.code, message, rule.record, why.span, why.notes, help=why.help)


def _unused_match_data(rule: Rule) -> Iterator[Diagnostic]:
    used = set(_names_in_code(rule.match + rule.apply)) if rule.match_data else ()
    for name, _, span in rule.match_data:
        if name not in used and _is_only_use(rule.record, name, span):
            removal = _with_comma(span, rule.record.extent)
            fix = removal and Fix(f"remove ${name}", (Edit(removal, ""),), safe=True)
            written = span.text.endswith(f"${name}")
            place = span._replace(start=span.end - len(name) - 1) if written else span
            message = f"no C++ in '{rule.name}' uses the match data ${name}"
            yield finding(
                "unused-match-data", message, rule.record, place, help="remove it", fix=fix
            )


def _ambiguous_names(
    record: Record, match: list[Pattern], apply: list[Pattern]
) -> Iterator[Diagnostic]:
    labels = [p.label for p in match if p.label and stands_for_instruction(p)]
    operands = {o.name: o for o in reversed(list(operands_of(match)))} if labels else {}
    for name, span in labels:
        if operand := operands.get(name):
            note = Note("the operand is here", operand.name_span or operand.span)
            help = "rename one of them"
            if name in _names_in_code(match + apply):
                help += f": in C++, '${{{name}}}' can mean only one"
            message = f"${name} names both an instruction and an operand"
            yield finding("ambiguous-name", message, record, span, [note], help=help)


def _opcode_list(rule: Rule) -> Iterator[Diagnostic]:
    root = rule.root
    if not isinstance(root, AnyOpcodePattern) or len(root.instructions) != 1:
        return
    (instruction,) = root.instructions
    slots = instruction.defs + instruction.uses
    # A target's own opcode may have operands that stand for several, or that its record omits.
    if instruction.extra or not instruction.checked or not _is_own(rule.record, root.span):
        return
    if any(slot.kind is SlotKind.ANY for slot in slots):
        return
    taken = {rule.root_name.name, *(data.name for data in rule.match_data)}
    taken.update(pattern.label.name for pattern in rule.match if pattern.label)
    names = []
    for slot in slots:
        name = slot.name
        while name in taken:
            name += "_"
        taken.add(name)
        names.append(f"${name}")
    pattern = f"({' '.join([instruction.name, ', '.join(names)]).rstrip()})"
    fix = Fix(f"change to '{pattern}'", (Edit(root.span, pattern),))
    written = re.fullmatch(rf"\(\s*wip_match_opcode\s+{instruction.name}\s*\)", root.span.text)
    yield finding(
        "prefer-pattern",
        f"a pattern can match this one opcode: {pattern}",
        rule.record,
        root.span,
        help="a pattern names its operands, but is tried after every wip_match_opcode",
        fix=fix if written else None,
        severity="hint",
    )


def _names_in_code(patterns: Iterable[Pattern]) -> Iterator[str]:
    """With those that lack their braces, which have a warning of their own."""
    for pattern in patterns:
        if isinstance(pattern, CXXPattern):
            yield from (reference.name for reference in (*pattern.references, *pattern.bare))


def _is_own(record: Record, span: Span) -> bool:
    """Text in a class, multiclass or loop is shared with records that may need it."""
    return record.extent.contains(span) and not record.origin


def _is_only_use(record: Record, name: str, declaration: Span) -> bool:
    """Text that the preprocessor skips in this build may use the name in another."""
    text = record.extent.text
    hidden = has_directive(text) and len(re.findall(rf"\$\{{?{re.escape(name)}\b", text)) > 1
    return _is_own(record, declaration) and not hidden


def _with_comma(item: Span, within: Span) -> Span | None:
    """An element of a list and a comma next to it, if only space is between them."""
    text = item.file.text
    before = text[within.start : item.start].rstrip()
    if before.endswith(",") and "//" not in before.rpartition("\n")[2]:
        return item._replace(start=within.start + len(before) - 1)
    after = re.compile(r"\s*,\s*").match(text, item.end)
    return item._replace(end=after.end()) if after else None
