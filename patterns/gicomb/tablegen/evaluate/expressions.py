"""Gives the value of an expression."""

from collections.abc import Callable, Sequence
from typing import Any

from gicomb.source.diagnostics import Diagnostic, InputError, Note
from gicomb.tablegen import limits, values
from gicomb.tablegen.evaluate.convert import convert, first_unresolved, fit, mismatch, unresolved
from gicomb.tablegen.evaluate.printing import describe, represent
from gicomb.tablegen.evaluate.world import Scope
from gicomb.tablegen.lookup.evaluation import MadeRecord
from gicomb.tablegen.syntax import tree as ast
from gicomb.tablegen.syntax.tree import Name, Node, Pair, Paste
from gicomb.tablegen.values import (
    INVALID,
    UNSET,
    Bits,
    Dag,
    DagArg,
    Items,
    Record,
    Unresolved,
    Value,
)

BIT = ast.Type(0, "bit", 0)
_NO_OPERATORS = frozenset({ast.String, ast.DagLiteral, ast.BitList})


def evaluate(node: Node, scope: Scope) -> Value:
    return _EVALUATORS[type(node)](node, scope)


def evaluate_name(node: Node, scope: Scope) -> Value:
    """Evaluates a record's name or what follows `#`, where a global name is only text."""
    if isinstance(node, Name):
        local = scope.world.scoping.resolve(node, scope.site)
        value = scope.find(local) if local else None
        return node.text if value is None else value
    return _paste(node, scope, evaluate_name) if isinstance(node, Paste) else evaluate(node, scope)


def wrong(wanted: str, value: Value, node: Node, scope: Scope) -> InputError:
    return InputError(mismatch(wanted, value, scope.site.span(node)))


def sized(what: str, length: int, node: Node, scope: Scope) -> None:
    """Checks the length of a list, dag or string that is about to be made, and counts its steps."""
    limit = limits.STRING_LENGTH if what == "string" else limits.LIST_LENGTH
    progress = scope.world.progress
    if length > limit:
        raise progress.exceeded(f"the length of this {what}", limit, scope.site.span(node))
    if length >= 64:
        progress.spend(length >> (10 if what == "string" else 6), node, scope.site)


def known_int(value: Value, node: Node, scope: Scope) -> int | None:
    """Requires a value to be a known integer. Gives None if it is `INVALID`."""
    if isinstance(value, int):
        return value
    if isinstance(value, Bits) and value.known:
        return int(value)
    if value is INVALID:
        return None
    raise wrong("an integer", value, node, scope)


def expand_ranges(ranges: Sequence[Pair], scope: Scope, lists: bool = False) -> list[int] | None:
    """Lists the integers of `1, 3...5`; None if one is invalid. `lists` lets parts be lists."""
    numbers: list[int] = []
    for first, last in ranges:
        value = evaluate(first, scope)
        given = value if lists and last is None and isinstance(value, list) else [value]
        ends = [known_int(each, first, scope) for each in given]
        ends += [known_int(evaluate(last, scope), last, scope)] if last else []
        known = [each for each in ends if each is not None]
        if len(known) < len(ends):
            return None
        if known and min(known) < 0:
            raise scope.site.error("bad-value", "a range cannot be negative", first)
        if last:
            step = 1 if known[0] <= known[1] else -1
            sized("list", len(numbers) + abs(known[1] - known[0]) + 1, first, scope)
            numbers += range(known[0], known[1] + step, step)
        else:
            numbers += known
    return numbers


def run_check(check: ast.Check, scope: Scope, record: Record | None = None) -> None:
    """Reports an `assert` that fails, or what a `dump` says."""
    if check.condition and known_int(evaluate(check.condition, scope), check.condition, scope) != 0:
        return
    message = evaluate(check.message, scope)
    text = message if isinstance(message, str) else represent(message, scope.world.classes)
    notes = (Note(f"in '{record.name}'", record.span), *record.origin) if record else ()
    span = scope.site.span(check.condition or check.message)
    scope.world.diagnostics.add(
        Diagnostic("assertion", f"assertion failed: {text}", span, notes)
        if check.condition
        else Diagnostic("dump", text, span, notes, severity="hint")
    )


def _name(node: Name, scope: Scope) -> Value:
    world, site = scope.world, scope.site
    if node.start >= world.scoping.global_before.get(site, 0):
        local = world.scoping.resolve(node, site)
        if local and (value := scope.find(local)) is not None:
            return value
    known = world.globals.get(node.text)
    return known[1] if known and known[0] <= site.position else world.global_value(node, site)


