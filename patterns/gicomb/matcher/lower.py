"""Lowers a rule to its candidates."""

from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import TypeAlias

from gicomb.matcher.actions import Rewrite
from gicomb.matcher.assumptions import assumptions
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.checks import Guard, SafeToFold, UserPredicate
from gicomb.matcher.lower_apply import ApplyLowering
from gicomb.matcher.lower_match import MatchLowering
from gicomb.matcher.values import ROOT, Local, verbatim
from gicomb.rules.alternatives import commutable
from gicomb.rules.patterns import AnyOpcodePattern, CodeGenInstructionPattern, CXXPattern
from gicomb.rules.rule import Alternative, Rule
from gicomb.rules.steps import Steps, alone, in_lockstep
from gicomb.source.files import Span

_Order: TypeAlias = tuple[Alternative, Sequence[CodeGenInstructionPattern]]
"""An alternative, with those of its instructions that are commuted."""


def lower(rule: Rule) -> list[Candidate]:
    """Returns a candidate for each alternative, root opcode and operand order, as listed."""
    return lower_all([rule])[rule]


def lower_all(rules: Sequence[Rule]) -> dict[Rule, list[Candidate]]:
    """Does what `lower` does for each of some rules, in less time."""
    orders = {rule: _orders(rule) for rule in rules}
    lowered = iter(in_lockstep([_lower(r, *order) for r, own in orders.items() for order in own]))
    return {rule: _distinct(rule, [*islice(lowered, len(own))]) for rule, own in orders.items()}


def _orders(rule: Rule) -> list[_Order]:
    if not rule.commutative:
        return [(each, ()) for each in rule.alternatives]
    orders = [(each, order) for each in rule.alternatives for order in operand_orders(each)]
    if any(each.members for each in rule.alternatives):
        orders.sort(key=lambda each: _position(*each))
    return orders


def _distinct(rule: Rule, lowered: list[list[Candidate]]) -> list[Candidate]:
    """An order that tests just what an earlier one does would never be the one that fires."""
    if rule.commutative:
        distinct: dict[object, list[Candidate]] = {}
        for candidates in lowered:
            distinct.setdefault(_tests(candidates), candidates)
        lowered = [*distinct.values()]
    return [candidate for candidates in lowered for candidate in candidates]


def _position(
    alternative: Alternative, commuted: Sequence[CodeGenInstructionPattern]
) -> tuple[int, int, list[int]]:
    """All the groups of a set are tried in one order of operands before any is in the next."""
    return alternative.rank, len(commuted), [*map(alternative.instructions.index, commuted)]


def operand_orders(alternative: Alternative) -> Iterator[Sequence[CodeGenInstructionPattern]]:
    """Yields each set of instructions that can be commuted, starting with the empty set."""
    patterns = commutable(alternative)
    for size in range(len(patterns) + 1):
        yield from combinations(patterns, size)


def lower_alternative(
    rule: Rule, alternative: Alternative, commuted: Sequence[CodeGenInstructionPattern] = ()
) -> list[Candidate]:
    """Returns one candidate, or one for each opcode if the root has several."""
    return alone(_lower(rule, alternative, commuted))


def _lower(
    rule: Rule, alternative: Alternative, commuted: Sequence[CodeGenInstructionPattern]
) -> Steps[list[Candidate]]:
    match = MatchLowering(alternative, commuted)
    yield
    data = {each.name: Local("data", each.name) for each in rule.match_data}
    match.meanings.update(data)
    predicates = [match.code(code) for code in alternative.predicates]
    own_code = [p for p in rule.match if isinstance(p, CXXPattern)] if rule.fuses_code else ()
    match_code = tuple(map(match.code, own_code))
    if data and any(piece in data.values() for code in predicates for piece in code.pieces):
        predicates, match_code = [], (*predicates, *match_code)  # The data lives in the rewrite.
    guards: list[tuple[Guard, Span]] = [(UserPredicate(code), code.span) for code in predicates]
    yield

    apply = ApplyLowering(rule, match) if alternative.builds else None
    yield
    apply_code = tuple([match.code(p) for p in rule.apply if isinstance(p, CXXPattern)])
    guards += assumptions(match) if len(apply_code) < len(rule.apply) else ()
    guards += apply.guards if apply else ()
    for path, matched in match.matched.items():
        if path != ROOT:
            guards.append((SafeToFold(path), matched.pattern.operator_span))
    rewrite = Rewrite(
        tuple([(name, verbatim(type, span)) for name, type, span in rule.match_data]),
        match_code,
        tuple(apply.actions) if apply else (),
        apply_code,
        erases_root=len(apply_code) < len(rule.apply),
        reuses=rule.reuses,
    )

    root, checks = alternative.root, match.checks()
    variant = (*alternative.choices, *[f"{pattern.operator} commuted" for pattern in commuted])
    if isinstance(root, AnyOpcodePattern):
        opcodes = list(root.instructions)
    elif root.opcodes:
        opcodes = [root.opcodes.members[at] for at in alternative.members[root.opcodes.leader]]
    else:
        opcodes = [root.instruction]
    shared = match.matched, match.bindings, checks, guards, rewrite, tuple(match.tested)
    return [Candidate(rule, alternative, variant, opcode, *shared) for opcode in opcodes]


def _tests(candidates: list[Candidate]) -> object:
    """Returns a key that is equal for two orders if they fire on the same inputs."""
    first = candidates[0]
    guards = frozenset(guard for guard, _ in first.guards)
    code = first.rewrite.match_code, first.rewrite.apply_code
    return tuple(each.root for each in candidates), frozenset(first.checks), guards, code
