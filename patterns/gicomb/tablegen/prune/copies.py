"""Writes the text of each copy, and a digest of all that a reader of the copies could notice.

A copy keeps each statement that stays at its line and column, so that a message about it has the
right numbers. The digest leaves out most of that layout: a new line in a statement that was taken
out changes the copy, but gives nobody a reason to read it again.
"""

import os
import re
from collections.abc import Collection, Sequence
from hashlib import sha256
from typing import NamedTuple

from gicomb.source.diagnostics import Diagnostics
from gicomb.source.files import ERRORS, SourceFile
from gicomb.tablegen.lookup.derived import users_of
from gicomb.tablegen.lookup.finder import Finder
from gicomb.tablegen.prune.classify import Classifier, Kinds
from gicomb.tablegen.prune.needed import without_needed
from gicomb.tablegen.records import deep_stack, load
from gicomb.tablegen.syntax.index import Entry
from gicomb.tablegen.syntax.preprocess import Unit
from gicomb.tablegen.syntax.sites import Site, Statements
from gicomb.tablegen.syntax.tokens import tokenize

__all__ = ["ROOT", "Kinds", "Pruned", "prune"]

ROOT = ""
"""The name of the root among the copies, since no `include` names it."""


class Pruned(NamedTuple):
    copies: dict[str, str]
    """The text of each file that lost statements, by the name that `include` gives it."""
    digest: str
    inputs: list[str]
    """Every file that was read."""


@deep_stack
def prune(path: str, include_dirs: Sequence[str], defines: Sequence[str], kinds: Kinds) -> Pruned:
    """Takes the statements that make only unwanted records out of an input.

    Raises `InputError` for a fault in the syntax or the classes of a file that has such statements.
    The faulty one could not be classified, so it and its repair would both change the digest.
    """
    records = load(path, include_dirs=include_dirs, defines=defines, diagnostics=Diagnostics())
    finder = records._finder
    statements, classifier = finder.program.statements, Classifier(finder.program, kinds)
    removed, names = finder.request(_choose, finder, classifier, kinds)
    copies: dict[str, str] = {}
    digest, pruned = sha256(), {site.unit for site in removed}
    for unit in statements.units:
        if unit in pruned:
            gaps = _gaps(unit.index.entries(), {s.base for s in removed if s.unit is unit})
            copy, live = _without(unit, gaps)
            copies[names[unit]] = _with_origins(copy, live, unit.file)
            staying = (site for site in statements.within(unit) if live[site.base] != " ")
            placed: list[Site] = finder.request(list, filter(classifier.is_placed, staying))
            noticed = [token.text for token in tokenize(live) if token.kind != "comment"]
            noticed += [str(line) for site in placed for line in _token_lines(site)]
        else:
            # The two texts differ where the preprocessor has hidden something.
            noticed = list(dict.fromkeys((unit.file.text, unit.index.text)))
        digest.update("\0".join([unit.file.path, *noticed, ""]).encode(errors=ERRORS))
    return Pruned(copies, digest.hexdigest(), [file.path for file in records.files])


def _choose(
    finder: Finder, classifier: Classifier, kinds: Kinds
) -> tuple[set[Site], dict[Unit, str]]:
    """Gives the statements to take out, and the name for a copy of each file that has one."""
    program, statements = finder.program, finder.program.statements
    users = [site for name in kinds.unwanted for site in users_of(program, name)[1]]
    names = {
        unit: name
        for unit in dict.fromkeys(site.unit for site in users)
        if (name := _copy_name(statements, unit)) is not None
    }
    unwanted = [
        site
        for site in dict.fromkeys(users)
        if site.unit in names and _is_loose(site) and classifier.is_unwanted(site)
    ]
    for unit in {site.unit for site in unwanted}:
        for site in statements.check(unit, program.budget.checkpoint):
            if site.kind == "def":
                program.classes.layout(site)
    if users:
        program.diagnostics.raise_errors()
    return without_needed(finder, unwanted, classifier.classes_used), names


def _is_loose(site: Site) -> bool:
    """Whether only `let`s are around a statement, and those of other files have braces."""
    around = site.parent
    while around and around.kind == "let" and (around.unit is site.unit or around.entry.braced):
        around = around.parent
    return around is None


def _copy_name(statements: Statements, unit: Unit) -> str | None:
    """Gives the name under which a copy, first on the search path, takes a file's place.

    There is none for a file that is read in several ways, or is not found by the search path.
    """
    path = os.path.normpath(unit.file.path)
    inclusions = [each for each in statements.units if os.path.normpath(each.file.path) == path]
    if any(each is not unit and each.index.first() for each in inclusions):
        return None
    if unit.parent is None:
        return ROOT
    include = statements.at(*unit.parent)
    if include is None or include.kind != "include" or not _is_loose(include):
        return None
    name: str = statements.tree(include).text
    is_searched = name != unit.file.path and ".." not in name
    return name if is_searched and (not include.parent or include.parent.entry.braced) else None


def _gaps(entries: Sequence[Entry], removed: Collection[int]) -> list[tuple[int, int]]:
    """Gives the extents of the statements that start at `removed`, and of `let`s left empty."""
    gaps: list[tuple[int, int]] = []
    for entry in entries:
        inside = _gaps(entry.body, removed) if entry.kind == "let" else []
        is_emptied = inside and inside == [(each.start, each.end) for each in entry.body]
        gaps += [(entry.start, entry.end)] if entry.start in removed or is_emptied else inside
    return gaps


def _without(unit: Unit, gaps: Sequence[tuple[int, int]]) -> tuple[str, str]:
    """Blanks the gaps in a file's text, and in its text after the preprocessor.

    Directives, and what they hide, stay in the first: an `#ifdef` may end outside the gap.
    """
    text, live, at = unit.file.text, unit.index.text, 0
    copy, seen = [], []
    for start, end in gaps:
        gap = text[start:end]
        if gap == live[start:end]:
            gap = "\n".join([" " * len(line) for line in gap.split("\n")])
        else:
            pairs = zip(gap, live[start:end], strict=True)
            gap = "".join([old if new in " \n" else " " for old, new in pairs])
        copy += [text[at:start], gap]
        seen += [live[at:start], " " * (end - start)]
        at = end
    return "".join([*copy, text[at:]]), "".join([*seen, live[at:]])


def _token_lines(site: Site) -> list[int]:
    """Gives the line of each token of a statement's head. Any of them may be a record's place."""
    tokens = tokenize(site.unit.index.text, site.base, site.entry.head_end)
    return [site.file.position(token.start)[0] for token in tokens if token.kind != "comment"]


def _with_origins(copy: str, live: str, file: SourceFile) -> str:
    """Ends each line of code with its place in the real file, which a message then quotes."""
    path = re.sub(r"[\r\n]", "?", os.path.abspath(file.path))
    lines = copy.split("\n")
    for number in _lines_to_mark(live, file):
        lines[number - 1] += f"  // copy of {path}:{number}"
    return "\n".join(lines)


def _lines_to_mark(live: str, file: SourceFile) -> set[int]:
    """Gives the lines that have code, and that do not end inside a code block or a comment."""
    has_code, unfinished = set[int](), set[int]()
    for token in tokenize(live):
        first, last = file.position(token.start)[0], file.position(token.end)[0]
        has_code.update(() if token.kind == "comment" else (first, last))
        unfinished.update(range(first, last))
    return has_code - unfinished
