"""The requests that offer to do something: quick fixes, rewrites, and proving a rule."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from lsprotocol import types

from gicomb.lint.fixes.late import late_fix_codes
from gicomb.lint.registry import lints
from gicomb.lint.suppress import suppression
from gicomb.lsp.documents import NO_ANSWER, Document
from gicomb.lsp.export_actions import export_actions
from gicomb.lsp.quick_fixes import holding
from gicomb.lsp.session import Request, Session
from gicomb.lsp.verdicts import verify
from gicomb.lsp.wire import clean
from gicomb.lsp.worker import Worker
from gicomb.matcher.lower import lower
from gicomb.rules.rule import Rule
from gicomb.source.diagnostics import Diagnostic
from gicomb.source.files import Span

VERIFY = "gicomb.verify"
_CHECK_WAIT = 0.5
"""A request for fixes waits this many seconds for the findings of a text that just changed."""
_BUILDS_PATTERNS = re.compile(r"\(\s*apply\s*\(")
_MESSAGE_TYPES = {
    "error": types.MessageType.Error,
    "warning": types.MessageType.Warning,
    "hint": types.MessageType.Info,
}


async def on_code_action(request: Request) -> list[types.CodeAction | types.Command]:
    ls, document, params = request
    chosen, only = ls.wire.positions.span(document.file, params.range), params.context.only
    if document.diagnostics is None:
        await request.checked(_CHECK_WAIT)
    actions: list[types.CodeAction | types.Command] = []
    if not only or "quickfix" in only:
        actions += _fixes(ls, document, await _vetted(request, _findings(ls, document, chosen)))
    if only and not {"refactor", "refactor.rewrite"}.intersection(only):
        return actions
    with suppress(*NO_ANSWER):
        rules = (view := request.view()).rules(view.records_at(chosen.start))
        offered = [action.edit for action in actions if isinstance(action, types.CodeAction)]
        rewrites = _rewrites(ls, await _vetted(request, _optional_findings(rules)))
        actions += (action for action in rewrites if action.edit not in offered)
        if not only and (provable := [rule.name for rule in rules if not rule.has_apply_code]):
            actions.append(_command(document, provable))
        actions += await export_actions(request, rules)
    return actions


def _findings(ls: Session, document: Document, chosen: Span) -> list[Diagnostic]:
    anchors = ((d, ls.wire.anchor(d, document)) for d in document.diagnostics or ())
    return [d for d, (_, start, end) in anchors if start <= chosen.end and chosen.start <= end]


def _optional_findings(rules: list[Rule]) -> list[Diagnostic]:
    """Runs the lints that are off by default, whether they are selected or not."""
    checks = [lint.on_rule for lint in lints() if lint.is_off_by_default and lint.on_rule]
    return [found for rule in rules for check in checks for found in check(rule, lower(rule))]


async def _vetted(request: Request, findings: list[Diagnostic]) -> list[Diagnostic]:
    """Gives the findings with only those of their fixes that hold in every build."""
    ls, document, _ = request
    if not any(found.fix or found.code in late_fix_codes() for found in findings):
        return findings
    job = partial(holding, document.file.path, findings, document.context, ls.documents.settings)
    fixes = await request.delegate(ls.searcher, job)
    return [found._replace(fix=fix) for found, fix in zip(findings, fixes, strict=True)]


def _fixes(
    ls: Session, document: Document, findings: list[Diagnostic]
) -> Iterator[types.CodeAction]:
    for found in findings:
        for fix in (found.fix, suppression(found, ls.wire.anchor(found, document))):
            if fix:
                yield types.CodeAction(
                    title=clean(fix.title),
                    kind=types.CodeActionKind.QuickFix,
                    diagnostics=[ls.wire.diagnostic(found, document)],
                    is_preferred=fix is found.fix,
                    edit=ls.wire.edits(fix.edits),
                )


def _rewrites(ls: Session, findings: list[Diagnostic]) -> Iterator[types.CodeAction]:
    for found in findings:
        if fix := found.fix:
            kind = types.CodeActionKind.RefactorRewrite
            yield types.CodeAction(title=clean(fix.title), kind=kind, edit=ls.wire.edits(fix.edits))


def _command(document: Document, names: list[str]) -> types.Command:
    title = "verify this rule" if len(names) == 1 else f"verify these {len(names)} rules"
    return types.Command(title=title, command=VERIFY, arguments=[document.uri, *names])


def on_code_lens(request: Request) -> list[types.CodeLens]:
    """Editors ask for lenses after every edit, so this evaluates no record."""
    ls, document, _ = request
    return [
        types.CodeLens(ls.wire.positions.range(item.name), _command(document, [item.name.text]))
        for item in request.view().outline()
        if item.keyword == "def" and item.name.text.isidentifier()
        if _BUILDS_PATTERNS.search(item.extent.text)
    ]


async def on_verify(ls: Session, *arguments: str) -> dict[str, str]:
    """Takes a file's URI and the names of rules, and gives each one's verdict."""
    uri, *names = arguments or [""]
    with ls.request(uri, names) as request:
        # A solver has no checkpoints: the way to stop one is to end its process.
        worker, document = Worker(), request.document
        try:
            job = partial(verify, document.file.path, document.context, names)
            verdicts = await request.delegate(worker, job)
        finally:
            worker.stop()
    for name, (_, diagnostic) in verdicts.items():
        document.verdicts[name] = diagnostic
        text = clean(diagnostic.message)
        ls.window_show_message(types.ShowMessageParams(_MESSAGE_TYPES[diagnostic.severity], text))
    if document.diagnostics is not None:
        ls.publish(document)
    return {name: verdict for name, (verdict, _) in verdicts.items()}
