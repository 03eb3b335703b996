"""Describes a run, as text for people and as data."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias

from gicomb.host.assembly import difference
from gicomb.host.errors import RuleFailure
from gicomb.host.final_code import Code
from gicomb.host.outcome import Outcome, Rewrite
from gicomb.source.render import printable
from gicomb.source.wording import Style, counted, paint

Assembly: TypeAlias = Mapping[str, tuple[Code, Code]]
"""The code of some functions, without the rules and with them."""

_STYLES: dict[str, Style] = {"-": "red", "+": "green", "@": "cyan"}
_MAX_IDLE_RULES = 10
"""Rules that never fired are listed up to this number, and only counted beyond it."""


def report(
    outcome: Outcome,
    rule_names: Sequence[str],
    colour: bool = False,
    assembly: Assembly | None = None,
) -> str:
    """Gives a diff of each function in which a rule fired, then how often each rule did.

    The diffs are of MIR, unless there is `assembly`.
    """
    changed = [function for function in outcome.functions if function.firings]
    lines = [line for function in changed for line in [*_diff(function, assembly, colour), ""]]
    counts = outcome.counts
    idle = [name for name in rule_names if name not in counts]
    rows = sorted(counts.items(), key=lambda row: (-row[1], row[0]))
    if len(idle) <= _MAX_IDLE_RULES:
        rows += [(name, 0) for name in idle]
    lines += [f"{count:7}  {printable(name)}" for name, count in rows]
    if len(idle) > _MAX_IDLE_RULES:
        lines.append(f"{0:7}  ({len(idle):,} {'other ' if counts else ''}rules)")
    functions = counted(len(outcome.functions), "function")
    summary = f"{counted(counts.total(), 'firing')}; {len(changed):,} of {functions} changed"
    if assembly:
        summary += (
            f", {sum(old.lines != new.lines for old, new in assembly.values()):,} in the assembly"
        )
    if outcome.failures:
        summary += f"; {len(outcome.failures):,} failed"
    return "\n".join([*lines, summary]) + "\n"


def _diff(function: Rewrite, assembly: Assembly | None, colour: bool) -> Iterator[str]:
    name, rules = printable(function.name), printable(", ".join(dict.fromkeys(function.firings)))
    if assembly is None:
        hunks = difference(
            *(text.rstrip().split("\n") for text in (function.before, function.after))
        )
    else:
        old, new = assembly[function.name]
        hunks = difference(old.lines, new.lines)
        if old.falls_back or new.falls_back:
            when = f"after {rules}" if new.falls_back else "without the rules"
            when = "with or without the rules" if old.falls_back and new.falls_back else when
            yield paint(f"{name}: GlobalISel falls back to SelectionDAG {when}", "error", colour)
            if not hunks:
                return
    if not hunks:
        yield f"{name}: the {'MIR' if assembly is None else 'assembly'} is the same after {rules}"
        return
    yield paint(f"--- {name} (before)", "bold", colour)
    yield paint(f"+++ {name} (after)", "bold", colour)
    for line in map(printable, hunks):
        yield paint(line, _STYLES.get(line[:1]), colour)


def as_data(
    outcome: Outcome,
    rule_names: Sequence[str],
    assembly: Assembly | None = None,
    verdicts: Mapping[str, Mapping[str, object]] = {},
) -> dict[str, object]:
    """Gives what `report` does, for JSON. `verdicts` has more keys for some functions."""
    functions = []
    for each in outcome.functions:
        if each.firings or each.name in verdicts:
            entry: dict[str, object] = {"function": each.name, "firings": each.firings}
            entry |= {"before": each.before, "after": each.after}
            codes = (assembly or {}).get(each.name, ())
            for side, code in zip(("before", "after"), codes, strict=False):
                entry[f"assembly_{side}"] = _text(code.lines)
                entry[f"falls_back_{side}"] = code.falls_back
            functions.append({**entry, **verdicts.get(each.name, {})})
    counts = outcome.counts
    return {
        "functions": functions,
        "rules": [{"rule": name, "fired": counts[name]} for name in rule_names],
        "failures": [*map(failure_data, outcome.failures)],
    }


def failure_data(failure: RuleFailure) -> dict[str, object]:
    return {
        "function": failure.function_name,
        "code": failure.code,
        "message": failure.summary,
        "rules": failure.rules,
        "notes": failure.notes,
        "llc": failure.detail,
    }


def _text(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)
