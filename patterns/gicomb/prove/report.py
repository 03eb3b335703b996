"""Verdicts as text for people, as JSON, as findings, and as MIR files."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from attrs import evolve

from gicomb.mir.builder import standalone
from gicomb.mir.float_text import python_float
from gicomb.mir.operands import IntConstant
from gicomb.mir.printer import print_module
from gicomb.prove.palettes import rank
from gicomb.prove.verdicts import VERDICTS, Assignment, Counterexample, Result, Shown
from gicomb.source.diagnostics import Diagnostic, Severity
from gicomb.source.render import printable
from gicomb.source.wording import Style, counted, paint
from gicomb.tablegen.values import Record
from gicomb.target.facts import Fact
from gicomb.target.llt import LLT

_STYLES: dict[str, Style] = {
    "proved": "green",
    "tested": "green",
    "refuted": "error",
    "failed": "error",
    "timeout": "magenta",
    "guarded": "magenta",
    "vacuous": "magenta",
}
_SEVERITIES: dict[str, Severity] = {"refuted": "error", "guarded": "warning", "vacuous": "warning"}
_MOST_LISTED = 6


def entry(verdict: str, title: str, details: Iterable[str], colour: bool) -> str:
    """Gives a verdict in a column of its own, its title, and the details indented below."""
    word = paint(f"{verdict:11}", _STYLES.get(verdict), colour)
    return f"{word} {printable(title)}\n" + "".join(f"    {printable(d)}\n" for d in details)


def labelled(label: str, items: Iterable[object]) -> Iterator[str]:
    """Gives a line for each item, with the label in a column before the first."""
    return (f"{'' if index else label + ':':9}{item}" for index, item in enumerate(items))


def tally(noun: str, verdicts: Sequence[str], possible: Iterable[str]) -> str:
    """Gives the last line of a report, which counts each possible verdict."""
    counts = Counter(verdicts)
    each = ", ".join(f"{counts[verdict]} {verdict}" for verdict in possible)
    return f"{counted(len(verdicts), noun)}: {each}\n"


def as_text(results: Sequence[Result], colour: bool = False) -> str:
    entries = []
    for result in results:
        first, *rest = describe(result)
        if result.counterexample:
            rest.insert(0, f"at {result.place}")
        entries.append(entry(result.verdict, f"{result.rule}: {first}", rest, colour))
    return "".join(entries) + tally("rule", [result.verdict for result in results], VERDICTS)


def describe(result: Result) -> list[str]:
    """Gives one line with the reason for a verdict, and then the details."""
    if result.counterexample:
        condition = ", unless its C++ excludes this case" if result.verdict == "guarded" else ""
        return [f"{result.reason}{condition}", *_explain(result.counterexample)]
    proved = [f"at {_types(result.proved) if result.proved else 'no type'}"]
    if result.widths:
        listed = [f"and {proved[0]}"] if result.proved else []
        proved = [f"at {result.widths}, wherever it matches", *listed]
    if result.verdict == "timeout":
        return [undecided_at(result.undecided), f"proved {proved[0]}", *proved[1:]]
    first = [result.reason] if result.reason else proved
    warnings = (f"warning: {warning}" for warning in result.warnings)
    return [*first, *warnings, *(f"note: {note}" for note in result.notes)]


def as_finding(result: Result, record: Record) -> Diagnostic:
    """Gives a verdict as a finding on the def of its rule."""
    message = f"{result.rule}: {result.verdict}: " + "\n".join(describe(result))
    severity = _SEVERITIES.get(result.verdict, "hint")
    return Diagnostic(
        "verdict", message, record.span, record.origin, severity=severity, rule=result.rule
    )


def undecided_at(assignments: Sequence[Assignment]) -> str:
    return f"undecided at {_types(assignments)}"


def _types(assignments: Sequence[Assignment]) -> str:
    """Lists a few type assignments in full, and many by the types that each operand takes."""
    if all(len(each) == 1 for each in assignments):
        return _list(type for ((_, type),) in assignments)
    if len(assignments) <= _MOST_LISTED:
        return "; ".join(map(_assignment, assignments))
    by_name: dict[str, list[LLT]] = {}
    for each in assignments:
        for name, type in each:
            by_name.setdefault(name, []).append(type)
    by_types: dict[str, list[str]] = {}
    for name, types in by_name.items():
        by_types.setdefault(_list(types), []).append(f"${name}")
    ranges = (f"{', '.join(names)} in {types}" for types, names in by_types.items())
    return f"{len(assignments)} assignments, with {'; '.join(ranges)}"


def _listed_order(type: LLT) -> tuple[int, ...]:
    return type.lanes, type.address_space is not None, type.is_float, *rank(type)


def _list(types: Iterable[LLT]) -> str:
    by_lanes: dict[int, list[str]] = {}
    for type in sorted(set(types), key=_listed_order):
        by_lanes.setdefault(type.lanes, []).append(str(type.element))
    return ", ".join(
        f"<{lanes} x {'|'.join(names)}>" if lanes else ", ".join(names)
        for lanes, names in by_lanes.items()
    )


def _assignment(types: Assignment) -> str:
    return ", ".join(f"${name}: {type}" if len(types) > 1 else str(type) for name, type in types)


def _explain(found: Counterexample) -> Iterator[str]:
    yield from labelled("variant", [", ".join(found.variant)] if found.variant else [])
    yield from labelled("target", found.target)
    yield from labelled("match", found.matched)
    yield from labelled("apply", found.built)
    for label, values in ("with", found.operands), ("before", found.before), ("after", found.after):
        yield from labelled(label, map(_holding, values))
    for note in found.notes:
        yield from labelled("note", [note])


def _holding(shown: Shown) -> str:
    """The digits show a register's width. Its format, if its type has one, must be written."""
    format = f"({shown.type})" if shown.type.is_float else ""
    return f"%{shown.name}{format} = {value_text(shown)}"


