"""Keeps the cases that do in llc what they were made for, and says what else happens in them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gicomb.export.cases.case import Case
from gicomb.export.mir_test.layout import Tested
from gicomb.export.mir_test.runs import Result, Runs
from gicomb.host import Rewrite, RuleFailure
from gicomb.rules.rule import Rule
from gicomb.source.diagnostics import Diagnostic, Note


class Vetted(NamedTuple):
    tested: list[Tested]
    rules: list[str]
    """The rules that have functions among those."""
    diagnostics: list[Diagnostic]


class _Findings(list[Diagnostic]):
    def __init__(self, rules: Sequence[Rule]) -> None:
        self._rules: Mapping[str, Rule] = {rule.name: rule for rule in rules}
        self._left_out = defaultdict[tuple[str, str], list[str]](list)
        self._idle = defaultdict[tuple[str, str], list[str]](list)

    def left_out(self, case: Case, reason: str) -> None:
        self._left_out[case.rule, reason].append(case.name)

    def idle(self, case: Case, cause: str) -> None:
        """Notes a function that is kept, although its result does not depend on its rule."""
        self._idle[case.rule, cause].append(case.name)

    def never_fires(self, rule: str, pass_name: str, advice: str | None) -> None:
        message = f"no input was found on which '{rule}' fires in '{pass_name}'"
        reasons = (reason for name, reason in self._left_out if name == rule)
        notes = tuple(Note(f"an input was left out, as {reason}") for reason in reasons)
        span = self._rules[rule].record.span
        self.append(Diagnostic("cannot-export", message, span, notes, advice, rule=rule))

    def finished(self) -> list[Diagnostic]:
        """Adds one warning for all the functions of a rule that have the same trouble."""
        for noted, wording in (
            (self._left_out, "the test of '{}' leaves out each function where {}"),
            (self._idle, "some functions do not test '{}', as {}"),
        ):
            for (rule, reason), names in noted.items():
                if not self.has_error(rule):
                    note = f"functions: {', '.join(names)}"
                    self.append(warning(self._rules[rule], wording.format(rule, reason), note))
        return [*self]

    def failed(self, case: Case, failure: RuleFailure) -> None:
        """Reports the first failure of each rule. Its other functions tend to fail alike."""
        if not self.has_error(case.rule):
            message = f"testing '{case.rule}' fails: {failure.message}"
            lines = (*failure.notes, *filter(None, [failure.complaint]), f"input: {case.purpose}")
            span, notes = self._rules[case.rule].record.span, tuple(map(Note, lines))
            self.append(Diagnostic(failure.code, message, span, notes, rule=case.rule))

    def has_error(self, rule: str) -> bool:
        return any(each.rule == rule and each.severity == "error" for each in self)


def warning(rule: Rule, message: str, *notes: str) -> Diagnostic:
    span, lines = rule.record.span, tuple(map(Note, notes))
    return Diagnostic("cannot-export", message, span, lines, severity="warning", rule=rule.name)


def vet(
    runs: Runs, rules: Sequence[Rule], cases: Sequence[Case], alone: Sequence[Result]
) -> Vetted:
    """`alone` is what each case's rule does to it with no other. A rule that fails is left out."""
    findings = _Findings(rules)
    kept = [*filter(None, (_checked(*each, findings) for each in zip(cases, alone, strict=True)))]
    names = [*dict.fromkeys(case.rule for case in cases)]
    while True:
        # A rule that is left out is turned off, which may change what the others do.
        names = [name for name in names if not findings.has_error(name)]
        kept = [case for case in kept if case.rule in names]
        results, disturbed = runs.together(kept, names)
        for case, result in zip(kept, results, strict=True):
            if isinstance(result, RuleFailure):
                findings.failed(case, result)
            elif case.name in disturbed:
                findings.left_out(case, "the pass's own C++ changes the code too")
        done = [
            (case, result)
            for case, result in zip(kept, results, strict=True)
            if isinstance(result, Rewrite) and case.name not in disturbed
        ]
        kept = [case for case, _ in done]
        firing = {case.rule for case in kept if case.fires}
        for name in (name for name in names if name not in firing):
            if not findings.has_error(name):
                findings.never_fires(name, runs.target.name, _advice(runs))
        if not any(map(findings.has_error, names)):
            tested = [Tested(runs.staged(c), _comment(c, r, findings), r.after) for c, r in done]
            return Vetted(tested, names, findings.finished())


def _advice(runs: Runs) -> str | None:
    if not runs.llc.sees_firings:
        return (
            "llc's own pass was run, as the rules' C++ does not compile outside the back end; "
            "if it lacks the rule, build llc again or give the helpers with --helpers"
        )
    if runs.target.point != "before-legalizer":
        return "the pass runs after the legalizer, so see that the new code can be legal there"
    return None


def _checked(case: Case, result: Result, findings: _Findings) -> Case | None:
    """Gives the case with what its rule is now known to do, unless it must be left out."""
    if result is None:
        findings.left_out(case, "llc does not accept the input")
    elif isinstance(result, RuleFailure):
        findings.failed(case, result)
    elif (fires := case.rule in result.firings) is case.fires:
        return case
    elif case.fires is None:
        outcome = "The rule fires." if fires else "The rule does not fire."
        return case._replace(fires=fires, purpose=f"{case.purpose} {outcome}")
    else:
        reason = "fires, though it should not" if fires else "does not fire, though it should"
        findings.left_out(case, f"the rule {reason}")
    return None


def _comment(case: Case, result: Rewrite, findings: _Findings) -> list[str]:
    others = ", ".join(dict.fromkeys(rule for rule in result.firings if rule != case.rule))
    if case.fires and case.rule not in result.firings:
        cause = (
            f"the pass gets there first with {others}"
            if others
            else "the pass gives the same without it"
        )
        findings.idle(case, cause)
        return [case.purpose, f"The result does not depend on {case.rule}, as {cause}."]
    if not case.fires and case.rule in result.firings:
        return [
            case.purpose,
            f"{case.rule} fires after the changes of {others or 'the pass'}.",
        ]
    return [case.purpose, *[f"Other rules change this function: {others}."] * bool(others)]
