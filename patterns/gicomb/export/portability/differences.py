"""Answers whether llvm-tblgen's matcher would run a rule as gicomb's does."""

from collections.abc import Sequence

from gicomb.export.portability.builds import in_builds, in_guards
from gicomb.export.portability.code import in_code, stale_operands
from gicomb.export.portability.flags import in_flags
from gicomb.export.portability.matches import in_match, in_patterns
from gicomb.export.portability.rows import Difference
from gicomb.matcher.candidate import Candidate
from gicomb.rules.rule import Rule
from gicomb.rules.stock.types import StockTypes


def differences(rule: Rule, candidates: Sequence[Candidate], release: int) -> list[Difference]:
    """Gives the differences that can show on some input, for a rule that a release accepts.

    Those that depend on the rule's neighbours are found by `sharing.early_checks`.
    """
    found, types = [*in_patterns(rule), *in_code(rule)], StockTypes(rule)
    possible = [each for each in candidates if each.matched and not each.alternative.impossible]
    for candidate in possible:
        found += in_match(candidate)
        if candidate.rewrite.erases_root:
            found += in_flags(candidate, release)
            found += in_builds(candidate, types)
            found += in_guards(candidate, types)
    found += stale_operands(candidates)
    return list(dict.fromkeys(found))
