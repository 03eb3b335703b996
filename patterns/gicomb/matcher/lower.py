"""Lowers a rule to its candidates."""

from collections.abc import Iterator, Sequence
from itertools import combinations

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
from gicomb.source.files import Span


def lower(rule: Rule) -> list[Candidate]:
    """Returns a candidate for each alternative, root opcode and operand order, as listed."""
    if not rule.commutative:
        return [c for each in rule.alternatives for c in lower_alternative(rule, each)]
    # An order that tests just what an earlier one does would never be the one that fires.
    distinct: dict[object, Candidate] = {}
    for alternative in rule.alternatives:
        for commuted in operand_orders(alternative):
            for candidate in lower_alternative(rule, alternative, commuted):
                distinct.setdefault(_tests(candidate), candidate)
    return list(distinct.values())


def operand_orders(alternative: Alternative) -> Iterator[Sequence[CodeGenInstructionPattern]]:
    """Yields each set of instructions that can be commuted, starting with the empty set."""
    patterns = commutable(alternative)
    for size in range(len(patterns) + 1):
        yield from combinations(patterns, size)


def lower_alternative(
    rule: Rule, alternative: Alternative, commuted: Sequence[CodeGenInstructionPattern] = ()
) -> list[Candidate]:
    """Returns one candidate, or for `wip_match_opcode` one for each opcode."""
    match = MatchLowering(alternative, commuted)
    data = [Local("data", each.name) for each in rule.match_data]
    match.meanings.update((str(local.key), local) for local in data)
    predicates = [match.code(code) for code in alternative.predicates]
    own_code = [p for p in rule.match if isinstance(p, CXXPattern)] if rule.fuses_code else ()
    match_code = tuple(map(match.code, own_code))
    if any(piece in data for code in predicates for piece in code.pieces):
        predicates, match_code = [], (*predicates, *match_code)  # The data lives in the rewrite.
    guards: list[tuple[Guard, Span]] = [(UserPredicate(code), code.span) for code in predicates]

    apply = ApplyLowering(rule, match)
    apply_code = tuple(match.code(p) for p in rule.apply if isinstance(p, CXXPattern))
    guards += assumptions(rule, match) if len(apply_code) < len(rule.apply) else ()
    guards += apply.guards
    for path, matched in match.matched.items():
        if path != ROOT:
            guards.append((SafeToFold(path), matched.pattern.operator_span))
    rewrite = Rewrite(
        tuple((name, verbatim(type, span)) for name, type, span in rule.match_data),
        match_code,
        tuple(apply.actions),
        apply_code,
        erases_root=len(apply_code) < len(rule.apply),
    )

    root, checks = alternative.root, match.checks()
    variant = (*alternative.choices, *(f"{pattern.operator} commuted" for pattern in commuted))
    opcodes = root.instructions if isinstance(root, AnyOpcodePattern) else [root.instruction]
    shared = match.matched, match.bindings, checks, guards, rewrite
    return [Candidate(rule, alternative, variant, opcode, *shared) for opcode in opcodes]


def _tests(candidate: Candidate) -> object:
    """Returns a key that is equal for two candidates if they fire on the same inputs."""
    rewrite = candidate.rewrite
    guards = frozenset(guard for guard, _ in candidate.guards)
    code = rewrite.match_code, rewrite.apply_code
    return candidate.root, frozenset(candidate.checks), guards, code
