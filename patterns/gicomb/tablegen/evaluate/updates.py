"""The forms of `let` that build on the value which a field has so far."""

from collections.abc import Callable

from gicomb.tablegen.evaluate import expressions
from gicomb.tablegen.evaluate.convert import convert, fixed_bits, unresolved
from gicomb.tablegen.evaluate.expressions import evaluate, expand_ranges
from gicomb.tablegen.evaluate.world import Scope
from gicomb.tablegen.syntax.tree import Binding, Node, Type
from gicomb.tablegen.values import INVALID, UNSET, Bits, Unresolved, Value

JOINS: dict[str, Callable[[list[Value], Node, Scope], Value]] = {
    "list": expressions.join_lists,
    "string": expressions.join_strings,
    "dag": expressions.join_dags,
}
"""The kinds of type that `let append` and `let prepend` can add to."""


def updated(old: Value, let: Binding, type: Type, scope: Scope) -> Value:
    """Gives the value of a field after a `let` that appends, prepends or sets some bits."""
    return _extend(old, let, type, scope) if let.mode else _set_bits(old, let, scope)


def _extend(old: Value, let: Binding, type: Type, scope: Scope) -> Value:
    assert let.value and let.mode
    name, node, mode = let.name, let.value, let.mode.text
    if old is not UNSET and type.kind not in JOINS:
        message = f"'let {mode}' needs a list, a string or a dag, and '{name.text}' is '{type}'"
        raise scope.site.error("type-mismatch", message, name)
    new = convert(evaluate(node, scope), type, node, scope)
    if old is UNSET:
        return new
    if old is INVALID or new is INVALID:
        return INVALID
    if isinstance(old, Unresolved):
        return unresolved(old.text, scope)
    if new is UNSET or isinstance(new, Unresolved):
        return unresolved(node, scope)
    return JOINS[type.kind]([old, new] if mode == "append" else [new, old], node, scope)


def _set_bits(old: Value, let: Binding, scope: Scope) -> Value:
    name, node = let.name, let.value
    assert node and let.bits
    places = expand_ranges(let.bits, scope)
    if old is INVALID or places is None:
        return INVALID
    if not isinstance(old, Bits):
        raise scope.site.error("type-mismatch", f"'{name.text}' has no bits to set", name)
    if len(set(places)) < len(places) or max(places) >= len(old):
        message = f"the bits to set must be distinct, and among the {len(old)} of '{name.text}'"
        raise scope.site.error("bad-value", message, name)
    type = Type(0, "bits", 0, width=len(places))
    new = fixed_bits(convert(evaluate(node, scope), type, node, scope), len(places))
    if not isinstance(new, Bits):
        return INVALID
    bits = list(old.bits)
    for place, bit in zip(reversed(places), new.bits, strict=True):
        bits[place] = bit
    return Bits(bits)
