"""Follows includes and the preprocessor, which is the only work done on every file."""

import os
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cached_property

from gicomb.source.diagnostics import Diagnostic, InputError, Note
from gicomb.source.files import Reader, SourceFile, Span
from gicomb.source.wording import reason
from gicomb.tablegen import limits
from gicomb.tablegen.syntax import grammar, tokens
from gicomb.tablegen.syntax.cache import CachedFile, ParseCache
from gicomb.tablegen.syntax.index import Entry, Index
from gicomb.tablegen.syntax.tokens import DIRECTIVE, NAME, STRING, comment_end, skip
from gicomb.tablegen.syntax.tree import String

_ABSENT = (FileNotFoundError, NotADirectoryError, IsADirectoryError)


class Unit:
    """One inclusion of a file.

    A position is an offset into the whole input, with every include replaced by its text.
    """

    index: Index

    def __init__(self, cached: CachedFile, base: int, parent: "tuple[Unit, int] | None") -> None:
        self.cached = cached
        self.file = cached.file
        self.parent = parent
        """The unit that includes this one, and the offset of that `include`."""
        self.includes: dict[int, Unit] = {}
        self._offsets: list[int] = []
        self._ends: list[int] = []
        self._shifts = [base]

    def add_include(self, offset: int, end: int, unit: "Unit") -> None:
        self.includes[offset] = unit
        self._offsets.append(offset)
        self._ends.append(end)
        self._shifts.append(unit.end - offset)

    def end_of(self, entry: Entry) -> int:
        """Gives the position after a statement, whose body may come from an included file."""
        inner = self.includes.get(entry.last.start) if self.includes else None
        first = inner.index.first() if inner else None
        return inner.end_of(first) if inner and first else self.position(entry.end)

    def has_include(self, entry: Entry) -> bool:
        """Whether an `include` stands among a statement's own tokens."""
        return bisect_left(self._offsets, entry.start) < bisect_left(self._offsets, entry.head_end)

    def pieces(self, start: int, end: int) -> Iterator[tuple["Unit", int, int]]:
        """Splits a part of a statement into ranges of text, with each include expanded."""
        for place in range(bisect_left(self._offsets, start), bisect_left(self._offsets, end)):
            inner = self.includes[self._offsets[place]]
            if not inner.holds_statements:
                yield self, start, self._offsets[place]
                yield from inner.pieces(0, len(inner.file.text))
                start = self._ends[place]
        yield self, start, end

    @cached_property
    def holds_statements(self) -> bool:
        """Whether the file starts with a statement, and so is not a part of another statement."""
        first = self.index.first()
        if first and first.start in self.includes:
            return self.includes[first.start].holds_statements
        return first is not None and (first.kind in tokens.OUTER_KEYWORDS or bool(first.body))

    def position(self, offset: int) -> int:
        return offset + self._shifts[bisect_left(self._offsets, offset)]

    @property
    def is_watched(self) -> bool:
        """Whether the file is the root or may hold rules. All its syntax is then checked."""
        return self.parent is None or self.cached.may_hold_rules

    @property
    def end(self) -> int:
        return self.position(len(self.file.text) + 1)


class Preprocessor:
    def __init__(
        self, include_dirs: Sequence[str], defines: Sequence[str], reader: Reader, cache: ParseCache
    ) -> None:
        for name in defines:
            if not re.fullmatch(NAME, name, re.ASCII):
                raise InputError(Diagnostic("syntax", f"'{name}' is not a name for a macro", None))
        self._include_dirs, self._reader, self.cache = include_dirs, reader, cache
        self._macros = set(defines)
        self._open: list[tuple[str, int]] = []
        self._read: dict[str, CachedFile] = {}
        self.units: list[Unit] = []

    @property
    def files(self) -> list[SourceFile]:
        return [each.file for each in self._read.values()]

    def run(self, path: str) -> None:
        try:
            cached = self._load(path)
        except (OSError, ValueError) as error:
            raise _unreadable(path, error, None) from None
        self._enter(Unit(cached, 0, None))

    def _load(self, path: str) -> CachedFile:
        if path not in self._read:
            self._read[path] = self.cache.file(path, self._reader(path))
        return self._read[path]

    def _enter(self, unit: Unit) -> Unit:
        self.units.append(unit)
        self._open.append((unit.file.path, len(self._macros)))
        text = unit.file.text
        conditions = _Conditions(unit.file, self._macros)
        at = 0
        for offset in unit.cached.directives:
            if offset < at:
                continue
            if text[offset] == "#":
                if _starts_line(text, offset) and (at := unit.cached.reach(at, offset)) == offset:
                    at = conditions.directive(offset)
            elif (
                text.startswith('"', quote := skip(text, offset + len("include")))
                and (at := unit.cached.reach(at, offset)) == offset
            ):
                at = self._include(unit, offset, quote)
        unit.index = unit.cached.index(conditions.finish())
        self._open.pop()
        return unit

    def _include(self, unit: Unit, offset: int, quote: int) -> int:
        literal = re.compile(f'{STRING}("?)').match(unit.file.text, quote)
        assert literal
        span = Span(unit.file, quote, literal.end())
        name = literal[0][1:-1]
        if "\\" in name or not literal[1]:  # Only then is the grammar worth its cost.
            tree = grammar.parse("include", unit.file.text[offset : span.end])
            if not isinstance(tree, String):
                raise _fault("expected the name of a file in quotes", span)
            name = tree.text
        cached = self._find(name, span)
        # Macros are never undefined, so a file that is entered again with as many would loop.
        if (cached.file.path, len(self._macros)) in self._open:
            message = f"'{name}' includes itself"
            raise InputError(Diagnostic("include", message, span, _included_from(unit)))
        base = unit.position(offset) + 1
        for what, amount, limit in (
            ("the depth of includes", len(self._open), limits.INCLUDE_DEPTH),
            ("the number of includes", len(self.units), limits.INCLUDES),
            ("the length of the input", base + len(cached.file.text), limits.TOTAL_TEXT),
        ):
            if amount > limit:
                raise limits.exceeded(what, limit, span)
        unit.add_include(offset, span.end, self._enter(Unit(cached, base, (unit, offset))))
        return span.end

    def _find(self, name: str, span: Span) -> CachedFile:
        """Looks in the working directory, then in each include directory, as llvm-tblgen does."""
        for directory in ("", *self._include_dirs):
            path = os.path.join(directory, name)
            try:
                return self._load(path)
            except _ABSENT:
                continue
            except (OSError, ValueError) as error:
                raise _unreadable(path, error, span) from None
        advice = "name the folder that holds it with -I"
        if name.startswith("llvm/"):
            advice = "name LLVM's include folder with -I, or an installed LLVM with --llvm"
        elif os.path.isfile(os.path.join(beside := os.path.dirname(span.file.path), name)):
            advice = f"it is beside this file, where includes are not sought: add -I {beside}"
        raise InputError(Diagnostic("include", f"cannot find '{name}'", span, help=advice))


