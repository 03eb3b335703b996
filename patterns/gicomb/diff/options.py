"""The choices for running two sets of rules in llc."""

from collections.abc import Sequence
from typing import NamedTuple

from gicomb.host import Place, Settings
from gicomb.project.context import StrPath


class RunOptions(NamedTuple):
    inputs: Sequence[StrPath] = ()
    """Files of MIR, IR, bitcode, C or C++, folders of those, and compilation databases."""
    generate: int | None = None
    """The inputs to generate for each rule that differs. The default falls as those get more."""
    seed: int = 0
    reduce: bool = True
    triple: str | None = None
    llc_flags: Sequence[str] = ()
    clang_flags: Sequence[str] = ()
    place: Place | None = None
    """The point that inputs are taken to. Without one, IR goes to the default, and MIR stays."""
    settings: Settings | None = None
    """The worklist and llc's time limit. The default is the worklist of real passes."""
    helpers: Sequence[StrPath] = ()
    cxx: str | None = None
    cxx_flags: Sequence[str] = ()
    keep: StrPath | None = None
    """A folder in which the two plugins are left, in `old` and `new`."""
    jobs: int | None = None
