"""Finds statements without parsing.

The index only says where statements start and end and how they nest; the grammar says what they
mean. A line that starts with a statement's keyword ends any statement that cannot hold one, so a
bracket that is left open spoils nothing after it. No such recovery changes how legal text is read.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter

from gicomb.tablegen import limits
from gicomb.tablegen.syntax import grammar, tokens
from gicomb.tablegen.syntax.search import Search
from gicomb.tablegen.syntax.tokens import LINE_COMMENT, STATEMENT_KEYWORDS, STRING, skip
from gicomb.tablegen.syntax.tree import Fault, Statement

_WORTH_SKIPPING = 4_000
"""Over fewer characters than this, it costs less to find every statement than to skip some."""
_MOST_RECOVERIES = 100
"""The limit on recoveries from a code block that was left open. Each may parse all the file."""
_START = attrgetter("start")
_AFTER_VALUE = frozenset(",>)]#.[{:;-")

# One match of each pattern below skips many tokens. All stop at a code block or a block comment.
_OPAQUE = rf'\[(?!\{{)|{STRING}"?|{LINE_COMMENT}|/(?!\*)'
_OUTER = "|".join(sorted(tokens.OUTER_KEYWORDS))
_ANY = "|".join(sorted(STATEMENT_KEYWORDS - {"include"}))


def _run(stops: str, keywords: str) -> str:
    """Matches up to a brace, one of `stops`, or a line that starts with one of `keywords`."""
    plain = rf'[^{{}}"/\[\n{stops}]*+'
    return rf"{plain}(?:(?:\n(?![ \t]*+(?:{keywords})\b)|{_OPAQUE}){plain})*"


_OUTSIDE_BRACES = re.compile(_run(";", _ANY), re.ASCII).match
_INSIDE_BRACES = re.compile(_run("", _OUTER), re.ASCII).match
_HEAD = re.compile(
    rf'(?:[^\w"/\[;$!]++|[$!]\w*+|(?!(?:in|then|{_ANY})\b)\w++|{_OPAQUE})*(\w++|.|)', re.ASCII
).match
"""Matches up to a keyword or `;`, and captures what it has stopped at."""
_WORDS = re.compile(r"(\w*)\s*(\w*)", re.ASCII).match


class Entry:
    """A statement: its own text is `start` to `head_end`, and with its body it runs to `end`."""

    def __init__(self, kind: str, word: str, start: int, end: int) -> None:
        self.kind = kind
        self.word = word
        """The word right after the keyword, if there is one."""
        self.start, self.head_end, self.end = start, end, end
        self.body: Sequence[Entry] = ()
        self.orelse: Sequence[Entry] = ()
        self.braced = False
        self.fault: Fault | None = None
        """A fault in the body as a whole, such as a `{` that is never closed."""
        self.tree: Statement | None = None

    @property
    def children(self) -> "list[Entry]":
        return [*self.body, *self.orelse]

    @property
    def last(self) -> "Entry":
        """The innermost statement that ends where this one does."""
        body = () if self.braced else self.orelse or self.body
        return body[0].last if body else self


class Index:
    """The statements of one file's preprocessed text, which are found only as they are needed."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.search = Search(text)
        self._head: list[Entry] = []
        self._tail: list[Entry] = []
        self._next, self._tail_start = 0, len(text)
        """Outermost statements are known before the first of these offsets, and from the second."""
        self._open_code: list[int] = []
        """Where code blocks of the statement being read would end if they had been left open."""
        self._recoveries = 0

    @cached_property
    def _last_code_end(self) -> int:
        return self.text.rfind("}]")

    def entries(self) -> list[Entry]:
        """Gives all the outermost statements."""
        self._split(len(self.text))
        return self._head + self._tail

    def first(self) -> Entry | None:
        self._split(skip(self.text, 0))
        return next(iter(self._head or self._tail), None)

    def enclosing(self, offset: int) -> list[Entry]:
        """Gives the statements that cover an offset, outermost first."""
        if self._next <= offset < self._tail_start:
            is_near_end = 2 * (self._tail_start - offset) <= offset - self._next
            if not (is_near_end and self._split_from(offset)):
                self._split(offset)
        entries: Sequence[Entry] = self._head if offset < self._tail_start else self._tail
        found = []
        while entries and (place := bisect_right(entries, offset, key=_START)):
            entry = entries[place - 1]
            if offset >= entry.end:
                break
            found.append(entry)
            in_else = entry.orelse and offset >= entry.orelse[0].start
            entries = entry.orelse if in_else else entry.body
        return found

    def _split(self, through: int) -> None:
        """Finds the outermost statements that start at or before an offset."""
        at, end = skip(self.text, self._next), min(through + 1, self._tail_start)
        while at < end:
            self._head.append(entry := self._statement(at, 0))
            at = skip(self.text, entry.end)
        self._next = at

    def _split_from(self, start: int) -> bool:
        """Finds the statements from `start` on, if an outermost one starts there.

        One does if it follows a whole statement, and no `}` after it lacks its `{`. That saves
        reading the rest of a long file for an `include` or a `def` near its end.
        """
        text, entries, at = self.text, [], start
        words = _WORDS(text, start)
        if not (words and words[1] in STATEMENT_KEYWORDS and tokens.follows_statement(text, start)):
            return False
        if start - self._next < _WORTH_SKIPPING or tokens.reach(text, self._next, start) != start:
            return False
        while at < self._tail_start:
            entries.append(entry := self._statement(at, 0))
            if entry.kind not in STATEMENT_KEYWORDS or entry.fault:
                return False
            at = skip(text, entry.end)
        if at == self._tail_start:
            self._tail, self._tail_start = entries + self._tail, start
        return self._tail_start == start

    def simple_end(self, at: int) -> int:
        """Finds the end of a statement that holds no others, from an offset inside it."""
        return self._end(at, "")[0]

    def _statement(self, start: int, depth: int) -> Entry:
        text = self.text
        words = _WORDS(text, start)
        assert words
        kind, word = words.groups()
        at = words.end(1)
        self._open_code.clear()
        if kind in ("let", "foreach", "if"):
            at, complete = self._head_end(at, "then" if kind == "if" else "in")
        elif kind == "include":
            path = re.compile(f'{STRING}"?').match(text, skip(text, at))
            return Entry(kind, word, start, path.end() if path else at)
        else:
            at, complete = self._end(at + (text[start] == "}"), kind)
        if self._open_code and self._is_broken(kind, text[start:at]):
            return Entry(kind, word, start, self._open_code[0])
        entry = Entry(kind, word, start, at)
        if not complete:
            return entry
        if depth >= limits.NESTING:
            message = f"the nesting of statements is over the limit of {limits.NESTING}"
            entry.fault, entry.end = Fault(message, 0, len(kind), "limit"), len(text)
            return entry
        entry.body = self._body(entry, at, depth + 1)
        if kind == "if":
            after = _WORDS(text, skip(text, entry.end))
            if after and after[1] == "else":
                entry.orelse = self._body(entry, after.end(1), depth + 1)
        return entry

    def _is_broken(self, kind: str, text: str) -> bool:
        tree = grammar.parse(kind, text) if self._recoveries < _MOST_RECOVERIES else None
        broken = isinstance(tree, Fault) and not text.startswith("include", tree.start)
        self._recoveries += broken
        return broken

    def _body(self, entry: Entry, head_end: int, depth: int) -> list[Entry]:
        """Reads the block or single statement after `head_end`, and extends `entry` past it."""
        text = self.text
        opening = skip(text, head_end)
        if text[opening : opening + 1] in ("", "}"):
            place = head_end - entry.start
            entry.fault = Fault("expected a statement or '{' after this", place - 1, place)
            entry.end = head_end
            return []
        if text[opening] != "{":
            only = self._statement(opening, depth)
            entry.end = only.end
            return [only]
        entry.braced = True
        entries = []
        at = skip(text, opening + 1)
        while at < len(text) and text[at] != "}":
            entries.append(self._statement(at, depth))
            at = skip(text, entries[-1].end)
        if at == len(text) and not (entries and entries[-1].fault):
            place = opening - entry.start
            entry.fault = Fault("this '{' is never closed", place, place + 1)
        entry.end = min(at + 1, len(text))
        return entries

    def _head_end(self, at: int, closer: str) -> tuple[int, bool]:
        """Finds the end of the keyword `closer`; or, with False, of a head that lacks it."""
        while run := _HEAD(self.text, at):
            stop = run[1]
            if stop in STATEMENT_KEYWORDS:
                return run.start(1), False
            at = self._past_block(run.start(1)) if stop in ("/", "[") else run.end()
            if stop in (closer, ";", ""):
                return at, stop == closer
        raise AssertionError("the pattern matches everywhere")

    def _end(self, at: int, kind: str) -> tuple[int, bool]:
        """Finds the end of a statement; or, with True, where the statements that it holds start."""
        text, depth = self.text, 0
        while True:
            at = (_INSIDE_BRACES if depth else _OUTSIDE_BRACES)(text, at).end()  # type: ignore[union-attr]
            stop = text[at : at + 1]
            if stop == ";":
                return at + 1, False
            if stop == "{":
                if not depth and (kind == "defset" or (kind == "multiclass" and self._opens(at))):
                    return at, True
                at, depth = at + 1, depth + 1
            elif stop == "}" and depth:
                at, depth = at + 1, depth - 1
                if not depth:
                    # These braces were a body, unless what follows them goes on with a value.
                    after = skip(text, at)
                    if text[after : after + 1] not in _AFTER_VALUE:
                        return at, False
            elif stop in ("[", "/"):
                at = self._past_block(at)
            else:
                return at, False

    def _opens(self, brace: int) -> bool:
        """Whether statements follow a brace."""
        words = _WORDS(self.text, skip(self.text, brace + 1))
        return words is not None and words[1] in STATEMENT_KEYWORDS

    def _past_block(self, start: int) -> int:
        """Finds the end of a block comment or a code block.

        Code that seems to be left open, but has a `}]` after it, may be legal. It is cut short only
        if its statement does not parse otherwise.
        """
        text = self.text
        if text[start] == "/":
            end = tokens.comment_end(text, start)
            return len(text) if end < 0 else end
        close = text.find("}]", start + 2) if start + 2 <= self._last_code_end else -1
        open_end = tokens.open_code_end(text, start, close)
        if close < 0:
            return open_end or len(text)
        if open_end:
            self._open_code.append(open_end)
        return close + 2
