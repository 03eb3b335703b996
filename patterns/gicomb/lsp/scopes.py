"""Tells apart the names that are local to tests, among tokens and in evaluated dags alike."""

from collections.abc import Collection, Hashable
from typing import TypeAlias

from gicomb.lsp.forms import FORMS

Scope: TypeAlias = tuple[Hashable, ...]
"""The tests around a name, from the outermost. A name outside all tests has the empty scope."""


def scope_within(outer: Scope, operator: str, dag: Hashable, position: int) -> Scope:
    """Gives the scope of an argument of a dag in a match."""
    form = FORMS.get(operator)
    return (*outer, (dag, position * form.separates)) if form and form.has_scope else outer


def home(scope: Scope, others: Collection[Scope]) -> Scope:
    """Gives the scope that a name belongs to: the outermost around it that mentions the name."""
    return next((scope[:n] for n in range(len(scope)) if scope[:n] in others), scope)
