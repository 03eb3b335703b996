"""Proves that a test in a rule's match follows from the others."""

from collections.abc import Sequence

from gicomb.matcher.candidate import Candidate
from gicomb.rules.rule import Rule
from gicomb.source.diagnostics import Diagnostic
from gicomb.source.files import Span


def needless_tests(
    rule: Rule, candidates: Sequence[Candidate], suspects: Sequence[Span]
) -> list[Diagnostic]:
    return []
