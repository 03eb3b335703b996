"""Values as text, in TableGen's own notation."""

from gicomb.tablegen import limits
from gicomb.tablegen.lookup.classes import Classes
from gicomb.tablegen.lookup.evaluation import MadeRecord
from gicomb.tablegen.values import Bits, Dag, Text, Value


def show(value: Value, known: dict[int, str] | None = None) -> str:
    """Writes a value. `known` caches the text of each part, since a value may share parts."""
    if isinstance(value, str):
        return f"[{{{value}}}]" if isinstance(value, Text) and value.is_code else f'"{value}"'
    if not isinstance(value, list | Dag):
        return repr(value)
    known = {} if known is None else known
    if id(value) not in known:
        if isinstance(value, list):
            text = f"[{_join([show(each, known) for each in value])}]"
        else:
            head = show(value.operator, known) + _tag(value.operator_name)
            args = _join([show(each.value, known) + _tag(each.name) for each in value.args])
            text = f"({head} {args})" if value.args else f"({head})"
        known[id(value)] = text
    return known[id(value)]


def _tag(name: str | None) -> str:
    return "" if name is None else f":${name}"


def _join(parts: list[str]) -> str:
    if sum(map(len, parts)) > limits.STRING_LENGTH:
        raise limits.exceeded("the text of a value", limits.STRING_LENGTH, None)
    return ", ".join(parts)


def represent(value: Value, classes: Classes) -> str:
    """Gives the text of `!repr`, which shows all the fields of a record."""
    if not isinstance(value, MadeRecord):
        return show(value)
    parents = " ".join(value.layout.superclasses())
    lines = [f"{value.name} {{" + (f"\t// {parents}" if parents else "")]
    slots = sorted(value.layout.fields.items(), key=lambda each: each[1][0].kind != "field")
    for name, (declaration, *_) in slots:
        assert declaration.type
        field = value.read(name)
        is_code = isinstance(field, Text) and field.is_code
        type = "code" if is_code else classes.resolve(declaration.type)
        lines.append(f"  {'field ' * (declaration.kind == 'field')}{type} {name} = {show(field)};")
    return "\n".join([*lines, "}\n"])


def describe(value: Value) -> str:
    """Names a value and its kind, for a message."""
    if isinstance(value, MadeRecord):
        classes = ", ".join(f"'{parent.name}'" for parent, _ in value.layout.parents)
        return f"'{value.name}', which derives from {classes or 'no class'}"
    if isinstance(value, list | Dag):
        return "a list" if isinstance(value, list) else "a dag"
    if isinstance(value, Bits):
        return f"a 'bits<{len(value)}>'"
    text = show(value)
    text = text if len(text) <= 40 and "\n" not in text else ""
    if isinstance(value, str):
        return f"the string {text}" if text else "a string"
    return f"the integer {text}" if isinstance(value, int) else f"'{text}', which has no value"
