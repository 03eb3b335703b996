"""What each kind of fix may change. A fix that is not named here may change no behaviour."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from gicomb.compare.behaviour import RuleBehaviour
from gicomb.compare.differences import Change, Difference, differences
from gicomb.compare.rehearsal import Outcome
from gicomb.lint.fixes.commutative import reads_instructions
from gicomb.rules.patterns import CXXPattern
from gicomb.simulate.holds import has_code
from gicomb.source.diagnostics import Diagnostic, Fix
from gicomb.source.files import Span

_Covers = Callable[[Span], bool]
"""Tells whether a span of the old text holds the edit that a fix is about."""


def _adds_braces(_: Fix, rule: RuleBehaviour, covers: _Covers) -> Iterable[Change]:
    """Every rule whose C++ has that very `$x` gets the operand there."""
    source = rule.candidates[0].rule
    inlined = (code for each in source.alternatives for code in each.predicates)
    codes = (p for p in (*source.match, *source.apply, *inlined) if isinstance(p, CXXPattern))
    return [Change.CODE] * any(covers(bare.span) for code in codes for bare in code.bare)


def _commutes(fix: Fix, rule: RuleBehaviour, covers: _Covers) -> Iterable[Change]:
    """The C++ of another build is held to the same terms as that which the lint saw."""
    is_risky = any(map(has_code if fix.safe else reads_instructions, rule.candidates))
    return [Change.WIDENED] * (covers(rule.candidates[0].rule.record.extent) and not is_risky)


def _writes_pattern(_: Fix, rule: RuleBehaviour, covers: _Covers) -> Iterable[Change]:
    """A pattern is tried after every `wip_match_opcode`."""
    return [Change.TRIED_EARLIER] * covers(rule.candidates[0].rule.record.extent)


_PROMISES = {
    "dollar-without-braces": _adds_braces,
    "uncovered-commute": _commutes,
    "prefer-pattern": _writes_pattern,
}


def unchecked_exports(findings: list[Diagnostic]) -> list[Diagnostic]:
    """Gives the findings whose fixes replace a rule by one that cannot be compared with it."""
    return [d for d in findings if d.code == "not-upstream" and d.fix and not d.fix.safe]


def broken_promises(findings: list[Diagnostic], outcome: Outcome) -> Iterator[Difference]:
    """Gives the differences that the fixes of some findings make, and that none of them says."""
    real = cache(os.path.realpath)
    by_rule: dict[str | None, list[Diagnostic]] = {}
    for found in findings:
        by_rule.setdefault(found.rule, []).append(found)

    @cache
    def is_promised(change: Change, name: str) -> bool:
        if rule := outcome.old.rules.get(name):
            # The rule's own findings come first, which keeps a batch of many fixes linear.
            for likely in by_rule.get(name, ()), findings:
                if any(change in promised(found, rule) for found in likely):
                    return True
        return False

    def promised(found: Diagnostic, rule: RuleBehaviour) -> Iterable[Change]:
        if not found.fix or found.code not in _PROMISES:
            return ()
        file, start, end = found.fix.edits[-1].span

        def covers(span: Span) -> bool:
            is_around = span.start <= start and end <= span.end
            return is_around and real(span.file.path) == real(file.path)

        return _PROMISES[found.code](found.fix, rule, covers)

    mends = any(found.severity == "error" for found in findings)
    exports = None
    if replaced := unchecked_exports(findings):
        from gicomb.lint.fixes.export_promise import Exports  # Few runs need the exporter.

        exports = Exports(replaced, outcome)
        yield from exports.moves()
    for difference in differences(outcome.old, outcome.new):
        change, name, other = difference
        if exports and exports.covers(difference):
            continue
        if mends and _is_mending(difference, outcome):
            continue
        if change is Change.TRIED_EARLIER and is_promised(change, other):
            continue
        if not is_promised(change, name):
            yield difference


def _is_mending(difference: Difference, outcome: Outcome) -> bool:
    """The fix of an error may bring rules to life, or uncover their next error.

    It may not do so in a build that had no error, where the name that it corrects was right.
    """
    change, name, _ = difference
    if not outcome.old.errors:
        return False
    if change is Change.REMOVED:
        return name in outcome.old.lists  # A mended list may hold a group that stood alone.
    return change in (Change.ADDED, Change.LISTED, Change.NEW_ERROR)
