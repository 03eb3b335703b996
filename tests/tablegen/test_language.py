"""Each file in `language/` asserts its own results. Each part of one in `errors/` marks its faults.

A mark is a comment with `^` under the text at fault, and the code of the error.
"""

import re
from pathlib import Path

import pytest

from gicomb.source.diagnostics import InputError
from tests.tablegen.agreement import differences
from tests.tablegen.loading import dump, reference_dump

HERE = Path(__file__).parent
MARK = re.compile(r"// *(\^+) ([a-z-]+)")

good = pytest.mark.parametrize("path", sorted(HERE.glob("language/*.td")), ids=lambda p: p.stem)
bad = pytest.mark.parametrize(
    "text",
    [
        pytest.param(text, id=f"{path.stem}{number}")
        for path in sorted(HERE.glob("errors/*.td"))
        for number, text in enumerate(path.read_text().split("// ---\n"))
    ],
)


@good
def test_assertions_hold(path):
    assert "assert" in path.read_text()
    records = dump(path)
    assert isinstance(records, dict), str(records)


@good
def test_records_are_those_of_llvm(path, reference):
    theirs = reference_dump(reference(path.read_text()), path)
    assert isinstance(theirs, dict), theirs
    assert list(differences(dump(path), theirs)) == []


@good
@pytest.mark.parametrize(
    "resave",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\xef\xbb\xbf" + data.rstrip(),
        lambda data: data.replace(b"\n  ", b"\n\t") + b"// caf\xe9\n",
    ],
    ids=["crlf", "bom", "tabs-and-latin-1"],
)
def test_the_way_a_file_is_saved_changes_nothing(path, resave, tmp_path):
    (tmp_path / path.name).write_bytes(resave(path.read_bytes()))
    assert dump(tmp_path / path.name) == dump(path)


@bad
def test_errors_are_where_they_are_marked(text, tmp_path):
    expected, line = [], 0
    for number, content in enumerate(text.splitlines(), 1):
        if mark := MARK.fullmatch(content):
            expected.append((mark[2], line, mark.start(1) + 1, len(mark[1])))
        else:
            line = number
    (tmp_path / "main.td").write_text(text)
    error = dump(tmp_path / "main.td")
    assert isinstance(error, InputError)
    found = [
        (code, *span.file.position(span.start), span.end - span.start)
        for code, _, span, *_ in error.diagnostics
    ]
    assert found == expected, str(error)


@bad
def test_llvm_refuses_them_too(text, reference, tmp_path):
    (tmp_path / "main.td").write_text(text)
    assert isinstance(reference_dump(reference(text), tmp_path / "main.td"), str)
