"""The results of testing rules, as text for people and as JSON."""

import json
from collections.abc import Sequence
from typing import get_args

from gicomb.fuzz.campaign import Tested, Verdict
from gicomb.prove.report import entry, labelled, tally, value_json
from gicomb.source.wording import counted
from gicomb.validate.report import explain, input_lines


def as_text(results: Sequence[Tested], colour: bool = False) -> str:
    """Findings are listed last, so that they stay on the screen."""
    ordered = sorted(results, key=lambda result: result.file is not None)
    text = "".join(entry(r.verdict, *_described(r), colour) for r in ordered)
    return text + tally("rule", [result.verdict for result in results], get_args(Verdict))


def _described(result: Tested) -> tuple[str, list[str]]:
    place = [f"at {result.place}"]
    if result.miscompile:
        return f"{result.rule}: it miscompiles", place + explain(result.miscompile)
    if failure := result.failure:
        details = [
            *labelled("note", failure.notes),
            *labelled("llc", failure.detail.strip().splitlines()),
            *input_lines(result.file or ""),
        ]
        return f"{result.rule}: {failure.summary} [{failure.code}]", place + details
    if result.verdict == "tested":
        more = f", and {result.undecided:,} undecided" if result.undecided else ""
        return f"{result.rule}: {counted(result.checked, 'firing')} checked{more}", []
    if result.verdict == "unfired":
        why = result.reason or f"{counted(result.inputs, 'input')} were made for it"
        return f"{result.rule}: it never fired; {why}", []
    return f"{result.rule}: {counted(result.fired, 'firing')}, but {result.reason}", []


def as_json(results: Sequence[Tested]) -> str:
    return json.dumps([*map(_json, results)], indent=2) + "\n"


def _json(result: Tested) -> dict[str, object]:
    found = result.miscompile and result.miscompile.counterexample
    before, after = (found and found.difference) or (None, None)
    return {
        "rule": result.rule,
        "verdict": result.verdict,
        "place": result.place,
        "reason": result.failure.summary if result.failure else result.reason or None,
        "inputs": result.inputs,
        "fired": result.fired,
        "checked": result.checked,
        "undecided": result.undecided,
        "failure": result.failure and result.failure.code,
        "counterexample": found
        and {
            "fault": found.complaint,
            "operands": [*map(value_json, found.inputs)],
            "before": before and value_json(before),
            "after": after and value_json(after),
            "notes": found.notes,
        },
        "input": result.file,
    }