def _string(node: ast.String, scope: Scope) -> Value:
    place = scope.site.place
    text = values.Text(node.text)
    text.is_code = not node.runs
    if node.runs:
        text.pieces = tuple([(a, b, place(c, d)) for a, b, c, d in node.runs])
    else:
        text.pieces = ((0, len(text), place(node.start + 2, node.end - 2)),)
    return text


def _list(node: ast.List, scope: Scope) -> Value:
    sized("list", len(node.items), node, scope)
    made = Items([_EVALUATORS[type(each)](each, scope) for each in node.items])
    made.spans = list(map(scope.site.span, node.items))
    if node.type:
        for each, value in zip(node.items, made, strict=True):
            convert(value, node.type, each, scope)
    return made


def _bits(node: ast.BitList, scope: Scope) -> Value:
    bits: list[Value] = []
    for each in reversed(node.items):
        value = evaluate(each, scope)
        if value is INVALID:
            return INVALID
        bits += value.bits if isinstance(value, Bits) else [convert(value, BIT, each, scope)]
        if len(bits) > limits.BITS_WIDTH:
            raise limits.exceeded("the number of bits", limits.BITS_WIDTH, scope.site.span(node))
    return Bits(bits)


def _dag(node: ast.DagLiteral, scope: Scope) -> Dag:
    span = scope.site.span
    args = []
    for value, name in node.arguments:
        if value is None:
            assert name
            place = span(name)
            args.append(DagArg(UNSET, name.text, place, place))
        elif name:
            operand = _EVALUATORS[type(value)](value, scope)
            args.append(DagArg(operand, name.text, span(value), span(name)))
        elif type(value) is ast.DagLiteral:
            args.append(DagArg(inner := _dag(value, scope), None, inner.span))
        else:
            args.append(DagArg(_EVALUATORS[type(value)](value, scope), None, span(value)))
    operator, name = node.operator, node.operator_name
    head = _EVALUATORS[type(operator)](operator, scope)
    if type(operator) in _NO_OPERATORS or isinstance(head, int):
        raise wrong("a record as the dag's operator", head, operator, scope)
    return Dag(head, name.text if name else None, span(operator), args, span(node))


def _paste(node: Paste, scope: Scope, lead: Callable[[Node, Scope], Value] = evaluate) -> Value:
    first = lead(node.parts[0], scope)
    rest = evaluate if isinstance(first, list) else evaluate_name
    operands = [first, *[rest(part, scope) for part in node.parts[1:]]]
    if any(value is INVALID for value in operands):
        return INVALID
    for part, value in zip(node.parts, operands, strict=True):
        if value is UNSET or isinstance(value, Unresolved):
            return unresolved(node, scope)
        if isinstance(value, list) != isinstance(first, list) or isinstance(value, Dag):
            raise wrong("a list" if isinstance(first, list) else "a string", value, part, scope)
    if isinstance(first, list):
        return join_lists(operands, node, scope)
    texts = [as_text(value) for value in operands]
    if None in texts:
        return unresolved(node, scope)
    return join_strings(texts, node, scope)


def as_text(value: Value) -> str | None:
    """Converts a value as `!cast<string>` does, or gives None if it has no text."""
    if isinstance(value, str):
        return value
    if isinstance(value, Record):
        return value.name
    if isinstance(value, int) or (isinstance(value, Bits) and value.known):
        return str(int(value))
    return None


def join_strings(strings: Sequence[Any], node: Node, scope: Scope) -> str:
    sized("string", sum(map(len, strings)), node, scope)
    joined = values.concatenate(strings)
    scope.world.progress.spend(1 + (len(joined.pieces) >> 3), node, scope.site)
    return joined


def join_lists(lists: Sequence[Any], node: Node, scope: Scope) -> Items:
    sized("list", sum(map(len, lists)), node, scope)
    joined, spans = Items(), []
    for each in lists:
        joined += each
        spans += each.spans
    joined.spans = spans
    return joined


