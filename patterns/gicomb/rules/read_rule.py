"""Reads a `GICombineRule`, and takes it through every check."""

from gicomb.rules.alternatives import expand
from gicomb.rules.check_access_size import check_access_size
from gicomb.rules.check_graph import find_root, order_apply
from gicomb.rules.check_kinds import KindChecker
from gicomb.rules.check_names import check_rule_names
from gicomb.rules.grouping import split_by_sets
from gicomb.rules.language import require_known_fields, unknown_record
from gicomb.rules.operand_table import OperandTable
from gicomb.rules.patterns import CXXPattern, Pattern, Reference
from gicomb.rules.read_fragment import has_operator
from gicomb.rules.read_patterns import PatternReader
from gicomb.rules.reporter import Reporter
from gicomb.rules.rule import MatchData, Rule
from gicomb.rules.steps import Steps
from gicomb.rules.typecheck import OperandTypeChecker
from gicomb.source.diagnostics import Note
from gicomb.source.files import Span
from gicomb.tablegen.values import INVALID, Dag, Record
from gicomb.target.fields import field, is_def
from gicomb.target.target import read_predicate


def read_rule(record: Record, reader: PatternReader) -> Steps[Rule | None]:
    """Returns the rule, or None after errors."""
    reporter = reader.reporter
    root_name, match_data = _read_defs(record, reader)
    is_old = not record.has("Action0")
    actions = ("Match", "Apply") if is_old else ("Action0", "Action1")
    first, second = [field(record, name, Dag) for name in actions]
    yield
    match, apply = _read_actions(reader, first, second)
    yield
    listed = field(record, "Predicates", list)
    reporter.failed |= INVALID in listed
    predicates = [read_predicate(p) for p in dict.fromkeys(listed) if isinstance(p, Record)]
    rule = Rule(
        record,
        root_name,
        match_data,
        match,
        apply,
        OperandTable(match),
        OperandTable(apply),
        [predicate for predicate in predicates if predicate.condition],
        commutative=record.is_a("GICommutative"),
        only_if_legal=record.is_a("GIOnlyIfLegal"),
        is_old=is_old,
        extended_llt=reader.target.extended_llt,
        reuses=record.is_a("GIReusing"),
        inherits_flags=not record.is_a("GIInheritsNoFlags"),
    )
    return (yield from checked(rule, reader)) if match or reader.lost_names else None


def checked(rule: Rule, reader: PatternReader) -> Steps[Rule | None]:
    """Completes a rule whose patterns are read. A check that an error would mislead is skipped."""
    reporter, root_name = reader.reporter, rule.root_name
    check_rule_names(rule, reader.lost_names, reporter)
    is_lost = not root_name.name or root_name.name in reader.lost_names
    root = None if is_lost else find_root(rule, reporter)
    if reporter.failed or not root:
        return None
    rule.root = root
    _check_use_of_code(rule, reporter)
    yield
    if not reporter.failed:
        rule.alternatives = expand(rule, reporter)
    yield
    if not reporter.failed:
        rule.builds = order_apply(rule, reporter)
    for alternative in rule.alternatives:
        alternative.builds = rule.builds
    if not reporter.failed and reader.sets.has_read_any:
        rule.alternatives = split_by_sets(rule, reporter)
    for checker in (KindChecker, OperandTypeChecker):
        yield
        for alternative in () if reporter.failed else rule.alternatives:
            checker(rule, alternative, reporter).check()
    for alternative in () if reporter.failed else rule.alternatives:
        check_access_size(rule, alternative, reporter)
    impossible = [a.impossible for a in rule.alternatives if a.impossible]
    if not reporter.failed and len(impossible) == len(rule.alternatives):
        why = impossible[0]
        prefix = f"'{rule.name}' can never fire: " if why.severity == "warning" else ""
        reporter.add(why._replace(message=prefix + why.message))
    return None if reporter.failed else rule


