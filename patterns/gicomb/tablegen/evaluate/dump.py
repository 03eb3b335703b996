"""Every record as JSON, in the shape of `llvm-tblgen -dump-json`."""

import json
import os
from collections.abc import Iterator

from gicomb.source.files import ERRORS, Span
from gicomb.tablegen.evaluate.instance import Def
from gicomb.tablegen.evaluate.printing import show
from gicomb.tablegen.records import Records
from gicomb.tablegen.stack import deep_stack
from gicomb.tablegen.syntax.tree import Instance, Name, Paste
from gicomb.tablegen.values import UNSET, Bits, Dag, Record, Unresolved, Value

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), sort_keys=True).encode


@deep_stack
def dump_json(records: Records) -> str:
    """Evaluates every record. Raises `InputError` with all errors, if there are any."""
    world = records.world
    world.completion.advance()
    world.diagnostics.raise_errors()
    text = world.effort.request("".join, _members(records))
    return text if text.isascii() else text.encode("utf-8", ERRORS).decode("utf-8", "replace")


def _members(records: Records) -> Iterator[str]:
    statements = records.world.statements
    sites = statements.makers(statements.program())
    instances: dict[str, list[str]] = {
        records.world.statements.name_of(site): [] for site in sites if site.kind == "class"
    }
    made = sorted(records.world.finder.records.items())
    for name, record in made:
        for superclass in record.layout.superclasses():
            instances[superclass].append(name)
    yield f'{{"!instanceof":{_encode(instances)},"!tablegen_json_version":1'
    for name, record in made:
        yield f",{_encode(name)}:{_encode(record_json(record))}"
    yield "}\n"


def record_json(record: Def) -> dict[str, object]:
    fields = record.layout.fields
    return {
        "!name": record.name,
        "!anonymous": record.anonymous,
        "!superclasses": record.layout.superclasses(),
        "!fields": [name for name, slot in fields.items() if slot[0].kind == "field"],
        "!locs": [f"{os.path.basename(span.file.path)}:{span.line}" for span in _places(record)],
        **{name: value_json(record.get(name)) for name in fields},
    }


def _places(record: Def) -> Iterator[Span]:
    """Its `def`, then each `defm` that led to it."""
    name = record.own_layout.tree.name
    at_name = record.is_instance or isinstance(name, Name | Paste | Instance)
    yield record.span if at_name else record.scope.site.keyword
    step = record.steps
    while step:
        if step.scope.site.kind == "defm":
            yield step.scope.site.span(step.node)
        step = step.outer


def value_json(value: Value) -> object:
    if isinstance(value, int | str):
        return value
    if value is UNSET:
        return None
    if isinstance(value, list | Bits):
        return [value_json(each) for each in (value.bits if isinstance(value, Bits) else value)]
    made: dict[str, object] = {"printable": show(value), "kind": "complex"}
    if isinstance(value, Record):
        made |= {"kind": "def", "def": value.name}
    elif isinstance(value, Dag):
        arguments = [[value_json(each.value), each.name] for each in value.args]
        made |= {"kind": "dag", "operator": value_json(value.operator), "args": arguments}
        made |= {"name": value.operator_name} if value.operator_name else {}
    elif isinstance(value, Unresolved) and value.field:
        made |= {"kind": "var", "var": value.field}
        made |= {} if value.bit is None else {"kind": "varbit", "index": value.bit}
    return made
