"""The syntax tree of one statement.

Offsets count from the start of the statement, so a tree stays valid when an edit moves its text.
A statement that holds others is parsed only up to its body: the statement index knows the nesting.
"""

from collections.abc import Sequence
from typing import NamedTuple

from gicomb.tablegen.values import Value


class Node:
    """An expression or a type. Of the subclasses only `Name`, the commonest, gains from slots."""

    __slots__ = ("end", "start")
    start: int
    end: int


class Literal(Node):
    """A number, `true`, `false` or `?`."""

    def __init__(self, start: int, value: Value, end: int) -> None:
        self.start, self.value, self.end = start, value, end


class String(Node):
    def __init__(self, start: int, text: str, runs: Sequence[tuple[int, ...]], end: int) -> None:
        self.start, self.text, self.end = start, text, end
        self.runs = runs
        """Each run is a range of `text`, and then its range in the source. Code has none."""


class Name(Node):
    """An identifier, or a `$name` without its `$`."""

    __slots__ = ("text",)

    def __init__(self, start: int, text: str, end: int) -> None:
        self.start, self.text, self.end = start, text, end


class Type(Node):
    """A type. `kind` is its keyword, or `class` for a class or alias called `name`."""

    element: "Type"
    """The type of a list's elements."""

    def __init__(self, start: int, kind: str, end: int, name: str = "", width: int = 0) -> None:
        self.start, self.kind, self.end, self.name, self.width = start, kind, end, name, width

    @classmethod
    def list_of(cls, start: int, element: "Type", end: int) -> "Type":
        made = cls(start, "list", end)
        made.element = element
        return made

    @property
    def innermost(self) -> "Type":
        return self.element.innermost if self.kind == "list" else self

    def __str__(self) -> str:
        if self.kind == "list":
            return f"list<{self.element}>"
        return f"bits<{self.width}>" if self.kind == "bits" else self.name or self.kind


Pair = tuple[Node, Node | None]
"""A range `first...last`, or a template argument `name = value`. The second may be absent."""


class Instance(Node):
    """`Class<arguments>`, as a value or as a parent."""

    def __init__(self, name: Name, arguments: Sequence[Pair], end: int) -> None:
        self.start, self.name, self.arguments, self.end = name.start, name, arguments, end


class List(Node):
    def __init__(self, start: int, items: list[Node], type: Type | None, end: int) -> None:
        self.start, self.items, self.type, self.end = start, items, type, end


class BitList(Node):
    def __init__(self, start: int, items: list[Node], end: int) -> None:
        self.start, self.items, self.end = start, items, end


Operand = tuple[Node | None, Name | None]
"""An argument of a dag, `value:$name`. Either part may be absent."""


class DagLiteral(Node):
    def __init__(
        self, start: int, head: tuple[Node, Name | None], arguments: list[Operand], end: int
    ) -> None:
        self.start, self.arguments, self.end = start, arguments, end
        self.operator, self.operator_name = head


class Call(Node):
    """A bang operator.

    The arguments of `!cond` alternate between tests and values. Those of `!switch` are its key,
    then each case and its value, and then the default.
    """

    def __init__(
        self, start: int, name: str, type: Type | None, arguments: list[Node], end: int
    ) -> None:
        self.start, self.end = start, end
        self.name, self.type, self.arguments = name, type, arguments


class Paste(Node):
    def __init__(self, first: Node) -> None:
        self.start, self.parts, self.end = first.start, [first], first.end


class Member(Node):
    def __init__(self, base: Node, field: Name) -> None:
        self.start, self.base, self.field, self.end = base.start, base, field, field.end


class Slice(Node):
    """A subscript. `kind` is `bits` for `base{...}`, `element` for `base[i]`, or else `list`."""

    def __init__(self, base: Node, kind: str, ranges: list[Pair], end: int) -> None:
        self.start, self.end = base.start, end
        self.base, self.kind, self.ranges = base, kind, ranges


class Binding:
    """The declaration of a name, or an assignment to one.

    `kind` is `declare` for a field or template parameter, `field` for a field that may stay
    unresolved, or the keyword: `let`, `defvar`, `deftype` or `defset`.
    """

    mode: Name | None = None
    """`append` or `prepend`, for a `let` that adds to the field's value."""

    def __init__(
        self,
        kind: str,
        type: Type | None,
        name: Name,
        value: Node | None = None,
        bits: list[Pair] | None = None,
    ) -> None:
        self.kind, self.type, self.name, self.value, self.bits = kind, type, name, value, bits


class Check:
    """An `assert`, or a `dump`, which has no condition."""

    def __init__(self, condition: Node | None, message: Node) -> None:
        self.condition, self.message = condition, message


class Definition:
    """A `class`, `def` or `defm`, or the head of a `multiclass`."""

    def __init__(
        self,
        name: Node | None,
        parameters: Sequence[Binding] | None,
        parents: Sequence[Instance] | None,
        items: Sequence[Binding | Check] | None = None,
    ) -> None:
        self.name = name
        self.parameters = {each.name.text: each for each in parameters} if parameters else {}
        self.parents, self.items = parents or (), items or ()


class Foreach:
    def __init__(self, variable: Name, ranges: list[Pair]) -> None:
        self.variable, self.ranges = variable, ranges


class Fault(NamedTuple):
    """A syntax error. It takes the place of the tree of a statement that does not parse."""

    message: str
    start: int
    end: int
    code: str = "syntax"
    trailing: bool = False
    """Whether the statement was complete, and the fault is that more text follows it."""


Statement = Definition | Binding | Check | Foreach | list[Binding] | Node | Fault
"""The list is the head of a `let`; a node is the test of an `if` or the path of an `include`."""


def children(node: Node) -> list[Node]:
    """Gives a node's operands in order. The name of a class or a field is not an operand."""
    match node:
        case Instance():
            return [value or first for first, value in node.arguments]
        case List() | BitList():
            return node.items
        case DagLiteral():
            return [node.operator, *(value for value, _ in node.arguments if value)]
        case Call():
            return node.arguments
        case Paste():
            return node.parts
        case Member():
            return [node.base]
        case Slice():
            return [node.base, *(end for pair in node.ranges for end in pair if end)]
    return []
