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
from gicomb.tablegen.syntax import grammar
from gicomb.tablegen.syntax.search import Search
from gicomb.tablegen.syntax.tokens import (
    STRING,
    comment_end,
    follows_statement,
    reach,
    skip,
    starts_with_comment,
)
from gicomb.tablegen.syntax.tree import Fault, Statement

_OUTER = "def|defm|defset|deftype|class|multiclass|foreach|if"
_ANY = _OUTER + "|let|defvar|assert|dump"
OUTER_KEYWORDS = frozenset(_OUTER.split("|"))
"""Those that can start nothing but a statement."""
_KEYWORDS = frozenset([*_ANY.split("|"), "include"])
_DEFINITION = r"\n(?:def|defm|class|multiclass|foreach) +\w+ *[:<=#]"
_WORTH_SKIPPING = 4_000
_MOST_RECOVERIES = 100
"""From code that was left open. Each may parse the rest of the file."""
_START = attrgetter("start")
_AFTER_VALUE = frozenset(",>)]#.[{:;-")


def _run(stops: str, keywords: str) -> str:
    """Text up to a brace, a code block, a block comment, one of `stops`, or a keyword's line."""
    plain = rf'[^{{}}"/\[\n{stops}]*+'
    return (
        rf'{plain}(?:(?:\n(?![ \t]*+(?:{keywords})\b)|\[(?!\{{)|{STRING}"?|//.*+|/(?!\*)){plain})*'
    )


_OUTSIDE_BRACES = re.compile(_run(";", _ANY), re.ASCII).match
_INSIDE_BRACES = re.compile(_run("", _OUTER), re.ASCII).match
_WORDS = re.compile(r"(\w*)\s*(\w*)", re.ASCII).match
_HEAD_TOKEN = re.compile(rf'[^\w"/\[;$!]*([$!]?\w+|{STRING}"?|//.*|/\*|\[\{{|.|)', re.ASCII).match


class Entry:
    """A statement: its own text is `start` to `head_end`, and with its body it runs to `end`."""

    __slots__ = (
        "body",
        "braced",
        "end",
        "fault",
        "head_end",
        "kind",
        "orelse",
        "start",
        "tree",
        "word",
    )

    def __init__(self, kind: str, word: str, start: int, end: int) -> None:
        self.kind = kind
        self.word = word
        """The word right after the keyword, if there is one."""
        self.start, self.head_end, self.end = start, end, end
        self.body: Sequence[Entry] = ()
        self.orelse: Sequence[Entry] = ()
        self.braced = False
        self.fault: Fault | None = None
        """What is wrong with its body as a whole."""
        self.tree: Statement | None = None


class Index:
    """What is known of one file's text, after the preprocessor. It grows as it is asked."""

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
        """The outermost statements."""
        self._split(len(self.text))
        return self._head + self._tail

    def first(self) -> Entry | None:
        self._split(skip(self.text, 0))
        return next(iter(self._head or self._tail), None)

    def enclosing(self, offset: int) -> list[Entry]:
        """The statements that cover an offset, outermost first; none in a line of comment."""
        if self._next <= offset < self._tail_start:
            if starts_with_comment(self.text, offset):
                return []
            if 2 * (self._tail_start - offset) > offset - self._next or not self._split_from(
                offset
            ):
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
        if not (words and words[1] in _KEYWORDS and follows_statement(text, start)):
            return False
        if start - self._next < _WORTH_SKIPPING or reach(text, self._next, start) != start:
            return False
        while at < self._tail_start:
            entries.append(entry := self._statement(at, 0))
            if entry.kind not in _KEYWORDS or entry.fault:
                return False
            at = skip(text, entry.end)
        if at == self._tail_start:
            self._tail, self._tail_start = entries + self._tail, start
        return self._tail_start == start

    def simple_end(self, at: int) -> int:
        """The end of the statement, one with no statements inside, that goes on at `at`."""
        return self._end(at, "")[0]

    def reach(self, at: int, target: int) -> int:
        return reach(self.text, at, target)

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
            token = _HEAD_TOKEN(text, skip(text, at))
            return Entry(kind, word, start, token.end() if token and token[0][:1] == '"' else at)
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
        """The block or single statement after `head_end`. Moves the end of `entry` past it."""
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
        """The end of the keyword `closer`; or, with False, of a head that lacks it."""
        while token := _HEAD_TOKEN(self.text, at):
            found = token[1]
            if found in _KEYWORDS and found != "include":
                return token.start(1), False
            at = self._past_block(token.start(1)) if found in ("/*", "[{") else token.end()
            if found in (closer, ";", ""):
                return at, found == closer
        raise AssertionError("the pattern matches everywhere")

    def _end(self, at: int, kind: str) -> tuple[int, bool]:
        """The end of a statement; or, with True, where the statements that it holds start."""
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
        return words is not None and words[1] in _KEYWORDS

    def _past_block(self, start: int) -> int:
        """The end of a block comment or a code block.

        Code that is never closed ends before the next definition. Code that holds a definition and
        then another `[{` does so only if its statement does not parse otherwise.
        """
        text = self.text
        if text[start] == "/":
            end = comment_end(text, start)
            return len(text) if end < 0 else end
        end = text.find("}]", start + 2) if start + 2 <= self._last_code_end else -1
        inner = text.rfind("[{", start + 2, end) if end >= 0 else len(text)
        if inner >= 0 and (definition := re.compile(_DEFINITION).search(text, start, inner)):
            if end < 0:
                return definition.start()
            self._open_code.append(definition.start())
        return len(text) if end < 0 else end + 2
