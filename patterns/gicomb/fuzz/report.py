"""The results of testing rules, as text for people and as JSON."""

import json
from collections.abc import Iterator, Sequence
from typing import get_args

from gicomb.fuzz.campaign import Tested, Verdict
from gicomb.fuzz.faults import Fault
from gicomb.prove.report import entry, labelled, tally
from gicomb.source.wording import counted
from gicomb.validate.reduce_input import Miscompile
from gicomb.validate.report import counterexample_data, explain, input_lines


def as_text(results: Sequence[Tested], colour: bool = False) -> str:
    """Findings are listed last, so that they stay on the screen."""
    ordered = sorted(results, key=lambda result: bool(result.faults))
    text = "".join(entry(*each, colour) for result in ordered for each in _entries(result))
    return text + tally("rule", [result.verdict for result in results], get_args(Verdict))


def _entries(result: Tested) -> Iterator[tuple[str, str, list[str]]]:
    """Gives a verdict, a title and details for each fault of a rule, or else for the rule."""
    if not result.faults:
        yield result.verdict, f"{result.rule}: {_summary(result)}", []
    for number, fault in enumerate(result.faults, 1):
        which = f" (fault {number} of {len(result.faults)})" * (number > 1)
        hidden = f"other rules hide this; `gicomb try` shows it with --llc-flag={fault.option}"
        details = [f"at {result.place}", *labelled("note", [hidden] * bool(fault.option))]
        if isinstance(shown := fault.shown, Miscompile):
            yield "refuted", f"{result.rule}: it miscompiles{which}", details + explain(shown)
            continue
        details += labelled("note", shown.notes)
        details += labelled("llc", shown.detail.strip().splitlines())
        details += input_lines(fault.file)
        yield "failed", f"{result.rule}: {shown.summary} [{shown.code}]{which}", details


def _summary(result: Tested) -> str:
    if result.verdict == "tested":
        others = {"trivial": result.trivial, "undecided": result.undecided}
        more = " and ".join(f"{count:,} {kind}" for kind, count in others.items() if count)
        return f"{counted(result.checked, 'firing')} checked" + f", and {more}" * bool(more)
    if result.verdict == "unfired":
        why = result.reason or f"{counted(result.inputs, 'input')} were made for it"
        return f"it never fired; {why}"
    return f"{counted(result.fired, 'firing')}, but {result.reason}"


def input_files(results: Sequence[Tested]) -> Iterator[tuple[str, str]]:
    """Gives the input of each fault, with a name for its file: `RULE`, then `RULE.2` and so on."""
    for result in results:
        for number, fault in enumerate(result.faults, 1):
            yield result.rule + f".{number}" * (number > 1), fault.file


def as_json(results: Sequence[Tested]) -> str:
    return json.dumps([*map(_json, results)], indent=2) + "\n"


def _json(result: Tested) -> dict[str, object]:
    """The keys that describe a fault are also those of the rule itself, for its first fault."""
    faults = [*map(_fault_json, result.faults)]
    first = faults[0] if faults else {"reason": result.reason or None}
    return {
        "rule": result.rule,
        "verdict": result.verdict,
        "place": result.place,
        "inputs": result.inputs,
        "fired": result.fired,
        "checked": result.checked,
        "trivial": result.trivial,
        "undecided": result.undecided,
        **{key: first.get(key) for key in ("reason", "failure", "counterexample", "input")},
        "faults": faults,
    }


def _fault_json(fault: Fault) -> dict[str, object]:
    shown = fault.shown
    failure = None if isinstance(shown, Miscompile) else shown
    found = shown.counterexample if isinstance(shown, Miscompile) else None
    return {
        "verdict": "failed" if failure else "refuted",
        "reason": failure and failure.summary,
        "failure": failure and failure.code,
        "counterexample": found and counterexample_data(found),
        "input": fault.file,
        "llc_flag": fault.option or None,
    }
