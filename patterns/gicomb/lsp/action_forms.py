"""Puts code actions in a form that the client has said it takes."""

from collections.abc import Iterable, Iterator
from typing import Any

import attrs
from cattrs import BaseValidationError
from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from gicomb.lsp.session import Session

APPLY_EDIT = "gicomb.applyEdit"
Action = types.CodeAction | types.Command


def as_client_takes(ls: Session, actions: Iterable[Action]) -> Iterator[Action]:
    """A client with no code-action literals gets commands, if it can apply their edits."""

    def has(capability: str) -> Any:
        return ls.wire.client_has(f"text_document.code_action.{capability}")

    for action in actions:
        if isinstance(action, types.Command):
            yield action
        elif has("code_action_literal_support"):
            yield action if has("is_preferred_support") else attrs.evolve(action, is_preferred=None)
        elif action.command:
            yield action.command
        elif action.edit and ls.wire.client_has("workspace.apply_edit"):
            request = types.ApplyWorkspaceEditParams(action.edit, action.title)
            arguments = [ls.checked.converter.unstructure(request), _versions(ls)]
            yield types.Command(title=action.title, command=APPLY_EDIT, arguments=arguments)


async def on_apply_edit(ls: Session, *arguments: Any) -> None:
    """Takes an edit, and the versions of the open files for which it was made."""
    try:
        sent, versions = arguments
        request = ls.checked.converter.structure(sent, types.ApplyWorkspaceEditParams)
    except (BaseValidationError, TypeError, ValueError):
        raise JsonRpcInvalidParams(f"{APPLY_EDIT} takes what a code action gave it") from None
    failed = types.LSPErrorCodes.RequestFailed.value
    if versions != _versions(ls):
        raise JsonRpcException("the text has changed since this fix was offered", failed)
    reply = await ls.workspace_apply_edit_async(request)
    if not reply.applied:
        raise JsonRpcException(reply.failure_reason or "the editor did not apply the fix", failed)


def _versions(ls: Session) -> dict[str, int]:
    return {uri: document.version for uri, document in ls.documents.by_uri.items()}
