"""Writes the match C++ and the apply C++ of a candidate.

Each is written twice. The first run only counts how often each variable is read.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import NamedTuple

from gicomb.export.cxx import checks, guards, operands, text
from gicomb.export.cxx.builds import Builder
from gicomb.export.cxx.scope import Job, Names, Scope
from gicomb.export.results import Unsayable
from gicomb.matcher import checks as c
from gicomb.matcher.actions import Access, Build, BuildConstant, NewRegister
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.reads import Step, parts_of, path_of, reads, values_read
from gicomb.matcher.values import ROOT, Operand, TypeFrom
from gicomb.target.instructions import SlotKind
from gicomb.target.llt import VECTORS

__all__ = ["Cxx", "Names", "write_predicate", "write_rewrite"]

Tests = Sequence[c.Check | c.Guard]


class Cxx(NamedTuple):
    """Code for llvm-tblgen, without the `[{ }]` around it."""

    match: str
    """This is empty if there is nothing to test."""
    apply: str
    has_data: bool
    """Whether the rule must declare `build_fn_matchinfo` under the name `Names.data`."""
    used: frozenset[str]
    """The names and labels that the code says."""
    headers: tuple[str, ...]
    """The headers that the code needs, and that a combiner pass may not include yet."""


def write_predicate(candidate: Candidate, tests: Tests, names: Names, release: int) -> Cxx:
    """Writes some checks and guards. Those that are not given are taken to have passed."""

    def write(job: Job) -> Cxx:
        return _finished(job, _match(job, tests, ()), None, False)

    return _twice(write, candidate, names, release)


def write_rewrite(candidate: Candidate, tests: Tests, names: Names, release: int) -> Cxx:
    """Writes the tests as `write_predicate` does, and the whole of the rewrite."""
    return _twice(lambda job: _rewrite(job, tests), candidate, names, release)


def _twice(write: Callable[[Job], Cxx], candidate: Candidate, names: Names, release: int) -> Cxx:
    write(draft := Job(candidate, names, release))
    return write(Job(candidate, names, release, draft))


def _finished(job: Job, match: Scope, apply: Scope | None, has_data: bool) -> Cxx:
    if not match.is_empty():
        match.end_test()
    texts = ("\n".join(each.lines()) if each else "" for each in (match, apply))
    return Cxx(next(texts), next(texts), has_data, frozenset(job.used), tuple(sorted(job.headers)))


@contextmanager
def _at(candidate: Candidate, test: c.Check | c.Guard) -> Iterator[None]:
    """Gives an error the place of the test that was being written."""
    try:
        yield
    except Unsayable as error:
        spans = [*candidate.checks.items(), *candidate.guards]
        span = next((span for each, span in spans if each == test), None)
        raise Unsayable(error.message, error.span or span, error.help) from None


def _match(job: Job, tests: Tests, later: Sequence[Step]) -> Scope:
    """Writes the tests, and finds each constant that they or the later steps read."""
    candidate, scope = job.candidate, Scope(job)
    read = {place for step in (*tests, *later) for place in values_read(step)}
    wanted = dict.fromkeys(tests)
    for check in candidate.checks:
        if isinstance(check, c.IsConstant | c.AreConstants) and check.operand in read:
            wanted[check] = None
        elif check not in wanted:
            scope.facts.learn(check)
    own = [check for check in candidate.checks if check in wanted]
    ordered = [*own, *(test for test in wanted if test not in candidate.checks)]
    for is_legal, group in groupby(ordered, lambda test: isinstance(test, c.Legal)):
        run = list(group)
        if is_legal:
            with _at(candidate, run[0]):
                guards.require_legal(scope, [each for each in run if isinstance(each, c.Legal)])
            continue
        for test in run:
            with _at(candidate, test):
                if isinstance(test, c.Guard):
                    guards.require(scope, test)
                else:
                    checks.require(scope, test)
    return scope


def _rewrite(job: Job, tests: Tests) -> Cxx:
    rewrite = job.candidate.rewrite
    match = _match(job, tests, rewrite.actions)
    if _makes_registers(match):
        match.require(text.negated(operands.has_property(match, "RegBankSelected")))
    for code in rewrite.match_code:
        guards.require_code(match, code)
    root = operands.instruction(match, ROOT)
    if not rewrite.apply_code and _reads_what_match_found(match):
        body = match.inner()
        builder = Builder(body, rewrite)
        builder.write()
        builder.start.extend(body)
        data, name = job.expansion(job.names.data), "B" * builder.uses_pass_builder
        match.block(f"{data} = [=](MachineIRBuilder &{name})", builder.start, ";")
        apply = Scope(job)
        apply.say(f"Helper.applyBuildFn(*{root}, {data});")
        return _finished(job, match, apply, True)
    return _finished(job, match, _apply(job, root), False)


def _apply(job: Job, root: str) -> Scope:
    """Writes an apply that finds for itself all that it reads."""
    candidate, rewrite, apply = job.candidate, job.candidate.rewrite, Scope(job)
    apply.trusts = True
    for check in candidate.checks:
        apply.facts.learn(check)
    for guard, _ in candidate.guards:
        if isinstance(guard, c.Folds):
            guards.require(apply, guard)
    body = apply.inner()
    builder = Builder(body, rewrite)
    builder.write()
    for code in rewrite.apply_code:
        own = body.inner()
        own.verbatim(operands.user_code(own, code))
        if rewrite.erases_root:
            body.block("[&]", own, "();")
        elif len(rewrite.apply_code) > 1:
            body.block("", own, "")
        else:
            body.extend(own)
    apply.extend(builder.start)
    apply.extend(body)
    if rewrite.erases_root:
        apply.say(f"{root}->eraseFromParent();")
    return apply


def _makes_registers(match: Scope) -> bool:
    """Such a rule does not fire once banks are selected, since its registers would have none."""
    results: list[object] = []
    for action in match.job.candidate.rewrite.single_actions:
        if isinstance(action, NewRegister):
            return True
        results += [action.result] if isinstance(action, BuildConstant) else ()
        results += action.defs if isinstance(action, Build) and action.folded else ()
    constants = (TypeFrom(each) for each in results if isinstance(each, Operand))
    return any(match.facts.shapes(each) & VECTORS for each in constants)


def _reads_what_match_found(match: Scope) -> bool:
    job = match.job
    for action in job.candidate.rewrite.actions:
        if any(match.facts.kind(each) is SlotKind.REGISTER for each in values_read(action)):
            return True
        named = (each for each in reads(action) if each not in job.names.operands)
        if any(path_of(each) not in job.names.labels for each in named):
            return True
        if any(isinstance(part, Access) for part in parts_of(action)):
            return True
    return False
