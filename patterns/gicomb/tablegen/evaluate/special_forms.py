"""Calls a bang operator, and holds those that bind names, skip arguments or look up records."""

from collections.abc import Callable
from functools import cache
from typing import cast

from gicomb.source.wording import counted
from gicomb.tablegen.evaluate import globals
from gicomb.tablegen.evaluate.convert import fit
from gicomb.tablegen.evaluate.expressions import as_text, evaluate, wrong
from gicomb.tablegen.evaluate.operator_use import Use
from gicomb.tablegen.evaluate.operators import OPERATORS
from gicomb.tablegen.evaluate.scopes import Variable
from gicomb.tablegen.evaluate.world import Scope
from gicomb.tablegen.lookup.scoping import BINDS
from gicomb.tablegen.syntax.tree import Call, Name, Node, children
from gicomb.tablegen.values import (
    INVALID,
    UNSET,
    Bits,
    Dag,
    DagArg,
    Items,
    Marker,
    Record,
    Unresolved,
    Value,
    items,
)

_KINDS: dict[str, tuple[type | tuple[type, ...], str]] = {
    "i": (int, "an integer"),
    "s": (str, "a string"),
    "l": (list, "a list"),
    "d": (Dag, "a dag"),
    "r": (Record, "a record"),
    "k": ((int, str), "an integer or a string"),
    "c": ((int, str, Record), "an integer, a string or a record"),
    "a": ((int, str, Record, list, Dag, Bits), "a value"),
    "q": ((list, Dag), "a list or a dag"),
}
_TYPED = frozenset({"cast", "isa", "exists", "instances", "getdagarg"})
_SETTLED_BY = {"and": 0, "or": -1}


class _Blocked(Exception):
    """Raised when an argument has no value, so that the call has none either."""

    def __init__(self, invalid: bool) -> None:
        self.invalid = invalid


def call(node: Call, scope: Scope) -> Value:
    kinds = letters(node, scope)
    if kinds is None:
        return INVALID
    _, function = _FORMS.get(node.name) or OPERATORS[node.name]
    use = Use(node, scope)
    use.spend(2)
    try:
        if node.name in _FORMS:
            return function(use)
        values = []
        for argument, letter in zip(node.arguments, kinds, strict=False):
            value = _argument(argument, letter, scope)
            if node.name in _SETTLED_BY and value == _SETTLED_BY[node.name]:
                return value
            values.append(value)
        return function(use, *values)
    except _Blocked as blocked:
        return INVALID if blocked.invalid else use.unresolved()


def letters(node: Call, scope: Scope) -> str | None:
    """Checks a call's form, and gives each argument's letter; None for an unknown operator."""
    known = _FORMS.get(node.name) or OPERATORS.get(node.name)
    if known is None:
        span = scope.site.span(Name(node.start + 1, node.name, node.start + 1 + len(node.name)))
        scope.world.errors.unknown("operator", node.name, span, [*OPERATORS, *_FORMS])
        return None
    kinds, least, most = _arity(known[0])
    problem = None
    if not least <= len(node.arguments) <= most:
        if most > 9:
            problem = f"takes at least {counted(least, 'argument')}"
        else:
            problem = f"takes {f'{least} to ' * (least != most)}{counted(most, 'argument')}"
    elif (node.type is not None) != (node.name in _TYPED) and known != OPERATORS["getdagop"]:
        problem = "takes no type" if node.type else "needs a type, in '<>'"
    elif node.name in BINDS and any(type(node.arguments[i]) is not Name for i in BINDS[node.name]):
        problem = "needs a plain name for its variable"
    if problem:
        raise scope.site.error("bad-value", f"'!{node.name}' {problem}", node)
    return kinds.ljust(len(node.arguments), kinds[-1])


@cache
def _arity(signature: str) -> tuple[str, int, int]:
    required, _, optional = signature.rstrip("+").partition("/")
    kinds = required + optional
    return kinds, len(required), 1 << 62 if signature.endswith("+") else len(kinds)


def _argument(node: Node, letter: str, scope: Scope) -> Value:
    value = evaluate(node, scope)
    kind, wanted = _KINDS[letter.lower()]
    if isinstance(value, kind):
        return value
    if isinstance(value, Bits) and letter in "ikc":
        if value.known:
            return int(value)
    elif value is UNSET and letter.isupper():
        return value
    elif not isinstance(value, Marker | Unresolved):
        raise wrong(wanted, value, node, scope)
    raise _Blocked(value is INVALID)


def _if(use: Use) -> Value:
    test, then, otherwise = use.node.arguments
    return evaluate(then if _argument(test, "i", use.scope) else otherwise, use.scope)


