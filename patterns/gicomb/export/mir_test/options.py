"""The choices for writing a MIR test."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from gicomb.project.context import StrPath


class TestOptions(NamedTuple):
    llvm: StrPath
    """The prefix of the install or build tree whose llc gives the `CHECK` lines."""
    triple: str | None = None
    """The default is the target of the pass, or else AArch64."""
    pass_name: str | None = None
    """The pass that the `RUN` line names. The default is the target's pre-legalizer combiner."""
    llc_flags: Sequence[str] = ()
    """More flags for llc, such as `-mattr`. They go into the `RUN` line too."""
    helpers: Sequence[StrPath] = ()
    """Headers with the C++ that the rules call."""
    cxx: str | None = None
    cxx_flags: Sequence[str] = ()
    combiner: str | None = None
    """The combiner that has the rules, where a back end's file has several."""
    timeout: float = 60
    """The seconds that one run of llc may take."""
    jobs: int | None = None
    progress: Callable[[str], None] | None = None
    """This is called with a few words as each step starts."""


# pytest would otherwise take the class for a test, by its name.
TestOptions.__test__ = False  # type: ignore[attr-defined]
