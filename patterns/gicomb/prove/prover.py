"""Verifies rules: one in this process, or those of a file on all cores."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import as_completed

from gicomb.matcher.lower import lower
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
"""Takes how many of how many parts are done."""

_Timed = tuple[Decision, float]
DEFAULTS = Settings()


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
    """Starts no process. What is not decided after `seconds` in all is a `timeout`."""
    deadline = None if seconds is None else time.process_time() + seconds
    return _result(rule, [_decide(part, settings, deadline) for part in _parts(rule)])


def verify_all(
    rules: Sequence[Rule],
    settings: Settings = DEFAULTS,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> list[Result]:
    parts = [(rule, part) for rule in rules for part in _parts(rule)]
    work = {index: part for index, (_, part) in enumerate(parts) if isinstance(part, list)}
    done: dict[int, _Timed] = {}
    for index, timed in _each_as_done(work, settings, jobs or cores()):
        done[index] = timed
        if progress:
            progress(len(done), len(work))
    by_rule: dict[Rule, list[_Timed]] = {rule: [] for rule in rules}
    for index, (rule, part) in enumerate(parts):
        by_rule[rule].append(done.get(index) or _decide(part, settings))
    return [_result(rule, decisions) for rule, decisions in by_rule.items()]


def _parts(rule: Rule) -> Iterator[list[Claim] | Decision]:
    """For each candidate, its claims; or its verdict, where that takes no solver."""
    for candidate in lower(rule):
        try:
            yield read_claims(candidate)
        except Unsupported as error:
            yield Decision("unsupported", str(error))
        except Vacuous as error:
            yield Decision("vacuous", str(error))


def _decide(
    part: list[Claim] | Decision, settings: Settings, deadline: float | None = None
) -> _Timed:
    start = time.process_time()
    decision = part if isinstance(part, Decision) else decide(part, settings, deadline)
    return decision, time.process_time() - start


def _result(rule: Rule, parts: list[_Timed]) -> Result:
    found = combine([each for each, _ in parts] or [Decision("vacuous", "it has no match")])
    seconds = sum(seconds for _, seconds in parts)
    verdict, reason, proved, undecided, example, warnings, _ = found
    place = str(rule.record.span)
    return Result(rule.name, verdict, place, reason, proved, undecided, example, warnings, seconds)


def _each_as_done(
    work: dict[int, list[Claim]], settings: Settings, jobs: int
) -> Iterator[tuple[int, _Timed]]:
    if min(jobs, len(work)) < 2:
        yield from ((index, _decide(claims, settings)) for index, claims in work.items())
        return
    with process_pool(min(jobs, len(work))) as pool:
        futures = {pool.submit(_decide, claims, settings): index for index, claims in work.items()}
        yield from ((futures[future], future.result()) for future in as_completed(futures))
