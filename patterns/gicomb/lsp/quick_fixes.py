"""Finds, in a worker, which fixes an editor may offer."""

from gicomb.compare.roots import Roots
from gicomb.lint.fixes.late import late_fix_codes, with_late_fixes
from gicomb.lint.fixes.vet import Surroundings, refusals
from gicomb.lsp.inputs import Settings, Texts
from gicomb.lsp.view import open_view
from gicomb.lsp.worker import Checkpoint
from gicomb.project.context import Context
from gicomb.source.diagnostics import Diagnostic, Fix


def holding(
    path: str,
    findings: list[Diagnostic],
    context: Context,
    settings: Settings,
    texts: Texts,
    checkpoint: Checkpoint,
) -> list[Fix | None]:
    """Gives the fix of each finding in a file, if it holds. A user applies one at a time."""
    roots = Roots(settings.finder(texts), texts.read, texts.cache)
    around = Surroundings(context, roots, checkpoint)
    if any(found.code in late_fix_codes() for found in findings):
        book = open_view(path, context, texts, checkpoint).book
        findings = with_late_fixes(findings, book, around) if book else findings
    return [None if not found.fix or refusals([found], around) else found.fix for found in findings]
