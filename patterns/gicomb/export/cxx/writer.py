"""Writes the match C++ and the apply C++ of a candidate."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import NamedTuple

from gicomb.export.cxx import checks, guards, legality, operands, text
from gicomb.export.cxx.builds import Builder
from gicomb.export.cxx.scope import Job, Names, Scope
from gicomb.export.cxx.statements import Printer, variables_in
from gicomb.export.results import Unsayable
from gicomb.matcher import checks as c
from gicomb.matcher.actions import Access, Action, Build, Replace
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.reads import Step, parts_of, path_of, reads, values_read
from gicomb.matcher.values import ROOT, Code, Operand
from gicomb.target.instructions import SlotKind
from gicomb.target.rows import Trait

__all__ = ["Cxx", "Names", "write_predicate", "write_rewrite"]

Tests = Sequence[c.Check | c.Guard]


class Cxx(NamedTuple):
    """Code for llvm-tblgen, without the `[{ }]` around it."""

    match: str
    """The statements that follow the `lambdas`. This is empty if there is nothing to test."""
    apply: str
    has_data: bool
    """Whether the rule must declare `build_fn_matchinfo` under the name `Names.data`."""
    used: frozenset[str]
    """The names and labels that the code says."""
    headers: tuple[str, ...]
    """The headers that the code needs, and that a combiner pass may not include yet."""
    lambdas: tuple[tuple[str, str], ...] = ()
    """The name and the text of each lambda that `match` calls. Rules may share them."""


def write_predicate(candidate: Candidate, tests: Tests, names: Names, release: int) -> Cxx:
    """Writes some checks and guards. Those that are not given are taken to have passed."""
    match = Scope(Job(candidate, names, release))
    _require_checks(match, tests, ())
    _require_no_banks(match)
    _end_match(match, _require_guards(match, tests))
    return _finished(match, None, False)


def write_rewrite(candidate: Candidate, tests: Tests, names: Names, release: int) -> Cxx:
    """Writes the tests as `write_predicate` does, and the whole of the rewrite."""
    job, rewrite = Job(candidate, names, release), candidate.rewrite
    match = Scope(job)
    _require_checks(match, tests, rewrite.actions)
    _require_no_banks(match)
    codes = [*_require_guards(match, tests), *rewrite.match_code]
    root = operands.instruction(match, ROOT)
    if rewrite.apply_code or not _reads_what_match_found(match):
        _end_match(match, codes)
        return _finished(match, _apply(job, root), False)
    for code in codes:
        guards.require_code(match, code)
    builder = Builder(match.inner(), rewrite)
    body = builder.write()
    data, name = job.expansion(names.data), "B" * builder.uses_pass_builder
    match.block(f"{data} = [=](MachineIRBuilder &{name})", body, ";")
    match.end_test()
    apply = Scope(job)
    apply.say(f"Helper.applyBuildFn(*{root}, {data});")
    return _finished(match, apply, True)


def _finished(match: Scope, apply: Scope | None, has_data: bool) -> Cxx:
    job, (lambdas, code) = match.job, _printed(match)
    declared, statements = _printed(apply) if apply else ((), "")
    applied = "\n".join([*(each for _, each in declared), statements])
    used = frozenset(name for name in {*job.used} if job.expansion(name) in code + applied)
    return Cxx(code, applied, has_data, used, tuple(sorted(job.headers)), lambdas)


def _printed(scope: Scope) -> tuple[tuple[tuple[str, str], ...], str]:
    """Gives the name and the text of each lambda that a block calls, and its statements."""
    printer, called = Printer(scope.statements), list[tuple[str, str]]()
    for name, code in reversed(scope.lambdas.items()):
        if printer.reads[name]:
            printer.reads.update(variables_in(code))
            called.insert(0, (name, code))
    return tuple(called), "\n".join(printer.lines)


@contextmanager
def _at(candidate: Candidate, test: c.Check | c.Guard) -> Iterator[None]:
    """Gives an error the place of the test that was being written."""
    try:
        yield
    except Unsayable as error:
        spans = [*candidate.checks.items(), *candidate.guards]
        span = next((span for each, span in spans if each == test), None)
        raise Unsayable(error.message, error.span or span, error.help) from None


def _require_checks(scope: Scope, tests: Tests, later: Sequence[Step]) -> None:
    """Writes the checks among the tests, and finds each constant that any step reads."""
    candidate = scope.job.candidate
    read = {place for step in (*tests, *later) for place in values_read(step)}
    wanted = dict.fromkeys(test for test in tests if not isinstance(test, c.Guard))
    for check in candidate.checks:
        if isinstance(check, c.IsConstant | c.AreConstants) and check.operand in read:
            wanted[check] = None
        elif check not in wanted:
            scope.facts.learn(check)
    ordered = dict.fromkeys((*(k for k in candidate.checks if k in wanted), *wanted))
    for check in sorted(ordered, key=lambda check: not _tests_given_type(scope, check)):
        with _at(candidate, check):
            checks.require(scope, check)


def _tests_given_type(scope: Scope, check: c.Check) -> bool:
    """Such a check can come first, and what it shows may shorten the others."""
    match check:
        case c.ShapeIs(place) | c.TypeIs(place) | c.Either(((c.ShapeIs(place),),)):
            return scope.is_given(place)
    return False


def _require_guards(scope: Scope, tests: Tests) -> list[Code]:
    """Writes the guards among the tests, but gives back the user's predicates that end them."""
    own, last = [test for test in tests if isinstance(test, c.Guard)], list[Code]()
    while own and isinstance(guard := own[-1], c.UserPredicate):
        last.insert(0, guard.code)
        own.pop()
    for _, group in groupby(own, lambda guard: isinstance(guard, c.Legal) or id(guard)):
        run = [*group]
        with _at(scope.job.candidate, run[0]):
            if legal := [each for each in run if isinstance(each, c.Legal)]:
                legality.require(scope, legal)
            else:
                guards.require(scope, run[0])
    return last


