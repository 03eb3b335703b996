"""Describes a comparison, as text for people and as data."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from textwrap import dedent
from typing import get_args

from gicomb.compare.rule_changes import How, RuleChange
from gicomb.diff.driver import Diff
from gicomb.diff.results import Cause, Kind, Runs, Verdict
from gicomb.host.assembly import difference
from gicomb.mir.builder import ARGUMENT_LIST, INPUT
from gicomb.source.render import printable
from gicomb.source.wording import Style, counted, paint

_STYLES: dict[str, Style] = {"- ": "red", "+ ": "green"}
_MOST_NAMES, _MOST_FUNCTIONS, _MOST_HUNKS, _MOST_LINES = 8, 3, 4, 60
_VERDICTS: dict[Verdict, str] = {
    "same": "the same",
    "order": "the same but for order",
    "constants": "the same but for the sharing of constants",
    "different": "different",
    "both-fail": "failed on both sides",
}


def as_text(diff: Diff, colour: bool = False) -> str:
    counts = Counter(change.how for change in diff.changes)
    summary = ", ".join(f"{counts[how]:,} {how}" for how in get_args(How) if counts[how])
    text = "".join(_entry(change.how, *_change(change), colour) for change in diff.changes)
    text += f"rules: {summary or 'no change'}\n"
    if runs := diff.runs:
        text += "".join(f"\n{kind_text(kind, colour)}" for kind in runs.kinds)
        text += "\n" + "".join(f"{printable(line)}\n" for line in _summary(runs))
    return text


def _change(change: RuleChange) -> tuple[str, list[str]]:
    title = " is now ".join(dict.fromkeys(filter(None, (change.old, change.new))))
    lines = [line for hunk in change.hunks[:_MOST_HUNKS] for line in ("or", *hunk)][1:]
    if (more := len(change.hunks) - _MOST_HUNKS) > 0:
        lines.append(f"and {counted(more, 'more candidate')}")
    if change.how == "changed" and not change.hunks:
        lines.append("only the order or the repeats of its alternatives differ")
    for word, rules in ("before", change.before), ("after", change.after):
        lines += [f"now tried {word} {_some(rules, _MOST_NAMES)}"] * bool(rules)
    return title, lines


def cause_text(cause: Cause) -> str:
    """Gives the rules of a cause. Those of the old side come first."""
    sides = ("old", cause.old_rules), ("new", cause.new_rules)
    text = ", ".join(f"{side} {' + '.join(rules)}" for side, rules in sides if rules)
    return (text or "no rule is known") + (f" ({cause.failure})" if cause.failure else "")


def kind_text(kind: Kind, colour: bool = False) -> str:
    example = kind.example
    given = [f"{each.input}: {each.function}" for each in kind.functions if each.input]
    made = len(kind.functions) - len(given)
    places = [_some(given, _MOST_FUNCTIONS)] * bool(given)
    places += [counted(made, "generated function")] * bool(made)
    lines = _labelled("in", places)
    old, new = (dedent(body).rstrip().split("\n") for body in (example.old, example.new))
    if example.is_reduced:
        given_body = example.input.rpartition("body: |\n")[2].removesuffix("...\n")
        lines += _labelled("input", _without(given_body, ARGUMENT_LIST))
        for side, body in ("old", example.old), ("new", example.new):
            lines += _labelled(side, _without(body, ARGUMENT_LIST, INPUT))
    elif kind.cause.failure:
        lines += _labelled("old", old) if kind.cause.way == "old-fails" else _labelled("new", new)
    else:
        lines += _labelled("diff", difference(old, new))
    title = f"{cause_text(kind.cause)}: {counted(len(kind.functions), 'function')}"
    return _entry(kind.cause.way, title, lines, colour)


def _without(body: str, *opcodes: str) -> list[str]:
    """Gives the lines of a body, less those with some opcodes and the label of an only block."""
    lines = [line for line in body.split("\n") if set(opcodes).isdisjoint(line.split())]
    if sum(line.lstrip().startswith("bb.") for line in lines) == 1:
        del lines[0]
    return dedent("\n".join(lines)).split("\n")


def verdicts_text(verdicts: Counter[Verdict]) -> str:
    shown = (each for each in _VERDICTS if verdicts[each] or each == "same")
    return ", ".join(f"{verdicts[each]:,} {_VERDICTS[each]}" for each in shown)


def _summary(runs: Runs) -> Iterator[str]:
    yield from (f"skipped: {reason}" for reason in runs.skipped)
    if runs.unfired:
        names = _some(runs.unfired, _MOST_NAMES)
        yield f"not compared, as they never fired or both sides failed: {names}"
    for name, verdicts in ("given", runs.given), ("generated", runs.generated):
        if verdicts:
            yield f"{counted(verdicts.total(), f'{name} function')}: {verdicts_text(verdicts)}"
    yield f"{counted(len(runs.kinds), 'kind')} of difference"


def _entry(word: str, title: str, details: Iterable[str], colour: bool) -> str:
    lines = (paint(printable(line), _STYLES.get(line[:2]), colour) for line in details)
    head = f"{paint(f'{word:11}', 'bold', colour)} {printable(title)}\n"
    return head + "".join(f"    {line}\n" for line in lines)


def _labelled(label: str, lines: Sequence[str]) -> list[str]:
    lines = [line for line in lines if line.strip()]
    if (more := len(lines) - _MOST_LINES) > 0:
        lines[_MOST_LINES:] = [f"and {counted(more, 'more line')}, which --format json has"]
    return [f"{'' if number else label + ':':7}{line}" for number, line in enumerate(lines)]


def _some(names: Sequence[str], most: int) -> str:
    return ", ".join(names[:most]) + f" and {len(names) - most:,} more" * (len(names) > most)


def as_data(diff: Diff) -> dict[str, object]:
    """Gives all of a comparison, for JSON."""
    data: dict[str, object] = {"differs": diff.differs}
    data["rules"] = [change._asdict() for change in diff.changes]
    if runs := diff.runs:
        data["kinds"] = [*map(_kind_data, runs.kinds)]
        for name, verdicts in ("given", runs.given), ("generated", runs.generated):
            data[name] = {each: verdicts[each] for each in _VERDICTS}
        data |= {"unfired": runs.unfired, "skipped": runs.skipped}
    return data


def _kind_data(kind: Kind) -> dict[str, object]:
    given = [each._asdict() for each in kind.functions if each.input]
    counts = {"count": len(kind.functions), "functions": given}
    return {**kind.cause._asdict(), **counts, "example": kind.example._asdict()}


def input_files(kinds: Iterable[Kind]) -> Iterator[tuple[str, str]]:
    """Gives a name and a MIR file for each kind. The names sort as the kinds are ranked."""
    for rank, (cause, _, example) in enumerate(kinds, 1):
        rules = dict.fromkeys((*cause.old_rules, *cause.new_rules))
        yield "-".join([f"{rank:03}", cause.way, *rules]), example.input
