"""Calls a bang operator, and holds those that bind names or skip arguments."""

from collections.abc import Callable
from functools import cache
from typing import Any, cast

from gicomb.source.wording import counted
from gicomb.tablegen import values
from gicomb.tablegen.evaluate.convert import UNKNOWN_NAME, Unknown
from gicomb.tablegen.evaluate.dag_operators import DAG_OPERATORS
from gicomb.tablegen.evaluate.expressions import evaluate, wrong
from gicomb.tablegen.evaluate.operators import OPERATORS, Use, as_bytes, require_comparable
from gicomb.tablegen.evaluate.scopes import Variable
from gicomb.tablegen.evaluate.world import Scope
from gicomb.tablegen.lookup.scoping import BINDS
from gicomb.tablegen.syntax.tree import Call, Name, Node, children
from gicomb.tablegen.values import INVALID, UNSET, Bits, Dag, Marker, Record, Unresolved, Value

KINDS: dict[str, tuple[tuple[type, ...], str]] = {
    "i": ((int,), "an integer"),
    "s": ((str,), "a string"),
    "l": ((list,), "a list"),
    "d": ((Dag,), "a dag"),
    "r": ((Record,), "a record"),
    "k": ((int, str), "an integer or a string"),
    "c": ((int, str, Record), "an integer, a string or a record"),
    "a": ((int, str, Record, list, Dag, Bits), "a value"),
    "q": ((list, Dag), "a list or a dag"),
}
"""The values that each letter of a signature takes, and how a message names them."""
_TYPED = frozenset({"cast", "isa", "exists", "instances", "getdagarg"})
_MAY_BE_TYPED = frozenset({"getdagop", "getop"})
_SETTLED_BY = {"and": 0, "or": -1}


class _Blocked(Exception):
    """Raised with an argument that has no value, so that the call has none either."""


def call(node: Call, scope: Scope) -> Value:
    kinds = letters(node, scope)
    if kinds is None:
        return INVALID
    use, function = Use(node, scope), ALL_OPERATORS[node.name][1]
    use.spend(2)
    try:
        if node.name in _FORMS:
            return function(use)
        given: list[Value] = []
        for argument, letter in zip(node.arguments, kinds, strict=False):
            try:
                value: Value = _argument(argument, letter, scope)
            except _Blocked as blocked:
                value = _stand_in(node, len(given), blocked)
            if node.name in _SETTLED_BY and value == _SETTLED_BY[node.name]:
                return value
            given.append(value)
        return function(use, *given)
    except _Blocked as blocked:
        return INVALID if blocked.args[0] is INVALID else use.unresolved()


def letters(node: Call, scope: Scope) -> str | None:
    """Checks a call's form, and gives each argument's letter; None for an unknown operator."""
    if node.name not in ALL_OPERATORS:
        span = scope.site.span(Name(node.start + 1, node.name, node.start + 1 + len(node.name)))
        scope.world.errors.unknown("operator", node.name, span, ALL_OPERATORS)
        return None
    kinds, least, most = _arity(ALL_OPERATORS[node.name][0])
    problem = None
    if not least <= len(node.arguments) <= most:
        if most > 9:
            problem = f"takes at least {counted(least, 'argument')}"
        else:
            problem = f"takes {f'{least} to ' * (least != most)}{counted(most, 'argument')}"
    elif (node.type is not None) != (node.name in _TYPED) and node.name not in _MAY_BE_TYPED:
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


def _argument(node: Node, letter: str, scope: Scope) -> Any:
    value = evaluate(node, scope)
    kind, wanted = KINDS[letter.lower()]
    if isinstance(value, kind):
        return value
    if isinstance(value, Bits) and letter in "ikc":
        if value.known:
            return int(value)
    elif value is UNSET and letter.isupper():
        return value
    elif not isinstance(value, Marker | Unresolved):
        raise wrong(wanted, value, node, scope)
    raise _Blocked(value)


def _stand_in(node: Call, index: int, blocked: _Blocked) -> Value:
    """Gives what takes the place of an unknown argument, in an operator that needs no value."""
    value: Value = blocked.args[0]
    if node.name == "listsplat" and index == 0 and isinstance(value, Unresolved):
        return value
    if node.name == "subst" and isinstance(value, Unknown):
        return value
    if node.name == "isa" and value is UNKNOWN_NAME:
        return ""
    raise blocked


