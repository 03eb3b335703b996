"""The bang operators on dags. Each keeps the places of the parts that it passes on."""

from collections.abc import Callable
from typing import Any

from gicomb.tablegen.evaluate.convert import fit
from gicomb.tablegen.evaluate.expressions import join_dags, sized
from gicomb.tablegen.evaluate.operators import Use
from gicomb.tablegen.values import INVALID, UNSET, Dag, DagArg, Marker, Record, Value, items


def _con(use: Use, *dags: Dag) -> Value:
    return join_dags(dags, use.node, use.scope, use.node.arguments)


def _dag(use: Use, head: Value, values: Any, names: Any) -> Value:
    lengths = {len(each) for each in (values, names) if each is not UNSET}
    if len(lengths) != 1:
        raise use.error("a dag needs arguments or names, and as many of one as of the other", 1)
    (length,) = lengths
    use.spend(length)
    values, names = (items([UNSET] * length) if x is UNSET else x for x in (values, names))
    args = []
    for index, (value, name) in enumerate(zip(values, names, strict=True)):
        if isinstance(name, Marker) and name is not UNSET:
            return INVALID
        if not (name is UNSET or isinstance(name, str)):
            raise use.wrong("a list of strings", names, 2)
        name_span = None if name is UNSET else names.spans[index] or use.span(2)
        place = (value is UNSET and name_span) or values.spans[index] or use.span(1)
        args.append(DagArg(value, name if isinstance(name, str) else None, place, name_span))
    return Dag(head, None, use.span(0), args, use.scope.site.span(use.node))


def _place(use: Use, dag: Dag, key: int | str) -> int:
    if isinstance(key, str):
        use.spend(len(dag.args) >> 4)
        for index, each in enumerate(dag.args):
            if each.name == key:
                return index
    elif 0 <= key < len(dag.args):
        return key
    raise use.error(f"this dag has no argument {key!r}", 1)


def _get_argument(use: Use, dag: Dag, key: int | str) -> Value:
    value = dag.args[_place(use, dag, key)].value
    return UNSET if fit(value, use.type, use.scope) is None else value


def _get_operator(use: Use, dag: Dag) -> Value:
    if use.node.type and fit(dag.operator, use.node.type, use.scope) is None:
        raise use.wrong(f"an operator of type '{use.node.type}'", dag.operator, 0)
    return dag.operator


def _set(use: Use, dag: Dag, key: int | str, value: Value) -> Value:
    sized("dag", len(dag.args), use.node, use.scope)
    args, index = list(dag.args), _place(use, dag, key)
    old, span = args[index], use.span(2)
    if use.node.name == "setdagarg":
        args[index] = DagArg(value, old.name, span, old.name_span)
    elif isinstance(value, str):
        args[index] = DagArg(old.value, value, old.span, span)
    else:
        args[index] = DagArg(old.value, None, old.span)
    return Dag(dag.operator, dag.operator_name, dag.operator_span, args, dag.span)


def _set_operator(use: Use, dag: Dag, head: Record) -> Value:
    return Dag(head, None, use.span(1), dag.args, dag.span)


def _set_operator_name(use: Use, dag: Dag, name: Value) -> Value:
    text = name if isinstance(name, str) else None
    return Dag(dag.operator, text, dag.operator_span, dag.args, dag.span)


def _or_unset(name: str | None) -> Value:
    return UNSET if name is None else name


DAG_OPERATORS: dict[str, tuple[str, Callable[..., Value]]] = {
    "con": ("dd+", _con),
    "dag": ("ALL", _dag),
    "getdagop": ("d", _get_operator),
    "getop": ("d", _get_operator),
    "setdagop": ("dr", _set_operator),
    "setop": ("dr", _set_operator),
    "getdagopname": ("d", lambda _, dag: _or_unset(dag.operator_name)),
    "setdagopname": ("dS", _set_operator_name),
    "getdagarg": ("dk", _get_argument),
    "getdagname": ("di", lambda use, dag, key: _or_unset(dag.args[_place(use, dag, key)].name)),
    "setdagarg": ("dkA", _set),
    "setdagname": ("dkS", _set),
}