def join_dags(dags: Sequence[Any], node: Node, scope: Scope, parts: Sequence[Node] = ()) -> Value:
    """`parts` are the dags' own expressions, if they have them, for an error to point at."""
    named = [dag for dag in dags if dag.operator is not UNSET]
    lead = named[0] if named else dags[0]
    if any(dag.operator is INVALID for dag in named):
        return INVALID
    for index, dag in enumerate(dags):
        if dag.operator is not UNSET and dag.operator is not lead.operator:
            both = f"{describe(lead.operator)} and {describe(dag.operator)}"
            message = f"dags that are joined need the same operator, and these have {both}"
            raise scope.site.error("bad-value", message, parts[index] if parts else node)
    sized("dag", sum(len(dag.args) for dag in dags), node, scope)
    args = [each for dag in dags for each in dag.args]
    name = next((dag.operator_name for dag in dags if dag.operator_name), None)
    return Dag(lead.operator, name, lead.operator_span, args, scope.site.span(node))


def _member(node: ast.Member, scope: Scope) -> Value:
    base = evaluate(node.base, scope)
    if base is INVALID:
        return INVALID
    if base is UNSET or isinstance(base, Unresolved):
        return unresolved(node, scope, f"{base}.{node.field.text}")
    if not isinstance(base, MadeRecord):
        raise wrong("a record", base, node.base, scope)
    world, field, fields = scope.world, node.field.text, base.layout.fields
    if field not in fields:
        notes = (Note(f"'{base.name}' is defined here", base.span),)
        world.errors.unknown("field", field, scope.site.span(node.field), fields, notes)
        return INVALID
    if base is world.progress.record and not base.is_instance:
        message = f"'{base.name}' cannot read its own field through its name"
        raise scope.site.error("bad-value", message, node)
    value = base.read(field)
    if world.unresolved and first_unresolved(value):
        return unresolved(f"{base.name}.{field}", scope)
    return value


def _slice(node: ast.Slice, scope: Scope) -> Value:
    base = evaluate(node.base, scope)
    if node.kind == "element" and isinstance(base, list):
        return _element(base, node, scope)
    if scope.world.progress.tentative and any(
        first_unresolved(evaluate(each, scope)) for each in ast.children(node)[1:]
    ):
        return unresolved(node, scope)
    places = expand_ranges(node.ranges, scope, lists=node.kind != "bits")
    if base is INVALID or places is None:
        return INVALID
    if node.kind != "bits":
        if base is UNSET or isinstance(base, Unresolved):
            return unresolved(node, scope)
        if not isinstance(base, Items):
            raise wrong("a list", base, node.base, scope)
        return _pick(base, places, node, scope)
    if base is UNSET:
        return Bits([UNSET] * len(places))
    if isinstance(base, Unresolved):
        return Bits([unresolved(node, scope, f"{base}{{{place}}}") for place in reversed(places)])
    bits = fit(base, ast.Type(0, "bits", 0, width=64), scope) if isinstance(base, int) else base
    if not isinstance(bits, Bits):
        raise wrong("an integer or bits", base, node.base, scope)
    if max(places) >= len(bits):
        message = f"there is no bit {max(places)} in a value of {len(bits)} bits"
        raise scope.site.error("bad-value", message, node)
    return Bits([bits.bits[place] for place in reversed(places)])


def _element(base: Any, node: ast.Slice, scope: Scope) -> Value:
    index = evaluate(node.ranges[0][0], scope)
    if isinstance(index, Unresolved) or index is UNSET:
        return unresolved(node, scope)
    given = index if isinstance(index, list) else [index]
    places = [known_int(each, node.ranges[0][0], scope) for each in given]
    if None in places:
        return INVALID
    picked = _pick(base, places, node, scope)
    return picked if isinstance(index, list) or not isinstance(picked, list) else picked[0]


def _pick(base: Items, places: Sequence[Any], node: ast.Slice, scope: Scope) -> Value:
    for place in places:
        if not 0 <= place < len(base):
            return unresolved(f"element {place} of a list of {len(base)}", scope)
    return values.select(base, places)


_EVALUATORS: dict[type, Callable[[Any, Scope], Value]] = {
    ast.Literal: lambda node, _: node.value,
    ast.String: _string,
    Name: _name,
    ast.List: _list,
    ast.BitList: _bits,
    ast.DagLiteral: _dag,
    Paste: _paste,
    ast.Member: _member,
    ast.Slice: lambda node, scope: scope.world.progress.operating(_slice, node, scope),
    ast.Instance: lambda node, scope: scope.world.instantiate(node, scope),
    ast.Call: lambda node, scope: scope.world.call(node, scope),
}
