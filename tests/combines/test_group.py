"""`gicomb_combines` accounts for all of `all_combines`, and docs/combines.md says how.

The records come from llvm-tblgen, whose other generators must be able to read the file.
"""

import json
import re
import subprocess
from pathlib import Path

import pytest

import gicomb
from tests.bench import port
from tests.support.matchers import GICOMB_COMBINES

PAGE = (Path(__file__).parents[2] / "docs/combines.md").read_text()
MOST_IN_CXX = 57


def section(title):
    return PAGE.split(f"\n## {title}\n")[1].split("\n## ")[0]


def names_in(text):
    return re.findall(r"`(\w+)`", text)


def rows_of(title):
    """The names in the two cells of each row of a section's tables."""
    cells = re.findall(r"^\| (`.*?) \| (.*) \|$", section(title), re.M)
    return [(names_in(left), names_in(right)) for left, right in cells]


def has_cxx(value):
    """Whether there is code in a dag or in a list of them."""
    if isinstance(value, dict):
        return any(has_cxx(argument) for argument, _ in value.get("args", ()))
    return any(map(has_cxx, value)) if isinstance(value, list) else isinstance(value, str)


@pytest.fixture(scope="module")
def include_dir():
    return Path(gicomb.include_dir())


@pytest.fixture(scope="module")
def helpers_and_rules(include_dir):
    files = (include_dir / "gicomb/Combines").glob("*.td")
    return [n for f in files for n in re.findall(r"^(?:def|class) (\w+)", f.read_text(), re.M)]


@pytest.fixture(scope="module")
def records(lab, include_dir):
    dump = [lab.llvm.tblgen, "-dump-json", "-I", lab.llvm.include_dir, "-I", include_dir]
    return json.loads(subprocess.check_output([*dump, lab.file("root.td", GICOMB_COMBINES)]))


def rules_of(records, name):
    if not records[name]["Rules"]:
        return [name]
    return [rule for each in records[name]["Rules"] for rule in rules_of(records, each["def"])]


@pytest.fixture(scope="module")
def groups(records):
    """The rules of all_combines, those of them that are kept, and the new ones."""
    theirs, group = rules_of(records, "all_combines"), rules_of(records, "gicomb_combines")
    assert len(group) == len(set(group))
    return theirs, [r for r in group if r in theirs], [r for r in group if r not in theirs]


def test_each_rule_of_llvm_is_kept_in_its_order_or_has_a_row(groups):
    theirs, kept, _ = groups
    replaced = [name for left, _ in rows_of("Which rule stands for which") for name in left]
    assert sorted(kept + replaced) == sorted(theirs)
    assert kept == [rule for rule in theirs if rule in kept]


def test_each_new_rule_is_listed_and_has_a_row(groups, helpers_and_rules):
    *_, new = groups
    assert set(new) == {n for _, right in rows_of("Which rule stands for which") for n in right}
    # What is no rule has a prefix, which keeps it from clashing with a back end's names.
    assert set(new) == {name for name in helpers_and_rules if not name.startswith(("GC", "gc_"))}


def test_only_replaced_rules_are_said_to_differ(groups):
    theirs, kept, _ = groups
    differing = {name for left, _ in rows_of("Where the rules differ on purpose") for name in left}
    assert differing and differing <= set(theirs) - set(kept)


def test_the_page_lists_the_rules_that_stay_in_cxx(records, groups):
    _, kept, _ = groups
    in_cxx = [rule for rule in kept if has_cxx(records[rule]["Action1"])]
    text = section("Rules that stay LLVM's")
    assert in_cxx == names_in(text)
    assert len(in_cxx) <= MOST_IN_CXX
    assert f"its {len(kept) - len(in_cxx)} rules whose apply is patterns" in text


def test_nothing_new_has_cxx(records, helpers_and_rules):
    assert has_cxx(records["copy_prop"]["Action0"])
    defs = [records[name] for name in helpers_and_rules if name in records]
    fields = "Action0", "Action1", "Alternatives"
    assert [each["!name"] for each in defs if any(has_cxx(each.get(f)) for f in fields)] == []


def test_llc_gives_the_same_code_but_where_the_page_says(llvm, corpus, tmp_path, capsys):
    status = port.main(["--keep", str(tmp_path), "--suite=corpus", "-j1"])
    report = capsys.readouterr().out
    assert status == 0 and "(goal 95%: met)" in report, report
    differing = {name for left, _ in rows_of("Where the rules differ on purpose") for name in left}
    causes = re.findall(r"^ +\d+  \S+ +(?:old|new) (\w+)", report, re.M)
    assert causes and set(causes) <= differing, report
