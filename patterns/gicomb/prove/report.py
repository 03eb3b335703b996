"""Verdicts as text for people, as JSON, and as MIR files."""

import json
import struct
from collections import Counter
from collections.abc import Iterable, Sequence
from textwrap import indent

from gicomb.prove.mir_text import signed
from gicomb.prove.verdicts import VERDICTS, Assignment, Counterexample, Result, Shown
from gicomb.source.wording import Style, counted, paint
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
_FLOAT_CODES = {16: ">e", 32: ">f", 64: ">d"}
_MOST_LISTED = 6


def verdict_column(verdict: str, colour: bool) -> str:
    """Pads a verdict to the width of the longest, so that the names after it line up."""
    return paint(f"{verdict:11}", _STYLES.get(verdict), colour)


def as_text(results: Sequence[Result], colour: bool = False) -> str:
    lines = []
    for result in results:
        first, *rest = describe(result)
        lines.append(f"{verdict_column(result.verdict, colour)} {result.rule}: {first}")
        if result.counterexample:
            rest.insert(0, f"at {result.place}")
        lines += [f"    {line}" for line in rest]
    counts = Counter(result.verdict for result in results)
    summary = ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS)
    return "\n".join([*lines, f"{counted(len(results), 'rule')}: {summary}\n"])


def describe(result: Result) -> list[str]:
    """One line that says why, then the details."""
    if result.counterexample:
        condition = ", unless its C++ excludes this case" if result.verdict == "guarded" else ""
        return [f"{result.reason}{condition}", *_explain(result.counterexample)]
    if result.verdict == "timeout":
        proved = f"proved at {_types(result.proved)}" if result.proved else "proved at no type"
        return [f"undecided at {_types(result.undecided)}", proved]
    first = result.reason or f"at {_types(result.proved)}"
    return [first, *(f"warning: {warning}" for warning in result.warnings)]


def _types(assignments: Sequence[Assignment]) -> str:
    """Where there are many, the types that each operand has in some of them."""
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


def _list(types: Iterable[LLT]) -> str:
    by_lanes: dict[int, list[str]] = {}
    for type in sorted(set(types), key=lambda t: (t.lanes, t.address_space is not None, t.bits)):
        by_lanes.setdefault(type.lanes, []).append(str(type.element))
    return ", ".join(
        f"<{lanes} x {'|'.join(names)}>" if lanes else ", ".join(names)
        for lanes, names in by_lanes.items()
    )


def _assignment(types: Assignment) -> str:
    return ", ".join(f"${name}: {type}" if len(types) > 1 else str(type) for name, type in types)


def _explain(found: Counterexample) -> list[str]:
    parts = [
        ("variant", [", ".join(found.variant)] if found.variant else []),
        ("target", found.target),
        ("match", found.matched),
        ("apply", found.built),
        ("with", [*map(value_text, found.operands)]),
        ("before", [*map(value_text, found.before)]),
        ("after", [*map(value_text, found.after)]),
        *(("note", [note]) for note in found.notes),
    ]
    return [
        f"{'' if index else title + ':':9}{line}"
        for title, lines in parts
        for index, line in enumerate(lines)
    ]


def lane_readings(shown: Shown, bits: int | None) -> dict[str, object] | None:
    if bits is None:
        return None
    width = shown.type.bits
    lane: dict[str, object] = {
        "hex": f"0x{bits:0{(width + 3) // 4}x}",
        "unsigned": bits,
        "signed": signed(bits, width),
    }
    if shown.is_float and width in _FLOAT_CODES:
        lane["float"] = repr(struct.unpack(_FLOAT_CODES[width], bits.to_bytes(width // 8))[0])
    return lane


def value_text(shown: Shown) -> str:
    texts = []
    for lane in (lane_readings(shown, bits) for bits in shown.lanes):
        readings = ", ".join(f"{key} {value}" for key, value in list((lane or {}).items())[1:])
        texts.append(f"{lane['hex']} ({readings})" if lane else "poison")
    return f"%{shown.name} = " + (f"<{', '.join(texts)}>" if shown.type.lanes else texts[0])


def as_json(results: Sequence[Result]) -> str:
    return json.dumps([_json(result) for result in results], indent=2) + "\n"


def _json(result: Result) -> dict[str, object]:
    def values(each: Sequence[Shown]) -> list[object]:
        return [
            {
                "name": s.name,
                "type": str(s.type),
                "lanes": [lane_readings(s, b) or "poison" for b in s.lanes],
            }
            for s in each
        ]

    found = result.counterexample
    return {
        "rule": result.rule,
        "verdict": result.verdict,
        "place": result.place,
        "reason": result.reason,
        "types": [*map(_assignment, result.proved)],
        "undecided": [*map(_assignment, result.undecided)],
        "warnings": result.warnings,
        "counterexample": found
        and {
            "fault": found.fault,
            "variant": found.variant,
            "types": _assignment(found.types),
            "target": found.target,
            "match": found.matched,
            "apply": found.built,
            "operands": values(found.operands),
            "before": values(found.before),
            "after": values(found.after),
            "notes": found.notes,
        },
        "seconds": round(result.seconds, 3),
    }


def as_mir(results: Sequence[Result]) -> str:
    """A function for each counterexample, with the name of its rule."""
    found = [(result, each) for result in results if (each := result.counterexample)]
    is_big = any("big-endian" in fact for _, each in found for fact in each.target)
    names = [json.dumps(result.rule) for result, _ in found]
    text = f'--- |\n  target triple = "aarch64{"_be" * is_big}"\n'
    text += "".join(f"  define void @{name}() {{ unreachable }}\n" for name in names) + "...\n"
    for name, (result, each) in zip(names, found, strict=True):
        text += "".join(f"# {line}\n" for line in describe(result))
        text += f"---\nname: {name}\nstack:\n  - {{ id: 0, size: 128, alignment: 128 }}\n"
        text += "body: |\n  bb.0:\n" + indent("\n".join(each.function), "    ") + "\n...\n"
    return text
