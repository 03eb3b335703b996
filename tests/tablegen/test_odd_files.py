"""Legal files that could mislead a search of the text.

Each part of a file in `odd/` is one input. A line `// file NAME` starts a file that it includes.
"""

import json
import re
from pathlib import Path

import pytest

from gicomb.tablegen.evaluate.dump import record_json
from gicomb.tablegen.records import dump_json
from tests.tablegen.agreement import ANONYMOUS, differences
from tests.tablegen.loading import Loaded, reference_dump


def files_of(part):
    main, *others = re.split(r"(?m)^// file (\S+)\n", part)
    return {"main.td": main, **dict(zip(others[::2], others[1::2], strict=True))}


odd = pytest.mark.parametrize(
    "files",
    [
        pytest.param(files_of(part), id=f"{path.stem}{number}")
        for path in sorted(Path(__file__).parent.glob("odd/*.td"))
        for number, part in enumerate(path.read_text().split("// ---\n"))
    ],
)


def in_full(files):
    return json.loads(dump_json(Loaded(files["main.td"], files).records))


@odd
def test_records_are_those_of_llvm(files, llvm, tmp_path):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    theirs = reference_dump(llvm, tmp_path / "main.td", [tmp_path])
    assert isinstance(theirs, dict), theirs
    assert list(differences(in_full(files), theirs)) == []


@odd
@pytest.mark.parametrize("watched", [True, False])
def test_each_record_is_the_same_when_it_is_sought_alone(files, watched):
    if not watched:
        files = {**files, "main.td": 'include "inner.td"', "inner.td": files["main.td"]}
    full = in_full(files)
    for name in (name for name in full if name[0] != "!" and not ANONYMOUS.match(name)):
        alone = Loaded(files["main.td"], files)
        assert (record_json(alone[name]), alone.errors) == (full[name], [])
