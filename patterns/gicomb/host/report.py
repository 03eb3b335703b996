"""Describes a run as text for people."""

from collections.abc import Iterator, Sequence
from difflib import unified_diff

from gicomb.host.running import Outcome, Rewrite
from gicomb.source.render import printable
from gicomb.source.wording import Style, counted, paint

_STYLES: dict[str, Style] = {"-": "red", "+": "green", "@": "cyan"}
_MAX_IDLE_RULES = 10
"""Rules that never fired are listed up to this number, and only counted beyond it."""


def report(outcome: Outcome, rule_names: Sequence[str], colour: bool = False) -> str:
    """Gives a diff of each function that changed, then how often each rule fired."""
    changed = [function for function in outcome.functions if function.changed]
    lines = [line for function in changed for line in [*_diff(function, colour), ""]]
    counts = outcome.counts
    idle = [name for name in rule_names if name not in counts]
    rows = sorted(counts.items(), key=lambda row: (-row[1], row[0]))
    if len(idle) <= _MAX_IDLE_RULES:
        rows += [(name, 0) for name in idle]
    lines += [f"{count:7}  {printable(name)}" for name, count in rows]
    if len(idle) > _MAX_IDLE_RULES:
        lines.append(f"{0:7}  ({len(idle):,} {'other ' if counts else ''}rules)")
    functions = counted(len(outcome.functions), "function")
    lines.append(f"{counted(counts.total(), 'firing')}; {len(changed):,} of {functions} changed")
    return "\n".join(lines) + "\n"


def _diff(function: Rewrite, colour: bool) -> Iterator[str]:
    fired = "after" if function.firings else "after; no rule fired, but dead code was removed"
    lines = unified_diff(
        function.before.rstrip().split("\n"),
        function.after.rstrip().split("\n"),
        f"{function.name} (before)",
        f"{function.name} ({fired})",
        lineterm="",
    )
    for number, line in enumerate(map(printable, lines)):
        yield paint(line, "bold" if number < 2 else _STYLES.get(line[:1]), colour)
