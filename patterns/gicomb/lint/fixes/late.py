"""Adds the fixes that cost too much to be worked out along with their findings."""

from gicomb.lint.fixes.vet import Surroundings, without_fix
from gicomb.lint.registry import lints
from gicomb.rules.rulebook import RuleBook
from gicomb.source.diagnostics import Diagnostic, Fix


def late_fix_codes() -> set[str]:
    return {entry.name for lint in lints() if lint.fix_rules for entry in lint.entries}


def with_late_fixes(
    findings: list[Diagnostic], book: RuleBook, around: Surroundings
) -> list[Diagnostic]:
    """Gives the findings in their order, with each costly fix or a note on why there is none."""
    done: dict[Diagnostic, Diagnostic] = {}
    for lint in lints():
        if not lint.fix_rules:
            continue
        codes = {entry.name for entry in lint.entries}
        own = {d: book.records.lookup(d.rule) for d in findings if d.code in codes and d.rule}
        rules = {d: rule for d, record in own.items() if record and (rule := book.rule(record))}
        fixes = lint.fix_rules([*rules.values()], book, around) if rules else {}
        for found, rule in rules.items():
            fix = fixes[rule]
            done[found] = (
                found._replace(fix=fix) if isinstance(fix, Fix) else without_fix(found, fix)
            )
    return [done.get(found, found) for found in findings]


def without_late_fixes(findings: list[Diagnostic]) -> list[Diagnostic]:
    """Drops the costly fixes that were made for `--fix` and not applied, so that none is vetted."""
    codes = late_fix_codes()
    return [d._replace(fix=None) if d.code in codes and d.rule else d for d in findings]