def _cond(use: Use) -> Value:
    arguments = use.node.arguments
    for test, value in zip(arguments[::2], arguments[1::2], strict=True):
        if _argument(test, "i", use.scope):
            return evaluate(value, use.scope)
    raise use.scope.site.error("bad-value", "no condition of this '!cond' is true", use.node)


class _Loop:
    """Binds the variables of `!foreach`, `!filter` or `!foldl`, and counts each turn's steps."""

    def __init__(self, use: Use) -> None:
        self._use, arguments = use, use.node.arguments
        self._names = [cast(Name, arguments[index]).text for index in BINDS[use.node.name]]
        nodes = [arguments[-1]]
        for node in nodes:
            nodes += children(node)
        self._steps = 1 + len(nodes) // 2

    def turn(self, *values: Value) -> Scope:
        self._use.spend(self._steps)
        scope = self._use.scope
        for name, value in zip(self._names, values, strict=True):
            scope = Variable(scope, name, value)
        return scope


def _foreach(use: Use) -> Value:
    _, over, body = use.node.arguments
    loop = _Loop(use)

    def apply(value: Value) -> Value:
        return evaluate(body, loop.turn(value))

    def through(dag: Dag) -> Dag:
        use.spend(2 + len(dag.args))
        args = [
            DagArg(
                through(each.value) if isinstance(each.value, Dag) else apply(each.value),
                each.name,
                each.span,
                each.name_span,
            )
            for each in dag.args
        ]
        return Dag(apply(dag.operator), dag.operator_name, dag.operator_span, args, dag.span)

    sequence = _argument(over, "q", use.scope)
    if isinstance(sequence, Dag):
        return through(sequence)
    assert isinstance(sequence, Items)
    made = [apply(each) for each in sequence]
    span = use.scope.site.span(body)
    places = zip(made, sequence, sequence.spans, strict=True)
    return items(made, [place or span if new is old else span for new, old, place in places])


def _filter(use: Use) -> Value:
    _, over, test = use.node.arguments
    loop = _Loop(use)
    values = _argument(over, "l", use.scope)
    assert isinstance(values, Items)
    kept = [index for index, value in enumerate(values) if _argument(test, "i", loop.turn(value))]
    return items([values[index] for index in kept], [values.spans[index] for index in kept])


def _foldl(use: Use) -> Value:
    start, over, _, _, body = use.node.arguments
    loop = _Loop(use)
    total, values = evaluate(start, use.scope), _argument(over, "l", use.scope)
    assert isinstance(values, Items)
    for value in values:
        total = evaluate(body, loop.turn(total, value))
    return total


def _cast(use: Use) -> Value:
    assert use.node.type
    scope, (argument,) = use.scope, use.node.arguments
    type, value = scope.world.classes.resolve(use.node.type), _argument(argument, "A", scope)
    if type.kind == "string" and (text := as_text(value)) is not None:
        return text
    if type.kind == "class" and isinstance(value, str):
        value = globals.cast(value, argument, scope)
    fitted = fit(value, type, scope)
    if fitted is None and isinstance(value, Record) and type.kind == "class":
        raise use.wrong(f"'{type}'", value, 0)
    return use.unresolved() if fitted is None else fitted


def _isa(use: Use) -> Value:
    assert use.node.type
    type, value = use.scope.world.classes.resolve(use.node.type), use.node.arguments[0]
    given = _argument(value, "a", use.scope)
    if isinstance(given, int):
        return int(type.kind in ("int", "bit", "bits"))
    return int(fit(given, type, use.scope) is not None)


def _exists(use: Use) -> Value:
    assert use.node.type
    name = _argument(use.node.arguments[0], "s", use.scope)
    assert isinstance(name, str)
    record = globals.existing(name, use.node.type.name, use.scope)
    return (
        INVALID
        if record is INVALID
        else int(isinstance(record, Record) and record.is_a(use.node.type.name))
    )


def _instances(use: Use) -> Value:
    from gicomb.tablegen.evaluate.posix_regex import record_order

    assert use.node.type
    records = globals.instances(use.node.type.name, use.scope)
    use.spend(len(records))
    for argument in use.node.arguments:
        pattern = _argument(argument, "s", use.scope)
        assert isinstance(pattern, str)
        matches = use.matcher(pattern)
        records = [record for record in records if matches(record.name)]
    records.sort(key=lambda record: record_order(record.name))
    return items(records)


_FORMS: dict[str, tuple[str, Callable[..., Value]]] = {
    "if": ("iAA", _if),
    "cond": ("iA+", _cond),
    "foreach": ("aqA", _foreach),
    "filter": ("ali", _filter),
    "foldl": ("AlaaA", _foldl),
    "cast": ("A", _cast),
    "isa": ("a", _isa),
    "exists": ("s", _exists),
    "instances": ("/s", _instances),
}