def _readings(shown: Shown, bits: int) -> dict[str, object]:
    """Reads the bits of one lane in each way that a person may want."""
    width = shown.type.bits
    lane: dict[str, object] = {
        "hex": f"0x{bits:0{(width + 3) // 4}x}",
        "unsigned": bits,
        "signed": IntConstant(width, bits).signed,
    }
    format = shown.type.float_format if shown.is_float or shown.type.is_float else None
    if format and (value := python_float(bits, format)) is not None:
        lane["float"] = repr(value)
    return lane


def value_text(shown: Shown) -> str:
    def lane(bits: int) -> str:
        readings = _readings(shown, bits)
        first = readings.pop("hex")
        return f"{first} ({', '.join(f'{key} {value}' for key, value in readings.items())})"

    texts = ["poison" if bits is None else lane(bits) for bits in shown.lanes]
    return f"<{', '.join(texts)}>" if shown.type.lanes else texts[0]


def value_json(shown: Shown) -> object:
    lanes = ["poison" if bits is None else _readings(shown, bits) for bits in shown.lanes]
    return {"name": shown.name, "type": str(shown.type), "lanes": lanes}


def as_json(results: Sequence[Result]) -> str:
    return json.dumps([_json(result) for result in results], indent=2) + "\n"


def _json(result: Result) -> dict[str, object]:
    found = result.counterexample
    return {
        "rule": result.rule,
        "verdict": result.verdict,
        "place": result.place,
        "reason": result.reason,
        "types": [*map(_assignment, result.proved)],
        "widths": result.widths
        and {
            "summary": str(result.widths),
            "operands": {n: [each[0], each[-1]] for n, each in result.widths.ranges.items()},
            "most_lanes": result.widths.most_lanes,
        },
        "undecided": [*map(_assignment, result.undecided)],
        "warnings": result.warnings,
        "notes": result.notes,
        "counterexample": found
        and {
            "fault": found.fault,
            "variant": found.variant,
            "types": _assignment(found.types),
            "target": found.target,
            "match": [*map(str, found.matched)],
            "apply": [*map(str, found.built)],
            "operands": [*map(value_json, found.operands)],
            "before": [*map(value_json, found.before)],
            "after": [*map(value_json, found.after)],
            "notes": found.notes,
        },
        "seconds": round(result.seconds, 3),
    }


def as_mir(results: Sequence[Result]) -> str:
    """Gives a MIR file with a function for each counterexample, named after its rule."""
    found = [(result, each) for result in results if (each := result.counterexample)]
    is_big = any(Fact.BIG_ENDIAN in each.target for _, each in found)
    functions = [
        evolve(each.function, name=result.rule, comments=tuple(describe(result)))
        for result, each in found
    ]
    return print_module(standalone(functions, "aarch64_be" if is_big else "aarch64"))
