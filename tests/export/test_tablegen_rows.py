"""The export steers round each row of docs/differences.md: llc runs it beside gicomb's matcher."""

import tomllib
from pathlib import Path

import pytest

from gicomb import host
from gicomb.diff.likeness import first_difference
from gicomb.diff.rule_sets import rule_set
from gicomb.mir.layout import DataLayout
from gicomb.mir.reader import read_body
from gicomb.rules.load import open_in_project
from tests.export.exported import export_set, stock_matcher
from tests.support.matchers import rule_file
from tests.support.mir import function

ROWS = tomllib.loads(Path(__file__).with_name("tablegen_rows.toml").read_text("utf-8"))["row"]
NO_RULES_OWN = "`-disable-rule`"
"""This row is about an option of the pass, which no def can change."""
HELPERS = '#include "llvm/IR/IntrinsicsAArch64.h"\n#include "llvm/IR/IntrinsicsAMDGPU.h"\n'


def rows_of_the_table():
    text = (Path(__file__).parents[2] / "docs/differences.md").read_text("utf-8")
    table = text.partition("## What a matcher does")[2].partition("\n## ")[0]
    return [line.removeprefix("| ") for line in table.splitlines() if line.startswith("| ")][1:]


def test_every_row_of_the_table_has_cases():
    starts = [NO_RULES_OWN, *(row["starts"] for row in ROWS)]
    found = [next((s for s in starts if row.startswith(s)), row) for row in rows_of_the_table()]
    assert sorted(found) == sorted(starts)


def as_function(text, name):
    if "body: |" in text:
        return f"---\nname: {name}\ntracksRegLiveness: true\n{text}\n...\n"
    return function(text, name)


@pytest.fixture(scope="module")
def results(lab, llvm):
    """For each row, what three matchers do: gicomb's, and llvm-tblgen's before and after export."""
    path = lab.file("rows.td", rule_file("\n".join(row["rules"] for row in ROWS)))
    rules = rule_set(open_in_project(path, llvm=llvm.prefix), None)
    exported = export_set(rules, llvm.major, path.with_name("exported.td"))
    assert not exported.written.diagnostics
    matcher, origins = stock_matcher(llvm, exported)
    sides = [rules.matcher(), matcher]
    built = [*(lab.build(each, HELPERS) for each in sides), lab.table(path, HELPERS)]
    inputs = [(row, text) for row in ROWS for text in row["inputs"]]
    program = built[0].read("".join(as_function(t, f"f{n}") for n, (_, t) in enumerate(inputs)))
    unseen = {n for n, (row, _) in enumerate(inputs) if row.get("unseen")}
    columns = []
    for each, skip in zip(built, ((), (), unseen), strict=True):
        outcome, failures = each.survey(program, skip=skip, stop_after=2)
        columns.append([failures.get(n, f) for n, f in enumerate(outcome.functions)])
    found = {}
    for (row, _), *three in zip(inputs, *columns, strict=True):
        found.setdefault(row["starts"], []).append(three)
    return found, origins


def is_same(ours, theirs):
    if not isinstance(theirs, host.Rewrite):
        return False
    bodies = (read_body(each.after, DataLayout(), {}) for each in (ours, theirs))
    return first_difference(*bodies, pure=()) is None


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["starts"])
def test_the_export_runs_as_gicomb_does(row, results):
    found, origins = results
    cases = found[row["starts"]]
    assert [next(iter(ours.firings), "") for ours, _, _ in cases] == row["fires"]
    for ours, exported, _ in cases:
        assert is_same(ours, exported), f"{ours.after}\n{getattr(exported, 'after', exported)}"
        assert tuple(origins[name] for name in exported.firings) == ours.firings
    if not row.get("unseen"):
        assert not all(is_same(ours, original) for ours, _, original in cases)
