"""Finds rules that are tried before one that is listed earlier and matches the same input."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from gicomb.lint.definition import Lint
from gicomb.lint.findings import finding, made_at
from gicomb.lint.rule_set import RuleSet
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.priority import OnInstruction, OnOperand, Priority, priority, types_read_by
from gicomb.mir.printer import print_inline
from gicomb.rules.rule import Rule
from gicomb.simulate.budget import Budget
from gicomb.simulate.example import as_mir
from gicomb.simulate.graph import Conflict, Graph, unify
from gicomb.simulate.holds import Undecided, can_replace, matches
from gicomb.simulate.sketch import sketch
from gicomb.simulate.witness import close
from gicomb.source.catalogue import Entry
from gicomb.source.diagnostics import Diagnostic, Note

_NAMES_SHOWN = 20
_ON_OPERAND = {
    OnOperand.REPEATED_NAME: "a repeated name",
    OnOperand.INTRINSIC_OR_PREDICATE: "an intrinsic or predicate",
    OnOperand.INSTRUCTION: "a nested instruction",
    OnOperand.LITERAL: "a literal",
    OnOperand.IMMEDIATE: "an immediate",
    OnOperand.ANY_CONSTANT: "a constant",
    OnOperand.TYPE: "a type",
    OnOperand.TYPE_IS_READ: "a type that the apply reads",
}
_ON_INSTRUCTION = {
    OnInstruction.PACK_BOUND: "a GIVariadic",
    OnInstruction.CODE: "C++",
    OnInstruction.FLAGS: "flags",
}

_RULES = """\
def general : GICombineRule<
  (defs root:$d),
  (match (G_SUB $d, $x, $y)),
  (apply [{ return general(${d}); }])>;
def special : GICombineRule<
  (defs root:$d),
  (match (G_SUB $d, $x, $x)),
  (apply (G_CONSTANT $d, 0))>;
"""
_ENTRY = Entry(
    "rule-order",
    "GC302",
    "warning",
    summary="overlapping rules that are not tried in their listed order",
    details="""\
Like llvm-tblgen, gicomb tries `wip_match_opcode` rules first, then the more specific
pattern, and only then goes by the list. The patterns of these two rules both match the
input that the note shows, and the one that is listed later is tried first. Their C++
may still tell them apart.

List them in the order that they are tried, or compile with `--order=listed`.
Rules that overtake the same rule share one finding.
""",
    bad=_RULES + 'def C : GICombiner<"CImpl", [general, special]>;\n',
    good=_RULES + 'def C : GICombiner<"CImpl", [special, general]>;\n',
)


class Overtaking(NamedTuple):
    first: Candidate
    """The candidate that is tried first, although it is listed second."""
    second: Candidate
    input: Graph


def find_overtaking(rule_set: RuleSet) -> Iterator[Overtaking]:
    """Gives one example for each rule that overtakes another, unless that other is shadowed."""
    found, budget = set[Rule](), Budget(24, 2_000)
    for index in rule_set.indexes.values():
        checked = index.where(c.rule in rule_set.checked for c in index.candidates)
        alive = [(p, c) for p, c in enumerate(index.candidates) if c not in rule_set.shadows]
        alive.sort(key=lambda item: rule_set.numbers[item[1].rule])
        listed_before = 0
        for rule, own in groupby(alive, key=lambda item: item[1].rule):
            among = listed_before if rule in rule_set.checked else listed_before & checked
            for position, candidate in own:
                listed_before |= 1 << position
                passed = among >> position << position
                if rule in found or not passed or not (graph := rule_set.graph(candidate)):
                    continue
                likely = index.each(index.possible(graph, graph.root, passed))
                for other in budget.limit(likely):
                    if rule_set.graph(other) and (both := common_input(candidate, other)):
                        found.add(rule)
                        yield Overtaking(candidate, other, both)
                        break


def common_input(a: Candidate, b: Candidate) -> Graph | None:
    """Gives an input that passes the checks of both candidates, if one is found."""
    try:
        graph, other = sketch(a), sketch(b)
        unify(graph.root, other.root)
        graph.conditions += other.conditions
        close(graph)
        root = graph.root
        if all(matches(c, graph, root) and can_replace(c, graph, root) for c in (a, b)):
            return graph
    except (Conflict, Undecided):
        pass
    return None


def _report_overtaking(rule_set: RuleSet) -> Iterator[Diagnostic]:
    """The rules that overtake one rule share a finding, at the first of them that is checked."""
    by_overtaken: dict[Rule, list[Overtaking]] = {}
    for each in find_overtaking(rule_set):
        by_overtaken.setdefault(each.second.rule, []).append(each)
    for overtaken, group in by_overtaken.items():
        group.sort(
            key=lambda o: (o.first.rule not in rule_set.checked, rule_set.numbers[o.first.rule])
        )
        (first, second, both), *more = group
        rule = first.rule
        at, other = (rule, overtaken) if rule in rule_set.checked else (overtaken, rule)
        example = print_inline(as_mir(both))
        notes = [
            Note(f"the patterns of both match {example}"),
            Note(f"'{other.name}' is defined here", made_at(other.record)),
        ]
        if more:
            names = ", ".join(f"'{o.first.rule.name}'" for o in more[:_NAMES_SHOWN])
            names += f" and {len(more) - _NAMES_SHOWN} more" * (len(more) > _NAMES_SHOWN)
            notes.insert(1, Note(f"'{overtaken.name}' is also overtaken by {names}"))
        message = (
            f"'{rule.name}' is tried before '{overtaken.name}', "
            f"which '{rule_set.record.name}' lists first: {_reason(first, second)}"
        )
        help = f"if that is meant, list '{rule.name}' first; if not, compile with --order=listed"
        yield finding("rule-order", message, at.record, None, notes, help=help)


def _reason(first: Candidate, second: Candidate) -> str:
    if second.matched and not first.matched:
        return "wip_match_opcode goes before every pattern"
    a, b = (priority(c, types_read_by(c.rule)) for c in (first, second))
    return _why(a, b, "the root") or "the rules between them sort it there"


def _why(a: Priority, b: Priority, place: str) -> str | None:
    """Names the first difference that ranks `a` above `b`."""
    if a[0] != b[0]:
        fewer = a[0] > b[0]
        return f"it names {'fewer' if fewer else 'more'} operands of {place}"
    if a[1] != b[1]:
        return f"{a[1]} sorts before {b[1]}"
    for ours, theirs in zip(a[2], b[2], strict=False):
        if ours != theirs:
            text = f"on {place}, {_ON_INSTRUCTION[ours]} ranks above {_ON_INSTRUCTION[theirs]}"
            return text if ours < theirs else None
    for number, ((_, *mine), (_, *others)) in enumerate(zip(a[3], b[3], strict=True)):
        operand = f"operand {number} of {place}"
        if len(mine) != len(others):
            tests = " and ".join(_ON_OPERAND[test[0]] for test in mine)
            return (
                f"it is more specific at {operand}, where it has {tests}"
                if len(mine) > len(others)
                else None
            )
        for one, two in zip(mine, others, strict=True):
            if one == two:
                continue
            if one > two:
                return None
            if one[0] != two[0]:
                return f"at {operand}, {_ON_OPERAND[one[0]]} ranks above {_ON_OPERAND[two[0]]}"
            if not one[1]:
                return f"at {operand}, GIConstant ranks above a nested G_CONSTANT"
            return _why(one[1], two[1], f"the nested {one[1][1]}")
    return None


LINT = Lint([_ENTRY], on_rule_set=_report_overtaking)
