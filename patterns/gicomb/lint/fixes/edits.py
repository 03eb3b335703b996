"""Applies fixes to files as they were saved, changing no byte that an edit does not cover."""

import re
from bisect import bisect_left, insort
from collections.abc import Iterable, Sequence

from gicomb.source.diagnostics import Edit, Fix
from gicomb.source.files import ERRORS

_BOM = "\ufeff"
_NEWLINE = r"\r\n?|\n"


def read_saved(path: str) -> str:
    """Reads a file, keeping its BOM and its own line endings."""
    with open(path, encoding="utf-8", errors=ERRORS, newline="") as stream:
        return stream.read()


def as_read(saved: str) -> str:
    """Gives a saved file as `read_text` would, which is the text that spans count in."""
    return re.sub(_NEWLINE, "\n", saved.removeprefix(_BOM))


def compatible(fixes: Iterable[Fix]) -> tuple[list[Edit], int]:
    """Gives the edits of each fix that overlaps no earlier one, and the number of such fixes.

    Fixes may share an edit.
    """
    chosen: dict[Edit, None] = {}
    taken: list[tuple[int, int]] = []
    count = 0
    for fix in fixes:
        new = [edit for edit in fix.edits if edit not in chosen]
        if new and not any(_overlaps(taken, edit.span.start, edit.span.end) for edit in new):
            count += 1
            for edit in new:
                chosen[edit] = None
                insort(taken, (edit.span.start, edit.span.end))
    return sorted(chosen, key=lambda edit: edit.span.start), count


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
