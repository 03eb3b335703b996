"""The bang operators that are functions of their arguments' values.

A signature has a letter for each argument: `i`nteger, `s`tring, `l`ist, `d`ag, `r`ecord, `k`ey (an
integer or a string), `c`omparable (a key or a record), or `a`nything. A capital letter also takes
`?`. The last letter may repeat if `+` follows it, and those after `/` may be left out.
"""

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

from gicomb.source.diagnostics import InputError
from gicomb.source.files import ERRORS, Span
from gicomb.tablegen import values
from gicomb.tablegen.evaluate import globals
from gicomb.tablegen.evaluate.convert import Unknown, first_unresolved, fit, unresolved
from gicomb.tablegen.evaluate.expressions import as_text, join_lists, join_strings, sized, wrong
from gicomb.tablegen.evaluate.printing import represent
from gicomb.tablegen.evaluate.world import Scope
from gicomb.tablegen.syntax.tree import Call, Name, Node, String, Type
from gicomb.tablegen.values import INVALID, UNSET, Bits, Dag, Items, Record, Text, Value


class Use:
    """One call of an operator. Its errors point at an argument, given by position."""

    def __init__(self, node: Call, scope: Scope) -> None:
        self.node, self.scope = node, scope

    @property
    def type(self) -> Type:
        """The type in `<>`, of an operator that needs one."""
        assert self.node.type
        return self.node.type

    def span(self, argument: int) -> Span:
        return self.scope.site.span(self.node.arguments[argument])

    def error(self, message: str, argument: int) -> InputError:
        return self.scope.site.error("bad-value", message, self.node.arguments[argument])

    def wrong(self, wanted: str, value: Value, argument: int) -> InputError:
        return wrong(wanted, value, self.node.arguments[argument], self.scope)

    def unresolved(self) -> Value:
        return unresolved(self.node, self.scope)

    def spend(self, steps: int) -> None:
        self.scope.world.progress.spend(steps, self.node, self.scope.site)


def _fold(function: Callable[[int, int], int]) -> Callable[..., Value]:
    return lambda _, *numbers: reduce(lambda a, b: values.wrap(function(a, b)), numbers)


def _divide(use: Use, a: int, b: int) -> Value:
    if b == 0 or (a, b) == (-1 << 63, -1):
        raise use.error("division by zero" if b == 0 else "the quotient overflows 64 bits", 1)
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _logtwo(use: Use, number: int) -> Value:
    if number <= 0:
        raise use.error(f"{number} has no logarithm", 0)
    return number.bit_length() - 1


def require_comparable(use: Use, a: Value, b: Value, argument: int) -> None:
    """Refuses `b`, which is the value of an argument, unless it is of the same kind as `a`."""
    for kind, wanted in ((int, "an integer"), (str, "a string"), (Record, "a record")):
        if isinstance(a, kind) and not isinstance(b, kind):
            raise use.wrong(wanted, b, argument)


def _compare(function: Callable[[Any, Any], bool]) -> Callable[..., Value]:
    def compare(use: Use, a: Value, b: Value) -> Value:
        require_comparable(use, a, b, 1)
        return int(function(a, b))

    return compare


def as_bytes(text: str) -> bytes:
    """Lengths, offsets and the order of strings go by bytes."""
    return text.encode("utf-8", ERRORS)


def _size(use: Use, value: Value) -> int:
    if isinstance(value, str):
        return len(value if value.isascii() else as_bytes(value))
    if not isinstance(value, list | Dag):
        raise use.wrong("a string, list or dag", value, 0)
    return len(value.args if isinstance(value, Dag) else value)


def _start(use: Use, text: bytes, start: int, argument: int) -> int:
    if not 0 <= start <= len(text):
        raise use.error(f"{start} is outside a string of length {len(text)}", argument)
    use.spend(len(text) >> 12)
    return start


def _substr(use: Use, text: str, start: int, length: int = 1 << 62) -> Value:
    data = as_bytes(text)
    if length < 0:
        raise use.error("a length cannot be negative", 2)
    part = Text(data[_start(use, data, start, 1) :][:length].decode("utf-8", ERRORS))
    part.is_code, part.pieces = isinstance(text, Text) and text.is_code, ()
    return part


