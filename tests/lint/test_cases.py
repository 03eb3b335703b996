"""Each file in cases/lints has exactly the findings that its `// <- code` comments mark.

A mark may go on with `: words`, which must be in the message, its notes or its help. A mark
`// <- (code)` is for a finding that is reported only if its code is selected. Most of the
files use extensions, so `not-upstream` is left to its own tests.
"""

import re
from pathlib import Path

import pytest

import gicomb
from gicomb.source.render import render

CASES = sorted((Path(__file__).parent.parent / "cases" / "lints").glob("*.td"))


@pytest.mark.parametrize("select", [None, ["GC"]], ids=["default", "all"])
@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_case(path, select, request):
    text = path.read_text()
    llvm = request.getfixturevalue("llvm").prefix if 'include "llvm/' in text else None
    marks = [
        (number, code, words.strip())
        for number, line in enumerate(text.splitlines(), 1)
        for optional, code, words in re.findall(r"<- (\(?)([a-z-]+)\)?(?::((?:(?!<- ).)*))?", line)
        if select or not optional
    ]
    found = gicomb.check(path, llvm=llvm, select=select, ignore=["not-upstream"]).diagnostics
    shown = "".join(map(render, found))
    assert sorted((d.span.line, d.code) for d in found) == sorted(m[:2] for m in marks), shown
    for line, code, words in marks:
        there = [d for d in found if (d.span.line, d.code) == (line, code)]
        said = [
            text for d in there for text in (d.message, d.help or "", *(n.message for n in d.notes))
        ]
        assert any(words in text for text in said), shown


def test_a_rule_that_fires_behind_a_hint_is_not_shadowed_in_the_listed_order():
    (path,) = (path for path in CASES if path.stem == "shadow-hint")
    assert gicomb.check(path, order="listed").diagnostics == []