def _if(use: Use) -> Value:
    test, then, otherwise = use.node.arguments
    return evaluate(then if _argument(test, "i", use.scope) else otherwise, use.scope)


def _cond(use: Use) -> Value:
    arguments = use.node.arguments
    for test, value in zip(arguments[::2], arguments[1::2], strict=True):
        if use.scope.world.progress.tentative and _has_unknown_operand(test, use.scope):
            return use.unresolved()
        if _argument(test, "i", use.scope):
            return evaluate(value, use.scope)
    raise use.scope.site.error("bad-value", "no condition of this '!cond' is true", use.node)


def _has_unknown_operand(test: Node, scope: Scope) -> bool:
    """Whether a test keeps its `!cond` from being folded, even if `!and` or `!or` settles it."""
    if isinstance(test, Call) and test.name in (*_SETTLED_BY, "not"):
        return any(_has_unknown_operand(each, scope) for each in test.arguments)
    return isinstance(evaluate(test, scope), Unresolved)


def _switch(use: Use) -> Value:
    arguments = use.node.arguments
    key = _argument(arguments[0], "c", use.scope)
    for index in range(1, len(arguments) - 1, 2):
        use.spend(1)
        case = _argument(arguments[index], "c", use.scope)
        require_comparable(use, key, case, index)
        if case == key:
            return evaluate(arguments[index + 1], use.scope)
    return evaluate(arguments[-1], use.scope)


def _turns(use: Use) -> Callable[..., Scope]:
    """Gives a function that binds an operator's variables for one turn, and counts its steps."""
    arguments = use.node.arguments
    names = [cast(Name, arguments[index]).text for index in BINDS[use.node.name]]
    nodes = [arguments[-1]]
    for node in nodes:
        nodes += children(node)

    def turn(*given: Value) -> Scope:
        use.spend(1 + len(nodes) // 2)
        scope = use.scope
        for name, value in zip(names, given, strict=True):
            scope = Variable(scope, name, value)
        return scope

    return turn


def _foreach(use: Use) -> Value:
    _, over, body = use.node.arguments
    turn = _turns(use)

    def through(dag: Dag) -> Dag:
        use.spend(2 + len(dag.args))
        args = []
        for each in dag.args:
            old = each.value
            new = through(old) if isinstance(old, Dag) else evaluate(body, turn(old))
            args.append(values.DagArg(new, each.name, each.span, each.name_span))
        head = evaluate(body, turn(dag.operator))
        return Dag(head, dag.operator_name, dag.operator_span, args, dag.span)

    sequence = _argument(over, "q", use.scope)
    if isinstance(sequence, Dag):
        return through(sequence)
    made, span = [evaluate(body, turn(each)) for each in sequence], use.span(2)
    places = zip(made, sequence, sequence.spans, strict=True)
    return values.items(made, [place or span if new is old else span for new, old, place in places])


def _filter(use: Use) -> Value:
    _, over, test = use.node.arguments
    turn = _turns(use)
    given = _argument(over, "l", use.scope)
    kept = [index for index, value in enumerate(given) if _argument(test, "i", turn(value))]
    return values.select(given, kept)


def _sort(use: Use) -> Value:
    _, over, key = use.node.arguments
    turn = _turns(use)
    given = _argument(over, "l", use.scope)
    keys = [_argument(key, "k", turn(value)) for value in given]
    for each in keys:
        require_comparable(use, keys[0], each, 2)
    keys = [as_bytes(each) if isinstance(each, str) else each for each in keys]
    return values.select(given, sorted(range(len(keys)), key=keys.__getitem__))


def _foldl(use: Use) -> Value:
    start, over, _, _, body = use.node.arguments
    turn = _turns(use)
    total, given = evaluate(start, use.scope), _argument(over, "l", use.scope)
    for value in given:
        total = evaluate(body, turn(total, value))
    return total


_FORMS: dict[str, tuple[str, Callable[..., Value]]] = {
    "if": ("iAA", _if),
    "cond": ("iA+", _cond),
    "switch": ("cAAA+", _switch),
    "sort": ("alk", _sort),
    "foreach": ("aqA", _foreach),
    "filter": ("ali", _filter),
    "foldl": ("AlaaA", _foldl),
}
ALL_OPERATORS = OPERATORS | DAG_OPERATORS | _FORMS
