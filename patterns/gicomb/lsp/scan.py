"""The brackets, words and `$names` of one statement, however broken it is.

The grammar gives no tree for a statement that is half typed, which is just when an author asks for
help. This knows only tokens and nesting, and never fails.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Literal, NamedTuple

from gicomb.source.files import SourceFile, Span
from gicomb.tablegen.syntax.tokens import STRING, comment_end

PATTERN_LISTS = ("match", "apply", "combine", "pattern")
DECLARATIONS = ("defs", "outs", "ins")

_TOKEN = re.compile(
    rf"""(?P<comment>//.*|/\*) | (?P<code>\[\{{) | (?P<string>{STRING}"?) | (?P<name>\$\w*)
    | (?P<word>!?\w+) | [][(){{}}<>,:]""",
    re.ASCII | re.VERBOSE,
)
_EXPANSIONS = {
    "code": re.compile(r"\\[\\$]|\$\{(\w+)\}"),
    "string": re.compile(r"\\\\(?:\\\\|\$)|\$\{(\w+)\}"),  # TableGen halves its backslashes.
}
_DEEPEST = 100
"""Brackets past this depth are passed over, which keeps the work linear."""
_OPENERS = {")": "(", "]": "[", "}": "{", ">": "<"}


class Group:
    """Brackets and what they hold. The statement itself is one, with no bracket."""

    def __init__(self, bracket: str, start: int, parent: "Group | None") -> None:
        self.bracket, self.start, self.parent = bracket, start, parent
        self.depth: int = parent.depth + 1 if parent else 0
        self.end = start
        """Its closing bracket, or the place by which one was due."""
        self.head = ""
        """A dag's operator, or the class or `!operator` before the bracket."""
        self.head_end = start + 1
        self.commas: list[int] = []
        self.children: list[Group] = []

    @property
    def is_dag(self) -> bool:
        return self.bracket == "(" and not self.head.startswith("!")

    @property
    def is_nested(self) -> bool:
        """Whether it is an operand of a pattern, and so leaves out its result."""
        outer = self.parent
        return bool(outer and outer.is_dag and outer.head not in PATTERN_LISTS)

    @property
    def place(self) -> "Group | None":
        """The `match`, `apply`, `defs` or the like that it is, or is in."""
        lists = PATTERN_LISTS + DECLARATIONS
        return next((g for g in self.outwards() if g.is_dag and g.head in lists), None)

    def outwards(self) -> Iterator["Group"]:
        group: Group | None = self
        while group:
            yield group
            group = group.parent

    def argument(self, offset: int) -> int:
        """The position of the argument at an offset. Flags are not counted."""
        flags = sum(child.head == "MIFlags" and child.end < offset for child in self.children)
        return max(0, bisect_left(self.commas, offset) - flags)


Kind = Literal["comment", "code", "string", "name", "word"]


class Token(NamedTuple):
    kind: Kind
    span: Span
    group: Group


class Mention(NamedTuple):
    """One place where an operand, an instruction or match data is named."""

    span: Span
    """The name alone, with no `$` and no braces."""
    form: Literal["operand", "label", "code", "type"]
    """`$x` in a dag, `(...):$x`, `${x}`, or `GITypeOf<"$x">`."""
    group: Group
    """For a label, the pattern that it names."""

    @property
    def name(self) -> str:
        return self.span.text

    @property
    def written(self) -> Span:
        """With its `$` and braces."""
        file, start, end = self.span
        braces = self.form == "code"
        return Span(file, start - 1 - braces, end + braces)


class Scan:
    """`text` is the file's, with spaces for what the preprocessor hides."""

    def __init__(self, file: SourceFile, text: str, start: int, end: int) -> None:
        self.span = Span(file, start, end)
        self.root = self._open = Group("", start - 1, None)
        self.tokens: list[Token] = []
        self.mentions: list[Mention] = []
        recent = ["", ""]
        while found := _TOKEN.search(text, start, end):
            kind, start = found.lastgroup or found[0], found.end()
            if found[0] == "/*":
                start = stop if (stop := comment_end(text, found.start())) >= 0 else end
            elif kind == "code":
                start = stop + 2 if (stop := text.find("}]", start, end)) >= 0 else end
            self._take(kind, Span(file, found.start(), start), recent, text)
            if kind != "comment":
                recent = [recent[1], kind]
        self._close(self.root, end)

    def _take(self, kind: str, span: Span, recent: list[str], text: str) -> None:
        group = self._open
        match kind:
            case "(" | "[" | "{" | "<" if group.depth < _DEEPEST:
                self._open = Group(kind, span.start, group)
                group.children.append(self._open)
                before = self.tokens[-1].span.text if recent[1] == "word" else ""
                if kind == "<" or (kind == "(" and before.startswith("!")):
                    self._open.head = before
                elif kind == "(" and recent[1] == ">" and group.children[-2:-1]:
                    typed = group.children[-2].head  # As in `!cast<T>(...)`.
                    self._open.head = typed if typed.startswith("!") else ""
            case ")" | "]" | "}" | ">":
                opened = (g for g in group.outwards() if g.bracket == _OPENERS[kind])
                if closed := next(opened, None):
                    self._close(closed, span.start)
            case ",":
                group.commas.append(span.start)
            case "word":
                if recent[1] == "(" and not group.head and span.text[0] != "!":
                    group.head, group.head_end = span.text, span.end
                    if group.head in PATTERN_LISTS + DECLARATIONS:
                        self._hoist(group)
                self.tokens.append(Token(kind, span, group))
            case "name":
                self.tokens.append(Token(kind, span, group))
                name = Span(span.file, span.start + 1, span.end)
                if name.text and recent == [")", ":"] and group.children:
                    named = group.children[-1]
                    labels = not named.is_nested
                    form: Literal["label", "operand"] = "label" if labels else "operand"
                    self.mentions.append(Mention(name, form, named if labels else group))
                elif name.text:
                    self.mentions.append(Mention(name, "operand", group))
            case "code" | "string":
                self.tokens.append(Token(kind, span, group))
                if group.head == "GITypeOf" and re.fullmatch(r'"\$\w+"', span.text):
                    name = Span(span.file, span.start + 2, span.end - 1)
                    self.mentions.append(Mention(name, "type", group))
                for found in _EXPANSIONS[kind].finditer(text, span.start, span.end):
                    if found[1]:
                        self.mentions.append(
                            Mention(Span(span.file, *found.span(1)), "code", group)
                        )
            case "comment":
                self.tokens.append(Token(kind, span, group))

    def _close(self, group: Group, offset: int) -> None:
        """Closes a group, and those in it that were left open."""
        for inner in self._open.outwards():
            inner.end = offset
            if inner is group:
                break
        self._open = group.parent or group

    def _hoist(self, group: Group) -> None:
        """A list of patterns is in no dag, so any that is still open around it was left so."""
        while (outer := group.parent) and outer.is_dag and outer.parent:
            outer.children.pop()
            outer.end = group.start
            group.parent = outer.parent
            group.parent.children.append(group)

    def group_at(self, offset: int) -> Group:
        """The innermost group around a cursor."""
        group = self.root
        while inner := next((g for g in group.children if g.start < offset <= g.end), None):
            group = inner
        return group

    def mention_at(self, offset: int) -> Mention | None:
        return next((m for m in self.mentions if m.written.start <= offset <= m.written.end), None)

    def visible_from(self, group: Group) -> list[Mention]:
        """Each alternative of a PatFrag has its own names, and shares only the parameters."""
        own = _alternative(group)
        return [m for m in self.mentions if _alternative(m.group) in (None, own)]

    def same_as(self, mention: Mention) -> list[Mention]:
        """The mentions of the thing that this one names."""
        named = [m for m in self.mentions if m.name == mention.name]
        if any(_alternative(m.group) is None for m in named):
            return named
        return [m for m in named if _alternative(m.group) is _alternative(mention.group)]


def _alternative(group: Group) -> Group | None:
    place = group.place
    return place if place and place.head == "pattern" else None
