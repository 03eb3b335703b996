"""How one run of llc goes: its time limit, its worklist, and what it leaves out."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from gicomb.host.errors import SetupError
from gicomb.host.toolchain import SINGLE_PASS_SINCE, Llvm


class Settings(NamedTuple):
    timeout: float = 60
    """The seconds that llc may take."""
    max_iterations: int = 0
    """The most passes over each function. With 0, passes go on until nothing changes."""
    stop_after: int | None = None
    """No rule is tried in a function after this many firings, which shows a rewrite's steps."""
    skip: Collection[int] = ()
    """The indices of the functions to leave alone, such as those that have already failed."""
    alone: Sequence[str] = ()
    """For each function, the only rule that may fire in it. The last is for all later functions."""
    single_pass: bool = False
    """Whether a firing at once erases what it left dead, and has the users of its result tried."""
    cse: bool = True
    """Whether the builder reuses an equal instruction that the block already has."""
    before_legalizer: bool | None = None
    """What `Helper.isPreLegalize()` says. With None, each function's own property decides."""

    def as_in_real_passes(self, llvm: Llvm) -> "Settings":
        """Gives these settings with the worklist that most combiners of that release use."""
        if llvm.major < SINGLE_PASS_SINCE:
            return self._replace(single_pass=False, max_iterations=0)
        return self._replace(single_pass=True, max_iterations=1)

    def check(self, llvm: Llvm) -> None:
        """Raises `SetupError` if the combiner of that release cannot work so."""
        if self.single_pass:
            llvm.require(SINGLE_PASS_SINCE, "the single-pass worklist")
        if self.max_iterations and llvm.major < 19:
            raise SetupError("the combiner of LLVM 18 cannot limit its iterations")

    @property
    def environment(self) -> dict[str, str]:
        """The environment variables through which the plugin gets these settings."""
        indices = range(max(self.skip, default=-1) + 1)
        stage = {}
        if self.before_legalizer is not None:
            stage["GICOMB_HOST_BEFORE_LEGALIZER"] = str(int(self.before_legalizer))
        return {
            **stage,
            "GICOMB_HOST_ITERATIONS": str(self.max_iterations),
            "GICOMB_HOST_SINGLE_PASS": str(int(self.single_pass)),
            "GICOMB_HOST_CSE": str(int(self.cse)),
            "GICOMB_HOST_STOP_AFTER": str(-1 if self.stop_after is None else self.stop_after),
            "GICOMB_HOST_SKIP": "".join("01"[index in self.skip] for index in indices),
        }


DEFAULTS = Settings()
