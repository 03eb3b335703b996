"""Reads each `GIMeaning` as a rule from a target's opcode to the patterns that mean the same.

Only proofs and `gicomb check` read them, so the compiler does not import this.
"""

from graphlib import CycleError, TopologicalSorter

from gicomb.rules.operand_table import OperandTable
from gicomb.rules.operands import AnyConstant
from gicomb.rules.patterns import CodeGenInstructionPattern, CXXPattern, Pattern, Reference
from gicomb.rules.read_fragment import has_operator
from gicomb.rules.read_patterns import PatternReader
from gicomb.rules.read_rule import checked
from gicomb.rules.reporter import Reporter
from gicomb.rules.rule import Rule
from gicomb.rules.rulebook import RuleBook
from gicomb.rules.steps import alone
from gicomb.source.diagnostics import Note
from gicomb.source.files import Span
from gicomb.tablegen.values import Dag, DagArg, Record
from gicomb.target.fields import field

MEANING = "GIMeaning"
_CODE = "bad-meaning"


def read_meanings(book: RuleBook) -> dict[str, Rule]:
    """Maps each opcode to its meaning, after those that the meaning uses. A meaning with errors is
    left out, and they are in the book's diagnostics."""
    found: dict[str, Rule] = {}
    for record in book.records.derived_from(MEANING) if book.records.has_class(MEANING) else ():
        if rule := book.read_with(record, _read_meaning):
            head = head_of(rule)
            if (first := found.setdefault(head.operator, rule)) is not rule:
                note = Note("the first is here", head_of(first).operator_span)
                message = f"'{head.operator}' has a meaning already"
                Reporter(book.diagnostics, record).error(_CODE, message, head.operator_span, note)
    while True:
        uses = {name: [n for n in _built(rule) if n in found] for name, rule in found.items()}
        try:
            return {name: found[name] for name in TopologicalSorter(uses).static_order()}
        except CycleError as error:
            used, user, *rest = error.args[1]
            rule, message = found[user], f"the meaning of '{user}' depends on itself"
            Reporter(book.diagnostics, rule.record).error(_CODE, message, _built(rule)[used])
            found = {name: each for name, each in found.items() if name not in (user, *rest)}


def head_of(meaning: Rule) -> CodeGenInstructionPattern:
    assert isinstance(meaning.root, CodeGenInstructionPattern)
    return meaning.root


def _built(rule: Rule) -> dict[str, Span]:
    built = (each for each in rule.builds if isinstance(each, CodeGenInstructionPattern))
    return {each.instruction.name: each.operator_span for each in built}


def _read_meaning(record: Record, reader: PatternReader) -> Rule | None:
    reporter = reader.reporter
    written, body = (field(record, name, Dag) for name in ("Pattern", "Meaning"))
    whole = Dag(
        written.operator, None, written.span, [DagArg(written, None, written.span)], written.span
    )
    match = reader.read_list(whole, "match")
    if reporter.failed or not (head := _head(match, written.span, reporter)):
        return None
    if not has_operator(body, "apply", body.span, reporter):
        return None
    apply = reader.read_list(body, "apply")
    for pattern in apply:
        if isinstance(pattern, CXXPattern):
            reporter.error(_CODE, "a meaning cannot have C++", pattern.span)
        elif isinstance(pattern, CodeGenInstructionPattern) and pattern.instruction.accesses_memory:
            reporter.error(_CODE, "a meaning cannot access memory", pattern.operator_span)
    if reporter.failed:
        return None
    root = Reference(head.defs[0].name or "", head.defs[0].span)
    tables = OperandTable(match), OperandTable(apply)
    is_extended = reader.target.extended_llt
    rule = Rule(record, root, [], match, apply, *tables, [], False, False, False, is_extended)
    if not alone(checked(rule, reader)):
        return None
    for alternative in rule.alternatives:
        if why := alternative.impossible:
            reporter.error(
                _CODE, f"no valid '{head.operator}' has this meaning", why.span or body.span
            )
    return None if reporter.failed else rule


def _head(match: list[Pattern], span: Span, reporter: Reporter) -> CodeGenInstructionPattern | None:
    """Returns the instruction that a meaning is for, if it stands for every instance of one."""
    head = match[0] if len(match) == 1 else None
    if not isinstance(head, CodeGenInstructionPattern) or head.opcodes:
        reporter.error(_CODE, "a meaning is for one instruction, with nothing nested in it", span)
        return None
    instruction, at = head.instruction, head.operator_span
    if instruction.checked or instruction.intrinsic:
        reporter.error(_CODE, f"'{head.operator}' is not one of a target's own opcodes", at)
    elif instruction.accesses_memory or instruction.extra or not head.defs:
        needs = "a result, a fixed number of operands and no access to memory"
        reporter.error(_CODE, f"to have a meaning, '{head.operator}' needs {needs}", at)
    elif head.flags:
        reporter.error(_CODE, "a meaning holds whatever the flags are", head.flags.span)
    names = set[str]()
    for operand in head.operands:
        if not isinstance(operand.value, AnyConstant | None) or operand.name in (None, *names):
            reporter.error(_CODE, "each operand here needs a name of its own", operand.span)
        names.add(operand.name or "")
    return None if reporter.failed else head