def _end_match(scope: Scope, codes: Sequence[Code]) -> None:
    """The user's last C++ can stand as it is, unless it needs a variable for the root."""
    is_bare = bool(codes) and "MI" not in scope.job.users_words
    for code in codes[: len(codes) - is_bare]:
        guards.require_code(scope, code)
    if is_bare:
        last = operands.user_code(scope, codes[-1])
        # llvm-tblgen goes on in the last line, where a comment would hide its code.
        scope.verbatim(last + "\n;" * ("//" in last.rpartition("\n")[2]))
    elif Printer(scope.statements).lines:
        scope.end_test()


def _apply(job: Job, root: str) -> Scope:
    """Writes an apply that finds for itself all that it reads."""
    candidate, rewrite, apply = job.candidate, job.candidate.rewrite, Scope(job)
    apply.trusts = True
    for check in candidate.checks:
        apply.facts.learn(check)
    for guard, _ in candidate.guards:
        if isinstance(guard, c.Folds):
            guards.require(apply, guard)
    has_one_result = len(candidate.root.defs) == 1 and not candidate.root.variadic_defs
    match rewrite.actions, rewrite.apply_code:
        case (Replace(_, Operand() as new),), () if has_one_result:
            source = operands.register(apply, new)
            apply.say(f"Helper.replaceSingleDefInstWithReg(*{root}, {source});")
            return apply
    builder = Builder(apply.inner(), rewrite)
    body = builder.write()
    for code in rewrite.apply_code:
        own = builder.body.inner()
        own.verbatim(operands.user_code(own, code))
        if rewrite.erases_root:
            body.block("[&]", own, "();")
        elif len(rewrite.apply_code) > 1:
            body.block("", own, "")
        else:
            body.extend(own)
    apply.extend(body)
    if rewrite.erases_root:
        apply.say(f"{root}->eraseFromParent();")
    return apply


def _require_no_banks(match: Scope) -> None:
    """Keeps a rule that builds from firing after bank selection, since it would select none.

    Its new registers would have no bank, and the old ones may not suit a new instruction.
    """
    if not all(map(_suits_any_bank, match.job.candidate.rewrite.single_actions)):
        match.require(text.negated(operands.has_property(match, "RegBankSelected")))


def _suits_any_bank(action: Action) -> bool:
    if not isinstance(action, Build):
        return isinstance(action, Replace)
    new = action.instruction
    is_free = new.opcode in ("COPY", "G_IMPLICIT_DEF") or Trait.HINT in new.row.traits
    return is_free and not action.choice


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
