"""Keeps only the fixes that do what they say, in every root and with every setting of macros."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from gicomb.compare.behaviour import RuleBehaviour
from gicomb.compare.builds import Unverifiable
from gicomb.compare.rehearsal import Outcome, Rehearsal
from gicomb.compare.roots import Roots
from gicomb.lint.analyse import analyse
from gicomb.lint.findings import made_at
from gicomb.lint.fixes.edits import compatible, edits_of
from gicomb.lint.fixes.promises import broken_promises, unchecked_exports
from gicomb.lint.registry import lints
from gicomb.project.context import Context
from gicomb.source.diagnostics import Diagnostic, Edit, InputError, Note, Selection
from gicomb.source.files import Reader, Span

MAX_REHEARSALS = 100
"""The most sets of fixes that are tried at a time. Fixes that are still in doubt are refused."""
_MOST_FAULTS = 500
"""The most faults of one trial that are traced to their fixes."""

_Harms = Counter[tuple[str, str | None]]
"""How many findings each code has for each rule."""


class Surroundings(NamedTuple):
    context: Context
    """The context in which the findings were made."""
    roots: Roots
    checkpoint: Callable[[], None] = lambda: None


def vetted(findings: Iterable[Diagnostic], around: Surroundings) -> list[Diagnostic]:
    """Gives the findings, with a note on why in place of each fix that does not hold."""
    findings = list(findings)
    # A fix of an error may change more than others, and a safe one less, so each kind goes alone.
    kinds: dict[tuple[bool, bool], list[Diagnostic]] = {}
    for found in findings:
        if found.fix:
            kinds.setdefault((found.severity == "error", found.fix.safe), []).append(found)
    refused = {d: why for alike in kinds.values() for d, why in refusals(alike, around).items()}
    return [without_fix(d, refused[d]) if d in refused else d for d in findings]


def without_fix(found: Diagnostic, reason: str) -> Diagnostic:
    return found._replace(fix=None, notes=(*found.notes, Note(f"there is no fix: {reason}")))


def refusals(findings: list[Diagnostic], around: Surroundings) -> dict[Diagnostic, str]:
    """Gives the reason for each fix that is refused. Those others that do not overlap hold as one.

    Fixes are tried together. If that fails and no fix is clearly to blame, each half is tried.
    """
    try:
        return dict(_refusals(findings, _Trial(findings, around)))
    except Unverifiable as error:
        return dict.fromkeys(findings, str(error))
    except InputError as error:
        return dict.fromkeys(findings, error.diagnostics[0].message)


def _refusals(findings: list[Diagnostic], trial: "_Trial") -> Iterator[tuple[Diagnostic, str]]:
    trials = iter(range(MAX_REHEARSALS))
    while findings:
        together, findings = compatible(findings)
        accepted, waiting = list[Diagnostic](), [together]
        while waiting:
            batch = waiting.pop()
            if next(trials, None) is None:
                reason = f"trying it would pass the limit of {MAX_REHEARSALS} sets of fixes"
                yield from ((found, reason) for found in batch + findings)
                findings = []
            elif not (faults := trial.faults(accepted + batch)):
                accepted += batch
            elif len(batch) == 1:
                yield batch[0], faults[0].reason
            elif blamed := _blamed(batch, faults):
                yield from blamed.items()
                waiting += filter(None, [[found for found in batch if found not in blamed]])
            else:
                waiting += batch[len(batch) // 2 :], batch[: len(batch) // 2]


class _Fault(NamedTuple):
    reason: str
    sources: Sequence[Span] = ()
    """The text that the harmed rule is made from."""


def _blamed(batch: list[Diagnostic], faults: list[_Fault]) -> dict[Diagnostic, str]:
    """Blames each fault on a fix, if only one changes the text of the rule that came to harm."""
    real, blamed = cache(os.path.realpath), dict[Diagnostic, str]()
    places = [(found.fix.edits[-1].span, found) for found in batch if found.fix]
    for reason, sources in faults:
        suspects = {
            found
            for (file, start, end), found in places
            for span in sources
            if span.start <= end and start <= span.end and real(span.file.path) == real(file.path)
        }
        if len(suspects) == 1:
            blamed.setdefault(suspects.pop(), reason)
    return blamed


def _sources(behaviour: RuleBehaviour | None) -> list[Span]:
    if behaviour is None:
        return []
    rule = behaviour.candidates[0].rule
    patterns = (pattern.span for pattern in rule.match + rule.apply)
    return [rule.record.extent, *(data.span for data in rule.match_data), *patterns]


class _Trial:
    def __init__(self, findings: list[Diagnostic], around: Surroundings) -> None:
        context, roots, checkpoint = self._around = around
        paths = list(dict.fromkeys(edit.span.file.path for edit in edits_of(findings)))
        # Proving that a misspelt name is unknown can take seconds, in each build.
        exhaustive = all(found.severity != "error" for found in findings)
        self._rehearsal = Rehearsal(paths, context, roots, checkpoint, exhaustive=exhaustive)
        self._old_harms: dict[Context, _Harms] = {}

    def faults(self, findings: list[Diagnostic]) -> list[_Fault]:
        """Gives what is wrong with some fixes, in the first build where anything is."""
        edits = edits_of(findings)
        is_safe = any(found.fix and found.fix.safe for found in findings)
        exported = [found.rule for found in unchecked_exports(findings) if found.rule]
        forms: dict[str, object] = {}
        for outcome in self._rehearsal.outcomes(edits):
            broken = islice(broken_promises(findings, outcome), _MOST_FAULTS)
            faults = [
                _Fault(str(each), _sources(outcome.old.rules.get(each.name))) for each in broken
            ]
            # An export is made from one build's rule, so the rule must be the same in all.
            for name in exported:
                old = outcome.old.rules.get(name)
                if old and forms.setdefault(name, old.forms) != old.forms:
                    faults.append(_Fault(f"'{name}' is a different rule", _sources(old)))
            if is_safe and not faults:
                faults = self._new_harms(outcome, edits)
            if faults:
                return [each._replace(reason=each.reason + outcome.build.label) for each in faults]
        return []

    def _new_harms(self, outcome: Outcome, edits: list[Edit]) -> list[_Fault]:
        """Only a rule that matches more than it did can shadow another, or close a cycle."""
        build, old, new = outcome
        if all(len(rule.forms) == len(old.rules[name].forms) for name, rule in new.rules.items()):
            return []
        if not (harms := self._harms(outcome, self._rehearsal.edited(edits))):
            return []
        if build.context not in self._old_harms:
            self._old_harms[build.context] = self._harms(outcome, self._around.roots.reader)
        harms -= self._old_harms[build.context]
        return [_Fault(f"it would add a finding [{code}]") for code, _ in harms]

    def _harms(self, outcome: Outcome, reader: Reader) -> _Harms:
        """Counts the findings that no safe fix may add, including those that are suppressed."""
        harms = frozenset(e.name for lint in lints() if lint.limits_fixes for e in lint.entries)
        records = (rule.candidates[0].rule.record for rule in outcome.old.rules.values())
        analysis = analyse(
            list(dict.fromkeys(made_at(record).file.path for record in records)),
            outcome.build.context._replace(selection=Selection(harms)),
            reader=reader,
            cache=self._around.roots.cache,
            checkpoint=self._around.checkpoint,
        )
        found = analysis.snapshot.findings if analysis.snapshot else ()
        return Counter((d.code, d.rule) for d in found if d.code in harms or d.severity == "error")