def _read_defs(record: Record, reader: PatternReader) -> tuple[Reference, list[MatchData]]:
    dag, reporter = field(record, "Defs", Dag), reader.reporter
    roots, match_data = [], []
    sound = has_operator(dag, "defs", dag.span, reporter)
    for arg in dag.args:
        name_span = arg.name_span or arg.span
        if isinstance(arg.value, Record):
            require_known_fields(arg.value)
        if arg.name and is_def(arg.value, "root"):
            roots.append(Reference(arg.name, name_span))
        elif arg.name and isinstance(arg.value, Record) and arg.value.is_a("GIDefMatchData"):
            together = name_span.file is arg.span.file and name_span.start >= arg.span.start
            span = Span(arg.span.file, arg.span.start, name_span.end) if together else name_span
            match_data.append(MatchData(arg.name, field(arg.value, "Type", str), span))
        else:
            sound, reporter.failed = False, True
            reader.lost_names.add(arg.name or "")
            kind = arg.value.operator if isinstance(arg.value, Dag) else arg.value
            if isinstance(kind, Record) and _is_new_def_kind(kind):
                reporter.add(unknown_record("kind of def", kind, arg.span))
            elif arg.value is not INVALID:
                message = "expected 'root:$name', or a GIDefMatchData and a name"
                message += f", not '{kind.name}'" if isinstance(kind, Record) and arg.name else ""
                reporter.error("bad-rule", message, arg.span)
    if len(roots) > 1:
        note = Note("the first is here", roots[0].span)
        reporter.error("bad-root", "a rule has one root", roots[1].span, note)
    elif sound and not roots:
        reporter.error("bad-root", "this rule has no root", dag.span, help="add 'root:$name'")
    return roots[0] if roots else Reference("", dag.span), match_data


def _is_new_def_kind(record: Record) -> bool:
    is_known = record.name == "root" or record.is_a("GIDefMatchData")
    return not is_known and (record.is_a("GIDefKind") or record.is_a("GIDefKindWithArgs"))


def _read_actions(reader: PatternReader, first: Dag, second: Dag) -> tuple[list[Pattern], ...]:
    reporter, alone = reader.reporter, is_def(second.operator, "empty_action")
    if is_def(first.operator, "combine"):
        if not alone:
            message = "'combine' is both the match and the apply, so nothing can follow it"
            reporter.error("bad-rule", message, second.operator_span)
        patterns = reader.read_list(first, "combine")
        apply: list[Pattern] = [pattern for pattern in patterns if isinstance(pattern, CXXPattern)]
        if not reporter.failed and len(apply) in (0, len(patterns)):
            message = "'combine' needs an instruction to match, and C++ to run"
            reporter.error("bad-rule", message, first.operator_span)
        return [pattern for pattern in patterns if pattern not in apply], apply

    if not has_operator(first, "match", first.span, reporter):
        return [], []
    match = reader.read_list(first, "match")
    if alone:
        help = "add '(apply ...)', or change 'match' to 'combine' if its C++ also rewrites"
        reporter.error("bad-rule", "this match has no apply", first.operator_span, help=help)
    elif has_operator(second, "apply", second.span, reporter):
        return match, reader.read_list(second, "apply")
    return match, []


def _check_use_of_code(rule: Rule, reporter: Reporter) -> None:
    code = [pattern for pattern in rule.apply if isinstance(pattern, CXXPattern)]
    if len(code) == len(rule.apply):
        if rule.only_if_legal:
            message = "GIOnlyIfLegal cannot see what this C++ builds"
            help = "ask Helper.isLegalOrBeforeLegalizer in the match code"
            reporter.error("bad-rule", message, code[0].span, help=help)
    elif rule.is_old:
        pass  # LLVM 18 allows both of the following.
    elif code:
        reporter.error("mixed-apply", "an apply is either all C++ or all patterns", code[0].span)
    elif rule.match_data:
        message = "match data needs an apply in C++ to read it"
        reporter.error("mixed-apply", message, rule.match_data[0].span)
