"""Finds a `GILet` whose name nothing uses."""

from collections import Counter
from collections.abc import Iterator

from gicomb.lint.definition import Lint
from gicomb.lint.findings import finding, is_only_use, names_in_code
from gicomb.lint.other_builds import names_in_other_builds
from gicomb.matcher.candidate import Candidate
from gicomb.rules.patterns import LetPattern, PatFrag, Pattern, patterns_within
from gicomb.rules.rule import Rule
from gicomb.source.catalogue import Entry
from gicomb.source.diagnostics import Diagnostic
from gicomb.tablegen.values import Dag, Record
from gicomb.target.fields import field

_FIELDS = ("Match", "Apply", "Action0", "Action1", "Alternatives")

_RULE = """\
def r : GICombineRule<
  (defs root:$d),
  (match (G_MUL $d, $x, GISplat:$c), (GIIsPowerOf2 $c), (GILet $n, (GILog2 $c))),
  (apply (G_SHL $d, $x, {}))>;
"""
_ENTRY = Entry(
    "unused-let",
    "GC407",
    "warning",
    summary="a `GILet` whose name nothing uses",
    details="""\
It tests nothing and computes nothing. A `GILet` in a class is never reported, as it may
serve other rules.
""",
    bad=_RULE.format("$c"),
    good=_RULE.format("$n"),
)


def _unused(record: Record, match: list[Pattern], apply: list[Pattern]) -> Iterator[Diagnostic]:
    lets = [each for each in patterns_within(match) if isinstance(each, LetPattern)]
    if not lets:
        return
    written = _names_written(record)
    written.update([*names_in_code(match + apply), *names_in_other_builds(record, match + apply)])
    for let in lets:
        name, span = let.name
        if written[name] == 1 and is_only_use(record, name, let.span):
            message = f"nothing in '{record.name}' uses ${name}"
            yield finding("unused-let", message, record, span, help="use it, or remove it")


def _names_written(record: Record) -> Counter[str]:
    """Counts the `$names` in a record's dags. Its patterns have the expressions in their place."""
    names, seen = Counter[str](), set[int]()
    waiting = [record.get(name) for name in _FIELDS if record.has(name)]
    for value in waiting:
        if isinstance(value, list):
            waiting += value
        elif isinstance(value, Dag) and id(value) not in seen:
            seen.add(id(value))
            names.update(arg.name for arg in value.args if arg.name)
            waiting += [value.operator, *(arg.value for arg in value.args)]
        elif isinstance(value, Record) and value.is_a("GITypeOf"):
            names[field(value, "OpName", str).removeprefix("$")] += 1
    return names


def _in_rule(rule: Rule, _: list[Candidate]) -> Iterator[Diagnostic]:
    return _unused(rule.record, rule.match, rule.apply)


def _in_fragment(fragment: PatFrag) -> Iterator[Diagnostic]:
    return _unused(fragment.record, [each for own in fragment.alternatives for each in own], [])


LINT = Lint([_ENTRY], on_rule=_in_rule, on_fragment=_in_fragment)
