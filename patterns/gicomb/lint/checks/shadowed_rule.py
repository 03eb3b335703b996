"""Finds rules and alternatives that never fire, because one that is tried earlier always does."""

from collections.abc import Iterator

from gicomb.lint.definition import Lint
from gicomb.lint.findings import finding, made_at
from gicomb.lint.rule_set import RuleSet
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.checks import CanReplace
from gicomb.rules.patterns import AnyOpcodePattern
from gicomb.rules.rule import Rule
from gicomb.source.catalogue import Entry
from gicomb.source.diagnostics import Diagnostic, Note

_ENTRY = Entry(
    "shadowed-rule",
    "GC301",
    "warning",
    summary="a rule or alternative that an earlier one always pre-empts",
    details="""\
A rule that is tried earlier matches every input that this one does, and then always
fires. This is never claimed of a rule that has C++, a subtarget predicate or
`GIOnlyIfLegal`, as those may refuse. Nor is it claimed if a copy or a hint could get
an input past the earlier rule: a literal does not match a `G_CONSTANT` behind a
`G_ASSERT_ZEXT`, for example, and a nested `G_CONSTANT` does.

`GIReplaceReg` is taken to succeed where the types are known to agree. A register class
or bank can still forbid it; a note says so where that would let the shadowed rule fire.
""",
    bad="""\
def fold : GICombineRule<
  (defs root:$d),
  (match (G_UMIN $d, $x, $x)),
  (apply (GIReplaceReg $d, $x))>;
def copy : GICombineRule<
  (defs root:$d),
  (match (G_UMIN $d, $x, $x)),
  (apply (COPY $d, $x))>;
def C : GICombiner<"CImpl", [fold, copy]>;
""",
    good="""\
def fold : GICombineRule<
  (defs root:$d),
  (match (G_UMIN $d, $x, $x)),
  (apply (GIReplaceReg $d, $x))>;
def C : GICombiner<"CImpl", [fold]>;
""",
)


def _shadowed_rules(rule_set: RuleSet) -> Iterator[Diagnostic]:
    """Reports each rule or alternative that is shadowed in all of its operand orders."""
    shadows = rule_set.shadows
    rules: dict[Rule, dict[object, list[Candidate]]] = {c.rule: {} for c in shadows}
    for candidates in rule_set.ordered.values():
        for c in candidates:
            if c.rule in rules and not c.alternative.impossible:
                rules[c.rule].setdefault((c.alternative, c.root), []).append(c)
    for rule, alternatives in rules.items():
        dead = [each for each in alternatives.values() if all(c in shadows for c in each)]
        whole = len(dead) == len(alternatives)
        for group in [[c for each in dead for c in each]] if whole else dead:
            winners = {winner.rule: winner for c in group for winner in shadows[c]}
            if whole:
                winners.pop(rule, None)
            part = None if whole else group[0]
            yield from _report(rule_set, rule, part, group, [*winners.values()])


def _report(
    rule_set: RuleSet,
    rule: Rule,
    part: Candidate | None,
    losers: list[Candidate],
    winners: list[Candidate],
) -> Iterator[Diagnostic]:
    at = next((r for r in (rule, *(w.rule for w in winners)) if r in rule_set.checked), None)
    if at is None:
        return
    subject, span = f"'{rule.name}'", None
    if part and isinstance(rule.root, AnyOpcodePattern):
        subject, span = f"on {part.root.name}, {subject}", rule.root.instructions[part.root]
    elif part:
        if part.alternative.choices:
            subject = f"the alternative {', '.join(part.alternative.choices)} of {subject}"
        siblings = rule_set.analysis.candidates(rule)
        if not part.alternative.choices or any(
            c.alternative is part.alternative and c.root is not part.root for c in siblings
        ):
            subject = f"on {part.root.name}, {subject}"
    names = [
        f"its alternative {', '.join(w.variant)}" if w.rule is rule else f"'{w.rule.name}'"
        for w in winners
    ]
    first = " or ".join(names)
    message = f"{subject} is shadowed in '{rule_set.record.name}': {first} always fires first"

    notes = [] if at is rule else [Note(f"'{rule.name}' is defined here", made_at(rule.record))]
    if part and part.alternative.choices:
        notes.append(Note("the alternative matches this", part.alternative.root.span))
    is_alone = all(len({w.rule for w in rule_set.shadows[c]}) == 1 for c in losers)
    for winner in winners:
        later = rule_set.numbers[winner.rule] > rule_set.numbers[rule]
        text = (
            f"'{winner.title}' matches {'all' if is_alone else 'some of the inputs'} that it does"
            + ", and is tried first although it is listed later" * later
        )
        notes.append(Note(text, winner.alternative.root.span))
    if any(map(_replaces, winners)) and not all(map(_replaces, losers)):
        notes.append(
            Note("only a register class or bank that forbids the replacement gets past it")
        )
    help = "remove it, or make the rule that fires first more specific"
    yield finding(
        "shadowed-rule", message, at.record, span if at is rule else None, notes, help=help
    )


def _replaces(candidate: Candidate) -> bool:
    return any(isinstance(guard, CanReplace) for guard, _ in candidate.guards)


LINT = Lint([_ENTRY], on_rule_set=_shadowed_rules, limits_fixes=True)
