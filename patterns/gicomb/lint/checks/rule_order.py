"""Reports rules that are tried before one that is listed earlier and matches the same input."""

from collections.abc import Iterator, Sequence

from gicomb.lint.definition import Lint
from gicomb.lint.findings import finding, made_at
from gicomb.lint.order_reasons import why_first
from gicomb.lint.overtaking import Overtaking, known_to_matter, overlapping
from gicomb.lint.rule_set import RuleSet
from gicomb.mir.printer import print_inline
from gicomb.rules.rule import Rule
from gicomb.simulate.example import Names, as_mir, assumptions
from gicomb.simulate.outcome import Outcome
from gicomb.source.catalogue import Entry
from gicomb.source.diagnostics import Diagnostic, Note

_NAMES_SHOWN = 20

_RULES = """\
def negate : GICombineRule<
  (defs root:$d),
  (match (G_MUL $d, $x, -1)),
  (apply (G_SUB $d, 0, $x))>;
def sink_negation : GICombineRule<
  (defs root:$d),
  (match (G_MUL $d, (G_SUB 0, $x), GIConstant:$c)),
  (apply (G_MUL $d, $x, (GINeg $c)))>;
"""
_ENTRY = Entry(
    "rule-order",
    "GC302",
    "warning",
    summary="overlapping rules that are not tried in their listed order",
    details="""\
Like llvm-tblgen, gicomb tries `wip_match_opcode` rules first, then the more specific
pattern, and only then goes by the list. The patterns of these two rules both match the
input that the note shows, and the one that is listed later is tried first. List them in
the order that they are tried, or compile with `--order=listed`. Rules that overtake the
same rule share one finding.

By default this is reported only where it is known to change a result. Either both rules
are patterns, and the two orders end in different code once all rules have run; or the
rule that is tried first has no `return` in its C++, and takes every input of the other.
""",
    bad=_RULES + 'def C : GICombiner<"CImpl", [negate, sink_negation]>;\n',
    good=_RULES + 'def C : GICombiner<"CImpl", [sink_negation, negate]>;\n',
    by_default="in part",
)


def _overtaken_rules(rule_set: RuleSet) -> Iterator[Diagnostic]:
    found = list(known_to_matter(rule_set))
    if rule_set.analysis.context.selection.wants(_ENTRY.name, optional=True):
        found += overlapping(rule_set, {each.first.rule for each in found})
    groups: dict[tuple[Rule, bool], list[Overtaking]] = {}
    for each in found:
        groups.setdefault((each.second.rule, each.matters), []).append(each)
    return (_report(rule_set, group) for group in groups.values())


def _report(rule_set: RuleSet, group: list[Overtaking]) -> Diagnostic:
    """The rules that overtake one rule share a finding, at the first of them that is checked."""
    example, *more = sorted(
        group, key=lambda o: (o.first.rule not in rule_set.checked, rule_set.numbers[o.first.rule])
    )
    rule, overtaken = example.first.rule, example.second.rule
    at, other = (rule, overtaken) if rule in rule_set.checked else (overtaken, rule)
    notes = [*map(Note, _effects(example))]
    if more:
        names = _names([each.first.rule for each in more])
        notes.append(Note(f"'{overtaken.name}' is also overtaken by {names}"))
    notes.append(Note(f"'{other.name}' is defined here", made_at(other.record)))
    message = (
        f"'{rule.name}' is tried before '{overtaken.name}', "
        f"which '{rule_set.record.name}' lists first: {why_first(example.first, example.second)}"
    )
    help = f"if that is meant, list '{rule.name}' first; if not, compile with --order=listed"
    optional = not example.matters
    return finding("rule-order", message, at.record, None, notes, help=help, optional=optional)


def _effects(example: Overtaking) -> Iterator[str]:
    first, second, names = example.first, example.second, Names()

    def shown(outcome: Outcome) -> str:
        built = as_mir(example.input, dict(names), outcome.built)
        kept = [names[value] for value in outcome.outputs if value in names]
        return " and ".join([print_inline(built)] * bool(built) + kept) or "nothing"

    yield f"the patterns of both match {print_inline(as_mir(example.input, names))}"
    if assumed := assumptions(example.input, names):
        yield f"that is if {' and '.join(assumed)}"
    if difference := example.difference:
        yield f"once all rules have run, that is {shown(difference.as_tried)}"
        yield f"in the listed order, it would be {shown(difference.as_listed)}"
        if difference.passed:
            yield f"that is unless one of these takes the input first: {_names(difference.passed)}"
    elif example.takes_all:
        yield (
            f"'{second.title}' never fires on {second.root.name}: '{first.rule.name}' matches "
            "all that it does, and its C++ has no 'return'"
        )
    else:
        yield "it is not known that this changes a result"


def _names(rules: Sequence[Rule]) -> str:
    names = ", ".join(f"'{rule.name}'" for rule in rules[:_NAMES_SHOWN])
    return names + f" and {len(rules) - _NAMES_SHOWN} more" * (len(rules) > _NAMES_SHOWN)


LINT = Lint([_ENTRY], on_rule_set=_overtaken_rules)
