"""What the identifiers in a file mean, for editors. No field is evaluated.

A statement that has to be parsed or run for an answer may add its errors to the diagnostics.
"""

from collections.abc import Iterator
from typing import NamedTuple

from gicomb.source.files import SourceFile, Span
from gicomb.tablegen.lookup.derived import mentions
from gicomb.tablegen.lookup.identifiers import Reference, Symbol, identifiers
from gicomb.tablegen.records import Records
from gicomb.tablegen.syntax.sites import Site

__all__ = ["Reference", "Symbol", "Uses", "definitions", "reference_at", "references", "uses"]

_GLOBAL_KINDS = ("class", "multiclass", "def", "defm", "defvar", "defset", "deftype")


class Uses(NamedTuple):
    spans: list[Span]
    """Each identifier that means the symbol, with its definition."""
    doubtful: list[Span]
    """Where else the word is, outside comments and code, with no known meaning: in a string, a
    pasted name, a statement that does not parse, or text that `#ifdef` hides."""


def definitions(records: Records, file: SourceFile) -> list[tuple[Symbol, Span]]:
    """Each statement of a file that names something, at any depth, with its whole extent."""
    statements, found = records.world.statements, []
    for site in _sites(records, file):
        tree = statements.tree(site) if site.kind in _GLOBAL_KINDS else None
        if tree and tree.name:
            found.append((Symbol.of(records.world, site), site.extent))
    return found


def references(records: Records, file: SourceFile) -> list[Reference]:
    """Every identifier of a file that is a definition or a use, in order."""
    found = [each for site in _sites(records, file) for each in _identifiers(records, site)]
    return sorted(
        (each for each in found if each.span.file is file), key=lambda each: each.span.start
    )


def reference_at(records: Records, file: SourceFile, offset: int) -> Reference | None:
    """The identifier that an offset is in or just after."""
    statements = records.world.statements
    for unit in statements.units:
        site = statements.at(unit, offset) if unit.file is file else None
        for each in _identifiers(records, site) if site else ():
            if each.span.file is file and each.span.start <= offset <= each.span.end:
                return each
    return None


def uses(records: Records, symbol: Symbol) -> Uses:
    """Looks in every file, but parses only the statements that have the word."""
    statements = records.world.statements
    meanings: dict[Site, dict[Span, Symbol | None]] = {}
    verdicts: dict[Span, Symbol | None] = {}
    reached = dict.fromkeys(statements.units, 0)
    for unit, offset in mentions(statements, symbol.name, 0, hidden=True):
        records.world.effort.checkpoint()
        text, span = unit.file.text, Span(unit.file, offset, offset + len(symbol.name))
        if text[offset - 1 : offset] in ("$", "!"):
            continue
        if reached[unit] <= offset:
            reached[unit] = unit.cached.reach(reached[unit], offset)
        if reached[unit] > offset:
            if text[reached[unit] - 1] == '"' and text[span.start - 1] == text[span.end] == '"':
                verdicts.setdefault(span, None)  # It may be for `!cast`.
            continue
        site = statements.at(unit, offset)
        if site and site not in meanings:
            meanings[site] = {each.span: each.symbol for each in _identifiers(records, site)}
        verdicts[span] = (meanings[site].get(span) if site else None) or verdicts.get(span)
    return Uses(
        [span for span, meaning in verdicts.items() if meaning == symbol],
        [span for span, meaning in verdicts.items() if meaning is None],
    )


def _sites(records: Records, file: SourceFile) -> Iterator[Site]:
    """The statements of a file. Of one that is included twice, each once."""
    seen = set()
    for site in records.sites(file):
        if site.base not in seen:
            seen.add(site.base)
            yield site


def _identifiers(records: Records, site: Site) -> list[Reference]:
    records.world.effort.checkpoint()
    return records.world.effort.request(lambda _: identifiers(records.world, site), None)
