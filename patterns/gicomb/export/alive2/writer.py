"""Writes rules as a file for `alive-tv`: a function `@src` and a function `@tgt` for each pair."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import attrs

from gicomb.export.alive2.claims import Outcome, pairs_for
from gicomb.export.alive2.ir import identifier, unused_name
from gicomb.export.alive2.opcodes import COUNTERPARTS
from gicomb.export.alive2.pair import Pair
from gicomb.export.results import Unsayable, Written
from gicomb.matcher.actions import Build, NewRegister
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.checks import UserPredicate
from gicomb.matcher.instances import instances, needs_unrolling
from gicomb.matcher.lower import lower, lower_alternative
from gicomb.matcher.lowered import without_source
from gicomb.prove.claim import Claim, Vacuous
from gicomb.prove.meanings import Meanings
from gicomb.prove.meanings_table import meanings_in
from gicomb.prove.read_claims import read_claims
from gicomb.rules.alternatives import commutable
from gicomb.rules.patterns import CodeGenInstructionPattern
from gicomb.rules.rule import Rule
from gicomb.rules.rulebook import RuleBook
from gicomb.smt.machine import Unsupported
from gicomb.source.diagnostics import Diagnostic
from gicomb.source.files import Span
from gicomb.source.render import printable
from gicomb.workers import parallel_map


class _Work(NamedTuple):
    candidate: Candidate
    claims: list[Claim]


class _Entry(NamedTuple):
    rule: str
    variant: tuple[str, ...]
    pair: Pair


def write_alive2(rules: Sequence[Rule], book: RuleBook, jobs: int | None = None) -> Written:
    """Each rule is verified first, so that a wrong one is written at types that show its fault."""
    meanings = meanings_in(book)
    work: dict[Rule, list[_Work]] = {}
    errors: dict[Rule, Diagnostic] = {}
    entries: list[_Entry] = []
    for rule in rules:
        try:
            work[rule] = [*_work_for(rule, meanings)]
        except Unsayable as error:
            errors[rule] = error.diagnostic(rule.name, rule.record.span)
    everything = [each.claims for own in work.values() for each in own]
    with parallel_map(jobs, len(everything)) as mapped:
        # Jobs differ widely in cost, and a generator's items are handed out one at a time.
        outcomes = iter([*mapped(pairs_for, (job for job in everything))])
    for rule, own in work.items():
        try:
            entries += _entries(rule, own, [*islice(outcomes, len(own))])
        except Unsayable as error:
            errors[rule] = error.diagnostic(rule.name, rule.record.span)
    return Written(_file(entries), [errors[rule] for rule in rules if rule in errors])


def _work_for(rule: Rule, meanings: Meanings) -> Iterator[_Work]:
    if all(alternative.impossible for alternative in rule.alternatives):
        return
    for candidate in _candidates(rule, meanings):
        if code := candidate.rewrite.apply_code:
            raise Unsayable("an apply in C++ has no counterpart in LLVM IR", code[0].span)
        for instance in instances(candidate):
            _require_counterparts(instance, meanings)
            try:
                claims = read_claims(without_source(instance), rule.extended_llt, meanings)
            except Unsupported as error:
                raise Unsayable(f"the rule has no counterpart in LLVM IR: {error}") from None
            except Vacuous:
                continue
            for node in (node for claim in claims for node in claim.nodes):
                _require(node.opcode, instance)
            yield _Work(instance, [_with_new_names(each, instance) for each in claims])


def _candidates(rule: Rule, meanings: Meanings) -> list[Candidate]:
    """A generic opcode that commutes gives the same in either order, so one proof covers both.

    A target's opcode may be marked as commuting although its meaning does not, so it gets both.
    """
    commuting = (pattern for each in rule.alternatives for pattern in commutable(each))
    if any(pattern.instruction.name in meanings for pattern in commuting):
        return lower(rule)
    return [found for each in rule.alternatives for found in lower_alternative(rule, each)]


def _with_new_names(claim: Claim, instance: Candidate) -> Claim:
    """Adds the apply's names for new registers, unless unrolling a loop has renumbered those."""
    made = (each for each in instance.rewrite.actions if isinstance(each, NewRegister))
    names = {each.temp: each.name for each in made if each.name and each.name.isidentifier()}
    return claim if needs_unrolling(instance) else attrs.evolve(claim, names=claim.names | names)


def _require_counterparts(instance: Candidate, meanings: Meanings) -> None:
    matched = (each.pattern.instruction for each in instance.matched.values())
    actions = instance.rewrite.single_actions
    built = (each.instruction for each in actions if isinstance(each, Build) and not each.choice)
    for instruction in (instance.root, *matched, *built):
        if instruction.name not in meanings:
            _require(instruction.name, instance)


def _require(opcode: str, instance: Candidate) -> None:
    if opcode in COUNTERPARTS:
        return
    patterns = [each.pattern for each in instance.matched.values()] + instance.alternative.builds
    named = (p for p in patterns if isinstance(p, CodeGenInstructionPattern))
    span = next((p.operator_span for p in named if p.instruction.name == opcode), None)
    raise Unsayable(f"{opcode} has no counterpart in LLVM IR that gicomb can write", span)


def _entries(rule: Rule, work: Sequence[_Work], outcomes: Sequence[Outcome]) -> list[_Entry]:
    entries: dict[Pair, _Entry] = {}
    for (candidate, _), outcome in zip(work, outcomes, strict=True):
        if outcome.refusal:
            span = _code_of(candidate) if outcome.verdict == "guarded" else None
            raise Unsayable(outcome.refusal, span)
        for variant, pair in outcome.pairs:
            entries.setdefault(pair, _Entry(rule.name, variant, pair))
    if not entries:
        raise Unsayable("the rule can never match, so there is nothing to check")
    return [*entries.values()]


def _code_of(candidate: Candidate) -> Span | None:
    predicates = (each.code for each, _ in candidate.guards if isinstance(each, UserPredicate))
    return next((code.span for code in (*predicates, *candidate.rewrite.match_code)), None)


def _file(entries: Sequence[_Entry]) -> str:
    """`alive-tv` pairs up the functions whose names have the same text after `src_` and `tgt_`."""
    parts: list[str] = []
    taken: set[str] = set()
    for rule, variant, pair in entries:
        suffix = f"_{unused_name(rule, taken, '.')}" if len(entries) > 1 else ""
        title = f"{rule} ({', '.join(variant)})" if variant else rule
        comment = "".join(f"; {printable(line)}\n" for line in (title, *pair.notes))
        source, target = (
            f"define {pair.result} {identifier('@', n + suffix)}" for n in ("src", "tgt")
        )
        parts += [comment + source + pair.source, target + pair.target]
    if declarations := sorted({line for each in entries for line in each.pair.declarations}):
        parts.append("".join(f"{line}\n" for line in declarations))
    return "\n".join(parts)
