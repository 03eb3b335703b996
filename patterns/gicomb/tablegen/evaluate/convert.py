"""Makes values fit the types of the fields and parameters that take them."""

from collections.abc import Iterator

from gicomb.source.diagnostics import Diagnostic, InputError
from gicomb.source.files import Span
from gicomb.tablegen import values
from gicomb.tablegen.evaluate.printing import describe
from gicomb.tablegen.evaluate.world import Scope
from gicomb.tablegen.syntax.tree import Name, Node, Type
from gicomb.tablegen.values import INVALID, UNSET, Bits, Dag, Items, Record, Unresolved, Value


class Unknown(Unresolved):
    """A bare variable that has no value yet."""


UNKNOWN_NAME = Unknown("NAME")
"""The value of `NAME` in a class or multiclass that has not been used yet."""


def convert(value: Value, type: Type, node: Node, scope: Scope) -> Value:
    """Converts the value of `node` to a type. A wrong element of a list spoils only itself."""
    if isinstance(value, Dag) and type.kind == "dag":
        return value
    fitted = fit(value, type, scope)
    if fitted is not None:
        return fitted
    span = scope.source_of(node)
    type = scope.world.classes.resolve(type)
    if not (isinstance(value, Items) and type.kind == "list"):
        raise InputError(mismatch(f"'{type}'", value, span))
    elements = [fit(each, type.element, scope) for each in value]
    for index, each in enumerate(elements):
        if each is None:
            place = value.spans[index] or span
            scope.world.diagnostics.add(mismatch(f"'{type.element}'", value[index], place))
    return values.items([INVALID if each is None else each for each in elements], value.spans)


def mismatch(wanted: str, value: Value, span: Span) -> Diagnostic:
    return Diagnostic("type-mismatch", f"expected {wanted}, found {describe(value)}", span)


def fit(value: Value, type: Type, scope: Scope) -> Value | None:
    """Converts a value to a type, or gives None if it does not fit."""
    kind = type.kind
    if kind == "class":
        if isinstance(value, Record) and value.is_a(type.name):
            return value
        if (resolved := scope.world.classes.resolve(type)) is not type:
            return fit(value, resolved, scope)
    elif isinstance(value, (str, Dag)):
        return value if kind == ("dag" if isinstance(value, Dag) else "string") else None
    elif kind == "list" and isinstance(value, Items):
        elements: list[Value] = []
        changed = False
        if len(value) >= 16:
            _spend(len(value) >> 3, scope)
        for each in value:
            fitted = fit(each, type.element, scope)
            if fitted is None:
                return None
            elements.append(fitted)
            changed |= fitted is not each
        return values.items(elements, value.spans) if changed else value
    elif isinstance(value, int):
        if type.width > 64:
            _spend(type.width >> 3, scope)
        return _fit_int(value, type)
    elif isinstance(value, Bits):
        if kind == "int":
            return int(value) if value.known else unresolved(f"!cast<int>({value})", scope)
        if kind == "bit" and len(value) == 1:
            return value.bits[0]
        return value if kind == "bits" and len(value) == type.width else None
    return value if isinstance(value, (values.Marker, Unresolved)) else None


def _spend(steps: int, scope: Scope) -> None:
    scope.world.progress.spend(steps, Name(0, "", len(scope.site.kind)), scope.site)


def _fit_int(value: int, type: Type) -> Value | None:
    if type.kind == "int" or (type.kind == "bit" and 0 <= value <= 1):
        return value
    width = type.width
    if type.kind == "bits" and (width >= 64 or -(1 << width >> 1) <= value < 1 << width):
        return Bits([value >> index & 1 if index < 64 else 0 for index in range(width)])
    return None


def fixed_bits(value: Value, width: int) -> Value:
    """Splits a value that fits `bits<width>` into its bits, even if it is `?` or unresolved."""
    if isinstance(value, Unresolved):
        if width == 1:
            return Bits([value])
        return Bits([Unresolved(f"{value}{{{index}}}") for index in range(width)])
    return Bits([UNSET] * width) if value is UNSET else value


class Blocked(Unresolved):
    """An operation that waits for one of its operands."""

    node: Node
    scope: Scope


def unresolved(what: Node | str, scope: Scope, text: str | None = None) -> Unresolved:
    """Makes the value of an expression that waits for another, or of a text that describes one."""
    scope.world.unresolved = True
    if isinstance(what, str):
        return Unresolved(what[:10_000])
    made = Blocked((text or scope.site.span(what).text)[:10_000])
    made.node, made.scope = what, scope
    return made


def require_resolved(value: Value, field: str, record: Record) -> None:
    """Refuses a field with an unresolved part, unless that is a bit of another field."""
    if isinstance(value, Bits):
        found = next((b for b in value.bits if isinstance(b, Unresolved) and not b.field), None)
    else:
        found = first_unresolved(value)
    if found:
        message = f"the field '{field}' has no value, since '{found.text[:80]}' has none"
        raise InputError(Diagnostic("unresolved", message, record.field_span(field)))


def first_unresolved(value: Value) -> Unresolved | None:
    return next(unresolved_parts(value), None)


def unresolved_parts(value: Value) -> Iterator[Unresolved]:
    waiting, seen = [value], set()
    while waiting:
        value = waiting.pop()
        if isinstance(value, Unresolved):
            yield value
        elif isinstance(value, list | Bits | Dag) and id(value) not in seen:
            seen.add(id(value))
            if isinstance(value, Dag):
                waiting += [value.operator, *(each.value for each in value.args)]
            else:
                waiting += value.bits if isinstance(value, Bits) else value
