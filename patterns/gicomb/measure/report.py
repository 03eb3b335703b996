"""A measurement as text for people, as JSON, and as a page."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from textwrap import wrap

from gicomb.codegen.environment import environment
from gicomb.measure.measurement import Build, Change, Measurement, RuleEffect, SetApart, Trouble
from gicomb.source.render import printable
from gicomb.source.wording import counted, paint

_MOST_NAMED = 5
"""The text names this many functions of each list."""
_TROUBLES: dict[Trouble, str] = {
    "fallback": "GlobalISel falls back to SelectionDAG",
    "endless": "the rules never stop",
    "timeout": "llc does not finish in time",
    "crash": "llc crashes",
}
_BUILDS: dict[Build, str] = {
    "before": "without the rules",
    "after": "with the rules",
    "selection_dag": "with SelectionDAG",
}


def as_text(measured: Measurement, colour: bool = False) -> str:
    parts = [_totals(measured), _rules(measured, colour), _losses(measured)]
    parts += [_apart(measured, colour), _skipped(measured)]
    return "\n".join(text for part in parts if (text := "".join(f"{line}\n" for line in part)))


def _totals(measured: Measurement) -> Iterator[str]:
    yield f"code bytes of {scope(measured)}"
    yield f"  {measured.before:12,}  before"
    for size, title in (measured.after, "after"), (measured.selection_dag, "SelectionDAG"):
        yield f"  {size:12,}  {title:14}{relative(size, measured.before)}"
    yield f"time in the combiner: {combiner_time(measured)}"


def _rules(measured: Measurement, colour: bool) -> Iterator[str]:
    if measured.fired:
        fired = "fired" if measured.counts_firings else "fired in"
        yield paint(f"{'bytes':>9}{fired:>10}{'smaller':>9}{'larger':>8}  rule", "bold", colour)
    for each in measured.fired:
        saved = f"{signed(each.bytes):>9}"
        saved = paint(saved, "green" if each.bytes < 0 else "red", colour and each.bytes != 0)
        needed = f" (needed by {counted(each.needed_by, 'function')})" * (each.needed_by > 0)
        counts = f"{each.fired:10,}{each.smaller:9,}{each.larger:8,}"
        yield f"{saved}{counts}  {printable(each.rule)}{needed}"
    for title, rules in unmeasured(measured).items():
        listed = f"{title}: {printable(', '.join(rules))}"
        yield from wrap(listed, 100, subsequent_indent="  ", break_long_words=False)


def unmeasured(measured: Measurement) -> dict[str, Sequence[str]]:
    """Gives the rules that have no figures, under titles that say why."""
    groups = {
        "fired only in functions that are set apart": measured.fired_only_apart,
        "never fired": measured.never_fired,
    }
    return {f"{counted(len(rules), 'rule')} {why}": rules for why, rules in groups.items() if rules}


def _losses(measured: Measurement) -> Iterator[str]:
    if measured.losses:
        yield "largest losses to SelectionDAG"
    for each in measured.losses[:_MOST_NAMED]:
        yield printable(f"{signed(each.bytes):>9}  {each.function} in {each.input}")


def _apart(measured: Measurement, colour: bool) -> Iterator[str]:
    for cause, functions in causes(measured).items():
        title = f"{counted(len(functions), 'function')} set apart: {printable(cause)}"
        yield paint(title, "error", colour and functions[0].build == "after")
        for each in functions[:_MOST_NAMED]:
            said = _first_line(each.detail)
            yield printable(f"  {each.function} in {each.input}" + f": {said}" * bool(said))
        if len(functions) > _MOST_NAMED:
            yield f"  and {len(functions) - _MOST_NAMED:,} more"


def _skipped(measured: Measurement) -> Iterator[str]:
    if measured.skipped:
        yield f"{counted(len(measured.skipped), 'input')} skipped"
    for each in measured.skipped:
        yield printable(f"  {each.message}: {_first_line(each.detail)}".removesuffix(": "))


def _first_line(detail: str) -> str:
    """Gives the line of a tool's message that says most: its first error."""
    lines = detail.strip().splitlines()
    return next((line for line in lines if "error" in line.lower()), lines[0] if lines else "")


def causes(measured: Measurement) -> dict[str, list[SetApart]]:
    """Groups the functions that were set apart by why. What the rules caused comes last."""
    groups: dict[str, list[SetApart]] = defaultdict(list)
    for each in sorted(measured.apart, key=lambda each: each.build == "after"):
        rules = ", ".join(f"'{rule}'" for rule in each.rules)
        why = f"because of {rules}" if rules else _BUILDS[each.build]
        groups[f"{_TROUBLES[each.trouble]} {why}"].append(each)
    return groups


def scope(measured: Measurement) -> str:
    return f"{counted(measured.functions, 'function')} in {counted(measured.inputs, 'input')}"


def signed(number: int) -> str:
    return f"{number:+,}" if number else "0"


def relative(size: int, base: int) -> str:
    return signed(size - base) + (f" ({(size - base) / base:+.2%})" if size != base > 0 else "")


def combiner_time(measured: Measurement) -> str:
    seconds, whole = measured.combiner_seconds, measured.compile_seconds
    return f"{seconds * 1000:,.1f} ms" + (
        f", {seconds / whole:.1%} of llc's passes" if whole else ""
    )


def as_json(measured: Measurement) -> str:
    data = measured._asdict()
    data["rules"] = [*map(_rule_data, measured.rules)]
    data["losses"] = _changes_data(measured.losses)
    data["apart"] = [each._asdict() for each in measured.apart]
    data["skipped"] = [each._asdict() for each in measured.skipped]
    return json.dumps(data, indent=2) + "\n"


def _rule_data(effect: RuleEffect) -> dict[str, object]:
    counts = {"smaller": effect.smaller, "larger": effect.larger}
    return effect._asdict() | counts | {"changes": _changes_data(effect.changes)}


def _changes_data(changes: Sequence[Change]) -> list[dict[str, object]]:
    return [{k: v for k, v in each._asdict().items() if k != "diff"} for each in changes]


def as_page(measured: Measurement, title: str) -> str:
    """Gives one file of HTML, with no script and nothing to fetch."""
    helpers = (causes, combiner_time, counted, printable, relative, scope, signed, unmeasured)
    sizes = [effect.bytes for effect in measured.fired]
    template = environment().get_template("measure_page.html.j2")
    return template.render(
        {helper.__name__: helper for helper in helpers},
        measured=measured,
        title=title,
        most_saved=-min([0, *sizes]),
        most_added=max([0, *sizes]),
    )