class _Conditions:
    """The `#ifdef`s of one file, and the text that they hide."""

    def __init__(self, file: SourceFile, macros: set[str]) -> None:
        self._file, self._macros = file, macros
        self._open: list[tuple[Span, bool]] = []
        """Each open `#ifdef` or `#else`, and whether its branch is taken."""
        self._hidden: list[tuple[int, int]] = []

    def directive(self, start: int) -> int:
        """Obeys the directive at `start`, and gives the offset at which text is live again."""
        text = self._file.text
        at = self._obey(start)
        while not all(taken for _, taken in self._open):
            # Only comments that start a line hide a directive in text that is not read.
            at = text.find("\n", at)
            if at < 0:
                self.finish()
            at = skip(text, at)
            if re.compile(DIRECTIVE).match(text, at) and not text.startswith("#define", at):
                at = self._obey(at)
        self._hidden.append((start, at))
        return at

    def _obey(self, start: int) -> int:
        text = self._file.text
        found = re.compile(rf"#(else|endif)|#(\w+)[ \t]*({NAME})?", re.ASCII).match(text, start)
        assert found
        word, macro = found[1] or found[2], found[3]
        span = Span(self._file, start, start + 1 + len(word))
        if found[1]:
            if not self._open:
                raise _fault(f"'#{word}' has no '#ifdef' or '#ifndef' before it", span)
            opening, taken = self._open.pop()
            if word == "else":
                if opening.text == "#else":
                    raise _fault("a second '#else'", span, Note("the first is here", opening))
                self._open.append((span, not taken))
        elif macro is None:
            raise _fault(f"expected the name of a macro after '#{word}'", span)
        elif word != "define":
            self._open.append((span, (macro in self._macros) == (word == "ifdef")))
        else:
            self._macros.add(macro)
        return self._line_end(found.end(), word)

    def _line_end(self, at: int, word: str) -> int:
        text = self._file.text
        while at < len(text) and text[at] != "\n":
            if text[at] in " \t\r":
                at += 1
            elif text.startswith("//", at):
                return end if (end := text.find("\n", at)) >= 0 else len(text)
            elif text.startswith("/*", at) and (end := comment_end(text, at)) >= 0:
                at = end
            else:
                message = f"only a comment may follow this '#{word}' on its line"
                raise _fault(message, Span(self._file, at, at + 1))
        return at

    def finish(self) -> tuple[tuple[int, int], ...]:
        if self._open:
            span = self._open[-1][0]
            raise _fault(f"this '{span.text}' has no '#endif' in its file", span)
        return tuple(self._hidden)


def _starts_line(text: str, offset: int) -> bool:
    """Whether only space and block comments are before `offset` on its line."""
    at = offset
    while at and text[at - 1] in " \t":
        at -= 1
    if not at or text[at - 1] == "\n":
        return True
    if not text.endswith("*/", 0, at):
        return False
    line = text.rfind("\n", 0, at) + 1
    return text.find("/*", line, at) < 0 or skip(text, line) == offset


def _fault(message: str, span: Span, *notes: Note) -> InputError:
    return InputError(Diagnostic("syntax", message, span, notes))


def _unreadable(path: str, error: Exception, span: Span | None) -> InputError:
    why = reason(error) if isinstance(error, OSError) else error
    return InputError(Diagnostic("include", f"cannot read '{path}': {why}", span))


def _included_from(unit: Unit) -> tuple[Note, ...]:
    notes = []
    while unit.parent:
        unit, offset = unit.parent
        notes.append(Note("included from here", Span(unit.file, offset, offset + len("include"))))
    return tuple(notes)
