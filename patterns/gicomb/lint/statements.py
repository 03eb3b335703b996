"""The statements of a file that is being checked."""

import re
from typing import NamedTuple

from gicomb.source.files import SourceFile
from gicomb.tablegen.records import Records
from gicomb.tablegen.syntax.sites import Site

_BLOCKS = ("let", "defset")


class Statement(NamedTuple):
    """One that stands alone: not inside a `foreach`, `if` or `multiclass`."""

    start: int
    end: int
    """Of a `let` or `defset`, the end of its head."""
    name: str
    text: str
    """With the heads of the `let`s around it, so that equal texts mean the same."""


def statements_of(records: Records, file: SourceFile) -> dict[Statement, Site]:
    heads: dict[Site | None, str] = {}
    found: dict[Statement, Site] = {}
    for site in records.sites(file):
        if site.top is site:
            entry, is_block = site.entry, site.kind in _BLOCKS
            end = entry.head_end if is_block else entry.end
            text = heads.get(site.parent, "") + site.unit.index.text[entry.start : end]
            found.setdefault(Statement(entry.start, end, entry.word, text), site)
            if is_block:
                heads[site] = text
    return dict(sorted(found.items()))


def has_directive(text: str) -> bool:
    """Whether a conditional of the preprocessor starts or ends in some text."""
    return bool(re.search(r"(?m)^[ \t]*#(?:ifn?def|else|endif)\b", text))


def included_by(records: Records, files: set[SourceFile]) -> set[SourceFile]:
    """These files, and all that they include."""
    units = set()
    for unit in records.units:
        if unit.file in files or (unit.parent and unit.parent[0] in units):
            units.add(unit)
    return {unit.file for unit in units}
