"""Proves rules for an editor, and gives each verdict as a finding on its rule."""

from collections.abc import Sequence

from gicomb.lsp.inputs import Texts
from gicomb.lsp.view import open_view
from gicomb.lsp.worker import Checkpoint, Refusal
from gicomb.project.context import Context
from gicomb.source.diagnostics import Diagnostic

_SECONDS = 60
"""A rule that is not decided within this many seconds has the verdict `timeout`."""


def verify(
    path: str, context: Context, names: Sequence[str], texts: Texts, checkpoint: Checkpoint
) -> dict[str, tuple[str, Diagnostic]]:
    """Gives the verdict on each named rule, with its finding. This runs in a worker process."""
    try:
        from gicomb.prove.meanings_table import lowered_meanings
        from gicomb.prove.prover import verify_one
        from gicomb.prove.report import as_finding
    except ModuleNotFoundError as error:
        message = f"proofs need gicomb's 'verify' extra: there is no module '{error.name}'"
        raise Refusal(message) from None

    view = open_view(path, context, texts, checkpoint)
    meanings = lowered_meanings(view.book) if view.book else {}
    verdicts: dict[str, tuple[str, Diagnostic]] = {}
    for name in names:
        rule = view.rule_named(name)
        result = verify_one(rule, seconds=_SECONDS, meanings=meanings)
        verdicts[name] = result.verdict, as_finding(result, rule.record)
    return verdicts
