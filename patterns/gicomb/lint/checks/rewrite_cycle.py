"""Finds rules that rewrite each other, or themselves, without end.

A rule is only ever blamed once it has been run on an input and seen to go round.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from gicomb.lint.definition import Lint
from gicomb.lint.findings import finding
from gicomb.lint.rule_set import RuleSet
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.checks import TypeIs
from gicomb.mir.printer import print_inline
from gicomb.simulate.budget import for_checks
from gicomb.simulate.chains import Chains, input_of, suspects_of
from gicomb.simulate.index import TESTS_OF_VALUES
from gicomb.simulate.variants import examples
from gicomb.simulate.witness import UNUSUAL
from gicomb.simulate.worklist import Cycle, run_from
from gicomb.source.catalogue import Entry
from gicomb.source.diagnostics import Diagnostic, Note

_STARTS = 32
"""At most this many variants of one rule start a run."""
_LONG_RUN = 16
_STEPS_SHOWN = 12
_MODES = ("fixed-point (LLVM's default)", "single-pass (most targets' own)")

_ENTRY = Entry(
    "rewrite-cycle",
    "GC303",
    "warning",
    summary="rules that rewrite each other, or themselves, without end",
    details="""\
The rules were run on the input that the note shows, in the order that they are tried,
and went round for ever. A compiler would hang on it, if its combiner has the worklist
that a note names. Rules with C++ are never blamed; if one of them is tried first and
might break the cycle, a note names it.
""",
    bad="""\
def to_shift : GICombineRule<
  (defs root:$d),
  (match (G_ADD $d, $x, $x)),
  (apply (G_SHL $d, $x, (GITypeOf<"$x"> 1)))>;
def to_sum : GICombineRule<
  (defs root:$d),
  (match (G_SHL $d, $x, 1)),
  (apply (G_ADD $d, $x, $x))>;
def C : GICombiner<"CImpl", [to_shift, to_sum]>;
""",
    good="""\
def to_shift : GICombineRule<
  (defs root:$d),
  (match (G_ADD $d, $x, $x)),
  (apply (G_SHL $d, $x, (GITypeOf<"$x"> 1)))>;
def C : GICombiner<"CImpl", [to_shift]>;
""",
)


def find_cycles(rule_set: RuleSet) -> Iterator[Cycle]:
    suspects = {c: None for c in suspects_of(rule_set.ordered) if c not in rule_set.shadows}
    if not any(candidate.rule in rule_set.checked for candidate in suspects):
        return
    indexes, budget = rule_set.indexes, for_checks()
    chains = Chains(indexes, suspects)
    done: set[Candidate] = set()
    found = set()
    by_rule = groupby(sorted(suspects, key=lambda c: rule_set.numbers[c.rule]), lambda c: c.rule)
    searched = set()
    for candidate, variant in (start for _, own in by_rule for start in _starts(own)):
        rule_set.checkpoint()
        # The members of a set mostly behave alike, so only the first has a full search.
        is_brief = (shape := (candidate.alternative, candidate.variant)) in searched
        searched.add(shape)
        for chain, graph in (
            () if candidate in done else chains.starting_at(candidate, variant, is_brief)
        ):
            rule_set.checkpoint()
            cycle, fired = run_from(candidate, graph, indexes, budget)
            meant = {candidate, *(link.candidate for link in chain)}
            preferred, before = None, None
            for unusual in UNUSUAL:
                others = {step.candidate for step in fired} - meant
                if cycle or others == before or not any(map(_is_special_case, others)):
                    break
                before = others
                (graph, _), preferred = input_of(variant, chain), unusual
                cycle, fired = run_from(candidate, graph, indexes, budget, preferred)
            if len(fired) > 1:  # The modes only differ in what follows the first firing.
                graph, _ = input_of(variant, chain)
                other, _ = run_from(candidate, graph, indexes, budget, preferred, single_pass=True)
                cycle = cycle._replace(in_both_modes=bool(other)) if cycle else other
            # A run from any rule of a long run would repeat most of it, so those are skipped.
            if len(fired) > _LONG_RUN:
                done.update(step.candidate for step in fired)
            if cycle:
                done.update(step.candidate for step in cycle.steps)
                rules = frozenset(step.candidate.rule for step in cycle.steps)
                if rules not in found:
                    found.add(rules)
                    yield cycle
            if candidate in done:
                break


def _starts(candidates: Iterable[Candidate]) -> list[tuple[Candidate, Candidate]]:
    """Gives some variants of one rule's candidates. Each candidate has one before any has two."""
    starts = [(n, c, v) for c in islice(candidates, _STARTS) for n, v in enumerate(examples(c))]
    return [start[1:] for start in sorted(starts, key=lambda start: start[0])[:_STARTS]]


def _is_special_case(candidate: Candidate) -> bool:
    """Whether a candidate may have fired only because of the type or constant that was chosen."""
    return any(isinstance(check, (*TESTS_OF_VALUES, TypeIs)) for check in candidate.checks)


def _report_cycle(rule_set: RuleSet, cycle: Cycle) -> Iterator[Diagnostic]:
    steps = cycle.steps
    rules = [step.candidate.rule for step in steps]
    ours = [rule for rule in rules if rule in rule_set.checked]
    if not ours:
        return
    first = rules.index(min(ours, key=rule_set.numbers.__getitem__))
    steps, rules = steps[first:] + steps[:first], rules[first:] + rules[:first]
    names = [f"'{rule.name}'" for rule in dict.fromkeys(rules)]
    if len(names) == 1:
        message = f"{names[0]} matches its own result, and rewrites it without end"
    else:
        circle = " -> ".join(rule.name for rule in [*rules, rules[0]])
        message = (
            f"{', '.join(names[:-1])} and {names[-1]} rewrite each other without end: {circle}"
        )

    notes = []
    for step in steps[:_STEPS_SHOWN]:
        candidate = step.candidate
        built = [node.opcode for node in step.built if node.instruction] or ["an existing value"]
        text = f"'{candidate.title}' turns {candidate.root.name} into {' and '.join(built)}"
        notes.append(Note(text, candidate.alternative.root.span))
    notes.append(Note(f"one input that never settles is {print_inline(cycle.start)}"))
    reuses = any(step.needs_plain_builder for step in steps)
    if assumed := cycle.assumed + ["the pass builds without CSE"] * reuses:
        notes.append(Note(f"that is if {' and '.join(assumed)}"))
    if passed := [f"'{r.name}'" for r in dict.fromkeys(r for s in steps for r in s.passed)]:
        shown = ", ".join(passed[:3]) + f" and {len(passed) - 3} more" * (len(passed) > 3)
        notes.append(
            Note(f"it ends only if C++ or a predicate lets one of these fire first: {shown}")
        )
    if cycle.in_both_modes:
        notes.append(Note(f"it happens with both worklists: {' and '.join(_MODES)}"))
    else:
        mode, other = _MODES[::-1] if cycle.single_pass else _MODES
        notes.append(Note(f"it happens with the worklist {mode}, but was not seen with {other}"))
    help = "choose one form as canonical, and rewrite only towards it"
    yield finding("rewrite-cycle", message, rules[0].record, None, notes, help=help)


def _cycles(rule_set: RuleSet) -> Iterator[Diagnostic]:
    for cycle in find_cycles(rule_set):
        yield from _report_cycle(rule_set, cycle)


LINT = Lint([_ENTRY], on_rule_set=_cycles, limits_fixes=True)