def _find(use: Use, text: str, wanted: str, start: int = 0) -> Value:
    data = as_bytes(text)
    return data.find(as_bytes(wanted), _start(use, data, start, 2))


def _subst(use: Use, old: Value, new: Value, value: Value) -> Value:
    """Of three bare variables, llvm-tblgen compares the names and never looks at the values."""
    given = [old, new, value]
    variables = [each for each in given if isinstance(each, Unknown)]
    if not variables and not any(_is_plain(each, use.scope) for each in use.node.arguments):
        from gicomb.tablegen.evaluate.stages import substituted_by_name  # Few inputs need it.

        variables = substituted_by_name(use.node, use.scope) or []
    if len(variables) == len(given):
        return new if variables[0].text == variables[2].text else value
    return _replaced(use, old, new, value)


def _is_plain(node: Node, scope: Scope) -> bool:
    """Whether an expression is a string or a global name, and so is never a variable."""
    if isinstance(node, Name):
        return scope.world.scoping.resolve(node, scope.site) is None
    return isinstance(node, String)


def _replaced(use: Use, old: Value, new: Value, value: Value) -> Value:
    if isinstance(old, str) and isinstance(new, str) and isinstance(value, str):
        if not old:
            raise use.error("the text to replace is empty", 0)
        parts = value.split(old)
        sized("string", len(value) + (len(parts) - 1) * len(new), use.node, use.scope)
        return new.join(parts) if len(parts) > 1 else value
    if isinstance(old, Record) and isinstance(new, Record) and isinstance(value, Record):
        return new if value is old else value
    return use.unresolved()


def _interleave(use: Use, elements: Items, separator: str) -> Value:
    parts: list[str] = []
    use.spend(len(elements) >> 2)
    for value in elements:
        if isinstance(value, Record | list | Dag):
            raise use.wrong("strings or integers", value, 0)
        if (text := as_text(value)) is None:
            return INVALID if value is INVALID else use.unresolved()
        parts += [separator, text]
    return join_strings(parts[1:], use.node, use.scope)


def _first(use: Use, elements: Items) -> Value:
    if not elements:
        raise use.error("this list is empty", 0)
    return elements[0]


def _tail(use: Use, elements: Items) -> Value:
    _first(use, elements)
    sized("list", len(elements), use.node, use.scope)
    return values.items(elements[1:], elements.spans[1:])


def _splat(use: Use, value: Value, count: int) -> Value:
    if count < 0:
        raise use.error("a count cannot be negative", 1)
    sized("list", count, use.node, use.scope)
    return values.items([value] * count, [use.span(0)] * count)


def _remove(use: Use, elements: Items, unwanted: Items) -> Value:
    def key(value: Value) -> object:
        if isinstance(value, Bits) and value.known:
            return int(value)
        return value if isinstance(value, int | str | Record) else object()

    use.spend(len(elements) + len(unwanted) >> 2)
    keys = set(map(key, unwanted))
    return values.select(
        elements, [index for index, value in enumerate(elements) if key(value) not in keys]
    )


def _flatten(use: Use, elements: Items) -> Value:
    use.spend(len(elements) >> 2)
    if not any(isinstance(value, list) for value in elements):
        return elements
    if not all(isinstance(value, list) for value in elements):
        return INVALID if INVALID in elements else use.unresolved()
    return join_lists(elements, use.node, use.scope)


