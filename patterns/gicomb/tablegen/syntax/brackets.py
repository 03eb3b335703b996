"""The tokens of a statement and how its brackets nest, however unfinished the statement is.

The grammar gives no tree for a half-typed statement, which is just when an author asks for help.
"""

from collections.abc import Collection, Iterator

from gicomb.source.files import Span
from gicomb.tablegen import limits
from gicomb.tablegen.syntax.tokens import Token, tokenize

_OPENERS = {")": "(", "]": "[", "}": "{", ">": "<"}


class Group:
    """A pair of brackets and what they hold. The statement itself is a group with no bracket."""

    def __init__(self, bracket: str, start: int, parent: "Group | None", head: str = "") -> None:
        self.bracket, self.start, self.parent = bracket, start, parent
        self.depth: int = parent.depth + 1 if parent else 0
        self.end = start
        """The offset of the closing bracket, or of the place by which one was due."""
        self.head, self.head_end = head, start + 1
        """A dag's operator, or the class or bang operator before the bracket."""
        self.commas: list[int] = []
        self.children: list[Group] = []

    @property
    def is_dag(self) -> bool:
        return self.bracket == "(" and not self.head.startswith("!")

    def outwards(self) -> Iterator["Group"]:
        """Gives this group, and then each group around it."""
        group: Group | None = self
        while group:
            yield group
            group = group.parent


class Brackets:
    """Reads `span` in `text`, which is its file's text after the preprocessor.

    A dag whose operator is in `never_nested` closes any dags that were left open around it.
    """

    def __init__(self, span: Span, text: str, never_nested: Collection[str] = ()) -> None:
        self.span = span
        self.root = self._open = Group("", span.start - 1, None)
        self.tokens: list[tuple[Token, Group]] = []
        """Each token and the group that it is in. A bracket is in the group that it bounds."""
        self.comments: list[Token] = []
        for token in tokenize(text, span.start, span.end):
            if token.kind == "comment":
                self.comments.append(token)
            else:
                self.tokens.append((token, self._take(token, never_nested)))
        self._close(self.root, span.end)

    def group_at(self, offset: int) -> Group:
        """Finds the innermost group around a cursor."""
        group = self.root
        while inner := next((g for g in group.children if g.start < offset <= g.end), None):
            group = inner
        return group

    def token_before(self, offset: int) -> Token | None:
        """Finds the token or comment that has the character before a cursor."""
        every = (*(token for token, _ in self.tokens), *self.comments)
        return next((token for token in every if token.start < offset <= token.end), None)

    def _take(self, token: Token, never_nested: Collection[str]) -> Group:
        group = self._open
        if token.text in _OPENERS.values() and group.depth < limits.NESTING:
            self._open = Group(token.text, token.start, group, self._head_before(token.text))
            group.children.append(self._open)
        elif opener := _OPENERS.get(token.text):
            if closed := next((g for g in group.outwards() if g.bracket == opener), None):
                self._close(closed, token.start)
                return closed
        elif token.text == ",":
            group.commas.append(token.start)
        elif token.kind in ("word", "number") and group.is_dag and self._is_first_in(group):
            group.head, group.head_end = token.text, token.end
            if group.head in never_nested:
                self._hoist(group)
        return self._open

    def _is_first_in(self, group: Group) -> bool:
        return self.tokens[-1][0].start == group.start

    def _head_before(self, bracket: str) -> str:
        """Gives the `Class` of `Class<`, or the `!cast` of `!cast<`, `!cast(` or `!cast<T>(`."""
        if not self.tokens or bracket not in "<(":
            return ""
        token, group = self.tokens[-1]
        if token.kind == "operator" or (token.kind == "word" and bracket == "<"):
            return token.text
        is_typed = bracket == "(" and token.text == ">" and group.head.startswith("!")
        return group.head if is_typed else ""

    def _close(self, group: Group, offset: int) -> None:
        """Closes a group, and those in it that were left open."""
        for inner in self._open.outwards():
            inner.end = offset
            if inner is group:
                break
        self._open = group.parent or group

    def _hoist(self, group: Group) -> None:
        """Moves a group out of the dags around it, which end where it starts."""
        while (outer := group.parent) and outer.is_dag and outer.parent:
            outer.children.pop()
            outer.end = group.start
            group.parent = outer.parent
            group.parent.children.append(group)
