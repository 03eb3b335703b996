"""Every record as JSON, in the shape of `llvm-tblgen -dump-json`."""

import json
import os
from collections.abc import Iterator

from gicomb.source.files import ERRORS, Span
from gicomb.tablegen.evaluate.complete import Completion
from gicomb.tablegen.evaluate.printing import show
from gicomb.tablegen.evaluate.world import World
from gicomb.tablegen.lookup.evaluation import MadeRecord
from gicomb.tablegen.stack import deep_stack
from gicomb.tablegen.syntax.tree import Instance, Name, Paste
from gicomb.tablegen.values import UNSET, Bits, Dag, Record, Unresolved, Value

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), sort_keys=True).encode


@deep_stack
def dump_json(world: World) -> str:
    """Evaluates every record. Raises `InputError` with all errors, if there are any."""
    Completion(world).run()
    world.diagnostics.raise_errors()
    text = world.progress.request("".join, _members(world))
    world.diagnostics.raise_errors()
    return text if text.isascii() else text.encode("utf-8", ERRORS).decode("utf-8", "replace")


def _members(world: World) -> Iterator[str]:
    statements = world.statements
    classes = [statements.name_of(site) for site in statements.program() if site.kind == "class"]
    instances: dict[str, list[str]] = {name: [] for name in classes}
    made = sorted(world.finder.records.items())
    for name, record in made:
        for superclass in record.layout.superclasses():
            instances[superclass].append(name)
    yield f'{{"!instanceof":{_encode(instances)},"!tablegen_json_version":1'
    for name, record in made:
        yield f",{_encode(name)}:{_encode(record_json(record))}"
    yield "}\n"


def record_json(record: MadeRecord) -> dict[str, object]:
    fields = record.layout.fields
    return {
        "!name": record.name,
        "!anonymous": record.anonymous,
        "!superclasses": record.layout.superclasses(),
        "!fields": [name for name, slot in fields.items() if slot[0].kind == "field"],
        "!locs": [f"{os.path.basename(span.file.path)}:{span.line}" for span in _places(record)],
        **{name: value_json(record.get(name)) for name in fields},
    }


def _places(record: MadeRecord) -> list[Span]:
    """Gives the place of a record's `def`, and then that of each `defm` that led to it."""
    at_name = record.is_instance or isinstance(record.layout.tree.name, Name | Paste | Instance)
    return [record.span if at_name else record.site.keyword, *record.defm_spans]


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
