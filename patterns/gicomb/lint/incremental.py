"""Carries findings over an edit, so that only the statements that it touched are checked again."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from gicomb.lint.registry import lints
from gicomb.source.diagnostics import Diagnostic, Edit, Note
from gicomb.source.files import SourceFile, Span
from gicomb.tablegen.navigation import Navigator, Statement, tokens
from gicomb.tablegen.records import Records


class StatementText(NamedTuple):
    """A statement that is not inside a `foreach`, `if` or `multiclass`."""

    start: int
    end: int
    """For a `let` or `defset`, this is the end of its head."""
    name: str
    text: str
    """The text follows the heads of the `let`s around it, so that equal texts mean the same."""


def statements_of(records: Records, file: SourceFile) -> dict[StatementText, Statement]:
    heads: dict[int, str] = {}
    found: dict[StatementText, Statement] = {}
    for statement in Navigator(file, records).statements():
        if statement.stands_alone:
            is_block, parent = statement.kind in ("let", "defset"), statement.parent
            span = statement.head if is_block else statement.extent
            text = (heads.get(parent.position, "") if parent else "") + statement.live_text(span)
            found.setdefault(StatementText(span.start, span.end, statement.name, text), statement)
            if is_block:
                heads[statement.position] = text
    return {key: found[key] for key in sorted(found)}


class Snapshot(NamedTuple):
    """All that is kept of one analysis for the next. It holds no records, and can be pickled."""

    files: Sequence[tuple[str, int]]
    """The path and checksum of each file that was read. A target's texts take megabytes."""
    statements: Mapping[SourceFile, Sequence[StatementText]]
    """The statements of the files that were checked."""
    findings: Sequence[Diagnostic]
    """All the findings, including those that a comment or a setting suppresses."""

    def fits(self, files: Sequence[SourceFile], checked: Iterable[SourceFile]) -> bool:
        """Whether the same files were read, and only those being checked have changed."""
        paths = {file.path for file in checked}
        return (
            paths == {file.path for file in self.statements}
            and len(files) == len(self.files)
            and all(
                new.path == path and (path in paths or new.checksum == checksum)
                for new, (path, checksum) in zip(files, self.files, strict=True)
            )
        )


class Change:
    """Pairs each statement with the one of the same text in the last version, if there is one."""

    def __init__(
        self,
        snapshot: Snapshot,
        files: Sequence[SourceFile],
        statements: Mapping[SourceFile, Sequence[StatementText]],
    ) -> None:
        self._snapshot, self._statements = snapshot, statements
        self._files = {file.path: file for file in files}
        self._moved: dict[tuple[SourceFile, StatementText], StatementText] = {}
        self._added: list[tuple[SourceFile, StatementText]] = []
        gone: set[str] = set()
        for old_file, old_statements in snapshot.statements.items():
            file, waiting = self._files[old_file.path], dict[str, list[StatementText]]()
            for old in reversed(old_statements):
                waiting.setdefault(old.text, []).append(old)
            for statement in statements[file]:
                if same := waiting.get(statement.text):
                    self._moved[old_file, same.pop()] = statement
                else:
                    self._added.append((file, statement))
            gone.update(old.name for rest in waiting.values() for old in rest)
        self._gone = gone

    def affected(self) -> Iterator[tuple[SourceFile, StatementText]]:
        """Gives the statements to check again.

        They are the new ones, the users of names that came or went, and those users of edited names
        that had errors, which the edit may have mended.
        """
        came = {statement.name for _, statement in self._added}
        yield from self._added
        yield from self.users(sorted(came ^ self._gone))
        faulty = set()
        for finding in self._snapshot.findings:
            if finding.severity == "error" and (span := finding.span):
                old = _around(self._snapshot.statements.get(span.file, ()), span.start)
                faulty.add(old and self._moved.get((span.file, old)))
        edited = sorted(came & self._gone) if any(faulty) else ()
        yield from (user for user in self.users(edited) if user[1] in faulty)

    def users(self, names: Iterable[str]) -> Iterator[tuple[SourceFile, StatementText]]:
        """Finds the statements that mention any of these names."""
        for name in names:
            for file, statements in self._statements.items():
                for offset in tokens.whole_words(file.text, name):
                    statement = _around(statements, offset)
                    if statement and not file.text.endswith("$", 0, offset):
                        yield file, statement

    def kept(
        self, checked: set[tuple[SourceFile, StatementText]], rules: set[str]
    ) -> Iterator[Diagnostic]:
        """Moves the old findings to their new places, and drops those of what was checked again."""

        def move(span: Span) -> Span:
            file = self._files[span.file.path]
            if span.file not in self._snapshot.statements:
                return Span(file, span.start, span.end)
            old = _around(self._snapshot.statements[span.file], span.start)
            if old is None or span.end > old.end:
                raise KeyError(span)
            shift = self._moved[span.file, old].start - old.start
            return Span(file, span.start + shift, span.end + shift)

        slow = slow_codes()
        for finding in self._snapshot.findings:
            if finding.span is None or (finding.rule in rules and finding.code not in slow):
                continue
            try:
                span = move(finding.span)
                notes = tuple(Note(text, place and move(place)) for text, place in finding.notes)
            except KeyError:
                continue
            home = _around(self._statements.get(span.file, ()), span.start)
            if (span.file, home) in checked and finding.code not in slow:
                continue
            try:
                fix = finding.fix and finding.fix._replace(
                    edits=tuple(Edit(move(place), text) for place, text in finding.fix.edits)
                )
            except KeyError:
                fix = None
            yield finding._replace(span=span, notes=notes, fix=fix)


def slow_codes() -> set[str]:
    """Gives the codes that only a complete analysis finds. They outlast edits elsewhere."""
    slow = (lint for lint in lints() if lint.on_rule_set or lint.on_files)
    return {"bad-combiner", "listed-twice", *(e.name for lint in slow for e in lint.entries)}


def _around(statements: Sequence[StatementText], offset: int) -> StatementText | None:
    place = bisect_right(statements, offset, key=lambda statement: statement.start)
    return statements[place - 1] if place and offset <= statements[place - 1].end else None
