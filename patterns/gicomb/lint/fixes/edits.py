"""Applies fixes to files as they were saved, changing no byte that an edit does not cover."""

import re
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Sequence

from gicomb.source.diagnostics import Diagnostic, Edit
from gicomb.source.files import ERRORS, SourceFile, Span
from gicomb.tablegen.navigation import tokens

_BOM = "\ufeff"
_NEWLINE = r"\r\n?|\n"


def read_saved(path: str) -> str:
    """Reads a file, keeping its BOM and its own line endings."""
    with open(path, encoding="utf-8", errors=ERRORS, newline="") as stream:
        return stream.read()


def as_read(saved: str) -> str:
    """Gives a saved file as `read_text` would, which is the text that spans count in."""
    return re.sub(_NEWLINE, "\n", saved.removeprefix(_BOM))


def comments_in(span: Span) -> str:
    """Gives the comments of a text that a fix takes out, each on lines of its own."""
    found = tokens.tokenize(span.file.text, span.start, span.end)
    return "".join(f"{each.text.rstrip()}\n" for each in found if each.kind == "comment")


def edits_of(findings: Iterable[Diagnostic]) -> list[Edit]:
    """Gives the edits of some fixes in source order. An edit that fixes share is given once."""
    edits = dict.fromkeys(edit for found in findings if found.fix for edit in found.fix.edits)
    return sorted(edits, key=lambda edit: edit.span.start)


def compatible(findings: Iterable[Diagnostic]) -> tuple[list[Diagnostic], list[Diagnostic]]:
    """Parts the findings whose fixes overlap no earlier one from the rest. Edits may be shared."""
    chosen: set[Edit] = set()
    taken: dict[SourceFile, list[tuple[int, int]]] = defaultdict(list)
    together, rest = [], []
    for found in findings:
        new = [edit.span for edit in edits_of([found]) if edit not in chosen]
        if any(_overlaps(taken[file], start, end) for file, start, end in new):
            rest.append(found)
            continue
        together.append(found)
        chosen.update(edits_of([found]))
        for file, start, end in new:
            insort(taken[file], (start, end))
    return together, rest


def _overlaps(taken: list[tuple[int, int]], start: int, end: int) -> bool:
    place = bisect_left(taken, (start, start))
    return any(
        a == start or (a < end and start < b) for a, b in taken[max(0, place - 1) : place + 1]
    )


def apply_edits(saved: str, edits: Sequence[Edit]) -> str:
    """Applies edits that are in source order. New lines end as the lines around them do."""
    endings = list(re.finditer(_NEWLINE, saved))
    starts = [int(saved.startswith(_BOM)), *(ending.end() for ending in endings)]
    parts, done = [], 0
    for (file, start, end), text in edits:
        (line, column), (end_line, end_column) = file.position(start), file.position(end)
        newline = endings[min(line, len(endings)) - 1][0] if endings else "\n"
        parts += [saved[done : starts[line - 1] + column - 1], text.replace("\n", newline)]
        done = starts[end_line - 1] + end_column - 1
    return "".join([*parts, saved[done:]])
