"""`// gicomb: ignore[name, ...]`, which silences warnings and hints in one place.

After code, it covers its own line. On a line of its own, it covers the `def` that follows, or else
the next line. `ignore-file` covers its whole file.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence

from gicomb.lint.incremental import StatementText
from gicomb.lint.registry import CODES
from gicomb.rules.read_code import without_prose
from gicomb.source.catalogue import IGNORE_COMMENT, UnknownCode
from gicomb.source.diagnostics import Diagnostic, Edit, Fix
from gicomb.source.files import SourceFile, Span
from gicomb.tablegen.navigation import tokens

_WORD = r"[^\s,]+"


class Suppressions:
    def __init__(self, statements: Mapping[SourceFile, Sequence[StatementText]]) -> None:
        self.faults: list[Diagnostic] = []
        self._ranges: dict[tuple[SourceFile, str], list[tuple[int, int]]] = {}
        for file, found in statements.items():
            if "gicomb:" in file.text:
                self._read(file, {statement.start: statement.end for statement in found})
        for ranges in self._ranges.values():
            ranges.sort()
            for index in range(1, len(ranges)):  # So that the last to start also ends last.
                ranges[index] = ranges[index][0], max(ranges[index][1], ranges[index - 1][1])

    def covers(self, diagnostic: Diagnostic) -> bool:
        return any(self._covers(span, diagnostic.code) for span in places_of(diagnostic))

    def _covers(self, span: Span, code: str) -> bool:
        if not (ranges := self._ranges.get((span.file, code))):
            return False
        place = bisect_right(ranges, span.start, key=lambda each: each[0])
        return place > 0 and span.start < ranges[place - 1][1]

    def _read(self, file: SourceFile, ends: dict[int, int]) -> None:
        text = file.text
        comments = list(re.finditer(IGNORE_COMMENT, text))
        kinds = tokens.kinds_at(text, [found.start() for found in comments])
        for found, kind in zip(comments, kinds, strict=True):
            if kind not in ("comment", "code"):  # A comment in C++ counts, but a string does not.
                continue
            start, end = _line_around(text, found.start())
            if found[1] == "ignore-file":
                start, end = 0, len(text) + 1
            elif not text[start : found.start()].strip():
                start = tokens.skip(text, end)
                end = ends.get(start) or _line_around(text, start)[1]
            for name in self._names(file, found):
                self._ranges.setdefault((file, name), []).append((start, end))

    def _names(self, file: SourceFile, found: re.Match[str]) -> Iterable[str]:
        words = list(re.compile(_WORD).finditer(file.text, *found.span(2))) if found[2] else []
        if not words:
            help = f"write 'gicomb: {found[1]}[name]'"
            self._fault("this names no code, so it ignores nothing", file, found, help)
        for word in words:
            try:
                yield from CODES.names("ignore", word[0])
            except UnknownCode as error:
                self._fault(str(error), file, word, error.help)

    def _fault(
        self, message: str, file: SourceFile, found: re.Match[str], help: str | None = None
    ) -> None:
        span = Span(file, *found.span())
        self.faults.append(
            Diagnostic("bad-suppression", message, span, help=help, severity="warning")
        )


def places_of(diagnostic: Diagnostic) -> list[Span]:
    """Gives the places at which a comment silences a finding.

    The second listing of a rule may be in a file that is not the user's to change, so a comment at
    a listing in another file counts too.
    """
    if not (span := diagnostic.span):
        return []
    notes = diagnostic.notes if diagnostic.code == "listed-twice" else ()
    return [span, *(note.span for note in notes if note.span and note.span.file is not span.file)]


def suppression(diagnostic: Diagnostic, span: Span | None = None) -> Fix | None:
    """Adds the comment that silences a warning or hint, on a line of its own above it.

    `span` chooses among the finding's places. There is no fix if it is none of them.
    """
    span = span or diagnostic.span
    if span is None or diagnostic.severity == "error" or span not in places_of(diagnostic):
        return None
    text = span.file.text
    start, _ = _line_around(text, span.start)
    if _would_change_code(text, start):
        return None
    before = text[start : span.start]
    comment = before[: len(before) - len(before.lstrip())] + ignoring([diagnostic.code])
    return Fix(f"ignore {diagnostic.code} here", (Edit(Span(span.file, start, start), comment),))


def ignoring(words: Iterable[str]) -> str:
    """Gives the line that silences some codes in what follows it."""
    return f"// gicomb: ignore[{', '.join(words)}]\n"


def ignored_around(statement: Span) -> tuple[list[str], list[str]]:
    """Gives the words of the `ignore` comments above or in a statement, and of one after it."""
    text, (_, last) = statement.file.text, _line_around(statement.file.text, statement.end)
    comments = [each for each in re.finditer(IGNORE_COMMENT, text[:last]) if each[1] == "ignore"]
    kinds = tokens.kinds_at(text, [each.start() for each in comments])
    before, after = list[str](), list[str]()
    for found, kind in zip(comments, kinds, strict=True):
        start, end = _line_around(text, found.start())
        is_alone = not text[start : found.start()].strip()
        is_above = is_alone and tokens.skip(text, end) == statement.start
        if kind == "comment" and (is_above or found.start() > statement.start):
            words = re.findall(_WORD, found[2] or "")
            (after if found.start() >= statement.end else before).extend(words)
    return before, after


def _would_change_code(text: str, line: int) -> bool:
    """Whether a line starts in C++ where `//` is no comment of its own.

    That is so after a backslash, which joins two lines, and inside a raw string.
    """
    token = next((token for token in tokens.tokenize(text) if token.end > line), None)
    if token is None or token.kind != "code" or token.start >= line:
        return False
    code = text[token.start : line]
    return code[:-1].rstrip(" \t").endswith("\\") or without_prose(f"{code};").endswith(" ")


def _line_around(text: str, offset: int) -> tuple[int, int]:
    end = text.find("\n", offset)
    return text.rfind("\n", 0, offset) + 1, len(text) if end < 0 else end
