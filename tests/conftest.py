"""Fixtures for what tests need from outside the checkout.

What is missing skips the test with a reason. In CI it fails the test instead, so that a broken
machine cannot pass by running nothing.
"""

import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from gicomb.host.toolchain import RELEASES, Llvm
from tests.support.installs import (
    NEWEST,
    REQUIRED_IN_CI,
    Missing,
    find_compiler,
    find_corpus,
    find_llvm,
    find_source,
)
from tests.support.matchers import Lab

settings.register_profile(
    "gicomb", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("gicomb")

# By default the collector would go over every module and test again and again.
gc.set_threshold(50_000, 10, 10)


def pytest_addoption(parser):
    help = "run only the tests that need neither an install of LLVM nor its test files"
    parser.addoption("--without-llvm", action="store_true", help=help)


def pytest_configure(config):
    meaning = "most of its time is spent in Z3, so CI runs it once for each version of Z3"
    config.addinivalue_line("markers", f"solver_bound: {meaning}")


def pytest_collection_modifyitems(config, items):
    """A test needs LLVM if any of its fixtures, however indirectly, uses `uses_llvm`."""
    if config.getoption("without_llvm"):
        needy = {item for item in items if "uses_llvm" in item.fixturenames}
        config.hook.pytest_deselected(items=list(needy))
        items[:] = [item for item in items if item not in needy]


@pytest.fixture(scope="session")
def uses_llvm(pytestconfig):
    """Skips a test that `--without-llvm` has left in because it asks for LLVM only as it runs."""
    if pytestconfig.getoption("without_llvm"):
        pytest.skip("--without-llvm was given")


def _stop(reason, required=True):
    if required and os.environ.get("CI", "").lower() == "true":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def _need(find, *arguments, required=True):
    try:
        return find(*arguments)
    except Missing as error:
        return _stop(str(error), required)


@pytest.fixture(scope="session")
def missing():
    """`missing(reason)` ends a test that lacks something which CI must have."""
    return _stop


class _Install(Llvm):
    """Skips a test that asks for an llvm-tblgen which is not there, as in the wheels of LLVM 23."""

    @property
    def tblgen(self):
        if not (program := super().tblgen).exists():
            _stop(f"this LLVM {self.major} has no llvm-tblgen", self.major in REQUIRED_IN_CI)
        return program


@pytest.fixture(scope="session")
def llvm_release(uses_llvm):
    """`llvm_release(19)` gives that release, as a `gicomb.host.toolchain.Llvm`."""
    return lambda major: _Install(*_need(find_llvm, major, required=major in REQUIRED_IN_CI))


@pytest.fixture(scope="session")
def llvm(llvm_release):
    """LLVM 22: `.prefix`, `.include_dir`, `.llc`, `.tblgen`, `.tool(name)` and `.major`."""
    return llvm_release(NEWEST)


@pytest.fixture(scope="session", params=RELEASES, ids="llvm{}".format)
def each_llvm(request, llvm_release):
    """Runs a test once for each supported release."""
    return llvm_release(request.param)


@pytest.fixture(scope="session")
def corpus(uses_llvm):
    """The folder of LLVM's own test files."""
    return _need(find_corpus)


@pytest.fixture(scope="session")
def llvm_source():
    """The `llvm` folder of LLVM 21's source, which no package has, and so neither has CI."""
    return _need(find_source, required=False)


@pytest.fixture(scope="session")
def lab(llvm, tmp_path_factory):
    """Builds rules and runs them in LLVM 22's llc: see `tests.support.matchers`."""
    return Lab(llvm, tmp_path_factory.mktemp("lab"))


@pytest.fixture(scope="session")
def each_lab(each_llvm, tmp_path_factory):
    """A `lab` for each supported release in turn."""
    return Lab(each_llvm, tmp_path_factory.mktemp("lab"))


@pytest.fixture(scope="session")
def clang(llvm):
    """clang++, as a `gicomb.host.Compiler`."""
    return _need(find_compiler, llvm, llvm.tool("clang++"), "clang++")


@pytest.fixture(scope="session")
def gcc(llvm):
    """g++, as a `gicomb.host.Compiler`."""
    return _need(find_compiler, llvm, "g++")
