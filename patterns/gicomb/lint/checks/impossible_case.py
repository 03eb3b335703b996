"""Finds a case of a test that can never hold, in a rule that can fire all the same."""

from collections.abc import Iterator
from contextlib import suppress

from gicomb.lint.definition import Lint
from gicomb.lint.findings import finding, is_own
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.checks import Either, InLanes
from gicomb.matcher.instances import instances
from gicomb.rules.patterns import Connective, Logic, PatFragPattern, patterns_within
from gicomb.rules.rule import Rule
from gicomb.simulate.contradictions import apart_from
from gicomb.simulate.facts import in_one_lane
from gicomb.simulate.graph import Conflict
from gicomb.simulate.sketch import sketch
from gicomb.source.catalogue import Entry
from gicomb.source.diagnostics import Diagnostic
from gicomb.source.files import Span

_MOST_CANDIDATES = 64

_RULE = """\
def r : GICombineRule<
  (defs root:$d),
  (match (G_MUL $d, $x, GISplat:$c), (GIUlt $c, 8),
         (GIAnyOf (GIEq $c, 1), (GIEq $c, {}))),
  (apply [{{ fold(${{d}}); }}])>;
"""
_ENTRY = Entry(
    "impossible-case",
    "GC310",
    "warning",
    summary="a case of a `GIAnyOf`, or what a `not` excludes, that can never hold",
    details="""\
The rest of the match rules it out, so the rule would do the same without it. This is
reported only for a test that stands in the rule's own match, and that uses no PatFrag,
since a class or a PatFrag may serve other rules.
""",
    bad=_RULE.format(9),
    good=_RULE.format(3),
)


def _impossible_cases(rule: Rule, candidates: list[Candidate]) -> Iterator[Diagnostic]:
    possible = [each for each in candidates if not each.alternative.impossible]
    for test in rule.match if 0 < len(possible) <= _MOST_CANDIDATES else ():
        if not isinstance(test, Logic) or not is_own(rule.record, test.span):
            continue
        is_not = test.connective is Connective.NOT
        has_fragment = any(isinstance(each, PatFragPattern) for each in patterns_within([test]))
        if has_fragment or not (is_not or test.connective is Connective.ANY_OF):
            continue
        dead = set(range(len(test.cases)))
        for candidate in possible:
            dead = dead and dead & _dead_cases(candidate, test)
        if is_not and dead:
            message = f"in '{rule.name}', what this excludes can never hold"
            yield finding(
                "impossible-case", message, rule.record, test.span, help="remove the test"
            )
        elif len(dead) < len(test.cases):  # With no case left, `never-fires` is reported.
            for position in sorted(dead):
                message = f"in '{rule.name}', this case can never hold"
                span = _span_of(test, position)
                yield finding(
                    "impossible-case", message, rule.record, span, help="correct or remove it"
                )


def _dead_cases(candidate: Candidate, test: Logic) -> set[int]:
    """Gives the positions of the written cases that the other checks of a candidate refute."""
    own = [check for check, span in candidate.checks.items() if span == test.span]
    whole = next((check for check in own if isinstance(check, Either | InLanes)), None)
    parts = in_one_lane(whole) if isinstance(whole, InLanes) else (whole,)
    if whole is None or len(parts) != 1 or not isinstance(either := parts[0], Either):
        return set()
    if either.negated != (test.connective is Connective.NOT):
        return set()
    with suppress(Conflict, StopIteration):
        # The members of a set that one candidate has take the same types, so any will do.
        graph = sketch(next(instances(candidate)))
        graph.given = candidate.checks
        rest = apart_from(whole, graph, in_lane=whole is not either)
        refuted = [rest.refutes(case) for case in either.cases]
        if either.negated:
            return {0} if all(refuted) else set()
        # Lowering joins a choice within a choice, and splits a case by the groups of its sets.
        is_as_written = len(refuted) == len(test.cases)
        return {n for n, is_refuted in enumerate(refuted) if is_refuted and is_as_written}
    return set()


def _span_of(test: Logic, position: int) -> Span:
    patterns = test.cases[position].patterns
    return patterns[-1].span if patterns and test.span.contains(patterns[-1].span) else test.span


LINT = Lint([_ENTRY], on_rule=_impossible_cases)
