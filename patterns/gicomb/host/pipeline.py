"""The passes that an llc runs for a target, as that llc itself lists them."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple, Self

from gicomb.host.errors import ProgramError
from gicomb.host.process import QUICK_CRASHES, Finished, execute
from gicomb.host.runner import Runner
from gicomb.host.stages import STAGES, Point, point_of_pass
from gicomb.host.stock_pass import StockPass

GLOBAL_ISEL = ("-global-isel", "-global-isel-abort=2")
"""With these flags, llc warns of each function that GlobalISel gives up on, and goes on."""


def fallbacks(llc: Finished) -> list[str]:
    """Gives the functions that GlobalISel gave up on, and left to SelectionDAG."""
    return re.findall(r"(?m)Instruction selection used fallback path for (.+)$", llc.stderr)


class Pipeline(NamedTuple):
    passes: Sequence[str]
    flags: tuple[str, ...]
    """The flags with which llc runs these passes."""
    target: str
    """What messages call the target."""

    @classmethod
    def of(cls, runner: Runner, flags: Sequence[str], triple: str) -> Self:
        """Gives the pipeline for a triple, unless the flags name another. Raises `ProgramError`.

        For a `StockPass` it is one that has that pass, which may be that of `-O0`.
        """
        target = f"'{triple}'" if triple else "this machine"
        passes = listed_passes(runner.llc, flags, triple)
        if not isinstance(runner, StockPass) or runner.pass_name in passes:
            return cls(passes, tuple(flags), target)
        unoptimized = listed_passes(runner.llc, [*flags, "-O0"], triple)
        if runner.pass_name in unoptimized:
            return cls(unoptimized, (*flags, "-O0"), target)
        endings = tuple(stage.combiner_ending for stage in STAGES.values())
        known = dict.fromkeys(name for name in (*passes, *unoptimized) if name.endswith(endings))
        notes = [f"its combiners include {', '.join(known)}"] if known else []
        notes.append("--triple names the target")
        message = f"llc does not run the pass '{runner.pass_name}' for {target}"
        raise ProgramError(message, notes=tuple(notes))

    def last_pass(self, point: Point) -> str:
        """Gives the pass after which rules run at a point. Raises `ProgramError`."""
        if name := STAGES[point].last_pass(self.passes):
            return name
        raise ProgramError(f"llc's pipeline for {self.target} has no point {point}")

    def point_of(self, name: str) -> Point:
        return point_of_pass(name, self.passes)


def listed_passes(llc: Sequence[str], flags: Sequence[str], triple: str) -> list[str]:
    """Gives the passes of a compile with GlobalISel, in order. Raises `ProgramError`."""
    aim = [f"-mtriple={triple}"] if triple else []
    listing = ["-x=ir", "-debug-pass=Arguments", "-o", os.devnull]
    command = [*llc, *aim, *flags, *GLOBAL_ISEL, *listing]
    done = execute(command, stdin="", environment=QUICK_CRASHES)
    if done.status:
        raise ProgramError("llc rejects the triple or the flags", done.complaint)
    lines = re.findall(r"(?m)^Pass Arguments:(.*)", done.stderr)
    return [word.removeprefix("-") for line in lines for word in line.split()]
