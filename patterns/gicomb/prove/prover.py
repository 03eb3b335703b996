"""Verifies rules: one in this process, or those of a file on all cores."""

import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import attrs

from gicomb.matcher.instances import instances
from gicomb.matcher.lower import lower
from gicomb.matcher.lowered import Lowered, without_source
from gicomb.project.context import StrPath
from gicomb.prove.check_claims import Settings, decide
from gicomb.prove.chosen_rules import chosen_rules
from gicomb.prove.claim import Claim, Vacuous
from gicomb.prove.inherited_flags import may_gain_flags, note_on
from gicomb.prove.meanings import Meanings
from gicomb.prove.meanings_table import meanings_in
from gicomb.prove.read_claims import read_claims
from gicomb.prove.report import undecided_at
from gicomb.prove.verdicts import Decision, Result, combine
from gicomb.rules.load import open_in_project
from gicomb.rules.rule import Rule
from gicomb.rules.stock.refusals import uses_extension
from gicomb.smt.machine import Unsupported
from gicomb.source.files import Reader, read_text
from gicomb.workers import parallel_map

Progress = Callable[[int, int], None]
"""A callback that takes the number of instances that are decided, and their total."""

DEFAULTS = Settings()
_NO_TYPES = Decision("unsupported", "its match is valid at none of the types that are tried")
_NO_INSTANCE = Decision("vacuous", "its tests rule out each of its opcodes and predicates")


def verify_rules(
    path: StrPath,
    rules: Sequence[str] | None = None,
    *,
    combiners: Sequence[str] | None = None,
    inherit_flags: bool = False,
    timeout: float = DEFAULTS.timeout,
    widths: Sequence[int] | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    include_dirs: Sequence[StrPath] = (),
    defines: Sequence[str] = (),
    llvm: StrPath | None = None,
    extended_llt: bool | None = None,
    reader: Reader = read_text,
) -> list[Result]:
    """Proves or refutes rules: see `chosen_rules` for which. `timeout` is for each query."""
    book, file, _ = open_in_project(
        path, include_dirs, defines, llvm, reader, extended_llt=extended_llt
    )
    chosen = chosen_rules(book, rules, combiners, file)
    settings = Settings(inherit_flags, timeout, widths and tuple(widths))
    return verify_all(chosen, settings, jobs, progress, meanings_in(book))


def verify_one(
    rule: Rule,
    settings: Settings = DEFAULTS,
    seconds: float | None = None,
    meanings: Meanings | None = None,
) -> Result:
    """Verifies a rule in this process. What is undecided after `seconds` in all is a `timeout`."""
    deadline = None if seconds is None else time.process_time() + seconds
    parts = list(_parts(rule, meanings))
    result = _result(rule, {part: _decide(settings, deadline, part) for part in parts})
    return _with_note(settings, deadline, (result, _to_recheck(rule, parts, result, settings)))


def verify_all(
    rules: Sequence[Rule],
    settings: Settings = DEFAULTS,
    jobs: int | None = None,
    progress: Progress | None = None,
    meanings: Meanings | None = None,
) -> list[Result]:
    parts = {rule: list(_parts(rule, meanings)) for rule in rules}
    work = [part for each in parts.values() for part in each if part.claims]
    decided: dict[_Part, _Outcome] = {}
    with parallel_map(jobs, len(work)) as mapped:
        # Parts differ widely in cost, and a generator's items are handed out one at a time.
        decisions = mapped(partial(_decide, settings, None), (part for part in work))
        for part, decision in zip(work, decisions, strict=True):
            decided[part] = decision
            if progress:
                progress(len(decided), len(work))
        results = {r: _result(r, {p: decided.get(p, _Outcome()) for p in parts[r]}) for r in parts}
        again = {r: c for r in parts if (c := _to_recheck(r, parts[r], results[r], settings))}
        noted = mapped(partial(_with_note, settings, None), ((results[r], again[r]) for r in again))
        results.update(zip(again, noted, strict=True))
    return [*results.values()]


@attrs.define(eq=False)
class _Part:
    """The work for one instance of a candidate."""

    candidate: int
    """The candidate's position among those of its rule."""
    claims: list[Claim]
    otherwise: Decision
    """The verdict if no claim can match at the types that are tried."""


class _Outcome(NamedTuple):
    decision: Decision | None = None
    """This is None if no claim can match at the types that are tried."""
    seconds: float = 0


def _parts(rule: Rule, meanings: Meanings | None) -> Iterator[_Part]:
    """Reads the claims of each instance of each candidate.

    If the type checker found that no alternative can match, the rule is vacuous. Otherwise the rule
    might be proved, so even an impossible alternative is decided by its checks.
    """
    never_fires = all(alternative.impossible for alternative in rule.alternatives)
    for number, candidate in enumerate(lower(rule)):
        impossible = candidate.alternative.impossible
        otherwise = Decision("vacuous", impossible.message) if impossible else _NO_TYPES
        forms = [] if never_fires else list(instances(without_source(candidate)))
        yield from (_part(number, form, rule.extended_llt, meanings, otherwise) for form in forms)
        if not forms:
            yield _Part(number, [], otherwise if impossible else _NO_INSTANCE)


def _part(
    candidate: int,
    form: Lowered,
    extended_llt: bool,
    meanings: Meanings | None,
    otherwise: Decision,
) -> _Part:
    try:
        return _Part(candidate, read_claims(form, extended_llt, meanings), otherwise)
    except Unsupported as error:
        return _Part(candidate, [], Decision("unsupported", str(error)))
    except Vacuous as error:
        return _Part(candidate, [], Decision("vacuous", str(error)))


def _decide(settings: Settings, deadline: float | None, part: _Part) -> _Outcome:
    start = time.process_time()
    return _Outcome(decide(part.claims, settings, deadline), time.process_time() - start)


def _to_recheck(
    rule: Rule, parts: Sequence[_Part], result: Result, settings: Settings
) -> list[list[Claim]]:
    """Lists the claims of each instance that llvm-tblgen's matcher could make wrong."""
    if result.verdict != "proved" or settings.inherit_flags or uses_extension(rule):
        return []
    return [claims for part in parts if (claims := [*filter(may_gain_flags, part.claims)])]


def _with_note(
    settings: Settings, deadline: float | None, work: tuple[Result, list[list[Claim]]]
) -> Result:
    """Adds the note on inherited flags to a result, if it is due. This runs in a worker process."""
    (result, claims), start = work, time.process_time()
    note = note_on(claims, settings, deadline)
    seconds = result.seconds + time.process_time() - start
    return result._replace(notes=(note,) if note else (), seconds=seconds)


def _decisions(outcomes: dict[_Part, _Outcome]) -> list[Decision]:
    """An instance that has no valid types is left out, if another of its candidate has some."""
    decisions = []
    for _, parts in groupby(outcomes, lambda part: part.candidate):
        each = [outcomes[part].decision or part.otherwise for part in parts]
        has_types = any(found.verdict != "vacuous" and found is not _NO_TYPES for found in each)
        decisions += [found for found in each if not (has_types and found is _NO_TYPES)]
    return decisions


def _result(rule: Rule, outcomes: dict[_Part, _Outcome]) -> Result:
    verdict, reason, proved, undecided, example, _, widths, _ = combine(_decisions(outcomes))
    place, seconds = str(rule.record.span), sum(each.seconds for each in outcomes.values())
    warnings = (undecided_at(undecided),) if undecided and verdict == "proved" else ()
    widths = widths if widths and widths.ranges else None
    return Result(
        rule.name, verdict, place, reason, proved, undecided, example, warnings, seconds, widths
    )
