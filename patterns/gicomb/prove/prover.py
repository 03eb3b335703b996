"""Verifies rules: one in this process, or those of a file on all cores."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import as_completed
from typing import NamedTuple

from gicomb.matcher.lower import lower
from gicomb.matcher.lowered import without_source
from gicomb.project.context import StrPath
from gicomb.prove.check_claims import Settings, decide
from gicomb.prove.chosen_rules import chosen_rules
from gicomb.prove.claim import Claim
from gicomb.prove.read_claims import Vacuous, read_claims
from gicomb.prove.sizes import WIDTHS
from gicomb.prove.verdicts import Decision, Result, combine
from gicomb.rules.load import open_in_project
from gicomb.rules.rule import Rule
from gicomb.smt.opcodes import Unsupported
from gicomb.source.files import Reader, read_text
from gicomb.workers import cores, process_pool

Progress = Callable[[int, int], None]
"""A callback that takes the number of candidates that are decided, and their total."""

_Timed = tuple[Decision, float]
DEFAULTS = Settings()
_NO_TYPES = Decision("unsupported", "its match is valid at none of the types that are tried")


def verify_rules(
    path: StrPath,
    rules: Sequence[str] | None = None,
    *,
    combiners: Sequence[str] | None = None,
    inherit_flags: bool = False,
    timeout: float = DEFAULTS.timeout,
    widths: Sequence[int] = WIDTHS,
    jobs: int | None = None,
    progress: Progress | None = None,
    include_dirs: Sequence[StrPath] = (),
    defines: Sequence[str] = (),
    llvm: StrPath | None = None,
    reader: Reader = read_text,
) -> list[Result]:
    """Proves or refutes rules: see `chosen_rules` for which. `timeout` is for each query."""
    book, file, _ = open_in_project(path, include_dirs, defines, llvm, reader)
    chosen = chosen_rules(book, rules, combiners, file)
    return verify_all(chosen, Settings(inherit_flags, timeout, tuple(widths)), jobs, progress)


def verify_one(rule: Rule, settings: Settings = DEFAULTS, seconds: float | None = None) -> Result:
    """Verifies a rule in this process. What is undecided after `seconds` in all is a `timeout`."""
    deadline = None if seconds is None else time.process_time() + seconds
    return _result(rule, [_decide(part, settings, deadline) for part in _parts(rule)])


def verify_all(
    rules: Sequence[Rule],
    settings: Settings = DEFAULTS,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> list[Result]:
    parts = [(rule, part) for rule in rules for part in _parts(rule)]
    work = {index: part for index, (_, part) in enumerate(parts) if part.claims}
    done: dict[int, _Timed] = {}
    for index, timed in _each_as_done(work, settings, jobs or cores()):
        done[index] = timed
        if progress:
            progress(len(done), len(work))
    by_rule: dict[Rule, list[_Timed]] = {rule: [] for rule in rules}
    for index, (rule, part) in enumerate(parts):
        by_rule[rule].append(done.get(index) or _decide(part, settings))
    return [_result(rule, decisions) for rule, decisions in by_rule.items()]


class _Part(NamedTuple):
    """The work for one candidate."""

    claims: list[Claim]
    otherwise: Decision
    """The verdict if no claim can match at the types that are tried."""


def _parts(rule: Rule) -> Iterator[_Part]:
    """Reads the claims of each candidate.

    If the type checker found that no alternative can match, the rule is vacuous. Otherwise the rule
    might be proved, so even an impossible alternative is decided by its checks.
    """
    never_fires = all(alternative.impossible for alternative in rule.alternatives)
    for candidate in lower(rule):
        claims, otherwise = [], _NO_TYPES
        if impossible := candidate.alternative.impossible:
            otherwise = Decision("vacuous", impossible.message)
        try:
            claims = [] if never_fires else read_claims(without_source(candidate))
        except Unsupported as error:
            otherwise = Decision("unsupported", str(error))
        except Vacuous as error:
            otherwise = Decision("vacuous", str(error))
        yield _Part(claims, otherwise)


def _decide(part: _Part, settings: Settings, deadline: float | None = None) -> _Timed:
    start = time.process_time()
    decision = decide(part.claims, settings, deadline) or part.otherwise
    return decision, time.process_time() - start


def _result(rule: Rule, parts: list[_Timed]) -> Result:
    found = combine([each for each, _ in parts] or [Decision("vacuous", "it has no match")])
    seconds = sum(seconds for _, seconds in parts)
    verdict, reason, proved, undecided, example, warnings, _ = found
    place = str(rule.record.span)
    return Result(rule.name, verdict, place, reason, proved, undecided, example, warnings, seconds)


def _each_as_done(
    work: dict[int, _Part], settings: Settings, jobs: int
) -> Iterator[tuple[int, _Timed]]:
    if min(jobs, len(work)) < 2:
        yield from ((index, _decide(part, settings)) for index, part in work.items())
        return
    with process_pool(min(jobs, len(work))) as pool:
        futures = {pool.submit(_decide, part, settings): index for index, part in work.items()}
        yield from ((futures[future], future.result()) for future in as_completed(futures))
