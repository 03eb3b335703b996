"""Finds the rules that LLVM's own llvm-tblgen would refuse, or would run differently."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from gicomb.lint.analysis import Analysis
from gicomb.lint.definition import Lint
from gicomb.lint.findings import finding, made_at
from gicomb.rules.rule import Rule
from gicomb.rules.rulebook import RuleBook
from gicomb.source.catalogue import Entry
from gicomb.source.diagnostics import Diagnostic, Fix, Note
from gicomb.target.releases import DEFAULT_RELEASE

if TYPE_CHECKING:
    from gicomb.lint.fixes.vet import Surroundings

_RULE = """\
def subtract_negation : GICombineRule<
  (defs root:$d),
  (match (G_SUB $n, 0, $b), (G_SUB $d, $a, $n){}),
  (apply (G_ADD $d, $a, $b))>;
"""
_ENTRY = Entry(
    "not-upstream",
    "GC507",
    "warning",
    summary="a rule that llvm-tblgen would refuse, or run differently",
    details="""\
LLVM's build knows nothing of gicomb. Its llvm-tblgen refuses the extensions, and its
matcher differs from gicomb's: above all, a new instruction inherits the root's `nsw` and
the like, so a rule that is proved here can miscompile there. The fix replaces the def with
what `gicomb export --to tablegen` writes. If that adds C++, `--fix` needs `--unsafe-fixes`.
The lint is on in an LLVM source tree whose back end does not use gicomb.
""",
    bad=_RULE.format(""),
    good=_RULE.format("").replace("$a, $n)", "$a, $n, (MIFlags (not NoSWrap, NoUWrap)))"),
    by_default="off",
    is_on_in_llvm=True,
)
_MOST_NOTES = 4


def _unportable_rules(analysis: Analysis) -> Iterator[Diagnostic]:
    # Most runs leave this lint off, and need not wait for its model to load.
    from gicomb.export.portability.differences import differences
    from gicomb.export.portability.sharing import early_checks
    from gicomb.lint.own_includes import own_includes
    from gicomb.rules.stock.refusal import Cause
    from gicomb.rules.stock.refusals import refusals

    release = analysis.context.release or DEFAULT_RELEASE
    records = (each for each in analysis.defined if each.is_a("GICombineRule"))
    refused = {rule: refusals(rule, release) for each in records if (rule := analysis.rule(each))}
    early: dict[Rule, list[Note]] = {}
    for group in analysis.lists():
        for ordered in analysis.ordered(group).values():
            accepted = [each for each in ordered if not refused.get(each.rule)]
            for candidate, difference in early_checks(accepted):
                early.setdefault(candidate.rule, []).append(
                    Note(difference.reason, difference.span)
                )

    for rule, reasons in refused.items():
        analysis.checkpoint()
        if reasons:
            notes = [Note(each.reason, each.span) for each in reasons]
            yield _report(rule, f"llvm-tblgen {release} would refuse '{rule.name}'", notes)
            continue
        found = differences(rule, analysis.candidates(rule), release)
        if notes := [Note(each.reason, each.span) for each in found] + early.get(rule, []):
            yield _report(rule, f"llvm-tblgen {release} would run '{rule.name}' differently", notes)
    causes = {each.cause for reasons in refused.values() for each in reasons}
    yield from own_includes(analysis, release, Cause.EXTENSION in causes)


def _report(rule: Rule, verdict: str, reasons: Sequence[Note]) -> Diagnostic:
    """Makes a rule's one finding, at a reason in its own def or else in its own file."""
    file = made_at(rule.record).file

    def rank(note: Note) -> tuple[bool, bool]:
        assert note.span
        return not rule.record.extent.contains(note.span), note.span.file is not file

    first, *others = sorted(dict.fromkeys(reasons), key=rank)
    notes = [Note(f"also, {each.message}", each.span) for each in others[:_MOST_NOTES]]
    span = first.span
    if span and span.file is not file:
        span, notes = None, [Note("that is here", span), *notes]
    help = (
        f"'gicomb export --to tablegen --rule {rule.name}' writes a rule for llvm-tblgen, and "
        "'gicomb check --select not-upstream --fix --unsafe-fixes' puts it here if it can"
    )
    return finding(
        "not-upstream", f"{verdict}: {first.message}", rule.record, span, notes, help=help
    )


def _exports(rules: list[Rule], book: RuleBook, around: "Surroundings") -> dict[Rule, Fix | str]:
    from gicomb.lint.fixes.exported import export_fixes

    return export_fixes(rules, book, around)


LINT = Lint([_ENTRY], on_files=_unportable_rules, fix_rules=_exports)
