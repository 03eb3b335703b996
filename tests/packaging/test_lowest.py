"""The pins with which `make test-lowest` installs gicomb."""

import pytest

from tests.packaging.lowest import lowest

PYPROJECT = """\
build-system.requires = ["builder>=6"]
[project]
name = "tool"
dependencies = ["a.b<2,>=1.5", "c[x] ~= 3.1; python_version >= '3.12'"]
optional-dependencies = { one = ["d==4"], all = ["tool[one]"], dev = ["linter"] }
"""


def test_all_that_a_user_installs_is_pinned():
    assert lowest(PYPROJECT) == ["a.b==1.5", "builder==6", "c==3.1", "d==4"]


def test_a_dependency_must_have_a_floor():
    with pytest.raises(ValueError, match="'d<4' states no lowest version"):
        lowest(PYPROJECT.replace("d==4", "d<4"))
