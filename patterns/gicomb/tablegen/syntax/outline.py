"""Lists the definitions of a file from their first tokens, so that a broken one is among them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from gicomb.source.files import SourceFile, Span
from gicomb.tablegen.syntax.index import Entry
from gicomb.tablegen.syntax.tokens import Token, tokenize

NAMING = frozenset({"class", "multiclass", "def", "defm", "defvar", "defset", "deftype"})
"""The kinds of statement that may define a global name."""


class Heading(NamedTuple):
    """A definition in the outline of a file."""

    keyword: str
    name: Span
    parent: str
    """The class that directly follows the name and a `:`, if one does."""
    extent: Span
    children: "list[Heading]"


def flattened(outline: Sequence[Heading]) -> list[Heading]:
    return [each for heading in outline for each in (heading, *flattened(heading.children))]


def headings(file: SourceFile, text: str, entries: Sequence[Entry]) -> Iterator[Heading]:
    for entry in entries:
        inside = list(headings(file, text, entry.children))
        name, parent = _name(text, entry) if entry.kind in NAMING else ([], "")
        if name:
            span = Span(file, name[0].start, name[-1].end)
            yield Heading(entry.kind, span, parent, Span(file, entry.start, entry.end), inside)
        else:
            yield from inside


def _name(text: str, entry: Entry) -> tuple[list[Token], str]:
    """Gives the tokens of a statement's name, which touch or are pasted, and its first parent."""
    head = tokenize(text, entry.start + len(entry.kind), entry.head_end)
    tokens = (token for token in head if token.kind != "comment")
    if entry.kind == "defset":  # The name is the first word after the end of the type.
        pairs = ((a, b) for a, b in pairwise(tokens) if a.text == ">" or a.kind == "word")
        return [name for _, name in pairs if name.kind == "word"][:1], ""
    name: list[Token] = []
    for token in tokens:
        if token.text == ":":
            return name, next((t.text if t.kind == "word" else "" for t in tokens), "")
        is_apart = name and name[-1].end < token.start and "#" not in (name[-1].text, token.text)
        if is_apart or token.kind == "code" or token.text in ("{", ";", "=", "<"):
            break
        name.append(token)
    return name, ""
