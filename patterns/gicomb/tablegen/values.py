"""The values that TableGen expressions evaluate to.

A `bit` or `int` is an `int`, a `string` or `code` is a `str`, and a `list` is a `list`. Subclasses
of the last two remember where their parts were written. No value is changed once it is made.
"""

from collections.abc import Collection, Iterable, Sequence, Set
from typing import TypeAlias

from gicomb.source.diagnostics import Note
from gicomb.source.files import Span

_MOST_PIECES = 200
"""A joined string keeps the places of this many pieces, so that joining in a loop stays linear."""


class Marker:
    """The type of `UNSET` and `INVALID`, which stand where there is no value."""

    def __init__(self, text: str) -> None:
        self._text = text

    def __repr__(self) -> str:
        return self._text


UNSET = Marker("?")
INVALID = Marker("<invalid>")
"""The value of something whose error has been reported. Operations on it give it again."""


class Unresolved:
    """An expression that waits for a value that was never given, such as a field left as `?`.

    Only the bits of a `bits`, and a field declared with `field`, may keep one.
    """

    def __init__(self, text: str, field: str | None = None, bit: int | None = None) -> None:
        self.text = text
        self.field = field
        """The field that the expression is, or is one `bit` of; None for any other expression."""
        self.bit = bit

    def __repr__(self) -> str:
        return self.text


def wrap(number: int) -> int:
    """Wraps a number to a signed 64-bit integer."""
    return ((number + (1 << 63)) & ((1 << 64) - 1)) - (1 << 63)


class Bits:
    """A `bits<n>` value. `bits[0]` is the least significant; a bit that is not known is no int."""

    def __init__(self, bits: Sequence["Value"]) -> None:
        self.bits = tuple(bits)

    @property
    def known(self) -> bool:
        return all(isinstance(bit, int) for bit in self.bits)

    def __int__(self) -> int:
        """Gives the bits as a number, with 0 for each that is not known."""
        return wrap(sum(1 << index for index, bit in enumerate(self.bits[:64]) if bit == 1))

    def __len__(self) -> int:
        return len(self.bits)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Bits) and self.bits == other.bits

    def __hash__(self) -> int:
        return hash(self.bits)

    def __repr__(self) -> str:
        return "{ " + ", ".join(map(str, reversed(self.bits))) + " }"


class Text(str):
    """A string that knows where its characters were written."""

    __slots__ = ("is_code", "pieces")
    is_code: bool
    pieces: tuple[tuple[int, int, Span], ...]
    """Each run `start, end` of characters, and its source, which is as long or is one escape."""


class Items(list["Value"]):
    """A list that knows where its elements were written."""

    __slots__ = ("spans",)
    spans: Sequence[Span | None]


class DagArg:
    """An argument of a dag, written `value:$name`."""

    __slots__ = ("name", "name_span", "span", "value")

    def __init__(
        self, value: "Value", name: str | None, span: Span, name_span: Span | None = None
    ) -> None:
        self.value = value
        """The value, which is `UNSET` for a bare `$name`."""
        self.name = name
        """The name without its `$`."""
        self.span = span
        """The value as it is written in the dag, or `$name` where there is no value."""
        self.name_span = name_span
        """Where the name is written, with its `$`."""

    def __repr__(self) -> str:
        return repr(self.value) + ("" if self.name is None else f":${self.name}")


class Dag:
    """A dag, written `(operator:$operator_name args...)`."""

    __slots__ = ("args", "operator", "operator_name", "operator_span", "span")

    def __init__(
        self,
        operator: "Value",
        operator_name: str | None,
        operator_span: Span,
        args: Sequence[DagArg],
        span: Span,
    ) -> None:
        self.operator = operator
        self.operator_name = operator_name
        self.operator_span = operator_span
        self.args = args
        self.span = span

    def __repr__(self) -> str:
        return f"({self.operator!r} {', '.join(map(repr, self.args))})"


class Record:
    """A `def`, or an anonymous instance of a class. Records compare by identity."""

    name: str
    anonymous: bool
    span: Span
    """The name at its `def`, or the `Class<...>` expression."""
    extent: Span
    """The whole statement."""

    @property
    def origin(self) -> tuple[Note, ...]:
        """The `defm` and `foreach` statements that made the record, innermost first."""
        raise NotImplementedError

    @property
    def defm_spans(self) -> list[Span]:
        """The name of the multiclass in each `defm` that led to the record, innermost first."""
        raise NotImplementedError

    @property
    def classes(self) -> Collection[str]:
        """The names of the record's classes, each after its own superclasses."""
        raise NotImplementedError

    def class_fields(self, class_name: str) -> Set[str]:
        """Gives the fields that one of the record's classes declares or inherits."""
        raise NotImplementedError

    def declaration_span(self, class_name: str, field: str) -> Span:
        """Gives the name of one of those fields, where it is first declared."""
        raise NotImplementedError

    def is_a(self, class_name: str) -> bool:
        raise NotImplementedError

    def has(self, field: str) -> bool:
        raise NotImplementedError

    def get(self, field: str) -> "Value":
        """Gives a field's value, in its type. Raises `InputError` for a fault in that field."""
        raise NotImplementedError

    def field_span(self, field: str) -> Span:
        """Gives the expression of a field; or, if that is a template parameter, its argument."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return self.name


Value: TypeAlias = int | str | list["Value"] | Bits | Dag | Record | Marker | Unresolved


def element_span(items: Sequence[Value], index: int) -> Span | None:
    """Gives where an element of a list was written."""
    return items.spans[index] if isinstance(items, Items) else None


def text_span(text: str, start: int, end: int) -> Span | None:
    """Gives where `text[start:end]` was written; only its first part, if several were joined."""
    found = None
    for first, last, span in text.pieces if isinstance(text, Text) else ():
        if found is None and not (first <= start < last or start == last == len(text)):
            continue
        if found is not None and (first >= end or span[:2] != (found.file, found.end)):
            break
        stop = span.end if end >= last else span.start + end - first
        begin = found.start if found else span.end if start == last else span.start + start - first
        found = Span(span.file, begin, stop)
    return found


def items(values: Iterable[Value], spans: Sequence[Span | None] | None = None) -> Items:
    made = Items(values)
    made.spans = [None] * len(made) if spans is None else spans
    return made


def select(whole: Items, indices: Sequence[int]) -> Items:
    """Gives some elements of a list, and keeps their places."""
    return items([whole[index] for index in indices], [whole.spans[index] for index in indices])


def concatenate(parts: Sequence[str]) -> Text:
    """Joins strings, and keeps the places of their characters."""
    pieces: list[tuple[int, int, Span]] = []
    length, is_code = 0, False
    for part in parts:
        if isinstance(part, Text):
            is_code |= part.is_code
            if len(pieces) < _MOST_PIECES:
                pieces += [(start + length, end + length, span) for start, end, span in part.pieces]
        length += len(part)
    joined = Text("".join(parts))
    joined.is_code, joined.pieces = is_code, tuple(pieces)
    return joined
