"""Finds rules and alternatives that never fire, because one that is tried earlier always does."""

from collections.abc import Iterator
from contextlib import suppress

from gicomb.lint.findings import finding, made_at
from gicomb.lint.rule_set import Listing
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.checks import CanReplace, Legal
from gicomb.rules.patterns import AnyOpcodePattern
from gicomb.rules.rule import Rule
from gicomb.simulate.budget import for_checks
from gicomb.simulate.holds import Undecided, can_replace, has_code
from gicomb.source.diagnostics import Diagnostic, Note


def find_shadows(listing: Listing) -> dict[Candidate, Candidate]:
    """For each candidate that is shadowed, an earlier one that fires on all of its inputs."""
    shadows, budget = {}, for_checks()
    for index in listing.indexes.values():
        decisive = index.where(map(_fires_if_it_matches, index.candidates))
        for position, candidate in enumerate(index.candidates):
            earlier = decisive & ((1 << position) - 1)
            if not earlier or not (graph := listing.graph(candidate)):
                continue
            with suppress(Undecided):
                for other in index.matching(graph, graph.root, earlier, budget):
                    # A nested instruction that `other` folds is one that `candidate` must fold too.
                    if can_replace(other, graph, graph.root):
                        shadows[candidate] = other
                        break
    return shadows


def _fires_if_it_matches(candidate: Candidate) -> bool:
    """Even the C++ of an apply may return false."""
    asks_legalizer = any(isinstance(guard, Legal) for guard, _ in candidate.guards)
    return not (has_code(candidate) or candidate.rule.predicates or asks_legalizer)


def report_shadows(listing: Listing, shadows: dict[Candidate, Candidate]) -> Iterator[Diagnostic]:
    """The operand orders of one alternative are not written, so they count only all together."""
    rules: dict[Rule, dict[object, list[Candidate]]] = {c.rule: {} for c in shadows}
    for candidates in listing.ordered.values():
        for c in candidates:
            if c.rule in rules and not c.alternative.impossible:
                rules[c.rule].setdefault((c.alternative, c.root), []).append(c)
    for rule, alternatives in rules.items():
        dead = [each for each in alternatives.values() if all(c in shadows for c in each)]
        whole = len(dead) == len(alternatives)
        for group in [[c for each in dead for c in each]] if whole else dead:
            winners = {shadows[c].rule: shadows[c] for c in group}
            if whole:
                winners.pop(rule, None)
            part = None if whole else group[0]
            yield from _report(listing, rule, part, group, [*winners.values()])


def _report(
    listing: Listing,
    rule: Rule,
    part: Candidate | None,
    losers: list[Candidate],
    winners: list[Candidate],
) -> Iterator[Diagnostic]:
    at = next((r for r in (rule, *(w.rule for w in winners)) if r in listing.checked), None)
    if at is None:
        return
    subject, span = f"'{rule.name}'", None
    if part and isinstance(rule.root, AnyOpcodePattern):
        subject, span = f"on {part.root.name}, {subject}", rule.root.instructions[part.root]
    elif part:
        subject = f"the alternative {', '.join(part.alternative.choices)} of {subject}"
    names = [
        f"its alternative {', '.join(w.variant)}" if w.rule is rule else f"'{w.rule.name}'"
        for w in winners
    ]
    message = (
        f"{subject} is shadowed in '{listing.record.name}': {' or '.join(names)} always fires first"
    )

    notes = [] if at is rule else [Note(f"'{rule.name}' is defined here", made_at(rule.record))]
    if part and part.alternative.choices:
        notes.append(Note("the alternative matches this", part.alternative.root.span))
    for winner in winners:
        later = listing.numbers[winner.rule] > listing.numbers[rule]
        text = (
            f"'{winner.title}' matches all that it does"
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
