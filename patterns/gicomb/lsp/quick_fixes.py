"""Finds, in a worker, which fixes an editor may offer."""

from gicomb.compare.roots import Roots
from gicomb.lint.fixes.vet import Surroundings, refusals
from gicomb.lsp.inputs import Settings, Texts
from gicomb.lsp.worker import Checkpoint
from gicomb.project.context import Context
from gicomb.source.diagnostics import Diagnostic


def holding(
    findings: list[Diagnostic],
    context: Context,
    settings: Settings,
    texts: Texts,
    checkpoint: Checkpoint,
) -> list[bool]:
    """Tells for each finding whether it has a fix that holds. A user applies one at a time."""
    roots = Roots(settings.finder(texts), texts.read, texts.cache)
    around = Surroundings(context, roots, checkpoint)
    return [bool(found.fix) and not refusals([found], around) for found in findings]
