"""The definitions of a file, found without evaluating it, so that a broken one is among them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gicomb.lsp.view import View
from gicomb.source.files import Span
from gicomb.tablegen.syntax.index import Entry

_HEAD = re.compile(
    r"""(?:defset\s[^=]*>|\w+)\s*(?P<name>[^\s:{;=<]*(?:\s*\#\s*[^\s:{;=<]+)*)
    (?:\s*:\s*(?P<parent>\w+))?""",
    re.VERBOSE,
)
_NAMING = ("def", "defm", "class", "multiclass", "defvar", "defset", "deftype")


class Item(NamedTuple):
    keyword: str
    name: Span
    parent: str
    """Its first class, if it is a record."""
    extent: Span
    children: "list[Item]"


def outline(view: View) -> list[Item]:
    return list(_items(view, view.index.entries()))


def flattened(items: Sequence[Item]) -> Iterator[Item]:
    for item in items:
        yield item
        yield from flattened(item.children)


def _items(view: View, entries: Sequence[Entry]) -> Iterator[Item]:
    for entry in entries:
        inside = list(_items(view, [*entry.body, *entry.orelse]))
        head = _HEAD.match(view.index.text, entry.start, entry.head_end)
        if entry.kind in _NAMING and head and head["name"]:
            name, extent = (
                Span(view.file, *head.span("name")),
                Span(view.file, entry.start, entry.end),
            )
            yield Item(entry.kind, name, head["parent"] or "", extent, inside)
        else:
            yield from inside
