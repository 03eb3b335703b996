"""Finds the test cases of rules: inputs that they match, and one for each check that fails it."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias

import attrs

from gicomb.export.cases.case import Case, Gap, Suite
from gicomb.export.cases.conventions import convention_of
from gicomb.export.cases.goals import Outcome, Search, Task
from gicomb.export.cases.naming import function_name
from gicomb.export.cases.needless import WIDEST, Implied, implied, takes_other_checks_along
from gicomb.export.cases.problem import Problem, read_problem
from gicomb.export.cases.subjects import Subject, subjects
from gicomb.export.results import Unsayable
from gicomb.matcher.candidate import Candidate
from gicomb.matcher.lower import lower_all
from gicomb.mir.layout import DataLayout
from gicomb.mir.printer import print_function
from gicomb.rules.rule import Rule
from gicomb.rules.rulebook import RuleBook
from gicomb.source.diagnostics import Diagnostic
from gicomb.source.files import Span
from gicomb.tablegen.records import deep_stack
from gicomb.target.releases import DEFAULT_RELEASE
from gicomb.workers import parallel_map

DEFAULT_TRIPLE = "aarch64"
_RULES_FOR_A_WORKER = 8
"""With fewer rules than this for each, a process costs more to start than it saves."""

Ask: TypeAlias = Callable[[Sequence[Case]], Sequence[bool | None]]
"""Says for each case whether llc fires its rule in it, or None if llc does not get through it."""


@deep_stack
def cases_for(
    rules: Sequence[Rule],
    book: RuleBook,
    triple: str = DEFAULT_TRIPLE,
    *,
    release: int = DEFAULT_RELEASE,
    layout: DataLayout | None = None,
    legalized: bool = False,
    ask: Ask | None = None,
    jobs: int | None = None,
) -> Suite:
    """`ask` is called at most twice, with the cases that turn on the target or on C++.

    `legalized` is for a pass that runs after the legalizer.
    """
    convention = convention_of(triple, layout)
    lowered = {
        rule: [each for each in candidates if not each.alternative.impossible]
        for rule, candidates in lower_all(rules).items()
    }
    read = [
        read_problem(rule, lowered[rule], book.target, convention, release, legalized)
        for rule in rules
    ]
    searches = [Task(problem, ask is not None) for problem, _ in read]
    with parallel_map(jobs, len(rules) // _RULES_FOR_A_WORKER) as mapped:
        # The plain cases come first, as they show at which types the target lets a rule fire.
        plain = _settled(rules, [*mapped(_plain_cases, searches)], ask)
        searches = [_led(search, own) for search, own in zip(searches, plain, strict=True)]
        others = _settled(rules, [*mapped(_other_cases, searches)], ask)
    suite, names, covered = Suite([], [], []), set[str](), 0
    for rule, (problem, spans), first, rest in zip(rules, read, plain, others, strict=True):
        covered += _add(suite, names, rule, lowered[rule], problem, spans, [*first, *rest])
    return suite._replace(covered=covered)


@deep_stack
def _plain_cases(task: Task) -> list[Outcome]:
    return Search(task).plain_cases()


@deep_stack
def _other_cases(task: Task) -> list[Outcome]:
    return Search(task).other_cases() if task.problem.forms else []


def _led(task: Task, plain: Sequence[Outcome]) -> Task:
    fired = (each for each in plain if each.trials and each.trials[0].fires)
    return task._replace(leads={k.form: k.trials[0].lead for k in fired if k.form is not None})


def _settled(
    rules: Sequence[Rule], outcomes: list[list[Outcome]], ask: Ask | None
) -> list[list[Outcome]]:
    """Leaves each outcome its first trial that does as it should, or else its first valid one."""
    open_trials = [
        (rule, each.trials, at)
        for rule, own in zip(rules, outcomes, strict=True)
        for each in own
        for at, trial in enumerate(each.trials)
        if trial.fires is None
    ]
    refused = set()
    if ask and open_trials:
        asked = [
            Case(rule.name, attrs.evolve(trials[at].function, name=f"trial{number}"), "", None)
            for number, (rule, trials, at) in enumerate(open_trials)
        ]
        for (_, trials, at), answer in zip(open_trials, ask(asked), strict=True):
            trials[at] = trials[at]._replace(fires=answer)
            refused |= {id(trials[at])} if answer is None else set()

    def best(outcome: Outcome) -> Outcome:
        valid = [each for each in outcome.trials if id(each) not in refused]
        valid.sort(key=lambda each: each.fires is (not outcome.should_fire))
        return outcome._replace(trials=valid[:1])

    return [[*map(best, own)] for own in outcomes]


def _add(
    suite: Suite,
    names: set[str],
    rule: Rule,
    candidates: Sequence[Candidate],
    problem: Problem,
    spans: Sequence[Span],
    outcomes: Sequence[Outcome],
) -> int:
    """Adds all that was found for one rule. Returns the number of its checks that have a case."""
    checks = subjects(problem)
    has_code = any(each.is_code for each in checks.values())
    failing = [each for each in outcomes if each.trials and not each.trials[0].fires]
    covered = {each.check for each in failing if each.is_alone}
    wanted = [each for each in outcomes if each.is_alone or each.check not in covered]
    if not any(each.trials for each in outcomes if each.should_fire):
        reason = "no valid input was found that this rule matches"
        suite.diagnostics.append(Unsayable(reason).diagnostic(rule.name, rule.record.span))
        return 0
    suite.cases.extend(_cases(rule, wanted, names, has_code))
    for each in outcomes:
        if each.form is not None and not each.trials:
            what = f"the case '{each.words.slug or rule.name}'"
            suite.gaps.append(Gap(rule.name, what, "no input was found for it", rule.record.span))
    jointly = {each.check for each in failing}
    by_type = {each.place for key, each in checks.items() if each.is_helper and key in covered}
    tested = {each.place for key, each in checks.items() if key in covered}
    gone, gaps = list[int](), list[Gap]()
    # Of two checks that imply each other, the later one is reported.
    for key, check in reversed(checks.items()):
        if key in covered or check.is_helper or check.place in gone:
            continue
        proved = Implied.UNPROVED
        if check.is_written and check.place not in tested:
            proved = _implied(check.place, gone, problem, candidates, spans)
        if proved is Implied.ALWAYS:
            gone.append(check.place)
        else:
            reason = _reason(check, proved, check.place in by_type, key in jointly)
            gaps.append(Gap(rule.name, check.claim, reason, spans[check.place]))
    suite.diagnostics.extend(_warning(rule, spans[place]) for place in reversed(gone))
    suite.gaps.extend(dict.fromkeys(reversed(gaps)))
    return sum(key in covered and not each.is_helper for key, each in checks.items())


def _implied(
    place: int,
    gone: Sequence[int],
    problem: Problem,
    candidates: Sequence[Candidate],
    spans: Sequence[Span],
) -> Implied:
    """The check must follow from those that are left, in every candidate that has its text."""
    result = Implied.ALWAYS
    for form, candidate in zip(problem.forms, candidates, strict=True):
        if place in form.places[len(candidate.checks) :]:
            return Implied.UNPROVED
        if result is not Implied.UNPROVED:
            result = min(result, implied(problem, form, candidate, place, gone))
    removed = [spans[each] for each in (place, *gone)]
    if result is not Implied.UNPROVED and any(
        takes_other_checks_along(each.alternative, removed) for each in candidates
    ):
        return Implied.UNPROVED
    return result


def _warning(rule: Rule, span: Span) -> Diagnostic:
    message = f"no input of '{rule.name}' can fail this check, as the rest of its match implies it"
    help = "remove it from this rule"
    return Diagnostic("needless-check", message, span, (), help, None, "warning", rule.name)


def _cases(
    rule: Rule, outcomes: Sequence[Outcome], names: set[str], has_code: bool
) -> Iterator[Case]:
    texts = set()
    for outcome in outcomes:
        for function, fires, _ in outcome.trials:
            slug, purpose = outcome.words
            if fires is (not outcome.should_fire):
                # The patterns of a rule with C++ are worth testing, whatever the C++ then says.
                if not outcome.should_fire or (outcome.form is None and not has_code):
                    continue
                refuser = "Its C++" if has_code else "This target"
                purpose = f"{purpose.removeprefix('Fires: ')} {refuser} refuses the match."
            if (text := print_function(function)) not in texts:
                texts.add(text)
                name = function_name(f"{rule.name}_{slug}", names)
                yield Case(rule.name, attrs.evolve(function, name=name), purpose, fires)


def _reason(subject: Subject, proved: Implied, fails_by_type: bool, fails_jointly: bool) -> str:
    if subject.is_code:
        return "no solver reads C++"
    if proved is Implied.WHEN_NARROW:
        return f"the other checks imply it, at least for lanes of up to {WIDEST} bits"
    if fails_by_type:
        return "it was found to fail alone only at types for which it cannot be computed"
    if subject.asks_target:
        return "no input was found for which this target says no to it alone"
    if fails_jointly:
        return "it was found to fail only together with another check"
    return "no input was found that fails it alone"
