"""The examples in the manual compile and are right, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

import gicomb
from gicomb.rules.builtins import BUILTINS, CONSTANT_OPERATORS
from tests.support.matchers import rule_file

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
HEADER = 'include "gicomb/Prelude.td"\ninclude "gicomb/Extensions.td"\n'


def examples(page):
    """All the rules of a page as one file, with one combiner."""
    blocks = re.findall(r"^```tablegen\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)
    return rule_file(HEADER + re.sub(r"def \w+ : GICombiner<.*", "", "".join(blocks)))


@pytest.mark.parametrize("page", ["docs/rules.md", "docs/extensions.md"])
def test_examples_build(page, lab):
    assert lab.gicomb(examples(page)).plugin.warnings == ""


def test_the_listing_of_a_matcher_is_real(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = re.search(r"```tablegen\n(.*?)```", (ROOT / "docs/rules.md").read_text(), re.S)
    Path("rules.td").write_text(HEADER + first[1])
    listing = re.search(r"```cpp\n(.*?)```", (ROOT / "docs/matcher.md").read_text(), re.S)
    assert listing[1] in gicomb.compile("rules.td").matchers[0].text


def test_the_stages_of_the_rule_in_the_architecture_are_real(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.S)
    source, rule, tree, cxx = blocks[:4]
    Path("rules.td").write_text(HEADER + source)
    assert rule in gicomb.dump("rules.td", "rules") and tree in gicomb.dump("rules.td", "tree")
    assert cxx in gicomb.compile("rules.td").matchers[0].text
    assert [d.code for d in gicomb.check("rules.td").diagnostics] == ["uncovered-commute"]


def test_every_builtin_is_described():
    text = (ROOT / "docs/rules.md").read_text() + (ROOT / "docs/extensions.md").read_text()
    assert [
        name for name in (*BUILTINS, *CONSTANT_OPERATORS) if not re.search(rf"`\(?{name}\b", text)
    ] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.S)
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []
