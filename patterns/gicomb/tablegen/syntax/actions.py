"""The grammar's parse actions, which build the syntax tree.

Each takes the offset where its rule starts, and then the values of the rule's parts. The value of
a closing bracket is its `re.Match`.
"""

from collections.abc import Callable
from typing import Any

from gicomb.tablegen import limits
from gicomb.tablegen.syntax import tree
from gicomb.tablegen.syntax.errors import Refusal
from gicomb.tablegen.syntax.tree import Binding, Definition, Instance, Name, Node, Pair, Slice, Type
from gicomb.tablegen.values import UNSET

Suffix = Callable[[Node], Node]


def pair(_: int, first: Node, second: Node | None = None) -> Pair:
    return first, second


def as_list(_: int, *parts: Any) -> list[Any]:
    return [*parts]


def inside(_: int, parts: list[Any], __: int) -> list[Any]:
    return parts


def bits_type(start: int, parts: list[tree.Literal], end: int) -> Type:
    width = parts[0].value
    if not isinstance(width, int) or not 0 <= width <= limits.BITS_WIDTH:
        message = f"the width of a 'bits' is from 0 to the limit of {limits.BITS_WIDTH:,}"
        raise Refusal(parts[0].start, message)
    return Type(start, "bits", end, width=width)


def join_strings(start: int, *strings: tree.String) -> tree.String:
    runs, shift = [], 0
    for each in strings:
        runs += [(first + shift, last + shift, a, b) for first, last, a, b in each.runs]
        shift += len(each.text)
    return tree.String(start, "".join(each.text for each in strings), runs, strings[-1].end)


def instance(_: int, name: Name, *parts: Any) -> Instance:
    """The parts, if there are any, are the arguments and the closing bracket."""
    return Instance(name, parts[:-1], parts[-1].end() if parts else name.end)


def dag(start: int, parts: list[Any], end: int) -> tree.DagLiteral:
    return tree.DagLiteral(start, parts[0], parts[1:], end)


def list_(start: int, *parts: Any) -> tree.List:
    *items, close, typed = parts
    type, close = typed or (None, close)
    return tree.List(start, items, type, close.end())


def call(start: int, parts: list[Any], end: int) -> tree.Call:
    operator, typed, *arguments = parts
    return tree.Call(start, operator.text, typed and typed[0], arguments, end)


def switch(start: int, parts: list[Any], end: int) -> tree.Call:
    """The parts are the key, and then pairs. All but the last are a case and its value."""
    key, *cases, (default, extra) = parts
    if extra:
        raise Refusal(end - 1, "'!switch' needs a default value after its cases")
    for case, value in cases or [(default, None)]:
        if value is None:
            raise Refusal(case.start, "expected 'case: value' here, before the default value")
    arguments = [key, *(node for case in cases for node in case), default]
    return tree.Call(start, "switch", None, arguments, end)


def apply_suffixes(_: int, node: Node, *suffixes: Suffix) -> Node:
    for suffix in suffixes:
        node = suffix(node)
    return node


def subscript(_: int, parts: list[Any], end: int) -> Suffix:
    """`a[i]` is an element, and `a[i,]` a list. The first comma is the second of the parts."""
    kind = "element" if len(parts) == 1 and not parts[0][1] else "list"
    return lambda base: Slice(base, kind, [parts[0], *parts[2:]], end)


def paste(start: int, operand: Node | None = None) -> Suffix:
    def extend(base: Node) -> Node:
        pasted = base if isinstance(base, tree.Paste) else tree.Paste(base)
        pasted.parts += [operand] if operand else []
        pasted.end = operand.end if operand else start + 1
        return pasted

    return extend


def declaration(kind: str, _: int, type: Type, name: Name, value: Node | None = None) -> Binding:
    if name.text == "NAME":
        raise Refusal(name.start, "'NAME' is reserved for the record's name")
    return Binding(kind, type, name, value)


def let(_: int, mode: Name | None, name: Name, bits: list[Pair] | None, value: Node) -> Binding:
    binding = Binding("let", None, name, value, bits)
    if mode:
        if bits:
            raise Refusal(mode.start, f"'let {mode.text}' cannot take a range of bits")
        binding.mode = mode
    return binding


def distinct(_: int, parameters: list[Binding], __: int) -> list[Binding]:
    seen: dict[str, Binding] = {}
    for each in parameters:
        if seen.setdefault(each.name.text, each) is not each:
            message = f"there is already a template parameter '{each.name.text}'"
            raise Refusal(each.name.start, message)
    return parameters


def record_name(_: int, name: Node | None = None) -> Node | None:
    """A record that is named `?` is anonymous."""
    return None if isinstance(name, tree.Literal) and name.value is UNSET else name


def definition(_: int, name: Node | None, parameters: Any, *parts: Any) -> Definition:
    """The parts are the parents, and then the items of the body."""
    parents = [each for each in parts if type(each) is Instance]
    return Definition(name, parameters, parents, parts[len(parents) :])


def record(start: int, name: Node | None, *parts: Any) -> Definition:
    return definition(start, name, None, *parts)