def _range(use: Use, first: Value, *rest: int) -> Value:
    if isinstance(first, list) and not rest:
        first = len(first)
    if not isinstance(first, int):
        raise use.wrong("an integer" if rest else "an integer or a list", first, 0)
    if rest[1:] == (0,):
        raise use.error("the step cannot be 0", 2)
    numbers = range(first, *rest)
    length = max(0, -((numbers.start - numbers.stop) // numbers.step))
    sized("list", length, use.node, use.scope)
    use.spend(length >> 5)
    return values.items(numbers)


def _repr(use: Use, value: Value) -> Value:
    classes = use.scope.world.classes
    return use.unresolved() if first_unresolved(value) else represent(value, classes)


def _matcher(use: Use, pattern: str) -> Callable[[str], bool]:
    """Compiles the regular expression that is the last argument."""
    from gicomb.tablegen.evaluate.posix_regex import matcher

    try:
        return matcher(pattern, use.spend)
    except ValueError:
        raise use.error(f"'{pattern}' is not a regular expression", -1) from None


def _cast(use: Use, value: Value) -> Value:
    type = use.scope.world.classes.resolve(use.type)
    if type.kind == "string" and (text := as_text(value)) is not None:
        return text
    if type.kind == "class" and isinstance(value, str):
        value = globals.cast(value, use.node.arguments[0], use.scope)
    fitted = fit(value, type, use.scope)
    if fitted is None and isinstance(value, Record) and type.kind == "class":
        raise use.wrong(f"'{type}'", value, 0)
    return use.unresolved() if fitted is None else fitted


def _isa(use: Use, value: Value) -> Value:
    type = use.scope.world.classes.resolve(use.type)
    if isinstance(value, int):
        return int(type.kind in ("int", "bit", "bits"))
    return int(fit(value, type, use.scope) is not None)


def _exists(use: Use, name: str) -> Value:
    found = globals.existing(name, use.type.name, use.node, use.scope)
    if found is None and use.scope.world.progress.tentative:
        return use.unresolved()
    return int(found.is_a(use.type.name)) if isinstance(found, Record) else found or 0


def _instances(use: Use, pattern: str | None = None) -> Value:
    records = globals.instances(use.type.name, use.node, use.scope)
    if records is None:
        return use.unresolved()
    use.spend(len(records))
    matches = None if pattern is None else _matcher(use, pattern)
    return values.items([record for record in records if not matches or matches(record.name)])


OPERATORS: dict[str, tuple[str, Callable[..., Value]]] = {
    "add": ("ii+", _fold(operator.add)),
    "sub": ("ii", _fold(operator.sub)),
    "mul": ("ii+", _fold(operator.mul)),
    "div": ("ii", _divide),
    "and": ("ii+", _fold(operator.and_)),
    "or": ("ii+", _fold(operator.or_)),
    "xor": ("ii+", _fold(operator.xor)),
    "shl": ("ii", _fold(lambda a, b: a << b % 64)),
    "sra": ("ii", _fold(lambda a, b: a >> b % 64)),
    "srl": ("ii", _fold(lambda a, b: a % (1 << 64) >> b % 64)),
    "not": ("i", lambda _, number: int(not number)),
    "logtwo": ("i", _logtwo),
    "eq": ("cc", _compare(operator.eq)),
    "ne": ("cc", _compare(operator.ne)),
    "lt": ("kk", _compare(operator.lt)),
    "le": ("kk", _compare(operator.le)),
    "gt": ("kk", _compare(operator.gt)),
    "ge": ("kk", _compare(operator.ge)),
    "size": ("a", _size),
    "empty": ("a", lambda use, value: int(not _size(use, value))),
    "initialized": ("A", lambda _, value: int(value is not UNSET)),
    "repr": ("A", _repr),
    "strconcat": ("ss+", lambda use, *texts: join_strings(texts, use.node, use.scope)),
    "substr": ("si/i", _substr),
    "find": ("ss/i", _find),
    "subst": ("aaa", _subst),
    "tolower": ("s", lambda _, text: as_bytes(text).lower().decode("utf-8", ERRORS)),
    "toupper": ("s", lambda _, text: as_bytes(text).upper().decode("utf-8", ERRORS)),
    "interleave": ("ls", _interleave),
    "match": ("ss", lambda use, text, pattern: int(_matcher(use, pattern)(text))),
    "head": ("l", _first),
    "tail": ("l", _tail),
    "listconcat": ("ll+", lambda use, *lists: join_lists(lists, use.node, use.scope)),
    "listsplat": ("Ai", _splat),
    "listremove": ("ll", _remove),
    "listflatten": ("l", _flatten),
    "range": ("a/ii", _range),
    "cast": ("A", _cast),
    "isa": ("a", _isa),
    "exists": ("s", _exists),
    "instances": ("/s", _instances),
}
