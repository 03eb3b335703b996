"""Finds match data that no C++ of its rule uses."""

import re
from collections.abc import Iterator

from gicomb.lint.definition import Lint
from gicomb.lint.findings import finding, is_only_use, names_in_code
from gicomb.lint.other_builds import names_in_other_builds
from gicomb.matcher.candidate import Candidate
from gicomb.rules.check_names import operands_of
from gicomb.rules.rule import Rule
from gicomb.source.catalogue import Entry
from gicomb.source.diagnostics import Diagnostic, Edit, Fix
from gicomb.source.files import Span

_ENTRY = Entry(
    "unused-match-data",
    "GC405",
    "warning",
    summary="match data that no C++ uses",
    details="""\
It is made for each attempt and never read. `--fix` removes it.
""",
    bad="""\
def data : GIDefMatchData<"unsigned">;
def r : GICombineRule<
  (defs root:$d, data:$info),
  (match (G_UMIN $d, $x, $x)),
  (apply [{ fold(${d}); }])>;
""",
    good="""\
def data : GIDefMatchData<"unsigned">;
def r : GICombineRule<
  (defs root:$d),
  (match (G_UMIN $d, $x, $x)),
  (apply [{ fold(${d}); }])>;
""",
)


def _unused_match_data(rule: Rule, _: list[Candidate]) -> Iterator[Diagnostic]:
    used = _used_names(rule) if rule.match_data else ()
    for name, _type, span in rule.match_data:
        if name not in used and is_only_use(rule.record, name, span):
            removal = _with_comma(span, rule.record.extent)
            fix = removal and Fix(f"remove ${name}", (Edit(removal, ""),), safe=True)
            written = span.text.endswith(f"${name}")
            place = span._replace(start=span.end - len(name) - 1) if written else span
            message = f"no C++ in '{rule.name}' uses the match data ${name}"
            yield finding(
                "unused-match-data", message, rule.record, place, help="remove it", fix=fix
            )


def _used_names(rule: Rule) -> set[str]:
    """Gives the names that the rule's C++ uses, or passes to a PatFrag, or may use in any build."""
    patterns = rule.match + rule.apply
    arguments = (operand.name for operand in operands_of(patterns) if operand.name)
    return {*names_in_code(patterns), *arguments, *names_in_other_builds(rule.record, patterns)}


def _with_comma(item: Span, within: Span) -> Span | None:
    """Extends a list's element over a comma next to it, if only space is between them."""
    text = item.file.text
    before = text[within.start : item.start].rstrip()
    if before.endswith(",") and "//" not in before.rpartition("\n")[2]:
        return item._replace(start=within.start + len(before) - 1)
    after = re.compile(r"\s*,\s*").match(text, item.end)
    return item._replace(end=after.end()) if after else None


LINT = Lint([_ENTRY], on_rule=_unused_match_data)
