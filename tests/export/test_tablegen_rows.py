"""The export steers round each row of docs/differences.md: llc runs it beside gicomb's matcher."""

import tomllib
from collections import defaultdict
from pathlib import Path

import pytest

from gicomb.diff.rule_sets import rule_set
from gicomb.export.portability.rows import Row
from gicomb.rules.load import open_in_project
from tests.export.exported import export_set, is_same, stock_matcher
from tests.support.matchers import rule_file
from tests.support.mir import AARCH64, function, portable_function

ROWS = tomllib.loads(Path(__file__).with_name("tablegen_rows.toml").read_text("utf-8"))["row"]
HELPERS = '#include "llvm/IR/IntrinsicsAArch64.h"\n#include "llvm/IR/IntrinsicsAMDGPU.h"\n'


def test_every_row_of_the_table_has_cases():
    """How the pass reads `-disable-rule` is nothing that a def can change."""
    assert {Row(row["starts"]) for row in ROWS} == {*Row} - {Row.RULE_NAMES}


def as_function(row, text, name):
    if "body: |" in text:
        return f"---\nname: {name}\ntracksRegLiveness: true\n{text}\n...\n"
    return (portable_function if "llc" in row else function)(text, name)


@pytest.fixture(scope="module")
def results(lab, llvm):
    """For each row, what three matchers do: gicomb's, and llvm-tblgen's after and before export."""
    path = lab.file("rows.td", rule_file("\n".join(row["rules"] for row in ROWS)))
    rules = rule_set(open_in_project(path, llvm=llvm.prefix), None)
    exported = export_set(rules, llvm.major, path.with_name("exported.td"))
    assert not exported.written.diagnostics
    matcher, origins = stock_matcher(llvm, exported)
    sides = [rules.matcher(), matcher]
    built = [*(lab.build(each, HELPERS) for each in sides), lab.table(path, HELPERS)]
    found, by_target = defaultdict(list), defaultdict(list)
    for row in ROWS:
        by_target[(*row.get("llc", AARCH64),)] += [(row, text) for text in row["inputs"]]
    for flags, inputs in by_target.items():
        mir = "".join(as_function(*each, f"f{n}") for n, each in enumerate(inputs))
        program = built[0].read(mir, flags)
        unseen = {n for n, (row, _) in enumerate(inputs) if row.get("unseen")}
        columns = []
        for each, skip in zip(built, ((), (), unseen), strict=True):
            outcome, failures = each.survey(program, skip=skip, stop_after=2)
            columns.append([failures.get(n, f) for n, f in enumerate(outcome.functions)])
        for (row, _), *three in zip(inputs, *columns, strict=True):
            found[row["starts"]].append(three)
    return found, origins


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["starts"])
def test_the_export_runs_as_gicomb_does(row, results):
    found, origins = results
    cases = found[row["starts"]]
    assert [next(iter(ours.firings), "") for ours, _, _ in cases] == row["fires"]
    for number, (ours, exported, _) in enumerate(cases):
        if number in row.get("declines", ()):
            assert not exported.firings
            continue
        assert is_same(ours, exported), f"{ours.after}\n{getattr(exported, 'after', exported)}"
        assert tuple(origins[name] for name in exported.firings) == ours.firings
    if not row.get("unseen"):
        assert not all(is_same(ours, original) for ours, _, original in cases)
